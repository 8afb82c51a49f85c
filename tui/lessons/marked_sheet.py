"""Build a student's marked sheet: their own questions, answers, marks and comments, and nobody else's."""

import contextlib
import time

from pydantic import BaseModel, ConfigDict

from engine.errors import InputError
from tui.core.account import Account
from tui.lessons import placeholders, variants
from tui.lessons.class_grades import Grades, StudentWork, expected_text, max_points
from tui.lessons.questions import FilledQuestion
from tui.lessons.scoring import Mark

NOTICE_SECONDS = 7 * 24 * 3600  # how long a returned sheet is announced at each login


class SheetItem(BaseModel):
    """Hold one question on a marked sheet, with the student's answer and points."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    id: str
    question: str
    choices: tuple[str, ...]
    answer: str | None  # None if the student gave none
    expected: str  # empty for a written answer, and for a question that they did not answer
    points: float | None  # None if it is not marked yet
    possible: float
    remark: str  # why the points may not be what the student expects
    comment: str  # the teacher's comment


class Sheet(BaseModel):
    """Hold a student's marked sheet.

    A class's database stores it as JSON, so a field never changes its meaning.
    """

    model_config = ConfigDict(frozen=True, defer_build=True)

    lesson: str
    student: str
    total: float
    possible: float
    items: tuple[SheetItem, ...]


def returned_sheets(account: Account | None, since: float = 0) -> list[Sheet]:
    """Return the student's marked sheets, newest first, that came after `since` seconds since the epoch."""
    if account is None or account.folder is None:  # only a class with a roster has sheets
        return []
    return [Sheet.model_validate_json(stored) for stored in account.sheets(since)]


def new_sheet_notices(account: Account) -> list[str]:
    """Return a list of one sentence that announces the newest sheet, or [] if none came this past week."""
    with contextlib.suppress(InputError):  # a fault of the server's disk must not keep the app from opening
        for sheet in returned_sheets(account, time.time() - NOTICE_SECONDS):
            return [f"{sheet.lesson} has been marked. Press l to read your sheet."]
    return []


def make_sheet(grades: Grades, work: StudentWork) -> Sheet:
    """Build the marked sheet of the student whose work this is."""
    items = []
    for mark in grades.marks[work.name]:
        assert mark.step.question is not None
        question = mark.question or _unanswered_question(grades, mark, work)
        items.append(
            SheetItem(
                id=mark.step.id,
                question=question.text
                if question
                else placeholders.fill_with_gaps(mark.step.question.text, {}),
                choices=question.choices if question else (),
                answer=mark.answer.text if mark.answer else None,
                expected=expected_text(mark),
                points=mark.points,
                possible=max_points(mark.step),
                remark=_remark(mark),
                comment=mark.comment,
            )
        )
    total = grades.total(work.name)
    return Sheet(
        lesson=grades.lesson.title,
        student=work.name,
        total=total,
        possible=grades.possible,
        items=tuple(items),
    )


def _unanswered_question(grades: Grades, mark: Mark, work: StudentWork) -> FilledQuestion | None:
    """Return a question that the student skipped, with their own numbers, or None if its lab cannot run."""
    try:
        return grades.fill(variants.step_for_student(grades.lesson, mark.step, work.variant_name))
    except InputError:
        return None


def _remark(mark: Mark) -> str:
    """Return a sentence on a late answer, a late second try or a question edited since, or ""."""
    if mark.status == "late":
        return f"This answer was late. {mark.note}"
    if mark.late:
        return "You sent another answer afterwards, too late to count."
    return "The question was edited after you answered it." if mark.status == "changed" else ""
