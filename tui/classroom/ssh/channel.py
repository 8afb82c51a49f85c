"""Run a session (the app or a command) on one SSH channel."""

import asyncio
import contextlib

import asyncssh

from tui.classroom.identity import Student
from tui.classroom.ipc import Payload
from tui.classroom.server.classroom import Classroom
from tui.classroom.server.session import MAX_BUFFERED_BYTES, Session
from tui.classroom.server.supervisor import run_session
from tui.classroom.server.terminal import RESET_MODES, Terminal, usable_size
from tui.classroom.settings import join_command
from tui.classroom.ssh import asyncssh_internals
from tui.classroom.tasks import start_task

Process = asyncssh.SSHServerProcess[bytes]


class ChannelClient:
    """Implement a session's `Client` over an SSH channel."""

    def __init__(self, process: Process, log_name: str, join: str) -> None:
        self.log_name = log_name
        self.join_command = join
        self.connection = process.get_extra_info("connection")
        self._channel = process.channel

    async def send(self, data: bytes, *, is_error: bool) -> None:
        """Send the process's output (standard error if `is_error`), waiting if the student reads slowly."""
        if not self._channel.is_closing():
            self._channel.write(data, asyncssh.EXTENDED_DATA_STDERR if is_error else None)
        while self._buffered_bytes() > MAX_BUFFERED_BYTES and not self._channel.is_closing():
            await asyncio.sleep(0.05)

    def show_controls(self, controls: Payload) -> None:
        """Do nothing: a terminal has no controls beside the app."""

    async def ping(self) -> bool:
        """Return whether the client replies to a keepalive request in time."""
        return await asyncssh_internals.ping(self.connection)

    async def wait_closed(self) -> None:
        """Wait until the client has closed the channel."""
        await self._channel.wait_closed()

    def _buffered_bytes(self) -> int:
        # asyncssh checks only the client's window, which may be gigabytes, so count the socket's queue too.
        return self._channel.get_write_buffer_size() + asyncssh_internals.unsent_bytes(self.connection)


async def run_channel(process: Process, classroom: Classroom, student: Student, log_name: str) -> None:
    """Run the session that the channel requests, and close the channel with its exit status.

    `log_name` is the student's name and address, for the log. A request for a subsystem is refused.
    """
    if process.subsystem is not None:
        classroom.log(f"refused {log_name}: the subsystem {classroom.log.quoted(process.subsystem)}")
        process.exit(1)
        return
    terminal = None
    if process.term_type is not None:
        terminal = Terminal(process.term_type[:64], usable_size(*process.term_size[:2]))
    host, port = process.get_extra_info("sockname")[:2]
    client = ChannelClient(
        process, log_name, join_command(student.login, classroom.settings.address or host, port)
    )
    session = Session(student, client, process.command or "", terminal)

    async def terminate_when_closed() -> None:
        await client.wait_closed()
        session.terminate("", "the connection was lost")

    tasks = [start_task(_forward_input(process, session)), start_task(terminate_when_closed())]
    try:
        ending = await run_session(classroom, session)
    finally:
        for task in tasks:
            task.cancel()
    with contextlib.suppress(BrokenPipeError):
        if ending.message and terminal:
            restore = RESET_MODES if session.in_app and session.task is not None else b""
            process.stdout.write(restore + f"eigenlab: {ending.message}\r\n".encode())
        elif ending.message:
            process.stderr.write(f"eigenlab: {ending.message}\n".encode())
    process.exit(ending.status)


async def _forward_input(process: Process, session: Session) -> None:
    """Pass the channel's input and changes of terminal size to the session, until the input ends."""
    while True:
        try:
            data = await process.stdin.read(65536)
        except asyncssh.TerminalSizeChanged as size:
            session.resize(size.width, size.height)
        except (asyncssh.BreakReceived, asyncssh.SignalReceived):
            pass
        except (asyncssh.Error, OSError):  # the connection was lost
            return
        else:
            await session.write_input(data)
            if not data:
                return
