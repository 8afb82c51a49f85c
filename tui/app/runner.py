"""The app's side of the worker: the newest request wins, and work that will not stop is killed."""

import asyncio
import contextlib
from collections.abc import Callable

from tui.app.process import Worker
from tui.app.worker import Job, Report
from tui.core.policy import Policy
from tui.core.state import State

# Seconds that outdated work gets to stop by itself, which keeps its cache.
GRACE = 1.5
GRACE_AFTER_ESCAPE = 0.3


class Runner:
    def __init__(self, policy: Policy, fork: bool = False) -> None:
        self._policy, self._fork = policy, fork
        self._worker: Worker | None = Worker(policy, fork)
        self._count = 0
        self._open: dict[int, Job] = {}  # sent, and neither done nor passed over
        self._running: Job | None = None
        self._timers: list[asyncio.TimerHandle] = []
        self._heard: Callable[[Job, Report], None] = lambda job, report: None

    def attach(self, heard: Callable[[Job, Report], None]) -> None:
        """From now on, pass each report to `heard` on the running event loop."""
        self._heard = heard
        self._listen()

    @property
    def busy(self) -> bool:
        return any(job.state is not None for job in self._open.values())

    def submit(
        self, state: State | None, along: str | None = None, file: str | None = None, table: str | None = None
    ) -> Job:
        self._count += 1
        job = self._open[self._count] = Job(self._count, state, along, file, table)
        self._send(job)
        self._hurry(GRACE)
        return job

    def stop(self) -> None:
        self._open.clear()
        self.submit(None)
        self._hurry(GRACE_AFTER_ESCAPE)

    def close(self) -> None:
        self._open.clear()
        self._discard()

    def _send(self, job: Job) -> None:
        if self._worker is None:
            self._worker = Worker(self._policy, self._fork)
            self._listen()
        self._worker.send(job)

    def _listen(self) -> None:
        loop, worker = asyncio.get_running_loop(), self._worker
        assert worker is not None

        def heard(report: Report | None) -> None:
            with contextlib.suppress(RuntimeError):  # the app has quit
                loop.call_soon_threadsafe(self._receive, worker, report)

        worker.listen(heard)

    def _receive(self, worker: Worker, report: Report | None) -> None:
        if worker is not self._worker:
            return
        if report is None:
            self._abandon("The computation ended abruptly, perhaps for lack of memory. Choose smaller sizes.")
            return
        job = self._open.get(report.number)
        if report.done:
            self._idle()
            self._open.pop(report.number, None)
        elif self._running is None or self._running.number != report.number:
            self._started(job or Job(report.number, None))
        if job is not None:
            self._heard(job, report)

    def _started(self, job: Job) -> None:
        self._running = job
        self._open = {number: other for number, other in self._open.items() if number >= job.number}
        if seconds := self._policy.seconds:
            limit = f"This took more than {seconds:g} s, the limit here. Choose smaller sizes."
            self._timers.append(asyncio.get_running_loop().call_later(seconds, self._abandon, limit))
        self._hurry(GRACE)

    def _outdated(self) -> bool:
        job = self._running
        if job is None or job.number not in self._open:
            return job is not None
        newer = [other for other in self._open.values() if other.number > job.number and other.file is None]
        return bool(newer) and job.file is None and not newer[-1].needs(job)

    def _hurry(self, grace: float) -> None:
        def check() -> None:
            if self._outdated():
                self._abandon("")

        if self._outdated():
            self._timers.append(asyncio.get_running_loop().call_later(grace, check))

    def _abandon(self, reason: str) -> None:
        """Give up the job in hand, and pass the waiting ones to a new worker."""
        number = self._running.number if self._running else max(self._open, default=0)
        job = self._open.pop(number, None)
        self._open = {later: other for later, other in self._open.items() if later > number}
        self._discard()
        for other in self._open.values():
            self._send(other)
        if job is not None:
            self._heard(job, Report(number, True, error=reason))

    def _discard(self) -> None:
        self._idle()
        if self._worker is not None:
            self._worker.kill()
            self._worker = None

    def _idle(self) -> None:
        self._running = None
        while self._timers:
            self._timers.pop().cancel()
