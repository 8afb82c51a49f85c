"""A lesson as data. `parsing.py` makes one from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from tui.core.read_files import ReadFiles
from tui.core.state import State

Feedback = Literal["instant", "later"]

DEFAULT_TOLERANCE = 0.01


@dataclass(frozen=True)
class Question:
    """What a step asks. Its text, choices and answer may hold live numbers."""

    text: str
    choices: tuple[str, ...] = ()
    # A number, arithmetic over {names}, a choice's text, or all the right choices. None if a person marks it.
    answer: float | str | tuple[str, ...] | None = None
    tolerance: float = DEFAULT_TOLERANCE  # relative
    points: float | None = None  # None if it is not marked at all
    expects_number: bool = False  # how a handout, which has no answer, still asks for a number
    expects_several: bool = False  # whether the student picks all the choices that apply
    predict: bool = False  # whether the result is hidden until it is answered


@dataclass(frozen=True)
class Step:
    """Words, with perhaps a state to show and a question. A question's `text` is its explanation."""

    number: int  # from 1
    state: State | None  # None if it names no lab
    text: str = ""
    question: Question | None = None
    id: str = ""
    vary: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # each varied parameter's values
    table: Mapping[str, Any] = field(default_factory=dict)  # the step as the file has it, in format 3
    variant: Mapping[str, Any] = field(default_factory=dict)  # the value that each varied name has here
    is_secret: bool = False  # whether it is a key's on a class server, so that no error may quote its answer

    @property
    def takes_answer(self) -> bool:
        """Whether the student gives an answer here. A question without an id is only to think about."""
        return self.question is not None and bool(self.id)

    @property
    def keeps_chart(self) -> bool:
        """Whether this is a question without a lab that is about the chart of an earlier step."""
        return bool(self.table.get("keep_chart"))


@dataclass(frozen=True)
class Lesson:
    """A titled sequence of steps, from the file that the user named `file`."""

    title: str
    steps: tuple[Step, ...]
    file: str
    format: int
    feedback: Feedback = "instant"
    due: datetime | None = None  # with its offset from UTC

    @property
    def due_time(self) -> float | None:
        """The due time in seconds since the epoch, if there is one."""
        return None if self.due is None else self.due.timestamp()

    @property
    def questions(self) -> list[Step]:
        """The steps that take an answer."""
        return [step for step in self.steps if step.takes_answer]

    @property
    def has_answers(self) -> bool:
        """Whether any question has its right answer, as in a key and never in a handout."""
        return any(step.question and step.question.answer is not None for step in self.steps)

    @property
    def is_handout(self) -> bool:
        """Whether it is marked later, from a key that is another file."""
        return self.feedback == "later" and not self.has_answers

    @property
    def is_secret(self) -> bool:
        """Whether it is a key on a class server."""
        return any(step.is_secret for step in self.steps)

    def lab_step(self, index: int) -> Step | None:
        """Return the last step with a lab, up to the one at `index`."""
        return next((step for step in reversed(self.steps[: index + 1]) if step.state is not None), None)

    def location(self, step: Step) -> str:
        """Return the step as a message names it."""
        return step_location(self.file, step.number, step.id)

    def record_files(self, read: ReadFiles) -> None:
        """Add the lesson's own file to the record, and those that its steps read."""
        read.add(self.file)
        for step in self.steps:
            if step.state is not None:
                read.add_state(step.state)


def step_location(file: str, number: int, id: str = "") -> str:
    """Return where a mistake is: "week3.toml, step 2 (degree)"."""
    return f"{file}, step {number}" + (f" ({id})" if id else "")
