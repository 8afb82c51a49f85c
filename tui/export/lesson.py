"""A lesson's steps as text and JSON, with no more in them than the student may be told."""

from dataclasses import dataclass
from typing import Any

from tui.core.context import Context
from tui.core.state import State
from tui.export.data import plain, result_document
from tui.export.view_tables import result_with_view_tables
from tui.lessons import placeholders, questions
from tui.lessons.attempt import Attempt
from tui.lessons.model import Step
from tui.lessons.questions import FilledQuestion
from tui.workspace.scene import evaluator


@dataclass(frozen=True)
class PrintedStep:
    """A step with its live numbers put in."""

    step: Step
    state: State | None  # the step's own, unless flags changed how it is viewed
    question: FilledQuestion | None
    text: str  # empty if it is an explanation that is withheld
    hides_result: bool


def hides_result(attempt: Attempt, step: Step) -> bool:
    """Whether a printed step keeps its result back: it is a prediction that this student has yet to make."""
    return step.question is not None and step.question.predict and _awaits_answer(attempt, step)


def _awaits_answer(attempt: Attempt, step: Step) -> bool:
    return step.takes_answer and not attempt.may_print_answers and not attempt.may_see_result(step.id)


def printed_step(attempt: Attempt, step: Step, state: State | None, context: Context) -> PrintedStep:
    """The step as shown in `state`. Its text follows that, and its question keeps to the step's own."""
    evaluate = evaluator(context)
    question = questions.compute_question(attempt.lesson, step, evaluate) if step.question else None
    may_explain = attempt.is_instant and not _awaits_answer(attempt, step)
    template = step.text if step.question is None or may_explain else ""
    with questions.locating_errors(attempt.lesson, step):
        values = questions.values_for(step, [template], evaluate)
        if state is not None and state != step.state and placeholders.names_in(template):
            on_screen = evaluate(state)
            values = on_screen if placeholders.has_same_sources(template, values, on_screen) else values
        text = placeholders.fill(template, values)
    return PrintedStep(step, state, question, text, hides_result(attempt, step))


def step_document(
    attempt: Attempt, printed: PrintedStep, table: str | None, context: Context
) -> dict[str, Any]:
    """The step's JSON object: its lab's, and from format 2 on its words too."""
    state, question = printed.state, printed.question
    if state is None or printed.hides_result:
        document: dict[str, Any] = {
            "lab": state.lab if state else None,
            "params": plain(state.params.model_dump()) if state else {},
            "summary": {},
            "tables": {},
            "notes": ["The result is hidden until the question is answered."] if state else [],
            "credit": None,
        }
    else:
        result = result_with_view_tables(state, context)
        if table:
            result.table(table)  # a wrong name is refused
        document = result_document(state.lab, result, table)
    if attempt.lesson.format == 1:
        return document
    return document | {
        "id": printed.step.id or None,
        "question": question.text if question else None,
        "choices": list(question.choices) if question else [],
        "points": question.points if question else None,
        "text": printed.text or None,
    }
