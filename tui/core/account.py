"""Describe a student's account on a class server, as the rest of the program sees it."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from engine.errors import InputError
from engine.phrases import quoted

MAX_NAME_BYTES = 200
# Control characters, line breaks, overrides of the writing direction, and bytes that were not UTF-8.
_NOT_IN_A_NAME = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff]")


class Account(Protocol):
    """Give a logged-in student's name, and access to what the server stores for them."""

    name: str
    variant_name: str  # selects their variants, and does not change when `name` is corrected
    folder: Path | None  # their own files, to be read from here and written through `save`
    descriptor: int  # the socket to the server, which a forked process must keep open
    in_browser: bool  # a browser has no command line, so messages give no advice about ssh

    def history(self, lesson: str, file: str) -> tuple[list[Any], dict[str, str]]:
        """Return the student's answers and notices as JSON, and drafts, for this lesson title and file."""

    def add_events(self, lesson: str, events: list[Any]) -> list[Any]:
        """Append JSON events to the history of the lesson with this title, and return the history."""

    def save_draft(self, lesson: str, file: str, id: str, text: str) -> None:
        """Store unsent text for the question `id` of the lesson with this title. Empty text removes it."""

    def sheets(self, since: float = 0) -> list[str]:
        """Return the student's marked sheets as JSON, newest first, from after `since` (epoch seconds)."""

    def is_withheld(self, lesson: str, id: str) -> bool:
        """Return whether the teacher has asked the question `id` and not yet revealed its answer.

        `lesson` is the lesson's title.
        """

    def save(self, name: str, content: bytes) -> None:
        """Store a file in the student's own folder."""


def own_file_name(name: str, is_class_file: Callable[[str], bool]) -> str:
    """Validate a name for a file in a student's own folder, and return it without a leading ./ prefix.

    Raise an InputError if the name has a folder, is hidden or too long, or `is_class_file` says that it is
    taken.
    """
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
