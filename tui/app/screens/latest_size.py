"""A screen that is laid out only for the window's present size."""

from typing import TypeVar

from textual import events, on
from textual.screen import Screen

T = TypeVar("T")


class LatestSizeScreen(Screen[T]):
    """Passes over a size that the window no longer has.

    After a layout for a new size, Textual tells the screen that size again. So two sizes that wait in its
    queue together, as they can while a window is dragged, would take turns for ever.
    """

    @on(events.Resize)
    def _pass_over_outdated_size(self, event: events.Resize) -> None:
        if event.size != self.app.size:
            event.prevent_default()
