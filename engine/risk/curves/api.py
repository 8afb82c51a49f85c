"""`curve_risk` and its result: the bias² and variance of a model on a known curve."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import checks
from engine.arrays import Bools, Floats
from engine.errors import InputError, Message, Parameter
from engine.kernel.kernels import KERNELS, MAX_DEGREE, Kernel
from engine.limits import Limits
from engine.monitor import UNMONITORED, Monitor
from engine.risk.bias_variance import Risk, is_dominated
from engine.risk.curves.models import (
    CurveModel,
    KernelRidgeModel,
    LinearModel,
    NearestNeighbours,
    Polynomials,
    SmoothingSpline,
    Trees,
)
from engine.risk.curves.problem import CurveProblem, true_curve
from engine.risk.curves.simulation import TrialErrors, simulate_errors, simulate_fits
from engine.selection.grid import penalty_grid

DEFAULT_MAX_DEGREE = 15
HIGHEST_MAX_DEGREE = 60
MAX_TREES = 1000

PENALISED_MODELS = ("kernel", "spline")
TREE_MODELS = ("tree", "bagging")
MODELS = ("knn", "poly", *PENALISED_MODELS, *TREE_MODELS)


def has_exact_risk(problem: CurveProblem, model: CurveModel) -> bool:
    """Return whether the risk has a closed form: the design is fixed, and the model is linear in y."""
    return isinstance(model, LinearModel) and not problem.random


@dataclass(frozen=True, kw_only=True)
class ErrorsPerSet:
    """Hold each training set's errors under the noise that it drew. Both arrays are (sets, complexities)."""

    train: Floats
    test: Floats  # the error that the set's fit would make on new labels

    @property
    def mean_train(self) -> Floats:
        """Return the mean training error at each complexity."""
        return np.asarray(self.train.mean(axis=0))

    @property
    def mean_test(self) -> Floats:
        """Return the mean test error at each complexity."""
        return np.asarray(self.test.mean(axis=0))

    def optimistic_sets(self, index: int) -> int:
        """Count the sets whose training error is below their test error, at complexity number `index`."""
        return int(np.count_nonzero(self.train[:, index] < self.test[:, index] * (1 - 1e-9)))


@dataclass(frozen=True, kw_only=True)
class ExampleFits:
    """Hold the fits to the first training sets at one complexity, on a grid of m points."""

    grid: Floats
    truth: Floats  # (m,)
    fits: Floats  # (sets, m)
    mean_fit: Floats  # (m,): over all the sets; for a linear model, with the noise averaged out exactly
    x: Floats  # each set's inputs, (sets, n)
    y: Floats  # each set's labels, (sets, n)


@dataclass(frozen=True, kw_only=True)
class PointwiseRisk:
    """Hold the noise, bias² and variance at each test point x, for one complexity."""

    x: Floats
    noise: Floats
    bias2: Floats
    variance: Floats
    test: Floats  # their sum

    @property
    def worst(self) -> int:
        """Return the index of the point with the largest test error; the leftmost, if several tie."""
        return int(np.argmax(self.test >= self.test.max() * (1 - 1e-9)))

    @property
    def is_constant(self) -> bool:
        """Return whether the test error is the same at every x, apart from rounding."""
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
    dominated: Bools = field(repr=False)  # whether rare sets dominate the mean: see `is_dominated`
    problem: CurveProblem = field(repr=False)
    model: CurveModel = field(repr=False)
    sigma: float = field(repr=False)
    errors: TrialErrors = field(repr=False)  # an exact risk needs only one set

    @property
    def is_exact(self) -> bool:
        """Return whether the risk comes from a formula, and not from simulation."""
        return has_exact_risk(self.problem, self.model)

    @classmethod
    def from_errors(
        cls, errors: TrialErrors, problem: CurveProblem, model: CurveModel, sigma: float
    ) -> "CurveRisk":
        """Build the risk at noise level `sigma` from the errors on simulated training sets."""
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
        """Return the training and test error of each simulated set.

        An exact risk has no such sets, so `trials` new ones are simulated. Otherwise `trials` is ignored.
        """

        def with_noise(errors: TrialErrors) -> ErrorsPerSet:
            train, test = errors.as_drawn(self.sigma)
            return ErrorsPerSet(train=train, test=test)

        if not self.is_exact:
            return with_noise(self.errors)
        subtask = monitor.subtask(convert=with_noise)
        return with_noise(simulate_errors(self.problem, self.model, self.sigma, trials, limits, subtask))

    def example_fits(self, index: int, sets: int, monitor: Monitor = UNMONITORED) -> ExampleFits:
        """Return the fits to the first `sets` training sets, at the complexity with this index."""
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
        """Return the noise, bias² and variance at each test point, for the complexity with this index."""
        x, _ = self.problem.test_points(self.model.polynomial_degree)
        noise = np.full(len(x), self.sigma**2)
        bias2, variance = self.errors.pointwise(self.sigma, index, simulated=not self.is_exact)
        return PointwiseRisk(x=x, noise=noise, bias2=bias2, variance=variance, test=noise + bias2 + variance)


