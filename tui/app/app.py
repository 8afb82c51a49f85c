"""The Textual app, which handles themes, the order of keys, and quitting. The main screen does the rest."""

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
from tui.app.themes import AsciiFilter, build_theme
from tui.charts.palette import PALETTES, palette_for
from tui.charts.terminal import TerminalStyle
from tui.core.messages import describe_error
from tui.workspace.browsing import Entry

_CONFIRM_QUIT_ID = "confirm-quit"


class Eigenlab(AppWithoutTraceback):
    """Run the main screen for a controller. With `ascii`, draw only ASCII characters in charts and
    borders.
    """

    TITLE = "eigenlab"
    CSS_PATH = "app.tcss"
    ALLOW_SELECT = False
    ENABLE_COMMAND_PALETTE = False  # it would offer to write screenshots, and loses keys that are typed ahead
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+q,ctrl+c", "quit", priority=True),
        Binding("ctrl+l", "redraw", priority=True),
    ]

    # A cache of parsed stylesheets, keyed by their variables. A class server fills it for all its students.
    stylesheets: ClassVar[dict[Hashable, Stylesheet] | None] = None
    _css_variables: ClassVar[dict[str, dict[str, str]]] = {}  # by the theme's repr

    def __init__(self, controller: Controller, theme: str = "dark", ascii: bool = False) -> None:
        self._ascii_filter = AsciiFilter(enabled=ascii)
        self._palettes = {name: palette_for(name) for name in PALETTES}
        super().__init__(ansi_color=not self._palettes[theme].exact)
        self.controller = controller
        self.key_queue = KeyQueue(self)
        self.animation_level = "none"
        for name, palette in self._palettes.items():
            self.register_theme(build_theme(name, palette))
        # Assigning `theme` would parse the stylesheet and style every widget a second time, once mounted.
        self.set_reactive(Eigenlab.theme, theme)
        variables = self.get_css_variables()
        self.stylesheet.set_variables(variables)
        if self.stylesheets is not None:
            self.stylesheet = self.stylesheets.setdefault(frozenset(variables.items()), self.stylesheet)
        self.update_classes({"-dark-mode": theme == "dark", "-light-mode": theme == "light"}, update=False)
        self._main_screen = MainScreen(controller, self.key_queue)
        self._apply_chart_style()

    def get_default_screen(self) -> MainScreen:
        """Return the main screen."""
        return self._main_screen

    def get_css_variables(self) -> dict[str, str]:
        """Return the current theme's CSS variables from a cache, since Textual derives every shade anew."""
        key = repr(self.current_theme)
        if key not in self._css_variables:
            self._css_variables[key] = super().get_css_variables()
        self.theme_variables = dict(self._css_variables[key])
        return self.theme_variables

    def get_line_filters(self) -> Sequence[LineFilter]:
        """Return Textual's line filters, plus the ASCII filter if it is enabled."""
        filters = super().get_line_filters()
        return [*filters, self._ascii_filter] if self._ascii_filter.enabled else filters

    def describe_crash(self, error: BaseException) -> str:
        """Return the one line to print when an unexpected exception ends the app."""
        return f"eigenlab: {describe_error(error, self.controller.policy)}"

    def on_mount(self) -> None:
        """Start the key queue."""
        self.run_worker(self.key_queue.run())

    def on_unmount(self) -> None:
        """Close the controller, which kills the worker."""
        self.controller.close()

    async def on_event(self, event: events.Event) -> None:
        """Handle the event, unless it is a key press that the key queue takes to release later."""
        if not self.key_queue.intercept(event):
            await super().on_event(event)

    async def action_quit(self) -> None:
        """Quit once all saves have finished. Ask first if an unsent answer would be lost."""
        if self.screen.id == _CONFIRM_QUIT_ID or self.controller.workspace.drafts.save():
            self.controller.call_after_saves(self.exit)
            return
        quit_entry = Entry("Quit", "and lose it")
        dialog = ChoiceDialog("An answer is typed, but neither sent nor saved", [Entry("Stay"), quit_entry])
        dialog.id = _CONFIRM_QUIT_ID
        self.push_screen(
            dialog, lambda entry: self.controller.call_after_saves(self.exit) if entry is quit_entry else None
        )

    def action_redraw(self) -> None:
        """Draw the whole screen again."""
        self.screen.refresh()

    def action_toggle_theme(self) -> None:
        """Switch between the dark and light themes."""
        self.theme = "light" if self.theme == "dark" else "dark"
        self._apply_chart_style()

    def action_toggle_ascii(self) -> None:
        """Switch the charts between braille and ASCII characters."""
        self._ascii_filter.enabled = not self._ascii_filter.enabled
        self._apply_chart_style()
        for widget in self._main_screen.query("*"):
            widget.refresh()

    def _apply_chart_style(self) -> None:
        palette = self._palettes[self.theme]
        self._main_screen.set_style(
            palette, TerminalStyle(ascii=self._ascii_filter.enabled, shapes=not palette.exact)
        )
