"""Draw a chart with axes: its title, legend, ticks and labels, and any series that the user highlights."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from engine.arrays import Bools, Floats, Ints
from tui.charts.axes import Scale, Ticks, scales, ticks_on_cells
from tui.charts.curve_labels import BLOCKED, nameable_labels, place_labels
from tui.charts.geometry import points_along
from tui.charts.model import Chart, Heatmap, Layer, Line, Network, Panel, Points
from tui.charts.terminal.canvas import Canvas
from tui.charts.terminal.layers import CellAxis, draw_layers
from tui.charts.terminal.symbols import TerminalStyle, heading, layer_symbols, legend, line_style
from tui.charts.text import TextRow, cell_width, overwritten, padded, plain_text, truncated
from tui.formatting import printable

ROWS_BELOW = 3  # the x axis, its ticks' labels and its name
MIN_WIDTH = 16
MARK_TOLERANCE = 0.245  # rows: a little less than one braille dot
MIN_ROWS_FOR_NAMES = 7  # a lower plot has its curves named in the legend
MIN_WIDTH_FOR_NAMES = 36


@dataclass(frozen=True)
class Highlight:
    """Hold which series the user has highlighted or hidden. A series is all the layers with one label."""

    label: str = ""  # of the highlighted series; the other series of its chart are dimmed
    hidden: frozenset[str] = frozenset()
    vertex: str = ""  # the name of a vertex that was clicked, as the first end of an edge

    def with_next_highlighted(self, labels: Sequence[str]) -> "Highlight":
        """Return a copy that highlights the next of `labels` that is not hidden, or none after the last."""
        order = ["", *(label for label in labels if label not in self.hidden), ""]
        return replace(self, label=order[order.index(self.label) + 1 if self.label in order else 1])

    def with_highlighted_hidden(self) -> "Highlight":
        """Return a copy that hides the highlighted series, or that shows every series if none is
        highlighted.
        """
        return Highlight(hidden=self.hidden | {self.label}) if self.label else Highlight()

    def after_click(self, label: str) -> "Highlight":
        """Return a copy with the clicked series in its next state: highlighted, then hidden, then normal."""
        if label in self.hidden:
            return replace(self, hidden=self.hidden - {label})
        return self.with_highlighted_hidden() if label == self.label else replace(self, label=label)


NO_HIGHLIGHT = Highlight()


def series_labels(panels: Iterable[Panel]) -> list[str]:
    """Return the labels of the series on the charts that have axes, the main curves first."""
    charts = [panel for panel in panels if isinstance(panel, Chart) and panel.frameless_layer is None]
    layers = [layer for chart in charts for layer in chart.layers if layer.label]
    layers.sort(key=lambda layer: not (isinstance(layer, Line) and layer.style == "bold"))
    return list(dict.fromkeys(layer.label for layer in layers))


def apply_highlight(layers: Sequence[Layer], highlight: Highlight) -> list[Layer | None]:
    """Return each layer as it is to be drawn, or None if it is hidden.

    A layer without a label belongs to the first series of its colour, as a curve's stems or repeats do.
    """
    plotted = [layer for layer in layers if not isinstance(layer, Network | Heatmap)]
    by_colour = {layer.colour: layer.label for layer in reversed(plotted) if layer.label}
    has_highlighted = bool(highlight.label) and any(layer.label == highlight.label for layer in plotted)
    drawn: list[Layer | None] = []
    for layer in plotted:
        series = layer.label or by_colour.get(layer.colour, "")
        if series in highlight.hidden:
            drawn.append(None)
        elif not has_highlighted:
            drawn.append(layer)
        elif series == highlight.label:
            drawn.append(replace(layer, style="bold") if isinstance(layer, Line) and layer.label else layer)
        elif isinstance(layer, Line) and layer.style == "bold":
            drawn.append(replace(layer, colour="dim", style="solid"))
        else:
            drawn.append(replace(layer, colour="dim"))
    return drawn


@dataclass(frozen=True)
class Plot:
    """Hold a chart's drawn rows, and the positions that are needed to interpret a click on them."""

    rows: list[TextRow]
    x: CellAxis | None = None  # None if there was no room to draw
    left: int = 0  # the column at which the plotting area begins
    names: dict[str, tuple[int, range]] = field(default_factory=dict)  # the row and columns of each label
    vertices: Ints | None = None  # the (vertices, 2) column and row of each vertex of a drawn graph