def curve_risk(
    *,
    sigma: float = 0.7,
    n: int = 50,
    model: str = "knn",
    max_degree: int | None = None,
    kernel: str = "gaussian",
    gamma: float = 1.0,
    degree: int = 3,
    trees: int = 50,
    lam: float | None = None,
    s_min: float = -30,
    s_max: float = 2,
    s_step: float = 1,
    truth: str | Callable[[Any], object] = "sine",
    design: str = "fixed",
    trials: int = 100,
    seed: int = 0,
    limits: Limits | None = None,
    monitor: Monitor = UNMONITORED,
) -> CurveRisk:
    """Compute bias² and variance at each complexity of a model for a known curve, as `tradeoff` does.

        y = truth(x) + σε on [−1, 1], and test = E(y − f̂(x))² = σ² + bias² + variance

    The risk is exact in fixed design, except for trees, which are simulated in either design.
    docs/labs/tradeoff.md describes the models, and the formulas that `truth` takes.

    Parameters
    ----------
    sigma : float
        The noise's standard deviation σ.
    n : int
        The number of training points.
    model : str
        "knn" is the mean of the k nearest labels, for k from n down to 1. "poly" is least squares of each
        degree. "kernel" minimises ‖y − f‖²/2n + λ‖f‖²/2 (kernel ridge), and "spline" minimises
        ‖y − f‖²/2n + λ∫f″²/2, both at each λ. "tree" is a greedy regression tree of each depth from 0.
        "bagging" is the mean of such trees, each grown on a bootstrap sample.
    max_degree : int, optional
        The highest degree of "poly"; by default 15, or n − 1 if that is less.
    kernel : str
        The kernel of the model "kernel": "linear", "poly", "gaussian", "laplace" or "matern".
    gamma : float
        The kernel's scale γ.
    degree : int
        The degree of the kernel "poly".
    trees : int
        How many trees "bagging" averages.
    lam : float, optional
        A single penalty λ, in place of the grid.
    s_min, s_max, s_step : float
        The grid of penalties λ = 2^s, with s from `s_max` down to `s_min` in steps of `s_step`.
    truth : str or callable
        "sine", "step", "runge", "linear", a formula such as "sin(3*x)", or a function. A function is given a
        flat array of x, or one number at a time if it cannot take an array.
    design : str
        "fixed" has evenly spaced inputs, and is tested on those. "random" draws uniform inputs for each
        training set, and is tested on the whole interval.
    trials : int
        How many training sets to simulate.
    seed : int
        The seed of the simulated inputs and noise.

    Returns
    -------
    CurveRisk

    Examples
    --------
    >>> risk = curve_risk(model="poly", max_degree=2, truth=lambda x: 3 * x, n=10, sigma=1)
    >>> risk.complexity, risk.bias2.round(2), risk.variance.round(2)  # each degree adds σ²/n of variance
    (array([0, 1, 2]), array([3.67, 0.  , 0.  ]), array([0.1, 0.2, 0.3]))
    >>> risk = curve_risk(model="poly", truth=abs, sigma=0.1, n=100)
    >>> print(risk.complexity[risk.best])
    8
    """
    limits = limits or Limits()
    sigma = checks.between(sigma, "sigma", 0, checks.LARGEST_SCALE)
    n = checks.whole(n, "n", 1, limits.rows)
    trials = checks.whole(trials, "trials", 1, limits.cells)
    problem = CurveProblem(
        truth=true_curve(truth),
        n=n,
        random=checks.choice(design, "design", ("fixed", "random")) == "random",
        seed=checks.whole(seed, "seed", 0),
    )
    require_enough_data(checks.choice(model, "model", MODELS), design, n=n, trials=trials)

    family: CurveModel
    if model == "knn":
        family = NearestNeighbours(n)
    elif model == "poly":
        family = Polynomials(n, checked_max_degree(max_degree, n))
    elif model in TREE_MODELS:
        family = Trees(n, checks.whole(trees, "trees", 1, MAX_TREES) if model == "bagging" else None)
    elif model == "spline":
        family = SmoothingSpline(n, tuple(penalty_grid(s_min, s_max, s_step, lam).tolist()))
    else:
        built_in = Kernel(
            checks.choice(kernel, "kernel", KERNELS),
            gamma=checks.between(gamma, "gamma", 1e-6, 1e6),
            degree=checks.whole(degree, "degree", 1, MAX_DEGREE),
        )
        family = KernelRidgeModel(n, tuple(penalty_grid(s_min, s_max, s_step, lam).tolist()), built_in)

    def as_risk(errors: TrialErrors) -> CurveRisk:
        return CurveRisk.from_errors(errors, problem, family, sigma)

    sets = 1 if has_exact_risk(problem, family) else trials
    return as_risk(simulate_errors(problem, family, sigma, sets, limits, monitor.subtask(convert=as_risk)))


