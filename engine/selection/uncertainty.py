"""Standard errors of test errors, and of their differences."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.selection.leave_one_out import row_blocks

TIE_ERRORS = 2  # a difference of up to this many standard errors is a tie
ROUNDING = 1e-9  # an error below this share of the target's `unit_of` is none


@dataclass(frozen=True)
class Estimate:
    """A figure with its standard error, which is NaN if too little data gives none."""

    value: float
    error: float

    @property
    def is_clear(self) -> bool:
        """Whether it is further from 0 than chance explains."""
        return abs(self.value) > TIE_ERRORS * self.error

    @property
    def is_tie(self) -> bool:
        """Whether it is a finite figure that cannot be told from 0."""
        return bool(np.isfinite(self.value)) and not self.is_clear

    @property
    def largest_size(self) -> float:
        """The size of the furthest value from 0 that it is tied with."""
        return abs(self.value) + TIE_ERRORS * self.error

    def scaled(self, factor: float) -> "Estimate":
        """The same in other units."""
        return Estimate(factor * self.value, abs(factor) * self.error)


UNKNOWN = Estimate(np.nan, np.nan)


def held_out_errors(predict: Callable[[slice], Floats], Y: Floats, fits: int) -> tuple[Floats, Floats]:
    """The RMSE of several fits on rows that they have not seen, and its standard error: each (fits, targets).

    `predict` gives the predictions (rows, fits, targets) at a block of the rows of Y (m, targets).
    """
    m, targets = Y.shape
    if m == 0:
        return np.full((fits, targets), np.nan), np.full((fits, targets), np.nan)
    unit = unit_of(Y)
    total = np.zeros((fits, targets))
    total_of_squares = np.zeros((fits, targets))
    for rows in row_blocks(m, total.size):
        squares = predict(rows) - Y[rows, None, :]
        squares /= unit
        squares *= squares
        total += squares.sum(axis=0)
        total_of_squares += np.einsum("imt,imt->mt", squares, squares)
    mse = total / m
    variance = np.maximum(total_of_squares - total * mse, 0) / (m - 1 if m > 1 else np.nan)
    return unit * np.sqrt(mse), unit * _error_of_root(mse, np.sqrt(variance / m))


def unit_of(Y: Floats) -> Floats:
    """A size for each column of Y (m, targets), in which the fourth powers of misses do not overflow."""
    largest = abs(Y).max(axis=0)
    return np.where(largest > 0, largest, 1.0)


def rmse(squares: Floats) -> Estimate:
    """The RMSE from the squared misses (fits, m) of one or more equivalent fits, at the same m rows."""
    mse = _mean(squares)
    return Estimate(
        float(np.sqrt(mse.value)), float(_error_of_root(np.array(mse.value), np.array(mse.error)))
    )


def paired_gap(squares: Floats, other: Floats) -> Estimate:
    """How far the `rmse` of `squares` (fits, m) is above that of `other` (1, m), on the same rows.

    A row that is hard for both cancels out, so this is far more certain than either RMSE.
    """
    gap = _mean(squares - other)
    # a − b = (a² − b²)/(a + b)
    both = float(np.sqrt(squares.mean()) + np.sqrt(other.mean()))
    return Estimate(gap.value / both, gap.error / both) if both != 0 else Estimate(0.0, 0.0)


def mean_over_splits(values: Floats, test_rows: int, train_rows: int) -> Estimate:
    """The mean of a figure from R ≥ 2 random splits of the same rows.

    The splits overlap, so its variance is that between them times 1/R + test rows/training rows, and not
    times 1/R (Nadeau and Bengio, 2003).
    """
    factor = 1 / len(values) + test_rows / train_rows
    return Estimate(float(values.mean()), float(values.std(ddof=1) * np.sqrt(factor)))


def false_difference_rate(splits: int) -> float:
    """How often two equal models are called different, over this many splits.

    The standard error is itself estimated from them, so the ratio follows Student's t.
    """
    from scipy.special import stdtr

    return float(2 * stdtr(splits - 1, -TIE_ERRORS))


def _mean(values: Floats) -> Estimate:
    """The mean of `values` (fits, m), in which both the rows and the fits are random draws."""
    fits, m = values.shape
    variance = values.mean(axis=0).var(ddof=1) / m if m > 1 else np.nan
    if fits > 1:
        variance += values.mean(axis=1).var(ddof=1) / fits
    return Estimate(float(values.mean()), float(np.sqrt(variance)))


def _error_of_root(value: Floats, error: Floats) -> Floats:
    """The standard error of √value, by the delta method."""
    return np.asarray(error / (2 * np.sqrt(np.where(value > 0, value, 1))))
