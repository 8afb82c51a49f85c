"""The inside of a plot: each kind of layer as terminal cells."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats
from tui.charts import raster
from tui.charts.axes import Scale, bar_ends, error_ends
from tui.charts.canvas import Canvas, TerminalStyle
from tui.charts.model import Bars, Chart, CurveSet, Line, Numbers, Points, Rule

MANY_POINTS = 120  # up to this many small points get four dots of braille each, and more get one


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


def draw_layers(chart: Chart, chars: Sequence[str], plane: Plane, look: TerminalStyle) -> Canvas:
    """Guides and crowds at the back, then the curves, then single points."""
    inside = Canvas(plane.width, plane.height)
    if chart.cursor is not None:
        _rule(inside, Rule("", "x", chart.cursor), "|" if look.ascii else "│", "cursor", plane)
    layers = list(zip(chart.layers, chars, strict=True))
    for layer, char in layers:
        match layer:
            case CurveSet():
                pieces = raster.segments(plane.across(layer.x), plane.up(layer.y))
                lit = raster.traced(pieces, inside) if pieces.size else _dots(inside, layer, plane)
                raster.stamp(inside, raster.airy(lit), f"faint-{layer.colour}", char)
            case Bars():
                _bars(inside, layer, char, plane)
            case Rule():
                _rule(inside, layer, char, layer.colour, plane)
            case Points() if layer.error is not None:
                x, (low, high) = plane.across(layer.x), map(plane.up, error_ends(layer))
                tall = np.stack([x, low, x, high])[:, high - low > 1]
                raster.stamp(inside, raster.traced(tall, inside), layer.colour, "|" if look.ascii else "│")
    curves = [(layer, char) for layer, char in layers if isinstance(layer, Line)]
    _curves(inside, curves, plane, look)
    for layer, char in layers:
        if isinstance(layer, Points):
            lit = _dots(inside, layer, plane)
            if char == "•" and len(layer.x) <= MANY_POINTS:
                lit = raster.thickened(lit)
            raster.stamp(inside, lit, layer.colour + " bold" * (layer.glyph == "mark"), char.replace("•", ""))
    return inside


def _dots(inside: Canvas, layer: Line | Points | CurveSet, plane: Plane) -> Bools:
    x, y = np.broadcast_arrays(plane.across(layer.x), plane.up(layer.y))
    return raster.dots(x, y, inside)


def _curves(inside: Canvas, curves: Sequence[tuple[Line, str]], plane: Plane, look: TerminalStyle) -> None:
    drawn = np.zeros((4 * plane.height, 2 * plane.width), bool)
    beads = []
    for index, (line, char) in enumerate(curves):
        x, y = raster.thinned(plane.across(line.x), plane.up(line.y))
        if np.isfinite(x + y).sum() == 1:
            beads.append((raster.dots(x, y, inside), line.colour, char or "•"))
        x, y = raster.sampled(raster.clipped(raster.segments(x, y), plane.width, plane.height))
        if char and not look.ascii:
            # The curve's shape every so often, at other columns than its neighbours'.
            columns, first = np.unique(x.astype(int), return_index=True)
            chosen = first[columns % 11 == (2 * index + 1) % 11]
            beads.append((raster.dots(x[chosen], y[chosen], inside), line.colour, char))
        if line.style == "dashed":
            x, y = raster.spaced(x, y)
        elif line.style == "bold" and not look.ascii:  # twice, half a dot below and above
            x, y = np.tile(x, 2), np.clip(np.concatenate([y - 0.125, y + 0.125]), 0, plane.height)
        lit = raster.dots(x, y, inside)
        # A cell has one colour. It keeps an earlier curve's dots where they touch this one's; where they
        # do not, a thin curve leaves it every other column, so that neither vanishes.
        near = raster.thickened(lit)
        own = lit & ~raster.alternate_cells(drawn & ~near) if line.style == "solid" else lit
        style = line.colour + " bold" * (line.style == "bold")
        raster.stamp(inside, own, style, char * look.ascii, lit | (drawn & near))
        if line.style != "dashed":
            drawn |= lit
    for bead in beads:
        raster.stamp(inside, *bead)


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
        chars[low:high, across], styles[low:high, across] = char, bars.colour
        if char == "█" and low <= high < len(chars) and (eighths := int(8 * (head - high))):
            tip = chars[high, across] != char
            chars[high, across][tip], styles[high, across][tip] = tips[eighths], bars.colour
