"""The class as a whole: who is in, what the teacher shows, and where lost students were."""

import asyncio
import contextlib
import socket
from typing import Any, Protocol

import asyncssh

from engine.errors import InputError
from tui.classroom.log import Log
from tui.classroom.messages import MessageChannel, Payload, encoded
from tui.classroom.settings import Settings, student_policy
from tui.classroom.spawn.fork_server import ForkServer
from tui.classroom.ssh.asyncssh_internals import is_answering
from tui.lessons.format import state_from, state_table

MAX_REMEMBERED = 2000  # names


class Student(Protocol):
    """What the classroom knows of a student's connection."""

    name: str
    state: Any
    following: bool
    link: MessageChannel
    connection: asyncssh.SSHServerConnection

    @property
    def in_app(self) -> bool:
        """Whether the student runs the app, and not a command."""

    def dismiss(self, message: str, reason: str) -> None:
        """End the student's app or command."""

    async def closed(self) -> None:
        """Wait until the student's client has shown all that it was sent."""


class Classroom:
    """The students who are in, the presenter, and the last states of students who were cut off."""

    def __init__(self, settings: Settings, fork_server: ForkServer, log: Log) -> None:
        self.settings = settings
        self.fork_server = fork_server
        self.log = log
        self.connections: set[asyncssh.SSHServerConnection] = set()
        self.students: list[Student] = []
        self.closing = False
        self.teacher_state: Payload | None = None
        self._presenter: MessageChannel | None = None
        self._lost: dict[str, Any] = {}  # states by name, the oldest first

    def remember(self, name: str, state: Any) -> None:
        """Keep a student's state, to offer it when they come back."""
        self._lost.pop(name, None)
        self._lost[name] = state
        if len(self._lost) > MAX_REMEMBERED:
            del self._lost[next(iter(self._lost))]

    def forget(self, name: str, state: Any) -> None:
        """Drop the state that was kept for this name, unless a newer one has replaced it."""
        if name in self._lost and self._lost[name] is state:
            del self._lost[name]

    async def last_state(self, name: str) -> Any:
        """Where a student of this name was when their connection was lost, or None.

        A broken link can look open for a minute. A classmate of the same name answers, and it does not.
        """
        namesakes = [
            student for student in self.students if student.name == name and student.state is not None
        ]
        answers = await asyncio.gather(*(is_answering(student.connection) for student in namesakes))
        silent = [student.state for student, answer in zip(namesakes, answers, strict=True) if not answer]
        return silent[-1] if silent else self._lost.get(name)

    def report_count(self) -> None:
        """Tell the presenter how many students are in the app, and how many follow."""
        if self._presenter:
            apps = [student for student in self.students if student.in_app]
            self._presenter.send(students=len(apps), following=sum(student.following for student in apps))

    async def serve_presenter(self, peer: socket.socket) -> None:
        """Pass a presenter's states on to the class until they leave. A second presenter is refused."""
        data = self.settings.data
        taken = self._presenter is not None
        with contextlib.suppress(OSError):
            peer.send(encoded({"taken": taken, "data": data and str(data)}))
        if taken:
            self.log("refused a second presenter")
            peer.close()
            return
        self._presenter = MessageChannel()
        self.log("presenting began")
        self.report_count()
        try:
            await self._presenter.run(peer, self._receive_state)
        finally:
            self._presenter = None
            self._broadcast(None)
            self.log("presenting ended")

    def _receive_state(self, message: Payload) -> None:
        def offered(name: str) -> str:
            student_policy(self.settings.data).locate(name)
            return name

        try:
            if not isinstance(table := message.get("state"), dict):
                raise InputError("There is no state.")
            self._broadcast(state_table(state_from(table, offered)))
        except InputError as error:
            self.log(f"refused the presenter's state: {self.log.quoted(str(error), 120)}")

    def _broadcast(self, state: Payload | None) -> None:
        self.teacher_state = state
        for student in self.students:
            student.link.send(teacher=state)
