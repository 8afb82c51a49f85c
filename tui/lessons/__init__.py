"""Lessons: the shipped ones, the file format, and setting, answering and marking their questions."""

import re
import tomllib
from dataclasses import replace
from functools import cache
from pathlib import Path

from engine.errors import InputError
from tui.core.policy import Policy
from tui.lessons.model import Lesson
from tui.lessons.reader import MAX_BYTES, parse

FOLDER = Path(__file__).parent
_MARKING_KEYS = re.compile(rb"answer|question", re.IGNORECASE)


def shipped() -> dict[str, Path]:
    """Return the shipped lessons' files by name, in the order to take them. The files are NN-name.toml."""
    return {path.stem.partition("-")[2]: path for path in sorted(FOLDER.glob("*.toml"))}


@cache
def shipped_titles() -> dict[str, str]:
    """Return the shipped lessons' titles by name. Opening them all instead would import every lab."""
    return {name: tomllib.loads(path.read_text("utf-8"))["title"] for name, path in shipped().items()}


def is_lesson(name: str) -> bool:
    """Return whether the name is a shipped lesson's, or a lesson file's."""
    return name.lower().endswith(".toml") or name in shipped()


def read_lesson_bytes(name: str, policy: Policy) -> bytes:
    """Read the file of a shipped lesson, or a lesson file, up to one byte past the size limit."""
    path = shipped().get(name) or policy.locate(name, as_lesson=True)
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None


def open_lesson(name: str, policy: Policy) -> Lesson:
    """Open a shipped lesson by its name, or a lesson file."""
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
    """Open the named lesson, or raise an InputError if it has nothing to answer or grade."""
    lesson = open_lesson(name, policy)
    if not lesson.questions:
        raise InputError(f"{name} has no question that takes an answer.")
    return lesson


def try_open_lesson(name: str, policy: Policy) -> Lesson | None:
    """Return the named lesson, or None if there is no such file or it is no valid lesson."""
    try:
        return open_lesson(name, policy)
    except InputError:
        return None
