"""Round bins for a histogram of numbers that people typed, of which a few may be absurd."""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints

MAX_BINS = 24
ABSURD = 1e100  # no axis reaches this far, however many values do
BULK = 0.8  # the share of the values that decides the range


@dataclass(frozen=True)
class Bins:
    """Bins of one width, each centred on a multiple of it: from `first` widths to `last`."""

    width: float
    first: int
    last: int

    @property
    def centres(self) -> Floats:
        """The middle of each bin."""
        return self.width * (float(self.first) + np.arange(self.last - self.first + 1))

    @property
    def low(self) -> float:
        """Where the first bin starts."""
        return self.width * (self.first - 0.5)

    @property
    def high(self) -> float:
        """Where the last bin ends."""
        return self.width * (self.last + 0.5)

    def counts(self, values: Floats) -> Ints:
        """How many of the values each bin holds."""
        inside = values[(values >= self.low) & (values <= self.high)]
        size = self.last - self.first + 1
        places = np.floor(inside / self.width + 0.5) - self.first
        return np.bincount(np.clip(places, 0, size - 1).astype(int), minlength=size)


def bins_for(values: Floats, include: float | None = None) -> Bins:
    """Bins for all the values but those far from the rest, and for `include`. One is empty at each end.

    >>> bins = bins_for(np.array([3, 4, 4, 1e300]))
    >>> bins.centres.tolist(), bins.counts(np.array([3, 4, 4, 1e300])).tolist()
    ([2.0, 3.0, 4.0, 5.0], [0, 1, 2, 0])
    """
    kept = _without_outliers(values)
    if include is not None:
        kept = np.append(kept, include)
    if not len(kept):
        return Bins(1.0, -1, 1)
    size = float(abs(kept).max())
    # Values that agree to many digits share a bin, so that the axis can still be read.
    span = max(float(np.ptp(kept)), 0.01 * size, 1 / ABSURD) if size else 1.0
    least = span / (MAX_BINS - 3)
    power = 10.0 ** math.floor(math.log10(least))
    width = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
    if np.all(kept == np.round(kept)):
        width = max(width, 1.0)
    return Bins(width, round(kept.min() / width) - 1, round(kept.max() / width) + 1)


def _without_outliers(values: Floats) -> Floats:
    values = values[abs(values) < ABSURD]
    if len(values) < 2:
        return values
    # A median that is one of the values: halfway to an absurd one is absurd too.
    middle = np.sort(values)[(len(values) - 1) // 2 : len(values) // 2 + 1]
    centre = middle[np.argmin(abs(middle))]
    distances = abs(values - centre)
    bulk = min(math.ceil(BULK * len(values)), len(values) - 1)
    reach = max(4 * np.sort(distances)[bulk - 1], 2 * abs(centre)) or 10
    return np.asarray(values[distances <= reach])
