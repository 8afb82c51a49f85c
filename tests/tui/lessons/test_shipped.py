"""What holds for every shipped lesson: it asks, varies its right answers, and fits a small window."""

from collections import Counter

import pytest

from tests.tui.lessons.claims import CONTEXT
from tui import lessons
from tui.app.widgets.lesson import all_rows, panel_rows
from tui.cli.arguments import parse_request
from tui.core.policy import Policy
from tui.lessons import handout
from tui.workspace.scene import evaluator, result_and_scene
from tui.workspace.workspace import Workspace

RELEASED = (
    "bias-variance training-error least-squares interpolation ridge remedies kernel-ridge laplacian families "
    "communities smoothing"
)
# What a window of 80×24 has room for.
PANEL_WIDTH, PANEL_ROWS = 80, 6
PAGE_WIDTH, PAGE_WIDTH_BESIDE_PARAMETERS, PAGE_ROWS = 75, 54, 19


def words(rows):
    return " ".join(text for row in rows for text, _ in row)


def assert_fits(workspace):
    lesson = workspace.lesson
    if workspace.shows_result:
        shown = words(panel_rows(workspace, lesson, PANEL_WIDTH, PANEL_ROWS))
        assert "…" not in shown, shown
        if lesson.step.takes_answer and lesson.answer is None:
            assert all(choice in shown for choice in lesson.question.choices), shown
    else:
        rows = all_rows(workspace, lesson, PAGE_WIDTH if lesson.is_reading else PAGE_WIDTH_BESIDE_PARAMETERS)
        assert len(rows) <= PAGE_ROWS, words(rows)
        assert "…" not in words(rows).replace("≤ …", ""), words(rows)


def test_the_released_names_still_open():
    assert set(RELEASED.split()) <= lessons.shipped().keys()


@pytest.mark.parametrize("name", lessons.shipped())
def test_each_step_fits_before_and_after_a_wrong_answer(name, request):
    if name == "energy-project":
        request.getfixturevalue("energy")
    workspace = Workspace(parse_request([name], Policy(guest=True), headless=False)[0])
    lesson = workspace.lesson
    assert lesson.attempt.lesson.format >= 2
    assert len(lesson.attempt.lesson.questions) >= 3
    for index, step in enumerate(lesson.steps):
        workspace.go_to_step(index)
        if step.state is not None:
            _, scene = result_and_scene(step.state, CONTEXT)
            workspace.accept_scene(step.state, scene)
            lesson.accept_values(scene.live_values())
            assert scene.picture.panels
            assert not lesson.problem
        assert_fits(workspace)
        if step.question is not None:
            wrong = [choice for choice in lesson.question.choices if not lesson.question.is_right(choice)]
            lesson.give_answer(max(wrong, key=len, default="123.456"))
            assert step.text
            assert_fits(workspace)


def test_the_right_choice_cannot_be_guessed_from_its_position_or_length():
    steps = [step for name in lessons.shipped() for step in lessons.open_lesson(name, Policy()).questions]
    questions = [step.question for step in steps if step.question.choices]
    places = Counter(question.choices.index(question.answer) for question in questions)
    longest = [question.answer for question in questions if question.answer == max(question.choices, key=len)]
    assert max(*places.values(), len(longest)) < 0.42 * len(questions), (places, longest)


@pytest.mark.parametrize("name", ["practice-regression", "practice-graphs"])
def test_a_practice_set_can_be_assigned_with_nothing_given_away(name):
    lesson = lessons.open_lesson(name, Policy())
    tried = [handout.try_step(lesson, step, evaluator(CONTEXT)) for step in lesson.steps]
    assert list(handout.cautions(lesson, tried)) == [
        "The handout keeps the text of step 1, where nothing is asked."
    ]
