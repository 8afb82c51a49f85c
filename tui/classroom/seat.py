"""One SSH channel: a student's app or headless command, from its start to its end."""

import asyncio
import contextlib
import re
import shlex
import signal
import time
from collections.abc import Callable, Mapping
from typing import Any

import asyncssh

from engine.phrases import counted
from tui.classroom.child import Child
from tui.classroom.hall import Hall
from tui.classroom.link import Link, Message
from tui.classroom.terminal import RESTORE, usable_size
from tui.formatting import printable

LONGEST_COMMAND = 20_000
BACKLOG = 256_000  # bytes held for a slow reader, in either direction, before the writer must wait
WARNING_SECONDS = 60.0


def join_command(name: str, host: str, port: int) -> str:
    plain = re.fullmatch(r"\w[\w.-]*", name, re.ASCII)
    return shlex.join(
        ["ssh", "-p", str(port), *([f"{name}@{host}"] if plain else ["-l", printable(name), host])]
    )


class Seat(asyncssh.SSHServerSession[bytes]):
    def __init__(
        self,
        hall: Hall,
        connection: asyncssh.SSHServerConnection,
        name: str,
        who: str,
        vacated: Callable[[], None],
    ) -> None:
        self._hall, self._who, self._vacated = hall, who, vacated
        self.connection, self.name, self.link = connection, name, Link()
        self.state: Any = None  # as the student's process reports it; the process that resumes it checks it
        self.following = False
        self._offered: Any = None
        self._command: str | None = None
        self._terminal: str | None = None
        self._size: tuple[int, int] | None = None
        self._child: Child | None = None
        self._input: asyncio.Queue[bytes] = asyncio.Queue()
        self._unwritten = 0
        self._complaint = b""
        self._active, self._warned = time.monotonic(), False
        self._task: asyncio.Task[int] | None = None
        self._ending = "", "the connection was lost"  # for the student, and for the log

    @property
    def in_app(self) -> bool:
        return self._command is None

    def connection_made(self, chan: asyncssh.SSHServerChannel[bytes]) -> None:
        self._channel = chan

    def pty_requested(
        self, term_type: str, term_size: tuple[int, int, int, int], term_modes: Mapping[int, int]
    ) -> bool:
        if self._task is not None:
            return False
        self._terminal, self._size = term_type[:64], usable_size(*term_size[:2])
        return True

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        if self._size:
            self._size = usable_size(width, height)
            if self._child:
                self._child.resize(self._size)

    def shell_requested(self) -> bool:
        return True

    def exec_requested(self, command: str) -> bool:
        self._command = command if command.strip() else None
        return True

    def subsystem_requested(self, subsystem: str) -> bool:
        self._hall.log(f"refused {self._who}: the subsystem {self._hall.log.quoted(subsystem)}")
        return False

    def session_started(self) -> None:
        hall = self._hall
        if hall.closing:
            self._refuse("The class server is closing.", "the server is closing", 1)
        elif self.in_app and not self._size:
            advice = "The app needs a terminal: use ssh -t. Or name a command, such as: run tradeoff"
            self._refuse(advice, "the app without a terminal", 2)
        elif len(self._command or "") > LONGEST_COMMAND:
            self._refuse(f"A command may have {LONGEST_COMMAND:,} characters.", "a command too long", 2)
        elif len(hall.seats) >= hall.settings.max_students:
            self._refuse(
                "Sorry, the class is full. Please try again in a little while.", "the class is full", 1
            )
        else:
            hall.seats.append(self)
            hall.log(
                f"joined {self._who}: {'the app' if self.in_app else 'a command'} ({len(hall.seats)} in)"
            )
            hall.count()
            self._task = asyncio.create_task(self._attend())
            self._task.add_done_callback(self._leave)

    def data_received(self, data: bytes, datatype: int | None) -> None:
        self._stir()
        if self._size and self._unwritten > BACKLOG:
            return  # keys for an app that is not reading; pausing would hide the channel's closing
        self._input.put_nowait(data)
        self._unwritten += len(data)
        if self._unwritten > BACKLOG and not self._size:
            self._channel.pause_reading()

    def eof_received(self) -> bool:
        self._input.put_nowait(b"")
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        if self._task:
            self._task.cancel()

    def dismiss(self, message: str, reason: str) -> None:
        self._ending = message, reason
        self.connection_lost(None)

    async def closed(self) -> None:
        """Wait until the client has shown all that it was sent."""
        await self._channel.wait_closed()

    async def _attend(self) -> int:
        """Run the student's process, and return its status. Being cancelled kills it."""
        hall = self._hall
        host, port = self.connection.get_extra_info("sockname")[:2]
        self._offered = await hall.last_state(self.name) if self.in_app else None
        join = join_command(self.name, hall.settings.address or host, port)
        self.link.send(command=self._command, terminal=self._terminal, join=join, resume=self._offered)
        self.link.send(teacher=hall.shown)
        child = self._child = Child(hall.nursery, self._size, raw=self.in_app)
        async with asyncio.TaskGroup() as group:
            chores = self.link.run(child.link, self._heard), self._feed(child), self._watch()
            background = [group.create_task(chore) for chore in chores]
            outputs = {child.stderr: asyncssh.EXTENDED_DATA_STDERR, child.stdout: None}  # one, on a terminal
            await asyncio.wait([group.create_task(self._relay(child, *output)) for output in outputs.items()])
            status = await child.status()
            for task in background:
                task.cancel()
        return status

    def _leave(self, task: asyncio.Task[int]) -> None:
        hall, status = self._hall, 1
        if self._child:
            self._child.close()
            self._child = None
        hall.seats.remove(self)
        if task.cancelled():
            message, reason = self._ending
        elif error := task.exception():
            message = "The server could not run this just now. Please try again, or tell the teacher."
            reason = f"the server failed: {error!r}"
        elif task.result() == -signal.SIGXCPU:
            limit = counted(hall.settings.max_seconds, "second")
            message = f"This took more than {limit}, the limit here. Choose smaller sizes."
            reason, status = "over the time limit", 2
        elif task.result() < 0:
            message = "This ended abruptly, perhaps for lack of memory. Try again, with smaller sizes."
            reason = f"ended by signal {-task.result()}"
        else:
            message, reason, status = "", f"status {task.result()}", task.result()
            if status == 2:
                complaint = self._complaint.decode(errors="replace").removeprefix("eigenlab: ").strip()
                hall.log(
                    f"refused {self._who}: {hall.log.quoted(complaint, 120) if complaint else 'bad input'}"
                )
        if status == 0:
            hall.forget(self.name, self._offered)
        elif self.state is not None:
            hall.remember(self.name, self.state)
        hall.log(f"left {self._who}: {reason} ({len(hall.seats)} in)")
        hall.count()
        self._part(message, status, RESTORE if self.in_app else b"")
        self._vacated()

    def _refuse(self, message: str, reason: str, status: int) -> None:
        self._hall.log(f"refused {self._who}: {reason}")
        self._part(message, status)

    def _part(self, message: str, status: int, before: bytes = b"") -> None:
        with contextlib.suppress(BrokenPipeError):
            if message and self._size:
                self._channel.write(before + f"eigenlab: {message}\r\n".encode())
            elif message:
                self._channel.write_stderr(f"eigenlab: {message}\n".encode())
        self._channel.exit(status)

    def _heard(self, message: Message) -> None:
        self.state = message.get("state", self.state)
        if (following := message.get("following", self.following) is True) != self.following:
            self.following = following
            self._stir()
            self._hall.count()

    async def _feed(self, child: Child) -> None:
        while data := await self._input.get():
            await child.write(data)
            self._unwritten -= len(data)
            if self._unwritten <= BACKLOG:
                self._channel.resume_reading()
        child.end_input()

    async def _relay(self, child: Child, stream: int, datatype: int | None) -> None:
        while data := await child.read(stream):
            if self._channel.is_closing():
                self.connection_lost(None)
                return
            self._channel.write(data, datatype)
            if datatype is not None:
                self._complaint = self._complaint or data
            if not self.in_app:
                self._stir()
            await asyncio.sleep(0)  # a torrent of output must leave others their turn
            while self._backlog() > BACKLOG and not self._channel.is_closing():
                await asyncio.sleep(0.05)

    def _backlog(self) -> int:
        # asyncssh heeds only the client's window, which may be gigabytes, so look at the socket's queue too.
        transport = self.connection._transport
        return self._channel.get_write_buffer_size() + (transport.get_write_buffer_size() if transport else 0)

    def _stir(self) -> None:
        self._active = time.monotonic()
        if self._warned:
            self._warned = False
            self.link.send(banner="")

    async def _watch(self) -> None:
        minutes = self._hall.settings.idle_minutes
        allowed = 60 * minutes
        notice = min(WARNING_SECONDS, allowed / 2)
        while True:
            if self.following:
                self._stir()
            left = self._active + allowed - time.monotonic()
            if left <= 0:
                break
            if left <= notice and not self._warned:
                self._warned = True
                self.link.send(banner=f"Idle: press a key within {notice:.0f} seconds to stay connected.")
            await asyncio.sleep(left if self._warned else left - notice)
        advice = " Join again under the same name to continue." * self.in_app
        self.dismiss(f"You were idle for {minutes:g} minutes, so your place was freed.{advice}", "idle")
