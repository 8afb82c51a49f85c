"""Variants. The recorded values are a promise: marks given years ago must come out the same."""

import hashlib
from collections import Counter
from pathlib import Path

import pytest

from engine.errors import InputError
from tui import lessons
from tui.core.policy import Policy
from tui.lessons.variants import for_student

KEY = lessons.open_lesson(str(Path(__file__).parent / "fixtures" / "format2" / "lesson.toml"), Policy())


def varied(lesson, student):
    steps = for_student(lesson, student).steps
    return [getattr(step.state.params, name) for step in steps for name in step.vary]


def one_step(lines, title="T"):
    text = f'format = 2\ntitle = "{title}"\n[[steps]]\nid = "q"\nlab = "tradeoff"\n{lines}'
    return lessons.parse(text.encode(), "a.toml")


@pytest.mark.parametrize(
    ("student", "values"),
    [
        ("ada", [0.3, 65, 0.63, 1.0]),
        ("Grace Hopper", [0.3, 32, 1.74, 1.0]),
        ("O'Brien", [0.3, 40, 1.36, 0.75]),
        ("Zoë Straße", [0.9, 76, 0.85, 0.75]),
        ("李雷", [0.9, 58, 0.95, 0.75]),
        ("20260417", [0.9, 73, 0.82, 0.0]),
    ],
)
def test_recorded_variants(student, values):
    assert varied(KEY, student) == values


def test_the_manual_states_the_rule():
    digest = hashlib.sha256(b"ada\nEvery key of format 2\nvariance\nn").hexdigest()
    assert varied(KEY, "Ada")[1] == 30 + int(digest, 16) % 61


def test_a_name_is_the_same_in_any_case_spacing_or_encoding():
    assert varied(KEY, " ZOE\u0308 STRASSE\t") == varied(KEY, "Zoë Straße") != varied(KEY, "Zoe Straße")


def test_a_variant_depends_on_the_title_but_not_on_other_keys_or_their_order():
    plain = one_step("vary = { n = { from = 30, to = 900 } }")
    busy = one_step('text = "x"\nvary = { sigma = [1, 2], n = { to = 900, from = 30 } }')
    renamed = one_step("vary = { n = { from = 30, to = 900 } }", title="U")
    assert varied(plain, "ada") == varied(busy, "ada")[1:] != varied(renamed, "ada")


def test_every_value_is_about_equally_likely_and_parameters_are_independent():
    lesson = one_step("vary = { sigma = [1, 2], n = { from = 30, to = 32 } }")
    counts = Counter(tuple(varied(lesson, f"s{number}")) for number in range(600))
    assert set(counts) == {(sigma, n) for sigma in (1, 2) for n in (30, 31, 32)}
    assert min(counts.values()) > 70


@pytest.mark.parametrize(
    ("given", "values"),
    [
        ("from = 0.1, to = 0.9", [hundredths / 100 for hundredths in range(10, 91)]),
        ("from = 1, to = 3", [tenths / 10 for tenths in range(10, 31)]),
        ("from = 0.1, to = 0.75, step = 0.2", [0.1, 0.3, 0.5, 0.7]),
        ("from = 2, to = 2", [2]),
    ],
)
def test_a_range_of_reals_holds_round_numbers(given, values):
    assert list(one_step(f"vary.sigma = {{ {given} }}").steps[0].vary["sigma"]) == values


def test_the_pinned_result_varies_too_unless_it_sets_the_parameter():
    state = for_student(KEY, "ada").steps[1].state
    assert (state.pinned.n, state.pinned.sigma) == (state.params.n, 1)


def test_without_a_student_a_varied_value_comes_from_params_or_is_the_first():
    lesson = one_step("params.n = 44\nvary = { sigma = [2, 1], n = [30, 31] }")
    assert varied(lesson, None) == [2, 44]
    assert varied(lesson, "ada")[1] in (30, 31)


def test_a_variant_that_conflicts_names_its_step_and_values():
    lesson = one_step("params.s_max = 0\nvary.s_min = [-5, 3]\nparams.model = 'kernel'")
    with pytest.raises(InputError, match=r"step 1 \(q\): vary gives s_min = 3"):
        [for_student(lesson, f"s{number}") for number in range(20)]
