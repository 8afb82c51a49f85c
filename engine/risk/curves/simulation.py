"""Fit a model to many simulated training sets, and store its errors in a form that serves every σ.

A smoother is linear in its labels, so its error is miss + σ·noise_fit: `miss` is its error on noiseless
labels, and `noise_fit` is its fit to noise of variance 1. The noise is averaged exactly; only the inputs are
simulated.

A tree is not linear, so it is fitted to noisy labels. All of its error is then stored as `miss`, the terms of
`noise_fit` are 0, and the errors hold for that σ alone.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from engine.risk.bias_variance import Risk, debiased, exact_risk, simulated_risk
from engine.risk.curves.models import CurveModel, Fits, LinearModel, Trees
from engine.risk.curves.problem import Curve, CurveProblem
from engine.risk.curves.smoothers import CurveSmoother

ROUNDING = 1e-24  # a squared error below this is an exact fit
STAGE = "fitting training sets"
BATCH_CELLS = 500_000
MAX_CACHED_CELLS = 4_000_000  # the factors of all random sets are cached only if they hold no more numbers


@dataclass(frozen=True, kw_only=True)
class TrialErrors:
    """Hold a model's errors on simulated sets at each complexity, as signal and noise terms."""

    # (sets, complexities, 3): the means of miss², miss·noise_fit and noise_fit²
    test_terms: Floats
    train_terms: Floats
    # (sets, complexities)
    noise_variance: Floats  # the expectation of noise_fit², averaged over the test points
    residual_norm2: Floats  # ‖I − H‖²
    df: Floats
    # (3, complexities, points): the sums over the sets of miss, miss² and the expectation of noise_fit²
    point_sums: Floats

    @property
    def sets(self) -> int:
        """Return the number of training sets."""
        return len(self.df)

    def as_drawn(self, sigma: float) -> tuple[Floats, Floats]:
        """Return each set's training and test error under the noise it drew, each (sets, complexities)."""
        powers = np.array([1, 2 * sigma, sigma**2])
        train = np.maximum(self.train_terms @ powers, 0)
        test = np.maximum(self.test_terms @ powers, 0) + sigma**2
        return train, test

    def excess(self, sigma: float) -> Floats:
        """Return each set's test error less σ², averaged over the noise: (sets, complexities)."""
        return self.test_terms[..., 0] + sigma**2 * self.noise_variance

    def fixed_design_risk(self, sigma: float, n: int) -> Risk:
        """Return the exact bias², variance and errors in fixed design, at the noise level `sigma`.

        Every trial must have had the same n training inputs, which are also the test inputs.
        """
        return exact_risk(
            bias2=self.test_terms[0, :, 0],
            df=self.df[0],
            hat_norm2=n * self.noise_variance[0],
            residual_norm2=self.residual_norm2[0],
            sigma=sigma,
            n=n,
        )

    def simulated_risk(self, sigma: float, n: int, weights: Floats) -> Risk:
        """Return the risk averaged over the sets of n points. `weights` are those of the test points."""
        miss, miss2, _ = self.point_sums / self.sets
        scatter = np.maximum(miss2 - miss**2, 0)
        return simulated_risk(
            excess=self.excess(sigma),
            bias2=debiased(miss**2 @ weights, scatter @ weights, self.sets),
            train=self.train_terms[..., 0] + sigma**2 * self.residual_norm2 / n,
            df=self.df,
            sigma=sigma,
        )

    def mean_miss(self) -> Floats:
        """Return the mean fit less the truth at the test points: (complexities, points)."""
        return np.asarray(self.point_sums[0] / self.sets)

    def pointwise(self, sigma: float, index: int, *, simulated: bool) -> tuple[Floats, Floats]:
        """Return bias² and variance at each test point, for the complexity with this index.

        If the risk is `simulated`, bias² is corrected for the finite number of sets.
        """
        miss, miss2, noise_variance = self.point_sums[:, index] / self.sets
        miss2 = np.where(miss2 < ROUNDING, 0, miss2)
        bias2 = miss2
        if simulated:
            bias2 = np.minimum(debiased(miss**2, np.maximum(miss2 - miss**2, 0), self.sets), miss2)
        return bias2, miss2 - bias2 + sigma**2 * noise_variance


def measure_smoother(
    smoother: CurveSmoother, truth: Curve, *, x: Floats, noise: Floats, points: Floats, weights: Floats
) -> TrialErrors:
    """Return a smoother's errors on the sets with inputs x and standard normal `noise` (sets, n).

    The test error is the mean over `points` (m,) with these `weights`.
    """
    f = truth(x)
    n = x.shape[1]
    miss = smoother.predicted(f) - truth(points)
    noise_variance = smoother.noise_variance()
    test_terms = _mean_products(miss, smoother.predicted(noise), weights)
    train_terms = _mean_products(
        smoother.fitted(f) - f[:, None], smoother.fitted(noise) - noise[:, None], np.full(n, 1 / n)
    )
    df, residual_norm2 = smoother.traces()
    shape = test_terms.shape[:2]  # a fixed design has one row for all its sets, until it is broadcast
    return TrialErrors(
        test_terms=test_terms,
        train_terms=train_terms,
        noise_variance=np.broadcast_to(noise_variance @ weights, shape),
        residual_norm2=np.broadcast_to(residual_norm2, shape),
        df=np.broadcast_to(df, shape),
        point_sums=len(noise) * np.stack([part.mean(axis=0) for part in (miss, miss**2, noise_variance)]),
    )


