"""Compute the presenter's state once for the whole class, and send it with the presentation."""

import asyncio
from collections.abc import Callable

from tui.classroom.messages import Presentation, pack_result
from tui.core.policy import Policy
from tui.core.state import State
from tui.lessons.state_tables import state_from_table
from tui.worker.client import WorkerClient
from tui.worker.messages import Job, Report
from tui.workspace.scene import file_versions

HOLD_SECONDS = 0.15  # that a new state waits for its result, so that followers redraw once for both


class ResultSharer:
    """Send each presentation to the class, with the result of its state as soon as that is known.

    The result comes from a second worker, which has a student's policy and the state as students name it. So
    it holds only what a student could compute: no path of the teacher's, and nothing past the class's limits.
    It always has the companion chart, since a follower's window may be wider than the teacher's.
    """

    def __init__(self, student_policy: Policy, send: Callable[[Presentation], None]) -> None:
        self._policy = student_policy
        self._send = send
        self._worker = WorkerClient(student_policy)
        self._worker.attach(self._take_report)
        self._presentation = Presentation()
        self._state: State | None = None
        self._job: Job | None = None
        self._result: str | None = None
        self._is_too_long = False
        self._sent: Presentation | None = None
        self._hold: asyncio.TimerHandle | None = None

    def share(self, presentation: Presentation) -> None:
        """Send the presentation if it has changed, and compute again if its state or a file has."""
        if presentation.state != self._presentation.state:
            self._state = state_from_table(presentation.state) if presentation.state else None
        self._presentation = presentation
        if self._state is None:
            self._job = self._result = None
            if self._worker.busy:
                self._worker.stop()
            self._flush()
            return
        versions = file_versions(self._state, self._policy)
        if self._job is None or (self._job.state, self._job.file_versions) != (self._state, versions):
            self._job = self._worker.submit(self._state, file_versions=versions, companion=True)
            self._result = None
            self._is_too_long = False
            self._hold = self._hold or asyncio.get_running_loop().call_later(HOLD_SECONDS, self._flush)
        elif self._hold is None:
            self._flush()

    def close(self) -> None:
        """Kill the worker."""
        self._worker.close()

    def _take_report(self, job: Job, report: Report) -> None:
        if job is self._job and (report.scene is not None or report.failure is not None):
            self._result = pack_result(job.file_versions, report)
            self._is_too_long = self._result is None
            self._flush()

    def _flush(self) -> None:
        if self._hold is not None:
            self._hold.cancel()
            self._hold = None
        shares_result = self._job is not None and not self._is_too_long
        message = self._presentation.model_copy(
            update={"shares_result": shares_result, "result": self._result}
        )
        if message != self._sent:
            self._sent = message
            self._send(message)
