"""The handle on the process that students are forked from, so that they start at once and share memory.

That process is a new interpreter: it never holds the host key, the password or anyone's connection. With each
request goes a status socket. The exit status is reported on it, and closing it kills the student's processes.
"""

import asyncio
import contextlib
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence

from tui.classroom.settings import Settings

_INHERITED = (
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
_FIXED = {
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
    """Starts the fork server, whose program is `module`, and asks it for students' processes."""

    def __init__(self, module: str, settings: Settings) -> None:
        self._control, theirs = socket.socketpair()
        self._loaded = False
        with theirs:
            arguments = (
                theirs.fileno(),
                settings.max_students,
                settings.max_seconds,
                settings.data or "",
                settings.state.resolve(),
            )
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", module, *map(str, arguments)],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env={name: os.environ[name] for name in _INHERITED if name in os.environ} | _FIXED,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # the teacher's Ctrl+C is for the server, which then says goodbye
            )
        self._control.setblocking(False)

    def start(self, files: Sequence[int]) -> None:
        """Ask for a student's process: with its status socket, link, requests and three standard streams."""
        socket.send_fds(self._control, [b"+"], files)

    async def watch(self, ready: Callable[[], None]) -> None:
        """Call `ready` when it has loaded, and return if it ends."""
        with contextlib.suppress(OSError):
            while await asyncio.get_running_loop().sock_recv(self._control, 1):
                self._loaded = True
                ready()

    def close(self) -> None:
        """End it, and return when every student's process has gone."""
        self._control.close()
        try:
            self._process.wait(10 if self._loaded else 0)
        except subprocess.TimeoutExpired:
            kill_group(self._process.pid)
            self._process.wait()


def kill_group(pid: int, reaped: bool = False) -> None:
    """Kill the process, which may be too young to lead a group, and then its group."""
    for target in (-pid,) if reaped else (pid, -pid):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)
