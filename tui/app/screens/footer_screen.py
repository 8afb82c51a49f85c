"""A screen whose footer lists chosen hints, where Textual's would list every binding."""

from collections.abc import Iterable

from textual import on

from tui.app import keys
from tui.app.screens.latest_size import LatestSizeScreen
from tui.app.widgets.chart import ChartView
from tui.app.widgets.footer import HintFooter


class FooterScreen(LatestSizeScreen[None]):
    """Shows those of its `wanted_hints` that fit. A subclass composes `self.footer` last."""

    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self.footer = HintFooter()

    def wanted_hints(self) -> Iterable[keys.Hint]:
        """The hints for the present state, from left to right."""
        raise NotImplementedError

    @on(ChartView.ScrollingChanged)
    def update_footer(self) -> None:
        """Bring the footer up to date with the hints that are wanted."""
        self.footer.show(self.wanted_hints(), self.app.size.width)
