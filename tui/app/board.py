"""The one widget of the main screen. It repaints only the rows that changed, which a slow link needs."""

from collections.abc import Callable

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from tui.charts.canvas import Row, fitted, row_width
from tui.charts.palette import Palette, style


class Board(Widget):
    DEFAULT_CSS = "Board { width: 100%; height: 100%; }"

    def __init__(self, palette: Palette, resized: Callable[[], None]) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self._palette, self._resized = palette, resized

    def on_resize(self) -> None:
        self._resized()

    def show(self, rows: list[Row], palette: Palette) -> None:
        old, self.rows = self.rows, rows
        if palette is not self._palette or len(old) != len(rows):
            self._palette = palette
            self.refresh()
        elif changed := [y for y, row in enumerate(rows) if row != old[y]]:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def render_lines(self, crop: Region) -> list[Strip]:
        # There is no border, padding or tint, so Textual's pass for those is spared.
        return [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        row, width = self.rows[y] if y < len(self.rows) else [], self.size.width
        spare = width - row_width(row)
        row = [*row, (" " * spare, "")] if spare >= 0 else fitted(row, width)
        return Strip([Segment(text, style(self._palette, name)) for text, name in row if text], width)
