"""Define the events in a student's history at a lesson: answers, and notices such as a question's closing.

Events are only ever appended. Answers files and class databases store them, so a field never changes its
meaning. `scoring.py` turns the events into marks.
"""

import time
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

NoticeKind = Literal["asked", "closed", "revealed", "told"]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class QuestionVersion(_Stored):
    """Store a snapshot of a question and its parameters, without its answer or a student's own values."""

    file: str  # the lesson file's name, without its folder
    text: str
    choices: tuple[str, ...] = ()
    lab: str | None = None
    view: str | None = None
    cursor: float | None = None
    params: dict[str, Any] = {}  # all but the varied ones; a data file is named without its folder
    pinned: dict[str, Any] | None = None
    vary: dict[str, Any] = {}


class Shown(_Stored):
    """Store a question as it was on one student's screen, with their own parameter values."""

    variant: dict[str, Any] = {}  # the value of each varied name
    text: str
    choices: tuple[str, ...] = ()
    data_checksums: dict[str, str] = {}  # of each data file that was read, by its name without its folder


class Answer(_Stored):
    """Record one answer that a student sent.

    Format 1 of the answers file and of the class database did not store what was asked. An answer that was
    migrated from either has no `version` and no `shown`, and one from a file has no `time` either.
    """

    kind: Literal["answer"] = "answer"
    id: str  # the question's id
    student: str  # the spelling of the name that selected the variant
    time: float | None = None  # seconds since the epoch
    text: str
    version: QuestionVersion | None = None
    shown: Shown | None = None
    is_final: bool = False  # given under instant feedback, where a second try does not replace the first
    is_live: bool = False  # given while the teacher had the question open to the class


class Notice(_Stored):
    """Record an event that changes whether later answers to a question count.

    | kind     | what happened                                                                      |
    | asked    | the teacher opened the question to the class                                       |
    | closed   | the teacher closed it                                                              |
    | revealed | the teacher showed the right answer to the room                                    |
    | told     | this student was shown the right answer, the explanation, or a prediction's result |
    """

    kind: NoticeKind
    id: str
    time: float | None = Field(default_factory=time.time)
    version: QuestionVersion | None = None  # None applies to every version


Event = Answer | Notice
EVENTS: TypeAdapter[list[Event]] = TypeAdapter(
    list[Annotated[Event, Field(discriminator="kind")]], config=ConfigDict(defer_build=True)
)
