"""`linear_risk`: the risk of least squares or a remedy on a simulated problem, with theory beside it."""

from dataclasses import dataclass, field

import numpy as np

from engine import checks
from engine.arrays import Bools, Floats
from engine.limits import Limits
from engine.linear.methods import METHODS, OLS, SKETCH, SUBSET, LinearSmoother, Method
from engine.monitor import UNMONITORED, Monitor
from engine.risk.bias_variance import MIN_TRIALS_TO_COMPARE
from engine.risk.linear import theory
from engine.risk.linear.approximation import is_quick_to_search, sparse_approximation
from engine.risk.linear.fit_diagnostics import ExampleSet
from engine.risk.linear.fixed_design import simulated_test_error
from engine.risk.linear.problem import Design, LinearProblem
from engine.risk.linear.simulation import MethodRisk, method_risk, require_affordable
from engine.selection.grid import penalty_grid

MAX_DECAY = 6
MAX_CORRELATION = 0.999


@dataclass(frozen=True, kw_only=True, repr=False)
class LinearRisk(MethodRisk):
    """Hold a `Risk` from the simplest model to the most complex, with what theory says of it.

    Attributes
    ----------
    complexity : array (m,)
        A λ, or a count of columns, components, projections or steps.
    approximation, estimation : array (m,)
        The excess risk, split into the two errors that docs/mathematics/regression.md defines.
    theory : array (m,)
        The test error by formula: infinite where the mean is, and NaN where there is no formula.
    simulated, simulated_se : array (m,) or None
        Beside an exact risk, the test error by simulation and its standard error; otherwise None.
    samples_needed : int
        The least n ≥ d at which least squares has an excess risk below `delta`.
    """

    approximation: Floats  # the excess risk of the best θ in the method's class
    theory: Floats
    simulated: Floats | None
    simulated_se: Floats | None
    samples_needed: int  # for least squares on all columns to have an excess risk below δ
    problem: LinearProblem = field(repr=False)
    method: Method = field(repr=False)
    sigma: float = field(repr=False)
    example: ExampleSet = field(repr=False)

    @property
    def estimation(self) -> Floats:
        """Return the estimation error: the excess risk less the approximation error."""
        return self.excess - self.approximation

    @property
    def approximation_is_bound(self) -> bool:
        """Return whether `approximation` is only an upper bound, because an exact search would be slow."""
        if isinstance(self.method, LinearSmoother) or self.method.penalised:
            return False
        design = self.problem.design
        # Stepwise selection finds a single column.
        single_column = self.problem.sparsity == 1 or (design.n == 1 and not design.random)
        return not (single_column or _is_searched_exactly(self.problem, self.method))

    @property
    def splits_agree(self) -> Bools:
        """Return a mask of the complexities at which bias² is known to equal the approximation error.

        There the mean fit is the best model in the method's class.
        """
        equal = np.asarray(abs(self.bias2 - self.approximation) <= 1e-9 * self.excess)
        if self.trials == 0:
            return equal
        if self.method in (OLS, SKETCH):  # what Gaussian columns leave out acts as more noise
            return np.asarray((self.complexity < self.problem.design.n) | (self.excess == 0))
        return np.asarray(self.excess == 0)

    @property
    def splits_differ(self) -> Bools:
        """Return a mask of the complexities at which bias² and the approximation error clearly differ.

        A simulated gap must exceed three standard errors of bias², from at least MIN_TRIALS_TO_COMPARE
        trials.
        """
        if self.trials == 0:
            return ~self.splits_agree
        if self.trials < MIN_TRIALS_TO_COMPARE:
            return np.zeros(len(self.complexity), bool)
        # bias² is the squared error of a mean fit that itself has this variance, which bounds its error.
        of_mean_fit = self.variance / self.trials
        bias2_se = np.sqrt(4 * self.bias2 * of_mean_fit + 2 * of_mean_fit**2)
        gap = self.bias2 - self.approximation
        clear_gap = gap if self.approximation_is_bound else abs(gap)
        return np.asarray((clear_gap > 3 * bias2_se + 1e-9 * self.excess) & ~self.splits_agree)

    @property
    def least_squares_is_infinite(self) -> bool:
        """Return whether least squares on all columns has an infinite expected test error on this problem."""
        design = self.problem.design
        return design.random and self.sigma > 0 and theory.has_infinite_mean(design.n, design.d)


