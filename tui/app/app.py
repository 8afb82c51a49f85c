"""The Textual app: the theme, the order of keys, and quitting. The main screen does the rest."""

from collections.abc import Hashable, Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.css.stylesheet import Stylesheet
from textual.filter import LineFilter

from tui.app.controller import Controller
from tui.app.key_queue import KeyQueue
from tui.app.screens.dialogs import ChoiceDialog
from tui.app.screens.main import MainScreen
from tui.app.textual_internals import AppWithoutTraceback
from tui.app.themes import AsciiFilter, theme_from
from tui.charts.palette import PALETTES, palette_for
from tui.charts.terminal import TerminalStyle
from tui.core.messages import describe_error
from tui.workspace.browsing import Entry

_LOSE_DRAFT = "lose-draft"  # the id of the dialog that asks before quitting


class Eigenlab(AppWithoutTraceback):
    """The app."""

    TITLE = "eigenlab"
    CSS_PATH = "app.tcss"
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False  # it would offer to write screenshots, and loses keys that are typed ahead
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q,ctrl+c", "quit", priority=True),
        Binding("ctrl+l", "redraw", priority=True),
    ]

    # Parsed stylesheets by their variables. A class server keeps them, so that no student parses one again.
    stylesheets: ClassVar[dict[Hashable, Stylesheet] | None] = None

    def __init__(self, controller: Controller, theme: str = "dark", ascii: bool = False) -> None:
        self._ascii_filter = AsciiFilter(enabled=ascii)
        self._palettes = {name: palette_for(name) for name in PALETTES}
        super().__init__(ansi_color=not self._palettes[theme].exact)
        self.controller = controller
        self.key_queue = KeyQueue(self)
        self.animation_level = "none"
        for name, palette in self._palettes.items():
            self.register_theme(theme_from(name, palette))
        # Assigning `theme` would parse the stylesheet and style every widget a second time, once mounted.
        self.set_reactive(Eigenlab.theme, theme)
        variables = self.get_css_variables()
        self.stylesheet.set_variables(variables)
        if self.stylesheets is not None:
            self.stylesheet = self.stylesheets.setdefault(frozenset(variables.items()), self.stylesheet)
        self.update_classes({"-dark-mode": theme == "dark", "-light-mode": theme == "light"}, update=False)
        self._main = MainScreen(controller, self.key_queue)
        self._apply_look()

    def get_default_screen(self) -> MainScreen:
        """The main screen."""
        return self._main

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Textual's filters, and ours if only ASCII is to be drawn."""
        filters = super().get_line_filters()
        return [*filters, self._ascii_filter] if self._ascii_filter.enabled else filters

    def describe_fault(self, error: BaseException) -> str:
        """The line with which the app ends after a fault."""
        return f"eigenlab: {describe_error(error, self.controller.policy)}"

    def on_mount(self) -> None:
        """Start to take keys."""
        self.run_worker(self.key_queue.run())

    def on_unmount(self) -> None:
        """Kill the worker."""
        self.controller.close()

    async def on_event(self, event: events.Event) -> None:
        """Handle the event, unless it is a key that must wait for the one before."""
        if not self.key_queue.holds_back(event):
            await super().on_event(event)

    async def action_quit(self) -> None:
        """Quit, once any file that is being saved is complete. Ask first if a draft would be lost."""
        if self.screen.id == _LOSE_DRAFT or self.controller.workspace.drafts.save():
            self.controller.when_saved(self.exit)
            return
        leave = Entry("Quit", "and lose it")
        dialog = ChoiceDialog("An answer is typed, but neither sent nor saved", [Entry("Stay"), leave])
        dialog.id = _LOSE_DRAFT
        self.push_screen(
            dialog, lambda entry: self.controller.when_saved(self.exit) if entry is leave else None
        )

    def action_redraw(self) -> None:
        """Draw the whole screen again."""
        self.screen.refresh()

    def action_toggle_theme(self) -> None:
        """Switch between the dark and light themes."""
        self.theme = "light" if self.theme == "dark" else "dark"
        self._apply_look()

    def action_toggle_ascii(self) -> None:
        """Switch between braille and ASCII."""
        self._ascii_filter.enabled = not self._ascii_filter.enabled
        self._apply_look()
        for widget in self._main.query("*"):
            widget.refresh()

    def _apply_look(self) -> None:
        palette = self._palettes[self.theme]
        self._main.set_look(
            palette, TerminalStyle(ascii=self._ascii_filter.enabled, shapes=not palette.exact)
        )
