"""A picture's panels, laid out in terminal cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from tui.charts.canvas import Canvas, Row, TerminalStyle, row_width
from tui.charts.layers import Plane
from tui.charts.model import Chart, Network, Panel, TextPanel
from tui.charts.network import draw_network
from tui.charts.plot import draw_plot
from tui.charts.sheet import sheet_rows

GAP = 2


@dataclass(frozen=True)
class Drawing:
    rows: list[Row]  # more than the height asked for, if text must scroll
    # The charts with a cursor: the rows and columns of each, and its axes.
    targets: list[tuple[range, range, Plane]] = field(default_factory=list)

    def value_at(self, column: int, row: int) -> float | None:
        for rows, columns, plane in self.targets:
            if row in rows and column in columns:
                return plane.value_at(column - columns.start)
        return None


def draw(panels: Sequence[Panel], width: int, height: int, look: TerminalStyle) -> Drawing:
    """Charts share the space in a grid. Sheets follow, beside each other where they fit."""
    charts = [panel for panel in panels if isinstance(panel, Chart)]
    text = _sheets([panel for panel in panels if isinstance(panel, TextPanel)], width)
    if not charts:
        return Drawing(text)
    height = max(height - len(text), min(height, 12), height * 2 // 3)
    across = max(range(1, len(charts) + 1), key=lambda n: _comfort(n, charts, width, height))
    down = math.ceil(len(charts) / across)
    # Two named bars must never share a row, so a long list of them scrolls.
    named = max(len(chart.y.names) for chart in charts)
    canvas = Canvas(width, max(height, down * (named + 6) if named else 0))
    each_width = (width + GAP) // across - GAP
    each_height = canvas.height // down
    targets = []
    for index, chart in enumerate(charts):
        top, left = index // across * each_height, index % across * (each_width + GAP)
        if network := next((layer for layer in chart.layers if isinstance(layer, Network)), None):
            canvas.paste(top, left, draw_network(chart, network, each_width, each_height, look))
            continue
        part, plane = draw_plot(chart, each_width, each_height, look)
        canvas.paste(top, left, part)
        if plane and chart.cursor is not None:
            targets.append((range(top, top + each_height), range(left, left + each_width), plane))
    return Drawing(canvas.rows() + text, targets)


def _comfort(across: int, charts: Sequence[Chart], width: int, height: int) -> float:
    """How much room the tighter side of each chart has, after its labels."""
    wide, high = width / across, height / math.ceil(len(charts) / across)
    if all(any(isinstance(layer, Network) for layer in chart.layers) for chart in charts):
        return min(wide / 2, high - 2)
    return min((wide - 7) / 4, high - 6)


def _sheets(sheets: Sequence[TextPanel], width: int) -> list[Row]:
    rows: list[Row] = []
    top, left = 0, 0
    for sheet in sheets:
        block = sheet_rows(sheet, width)
        size = max(map(row_width, block), default=0)
        if left and left + size > width:
            top, left = len(rows) + 1, 0
        rows += [[] for _ in range(top + len(block) - len(rows))]
        for row, line in zip(rows[top:], block, strict=False):
            row += [(" " * (left - row_width(row)), ""), *line]
        left += size + 3
    return rows