def linear_risk(
    *,
    method: str = "ols",
    design: str = "fixed",
    n: int = 50,
    d: int = 20,
    sigma: float = 1.0,
    signal: float = 1.0,
    decay: float = 0.0,
    correlation: float = 0.0,
    sparsity: int = 5,
    lam: float | None = None,
    s_min: float = -12,
    s_max: float = 4,
    s_step: float = 0.5,
    delta: float = 0.1,
    trials: int = 100,
    seed: int = 0,
    limits: Limits | None = None,
    monitor: Monitor = UNMONITORED,
) -> LinearRisk:
    """Compute bias² and variance at each complexity of a linear method, as `linear` does.

        y = Xθ* + σε with Gaussian X, and test = E(y − θ̂·x)² = σ² + bias² + variance

    Ridge minimises ‖y − Xθ‖²/2n + λ‖θ‖²/2, and the lasso ‖y − Xθ‖²/2n + λ‖θ‖₁. No method has an intercept.
    docs/labs/linear.md describes the methods.

    Parameters
    ----------
    method : str
        "ridge" or "lasso", at each λ. "ols" (on the first columns), "pcr", "sketch", "forward", "backward" or
        "subset", at each count from 1 to d. "descent", for gradient descent from 0 that stops after 1, 2,
        3, 4, 6, 8, … 65,536 steps.
    design : str
        "fixed" draws X once, and tests on it. "random" draws X for each training set, and tests on new rows.
    n, d : int
        The numbers of rows and columns of X.
    sigma : float
        The noise's standard deviation σ.
    signal : float
        The length ‖θ*‖ of the true coefficients.
    decay : float
        Column j has variance j^−decay.
    correlation : float
        Columns i and j have this correlation to the power |i − j|. It is from −0.999 to 0.999.
    sparsity : int
        How many entries of θ* are not 0. They are the first ones, and are equal.
    lam : float, optional
        A single penalty λ, in place of the grid.
    s_min, s_max, s_step : float
        The grid of penalties λ = 2^s, with s from `s_max` down to `s_min` in steps of `s_step`.
    delta : float
        The excess risk that `samples_needed` aims at.
    trials : int
        How many training sets to simulate.
    seed : int
        The seed of the simulated inputs and noise.

    Returns
    -------
    LinearRisk

    Examples
    --------
    >>> risk = linear_risk(n=10, d=3, sparsity=1)
    >>> risk.complexity, risk.bias2, risk.variance.round(6)  # each column adds σ²/n of variance
    (array([1, 2, 3]), array([0., 0., 0.]), array([0.1, 0.2, 0.3]))
    """
    limits = limits or Limits()
    estimator = METHODS[checks.choice(method, "method", METHODS)]
    problem = LinearProblem(
        design=Design(
            n=checks.whole(n, "n", 1, limits.cells),
            d=checks.whole(d, "d", 1, limits.cells),
            decay=checks.between(decay, "decay", 0, MAX_DECAY),
            correlation=checks.between(correlation, "correlation", -MAX_CORRELATION, MAX_CORRELATION),
            random=checks.choice(design, "design", ("fixed", "random")) == "random",
            seed=checks.whole(seed, "seed", 0),
        ),
        signal=checks.between(signal, "signal", 0, checks.LARGEST_SCALE),
        sparsity=checks.whole(sparsity, "sparsity", 1),
    )
    sigma = checks.between(sigma, "sigma", 0, checks.LARGEST_SCALE)
    delta = checks.between(delta, "delta", 1 / checks.LARGEST_SCALE, checks.LARGEST_SCALE)
    trials = checks.whole(trials, "trials", 2, limits.cells)
    lams = penalty_grid(s_min, s_max, s_step, lam)
    require_affordable(problem.design, estimator, lams, trials, limits)

    example = ExampleSet.draw(problem, sigma, monitor)
    simulated = simulated_se = None
    if isinstance(estimator, LinearSmoother) and not problem.design.random:
        simulated, simulated_se = simulated_test_error(
            problem, estimator, lams, sigma=sigma, trials=trials, monitor=monitor
        )

    def completed(risk: MethodRisk) -> LinearRisk:
        """Add the approximation error and the theory to a final or an early result."""
        by_formula = risk.test
        if risk.trials > 0:
            by_formula = sigma**2 + theory.random_design_excess(problem, estimator, sigma, risk.complexity)
        return LinearRisk(
            **vars(risk),
            approximation=np.minimum(_approximation(problem, estimator, risk, monitor), risk.excess),
            theory=by_formula,
            simulated=simulated,
            simulated_se=simulated_se,
            samples_needed=theory.samples_needed(
                problem.design.d, sigma, delta, random=problem.design.random
            ),
            problem=problem,
            method=estimator,
            sigma=sigma,
            example=example,
        )

    subtask = monitor.subtask(convert=completed)
    return completed(method_risk(problem, estimator, lams, sigma=sigma, trials=trials, monitor=subtask))


def _approximation(problem: LinearProblem, method: Method, risk: MethodRisk, monitor: Monitor) -> Floats:
    """Return the approximation error at each complexity: the least excess risk of any θ that it allows."""
    if method.shrinks:  # neither a penalty nor stopping early rules out any θ
        return np.zeros(len(risk.complexity))
    if risk.subspace_error is not None:
        return risk.subspace_error
    exact = _is_searched_exactly(problem, method)
    key = ("linear approximation", problem, exact)
    return monitor.cached(key, lambda: sparse_approximation(problem, exact=exact, monitor=monitor))


def _is_searched_exactly(problem: LinearProblem, method: Method) -> bool:
    """Return whether the approximation error comes from best subset, and not from a greedy upper bound."""
    return method is SUBSET or is_quick_to_search(problem)
