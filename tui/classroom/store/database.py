"""Read and write the class's SQLite file: passwords, enrolments, answers, attendance and resume points.

A `lesson` argument is a lesson's title. The names of tables and columns are a stored format: `places` holds
the resume points.
"""

import contextlib
import json
import re
import secrets
import sqlite3
import time
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from engine.errors import InputError
from tui.classroom.identity import Enrolment, Student, StudentId
from tui.lessons.history import EVENTS, Answer, Event

FILE_NAME = "class.sqlite"
BUSY_TIMEOUT_SECONDS = 10.0  # for another process that is using the file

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
    ],
    [
        # A row is an Event of history.py. `student` is null for one that concerns the whole class, `name` is
        # the student's at that time, and `details` holds the remaining fields as JSON.
        """CREATE TABLE events (
            number INTEGER PRIMARY KEY, lesson TEXT NOT NULL, student TEXT, proven INTEGER, name TEXT,
            kind TEXT NOT NULL, question TEXT NOT NULL, time REAL NOT NULL,
            answer TEXT, details TEXT NOT NULL)""",
        "CREATE INDEX events_of_student ON events (lesson, student)",
        """INSERT INTO events (lesson, student, proven, name, kind, question, time, answer, details)
            SELECT lesson, student, proven, name, 'answer', question, time, answer,
                CASE WHEN final THEN '{"is_final": true}' ELSE '{}' END
            FROM answers ORDER BY time""",
        # Whoever gave a final answer was shown the right one.
        """INSERT INTO events (lesson, student, proven, name, kind, question, time, details)
            SELECT lesson, student, proven, name, 'told', question, time, '{}' FROM answers WHERE final""",
        "DROP TABLE answers",
        """CREATE TABLE drafts (
            student TEXT, proven INTEGER, lesson TEXT, file TEXT, question TEXT, text TEXT NOT NULL,
            PRIMARY KEY (student, proven, lesson, file, question))""",
        """CREATE TABLE enrolments (
            student TEXT PRIMARY KEY, name TEXT NOT NULL, variant_name TEXT NOT NULL,
            identifiers TEXT NOT NULL)""",
        """CREATE TABLE sheets (
            student TEXT, proven INTEGER, lesson TEXT, sheet TEXT NOT NULL, time REAL NOT NULL,
            PRIMARY KEY (student, proven, lesson))""",
    ],
]

_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # without those that look alike on a projector
PASSWORD_PATTERN = re.compile(rf"\b[{_LETTERS}]{{4}}(-[{_LETTERS}]{{4}}){{2}}\b", re.IGNORECASE)


def new_password() -> str:
    """Return a random password of about 59 bits, in the form xxxx-xxxx-xxxx."""
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(4)) for _ in range(3))


@dataclass(frozen=True)
class Attendance:
    """Record one student's visits on one day. `first` and `last` are in seconds since the epoch."""

    student: Student
    day: str
    first: float
    last: float
    visits: int


