"""The bottom row of the screen, which lists the keys that matter at the moment."""

from collections.abc import Iterable

from textual import events

from tui.app import keys
from tui.app.widgets.rows import RowsWidget
from tui.charts.text import TextRow, cell_width


class HintFooter(RowsWidget):
    """List key hints, and press the key of a hint that is clicked.

    Textual's Footer mounts a new widget for every key whenever its list changes, which is slow.
    """

    def __init__(self) -> None:
        super().__init__()
        self._hints: list[keys.Hint] = []

    def show(self, hints: Iterable[keys.Hint], width: int) -> None:
        """Show as many of the hints as fit in `width` cells."""
        self._hints = keys.fitting(tuple(hints), width)
        row: TextRow = []
        for hint in self._hints:
            row += [("  " if row else " ", ""), (hint.shown, "$accent bold"), (f" {hint.word}", "")]
        self.set_rows([row])

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """Press the key of the hint under the mouse."""
        end = 0
        for hint in self._hints:
            end += cell_width(f" {hint.shown} {hint.word} ")
            if event.x < end:
                self.app.simulate_key(hint.key)
                return
