"""A student's app or headless command, from its start to its end, however they are connected."""

import asyncio
import signal
import time
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Protocol

from engine.phrases import counted
from tui import labs, lessons
from tui.classroom.identity import Student
from tui.classroom.ipc import MessageChannel, Payload, command_words
from tui.classroom.server.classroom import MAX_OWN_SESSIONS, Classroom
from tui.classroom.server.requests import answer_request
from tui.classroom.spawn.student_process import StudentProcess
from tui.classroom.terminal import Terminal, usable_size

LONGEST_COMMAND = 20_000
BACKLOG = 256_000  # bytes held for a slow reader, in either direction, before the writer must wait
WARNING_SECONDS = 60.0


class Client(Protocol):
    """The student's end of a session."""

    who: str  # for the log
    join_command: str  # the ssh command with which this student reaches the server; empty in a browser
    connection: Hashable  # what tells students apart, if their names are unproven

    async def send(self, data: bytes, *, is_error: bool) -> None:
        """Pass output on, and wait while the student is slow to read it."""

    def show_controls(self, controls: Payload) -> None:
        """Offer the buttons and the form that go with the app's screen, if this client has any."""

    async def is_answering(self) -> bool:
        """Ping the student's end, and return whether it replies."""

    async def closed(self) -> None:
        """Wait until it has shown all that it was sent."""


@dataclass(frozen=True)
class Ending:
    """How a session ended: its exit status, what the student is to be told, and a reason for the log."""

    status: int
    message: str
    reason: str


