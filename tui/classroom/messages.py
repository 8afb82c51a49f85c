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
from tui.worker.messages import WorkerMessage
from tui.workspace.open_lesson import Caption

MAX_RESULT = 1_000_000  # characters; the server holds a copy for each follower who is slow to read

Phase = Literal["open", "closed", "revealed"]
QuestionKey = tuple[str, str]  # a lesson's title, and the id of a step


class Presentation(BaseModel, frozen=True):
    """Hold the teacher's screen. It is one message, so that a step's text never arrives without its chart."""

    state: dict[str, Any] | None = None  # as in a lesson file; None while there is no result to share
    caption: Caption | None = None
    is_asking: bool = False  # whether a question about the state is open
    shares_result: bool = False  # whether followers are to wait for the result, and not compute their own
    result: str | None = None  # from `pack_result`; None until it is ready, and for those who do not need it


def pack_result(file_versions: frozenset[Hashable], message: WorkerMessage) -> str | None:
    """Return a worker's message and the versions of the files that it read as text, or None if too long."""
    text = base64.b64encode(zlib.compress(pickle.dumps((file_versions, message)), level=1)).decode()
    return text if len(text) <= MAX_RESULT else None


def unpack_result(text: str) -> tuple[frozenset[Hashable], WorkerMessage] | None:
    """Return the arguments of `pack_result`, or None if another version of eigenlab packed them."""
    try:
        file_versions, message = pickle.loads(zlib.decompress(base64.b64decode(text)))
    except Exception:  # unpickling may raise anything
        return None
    return file_versions, message


class LiveQuestion(BaseModel, frozen=True):
    """Identify a lesson's question that the whole class is asked, each student with their own values."""

    file: str  # the lesson's file, by the name that students use
    title: str
    id: str
    version: QuestionVersion

    @property
    def key(self) -> QuestionKey:
        """Return the lesson's title and the step's id, under which the answers are stored."""
        return self.title, self.id


class OwnSamples(BaseModel, frozen=True):
    """Describe a problem of the tradeoff lab, which each student fits to a training set of their own."""

    params: dict[str, Any]
    draw: int  # counts the rounds, so that each round has new training sets


class Poll(BaseModel, frozen=True):
    """Describe one round of asking the class a question, or asking it to choose a complexity."""

    token: str  # unique to this round, even if the subject is asked again
    subject: LiveQuestion | OwnSamples
    phase: Phase = "open"


class Response(BaseModel, frozen=True):
    """Hold one student's response to a poll: an answer's text, or the index of a complexity."""

    name: str  # the student's, which seeds their variant
    set_number: int  # selects their own training set
    answer: str | int
    shown: Shown | None = None  # their variant of a question
    counts: bool = True  # whether this is also the answer that counts for their marks


class PollReport(BaseModel, frozen=True):
    """Report a poll's responses, from the server to the presenter."""

    poll: Poll
    responses: list[Response]
    waiting: list[str]  # the names of those who are in the app and have not responded

    @property
    def students(self) -> int:
        """Return the number of students who have responded or are expected to."""
        return len(self.responses) + len(self.waiting)


class PollUpdate(BaseModel, frozen=True):
    """Report the current poll and the student's own response, from the server to a student's process."""

    poll: Poll | None = None
    set_number: int = 0
    answer: str | int | None = None  # their own, if it was counted
    counts: bool = True  # as in Response
    withheld: frozenset[QuestionKey] = frozenset()  # the questions that were asked, and not revealed


class Homework(BaseModel, frozen=True):
    """Identify the lesson on which the teacher's private page wants each student's progress."""

    title: str = ""
    questions: dict[str, QuestionVersion] = {}  # by id
    due: float | None = None


class StudentRow(BaseModel, frozen=True):
    """Describe one student on the teacher's private page."""

    name: str
    presence: Literal["here", "following", "absent"]
    answered: int = 0  # how many of the homework's questions have an answer that counts
    late: int = 0  # how many have only a late answer
    has_responded: bool = False  # to the current poll
    lab: str = ""  # empty until they leave the opening screen
    lesson: str | None = None  # the file that they have open
    step: int = 0  # from 0


class Overview(BaseModel, frozen=True):
    """Describe the whole class, from the server to the teacher's private page."""

    students: list[StudentRow]
    homework: Homework  # the lesson that the rows report on
    latest: tuple[str, str] | None  # the title and file name of the lesson that was answered last
    has_roster: bool
    has_poll: bool
