"""The teacher's private page: who is here, where they are, and how far through the homework."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tui import lessons
from tui.app.class_page import ClassPage, PageKey, page_key
from tui.charts.model import TextPanel
from tui.charts.text import truncated
from tui.classroom.overview import Overview, StudentRow
from tui.classroom.settings import student_policy
from tui.lessons.schema import Lesson

TITLE = "Private: the class"
NAME_WIDTH = 24
LESSON_WIDTH = 17


class PrivatePage:
    """Lists the students. `watch` asks the server for a lesson's answers by title; "" is the latest one's."""

    def __init__(self, data: Path | None, watch: Callable[[str], None], leave: PageKey) -> None:
        self.overview: Overview | None = None
        self._watch = watch
        self._leave = leave
        self._policy = student_policy(data)
        self._lessons = self._lessons_with_questions()
        self._chosen: str | None = None
        watch("")

    def page(self) -> ClassPage:
        """A row for each student, under the totals."""
        overview = self.overview
        if overview is None:
            return ClassPage(TITLE, sentence="Asking the server…", keys=[self._leave])
        students = overview.students
        table: dict[str, list[str]] = {
            "student": [truncated(row.name, NAME_WIDTH) for row in students],
            "now": [row.presence for row in students],
            "at": [_whereabouts(row) for row in students],
        }
        if overview.has_poll:
            table["live"] = ["yes" if row.has_responded else "" for row in students]
        words = [(_totals(overview), "bold")]
        if (homework := self._homework) is not None:
            ids = {step.id for step in homework.questions}
            is_listed = homework.title == overview.homework
            done = [len(ids.intersection(row.answered)) if is_listed else 0 for row in students]
            table["homework"] = [f"{count} of {len(ids)}" for count in done]
            started = sum(0 < count < len(ids) for count in done)
            progress = f"{done.count(len(ids))} finished, {started} started, {done.count(0)} not started"
            words.append((f"Homework: {homework.title}. {progress}.", ""))
        keys = [
            page_key("left", "←", "previous lesson", partial(self._step_homework, -1)),
            page_key("right", "→", "next lesson", partial(self._step_homework, 1)),
        ]
        return ClassPage(
            TITLE,
            aside="not for the projector",
            words=words,
            panels=[TextPanel("", table)] if students else [],
            keys=[*keys, self._leave],
        )

    def _lessons_with_questions(self) -> dict[str, Lesson]:
        """By title, the class's own before the shipped ones."""
        files = [name for name, _ in self._policy.listing(".") if lessons.is_lesson(name)]
        found = (lessons.lesson_in(name, self._policy) for name in [*files, *lessons.shipped()])
        return {lesson.title: lesson for lesson in found if lesson is not None and lesson.questions}

    @property
    def _homework(self) -> Lesson | None:
        """The lesson that the server lists, or else the first."""
        title = self.overview.homework if self.overview else None
        return self._lessons.get(title or "", next(iter(self._lessons.values()), None))

    def _step_homework(self, direction: int) -> None:
        if (homework := self._homework) is not None:
            titles = list(self._lessons)
            self._chosen = titles[(titles.index(self._chosen or homework.title) + direction) % len(titles)]
            self._watch(self._chosen)


def _totals(overview: Overview) -> str:
    counts = Counter(row.presence for row in overview.students)
    here = f"{counts['here'] + counts['following']} here, {counts['following']} following"
    if overview.has_roster:
        return f"{here}, {counts['absent']} absent."
    return f"{here}. Names are unproven, since there is no roster."


def _whereabouts(row: StudentRow) -> str:
    if row.lesson is None:
        return row.lab
    return f"{truncated(Path(row.lesson).stem, LESSON_WIDTH)} step {row.step + 1}"