def draw_plot(chart: Chart, width: int, height: int, terminal: TerminalStyle, highlight: Highlight) -> Plot:
    """Draw the chart in at most `height` rows, each `width` cells wide."""
    symbols = layer_symbols(chart.layers, terminal)
    layers = apply_highlight(chart.layers, highlight)
    entries = legend(
        [drawn or layer for drawn, layer in zip(layers, chart.layers, strict=True)], symbols, terminal
    )
    for label in highlight.hidden & entries.keys():  # it stays in the legend, where a click brings it back
        entries[label] = [(text, "dim strike") for text, _ in entries[label]]
    symbols = [symbol for symbol, layer in zip(symbols, layers, strict=True) if layer]
    chart = replace(chart, layers=[layer for layer in layers if layer])

    def heading_without(named: Collection[str]) -> list[TextRow]:
        listed = [entry for label, entry in entries.items() if label not in named]
        return heading(chart.title, listed, width, height, _y_name(chart, terminal))

    # Without colour, only the legend's shapes can tell whose name it is.
    has_room = width >= MIN_WIDTH_FOR_NAMES and height - 2 - ROWS_BELOW >= MIN_ROWS_FOR_NAMES
    named = nameable_labels(chart.layers) if has_room and not (terminal.ascii or terminal.shapes) else []
    while True:  # a name that finds no room goes to the legend, which may then take a row from the plot
        heading_rows = len(heading_without(named))
        plot = _draw_area(chart, symbols, width, height - heading_rows, terminal, named)
        named = list(plot.names)
        above = heading_without(named)
        if len(above) == heading_rows:
            break

    names = {label: (row + len(above), columns) for label, (row, columns) in plot.names.items()}
    for index, row in enumerate(above):
        column = 0
        for text, _ in row:
            if text[:1] == " " and text[1:] in entries:
                names[text[1:]] = index, range(column - 1, column + cell_width(text))
            column += cell_width(text)
    return replace(plot, rows=[*above, *plot.rows][:height], names=names)


