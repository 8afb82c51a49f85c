"""Splitting rows into training and test sets or folds, and scaling by the training rows alone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Bools, Floats, Ints

FOLDS = 5


def training_mask(rows: int, test_fraction: float, seed: int) -> Bools:
    """True for each training row: the first rows − round(rows·test_fraction) of a seeded permutation."""
    training_rows = rows - round(rows * test_fraction)
    mask = np.zeros(rows, bool)
    mask[np.random.default_rng(seed).permutation(rows)[:training_rows]] = True
    return mask


def fold_count(rows: int) -> int:
    """How many folds this many training rows make: five, or one for each if there are fewer."""
    return min(FOLDS, rows)


def folds(rows: int, seed: int) -> list[Ints]:
    """The rows that each fold holds out: a seeded permutation, cut into parts."""
    return np.array_split(np.random.default_rng(seed).permutation(rows), fold_count(rows))


@dataclass(frozen=True)
class Scaling:
    """x ↦ (x − mean)/scale. The mean is kept in two parts, so that x near 4e9 is centred exactly.

    A gap (NaN) is filled with the mean, and so becomes 0.
    """

    origin: Floats
    offset: Floats
    scale: Floats
    is_empty: Bools  # whether a column had gaps only; nothing is known of it, so it becomes 0 everywhere

    @classmethod
    def learn(cls, X: Floats, *, standardize: bool) -> "Scaling":
        """The scaling that centres the columns of X (n, d) and, if asked, z-scores them (ddof 0)."""
        is_gap = np.isnan(X)
        first_known = is_gap.argmin(axis=0)
        origin = np.nan_to_num(X[first_known, np.arange(X.shape[1])])
        moved = X - origin
        known = len(X) - is_gap.sum(axis=0)
        if is_gap.any():
            np.copyto(moved, np.nansum(moved, axis=0) / np.maximum(known, 1), where=is_gap)
        deviations = moved.std(axis=0) if standardize else np.ones(X.shape[1])
        # A deviation of a few last digits is rounding, which z-scoring would blow up into a feature.
        constant = deviations <= 2 * np.spacing(abs(origin))
        scale = np.where(constant, 1.0, deviations)
        return cls(origin, offset=moved.mean(axis=0), scale=scale, is_empty=known == 0)

    @property
    def mean(self) -> Floats:
        """Each column's mean, (d,)."""
        return self.origin + self.offset

    def __call__(self, X: Floats) -> Floats:
        scaled = X - self.origin
        scaled -= self.offset
        scaled /= self.scale
        np.copyto(scaled, 0, where=np.isnan(X) | self.is_empty)
        return scaled


@dataclass(frozen=True)
class TrainTestSplit:
    """Training and test rows, with features scaled and targets centred by the training rows."""

    X: Floats  # (n, d)
    Y: Floats  # (n, targets)
    X_test: Floats
    Y_test: Floats
    is_train: Bools  # over all the rows
    scaling: Scaling  # of the features
    target_means: Floats
    standardized: bool

    @property
    def has_test(self) -> bool:
        """Whether any row is kept for testing."""
        return len(self.X_test) > 0

    @cached_property
    def deviations(self) -> Floats:
        """Each feature's standard deviation over the training rows, in its own units: (d,)."""
        return np.asarray(self.X.std(axis=0) * self.scaling.scale)

    def with_training_rows(self, rows: Ints) -> "TrainTestSplit":
        """These training rows alone, scaled anew, with the same test rows."""
        X = np.vstack([self.X[rows], self.X_test])
        Y = np.vstack([self.Y[rows], self.Y_test])
        return split_and_scale(X, Y, np.arange(len(X)) < len(rows), standardize=self.standardized)

    def with_target(self, target: int) -> "TrainTestSplit":
        """The same rows, with one of the targets."""
        only = [target]
        return replace(
            self, Y=self.Y[:, only], Y_test=self.Y_test[:, only], target_means=self.target_means[only]
        )

    def merged(self, on_train: Floats, on_test: Floats, target: int) -> Floats:
        """Centred predictions of both sets, back in the rows' order and the target's units."""
        values = np.empty(len(self.is_train))
        values[self.is_train] = on_train
        values[~self.is_train] = on_test
        return values + float(self.target_means[target])


def split_and_scale(X: Floats, Y: Floats, is_train: Bools, *, standardize: bool = True) -> TrainTestSplit:
    """Split X (rows, d) and Y (rows, targets) by the mask, and scale both parts by the training rows."""
    X_train, Y_train = X[is_train], Y[is_train]
    scaling = Scaling.learn(X_train, standardize=standardize)
    centring = Scaling.learn(Y_train, standardize=False)
    return TrainTestSplit(
        X=scaling(X_train),
        Y=centring(Y_train),
        X_test=scaling(X[~is_train]),
        Y_test=centring(Y[~is_train]),
        is_train=is_train,
        scaling=scaling,
        target_means=centring.mean,
        standardized=standardize,
    )
