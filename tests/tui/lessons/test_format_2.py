"""Format 2: its keys, its mistakes, live numbers and marking."""

import re
from pathlib import Path

import pytest

from engine.errors import InputError
from tui import lessons
from tui.core.context import Context
from tui.core.policy import Policy
from tui.lessons import placeholders, questions
from tui.lessons.variants import for_student
from tui.workspace.scene import evaluator

KEY = lessons.open_lesson(str(Path(__file__).parent / "fixtures" / "format2" / "lesson.toml"), Policy())
EVALUATE = evaluator(Context())
START = 'format = 2\n[[steps]]\ntext = "first"\n[[steps]]\n'
ASKS = 'id = "q"\nquestion = "?"\n'
LAB = 'id = "q"\nlab = "tradeoff"\n'


def lesson_of(lines):
    return lessons.parse((START + lines).encode(), "a.toml")


def question_of(lines):
    lesson = lesson_of(ASKS + lines)
    return questions.compute_question(lesson, lesson.steps[1], EVALUATE)


def test_format_2_opens_whole():
    lesson = for_student(KEY, "ada")
    filled = [questions.compute_question(lesson, step, EVALUATE) for step in lesson.questions]
    params = lesson.steps[1].state.params
    variance = 4 * params.sigma**2 / params.n
    assert [(one.id, one.expected, one.expects_number, one.points) for one in filled] == [
        ("variance", pytest.approx(variance), True, 2),
        ("why", "variance", False, 1),
        ("triangle", 3, True, 1),
        ("guess", None, True, None),
        ("words", None, False, 3),
    ]
    assert filled[0].text.startswith(f"With σ = {params.sigma} and {params.n} points")
    assert placeholders.fill(lesson.steps[1].text, EVALUATE(lesson.steps[1].state)) == (
        f"It is {variance:.3g} at degree 3, against {4 / params.n:.4f} for σ = 1."
    )
    assert placeholders.fill(lesson.steps[0].text, {}).startswith("A step may be text alone, with {braces}.")
    assert [step.question.predict for step in lesson.questions] == [False, False, True, False, False]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("", "it is empty"),
        (ASKS + "anser = 1", "the key 'anser' is unknown"),
        ('question = "?"\nanswer = 1', "answer needs an id"),
        ('lab = "tradeoff"\nvary.n = [30]', "vary needs an id"),
        ('id = "q"\ntext = "x"\nanswer = 1', "answer needs a question"),
        ('id = "q"\ntext = "x"\npoints = 0', "points needs a question"),
        ('id = "a=b"\ntext = "x"', "the id 'a=b'"),
        ('id = "Total"\ntext = "x"', "gradebook"),
        (ASKS + "answer = true", "answer must be"),
        (ASKS + "answer = nan", "answer must be"),
        (ASKS + 'answer = "big"', "answer must be"),
        (ASKS + 'lab = "tradeoff"\nanswer = "{n} and {sigma}"', "answer must be"),
        (ASKS + 'choices = ["x", "y"]\nanswer = "z"', "answer is 'z', which is not among the choices"),
        (ASKS + 'choices = ["x"]', "choices must list from 2"),
        (ASKS + 'choices = ["x", "x"]', "choices has the same choice twice"),
        (ASKS + 'choices = ["x", true]', "choices must be"),
        (ASKS + "answer = 1\ntolerance = -1", "tolerance must be"),
        (ASKS + "tolerance = 0.1", "tolerance needs an answer"),
        (ASKS + "points = inf", "points must be"),
        (ASKS + 'expects = "word"', "expects can only be"),
        (ASKS + "predict = 1", "predict must be true or false"),
        (ASKS + "predict = true", "predict needs a lab"),
        (ASKS + "params.n = 3", "params needs a lab"),
        (ASKS + 'answer = "{n}"', "answer has {n}, but the step names no lab"),
        (LAB + 'text = "a { b"', "text has a brace"),
        (LAB + 'question = "{n:>999}"', "question has {n:>999}"),
        (LAB + "vary.colour = [1]", "vary.colour: there is no such parameter"),
        (LAB + "vary.n = []", "vary.n: it must be a list"),
        (LAB + "vary.n = 30", "vary.n: it must be a list"),
        (LAB + "vary.sigma = [1, -1]", "vary.sigma: sigma must be"),
        (LAB + "vary.n = { from = 30, to = 1e9 }", "vary.n: n must be"),
        (LAB + "vary.n = { from = 90, to = 30 }", "vary.n: from must not"),
        (LAB + "vary.n = { from = 30 }", "vary.n: a range needs"),
        (LAB + "vary.n = { from = 30, to = 40.5 }", "vary.n: from, to and step must be whole"),
        (LAB + "vary.n = { from = 30, to = 40, by = 2 }", "vary.n: the key 'by'"),
        (LAB + "vary.sigma = { from = 1, to = 2, step = 0 }", "vary.sigma: step must be"),
        (LAB + "vary.model = { from = 1, to = 2 }", "vary.model: only a number"),
        (
            'id = "q"\nlab = "fit"\nvary.kernel = ["linear", "k.py:k"]',
            "vary.kernel: a lesson never runs code",
        ),
        ('id = "q"\nlab = "fit"\nvary.data = ["diabetes", "-"]', "vary.data: a lesson cannot hold standard"),
    ],
)
def test_a_mistake_names_its_step_and_key(lines, cause):
    with pytest.raises(InputError, match=r"^a\.toml, step 2: .*" + re.escape(cause)):
        lesson_of(lines)


