"""Who may come in: anyone with the class's password, or with a roster, each student with their own."""

import asyncio
import hmac
import time
from collections.abc import Hashable
from pathlib import Path

from engine.errors import InputError
from tui.classroom.identity import Student, matching_key
from tui.classroom.roster import read_roster
from tui.classroom.server.log import Log
from tui.classroom.server.throttles import LoginThrottle
from tui.classroom.store.records import Records
from tui.classroom.store.writer import RecordsWriter
from tui.core.policy import Policy


class RosterFile:
    """The roster, which is read again whenever its file has changed."""

    def __init__(self, path: Path, log: Log) -> None:
        self._path = path
        self._log = log
        self._version = self._current_version()
        self._read()

    @property
    def names(self) -> dict[str, str]:
        """The names by their key. While the file cannot be read, they stay as they were."""
        if (version := self._current_version()) != self._version:
            self._version = version
            try:
                self._read()
                self._log(f"the roster now has {len(self._names)} names")
            except InputError as error:
                self._log(f"the roster stays as it was: {error}")
        return self._names

    def _current_version(self) -> Hashable:
        return Policy().version(str(self._path))

    def _read(self) -> None:
        roster = read_roster(self._path)
        self._names = roster.names
        for note in roster.notes:
            self._log(f"note: {note}")


class Logins:
    """Checks passwords, for SSH and the browser alike."""

    def __init__(self, password: str | None, roster: RosterFile | None, records: RecordsWriter) -> None:
        self.roster = roster
        self._password = password
        self._records = records
        self._throttle = LoginThrottle()

    @property
    def takes_passwords(self) -> bool:
        """Whether anyone can log in with a password, and not only with a key."""
        return self.roster is not None or self._password is not None

    async def student_for(self, name: str, password: str) -> Student | None:
        """The student whom this name and password prove or admit, if any. Call `pause` before answering."""
        if self.roster is None:
            return Student.unproven(name) if _is_same(password, self._password) else None
        key = matching_key(name)
        try:
            own = (await self._records.read(Records.passwords)).get(key)
        except InputError:
            return None
        listed = self.roster.names.get(key)
        # Tablets put a capital first and a space last, and an issued password has neither.
        if listed is None or own is None or not _is_same(password.strip().lower(), own):
            return None
        return Student.on_roster(listed, own)

    async def pause(self, address: str, *, is_right: bool) -> None:
        """Wait as long as the wrong passwords from this address require."""
        await asyncio.sleep(self._throttle.delay(address, is_right, time.monotonic()))

    async def shut_out(self, students: list[Student]) -> list[Student]:
        """Those of the students whose name has left the roster, or whose password was reset since."""
        if self.roster is None or not students:
            return []
        passwords = await self._records.read(Records.passwords)
        names = self.roster.names
        return [one for one in students if one.key not in names or passwords.get(one.key) != one.password]


def _is_same(given: str, password: str | None) -> bool:
    return password is not None and hmac.compare_digest(given.encode(errors="replace"), password.encode())
