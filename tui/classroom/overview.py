"""The message in which the server describes the class to the teacher's private page."""

from typing import Literal

from pydantic import BaseModel


class StudentRow(BaseModel, frozen=True):
    """One student."""

    name: str
    presence: Literal["here", "following", "absent"]
    answered: list[str]  # the ids of their stored answers to the homework
    has_responded: bool = False  # to the current poll
    lab: str = ""  # empty until they leave the opening screen
    lesson: str | None = None  # the file that they have open
    step: int = 0  # from 0


class Overview(BaseModel, frozen=True):
    """The whole class."""

    students: list[StudentRow]
    homework: str | None  # the title of the lesson whose answers are listed
    has_roster: bool
    has_poll: bool
