"""The risk of a model on a curve, and the closer looks that it offers."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Floats
from engine.limits import Limits
from engine.monitor import UNMONITORED, Monitor
from engine.risk.curves.models import CurveModel, LinearModel, Polynomials
from engine.risk.curves.problem import CurveProblem
from engine.risk.curves.set_errors import SetErrors
from engine.risk.curves.simulation import simulate_errors, simulate_fits
from engine.risk.terms import Risk, is_dominated


def has_exact_risk(problem: CurveProblem, model: CurveModel) -> bool:
    """Return whether the risk has a closed form, which takes a fixed design and a model linear in y."""
    return isinstance(model, LinearModel) and not problem.random


@dataclass(frozen=True, kw_only=True)
class ErrorsPerSet:
    """Each training set's own errors, with the noise that it drew: (sets, complexities)."""

    train: Floats
    test: Floats  # what its fit would make on new labels

    @property
    def mean_train(self) -> Floats:
        """The mean training error at each complexity."""
        return np.asarray(self.train.mean(axis=0))

    @property
    def mean_test(self) -> Floats:
        """The mean test error at each complexity."""
        return np.asarray(self.test.mean(axis=0))

    def optimistic_sets(self, index: int) -> int:
        """How many sets have a training error below their test error, at one complexity."""
        return int(np.count_nonzero(self.train[:, index] < self.test[:, index] * (1 - 1e-9)))


@dataclass(frozen=True, kw_only=True)
class ExampleFits:
    """The fits to a few training sets at one complexity, on a grid of m points."""

    grid: Floats
    truth: Floats  # (m,)
    fits: Floats  # (sets, m)
    mean_fit: Floats  # (m,): over all the sets; for a linear model, with the noise averaged out exactly
    x: Floats  # each set's inputs, (sets, n)
    y: Floats  # and its labels


@dataclass(frozen=True, kw_only=True)
class PointwiseRisk:
    """The parts of the expected error at each test point x, at one complexity."""

    x: Floats
    noise: Floats
    bias2: Floats
    variance: Floats
    test: Floats  # their sum

    @property
    def worst(self) -> int:
        """The index of the largest error; the leftmost, if several are level."""
        return int(np.argmax(self.test >= self.test.max() * (1 - 1e-9)))

    @property
    def is_constant(self) -> bool:
        """Whether the error is the same at every x, but for rounding."""
        return bool(np.ptp(self.test) <= 1e-9 * self.test.max())


@dataclass(frozen=True, kw_only=True, repr=False)
class CurveRisk(Risk):
    """Hold a `Risk` from the simplest model to the most complex.

    Attributes
    ----------
    complexity : array (m,)
        A number of neighbours, a degree, a λ or a depth. The `df` of trees is their mean number of leaves.
    """

    complexity: NDArray[Any]
    median: Floats = field(repr=False)  # of the sets' test errors, each expected over the noise
    dominated: Bools = field(repr=False)  # whether a few sets carry the mean test error
    problem: CurveProblem = field(repr=False)
    model: CurveModel = field(repr=False)
    sigma: float = field(repr=False)
    errors: SetErrors = field(repr=False)  # an exact risk needs only one set

    @property
    def is_exact(self) -> bool:
        """Whether the risk is computed, and not simulated."""
        return has_exact_risk(self.problem, self.model)

    @classmethod
    def from_errors(
        cls, errors: SetErrors, problem: CurveProblem, model: CurveModel, sigma: float
    ) -> "CurveRisk":
        """The risk at noise level σ that follows from these sets."""
        if has_exact_risk(problem, model):
            risk = errors.fixed_design_risk(sigma, problem.n)
        else:
            _, weights = problem.test_points(model.polynomial_degree)
            risk = errors.simulated_risk(sigma, problem.n, weights)
        test_errors = errors.excess(sigma) + sigma**2
        dominated = is_dominated(test_errors)
        if isinstance(model, Polynomials):
            # The tail only grows with the degree, whether or not these sets happen to show it.
            dominated = np.logical_or.accumulate(dominated) | model.heavy_tailed(errors.sets)
            dominated &= risk.test_se > 1e-9 * risk.test + 1e-20
        return cls(
            **vars(risk),
            complexity=model.complexities,
            median=np.median(test_errors, axis=0),
            dominated=dominated,
            problem=problem,
            model=model,
            sigma=sigma,
            errors=errors,
        )

    def per_set(self, trials: int, limits: Limits, monitor: Monitor = UNMONITORED) -> ErrorsPerSet:
        """Return the errors of the sets behind a simulated risk, or of `trials` sets beside an exact one."""

        def with_noise(errors: SetErrors) -> ErrorsPerSet:
            train, test = errors.as_drawn(self.sigma)
            return ErrorsPerSet(train=train, test=test)

        if not self.is_exact:
            return with_noise(self.errors)
        subtask = monitor.subtask(convert=with_noise)
        return with_noise(simulate_errors(self.problem, self.model, self.sigma, trials, limits, subtask))

    def example_fits(self, index: int, sets: int, monitor: Monitor = UNMONITORED) -> ExampleFits:
        """Return the fits to the first `sets` training sets, at one complexity."""
        problem = self.problem
        if not self.is_exact:
            sets = min(sets, self.errors.sets)
        drawn = simulate_fits(problem, self.model, self.sigma, sets, index, monitor)
        if self.is_exact and drawn.noiseless_fit is not None:
            mean_fit = drawn.noiseless_fit
        else:  # the mean over all sets is known at the test points
            points, _ = problem.test_points(self.model.polynomial_degree)
            mean_fit = np.interp(drawn.grid, points, problem.truth(points) + self.errors.mean_miss()[index])
        return ExampleFits(
            grid=drawn.grid,
            truth=problem.truth(drawn.grid),
            fits=drawn.fits,
            mean_fit=mean_fit,
            x=drawn.x,
            y=drawn.y,
        )

    def pointwise(self, index: int) -> PointwiseRisk:
        """The parts of the error along x, at one complexity."""
        x, _ = self.problem.test_points(self.model.polynomial_degree)
        noise = np.full(len(x), self.sigma**2)
        bias2, variance = self.errors.pointwise(self.sigma, index, simulated=not self.is_exact)
        return PointwiseRisk(x=x, noise=noise, bias2=bias2, variance=variance, test=noise + bias2 + variance)
