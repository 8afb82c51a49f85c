"""Run `eigenlab serve`: start the listeners, print the banner, and shut down cleanly."""

import asyncio
import contextlib
import fcntl
import os
import resource
import signal
import socket
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from engine.errors import InputError
from engine.phrases import listed
from tui.classroom.enrolment import enrol
from tui.classroom.ipc import PRESENTER_SOCKET, presenter_address
from tui.classroom.server.authentication import Authenticator, RosterFile
from tui.classroom.server.classroom import Classroom, ResumePoints
from tui.classroom.server.log import Log
from tui.classroom.settings import Settings, is_loopback, join_command, student_policy
from tui.classroom.spawn.fork_server import ForkServer
from tui.classroom.ssh import listener
from tui.classroom.ssh.credentials import Credentials, load_credentials
from tui.classroom.store.async_database import AsyncDatabase
from tui.classroom.store.database import Database
from tui.classroom.tasks import start_task
from tui.core.command_line import shell_line
from tui.formatting import printable

if TYPE_CHECKING:  # aiohttp is slow to load, and most classes do without it
    from tui.classroom.web.listener import PageAddress

SHUTDOWN_TIMEOUT_SECONDS = 2.0
SELF_SIGNED_WARNING = (
    "The page's certificate is self-signed, so each browser first warns that the connection is not private.\n"
    "Students compare the certificate's SHA-256 fingerprint with the one above, then choose Advanced (in\n"
    "Safari, Show Details) and go on to the page. To avoid the warning, give --tls-cert and --tls-key.\n"
)


def run(settings: Settings, password_file: Path | None, keys_file: Path | None, student_module: str) -> int:
    """Serve until a signal stops the server, and return the exit status.

    `student_module` is the module that the fork server runs with `python -m`.
    """
    _raise_open_file_limit(40 * settings.max_students + 1200)
    with contextlib.ExitStack() as stack:
        stack.enter_context(_lock_state_folder(settings.state))
        credentials = load_credentials(settings, password_file, keys_file)
        log = Log(credentials.password)
        roster = RosterFile(settings.roster, log) if settings.roster else None
        database = stack.enter_context(contextlib.closing(Database(settings.state, create=True)))
        async_database = AsyncDatabase(database, log)
        with database.explaining_errors():
            resume_points = ResumePoints(database.resume_points(), async_database)
            if roster is not None:  # Enrol first, so that --data never offers a copy of the roster.
                with database.transaction():
                    enrol(roster.current, database)
        presenter_socket = stack.enter_context(_presenter_socket(settings.state))
        fork_server = ForkServer(student_module, settings)
        stack.callback(fork_server.close)
        authenticator = Authenticator(credentials.password, roster, async_database)
        classroom = Classroom(settings, fork_server, authenticator, async_database, resume_points, log)
        return asyncio.run(_serve(classroom, credentials, presenter_socket))


@contextlib.contextmanager
def _lock_state_folder(state: Path) -> Iterator[None]:
    """Create and lock the state folder, or raise InputError if another server has locked it."""
    try:
        state.mkdir(0o700, parents=True, exist_ok=True)
        folder = os.open(state, os.O_RDONLY)
    except OSError as error:
        raise InputError(
            f"Cannot use {state} for --state: {error.strerror}. Choose another folder."
        ) from None
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"A class server is already running with the state folder {state}. "
                "Stop it, or give this one its own --state and --port."
            ) from None
        yield
    finally:
        os.close(folder)


