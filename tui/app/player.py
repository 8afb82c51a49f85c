"""The play key: one pass through a view's animation, or one sweep of its cursor."""

import asyncio
from collections.abc import Callable, Hashable
from functools import partial

from engine.errors import InputError
from tui.charts.thinning import thinned
from tui.workspace.workspace import Workspace

PASS_SECONDS = 8.0  # unless the steps are so few that each would take longer than
MAX_STEP_SECONDS = 0.7
MAX_SWEEP_STEPS = 50
RETRY_SECONDS = 0.03  # while the worker is still drawing the step before


class Player:
    """Takes a step at even intervals, but never before the last one has been computed."""

    def __init__(
        self, workspace: Workspace, is_busy: Callable[[], bool], perform: Callable[[Callable[[], None]], None]
    ) -> None:
        self.frame: int | None = None  # of the animation; None shows the view's own picture
        self._workspace = workspace
        self._is_busy = is_busy
        self._perform = perform
        self._steps: list[Callable[[], None]] = []
        self._step_seconds = 0.0
        self._subject: Hashable = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_playing(self) -> bool:
        """Whether a pass is under way."""
        return self._timer is not None

    def start(self) -> None:
        """Begin a pass, which ends where it began. Raise InputError if the view has nothing to play."""
        workspace = self._workspace
        scene = workspace.current.scene if workspace.shows_result else None
        axis = scene.cursor_axis if scene else None
        if scene is not None and scene.frames:
            self._steps = [partial(self._show_frame, frame) for frame in (*range(scene.frames), None)]
        elif axis is not None and len(axis.values) > 1:
            places = [axis.values[index] for index in thinned(len(axis.values), MAX_SWEEP_STEPS).tolist()]
            self._steps = [partial(workspace.move_cursor, to=place) for place in places]
            self._steps.append(partial(workspace.restore_cursor, workspace.state.cursor))
        else:
            raise InputError("This view has no cursor to sweep, and nothing else to play.")
        self._step_seconds = min(PASS_SECONDS / len(self._steps), MAX_STEP_SECONDS)
        self._subject = self._current_subject()
        self._wait(0)

    def stop(self) -> None:
        """End the pass. A sweep leaves the cursor where it has got to."""
        if self._timer is not None:
            self._timer.cancel()
        self._timer = self.frame = None

    def _current_subject(self) -> Hashable:
        return self._workspace.state.params, self._workspace.view.name

    def _show_frame(self, frame: int | None) -> None:
        self.frame = frame

    def _wait(self, seconds: float) -> None:
        self._timer = asyncio.get_running_loop().call_later(seconds, self._advance)

    def _advance(self) -> None:
        if self._subject != self._current_subject():  # a teacher has moved the screen on
            self._perform(self.stop)
        elif self._is_busy():
            self._wait(RETRY_SECONDS)
        else:
            step = self._steps.pop(0)
            self._timer = None
            if self._steps:
                self._wait(self._step_seconds)
            self._perform(step)
