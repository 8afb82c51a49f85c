"""Compute standard errors for test errors, and for their differences."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.selection.resampling import row_blocks

TIE_STANDARD_ERRORS = 2  # a difference of up to this many standard errors is a tie
FEW_ROWS = 6  # a standard error means little if the effective number of test rows is below this
ROUNDING = 1e-9  # an error below this share of the `target_scale` counts as 0


@dataclass(frozen=True)
class Estimate:
    """Hold a value with its standard error `error`, which is NaN if there is too little data."""

    value: float
    error: float

    @property
    def is_significant(self) -> bool:
        """Return whether the value is more than two standard errors from 0."""
        return abs(self.value) > TIE_STANDARD_ERRORS * self.error

    @property
    def is_tie(self) -> bool:
        """Return whether the value is finite, and not significantly different from 0."""
        return bool(np.isfinite(self.value)) and not self.is_significant

    @property
    def magnitude_bound(self) -> float:
        """Return |value| plus two standard errors, which is the largest plausible magnitude."""
        return abs(self.value) + TIE_STANDARD_ERRORS * self.error

    def scaled(self, factor: float) -> "Estimate":
        """Return the estimate multiplied by `factor`."""
        return Estimate(factor * self.value, abs(factor) * self.error)


UNKNOWN = Estimate(np.nan, np.nan)


def rmse_with_se(predict: Callable[[slice], Floats], Y: Floats, fits: int) -> tuple[Floats, Floats]:
    """Return the RMSE of several fits on the rows of Y (m, targets), and its standard error.

    Both are (fits, targets), and NaN if m is 0. `predict` gives the predictions (rows, fits, targets) at a
    slice of the rows.
    """
    m, targets = Y.shape
    if m == 0:
        return np.full((fits, targets), np.nan), np.full((fits, targets), np.nan)
    scale = target_scale(Y)
    total = np.zeros((fits, targets))
    total_of_squares = np.zeros((fits, targets))
    for rows in row_blocks(m, total.size):
        squares = predict(rows) - Y[rows, None, :]
        squares /= scale
        squares *= squares
        total += np.einsum("imt->mt", squares)
        total_of_squares += np.einsum("imt,imt->mt", squares, squares)
    mse = total / m
    variance = np.maximum(total_of_squares - total * mse, 0) / (m - 1 if m > 1 else np.nan)
    return scale * np.sqrt(mse), scale * _error_of_root(mse, np.sqrt(variance / m))


def target_scale(Y: Floats) -> Floats:
    """Return each column's largest magnitude, or 1 if that is 0, as a unit that keeps errors finite."""
    largest = abs(Y).max(axis=0)
    return np.where(largest > 0, largest, 1.0)


def rmse(squares: Floats, clusters: Ints | None = None) -> Estimate:
    """Return the RMSE and its standard error, from the squared errors (fits, m) of refits of one model.

    `clusters` (m,) gives one label to rows that depend on each other, and is None for independent rows.
    """
    mse = mean_of_rows(squares, clusters)
    return Estimate(
        float(np.sqrt(mse.value)), float(_error_of_root(np.array(mse.value), np.array(mse.error)))
    )


def is_dominated_by_outliers(rmse: float, standard_error: float, rows: int) -> bool:
    """Return whether outliers among the `rows` test rows make an RMSE's standard error misleading.

    True if the squared errors s have an effective sample size (Σs)²/Σs² below rows/8, clipped to between 1.5
    and FEW_ROWS. Gaussian noise gives rows/3. `standard_error` must treat the rows as independent.
    """
    if not 0 < rmse < np.inf or not standard_error > 0:
        return False
    effective_rows = rows / (1 + (rows - 1) * (2 * standard_error / rmse) ** 2)
    return bool(effective_rows < np.clip(rows / 8, 1.5, FEW_ROWS))


def paired_gap(squares: Floats, other: Floats, clusters: Ints | None = None) -> Estimate:
    """Return the `rmse` of `squares` (fits, m) minus that of `other` (1, m), paired row by row.

    A row that is hard for both models cancels out, so this is far more certain than either RMSE.
    """
    gap = mean_of_rows(squares - other, clusters)
    # a − b = (a² − b²)/(a + b)
    both = float(np.sqrt(squares.mean()) + np.sqrt(other.mean()))
    return Estimate(gap.value / both, gap.error / both) if both != 0 else Estimate(0.0, 0.0)


def mean_over_splits(values: Floats, test_rows: int, train_rows: int) -> Estimate:
    """Return the mean of `values`, one from each of R ≥ 2 random splits of the same rows, with its error.

    The splits overlap, so the variance between them is multiplied by 1/R + test rows/training rows, and not
    by 1/R (Nadeau and Bengio, 2003).
    """
    factor = 1 / len(values) + test_rows / train_rows
    return Estimate(float(values.mean()), float(values.std(ddof=1) * np.sqrt(factor)))


def false_difference_rate(splits: int) -> float:
    """Return the probability that equally good models differ by two standard errors over `splits` splits.

    The standard error is itself estimated from the splits, so the ratio follows Student's t.
    """
    from scipy.special import stdtr

    return float(2 * stdtr(splits - 1, -TIE_STANDARD_ERRORS))


def erratic_ratio(splits: int) -> float:
    """Return the ratio of two models' standard errors above which the more variable model counts as erratic.

    It is 2, or more if so few splits would give that ratio by chance over once in a hundred times.
    """
    if splits == 1:
        return 2.0
    from scipy.special import fdtri

    return max(2.0, float(np.sqrt(fdtri(splits - 1, splits - 1, 0.99))))


def mean_of_rows(values: Floats, clusters: Ints | None = None) -> Estimate:
    """Return the mean of `values` (fits, m) and its standard error, taking rows and fits as random draws.

    `clusters` (m,) gives one label to rows that depend on each other, and is None for independent rows.
    """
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
    """Return the standard error of √value, given the standard error of `value`, by the delta method."""
    return np.asarray(error / (2 * np.sqrt(np.where(value > 0, value, 1))))
