"""Where each student left off, kept through a restart of the server."""

from typing import Any

from tui.classroom.identity import Student, StudentId
from tui.classroom.store.async_database import AsyncDatabase
from tui.classroom.store.database import Database

MAX_REMEMBERED = 5_000  # names


class Places:
    """The places to offer to students who come back. A place is JSON that only a student's process reads."""

    def __init__(self, stored: dict[StudentId, Any], database: AsyncDatabase) -> None:
        self._left = stored  # the oldest first
        self._records = database
        self._changes: dict[StudentId, Any] = {}

    def left_at(self, student: Student) -> Any:
        """Where the student was cut off, or None."""
        return self._left.get(student.id)

    def note_move(self, student: Student, place: Any) -> None:
        """Note where a student is now. It is offered only if the server stops before they leave."""
        self._changes[student.id] = place

    def remember(self, student: Student, place: Any) -> None:
        """Keep the place of a student who was cut off."""
        self._left.pop(student.id, None)
        self._left[student.id] = self._changes[student.id] = place
        if len(self._left) > MAX_REMEMBERED:
            oldest = next(iter(self._left))
            del self._left[oldest]
            self._changes[oldest] = None

    def forget(self, student: Student, offered: Any) -> None:
        """Drop the place that was offered to a student who has now quit, unless a newer one replaced it."""
        if self.left_at(student) is offered:
            self._left.pop(student.id, None)
        self._changes[student.id] = self.left_at(student)

    def store_changes(self) -> None:
        """Write what has changed since the last call."""
        changes = self._changes
        self._changes = {}

        def store(database: Database) -> None:
            for student, place in changes.items():
                database.set_place(student, place)

        if changes:
            self._records.write(store)
