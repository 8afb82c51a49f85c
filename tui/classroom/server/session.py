"""Define a session: one run of a student's app or headless command, over SSH or in a browser.

A session relays bytes between the client and the student's process. `supervisor.py` runs it in a class.
"""

import asyncio
import socket
import time
from collections.abc import Callable, Coroutine, Hashable
from dataclasses import dataclass
from typing import Any, Protocol

from tui import labs, lessons
from tui.classroom.identity import Student
from tui.classroom.ipc import MessageChannel, Payload, command_words
from tui.classroom.server.terminal import Terminal, usable_size
from tui.classroom.spawn.fork_server import ForkServer, StudentProcess

MAX_COMMAND_LENGTH = 20_000
MAX_BUFFERED_BYTES = 256_000  # buffered for a slow reader, in each direction, before the writer must wait
IDLE_WARNING_SECONDS = 60.0


class Client(Protocol):
    """Describe the student's end of a session: an SSH channel or a browser's tab."""

    log_name: str  # the student's name and address, for the log
    join_command: str  # the ssh command with which this student reaches the server; empty in a browser
    connection: Hashable  # tells students apart in a class without a roster

    async def send(self, data: bytes, *, is_error: bool) -> None:
        """Send the process's output (standard error if `is_error`), waiting if the student reads slowly."""

    def show_controls(self, controls: Payload) -> None:
        """Show the buttons and the answer form that go with the app's screen. Only a browser has any."""

    async def ping(self) -> bool:
        """Ping the client, and return whether it replied before the timeout."""

    async def wait_closed(self) -> None:
        """Wait until the client has received all output and closed its end."""


@dataclass(frozen=True)
class SessionEnd:
    """Describe how a session ended: its exit status, a message for the student, and a reason to log."""

    status: int
    message: str
    reason: str


