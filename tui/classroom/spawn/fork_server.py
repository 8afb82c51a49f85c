"""Start the fork server, and control the students' processes that it forks. This runs in the class server.

The fork server is a separate interpreter that loads eigenlab once, so that students' processes start quickly
and share memory. It never holds the host key, a password or a connection. `fork_loop.py` is its main loop.

Each fork request carries a status socket. The fork server writes the student's exit status to that socket,
and kills the student's processes when the class server closes it.
"""

import asyncio
import contextlib
import os
import signal
import socket
import subprocess
import sys
import termios
import tty
from collections.abc import Callable, Sequence

from tui.classroom.settings import Settings

_INHERITED_ENVIRONMENT = (
    "HOME",
    "PATH",
    "TMPDIR",
    "LANG",
    "LC_ALL",
    "LD_LIBRARY_PATH",
    "PYTHONHOME",
    "PYTHONPATH",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "MPLCONFIGDIR",
    "EIGENLAB_CACHE",
)
_FIXED_ENVIRONMENT = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    "ARROW_DEFAULT_MEMORY_POOL": "system",  # Arrow's own allocator reserves 1 GB, the whole memory limit
    "JE_ARROW_MALLOC_CONF": "background_thread:false",  # a fork is safe only from a single thread
    "MALLOC_ARENA_MAX": "1",  # an arena for each thread would take 64 MB of the memory limit
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    "PYTHONUTF8": "1",
    "TERM": "xterm-256color",
    "TEXTUAL_DRIVER": "tui.app.textual_internals:StudentDriver",
}


class ForkServer:
    """Start the fork server as `python -m module`, and send it requests for students' processes."""

    def __init__(self, module: str, settings: Settings) -> None:
        self._control, child_socket = socket.socketpair()
        self._is_ready = False
        with child_socket:
            arguments = (
                child_socket.fileno(),
                settings.max_students,
                settings.max_seconds,
                settings.data or "",
                settings.state.resolve(),
            )
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env={name: os.environ[name] for name in _INHERITED_ENVIRONMENT if name in os.environ}
                | _FIXED_ENVIRONMENT,
                pass_fds=[child_socket.fileno()],
                start_new_session=True,  # the teacher's Ctrl+C is for the server, which then says goodbye
            )
        self._control.setblocking(False)

    def request_fork(self, descriptors: Sequence[int]) -> None:
        """Ask the fork server for a new student's process, and pass it these file descriptors.

        Their order is: status socket, message socket, request socket, stdin, stdout and stderr.
        """
        socket.send_fds(self._control, [b"+"], descriptors)

    async def watch(self, on_ready: Callable[[], None]) -> None:
        """Call `on_ready` once the fork server has finished loading, and return when the fork server
        exits.
        """
        with contextlib.suppress(OSError):
            while await asyncio.get_running_loop().sock_recv(self._control, 1):
                self._is_ready = True
                on_ready()

    def close(self) -> None:
        """Stop the fork server, and block until it and every student's process have exited."""
        self._control.close()
        try:
            self._process.wait(10 if self._is_ready else 0)
        except subprocess.TimeoutExpired:
            kill_group(self._process.pid)
            self._process.wait()


def kill_group(pid: int, reaped: bool = False) -> None:
    """Kill the process `pid` and its process group, ignoring any that have already exited.

    The process is signalled by itself too, since just after a fork it has no group of its own. With `reaped`,
    only the group is signalled, since the process has been waited for and its id may be reused.
    """
    for target in (-pid,) if reaped else (pid, -pid):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)


