"""Bias² and variance of any estimator, by training it on many simulated sets."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

import numpy as np

from engine import checks
from engine.arrays import Floats
from engine.errors import InputError
from engine.limits import Limits, require
from engine.risk.terms import debiased, standard_error

T = TypeVar("T")
FRESH_POINTS = 1000


class Estimator(Protocol):
    """Anything that is trained and used as scikit-learn's regressors are."""

    def fit(self, X: Any, y: Any, /) -> object:
        """Train on X (n, d) and y (n,)."""

    def predict(self, X: Any, /) -> Any:
        """Return a label for each row of X (m, d)."""


@dataclass(frozen=True)
class Parts(Generic[T]):
    """test = noise + bias2 + variance, with the standard errors that a finite number of trials leaves."""

    bias2: T
    variance: T
    noise: T
    test: T
    bias2_se: T
    variance_se: T
    test_se: T


@dataclass(frozen=True)
class Decomposition(Parts[float]):
    """The parts averaged over `points`, and in `pointwise` as arrays with an entry for each."""

    points: Floats
    pointwise: Parts[Floats]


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
    """Split the expected squared error of `estimator` on labels y = truth(X) + σ·(standard normal noise).

    `estimator` has `fit(X, y)` and `predict(X)`; each trial trains a copy of it. `truth` maps (n, d) inputs
    to their n noiseless labels. X is an (n, d) array for a fixed design, or for a random design a function
    that draws one from a numpy Generator. The error is measured at `points`, (m, d): by default at a fixed
    X itself, or at 1000 fresh draws.

    Predicting the mean of ten labels has variance σ²/10, and here misses the truth by 1 everywhere:

    >>> class Mean:
    ...     def fit(self, X, y): self.mean = y.mean()
    ...     def predict(self, X): return np.full(len(X), self.mean)
    >>> parts = decompose(Mean(), [[-1], [1]] * 5, lambda X: X[:, 0], sigma=1)
    >>> round(parts.bias2, 1), round(parts.variance, 1), parts.noise
    (1.0, 0.1, 1.0)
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
    return checks.matrix(X(rng) if callable(X) else X, "X")


def _test_points(X: object, points: object, seed: int) -> Floats:
    """Where the error is measured: at `points`, or a fixed X, or fresh draws of a random one."""
    rng = np.random.default_rng([seed, 0])
    inputs = _draw_inputs(X, rng)
    if points is not None:
        given = checks.matrix(points, "points")
        columns = inputs.shape[1]
        if given.shape[1] != columns:
            raise InputError(f"points has {given.shape[1]} columns, but X has {columns}.", "points", "X")
        return given
    if not callable(X):
        return inputs
    more = [_draw_inputs(X, rng) for _ in range(FRESH_POINTS // len(inputs))]
    return np.vstack([inputs, *more])[:FRESH_POINTS]


def _labels(function: Callable[[Floats], object], X: Floats, name: str) -> Floats:
    """A label per row of X, from a user's function, which may give a column and may change its input."""
    given = function(X.copy())
    try:
        labels = checks.numbers(given, "its result")
    except InputError as error:
        raise InputError(f"{name} gave unusable labels: {error}", name) from None
    if labels.shape not in ((len(X),), (len(X), 1)):
        raise InputError(f"{name} must give a label for each of {len(X)} rows, not {labels.shape}.", name)
    return labels.ravel()


def _parts(misses: Floats, sigma: float) -> Parts[Floats]:
    """The parts for each group of points, from prediction − truth of shape (trials, groups, points)."""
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
