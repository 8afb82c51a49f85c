"""One model fitted at every complexity: its errors, and its predictions at any one of them.

A path does not hold its data, so its methods take the split that it was fitted on.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.kernel.kernels import Kernel, expansion
from engine.linalg.eigensystem import Eigensystem
from engine.selection.minimum import first_minimum
from engine.selection.splits import TargetIndex, TrainTestSplit

ComplexityIndex = int  # a position along a path, from the simplest model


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


@dataclass(frozen=True, kw_only=True)
class ValidationPath(ABC):
    """Errors are root mean squares, (complexities, targets), and NaN where they are not defined."""

    complexity: Floats  # (complexities,)
    df: Floats  # (complexities, targets), without the intercept
    train: Floats
    gcv: Floats
    test: Floats
    test_se: Floats  # from the spread of the test rows' squared errors, as if they were independent
    held_out: HeldOut
    folds: int | None = None  # how many `held_out` rests on; None if each row or group was left out

    @cached_property
    def cv(self) -> Floats:
        """The cross-validated error."""
        return np.sqrt(self.held_out.mse)

    @cached_property
    def _best_indices(self) -> dict[int, int]:
        return {}

    def best(self, target: TargetIndex) -> int:
        """Return the index of the lowest cross-validated error, which the test rows have no part in."""
        if target not in self._best_indices:
            self._best_indices[target] = first_minimum(self.cv[:, target])
        return self._best_indices[target]

    def least_cv(self, target: TargetIndex) -> float:
        """The cross-validated error at the best complexity."""
        return float(self.cv[self.best(target), target])

    @abstractmethod
    def evaluate(
        self, split: TrainTestSplit, X: Floats, index: ComplexityIndex | slice, target: TargetIndex
    ) -> Floats:
        """The centred predictions at scaled rows X (m, d): (m,), or (m, complexities) for a slice."""

    def on_training_rows(
        self, split: TrainTestSplit, index: ComplexityIndex | slice, target: TargetIndex
    ) -> Floats:
        """`evaluate` at the split's training rows."""
        return self.evaluate(split, split.X, index, target)

    def on_test_rows(
        self, split: TrainTestSplit, index: ComplexityIndex | slice, target: TargetIndex
    ) -> Floats:
        """`evaluate` at the split's test rows."""
        return self.evaluate(split, split.X_test, index, target)

    def fitted_values(self, split: TrainTestSplit, index: ComplexityIndex, target: TargetIndex) -> Floats:
        """The predictions at every row of the split, in the data's order and the target's units."""
        with np.errstate(all="ignore"):  # what overflows is reported as infinite
            on_train = self.on_training_rows(split, index, target)
            return split.merged(on_train, self.on_test_rows(split, index, target), target)

    def predict(
        self, split: TrainTestSplit, X: Floats, index: ComplexityIndex, target: TargetIndex
    ) -> Floats:
        """The predictions at new rows X (m, d), which are in the data's own units: (m,)."""
        return self.evaluate(split, split.scaling(X), index, target) + float(split.target_means[target])


@dataclass(frozen=True, kw_only=True)
class LinearPath(ValidationPath):
    """The path of a model that is linear in the features."""

    coefficients: Floats  # (d, complexities, targets), of the scaled features

    def evaluate(
        self, split: TrainTestSplit, X: Floats, index: ComplexityIndex | slice, target: TargetIndex
    ) -> Floats:
        """θ·x at each row."""
        return X @ self.coefficients[:, index, target]

    def unscaled_coefficients(
        self, split: TrainTestSplit, index: ComplexityIndex, target: TargetIndex
    ) -> tuple[float, Floats]:
        """The intercept and the slopes (d,) that apply to the features as the data has them."""
        slopes = self.coefficients[:, index, target] / split.scaling.scale
        return float(split.target_means[target] - split.scaling.mean @ slopes), slopes

    def effects(self, split: TrainTestSplit, target: TargetIndex) -> Floats:
        """The change in the prediction for one standard deviation of each feature: (d, complexities)."""
        return self.coefficients[:, :, target] * (split.deviations / split.scaling.scale)[:, None]


