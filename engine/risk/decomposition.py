"""Bias² and variance of any estimator, by training it on many simulated sets."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from engine import checks
from engine.arrays import Floats
from engine.errors import InputError
from engine.labels import column_names, columns_like
from engine.limits import Limits, require
from engine.phrases import counted
from engine.printing import text_table
from engine.risk.bias_variance import debiased, standard_error

T = TypeVar("T")
FRESH_POINTS = 1000


class Estimator(Protocol):
    """Describe any object that is trained and used as scikit-learn's regressors are."""

    def fit(self, X: Any, y: Any, /) -> object:
        """Train on X (n, d) and y (n,)."""

    def predict(self, X: Any, /) -> Any:
        """Return a label for each row of X (m, d)."""


@dataclass(frozen=True)
class Parts(Generic[T]):
    """Hold the parts of test = noise + bias2 + variance, with their standard errors over the trials."""

    bias2: T
    variance: T
    noise: T
    test: T
    bias2_se: T
    variance_se: T
    test_se: T


@dataclass(frozen=True, repr=False)
class Decomposition(Parts[float]):
    """Hold the parts of the test error that `decompose` estimated.

    The standard errors are the jackknife's, over trials; they do not cover the choice of `points`. bias² is
    corrected for the finite number of trials and floored at 0, once overall and once at each point. So the
    mean of `pointwise.bias2` can be a little above `bias2`.

    Attributes
    ----------
    bias2, variance, noise, test : float
        The three parts and their sum, averaged over `points`.
    bias2_se, variance_se, test_se : float
        Their standard errors.
    points : array (m, d)
        Where the error was measured.
    pointwise : object
        The same seven names, as arrays (m,) over the rows of `points`.
    """

    points: Floats
    pointwise: Parts[Floats]

    def __repr__(self) -> str:
        columns = {
            "part": ["bias2", "variance", "noise", "test"],
            "value": [self.bias2, self.variance, self.noise, self.test],
            "se": [self.bias2_se, self.variance_se, 0.0, self.test_se],
        }
        return (
            f"Decomposition of the test error at {counted(len(self.points), 'point')}\n{text_table(columns)}"
        )


def decompose(
    estimator: Estimator,
    X: object,
    truth: Callable[[Floats], object],
    sigma: float,
    *,
    points: object = None,
    trials: int = 200,
    seed: int = 0,
) -> Decomposition:
    """Estimate the bias² and variance of any estimator, by training it on many simulated sets.

        y = truth(X) + σε with Gaussian ε, and test = σ² + bias² + variance

    Parameters
    ----------
    estimator : object with fit(X, y) and predict(X)
        Each trial trains a copy on arrays, so the estimator itself is left unfitted.
    X : array (n, d) or callable
        An array, for a fixed design; or a function from a numpy `Generator` to an array, for a random one.
    truth : callable
        A function from inputs (n, d) to their n labels without noise.
    sigma : float
        The noise's standard deviation σ.
    points : array (m, d), optional
        Where to measure; by default a fixed X itself, or 1,000 rows of a random one.
    trials : int
        How many training sets to simulate: 3 or more, with `trials` × m at most 50 million.
    seed : int
        The seed of the inputs and the noise. An estimator with randomness of its own needs its own seed.

    Returns
    -------
    Decomposition

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeRegressor
    >>> parts = decompose(
    ...     DecisionTreeRegressor(max_depth=2, random_state=0),
    ...     X=lambda rng: rng.uniform(-1, 1, (50, 1)),
    ...     truth=lambda X: np.sin(np.pi * X[:, 0]),
    ...     sigma=0.3,
    ...     trials=100,
    ... )
    >>> round(parts.bias2, 2), round(parts.variance, 2)
    (0.02, 0.06)
    """
    if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise InputError("estimator must be an object with fit(X, y) and predict(X).", "estimator")
    if not callable(truth):
        raise InputError("truth must be a function that gives the noiseless labels of X.", "truth")
    sigma = checks.nonnegative(sigma, "sigma")
    trials = checks.whole(trials, "trials", 3)
    seed = checks.whole(seed, "seed", 0)
    test_points = _test_points(X, points, seed)
    cells = trials * len(test_points)
    remedy = "Use fewer trials or points."
    require(cells, Limits().cells, "predictions (trials × points)", remedy, "trials", "points")

    true_values = _labels(truth, test_points, "truth")
    misses = np.zeros((trials, len(test_points)))
    for trial in range(trials):
        rng = np.random.default_rng([seed, 1, trial])
        inputs = _draw_inputs(X, rng)
        model = copy.deepcopy(estimator)
        model.fit(inputs, _labels(truth, inputs, "truth") + sigma * rng.standard_normal(len(inputs)))
        misses[trial] = _labels(model.predict, test_points, "estimator") - true_values
    overall = {name: float(part[0]) for name, part in vars(_parts(misses[:, None, :], sigma)).items()}
    return Decomposition(**overall, points=test_points, pointwise=_parts(misses[:, :, None], sigma))


