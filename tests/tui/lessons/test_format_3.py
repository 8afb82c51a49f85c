"""Arithmetic answers, variants without a lab, several right choices, and the due time."""

import math
from datetime import datetime
from pathlib import Path

import pytest

from engine.errors import InputError
from tui.core.context import Context
from tui.core.policy import Policy
from tui.lessons import handout, questions, variants, versions
from tui.lessons.answer_parsing import possible_numbers
from tui.lessons.reader import parse
from tui.workspace.scene import evaluator

FIXTURE = Path(__file__).parent / "fixtures" / "format3" / "lesson.toml"
START = 'format = 3\n[[steps]]\nid = "q"\nquestion = "?"\n'
SEVERAL = 'choices = ["bias", "variance", "training error"]\nanswer = ["training error", "bias"]'
evaluate = evaluator(Context(Policy()))


def question_of(lines, start=START):
    lesson = parse((start + lines).encode(), "l.toml")
    return questions.compute_question(lesson, lesson.steps[0], evaluate)


def fixture():
    return parse(FIXTURE.read_bytes(), str(FIXTURE))


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("2 - sqrt(3)", 2 - math.sqrt(3)),
        ("2 − √3", 2 - math.sqrt(3)),
        ("2(1 – cos(pi/6))", 2 - math.sqrt(3)),
        ("4*12/40", 1.2),
        ("0,5 × 3²", 4.5),
        ("max(1,2)", 2),
        ("ln(e)", 1),
        ("13%", 0.13),
        ("12,5 %", 0.125),
        *((f"{minus}3", -3) for minus in "-−‐‑‒–—﹣－"),
    ],
)
def test_typed_arithmetic_is_evaluated(typed, value):
    assert possible_numbers(typed) == [pytest.approx(value)]


@pytest.mark.parametrize(
    "typed", ["1/0", "sqrt(-1)", "9**9**9", "x", "1 1/2", "%", "5%%", "__import__('os')", "(" * 99]
)
def test_text_that_is_not_a_number_is_rejected(typed):
    assert possible_numbers(typed) == []


def test_a_percent_sign_may_be_a_unit_only_where_a_percentage_is_asked_for():
    assert question_of("answer = 13", START.replace("?", "What percentage?")).is_right("13%")
    assert not question_of("answer = 13").is_right("13%")


def test_an_answer_is_arithmetic_over_each_students_own_numbers():
    lesson = fixture()
    seen = set()
    for number in range(20):
        step = variants.step_for_student(lesson, lesson.steps[0], f"Student {number}")
        s, n, lam = (step.variant[name] for name in ("s", "n", "lam"))
        question = questions.compute_question(lesson, step, evaluate)
        assert question.text.startswith(f"With s = {s}, n = {n} and λ = {lam},")
        assert question.expected == pytest.approx(s**2 / (s**2 + n * lam))
        seen.add(question.expected)
    assert len(seen) > 15


def test_a_negative_value_keeps_its_sign_under_a_power():
    assert question_of('vary.a = [-3]\nanswer = "{a}**2"').expected == 9


def test_a_styled_answer_is_right_rounded_or_in_full():
    question = question_of('lab = "spectrum"\nparams = { graph = "ring", n = 24 }\nanswer = "{lambda2:.2f}"')
    assert question.is_right("0.07")
    assert question.is_right("2 - 2*cos(2*pi/24)")
    assert not question.is_right("0.08")
    assert question.expected_text == "0.07"


@pytest.mark.parametrize(
    ("typed", "is_right"),
    [
        ("a,c", True),
        ("C a", True),
        ("(a) and (c)", True),
        ("Training error, bias", True),
        ("a", False),
        ("a,b,c", False),
    ],
)
def test_several_choices_are_right_only_all_together(typed, is_right):
    question = question_of(SEVERAL)
    assert question.is_right(question.read(typed)) is is_right


def test_a_list_with_a_stray_choice_is_asked_for_again():
    with pytest.raises(InputError, match="such as a,c"):
        question_of(SEVERAL).read("a,z")


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ('answer = "{a} +"\nvary.a = [1]', "is not a formula"),
        ('answer = "2 * {b}"\nvary.a = [1]', "answer has {b}"),
        ('answer = "1 / {a}"\nvary.a = [0]', "no finite value"),
        ('answer = "2 * {a}"\nvary.a = ["x"]', "not a finite number"),
        ("vary = { s = [1], S = [2] }", "letter case"),
        ("vary.a = [[1]]", "finite numbers, or texts"),
        ('answer = ["x"]', "among the choices"),
        ('choices = ["x", "y"]\nanswer = ["x", "z"]', "'z'"),
        ('choices = ["x; y", "z"]\nanswer = ["z"]', "cannot hold ;"),
        ('lab = "spectrum"\nkeep_chart = true', "has its own"),
    ],
)
def test_a_mistake_is_named(lines, cause):
    with pytest.raises(InputError) as error:
        question_of(lines)
    assert cause in str(error.value)


def test_a_due_time_is_local_unless_it_has_an_offset():
    def due(text):
        return parse(f"due = {text}\n{START}".encode(), "l.toml").due_time

    assert due("1970-01-02T01:00:00+01:00") == 86400
    assert due("2027-03-01T09:30:00") == datetime(2027, 3, 1, 9, 30).timestamp()
    assert due("2027-03-01") == datetime(2027, 3, 1, 23, 59, 59).timestamp()
    with pytest.raises(InputError, match="without quotes"):
        due('"Friday"')


def test_a_handout_asks_what_its_key_asks():
    key = fixture()
    tried = [handout.try_step(key, step, evaluate) for step in key.steps]
    copy = parse(handout.handout_text(key, tried, FIXTURE.parent).encode(), key.file)
    assert copy.due == key.due
    assert not copy.has_answers
    for ours, theirs in zip(key.questions, copy.questions, strict=True):
        assert versions.version_of(key, ours) == versions.version_of(copy, theirs)
        assert ours.question.expects_several == theirs.question.expects_several
        assert ours.keeps_chart == theirs.keeps_chart