class Session:
    """Relay bytes between a client and the student's process, and track what the student is doing."""

    def __init__(self, student: Student, client: Client, command: str, terminal: Terminal | None) -> None:
        """Prepare a session. An empty `command`, or one that names a lab or a lesson, opens the app."""
        self.student = student
        self.client = client
        self.command = command
        self.terminal = terminal  # None if the client has pipes
        # The key for rate limits and poll votes. Without a roster, a whole class may share one name.
        self.participant: Hashable = student.id if student.is_proven else client.connection
        self.in_app = _opens_app(command)  # false for a headless command
        self.link = MessageChannel()  # to the student's process
        self.resume_point: Any = None  # as the process last reported it; the process that resumes checks it
        self.offered_resume_point: Any = None  # left by an earlier session, and offered to this one
        self.is_following = False  # whether the app mirrors the teacher's screen
        self.is_connected = True  # false while a browser's app waits for its tab to reconnect
        self.first_error = b""  # the first chunk of standard error, for the log
        self.task: asyncio.Task[int] | None = None  # runs the process; None until the session is accepted
        self.forced_end = SessionEnd(1, "", "the connection was lost")  # reported if `task` is cancelled
        self._size = terminal.size if terminal else None
        self._process: StudentProcess | None = None
        self._input: asyncio.Queue[bytes] = asyncio.Queue()
        self._queued_bytes = 0
        self._last_active = time.monotonic()
        self._has_idle_warning = False

    async def write_input(self, data: bytes) -> None:
        """Queue input for the process; b"" means the end of input.

        If the buffer is full, piped input waits for the process, and a terminal's keys are dropped.
        """
        self.reset_idle_timer()
        if self.terminal and self._queued_bytes > MAX_BUFFERED_BYTES:
            return  # The app is not reading. Waiting for it would hide that the connection has closed.
        self._input.put_nowait(data)
        self._queued_bytes += len(data)
        if not self.terminal and self._queued_bytes > MAX_BUFFERED_BYTES:
            await self._input.join()

    def forward_controls(self, request: Payload) -> None:
        """Forward a button press, draft or answer from the web page to the process, which validates it."""
        self.reset_idle_timer()
        # The link keeps only each key's newest value, so separate keys stop a draft replacing an answer.
        for key in request.keys() & {"action", "draft", "answer", "has_form"}:
            self.link.send(**{key: request[key]})

    def resize(self, columns: int, rows: int) -> None:
        """Resize the process's terminal. A session without a terminal ignores this."""
        if self.terminal:
            self._size = usable_size(columns, rows)
            if self._process:
                self._process.resize(self._size)

    def terminate(self, message: str, reason: str) -> None:
        """Kill the process, with a message for the student and a reason for the log. The first call wins."""
        if self.task and not self.task.cancelling():
            self.forced_end = SessionEnd(1, message, reason)
            self.task.cancel()

    def reset_idle_timer(self) -> None:
        """Restart the idle timeout, and withdraw any warning about it."""
        self._last_active = time.monotonic()
        if self._has_idle_warning:
            self._has_idle_warning = False
            self.link.send(warning="")

    def close_process(self) -> None:
        """Close the server's ends of the student's process, which kills it if it is still running."""
        if self._process:
            self._process.close()
            self._process = None

    async def run_process(
        self,
        fork_server: ForkServer,
        idle_minutes: float,
        on_message: Callable[[Payload], None],
        on_request: Callable[[socket.socket], Coroutine[Any, Any, None]],
    ) -> int:
        """Start the student's process, relay its input and output until it exits, and return its status.

        `on_message` gets each message that the process sends on `link`, and `on_request` the socket of each
        of its requests. The session is terminated after `idle_minutes` without activity.
        """
        process = self._process = StudentProcess(fork_server, self._size, raw=self.in_app)

        async def accept_requests() -> None:
            while peer := await process.next_request():
                group.create_task(on_request(peer))

        async with asyncio.TaskGroup() as group:
            coroutines = (
                self.link.run(process.link, on_message),
                self._forward_input(process),
                accept_requests(),
                self._enforce_idle_timeout(idle_minutes),
            )
            background = [group.create_task(coroutine) for coroutine in coroutines]
            is_error = {process.stderr: True, process.stdout: False}  # on a terminal these are one stream
            await asyncio.wait(
                [group.create_task(self._forward_output(process, *stream)) for stream in is_error.items()]
            )
            status = await process.status()
            for task in background:
                task.cancel()
        return status

    async def _forward_input(self, process: StudentProcess) -> None:
        while data := await self._input.get():
            await process.write(data)
            self._queued_bytes -= len(data)
            self._input.task_done()
        process.end_input()

    async def _forward_output(self, process: StudentProcess, stream: int, is_error: bool) -> None:
        while data := await process.read(stream):
            if is_error:
                self.first_error = self.first_error or data
            if not self.in_app:
                self.reset_idle_timer()
            await self.client.send(data, is_error=is_error)
            await asyncio.sleep(0)  # Let other sessions run during heavy output.

    async def _enforce_idle_timeout(self, minutes: float) -> None:
        """Warn an idle student, then terminate the session. Following the teacher counts as activity."""
        timeout = 60 * minutes
        warning_period = min(IDLE_WARNING_SECONDS, timeout / 2)
        while True:
            if self.is_following:
                self.reset_idle_timer()
            remaining = self._last_active + timeout - time.monotonic()
            if remaining <= 0:
                break
            if remaining <= warning_period and not self._has_idle_warning:
                self._has_idle_warning = True
                self.link.send(
                    warning=f"Idle: press a key within {warning_period:.0f} seconds to stay connected."
                )
            await asyncio.sleep(remaining if self._has_idle_warning else remaining - warning_period)
        advice = " Join again under the same name to continue." if self.in_app else ""
        self.terminate(f"You were idle for {minutes:g} minutes, so your session was closed.{advice}", "idle")


def _opens_app(command: str) -> bool:
    """Return whether a student's command line opens the interactive app, and is not a headless command."""
    try:
        words = command_words(command[:MAX_COMMAND_LENGTH])
    except ValueError:
        return False  # The student's process reports the bad quoting.
    return not words or words[0].lower() in labs.LABS or lessons.is_lesson(words[0])
