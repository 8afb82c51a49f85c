"""The process that students' processes are forked from, so that they start at once and share its memory.

It is a new interpreter: it never holds the host key, the password or anyone's connection. With each request
comes a leash, a socket on which it reports the exit status, and whose closing kills the student's processes.
"""

import asyncio
import contextlib
import ctypes
import gc
import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from tui.classroom.rules import student_policy
from tui.core.policy import Policy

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
    "MALLOC_ARENA_MAX": "1",  # an arena for each thread would take 64 MB of the memory limit
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    "PYTHONUTF8": "1",
    "TERM": "xterm-256color",
    "TEXTUAL_DRIVER": "tui.classroom.driver:StudentDriver",
}
_PR_SET_CHILD_SUBREAPER = 36


class Nursery:
    """The server's handle on it."""

    def __init__(self, data: Path | None, seconds: int) -> None:
        self._control, theirs = socket.socketpair()
        self._loaded = False
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__, str(theirs.fileno()), str(seconds), str(data or "")],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                env={name: os.environ[name] for name in _INHERITED if name in os.environ} | _FIXED,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # the teacher's Ctrl+C is for the server, which then says goodbye
            )
        self._control.setblocking(False)

    def start(self, leash: int, link: int, streams: Sequence[int]) -> None:
        socket.send_fds(self._control, [b"+"], [leash, link, *streams])

    async def watch(self, ready: Callable[[], None]) -> None:
        """Call `ready` when it has loaded, and return if it ends."""
        with contextlib.suppress(OSError):
            while await asyncio.get_running_loop().sock_recv(self._control, 1):
                self._loaded = True
                ready()

    def close(self) -> None:
        """Return when every student's process has gone."""
        self._control.close()
        try:
            self._process.wait(10 if self._loaded else 0)
        except subprocess.TimeoutExpired:
            _kill(self._process.pid)
            self._process.wait()


class _Brood:
    def __init__(self, control: socket.socket, attend: Callable[[int, Sequence[int]], int]) -> None:
        self._control, self._attend = control, attend
        self._leashes: dict[int, int] = {}  # by process
        self._woken, self._wake = os.pipe()
        self._poll = select.poll()

    def tend(self) -> None:
        """Until the server goes, however it goes."""
        os.set_blocking(self._wake, False)
        signal.set_wakeup_fd(self._wake, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for source in (self._control, self._woken):
            self._poll.register(source, select.POLLIN)
        try:
            with contextlib.suppress(ConnectionError):
                self._control.send(b"+")
                while self._step():
                    pass
        finally:
            for pid in self._leashes:
                _kill(pid)
            with contextlib.suppress(ChildProcessError):
                while True:
                    os.wait()

    def _step(self) -> bool:
        ready = {source for source, _ in self._poll.poll()}
        for pid in [pid for pid, leash in self._leashes.items() if leash in ready]:
            self._release(pid)
        if self._woken in ready:
            os.read(self._woken, 4096)
            self._reap()
        if self._control.fileno() in ready:
            request, files, _, _ = socket.recv_fds(self._control, 1, 5)
            self._fork(files)
            return bool(request)
        return True

    def _fork(self, files: list[int]) -> None:
        with contextlib.suppress(OSError, ValueError):  # out of processes or files: the leash just closes
            leash, link, stdin, stdout, stderr = files
            if (pid := os.fork()) == 0:
                self._become_student(leash, link, (stdin, stdout, stderr))
            self._leashes[pid] = files.pop(0)
            self._poll.register(leash, select.POLLIN)
        for file in files:
            os.close(file)

    def _become_student(self, leash: int, link: int, streams: Sequence[int]) -> None:
        status = 1
        try:
            os.setsid()
            signal.set_wakeup_fd(-1)
            for signum in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP):
                signal.signal(signum, signal.SIG_DFL)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            self._control.close()
            for file in (leash, self._woken, self._wake, *self._leashes.values()):
                os.close(file)
            status = self._attend(link, streams)
        finally:
            os._exit(status)

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                pid, status = ended
                if pid in self._leashes:
                    with contextlib.suppress(OSError):
                        os.write(self._leashes[pid], b"%d" % os.waitstatus_to_exitcode(status))
                    self._release(pid, reaped=True)

    def _release(self, pid: int, reaped: bool = False) -> None:
        _kill(pid, reaped)
        leash = self._leashes.pop(pid)
        self._poll.unregister(leash)
        os.close(leash)


def _kill(pid: int, reaped: bool = False) -> None:
    """The process, which may be too young to lead a group, and then its group."""
    for target in (-pid,) if reaped else (pid, -pid):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.kill(target, signal.SIGKILL)


def _main(control: socket.socket, policy: Policy) -> None:
    gc.disable()  # freed objects would leave holes, which each student would fill in a copy of the page
    from tui.classroom import preload, student, thrift

    opening = preload.load(policy)
    thrift.settle()
    for signum in (signal.SIGINT, signal.SIGTERM):  # a service manager may signal everyone at once
        signal.signal(signum, signal.SIG_IGN)
    if sys.platform == "linux":  # adopt killed students' workers: a container may have no init to bury them
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    _Brood(control, lambda link, streams: student.attend(link, streams, opening)).tend()
    os._exit(0)


if __name__ == "__main__":
    descriptor, seconds, data = sys.argv[1:]
    _main(socket.socket(fileno=int(descriptor)), student_policy(Path(data) if data else None, int(seconds)))