def checked_max_degree(max_degree: int | None, n: int) -> int:
    """Return the highest degree to fit to n points: `max_degree`, or the default if that is None.

    Raise InputError if `max_degree` is out of range, or too high for n points to determine.
    """
    if max_degree is None:
        return min(DEFAULT_MAX_DEGREE, n - 1)
    max_degree = checks.whole(max_degree, "max_degree", 0, HIGHEST_MAX_DEGREE)
    if max_degree >= n:
        degree, points = Parameter("max_degree"), Parameter("n")
        rule = Message(degree, f" ({max_degree}) must be below ", points, f" ({n})")
        remedy = Message("Lower ", degree, " or raise ", points, ".")
        message = Message(rule, ", since degree n − 1 already passes through every point. ", remedy)
        raise InputError(message, "max_degree", "n")
    return max_degree


def require_enough_data(model: str, design: str, *, n: int, trials: int) -> None:
    """Raise InputError for a simulation with a single training set, or a spline on under three points."""
    if model == "spline" and n < 3:
        cause = Message(Parameter("model", model), " needs at least 3 points to bend.")
        raise InputError(Message(cause, " Raise ", Parameter("n"), "."), "n", "model")
    if model in TREE_MODELS and trials < 2:
        cause = Message(Parameter("model", model), " needs at least 2 sets to tell bias from variance.")
        raise InputError(Message(cause, " Raise ", Parameter("trials"), "."), "trials", "model")
    if design == "random" and trials < 2:
        cause = Message(Parameter("design", "random"), " needs at least 2 sets to tell bias from variance.")
        remedy = Message(" Raise ", Parameter("trials"), ", or choose ", Parameter("design", "fixed"), ".")
        raise InputError(Message(cause, remedy), "trials", "design")
