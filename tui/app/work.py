"""Keeping the chart in step with the desk, and saying so while it is not."""

import asyncio
from collections.abc import Callable

from tui.app.desk import Desk, Problem
from tui.app.runner import Runner
from tui.app.worker import Job, Report
from tui.charts.canvas import Row
from tui.core.state import State

PATIENCE = 0.3  # seconds before work is shown as such
STOPPED = "Stopped, so this is not the finished chart for these parameters. Change one, or undo with u."


class Work:
    def __init__(self, desk: Desk, runner: Runner, changed: Callable[[], None]) -> None:
        self._desk, self._runner, self._changed = desk, runner, changed
        self._asked: Job | None = None
        self._timer: asyncio.TimerHandle | None = None
        self._progress: tuple[float, str] | None = None
        self._slow = self._answered = False
        self.message: Row = []  # about a save

    def start(self) -> None:
        self._runner.attach(self._heard)
        self.request()

    def close(self) -> None:
        self._runner.close()

    @property
    def busy(self) -> bool:
        return self._runner.busy

    @property
    def stale(self) -> bool:
        """Whether the chart on screen has been of other parameters, or another view, for a while."""
        scene, desk = self._desk.place.scene, self._desk
        return (
            self._slow
            and scene is not None
            and (scene.state.params, scene.view) != (desk.state.params, desk.view.name)
        )

    def status(self, ascii: bool) -> Row:
        if not self._slow:
            return []
        runs = [("Computing", "accent bold")]
        if self._progress:
            fraction, doing = self._progress
            done = round(10 * min(max(fraction, 0), 1))
            bar = f"[{'#' * done:.<10}]" if ascii else "█" * done + "░" * (10 - done)
            runs += [(f" {bar} ", "accent"), (f"{fraction:.0%} {doing}".rstrip(), "")]
        chart = "The chart is stale. " if self.stale else "The chart is not final. "
        return [
            *runs,
            (f". {chart if self._desk.place.scene and not self._answered else ''}Esc stops.", "axis"),
        ]

    def request(self) -> None:
        """Ask for what the desk now says, unless that has been asked already."""
        if self._asked is None or self._asked.state != self._desk.state:
            self._asked = self._runner.submit(self._desk.state, self._desk.place.along)
            self._answered = False
            self._watch()

    def forget(self) -> None:
        """Ask again even for the same state: its file may have been mended or edited."""
        self._asked = None

    def save(self, state: State, file: str, table: str | None) -> None:
        self._runner.submit(state, file=file, table=table)
        self._watch()

    def stop(self) -> bool:
        if not self.busy:
            return False
        self._runner.stop()
        if self._answered:
            self.message = [("Stopped saving.", "error")]
        else:
            self._desk.place.failure = Problem(STOPPED)
        self._rest()
        return True

    def _watch(self) -> None:
        def slow() -> None:
            self._slow = True
            self._changed()

        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(PATIENCE, slow)

    def _rest(self) -> None:
        if self._timer is not None:
            self._timer.cancel()
        self._timer, self._slow, self._progress = None, False, None

    def _heard(self, job: Job, report: Report) -> None:
        if job.state is None or report == Report(job.number):
            return
        self._progress = report.progress or self._progress
        self._answered |= report.done and job is self._asked
        if job.file is not None and report.done:
            self.message = (
                [(report.error, "error")] if report.error else [(f"Saved {job.file}", "green bold")]
            )
        elif report.scene is not None:
            self._desk.arrived(job.state, report.scene)
        elif report.error and job is self._asked:
            self._desk.places[job.state.lab].failure = Problem(report.error, report.fields)
        if not (self._slow or report.done or report.scene):
            return
        if report.done and (report.scene is not None or not self.busy):
            self._rest()
            if self.busy:
                self._watch()
        self._changed()
