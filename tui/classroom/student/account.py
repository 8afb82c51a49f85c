"""A student's account, from inside their process: all that is to be kept is asked of the server."""

import contextlib
import json
import socket
from collections.abc import Mapping
from pathlib import Path

from engine.errors import InputError
from tui.classroom.messages import Payload, encoded
from tui.classroom.polls import PollNews


class ServerAccount:
    """The `Account` of the student whom the server has started this process for.

    A request takes a new socket, which is passed over `descriptor`. So the app and its worker can both ask,
    and neither is confused if the other is killed halfway.
    """

    def __init__(self, name: str, folder: Path | None, descriptor: int, *, in_browser: bool) -> None:
        self.name = name
        self.folder = folder
        self.descriptor = descriptor
        self.in_browser = in_browser
        self.news = PollNews()  # from the last reply, or from the app's link if that came later
        self._requests = socket.socket(fileno=descriptor)

    def answers(self, lesson: str) -> dict[str, str]:
        """The stored answers by id, to the lesson with this title."""
        return dict(self._ask({"request": "answers", "lesson": lesson})["answers"])

    def add_answers(self, lesson: str, answers: Mapping[str, str], *, final: bool) -> dict[str, str]:
        """Store answers, and return all of them once they are on the server's disk."""
        # Bytes of a command line that are no UTF-8 would stop the whole transaction.
        texts = {id: text.encode(errors="replace").decode() for id, text in answers.items()}
        request = {"request": "add answers", "lesson": lesson, "answers": texts, "final": final}
        return dict(self._ask(request)["answers"])

    def is_withheld(self, lesson: str, id: str) -> bool:
        """Whether the teacher has asked the class this question, and has yet to reveal it."""
        return (lesson, id) in self.news.withheld

    def choose(self, token: str, index: int) -> None:
        """Send the index of a complexity to the poll with this token."""
        self._ask({"request": "choose", "token": token, "index": index})

    def save(self, name: str, content: bytes) -> None:
        """Store a file in the student's folder."""
        self._ask({"request": "save", "name": name, "size": len(content)}, content)

    def _ask(self, request: Payload, content: bytes = b"") -> Payload:
        near, far = socket.socketpair()
        try:
            with near, near.makefile("rb") as replies:
                with far:
                    socket.send_fds(self._requests, [b"+"], [far.fileno()])
                with contextlib.suppress(ConnectionError):  # it was refused early, and the reply says why
                    near.sendall(encoded(request) + content)
                reply: Payload = json.loads(replies.readline())
        except (OSError, ValueError):
            raise InputError("The server did not answer, so this may not be stored. Try again.") from None
        if "error" in reply:
            raise InputError(reply["error"])
        self.news = PollNews.model_validate(reply["news"])
        return reply
