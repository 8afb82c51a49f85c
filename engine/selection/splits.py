"""Split the data into training and test rows, and scale both by the training rows alone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.linalg.eigensystem import Eigensystem, design_eigensystem
from engine.linalg.rounding import column_lengths
from engine.phrases import counted
from engine.selection.resampling import RowStructure

TargetIndex = int  # a column of Y

PROBES = 64
PROBE_DISTANCE = 1.5


@dataclass(frozen=True)
class Scaling:
    """Map x to (x − mean)/scale. A missing value (NaN) is filled with the mean, and so becomes 0.

    The mean is stored as origin + offset, so that even values near 4e9 are centred exactly.
    """

    origin: Floats
    offset: Floats
    scale: Floats
    is_empty: Bools  # whether a column had gaps only; nothing is known of it, so it becomes 0 everywhere

    @classmethod
    def learn(cls, X: Floats, *, standardize: bool) -> "Scaling":
        """Return the scaling that centres X's columns and, if `standardize`, z-scores them (ddof 0)."""
        n, d = X.shape
        if (is_gap := np.isnan(X)).any():
            origin = np.nan_to_num(X[is_gap.argmin(axis=0), np.arange(d)])
            moved = np.where(is_gap, 0, X - origin)
            known = n - is_gap.sum(axis=0)
        else:
            origin, moved, known = X[0].copy(), X - X[0], np.full(d, n)
        # `einsum` adds up a few long columns several times faster than `sum` and `std` do.
        offset = np.einsum("ij->j", moved) / np.maximum(known, 1)
        if not standardize:
            return cls(origin, offset=offset, scale=np.ones(d), is_empty=known == 0)
        moved -= offset
        if known.min() < n:
            moved[is_gap] = 0
        deviations = column_lengths(moved) / np.sqrt(n)
        # A deviation of a few last digits is rounding, which z-scoring would blow up into a feature.
        constant = deviations <= 2 * np.spacing(abs(origin))
        scale = np.where(constant, 1.0, deviations)
        return cls(origin, offset=offset, scale=scale, is_empty=known == 0)

    @property
    def mean(self) -> Floats:
        """Return each column's mean, (d,)."""
        return self.origin + self.offset

    def __call__(self, X: Floats) -> Floats:
        scaled = X - self.origin
        scaled -= self.offset
        scaled /= self.scale
        scaled[np.isnan(X)] = 0
        scaled[:, self.is_empty] = 0
        return scaled

    def undo(self, scaled: Floats) -> Floats:
        """Return scaled rows in their own units again."""
        return scaled * self.scale + self.offset + self.origin


