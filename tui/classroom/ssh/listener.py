"""Accept SSH connections, authenticate them, and route their channels to sessions or to SFTP."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from functools import partial

import asyncssh

from engine.errors import InputError
from tui.classroom.identity import Student
from tui.classroom.server.classroom import ActiveLogin, Classroom
from tui.classroom.server.session import MAX_BUFFERED_BYTES
from tui.classroom.ssh.channel import Process, run_channel
from tui.classroom.ssh.credentials import Credentials
from tui.classroom.ssh.sftp import FolderSFTP

MAX_CHANNELS = 10  # on one connection, as in OpenSSH's server
LOGIN_TIMEOUT_SECONDS = 120.0  # also how long a connection may stay open with nothing running


async def listen(classroom: Classroom, credentials: Credentials) -> asyncssh.SSHAcceptor:
    """Start the SSH server, and return its acceptor. SFTP is offered only in a class with a roster."""
    settings = classroom.settings
    max_pending = 2 * settings.max_students + 50  # A whole class may connect at once, from one address.
    return await asyncssh.listen(
        settings.host,
        settings.port,
        backlog=max_pending,
        reuse_address=True,
        server_factory=partial(ConnectionHandler, classroom),
        process_factory=partial(_run_process, classroom),
        sftp_factory=partial(_serve_files, classroom) if settings.roster else None,
        server_host_keys=[credentials.host_key],
        authorized_client_keys=credentials.keys,
        kbdint_auth=False,
        gss_host=None,
        login_timeout=LOGIN_TIMEOUT_SECONDS,
        max_startups=2 * max_pending,
        per_source_max_startups=max_pending,
        max_auth_tries=20,  # each key in a student's agent takes one
        max_sessions=MAX_CHANNELS,
        keepalive_interval=30,
        keepalive_count_max=3,
        agent_forwarding=False,
        x11_forwarding=False,
        line_editor=False,
        encoding=None,
        window=MAX_BUFFERED_BYTES,
    )


class ConnectionHandler(asyncssh.SSHServer):
    """Handle asyncssh's callbacks for one connection: check the login, and refuse everything but sessions."""

    def __init__(self, classroom: Classroom) -> None:
        self._classroom = classroom
        self._name: str | None = None
        self._failure = "the login was not completed"
        self._password_student: Student | None = None
        self._active_login: ActiveLogin | None = None
        self._session_count = 0
        self._close_at = 0.0
        self._timer: asyncio.TimerHandle | None = None

    @property
    def student(self) -> Student:
        """Return the student who has logged in."""
        assert self._active_login is not None
        return self._active_login.student

    @property
    def log_name(self) -> str:
        """Return the client's name and IP address, for the log."""
        name = self._active_login.student.name if self._active_login else self._name
        return f"{'someone' if name is None else self._classroom.log.quoted(name)} from {self._address}"

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        """Store the new connection and its IP address."""
        self._connection = conn
        self._address = str((conn.get_extra_info("peername") or ["an unknown address"])[0])

    def connection_lost(self, exc: Exception | None) -> None:
        """Unregister the login, or log why the client never logged in."""
        if self._timer:
            self._timer.cancel()
        if self._active_login is not None:
            self._classroom.active_logins.discard(self._active_login)
        elif isinstance(exc, asyncssh.DisconnectError) and "Login timeout" in exc.reason:
            self._refuse("the login timed out")
        elif self._name is not None and self._failure:
            self._refuse(self._failure)

    def _refuse(self, reason: str) -> bool:
        """Log a refusal, and return False, which asyncssh's callbacks use for no."""
        self._classroom.log(f"refused {self.log_name}: {reason}")
        return False

    def begin_auth(self, username: str) -> bool:
        """Store the user name, and return True to require authentication."""
        self._name = username
        return True

    def password_auth_supported(self) -> bool:
        """Return whether the class has passwords."""
        return self._classroom.authenticator.accepts_passwords

    async def validate_password(self, username: str, password: str) -> bool:
        """Return whether the password is correct, after the login throttle's delay."""
        authenticator = self._classroom.authenticator
        student = await authenticator.authenticate(username, password)
        if student is None:
            self._refuse("wrong name or password" if authenticator.roster else "wrong password")
            self._failure = ""
        await authenticator.throttle(self._address, is_correct=student is not None)
        self._password_student = student
        return student is not None

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        """Refuse the key. asyncssh calls this only for keys that are not in --authorized-keys."""
        self._failure = "the key is not in the list"
        return False

    def auth_completed(self) -> None:
        """Register the login, or disconnect if the student has too many."""
        student = self._password_student or Student.unproven(self._name or "")  # Keys imply no roster.
        try:
            self._active_login = self._classroom.register_login(student, self._connection.close)
        except InputError as error:
            self._failure = "too many connections"
            self._connection.disconnect(asyncssh.DISC_TOO_MANY_CONNECTIONS, str(error))
            return
        self._stay_open_for(LOGIN_TIMEOUT_SECONDS)
        self._close_if_unused()

    @contextlib.contextmanager
    def session_running(self) -> Iterator[None]:
        """Keep the connection open while a session runs on it. The session has its own idle timeout."""
        self._session_count += 1
        try:
            yield
        finally:
            self._session_count -= 1
            self._stay_open_for(LOGIN_TIMEOUT_SECONDS)

    def reset_idle_timer(self) -> None:
        """Keep the connection open for another idle timeout, after an SFTP operation."""
        self._stay_open_for(60 * self._classroom.settings.idle_minutes)

    def _stay_open_for(self, seconds: float) -> None:
        self._close_at = max(self._close_at, time.monotonic() + seconds)

    def _close_if_unused(self) -> None:
        """Close a connection that runs nothing, which would escape --max-students and the idle timeout."""
        remaining = LOGIN_TIMEOUT_SECONDS if self._session_count else self._close_at - time.monotonic()
        if remaining > 0:
            self._timer = asyncio.get_running_loop().call_later(remaining, self._close_if_unused)
        else:
            self._connection.disconnect(asyncssh.DISC_BY_APPLICATION, "Nothing was running.")

    def connection_requested(self, dest_host: str, dest_port: int, orig_host: str, orig_port: int) -> bool:
        """Refuse local port forwarding."""
        return self._refuse("forwarding")

    def server_requested(self, listen_host: str, listen_port: int) -> bool:
        """Refuse remote port forwarding."""
        return self._refuse("forwarding")

    def unix_connection_requested(self, dest_path: str) -> bool:
        """Refuse local forwarding to a Unix socket."""
        return self._refuse("forwarding")

    def unix_server_requested(self, listen_path: str) -> bool:
        """Refuse remote forwarding from a Unix socket."""
        return self._refuse("forwarding")


def _handler_of(channel: asyncssh.SSHServerChannel[bytes]) -> ConnectionHandler:
    owner = channel.get_extra_info("connection").get_owner()
    assert isinstance(owner, ConnectionHandler)
    return owner


async def _run_process(classroom: Classroom, process: Process) -> None:
    if process.is_closing():
        return
    handler = _handler_of(process.channel)
    with handler.session_running():
        await run_channel(process, classroom, handler.student, handler.log_name)


def _serve_files(classroom: Classroom, channel: asyncssh.SSHServerChannel[bytes]) -> FolderSFTP:
    handler = _handler_of(channel)
    handler.reset_idle_timer()
    return FolderSFTP(channel, classroom, handler.student, handler.log_name, handler.reset_idle_timer)
