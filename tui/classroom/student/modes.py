"""Track the mode of a student's app: own work, following the teacher, a live question or a sample.

`ModeSwitcher.mode` is the only record of the mode. The workspace's state and caption, the covering page, the
status line and the footer are all derived from it and from the server's latest messages.

A poll is anything that the teacher asks of the whole class: a live question, or choosing a fit to a sample.
"""

import contextlib
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from engine.errors import InputError
from tui import lessons
from tui.app import keys
from tui.app.class_page import ClassPage
from tui.app.controller import ClassAction, ClassLink, Controller, Status
from tui.classroom.messages import LiveQuestion, Poll, Presentation, unpack_result
from tui.classroom.student.account import ServerAccount
from tui.classroom.student.sample_page import SamplePage
from tui.core.policy import Policy
from tui.core.state import State
from tui.lessons.attempt import Attempt, start_attempt
from tui.lessons.feedback import Verdict, vote_verdict
from tui.lessons.state_tables import state_from_table
from tui.worker.messages import WorkerMessage
from tui.workspace.open_lesson import OpenLesson
from tui.workspace.workspace import ResumePoint


class LiveLesson(OpenLesson):
    """Hold a lesson that is open at one step, for one live question.

    Only an answer given to this poll is shown, since a stored answer may be older, or may come from another
    student of the same name.
    """

    is_live = True

    def __init__(self, attempt: Attempt, account: ServerAccount, poll: Poll) -> None:
        super().__init__(attempt)
        self._account = account
        self.token = poll.token
        self._has_sent = False

    @property
    def vote(self) -> str | None:
        """Return the student's answer as counted in this poll, or None if none was counted."""
        update = self._account.poll_update
        is_counted = update.poll is not None and update.poll.token == self.token and update.answer is not None
        return str(update.answer) if is_counted else None

    @property
    def answer(self) -> str | None:
        """Return the student's vote in the live poll, or their stored answer if it came too late to vote."""
        return self.vote or (super().answer if self._has_sent else None)

    def verdict(self, *, in_full: bool = False) -> Verdict | None:
        """Return the feedback on the student's answer, or on their vote if that differs from the stored
        answer.

        `in_full` is as in `OpenLesson.verdict`.
        """
        question, vote = self.question, self.vote
        if question is None or vote is None or vote == super().answer:
            return super().verdict(in_full=in_full)
        return vote_verdict(self.attempt, question, vote)

    def give_answer(self, typed: str) -> None:
        """Store an answer as in any lesson. The server also counts it as a vote if the poll is open."""
        super().give_answer(typed)
        self._has_sent = True


def _open_live_lesson(poll: Poll, account: ServerAccount, policy: Policy) -> tuple[LiveLesson, int]:
    """Open the lesson of a poll's question, and return it with the index of the question's step.

    Raise InputError if the lesson cannot be opened or lacks the question.
    """
    question = poll.subject
    assert isinstance(question, LiveQuestion)
    attempt = start_attempt(lessons.open_lesson(question.file, policy), None, policy)
    step = next((step for step in attempt.lesson.questions if step.id == question.id), None)
    if step is None:
        raise InputError(f"{question.file} no longer has that question.")
    return LiveLesson(attempt, account, poll), step.number - 1


@dataclass
class OwnWork:
    """Mark the mode in which the student explores a lab or takes a lesson on their own."""


@dataclass
class Following:
    """Mark the mode in which the app mirrors the teacher's screen."""

    applied_state: State | None = None  # the presenter's state that the workspace was last given


@dataclass
class InQuestion:
    """Mark the mode in which a live question is on screen, and hold what is needed to go back afterwards."""

    previous_mode: OwnWork | Following
    lesson: LiveLesson
    resume_point: ResumePoint
    restore_work: Callable[[], None]


@dataclass
class InSample:
    """Mark the mode in which the student chooses a fit to their own training set."""

    previous_mode: OwnWork | Following
    page: SamplePage


Mode = OwnWork | Following | InQuestion | InSample
_NOT_READY = WorkerMessage(0)


