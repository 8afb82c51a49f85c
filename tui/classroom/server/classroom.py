"""The class as a whole: who is in, what is kept of them, and what they share."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from engine.errors import InputError
from tui.classroom.identity import Student
from tui.classroom.server.live_session import LiveSession
from tui.classroom.server.log import Log
from tui.classroom.server.logins import Logins
from tui.classroom.server.places import Places
from tui.classroom.server.presenting import Presenting
from tui.classroom.server.throttles import RateLimit
from tui.classroom.settings import Settings, student_policy
from tui.classroom.spawn.fork_server import ForkServer
from tui.classroom.store.async_database import AsyncDatabase
from tui.classroom.store.folders import StudentFolder, student_folder_path

# These bind only a student on a roster. Without one, a whole class may share a name.
MAX_OWN_CONNECTIONS = 16
MAX_OWN_SESSIONS = 8

ANSWER_BURST = 100
ANSWERS_PER_SECOND = 1.0
UPLOAD_BURST = 300
UPLOADS_PER_SECOND = 2.0
UPKEEP_SECONDS = 1.0
PRESENCE_SECONDS = 60.0


@dataclass(frozen=True, eq=False)
class Admission:
    """A login that is still in use: an SSH connection, or a browser's cookie. `end` puts a stop to it."""

    student: Student
    end: Callable[[], None]


class Classroom:
    """What the ways in and the sessions share."""

    def __init__(
        self,
        settings: Settings,
        fork_server: ForkServer,
        logins: Logins,
        database: AsyncDatabase,
        places: Places,
        log: Log,
    ) -> None:
        self.settings = settings
        self.fork_server = fork_server
        self.logins = logins
        self.database = database
        self.places = places
        self.log = log
        self.admissions: set[Admission] = set()
        self.sessions: list[LiveSession] = []
        self.closing = False
        self.presenting = Presenting(settings, self.sessions, logins, database, log)
        self.answer_limit = RateLimit("answers", ANSWER_BURST, ANSWERS_PER_SECOND)
        self.upload_limit = RateLimit("files", UPLOAD_BURST, UPLOADS_PER_SECOND)
        self._folders: dict[str, StudentFolder] = {}

    def admit(self, student: Student, end: Callable[[], None]) -> Admission:
        """Note a login, or refuse it. The caller discards it from `admissions` when it ends."""
        own = [admission for admission in self.admissions if admission.student.key == student.key]
        if student.is_proven and len(own) >= MAX_OWN_CONNECTIONS:
            raise InputError(f"You are logged in {MAX_OWN_CONNECTIONS} times already. Close one of those.")
        admission = Admission(student, end)
        self.admissions.add(admission)
        return admission

    def sessions_of(self, student: Student) -> list[LiveSession]:
        """The sessions under this student's name."""
        return [session for session in self.sessions if session.student.id == student.id]

    def folder(self, student: Student) -> StudentFolder | None:
        """The student's own folder. There is none without a roster, since anyone could give their name."""
        if not student.is_proven:
            return None
        if student.key not in self._folders:
            settings = self.settings
            is_class_file = student_policy(settings.data, state=settings.state).is_class_file
            path = student_folder_path(settings.state, student.key)
            self._folders[student.key] = StudentFolder(path, settings.quota_bytes, is_class_file)
        return self._folders[student.key]

    def note_presence(self, student: Student, *, is_new_visit: bool = False) -> None:
        """Record that the student is here now."""
        now = time.time()
        self.database.write(lambda database: database.note_presence(student, now, is_new_visit=is_new_visit))

    async def last_place(self, student: Student) -> Any:
        """Where a student of this name was when they were cut off, or None.

        A broken link can look open for a minute. A classmate of the same name answers, and it does not.
        """
        namesakes = [session for session in self.sessions_of(student) if session.place is not None]
        answers = await asyncio.gather(*(session.is_answering() for session in namesakes))
        silent = [session.place for session, answer in zip(namesakes, answers, strict=True) if not answer]
        return silent[-1] if silent else self.places.left_at(student)

    async def keep_up(self) -> None:
        """For good: store where students are, and end the logins that no longer hold."""
        presence_due = time.monotonic() + PRESENCE_SECONDS
        while True:
            await asyncio.sleep(UPKEEP_SECONDS)
            self.places.store_changes()
            with contextlib.suppress(InputError):  # the records cannot be read just now
                await self._end_revoked_logins()
            if time.monotonic() >= presence_due:
                presence_due = time.monotonic() + PRESENCE_SECONDS
                for student in {session.student for session in self.sessions}:
                    self.note_presence(student)

    async def _end_revoked_logins(self) -> None:
        admissions = list(self.admissions)
        revoked = await self.logins.shut_out([admission.student for admission in admissions])
        # By identity: a student who has come back with a new password equals their old self.
        for admission in admissions:
            if not any(admission.student is student for student in revoked):
                continue
            self.admissions.discard(admission)
            for session in self.sessions:
                if session.student is admission.student:
                    session.dismiss("Your login no longer holds. Ask the teacher.", "shut out")
            asyncio.get_running_loop().call_later(0.2, admission.end)  # once that message is on its way
