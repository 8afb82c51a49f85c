"""One model fitted at every complexity: its errors, and its predictions at any one of them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Progress, unwatched
from engine.eigensystem import Eigensystem, product
from engine.leave_one_out import ridge_scores
from engine.selection.minimum import first_minimum
from engine.validation import Problem, mean_squared_errors


@dataclass(frozen=True)
class Sweep(ABC):
    """Errors are root mean squares, (complexities, targets), and NaN where they are not defined."""

    complexity: Floats
    df: Floats  # (complexities, targets), without the intercept
    train: Floats
    cv: Floats
    gcv: Floats
    test: Floats

    def best(self, target: int) -> int:
        """The complexity of lowest cross-validated error, which the test rows have no part in."""
        return first_minimum(self.cv[:, target])

    @abstractmethod
    def predictions(self, problem: Problem, at: int, target: int) -> Floats:
        """At every row of the data, in its order and the target's units."""

    @abstractmethod
    def predict(self, problem: Problem, X: Floats, at: int, target: int) -> Floats:
        """At new rows X, given in the data's own units."""


@dataclass(frozen=True)
class LinearSweep(Sweep):
    coefficients: Floats  # (d, complexities, targets), of the scaled features

    def predictions(self, problem: Problem, at: int, target: int) -> Floats:
        theta = self.coefficients[:, at, target]
        return problem.merged(problem.X @ theta, problem.X_test @ theta, target)

    def predict(self, problem: Problem, X: Floats, at: int, target: int) -> Floats:
        predicted: Floats = problem.scaling(X) @ self.coefficients[:, at, target] + problem.means[target]
        return predicted

    def in_own_units(self, problem: Problem, at: int, target: int) -> tuple[float, Floats]:
        """The intercept and slopes that apply to the features as the data has them."""
        slopes = self.coefficients[:, at, target] / problem.scaling.scale
        return float(problem.means[target] - problem.scaling.mean @ slopes), slopes


@dataclass(frozen=True)
class RidgeSweep(LinearSweep):
    """Ridge, which is also kernel ridge with the linear kernel."""

    system: Eigensystem

    def weights(self, problem: Problem, at: int, target: int) -> Floats:
        """α = (XXᵀ + nλI)⁻¹y, or (XXᵀ)⁺y at λ = 0."""
        y, shift = problem.Y[:, [target]], len(problem.Y) * self.complexity[[at]]
        alpha = self.system.combine(self.system.inverses(shift), y).ravel()
        return alpha + self.system.outside(y).ravel() / shift if shift[0] > 1e-200 else alpha


def portion(progress: Progress, start: float, end: float) -> Progress:
    """The Progress of the part of some work that lies between these fractions."""
    return lambda fraction: progress(start + (end - start) * fraction)


def sweep_ridge(
    problem: Problem, design: tuple[Eigensystem, Floats], lams: Floats, progress: Progress = unwatched
) -> RidgeSweep:
    """Ridge with a free intercept at each λ, from `of_design(problem.X)`. Linear in the number of rows."""
    (system, loadings), Y = design, problem.Y
    shifts = len(Y) * lams
    inverses = system.inverses(shifts)
    coefficients = product(loadings, inverses.T[:, :, None] * (system.vectors.T @ Y)[:, None, :])
    scores = ridge_scores(system, Y, shifts, progress)
    test = mean_squared_errors(problem.X_test, coefficients, problem.Y_test)
    df = np.broadcast_to((inverses @ system.values)[:, None], test.shape)
    train, cv, gcv, test = np.sqrt([scores.train, scores.loo, scores.gcv, test])
    return RidgeSweep(lams, df, train, cv, gcv, test, coefficients, system)
