"""A whole lesson for the room, as the pages from which its slides and its worksheet are made."""

from collections.abc import Sequence
from dataclasses import dataclass

from tui.charts.model import Panel
from tui.core.context import Context
from tui.core.shell import shell_line
from tui.core.state import arguments
from tui.export.lesson import PrintedStep
from tui.lessons import feedback
from tui.lessons.attempt import Attempt
from tui.lessons.questions import FilledQuestion
from tui.workspace.scene import result_and_scene


@dataclass(frozen=True)
class StepPage:
    """All that may be printed of one step. What the lesson keeps from this reader is empty."""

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
        """Whether anything is to be shown only after the question has been tried."""
        return self.question is not None and bool(
            self.answer or self.text or (self.is_prediction and self.panels)
        )


def step_pages(attempt: Attempt, steps: Sequence[PrintedStep], context: Context) -> list[StepPage]:
    """Compute each step's figure. The labs' own sentences are left out, since they often state the answer."""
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
                command=shell_line(["eigenlab", *arguments(state)]) if state else "",
                question=question,
                is_prediction=step.question is not None and step.question.predict,
                answer=_answer(attempt, printed),
                text=printed.text,
                panels=scene.all_panels if scene else (),
                credit=scene.credit if scene else "",
            )
        )
    return pages


def _answer(attempt: Attempt, printed: PrintedStep) -> str:
    question = printed.question
    if question is None:
        return ""
    if attempt.may_print_answers:
        return "" if question.expected is None else f"Answer: {question.expected_text}"
    told = printed.step.takes_answer and feedback.verdict(attempt, printed.step, question, in_full=True)
    return told.text if told else ""
