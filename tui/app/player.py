"""Playback for the play key: one run of a view's animation, or one sweep of the cursor along the chart."""

import asyncio
from collections.abc import Callable, Hashable
from functools import partial

from engine.errors import InputError
from tui.charts.geometry import thinned
from tui.workspace.workspace import Workspace

PASS_SECONDS = 8.0  # the length of one playback, unless MAX_STEP_SECONDS makes it shorter
MAX_STEP_SECONDS = 0.7
MAX_SWEEP_STEPS = 50
RETRY_SECONDS = 0.03  # the polling interval while the worker computes the previous step


class Player:
    """Step through a playback at even intervals, but never before the previous step has been computed.

    `is_busy` tells whether the worker is computing. `perform` runs a step and then updates the screen.
    """

    def __init__(
        self, workspace: Workspace, is_busy: Callable[[], bool], perform: Callable[[Callable[[], None]], None]
    ) -> None:
        self.frame: int | None = None  # the animation frame on screen; None for the view's usual chart
        self._workspace = workspace
        self._is_busy = is_busy
        self._perform = perform
        self._steps: list[Callable[[], None]] = []
        self._step_seconds = 0.0
        self._playing_view: Hashable = None
        self._timer: asyncio.TimerHandle | None = None

    @property
    def is_playing(self) -> bool:
        """Return whether a playback is running."""
        return self._timer is not None

    def start(self) -> None:
        """Start a playback, which ends where it began. Raise InputError if the view has nothing to play."""
        workspace = self._workspace
        scene = workspace.current.scene if workspace.shows_result else None
        axis = scene.cursor_axis if scene else None
        if scene is not None and scene.frames:
            self._steps = [partial(self._show_frame, frame) for frame in (*range(scene.frames), None)]
        elif axis is not None and len(axis.values) > 1:
            positions = [axis.values[index] for index in thinned(len(axis.values), MAX_SWEEP_STEPS).tolist()]
            self._steps = [partial(workspace.move_cursor, to=position) for position in positions]
            self._steps.append(partial(workspace.restore_cursor, workspace.state.cursor))
        else:
            raise InputError("This view has no cursor to sweep, and nothing else to play.")
        self._step_seconds = min(PASS_SECONDS / len(self._steps), MAX_STEP_SECONDS)
        self._playing_view = self._current_view()
        self._schedule_step(0)

    def stop(self) -> None:
        """Stop the playback. A sweep leaves the cursor at its current position."""
        if self._timer is not None:
            self._timer.cancel()
        self._timer = self.frame = None

    def _current_view(self) -> Hashable:
        return self._workspace.state.params, self._workspace.view.name

    def _show_frame(self, frame: int | None) -> None:
        self.frame = frame

    def _schedule_step(self, seconds: float) -> None:
        self._timer = asyncio.get_running_loop().call_later(seconds, self._advance)

    def _advance(self) -> None:
        if self._playing_view != self._current_view():  # the teacher has changed the screen
            self._perform(self.stop)
        elif self._is_busy():
            self._schedule_step(RETRY_SECONDS)
        else:
            step = self._steps.pop(0)
            self._timer = None
            if self._steps:
                self._schedule_step(self._step_seconds)
            self._perform(step)