def _raise_open_file_limit(wanted: int) -> None:
    """Raise the soft limit on open files towards `wanted`. A class needs more than the usual 256 or 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < wanted:
        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted if hard < 0 else min(wanted, hard), hard))


@contextlib.contextmanager
def _presenter_socket(state: Path) -> Iterator[socket.socket]:
    """Yield the Unix socket on which the teacher's apps connect. Only the server's own user can open it."""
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


async def _serve(classroom: Classroom, credentials: Credentials, presenter_socket: socket.socket) -> int:
    """Listen for SSH, browsers and the teacher until the server is stopped, and return the exit status."""
    settings = classroom.settings
    asyncio.get_running_loop().set_exception_handler(
        lambda loop, context: classroom.log.bug(context["message"], context.get("exception"))
    )
    stopped = asyncio.Event()
    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup sets it to be ignored.
        signals.append(signal.SIGHUP)
    for signum in signals:
        asyncio.get_running_loop().add_signal_handler(signum, stopped.set)
    with _explaining_listen_errors(settings.host, settings.port, "--port or --host"):
        acceptor = await listener.listen(classroom, credentials)
    async with contextlib.AsyncExitStack() as stack:
        page = None
        if settings.web_port is not None:
            from tui.classroom.web.listener import listening

            flags = "--web-port or --web-host" if settings.web_host else "--web-port or --host"
            with _explaining_listen_errors(settings.web_host or settings.host, settings.web_port, flags):
                page = await stack.enter_async_context(listening(classroom))
        bound_address, port = acceptor.sockets[0].getsockname()[:2]
        print(_banner(classroom, credentials, bound_address, port, page), flush=True)
        has_failed = await _run_until_stopped(classroom, presenter_socket, stopped)
        acceptor.close()
        await _shut_down(classroom)
    classroom.log("stopped")
    return int(has_failed)


async def _run_until_stopped(
    classroom: Classroom, presenter_socket: socket.socket, stopped: asyncio.Event
) -> bool:
    """Run the background tasks until `stopped` is set or a task ends, and return whether a task ended."""
    fork_server = start_task(classroom.fork_server.watch(lambda: classroom.log("ready")))
    others = (_accept_teachers(classroom, presenter_socket), classroom.run_maintenance(), stopped.wait())
    tasks: list[asyncio.Task[Any]] = [fork_server, *map(start_task, others)]
    await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    if has_failed := not stopped.is_set():
        part = "the process that starts students' apps" if fork_server.done() else "a task of the server"
        classroom.log(f"{part} has ended, so the server must stop")
    for task in tasks:
        task.cancel()
    return has_failed


async def _shut_down(classroom: Classroom) -> None:
    """End every session with a goodbye, close the logins, and store the students' resume points."""
    classroom.is_closing = True
    for session in classroom.sessions:
        session.terminate("The class server has been stopped. Goodbye.", "the server is closing")
    with contextlib.suppress(TimeoutError):
        await asyncio.wait_for(
            asyncio.gather(*(session.client.wait_closed() for session in classroom.sessions)),
            SHUTDOWN_TIMEOUT_SECONDS,
        )
    for active_login in list(classroom.active_logins):
        active_login.end()
    classroom.resume_points.save_changes()
    await classroom.database.flush()


@contextlib.contextmanager
def _explaining_listen_errors(host: str, port: int, flags: str) -> Iterator[None]:
    """Turn a failure to listen into an InputError that gives the reason and the `flags` to change."""
    try:
        yield
    except (OSError, UnicodeError) as error:
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number) if number > 0 else "that name is not known"
        raise InputError(f"Cannot listen on {host} port {port}: {reason}. Choose another {flags}.") from None


async def _accept_teachers(classroom: Classroom, presenter_socket: socket.socket) -> None:
    while True:
        peer, _ = await asyncio.get_running_loop().sock_accept(presenter_socket)
        start_task(classroom.broadcaster.serve_teacher(peer))


def _banner(
    classroom: Classroom, credentials: Credentials, bound_address: str, port: int, page: "PageAddress | None"
) -> str:
    """Return the text that tells the teacher how students join, and what the limits are."""
    settings = classroom.settings
    codes = ["eigenlab", "class", "codes", "--roster", str(settings.roster), "--state", str(settings.state)]
    roster = classroom.authenticator.roster
    lines = {
        "Join": join_command("NAME", settings.public_name(settings.host, bound_address), port),
        "Browser": page and page.url,
        "Password": credentials.password
        if credentials.is_generated
        else credentials.password and "as in --password-file",
        "Keys": credentials.keys and "those in --authorized-keys",
        "Roster": roster
        and f"{len(roster.current.entries)} names, each with a password: {shell_line(codes)}",
        "Fingerprint": credentials.host_key.get_fingerprint(),
        "Certificate": page and page.fingerprint,
        "Data": settings.data,
        "Withheld": _describe_withheld(settings),
        "Limits": f"{settings.max_students} students, {settings.max_seconds} seconds for a computation, "
        f"{settings.idle_minutes:g} minutes idle",
    }
    table = "".join(f"  {name + ':':13}{value}\n" for name, value in lines.items() if value)
    warning = SELF_SIGNED_WARNING if page and page.fingerprint else ""
    reach = ""
    if is_loopback(bound_address):
        way = " by ssh" if settings.web_host else ""
        reach = f"Only this machine can join{way}. For a network, add --host 0.0.0.0. "
    return f"eigenlab is serving a class.\n{table}{warning}{reach}Ctrl+C stops it."


def _describe_withheld(settings: Settings) -> str:
    """List the entries of --data that are withheld from students, or return "" if there are none."""
    if settings.data is None:
        return ""
    policy = student_policy(settings.data, state=settings.state)
    paths = sorted(path for path in settings.data.glob("[!.]*") if not path.is_symlink())
    names = [printable(path.name) for path in paths if policy.withholds(path)]
    return f"{listed(names, most=10)} (students' names, marks or work)" if names else ""