def _measure_fits(fits: Fits, y: Floats, true_values: Floats, weights: Floats) -> TrialErrors:
    """Return the errors of `fits` to noisy labels y (sets, n). `true_values` are those at the test points."""
    miss = fits.predicted - true_values
    squares = miss**2
    errors = np.stack([squares @ weights, np.mean((fits.fitted - y[:, None]) ** 2, axis=2)])
    terms = np.zeros((*errors.shape, 3))
    terms[..., 0] = np.where(errors < ROUNDING, 0, errors)
    return TrialErrors(
        test_terms=terms[0],
        train_terms=terms[1],
        noise_variance=np.zeros_like(fits.df),
        residual_norm2=np.zeros_like(fits.df),
        df=fits.df,
        point_sums=np.stack([miss.sum(axis=0), squares.sum(axis=0), np.zeros(miss.shape[1:])]),
    )


def _concatenate(parts: Sequence[TrialErrors]) -> TrialErrors:
    """Join the errors of several batches of sets, in order."""
    if len(parts) == 1:
        return parts[0]
    return TrialErrors(
        test_terms=np.concatenate([part.test_terms for part in parts]),
        train_terms=np.concatenate([part.train_terms for part in parts]),
        noise_variance=np.concatenate([part.noise_variance for part in parts]),
        residual_norm2=np.concatenate([part.residual_norm2 for part in parts]),
        df=np.concatenate([part.df for part in parts]),
        point_sums=np.sum([part.point_sums for part in parts], axis=0),
    )


def _mean_products(miss: Floats, noise_fit: Floats, weights: Floats) -> Floats:
    """Return the weighted means over the points of miss², miss·noise_fit and noise_fit², on a last axis."""
    means = np.broadcast_arrays(miss**2 @ weights, (miss * noise_fit) @ weights, noise_fit**2 @ weights)
    terms = np.stack(means, axis=-1)
    return np.where(abs(terms) < ROUNDING, 0, terms)


@dataclass(frozen=True, kw_only=True)
class CurveFits:
    """Hold the fits to the first training sets, at one complexity."""

    grid: Floats  # (m,)
    x: Floats  # the inputs, (sets, n)
    y: Floats  # the labels, (sets, n)
    fits: Floats  # on the grid, (sets, m)
    noiseless_fit: Floats | None  # a linear model's fit to the truth at the first set's inputs


def simulate_errors(
    problem: CurveProblem, model: CurveModel, sigma: float, trials: int, limits: Limits, monitor: Monitor
) -> TrialErrors:
    """Return the model's errors on `trials` training sets, or raise InputError if that exceeds the limits.

    The monitor caches the result, and is offered the TrialErrors of the sets so far as early estimates.
    """
    _require_affordable(problem, model, trials, limits)

    def simulate() -> TrialErrors:
        if isinstance(model, LinearModel):
            return _collect_batches(_smoother_errors(problem, model, trials, monitor), trials, monitor)
        return _collect_batches(_noisy_errors(problem, model, sigma, trials), trials, monitor)

    sigma_key = None if isinstance(model, LinearModel) else sigma
    return monitor.cached(("curve errors", problem, model, trials, sigma_key), simulate)


def simulate_fits(
    problem: CurveProblem, model: CurveModel, sigma: float, sets: int, index: int, monitor: Monitor
) -> CurveFits:
    """Return the first `sets` training sets' fits on the `drawing_grid`, at complexity number `index`."""
    grid = drawing_grid(problem, model)
    x, noise = next(problem.training_sets(sets, batch=sets))
    y = problem.truth(x) + sigma * noise
    noiseless_fit = None
    if isinstance(model, LinearModel):
        key = ("curve fits", problem, model, sets)
        truth_fits, noise_fits = monitor.cached(key, lambda: _smoother_fits(problem, model, sets, monitor))
        fits = truth_fits[:, index] + sigma * noise_fits[:, index]
        noiseless_fit = truth_fits[0, index]
    else:
        fits = monitor.cached(
            ("noisy curve fits", problem, model, sets, sigma),
            lambda: model.fit(x, y, grid, problem.resampling_rng()).predicted,
        )[:, index]
    return CurveFits(grid=grid, x=np.broadcast_to(x, y.shape), y=y, fits=fits, noiseless_fit=noiseless_fit)


