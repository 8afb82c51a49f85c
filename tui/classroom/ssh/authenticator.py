"""One SSH connection: who may come in, and the requests that are refused."""

import asyncio
import contextlib
import time
from collections.abc import Iterator

import asyncssh

from engine.errors import InputError
from tui.classroom.identity import Student
from tui.classroom.server.classroom import ActiveLogin, Classroom

LOGIN_SECONDS = 120.0  # also how long a connection may stay without running anything


class ConnectionHandler(asyncssh.SSHServer):
    """asyncssh's callbacks for one connection: it checks the login, and allows nothing but sessions."""

    def __init__(self, classroom: Classroom) -> None:
        self._classroom = classroom
        self._name: str | None = None
        self._failure = "the login was not completed"
        self._with_password: Student | None = None
        self._active_login: ActiveLogin | None = None
        self._running = 0  # apps and commands
        self._unused_at = 0.0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def student(self) -> Student:
        """Who has logged in."""
        assert self._active_login is not None
        return self._active_login.student

    @property
    def log_name(self) -> str:
        """The name and address, for the log."""
        name = self._active_login.student.name if self._active_login else self._name
        return f"{'someone' if name is None else self._classroom.log.quoted(name)} from {self._address}"

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        """Note the new connection."""
        self._connection = conn
        self._address = str((conn.get_extra_info("peername") or ["an unknown address"])[0])

    def connection_lost(self, exc: Exception | None) -> None:
        """Forget the connection, and log a login that failed."""
        if self._timer:
            self._timer.cancel()
        if self._active_login is not None:
            self._classroom.active_logins.discard(self._active_login)
        elif isinstance(exc, asyncssh.DisconnectError) and "Login timeout" in exc.reason:
            self._refuse("the login timed out")
        elif self._name is not None and self._failure:
            self._refuse(self._failure)

    def _refuse(self, what: str) -> bool:
        self._classroom.log(f"refused {self.log_name}: {what}")
        return False

    def begin_auth(self, username: str) -> bool:
        """Note the name, and require a login."""
        self._name = username
        return True

    def password_auth_supported(self) -> bool:
        """Whether the class has passwords."""
        return self._classroom.authenticator.accepts_passwords

    async def validate_password(self, username: str, password: str) -> bool:
        """Whether the password is right, after the throttle's delay."""
        authenticator = self._classroom.authenticator
        student = await authenticator.authenticate(username, password)
        if student is None:
            self._refuse("wrong name or password" if authenticator.roster else "wrong password")
            self._failure = ""
        await authenticator.throttle(self._address, is_correct=student is not None)
        self._with_password = student
        return student is not None

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        """Refuse the key: only those that are not listed come here. The client's next key may be."""
        self._failure = "the key is not in the list"
        return False

    def auth_completed(self) -> None:
        """Admit the student, unless they have too many connections."""
        student = self._with_password or Student.unproven(self._name or "")  # a roster allows no keys
        try:
            self._active_login = self._classroom.register_login(student, self._connection.close)
        except InputError as error:
            self._failure = "too many connections"
            self._connection.disconnect(asyncssh.DISC_TOO_MANY_CONNECTIONS, str(error))
            return
        self._stay_open_for(LOGIN_SECONDS)
        self._close_if_unused()

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        """Keep the connection open for an app or a command, which has its own idle time."""
        self._running += 1
        try:
            yield
        finally:
            self._running -= 1
            self._stay_open_for(LOGIN_SECONDS)

    def note_file_activity(self) -> None:
        """Keep the connection open for as long as an idle student may stay."""
        self._stay_open_for(60 * self._classroom.settings.idle_minutes)

    def _stay_open_for(self, seconds: float) -> None:
        self._unused_at = max(self._unused_at, time.monotonic() + seconds)

    def _close_if_unused(self) -> None:
        """Close a connection that does nothing: it would escape both --max-students and the idle time."""
        left = LOGIN_SECONDS if self._running else self._unused_at - time.monotonic()
        if left > 0:
            self._timer = asyncio.get_running_loop().call_later(left, self._close_if_unused)
        else:
            self._connection.disconnect(asyncssh.DISC_BY_APPLICATION, "Nothing was running.")

    def connection_requested(self, dest_host: str, dest_port: int, orig_host: str, orig_port: int) -> bool:
        """Refuse to forward."""
        return self._refuse("forwarding")

    def server_requested(self, listen_host: str, listen_port: int) -> bool:
        """Refuse to forward."""
        return self._refuse("forwarding")

    def unix_connection_requested(self, dest_path: str) -> bool:
        """Refuse to forward."""
        return self._refuse("forwarding")

    def unix_server_requested(self, listen_path: str) -> bool:
        """Refuse to forward."""
        return self._refuse("forwarding")
