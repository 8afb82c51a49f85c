"""Hold a model's regularisation path: its errors and its fit at every complexity.

A complexity is a penalty λ or a count, such as a number of components. A path does not hold its data, so its
methods take the split that it was fitted on.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.kernel.kernels import Kernel, expansion
from engine.linalg.eigensystem import Eigensystem
from engine.selection.grid import first_minimum
from engine.selection.splits import TargetIndex, TrainTestSplit

ComplexityIndex = int  # a position along a path, from the simplest model


@dataclass(frozen=True, kw_only=True)
class HeldOut:
    """Hold the cross-validation residuals of one model, and their mean square, at each complexity."""

    mse: Floats  # over every row that was held out, (complexities, targets)
    rows: Ints  # the training rows whose residuals are stored: all, or a sample that every model shares
    residuals: Floats  # actual minus predicted, (rows, complexities, targets)
    row_count: int  # how many rows were held out

    @classmethod
    def unknown(cls, complexities: int, targets: int) -> "HeldOut":
        """Return a placeholder with NaN errors and no residuals, for a model that is not yet validated."""
        return cls(
            mse=np.full((complexities, targets), np.nan),
            rows=np.empty(0, np.intp),
            residuals=np.empty((0, complexities, targets)),
            row_count=0,
        )

    def with_complexities(self, mask: Bools, other: "HeldOut") -> "HeldOut":
        """Return a copy with the complexities in `mask` taken from `other`, which holds only those."""
        if other.mse.shape == self.mse.shape:
            return other
        mse = self.mse.copy()
        residuals = (
            self.residuals.copy() if self.row_count else np.full((len(other.rows), *mse.shape), np.nan)
        )
        mse[mask] = other.mse
        residuals[:, mask] = other.residuals
        return HeldOut(mse=mse, rows=other.rows, residuals=residuals, row_count=other.row_count)


@dataclass(frozen=True, kw_only=True)
class ValidationPath(ABC):
    """Hold a model's training, cross-validated and test errors at every complexity.

    Errors are root mean squares, (complexities, targets), and NaN where they are not defined.
    """

    complexity: Floats  # (complexities,)
    df: Floats  # (complexities, targets), without the intercept
    train: Floats
    gcv: Floats
    test: Floats
    test_se: Floats  # from the spread of the test rows' squared errors, as if they were independent
    held_out: HeldOut
    folds: int | None = None  # the number of folds in `held_out`; None if each row or group was left out

    @cached_property
    def cv(self) -> Floats:
        """Return the cross-validated RMSE, (complexities, targets)."""
        return np.sqrt(self.held_out.mse)

    @cached_property
    def _best_indices(self) -> dict[int, int]:
        return {}

    def best(self, target: TargetIndex) -> int:
        """Return the index of the complexity with the least cross-validated error on a target."""
        if target not in self._best_indices:
            self._best_indices[target] = first_minimum(self.cv[:, target])
        return self._best_indices[target]

    def least_cv(self, target: TargetIndex) -> float:
        """Return the cross-validated RMSE at the target's best complexity."""
        return float(self.cv[self.best(target), target])

    @abstractmethod
    def evaluate(
        self, split: TrainTestSplit, X: Floats, index: ComplexityIndex | slice, target: TargetIndex
    ) -> Floats:
        """Return the centred predictions at scaled rows X (m, d): (m,), or (m, complexities) for a slice."""

    def on_training_rows(
        self, split: TrainTestSplit, index: ComplexityIndex | slice, target: TargetIndex
    ) -> Floats:
        """Return the centred predictions at the split's training rows, shaped as by `evaluate`."""
        return self.evaluate(split, split.X, index, target)

    def on_test_rows(
        self, split: TrainTestSplit, index: ComplexityIndex | slice, target: TargetIndex
    ) -> Floats:
        """Return the centred predictions at the split's test rows, shaped as by `evaluate`."""
        return self.evaluate(split, split.X_test, index, target)

    def fitted_values(self, split: TrainTestSplit, index: ComplexityIndex, target: TargetIndex) -> Floats:
        """Return the predictions at every row of the split, in the data's order and the target's units."""
        with np.errstate(all="ignore"):  # what overflows is reported as infinite
            on_train = self.on_training_rows(split, index, target)
            return split.merged(on_train, self.on_test_rows(split, index, target), target)

    def predict(
        self, split: TrainTestSplit, X: Floats, index: ComplexityIndex, target: TargetIndex
    ) -> Floats:
        """Return the predictions (m,) at new rows X (m, d). Both are in the data's own units."""
        return self.evaluate(split, split.scaling(X), index, target) + float(split.target_means[target])


