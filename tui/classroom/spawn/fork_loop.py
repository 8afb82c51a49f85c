"""Run the fork server: load eigenlab once, then fork a process for each student."""

import contextlib
import ctypes
import gc
import logging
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

MIN_STUDENTS_FOR_WARM_UP = 10  # in a smaller class, the warm-up takes longer than it saves
_PR_SET_CHILD_SUBREAPER = 36
_BLOCK_SIZES = (8192, 4096, 2048, 1024, *range(528, 32, -16))  # Python's allocator has a pool for every 16
_FILLER_BYTES = 600_000  # for each size; more saved nothing when measured


def serve(arguments: Sequence[str], commands: student.Commands) -> None:
    """Preload eigenlab, fork students until the class server disconnects, and then exit the process.

    `arguments` are the command-line arguments that `ForkServer` passes. `commands` parses and runs the
    command that a student gives to ssh.
    """
    descriptor, max_students, max_seconds, data, state = arguments
    control = socket.socket(fileno=int(descriptor))
    policy = student_policy(Path(data) if data else None, int(max_seconds), state=Path(state))
    default_request = preload.default_request(policy)
    default_scene = (
        preload.warm_up(default_request) if int(max_students) >= MIN_STUDENTS_FOR_WARM_UP else None
    )
    # Logging could show a student the server's paths. Disabling it writes to every logger, so do it once.
    logging.disable()
    _filler = _prepare_for_forks()
    for signum in (signal.SIGINT, signal.SIGTERM):  # a service manager may signal everyone at once
        signal.signal(signum, signal.SIG_IGN)
    if sys.platform == "linux":  # adopt killed students' workers: a container may have no init to reap them
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    _ForkLoop(
        control,
        partial(
            student.run_student,
            default_request=default_request,
            default_scene=default_scene,
            commands=commands,
        ),
    ).run()
    os._exit(0)


class _ForkLoop:
    """Fork a process for each request on the `control` socket, and report each process's exit status.

    The child calls `run_student` with its file descriptors, and exits with the status that this returns.
    """

    def __init__(self, control: socket.socket, run_student: Callable[[Sequence[int]], int]) -> None:
        self._control = control
        self._run_student = run_student
        self._status_sockets: dict[int, int] = {}  # by process id
        self._wakeup_reader, self._wakeup_writer = os.pipe()
        self._poll = select.poll()

    def run(self) -> None:
        """Handle requests until the class server exits or crashes, and then kill every student's process."""
        os.set_blocking(self._wakeup_writer, False)
        signal.set_wakeup_fd(self._wakeup_writer, warn_on_full_buffer=False)
        signal.signal(signal.SIGCHLD, lambda *_: None)
        for source in (self._control, self._wakeup_reader):
            self._poll.register(source, select.POLLIN)
        try:
            with contextlib.suppress(ConnectionError):
                self._control.send(b"+")
                while self._handle_events():
                    pass
        finally:
            for pid in self._status_sockets:
                kill_group(pid)
            with contextlib.suppress(ChildProcessError):
                while True:
                    os.wait()

    def _handle_events(self) -> bool:
        """Wait for events and handle them. Return False once the class server has disconnected."""
        ready = {source for source, _ in self._poll.poll()}
        for pid in [pid for pid, status_socket in self._status_sockets.items() if status_socket in ready]:
            self._kill_student(pid)
        if self._wakeup_reader in ready:
            os.read(self._wakeup_reader, 4096)
            self._reap_children()
        if self._control.fileno() in ready:
            request, descriptors, _, _ = socket.recv_fds(self._control, 1, 6)
            self._fork(descriptors)
            return bool(request)
        return True

    def _fork(self, descriptors: list[int]) -> None:
        """Fork a student's process for the file descriptors of one `ForkServer.request_fork`."""
        with contextlib.suppress(OSError, ValueError):  # if the fork fails, the status socket just closes
            status_socket, *student_descriptors = descriptors
            if (pid := os.fork()) == 0:
                self._run_child(status_socket, student_descriptors)
            self._status_sockets[pid] = descriptors.pop(0)
            self._poll.register(status_socket, select.POLLIN)
        for descriptor in descriptors:
            os.close(descriptor)

    def _run_child(self, status_socket: int, descriptors: Sequence[int]) -> None:
        """Drop the fork server's signal handlers and descriptors in a new child, run the student, and
        exit.
        """
        status = 1
        try:
            os.setsid()
            signal.set_wakeup_fd(-1)
            for signum in (signal.SIGCHLD, signal.SIGTERM, signal.SIGHUP):
                signal.signal(signum, signal.SIG_DFL)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            self._control.close()
            for descriptor in (
                status_socket,
                self._wakeup_reader,
                self._wakeup_writer,
                *self._status_sockets.values(),
            ):
                os.close(descriptor)
            status = self._run_student(descriptors)
        finally:
            os._exit(status)

    def _reap_children(self) -> None:
        """Collect every child that has exited, and write each student's exit status to their status
        socket.
        """
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                pid, status = ended
                if pid in self._status_sockets:
                    with contextlib.suppress(OSError):
                        os.write(self._status_sockets[pid], b"%d" % os.waitstatus_to_exitcode(status))
                    self._kill_student(pid, reaped=True)

    def _kill_student(self, pid: int, reaped: bool = False) -> None:
        """Kill a student's process group and close their status socket. `reaped` is as in `kill_group`."""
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
