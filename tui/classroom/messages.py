"""Define the messages that the server, the students' processes and the teacher's app exchange.

There are three groups: the presentation (the teacher's screen), polls (what the teacher asks of the whole
class), and the overview (the class list on the teacher's private page). `ipc.py` carries them as JSON.

A presentation's result is pickled, so it travels one way only: from the teacher's app, through the server as
opaque text, to the students' processes. Neither the server nor the teacher's app may call `unpack_result`.
"""

import base64
import pickle
import zlib
from collections.abc import Hashable
from typing import Any, Literal

from pydantic import BaseModel

from tui.lessons.history import QuestionVersion, Shown
from tui.worker.messages import Report
from tui.workspace.caption import Caption

MAX_RESULT = 1_000_000  # characters; the server holds a copy for each follower who is slow to read

Phase = Literal["open", "closed", "revealed"]
QuestionKey = tuple[str, str]  # a lesson's title, and the id of a step


class Presentation(BaseModel, frozen=True):
    """Hold what followers show. It is one message, so that a step's words never arrive without its chart."""

    state: dict[str, Any] | None = None  # as in a lesson file; None while there is no result to share
    caption: Caption | None = None
    is_asking: bool = False  # whether a question about the state is open
    shares_result: bool = False  # whether followers are to wait for the result, and not compute their own
    result: str | None = None  # from `pack_result`; None until it is ready, and for those who do not need it


def pack_result(file_versions: frozenset[Hashable], report: Report) -> str | None:
    """Return a worker's report and the versions of the files that it read as text, or None if too long."""
    text = base64.b64encode(zlib.compress(pickle.dumps((file_versions, report)), level=1)).decode()
    return text if len(text) <= MAX_RESULT else None


def unpack_result(text: str) -> tuple[frozenset[Hashable], Report] | None:
    """Return the arguments of `pack_result`, or None if another version of eigenlab packed them."""
    try:
        file_versions, report = pickle.loads(zlib.decompress(base64.b64decode(text)))
    except Exception:  # unpickling may raise anything
        return None
    return file_versions, report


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


class PollUpdate(BaseModel, frozen=True):
    """What the server tells one student's process."""

    poll: Poll | None = None
    set_number: int = 0
    answer: str | int | None = None  # their own, if it was counted
    counts: bool = True  # as in Response
    withheld: frozenset[QuestionKey] = frozenset()  # the questions that were asked, and not revealed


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
