"""One repaint for a new value and its chart, where there would be two."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Any

from textual.app import App

from tui.app.controller import Controller

MAX_FRAMES = 3
SETTLING_SECONDS = 0.001  # by when the panels that changed have asked to be repainted


@contextlib.contextmanager
def painting_held(app: App[Any]) -> Iterator[None]:
    """Paint nothing meanwhile, and then all that has changed."""
    with app.batch_update():
        yield
    # Textual does not wake a screen that fell idle meanwhile, so its changes would wait for the next key.
    for screen in app.screen_stack:
        screen.check_idle()


class PaintDelay:
    """After a change of state, holds the painting back for a few frames, or until the result is in."""

    def __init__(self, controller: Controller) -> None:
        self._controller = controller
        self._state = controller.workspace.state
        self._batch = contextlib.ExitStack()
        self._timer: asyncio.TimerHandle | None = None

    def update(self, app: App[Any]) -> None:
        """Start or end the delay. Call this whenever the panels are about to be updated."""
        controller = self._controller
        has_changed = controller.workspace.state != self._state
        self._state = controller.workspace.state
        if self._timer is None and has_changed and controller.expects_result:
            self._batch.enter_context(painting_held(app))
            self._end_after(MAX_FRAMES * controller.link.frame_seconds)
        elif self._timer is not None and not controller.expects_result:
            self._timer.cancel()
            self._end_after(SETTLING_SECONDS)

    def _end_after(self, seconds: float) -> None:
        def end() -> None:
            self._timer = None
            self._batch.close()

        self._timer = asyncio.get_running_loop().call_later(seconds, end)
