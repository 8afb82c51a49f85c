"""One model fitted at every complexity: its errors, and its predictions at any one of them.

A path does not hold its data, so its methods take the split that it was fitted on.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats
from engine.kernel.kernels import Kernel
from engine.linalg.eigensystem import Eigensystem
from engine.selection.minimum import first_minimum
from engine.selection.splits import TrainTestSplit

ROWS_AT_ONCE = 1_000  # new rows in one Gram matrix


@dataclass(frozen=True, kw_only=True)
class ValidationPath(ABC):
    """Errors are root mean squares, (complexities, targets), and NaN where they are not defined."""

    complexity: Floats  # (complexities,)
    df: Floats  # (complexities, targets), without the intercept
    train: Floats
    cv: Floats
    gcv: Floats
    test: Floats

    def best(self, target: int) -> int:
        """The index of the lowest cross-validated error, which the test rows have no part in."""
        return first_minimum(self.cv[:, target])

    def least_cv(self, target: int) -> float:
        """The cross-validated error at the best complexity."""
        return float(self.cv[self.best(target), target])

    @abstractmethod
    def fitted_values(self, split: TrainTestSplit, index: int, target: int) -> Floats:
        """The predictions at every row of the split, in the data's order and the target's units."""

    @abstractmethod
    def predict(self, split: TrainTestSplit, X: Floats, index: int, target: int) -> Floats:
        """The predictions at new rows X (m, d), which are in the data's own units: (m,)."""


@dataclass(frozen=True, kw_only=True)
class LinearPath(ValidationPath):
    """The path of a model that is linear in the features."""

    coefficients: Floats  # (d, complexities, targets), of the scaled features
    folds: int | None = None  # how many `cv` rests on; None for exact leave-one-out

    def fitted_values(self, split: TrainTestSplit, index: int, target: int) -> Floats:
        """The predictions at every row of the split."""
        theta = self.coefficients[:, index, target]
        with np.errstate(all="ignore"):  # what overflows is reported as infinite
            return split.merged(split.X @ theta, split.X_test @ theta, target)

    def predict(self, split: TrainTestSplit, X: Floats, index: int, target: int) -> Floats:
        """The predictions at new rows."""
        return np.asarray(split.scaling(X) @ self.coefficients[:, index, target] + split.target_means[target])

    def in_own_units(self, split: TrainTestSplit, index: int, target: int) -> tuple[float, Floats]:
        """The intercept and the slopes (d,) that apply to the features as the data has them."""
        slopes = self.coefficients[:, index, target] / split.scaling.scale
        return float(split.target_means[target] - split.scaling.mean @ slopes), slopes

    def effects(self, split: TrainTestSplit, target: int) -> Floats:
        """The change in the prediction for one standard deviation of each feature: (d, complexities)."""
        return self.coefficients[:, :, target] * (split.deviations / split.scaling.scale)[:, None]


@dataclass(frozen=True, kw_only=True)
class RidgePath(LinearPath):
    """The path of ridge, which is also kernel ridge with the linear kernel."""

    system: Eigensystem

    def weights(self, split: TrainTestSplit, index: int, target: int) -> Floats:
        """α = (XXᵀ + nλI)⁻¹y, or (XXᵀ)⁺y at λ = 0: (n,)."""
        y = split.Y[:, [target]]
        shift = len(y) * self.complexity[index]
        with np.errstate(all="ignore"):  # what overflows is reported as infinite
            alpha = self.system.apply(self.system.inverses(np.array([shift])), y).ravel()
            if shift > 1e-200:
                alpha += self.system.null_part(y).ravel() / shift
        return alpha


@dataclass(frozen=True, kw_only=True)
class KernelPath(ValidationPath):
    """The path of kernel ridge."""

    kernel: Kernel
    alpha: Floats  # (training rows, complexities, targets)
    on_train: Floats  # the centred predictions, (rows, complexities, targets)
    on_test: Floats
    negative_eigenvalue: float | None  # K's lowest, if K is indefinite
    is_singular: Bools  # for each λ, whether K + nλI is singular to working precision

    def fitted_values(self, split: TrainTestSplit, index: int, target: int) -> Floats:
        """The predictions at every row of the split."""
        return split.merged(self.on_train[:, index, target], self.on_test[:, index, target], target)

    def predict(self, split: TrainTestSplit, X: Floats, index: int, target: int) -> Floats:
        """The predictions at new rows."""
        blocks = np.array_split(split.scaling(X), len(X) // ROWS_AT_ONCE + 1)
        centred = [self.kernel(block, split.X) @ self.alpha[:, index, target] for block in blocks]
        return np.concatenate(centred) + float(split.target_means[target])

    def weights(self, split: TrainTestSplit, index: int, target: int) -> Floats:
        """α = (K + nλI)⁻¹y: (n,)."""
        return self.alpha[:, index, target]