@dataclass(frozen=True, kw_only=True)
class LinearPath(ValidationPath):
    """Hold the path of a model that is linear in the features."""

    coefficients: Floats  # (d, complexities, targets), of the scaled features

    def evaluate(
        self, split: TrainTestSplit, X: Floats, index: ComplexityIndex | slice, target: TargetIndex
    ) -> Floats:
        """Return θ·x at each scaled row x of X."""
        return X @ self.coefficients[:, index, target]

    def unscaled_coefficients(
        self, split: TrainTestSplit, index: ComplexityIndex, target: TargetIndex
    ) -> tuple[float, Floats]:
        """Return the intercept and the slopes (d,) for features in the data's own units."""
        slopes = self.coefficients[:, index, target] / split.scaling.scale
        return float(split.target_means[target] - split.scaling.mean @ slopes), slopes

    def effects(self, split: TrainTestSplit, target: TargetIndex) -> Floats:
        """Return the change in the prediction per standard deviation of each feature: (d, complexities)."""
        return self.coefficients[:, :, target] * (split.deviations / split.scaling.scale)[:, None]


@dataclass(frozen=True, kw_only=True)
class WeightedPath(ValidationPath):
    """Hold a path of kernel ridge, whose prediction is a weighted sum over training rows."""

    # For each λ, the variance that noise of variance 1 in y gives the predictions at the split's probes.
    noise_gain: Floats

    @abstractmethod
    def weights(
        self, split: TrainTestSplit, index: ComplexityIndex, target: TargetIndex
    ) -> tuple[Ints, Floats]:
        """Return the indices of the training rows that have a weight, and their weights α."""


@dataclass(frozen=True, kw_only=True)
class RidgePath(LinearPath, WeightedPath):
    """Hold the path of ridge, which is also kernel ridge with the linear kernel."""

    system: Eigensystem

    def weights(
        self, split: TrainTestSplit, index: ComplexityIndex, target: TargetIndex
    ) -> tuple[Ints, Floats]:
        """Return the training rows' indices, and α = (XXᵀ + nλI)⁻¹y, or (XXᵀ)⁺y at λ = 0."""
        y = split.Y[:, [target]]
        shift = len(y) * self.complexity[index]
        with np.errstate(all="ignore"):  # what overflows is reported as infinite
            alpha = self.system.apply(self.system.inverses(np.array([shift])), y).ravel()
            if shift > 1e-200:
                alpha += self.system.null_part(y).ravel() / shift
        return np.arange(len(y)), alpha


@dataclass(frozen=True, kw_only=True)
class KernelPath(WeightedPath):
    """Hold the path of kernel ridge, fitted exactly."""

    kernel: Kernel
    alpha: Floats  # (training rows, complexities, targets)
    on_train: Floats  # the centred predictions, (rows, complexities, targets)
    on_test: Floats
    negative_eigenvalue: float | None  # K's lowest, if K is indefinite
    is_singular: Bools  # for each λ, whether K + nλI is singular to working precision

    def evaluate(
        self, split: TrainTestSplit, X: Floats, index: ComplexityIndex | slice, target: TargetIndex | slice
    ) -> Floats:
        """Return Σ α_i k(x_i, x) over the training rows, at each scaled row x of X. A slice adds an axis."""
        return expansion(self.kernel, X, split.X, self.alpha[:, index, target])

    def on_training_rows(
        self, split: TrainTestSplit, index: ComplexityIndex | slice, target: TargetIndex
    ) -> Floats:
        """Return the centred predictions at the training rows, which were stored by the fit."""
        return self.on_train[:, index, target]

    def on_test_rows(
        self, split: TrainTestSplit, index: ComplexityIndex | slice, target: TargetIndex
    ) -> Floats:
        """Return the centred predictions at the test rows, which were stored by the fit."""
        return self.on_test[:, index, target]

    def weights(
        self, split: TrainTestSplit, index: ComplexityIndex, target: TargetIndex
    ) -> tuple[Ints, Floats]:
        """Return the training rows' indices, and α = (K + nλI)⁻¹y."""
        return np.arange(len(split.X)), self.alpha[:, index, target]


@dataclass(frozen=True, kw_only=True)
class LandmarkPath(WeightedPath):
    """Hold the path of kernel ridge, expanded on a subset of the training rows (the Nyström landmarks)."""

    kernel: Kernel
    rows: Ints  # the landmarks, among the training rows
    alpha: Floats  # (landmarks, complexities, targets)
    intercept: Floats  # (complexities, targets), for the centred targets

    def evaluate(
        self, split: TrainTestSplit, X: Floats, index: ComplexityIndex | slice, target: TargetIndex | slice
    ) -> Floats:
        """Return b + Σ α_j k(c_j, x) over the landmarks c_j, at each scaled row x of X. A slice adds an
        axis.
        """
        sums = expansion(self.kernel, X, split.X[self.rows], self.alpha[:, index, target])
        return sums + self.intercept[index, target]

    def weights(
        self, split: TrainTestSplit, index: ComplexityIndex, target: TargetIndex
    ) -> tuple[Ints, Floats]:
        """Return the landmarks' indices among the training rows, in increasing order, and their weights α."""
        order = np.argsort(self.rows)
        return self.rows[order], self.alpha[order, index, target]
