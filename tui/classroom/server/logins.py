"""Who may come in: anyone with the class's password, or with a roster, each student with their own."""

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
from tui.classroom.server.throttles import LoginThrottle
from tui.classroom.store.async_database import AsyncDatabase
from tui.classroom.store.database import Database
from tui.core.policy import Policy


class RosterFile:
    """The roster, which is read again whenever its file has changed."""

    def __init__(self, path: Path, log: Log) -> None:
        self._path = path
        self._log = log
        self._version = self._current_version()
        self._students: ClassList | None = None
        self._read()

    @property
    def current(self) -> Roster:
        """The roster in the file. While the file cannot be read, it stays as it was."""
        if (version := self._current_version()) != self._version:
            self._version = version
            try:
                self._read()
                self._log(f"the roster now has {len(self._roster.entries)} names")
            except InputError as error:
                self._log(f"the roster stays as it was: {error}")
        return self._roster

    async def students(self, database: AsyncDatabase) -> ClassList:
        """Return the students on the roster, who are enrolled when it is first used after a change."""
        roster = self.current
        if self._students is None:
            students = await database.read(partial(match_roster, roster))
            database.write(partial(enrol, roster))  # not awaited, so that a full disk shuts nobody out
            for doubt in students.ambiguities:
                self._log(f"not admitted: {doubt}")
            if roster is not self._roster:  # it was read again meanwhile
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


class Logins:
    """Checks passwords, for SSH and the browser alike."""

    def __init__(self, password: str | None, roster: RosterFile | None, database: AsyncDatabase) -> None:
        self.roster = roster
        self._password = password
        self._records = database
        self._throttle = LoginThrottle()

    @property
    def takes_passwords(self) -> bool:
        """Whether anyone can log in with a password, and not only with a key."""
        return self.roster is not None or self._password is not None

    async def student_for(self, name: str, password: str) -> Student | None:
        """The student whom this name and password prove or admit, if any. Call `pause` before answering."""
        if self.roster is None:
            return Student.unproven(name) if _is_same(password, self._password) else None
        try:
            listed = (await self.roster.students(self._records)).find(name)
            passwords = await self._records.read(Database.passwords)
        except InputError:
            return None
        # Tablets put a capital first and a space last, and an issued password has neither.
        if listed is None or not _is_same(password.strip().lower(), passwords.get(listed.key)):
            return None
        return listed.student(passwords[listed.key])

    async def names(self) -> dict[str, str] | None:
        """Return the names on the roster by their key, or None if the class has no roster."""
        if self.roster is None:
            return None
        return {key: one.name for key, one in (await self.roster.students(self._records)).students.items()}

    async def pause(self, address: str, *, is_right: bool) -> None:
        """Wait as long as the wrong passwords from this address require."""
        await asyncio.sleep(self._throttle.delay(address, is_right, time.monotonic()))

    async def shut_out(self, students: list[Student]) -> list[Student]:
        """Return the students whose name has left the roster, or whose password was reset since."""
        if self.roster is None:
            return []
        # Read even with nobody connected, so that a removed student's password ends at once.
        names = (await self.roster.students(self._records)).students
        passwords = await self._records.read(Database.passwords) if students else {}
        return [one for one in students if one.key not in names or passwords.get(one.key) != one.password]


def _is_same(given: str, password: str | None) -> bool:
    return password is not None and hmac.compare_digest(given.encode(errors="replace"), password.encode())
