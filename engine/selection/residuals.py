"""The residuals of training rows that were held out of a fit: they choose models and size intervals."""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints

MAX_KEPT_ROWS = 5_000


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """The outcome of cross-validating one model at each complexity."""

    mse: Floats  # over every row that was held out, (complexities, targets)
    rows: Ints  # the training rows whose residuals are kept: all, or a sample that every model shares
    residuals: Floats  # actual minus predicted, (rows, complexities, targets)
    row_count: int  # how many rows were held out

    @classmethod
    def unknown(cls, complexities: int, targets: int) -> "HeldOut":
        """Return the outcome before any row has been held out."""
        return cls(
            mse=np.full((complexities, targets), np.nan),
            rows=np.empty(0, np.intp),
            residuals=np.empty((0, complexities, targets)),
            row_count=0,
        )

    def with_complexities(self, indices: Bools | list[int], other: "HeldOut") -> "HeldOut":
        """Return a copy in which these complexities have the results of `other`, which holds only them."""
        mse = self.mse.copy()
        residuals = (
            self.residuals.copy() if self.row_count else np.full((len(other.rows), *mse.shape), np.nan)
        )
        mse[indices] = other.mse
        residuals[:, indices] = other.residuals
        return HeldOut(mse=mse, rows=other.rows, residuals=residuals, row_count=other.row_count)


def kept_row_count(n: int, targets: int) -> int:
    """Return how many of n training rows keep their residuals. Very many targets get fewer each."""
    return min(n, max(200, MAX_KEPT_ROWS // math.ceil(targets / 10)))


class ResidualCollector:
    """Gathers the held-out residuals of n training rows, a block at a time, in bounded memory."""

    def __init__(self, n: int, complexities: int, targets: int) -> None:
        count = kept_row_count(n, targets)
        sample = np.arange(n) if count == n else np.random.default_rng(0).choice(n, count, replace=False)
        self._rows = np.sort(sample)
        self._slots = np.full(n, -1, np.int32)
        self._slots[self._rows] = np.arange(count)
        self._residuals = np.empty((count, complexities, targets))
        self._is_filled = np.zeros(count, bool)
        self._squares = np.zeros((complexities, targets))
        self._row_count = 0

    def add(self, rows: Ints, residuals: Floats) -> None:
        """Record the `residuals` (rows, complexities, targets) of these training rows."""
        self._squares += np.einsum("imt,imt->mt", residuals, residuals)
        self._row_count += len(rows)
        slots = self._slots[rows]
        is_kept = slots >= 0
        self._residuals[slots[is_kept]] = residuals[is_kept]
        self._is_filled[slots[is_kept]] = True

    def result(self) -> HeldOut:
        """Return what has been recorded so far."""
        return HeldOut(
            mse=self._squares / self._row_count,
            rows=self._rows[self._is_filled],
            residuals=self._residuals[self._is_filled],
            row_count=self._row_count,
        )
