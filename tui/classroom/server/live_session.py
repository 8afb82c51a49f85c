"""The interface of a running `Session`, for the modules that `session.py` itself imports."""

from collections.abc import Hashable
from typing import Any, Protocol

from tui.classroom.identity import Student
from tui.classroom.ipc import MessageChannel


class LiveSession(Protocol):
    """A student's running app or command."""

    student: Student
    person: Hashable  # the key for rate limits and poll votes: the student with a roster, else the connection
    place: Any  # the point to resume from, as JSON
    following: bool
    is_connected: bool  # false while a browser's app waits for its tab to come back
    in_app: bool  # false for a headless command
    link: MessageChannel

    def dismiss(self, message: str, reason: str) -> None:
        """End the app or command, with a message for the student and a reason for the log."""

    async def is_answering(self) -> bool:
        """Ping the student's client, and return whether it replied."""

    async def closed(self) -> None:
        """Wait until the student's client has shown all that it was sent."""
