"""Standard errors of test errors, and of their differences."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.selection.resampling import row_blocks

TIE_STANDARD_ERRORS = 2  # a difference of up to this many standard errors is a tie
FEW_ROWS = 6  # an error that rests on no more test rows than this has no standard error to speak of
ROUNDING = 1e-9  # an error below this share of the target's `target_scale` is none


@dataclass(frozen=True)
class Estimate:
    """A figure with its standard error, which is NaN if too little data gives none."""

    value: float
    error: float

    @property
    def is_significant(self) -> bool:
        """Whether it is further from 0 than chance explains."""
        return abs(self.value) > TIE_STANDARD_ERRORS * self.error

    @property
    def is_tie(self) -> bool:
        """Whether it is a finite figure that cannot be told from 0."""
        return bool(np.isfinite(self.value)) and not self.is_significant

    @property
    def magnitude_bound(self) -> float:
        """The size of the furthest value from 0 that it is tied with."""
        return abs(self.value) + TIE_STANDARD_ERRORS * self.error

    def scaled(self, factor: float) -> "Estimate":
        """The same in other units."""
        return Estimate(factor * self.value, abs(factor) * self.error)


UNKNOWN = Estimate(np.nan, np.nan)


def rmse_with_se(predict: Callable[[slice], Floats], Y: Floats, fits: int) -> tuple[Floats, Floats]:
    """The RMSE of several fits on rows that they have not seen, and its standard error: each (fits, targets).

    `predict` gives the predictions (rows, fits, targets) at a block of the rows of Y (m, targets).
    """
    m, targets = Y.shape
    if m == 0:
        return np.full((fits, targets), np.nan), np.full((fits, targets), np.nan)
    unit = target_scale(Y)
    total = np.zeros((fits, targets))
    total_of_squares = np.zeros((fits, targets))
    for rows in row_blocks(m, total.size):
        squares = predict(rows) - Y[rows, None, :]
        squares /= unit
        squares *= squares
        total += np.einsum("imt->mt", squares)
        total_of_squares += np.einsum("imt,imt->mt", squares, squares)
    mse = total / m
    variance = np.maximum(total_of_squares - total * mse, 0) / (m - 1 if m > 1 else np.nan)
    return unit * np.sqrt(mse), unit * _error_of_root(mse, np.sqrt(variance / m))


def target_scale(Y: Floats) -> Floats:
    """A size for each column of Y (m, targets), in which the fourth powers of misses do not overflow."""
    largest = abs(Y).max(axis=0)
    return np.where(largest > 0, largest, 1.0)


def rmse(squares: Floats, clusters: Ints | None = None) -> Estimate:
    """Return the RMSE from the squared misses (fits, m) of one or more equivalent fits, at the same m rows.

    Here and below, `clusters` (m,) labels the rows that are not independent of each other.
    """
    mse = mean_of_rows(squares, clusters)
    return Estimate(
        float(np.sqrt(mse.value)), float(_error_of_root(np.array(mse.value), np.array(mse.error)))
    )


def is_dominated_by_outliers(rmse: float, standard_error: float, rows: int) -> bool:
    """Return whether a few of the test rows carry most of an RMSE, so that its standard error means little.

    The squared misses s count as (Σs)²/Σs² equal ones. That is a third of the rows for Gaussian noise, and
    it follows from the RMSE and its standard error over independent rows.
    """
    if not 0 < rmse < np.inf or not standard_error > 0:
        return False
    effective_rows = rows / (1 + (rows - 1) * (2 * standard_error / rmse) ** 2)
    return bool(effective_rows < np.clip(rows / 8, 1.5, FEW_ROWS))


def paired_gap(squares: Floats, other: Floats, clusters: Ints | None = None) -> Estimate:
    """Return how far the `rmse` of `squares` (fits, m) is above that of `other` (1, m), on the same rows.

    A row that is hard for both cancels out, so this is far more certain than either RMSE.
    """
    gap = mean_of_rows(squares - other, clusters)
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

    return float(2 * stdtr(splits - 1, -TIE_STANDARD_ERRORS))


def erratic_ratio(splits: int) -> float:
    """Return how many times another's a model's standard error must be, for the model to count as erratic.

    It is 2, or more where a few splits would give that ratio by chance over once in a hundred times.
    """
    if splits == 1:
        return 2.0
    from scipy.special import fdtri

    return max(2.0, float(np.sqrt(fdtri(splits - 1, splits - 1, 0.99))))


def mean_of_rows(values: Floats, clusters: Ints | None = None) -> Estimate:
    """Return the mean of `values` (fits, m), in which both the rows and the fits are random draws."""
    fits, m = values.shape
    by_row = values.mean(axis=0)
    variance = by_row.var(ddof=1) / m if m > 1 else np.nan
    if clusters is not None:
        count = np.count_nonzero(np.bincount(clusters))
        totals = np.bincount(clusters, by_row - by_row.mean())
        # From few clusters this estimate is itself noisy, so it may only raise the variance.
        variance = np.maximum(variance, totals @ totals / m**2 * count / (count - 1)) if count > 1 else np.nan
    if fits > 1:
        variance += values.mean(axis=1).var(ddof=1) / fits
    return Estimate(float(values.mean()), float(np.sqrt(variance)))


def _error_of_root(value: Floats, error: Floats) -> Floats:
    """The standard error of √value, by the delta method."""
    return np.asarray(error / (2 * np.sqrt(np.where(value > 0, value, 1))))
