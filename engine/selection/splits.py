"""Splitting rows into training and test sets or folds, and scaling by the training rows alone."""

from dataclasses import dataclass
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
    """x ↦ (x − mean)/scale. The mean is kept in two parts, so that x near 4e9 is centred exactly."""

    origin: Floats
    offset: Floats
    scale: Floats

    @classmethod
    def learn(cls, X: Floats, *, standardize: bool) -> "Scaling":
        """The scaling that centres the columns of X (n, d) and, if asked, z-scores them (ddof 0)."""
        origin = X[0].copy()
        moved = X - origin
        deviations = moved.std(axis=0) if standardize else np.ones(X.shape[1])
        # A deviation of a few last digits is rounding, which z-scoring would blow up into a feature.
        constant = deviations <= 2 * np.spacing(abs(origin))
        return cls(origin, offset=moved.mean(axis=0), scale=np.where(constant, 1.0, deviations))

    @property
    def mean(self) -> Floats:
        """Each column's mean, (d,)."""
        return self.origin + self.offset

    def __call__(self, X: Floats) -> Floats:
        scaled = X - self.origin
        scaled -= self.offset
        scaled /= self.scale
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
