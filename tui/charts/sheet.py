"""Tables as lines of text, and any chart as a table."""

from numbers import Number
from typing import Any

import numpy as np
from rich.cells import set_cell_size

from tui.charts.canvas import Row, cell_len, shorten, wrap
from tui.charts.model import Bars, Chart, Columns, Line, Network, Points, TextPanel
from tui.formatting import printable, value_text

MOST_ROWS = 2000


def length(table: Columns) -> int:
    return max(map(len, table.values()), default=0)


def sheet_rows(sheet: TextPanel, width: int, most: int = MOST_ROWS, digits: int = 4) -> list[Row]:
    """The title, the lines and the table. Columns that do not fit continue in a block below."""
    rows = wrap(sheet.title, width, "bold")
    for line in sheet.lines:
        rows += [[(printable(line), "")]] if cell_len(line) <= width else wrap(line, width)
    columns = [_column(name, cells[:most], width, digits) for name, cells in sheet.table.items()]
    gap = 2 if sum(cell_len(column[0]) + 2 for column in columns) <= width + 2 else 1
    blocks: list[list[list[str]]] = []
    for column in columns:
        if not blocks:
            blocks.append([column])
        elif sum(cell_len(other[0]) + gap for other in blocks[-1]) + cell_len(column[0]) <= width:
            blocks[-1].append(column)
        else:
            fits = cell_len(columns[0][0] + column[0]) + gap <= width
            blocks.append([columns[0], column] if fits else [column])
    for index, block in enumerate(blocks):
        lines = [(" " * gap).join(cells) for cells in zip(*block, strict=False)]
        # A first column without a heading names the rows, as in a matrix.
        cuts = [0 if block[0][0].strip() else len(name) for name in block[0]]
        rows += [[]] * (index > 0) + [[(lines[0], "axis bold")]]
        rows += [
            [(line[:cut], "axis bold"), (line[cut:], "")]
            for line, cut in zip(lines[1:], cuts[1:], strict=False)
        ]
    if length(sheet.table) > most:
        rows += wrap(f"… and {length(sheet.table) - most:,} more rows, in the CSV and JSON.", width, "axis")
    return rows


def _column(name: str, values: Any, width: int, digits: int) -> list[str]:
    texts = [
        shorten(text, width) for text in (printable(name), *(value_text(value, digits) for value in values))
    ]
    size = max(map(cell_len, texts))
    if any(isinstance(value, Number) for value in values):
        return [" " * (size - cell_len(text)) + text for text in texts]
    return [set_cell_size(text, size) for text in texts]


def tabulated(chart: Chart) -> list[TextPanel]:
    """The chart's numbers: a sheet for each set of x values that its layers use."""
    tables: dict[bytes, dict[str, Any]] = {}

    def add(x: Any, heading: str, names: Any, label: str, y: Any) -> None:
        placed = np.isfinite(np.asarray(x, float))  # the rest are only gaps in a curve
        x, y = (np.asarray(column)[placed] for column in (x, y))
        first = [names[round(at)] for at in x] if len(names) else x
        table = tables.setdefault(np.asarray(x, float).tobytes(), {heading.split(" (")[0] or "x": first})
        while label in table:
            label += "′"
        table[label] = y

    for layer in chart.layers:
        match layer:
            case Line() | Points():
                label = layer.label or chart.y.label or "y"
                add(layer.x, chart.x.label, chart.x.names, label, layer.y)
                if isinstance(layer, Points) and layer.error is not None:
                    add(layer.x, chart.x.label, chart.x.names, f"{label} ±", layer.error)
            case Bars():
                across, along = (chart.y, chart.x) if layer.horizontal else (chart.x, chart.y)
                add(layer.at, across.label or " ", across.names, layer.label or along.label, layer.length)
            case Network():
                names = layer.names if len(layer.names) else range(1, len(layer.positions) + 1)
                shown = layer.values if layer.groups is None else layer.groups + 1
                values = {} if shown is None else {layer.label or "value": shown}
                places = dict(zip("xy", layer.positions.T, strict=True))
                tables[b"network"] = {"vertex": names, **values, **places}
    ordered = sorted(tables.values(), key=length, reverse=True) or [{}]
    return [TextPanel("" if index else chart.title, table) for index, table in enumerate(ordered)]
