"""Splitting rows into training and test sets or folds, and scaling by the training rows alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.eigensystem import product
from engine.leave_one_out import BLOCK

FOLDS = 5


def split(rows: int, test_fraction: float, seed: int) -> Bools:
    """True for each training row: the first rows − round(rows·test_fraction) of a seeded permutation."""
    train = np.zeros(rows, bool)
    train[np.random.default_rng(seed).permutation(rows)[: rows - round(rows * test_fraction)]] = True
    return train


def folds(rows: int, seed: int) -> list[Ints]:
    """A seeded permutation cut into five parts, or single rows if there are fewer than five."""
    return np.array_split(np.random.default_rng(seed).permutation(rows), min(FOLDS, rows))


@dataclass(frozen=True)
class Scaling:
    """x ↦ (x − mean)/scale. The mean is kept in two parts, so that x near 4e9 is centred exactly."""

    origin: Floats
    offset: Floats
    scale: Floats

    @classmethod
    def of(cls, X: Floats, standardize: bool) -> "Scaling":
        """Centre the columns of X and, if asked, z-score them (ddof 0). A constant column keeps scale 1."""
        origin = X[0].copy()
        moved = X - origin
        offset = moved.mean(axis=0)
        spread = moved.std(axis=0) if standardize else np.ones(X.shape[1])
        # A spread of a few last digits is rounding, which z-scoring would blow up into a feature.
        flat = spread <= 2 * np.spacing(abs(origin))
        return cls(origin, offset, np.where(flat, 1.0, spread))

    @property
    def mean(self) -> Floats:
        return self.origin + self.offset

    def __call__(self, X: Floats) -> Floats:
        scaled = X - self.origin
        scaled -= self.offset
        scaled /= self.scale
        return scaled


@dataclass(frozen=True)
class Problem:
    """Training and test rows, with features scaled and targets centred by the training rows."""

    X: Floats  # (n, d)
    Y: Floats  # (n, targets)
    X_test: Floats
    Y_test: Floats
    train: Bools  # over all the rows
    scaling: Scaling
    means: Floats  # of the targets
    standardized: bool

    @cached_property
    def deviations(self) -> Floats:
        """Each feature's standard deviation over the training rows, in its own units."""
        deviations: Floats = self.X.std(axis=0) * self.scaling.scale
        return deviations

    def merged(self, on_train: Floats, on_test: Floats, target: int) -> Floats:
        """Centred predictions of both sets, back in the rows' order and the target's units."""
        values = np.empty(len(self.train))
        values[self.train], values[~self.train] = on_train, on_test
        return values + float(self.means[target])


def pose(X: Floats, Y: Floats, train: Bools, standardize: bool = True) -> Problem:
    X_train, Y_train = X[train], Y[train]
    scaling, centre = Scaling.of(X_train, standardize), Scaling.of(Y_train, False)
    tests = scaling(X[~train]), centre(Y[~train])
    return Problem(scaling(X_train), centre(Y_train), *tests, train, scaling, centre.mean, standardize)


def mean_squared_errors(X: Floats, coefficients: Floats, Y: Floats) -> Floats:
    """The errors (m, t) of `coefficients` (d, m, t) on X (n, d) and Y (n, t); NaN without rows."""
    total = np.zeros(coefficients.shape[1:])
    coefficients = np.ascontiguousarray(coefficients)
    step = max(64, BLOCK // total.size)
    for start in range(0, len(X), step):
        misses = product(X[start : start + step], coefficients)
        misses -= Y[start : start + step, None, :]
        total += np.einsum("imt,imt->mt", misses, misses)
    return total / (len(X) or np.nan)
