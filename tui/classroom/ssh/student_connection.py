"""One SSH channel: a student's app or headless command, from its start to its end."""

import asyncio
import contextlib
import re
import signal
import time
from collections.abc import Callable, Mapping
from typing import Any

import asyncssh

from engine.phrases import counted
from tui.classroom.messages import MessageChannel, Payload
from tui.classroom.spawn.student_process import StudentProcess
from tui.classroom.ssh.asyncssh_internals import unsent_bytes
from tui.classroom.ssh.classroom import Classroom
from tui.classroom.terminal import RESTORE, usable_size
from tui.core.shell import shell_line
from tui.formatting import printable

LONGEST_COMMAND = 20_000
BACKLOG = 256_000  # bytes held for a slow reader, in either direction, before the writer must wait
WARNING_SECONDS = 60.0


def join_command(name: str, host: str, port: int) -> str:
    """The ssh command with which a student of this name joins."""
    plain = re.fullmatch(r"\w[\w.-]*", name, re.ASCII)
    return shell_line(
        ["ssh", "-p", str(port), *([f"{name}@{host}"] if plain else ["-l", printable(name), host])]
    )


class StudentConnection(asyncssh.SSHServerSession[bytes]):
    """asyncssh's callbacks for one channel. It moves bytes between the client and the student's process."""

    def __init__(
        self,
        classroom: Classroom,
        connection: asyncssh.SSHServerConnection,
        name: str,
        who: str,
        on_end: Callable[[], None],
    ) -> None:
        self._classroom = classroom
        self._who = who
        self._on_end = on_end
        self.connection = connection
        self.name = name
        self.link = MessageChannel()
        self.state: Any = None  # as the student's process reports it; the process that resumes it checks it
        self.following = False
        self._resumable: Any = None
        self._command: str | None = None
        self._terminal: str | None = None
        self._size: tuple[int, int] | None = None
        self._process: StudentProcess | None = None
        self._input: asyncio.Queue[bytes] = asyncio.Queue()
        self._unwritten = 0
        self._first_error = b""
        self._last_active = time.monotonic()
        self._warned = False
        self._task: asyncio.Task[int] | None = None
        self._ending = "", "the connection was lost"  # for the student, and for the log

    @property
    def in_app(self) -> bool:
        """Whether the student runs the app, and not a command."""
        return self._command is None

    def connection_made(self, chan: asyncssh.SSHServerChannel[bytes]) -> None:
        """Note the channel."""
        self._channel = chan

    def pty_requested(
        self, term_type: str, term_size: tuple[int, int, int, int], term_modes: Mapping[int, int]
    ) -> bool:
        """Note the terminal's type and size, unless the process has started."""
        if self._task is not None:
            return False
        self._terminal = term_type[:64]
        self._size = usable_size(*term_size[:2])
        return True

    def terminal_size_changed(self, width: int, height: int, pixwidth: int, pixheight: int) -> None:
        """Pass the new size on to the process."""
        if self._size:
            self._size = usable_size(width, height)
            if self._process:
                self._process.resize(self._size)

    def shell_requested(self) -> bool:
        """Accept: a shell is the app."""
        return True

    def exec_requested(self, command: str) -> bool:
        """Note the command. An empty one is the app."""
        self._command = command if command.strip() else None
        return True

    def subsystem_requested(self, subsystem: str) -> bool:
        """Refuse every subsystem."""
        self._classroom.log(f"refused {self._who}: the subsystem {self._classroom.log.quoted(subsystem)}")
        return False

    def session_started(self) -> None:
        """Start the student's process, or say why not."""
        classroom = self._classroom
        if classroom.closing:
            self._refuse("The class server is closing.", "the server is closing", 1)
        elif self.in_app and not self._size:
            advice = "The app needs a terminal: use ssh -t. Or name a command, such as: run tradeoff"
            self._refuse(advice, "the app without a terminal", 2)
        elif len(self._command or "") > LONGEST_COMMAND:
            self._refuse(f"A command may have {LONGEST_COMMAND:,} characters.", "a command too long", 2)
        elif len(classroom.students) >= classroom.settings.max_students:
            self._refuse(
                "Sorry, the class is full. Please try again in a little while.", "the class is full", 1
            )
        else:
            classroom.students.append(self)
            doing = "the app" if self.in_app else "a command"
            classroom.log(f"joined {self._who}: {doing} ({len(classroom.students)} in)")
            classroom.report_count()
            self._task = asyncio.create_task(self._run_process())
            self._task.add_done_callback(self._finish)

    def data_received(self, data: bytes, datatype: int | None) -> None:
        """Queue the client's input for the process."""
        self._note_activity()
        if self._size and self._unwritten > BACKLOG:
            return  # keys for an app that is not reading; pausing would hide the channel's closing
        self._input.put_nowait(data)
        self._unwritten += len(data)
        if self._unwritten > BACKLOG and not self._size:
            self._channel.pause_reading()

    def eof_received(self) -> bool:
        """Queue the end of the input."""
        self._input.put_nowait(b"")
        return True

    def connection_lost(self, exc: Exception | None) -> None:
        """Kill the process."""
        if self._task:
            self._task.cancel()

    def dismiss(self, message: str, reason: str) -> None:
        """Kill the process, with a message for the student and a reason for the log."""
        self._ending = message, reason
        self.connection_lost(None)

    async def closed(self) -> None:
        """Wait until the client has shown all that it was sent."""
        await self._channel.wait_closed()

    async def _run_process(self) -> int:
        """Run the student's process, and return its status. Being cancelled kills it."""
        classroom = self._classroom
        host, port = self.connection.get_extra_info("sockname")[:2]
        self._resumable = await classroom.last_state(self.name) if self.in_app else None
        join = join_command(self.name, classroom.settings.address or host, port)
        self.link.send(command=self._command, terminal=self._terminal, join=join, resume=self._resumable)
        self.link.send(teacher=classroom.teacher_state)
        process = self._process = StudentProcess(classroom.fork_server, self._size, raw=self.in_app)
        async with asyncio.TaskGroup() as group:
            duties = (
                self.link.run(process.link, self._receive),
                self._forward_input(process),
                self._drop_if_idle(),
            )
            background = [group.create_task(duty) for duty in duties]
            outputs = {
                process.stderr: asyncssh.EXTENDED_DATA_STDERR,
                process.stdout: None,
            }  # one, on a terminal
            await asyncio.wait(
                [group.create_task(self._forward_output(process, *output)) for output in outputs.items()]
            )
            status = await process.status()
            for task in background:
                task.cancel()
        return status

    def _finish(self, task: asyncio.Task[int]) -> None:
        classroom = self._classroom
        status = 1
        if self._process:
            self._process.close()
            self._process = None
        classroom.students.remove(self)
        if task.cancelled():
            message, reason = self._ending
        elif error := task.exception():
            message = "The server could not run this just now. Please try again, or tell the teacher."
            reason = f"the server failed: {error!r}"
        elif task.result() == -signal.SIGXCPU:
            limit = counted(classroom.settings.max_seconds, "second")
            message = f"This took more than {limit}, the limit here. Choose smaller sizes."
            reason = "over the time limit"
            status = 2
        elif task.result() < 0:
            message = "This ended abruptly, perhaps for lack of memory. Try again, with smaller sizes."
            reason = f"ended by signal {-task.result()}"
        else:
            status = task.result()
            message = ""
            reason = f"status {status}"
            if status == 2:
                error_text = self._first_error.decode(errors="replace").removeprefix("eigenlab: ").strip()
                cause = classroom.log.quoted(error_text, 120) if error_text else "bad input"
                classroom.log(f"refused {self._who}: {cause}")
        if status == 0:
            classroom.forget(self.name, self._resumable)
        elif self.state is not None:
            classroom.remember(self.name, self.state)
        classroom.log(f"left {self._who}: {reason} ({len(classroom.students)} in)")
        classroom.report_count()
        self._exit(message, status, RESTORE if self.in_app else b"")
        self._on_end()

    def _refuse(self, message: str, reason: str, status: int) -> None:
        self._classroom.log(f"refused {self._who}: {reason}")
        self._exit(message, status)

    def _exit(self, message: str, status: int, before: bytes = b"") -> None:
        with contextlib.suppress(BrokenPipeError):
            if message and self._size:
                self._channel.write(before + f"eigenlab: {message}\r\n".encode())
            elif message:
                self._channel.write_stderr(f"eigenlab: {message}\n".encode())
        self._channel.exit(status)

    def _receive(self, message: Payload) -> None:
        self.state = message.get("state", self.state)
        if (following := message.get("following", self.following) is True) != self.following:
            self.following = following
            self._note_activity()
            self._classroom.report_count()

    async def _forward_input(self, process: StudentProcess) -> None:
        while data := await self._input.get():
            await process.write(data)
            self._unwritten -= len(data)
            if self._unwritten <= BACKLOG:
                self._channel.resume_reading()
        process.end_input()

    async def _forward_output(self, process: StudentProcess, stream: int, datatype: int | None) -> None:
        while data := await process.read(stream):
            if self._channel.is_closing():
                self.connection_lost(None)
                return
            self._channel.write(data, datatype)
            if datatype is not None:
                self._first_error = self._first_error or data
            if not self.in_app:
                self._note_activity()
            await asyncio.sleep(0)  # a torrent of output must leave others their turn
            while self._backlog() > BACKLOG and not self._channel.is_closing():
                await asyncio.sleep(0.05)

    def _backlog(self) -> int:
        # asyncssh heeds only the client's window, which may be gigabytes, so look at the socket's queue too.
        return self._channel.get_write_buffer_size() + unsent_bytes(self.connection)

    def _note_activity(self) -> None:
        self._last_active = time.monotonic()
        if self._warned:
            self._warned = False
            self.link.send(banner="")

    async def _drop_if_idle(self) -> None:
        minutes = self._classroom.settings.idle_minutes
        allowed = 60 * minutes
        notice = min(WARNING_SECONDS, allowed / 2)
        while True:
            if self.following:
                self._note_activity()
            left = self._last_active + allowed - time.monotonic()
            if left <= 0:
                break
            if left <= notice and not self._warned:
                self._warned = True
                self.link.send(banner=f"Idle: press a key within {notice:.0f} seconds to stay connected.")
            await asyncio.sleep(left if self._warned else left - notice)
        advice = " Join again under the same name to continue." if self.in_app else ""
        self.dismiss(f"You were idle for {minutes:g} minutes, so your place was freed.{advice}", "idle")
