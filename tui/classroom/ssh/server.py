"""`eigenlab serve`: listening, greeting the teacher, and closing in good order."""

import asyncio
import contextlib
import ipaddress
import os
import resource
import signal
import socket
from collections.abc import Iterator
from pathlib import Path

import asyncssh

from engine.errors import InputError
from tui.classroom.log import Log
from tui.classroom.messages import PRESENTER_SOCKET, presenter_address
from tui.classroom.settings import Settings
from tui.classroom.spawn.fork_server import ForkServer
from tui.classroom.ssh import authenticator, credentials
from tui.classroom.ssh.classroom import Classroom
from tui.classroom.ssh.credentials import Credentials
from tui.classroom.ssh.student_connection import BACKLOG, join_command

FAREWELL_SECONDS = 2.0


def run(settings: Settings, password_file: Path | None, keys_file: Path | None, student_module: str) -> int:
    """Serve until a signal stops it, and return the exit status. `student_module` runs the fork server."""
    _allow_files(20 * settings.max_students + 1000)
    with credentials.claimed(settings.state):
        access = credentials.load(settings, password_file, keys_file)
        with (
            _presenter_socket(settings.state) as presenter_socket,
            contextlib.closing(
                ForkServer(student_module, settings.data, settings.max_seconds)
            ) as fork_server,
        ):
            return asyncio.run(
                _serve(Classroom(settings, fork_server, Log(access.password)), access, presenter_socket)
            )


def _allow_files(wanted: int) -> None:
    """Raise the limit on open files: a class needs more than the usual 256 or 1,024 open files."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


@contextlib.contextmanager
def _presenter_socket(state: Path) -> Iterator[socket.socket]:
    """A listening socket that only the owner can connect to; nothing that comes over SSH leads to it."""
    path = state / PRESENTER_SOCKET
    with socket.socket(socket.AF_UNIX) as presenter_socket:
        try:
            path.unlink(missing_ok=True)
            with presenter_address(state) as address:
                presenter_socket.bind(address)
            path.chmod(0o600)
        except OSError as error:
            raise InputError(f"Cannot write in {state}: {error.strerror}. Choose another --state.") from None
        presenter_socket.listen()
        presenter_socket.setblocking(False)
        try:
            yield presenter_socket
        finally:
            path.unlink(missing_ok=True)


async def _serve(classroom: Classroom, access: Credentials, presenter_socket: socket.socket) -> int:
    stopped = asyncio.Event()
    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # which it is under nohup
        signals.append(signal.SIGHUP)
    for signum in signals:
        asyncio.get_running_loop().add_signal_handler(signum, stopped.set)
    listener = await _listen(classroom, access)
    print(_greeting(classroom.settings, access, *listener.sockets[0].getsockname()[:2]), flush=True)

    presenters = asyncio.create_task(_accept_presenters(classroom, presenter_socket))
    fork_server = asyncio.create_task(classroom.fork_server.watch(lambda: classroom.log("ready")))
    await asyncio.wait(
        [fork_server, asyncio.create_task(stopped.wait())], return_when=asyncio.FIRST_COMPLETED
    )
    if failed := not stopped.is_set():
        classroom.log("the process that starts students' apps has ended, so the server must stop")

    classroom.closing = True
    listener.close()
    presenters.cancel()
    for student in classroom.students:
        student.dismiss("The class server has been stopped. Goodbye.", "the server is closing")
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(
            asyncio.gather(*(student.closed() for student in classroom.students)), FAREWELL_SECONDS
        )
    for connection in list(classroom.connections):
        connection.close()
    classroom.log("stopped")
    return int(failed)


async def _listen(classroom: Classroom, access: Credentials) -> asyncssh.SSHAcceptor:
    settings = classroom.settings
    throttle = authenticator.LoginThrottle()
    arriving = 2 * settings.max_students + 50  # a whole class may come at once, from one address
    try:
        return await asyncssh.listen(
            settings.host,
            settings.port,
            backlog=arriving,
            reuse_address=True,
            server_factory=lambda: authenticator.Authenticator(classroom, access.password, throttle),
            server_host_keys=[access.host_key],
            authorized_client_keys=access.keys,
            kbdint_auth=False,
            gss_host=None,
            login_timeout=authenticator.LOGIN_SECONDS,
            max_startups=2 * arriving,
            per_source_max_startups=arriving,
            max_auth_tries=20,  # each key in a student's agent takes one
            keepalive_interval=30,
            keepalive_count_max=3,
            agent_forwarding=False,
            x11_forwarding=False,
            line_editor=False,
            encoding=None,
            window=BACKLOG,
        )
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number) if number > 0 else "that name is not known"
        place = f"{settings.host} port {settings.port}"
        raise InputError(f"Cannot listen on {place}: {reason}. Choose another --port or --host.") from None


async def _accept_presenters(classroom: Classroom, presenter_socket: socket.socket) -> None:
    async with asyncio.TaskGroup() as group:
        while True:
            peer, _ = await asyncio.get_running_loop().sock_accept(presenter_socket)
            group.create_task(classroom.serve_presenter(peer))


def _greeting(settings: Settings, access: Credentials, bound: str, port: int) -> str:
    address = ipaddress.ip_address(bound)
    host = settings.address or (socket.gethostname() if address.is_unspecified else settings.host)
    lines = {
        "Join": join_command("NAME", host, port),
        "Password": access.password if access.generated else access.password and "as in --password-file",
        "Keys": access.keys and "those in --authorized-keys",
        "Fingerprint": access.host_key.get_fingerprint(),
        "Data": settings.data,
        "Limits": f"{settings.max_students} students, {settings.max_seconds} seconds for a computation, "
        f"{settings.idle_minutes:g} minutes idle",
    }
    reach = "Only this machine can join. For a network, add --host 0.0.0.0. " if address.is_loopback else ""
    table = "".join(f"  {name + ':':13}{value}\n" for name, value in lines.items() if value)
    return f"eigenlab is serving a class.\n{table}{reach}Ctrl+C stops it."
