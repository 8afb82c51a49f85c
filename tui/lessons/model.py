"""Define a lesson, its steps and its questions as data. `reader.py` builds them from a file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from tui.core.input_files import InputFiles
from tui.core.state import State

Feedback = Literal["instant", "later"]

DEFAULT_TOLERANCE = 0.01


@dataclass(frozen=True)
class Question:
    """Hold the question of a step. Its text, choices and answer may contain {placeholders}."""

    text: str
    choices: tuple[str, ...] = ()
    # A number, arithmetic over {names}, a choice's text, or all the right choices. None if a person marks it.
    answer: float | str | tuple[str, ...] | None = None
    tolerance: float = DEFAULT_TOLERANCE  # relative
    points: float | None = None  # None if it is not marked at all
    expects_number: bool = False  # lets a handout, which has no answer, still require a number
    expects_several: bool = False  # whether the student picks all the choices that apply
    predict: bool = False  # whether the result is hidden until it is answered


@dataclass(frozen=True)
class Step:
    """Hold one step of a lesson: text, and optionally a lab's state and a question.

    In a step with a question, `text` is the explanation that follows the answer.
    """

    number: int  # from 1
    state: State | None  # None if it names no lab
    text: str = ""
    question: Question | None = None
    id: str = ""
    vary: Mapping[str, Sequence[Any]] = field(default_factory=dict)  # each varied parameter's values
    table: Mapping[str, Any] = field(default_factory=dict)  # the step as the file has it, in format 3
    variant: Mapping[str, Any] = field(default_factory=dict)  # the value that each varied name has here
    is_secret: bool = False  # part of a key on a class server, so no error may quote its answer
    # A checksum of each data file that the question may read, by the file's name without its folder.
    data_checksums: Mapping[str, str] = field(default_factory=dict)

    @property
    def takes_answer(self) -> bool:
        """Return whether the student answers this step. A question without an id is only to think about."""
        return self.question is not None and bool(self.id)

    @property
    def keeps_chart(self) -> bool:
        """Return whether this step, which has no lab, keeps an earlier step's chart on screen."""
        return bool(self.table.get("keep_chart"))


@dataclass(frozen=True)
class Lesson:
    """Hold a lesson's title and steps. `file` is its file name as the user gave it."""

    title: str
    steps: tuple[Step, ...]
    file: str
    format: int
    feedback: Feedback = "instant"
    due: datetime | None = None  # with its offset from UTC

    @property
    def due_time(self) -> float | None:
        """Return the due time in seconds since the epoch, or None if there is none."""
        return None if self.due is None else self.due.timestamp()

    @property
    def questions(self) -> list[Step]:
        """Return the steps that take an answer."""
        return [step for step in self.steps if step.takes_answer]

    @property
    def has_answers(self) -> bool:
        """Return whether any question includes its right answer, as in the teacher's copy of a lesson."""
        return any(step.question and step.question.answer is not None for step in self.steps)

    @property
    def is_handout(self) -> bool:
        """Return whether this is a students' copy: its feedback is "later", and it has no right answers."""
        return self.feedback == "later" and not self.has_answers

    @property
    def is_secret(self) -> bool:
        """Return whether this lesson is on a class server, where no error message may quote its answers."""
        return any(step.is_secret for step in self.steps)

    def lab_step(self, index: int) -> Step | None:
        """Return the last step with a lab at or before `index`, or None if there is none."""
        return next((step for step in reversed(self.steps[: index + 1]) if step.state is not None), None)

    def location(self, step: Step) -> str:
        """Return a step's location for error messages, such as "week3.toml, step 2 (degree)"."""
        return step_location(self.file, step.number, step.id)

    def record_files(self, read: InputFiles) -> None:
        """Add the lesson's file and its steps' data files to `read`, so that no save overwrites them."""
        read.add(self.file)
        for step in self.steps:
            if step.state is not None:
                read.add_state(step.state)


def step_location(file: str, step_number: int, step_id: str = "") -> str:
    """Return a step's location for error messages, such as "week3.toml, step 2 (degree)"."""
    return f"{file}, step {step_number}" + (f" ({step_id})" if step_id else "")
