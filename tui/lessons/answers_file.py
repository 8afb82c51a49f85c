"""Read and write an answers file: one student's history at one lesson, as JSON."""

import contextlib
import hashlib
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pydantic

from engine.errors import InputError
from tui.core.file_writing import check_writable, write_atomically
from tui.lessons import scoring
from tui.lessons.history import EVENTS, Answer, Event, Shown
from tui.lessons.model import Lesson
from tui.lessons.names import person_key, same_person
from tui.lessons.variants import student_key

FORMAT = 2
MAX_BYTES = 5_000_000
_NAME_LENGTH = 40  # characters of the student's name that go into the file's


@dataclass(frozen=True)
class Submission:
    """Hold the contents of an answers file, converted to the current format."""

    lesson: str
    student: str
    history: list[Event]
    drafts: dict[str, str]  # text that was typed and not sent, by the draft's name
    notes: list[str]  # for the teacher
    document: dict[str, Any]  # the whole file, with any keys that are not ours

    @property
    def answers(self) -> dict[str, str]:
        """Return, by question id, the text of the answer that `scoring.replay` picks, ignoring any due
        time.
        """
        ids = dict.fromkeys(event.id for event in self.history)
        standings = {id: scoring.replay([event for event in self.history if event.id == id]) for id in ids}
        return {id: own.answer.text for id, own in standings.items() if own.answer}

    def is_for(self, lesson: Lesson) -> bool:
        """Return whether the file's lesson title is the title of `lesson`."""
        return unicodedata.normalize("NFC", self.lesson) == unicodedata.normalize("NFC", lesson.title)


def read_submission(name: str) -> Submission:
    """Read the named answers file, or raise an InputError that says what is wrong with it."""
    from engine.files import decode  # not at launch

    path = Path(os.path.expanduser(name))
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{name} is not a plain file.")
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    if len(raw) > MAX_BYTES:
        raise InputError(f"{name} is too large to be an answers file.")
    try:
        document = json.loads(decode(raw, name))
    except (ValueError, RecursionError):
        raise InputError(f"{name} is damaged, or no answers file: it is not valid JSON.") from None
    return _parse_submission(document, name)


def _parse_submission(document: Any, name: str) -> Submission:
    """Validate the JSON document of the answers file `name`, and return its contents."""

    def require(**kinds: type) -> None:
        for key, kind in kinds.items():
            if not isinstance(document, dict) or type(document.get(key)) is not kind:
                raise InputError(f"{name} is damaged, or no answers file: it has no proper {key!r}.")

    require(format=int)
    if not 1 <= document["format"] <= FORMAT:
        raise InputError(f"{name} has format {document['format']}, and this eigenlab reads up to {FORMAT}.")
    require(lesson=str, student=str, answers=dict)
    student = document["student"].strip()
    if not student:
        raise InputError(f"{name} is damaged: it names no student.")
    if document["format"] == 1:
        return Submission(
            document["lesson"], student, _migrate_format_1(document["answers"], student), {}, [], document
        )
    require(history=list, drafts=dict)
    try:
        events = EVENTS.validate_python(document["history"])
    except pydantic.ValidationError as error:
        entry = int(error.errors()[0]["loc"][0]) + 1
        raise InputError(f"{name} is damaged: entry {entry} of its history cannot be read.") from None
    history = [
        _verify_owner(student, event, entry.get("check")) if isinstance(event, Answer) else event
        for event, entry in zip(events, document["history"], strict=True)
    ]
    notes = []
    if history != events:
        notes.append(
            f"{name} was edited, or copied from another student. It is marked in {student}'s own variant."
        )
    drafts = {id: text for id, text in document["drafts"].items() if isinstance(text, str)}
    return Submission(document["lesson"], student, history, drafts, notes, document)


def _migrate_format_1(answers: dict[str, Any], student: str) -> list[Event]:
    """Convert the answer texts in a file of format 1, by question id, to Answer events of `student`."""
    texts = {
        id: value if isinstance(value, str) else json.dumps(value)  # a script may write a bare number
        for id, value in answers.items()
        if value is not None
    }
    return [
        Answer(id=id, student=student, text=encodable(text)) for id, text in texts.items() if text.strip()
    ]


def encodable(text: str) -> str:
    """Replace with ? each character that UTF-8 cannot encode, such as a stray byte from a command line."""
    return text.encode(errors="replace").decode()


def _variant_checksum(student: str, shown: Shown) -> str:
    """Return a checksum of a student's name and the parameter values that they were shown.

    It is the same for every spelling of the name.
    """
    message = json.dumps([person_key(student), shown.variant], sort_keys=True)
    return hashlib.sha256(message.encode()).hexdigest()[:16]


