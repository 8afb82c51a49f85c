"""Hold the settings of a class server, and define what a student's process may do."""

import ipaddress
import socket
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from engine.errors import InputError
from engine.limits import Limits
from tui.classroom.identity import is_shell_safe
from tui.classroom.store.known_rosters import exposes_students
from tui.core.command_line import shell_line
from tui.core.policy import Policy
from tui.formatting import printable

LIMITS = Limits(
    file_bytes=20_000_000,
    rows=200_000,
    columns=1_000,
    cells=10_000_000,
    kernel_rows=2_000,
    subset_columns=20,
    vertices=200_000,
    edges=1_000_000,
    whole_spectrum=2_000,
    work=3e11,
    repeated_work=6e11,
)
CACHE_BYTES = 150_000_000
MEMORY_BYTES = 1_000_000_000  # that a student's process may use beyond what it inherits at the fork


@dataclass(frozen=True)
class Settings:
    """Hold the flags of `eigenlab serve`."""

    host: str
    port: int
    address: str | None  # the name by which students reach this machine
    state: Path
    data: Path | None
    max_students: int
    idle_minutes: float
    max_seconds: int
    roster: Path | None
    quota_bytes: int  # of each student's folder
    web_port: int | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None
    web_host: str | None = None  # where the page listens, if not on `host`

    def public_name(self, host: str, bound: str) -> str:
        """Return the name by which students reach a listener on `host`, whose IP address is `bound`."""
        return self.address or (socket.gethostname() if ipaddress.ip_address(bound).is_unspecified else host)


def is_loopback(address: str) -> bool:
    """Return whether only this machine can reach the IP address."""
    return ipaddress.ip_address(address).is_loopback


def join_command(name: str, host: str, port: int) -> str:
    """Return the ssh command with which a student of this login name joins the class."""
    target = [f"{name}@{host}"] if is_shell_safe(name) else ["-l", printable(name), host]
    return shell_line(["ssh", "-p", str(port), *target])


def student_policy(data: Path | None, seconds: float | None = None, *, state: Path | None = None) -> Policy:
    """Return a student's policy: the class's size limits, `seconds` for a computation, and the `data` folder.

    If the `state` folder is given, the policy also withholds any file that lists the students of a roster.
    """
    return Policy(
        guest=True,
        folder=data,
        limits=LIMITS,
        seconds=seconds,
        cache_bytes=CACHE_BYTES,
        exposes_students=partial(exposes_students, state) if state else None,
    )


def student_visible_name(
    path: Path, data: Path | None, *, as_lesson: bool = False, state: Path | None = None
) -> str | None:
    """Return the name by which a student can open this file from the `data` folder, or None if they cannot.

    `as_lesson` asks about opening it as a lesson, and not as data. `state` is as in `student_policy`.
    """
    if data is None or not (real := path.resolve()).is_relative_to(data):
        return None
    name = real.relative_to(data).as_posix()
    try:
        student_policy(data, state=state).locate(name, as_lesson=as_lesson)
    except InputError:
        return None
    return name


def require_hidden(secret: Path, data: Path | None) -> None:
    """Raise InputError if students could read the file `secret` through the `data` folder."""
    if student_visible_name(secret, data):
        raise InputError(f"{secret} is inside --data, where students could read it. Keep it elsewhere.")
