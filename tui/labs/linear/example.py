"""The one training set that the views of directions and coefficients look into."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.factors import Spectral
from engine.linear_problem import Problem
from engine.linear_risk import example_factors
from engine.methods import METHODS, RIDGE, Method, Smoother, along_directions
from tui.core.context import Context


@dataclass(frozen=True)
class Directions:
    """What least squares on all columns finds along each right singular vector v_j of the example."""

    factors: Spectral
    signal: Floats  # |⟨v_j, θ*⟩|
    noise: Floats  # σ/s_j

    @property
    def expected_norm2(self) -> float:
        return float(self.signal @ self.signal + self.noise @ self.noise)

    @property
    def effective_dimension(self) -> float:
        return float(np.sum((self.factors.singular / self.factors.singular[0]) ** 2))


def directions(problem: Problem, sigma: float, context: Context) -> Directions:
    factors = example_factors(problem.design, RIDGE, context)
    assert isinstance(factors, Spectral)
    return Directions(factors, abs(problem.theta @ factors.directions), sigma / factors.singular)


def shrinkage(name: str, factors: Spectral, complexity: Floats, at: int) -> Floats:
    """The gain in each direction: 1 for least squares, NaN for a method that does not act along them."""
    method = METHODS[name]
    if along_directions(method):
        return np.array(method.gains(factors, complexity)[at])
    return np.full(len(factors.singular), 1.0 if name == "ols" else np.nan)


def example_set(problem: Problem, sigma: float, context: Context) -> tuple[Floats, Floats]:
    def draw() -> tuple[Floats, Floats]:
        X = problem.design.example()
        return X, X @ problem.theta + sigma * problem.design.noise(range(1), len(X))[:, 0]

    return context.cached(("linear set", problem, sigma), draw)


def example_path(problem: Problem, method: Method, lams: Floats, sigma: float, context: Context) -> Floats:
    """θ̂ at each complexity: (complexities, d)."""

    def fit() -> Floats:
        X, y = example_set(problem, sigma, context)
        if isinstance(method, Smoother):
            path = method.solve(example_factors(problem.design, method, context), y[:, None], lams)
        else:
            path = method.path(X, y[:, None], lams, problem.design.seed, context.progress)
        return path.coefficients[:, :, 0]

    return context.cached(("linear path", problem, method, lams.tobytes(), sigma), fit)
