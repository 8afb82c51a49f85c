"""Draw each kind of layer on the canvas, inside a chart's axes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from tui.charts.axes import Scale, bar_ends, error_bars, error_ends
from tui.charts.geometry import clipped, points_along, segments_of, thinned, thinned_curve
from tui.charts.model import Band, Bars, Chart, CurveSet, Line, Numbers, Points, Region, Rule
from tui.charts.terminal.canvas import BRAILLE, Canvas
from tui.charts.terminal.symbols import TerminalStyle, line_style, ringed_dots, ringed_symbol

MIN_FAINT_CURVES = 4  # of each set, however low the chart is
DASH_SPACING = 1.5  # columns
SHAPE_SPACING = 11
NARROW_PLOT = 60  # columns; a narrower plot has half as many error bars on a curve
_DEPTH = {"faint": 0, "dashed": 1, "solid": 1, "bold": 2}  # curves are drawn from the lowest number up


@dataclass(frozen=True)
class CellAxis:
    """Convert values to cells along one axis, whose range runs between the middles of its two end cells."""

    scale: Scale
    cells: int

    def __call__(self, values: Numbers) -> Floats:
        """Return each value's position in cells from the start of the axis. Very distant values are
        clamped.
        """
        fraction: Floats = np.minimum(np.maximum(self.scale.fraction(values), -1e6), 1e6)
        return 0.5 + fraction * (self.cells - 1)

    def value_at(self, cell: int) -> float:
        """Return the value in the middle of a cell, or at the nearer end for a cell outside the axis."""
        return self.scale.value(min(max(cell / (self.cells - 1), 0), 1))


def draw_layers(
    canvas: Canvas, chart: Chart, symbols: Sequence[str], x: CellAxis, y: CellAxis, terminal: TerminalStyle
) -> list[tuple[Line, Floats]]:
    """Draw rules, bars and faint curves at the back, then the curves, then single points.

    `symbols` has the symbol of each layer. Return each Line with its segments on the canvas.
    """
    if chart.cursor is not None:
        _draw_rule(canvas, Rule("", "x", chart.cursor), x, y, symbol="│", style="cursor")
    layers = list(zip(chart.layers, symbols, strict=True))
    for index, (layer, symbol) in enumerate(layers):
        match layer:
            case CurveSet():
                _draw_curve_set(canvas, layer, x, y, symbol)
            case Region():
                _draw_region(canvas, layer, x, y, symbol, outline=symbol if terminal.ascii else BRAILLE)
            case Band():
                ends = y(layer.low), y(layer.high)
                _draw_band(canvas, x(layer.x), *ends, symbol, f"faint-{layer.colour}", parity=index % 2)
            case Bars():
                _draw_bars(canvas, layer, x, y, symbol)
            case Rule():
                _draw_rule(canvas, layer, x, y, symbol, layer.colour)
            case Points() if layer.error is not None:
                _draw_error_bars(canvas, layer, x, y)
    lines = [(layer, symbol) for layer, symbol in layers if isinstance(layer, Line)]
    lines.sort(key=lambda pair: _DEPTH[pair[0].style])
    on_faint_curves = any(isinstance(layer, CurveSet) for layer in chart.layers)
    on_faint_curves |= any(line.style == "faint" for line, _ in lines)
    curves = _draw_lines(canvas, lines, x, y, terminal, on_faint_curves)
    for layer, symbol in layers:
        if isinstance(layer, Points) and layer.glyph in ("dot", "ring"):
            canvas.points(x(layer.x), y(layer.y), symbol, layer.colour)
    if ringed := ringed_dots(chart.layers):
        canvas.points(x(ringed.x), y(ringed.y), ringed_symbol(terminal), ringed.colour)
    for layer, symbol in layers:
        if isinstance(layer, Points) and layer.glyph in ("cross", "mark"):
            style = f"{layer.colour} bold" if layer.glyph == "mark" else layer.colour
            canvas.points(x(layer.x), y(layer.y), symbol, style)
    return [(line, segments) for (line, _), segments in zip(lines, curves, strict=True)]


def _draw_error_bars(canvas: Canvas, points: Points, x: CellAxis, y: CellAxis) -> None:
    """Draw the error bars that are longer than one cell."""
    low, high = map(x if points.horizontal else y, error_ends(points))
    if points.horizontal:
        bars = np.stack([low, y(points.y), high, y(points.y)])
    else:
        bars = np.stack([x(points.x), low, x(points.x), high])
    canvas.lines(bars[:, high - low > 1], "─" if points.horizontal else "│", points.colour)


def _draw_lines(
    canvas: Canvas,
    lines: Sequence[tuple[Line, str]],
    x: CellAxis,
    y: CellAxis,
    terminal: TerminalStyle,
    on_faint_curves: bool,
) -> list[Floats]:
    """Draw the curves, each given with its symbol, in order, and return the segments of each.

    If they lie `on_faint_curves`, the cells under the main curves are cleared first.
    """
    positions = [(x(line.x), y(line.y)) for line, _ in lines]
    curves = [
        clipped(segments_of(*thinned_curve(*position, resolution=0.5)), canvas.width, canvas.height)
        for position in positions
    ]
    main_style = "bold" if any(line.style == "bold" for line, _ in lines) else "solid"
    main = [segments for (line, _), segments in zip(lines, curves, strict=True) if line.style == main_style]
    to_clear = main if on_faint_curves else []
    for (line, symbol), position, segments in zip(lines, positions, curves, strict=True):
        stroke = symbol if terminal.ascii else BRAILLE
        if to_clear and line.style != "faint":  # or the faint dots would blur the main curves
            canvas.lines(np.hstack(to_clear), " ", "")
            to_clear = []
        if line.error is not None:
            at, low, high = (ends[:: 2 if canvas.width < NARROW_PLOT else 1] for ends in error_bars(line))
            segments = np.hstack([segments, np.stack([x(at), y(low), x(at), y(high)])])
        if line.style == "dashed":
            canvas.points(*points_along(segments, DASH_SPACING), stroke, line.colour)
        elif line.style == "bold" and not terminal.ascii:
            half_a_dot = np.array([[0], [0.125], [0], [0.125]])
            canvas.lines(np.hstack([segments - half_a_dot, segments + half_a_dot]), stroke, line_style(line))
        else:
            canvas.lines(segments, stroke, line_style(line))
        _draw_isolated_points(canvas, *position, symbol if terminal.ascii else "•", line.colour)

    named = [(line, symbol, curve) for (line, symbol), curve in zip(lines, curves, strict=True) if line.label]
    if terminal.ascii or terminal.shapes:
        for turn, (line, symbol, segments) in enumerate(named):
            shapes = points_along(segments, SHAPE_SPACING, offset=(2 * turn + 1) % SHAPE_SPACING)
            canvas.points(*shapes, symbol, line.colour)
    return curves


def _draw_isolated_points(canvas: Canvas, x: Floats, y: Floats, symbol: str, style: str) -> None:
    """Mark the points of a curve that have a gap on both sides, and so no segment."""
    is_finite = np.isfinite(x + y)
    if len(x) > 1 and is_finite.all():
        return
    is_drawn = np.concatenate([[False], is_finite, [False]])
    alone = is_drawn[1:-1] & ~is_drawn[:-2] & ~is_drawn[2:]
    canvas.points(x[alone], y[alone], symbol, style)


def _draw_region(canvas: Canvas, region: Region, x: CellAxis, y: CellAxis, fill: str, outline: str) -> None:
    """Fill every other column of a convex polygon with the symbol `fill`, and draw its `outline` symbol."""
    across, up = x(region.x), y(region.y)
    sides = segments_of(np.append(across, across[:1]), np.append(up, up[:1]))
    x0, y0, x1, y1 = sides[:, sides[0] != sides[2], None]
    if len(x0):
        columns = np.arange(0, canvas.width, 2) + 0.5
        along = (columns - x0) / (x1 - x0)
        crossings = np.where((along >= 0) & (along <= 1), y0 + along * (y1 - y0), np.nan)
        chords = np.stack([columns, np.fmin.reduce(crossings), columns, np.fmax.reduce(crossings)])
        canvas.lines(chords, fill, f"faint-{region.colour}")
    canvas.lines(sides, outline, region.colour)


def _draw_curve_set(canvas: Canvas, curves: CurveSet, x: CellAxis, y: CellAxis, symbol: str) -> None:
    """Draw the first curves of a set: more than one for every two rows would merge into a blot."""
    style = f"faint-{curves.colour}"
    most = curves.most or max(canvas.height // 2, MIN_FAINT_CURVES)
    across, up = np.broadcast_arrays(x(curves.x), y(curves.y[:most]))
    if not up.size:
        return
    if up.shape[1] == 1:
        canvas.points(across.ravel(), up.ravel(), symbol, style)
        return
    kept = thinned(up.shape[1], canvas.width) if up.shape[1] > 2 * canvas.width else slice(None)
    segments = segments_of(across[:, kept].T, up[:, kept].T)  # (4, points − 1, curves)
    canvas.lines(segments.transpose(0, 2, 1).reshape(4, -1), symbol, style)


def _draw_band(
    canvas: Canvas, x: Floats, low: Floats, high: Floats, symbol: str, style: str, parity: int
) -> None:
    """Dot the area between two curves, which are given in cells.

    Only the even (`parity` 0) or odd (1) columns are used, so that two bands can overlap.
    """
    order = np.argsort(x)
    order = order[np.isfinite(x[order])]
    if not len(order):
        return
    positions = x[order]
    columns = np.arange(parity, canvas.width, 2) + 0.5
    columns = columns[(columns > positions[0] - 1) & (columns < positions[-1] + 1)]
    bottoms = np.interp(columns, positions, low[order])
    tops = np.interp(columns, positions, high[order])
    canvas.lines(np.stack([columns, bottoms, columns, tops]), symbol, style)


def _draw_rule(canvas: Canvas, rule: Rule, x: CellAxis, y: CellAxis, symbol: str, style: str) -> None:
    if rule.axis == "x":
        (position,) = x([rule.value])
        ends = [position, 0, position, canvas.height]
    else:
        (position,) = y([rule.value])
        ends = [0, position, canvas.width, position]
    canvas.lines(np.array(ends, float)[:, None], symbol, style)


def _draw_bars(canvas: Canvas, bars: Bars, x: CellAxis, y: CellAxis, symbol: str) -> None:
    """Draw the bars, each a whole number of cells thick."""
    beside, along = (y, x) if bars.horizontal else (x, y)
    at = np.asarray(bars.at, float)
    middles = beside(at)
    thicknesses = abs(beside(at + bars.width / 2) - beside(at - bars.width / 2))
    starts, ends = map(along, bar_ends(bars))
    starts = np.nan_to_num(starts)  # a bar from 0 starts at the foot of a log axis
    feet, heads = np.clip(np.sort([starts, ends], axis=0), 0, along.cells)
    drawable = np.isfinite(middles + thicknesses + heads) & (np.asarray(bars.length, float) != 0)
    drawable &= (middles > -beside.cells) & (middles < 2 * beside.cells)

    # Bars that share their cells are merged, since plotext needs only their overall extent.
    extents: dict[range, tuple[float, float]] = {}
    for middle, size, foot, head in np.stack([middles, thicknesses, feet, heads])[:, drawable].T.tolist():
        cells = max(math.floor(size + 1e-6), 1)
        first = math.floor(middle - (cells - 1) / 2 + 1e-6)
        position = range(first, first + cells)
        lowest, highest = extents.get(position, (foot, head))
        extents[position] = min(foot, lowest), max(head, highest)

    blocks: dict[str, list[tuple[range, range]]] = defaultdict(list)  # the columns and rows, by symbol
    for position, (foot, head) in extents.items():
        for length, part in _bar_parts(foot, head, symbol, bars.horizontal):
            blocks[part].append((length, position) if bars.horizontal else (position, length))
    for part in sorted(blocks, key=lambda part: part == symbol):  # whole cells cover a neighbour's tip
        canvas.rectangles(blocks[part], part, bars.colour)


def _bar_parts(foot: float, head: float, symbol: str, horizontal: bool) -> list[tuple[range, str]]:
    """Return the ranges of cells along a bar from `foot` to `head`, each with its symbol.

    A solid bar ends in a partial block, to the nearest eighth of a cell below.
    """
    first = math.floor(foot)
    if symbol != "█":
        first = 0 if foot < 1 else round(foot)
        return [(range(first, max(round(head), 1)), symbol)]
    whole = math.floor(head)
    eighths = math.floor(8 * (head - whole))
    parts = [(range(first, whole), symbol)]
    # A stacked bar that ends in the cell where it starts must not cut into the bar beneath.
    if eighths and (whole > first or foot <= 0.5 or head - foot > 0.25):
        tips = "▏▎▍▌▋▊▉" if horizontal else "▁▂▃▄▅▆▇"
        parts.append((range(whole, whole + 1), tips[eighths - 1]))
    return parts