class ModeSwitcher(ClassLink):
    """Switch the mode as the student and the teacher act, and keep the workspace in step with the mode.

    This is the half of a student's `ClassLink` that faces the app. `StudentLink` adds the server's messages.
    """

    def __init__(self, account: ServerAccount) -> None:
        self.mode: Mode = OwnWork()
        self.presentation: Presentation | None = None  # None while nobody presents
        # While a dialog is open, the class changes nothing under it. The app may open with one.
        self.has_dialog = True
        self._account = account
        self._teacher_state: State | None = None
        self._teacher_result: tuple[frozenset[Hashable], WorkerMessage] | None = None
        self._poll_token: str | None = None  # of the last poll that was switched to
        self._sample_page: SamplePage | None = None  # that poll's page, which remembers the student's choice

    def on_start(self, controller: Controller) -> None:
        """Attach to the app's controller, once the app is running."""
        self._controller = controller
        self._workspace = controller.workspace

    # Derived from the mode

    @property
    def current_position(self) -> ResumePoint:
        """Return the lab and lesson step to offer at the next login, which is never a live question."""
        return self.mode.resume_point if isinstance(self.mode, InQuestion) else self._workspace.resume_point

    @property
    def page(self) -> ClassPage | None:
        """Return the sample page if it covers the main screen, or else None."""
        return self.mode.page.render() if isinstance(self.mode, InSample) else None

    @property
    def poll_reminder(self) -> str:
        """Return words that follow "The teacher", such as "asks a question", if a poll awaits the student.

        Return "" if no poll is open, the student has responded, or the poll is already on screen.
        """
        poll = self._account.poll_update.poll
        is_shown = isinstance(self.mode, InQuestion | InSample) and not self._has_new_poll
        if poll is None or poll.phase != "open" or self._account.poll_update.answer is not None or is_shown:
            return ""
        return "asks a question" if isinstance(poll.subject, LiveQuestion) else "has a sample for you"

    @property
    def status(self) -> Status | None:
        """Return the status line's message about the poll or the presentation, or None if there is
        neither.
        """
        if self.poll_reminder:
            return Status(f"The teacher {self.poll_reminder}: press k.", "warning")
        match self.mode:
            case InQuestion():
                return self._question_status()
            case Following():
                return Status("Following the teacher. Change anything to explore from here.", "success")
            case OwnWork() if self.presentation is not None:
                return Status("The teacher is presenting: press f to follow.", "warning")
        return None

    @property
    def hints(self) -> tuple[keys.Hint, ...]:
        """Return the footer's hints for the poll key and the follow key, where they apply."""
        applies_by_hint = {
            keys.POLL_HINT: self._account.poll_update.poll is not None
            and isinstance(self.mode, OwnWork | Following),
            keys.FOLLOW_HINT: self.presentation is not None and isinstance(self.mode, OwnWork),
        }
        return tuple(hint for hint, applies in applies_by_hint.items() if applies)

    def shared_message(self, state: State, versions: frozenset[Hashable]) -> WorkerMessage | None:
        """Return the teacher's result for `state` and these file versions, or None to compute it locally.

        An unfinished result is returned only if the server is sure to send this student the rest.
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
        """Switch mode if a poll or presentation began or ended, and give a follower the teacher's state."""
        workspace = self._workspace
        if isinstance(self.mode, InQuestion) and workspace.lesson is not self.mode.lesson:
            self.leave_poll()
        if self._has_new_poll and not self.has_dialog:
            self._switch_to_new_poll()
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
            if teacher_state is not None and teacher_state != self.mode.applied_state:
                self.mode.applied_state = teacher_state
                workspace.adopt(teacher_state)

    # Changing the mode

    def run_class_action(self, action: ClassAction) -> None:
        """Handle a class key: toggle following, or show the poll. Raise InputError for a teacher's key."""
        if action == "follow":
            self.set_following(not isinstance(self.mode, Following))
        elif action == "poll":
            self.show_poll()
        else:
            super().run_class_action(action)

    def set_presentation(self, presentation: Presentation | None) -> None:
        """Store the teacher's latest screen. None means that nobody is presenting."""
        if self.presentation is None and presentation is not None:
            self._controller.message = None  # an old message would hide the class's status
        result = presentation.result if presentation else None
        if result != (self.presentation.result if self.presentation else None):
            self._teacher_result = unpack_result(result) if result else None
        self.presentation = presentation
        self._teacher_state = (
            state_from_table(presentation.state) if presentation and presentation.state else None
        )

    def perform(self, action: Callable[[], object]) -> None:
        """Run a student's action, and stop following the teacher if the action changed the workspace."""
        workspace, mode = self._workspace, self.mode
        before = workspace.state, workspace.values, workspace.lesson
        try:
            action()
        finally:
            has_changed = (workspace.state, workspace.values, workspace.lesson) != before
            if has_changed and self.mode is mode and isinstance(mode, Following):
                self.mode = OwnWork()

    def set_following(self, follows: bool) -> None:
        """Leave any poll, and start or stop following the teacher. Stopping keeps the lab on screen."""
        if follows and self.presentation is None:
            self._controller.message = Status("No teacher is presenting.")
            return
        self.leave_poll()
        self.mode = Following() if follows else OwnWork()

    def show_poll(self) -> None:
        """Show the current poll, or say that there is none. Raise InputError if its question cannot be
        opened.
        """
        poll, workspace = self._account.poll_update.poll, self._workspace
        if poll is None:
            self._controller.message = Status("The teacher is not asking anything just now.")
        elif isinstance(self.mode, InQuestion | InSample):
            return
        elif isinstance(poll.subject, LiveQuestion):
            lesson, index = _open_live_lesson(poll, self._account, self._controller.policy)
            self.mode = InQuestion(self.mode, lesson, workspace.resume_point, workspace.checkpoint())
            workspace.lesson = lesson
            workspace.go_to_step(index)
        else:
            self._sample_page = self._sample_page or SamplePage(self._account, self.leave_poll)
            self.mode = InSample(self.mode, self._sample_page)

    def leave_poll(self) -> None:
        """Go back to the mode from before the poll. If the student has opened another lesson, stay in it."""
        mode, workspace = self.mode, self._workspace
        if isinstance(mode, OwnWork | Following):
            return
        if isinstance(mode, InQuestion):
            if workspace.lesson not in (None, mode.lesson):
                self.mode = OwnWork()
                return
            mode.restore_work()
            if workspace.lesson is not None:
                with contextlib.suppress(InputError):  # the server still has the answers
                    workspace.lesson.attempt.reload()
        self.mode = Following() if isinstance(mode.previous_mode, Following) else OwnWork()

    @property
    def _has_new_poll(self) -> bool:
        """Return whether a poll has started or ended since the last `_switch_to_new_poll`."""
        poll = self._account.poll_update.poll
        return (poll and poll.token) != self._poll_token

    def _switch_to_new_poll(self) -> None:
        """Leave the previous poll, and show the current poll if it is open."""
        poll = self._account.poll_update.poll
        self._poll_token = poll.token if poll else None
        self._sample_page = None
        self.leave_poll()
        if poll is not None and poll.phase == "open":
            try:
                self.show_poll()
            except InputError as error:
                self._controller.message = Status(f"The teacher's question cannot be shown. {error}", "error")

    def _question_status(self) -> Status | None:
        """Return a status line that says whether the student's answer was counted, or None if the poll has
        ended.
        """
        update = self._account.poll_update
        back = "Esc returns to your work."
        if update.poll is None:
            return None
        if update.answer is None:
            is_open = update.poll.phase == "open"
            text = "The teacher asks: press a to answer." if is_open else "Closed: the tally takes no more."
            return Status(f"{text} {back}", "warning")
        if not update.counts:
            return Status("It is in the tally, but does not count for marks.", "warning")
        return Status(f"Your answer is in the tally. {back}", "success")
