"""A screen whose footer lists chosen hints, where Textual's would list every binding."""

from collections.abc import Iterable

from textual import on
from textual.binding import ActiveBinding, Binding
from textual.widgets import Footer

from tui.app import keys
from tui.app.screens.latest_size import LatestSizeScreen
from tui.app.widgets.chart import ChartView


class FooterScreen(LatestSizeScreen[None]):
    """Shows those of its `wanted_hints` that fit. A subclass composes `self.footer` last."""

    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self.footer = Footer(show_command_palette=False)
        self._hints: list[keys.Hint] = []
        self._had_focus = False

    def wanted_hints(self) -> Iterable[keys.Hint]:
        """The hints for the present state, from left to right."""
        raise NotImplementedError

    @on(ChartView.ScrollingChanged)
    def update_footer(self) -> None:
        """Bring the footer up to date after the next layout, when it is known what needs scrolling."""
        self.call_after_refresh(self.refresh_bindings)

    def refresh_bindings(self) -> None:
        """Have the footer rebuilt, which is slow, only if it would change."""
        hints = keys.fitting(tuple(self.wanted_hints()), self.size.width)
        # The footer ignores a change while the terminal's window is in the background.
        has_focus = self.app.app_focus
        if hints != self._hints or has_focus != self._had_focus or not self.footer.children:
            self._hints = hints
            self._had_focus = has_focus
            super().refresh_bindings()

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        """What the footer lists. It asks a moment after `refresh_bindings`, and must get what that chose."""
        return {
            hint.key: ActiveBinding(
                self, Binding(hint.key, hint.key, hint.word, key_display=hint.shown), True
            )
            for hint in self._hints
        }
