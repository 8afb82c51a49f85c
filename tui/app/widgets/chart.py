"""The widget that draws charts, and turns mouse input on them into messages."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Any

from rich.segment import Segment
from rich.style import Style
from textual import events, on
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from tui.charts.model import Network, Panel
from tui.charts.palette import COLOURLESS, Palette, rich_style
from tui.charts.terminal import (
    NO_HIGHLIGHT,
    Drawing,
    Highlight,
    PlacedChart,
    TerminalStyle,
    draw,
    series_labels,
)
from tui.charts.text import padded, row_width


def is_swipe(event: events.MouseEvent) -> bool:
    """Return whether a wheel event is a swipe on a touch screen, which should scroll and never change a
    value.

    The classroom's web page marks swipes by sending them with Alt held.
    """
    return event.meta


class ChartView(ScrollView, can_focus=False):
    """Draw panels with plotext, at most once every `frame_seconds`, and repaint only the rows that
    changed.
    """

    ALLOW_SELECT = False  # dragging moves the cursor

    @dataclass
    class VertexChosen(Message):
        """Posted when a vertex is clicked as the first end of an edge. An empty `name` cancels the choice."""

        name: str

    @dataclass
    class EdgeToggled(Message):
        """Posted when a second vertex is clicked. `changes` holds the parameters that add or remove the
        edge.
        """

        changes: Mapping[str, Any]
        description: str

    @dataclass
    class CursorMoved(Message):
        """Posted when a click or drag moves the cursor `to` an x value, or the wheel moves it by `steps`."""

        steps: int = 0
        to: float | None = None

    class ScrollingChanged(Message):
        """Posted when the drawing starts or stops needing to scroll."""

    def __init__(self, frame_seconds: float) -> None:
        super().__init__()
        self._frame_seconds = frame_seconds
        self._panels: Sequence[Panel] = ()
        self._palette = COLOURLESS
        self._terminal = TerminalStyle()
        self._is_stale = False
        self.highlight = NO_HIGHLIGHT
        self._dragged_chart: PlacedChart | None = None
        self._has_moved = False  # since the button went down; a drag must not end as a click on a label
        self._drawing = Drawing([])
        self._drawn_size = Size(0, 0)
        self._cache_key: object = None  # what the cached strips and styles depend on, apart from the drawing
        self._strips: dict[int, Strip] = {}  # by row
        self._styles_by_name: dict[str, Style] = {}
        self._next_draw_time = 0.0
        self._expects_layout = False
        self._waits_for_paint = False
        self.is_drawing_due = False

    def set_style(self, palette: Palette, terminal: TerminalStyle) -> None:
        """Set the colours and the characters in which charts are drawn."""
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
        if list(map(id, panels)) != list(map(id, self._panels)):
            self._panels = panels
            self._draw_soon()

    def expect_layout(self) -> None:
        """Defer drawing until the next paint, since the widget's size is probably about to change."""
        self._expects_layout = True

    @property
    def labels(self) -> list[str]:
        """Return the labels of the charts' series, including hidden series."""
        return series_labels(placed.chart for placed in self._drawing.charts)

    def set_highlight(self, highlight: Highlight) -> None:
        """Set which series are highlighted or hidden and which vertex is marked, and redraw if that
        changed.
        """
        if highlight != self.highlight:
            self.highlight = highlight
            self._draw_soon()

    @property
    def needs_scrolling(self) -> bool:
        """Return whether the drawing is taller than the widget."""
        # max_scroll_y is wrong between a layout and the next drawing.
        return len(self._drawing.rows) > self._drawn_size.height

    def render_lines(self, crop: Region) -> list[Strip]:
        """Return the rows within `crop`, skipping Textual's pass for borders, padding and tint, which are
        unused.
        """
        self._expects_layout = False
        if self._waits_for_paint or self._available_size != self._drawn_size:
            self._draw()  # all rows are being repainted anyway
        top = self.scroll_offset.y
        width = max(crop.right, self._drawn_size.width)
        cache_key = self.rich_style, self._palette, self._is_stale, width
        if cache_key != self._cache_key:
            self._cache_key = cache_key
            self._strips.clear()
            self._styles_by_name.clear()
        indices = range(top + crop.y, top + crop.bottom)
        for index in indices:
            if index not in self._strips:
                self._strips[index] = self._render_row(index, width)
        return [self._strips[index].crop(crop.x, crop.right) for index in indices]

    def _render_row(self, index: int, width: int) -> Strip:
        """Return a row of the drawing, cut or padded to `width` cells."""
        rows, styles = self._drawing.rows, self._styles_by_name
        row = rows[index] if index < len(rows) else []
        spare = width - row_width(row)
        row = [*row, (" " * spare, "")] if spare >= 0 else padded(row, width)
        for name in {name for _, name in row} - styles.keys():
            styles[name] = self.rich_style + rich_style(self._palette, "edge" if self._is_stale else name)
        return Strip([Segment(text, styles[name]) for text, name in row if text], width)

    @property
    def _available_size(self) -> Size:
        return self.scrollable_content_region.size

    def _draw_soon(self) -> None:
        """Draw now, or once the frame interval has passed, so that a held key's results share one drawing."""
        if self._expects_layout:
            self._waits_for_paint = True
            self.refresh()
        if self.is_drawing_due or self._waits_for_paint:
            return
        delay = self._next_draw_time - time.monotonic()
        if delay > 0:
            self.is_drawing_due = True
            self.set_timer(delay, self._redraw)
        else:
            self._redraw()

    def _redraw(self) -> None:
        """Draw the panels, and have the rows that changed repainted."""
        self.is_drawing_due = False
        if self._waits_for_paint:
            return
        changed = self._draw()
        if self.scroll_offset.y or self.needs_scrolling:
            self.refresh()
        elif changed:
            self.refresh(*(Region(0, y, self.outer_size.width, 1) for y in changed))

    def _draw(self) -> list[int]:
        """Draw the panels at the present size, and return the indices of the rows that changed."""
        self._waits_for_paint = False
        needed_scrolling = self.needs_scrolling
        self._drawn_size = width, height = self._available_size
        if not (width and height):
            return []
        old_rows = self._drawing.rows
        self._drawing = draw(self._panels, width, height, self._terminal, self.highlight)
        self._next_draw_time = time.monotonic() + self._frame_seconds
        rows = self._drawing.rows
        # Any change of the virtual size costs a layout, so it stays zero while the drawing fits.
        self.virtual_size = Size(width, len(rows)) if self.needs_scrolling else Size(0, 0)
        if self.needs_scrolling != needed_scrolling:
            self.post_message(self.ScrollingChanged())
        changed = [y for y, (row, old_row) in enumerate(zip_longest(rows, old_rows)) if row != old_row]
        for y in changed:
            self._strips.pop(y, None)
        return changed

    def _cell(self, event: events.MouseEvent) -> tuple[int, int]:
        """Return the column and row of the drawing that the mouse is over."""
        return event.x, event.y + self.scroll_offset.y

    @on(events.Click)
    def _handle_click(self, event: events.Click) -> None:
        """Highlight the series or choose the vertex under the mouse, or else move the cursor there."""
        column, row = self._cell(event)
        placed = self._drawing.chart_at(column, row)
        if placed is None:
            return
        if isinstance(network := placed.chart.frameless_layer, Network):
            self._choose_vertex(network, placed.vertex_at(column, row))
        elif not self._has_moved and (label := placed.label_at(column, row)):
            self.set_highlight(self.highlight.after_click(label))
        elif (value := placed.value_at(column)) is not None:
            self.post_message(self.CursorMoved(to=value))

    def _choose_vertex(self, network: Network, vertex: int | None) -> None:
        """Mark the clicked vertex as an edge's first end, or toggle the edge if another is already marked.

        `vertex` is an index, or None for a click on empty space, which clears the mark.
        """
        if network.toggle_edge is None:
            return
        first = self.highlight.vertex
        name = "" if vertex is None or network.names[vertex] == first else network.names[vertex]
        if vertex is None or not name or first not in network.names:
            self.set_highlight(replace(self.highlight, vertex=name))
            self.post_message(self.VertexChosen(name))
            return
        ends = sorted((network.names.index(first), vertex))
        is_joined = bool((network.edges == ends).all(axis=1).any())
        self.set_highlight(replace(self.highlight, vertex=""))
        description = f"{'Removed' if is_joined else 'Added'} the edge {first}-{name}."
        self.post_message(self.EdgeToggled(network.toggle_edge(first, name, is_joined), description))

    @on(events.MouseDown)
    def _start_drag(self, event: events.MouseDown) -> None:
        self._dragged_chart = self._drawing.chart_at(*self._cell(event))
        self._has_moved = False

    @on(events.MouseMove)
    def _drag_cursor(self, event: events.MouseMove) -> None:
        if (
            event.button
            and self._dragged_chart is not None
            and (value := self._dragged_chart.value_at(event.x)) is not None
        ):
            self._has_moved = True
            self.post_message(self.CursorMoved(to=value))

    @on(events.MouseScrollUp)
    @on(events.MouseScrollDown)
    def _move_cursor_by_wheel(self, event: events.MouseEvent) -> None:
        if not self.needs_scrolling and not is_swipe(event):
            self.post_message(self.CursorMoved(steps=-1 if isinstance(event, events.MouseScrollUp) else 1))
