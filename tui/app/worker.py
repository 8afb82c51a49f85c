"""The process in which labs run. Unlike a thread, it can be killed inside LAPACK or a user's kernel.

It takes jobs on one pipe and answers on another. Both ends are eigenlab's own, so pickle is safe here.
"""

import os
import pickle
import queue
import signal
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import IO

from engine.errors import InputError
from tui.core.context import Cancelled, Context
from tui.core.failures import explained
from tui.core.lab import AnyResult, Picture
from tui.core.policy import Policy
from tui.core.state import State
from tui.workspace.scene import Scene, finished, result_of, scene_of

# Work this young is finished even if it is outdated, or a held key would never show a chart.
QUICK = 0.15
REPORT_EVERY = 0.2


@dataclass(frozen=True)
class Job:
    """Show `state`, or save it to `file`. Without a state, just stop."""

    number: int
    state: State | None
    along: str | None = None  # the track on which the cursor was set
    file: str | None = None
    table: str | None = None

    def needs(self, other: "Job") -> bool:
        """Whether this job would have to repeat the other's run."""
        if self.state is None or other.state is None:
            return False
        return self.state.lab == other.state.lab and other.state.params in (
            self.state.params,
            self.state.pinned,
        )


@dataclass(frozen=True)
class Report:
    """The first report on a job says only that it has started."""

    number: int
    done: bool = False
    progress: tuple[float, str] | None = None
    scene: Scene | None = None
    error: str = ""
    fields: tuple[str, ...] = ()


class Bench(Context):
    """The context of the job in hand: it reports to the app, and gives way to newer jobs."""

    def __init__(self, policy: Policy, send: Callable[[Report], None]) -> None:
        super().__init__(policy)
        self.inbox: queue.SimpleQueue[Job] = queue.SimpleQueue()
        self.newest = self._job = Job(0, None)  # of the jobs that are not saves
        self._send = send
        self._result: AnyResult | None = None
        self._doing = ""
        self._started = self._next_progress = self._next_estimate = 0.0

    def work(self, job: Job) -> None:
        self._job, self._result, self._started, self._doing = job, None, time.monotonic(), ""
        self._next_progress = self._next_estimate = self._started + QUICK
        self._send(Report(job.number))
        try:
            report = Report(job.number, True, scene=self._attempt(job))
        except Cancelled:
            report = Report(job.number, True)
        except (Exception, SystemExit) as error:  # a lab's failure must not cost the user their parameters
            fields = error.fields if isinstance(error, InputError) else ()
            report = Report(job.number, True, error=explained(error, self.policy), fields=fields)
        self._send(report)

    def _attempt(self, job: Job) -> Scene | None:
        if job.state is None:
            return None
        if job.file is not None:
            from tui.export.save import save

            save(job.file, job.state, job.table, self)
            return None
        self._result = result_of(job.state.lab, job.state.params, self)
        scene = scene_of(job.state, self._result, self, job.along)
        self._next_estimate = float("inf")  # an estimate of the pinned result is not for the screen
        return finished(scene, self)

    def progress(self, fraction: float, stage: str = "") -> None:
        now, job, newest = time.monotonic(), self._job, self.newest
        outdated = newest.number > job.number and now > self._started + QUICK
        if outdated and (newest.state is None or (job.file is None and not self._still_wanted())):
            raise Cancelled
        # A new stage is always told: its first call may be its only one for a minute.
        if now >= self._next_progress or stage != self._doing:
            self._next_progress, self._doing = now + REPORT_EVERY, stage
            self._send(Report(job.number, progress=(float(fraction), stage)))

    def _still_wanted(self) -> bool:
        job, newest = self._job, self.newest
        if not newest.needs(job) or job.state is None or newest.state is None:
            return False
        return self._result is None or newest.state.view == job.state.view

    def estimate(self, estimate: Callable[[], AnyResult | Picture], slow: bool = False) -> None:
        job, start = self._job, time.monotonic()
        due = start + QUICK * slow >= self._next_estimate
        if not due or job.state is None or job.file is not None:
            return
        self._next_estimate = float("inf")  # drawing the estimate may offer estimates of its own
        found, asked = estimate(), self.newest
        if isinstance(found, Picture):
            scene = scene_of(job.state, self._result, self, job.along, found) if self._result else None
        elif self._result is None and asked.state is not None and asked.state.params == job.state.params:
            # The cursor and the view may have moved since this run began.
            scene = scene_of(asked.state, found, self, asked.along)
        else:
            scene = None
        if scene is not None:
            self._send(
                Report(
                    job.number, scene=finished(replace(scene, state=replace(scene.state, pinned=None)), self)
                )
            )
        end = time.monotonic()
        self._next_estimate = end + max(REPORT_EVERY, 4 * (end - start))


def serve(jobs: IO[bytes], reports: IO[bytes], policy: Policy) -> None:
    """Work until the app's pipe closes, and then end the process at once."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # A user's kernel may print or read, and the screen is not its to use.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)

    def send(report: Report) -> None:
        reports.write(pickle.dumps(report))
        reports.flush()

    def listen() -> None:
        try:
            while True:
                job: Job = pickle.load(jobs)
                if job.file is None:
                    bench.newest = job
                bench.inbox.put(job)
        finally:
            os._exit(0)

    bench = Bench(policy, send)
    threading.Thread(target=listen, daemon=True).start()
    while True:
        job = bench.inbox.get()
        if job.file is not None or job is bench.newest:
            bench.work(job)


if __name__ == "__main__":
    from tui.app import worker  # under its own name, which the pickles must carry

    incoming, outgoing = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    worker.serve(incoming, outgoing, pickle.load(incoming))
