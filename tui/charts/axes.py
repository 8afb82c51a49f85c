"""An axis's range, which the terminal and the figure files share."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.arrays import Floats
from tui.charts.model import Axis, Band, Bars, Chart, CurveSet, Layer, Line, Numbers, Points, Region, Rule
from tui.charts.thinning import thinned

HUGE = 1e100  # an axis that ends here cannot overflow, even when it is stretched to its ticks
MAX_DECADES = 16  # a log y axis goes no deeper: the rest is rounding
MAX_ERROR_BARS = 11  # on one curve; more would hide it

Side = Literal["x", "y"]


@dataclass(frozen=True)
class Scale:
    """An axis with its range. `low` and `high` are logarithms on a log axis."""

    axis: Axis
    low: float
    high: float

    @property
    def span(self) -> float:
        """The length of the range."""
        return self.high - self.low

    def fraction(self, values: Numbers) -> Floats:
        """How far along the axis each value is: 0 to 1 inside it, and NaN where it has no place."""
        along = (_coordinates(self.axis, values) - self.low) / self.span
        return 1 - along if self.axis.reverse else along

    def value(self, fraction: float) -> float:
        """The value that lies this far along the axis."""
        along = 1 - fraction if self.axis.reverse else fraction
        coordinate = self.low + along * self.span
        return float(self.axis.base**coordinate if self.axis.log else coordinate)


def scales(chart: Chart) -> tuple[Scale, Scale]:
    """The x and y ranges that hold the chart's data, within its axes' limits. Neither is ever empty."""
    return _scale(chart.x, chart, "x"), _scale(chart.y, chart, "y")


def bar_ends(bars: Bars) -> tuple[Floats, Floats]:
    """Where each bar starts and ends."""
    length = np.asarray(bars.length, float)
    start = np.zeros(len(length)) if bars.start is None else np.asarray(bars.start, float)
    with np.errstate(invalid="ignore"):
        return start, start + length


def error_ends(points: Points) -> tuple[Floats, Floats]:
    """The two ends of each error bar."""
    middle = np.asarray(points.x if points.horizontal else points.y, float)
    error = np.asarray(points.error, float)
    with np.errstate(invalid="ignore"):
        return middle - error, middle + error


def error_bars(line: Line) -> tuple[Floats, Floats, Floats]:
    """The x, the bottom and the top of each error bar that is drawn on a curve."""
    if line.error is None:
        return np.empty(0), np.empty(0), np.empty(0)
    kept = thinned(len(line.x), MAX_ERROR_BARS)
    x, y, error = (np.asarray(values, float)[kept] for values in (line.x, line.y, line.error))
    with np.errstate(invalid="ignore"):
        return x, y - error, y + error


def _scale(axis: Axis, chart: Chart, side: Side) -> Scale:
    if axis.names:
        return Scale(replace(axis, log=False), -0.5, len(axis.names) - 0.5)
    parts = [np.asarray(part, float).ravel() for layer in chart.layers for part in _extent(layer, side)]
    values = _coordinates(axis, np.concatenate([np.empty(0), *parts]))
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    # A limit that a log axis cannot show, such as 0, is left to the data.
    floor, top = _coordinates(axis, [math.nan if end is None else end for end in (axis.low, axis.high)])
    high = float(top) if np.isfinite(top) else high
    low = float(floor) if np.isfinite(floor) else min(low, high)
    if axis.log and side == "y":
        low = max(low, high - MAX_DECADES)
    if high - low <= 1e-12 * max(abs(low), abs(high), 1.0 if axis.log else 1e-100):
        whole_unit = axis.log or (axis.integer and abs(low) < 1e9) or abs(low) < 1e-100
        margin = 1.0 if whole_unit else abs(low) / 2
        return Scale(axis, low if np.isfinite(floor) else low - margin, low + margin)
    return Scale(axis, low, high)


def _extent(layer: Layer, side: Side) -> Iterator[Numbers]:
    """The values that the axis on this side must hold."""
    match layer:
        case Line() if side == "y" and layer.error is not None:
            _, low, high = error_bars(layer)
            yield from (layer.y, low, high)
        case Line() | CurveSet() | Region():
            yield getattr(layer, side)
        case Band():
            yield from (layer.x,) if side == "x" else (layer.low, layer.high)
        case Points():
            yield getattr(layer, side)
            if layer.horizontal == (side == "x") and layer.error is not None:
                yield from error_ends(layer)
        case Bars() if layer.horizontal == (side == "x"):
            yield from bar_ends(layer)
        case Bars():
            yield from (np.asarray(layer.at, float) + half * layer.width for half in (-0.5, 0.5))
        case Rule() if layer.axis == side:
            yield [layer.value]


def _coordinates(axis: Axis, values: Numbers) -> Floats:
    """The values, or on a log axis their logarithms; NaN for those that have no place."""
    array = np.asarray(values, float)
    if not abs(array).max(initial=0) <= HUGE:  # which is also so if there is a NaN
        array = np.where(np.isfinite(array), np.clip(array, -HUGE, HUGE), np.nan)
    if not axis.log:
        return array
    return np.log(np.where(array > 0, np.maximum(array, 1 / HUGE), np.nan)) / math.log(axis.base)
