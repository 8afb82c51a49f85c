"""One SSH connection: who may come in, and the requests that are refused."""

import asyncio
import hmac
import time

import asyncssh

from tui.classroom.hall import Hall
from tui.classroom.seat import Seat

LOGIN_SECONDS = 120.0  # also how long a connection may stay without running anything
WRONG_PAUSE = 1.0
LONGEST_HOLD = 5.0


class Brake:
    """Each wrong password holds up its address's next answers a little, but never for long.

    Right answers wait too, or a guesser would take silence for a no and not wait at all.
    """

    def __init__(self) -> None:
        self._free_at: dict[str, float] = {}

    def delay(self, address: str, right: bool, now: float) -> float:
        self._free_at = {other: then for other, then in self._free_at.items() if then > now}
        hold = self._free_at.get(address, now) - now
        if right:
            return hold
        self._free_at[address] = now + min(hold + WRONG_PAUSE, LONGEST_HOLD)
        return hold + WRONG_PAUSE


class Door(asyncssh.SSHServer):
    def __init__(self, hall: Hall, password: str | None, brake: Brake) -> None:
        self._hall, self._password, self._brake = hall, password, brake
        self._name: str | None = None
        self._failure = "the login was not completed"
        self._admitted = False
        self._timer: asyncio.TimerHandle | None = None

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn
        self._address = str((conn.get_extra_info("peername") or ["an unknown address"])[0])
        self._hall.connections.add(conn)

    def connection_lost(self, exc: Exception | None) -> None:
        self._hall.connections.discard(self._connection)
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
        name = "someone" if self._name is None else self._hall.log.quoted(self._name)
        return f"{name} from {self._address}"

    def _refuse(self, what: str) -> bool:
        self._hall.log(f"refused {self._who}: {what}")
        return False

    def begin_auth(self, username: str) -> bool:
        self._name = username
        return True

    def password_auth_supported(self) -> bool:
        return self._password is not None

    async def validate_password(self, username: str, password: str) -> bool:
        right = self._password is not None and hmac.compare_digest(password.encode(), self._password.encode())
        if not right:
            self._refuse("wrong password")
            self._failure = ""
        await asyncio.sleep(self._brake.delay(self._address, right, time.monotonic()))
        return right

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        """Asked only about keys that are not listed. The client's next key may be."""
        self._failure = "the key is not in the list"
        return False

    def auth_completed(self) -> None:
        self._admitted = True
        self._expect_use()

    def _expect_use(self) -> None:
        """A connection without a seat escapes both --max-students and the idle time, so it may not stay."""

        def check() -> None:
            if not any(seat.connection is self._connection for seat in self._hall.seats):
                self._connection.disconnect(asyncssh.DISC_BY_APPLICATION, "Nothing was running.")

        if self._timer:
            self._timer.cancel()
        if self._connection in self._hall.connections:
            self._timer = asyncio.get_running_loop().call_later(LOGIN_SECONDS, check)

    def session_requested(self) -> Seat:
        return Seat(self._hall, self._connection, self._name or "", self._who, self._expect_use)

    def connection_requested(self, dest_host: str, dest_port: int, orig_host: str, orig_port: int) -> bool:
        return self._refuse("forwarding")

    def server_requested(self, listen_host: str, listen_port: int) -> bool:
        return self._refuse("forwarding")

    def unix_connection_requested(self, dest_path: str) -> bool:
        return self._refuse("forwarding")

    def unix_server_requested(self, listen_path: str) -> bool:
        return self._refuse("forwarding")
