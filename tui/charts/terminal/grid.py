"""Lay out a picture's panels in a grid of text rows, and map clicks back to its charts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.arrays import Ints
from tui.charts.model import Chart, Heatmap, Network, Panel, TextPanel
from tui.charts.palette import DEEPEST, shades
from tui.charts.tables import side_by_side
from tui.charts.terminal.canvas import Canvas
from tui.charts.terminal.network import draw_network
from tui.charts.terminal.plot import NO_HIGHLIGHT, Highlight, Plot, draw_plot
from tui.charts.terminal.symbols import (
    ASCII_FOR_BOX_LINES,
    TerminalStyle,
    heading,
    shade_legend,
    shade_markers,
)
from tui.charts.text import TextRow, padded

GAP = "  "  # between charts side by side
RULE = " │ "  # between charts without axes, which would otherwise look like one picture
ROWS_AROUND_PLOT = 6
MIN_OPTIONAL_WIDTH = 28  # of each chart in a row, for optional charts to be drawn
VERTEX_REACH = 3  # columns; a click this near a vertex, as on its name, means that vertex


@dataclass(frozen=True)
class PlacedChart:
    """Hold a drawn chart and the cells that it covers. Columns and rows count from the drawing's top left."""

    chart: Chart
    plot: Plot
    columns: range
    rows: range

    def value_at(self, column: int) -> float | None:
        """Return the x value at a column, clamped to the axis, or None if the chart has no cursor."""
        if self.chart.cursor is None or self.plot.x is None:
            return None
        return self.plot.x.value_at(column - self.columns.start - self.plot.left)

    def label_at(self, column: int, row: int) -> str | None:
        """Return the label of the series whose name is written in a cell, or None if no name is."""
        for label, (name_row, name_columns) in self.plot.names.items():
            if row - self.rows.start == name_row and column - self.columns.start in name_columns:
                return label
        return None

    def vertex_at(self, column: int, row: int) -> int | None:
        """Return the index of the vertex nearest to a cell, or None if none is within VERTEX_REACH
        columns.
        """
        if self.plot.vertices is None:
            return None
        across, down = (self.plot.vertices - (column - self.columns.start, row - self.rows.start)).T
        distances = np.hypot(across, 2 * down)
        return int(distances.argmin()) if distances.min() <= VERTEX_REACH else None


@dataclass(frozen=True)
class Drawing:
    """Hold the drawn rows and the position of each chart. Long text or many bars can add rows to scroll
    to.
    """

    rows: list[TextRow]
    charts: list[PlacedChart] = field(default_factory=list)

    def chart_at(self, column: int, row: int) -> PlacedChart | None:
        """Return the chart that covers a cell, or None if no chart does."""
        return next((chart for chart in self.charts if column in chart.columns and row in chart.rows), None)


def draw(
    panels: Sequence[Panel],
    width: int,
    height: int,
    terminal: TerminalStyle,
    highlight: Highlight = NO_HIGHLIGHT,
) -> Drawing:
    """Draw the charts in a grid of `width` × `height` cells, and the text panels below them."""
    charts = [panel for panel in panels if isinstance(panel, Chart)]
    text = side_by_side([panel for panel in panels if isinstance(panel, TextPanel)], width)
    if not charts:
        return Drawing(text)
    height = max(height - len(text), min(height, 12), height * 2 // 3)
    if len(charts) * (MIN_OPTIONAL_WIDTH + len(GAP)) > width + len(GAP):
        charts = [chart for chart in charts if not chart.optional] or charts
    across = max(range(1, len(charts) + 1), key=lambda across: _room(across, charts, width, height))
    if any(chart.optional for chart in charts):
        across = len(charts)
    gap = RULE if any(chart.frameless_layer for chart in charts) else GAP
    each_width = max((width + len(gap)) // across - len(gap), 0)
    each_height = height // math.ceil(len(charts) / across)
    if categories := max(len(chart.y.names) for chart in charts):
        each_height = max(each_height, categories + ROWS_AROUND_PLOT)  # two must never share a row

    rows: list[TextRow] = []
    placed = []
    for index, chart in enumerate(charts):
        top = index // across * each_height
        left = index % across * (each_width + len(gap))
        if left == 0:
            rows += [[] for _ in range(each_height)]
        plot = _draw_chart(chart, each_width, each_height, terminal, highlight)
        for offset, row in enumerate(rows[top:]):
            if left > 0:
                row.append((gap, "edge"))
            row += plot.rows[offset] if offset < len(plot.rows) else [(" " * each_width, "")]
        placed.append(PlacedChart(chart, plot, range(left, left + each_width), range(top, top + each_height)))
    if terminal.ascii:
        rows = [[(run.translate(ASCII_FOR_BOX_LINES), style) for run, style in row] for row in rows]
    return Drawing(rows + text, placed)


def _draw_chart(chart: Chart, width: int, height: int, terminal: TerminalStyle, highlight: Highlight) -> Plot:
    match chart.frameless_layer:
        case Network() as network:
            return draw_network(chart.title, network, width, height, terminal, highlight.vertex)
        case Heatmap() as heatmap:
            return Plot(_draw_heatmap(chart.title, heatmap, width, height, terminal))
        case _:
            return draw_plot(chart, width, height, terminal, highlight)


def _room(across: int, charts: Sequence[Chart], width: int, height: int) -> float:
    """Return a score for `across` charts in each row: the room on each chart's tighter side, after labels."""
    each_width = width / across
    each_height = height / math.ceil(len(charts) / across)
    if all(chart.frameless_layer is not None for chart in charts):
        return min(each_width / 2, each_height - 2)
    return min((each_width - 7) / 4, each_height - ROWS_AROUND_PLOT)


def _draw_heatmap(
    title: str, heatmap: Heatmap, width: int, height: int, terminal: TerminalStyle
) -> list[TextRow]:
    """Draw the matrix under its title and legend, in at most `height` rows. Zeros stay blank."""
    shade, scale = shades(heatmap.values)
    markers = shade_markers("=-- ++#" if terminal.ascii else "▼▽▽ △△▲" if terminal.shapes else "███ ███")
    above = heading(title, [shade_legend(heatmap.label, markers, scale)], width, height)
    if height - len(above) < 2 or width < 4 or not shade.size:
        return above[:height]

    # An entry is about as wide as it is high, and a cell is twice as high as it is wide.
    matrix_rows, matrix_columns = shade.shape
    zoom = min((height - len(above)) / matrix_rows, width / 2 / matrix_columns)
    rows = max(int(zoom * matrix_rows), 1)
    columns = max(int(zoom * matrix_columns), 1)
    # Rows and columns are merged alike, so that a symmetric matrix looks it.
    squares = _resampled(_resampled(shade, rows).T, columns).T
    cells = np.repeat(squares[::-1], 2, axis=1)
    canvas = Canvas(2 * columns, rows)
    for level, (symbol, style) in enumerate(markers, -DEEPEST):
        if level != 0:
            y, x = np.argwhere(cells == level).T + 0.5
            canvas.points(x, y, symbol, style)
    return [*above, *(padded(row, width) for row in canvas.rows())]


def _resampled(matrix: Ints, rows: int) -> Ints:
    """Return the matrix resized to this many rows. Of merged entries, the largest in absolute value stays."""
    starts = np.arange(rows) * len(matrix) // rows
    highest = np.maximum.reduceat(matrix, starts)
    lowest = np.minimum.reduceat(matrix, starts)
    return np.where(highest >= -lowest, highest, lowest)
