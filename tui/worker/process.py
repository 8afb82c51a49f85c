"""Starting and killing the worker's process."""

import contextlib
import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
import warnings
from collections.abc import Callable
from queue import SimpleQueue
from typing import IO

from tui.core.policy import Policy
from tui.worker.loop import serve
from tui.worker.messages import Job, Report


class WorkerProcess:
    """A worker, and the threads that talk to it.

    With `fork` it shares the app's memory, which a server needs. A new interpreter is safe anywhere.
    """

    def __init__(self, policy: Policy, fork: bool) -> None:
        self._outbox: SimpleQueue[Job | Policy | None] = SimpleQueue()
        self._child: subprocess.Popen[bytes] | None = None
        self._ended = False
        if fork:
            self._pid, self._jobs, self._reports = _forked(policy)
        else:
            # -P: a file of the user's that is named like one of our packages must not shadow it.
            command = [sys.executable, "-P", "-m", "tui.worker.loop"]
            pipe = subprocess.PIPE
            self._child = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
            assert self._child.stdin
            assert self._child.stdout
            self._pid = self._child.pid
            self._jobs = self._child.stdin
            self._reports = self._child.stdout
            self._outbox.put(policy)
        threading.Thread(target=self._write, daemon=True).start()

    def send(self, job: Job) -> None:
        """Queue the job. This never blocks, however busy the worker is."""
        self._outbox.put(job)

    def listen(self, receive: Callable[[Report | None], None]) -> None:
        """Call `receive`, from another thread, with each report, and with None when the process has ended."""
        threading.Thread(target=self._read, args=(receive,), daemon=True).start()

    def kill(self) -> None:
        """End the process at once."""
        if self._child is not None:
            self._child.kill()
        elif not self._ended:
            os.kill(self._pid, signal.SIGKILL)
        self._outbox.put(None)

    def _write(self) -> None:
        with contextlib.suppress(OSError), self._jobs:
            while (message := self._outbox.get()) is not None:
                self._jobs.write(pickle.dumps(message))
                self._jobs.flush()

    def _read(self, receive: Callable[[Report | None], None]) -> None:
        try:
            with contextlib.suppress(EOFError, pickle.UnpicklingError), self._reports:
                while True:
                    receive(pickle.load(self._reports))
        finally:
            self.kill()
            self._ended = True
            if self._child is not None:
                self._child.wait()
            else:
                os.waitpid(self._pid, 0)
            receive(None)


def _forked(policy: Policy) -> tuple[int, IO[bytes], IO[bytes]]:
    """Fork a worker, and return its process id and the pipes to it and from it."""
    jobs, to_worker = os.pipe()
    from_worker, reports = os.pipe()
    with warnings.catch_warnings():
        # The app's other threads only move bytes, and hold no lock that a lab takes.
        warnings.simplefilter("ignore", DeprecationWarning)
        pid = os.fork()
    if pid == 0:
        try:
            signal.set_wakeup_fd(-1)
            kept = [jobs, reports] + ([policy.account.descriptor] if policy.account else [])
            for below, above in itertools.pairwise([2, *sorted(kept), max(*kept, 1023) + 1]):
                os.closerange(below + 1, above)
            serve(open(jobs, "rb"), open(reports, "wb"), policy)  # noqa: SIM115
        finally:
            os._exit(1)
    os.close(jobs)
    os.close(reports)
    return pid, open(to_worker, "wb"), open(from_worker, "rb")