def _draw_inputs(X: object, rng: np.random.Generator) -> Floats:
    """Return one trial's inputs: a fresh draw if X is a function of `rng`, and otherwise X itself."""
    return checks.matrix(X(rng) if callable(X) else X, "X")


def _test_points(X: object, points: object, seed: int) -> Floats:
    """Return the test points: `points` if given, else a fixed X, else fresh draws of X."""
    rng = np.random.default_rng([seed, 0])
    first = X(rng) if callable(X) else X
    inputs = checks.matrix(first, "X")
    if points is not None:
        given = checks.matrix(columns_like(points, "points", column_names(first)), "points")
        columns = inputs.shape[1]
        if given.shape[1] != columns:
            raise InputError(f"points has {given.shape[1]} columns, but X has {columns}.", "points", "X")
        return given
    if not callable(X):
        return inputs
    more = [_draw_inputs(X, rng) for _ in range(FRESH_POINTS // len(inputs))]
    return np.vstack([inputs, *more])[:FRESH_POINTS]


def _labels(function: Callable[[Floats], object], X: Floats, name: str) -> Floats:
    """Call a user's function on a copy of X (n, d), and return its labels as (n,).

    Raise an InputError that blames the argument `name` unless the function gives a number for each row.
    """
    given = function(X.copy())
    try:
        labels = checks.numbers(given, "its result")
    except InputError as error:
        raise InputError(f"{name} gave unusable labels: {error}", name) from None
    if labels.shape not in ((len(X),), (len(X), 1)):
        raise InputError(f"{name} must give a label for each of {len(X)} rows, not {labels.shape}.", name)
    return labels.ravel()


def _parts(misses: Floats, sigma: float) -> Parts[Floats]:
    """Decompose the test error in each group of points. `misses` is fit − truth (trials, groups, points)."""
    trials = len(misses)
    mean_miss = misses.mean(axis=0)
    deviations = misses - mean_miss
    scatter = np.mean(deviations**2, axis=2)
    raw_bias2 = np.mean(mean_miss**2, axis=1)
    excess = raw_bias2 + scatter.mean(axis=0)
    bias2 = debiased(raw_bias2, scatter.mean(axis=0), trials)
    noise = np.full(len(bias2), sigma**2)
    # The jackknife in closed form: what leaving out each trial does to each estimate, times trials − 1.
    influence_on_variance = scatter * trials / (trials - 2)
    influence_on_test = scatter + 2 * np.mean(deviations * mean_miss, axis=2)
    return Parts(
        bias2=bias2,
        variance=excess - bias2,
        noise=noise,
        test=noise + excess,
        bias2_se=standard_error(influence_on_test - influence_on_variance),
        variance_se=standard_error(influence_on_variance),
        test_se=standard_error(influence_on_test),
    )
