"""The class as a whole: who is in, what the teacher shows, and where lost students were."""

import asyncio
import contextlib
import socket
from typing import TYPE_CHECKING, Any

import asyncssh

from engine.errors import InputError
from tui.classroom.link import Link, Message, encoded
from tui.classroom.log import Log
from tui.classroom.nursery import Nursery
from tui.classroom.rules import Settings, student_policy
from tui.lessons.format import state_from, state_table

if TYPE_CHECKING:
    from tui.classroom.seat import Seat

REMEMBERED = 2000  # names
ANSWER_SECONDS = 2.0


class Hall:
    def __init__(self, settings: Settings, nursery: Nursery, log: Log) -> None:
        self.settings, self.nursery, self.log = settings, nursery, log
        self.connections: set[asyncssh.SSHServerConnection] = set()
        self.seats: list[Seat] = []
        self.closing = False
        self.shown: Message | None = None  # the teacher's state
        self._presenter: Link | None = None
        self._lost: dict[str, Any] = {}  # states by name, the oldest first

    def remember(self, name: str, state: Any) -> None:
        self._lost.pop(name, None)
        self._lost[name] = state
        if len(self._lost) > REMEMBERED:
            del self._lost[next(iter(self._lost))]

    def forget(self, name: str, state: Any) -> None:
        if name in self._lost and self._lost[name] is state:
            del self._lost[name]

    async def last_state(self, name: str) -> Any:
        """Where a student of this name was when their connection was lost, or None.

        A broken link can look open for a minute. A classmate of the same name answers, and it does not.
        """
        namesakes = [seat for seat in self.seats if seat.name == name and seat.state is not None]
        answers = await asyncio.gather(*(_answers(seat.connection) for seat in namesakes))
        silent = [seat.state for seat, answer in zip(namesakes, answers, strict=True) if not answer]
        return silent[-1] if silent else self._lost.get(name)

    def count(self) -> None:
        if self._presenter:
            apps = [seat for seat in self.seats if seat.in_app]
            self._presenter.send(students=len(apps), following=sum(seat.following for seat in apps))

    async def hear_presenter(self, peer: socket.socket) -> None:
        data, taken = self.settings.data, self._presenter is not None
        with contextlib.suppress(OSError):
            peer.send(encoded({"taken": taken, "data": data and str(data)}))
        if taken:
            self.log("refused a second presenter")
            peer.close()
            return
        self._presenter = Link()
        self.log("presenting began")
        self.count()
        try:
            await self._presenter.run(peer, self._presented)
        finally:
            self._presenter = None
            self._show(None)
            self.log("presenting ended")

    def _presented(self, message: Message) -> None:
        def offered(name: str) -> str:
            student_policy(self.settings.data).locate(name)
            return name

        try:
            if not isinstance(table := message.get("state"), dict):
                raise InputError("There is no state.")
            self._show(state_table(state_from(table, offered)))
        except InputError as error:
            self.log(f"refused the presenter's state: {self.log.quoted(str(error), 120)}")

    def _show(self, state: Message | None) -> None:
        self.shown = state
        for seat in self.seats:
            seat.link.send(teacher=state)


async def _answers(connection: asyncssh.SSHServerConnection) -> bool:
    # asyncssh has no public call for one keepalive. Cancelling it would upset its queue of replies.
    asked = asyncio.ensure_future(connection._make_global_request(b"keepalive@openssh.com"))
    await asyncio.wait([asked], timeout=ANSWER_SECONDS)
    return asked.done() and not connection.is_closed()