class StudentProcess:
    """Hold the server's ends of the streams and sockets of one student's process. No method blocks.

    `link` is the socket for messages in both directions. `stdin`, `stdout` and `stderr` are file descriptors.
    """

    def __init__(self, fork_server: ForkServer, size: tuple[int, int] | None, raw: bool) -> None:
        """Start the process on a terminal of `size` (rows, columns), or on three pipes if `size` is None.

        With `raw`, the terminal starts without echo, line editing or signal keys.
        """
        self._loop = asyncio.get_running_loop()
        self._open_streams: set[int] = set()
        with contextlib.ExitStack() as server_ends, contextlib.ExitStack() as student_ends:

            def track_stream(server_end: int, student_end: int) -> tuple[int, int]:
                self._open_streams.add(server_end)
                server_ends.callback(self._close_stream, server_end)
                student_ends.callback(os.close, student_end)
                os.set_blocking(server_end, False)
                return server_end, student_end

            if size:
                streams = [track_stream(*os.openpty())] * 3
                termios.tcsetwinsize(streams[0][1], size)
                if raw:  # keys typed before the app is up must be neither echoed nor taken for signals
                    mode = termios.tcgetattr(streams[0][1])
                    mode[tty.LFLAG] &= ~(termios.ECHO | termios.ICANON | termios.ISIG)
                    mode[tty.IFLAG] &= ~(termios.ICRNL | termios.IXON)
                    termios.tcsetattr(streams[0][1], termios.TCSANOW, mode)
            else:
                streams = [
                    track_stream(*reversed(os.pipe())),
                    track_stream(*os.pipe()),
                    track_stream(*os.pipe()),
                ]
            self.link, child_link = socket.socketpair()
            self._requests, child_requests = socket.socketpair()
            self._status_socket, child_status = socket.socketpair()
            for server_socket in (self._status_socket, self.link, self._requests):
                server_ends.enter_context(server_socket).setblocking(False)
            server_ends.callback(self._loop.remove_reader, self._requests.fileno())
            sockets = [student_ends.enter_context(end) for end in (child_status, child_link, child_requests)]
            fork_server.request_fork(
                [*(end.fileno() for end in sockets), *(student_end for _, student_end in streams)]
            )
            self._resources = server_ends.pop_all()
        self.stdin, self.stdout, self.stderr = (server_end for server_end, _ in streams)

    async def read(self, stream: int) -> bytes:
        """Return the next bytes from `stream`, which is `stdout` or `stderr`, or b"" at end of file."""
        while True:
            try:
                return os.read(stream, 65536)
            except BlockingIOError:
                await self._wait_until_readable(stream)
            except OSError:  # a terminal raises this once its other side has closed
                return b""

    async def next_request(self) -> socket.socket | None:
        """Wait for the process's next request and return its socket, or None once the process has exited."""
        while True:
            try:
                _, descriptors, _, _ = socket.recv_fds(self._requests, 1, 1)
            except BlockingIOError:
                await self._wait_until_readable(self._requests.fileno())
            except OSError:
                return None
            else:
                return socket.socket(fileno=descriptors[0]) if descriptors else None

    async def _wait_until_readable(self, descriptor: int) -> None:
        ready = asyncio.Event()
        self._loop.add_reader(descriptor, ready.set)
        await ready.wait()
        self._loop.remove_reader(descriptor)

    async def write(self, data: bytes) -> None:
        """Write to the process's standard input. Drop the data if the process has closed its input."""
        while data:
            try:
                data = data[os.write(self.stdin, data) :]
            except BlockingIOError:
                ready = asyncio.Event()
                self._loop.add_writer(self.stdin, ready.set)
                await ready.wait()
                self._loop.remove_writer(self.stdin)
            except OSError:  # the process has closed its input
                return

    def end_input(self) -> None:
        """Close the process's standard input, unless it is a terminal."""
        if self.stdin != self.stdout:
            self._close_stream(self.stdin)

    def resize(self, size: tuple[int, int]) -> None:
        """Set the size (rows, columns) of the process's terminal. Do nothing if it has no terminal."""
        with contextlib.suppress(termios.error):
            termios.tcsetwinsize(self.stdout, size)

    async def status(self) -> int:
        """Wait for the process to end, and return its exit status, or minus the signal that killed it."""
        status = await self._loop.sock_recv(self._status_socket, 16)
        return int(status) if status else -signal.SIGKILL

    def close(self) -> None:
        """Close the streams and sockets, which makes the fork server kill the process and its worker."""
        self._resources.close()

    def _close_stream(self, stream: int) -> None:
        if stream in self._open_streams:
            self._open_streams.remove(stream)
            self._loop.remove_reader(stream)
            self._loop.remove_writer(stream)
            os.close(stream)
