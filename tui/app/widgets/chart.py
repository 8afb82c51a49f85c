"""The chart."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from rich.segment import Segment
from rich.style import Style
from textual import events, on
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from tui.charts.model import Panel
from tui.charts.palette import COLOURLESS, Palette, rich_style
from tui.charts.terminal import Drawing, TerminalStyle, draw
from tui.charts.text import padded, row_width


def is_swipe(event: events.MouseEvent) -> bool:
    """Return whether a turn of the wheel may only scroll. The class's page sends swipes so, with Alt held."""
    return event.meta


class ChartView(ScrollView, can_focus=False):
    """A picture's panels, drawn by plotext. For a slow link, only the rows that changed are repainted."""

    @dataclass
    class CursorMoved(Message):
        """A click asks for the cursor at a value, or the wheel for some steps further."""

        steps: int = 0
        to: float | None = None

    class ScrollingChanged(Message):
        """The drawing has begun or ceased to need scrolling."""

    def __init__(self, frame_seconds: float) -> None:
        super().__init__()
        self._frame_seconds = frame_seconds
        self._panels: Sequence[Panel] = ()
        self._palette = COLOURLESS
        self._terminal = TerminalStyle()
        self._is_stale = False
        self._drawing = Drawing([])
        self._drawn_size = Size(0, 0)
        self._next_drawing = 0.0
        self.is_drawing_due = False

    def set_look(self, palette: Palette, terminal: TerminalStyle) -> None:
        """Use these colours and characters."""
        self._palette = palette
        self._terminal = terminal
        if self.is_mounted:
            self._draw_soon()
            self.refresh()

    def show(self, panels: Sequence[Panel], is_stale: bool) -> None:
        """Show these panels, greyed if they are stale."""
        if is_stale != self._is_stale:
            self._is_stale = is_stale
            self.refresh()
        if panels is not self._panels:
            self._panels = panels
            self._draw_soon()

    @property
    def needs_scrolling(self) -> bool:
        """Whether the drawing is higher than its room."""
        # max_scroll_y is wrong between a layout and the next drawing.
        return len(self._drawing.rows) > self._drawn_size.height

    def render_lines(self, crop: Region) -> list[Strip]:
        """Rows of the drawing. There is no border, padding or tint, so Textual's pass for those is spared."""
        base = self.rich_style
        top = self.scroll_offset.y
        width = max(crop.right, self._drawn_size.width)
        rows = self._drawing.rows
        strips = []
        for index in range(top + crop.y, top + crop.bottom):
            row = rows[index] if index < len(rows) else []
            spare = width - row_width(row)
            row = [*row, (" " * spare, "")] if spare >= 0 else padded(row, width)
            segments = [Segment(text, base + self._style(name)) for text, name in row if text]
            strips.append(Strip(segments, width).crop(crop.x, crop.right))
        return strips

    def _style(self, name: str) -> Style:
        return rich_style(self._palette, "edge" if self._is_stale else name)

    @property
    def _room(self) -> Size:
        return self.scrollable_content_region.size

    def _draw_soon(self) -> None:
        """Draw now, or when a frame's time has passed: the results of a held key are merged into these."""
        if self.is_drawing_due:
            return
        delay = self._next_drawing - time.monotonic()
        if delay > 0:
            self.is_drawing_due = True
            self.set_timer(delay, self._draw)
        else:
            self._draw()

    def _draw(self) -> None:
        self.is_drawing_due = False
        needed_scrolling = self.needs_scrolling
        self._drawn_size = width, height = self._room
        if not (width and height):
            return
        old_rows = self._drawing.rows
        self._drawing = draw(self._panels, width, height, self._terminal)
        self._next_drawing = time.monotonic() + self._frame_seconds
        rows = self._drawing.rows
        self.virtual_size = Size(width, len(rows))
        if self.needs_scrolling != needed_scrolling:
            self.post_message(self.ScrollingChanged())
        if len(rows) != len(old_rows) or len(rows) > height:
            self.refresh()
        elif changed := [y for y, row in enumerate(rows) if row != old_rows[y]]:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    @on(events.Resize)
    @on(events.Show)
    def _fit_size(self) -> None:
        if self._room != self._drawn_size:
            self._draw()

    @on(events.Click)
    def _place_cursor(self, event: events.Click) -> None:
        cell = event.get_content_offset(self)
        if (
            cell is not None
            and (value := self._drawing.value_at(cell.x, cell.y + self.scroll_offset.y)) is not None
        ):
            self.post_message(self.CursorMoved(to=value))

    @on(events.MouseScrollUp)
    @on(events.MouseScrollDown)
    def _move_cursor_by_wheel(self, event: events.MouseEvent) -> None:
        if not self.needs_scrolling and not is_swipe(event):
            self.post_message(self.CursorMoved(steps=-1 if isinstance(event, events.MouseScrollUp) else 1))