class Session:
    """Moves bytes between a client and the student's process, and answers that process's requests."""

    def __init__(
        self, classroom: Classroom, student: Student, client: Client, command: str, terminal: Terminal | None
    ) -> None:
        """An empty `command`, or one that names a lab or a lesson, is the app."""
        self.student = student
        # The key for rate limits and poll votes. Without a roster, a whole class may share one name.
        self.person: Hashable = student.id if student.is_proven else client.connection
        self.link = MessageChannel()
        self.place: Any = None  # as the student's process reports it; the process that resumes it checks it
        self.following = False
        self.is_connected = True
        self.in_app = _opens_app(command)
        self.has_started = False
        self._classroom = classroom
        self._client = client
        self._command = command
        self._terminal = terminal
        self._size = terminal.size if terminal else None
        self._offered_place: Any = None
        self._process: StudentProcess | None = None
        self._input: asyncio.Queue[bytes] = asyncio.Queue()
        self._unwritten = 0
        self._first_error = b""
        self._last_active = time.monotonic()
        self._warned = False
        self._task: asyncio.Task[int] | None = None
        self._dismissal = Ending(1, "", "the connection was lost")

    async def run(self) -> Ending:
        """Run the student's process to its end, or say why it cannot start."""
        classroom = self._classroom
        who = self._client.who
        if refusal := self._refusal():
            classroom.log(f"refused {who}: {refusal.reason}")
            return refusal
        self.has_started = True
        classroom.sessions.append(self)
        classroom.log(
            f"joined {who}: {'the app' if self.in_app else 'a command'} ({len(classroom.sessions)} in)"
        )
        classroom.note_presence(self.student, is_new_visit=True)
        classroom.presenting.report_count()
        self._task = asyncio.create_task(self._run_process())
        try:
            await asyncio.wait([self._task])
        finally:
            self._task.cancel()
            if self._process:
                self._process.close()
                self._process = None
            classroom.sessions.remove(self)
        ending = self._ending(self._task)
        if self.in_app and ending.status == 0:
            classroom.places.forget(self.student, self._offered_place)
        elif self.place is not None:
            classroom.places.remember(self.student, self.place)
        classroom.log(f"left {who}: {ending.reason} ({len(classroom.sessions)} in)")
        classroom.note_presence(self.student)
        classroom.presenting.report_count()
        return ending

    async def take_input(self, data: bytes) -> None:
        """Pass input on; b"" is its end. A pipe waits for the process, and a terminal never does."""
        self.note_activity()
        if self._terminal and self._unwritten > BACKLOG:
            return  # keys for an app that is not reading; waiting would hide the connection's closing
        self._input.put_nowait(data)
        self._unwritten += len(data)
        if not self._terminal and self._unwritten > BACKLOG:
            await self._input.join()

    def take_request(self, request: Payload) -> None:
        """Pass on what a control of the page asks. The student's process checks it."""
        self.note_activity()
        # The link keeps only each key's newest value, and a later draft must not replace a sent answer.
        for key in request.keys() & {"action", "draft", "answer", "has_form"}:
            self.link.send(**{key: request[key]})

    def set_connected(self, is_connected: bool) -> None:
        """Note that a browser's tab has closed or come back. Its app keeps running meanwhile."""
        self.is_connected = is_connected
        self._classroom.presenting.report_count()

    def resize(self, columns: int, rows: int) -> None:
        """Pass the terminal's new size on."""
        if self._terminal:
            self._size = usable_size(columns, rows)
            if self._process:
                self._process.resize(self._size)

    def dismiss(self, message: str, reason: str) -> None:
        """Kill the process, with a message for the student and a reason for the log."""
        if self._task and not self._task.cancelling():
            self._dismissal = Ending(1, message, reason)
            self._task.cancel()

    def note_activity(self) -> None:
        """Start the idle time again."""
        self._last_active = time.monotonic()
        if self._warned:
            self._warned = False
            self.link.send(warning="")

    async def is_answering(self) -> bool:
        """Whether the student's client is still there."""
        return await self._client.is_answering()

    async def closed(self) -> None:
        """Wait until the client has shown all that it was sent."""
        await self._client.closed()

    def _refusal(self) -> Ending | None:
        classroom = self._classroom
        if classroom.closing:
            return Ending(1, "The class server is closing.", "the server is closing")
        if len(self._command) > LONGEST_COMMAND:
            return Ending(2, f"A command may have {LONGEST_COMMAND:,} characters.", "a command too long")
        if self.in_app and not self._terminal:
            advice = "The app needs a terminal: use ssh -t. Or name a command, such as: run tradeoff"
            return Ending(2, advice, "the app without a terminal")
        if self.student.is_proven and len(classroom.sessions_of(self.student)) >= MAX_OWN_SESSIONS:
            advice = f"You have {MAX_OWN_SESSIONS} apps and commands running already. Close one of them."
            return Ending(1, advice, "too many at once")
        if len(classroom.sessions) >= classroom.settings.max_students:
            advice = "Sorry, the class is full. Please try again in a little while."
            return Ending(1, advice, "the class is full")
        return None

    async def _run_process(self) -> int:
        """Run the student's process, and return its status."""
        classroom = self._classroom
        if self.in_app:
            self._offered_place = await classroom.last_place(self.student)
        folder = classroom.folder(self.student)
        self.link.send(
            command=self._command,
            in_app=self.in_app,
            terminal=self._terminal and self._terminal.kind,
            name=self.student.name,
            variant_name=self.student.variant_name,
            folder=folder and str(folder.path.absolute()),
            join=self._client.join_command,
            resume=self._offered_place,
            presentation=classroom.presenting.presentation,
            news=classroom.presenting.news_for(self.person),
        )
        process = self._process = StudentProcess(classroom.fork_server, self._size, raw=self.in_app)
        async with asyncio.TaskGroup() as group:
            duties = (
                self.link.run(process.link, self._receive),
                self._forward_input(process),
                self._answer_requests(process, group),
                self._drop_if_idle(),
            )
            background = [group.create_task(duty) for duty in duties]
            is_error = {process.stderr: True, process.stdout: False}  # on a terminal these are one stream
            await asyncio.wait(
                [group.create_task(self._forward_output(process, *stream)) for stream in is_error.items()]
            )
            status = await process.status()
            for task in background:
                task.cancel()
        return status

    def _ending(self, task: asyncio.Task[int]) -> Ending:
        classroom = self._classroom
        if task.cancelled():
            return self._dismissal
        if error := task.exception():
            message = "The server could not run this just now. Please try again, or tell the teacher."
            classroom.log.fault(f"the session of {self._client.who} failed", error)
            return Ending(1, message, "the server failed")
        status = task.result()
        if status == -signal.SIGXCPU:
            limit = counted(classroom.settings.max_seconds, "second")
            message = f"This took more than {limit}, the limit here. Choose smaller sizes."
            return Ending(2, message, "over the time limit")
        if status < 0:
            message = "This ended abruptly, perhaps for lack of memory. Try again, with smaller sizes."
            return Ending(1, message, f"ended by signal {-status}")
        if status == 1 and self.in_app:
            classroom.log.fault(f"the app of {self._client.who} failed")
        if status == 2:
            error_text = self._first_error.decode(errors="replace").removeprefix("eigenlab: ").strip()
            cause = classroom.log.quoted(error_text, 120) if error_text else "bad input"
            classroom.log(f"refused {self._client.who}: {cause}")
        return Ending(status, "", f"status {status}")

    def _receive(self, message: Payload) -> None:
        if "controls" in message:
            self._client.show_controls(message["controls"])
        if "resume_point" in message:
            self.place = message["resume_point"]
            self._classroom.places.note_move(self.student, self.place)
        if (following := message.get("following", self.following) is True) != self.following:
            self.following = following
            if following:
                self._classroom.presenting.send_presentation(self)
            self.note_activity()
            self._classroom.presenting.report_count()

    async def _answer_requests(self, process: StudentProcess, group: asyncio.TaskGroup) -> None:
        while peer := await process.next_request():
            group.create_task(answer_request(peer, self._classroom, self.student, self.person))

    async def _forward_input(self, process: StudentProcess) -> None:
        while data := await self._input.get():
            await process.write(data)
            self._unwritten -= len(data)
            self._input.task_done()
        process.end_input()

    async def _forward_output(self, process: StudentProcess, stream: int, is_error: bool) -> None:
        while data := await process.read(stream):
            if is_error:
                self._first_error = self._first_error or data
            if not self.in_app:
                self.note_activity()
            await self._client.send(data, is_error=is_error)
            await asyncio.sleep(0)  # a torrent of output must leave others their turn

    async def _drop_if_idle(self) -> None:
        minutes = self._classroom.settings.idle_minutes
        allowed = 60 * minutes
        notice = min(WARNING_SECONDS, allowed / 2)
        while True:
            if self.following:
                self.note_activity()
            left = self._last_active + allowed - time.monotonic()
            if left <= 0:
                break
            if left <= notice and not self._warned:
                self._warned = True
                self.link.send(warning=f"Idle: press a key within {notice:.0f} seconds to stay connected.")
            await asyncio.sleep(left if self._warned else left - notice)
        advice = " Join again under the same name to continue." if self.in_app else ""
        self.dismiss(f"You were idle for {minutes:g} minutes, so your place was freed.{advice}", "idle")


def _opens_app(command: str) -> bool:
    try:
        words = command_words(command[:LONGEST_COMMAND])
    except ValueError:
        return False  # the student's process says what is wrong with it
    return not words or words[0].lower() in labs.LABS or lessons.is_lesson(words[0])
