"""The record of one student at one lesson: every answer, and each time a question was closed or revealed.

Events are only ever appended. Answers files and class databases store them, so a field never changes its
meaning. `rule.py` turns the events into marks.
"""

import time
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

NoticeKind = Literal["asked", "closed", "revealed", "told"]


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True, allow_inf_nan=False)


class QuestionVersion(_Stored):
    """A question as one lesson file asks it, before a student's numbers are put in. It holds no answer."""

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
    """The student's own variant of a question, as it was on their screen."""

    variant: dict[str, Any] = {}  # the value of each varied name
    text: str
    choices: tuple[str, ...] = ()


class Answer(_Stored):
    """One answer that a student sent.

    Answers file 1 and class database 1 did not keep what was asked. An answer that was migrated from them
    has no `version` and no `shown`, and one from a file has no `time` either.
    """

    kind: Literal["answer"] = "answer"
    id: str  # the question's
    student: str  # as it was spelt for the variant
    time: float | None = None  # seconds since the epoch
    text: str
    version: QuestionVersion | None = None
    shown: Shown | None = None
    is_final: bool = False  # given under instant feedback, where a second try does not replace the first
    is_live: bool = False  # given while the teacher had the question open to the class


class Notice(_Stored):
    """Something that changes whether later answers to a question count.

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
