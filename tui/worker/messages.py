"""Define the jobs and messages that the app and its worker exchange.

Both ends of the pipe are eigenlab's own processes, so pickle is safe.
"""

from collections.abc import Hashable
from dataclasses import dataclass

from tui.core.state import State
from tui.workspace.scene import Scene
from tui.workspace.workspace import Failure


@dataclass(frozen=True)
class Job:
    """Ask the worker to compute the scene of `state`, or to save the state's result to `file`.

    Jobs are numbered in the order of submission. A job without a state only cancels the earlier jobs.
    """

    number: int
    state: State | None
    cursor_axis: str | None = None  # the name of the axis on which the cursor was set
    reread: bool = False  # whether files are read again, even if they seem unchanged
    file_versions: frozenset[Hashable] = frozenset()  # of the state's input files, when the job was sent
    companion: bool = False  # whether the view's companion chart is on screen
    frame: int | None = None  # the frame to draw, while the view's animation plays
    file: str | None = None
    table: str | None = None  # the name of the table to save as CSV
    for_lesson: bool = False  # whether the result only fills in a lesson's text, and is not displayed

    @property
    def is_save(self) -> bool:
        """Return whether the job writes a file. Such a job is never skipped in favour of a newer job."""
        return self.file is not None

    def can_reuse_run(self, other: "Job") -> bool:
        """Return whether this job needs the lab run that `other` performs, so that `other` should finish.

        The lab and the input files must be the same, and the parameters of `other` must be this job's current
        or pinned parameters.
        """
        if self.state is None or other.state is None or self.state.lab != other.state.lab:
            return False
        is_same_data = not self.reread and self.file_versions == other.file_versions
        return is_same_data and other.state.params in (self.state.params, self.state.pinned)


@dataclass(frozen=True)
class WorkerMessage:
    """Tell the app how the job with this number is going.

    A job's first message says only that it has started. A message that is `done` but has neither a scene nor
    a failure means that the job was cancelled, or that its file was saved.
    """

    number: int
    done: bool = False
    progress: tuple[float, str] | None = None  # the fraction done, and the stage
    scene: Scene | None = None  # a first estimate, unless the job is done
    failure: Failure | None = None