def _draw_area(
    chart: Chart,
    symbols: Sequence[str],
    width: int,
    height: int,
    terminal: TerminalStyle,
    named: Sequence[str],
) -> Plot:
    """Draw the axes and the layers, and write beside its curve each label in `named` that finds room.

    `symbols` has the symbol of each layer.
    """
    rows = height - ROWS_BELOW
    if rows < 2 or width < MIN_WIDTH:
        return Plot([])

    x_scale, y_scale = scales(chart)
    is_square = chart.square and not (chart.x.log or chart.y.log)
    if is_square:
        y_scale = _widened(y_scale, x_scale.span * 2 * rows / (width - 6))
    y_scale, y_ticks = ticks_on_cells(y_scale, rows, spacing=_rows_for_labels)
    y = _centred_on_mark(CellAxis(y_scale, rows), chart)
    y_labels = _tick_labels(y, y_ticks, width // 3)
    margin = max(map(cell_width, y_labels.values()), default=0)

    columns = width - margin - 1
    if is_square:  # a cell is twice as high as it is wide
        x_scale = _widened(x_scale, y_scale.span / (rows - 1) / 2 * (columns - 2))
    x_scale, x_ticks = ticks_on_cells(x_scale, columns, spacing=_columns_for_labels)
    x = CellAxis(x_scale, columns)
    x_labels = _tick_labels(
        x, x_ticks, max(columns // max(len(x_ticks), 1) - 1, 1) if chart.x.names else columns
    )

    canvas = Canvas(columns, rows)
    canvas.axes(x_labels, y_labels, margin)
    curves = draw_layers(canvas, chart, symbols, x, y, terminal)
    body = canvas.rows()
    if chart.cursor is not None and 0 <= (cursor := x([chart.cursor])[0]) < columns:
        axis = plain_text(body[rows])
        at = margin + 1 + int(cursor)
        body[rows] = [
            (axis[:at], "axis"),
            ("^" if terminal.ascii else "▲", "accent"),
            (axis[at + 1 :], "axis"),
        ]
    names = {}
    styles = {line.label: line_style(line) for line, _ in curves}
    for label, (row, column) in _label_positions(body[:rows], columns, curves, named).items():
        body[row] = overwritten(body[row], columns - column, printable(label), styles[label])
        names[label] = row, range(margin + 1 + column, margin + 1 + column + cell_width(label))
    x_name = printable(chart.x.label)
    indent = min(margin + 1 + (columns - cell_width(x_name)) // 2, width - cell_width(x_name))
    return Plot([*body, padded([(" " * indent + x_name, "axis")], width)], x, margin + 1, names)


def _label_positions(
    rows: list[TextRow], columns: int, curves: Sequence[tuple[Line, Floats]], named: Sequence[str]
) -> dict[str, tuple[int, int]]:
    """Return the row and column of each label in `named` that finds room beside its curve.

    The plotting area is the last `columns` cells of the drawn `rows`. `curves` pairs each line with its
    segments.
    """
    if not named:
        return {}
    index_of: dict[str, int] = {}
    runs = [run for row in rows for run in row]
    run_styles = [index_of.setdefault(style, len(index_of)) for _, style in runs]
    ends = np.cumsum([sum(len(text) for text, _ in row) for row in rows])
    in_area = ends[:, None] + np.arange(-columns, 0)  # indices into the text of all the rows together
    styles = np.repeat(run_styles, [len(text) for text, _ in runs])[in_area]
    characters = np.frombuffer(plain_text(runs).encode("utf-32-le"), "<u4")[in_area]
    # The cursor costs nothing, so that names stay where they are while it moves.
    costs = [0 if style == "cursor" else 1 if style.startswith("faint-") else BLOCKED for style in index_of]
    cost = np.where(characters == ord(" "), 0, np.array(costs)[styles])
    visible: dict[str, Bools] = {label: np.zeros(cost.shape, bool) for label in named}
    for line, segments in curves:
        if line.label in visible:
            x, y = points_along(segments, spacing=0.9)
            cells = np.maximum(len(rows) - 1 - y.astype(int), 0), np.minimum(x.astype(int), columns - 1)
            visible[line.label][cells] |= styles[cells] == index_of.get(line_style(line), -1)
    return place_labels(visible, cost)


def _centred_on_mark(y: CellAxis, chart: Chart) -> CellAxis:
    """Return the y axis shifted by up to a braille dot, so that a curve runs into its marker.

    A marker is drawn in the middle of its cell, as ticks are. After the shift, neither is more than a dot
    off.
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


def _y_name(chart: Chart, terminal: TerminalStyle) -> str:
    """Return the y axis's label with an arrow, and with "(log)" if it needs that."""
    name = printable(chart.y.label)
    if chart.y.log and "log" not in name:
        name = f"{name} (log)".strip()
    return f"{'^' if terminal.ascii else '↑'} {name}" if name else ""


def _tick_labels(axis: CellAxis, ticks: Ticks, width: int) -> dict[float, str]:
    """Return the ticks' labels, cut to `width`, keyed by the centre of each tick's cell."""
    cells = np.clip(np.floor(axis(list(ticks))), 0, axis.cells - 1)
    labels = {
        cell + 0.5: truncated(text, width) for cell, text in zip(cells.tolist(), ticks.values(), strict=True)
    }
    return {position: text for position, text in labels.items() if cell_width(text) and np.isfinite(position)}


def _rows_for_labels(ticks: Ticks) -> int:
    """Return the least number of rows from one tick of the y axis to the next."""
    return 2


def _columns_for_labels(ticks: Ticks) -> int:
    """Return the least number of columns from one tick of the x axis to the next."""
    # A label at either end is pushed inward by half its width.
    return max(3 * max(map(len, ticks.values()), default=0) // 2 + 1, 4)


def _widened(scale: Scale, span: float) -> Scale:
    """Return the scale, widened about its middle if it is shorter than `span`."""
    extra = max(span - scale.span, 0) / 2
    return replace(scale, low=scale.low - extra, high=scale.high + extra)