def test_an_id_is_used_once():
    with pytest.raises(InputError, match="step 3: the id 'Q' is that of step 2"):
        lesson_of(ASKS + '[[steps]]\nid = "Q"\ntext = "x"')


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (
            'lab = "tradeoff"\nanswer = "{best}"',
            "answer has {best}, which this screen does not have. It has: best_",
        ),
        (
            'lab = "fit"\nanswer = "{chosen.rmse}"',
            "answer has {chosen.rmse}, which this screen does not have. It has: chosen.complexity, chosen.cv",
        ),
        ('lab = "tradeoff"\nanswer = "{n}"\nchoices = [1, 2]', "answer comes to 50, which is not one of"),
        (
            'lab = "linear"\nanswer = "{lam}"',
            "answer is {lam}, which has no",
        ),
    ],
)
def test_a_mistake_that_only_running_shows(lines, cause):
    with pytest.raises(InputError, match=re.escape(f"a.toml, step 2 (q): {cause}")):
        question_of(lines)


@pytest.mark.parametrize(
    ("setup", "template", "text"),
    [
        ('lab = "tradeoff"', "{sigma} {best_test} {best-complexity} {exact} {model}", "0.7 0.561 9 yes knn"),
        ('lab = "tradeoff"\ncursor = 1', "{bias²} {bias2} {Variance} {k} {cursor}", "0 0 0.49 1 1"),
        (
            'lab = "tradeoff"\nparams.sigma = 0.12345',
            "{sigma} {noise} {noise:.1%} {noise:.5g}",
            "0.12345 0.0152 1.5% 0.01524",
        ),
        ('lab = "tradeoff"\nparams.model = "poly"\ncursor = 5', "{degree} {params.degree}", "5 3"),
        ('lab = "linear"\nview = "vs-d"\ncursor = 10', "{d} {cursor.d} {excess}", "20 10 0.2"),
        ('lab = "spectrum"', "{edges} {λ₂} {lambda2}", "7 0.722 0.722"),
        ('lab = "fit"', "{chosen.model} {best.2.model} {best.1.test_rmse}", "linear poly 55.2"),
        ('lab = "fit"\nparams.kernel = "gaussian"', "{progression.LOO} {progression.test}", "57.1 55.9"),
        ('lab = "cluster"\npinned.n = 5', "{clusters.3.size} {pinned.vertices}", "12 15"),
        ('lab = "cluster"\nparams.graph = "karate"\nview = "sweep"', "{entry:.1f}", "0.0"),
        ('lab = "smooth"\ncursor = 0.125', "{λ} {λ:.3f}", "2⁻³ 0.125"),
    ],
)
def test_each_placeholder_has_the_value_that_it_names(setup, template, text):
    assert placeholders.fill(template, EVALUATE(lesson_of(setup).steps[1].state)) == text


@pytest.mark.parametrize(
    ("lines", "right", "wrong"),
    [
        ("answer = 1", ["1", "1.01", "0,99", "100/100"], ["1.0101", "0.9899", "-1"]),
        ("answer = -200\ntolerance = 0.1", ["-180", "-220"], ["-179", "200"]),
        ("answer = 201\ntolerance = 0", ["201", "201.0"], ["200.9999"]),
        ("answer = 1e-20", ["1e-20"], ["0", "2e-20"]),
        ('answer = "1/3"', ["0.333"], ["0.3"]),
        ("answer = 1200", ["1,200", "1 200"], ["1.2", "1.200"]),
        ('lab = "spectrum"\nparams.remove = "4-6"\nanswer = "{lambda2}"', ["0", "-1e-16"], ["1e-6"]),
        ('lab = "spectrum"\nchoices = [1, 2]\nanswer = "{components}"', ["1", "a"], ["2"]),
        ('lab = "tradeoff"\nchoices = [0.56, 0.66]\nanswer = "{best_test}"', ["0.56"], ["0.66"]),
        ('lab = "tradeoff"\nchoices = ["all {n}", "{k}"]\nanswer = "all {n}"', ["all 50"], ["9"]),
        ('lab = "tradeoff"\nanswer = "{model}"', ["KNN"], ["poly"]),
    ],
)
def test_an_answer_is_compared_with_the_key(lines, right, wrong):
    question = question_of(lines)
    assert [question.is_right(question.read(text)) for text in right + wrong] == [
        text in right for text in right + wrong
    ]


@pytest.mark.parametrize("tolerance", [0, 1e-6, 0.001, 0.004, 0.01, 0.5])
def test_the_displayed_right_answer_is_marked_right(tolerance):
    for answer in (1.00499999, 0.123456789012, 10049.5, 1.0049e-7):
        question = question_of(f"answer = {answer}\ntolerance = {tolerance}")
        assert question.is_right(question.expected_text)
