"""Run the worker process: read jobs from one pipe, compute them, and write messages to another pipe."""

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

# A job is never cancelled in its first moments, or holding a key down would never show a chart.
QUICK_SECONDS = 0.15
UPDATE_SECONDS = 0.2  # the least time between two progress messages, or two estimates
# Released memory costs page faults at the next key press, so it is released only after a real pause.
IDLE_SECONDS = 5.0


def serve(jobs: IO[bytes], messages: IO[bytes], policy: Policy) -> None:
    """Run jobs until the app closes the `jobs` pipe, and then exit the process at once.

    Of the jobs that are waiting, only the saves and the newest job are run.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    # A user's kernel may print or read, and must not disturb the app's terminal.
    devnull = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(devnull, stream)

    def send(message: WorkerMessage) -> None:
        messages.write(pickle.dumps(message))
        messages.flush()

    def listen() -> None:
        """Queue each job that arrives, and exit the process when the pipe closes."""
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


def release_memory() -> None:
    """Return freed memory to the system, since a class shares one machine and glibc would keep it."""
    libc = ctypes.CDLL(None)
    if hasattr(libc, "malloc_trim"):
        libc.malloc_trim(ctypes.c_size_t(0))


class WorkerContext(Context):
    """Run one job at a time, send its progress and first estimates, and cancel it when it is outdated.

    The thread that reads the pipe sets `newest` to the latest job that is not a save.
    """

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
        """Run a job, sending one message as it starts and another with its scene or failure."""
        self._job = job
        self._result = None
        self._stage = ""
        self._started = time.monotonic()
        self._next_progress = self._next_estimate = self._started + QUICK_SECONDS
        self._send(WorkerMessage(job.number))
        try:
            message = WorkerMessage(job.number, done=True, scene=self._compute(job))
        except Cancelled:
            message = WorkerMessage(job.number, done=True)
        except (Exception, SystemExit) as error:  # a lab's failure must not cost the user their parameters
            fields = error.fields if isinstance(error, InputError) else ()
            failure = Failure(describe_error(error, self.policy), fields)
            message = WorkerMessage(job.number, done=True, failure=failure)
        self._send(message)

    def _compute(self, job: Job) -> Scene | None:
        """Return the job's scene, or None if the job saves a file or has no state."""
        if job.state is None:
            return None
        if job.file is not None:
            save(job.file, job.state, job.table, self)
            return None
        self._result = run_lab(job.state.lab, job.state.params, self)
        scene = self._build_scene(job, self._result)
        self._next_estimate = math.inf  # an estimate of the pinned result is not for the screen
        return rescaled(with_pinned(scene, self)).with_labels()

    def _build_scene(self, job: Job, result: AnyResult, picture: Picture | None = None) -> Scene:
        """Return the job's view of `result`. A given `picture` is used in place of drawing the view."""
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
        """Send the progress to the app at a limited rate, or raise Cancelled if the job is outdated."""
        now = time.monotonic()
        if now > self._started + QUICK_SECONDS and self._is_outdated():
            raise Cancelled
        # A new stage is always sent, since it may not call `progress` again for a minute.
        if now >= self._next_progress or stage != self._stage:
            self._next_progress = now + UPDATE_SECONDS
            self._stage = stage
            self._send(WorkerMessage(self._job.number, progress=(float(fraction), stage)))

    def _is_outdated(self) -> bool:
        """Return whether a newer job has made the running job's remaining work useless."""
        job, newest = self._job, self.newest
        if newest.number <= job.number:
            return False
        if newest.state is None or job.state is None:
            return True
        if job.is_save:
            return False
        is_drawing_other_view = self._result is not None and newest.state.view != job.state.view
        return is_drawing_other_view or not newest.can_reuse_run(job)

    def estimate(self, compute: Callable[[], Any], slow: bool = False) -> None:
        """Send a provisional scene if one is due. Such estimates take at most a fifth of the job's time.

        `compute` returns a provisional result or picture. `slow` says that long work follows, so the first
        estimate is due at once.
        """
        start = time.monotonic()
        due = self._next_estimate - QUICK_SECONDS if slow else self._next_estimate
        if start < due or self._job.is_save or self._job.for_lesson:
            return
        self._next_estimate = math.inf  # drawing the estimate may offer estimates of its own
        if (scene := self._estimated_scene(compute())) is not None:
            self._send(WorkerMessage(self._job.number, scene=rescaled(scene).with_labels()))
        end = time.monotonic()
        self._next_estimate = end + max(UPDATE_SECONDS, 4 * (end - start))

    def _estimated_scene(self, estimate: AnyResult | Picture) -> Scene | None:
        """Return the scene of a provisional result or picture, or None if the app has no use for it."""
        job, newest = self._job, self.newest
        if job.state is None or newest.state is None:
            return None
        if isinstance(estimate, Picture):
            return None if self._result is None else self._build_scene(job, self._result, estimate)
        if self._result is not None or newest.state.params != job.state.params:
            return None
        # The cursor and the view may have moved since this run began.
        return self._build_scene(newest, estimate)


if __name__ == "__main__":
    with open(os.dup(0), "rb") as incoming, open(os.dup(1), "wb") as outgoing:
        serve(incoming, outgoing, pickle.load(incoming))
