"""An axis's range and round ticks, which the terminal and the figure files share."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from tui.charts.model import Axis, Bars, Chart, CurveSet, Layer, Line, Numbers, Points, Rule
from tui.formatting import superscript

HUGE = 1e150  # differences of anything smaller cannot overflow
DECADES = 16  # a log y axis goes no deeper: the rest is rounding


@dataclass(frozen=True)
class Scale:
    """`low` and `high` are logarithms on a log axis."""

    axis: Axis
    low: float
    high: float

    def fraction(self, values: Numbers) -> Floats:
        """How far along the axis each value is: 0 to 1 inside it, and NaN where it has no place."""
        along = (_straightened(self.axis, values) - self.low) / (self.high - self.low)
        return 1 - along if self.axis.reverse else along

    def value(self, fraction: float) -> float:
        along = self.low + (1 - fraction if self.axis.reverse else fraction) * (self.high - self.low)
        return float(self.axis.base**along if self.axis.log else along)

    def ticks(self, most: int) -> dict[float, str]:
        """Up to `most` round values with their labels."""
        if self.axis.names:
            return {float(i): name for i, name in enumerate(self.axis.names)}
        if not self.axis.log:
            return _round_ticks(self.low, self.high, most, self.axis.integer)
        base = self.axis.base
        if base == 10 and self.high - self.low <= 3:
            low, high = 10**self.low * (1 - 1e-9), 10**self.high * (1 + 1e-9)
            powers = range(math.floor(self.low), math.ceil(self.high) + 1)
            for digits in ((1, 2, 5), (1, 3)):
                values = [v for p in powers for d in digits if low <= (v := d * 10.0**p) <= high]
                if 3 <= len(values) <= most:
                    return {value: _decimal(value, value) for value in values}
        exponents = [round(power) for power in _round_ticks(self.low, self.high, most, True)]
        if len(exponents) < 2:
            return _round_ticks(base**self.low, base**self.high, most, self.axis.integer)
        if base == 10 and exponents[0] >= -3 and exponents[-1] <= 4:
            return {10.0**power: f"{10.0**power:g}" for power in exponents}
        return {float(base) ** power: f"{base}{superscript(power)}" if power else "1" for power in exponents}

    def on_rows(self, rows: int) -> tuple["Scale", dict[float, str]]:
        """The scale and its ticks for a terminal: stretched a little, if that puts every tick on a row."""
        most, span = min(rows // 2 + 1, 11), self.high - self.low
        for count in () if self.axis.log or self.axis.names else (most, most + 2, most // 2 + 1, rows):
            if len(ticks := list(self.ticks(count))) < 3:
                continue
            step = ticks[1] - ticks[0]
            if (between := int(step / span * (rows - 0.7))) < 2:
                continue
            # An outer row reaches half a unit past its middle, and may hold the data's ends.
            unit = step / between
            low = ticks[0] - math.ceil((ticks[0] - self.low) / unit - 0.3) * unit
            high = low + (rows - 1) * unit
            if self.high - 0.3 * unit <= high < low + span + min(3.2 * unit, span / 4) and len(ticks) <= 13:
                return replace(self, low=low, high=high), _multiples(low, high, step)
        return self, self.ticks(most)


def scales(chart: Chart) -> tuple[Scale, Scale]:
    return _scale(chart.x, chart, "x"), _scale(chart.y, chart, "y")


def _scale(axis: Axis, chart: Chart, side: str) -> Scale:
    if axis.names:
        return Scale(axis, -0.5, len(axis.names) - 0.5)
    parts = [_straightened(axis, part).ravel() for layer in chart.layers for part in _extent(layer, side)]
    values = np.concatenate([np.empty(0), *parts])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    # A limit that a log axis cannot show, such as 0, is left to the data.
    floor, top = _straightened(axis, [math.nan if end is None else end for end in (axis.low, axis.high)])
    high = float(top) if np.isfinite(top) else high
    low = float(floor) if np.isfinite(floor) else min(low, high)
    if axis.log and side == "y":
        low = max(low, high - DECADES)
    if high - low <= 1e-12 * max(abs(low), abs(high), 1e-100):
        pad = 1.0 if axis.log or axis.integer or abs(low) < 1e-100 else abs(low) / 2
        return Scale(axis, low if np.isfinite(floor) else low - pad, low + pad)
    return Scale(axis, low, high)


def _extent(layer: Layer, side: str) -> Iterator[Numbers]:
    match layer:
        case Line() | CurveSet():
            yield getattr(layer, side)
        case Points():
            yield getattr(layer, side)
            if side == "y" and layer.error is not None:
                yield from error_ends(layer)
        case Bars() if layer.horizontal == (side == "x"):
            yield from bar_ends(layer)
        case Bars():
            yield from (np.asarray(layer.at, float) + half * layer.width for half in (-0.5, 0.5))
        case Rule() if layer.axis == side:
            yield [layer.value]


def bar_ends(bars: Bars) -> tuple[Floats, Floats]:
    length = np.asarray(bars.length, float)
    start = np.zeros(len(length)) if bars.start is None else np.asarray(bars.start, float)
    with np.errstate(invalid="ignore"):
        return start, start + length


def error_ends(points: Points) -> tuple[Floats, Floats]:
    y, error = np.asarray(points.y, float), np.asarray(points.error, float)
    with np.errstate(invalid="ignore"):
        return y - error, y + error


def _straightened(axis: Axis, values: Numbers) -> Floats:
    array = np.asarray(values, float)
    array = np.where(np.isfinite(array), np.clip(array, -HUGE, HUGE), np.nan)
    return np.log(np.where(array > 0, array, np.nan)) / math.log(axis.base) if axis.log else array


def _round_ticks(low: float, high: float, most: int, whole: bool) -> dict[float, str]:
    """The multiples of the finest step of 1, 2 or 5 times a power of ten that gives no more than `most`."""
    power = math.floor(math.log10((high - low) / max(most, 1)))
    found: dict[float, str] = {}
    for digit in (1, 2, 5, 10, 20, 50):
        step = digit * 10.0 ** (max(power, 0) if whole else power)
        multiples = _multiples(low, high, step)
        if len(multiples) < 2 and found:
            break
        found = multiples
        if len(found) <= most:
            break
    return found


def _multiples(low: float, high: float, step: float) -> dict[float, str]:
    step = float(f"{step:.0e}")
    counts = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return {count * step: _decimal(count * step, step) for count in counts}


def _decimal(value: float, step: float) -> str:
    if value == 0:
        return "0"
    places = -math.floor(math.log10(step) + 1e-9)
    if 1e-4 <= abs(value) < 1e6:
        return f"{value:.{max(places, 0)}f}"
    mantissa, exponent = f"{value:.12e}".split("e")
    return f"{float(mantissa):.12g}e{int(exponent)}"
