"""What the main screen and the classroom screen share: running actions, opening dialogs, and the footer."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, TypeVar

from textual import events, on

from engine.errors import InputError
from tui.app import keys
from tui.app.controller import Controller
from tui.app.screens.dialogs import Dialog
from tui.app.screens.info_dialogs import message_dialog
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
        self._hints = keys.hints_that_fit(tuple(hints), width)
        row: TextRow = []
        for hint in self._hints:
            row += [("  " if row else " ", ""), (hint.shown, "$accent bold"), (f" {hint.description}", "")]
        self.set_rows([row])

    def on_mouse_down(self, event: events.MouseDown) -> None:
        """Press the key of the hint under the mouse."""
        end = 0
        for hint in self._hints:
            end += cell_width(f" {hint.shown} {hint.description} ")
            if event.x < end:
                self.app.simulate_key(hint.key)
                return


class BaseScreen(LatestSizeScreen[None]):
    """Run a user's actions through the controller, and list the useful keys in a footer.

    A subclass overrides `footer_hints`, and yields `self.footer` last in `compose`.
    """

    AUTO_FOCUS = ""

    def __init__(self, controller: Controller) -> None:
        super().__init__()
        self.controller = controller
        self.footer = HintFooter()

    def perform(self, action: Callable[..., object], *arguments: Any) -> None:
        """Call `action(*arguments)` through the controller, and show any InputError in a dialog."""
        try:
            self.controller.perform(partial(action, *arguments))
        except InputError as error:
            self.app.push_screen(
                message_dialog("That cannot be done", self.controller.label_parameters(error.message))
            )

    def open_dialog(self, dialog: Dialog[T], callback: Callable[[T], object]) -> None:
        """Open the dialog, and unless it is cancelled, pass its result to `callback` through `perform`."""

        def on_dismiss(result: T | None) -> None:
            if result is not None:
                self.perform(callback, result)

        self.app.push_screen(dialog, on_dismiss)

    def footer_hints(self) -> Iterable[keys.Hint]:
        """Return the key hints that apply at the moment, from left to right."""
        raise NotImplementedError

    @on(ChartView.ScrollingChanged)
    def update_footer(self) -> None:
        """Show as many of the current key hints as fit in the footer."""
        self.footer.show(self.footer_hints(), self.app.size.width)
