"""Prepare a lesson's steps for text, JSON, slides or a worksheet, without what the reader may not see."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tui.charts.model import Panel
from tui.core.command_line import shell_line, state_arguments
from tui.core.context import Context
from tui.core.state import State
from tui.export.json_csv import result_document, to_builtin
from tui.export.view_tables import result_with_view_tables
from tui.lessons import feedback, placeholders, questions
from tui.lessons.attempt import Attempt
from tui.lessons.model import Step
from tui.lessons.questions import FilledQuestion
from tui.workspace.scene import evaluator, result_and_scene


@dataclass(frozen=True)
class PrintedStep:
    """Hold a step with its placeholders filled in."""

    step: Step
    state: State | None  # the step's own, unless flags changed how it is viewed
    question: FilledQuestion | None
    text: str  # empty if it is an explanation that is withheld
    hides_result: bool


def hides_result(attempt: Attempt, step: Step) -> bool:
    """Return whether a step's result must be hidden, because it is a prediction that is still unanswered."""
    return step.question is not None and step.question.predict and _awaits_answer(attempt, step)


def _awaits_answer(attempt: Attempt, step: Step) -> bool:
    return step.takes_answer and not attempt.may_print_answers and not attempt.may_see_result(step.id)


def prepare_step(attempt: Attempt, step: Step, state: State | None, context: Context) -> PrintedStep:
    """Fill in a step for display in `state`, which is `step.state` after any command-line flags.

    The numbers in the text follow `state`. Those in the question always come from `step.state`.
    """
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
    """Return a step's JSON document: its lab's result, and from lesson format 2 its question and text.

    `table` names a table in `Result.on_request` to include too.
    """
    state, question = printed.state, printed.question
    if state is None or printed.hides_result:
        document: dict[str, Any] = {
            "lab": state.lab if state else None,
            "params": to_builtin(state.params.model_dump()) if state else {},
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


@dataclass(frozen=True)
class StepPage:
    """Hold everything that a slide or worksheet may show of one step. Parts that are withheld are empty."""

    number: int
    command: str  # that opens the step's screen; empty for a step without a lab
    question: FilledQuestion | None
    is_prediction: bool  # whether the figure gives the answer away, and so belongs after it
    answer: str  # the right answer, or the verdict on the student's own
    text: str  # the step's words; with a question, its explanation
    panels: Sequence[Panel]
    credit: str

    @property
    def has_answer_part(self) -> bool:
        """Return whether the step has an answer, explanation or figure to show after its question."""
        return self.question is not None and bool(
            self.answer or self.text or (self.is_prediction and self.panels)
        )


def step_pages(attempt: Attempt, steps: Sequence[PrintedStep], context: Context) -> list[StepPage]:
    """Compute each step's figure, and return a page for each step.

    The sentence that a lab shows under its chart is omitted, since it may give an answer away.
    """
    pages = []
    for index, printed in enumerate(steps):
        context.progress(index / len(steps), "drawing the lesson")
        step, state, question = printed.step, printed.state, printed.question
        scene = None
        if state is not None and not printed.hides_result:
            scene = result_and_scene(state, context, companion=True)[1].with_labels()
        pages.append(
            StepPage(
                step.number,
                command=shell_line(["eigenlab", *state_arguments(state)]) if state else "",
                question=question,
                is_prediction=step.question is not None and step.question.predict,
                answer=_answer_text(attempt, printed),
                text=printed.text,
                panels=scene.all_panels if scene else (),
                credit=scene.credit if scene else "",
            )
        )
    return pages


def _answer_text(attempt: Attempt, printed: PrintedStep) -> str:
    question = printed.question
    if question is None:
        return ""
    if attempt.may_print_answers:
        return "" if question.expected is None else f"Answer: {question.expected_text}"
    verdict = printed.step.takes_answer and feedback.verdict(attempt, printed.step, question, in_full=True)
    return verdict.text if verdict else ""
