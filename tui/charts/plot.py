"""A Chart with axes, as terminal cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Bools, Floats
from tui.charts import raster
from tui.charts.axes import Scale, bar_ends, error_ends, scales
from tui.charts.canvas import Canvas, Look, Row, cell_len, flow, row_width, shorten
from tui.charts.frame import Stroke, framed
from tui.charts.glyphs import glyphs, legend
from tui.charts.model import Bars, Bundle, Chart, Line, Numbers, Points, Rule
from tui.core.text import safe

MANY_POINTS = 120  # up to this many small points get four dots of braille each, and more get one
_PLAIN = str.maketrans("│─┤┬└", "|-+++")


@dataclass(frozen=True)
class Plane:
    """From data to cells. The axes' ends fall in the middle of the outer cells, like their ticks."""

    x: Scale
    y: Scale
    width: int
    height: int
    left: int  # the column at which the plot begins

    def across(self, values: Numbers) -> Floats:
        return _placed(self.x, values, self.width)

    def up(self, values: Numbers) -> Floats:
        return _placed(self.y, values, self.height)

    def value_at(self, column: int) -> float:
        """The x value under a column of the chart."""
        edge = 0 if self.x.axis.names else 0.5
        return self.x.value(min(max((column - self.left + 0.5 - edge) / (self.width - 2 * edge), 0), 1))


def _placed(scale: Scale, values: Numbers, cells: int) -> Floats:
    edge = 0 if scale.axis.names else 0.5
    return edge + np.clip(scale.fraction(values), -1e6, 1e6) * (cells - 2 * edge)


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


