"""The server's side of presenting: the teacher's state goes out to the class, and its count comes back."""

import contextlib
import socket
from collections.abc import Sequence
from typing import Protocol

from engine.errors import InputError
from tui.classroom.log import Log
from tui.classroom.messages import MessageChannel, Payload, encoded
from tui.classroom.settings import Settings, student_policy
from tui.lessons.format import state_from, state_table


class Listener(Protocol):
    """What presenting needs of a student's session."""

    following: bool
    link: MessageChannel

    @property
    def in_app(self) -> bool:
        """Whether the student runs the app, and not a command."""


class Presenting:
    """The one presenter, if there is one, and what they show."""

    def __init__(self, settings: Settings, sessions: Sequence[Listener], log: Log) -> None:
        self.teacher_state: Payload | None = None
        self._settings = settings
        self._sessions = sessions
        self._log = log
        self._presenter: MessageChannel | None = None

    def report_count(self) -> None:
        """Tell the presenter how many students are in the app, and how many follow."""
        if self._presenter:
            apps = [session for session in self._sessions if session.in_app]
            self._presenter.send(students=len(apps), following=sum(session.following for session in apps))

    async def serve(self, peer: socket.socket) -> None:
        """Pass a presenter's states on to the class until they leave. A second presenter is refused."""
        data = self._settings.data
        taken = self._presenter is not None
        with contextlib.suppress(OSError):
            peer.send(encoded({"taken": taken, "data": data and str(data)}))
        if taken:
            self._log("refused a second presenter")
            peer.close()
            return
        self._presenter = MessageChannel()
        self._log("presenting began")
        self.report_count()
        try:
            await self._presenter.run(peer, self._receive_state)
        finally:
            self._presenter = None
            self._broadcast(None)
            self._log("presenting ended")

    def _receive_state(self, message: Payload) -> None:
        def offered(name: str) -> str:
            student_policy(self._settings.data).locate(name)
            return name

        try:
            if not isinstance(table := message.get("state"), dict):
                raise InputError("There is no state.")
            self._broadcast(state_table(state_from(table, offered)))
        except InputError as error:
            self._log(f"refused the presenter's state: {self._log.quoted(str(error), 120)}")

    def _broadcast(self, state: Payload | None) -> None:
        self.teacher_state = state
        for session in self._sessions:
            session.link.send(teacher=state)
