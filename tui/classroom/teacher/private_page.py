"""Show the teacher's private page: who is here, what they have open, and their homework progress."""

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
    """List the students with their progress on one lesson, by default the lesson that was answered last.

    `request_overview` asks the server to report on a lesson. The lessons come from `data_folder` (the
    server's --data) and from those shipped with eigenlab.
    """

    def __init__(
        self, data_folder: Path | None, request_overview: Callable[[Homework], None], leave_key: PageKey
    ) -> None:
        self._overview: Overview | None = None
        self._request_overview = request_overview
        self._leave_key = leave_key
        policy = student_policy(data_folder)
        files = [name for name, _ in policy.listing(".") if lessons.is_lesson(name)]
        found = (lessons.try_open_lesson(name, policy) for name in [*files, *lessons.shipped()])
        self._lessons = [lesson for lesson in found if lesson is not None and lesson.questions]
        self._follows_latest = True  # until the teacher chooses a lesson
        self._select_lesson(0)

    def receive_overview(self, overview: Overview) -> None:
        """Store the server's class list, or switch lesson and ask again if another lesson was answered
        last.
        """
        if self._follows_latest and overview.latest is not None:
            title, file = overview.latest
            same_title = [index for index, lesson in enumerate(self._lessons) if lesson.title == title]
            same_file = [index for index in same_title if Path(self._lessons[index].file).name == file]
            if (latest := [*same_file, *same_title, self._lesson_index][0]) != self._lesson_index:
                self._select_lesson(latest)
        if overview.homework == self._homework:
            self._overview = overview

    def render(self) -> ClassPage:
        """Return the page: the totals, and a table with a row for each student."""
        overview = self._overview
        if overview is None:
            return ClassPage(TITLE, sentence="Asking the server…", keys=[self._leave_key])
        students = overview.students
        table: dict[str, list[str]] = {
            "student": [truncated(row.name, NAME_WIDTH) for row in students],
            "now": [row.presence for row in students],
            "at": [_describe_location(row) for row in students],
        }
        if overview.has_poll:
            table["live"] = ["yes" if row.has_responded else "" for row in students]
        words = [(_describe_attendance(overview), "bold")]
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
            subtitle="not for the projector",
            paragraphs=words,
            panels=[TextPanel("", table)] if students else [],
            keys=[*keys, self._leave_key],
        )

    def _step_homework(self, direction: int) -> None:
        """Select the next lesson if `direction` is 1, or the previous lesson if it is -1."""
        self._follows_latest = False
        self._select_lesson((self._lesson_index + direction) % len(self._lessons))

    def _select_lesson(self, index: int) -> None:
        lesson = self._lessons[index]
        questions = {step.id: version_of(lesson, step) for step in lesson.questions}
        self._lesson_index = index
        self._homework = Homework(title=lesson.title, questions=questions, due=lesson.due_time)
        self._request_overview(self._homework)


def _describe_attendance(overview: Overview) -> str:
    counts = Counter(row.presence for row in overview.students)
    here = f"{counts['here'] + counts['following']} here, {counts['following']} following"
    if overview.has_roster:
        return f"{here}, {counts['absent']} absent."
    return f"{here}. Names are unproven, since there is no roster."


def _describe_location(row: StudentRow) -> str:
    """Return the lab, or the lesson and step, that a student has open."""
    if row.lesson is None:
        return row.lab
    return f"{truncated(Path(row.lesson).stem, LESSON_WIDTH)} step {row.step + 1}"