def draw_plot(chart: Chart, width: int, height: int, look: Look) -> tuple[Canvas, Plane | None]:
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
    y_ticks = {value: shorten(safe(text), width // 3) for value, text in ticks.items()}
    margin = max(map(cell_len, y_ticks.values()), default=0)
    plane = Plane(x, y, width - margin - 1, rows, margin + 1)
    # A hair below, so that a tick on the border of two rows and its label choose the same one.
    heights = plane.up(list(y_ticks)) - 0.01
    tick_rows = np.clip(rows - heights, 0, rows - 1).astype(int)

    strokes = [
        stroke
        for layer, char in zip(chart.layers, chars, strict=True)
        if isinstance(layer, Line) and layer.style != "dashed"
        for stroke in _strokes(layer, char if look.ascii else "braille", plane)
    ]
    frame = framed(plane.width, rows, _x_ticks(plane), (rows - 0.5 - tick_rows).tolist(), strokes)
    if look.ascii:
        for edge in (frame.chars[:, 0], frame.chars[rows]):
            edge[:] = [char.translate(_PLAIN) for char in edge.tolist()]
    canvas.paste(top, margin, frame)
    for row, text in dict(zip(tick_rows.tolist(), y_ticks.values(), strict=True)).items():
        canvas.write(top + row, margin - cell_len(text), text, "axis")
    canvas.paste(top, plane.left, _filled(chart, chars, plane, frame, look))
    if chart.cursor is not None and 0 <= (column := plane.across([chart.cursor])[0]) < plane.width:
        canvas.write(top + rows, plane.left + int(column), "^" if look.ascii else "▲", "accent")
    return canvas, plane


def _labelled(canvas: Canvas, chart: Chart, top: int, look: Look) -> int:
    """Name both axes. On a low screen they share the last row."""
    across = safe(chart.x.label)
    up = ("^ " if look.ascii else "↑ ") + safe(chart.y.label) if chart.y.label else ""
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


def _x_ticks(plane: Plane) -> dict[float, str]:
    ticks = plane.x.ticks(max(min(plane.width // 4, 11), 2))
    longest = max(map(len, ticks.values()), default=1)
    if plane.x.axis.names:
        room = max(plane.width // len(ticks) - 1, 1)
        ticks = {
            v: "".join(c for c in shorten(safe(text), room) if cell_len(c) == 1) for v, text in ticks.items()
        }
    elif len(ticks) * (longest + 2) > plane.width:
        ticks = plane.x.ticks(max(plane.width // (longest + 2), 2))
    columns = np.clip(np.floor(plane.across(list(ticks))), 0, plane.width - 1) + 0.5
    return dict(sorted(zip(columns.tolist(), (text.strip() or "." for text in ticks.values()), strict=True)))


def _pieces(line: Line, plane: Plane) -> Floats:
    x, y = raster.simplified(*raster.thinned(plane.across(line.x), plane.up(line.y)))
    return raster.clipped(raster.segments(x, y), plane.width, plane.height)


def _strokes(line: Line, glyph: str, plane: Plane) -> list[Stroke]:
    pieces = _pieces(line, plane)
    if line.style != "bold":
        return [Stroke(pieces, line.ink, glyph)]
    # Twice, half a dot below and above.
    shifts = [np.array([[0], [up], [0], [up]]) for up in ((-0.125, 0.125) if glyph == "braille" else (0,))]
    box = [[plane.width], [plane.height]] * 2
    return [Stroke(np.clip(pieces + shift, 0, box), f"{line.ink} bold", glyph) for shift in shifts]


def _filled(chart: Chart, chars: Sequence[str], plane: Plane, frame: Canvas, look: Look) -> Canvas:
    """The plot's inside: dense layers and guides, then plotext's curves, then single points."""
    inside = Canvas(plane.width, plane.height)
    if chart.cursor is not None:
        _rule(inside, Rule("", "x", chart.cursor), "|" if look.ascii else "│", "cursor", plane)
    layers = list(zip(chart.layers, chars, strict=True))
    for layer, char in layers:
        match layer:
            case Bundle():
                pieces = raster.segments(plane.across(layer.x), plane.up(layer.y))
                lit = raster.traced(pieces, inside) if pieces.size else _dots(inside, layer, plane)
                raster.stamp(inside, raster.airy(lit), f"faint-{layer.ink}", char)
            case Line(style="dashed"):
                raster.stamp(
                    inside, raster.dotted(_pieces(layer, plane), inside), layer.ink, char * look.ascii
                )
            case Bars():
                _bars(inside, layer, char, plane)
            case Rule():
                _rule(inside, layer, char, layer.ink, plane)
            case Points() if layer.error is not None:
                x, (low, high) = plane.across(layer.x), map(plane.up, error_ends(layer))
                tall = np.stack([x, low, x, high])[:, high - low > 1]
                raster.stamp(inside, raster.traced(tall, inside), layer.ink, "|" if look.ascii else "│")
    drawn = slice(0, plane.height), slice(1, None)
    rows, columns = np.nonzero(frame.styles[drawn] != "axis")
    inside.put(rows, columns, frame.chars[drawn][rows, columns], frame.styles[drawn][rows, columns])
    for index, (layer, char) in enumerate(layers):
        if isinstance(layer, Line):
            _beads(inside, layer, char if not look.ascii else "", index, plane)
            if np.isfinite(plane.across(layer.x) + plane.up(layer.y)).sum() == 1:
                raster.stamp(inside, _dots(inside, layer, plane), layer.ink, char or "•")
    for layer, char in layers:
        if isinstance(layer, Points):
            lit = _dots(inside, layer, plane)
            if char == "•" and len(layer.x) <= MANY_POINTS:
                lit = raster.thickened(lit)
            raster.stamp(inside, lit, layer.ink + " bold" * (layer.glyph == "mark"), char.replace("•", ""))
    return inside


def _dots(inside: Canvas, layer: Line | Points | Bundle, plane: Plane) -> Bools:
    x, y = np.broadcast_arrays(plane.across(layer.x), plane.up(layer.y))
    return raster.dots(x, y, inside)


def _beads(inside: Canvas, line: Line, char: str, index: int, plane: Plane) -> None:
    """Thread a curve's shape on it every so often, at other columns than its neighbours'."""
    if char:
        x, y = raster.sampled(_pieces(line, plane))
        columns, first = np.unique(x.astype(int), return_index=True)
        chosen = first[columns % 11 == (2 * index + 1) % 11]
        raster.stamp(inside, raster.dots(x[chosen], y[chosen], inside), line.ink, char)


def _rule(inside: Canvas, rule: Rule, char: str, style: str, plane: Plane) -> None:
    if rule.axis == "x" and 0 <= (x := plane.across([rule.value])[0]) < plane.width:
        inside.put(slice(None), int(x), char, style)
    if rule.axis == "y" and 0 < (y := plane.up([rule.value])[0]) <= plane.height:
        inside.put(int(plane.height - y), slice(None), char, style)


def _bars(inside: Canvas, bars: Bars, char: str, plane: Plane) -> None:
    beside, along = (plane.up, plane.across) if bars.horizontal else (plane.across, plane.up)
    at = np.asarray(bars.at, float)
    sides = np.sort([beside(at - bars.width / 2), beside(at + bars.width / 2)], axis=0)
    start, end = (along(ends) for ends in bar_ends(bars))
    spans = np.sort([np.nan_to_num(start), end], axis=0)  # a bar from 0 starts at the foot of a log axis
    shown = np.isfinite(sides + spans).all(axis=0) & (np.asarray(bars.length, float) != 0)
    # Views in which the first index runs along the bars and the second across them, both from 0.
    chars, styles = (
        grid[::-1].T if bars.horizontal else grid[::-1] for grid in (inside.chars, inside.styles)
    )
    tips = " ▏▎▍▌▋▊▉" if bars.horizontal else " ▁▂▃▄▅▆▇"
    for left, right, foot, head in np.concatenate([sides, np.clip(spans, 0, len(chars))])[
        :, shown
    ].T.tolist():
        thickness = max(int(right - left), 1)
        # Halfway between two cells, a bar takes the same one as its tick.
        first = math.floor((left + right - thickness) / 2 + (0.48 if bars.horizontal else 0.52))
        across = slice(max(first, 0), max(first + thickness, 0))
        low = 0 if foot <= 0.5 else int(foot + 0.5)
        high = int(head) if char == "█" else max(int(head + 0.5), low + (low == 0))
        if char == "█" and low > 0 and head >= low:  # close the gap that the bar beneath left in its tip
            chars[low - 1, across][np.isin(chars[low - 1, across], list(tips[1:]))] = char
        chars[low:high, across], styles[low:high, across] = char, bars.ink
        if char == "█" and low <= high < len(chars) and (eighths := int(8 * (head - high))):
            tip = chars[high, across] != char
            chars[high, across][tip], styles[high, across][tip] = tips[eighths], bars.ink