def _require_affordable(problem: CurveProblem, model: CurveModel, trials: int, limits: Limits) -> None:
    """Raise InputError if fitting `trials` sets would exceed the limits on work or memory."""
    cost = model.cost
    work = cost.label_work + cost.input_work if problem.random else cost.label_work
    is_bagged = isinstance(model, Trees) and model.bagged is not None
    other = Message("lower ", Parameter("trees")) if is_bagged else "try fewer complexities"
    remedy = Message("Lower ", Parameter("trials"), " or ", Parameter("n"), ", or ", other, ".")
    require(trials * work, limits.work, "operations for these training sets", remedy, "trials", "n")
    cells = 20 * trials * len(model.complexities)
    require(cells, limits.cells, "numbers for these training sets", remedy, "trials")
    require(4 * cost.cells, limits.cells, "numbers for one set", Message("Lower ", Parameter("n"), "."), "n")


def _smoother_errors(
    problem: CurveProblem, model: LinearModel, trials: int, monitor: Monitor
) -> Iterator[TrialErrors]:
    """Yield the errors of successive batches of training sets, with separate terms for signal and noise."""
    points, weights = problem.test_points(model.polynomial_degree)
    cells_per_set = model.cost.cells if problem.random else len(model.complexities) * problem.n
    factor_cache = _factor_cache(problem, trials, len(points), monitor)
    for index, (x, noise) in enumerate(problem.training_sets(trials, max(BATCH_CELLS // cells_per_set, 1))):
        if index == 0 or problem.random:
            smoother = model.smoother(x, points, factor_cache)
        yield measure_smoother(smoother, problem.truth, x=x, noise=noise, points=points, weights=weights)


def _noisy_errors(
    problem: CurveProblem, model: CurveModel, sigma: float, trials: int
) -> Iterator[TrialErrors]:
    """Yield the errors of each batch of training sets, from fits to their noisy labels."""
    points, weights = problem.test_points(model.polynomial_degree)
    rng = problem.resampling_rng()
    for x, noise in problem.training_sets(trials, max(BATCH_CELLS // model.cost.cells, 1)):
        y = problem.truth(x) + sigma * noise
        yield _measure_fits(model.fit(x, y, points, rng), y, problem.truth(points), weights)


def _collect_batches(batches: Iterator[TrialErrors], trials: int, monitor: Monitor) -> TrialErrors:
    """Join the errors of `trials` sets in all, offering the monitor those so far as early estimates."""
    monitor.progress(0, STAGE)
    parts: list[TrialErrors] = []
    done = 0
    for batch in batches:
        parts.append(batch)
        done += batch.sets
        # Joining only when the sets have grown by a quarter keeps the copying, and the memory, in proportion.
        has_grown = len(parts) == 1 or done >= 1.25 * parts[0].sets
        if has_grown or (len(parts) - 1) * batch.point_sums.size > 4 * BATCH_CELLS:
            parts[:] = [_concatenate(parts)]
            if 2 <= done < trials:
                monitor.estimate(lambda: parts[0])
        if done < trials:
            monitor.progress(done / trials, STAGE)
    return _concatenate(parts)


def _smoother_fits(
    problem: CurveProblem, model: LinearModel, sets: int, monitor: Monitor
) -> tuple[Floats, Floats]:
    """Return the fits to noiseless labels and to noise of variance 1, each (sets, complexities, m).

    A fixed design has one noiseless fit for all its sets.
    """
    grid = drawing_grid(problem, model)
    one_at_a_time = problem.random and sets * model.cost.cells >= 4 * BATCH_CELLS
    batches = list(problem.training_sets(sets, batch=1 if one_at_a_time else sets))
    factor_cache = _factor_cache(problem, sets, len(grid), monitor)
    truth_fits = []
    noise_fits = []
    for index, (x, noise) in enumerate(batches):
        monitor.progress(index / len(batches), STAGE)
        smoother = model.smoother(x, grid, factor_cache)
        truth_fits.append(smoother.predicted(problem.truth(x)))
        noise_fits.append(smoother.predicted(noise))
    return np.concatenate(truth_fits), np.concatenate(noise_fits)


def _factor_cache(problem: CurveProblem, sets: int, points: int, monitor: Monitor) -> Monitor:
    """Return `monitor`, or UNMONITORED (no cache) if random sets' factors would exceed MAX_CACHED_CELLS.

    `points` is the number of prediction points.
    """
    cells = sets * problem.n * (problem.n + points)
    return UNMONITORED if problem.random and cells > MAX_CACHED_CELLS else monitor


def drawing_grid(problem: CurveProblem, model: CurveModel) -> Floats:
    """Return the increasing x in [−1, 1] at which fits are drawn: in random design, the test points."""
    if problem.random:
        points, _ = problem.test_points(model.polynomial_degree)  # where the mean fit is known
        return points
    # The grid holds the inputs, so that a fit through the points is seen to be one.
    steps = max(problem.n - 1, 1) * math.ceil(200 / problem.n)
    return np.linspace(-1, 1, min(steps + 1, 500))
