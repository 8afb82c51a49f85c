"""A lesson that is opened in a student's app for one live question."""

from engine.errors import InputError
from tui import lessons
from tui.classroom.messages import LiveQuestion, Poll
from tui.classroom.student.account import ServerAccount
from tui.core.policy import Policy
from tui.lessons.attempt import Attempt, start_attempt
from tui.lessons.feedback import Verdict, vote_verdict
from tui.workspace.open_lesson import OpenLesson


class LiveLesson(OpenLesson):
    """A lesson that is open at one step, for one poll.

    Its answer is the one given to that poll. A stored one may be from before, or from a namesake.
    """

    is_live = True

    def __init__(self, attempt: Attempt, account: ServerAccount, poll: Poll) -> None:
        super().__init__(attempt)
        self._account = account
        self.token = poll.token
        self._has_sent = False

    @property
    def vote(self) -> str | None:
        """The answer in the poll's tally, if there is one."""
        news = self._account.news
        is_counted = news.poll is not None and news.poll.token == self.token and news.answer is not None
        return str(news.answer) if is_counted else None

    @property
    def answer(self) -> str | None:
        """Return the student's vote in the live poll, or their stored answer if it came too late to vote."""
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


def open_live_lesson(poll: Poll, account: ServerAccount, policy: Policy) -> tuple[LiveLesson, int]:
    """Open the lesson that a poll asks from, and return it with the index of the question's step."""
    question = poll.subject
    assert isinstance(question, LiveQuestion)
    attempt = start_attempt(lessons.open_lesson(question.file, policy), None, policy)
    step = next((step for step in attempt.lesson.questions if step.id == question.id), None)
    if step is None:
        raise InputError(f"{question.file} no longer has it.")
    return LiveLesson(attempt, account, poll), step.number - 1
