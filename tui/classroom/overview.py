"""The message in which the server describes the class to the teacher's private page."""

from typing import Literal

from pydantic import BaseModel

from tui.lessons.history import QuestionVersion


class Homework(BaseModel, frozen=True):
    """The lesson on which the private page wants each student's progress."""

    title: str = ""
    questions: dict[str, QuestionVersion] = {}  # by id
    due: float | None = None


class StudentRow(BaseModel, frozen=True):
    """One student."""

    name: str
    presence: Literal["here", "following", "absent"]
    answered: int = 0  # how many of the homework's questions have an answer that counts
    late: int = 0  # and how many have only a late one
    has_responded: bool = False  # to the current poll
    lab: str = ""  # empty until they leave the opening screen
    lesson: str | None = None  # the file that they have open
    step: int = 0  # from 0


class Overview(BaseModel, frozen=True):
    """The whole class."""

    students: list[StudentRow]
    homework: Homework  # the one that the rows report on
    latest: tuple[str, str] | None  # the title and file name of the lesson that was answered last
    has_roster: bool
    has_poll: bool
