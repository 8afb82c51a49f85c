"""Choose the range and the round ticks of each axis, for both the terminal and figure files."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal, TypeVar

import numpy as np

from engine.arrays import Floats
from tui.charts.geometry import thinned
from tui.charts.model import Axis, Band, Bars, Chart, CurveSet, Layer, Line, Numbers, Points, Region, Rule
from tui.formatting import superscript

HUGE = 1e100  # an axis that ends here cannot overflow, even when it is stretched to its ticks
MAX_DECADES = 16  # a log y axis goes no deeper: the rest is rounding
MAX_ERROR_BARS = 11  # on one curve; more would hide it

Side = Literal["x", "y"]
_Fraction = TypeVar("_Fraction", float, Floats)
Ticks = dict[float, str]  # each value's label

MAX_TICKS = 11
ENOUGH_TICKS = 5
OVERHANG = 0.24  # of a cell: how far data may reach past the middle of the first or last one


@dataclass(frozen=True)
class Scale:
    """Hold an axis and its range. `low` and `high` are logarithms on a log axis."""

    axis: Axis
    low: float
    high: float

    @property
    def span(self) -> float:
        """Return the length of the range."""
        return self.high - self.low

    def fraction(self, values: Numbers) -> Floats:
        """Return how far along the axis each value is: 0 to 1 inside the range, and NaN if it cannot be
        drawn.
        """
        along = (_coordinates(self.axis, values) - self.low) / self.span
        return 1 - along if self.axis.reverse else along

    def value(self, fraction: _Fraction) -> _Fraction:
        """Return the value, or values, at this fraction of the way along the axis."""
        coordinate = self.low + (1 - fraction if self.axis.reverse else fraction) * self.span
        return float(self.axis.base) ** coordinate if self.axis.log else coordinate


def scales(chart: Chart) -> tuple[Scale, Scale]:
    """Return the x and y scales that hold the chart's data within its axes' limits. Neither range is
    empty.
    """
    return _fit_scale(chart.x, chart, "x"), _fit_scale(chart.y, chart, "y")


def bar_ends(bars: Bars) -> tuple[Floats, Floats]:
    """Return the start and the end of each bar."""
    length = np.asarray(bars.length, float)
    start = np.zeros(len(length)) if bars.start is None else np.asarray(bars.start, float)
    with np.errstate(invalid="ignore"):
        return start, start + length


def error_ends(points: Points) -> tuple[Floats, Floats]:
    """Return the lower and the upper end of each point's error bar."""
    middle = np.asarray(points.x if points.horizontal else points.y, float)
    error = np.asarray(points.error, float)
    with np.errstate(invalid="ignore"):
        return middle - error, middle + error


def error_bars(line: Line) -> tuple[Floats, Floats, Floats]:
    """Return the x, the bottom and the top of a curve's error bars: at most MAX_ERROR_BARS, evenly spread."""
    if line.error is None:
        return np.empty(0), np.empty(0), np.empty(0)
    kept = thinned(len(line.x), MAX_ERROR_BARS)
    x, y, error = (np.asarray(values, float)[kept] for values in (line.x, line.y, line.error))
    with np.errstate(invalid="ignore"):
        return x, y - error, y + error


def _fit_scale(axis: Axis, chart: Chart, side: Side) -> Scale:
    """Return the scale of the chart's `side` axis, widened if the data has only one value."""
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
    """Yield arrays of the layer's values that the axis on this side must cover."""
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
    """Return the values, or on a log axis their logarithms, with NaN for any that cannot be drawn."""
    array = np.asarray(values, float)
    if not abs(array).max(initial=0) <= HUGE:  # which is also so if there is a NaN
        array = np.where(np.isfinite(array), np.clip(array, -HUGE, HUGE), np.nan)
    if not axis.log:
        return array
    return np.log(np.where(array > 0, np.maximum(array, 1 / HUGE), np.nan)) / math.log(axis.base)


@dataclass(frozen=True)
class _TickSeries:
    """Describe ticks at `origin` plus each multiple of `step`. Both are logarithms on a log axis."""

    origin: float
    step: float
    tick: Callable[[int], tuple[float, str]]  # the value and label at a multiple
    penalty: float = 0.0  # the share of the axis that is worth leaving empty to avoid these ticks

    def multiples(self, scale: Scale) -> range:
        """Return the multiples of the step that lie in the scale's range."""
        first = math.ceil((scale.low - self.origin) / self.step - 1e-6)
        last = math.floor((scale.high - self.origin) / self.step + 1e-6)
        return range(first, last + 1)

    def ticks(self, scale: Scale) -> Ticks:
        """Return the ticks in the scale's range, and on an integer axis only the whole numbers."""
        ticks = dict(map(self.tick, self.multiples(scale)))
        return {value: label for value, label in ticks.items() if value % 1 == 0 or not scale.axis.integer}


def round_ticks(scale: Scale, most: int) -> Ticks:
    """Return up to `most` round ticks in the scale's range, or a tick for each of its categories."""
    if scale.axis.names:
        return {float(index): name for index, name in enumerate(scale.axis.names)}
    fitting = [series for series in _candidate_ticks(scale) if 2 <= len(series.multiples(scale)) <= most]
    if fitting:
        best = max(fitting, key=lambda series: (not series.penalty, len(series.multiples(scale))))
        return best.ticks(scale)
    if scale.axis.log:  # too short for two ticks in a round ratio, and so nearly linear
        low, high = sorted((scale.value(0), scale.value(1)))
        return round_ticks(Scale(replace(scale.axis, log=False), low, high), most)
    return {}


