"""What a student's screen is for just now: their own work, following, a question or a sample.

`StudentScreen.mode` is the only record of that. The workspace's state and caption, the page in front, the
status line and the footer are all derived from the mode and from the latest news of the class.
"""

import contextlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from engine.errors import InputError
from tui.app import keys
from tui.app.class_page import ClassPage
from tui.app.controller import Controller, Status
from tui.classroom.messages import LiveQuestion, Presentation, unpack_result
from tui.classroom.student.account import ServerAccount
from tui.classroom.student.live_lesson import LiveLesson, open_live_lesson
from tui.classroom.student.sample_page import SamplePage
from tui.core.state import State
from tui.lessons.state_tables import state_from_table
from tui.worker.messages import Report
from tui.workspace.workspace import Place


@dataclass
class OwnWork:
    """The student explores, or takes a lesson."""


@dataclass
class Following:
    """The screen shows the presenter's state and words."""

    adopted: State | None = None  # the presenter's state that the workspace was last given


@dataclass
class Question:
    """The teacher's live question is in front of what the student was doing."""

    behind: OwnWork | Following
    lesson: LiveLesson
    work_place: Place
    restore_work: Callable[[], None]


@dataclass
class Sample:
    """The student's own training set is in front of what they were doing."""

    behind: OwnWork | Following
    page: SamplePage


Mode = OwnWork | Following | Question | Sample
_NOT_READY = Report(0)


