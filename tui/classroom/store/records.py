"""The class's records: passwords, answers, attendance, and where each student left off."""

import contextlib
import json
import re
import secrets
import sqlite3
import time
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.errors import InputError
from tui.classroom.identity import Student, StudentId

FILE_NAME = "class.sqlite"
WAIT_SECONDS = 10.0  # for another process that is using the file

# Entry i takes a file from schema version i to i + 1. A released entry is never edited: add another.
MIGRATIONS = [
    [
        "CREATE TABLE passwords (student TEXT PRIMARY KEY, password TEXT NOT NULL)",
        """CREATE TABLE answers (
            student TEXT, proven INTEGER, lesson TEXT, question TEXT,
            name TEXT NOT NULL, answer TEXT NOT NULL, final INTEGER NOT NULL, time REAL NOT NULL,
            PRIMARY KEY (lesson, student, proven, question))""",
        """CREATE TABLE attendance (
            student TEXT, proven INTEGER, day TEXT,
            name TEXT NOT NULL, first REAL NOT NULL, last REAL NOT NULL, visits INTEGER NOT NULL,
            PRIMARY KEY (student, proven, day))""",
        """CREATE TABLE places (
            student TEXT, proven INTEGER, place TEXT NOT NULL, time REAL NOT NULL,
            PRIMARY KEY (student, proven))""",
    ]
]

_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that looks like another from the back of a room
PASSWORD_PATTERN = re.compile(rf"\b[{_LETTERS}]{{4}}(-[{_LETTERS}]{{4}}){{2}}\b", re.IGNORECASE)


def new_password() -> str:
    """A random password of about 59 bits: xxxx-xxxx-xxxx."""
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(3))


@dataclass(frozen=True)
class StoredAnswer:
    """One answer. The student's name is spelt as it was then, since their variant depended on that."""

    student: Student
    question: str
    answer: str


@dataclass(frozen=True)
class Attendance:
    """One student on one day. The times are in seconds since the epoch."""

    student: Student
    day: str
    first: float
    last: float
    visits: int


class Records:
    """The open file. Changes are made inside `transaction`, and are on the disk when that ends."""

    def __init__(self, state: Path, *, create: bool) -> None:
        self.path = state / FILE_NAME
        if not create and not self.path.exists():
            raise InputError(f"{state} holds no class's records. Give the --state of `eigenlab serve`.")
        with self.explaining_faults():
            if not self.path.exists():
                state.mkdir(0o700, parents=True, exist_ok=True)
                self.path.touch(0o600)
            self._db = sqlite3.connect(
                self.path, timeout=WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            # No write-ahead log, which would leave stored answers outside the one file that is copied.
            self._db.execute("PRAGMA synchronous = EXTRA")
            self._db.execute("PRAGMA fullfsync = ON")  # on macOS, a plain fsync may stop at the drive's cache
            if self._version() != len(MIGRATIONS):
                self._migrate()

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _migrate(self) -> None:
        with self.transaction():
            version = self._version()
            if version > len(MIGRATIONS):
                raise InputError(
                    f"{self.path} is from a newer eigenlab (schema {version}). Upgrade this one."
                )
            for statements in MIGRATIONS[version:]:
                for statement in statements:
                    self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def close(self) -> None:
        """Close the file."""
        self._db.close()

    @contextlib.contextmanager
    def explaining_faults(self) -> Iterator[None]:
        """Turn a fault of the file or the disk into an InputError for the teacher."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            reason = getattr(error, "strerror", None) or error
            remedy = "Check the disk's free space and the file's owner, or restore it from a copy."
            raise InputError(f"Cannot use {self.path}: {reason}. {remedy}") from None

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Store all the changes that are made inside, or none."""
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def passwords(self) -> dict[str, str]:
        """Every password that was issued, by the student's key."""
        return dict(self._db.execute("SELECT student, password FROM passwords"))

    def issue_passwords(self, keys: Iterable[str], *, replace: bool = False) -> None:
        """Give each of these students a password, unless they have one and it is not to be replaced."""
        self._db.executemany(
            f"INSERT OR {'REPLACE' if replace else 'IGNORE'} INTO passwords VALUES (?, ?)",
            [(key, new_password()) for key in keys],
        )

    def answers(self, student: Student, lesson: str) -> dict[str, str]:
        """A student's answers by id, to the lesson with this title."""
        query = "SELECT question, answer FROM answers WHERE lesson = ? AND student = ? AND proven = ?"
        return dict(self._db.execute(query, (_title(lesson), student.key, student.is_proven)))

    def add_answers(self, student: Student, lesson: str, answers: Mapping[str, str], *, final: bool) -> None:
        """Store answers by id. A `final` one, which the student is told the mark of, is never replaced.

        That holds even against another lesson file of the same title, such as the key's handout.
        """
        shared = (student.key, student.is_proven, _title(lesson))
        self._db.executemany(
            """INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?)
            ON CONFLICT (lesson, student, proven, question) DO UPDATE
            SET name = excluded.name, answer = excluded.answer, final = excluded.final, time = excluded.time
            WHERE NOT answers.final""",
            [(*shared, id, student.name, answer, final, time.time()) for id, answer in answers.items()],
        )

    def all_answers(self, lesson: str) -> list[StoredAnswer]:
        """Everybody's answers to the lesson with this title, the oldest first."""
        query = "SELECT name, student, proven, question, answer FROM answers WHERE lesson = ? ORDER BY time"
        return [
            StoredAnswer(Student(name, key, bool(proven)), question, answer)
            for name, key, proven, question, answer in self._db.execute(query, (_title(lesson),))
        ]

    def lessons(self) -> list[str]:
        """The titles of the lessons that have answers."""
        return [title for (title,) in self._db.execute("SELECT DISTINCT lesson FROM answers ORDER BY lesson")]

    def latest_lesson(self) -> str | None:
        """The title of the lesson that the newest answer is to, if there is one."""
        row = self._db.execute("SELECT lesson FROM answers ORDER BY time DESC LIMIT 1").fetchone()
        return str(row[0]) if row else None

    def note_presence(self, student: Student, when: float, *, is_new_visit: bool) -> None:
        """Record that the student was here at this time."""
        day = time.strftime("%Y-%m-%d", time.localtime(when))
        self._db.execute(
            """INSERT INTO attendance VALUES (?, ?, ?, ?, ?, ?, 1)
            ON CONFLICT (student, proven, day) DO UPDATE SET last = excluded.last, visits = visits + ?""",
            (student.key, student.is_proven, day, student.name, when, when, is_new_visit),
        )

    def attendance(self) -> list[Attendance]:
        """Each student's days, in order."""
        query = """SELECT name, student, proven, day, first, last, visits FROM attendance
            ORDER BY student, proven, day"""
        return [
            Attendance(Student(name, key, bool(proven)), *rest)
            for name, key, proven, *rest in self._db.execute(query)
        ]

    def set_place(self, student: StudentId, place: Any) -> None:
        """Keep where a student is, or with None, forget it."""
        if place is None:
            self._db.execute("DELETE FROM places WHERE student = ? AND proven = ?", student)
        else:
            row = (*student, json.dumps(place), time.time())
            self._db.execute("INSERT OR REPLACE INTO places VALUES (?, ?, ?, ?)", row)

    def places(self) -> dict[StudentId, Any]:
        """Where each student left off, the oldest first."""
        rows = self._db.execute("SELECT student, proven, place FROM places ORDER BY time")
        return {(key, bool(proven)): json.loads(place) for key, proven, place in rows}


def _title(lesson: str) -> str:
    return unicodedata.normalize("NFC", lesson)