class Database:
    """Wrap the open SQLite file. Make changes inside `transaction`; they are on the disk when it ends."""

    def __init__(self, state: Path, *, create: bool) -> None:
        """Open the database in the `state` folder, and migrate it. Without `create`, it must exist."""
        self.path = state / FILE_NAME
        if not create and not self.path.exists():
            raise InputError(f"{state} holds no class's records. Give the --state of `eigenlab serve`.")
        with self.explaining_errors():
            if not self.path.exists():
                state.mkdir(0o700, parents=True, exist_ok=True)
                self.path.touch(0o600)
            self._db = sqlite3.connect(
                self.path, timeout=BUSY_TIMEOUT_SECONDS, isolation_level=None, check_same_thread=False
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
    def explaining_errors(self) -> Iterator[None]:
        """Turn an error of SQLite or of the disk into an InputError for the teacher."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            reason = getattr(error, "strerror", None) or error
            remedy = "Check the disk's free space and the file's owner, or restore it from a copy."
            raise InputError(f"Cannot use {self.path}: {reason}. {remedy}") from None

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        """Commit all the changes made in the block, or roll them all back if it raises."""
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def passwords(self) -> dict[str, str]:
        """Return every issued password, by student key."""
        return dict(self._db.execute("SELECT student, password FROM passwords"))

    def issue_passwords(self, keys: Iterable[str], *, replace: bool = False) -> None:
        """Give a password to each student key that has none. With `replace`, give each a new password."""
        self._db.executemany(
            f"INSERT OR {'REPLACE' if replace else 'IGNORE'} INTO passwords VALUES (?, ?)",
            [(key, new_password()) for key in keys],
        )

    def enrolments(self) -> list[Enrolment]:
        """Return every student who has been on a roster."""
        rows = self._db.execute("SELECT variant_name, name, identifiers FROM enrolments ORDER BY student")
        return [Enrolment(variant_name, name, tuple(json.loads(ids))) for variant_name, name, ids in rows]

    def set_enrolments(self, students: Iterable[Enrolment]) -> None:
        """Add these students, or bring their names and identifiers up to date."""
        self._db.executemany(
            "INSERT OR REPLACE INTO enrolments VALUES (?, ?, ?, ?)",
            [
                (student.key, student.name, student.variant_name, json.dumps(student.identifiers))
                for student in students
            ],
        )

    def sheets(self, student: Student, since: float = 0) -> list[str]:
        """Return the marked sheets, as JSON, that a student was given since that time, the newest first."""
        query = "SELECT sheet FROM sheets WHERE student = ? AND proven = ? AND time >= ? ORDER BY time DESC"
        return [sheet for (sheet,) in self._db.execute(query, (*student.id, since))]

    def set_sheet(self, student: Student, lesson: str, sheet: str) -> None:
        """Store a student's marked sheet (JSON) for the lesson with this title, replacing any earlier one."""
        row = (*student.id, _normalise_title(lesson), sheet, time.time())
        self._db.execute("INSERT OR REPLACE INTO sheets VALUES (?, ?, ?, ?, ?)", row)

    def add_events(self, lesson: str, student: Student | None, events: Sequence[Event]) -> None:
        """Append a student's events to the lesson with this title, stamped with the current time.

        If `student` is None, the events concern the whole class.
        """
        student_columns = (*student.id, student.name) if student else (None, None, None)
        for event in events:
            details = event.model_dump(mode="json", exclude_defaults=True, exclude={"kind", "id", "time"})
            row = (
                _normalise_title(lesson),
                *student_columns,
                event.kind,
                event.id,
                time.time(),
                details.pop("text", None),
            )
            self._db.execute(
                "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)", (*row, json.dumps(details))
            )

    def history(self, student: Student, lesson: str) -> list[Event]:
        """Return a student's events and the whole class's in the lesson with this title, oldest first."""
        rows = self._events(lesson, "(student IS NULL OR (student = ? AND proven = ?))", *student.id)
        return [event for _, event in rows]

    def histories(self, lesson: str) -> list[tuple[Student, list[Event]]]:
        """Return each student who has answered this lesson, under their latest name, with their `history`."""
        class_events: list[Event] = []
        histories: dict[StudentId, list[Event]] = {}
        answered: dict[StudentId, Student] = {}
        for student, event in self._events(lesson, "1"):
            if student is None:
                for history in (class_events, *histories.values()):
                    history.append(event)
                continue
            histories.setdefault(student.id, list(class_events)).append(event)
            if isinstance(event, Answer):
                answered[student.id] = student
        return [(student, histories[id]) for id, student in sorted(answered.items())]

    def _events(self, lesson: str, condition: str, *values: Any) -> list[tuple[Student | None, Event]]:
        """Return a lesson's events that meet an SQL `condition`, each with its student or None."""
        query = f"""SELECT student, proven, name, kind, question, time, answer, details FROM events
            WHERE lesson = ? AND {condition} ORDER BY number"""
        students, entries = [], []
        for key, proven, name, kind, id, when, text, details in self._db.execute(
            query, (_normalise_title(lesson), *values)
        ):
            students.append(None if key is None else Student(name, key, bool(proven)))
            entries.append(
                {"kind": kind, "id": id, "time": when, "student": name, "text": text} | json.loads(details)
            )
        return list(zip(students, EVENTS.validate_python(entries), strict=True))

    def event_count(self) -> int:
        """Return the number of events, which changes whenever any history does."""
        return int(self._db.execute("SELECT coalesce(max(number), 0) FROM events").fetchone()[0])

    def lessons(self) -> list[str]:
        """Return the titles of the lessons that have answers."""
        query = "SELECT DISTINCT lesson FROM events WHERE kind = 'answer' ORDER BY lesson"
        return [title for (title,) in self._db.execute(query)]

    def latest_lesson(self) -> tuple[str, str] | None:
        """Return the title and file name of the lesson that was answered last, or None if there is none."""
        query = "SELECT lesson, details FROM events WHERE kind = 'answer' ORDER BY number DESC LIMIT 1"
        row = self._db.execute(query).fetchone()
        return (row[0], json.loads(row[1]).get("version", {}).get("file", "")) if row else None

    def drafts(self, student: Student, lesson: str, file: str) -> dict[str, str]:
        """Return a student's drafts (answers typed but not sent) in one lesson file, by question id."""
        query = (
            "SELECT question, text FROM drafts WHERE student = ? AND proven = ? AND lesson = ? AND file = ?"
        )
        return dict(self._db.execute(query, (*student.id, _normalise_title(lesson), file)))

    def set_draft(self, student: Student, lesson: str, file: str, id: str, text: str) -> None:
        """Store a student's unsent answer to the question `id`, or delete it if `text` is empty."""
        key = (*student.id, _normalise_title(lesson), file, id)
        if text:
            self._db.execute("INSERT OR REPLACE INTO drafts VALUES (?, ?, ?, ?, ?, ?)", (*key, text))
        else:
            self._db.execute(
                "DELETE FROM drafts WHERE (student, proven, lesson, file, question) = (?, ?, ?, ?, ?)", key
            )

    def record_attendance(self, student: Student, when: float, *, is_new_visit: bool) -> None:
        """Record that the student was connected at the time `when`. `is_new_visit` also counts a visit."""
        day = time.strftime("%Y-%m-%d", time.localtime(when))
        self._db.execute(
            """INSERT INTO attendance VALUES (?, ?, ?, ?, ?, ?, 1)
            ON CONFLICT (student, proven, day) DO UPDATE SET last = excluded.last, visits = visits + ?""",
            (student.key, student.is_proven, day, student.name, when, when, is_new_visit),
        )

    def attendance(self) -> list[Attendance]:
        """Return a record for each student and day, ordered by student and then by day."""
        query = """SELECT name, student, proven, day, first, last, visits FROM attendance
            ORDER BY student, proven, day"""
        return [
            Attendance(Student(name, key, bool(proven)), *rest)
            for name, key, proven, *rest in self._db.execute(query)
        ]

    def set_resume_point(self, student: StudentId, resume_point: Any) -> None:
        """Store where a student left off, as JSON, or delete that if `resume_point` is None."""
        if resume_point is None:
            self._db.execute("DELETE FROM places WHERE student = ? AND proven = ?", student)
        else:
            row = (*student, json.dumps(resume_point), time.time())
            self._db.execute("INSERT OR REPLACE INTO places VALUES (?, ?, ?, ?)", row)

    def resume_points(self) -> dict[StudentId, Any]:
        """Return where each student left off, oldest first."""
        rows = self._db.execute("SELECT student, proven, place FROM places ORDER BY time")
        return {(key, bool(proven)): json.loads(resume_point) for key, proven, resume_point in rows}


def _normalise_title(lesson: str) -> str:
    return unicodedata.normalize("NFC", lesson)
