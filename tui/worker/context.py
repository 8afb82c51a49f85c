"""Doing one job in the worker: reporting on it, and giving way to newer ones."""

import math
import time
from collections.abc import Callable
from typing import Any

from engine.errors import InputError
from tui.core.context import Cancelled, Context
from tui.core.lab import AnyResult, Picture
from tui.core.messages import describe_error
from tui.core.policy import Policy
from tui.export.save import save
from tui.worker.messages import Job, Report
from tui.workspace.scene import Scene, rescaled, result_of, scene_of, with_pinned
from tui.workspace.workspace import Failure

# Work this young is finished even if it is outdated, or a held key would never show a chart.
QUICK_SECONDS = 0.15
REPORT_SECONDS = 0.2


class WorkerContext(Context):
    """The context of the job in hand. Another thread sets `newest`, the last job that is not a save."""

    def __init__(self, policy: Policy, send: Callable[[Report], None]) -> None:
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
        self._send(Report(job.number))
        try:
            report = Report(job.number, done=True, scene=self._outcome(job))
        except Cancelled:
            report = Report(job.number, done=True)
        except (Exception, SystemExit) as error:  # a lab's failure must not cost the user their parameters
            fields = error.fields if isinstance(error, InputError) else ()
            report = Report(
                job.number, done=True, failure=Failure(describe_error(error, self.policy), fields)
            )
        self._send(report)

    def _outcome(self, job: Job) -> Scene | None:
        if job.state is None:
            return None
        if job.file is not None:
            save(job.file, job.state, job.table, self)
            return None
        self._result = result_of(job.state.lab, job.state.params, self)
        scene = self._scene_for(job, self._result)
        self._next_estimate = math.inf  # an estimate of the pinned result is not for the screen
        return rescaled(with_pinned(scene, self)).with_labels()

    def _scene_for(self, job: Job, result: AnyResult, picture: Picture | None = None) -> Scene:
        assert job.state is not None
        return scene_of(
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
            self._send(Report(self._job.number, progress=(float(fraction), stage)))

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
            self._send(Report(self._job.number, scene=rescaled(scene).with_labels()))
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
