"""Hold the state that all connections share: logins, sessions, students' folders and resume points."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.errors import InputError
from tui.classroom.identity import Student, StudentId
from tui.classroom.server.authentication import Authenticator
from tui.classroom.server.broadcaster import Broadcaster
from tui.classroom.server.log import Log
from tui.classroom.server.rate_limit import RateLimit
from tui.classroom.server.session import Session
from tui.classroom.settings import Settings, student_policy
from tui.classroom.spawn.fork_server import ForkServer
from tui.classroom.store.async_database import AsyncDatabase
from tui.classroom.store.database import Database
from tui.classroom.store.folders import StudentFolder, student_folder_path

# These limits apply only to students on a roster. Without a roster, a whole class may share a name.
MAX_LOGINS_PER_STUDENT = 16
MAX_SESSIONS_PER_STUDENT = 8

ANSWER_BURST = 100
ANSWERS_PER_SECOND = 1.0
UPLOAD_BURST = 300
UPLOADS_PER_SECOND = 2.0
MAINTENANCE_SECONDS = 1.0
ATTENDANCE_SECONDS = 60.0  # between updates of the attendance of connected students
MAX_RESUME_POINTS = 5_000


@dataclass(frozen=True, eq=False)
class ActiveLogin:
    """Represent a login that is in use: an SSH connection or a browser's cookie. Calling `end` closes it."""

    student: Student
    end: Callable[[], None]


class ResumePoints:
    """Track where each disconnected student left off, and keep that across restarts of the server.

    A resume point is JSON (the app's state, lesson and step), which only a student's process validates.
    """

    def __init__(self, stored: dict[StudentId, Any], database: AsyncDatabase) -> None:
        self._resumable = stored  # by student, oldest first
        self._records = database
        self._changes: dict[StudentId, Any] = {}  # not yet written; None deletes

    def get(self, student: Student) -> Any:
        """Return the resume point at which the student was disconnected, or None."""
        return self._resumable.get(student.id)

    def save_current(self, student: Student, resume_point: Any) -> None:
        """Queue a connected student's resume point for the database. It is offered only after a restart."""
        self._changes[student.id] = resume_point

    def remember(self, student: Student, resume_point: Any) -> None:
        """Keep a disconnected student's resume point for their next login, evicting the oldest if full."""
        self._resumable.pop(student.id, None)
        self._resumable[student.id] = self._changes[student.id] = resume_point
        if len(self._resumable) > MAX_RESUME_POINTS:
            oldest = next(iter(self._resumable))
            del self._resumable[oldest]
            self._changes[oldest] = None

    def forget(self, student: Student, offered: Any) -> None:
        """Drop the resume point `offered` to a student who has quit, unless a newer one replaced it."""
        if self.get(student) is offered:
            self._resumable.pop(student.id, None)
        self._changes[student.id] = self.get(student)

    def save_changes(self) -> None:
        """Start writing the changes since the last call to the database."""
        changes = self._changes
        self._changes = {}

        def store(database: Database) -> None:
            for student, resume_point in changes.items():
                database.set_resume_point(student, resume_point)

        if changes:
            self._records.write(store)


class Classroom:
    """Hold the services and the state that the SSH server, the web server and the sessions share."""

    def __init__(
        self,
        settings: Settings,
        fork_server: ForkServer,
        authenticator: Authenticator,
        database: AsyncDatabase,
        resume_points: ResumePoints,
        log: Log,
    ) -> None:
        self.settings = settings
        self.fork_server = fork_server
        self.authenticator = authenticator
        self.database = database
        self.resume_points = resume_points
        self.log = log
        self.active_logins: set[ActiveLogin] = set()
        self.sessions: list[Session] = []
        self.is_closing = False
        self.broadcaster = Broadcaster(settings, self.sessions, authenticator, database, log)
        self.answer_limit = RateLimit("answers", ANSWER_BURST, ANSWERS_PER_SECOND)
        self.upload_limit = RateLimit("files", UPLOAD_BURST, UPLOADS_PER_SECOND)
        self._folders: dict[str, StudentFolder] = {}

    def register_login(self, student: Student, end: Callable[[], None]) -> ActiveLogin:
        """Add a login to `active_logins`, or raise InputError if the student has too many.

        `end` is the callback that closes the login. The caller discards the result from `active_logins` when
        the login ends.
        """
        own = [active_login for active_login in self.active_logins if active_login.student.key == student.key]
        if student.is_proven and len(own) >= MAX_LOGINS_PER_STUDENT:
            raise InputError(f"You are logged in {MAX_LOGINS_PER_STUDENT} times already. Close one of those.")
        active_login = ActiveLogin(student, end)
        self.active_logins.add(active_login)
        return active_login

    def sessions_of(self, student: Student) -> list[Session]:
        """Return the student's running sessions. Without a roster, these include any namesake's."""
        return [session for session in self.sessions if session.student.id == student.id]

    def folder(self, student: Student) -> StudentFolder | None:
        """Return the student's own folder, or None without a roster, where anyone could give their name."""
        if not student.is_proven:
            return None
        if student.key not in self._folders:
            settings = self.settings
            is_class_file = student_policy(settings.data, state=settings.state).is_class_file
            path = student_folder_path(settings.state, student.key)
            self._folders[student.key] = StudentFolder(path, settings.quota_bytes, is_class_file)
        return self._folders[student.key]

    def record_attendance(self, student: Student, *, is_new_visit: bool = False) -> None:
        """Record that the student is connected. `is_new_visit` also adds one to the day's count of visits."""
        now = time.time()
        self.database.write(
            lambda database: database.record_attendance(student, now, is_new_visit=is_new_visit)
        )

    async def find_resume_point(self, student: Student) -> Any:
        """Return the resume point at which a student of this name was disconnected, or None.

        A dead connection can look open for a minute. So each session with this name is pinged: a classmate's
        replies, and a dead connection does not.
        """
        namesakes = [session for session in self.sessions_of(student) if session.resume_point is not None]
        replies = await asyncio.gather(*(session.client.ping() for session in namesakes))
        abandoned = [
            session.resume_point
            for session, has_replied in zip(namesakes, replies, strict=True)
            if not has_replied
        ]
        return abandoned[-1] if abandoned else self.resume_points.get(student)

    async def run_maintenance(self) -> None:
        """Save resume points, end revoked logins and update attendance at intervals, until cancelled."""
        attendance_due = time.monotonic() + ATTENDANCE_SECONDS
        while True:
            await asyncio.sleep(MAINTENANCE_SECONDS)
            self.resume_points.save_changes()
            with contextlib.suppress(InputError):  # The database cannot be read. Retry next time.
                await self._end_revoked_logins()
            if time.monotonic() >= attendance_due:
                attendance_due = time.monotonic() + ATTENDANCE_SECONDS
                for student in {session.student for session in self.sessions}:
                    self.record_attendance(student)

    async def _end_revoked_logins(self) -> None:
        active_logins = list(self.active_logins)
        revoked = await self.authenticator.find_revoked(
            [active_login.student for active_login in active_logins]
        )
        # Compare by identity, because two logins of one student are equal even if their passwords differ.
        for active_login in active_logins:
            if not any(active_login.student is student for student in revoked):
                continue
            self.active_logins.discard(active_login)
            for session in self.sessions:
                if session.student is active_login.student:
                    session.terminate("Your login has been revoked. Ask the teacher.", "login revoked")
            asyncio.get_running_loop().call_later(0.2, active_login.end)  # Let the message go out first.
