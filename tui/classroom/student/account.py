"""A student's account, from inside their process: all that is to be kept is asked of the server."""

import contextlib
import json
import socket
from pathlib import Path
from typing import Any

from engine.errors import InputError
from tui.classroom.ipc import Payload, encode_message
from tui.classroom.messages import PollUpdate


class ServerAccount:
    """The `Account` of the student whom the server has started this process for.

    A request takes a new socket, which is passed over `descriptor`. So the app and its worker can both ask,
    and neither is confused if the other is killed halfway.
    """

    def __init__(
        self, name: str, variant_name: str, folder: Path | None, descriptor: int, *, in_browser: bool
    ) -> None:
        self.name = name
        self.variant_name = variant_name
        self.folder = folder
        self.descriptor = descriptor
        self.in_browser = in_browser
        self.news = PollUpdate()  # from the last reply, or from the app's link if that came later
        self._requests = socket.socket(fileno=descriptor)

    def history(self, lesson: str, file: str) -> tuple[list[Any], dict[str, str]]:
        """Return the events, as JSON, of the lesson with this title, and the drafts by id in this file."""
        reply = self._ask({"request": "history", "lesson": lesson, "file": file})
        return reply["history"], reply["drafts"]

    def add_events(self, lesson: str, events: list[Any]) -> list[Any]:
        """Append events, and return the whole history once they are on the server's disk."""
        return list(self._ask({"request": "add events", "lesson": lesson, "events": events})["history"])

    def save_draft(self, lesson: str, file: str, id: str, text: str) -> None:
        """Send an answer that is still being typed. Waiting for a reply would slow the typing."""
        with contextlib.suppress(OSError), self._connect() as server:
            server.sendall(
                encode_message({"request": "draft", "lesson": lesson, "file": file, "id": id, "text": text})
            )

    def sheets(self, since: float = 0) -> list[str]:
        """Return the marked sheets, as JSON, that were returned since that time, the newest first."""
        return list(self._ask({"request": "sheets", "since": since})["sheets"])

    def is_withheld(self, lesson: str, id: str) -> bool:
        """Whether the teacher has asked the class this question, and has yet to reveal it."""
        return (lesson, id) in self.news.withheld

    def choose(self, token: str, index: int) -> None:
        """Send the index of a complexity to the poll with this token."""
        self._ask({"request": "choose", "token": token, "index": index})

    def save(self, name: str, content: bytes) -> None:
        """Store a file in the student's folder."""
        self._ask({"request": "save", "name": name, "size": len(content)}, content)

    def _connect(self) -> socket.socket:
        near, far = socket.socketpair()
        with far:
            socket.send_fds(self._requests, [b"+"], [far.fileno()])
        return near

    def _ask(self, request: Payload, content: bytes = b"") -> Payload:
        try:
            with self._connect() as near, near.makefile("rb") as replies:
                with contextlib.suppress(ConnectionError):  # it was refused early, and the reply says why
                    near.sendall(encode_message(request) + content)
                reply: Payload = json.loads(replies.readline())
        except (OSError, ValueError):
            raise InputError("The server did not answer, so this may not be stored. Try again.") from None
        if "error" in reply:
            raise InputError(reply["error"])
        self.news = PollUpdate.model_validate(reply["news"])
        return reply
