import pytest

from tests.tui.lessons.claims import claims, value_and_tolerance

STEP = 'format = 1\n[[steps]]\nlab = "tradeoff"\ncursor = 1\ntext = "{}"'


def check(tmp_path, text):
    (tmp_path / "a.toml").write_text(STEP.format(text), encoding="utf-8")
    with claims(str(tmp_path / "a.toml"), 1) as step:
        step.says("bias² is {bias²}")
        step.says("variance is {variance}")
        step.says("is larger", holds=step["variance"] > step["bias²"])


def test_true_claims_pass(tmp_path):
    check(tmp_path, "Here bias² is 0 and variance is 0.49, which is larger.")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("Here variance is 0 and bias² is 0.49, which is larger.", "but it is"),
        ("Here bias² is 0 and variance is 0, which is larger.", "but it is"),
        ("Here bias² is 0 and variance is 0.48, which is larger.", "but it is"),
        ("Here bias² is 0 and variance is 0.49, which is smaller.", "does not say"),
        ("Here bias² is 0 and variance is 0.49, which is larger for 50 points.", "no claim covers"),
    ],
)
def test_false_or_unclaimed_words_fail(tmp_path, text, fault):
    with pytest.raises(AssertionError, match=fault):
        check(tmp_path, text)


@pytest.mark.parametrize(
    ("text", "value"),
    [("2⁻³", 0.125), ("88%", 0.88), ("1,200.5", 1200.5), ("−1e-3", -0.001), ("0.6 ± 1", 0.6)],
)
def test_numbers_are_read_as_lessons_write_them(text, value):
    assert value_and_tolerance(text)[0] == pytest.approx(value)


def test_an_answer_must_be_checked_and_right(tmp_path):
    lesson = tmp_path / "a.toml"
    lesson.write_text('format = 2\n[[steps]]\nid = "q"\nquestion = "?"\nchoices = ["x", "y"]\nanswer = "y"')
    with claims(str(lesson), "q") as step:
        step.choices_are(False, True)
    with pytest.raises(AssertionError, match="nothing checks"), claims(str(lesson), "q"):
        pass
    for truths in ((True, False), (True, True)):
        with pytest.raises(AssertionError, match="is wrong"), claims(str(lesson), "q") as step:
            step.choices_are(*truths)
