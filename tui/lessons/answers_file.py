"""The answers file: {"format": 1, "lesson": TITLE, "student": NAME, "answers": {ID: TEXT}}."""

import contextlib
import json
import os
import re
import sys
import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.errors import InputError
from tui.lessons.schema import Lesson
from tui.lessons.variants import student_key
from tui.lessons.writing import check_writable, write_whole

FORMAT = 1
MAX_BYTES = 5_000_000
_NAME_LENGTH = 40  # characters of the student's name that go into the file's


@dataclass(frozen=True)
class Submission:
    """What an answers file holds."""

    lesson: str
    student: str
    answers: dict[str, str]
    document: dict[str, Any]  # the whole file, with any keys that are not ours

    def is_for(self, lesson: Lesson) -> bool:
        """Whether these are answers to that lesson."""
        return unicodedata.normalize("NFC", self.lesson) == unicodedata.normalize("NFC", lesson.title)


def read_submission(name: str) -> Submission:
    """The named answers file, or an InputError that says what is wrong with it."""
    from engine.tables.unpack import decode  # not at launch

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
        raise InputError(f"{name} is damaged: it is not valid JSON.") from None
    return _submission(document, name)


def _submission(document: Any, name: str) -> Submission:
    kinds = {"format": int, "lesson": str, "student": str, "answers": dict}
    for key, kind in kinds.items():
        if not isinstance(document, dict) or type(document.get(key)) is not kind:
            raise InputError(f"{name} is damaged, or no answers file: it has no proper {key!r}.")
    if document["format"] != FORMAT:
        raise InputError(f"{name} has format {document['format']}, and this eigenlab reads {FORMAT}.")
    if not document["student"].strip():
        raise InputError(f"{name} is damaged: it names no student.")
    answers = {
        id: value if isinstance(value, str) else json.dumps(value)  # a script may write a bare number
        for id, value in document["answers"].items()
        if value is not None
    }
    return Submission(document["lesson"], document["student"].strip(), answers, document)


def default_name(lesson: Lesson, student: str) -> str:
    """Where answers go unless a file is named: week3-ada-lovelace.json, in the current folder."""
    words = re.sub(r"[\W_]+", "-", student_key(student)).strip("-")
    return f"{Path(lesson.file).stem}-{words[:_NAME_LENGTH] or 'answers'}.json"


class AnswersFile:
    """One student's answers to one lesson, in a file. Any other file of that name is left as it is."""

    def __init__(self, name: str, lesson: Lesson, student: str) -> None:
        self.name = name
        self._path = Path(os.path.expanduser(name))
        self._lesson = lesson
        self._student = student

    def load(self) -> dict[str, str]:
        """The stored answers by id."""
        return self._read().answers

    def add(self, answers: Mapping[str, str], *, replace: bool) -> dict[str, str]:
        """Store these answers, over earlier ones only with `replace`, and return all that are stored."""
        check_writable(self._path, self.name)
        # The file is read again, since the app and the command may both be adding to it.
        with _locked(self._path.parent):
            stored = self._read()
            new = {id: text for id, text in answers.items() if replace or id not in stored.answers}
            merged = stored.answers | new
            text = json.dumps(stored.document | {"answers": merged}, ensure_ascii=False, indent=2)
            write_whole(self._path, self.name, f"{text}\n".encode(errors="replace"))
        return merged

    def _read(self) -> Submission:
        title = self._lesson.title
        if not os.path.exists(self._path) or (self._path.is_file() and not self._path.stat().st_size):
            empty = {"format": FORMAT, "lesson": title, "student": self._student, "answers": {}}
            return _submission(empty, self.name)
        remedy = "Move it, or name another file with --answers."
        try:
            stored = read_submission(self.name)
        except InputError as error:
            raise InputError(f"{error} {remedy}") from None
        if not stored.is_for(self._lesson):
            raise InputError(f"{self.name} holds answers to another lesson, {stored.lesson!r}. {remedy}")
        if student_key(stored.student) != student_key(self._student):
            raise InputError(f"{self.name} holds the answers of {stored.student}. {remedy}")
        return stored


@contextlib.contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Make other writers in the folder wait, where the system can. A lock on the file would go with it."""
    with contextlib.ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with contextlib.suppress(OSError):  # some network drives have no locks
                descriptor = os.open(folder, os.O_RDONLY)
                stack.callback(os.close, descriptor)
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
