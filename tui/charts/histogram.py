"""Choose round bins for a histogram of numbers that people typed, a few of which may be absurd."""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints

MAX_BINS = 24
ABSURD = 1e100  # no axis reaches this far, however many values do
BULK = 0.8  # the share of the values that decides the range


@dataclass(frozen=True)
class Bins:
    """Describe bins of equal `width`, centred on the multiples of that width from `first` to `last`."""

    width: float
    first: int
    last: int

    @property
    def centres(self) -> Floats:
        """Return the centre of each bin."""
        return self.width * (float(self.first) + np.arange(self.last - self.first + 1))

    @property
    def low(self) -> float:
        """Return the lower edge of the first bin."""
        return self.width * (self.first - 0.5)

    @property
    def high(self) -> float:
        """Return the upper edge of the last bin."""
        return self.width * (self.last + 0.5)

    def counts(self, values: Floats) -> Ints:
        """Return the number of values in each bin. Values outside all the bins are not counted."""
        inside = values[(values >= self.low) & (values <= self.high)]
        size = self.last - self.first + 1
        bins = np.floor(inside / self.width + 0.5) - self.first
        return np.bincount(np.clip(bins, 0, size - 1).astype(int), minlength=size)


def bins_for(values: Floats, include: float | None = None) -> Bins:
    """Return bins that cover `include` and all the values but outliers, with an empty bin at each end.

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
    """Return the values that are smaller than ABSURD and near their median.

    Near means within 4 times the distance that holds the BULK of the values, or within twice the median's
    size if that is more. If both are 0, it means within 10.
    """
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
