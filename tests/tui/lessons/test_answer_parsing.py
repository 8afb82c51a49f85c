import random

import pytest

from tui.lessons.answer_parsing import label_choices, possible_numbers, read_choice, read_number


@pytest.mark.parametrize(
    "text",
    [
        *("0.125", "0,125", ".125", ",125", " 0.125\t", "0. 125", "+0.125", "0.125\u00a0", "０.１２５"),
        *("1/8", " 1 / 8 ", "0,5/4", "-1/-8", "1⁄8", "1/2^3"),
        *("1.25e-1", "1,25E-1", "1.25 e −1", "125e-3", "1.25×10^-1", "1.25 x 10⁻¹", "1.25*10**-1"),
        *("2^-3", "2⁻³", "2**-3", "2^(-3)", "2^{-3}"),
    ],
)
def test_the_spellings_of_an_eighth(text):
    assert read_number(text) == pytest.approx(0.125, rel=1e-15)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1 200", 1200),
        ("1,200.5", 1200.5),
        ("1.200,5", 1200.5),
        ("1,200,000", 1.2e6),
        ("−2^2", -4),
        ("- 3", -3),
    ],
)
def test_thousands_and_signs(text, value):
    assert read_number(text) == value


@pytest.mark.parametrize(
    "text",
    [
        *(
            "",
            "abc",
            "nan",
            "inf",
            "1e999",
            "9^999",
            "1/0",
            "0^-1",
            "1/",
            "1_0",
            "0x10",
            "2^",
            "2^()",
        ),
        *("1 2", "1 1/2", "1½", "1,2,3", "1.2.3", "3 rows", "0.5 or 0.6", "e", "9" * 5000),
    ],
)
def test_text_that_is_not_a_number_is_rejected(text):
    assert read_number(text) is None
    assert possible_numbers(text) == []


def test_only_a_comma_before_three_digits_has_two_readings():
    assert [possible_numbers(text) for text in ("1,200", "0,200", "1,20", "1.200")] == [
        [1.2, 1200],
        [0.2],
        [1.2],
        [1.2],
    ]


def test_any_float_reads_back_and_no_text_raises():
    rng = random.Random(0)
    for _ in range(2000):
        value = rng.uniform(-1, 1) * 10 ** rng.randint(-20, 20)
        assert read_number(repr(value)) == read_number(repr(value).replace(".", ",")) == value
        read_number("".join(rng.choices("019.,e-+/^*x() ²⁻", k=rng.randint(1, 7))))


@pytest.mark.parametrize(
    ("typed", "choices", "chosen"),
    [
        ("  The  VARIANCE ", ["bias", "the variance"], "the variance"),
        ("B", ["bias", "variance"], "variance"),
        ("(a)", ["bias", "variance"], "bias"),
        ("c", ["bias", "variance"], None),
        ("2", ["bias", "variance"], None),
        ("0,5", ["1/4", "1/2"], "1/2"),
        ("a", ["L", "A"], "A"),
        ("b", ["L", "A"], None),
        ("d", ["D", "d"], "d"),
    ],
)
def test_choices_by_text_or_letter(typed, choices, chosen):
    assert read_choice(typed, choices) == chosen


def test_choices_that_are_letters_get_no_letters():
    assert (label_choices(["L", "A"]), label_choices(["1", "2"])) == (["- L", "- A"], ["(a) 1", "(b) 2"])


@pytest.mark.parametrize("text", ["2-2cos(2π/6)", "4sin(pi/6)^2", "2 exp(0)/2", "= 1", "≈1", "1.0."])
def test_arithmetic_may_be_written_as_on_paper(text):
    assert possible_numbers(text) == [pytest.approx(1)]
