"""Lessons: the shipped ones, and the file format."""

from pathlib import Path

from engine.errors import InputError
from tui.core.policy import Policy
from tui.lessons.format import MAX_BYTES, Lesson, parse

FOLDER = Path(__file__).parent


def shipped() -> dict[str, Path]:
    """The shipped lessons' files by name, in the order to take them. The files are NN-name.toml."""
    return {path.stem[3:]: path for path in sorted(FOLDER.glob("*.toml"))}


def is_lesson(name: str) -> bool:
    """Whether the name is a shipped lesson's, or a lesson file's."""
    return name.lower().endswith(".toml") or name in shipped()


def open_lesson(name: str, policy: Policy) -> Lesson:
    """A shipped lesson by its name, or a lesson file."""
    path = shipped().get(name) or policy.locate(name)
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}.") from None
    return parse(raw, name)
