"""Check passwords: the one that a class shares, or with a roster, each student's own."""

import asyncio
import hmac
import time
from collections.abc import Hashable
from functools import partial
from pathlib import Path

from engine.errors import InputError
from tui.classroom.enrolment import ClassList, enrol, match_roster
from tui.classroom.identity import Student
from tui.classroom.roster import Roster, read_roster
from tui.classroom.server.log import Log
from tui.classroom.store.async_database import AsyncDatabase
from tui.classroom.store.database import Database
from tui.core.policy import Policy

FAILURE_DELAY_SECONDS = 1.0  # added by each wrong password
MAX_PENALTY_SECONDS = 5.0


class RosterFile:
    """Hold the roster, and reload it whenever its file changes."""

    def __init__(self, path: Path, log: Log) -> None:
        self._path = path
        self._log = log
        self._version = self._current_version()
        self._students: ClassList | None = None
        self._read()

    @property
    def current(self) -> Roster:
        """Return the roster, reloaded if its file has changed. An unreadable file leaves the last roster."""
        if (version := self._current_version()) != self._version:
            self._version = version
            try:
                self._read()
                self._log(f"the roster now has {len(self._roster.entries)} names")
            except InputError as error:
                self._log(f"the roster stays as it was: {error}")
        return self._roster

    async def students(self, database: AsyncDatabase) -> ClassList:
        """Return the students on the roster. The first call after a change enrols them in the database."""
        roster = self.current
        if self._students is None:
            students = await database.read(partial(match_roster, roster))
            database.write(partial(enrol, roster))  # Not awaited, so that a full disk blocks no login.
            for ambiguity in students.ambiguities:
                self._log(f"not admitted: {ambiguity}")
            if roster is not self._roster:  # The file was reloaded during the await.
                return students
            self._students = students
        return self._students

    def _current_version(self) -> Hashable:
        return Policy().version(str(self._path))

    def _read(self) -> None:
        self._roster = read_roster(self._path)
        self._students = None
        for note in self._roster.notes:
            self._log(f"note: {note}")


class LoginThrottle:
    """Delay the replies to an IP address after wrong passwords from it.

    Each wrong password adds FAILURE_DELAY_SECONDS to the address's penalty, up to MAX_PENALTY_SECONDS.
    Correct passwords wait out the penalty too. Otherwise a guesser could treat a slow reply as a refusal, and
    not wait.
    """

    def __init__(self) -> None:
        self._penalty_ends: dict[str, float] = {}

    def delay(self, address: str, is_correct: bool, now: float) -> float:
        """Record a login attempt at the monotonic time `now`, and return the seconds to delay its reply."""
        self._penalty_ends = {other: then for other, then in self._penalty_ends.items() if then > now}
        penalty = self._penalty_ends.get(address, now) - now
        if is_correct:
            return penalty
        self._penalty_ends[address] = now + min(penalty + FAILURE_DELAY_SECONDS, MAX_PENALTY_SECONDS)
        return penalty + FAILURE_DELAY_SECONDS


class Authenticator:
    """Check names and passwords, for SSH and the browser alike."""

    def __init__(self, password: str | None, roster: RosterFile | None, database: AsyncDatabase) -> None:
        self.roster = roster
        self._password = password
        self._records = database
        self._throttle = LoginThrottle()

    @property
    def accepts_passwords(self) -> bool:
        """Return whether the class has passwords. If not, students log in with SSH keys alone."""
        return self.roster is not None or self._password is not None

    async def authenticate(self, name: str, password: str) -> Student | None:
        """Return the student who has this name and password, or None. Await `throttle` before replying.

        Without a roster, the class password is accepted with any name.
        """
        if self.roster is None:
            return Student.unproven(name) if _passwords_match(password, self._password) else None
        try:
            enrolment = (await self.roster.students(self._records)).find(name)
            passwords = await self._records.read(Database.passwords)
        except InputError:
            return None
        # Tablets capitalise the first letter and append a space. An issued password has neither.
        if enrolment is None or not _passwords_match(password.strip().lower(), passwords.get(enrolment.key)):
            return None
        return enrolment.student(passwords[enrolment.key])

    async def roster_names(self) -> dict[str, str] | None:
        """Return the names on the roster by student key, or None if the class has no roster."""
        if self.roster is None:
            return None
        return {
            key: student.name for key, student in (await self.roster.students(self._records)).students.items()
        }

    async def throttle(self, address: str, *, is_correct: bool) -> None:
        """Record a login attempt from an IP address, and sleep for the LoginThrottle's delay."""
        await asyncio.sleep(self._throttle.delay(address, is_correct, time.monotonic()))

    async def find_revoked(self, students: list[Student]) -> list[Student]:
        """Return those of the logged-in `students` who have left the roster or had their password reset."""
        if self.roster is None:
            return []
        # Read the roster even if nobody is connected, so that a removed student's password expires at once.
        names = (await self.roster.students(self._records)).students
        passwords = await self._records.read(Database.passwords) if students else {}
        return [
            student
            for student in students
            if student.key not in names or passwords.get(student.key) != student.password
        ]


def _passwords_match(given: str, password: str | None) -> bool:
    """Compare two passwords in constant time. Nothing matches a `password` of None."""
    return password is not None and hmac.compare_digest(given.encode(errors="replace"), password.encode())
