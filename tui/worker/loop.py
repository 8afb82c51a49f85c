"""The worker's main loop: jobs come in on one pipe, and reports go out on another."""

import ctypes
import math
import os
import pickle
import queue
import signal
import threading
import time
from collections.abc import Callable
from typing import IO, Any

from engine.errors import InputError
from tui.core.context import Cancelled, Context
from tui.core.lab import AnyResult, Picture
from tui.core.messages import describe_error
from tui.core.policy import Policy
from tui.export.save import save
from tui.worker.messages import Job, WorkerMessage
from tui.workspace.scene import Scene, build_scene, rescaled, run_lab, with_pinned
from tui.workspace.workspace import Failure

# Work this young is finished even if it is outdated, or a held key would never show a chart.
QUICK_SECONDS = 0.15
REPORT_SECONDS = 0.2


def serve(jobs: IO[bytes], reports: IO[bytes], policy: Policy) -> None:
    """Work until the app's pipe closes, and then end the process at once."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # A user's kernel may print or read, and the screen is not its to use.
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)

    def send(report: WorkerMessage) -> None:
        reports.write(pickle.dumps(report))
        reports.flush()

    def listen() -> None:
        try:
            while True:
                job: Job = pickle.load(jobs)
                if not job.is_save:
                    context.newest = job
                waiting.put(job)
        finally:
            os._exit(0)

    context = WorkerContext(policy, send)
    waiting: queue.SimpleQueue[Job] = queue.SimpleQueue()
    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            job = waiting.get(timeout=IDLE_SECONDS if policy.guest else None)
        except queue.Empty:
            context.cache.shrink()
            release_memory()
            job = waiting.get()
        if job.reread:
            context.cache.clear()
        if job.is_save or job is context.newest:
            context.run(job)


# Taking the memory again costs page faults at the next key, so it is returned only after a real pause.
IDLE_SECONDS = 5.0


def release_memory() -> None:
    """Return the megabytes that a run or a chart has freed, which glibc would otherwise keep."""
    libc = ctypes.CDLL(None)
    if hasattr(libc, "malloc_trim"):
        libc.malloc_trim(ctypes.c_size_t(0))


class WorkerContext(Context):
    """The context of the job in hand. Another thread sets `newest`, the last job that is not a save."""

    def __init__(self, policy: Policy, send: Callable[[WorkerMessage], None]) -> None:
        super().__init__(policy)
        self.newest = Job(0, None)
        self._send = send
        self._job = self.newest
        self._result: AnyResult | None = None
        self._stage = ""
        self._started = 0.0
        self._next_progress = 0.0
        self._next_estimate = 0.0

    def run(self, job: Job) -> None:
        """Do the job, and report how it ended."""
        self._job = job
        self._result = None
        self._stage = ""
        self._started = time.monotonic()
        self._next_progress = self._next_estimate = self._started + QUICK_SECONDS
        self._send(WorkerMessage(job.number))
        try:
            report = WorkerMessage(job.number, done=True, scene=self._outcome(job))
        except Cancelled:
            report = WorkerMessage(job.number, done=True)
        except (Exception, SystemExit) as error:  # a lab's failure must not cost the user their parameters
            fields = error.fields if isinstance(error, InputError) else ()
            report = WorkerMessage(
                job.number, done=True, failure=Failure(describe_error(error, self.policy), fields)
            )
        self._send(report)

    def _outcome(self, job: Job) -> Scene | None:
        if job.state is None:
            return None
        if job.file is not None:
            save(job.file, job.state, job.table, self)
            return None
        self._result = run_lab(job.state.lab, job.state.params, self)
        scene = self._scene_for(job, self._result)
        self._next_estimate = math.inf  # an estimate of the pinned result is not for the screen
        return rescaled(with_pinned(scene, self)).with_labels()

    def _scene_for(self, job: Job, result: AnyResult, picture: Picture | None = None) -> Scene:
        assert job.state is not None
        return build_scene(
            job.state,
            result,
            self,
            cursor_axis=job.cursor_axis,
            picture=picture,
            companion=job.companion,
            frame=job.frame,
        )

    def progress(self, fraction: float, stage: str = "") -> None:
        """Pass the progress on now and then, or raise Cancelled if the job is outdated."""
        now = time.monotonic()
        if now > self._started + QUICK_SECONDS and self._is_outdated():
            raise Cancelled
        # A new stage is always told: its first call may be its only one for a minute.
        if now >= self._next_progress or stage != self._stage:
            self._next_progress = now + REPORT_SECONDS
            self._stage = stage
            self._send(WorkerMessage(self._job.number, progress=(float(fraction), stage)))

    def _is_outdated(self) -> bool:
        job, newest = self._job, self.newest
        if newest.number <= job.number:
            return False
        if newest.state is None or job.state is None:
            return True
        if job.is_save:
            return False
        is_drawing_other_view = self._result is not None and newest.state.view != job.state.view
        return is_drawing_other_view or not newest.needs_run_of(job)

    def estimate(self, compute: Callable[[], Any], slow: bool = False) -> None:
        """Send the scene of a first estimate, if one is due. They take a fifth of the time at most."""
        start = time.monotonic()
        due = self._next_estimate - QUICK_SECONDS if slow else self._next_estimate
        if start < due or self._job.is_save or self._job.for_lesson:
            return
        self._next_estimate = math.inf  # drawing the estimate may offer estimates of its own
        if (scene := self._estimated_scene(compute())) is not None:
            self._send(WorkerMessage(self._job.number, scene=rescaled(scene).with_labels()))
        end = time.monotonic()
        self._next_estimate = end + max(REPORT_SECONDS, 4 * (end - start))

    def _estimated_scene(self, estimate: AnyResult | Picture) -> Scene | None:
        job, newest = self._job, self.newest
        if job.state is None or newest.state is None:
            return None
        if isinstance(estimate, Picture):
            if self._result is None:
                return None
            return self._scene_for(job, self._result, estimate)
        if self._result is not None or newest.state.params != job.state.params:
            return None
        # The cursor and the view may have moved since this run began.
        return self._scene_for(newest, estimate)


if __name__ == "__main__":
    with open(os.dup(0), "rb") as incoming, open(os.dup(1), "wb") as outgoing:
        serve(incoming, outgoing, pickle.load(incoming))
