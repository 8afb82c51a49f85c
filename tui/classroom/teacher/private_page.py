"""The teacher's private page: who is here, where they are, and how far through the homework."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path

from tui import lessons
from tui.app.class_page import ClassPage, PageKey, page_key
from tui.charts.model import TextPanel
from tui.charts.text import truncated
from tui.classroom.messages import Homework, Overview, StudentRow
from tui.classroom.settings import student_policy
from tui.lessons.versions import version_of

TITLE = "Private: the class"
NAME_WIDTH = 24
LESSON_WIDTH = 17


class PrivatePage:
    """Lists the students. `watch` asks the server to report on a lesson."""

    def __init__(self, data: Path | None, watch: Callable[[Homework], None], leave: PageKey) -> None:
        self._overview: Overview | None = None
        self._watch = watch
        self._leave = leave
        policy = student_policy(data)
        files = [name for name, _ in policy.listing(".") if lessons.is_lesson(name)]
        found = (lessons.try_open_lesson(name, policy) for name in [*files, *lessons.shipped()])
        self._lessons = [lesson for lesson in found if lesson is not None and lesson.questions]
        self._follows_latest = True  # until the teacher chooses a lesson
        self._select(0)

    def accept(self, overview: Overview) -> None:
        """Take the server's report, or ask for another if a different lesson was answered last."""
        if self._follows_latest and overview.latest is not None:
            title, file = overview.latest
            same_title = [index for index, lesson in enumerate(self._lessons) if lesson.title == title]
            same_file = [index for index in same_title if Path(self._lessons[index].file).name == file]
            if (latest := [*same_file, *same_title, self._index][0]) != self._index:
                self._select(latest)
        if overview.homework == self._homework:
            self._overview = overview

    def page(self) -> ClassPage:
        """A row for each student, under the totals."""
        overview = self._overview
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
        total = len(overview.homework.questions)
        table["homework"] = [
            f"{row.answered} of {total}" + (f", {row.late} late" if row.late else "") for row in students
        ]
        done = [row.answered + row.late for row in students]
        started = sum(0 < count < total for count in done)
        progress = f"{done.count(total)} finished, {started} started, {done.count(0)} not started"
        words.append((f"Homework: {overview.homework.title}. {progress}.", ""))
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

    def _step_homework(self, direction: int) -> None:
        self._follows_latest = False
        self._select((self._index + direction) % len(self._lessons))

    def _select(self, index: int) -> None:
        lesson = self._lessons[index]
        questions = {step.id: version_of(lesson, step) for step in lesson.questions}
        self._index = index
        self._homework = Homework(title=lesson.title, questions=questions, due=lesson.due_time)
        self._watch(self._homework)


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
