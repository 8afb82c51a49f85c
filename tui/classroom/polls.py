"""A poll is what the presenter asks of the whole class. These are the messages about one."""

from typing import Any, Literal

from pydantic import BaseModel

from tui.lessons.history import QuestionVersion, Shown

Phase = Literal["open", "closed", "revealed"]
QuestionKey = tuple[str, str]  # a lesson's title, and the id of a step


class LiveQuestion(BaseModel, frozen=True):
    """A step of a lesson, for each student to answer in their own variant."""

    file: str  # as students name it
    title: str
    id: str
    version: QuestionVersion

    @property
    def key(self) -> QuestionKey:
        """What its answers are stored under."""
        return self.title, self.id


class OwnSamples(BaseModel, frozen=True):
    """A problem of the tradeoff lab, for each student to fit to a training set of their own."""

    params: dict[str, Any]
    draw: int  # counts the times that sets were handed out, so that each time they are new


class Poll(BaseModel, frozen=True):
    """One time that something is asked."""

    token: str  # tells it from another time that the same was asked
    subject: LiveQuestion | OwnSamples
    phase: Phase = "open"


class Response(BaseModel, frozen=True):
    """What one student gave: an answer as it is stored, or the index of a complexity."""

    name: str  # on which their variant depends
    set_number: int
    answer: str | int
    shown: Shown | None = None  # their variant of a question
    counts: bool = True  # whether this is also the answer that counts for their marks


class PollReport(BaseModel, frozen=True):
    """What the server tells the presenter."""

    poll: Poll
    responses: list[Response]
    waiting: list[str]  # the names of those who are in the app, and have given nothing

    @property
    def students(self) -> int:
        """How many students there are to hear from, with those who were heard."""
        return len(self.responses) + len(self.waiting)


class PollNews(BaseModel, frozen=True):
    """What the server tells one student's process."""

    poll: Poll | None = None
    set_number: int = 0
    answer: str | int | None = None  # their own, if it was counted
    counts: bool = True  # as in Response
    withheld: frozenset[QuestionKey] = frozenset()  # the questions that were asked, and not revealed
