"""Lay out a lesson's text and questions as rows for a terminal."""

import re
from collections.abc import Sequence

from tui.charts.text import TextRow, wrapped
from tui.core.command_line import shell_line, state_arguments
from tui.export.lesson_steps import PrintedStep
from tui.export.text import hanging_rows
from tui.lessons import answer_parsing, feedback
from tui.lessons.attempt import Attempt
from tui.lessons.model import Step
from tui.lessons.questions import FilledQuestion

LIST_ITEM = re.compile(r"(-|\d+\.) ")
INDENT = "    "


def text_blocks(text: str) -> list[str]:
    """Split text into paragraphs and list items, each on one line.

    Empty and indented lines stay as they are.
    """
    blocks: list[str] = []
    for line in text.splitlines():
        continues = line.strip() and not line.startswith(INDENT) and not LIST_ITEM.match(line)
        if continues and blocks and blocks[-1].strip() and not blocks[-1].startswith(INDENT):
            blocks[-1] += f" {line}"
        else:
            blocks.append(line)
    return blocks


def text_rows(text: str, width: int, style: str = "", *, keep_layout: bool = True) -> list[TextRow]:
    """Wrap text to `width` cells.

    With `keep_layout`, paragraphs, list items and indented lines start new rows.
    """
    if not keep_layout:
        return wrapped(text, width, style)
    rows: list[TextRow] = []
    for block in text_blocks(text):
        if block.startswith(INDENT):
            rows += hanging_rows("  ", block, width, "accent")
        elif marker := LIST_ITEM.match(block):
            rows += hanging_rows(marker[0], block[marker.end() :], width, style)
        else:
            rows += wrapped(block, width, style) or [[]]
    return rows


def points_text(points: float) -> str:
    """Return a number of points as text, such as "2 points"."""
    return f"{points:g} point" + ("" if points == 1 else "s")


def choice_rows(choices: Sequence[str], width: int) -> list[TextRow]:
    """Return the rows that list a question's choices, each starting a new row with its letter."""
    items = (choice.split(" ", 1) for choice in answer_parsing.label_choices(choices))
    return [row for label, text in items for row in hanging_rows(f"{label} ", text, width)]


def question_hint(question: FilledQuestion) -> str:
    """Return an instruction on how to answer a question with several right choices, or else ""."""
    return "Give all that apply, with commas between them." if question.expects_several else ""


def question_rows(attempt: Attempt, step: Step, question: FilledQuestion, width: int) -> list[TextRow]:
    """Return the rows of a question for the command line: its id, text and choices, and any answer given."""
    label = f"[{question.id}, {points_text(question.points)}] " if question.points else f"[{question.id}] "
    keep_layout = attempt.lesson.format > 1
    rows = text_rows((label if question.id else "") + question.text, width, "bold", keep_layout=keep_layout)
    rows += choice_rows(question.choices, width)
    rows += wrapped(question_hint(question), width, "axis")
    if step.takes_answer and (verdict := feedback.verdict(attempt, step, question, in_full=True)):
        rows += wrapped(verdict.text, width) + wrapped(verdict.second_try, width)
    return rows


def step_rows(attempt: Attempt, printed: PrintedStep, width: int) -> list[TextRow]:
    """Return the rows above a step's chart: its heading, the student's parameters, question and text."""
    lesson, step = attempt.lesson, printed.step
    rows = wrapped(f"{lesson.title}: step {step.number} of {len(lesson.steps)}", width, "accent bold")
    if printed.state is not None and (step.vary or printed.hides_result):
        rows += wrapped(f"Set-up: {shell_line(state_arguments(printed.state))}", width, "axis")
    if printed.question is not None:
        rows += question_rows(attempt, step, printed.question, width)
        if attempt.may_print_answers and printed.question.expected is not None:
            rows += wrapped(f"Answer: {printed.question.expected_text}", width, "bold")
    rows += text_rows(printed.text, width, keep_layout=lesson.format > 1)
    if printed.hides_result:
        rows += wrapped("This is a prediction: the result is shown once you have answered.", width, "axis")
    return rows
