"""Find and open lessons. The package also reads, writes, answers and marks them.

Terms:
- A key is the teacher's lesson file, with the answers. A handout is the students' copy, without them.
- A variant is one student's own values of the parameters that a step varies.
- A history is the list of one student's answers to a lesson, and of events such as a question's closing.

Modules:
- File format: `model`, `reader`, `writer`, `state_tables`, `placeholders`, `variants` and `handout`.
- One student: `questions`, `answer_parsing`, `attempt`, `feedback`, `history` and `answers_file`.
- Marks: `scoring`, `versions`, `collect_answers`, `names`, `class_grades` and `marked_sheet`.
"""

import re
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from engine.errors import InputError
from tui.core.policy import Policy
from tui.lessons.model import Lesson
from tui.lessons.reader import MAX_BYTES, parse
from tui.lessons.versions import with_data_checksums

FOLDER = Path(__file__).parent
_MARKING_KEYS = re.compile(rb"answer|question", re.IGNORECASE)


def shipped() -> dict[str, Path]:
    """Return the shipped lessons' files, NN-name.toml, by name and in the order of the course."""
    return {path.stem.partition("-")[2]: path for path in sorted(FOLDER.glob("*.toml"))}


@cache
def shipped_tables() -> dict[str, dict[str, Any]]:
    """Return the shipped lessons' raw TOML by name. Opening them instead would import every lab."""
    return {name: tomllib.loads(path.read_text("utf-8")) for name, path in shipped().items()}


def shipped_titles() -> dict[str, str]:
    """Return the shipped lessons' titles by name."""
    return {name: table["title"] for name, table in shipped_tables().items()}


def is_lesson(name: str) -> bool:
    """Return whether `name` is the name of a shipped lesson or ends with .toml."""
    return name.lower().endswith(".toml") or name in shipped()


def read_lesson_bytes(name: str, policy: Policy) -> bytes:
    """Read a shipped lesson or a lesson file, up to MAX_BYTES + 1 bytes, so that `parse` sees an excess."""
    path = shipped().get(name) or policy.locate(name, as_lesson=True)
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None


def open_lesson(name: str, policy: Policy) -> Lesson:
    """Open a shipped lesson by its name, or a lesson file, with the checksums of its questions' data."""
    return with_data_checksums(_read_lesson(name, policy), policy)


def _read_lesson(name: str, policy: Policy) -> Lesson:
    """Read and parse the named lesson, without reading its data files.

    When a student opens one of the class's lessons, no error message may quote its answers.
    """
    raw = read_lesson_bytes(name, policy)
    if name in shipped() or not policy.is_class_file(name):
        return parse(raw, name)
    try:
        lesson = parse(raw, name)
    except InputError:
        if _MARKING_KEYS.search(raw.replace(b"\0", b"")) is None:
            raise
        # The message could quote an answer.
        advice = "Tell the teacher, who can see it with: eigenlab run"
        raise InputError(f"{name} cannot be opened, for a mistake in it. {advice}") from None
    if lesson.format == 1:
        return lesson
    return replace(lesson, steps=tuple(replace(step, is_secret=True) for step in lesson.steps))


def open_with_questions(name: str, policy: Policy) -> Lesson:
    """Open the named lesson, or raise an InputError if it has no question that takes an answer."""
    lesson = open_lesson(name, policy)
    if not lesson.questions:
        raise InputError(f"{name} has no question that takes an answer.")
    return lesson


def try_open_lesson(name: str, policy: Policy) -> Lesson | None:
    """Return the named lesson, or None if the file is missing or is not a valid lesson.

    This serves lists of lessons, so it reads no data file. To answer or mark a lesson, use `open_lesson`.
    """
    try:
        return _read_lesson(name, policy)
    except InputError:
        return None
