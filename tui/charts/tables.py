"""Lay out tables as rows of text, and convert charts to tables."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any

import numpy as np
from rich.cells import set_cell_size

from tui.charts.model import (
    Axis,
    Band,
    Bars,
    Chart,
    Columns,
    CurveSet,
    Heatmap,
    Line,
    Network,
    Numbers,
    Points,
    Region,
    Rule,
    TextPanel,
)
from tui.charts.text import TextRow, cell_width, row_width, truncated, wrapped
from tui.formatting import printable, value_text

MAX_ROWS = 2000
PANEL_GAP = 3
MATRIX_GAP = 2  # a matrix has a rule of its own
MAX_PLAIN_MATRIX = 12  # columns; a wider matrix scrolls sideways in the app


def row_count(table: Columns) -> int:
    """Return the length of the table's longest column."""
    return max(map(len, table.values()), default=0)


def is_numeric(values: Any) -> bool:
    """Return whether a column holds any number, and so is aligned to the right."""
    return any(isinstance(value, Number) for value in values)


def omitted_rows(table: Columns, shown: int) -> str:
    """Return a sentence that counts the rows after the first `shown`, or "" if there are none."""
    more = row_count(table) - shown
    return f"… and {more:,} more rows, in the CSV and JSON." if more > 0 else ""


def panel_rows(panel: TextPanel, width: int, most: int = MAX_ROWS, digits: int = 4) -> list[TextRow]:
    """Return the panel's title, lines and table as text. Columns that do not fit continue in a block below.

    At most `most` table rows are shown, with numbers to `digits` significant digits.
    """
    rows = wrapped(panel.title, width, "bold")
    for line in panel.lines:
        # A line that fits keeps its spaces, which may align a matrix.
        rows += [[(printable(line), "")]] if cell_width(line) <= width else wrapped(line, width)
    columns = [_format_column(name, values[:most], width, digits) for name, values in panel.table.items()]
    if panel.is_matrix:
        columns[0] = [f"{name}│" for name in columns[0]]
    roomy = not panel.is_matrix and sum(cell_width(column[0]) + 2 for column in columns) <= width + 2
    gap = 2 if roomy else 1
    for index, block in enumerate(_split_columns(columns, width, gap)):
        if index > 0:
            rows.append([])
        header, *body = zip(*block, strict=False)
        rows.append([((" " * gap).join(header), "axis bold")])
        if panel.is_matrix:
            rows.append(
                [("┼".join("─" * cell_width(part) for part in " ".join(header).split("│", 1)), "axis")]
            )
        for first, *rest in body:
            if panel.is_matrix:
                entries = [(f" {entry}", "dim" if entry.strip() == "0" else "") for entry in rest]
                rows.append([(first, "axis bold"), *entries])
            else:
                rows.append([((" " * gap).join([first, *rest]), "")])
    return rows + wrapped(omitted_rows(panel.table, most), width, "axis")


def is_plain_text(panel: TextPanel) -> bool:
    """Return whether a panel is shown as rows of text: it has no table, or only a small matrix."""
    return not panel.table or (panel.is_matrix and len(panel.table) <= 1 + MAX_PLAIN_MATRIX)


def side_by_side(panels: Sequence[TextPanel], width: int) -> list[TextRow]:
    """Return the panels as text, beside each other where they fit in `width` cells and otherwise stacked."""
    rows: list[TextRow] = []
    top = left = 0
    blocks = [panel_rows(panel, width) for panel in panels]
    widths = [max(map(row_width, block), default=0) for block in blocks]
    # Matrices are to be compared, so they start a row together, unless everything fits in one.
    first_matrix = next((index for index, panel in enumerate(panels) if panel.is_matrix), None)
    gap = PANEL_GAP if first_matrix is None else MATRIX_GAP
    is_one_row = sum(widths) + gap * (len(widths) - 1) <= width
    for index, (block, block_width) in enumerate(zip(blocks, widths, strict=True)):
        if left and (left + block_width > width or (index == first_matrix and not is_one_row)):
            top = len(rows) + 1
            left = 0
        rows += [[] for _ in range(top + len(block) - len(rows))]
        for row, addition in zip(rows[top:], block, strict=False):
            row += [(" " * (left - row_width(row)), ""), *addition]
        left += block_width + gap
    return rows


def _format_column(name: str, values: Any, width: int, digits: int) -> list[str]:
    """Return a column's heading and cells as text, padded to a common width of at most `width`."""
    texts = [truncated(text, width) for text in (name, *(value_text(value, digits) for value in values))]
    size = max(map(cell_width, texts))
    if is_numeric(values):
        return [" " * (size - cell_width(text)) + text for text in texts]
    return [set_cell_size(text, size) for text in texts]


