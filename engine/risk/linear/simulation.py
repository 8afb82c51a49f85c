"""The risk of any method on the simulated linear problem, at every complexity.

A linear smoother's noise is integrated exactly, so only a random design's inputs are simulated. For the
other methods the noise is simulated too.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from engine.arrays import Bools, Floats
from engine.linear.methods import OLS, SKETCH, LinearSmoother, Method
from engine.monitor import UNMONITORED, Monitor
from engine.risk.linear.fixed_design import exact_smoother_risk
from engine.risk.linear.problem import LinearProblem
from engine.risk.linear.theory import is_heavy_tailed
from engine.risk.linear.trial_fits import TrialFits, is_isotropic, trial_fits
from engine.risk.terms import Risk, debiased, is_dominated, simulated_risk


@dataclass(frozen=True, kw_only=True, repr=False)
class MethodRisk(Risk):
    """A Risk with an entry for each `complexity`: a λ, or a count of columns, directions or steps."""

    complexity: Floats
    trials: int  # simulated so far; 0 if the risk is exact
    median: Floats = field(repr=False)  # of the trials' test errors
    dominated: Bools = field(repr=False)  # whether a few trials make most of the mean test error
    # For a smoother that keeps k directions, the excess risk of the best θ along them.
    subspace_error: Floats | None = field(repr=False)
    # Whether rare training sets carry much of the mean test error, though none of them may have been drawn.
    heavy_tailed: Bools = field(repr=False)

    @property
    def unsteady(self) -> Bools:
        """Where `test_se` understates how far the simulated test error may be from the expected one."""
        return self.dominated | self.heavy_tailed

    @property
    def best_is_at_end(self) -> bool:
        """Whether the best of several complexities is the first or the last."""
        return len(self.complexity) > 1 and self.best in (0, len(self.complexity) - 1)

    @property
    def best_is_zero_fit(self) -> bool:
        """Whether θ̂ = 0 in every training set at the best complexity, so that no larger λ changes it."""
        return bool(self.df[self.best] == 0)


def method_risk(
    problem: LinearProblem,
    method: Method,
    lams: Floats,
    *,
    sigma: float,
    trials: int,
    monitor: Monitor = UNMONITORED,
) -> MethodRisk:
    """The method's risk: exact if it can be, or else over `trials` sets, with an estimate after each."""
    design = problem.design
    complexity = method.complexity(design.d, lams).astype(float if method.penalised else int)
    if isinstance(method, LinearSmoother) and not design.random:
        risk = exact_smoother_risk(problem, method, lams, sigma, monitor)
        return MethodRisk(
            **vars(risk),
            complexity=complexity,
            trials=0,
            median=risk.test,
            dominated=np.zeros(len(complexity), bool),
            subspace_error=risk.bias2,
            heavy_tailed=np.zeros(len(complexity), bool),
        )

    # Isotropic inputs have uniformly random singular directions, so for a method that acts along those,
    # they too are integrated exactly: each holds an equal share of θ*.
    isotropic = is_isotropic(design, method)
    if isotropic:
        problem = replace(problem, sparsity=design.d)

    def simulate() -> _Totals:
        totals = _Totals(problem, method, complexity, trials, isotropic=isotropic)
        for fits in trial_fits(problem, method, lams, sigma=sigma, trials=trials, monitor=monitor):
            totals.add(fits)
            if totals.count > 1:
                monitor.estimate(lambda: totals.risk(sigma))
        return totals

    sigma_key = None if isinstance(method, LinearSmoother) else sigma
    key = ("linear trials", problem, method, complexity.tobytes(), trials, sigma_key)
    return monitor.cached(key, simulate).risk(sigma)


