"""The browsers that have logged in, each known by the random token in its cookie."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from engine.errors import InputError
from tui.classroom.identity import Student
from tui.classroom.server.classroom import MAX_LOGINS_PER_STUDENT, Classroom
from tui.classroom.web.browser_app import BrowserApp

MAX_OWN_REQUESTS = 12  # at once, on one login: its socket, and transfers of files
SPARE_LOGINS = 1_000  # beyond one for each place in the class
SHORTEST_LIFE_SECONDS = 120.0


class BrowserLogin:
    """One browser's login, and the one app that it may run."""

    def __init__(
        self, classroom: Classroom, student: Student, log_name: str, end: Callable[[], None]
    ) -> None:
        self.id = secrets.token_urlsafe(8)  # for the page to name this login by; it proves nothing
        self.student = student
        self.log_name = log_name
        self.active_login = classroom.register_login(student, end)
        self.app: BrowserApp | None = None  # the latest, even if it has ended
        self.last_used = time.monotonic()
        self._classroom = classroom
        self._requests: set[asyncio.Task[Any] | None] = set()

    @property
    def has_ended(self) -> bool:
        """Whether it was logged out, or revoked by the classroom."""
        return self.active_login not in self._classroom.active_logins

    @property
    def runs_app(self) -> bool:
        """Whether its app is running."""
        return self.app is not None and self.app.farewell is None

    @property
    def is_in_use(self) -> bool:
        """Whether it runs an app, or waits for an answer to a request."""
        return self.runs_app or bool(self._requests)

    def running_app(self, columns: int, rows: int) -> BrowserApp:
        """The app that is running, or else a new one of this size."""
        if self.app is None or not self.runs_app:
            self.app = BrowserApp(self._classroom, self.student, self.log_name, self, columns, rows)
            self.app.task.add_done_callback(lambda _: self._note_use())
        return self.app

    @contextlib.contextmanager
    def requesting(self) -> Iterator[None]:
        """Count a request while it is answered, or refuse it if there are too many."""
        if len(self._requests) >= MAX_OWN_REQUESTS:
            raise InputError("Too many requests at once. Wait for the others to finish.")
        task = asyncio.current_task()
        self._requests.add(task)
        try:
            yield
        finally:
            self._requests.discard(task)
            self._note_use()

    def _note_use(self) -> None:
        self.last_used = time.monotonic()


class BrowserLogins:
    """The logins by token. They are held in memory alone, so a restart asks for the password again."""

    def __init__(self, classroom: Classroom) -> None:
        self._classroom = classroom
        self._logins: dict[str, BrowserLogin] = {}

    def add(self, student: Student, log_name: str) -> str:
        """Admit a student who has given the right password, and return the token for their cookie."""
        self._make_room(student)
        token = secrets.token_urlsafe(32)
        end = partial(self.end, token, "Your login has been revoked. Log in again.", "login revoked")
        self._logins[token] = BrowserLogin(self._classroom, student, log_name, end)
        return token

    def find(self, token: str) -> BrowserLogin | None:
        """The login with this token, if it still holds."""
        self._end_if_unused(token)
        login = self._logins.get(token)
        return login if login and not login.has_ended else None

    def end(self, token: str, message: str, reason: str) -> None:
        """End a login and its app, with a message for the student and a reason for the log."""
        if login := self._logins.pop(token, None):
            self._classroom.active_logins.discard(login.active_login)
            if login.app:
                login.app.log_out(message, reason)

    def _end_if_unused(self, token: str) -> None:
        life = max(60 * self._classroom.settings.idle_minutes, SHORTEST_LIFE_SECONDS)
        login = self._logins.get(token)
        if login and not login.is_in_use and time.monotonic() > login.last_used + life:
            self.end(token, "", "idle")

    def _make_room(self, student: Student) -> None:
        """End an old login rather than refuse a new one: a closed browser never says that it has gone."""
        classroom = self._classroom
        for token in list(self._logins):
            self._end_if_unused(token)
        if student.is_proven:
            rivals = [token for token, login in self._logins.items() if login.student.id == student.id]
            held = sum(active_login.student.id == student.id for active_login in classroom.active_logins)
            # Half are left for ssh, which cannot replace a cookie.
            is_full = held >= MAX_LOGINS_PER_STUDENT or len(rivals) >= MAX_LOGINS_PER_STUDENT // 2
        else:
            rivals = [token for token, login in self._logins.items() if not login.runs_app]
            is_full = len(self._logins) >= classroom.settings.max_students + SPARE_LOGINS
        if is_full and rivals:
            oldest = min(rivals, key=lambda token: self._logins[token].runs_app)  # the first among equals
            self.end(
                oldest, "You have logged in on too many other browsers since.", "replaced by a new login"
            )
