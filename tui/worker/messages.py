"""What passes between the app and its worker. Both ends are eigenlab's own, so pickle is safe."""

from collections.abc import Hashable
from dataclasses import dataclass

from tui.core.state import State
from tui.workspace.scene import Scene
from tui.workspace.workspace import Failure


@dataclass(frozen=True)
class Job:
    """A request to show `state`, or to save it to `file`. One without a state only stops the others."""

    number: int
    state: State | None
    cursor_axis: str | None = None  # the name of the axis on which the cursor was set
    reread: bool = False  # whether files are read again, even if they seem unchanged
    file_versions: frozenset[Hashable] = (
        frozenset()
    )  # of the files that the state reads, when the job was sent
    companion: bool = False  # whether the view's companion chart is on screen
    frame: int | None = None  # of the view's animation, while that plays
    file: str | None = None
    table: str | None = None  # to save as CSV
    for_lesson: bool = False  # whether only a lesson wants its values, and the screen is not to show it

    @property
    def is_save(self) -> bool:
        """Whether it writes a file. Such a job is never passed over for a newer one."""
        return self.file is not None

    def needs_run_of(self, other: "Job") -> bool:
        """Whether this job would have to repeat the other's run."""
        if self.state is None or other.state is None or self.state.lab != other.state.lab:
            return False
        is_same_data = not self.reread and self.file_versions == other.file_versions
        return is_same_data and other.state.params in (self.state.params, self.state.pinned)


@dataclass(frozen=True)
class WorkerMessage:
    """News of the job with this number. The first says only that it has started."""

    number: int
    done: bool = False
    progress: tuple[float, str] | None = None  # the fraction done, and the stage
    scene: Scene | None = None  # a first estimate, unless the job is done
    failure: Failure | None = None
