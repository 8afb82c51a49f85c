"""Track the browsers that have logged in, each by the random token in its cookie."""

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

MAX_REQUESTS_PER_LOGIN = 12  # at once: its WebSocket and its file transfers
SPARE_LOGINS = 1_000  # allowed in addition to --max-students
MIN_IDLE_TIMEOUT_SECONDS = 120.0


class BrowserLogin:
    """Hold one browser's login, and the one app that it may run. The callback `end` logs it out."""

    def __init__(
        self, classroom: Classroom, student: Student, log_name: str, end: Callable[[], None]
    ) -> None:
        self.id = secrets.token_urlsafe(8)  # lets a page name this login; it is not a credential
        self.student = student
        self.log_name = log_name
        self.active_login = classroom.register_login(student, end)
        self.app: BrowserApp | None = None  # the latest, even if it has ended
        self.last_used = time.monotonic()
        self._classroom = classroom
        self._requests: set[asyncio.Task[Any] | None] = set()

    @property
    def has_ended(self) -> bool:
        """Return whether the login has been logged out, has expired or has been revoked."""
        return self.active_login not in self._classroom.active_logins

    @property
    def runs_app(self) -> bool:
        """Return whether the login's app is running."""
        return self.app is not None and self.app.end_notice is None

    @property
    def is_in_use(self) -> bool:
        """Return whether the login has a running app or a request in progress."""
        return self.runs_app or bool(self._requests)

    def get_or_start_app(self, columns: int, rows: int) -> BrowserApp:
        """Return the running app, or start a new one with a terminal of this size."""
        if self.app is None or not self.runs_app:
            self.app = BrowserApp(self._classroom, self.student, self.log_name, self, columns, rows)
            self.app.task.add_done_callback(lambda _: self._touch())
        return self.app

    @contextlib.contextmanager
    def tracking_request(self) -> Iterator[None]:
        """Count a request until the block ends, or raise InputError if too many are in progress."""
        if len(self._requests) >= MAX_REQUESTS_PER_LOGIN:
            raise InputError("Too many requests at once. Wait for the others to finish.")
        task = asyncio.current_task()
        self._requests.add(task)
        try:
            yield
        finally:
            self._requests.discard(task)
            self._touch()

    def _touch(self) -> None:
        self.last_used = time.monotonic()


class BrowserLogins:
    """Hold the logins by token. They are only in memory, so after a restart everyone logs in again."""

    def __init__(self, classroom: Classroom) -> None:
        self._classroom = classroom
        self._logins: dict[str, BrowserLogin] = {}

    def add(self, student: Student, log_name: str) -> str:
        """Log in an authenticated student, and return the token for their cookie."""
        self._evict_for(student)
        token = secrets.token_urlsafe(32)
        end = partial(self.end, token, "Your login has been revoked. Log in again.", "login revoked")
        self._logins[token] = BrowserLogin(self._classroom, student, log_name, end)
        return token

    def find(self, token: str) -> BrowserLogin | None:
        """Return the login that has this token, or None if it is unknown, expired or revoked."""
        self._expire_if_idle(token)
        login = self._logins.get(token)
        return login if login and not login.has_ended else None

    def end(self, token: str, message: str, reason: str) -> None:
        """End a login and its app, with a message for the student and a reason for the log."""
        if login := self._logins.pop(token, None):
            self._classroom.active_logins.discard(login.active_login)
            if login.app:
                login.app.log_out(message, reason)

    def _expire_if_idle(self, token: str) -> None:
        timeout = max(60 * self._classroom.settings.idle_minutes, MIN_IDLE_TIMEOUT_SECONDS)
        login = self._logins.get(token)
        if login and not login.is_in_use and time.monotonic() > login.last_used + timeout:
            self.end(token, "", "idle")

    def _evict_for(self, student: Student) -> None:
        """End an old login if a new one for `student` would pass a limit. Closed browsers never log out."""
        classroom = self._classroom
        for token in list(self._logins):
            self._expire_if_idle(token)
        if student.is_proven:
            candidates = [token for token, login in self._logins.items() if login.student.id == student.id]
            login_count = sum(
                active_login.student.id == student.id for active_login in classroom.active_logins
            )
            # Half of the logins are reserved for SSH, since an SSH login cannot evict a browser's.
            is_full = login_count >= MAX_LOGINS_PER_STUDENT or len(candidates) >= MAX_LOGINS_PER_STUDENT // 2
        else:
            candidates = [token for token, login in self._logins.items() if not login.runs_app]
            is_full = len(self._logins) >= classroom.settings.max_students + SPARE_LOGINS
        if is_full and candidates:
            oldest = min(
                candidates, key=lambda token: self._logins[token].runs_app
            )  # the oldest without an app
            self.end(
                oldest, "You have logged in on too many other browsers since.", "replaced by a new login"
            )
