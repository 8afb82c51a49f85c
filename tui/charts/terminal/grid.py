"""A picture's panels, laid out in rows of text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from tui.charts.model import Chart, Heatmap, Network, Panel, TextPanel
from tui.charts.tables import side_by_side
from tui.charts.terminal.heatmap import draw_heatmap
from tui.charts.terminal.network import draw_network
from tui.charts.terminal.plot import Plot, draw_plot
from tui.charts.terminal.symbols import ASCII_FOR_BOX_LINES, TerminalStyle
from tui.charts.text import TextRow

GAP = "  "  # between charts side by side
RULE = " │ "  # the same where they have no axes, and would run into one picture
ROWS_AROUND_PLOT = 6


@dataclass(frozen=True)
class Drawing:
    """Drawn panels. There are more rows than were asked for if text or named bars must scroll."""

    rows: list[TextRow]
    # The plots that have a cursor, each with its rows and columns in the drawing.
    cursor_plots: list[tuple[range, range, Plot]] = field(default_factory=list)

    def value_at(self, column: int, row: int) -> float | None:
        """The x value at a cell, if that lies in a plot with a cursor."""
        for rows, columns, plot in self.cursor_plots:
            if plot.x is not None and row in rows and column in columns:
                return plot.x.value_at(column - columns.start - plot.left)
        return None


def draw(panels: Sequence[Panel], width: int, height: int, terminal: TerminalStyle) -> Drawing:
    """Draw the charts in a grid that fills the space, and any text below them."""
    charts = [panel for panel in panels if isinstance(panel, Chart)]
    text = side_by_side([panel for panel in panels if isinstance(panel, TextPanel)], width)
    if not charts:
        return Drawing(text)
    height = max(height - len(text), min(height, 12), height * 2 // 3)
    across = max(range(1, len(charts) + 1), key=lambda across: _room(across, charts, width, height))
    gap = RULE if _are_frameless(charts) else GAP
    each_width = max((width + len(gap)) // across - len(gap), 0)
    each_height = height // math.ceil(len(charts) / across)
    if categories := max(len(chart.y.names) for chart in charts):
        each_height = max(each_height, categories + ROWS_AROUND_PLOT)  # two must never share a row

    rows: list[TextRow] = []
    cursor_plots = []
    for index, chart in enumerate(charts):
        top = index // across * each_height
        left = index % across * (each_width + len(gap))
        if left == 0:
            rows += [[] for _ in range(each_height)]
        plot = _draw_chart(chart, each_width, each_height, terminal)
        for offset, row in enumerate(rows[top:]):
            if left > 0:
                row.append((gap, "edge"))
            row += plot.rows[offset] if offset < len(plot.rows) else [(" " * each_width, "")]
        if chart.cursor is not None:
            cursor_plots.append((range(top, top + each_height), range(left, left + each_width), plot))
    if terminal.ascii:
        rows = [[(run.translate(ASCII_FOR_BOX_LINES), style) for run, style in row] for row in rows]
    return Drawing(rows + text, cursor_plots)


def _draw_chart(chart: Chart, width: int, height: int, terminal: TerminalStyle) -> Plot:
    match chart.frameless_layer:
        case Network() as network:
            return Plot(draw_network(chart.title, network, width, height, terminal))
        case Heatmap() as heatmap:
            return Plot(draw_heatmap(chart.title, heatmap, width, height, terminal))
        case _:
            return draw_plot(chart, width, height, terminal)


def _are_frameless(charts: Sequence[Chart]) -> bool:
    return all(chart.frameless_layer is not None for chart in charts)


def _room(across: int, charts: Sequence[Chart], width: int, height: int) -> float:
    """How much room the tighter side of each chart has after its labels, with so many side by side."""
    each_width = width / across
    each_height = height / math.ceil(len(charts) / across)
    if _are_frameless(charts):
        return min(each_width / 2, each_height - 2)
    return min((each_width - 7) / 4, each_height - ROWS_AROUND_PLOT)