def ticks_on_cells(scale: Scale, cells: int, spacing: Callable[[Ticks], int]) -> tuple[Scale, Ticks]:
    """Return the scale, stretched until its ticks are a whole number of cells apart, and those ticks.

    The axis is `cells` long, and the new range runs from the middle of the first cell to that of the last.
    `spacing` returns how many cells apart some ticks must be for their labels to fit.
    """
    if scale.axis.names:
        return _categories_on_cells(scale, cells), round_ticks(scale, 0)
    return _numbers_on_cells(replace(scale, axis=replace(scale.axis, names=())), cells, spacing)


@lru_cache(maxsize=16)  # most key presses leave at least one axis as it was
def _numbers_on_cells(scale: Scale, cells: int, spacing: Callable[[Ticks], int]) -> tuple[Scale, Ticks]:
    """Return the result of `ticks_on_cells` for an axis of numbers."""
    options = []
    for series in _candidate_ticks(scale):
        if series.step > 2 * scale.span:
            break
        stretched, apart = _stretched(scale, series, cells)
        if apart < 2 or not 2 <= len(series.multiples(stretched)) <= MAX_TICKS:
            continue
        ticks = series.ticks(stretched)
        filled = min(scale.span / stretched.span, 1)
        if len(ticks) >= 2 and apart >= spacing(ticks) and filled > 0.6:
            scarcity = 0.07 * max(ENOUGH_TICKS - len(ticks), 0) ** 1.5
            options.append((round(filled - scarcity - series.penalty, 9), stretched, ticks))
    if options:
        _, stretched, ticks = max(options, key=lambda option: option[0])
        return stretched, ticks
    most = cells // spacing(round_ticks(scale, ENOUGH_TICKS))
    return scale, round_ticks(scale, min(most, ENOUGH_TICKS + 1))


def _stretched(scale: Scale, series: _TickSeries, cells: int) -> tuple[Scale, int]:
    """Return the shortest scale that contains `scale` and puts each tick in the middle of a cell.

    The second result is the number of cells from tick to tick, or 0 if there is no such scale.
    """
    most_apart = math.floor(series.step / scale.span * (cells - 1 + 2 * OVERHANG))
    for apart in range(most_apart, 0, -1):
        per_cell = series.step / apart
        low = series.origin + math.floor((scale.low - series.origin) / per_cell + OVERHANG) * per_cell
        high = low + (cells - 1) * per_cell
        if high > low and high + OVERHANG * per_cell >= scale.high:
            return replace(scale, low=low, high=high), apart
    return scale, 0


def _categories_on_cells(scale: Scale, cells: int) -> Scale:
    """Return a scale that gives each category equally many cells, with its tick in the middle cell."""
    count = len(scale.axis.names)
    each = cells // count
    if each == 0 or cells == 1:
        return replace(scale, low=-0.01, high=count - 0.99)
    low = -((cells - count * each) // 2 + (each - 1) // 2) / each
    return replace(scale, low=low, high=low + (cells - 1) / each)


def _candidate_ticks(scale: Scale) -> list[_TickSeries]:
    """Return the series of ticks that could suit the scale, the finest first."""
    if not scale.axis.log:
        power = math.floor(math.log10(scale.span))
        steps = [float(f"{digits}e{p}") for p in range(power - 1, power + 1) for digits in (1, 2, 2.5, 5)]
        return [_multiples_of(step) for step in steps if step % 1 == 0 or not scale.axis.integer]
    powers = [_powers_of(scale, step) for step in (1, 2, 3, 4, 5, 10, 20, 50, 100, 200)]
    if scale.axis.base == 10 and scale.span < 2:
        return [*_doublings(scale), *powers]
    return powers


def _multiples_of(step: float) -> _TickSeries:
    """Return ticks at the multiples of `step`, for a linear axis."""
    is_quarter = f"{step:e}".startswith("2.5")
    places = max(int(is_quarter) - math.floor(math.log10(step) + 1e-9), 0)

    def tick(multiple: int) -> tuple[float, str]:
        return multiple * step, _decimal(multiple * step, places)

    return _TickSeries(0.0, step, tick, penalty=0.04 if is_quarter else 0.0)


def _powers_of(scale: Scale, step: int) -> _TickSeries:
    """Return ticks at every `step`-th power of a log axis's base."""
    base = scale.axis.base
    written_out = base == 10 and scale.low > -4 and scale.high < 5

    def tick(multiple: int) -> tuple[float, str]:
        exponent = multiple * step
        value = float(base) ** exponent
        return value, _decimal(value) if written_out or exponent == 0 else f"{base}{superscript(exponent)}"

    return _TickSeries(0.0, step, tick, penalty=0.1 if step in (3, 4) else 0.0)


def _doublings(scale: Scale) -> list[_TickSeries]:
    """Return series such as 50, 100, 200, 400, for a log axis that spans less than two decades."""

    def series(first: float, ratio: float) -> _TickSeries:
        def tick(multiple: int) -> tuple[float, str]:
            return first * ratio**multiple, _decimal(first * ratio**multiple)

        return _TickSeries(math.log10(first), math.log10(ratio), tick, penalty=0.0 if ratio == 2 else 0.1)

    # From a quarter of a power of ten to 64 times it, every doubling has at most two digits.
    power_of_ten = float(f"1e{math.floor(scale.low + math.log10(7))}")
    return [series(power_of_ten, 2.0), series(power_of_ten, 4.0), series(2 * power_of_ten, 4.0)]


def _decimal(value: float, places: int | None = None) -> str:
    """Format a tick's value with this many decimal `places`, or by default with as many as it needs."""
    if value == 0:
        return "0"
    if 1e-4 <= abs(value) < 1e6:
        return f"{value:.12g}" if places is None else f"{value:.{places}f}"
    mantissa, exponent = f"{value:.13e}".split("e")
    return f"{float(mantissa):.14g}e{int(exponent)}"