@dataclass(frozen=True, kw_only=True)
class WeightedPath(ValidationPath):
    """The path of kernel ridge, whose prediction is a weighted sum over training rows."""

    # For each λ, the variance that noise of variance 1 in y gives the predictions at the split's probes.
    noise_gain: Floats

    @abstractmethod
    def weights(
        self, split: TrainTestSplit, index: ComplexityIndex, target: TargetIndex
    ) -> tuple[Ints, Floats]:
        """Return the index of each training row that has a weight, and its weight α."""


@dataclass(frozen=True, kw_only=True)
class RidgePath(LinearPath, WeightedPath):
    """The path of ridge, which is also kernel ridge with the linear kernel."""

    system: Eigensystem

    def weights(
        self, split: TrainTestSplit, index: ComplexityIndex, target: TargetIndex
    ) -> tuple[Ints, Floats]:
        """Each training row's index, and its α = (XXᵀ + nλI)⁻¹y, or (XXᵀ)⁺y at λ = 0."""
        y = split.Y[:, [target]]
        shift = len(y) * self.complexity[index]
        with np.errstate(all="ignore"):  # what overflows is reported as infinite
            alpha = self.system.apply(self.system.inverses(np.array([shift])), y).ravel()
            if shift > 1e-200:
                alpha += self.system.null_part(y).ravel() / shift
        return np.arange(len(y)), alpha


@dataclass(frozen=True, kw_only=True)
class KernelPath(WeightedPath):
    """The path of kernel ridge, fitted exactly."""

    kernel: Kernel
    alpha: Floats  # (training rows, complexities, targets)
    on_train: Floats  # the centred predictions, (rows, complexities, targets)
    on_test: Floats
    negative_eigenvalue: float | None  # K's lowest, if K is indefinite
    is_singular: Bools  # for each λ, whether K + nλI is singular to working precision

    def evaluate(
        self, split: TrainTestSplit, X: Floats, index: ComplexityIndex | slice, target: TargetIndex | slice
    ) -> Floats:
        """Σ α_i k(x_i, x) at each row, over the training rows."""
        return expansion(self.kernel, X, split.X, self.alpha[:, index, target])

    def on_training_rows(
        self, split: TrainTestSplit, index: ComplexityIndex | slice, target: TargetIndex
    ) -> Floats:
        """The predictions that were kept from the fit."""
        return self.on_train[:, index, target]

    def on_test_rows(
        self, split: TrainTestSplit, index: ComplexityIndex | slice, target: TargetIndex
    ) -> Floats:
        """The predictions that were kept from the fit."""
        return self.on_test[:, index, target]

    def weights(
        self, split: TrainTestSplit, index: ComplexityIndex, target: TargetIndex
    ) -> tuple[Ints, Floats]:
        """Each training row's index, and its α = (K + nλI)⁻¹y."""
        return np.arange(len(split.X)), self.alpha[:, index, target]


@dataclass(frozen=True, kw_only=True)
class LandmarkPath(WeightedPath):
    """The path of kernel ridge through landmarks."""

    kernel: Kernel
    rows: Ints  # the landmarks, among the training rows
    alpha: Floats  # (landmarks, complexities, targets)
    intercept: Floats  # (complexities, targets), for the centred targets

    def evaluate(
        self, split: TrainTestSplit, X: Floats, index: ComplexityIndex | slice, target: TargetIndex | slice
    ) -> Floats:
        """b + Σ α_j k(c_j, x) at each row, over the landmarks c_j."""
        sums = expansion(self.kernel, X, split.X[self.rows], self.alpha[:, index, target])
        return sums + self.intercept[index, target]

    def weights(
        self, split: TrainTestSplit, index: ComplexityIndex, target: TargetIndex
    ) -> tuple[Ints, Floats]:
        """Each landmark's index among the training rows, in their order, and its α."""
        order = np.argsort(self.rows)
        return self.rows[order], self.alpha[order, index, target]
