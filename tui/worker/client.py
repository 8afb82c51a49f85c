"""The app's side of the worker: the newest request wins, and work that will not stop is killed."""

import asyncio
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
from typing import IO, Any

from tui.core.policy import Policy
from tui.core.state import State
from tui.worker.loop import serve
from tui.worker.messages import Job, WorkerMessage
from tui.workspace.workspace import Failure

# Seconds that outdated work gets to stop by itself, which keeps its cache.
GRACE = 1.5
GRACE_AFTER_STOP = 0.3
CRASHED = Failure("The computation ended abruptly, perhaps for lack of memory. Choose smaller sizes.")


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

    def listen(self, receive: Callable[[WorkerMessage | None], None]) -> None:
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

    def _read(self, receive: Callable[[WorkerMessage | None], None]) -> None:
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


class WorkerClient:
    """Sends jobs to a worker, and replaces it if it dies, overruns the time limit or cannot be stopped."""

    def __init__(self, policy: Policy, fork: bool = False, *, fork_first: bool = False) -> None:
        """Start a worker. With `fork` every worker is a fork, and with `fork_first` only the first."""
        self._policy = policy
        self._fork = fork
        self._process: WorkerProcess | None = WorkerProcess(policy, fork or fork_first)
        self._count = 0
        self._pending: dict[int, Job] = {}  # sent, and neither done nor passed over
        self._running: Job | None = None
        self._timers: list[asyncio.TimerHandle] = []
        self._on_report: Callable[[Job, WorkerMessage], None] = lambda job, report: None

    def attach(self, on_report: Callable[[Job, WorkerMessage], None]) -> None:
        """From now on, pass each report to `on_report` on the running event loop."""
        self._on_report = on_report
        self._listen()

    @property
    def busy(self) -> bool:
        """Whether any work is unfinished."""
        return any(job.state is not None for job in self._pending.values())

    @property
    def saving(self) -> bool:
        """Whether a file is still to be written."""
        return any(job.is_save for job in self._pending.values())

    def submit(self, state: State | None, **details: Any) -> Job:
        """Send a job, and return it. `details` are the further fields of a Job."""
        self._count += 1
        job = self._pending[self._count] = Job(self._count, state, **details)
        self._send(job)
        self._kill_if_outdated_after(GRACE)
        return job

    def cancel(self) -> None:
        """Give up all unfinished work."""
        self._pending.clear()
        self.submit(None)
        self._kill_if_outdated_after(GRACE_AFTER_STOP)

    def close(self) -> None:
        """Kill the worker."""
        self._pending.clear()
        self._kill()

    def _send(self, job: Job) -> None:
        if self._process is None:
            self._process = WorkerProcess(self._policy, self._fork)
            self._listen()
        self._process.send(job)

    def _listen(self) -> None:
        loop = asyncio.get_running_loop()
        process = self._process
        assert process is not None

        def receive(report: WorkerMessage | None) -> None:
            with contextlib.suppress(RuntimeError):  # the app has quit
                loop.call_soon_threadsafe(self._receive, process, report)

        process.listen(receive)

    def _receive(self, process: WorkerProcess, report: WorkerMessage | None) -> None:
        if process is not self._process:
            return
        if report is None:
            self._restart(CRASHED)
            return
        job = self._pending.get(report.number)
        if report.done:
            self._set_idle()
            self._pending.pop(report.number, None)
        elif self._running is None or self._running.number != report.number:
            self._set_running(job or Job(report.number, None))
        if job is not None:
            self._on_report(job, report)

    def _set_running(self, job: Job) -> None:
        self._running = job
        self._pending = {number: other for number, other in self._pending.items() if number >= job.number}
        if seconds := self._policy.seconds:
            overrun = Failure(f"This took more than {seconds:g} s, the limit here. Choose smaller sizes.")
            self._timers.append(asyncio.get_running_loop().call_later(seconds, self._restart, overrun))
        self._kill_if_outdated_after(GRACE)

    def _set_idle(self) -> None:
        self._running = None
        while self._timers:
            self._timers.pop().cancel()

    def _is_outdated(self) -> bool:
        job = self._running
        if job is None:
            return False
        if job.number not in self._pending:
            return True
        newer = [other for other in self._pending.values() if other.number > job.number and not other.is_save]
        return bool(newer) and not job.is_save and not newer[-1].needs_run_of(job)

    def _kill_if_outdated_after(self, seconds: float) -> None:
        def check() -> None:
            if self._is_outdated():
                self._restart(None)

        if self._is_outdated():
            self._timers.append(asyncio.get_running_loop().call_later(seconds, check))

    def _restart(self, failure: Failure | None) -> None:
        """Give up the job in hand, and pass the waiting ones to a new worker."""
        number = self._running.number if self._running else min(self._pending, default=0)
        job = self._pending.pop(number, None)
        self._kill()
        for waiting in self._pending.values():
            self._send(waiting)
        if job is not None:
            self._on_report(job, WorkerMessage(number, done=True, failure=failure))

    def _kill(self) -> None:
        self._set_idle()
        if self._process is not None:
            self._process.kill()
            self._process = None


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