@dataclass(frozen=True)
class TrainTestSplit:
    """Hold training and test rows, with features scaled and targets centred by the training rows."""

    X: Floats  # (n, d)
    Y: Floats  # (n, targets)
    X_test: Floats
    Y_test: Floats
    is_train: Bools  # over all the rows
    scaling: Scaling  # of the features
    target_means: Floats
    standardized: bool
    structure: RowStructure  # of all the rows
    gaps: Bools | None  # which features were filled, over all the rows; None if none was

    @property
    def has_test(self) -> bool:
        """Return whether any row is kept for testing."""
        return len(self.X_test) > 0

    @cached_property
    def factors(self) -> tuple[Eigensystem, Floats]:
        """Return the eigensystem of XXᵀ for the training X, and XᵀU for its eigenvectors U."""
        return design_eigensystem(self.X)

    @cached_property
    def deviations(self) -> Floats:
        """Return each feature's standard deviation over the training rows, in its own units: (d,)."""
        return np.asarray(self.X.std(axis=0) * self.scaling.scale)

    @cached_property
    def training_structure(self) -> RowStructure:
        """Return the groups or time order of the training rows."""
        return self.structure.take(np.flatnonzero(self.is_train))

    @cached_property
    def test_clusters(self) -> Ints | None:
        """Return labels such that test rows with different labels are independent, or None if all are."""
        return self.structure.take(np.flatnonzero(~self.is_train)).clusters

    @cached_property
    def probes(self) -> tuple[Floats, Floats]:
        """Return rows at which to test a model just beyond its data, and their weights, which sum to 1.

        They are scaled training rows, moved PROBE_DISTANCE times as far from the centre. Past PROBES rows,
        half are the outermost, which matter most, and half are an evenly spaced sample of the rest.
        """
        n = len(self.X)
        if n <= PROBES:
            return PROBE_DISTANCE * self.X, np.full(n, 1 / n)
        outward = np.argsort(np.vecdot(self.X, self.X))
        half = PROBES // 2
        inner = outward[((np.arange(half) + 0.5) * (n - half) / half).astype(int)]
        weights = np.repeat([(n - half) / half, 1], half) / n
        return PROBE_DISTANCE * self.X[np.append(inner, outward[-half:])], weights

    def with_training_rows(self, rows: Ints) -> "TrainTestSplit":
        """Return a split with only these of the training rows, scaled anew, and the same test rows."""
        X = np.vstack([self.X[rows], self.X_test])
        Y = np.vstack([self.Y[rows], self.Y_test])
        kept = np.append(np.flatnonzero(self.is_train)[rows], np.flatnonzero(~self.is_train))
        is_train = np.arange(len(X)) < len(rows)
        return split_and_scale(X, Y, is_train, self.structure.take(kept), standardize=self.standardized)

    def of_fold(self, rows: Ints) -> "TrainTestSplit":
        """Return a split of the training rows at these indices, scaled anew, with no test rows or groups."""
        is_train = np.ones(len(rows), bool)
        return split_and_scale(self.X[rows], self.Y[rows], is_train, standardize=self.standardized)

    def with_every_row(self, actual: Floats) -> "TrainTestSplit":
        """Return a split that trains on the test rows too. `actual` holds all the rows' targets."""
        X = np.empty((len(self.is_train), self.X.shape[1]))
        X[self.is_train] = self.scaling.undo(self.X)
        X[~self.is_train] = self.scaling.undo(self.X_test)
        if self.gaps is not None:
            X[self.gaps] = np.nan
        return split_and_scale(
            X, actual, np.ones(len(X), bool), self.structure, standardize=self.standardized
        )

    def with_target(self, target: TargetIndex) -> "TrainTestSplit":
        """Return the same split with only one of the targets."""
        only = [target]
        return replace(
            self, Y=self.Y[:, only], Y_test=self.Y_test[:, only], target_means=self.target_means[only]
        )

    def merged(self, on_train: Floats, on_test: Floats, target: TargetIndex) -> Floats:
        """Join centred training and test predictions in the data's row order, and add the target's mean."""
        values = np.empty(len(self.is_train))
        values[self.is_train] = on_train
        values[~self.is_train] = on_test
        return values + float(self.target_means[target])


def split_and_scale(
    X: Floats, Y: Floats, is_train: Bools, structure: RowStructure | None = None, *, standardize: bool = True
) -> TrainTestSplit:
    """Split X (rows, d) and Y (rows, targets) by the mask, and scale both parts by the training rows.

    Without a `structure`, the rows are independent.
    """
    gaps = np.isnan(X)
    X_train = X if is_train.all() else X.compress(is_train, axis=0)
    Y_train = Y.compress(is_train, axis=0)
    scaling = Scaling.learn(X_train, standardize=standardize)
    centring = Scaling.learn(Y_train, standardize=False)
    return TrainTestSplit(
        X=scaling(X_train),
        Y=centring(Y_train),
        X_test=scaling(X.compress(~is_train, axis=0)),
        Y_test=centring(Y.compress(~is_train, axis=0)),
        is_train=is_train,
        scaling=scaling,
        target_means=centring.mean,
        standardized=standardize,
        structure=structure or RowStructure(len(X)),
        gaps=gaps if gaps.any() else None,
    )


def choose_training_rows(
    structure: RowStructure, given_mask: Bools | None, test_fraction: float, seed: int
) -> Bools:
    """Return a mask of the training rows: `given_mask` if any, or else a draw that holds out `test_fraction`.

    Raise InputError if there are under two training rows, or if they all share one group or time.
    """
    is_train = structure.training_mask(test_fraction, seed) if given_mask is None else given_mask
    rows, count = len(is_train), int(is_train.sum())
    if count >= 2:
        if structure.take(np.flatnonzero(is_train)).largest_group == count:
            raise _single_group_error(structure.name)
        return is_train
    too_few = f"{counted(count, 'training row')} of {rows:,}, and cross-validation needs 2."
    if given_mask is None:
        message = Message(Parameter("test_fraction", test_fraction), f" leaves {too_few} Lower it.")
        raise InputError(message, "test_fraction")
    raise InputError(f"The split leaves {too_few} Mark more rows true.", "train", "split_column")


def _single_group_error(argument: str) -> InputError:
    """Return the error for training rows that all share one value of `argument`: "group" or "time"."""
    cause = f"The training rows all have the same {argument}, so none can be held out to validate on. "
    remedy = Message(
        "Give ", Parameter(argument), " a column with more values, or lower ", Parameter("test_fraction")
    )
    return InputError(Message(cause, remedy, "."), argument, "test_fraction")