def _verify_owner(student: str, answer: Answer, check: Any) -> Answer:
    """Return the answer, without its parameter values unless its name and checksum are this student's.

    `check` is the `_variant_checksum` stored with the answer. Without this test, a classmate's file with the
    name replaced would be marked against the classmate's numbers.
    """
    is_own_name = same_person(answer.student, student)
    if is_own_name and (answer.shown is None or check == _variant_checksum(student, answer.shown)):
        return answer
    return answer.model_copy(update={"student": answer.student if is_own_name else student, "shown": None})


def _as_json(submission: Submission) -> bytes:
    """Serialise an answers file, adding to each answer a checksum of the parameter values shown."""
    entries = []
    for event in submission.history:
        entry = {"kind": event.kind, "time": event.time} | event.model_dump(
            mode="json", exclude_defaults=True
        )
        if isinstance(event, Answer) and event.shown is not None:
            entry["check"] = _variant_checksum(submission.student, event.shown)
        entries.append(entry)
    # "answers" is a summary for people and scripts, and is never read back.
    ours = {"format": FORMAT, "answers": submission.answers, "drafts": submission.drafts, "history": entries}
    text = json.dumps(submission.document | ours, ensure_ascii=False, indent=2)
    return f"{text}\n".encode(errors="replace")


def default_name(lesson: Lesson, student: str) -> str:
    """Return the default name of a student's answers file, such as week3-ada.json in the current folder.

    If that file does not exist, but the student has a file under another spelling of their name, return the
    name of that file.
    """
    stem = Path(lesson.file).stem
    name = _usual_name(stem, student)
    if not os.path.lexists(name):
        for other in sorted(path.name for path in Path().glob("*.json") if path.name.startswith(f"{stem}-")):
            with contextlib.suppress(InputError):
                stored = read_submission(other)
                is_usual = unicodedata.normalize("NFC", other) == _usual_name(stem, stored.student)
                if is_usual and stored.is_for(lesson) and same_person(stored.student, student):
                    return other
    return name


def _usual_name(stem: str, student: str) -> str:
    words = re.sub(r"[\W_]+", "-", student_key(student)).strip("-")
    return f"{stem}-{words[:_NAME_LENGTH] or 'answers'}.json"


class AnswersFile:
    """Store one student's history at one lesson in a file.

    A file with other contents is never overwritten.
    """

    draft_seconds = 0.5

    def __init__(self, name: str, lesson: Lesson, student: str) -> None:
        self.name = name
        self._path = Path(os.path.expanduser(name))
        self._lesson = lesson
        self.student = student
        # An existing file keeps the spelling that it began with, so that the variant stays.
        self.student = self._read().student

    def load(self) -> tuple[list[Event], dict[str, str]]:
        """Read the file, and return the student's answers and notices, and their unsent drafts by name."""
        stored = self._read()
        return stored.history, stored.drafts

    def add(self, events: Sequence[Event]) -> list[Event]:
        """Append the events to the file, and return all the events that it then holds."""
        with self._updating() as stored:
            stored.history.extend(events)
        return stored.history

    def save_draft(self, name: str, text: str) -> None:
        """Store typed text that has not been sent, under `name`. An empty text removes the draft."""
        with self._updating() as stored:
            stored.drafts[name] = text
            if not text:
                del stored.drafts[name]

    def is_withheld(self, question_id: str) -> bool:
        """Return False, since only a teacher in a class holds feedback back."""
        return False

    @contextlib.contextmanager
    def _updating(self) -> Iterator[Submission]:
        """Lock and read the file, yield its contents for changing, and then write them back."""
        check_writable(self._path, self.name)
        # The file is read again, since the app and the command may both be adding to it.
        with _locked(self._path.parent):
            stored = self._read()
            yield stored
            content = _as_json(stored)
            if len(content) > MAX_BYTES:
                raise InputError(f"{self.name} is full. Name a second file with --answers, and hand in both.")
            write_atomically(self._path, self.name, content)

    def _read(self) -> Submission:
        """Read the file, which may be missing or empty, and check that it is for this lesson and student."""
        if not os.path.exists(self._path) or (self._path.is_file() and not self._path.stat().st_size):
            heading = {"format": FORMAT, "lesson": self._lesson.title, "student": self.student}
            return Submission(self._lesson.title, self.student, [], {}, [], heading)
        remedy = "Move it, or name another file with --answers."
        try:
            stored = read_submission(self.name)
        except InputError as error:
            raise InputError(f"{error} {remedy}") from None
        if not stored.is_for(self._lesson):
            raise InputError(f"{self.name} holds answers to another lesson, {stored.lesson!r}. {remedy}")
        if not same_person(stored.student, self.student):
            raise InputError(f"{self.name} holds the answers of {stored.student}. {remedy}")
        return stored


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Hold an exclusive lock on a folder, on systems that support it.

    Locking the answers file itself would not work, since each write replaces the file.
    """
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):  # some network drives have no locks
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