class StudentScreen:
    """Changes the mode as the student and the teacher act, and keeps the workspace in step with it."""

    def __init__(self, controller: Controller, account: ServerAccount) -> None:
        self.mode: Mode = OwnWork()
        self.presentation: Presentation | None = None  # None while nobody presents
        # While a dialog is open, the class changes nothing under it. The app may open with one.
        self.has_dialog = True
        self._controller = controller
        self._workspace = controller.workspace
        self._account = account
        self._teacher_state: State | None = None
        self._teacher_result: tuple[frozenset[Hashable], Report] | None = None
        self._poll_token: str | None = None  # of the last poll that was brought to the front
        self._sample_page: SamplePage | None = None  # of that poll; it remembers the student's choice

    # What follows from the mode

    @property
    def place(self) -> Place:
        """The point to resume from, which is never inside a live question."""
        return self.mode.work_place if isinstance(self.mode, Question) else self._workspace.place

    @property
    def page(self) -> ClassPage | None:
        """The page that covers the main screen, if there is one."""
        return self.mode.page.page if isinstance(self.mode, Sample) else None

    @property
    def waiting_poll(self) -> str:
        """What an open poll wants of the student, if they have not responded and it is not on screen."""
        poll = self._account.news.poll
        is_shown = isinstance(self.mode, Question | Sample) and not self._has_new_poll
        if poll is None or poll.phase != "open" or self._account.news.answer is not None or is_shown:
            return ""
        return "asks a question" if isinstance(poll.subject, LiveQuestion) else "has a sample for you"

    @property
    def status(self) -> Status | None:
        """The status line's news of the class."""
        if self.waiting_poll:
            return Status(f"The teacher {self.waiting_poll}: press k.", "warning")
        match self.mode:
            case Question():
                return self._question_status()
            case Following():
                return Status("Following the teacher. Change anything to explore from here.", "success")
            case OwnWork() if self.presentation is not None:
                return Status("The teacher is presenting: press f to follow.", "warning")
        return None

    @property
    def hints(self) -> tuple[keys.Hint, ...]:
        """The footer's keys for going to a poll and for following."""
        offered = {
            keys.POLL_HINT: self._account.news.poll is not None
            and isinstance(self.mode, OwnWork | Following),
            keys.FOLLOW_HINT: self.presentation is not None and isinstance(self.mode, OwnWork),
        }
        return tuple(hint for hint, applies in offered.items() if applies)

    def shared_report(self, state: State, versions: frozenset[Hashable]) -> Report | None:
        """Return the teacher's latest report on this state and these files, or None to compute it here.

        An unfinished result is waited for only where the server is sure to send the rest.
        """
        presentation = self.presentation
        if presentation is None or not presentation.shares_result or state != self._teacher_state:
            return None
        result = (versions, _NOT_READY) if presentation.result is None else self._teacher_result
        if result is None or result[0] != versions:
            return None
        gets_results = isinstance(self.mode, Following) or presentation.is_asking
        return result[1] if result[1].done or gets_results else None

    def update_workspace(self) -> None:
        """Bring the mode up to date with the class, and then the workspace with the mode."""
        workspace = self._workspace
        if isinstance(self.mode, Question) and workspace.lesson is not self.mode.lesson:
            self.leave_poll()
        if self._has_new_poll and not self.has_dialog:
            self._take_new_poll()
        if isinstance(self.mode, Following) and self.presentation is None:
            self.mode = OwnWork()
        teacher_state = self._teacher_state
        is_asking = self.presentation is not None and self.presentation.is_asking
        workspace.asked_about = teacher_state.params if teacher_state is not None and is_asking else None
        if not isinstance(self.mode, Following) or self.presentation is None:
            workspace.caption = None
        elif not self.has_dialog:
            workspace.leave_lesson()
            workspace.caption = self.presentation.caption
            if teacher_state is not None and teacher_state != self.mode.adopted:
                self.mode.adopted = teacher_state
                workspace.adopt(teacher_state)

    # What changes the mode

    def set_presentation(self, presentation: Presentation | None) -> None:
        """Take the presenter's screen, or with None, note that nobody presents."""
        if self.presentation is None and presentation is not None:
            self._controller.message = None  # it would hide the news
        result = presentation.result if presentation else None
        if result != (self.presentation.result if self.presentation else None):
            self._teacher_result = unpack_result(result) if result else None
        self.presentation = presentation
        self._teacher_state = (
            state_from_table(presentation.state) if presentation and presentation.state else None
        )

    def perform(self, action: Callable[[], object]) -> None:
        """Carry out an action of the student's. Any change of their own ends following."""
        workspace, mode = self._workspace, self.mode
        before = workspace.state, workspace.values, workspace.lesson
        try:
            action()
        finally:
            has_changed = (workspace.state, workspace.values, workspace.lesson) != before
            if has_changed and self.mode is mode and isinstance(mode, Following):
                self.mode = OwnWork()

    def set_following(self, follows: bool) -> None:
        """Follow the presenter, or stop and stay where they are."""
        if follows and self.presentation is None:
            self._controller.message = Status("No teacher is presenting.")
            return
        self.leave_poll()
        self.mode = Following() if follows else OwnWork()

    def show_poll(self) -> None:
        """Bring the current poll to the front. Raises InputError if its question cannot be opened."""
        poll, workspace = self._account.news.poll, self._workspace
        if poll is None:
            self._controller.message = Status("The teacher is not asking anything just now.")
        elif isinstance(self.mode, Question | Sample):
            return
        elif isinstance(poll.subject, LiveQuestion):
            lesson, index = open_live_lesson(poll, self._account, self._controller.policy)
            self.mode = Question(self.mode, lesson, workspace.place, workspace.checkpoint())
            workspace.lesson = lesson
            workspace.go_to_step(index)
        else:
            self._sample_page = self._sample_page or SamplePage(self._account, self.leave_poll)
            self.mode = Sample(self.mode, self._sample_page)

    def leave_poll(self) -> None:
        """Return to what is behind a question or a sample, unless the student has opened another lesson."""
        mode, workspace = self.mode, self._workspace
        if isinstance(mode, OwnWork | Following):
            return
        if isinstance(mode, Question):
            if workspace.lesson not in (None, mode.lesson):
                self.mode = OwnWork()
                return
            mode.restore_work()
            if workspace.lesson is not None:
                with contextlib.suppress(InputError):  # the server still has the answers
                    workspace.lesson.attempt.reload()
        self.mode = Following() if isinstance(mode.behind, Following) else OwnWork()

    @property
    def _has_new_poll(self) -> bool:
        poll = self._account.news.poll
        return (poll and poll.token) != self._poll_token

    def _take_new_poll(self) -> None:
        """Put the last poll away, and show the new one if it is open."""
        poll = self._account.news.poll
        self._poll_token = poll.token if poll else None
        self._sample_page = None
        self.leave_poll()
        if poll is not None and poll.phase == "open":
            try:
                self.show_poll()
            except InputError as error:
                self._controller.message = Status(f"The teacher's question cannot be shown. {error}", "error")

    def _question_status(self) -> Status | None:
        news = self._account.news
        back = "Esc returns to your work."
        if news.poll is None:
            return None
        if news.answer is None:
            is_open = news.poll.phase == "open"
            text = "The teacher asks: press a to answer." if is_open else "Closed: the tally takes no more."
            return Status(f"{text} {back}", "warning")
        if not news.counts:
            return Status("It is in the tally, but does not count for marks.", "warning")
        return Status(f"Your answer is in the tally. {back}", "success")
