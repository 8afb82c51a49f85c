"""The bottom row of the screen, which lists the keys that matter at the moment."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from textual import events, on

from engine.errors import InputError
from tui.app import keys
from tui.app.controller import Controller
from tui.app.screens.dialogs import Dialog
from tui.app.screens.pages import message_page
from tui.app.textual_internals import LatestSizeScreen
from tui.app.widgets.base import RowsWidget
from tui.app.widgets.chart import ChartView
from tui.charts.text import TextRow, cell_width

T = TypeVar("T")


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


class BaseScreen(LatestSizeScreen[None]):
    """Shows those of its `wanted_hints` that fit. A subclass composes `self.footer` last."""

    AUTO_FOCUS = ""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        self.footer = HintFooter()

    def perform(self, action: Callable[..., object], *arguments: Any) -> None:
        """Run a user's action through the controller, and show any InputError in a dialog."""
        try:
            self.controller.perform(partial(action, *arguments))
        except InputError as error:
            self.app.push_screen(message_page("That cannot be done", self.controller.worded(error.message)))

    def open_dialog(self, dialog: Dialog[T], callback: Callable[[T], object]) -> None:
        """Open the dialog, and run `callback` on its result as a user's action, unless it is cancelled."""

        def on_dismiss(result: T | None) -> None:
            if result is not None:
                self.perform(callback, result)

        self.app.push_screen(dialog, on_dismiss)

    def wanted_hints(self) -> Iterable[keys.Hint]:
        """The hints for the present state, from left to right."""
        raise NotImplementedError

    @on(ChartView.ScrollingChanged)
    def update_footer(self) -> None:
        """Bring the footer up to date with the hints that are wanted."""
        self.footer.show(self.wanted_hints(), self.app.size.width)