def _split_columns(columns: list[list[str]], width: int, gap: int) -> list[list[list[str]]]:
    """Split the columns into groups that fit the width. Each group repeats the first column if it can."""

    def fits(block: list[list[str]]) -> bool:
        return sum(cell_width(column[0]) + gap for column in block) - gap <= width

    blocks = [[column] for column in columns[:1]]
    for column in columns[1:]:
        if fits([*blocks[-1], column]):
            blocks[-1].append(column)
        else:
            blocks.append([columns[0], column] if fits([columns[0], column]) else [column])
    return blocks


@dataclass(frozen=True)
class Series:
    """Hold the numbers of one curve or other layer. `x` may hold the names of categories or vertices."""

    label: str
    x_name: str
    x: Sequence[Any]
    y: Sequence[Any]
    is_guide: bool = False  # a marker, rule or faint curve, which `tabulated` leaves out


def series_of(chart: Chart) -> Iterator[Series]:
    """Yield every series that the chart draws. For bars, x is each bar's position and y its length."""

    def make_series(
        axis: Axis, positions: Numbers, label: str, values: Numbers, is_guide: bool = False
    ) -> Series:
        is_finite = np.isfinite(np.asarray(positions, float))  # the rest are only gaps in a curve
        x = np.asarray(positions)[is_finite].tolist()
        name = axis.label.split(" (")[0] or (" " if axis.names else "x")
        keys = [axis.names[round(index)] for index in x] if axis.names else x
        return Series(label, name, keys, np.asarray(values)[is_finite].tolist(), is_guide)

    # Where the categories run down the chart, the values run across it.
    keys, values = (chart.y, chart.x) if chart.y.names else (chart.x, chart.y)
    for layer in chart.layers:
        label = layer.label or values.label or "y"
        match layer:
            case Line(decorative=True):
                continue
            case Line() | Points():
                x, y = (layer.y, layer.x) if chart.y.names else (layer.x, layer.y)
                is_mark = isinstance(layer, Points) and layer.glyph == "mark"
                yield make_series(keys, x, layer.label or "marked" if is_mark else label, y, is_guide=is_mark)
                if layer.error is not None:
                    yield make_series(keys, x, f"{label} ±", layer.error)
            case CurveSet():
                for count, curve in enumerate(layer.y, 1):
                    yield make_series(keys, layer.x, f"{label} {count}", curve, is_guide=True)
            case Region():
                yield make_series(keys, layer.x, label, layer.y, is_guide=True)
            case Band():
                yield make_series(keys, layer.x, f"{label} from", layer.low)
                yield make_series(keys, layer.x, f"{label} to", layer.high)
            case Bars():
                yield make_series(chart.y if layer.horizontal else chart.x, layer.at, label, layer.length)
            case Rule() if layer.label:
                x, y = ([layer.value], [math.nan]) if layer.axis == "x" else ([math.nan], [layer.value])
                yield Series(label, "x", list(x), list(y), is_guide=True)
            case Network():
                yield from _vertex_series(layer)
            case Heatmap():
                columns = range(1, layer.values.shape[1] + 1)
                yield from (
                    Series(f"row {i}", "column", columns, row) for i, row in enumerate(layer.values, 1)
                )


def _vertex_series(network: Network) -> Iterator[Series]:
    """Yield the vertices' values or groups, if they have any, and then their two drawn coordinates."""
    names = network.names or range(1, len(network.positions) + 1)
    values = network.values if network.groups is None else network.groups + 1
    if values is not None:
        yield Series(network.label or "value", "vertex", names, values.tolist())
    for side, coordinates in zip("xy", network.positions.T, strict=True):
        yield Series(f"drawn at {side}", "vertex", names, coordinates.tolist())


def tabulated(chart: Chart) -> list[TextPanel]:
    """Return the chart's numbers as tables, one for each distinct list of x values, the longest first."""
    tables: dict[tuple[Any, ...], dict[str, Any]] = {}
    if isinstance(heatmap := chart.frameless_layer, Heatmap):  # its rows would be far too many columns
        rows, columns = np.nonzero(heatmap.values)
        entries = {"row": rows + 1, "column": columns + 1, "non-zero entry": heatmap.values[rows, columns]}
        return [TextPanel(chart.title, entries)]
    for series in series_of(chart):
        if not series.is_guide:
            table = tables.setdefault(tuple(series.x), {series.x_name: series.x})
            label = series.label
            while label in table:
                label += "′"
            table[label] = series.y
    ordered = sorted(tables.values(), key=row_count, reverse=True) or [{}]
    return [TextPanel("" if index else chart.title, table) for index, table in enumerate(ordered)]
