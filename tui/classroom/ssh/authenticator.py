"""One SSH connection: who may come in, and the requests that are refused."""

import asyncio
import hmac
import time

import asyncssh

from tui.classroom.ssh.classroom import Classroom
from tui.classroom.ssh.student_connection import StudentConnection

LOGIN_SECONDS = 120.0  # also how long a connection may stay without running anything
WRONG_PAUSE = 1.0
LONGEST_HOLD = 5.0


class LoginThrottle:
    """Each wrong password holds up its address's next answers a little, but never for long.

    Right answers wait too, or a guesser would take silence for a no and not wait at all.
    """

    def __init__(self) -> None:
        self._free_at: dict[str, float] = {}

    def delay(self, address: str, right: bool, now: float) -> float:
        """The seconds to wait before answering a password from this address."""
        self._free_at = {other: then for other, then in self._free_at.items() if then > now}
        hold = self._free_at.get(address, now) - now
        if right:
            return hold
        self._free_at[address] = now + min(hold + WRONG_PAUSE, LONGEST_HOLD)
        return hold + WRONG_PAUSE


class Authenticator(asyncssh.SSHServer):
    """asyncssh's callbacks for one connection: it checks the login, and allows nothing but sessions."""

    def __init__(self, classroom: Classroom, password: str | None, throttle: LoginThrottle) -> None:
        self._classroom = classroom
        self._password = password
        self._throttle = throttle
        self._name: str | None = None
        self._failure = "the login was not completed"
        self._admitted = False
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        """Note the new connection."""
        self._connection = conn
        self._address = str((conn.get_extra_info("peername") or ["an unknown address"])[0])
        self._classroom.connections.add(conn)

    def connection_lost(self, exc: Exception | None) -> None:
        """Forget the connection, and log a login that failed."""
        self._classroom.connections.discard(self._connection)
        if self._timer:
            self._timer.cancel()
        if self._admitted:
            return
        if isinstance(exc, asyncssh.DisconnectError) and "Login timeout" in exc.reason:
            self._refuse("the login timed out")
        elif self._name is not None and self._failure:
            self._refuse(self._failure)

    @property
    def _who(self) -> str:
        name = "someone" if self._name is None else self._classroom.log.quoted(self._name)
        return f"{name} from {self._address}"

    def _refuse(self, what: str) -> bool:
        self._classroom.log(f"refused {self._who}: {what}")
        return False

    def begin_auth(self, username: str) -> bool:
        """Note the name, and require a login."""
        self._name = username
        return True

    def password_auth_supported(self) -> bool:
        """Whether the class has a password."""
        return self._password is not None

    async def validate_password(self, username: str, password: str) -> bool:
        """Whether the password is right, after the throttle's delay."""
        right = self._password is not None and hmac.compare_digest(password.encode(), self._password.encode())
        if not right:
            self._refuse("wrong password")
            self._failure = ""
        await asyncio.sleep(self._throttle.delay(self._address, right, time.monotonic()))
        return right

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        """Refuse the key: only those that are not listed come here. The client's next key may be."""
        self._failure = "the key is not in the list"
        return False

    def auth_completed(self) -> None:
        """Note that the student is in."""
        self._admitted = True
        self._close_if_unused()

    def _close_if_unused(self) -> None:
        """Close the connection if it runs nothing: it would escape both --max-students and the idle time."""

        def check() -> None:
            if not any(student.connection is self._connection for student in self._classroom.students):
                self._connection.disconnect(asyncssh.DISC_BY_APPLICATION, "Nothing was running.")

        if self._timer:
            self._timer.cancel()
        if self._connection in self._classroom.connections:
            self._timer = asyncio.get_running_loop().call_later(LOGIN_SECONDS, check)

    def session_requested(self) -> StudentConnection:
        """A channel for the app or a command."""
        return StudentConnection(
            self._classroom, self._connection, self._name or "", self._who, self._close_if_unused
        )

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
