"""A Chart as terminal cells: its title, legend and axes around the layers."""

from dataclasses import replace

import numpy as np

from tui.charts.axes import Scale, scales
from tui.charts.canvas import Canvas, Row, TerminalStyle, cell_len, flow, row_width, shorten
from tui.charts.glyphs import glyphs, legend
from tui.charts.layers import Plane, draw_layers
from tui.charts.model import Chart
from tui.formatting import printable


def heading(canvas: Canvas, title: str, entries: list[Row]) -> int:
    """Write the title and legend above the data, and return the rows used."""
    lines = flow(entries, canvas.width)
    # Narrow charts stand side by side, and would slip out of line if only some saved this row.
    if len(lines) == 1 and max(cell_len(title) + 3 + row_width(lines[0]), 50) <= canvas.width:
        canvas.write_row(0, canvas.width - row_width(lines[0]), lines.pop())
    canvas.write(0, 0, title, "bold")
    lines = lines[: max(canvas.height // 4, 1)]
    for row, line in enumerate(lines, 1):
        canvas.write_row(row, 0, line)
    return 1 + len(lines)


def draw_plot(chart: Chart, width: int, height: int, look: TerminalStyle) -> tuple[Canvas, Plane | None]:
    canvas = Canvas(width, height)
    chars = glyphs(chart.layers, look)
    top = _labelled(canvas, chart, heading(canvas, chart.title, legend(chart.layers, chars, look)), look)
    rows = height - top - 3
    if rows < 2 or width < 16:
        return canvas, None
    x, y = scales(chart)
    if chart.y.names and rows > len(chart.y.names):
        rows -= rows % len(chart.y.names)  # so that every category is as thick as the next
        top = height - 3 - rows
    if chart.square and not (x.axis.log or y.axis.log):
        x, y = _squared(x, y, width - 6, 2 * rows)
    y, ticks = (y, y.ticks(min(rows // 2 + 1, 9))) if chart.square else y.on_rows(rows)
    y_ticks = {value: shorten(printable(text), width // 3) for value, text in ticks.items()}
    margin = max(map(cell_len, y_ticks.values()), default=0)
    plane = Plane(x, y, width - margin - 1, rows, margin + 1)
    # A hair below, so that a tick on the border of two rows and its label choose the same one.
    heights = plane.up(list(y_ticks)) - 0.01
    tick_rows = np.clip(rows - heights, 0, rows - 1).astype(int)

    upright, tick, corner, level, foot = "|++-+" if look.ascii else "│┤└─┬"
    canvas.put(slice(top, top + rows), margin, upright, "axis")
    canvas.write(top + rows, margin, corner + level * plane.width, "axis")
    for row, text in dict(zip(tick_rows.tolist(), y_ticks.values(), strict=True)).items():
        canvas.write(top + row, margin - cell_len(text), text + tick, "axis")
    free = 0
    for column, text in _x_ticks(plane):
        start = min(plane.left + column - (cell_len(text) - 1) // 2, width - cell_len(text))
        if start >= free:
            canvas.write(top + rows, plane.left + column, foot, "axis")
            free = canvas.write(top + rows + 1, start, text, "axis") + 1
    canvas.paste(top, plane.left, draw_layers(chart, chars, plane, look))
    if chart.cursor is not None and 0 <= (column := plane.across([chart.cursor])[0]) < plane.width:
        canvas.write(top + rows, plane.left + int(column), "^" if look.ascii else "▲", "accent")
    return canvas, plane


def _labelled(canvas: Canvas, chart: Chart, top: int, look: TerminalStyle) -> int:
    """Name both axes. On a low screen they share the last row."""
    across = printable(chart.x.label)
    up = ("^ " if look.ascii else "↑ ") + printable(chart.y.label) if chart.y.label else ""
    if chart.y.log and "log" not in up:
        up += " (log)"
    column = max((canvas.width - cell_len(across)) // 2, 0)
    if up and canvas.height < 20 and cell_len(up + across) + 3 <= canvas.width:
        column = max(column, canvas.write(canvas.height - 1, 0, up, "axis") + 3)
    elif up:
        canvas.write(top, 0, up, "axis")
        top += 1
    canvas.write(canvas.height - 1, column, across, "axis")
    return top


def _squared(x: Scale, y: Scale, across: int, up: int) -> tuple[Scale, Scale]:
    unit = max((x.high - x.low) / across, (y.high - y.low) / up)

    def widened(scale: Scale, cells: int) -> Scale:
        middle = (scale.low + scale.high) / 2
        return replace(scale, low=middle - unit * cells / 2, high=middle + unit * cells / 2)

    return widened(x, across), widened(y, up)


def _x_ticks(plane: Plane) -> list[tuple[int, str]]:
    """Each tick's column and label, from the left."""
    ticks = plane.x.ticks(max(min(plane.width // 4, 11), 2))
    longest = max(map(len, ticks.values()), default=1)
    if plane.x.axis.names:
        ticks = {
            v: shorten(printable(text), max(plane.width // len(ticks) - 1, 1)) for v, text in ticks.items()
        }
    elif len(ticks) * (longest + 2) > plane.width:
        ticks = plane.x.ticks(max(plane.width // (longest + 2), 2))
    columns = np.clip(plane.across(list(ticks)), 0, plane.width - 1).astype(int)
    return sorted(zip(columns.tolist(), ticks.values(), strict=True))
