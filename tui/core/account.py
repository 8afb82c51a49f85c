"""A student's account on a class server, as the rest of the program sees it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from engine.errors import InputError
from engine.phrases import quoted

MAX_NAME_BYTES = 200
# Controls, line breaks, overrides of the writing direction, and bytes that were no UTF-8.
_NOT_IN_A_NAME = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff]")


class Account(Protocol):
    """The name that a guest logged in with, and what the server keeps for them."""

    name: str
    variant_name: str  # from which their variants are drawn; it stays when `name` is corrected
    folder: Path | None  # their own files, to be read from here and written through `save`
    descriptor: int  # that a forked process must keep open to reach the server
    in_browser: bool  # where there is no command line, so that advice about ssh is of no use

    def history(self, lesson: str, file: str) -> tuple[list[Any], dict[str, str]]:
        """Return the events, as JSON, of the lesson with this title, and the drafts by id in this file."""

    def add_events(self, lesson: str, events: list[Any]) -> list[Any]:
        """Append events, given as JSON, and return the whole history."""

    def save_draft(self, lesson: str, file: str, id: str, text: str) -> None:
        """Keep an answer that has not been sent. An empty text removes the draft."""

    def sheets(self, since: float = 0) -> list[str]:
        """Return the marked sheets, as JSON, that were returned since that time, the newest first."""

    def is_withheld(self, lesson: str, id: str) -> bool:
        """Whether the teacher has asked the class this question, and has yet to reveal it."""

    def save(self, name: str, content: bytes) -> None:
        """Store a file in their folder."""


def own_file_name(name: str, is_class_file: Callable[[str], bool]) -> str:
    """Return the name of a file in a student's own folder, or raise InputError if it is not allowed."""
    name = name.removeprefix("./")
    if "/" in name or "\\" in name:
        raise InputError(f"Your folder has no folders inside it. Give a plain name, and not {quoted(name)}.")
    if (
        not name.strip()
        or name.startswith(".")
        or _NOT_IN_A_NAME.search(name)
        or len(name.encode()) > MAX_NAME_BYTES
    ):
        raise InputError(
            f"{quoted(name)} cannot name a file here. Use up to {MAX_NAME_BYTES} printable characters, "
            "and start with no dot."
        )
    if is_class_file(name):
        raise InputError(f"The class has a file named {name}. Give yours another name.")
    return name