class _Totals:
    """The trials so far. Each error is a + σ²b, where b is the part whose noise is integrated exactly."""

    def __init__(
        self, problem: LinearProblem, method: Method, complexity: Floats, trials: int, *, isotropic: bool
    ) -> None:
        design = problem.design
        shape = (trials, len(complexity))
        self.problem = problem
        self.method = method
        self.complexity = complexity
        self.isotropic = isotropic
        self.fixed_X = None if design.random else design.condensed(0)
        self.count = 0
        self.excess = np.zeros(shape)
        self.train = np.zeros(shape)
        self.df = np.zeros(shape)
        self.noise_excess = np.zeros(shape)
        self.noise_train = np.full(shape, 1.0 - design.condensed_share)
        self.miss_sum = np.zeros((len(complexity), design.d))  # of θ̂ − θ*
        self.subspace_errors: list[Floats] = []

    def add(self, fits: TrialFits) -> None:
        """Record the next trials."""
        trials = slice(self.count, self.count + len(fits.thetas))
        misses = fits.thetas - self.problem.theta
        self.excess[trials] = self._excess(misses)
        self.train[trials] = fits.train
        self.df[trials] = fits.df
        self.noise_excess[trials] = fits.noise_excess
        self.noise_train[trials] += fits.noise_train
        self.miss_sum += misses.sum(axis=0)
        self.subspace_errors.extend(fits.subspace_errors)
        self.count = trials.stop

    def risk(self, sigma: float) -> MethodRisk:
        """The risk over the trials so far, of which there are two or more."""
        done = self.count
        without_rounding = self.problem.without_rounding
        excess = without_rounding(self.excess[:done]) + sigma**2 * self.noise_excess[:done]
        train = without_rounding(self.train[:done]) + sigma**2 * self.noise_train[:done]
        train = np.where(train > 1e-22 * sigma**2, train, 0)
        risk = simulated_risk(excess=excess, bias2=self._bias2(), train=train, df=self.df[:done], sigma=sigma)
        subspace_error = None
        if self.subspace_errors:
            subspace_error = without_rounding(np.mean(self.subspace_errors, axis=0))
        return MethodRisk(
            **vars(risk),
            complexity=self.complexity,
            trials=done,
            median=sigma**2 + np.median(excess, axis=0),
            dominated=is_dominated(sigma**2 + excess),
            subspace_error=subspace_error,
            heavy_tailed=self._heavy_tailed(risk, subspace_error),
        )

    def _heavy_tailed(self, risk: Risk, subspace_error: Floats | None) -> Bools:
        """Where a fit is least squares on about as many columns as rows, with something to mislead it."""
        design = self.problem.design
        if not design.random:
            return np.zeros(len(self.complexity), bool)
        if self.method in (OLS, SKETCH) and subspace_error is not None:
            near_square = np.array([is_heavy_tailed(design.n, int(count)) for count in self.complexity])
            return np.asarray(near_square & (risk.noise + subspace_error > 0))
        is_least_squares = risk.df > min(design.n, design.d) - 0.5
        return np.asarray(is_least_squares & (risk.noise > 0) & is_heavy_tailed(design.n, design.d))

    def _bias2(self) -> Floats:
        problem, done = self.problem, self.count
        mean_miss = self.miss_sum / done
        if self.isotropic:  # the mean over all orders of the directions
            mean_miss[:] = mean_miss.mean(axis=1, keepdims=True)
        raw_bias2 = problem.without_rounding(self._excess(mean_miss))
        if self.isotropic:  # only the mean gain, df/d, is still left to chance
            scatter = (problem.signal / problem.design.d) ** 2 * self.df[:done].var(axis=0)
        else:
            scatter = np.maximum(problem.without_rounding(self.excess[:done]).mean(axis=0) - raw_bias2, 0)
        return debiased(raw_bias2, scatter, done)

    def _excess(self, misses: Floats) -> Floats:
        """The excess risk of each row θ̂ − θ* of `misses`."""
        if self.fixed_X is None:
            return self.problem.design.mean_square(misses)
        return np.asarray(np.mean((misses @ self.fixed_X.T) ** 2, axis=-1))
