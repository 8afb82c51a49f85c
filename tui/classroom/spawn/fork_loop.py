"""Inside the fork server: loading everything once, then forking a process for each student."""

import contextlib
import ctypes
import gc
import os
import select
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from tui.classroom.settings import student_policy
from tui.classroom.spawn import preload
from tui.classroom.spawn.fork_server import kill_group
from tui.classroom.student import main as student

FEWEST_TO_WARM_UP = 10  # students; for fewer, the warm-up takes longer than it saves
_PR_SET_CHILD_SUBREAPER = 36
_BLOCK_SIZES = (8192, 4096, 2048, 1024, *range(528, 32, -16))  # Python's allocator has a pool for every 16
_FILLER_BYTES = 600_000  # for each size; more saved nothing when measured


def serve(arguments: Sequence[str], commands: student.Commands) -> None:
    """Serve the ForkServer that started this process with these arguments, and never return."""
    descriptor, students, seconds, data, state = arguments
    control = socket.socket(fileno=int(descriptor))
    policy = student_policy(Path(data) if data else None, int(seconds), state=Path(state))
    opening = preload.opening_request(policy)
    first_scene = preload.warm_up(opening) if int(students) >= FEWEST_TO_WARM_UP else None
    _filler = _prepare_for_forks()
    for signum in (signal.SIGINT, signal.SIGTERM):  # a service manager may signal everyone at once
        signal.signal(signum, signal.SIG_IGN)
    if sys.platform == "linux":  # adopt killed students' workers: a container may have no init to reap them
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    _ForkLoop(
        control, partial(student.run, opening=opening, first_scene=first_scene, commands=commands)
    ).run()
    os._exit(0)


class _ForkLoop:
    def __init__(self, control: socket.socket, run_student: Callable[[Sequence[int]], int]) -> None:
        self._control = control
        self._run_student = run_student
        self._status_sockets: dict[int, int] = {}  # by process
        self._woken, self._wake = os.pipe()
        self._poll = select.poll()

    def run(self) -> None:
        """Fork students and report their ends, until the server goes, however it goes."""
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
            for pid in self._status_sockets:
                kill_group(pid)
            with contextlib.suppress(ChildProcessError):
                while True:
                    os.wait()

    def _step(self) -> bool:
        ready = {source for source, _ in self._poll.poll()}
        for pid in [pid for pid, status_socket in self._status_sockets.items() if status_socket in ready]:
            self._release(pid)
        if self._woken in ready:
            os.read(self._woken, 4096)
            self._reap()
        if self._control.fileno() in ready:
            request, files, _, _ = socket.recv_fds(self._control, 1, 6)
            self._fork(files)
            return bool(request)
        return True

    def _fork(self, files: list[int]) -> None:
        with contextlib.suppress(OSError, ValueError):  # out of processes or files: its socket just closes
            status_socket, *student_files = files
            if (pid := os.fork()) == 0:
                self._become_student(status_socket, student_files)
            self._status_sockets[pid] = files.pop(0)
            self._poll.register(status_socket, select.POLLIN)
        for file in files:
            os.close(file)

    def _become_student(self, status_socket: int, files: Sequence[int]) -> None:
        status = 1
        try:
            os.setsid()
            signal.set_wakeup_fd(-1)
            for signum in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP):
                signal.signal(signum, signal.SIG_DFL)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            self._control.close()
            for file in (status_socket, self._woken, self._wake, *self._status_sockets.values()):
                os.close(file)
            status = self._run_student(files)
        finally:
            os._exit(status)

    def _reap(self) -> None:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                pid, status = ended
                if pid in self._status_sockets:
                    with contextlib.suppress(OSError):
                        os.write(self._status_sockets[pid], b"%d" % os.waitstatus_to_exitcode(status))
                    self._release(pid, reaped=True)

    def _release(self, pid: int, reaped: bool = False) -> None:
        kill_group(pid, reaped)
        status_socket = self._status_sockets.pop(pid)
        self._poll.unregister(status_socket)
        os.close(status_socket)


def _prepare_for_forks() -> list[object]:
    """Keep forked processes small, and return filler objects that the caller must hold while it forks.

    A page stays shared only until a process writes to it. A student's new objects would go into the gaps
    between old ones, and each would cost a copy of a page. With the gaps filled, they share fresh pages.
    """
    gc.unfreeze()  # the warm-up's app froze the objects that it started with
    gc.collect()
    filler: list[object] = [float(number) for number in range(_FILLER_BYTES // 32)]
    for size in _BLOCK_SIZES:
        filler += [bytes(size - sys.getsizeof(b"")) for _ in range(_FILLER_BYTES // size)]
    gc.freeze()  # a collection writes to every object that it looks at
    gc.collect()  # so that the next full one is due by the count of new objects alone
    return filler
