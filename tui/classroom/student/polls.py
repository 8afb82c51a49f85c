"""A poll in a student's app: it comes in front of their work, and they get that back afterwards."""

import contextlib
from collections.abc import Callable

from engine.errors import InputError
from tui import lessons
from tui.app.class_page import ClassPage
from tui.app.controller import Controller, Status
from tui.classroom.polls import LiveQuestion, Poll
from tui.classroom.student.account import ServerAccount
from tui.classroom.student.sample_page import SamplePage
from tui.lessons.attempt import Attempt, start_attempt
from tui.lessons.feedback import Verdict, vote_verdict
from tui.workspace.open_lesson import OpenLesson
from tui.workspace.workspace import Place


class LiveLesson(OpenLesson):
    """A lesson that is open at one step, for one poll.

    Its answer is the one given to that poll. A stored one may be from before, or from a namesake.
    """

    is_live = True

    def __init__(self, attempt: Attempt, account: ServerAccount, poll: Poll) -> None:
        super().__init__(attempt)
        self._account = account
        self._token = poll.token
        self._has_sent = False

    @property
    def vote(self) -> str | None:
        """The answer in the poll's tally, if there is one."""
        news = self._account.news
        is_counted = news.poll is not None and news.poll.token == self._token and news.answer is not None
        return str(news.answer) if is_counted else None

    @property
    def answer(self) -> str | None:
        """The answer in the tally, or else the stored one if the student has sent one too late for that."""
        return self.vote or (super().answer if self._has_sent else None)

    def verdict(self, *, in_full: bool = False) -> Verdict | None:
        """Return what the student is told. A vote that is not their stored answer is told apart from it."""
        question, vote = self.question, self.vote
        if question is None or vote is None or vote == super().answer:
            return super().verdict(in_full=in_full)
        return vote_verdict(self.attempt, question, vote)

    def give_answer(self, typed: str) -> None:
        """Store an answer as in any lesson. The server tallies it, if the poll is open."""
        super().give_answer(typed)
        self._has_sent = True


class StudentPolls:
    """Shows the poll that the account has news of, and puts it away again."""

    def __init__(self, controller: Controller, account: ServerAccount) -> None:
        self.work_place: Place | None = None  # where the student was, while a question is in front of that
        self._controller = controller
        self._account = account
        self._token: str | None = None  # of the last poll that was shown
        self._lesson: LiveLesson | None = None
        self._sample: SamplePage | None = None
        self._is_sample_shown = False
        self._restore_work: Callable[[], None] = lambda: None
        self._was_following = False

    @property
    def page(self) -> ClassPage | None:
        """The student's own sample, while that is in front."""
        return self._sample.page if self._sample is not None and self._is_sample_shown else None

    @property
    def is_away(self) -> bool:
        """Whether there is a poll that is not on screen."""
        return self._account.news.poll is not None and self._lesson is None and not self._is_sample_shown

    @property
    def status(self) -> Status | None:
        """How the poll stands, if the student needs to know."""
        news = self._account.news
        if news.poll is None:
            return None
        is_open = news.poll.phase == "open"
        if self._lesson is None:
            what = (
                "asks a question" if isinstance(news.poll.subject, LiveQuestion) else "has a sample for you"
            )
            waits = is_open and news.answer is None
            return Status(f"The teacher {what}: press k.", "warning") if waits else None
        back = "Esc returns to your work."
        if news.answer is None:
            text = "The teacher asks: press a to answer." if is_open else "Closed: the tally takes no more."
            return Status(f"{text} {back}", "warning")
        if not news.counts:
            return Status("It is in the tally, but does not count for marks.", "warning")
        return Status(f"Your answer is in the tally. {back}", "success")

    def catch_up(self) -> None:
        """Show a new poll, and put away one that has ended or that the student has left."""
        controller = self._controller
        poll = self._account.news.poll
        token = None if poll is None else poll.token
        if token != self._token:
            self._token = token
            self._sample = None
            controller.perform(self.put_away)
            try:
                controller.perform(self.show if poll is not None and poll.phase == "open" else lambda: None)
            except InputError as error:
                controller.message = Status(f"The teacher's question cannot be shown. {error}", "error")
        elif self._lesson is not None and controller.workspace.lesson is not self._lesson:
            controller.perform(self.put_away)

    def show(self) -> None:
        """Bring the current poll to the front."""
        poll = self._account.news.poll
        if poll is None:
            self._controller.message = Status("The teacher is not asking anything just now.")
        elif isinstance(poll.subject, LiveQuestion):
            if self._lesson is None:
                self._open_question(poll, poll.subject)
        else:
            self._sample = self._sample or SamplePage(self._account, self.put_away)
            self._is_sample_shown = True

    def put_away(self) -> None:
        """Return to what the student was doing, unless they have chosen something else since."""
        controller = self._controller
        workspace = controller.workspace
        lesson = self._lesson
        self._is_sample_shown = False
        self._lesson = self.work_place = None
        if lesson is None or workspace.lesson not in (None, lesson) or controller.following:
            return
        self._restore_work()
        if workspace.lesson is not None:
            with contextlib.suppress(InputError):  # the server still has them
                workspace.lesson.attempt.reload()
        if self._was_following and controller.teacher is not None:
            controller.toggle_following()

    def _open_question(self, poll: Poll, question: LiveQuestion) -> None:
        controller = self._controller
        workspace = controller.workspace
        attempt = start_attempt(
            lessons.open_lesson(question.file, controller.policy), None, controller.policy
        )
        step = next((step for step in attempt.lesson.questions if step.id == question.id), None)
        if step is None:
            raise InputError(f"{question.file} no longer has it.")
        self.work_place = workspace.place
        self._restore_work = workspace.checkpoint()
        self._was_following = controller.following
        controller.following = False
        workspace.lesson = self._lesson = LiveLesson(attempt, self._account, poll)
        workspace.go_to_step(step.number - 1)
