"""A chart with axes: its title, legend, ticks and labels around the layers."""

from dataclasses import dataclass, replace

import numpy as np

from tui.charts.axes import Scale, scales
from tui.charts.model import Chart, Line, Points
from tui.charts.terminal.canvas import Canvas
from tui.charts.terminal.layers import CellAxis, draw_layers
from tui.charts.terminal.symbols import TerminalStyle, heading, layer_symbols, legend
from tui.charts.text import TextRow, cell_width, padded, plain_text, truncated
from tui.charts.ticks import Ticks, ticks_on_cells
from tui.formatting import printable

ROWS_BELOW = 3  # the x axis, its ticks' labels and its name
MIN_WIDTH = 16
MARK_TOLERANCE = 0.245  # rows: a little less than one braille dot
LOW_CHART = 20  # rows; in a lower chart, both axes are named on the last row


@dataclass(frozen=True)
class Plot:
    """A drawn chart, and what is needed to read a value from a column of it."""

    rows: list[TextRow]
    x: CellAxis | None = None  # None if there was no room to draw
    left: int = 0  # the column at which the plotting area begins


def draw_plot(chart: Chart, width: int, height: int, terminal: TerminalStyle) -> Plot:
    """Draw the chart in at most `height` rows, each `width` cells wide."""
    symbols = layer_symbols(chart.layers, terminal)
    above = heading(chart.title, legend(chart.layers, symbols, terminal), width, height)
    y_name, last_row = _axis_names(chart, width, height, terminal)
    above += y_name
    rows = height - len(above) - ROWS_BELOW
    if rows < 2 or width < MIN_WIDTH:
        return Plot(above[:height])

    x_scale, y_scale = scales(chart)
    is_square = chart.square and not (chart.x.log or chart.y.log)
    if is_square:
        y_scale = _at_least(y_scale, x_scale.span * 2 * rows / (width - 6))
    y_scale, y_ticks = ticks_on_cells(y_scale, rows, spacing=lambda ticks: 2)
    y = _centred_on_mark(CellAxis(y_scale, rows), chart)
    y_labels = _labels(y, y_ticks, width // 3)
    margin = max(map(cell_width, y_labels.values()), default=0)

    columns = width - margin - 1
    if is_square:  # a cell is twice as high as it is wide
        x_scale = _at_least(x_scale, y_scale.span / (rows - 1) / 2 * (columns - 2))
    x_scale, x_ticks = ticks_on_cells(x_scale, columns, spacing=_room_for_labels)
    x = CellAxis(x_scale, columns)
    x_labels = _labels(x, x_ticks, max(columns // max(len(x_ticks), 1) - 1, 1) if chart.x.names else columns)

    canvas = Canvas(columns, rows)
    canvas.axes(x_labels, y_labels, margin)
    draw_layers(canvas, chart, symbols, x, y, terminal)
    body = canvas.rows()
    if chart.cursor is not None and 0 <= (cursor := x([chart.cursor])[0]) < columns:
        axis = plain_text(body[rows])
        at = margin + 1 + int(cursor)
        body[rows] = [
            (axis[:at], "axis"),
            ("^" if terminal.ascii else "▲", "accent"),
            (axis[at + 1 :], "axis"),
        ]
    return Plot([*above, *body, last_row], x, margin + 1)


def _centred_on_mark(y: CellAxis, chart: Chart) -> CellAxis:
    """The axis, moved by up to a dot so that a curve runs into its marker, and not over or under it.

    A marker is drawn in the middle of its cell, as ticks are. Afterwards neither is more than a dot off.
    """
    curve_colours = {layer.colour for layer in chart.layers if isinstance(layer, Line)}
    marks = [
        layer
        for layer in chart.layers
        if isinstance(layer, Points)
        and layer.glyph == "mark"
        and layer.colour in curve_colours
        and len(layer.y)
    ]
    if not marks or chart.y.reverse:
        return y
    off_centre = np.nan_to_num(y(marks[-1].y)[0] % 1 - 0.5)
    rows = off_centre - np.clip(off_centre, -MARK_TOLERANCE, MARK_TOLERANCE)
    shift = float(rows) * y.scale.span / (y.cells - 1)
    return replace(y, scale=replace(y.scale, low=y.scale.low + shift, high=y.scale.high + shift))


def _axis_names(
    chart: Chart, width: int, height: int, terminal: TerminalStyle
) -> tuple[list[TextRow], TextRow]:
    """The row above the plot that names the y axis, if it needs one, and the last row, which names x."""
    x_name = printable(chart.x.label)
    y_name = printable(chart.y.label)
    if chart.y.log and "log" not in y_name:
        y_name = f"{y_name} (log)".strip()
    if y_name:
        y_name = f"{'^' if terminal.ascii else '↑'} {y_name}"
    indent = max((width - cell_width(x_name)) // 2, 0)
    if y_name and (height >= LOW_CHART or cell_width(y_name + x_name) + 4 > width):
        return [padded([(y_name, "axis")], width)], padded([(" " * indent + x_name, "axis")], width)
    if y_name and x_name and "→" not in x_name:  # or the two names would read as one
        x_name = f"{'>' if terminal.ascii else '→'} {x_name}"
    gap = max(indent - cell_width(y_name), 2 if y_name else 0)
    return [], padded([(y_name + " " * gap + x_name, "axis")], width)


def _labels(axis: CellAxis, ticks: Ticks, width: int) -> dict[float, str]:
    """The ticks' labels, cut to `width`, by the middle of their cells."""
    cells = np.clip(np.floor(axis(list(ticks))), 0, axis.cells - 1)
    labels = {
        cell + 0.5: truncated(text, width) for cell, text in zip(cells.tolist(), ticks.values(), strict=True)
    }
    return {place: text for place, text in labels.items() if cell_width(text) and np.isfinite(place)}


def _room_for_labels(ticks: Ticks) -> int:
    # A label at either end is pushed inward by half its width.
    return max(3 * max(map(len, ticks.values()), default=0) // 2 + 1, 4)


def _at_least(scale: Scale, span: float) -> Scale:
    """The scale, widened about its middle if it is shorter than `span`."""
    extra = max(span - scale.span, 0) / 2
    return replace(scale, low=scale.low - extra, high=scale.high + extra)
