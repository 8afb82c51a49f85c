"""Read and store a student's answers and files from their own process, by requests to the server."""

import contextlib
import json
import socket
from pathlib import Path
from typing import Any

from engine.errors import InputError
from tui.classroom.ipc import Payload, encode_message
from tui.classroom.messages import PollUpdate


class ServerAccount:
    """Implement `Account` for the student of this process, by sending requests to the class server.

    Each request uses a new socket, which is passed to the server over the socket `descriptor`. So the app and
    its worker can both make requests, and killing one of them mid-request does not affect the other.
    `variant_name` is the name that seeds the student's own numbers in a lesson.
    """

    def __init__(
        self, name: str, variant_name: str, folder: Path | None, descriptor: int, *, in_browser: bool
    ) -> None:
        self.name = name
        self.variant_name = variant_name
        self.folder = folder
        self.descriptor = descriptor
        self.in_browser = in_browser
        self.poll_update = PollUpdate()  # the newest, from a reply or from the message channel
        self._requests = socket.socket(fileno=descriptor)

    def history(self, lesson: str, file: str) -> tuple[list[Any], dict[str, str]]:
        """Return the student's stored events (answers, closings and reveals) and their unsent drafts.

        The events, as JSON, belong to the lesson titled `lesson`. The drafts belong to the lesson file
        `file`, and are keyed by question id.
        """
        reply = self._request({"request": "history", "lesson": lesson, "file": file})
        return reply["history"], reply["drafts"]

    def add_events(self, lesson: str, events: list[Any]) -> list[Any]:
        """Append events to the lesson titled `lesson`, and return all its events once they are on disk."""
        return list(self._request({"request": "add events", "lesson": lesson, "events": events})["history"])

    def save_draft(self, lesson: str, file: str, id: str, text: str) -> None:
        """Send the unfinished answer to question `id` of the lesson titled `lesson`, ignoring any failure.

        `file` is the lesson file's name. This does not wait for a reply, which would slow typing.
        """
        with contextlib.suppress(OSError), self._connect() as server:
            server.sendall(
                encode_message({"request": "draft", "lesson": lesson, "file": file, "id": id, "text": text})
            )

    def sheets(self, since: float = 0) -> list[str]:
        """Return the marked sheets that the teacher returned after the Unix time `since`, as JSON, newest
        first.
        """
        return list(self._request({"request": "sheets", "since": since})["sheets"])

    def is_withheld(self, lesson: str, id: str) -> bool:
        """Return whether question `id` of the lesson titled `lesson` was asked live, and is not yet
        revealed.
        """
        return (lesson, id) in self.poll_update.withheld

    def choose(self, token: str, index: int) -> None:
        """Send the student's choice, an index into the model's complexities, to the poll with this token."""
        self._request({"request": "choose", "token": token, "index": index})

    def save(self, name: str, content: bytes) -> None:
        """Store a file in the student's folder."""
        self._request({"request": "save", "name": name, "size": len(content)}, content)

    def _connect(self) -> socket.socket:
        """Return a new socket to the server, for one request."""
        connection, server_end = socket.socketpair()
        with server_end:
            socket.send_fds(self._requests, [b"+"], [server_end.fileno()])
        return connection

    def _request(self, request: Payload, content: bytes = b"") -> Payload:
        """Send a request followed by `content`, and return the reply. Raise InputError on refusal or no
        reply.
        """
        try:
            with self._connect() as connection, connection.makefile("rb") as replies:
                with contextlib.suppress(ConnectionError):  # the reply says why the server stopped reading
                    connection.sendall(encode_message(request) + content)
                reply: Payload = json.loads(replies.readline())
        except (OSError, ValueError):
            raise InputError("The server did not answer, so this may not be stored. Try again.") from None
        if "error" in reply:
            raise InputError(reply["error"])
        self.poll_update = PollUpdate.model_validate(reply["poll_update"])
        return reply
