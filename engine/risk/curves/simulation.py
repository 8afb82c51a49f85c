"""Fitting a model to many training sets, a batch at a time."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from engine.risk.curves.models import CurveModel, LinearModel, Trees
from engine.risk.curves.problem import CurveProblem
from engine.risk.curves.set_errors import SetErrors, joined, measure, measure_fits

STAGE = "fitting training sets"
BATCH_CELLS = 500_000
KEPT_CELLS = 4_000_000  # the factors of all random sets are cached only if they hold no more numbers


@dataclass(frozen=True, kw_only=True)
class CurveFits:
    """Hold the fits to a few training sets, at one complexity."""

    grid: Floats  # (m,)
    x: Floats  # the inputs, (sets, n)
    y: Floats  # the labels, (sets, n)
    fits: Floats  # on the grid, (sets, m)
    noiseless_fit: Floats | None  # a linear model's fit to the truth at the first set's inputs


def simulate_errors(
    problem: CurveProblem, model: CurveModel, sigma: float, trials: int, limits: Limits, monitor: Monitor
) -> SetErrors:
    """Return the errors on `trials` training sets. The estimates are the SetErrors of the sets so far."""
    _require_affordable(problem, model, trials, limits)

    def simulate() -> SetErrors:
        if isinstance(model, LinearModel):
            return _gathered(_smoother_errors(problem, model, trials, monitor), trials, monitor)
        return _gathered(_noisy_errors(problem, model, sigma, trials), trials, monitor)

    sigma_key = None if isinstance(model, LinearModel) else sigma
    return monitor.cached(("curve errors", problem, model, trials, sigma_key), simulate)


def simulate_fits(
    problem: CurveProblem, model: CurveModel, sigma: float, sets: int, index: int, monitor: Monitor
) -> CurveFits:
    """Return the fits to the first training sets at the complexity with this index, on a grid to draw."""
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
) -> Iterator[SetErrors]:
    """Yield the errors of each batch of training sets, in the form that serves every σ."""
    points, weights = problem.test_points(model.polynomial_degree)
    cells_per_set = model.cost.cells if problem.random else len(model.complexities) * problem.n
    factor_cache = _factor_cache(problem, trials, len(points), monitor)
    for index, (x, noise) in enumerate(problem.training_sets(trials, max(BATCH_CELLS // cells_per_set, 1))):
        if index == 0 or problem.random:
            smoother = model.smoother(x, points, factor_cache)
        yield measure(smoother, problem.truth, x=x, noise=noise, points=points, weights=weights)


def _noisy_errors(problem: CurveProblem, model: CurveModel, sigma: float, trials: int) -> Iterator[SetErrors]:
    """Yield the errors of each batch of training sets, from fits to their noisy labels."""
    points, weights = problem.test_points(model.polynomial_degree)
    rng = problem.resampling_rng()
    for x, noise in problem.training_sets(trials, max(BATCH_CELLS // model.cost.cells, 1)):
        y = problem.truth(x) + sigma * noise
        yield measure_fits(model.fit(x, y, points, rng), y, problem.truth(points), weights)


def _gathered(batches: Iterator[SetErrors], trials: int, monitor: Monitor) -> SetErrors:
    """Join the errors of all batches, and report the progress and first estimates on the way."""
    monitor.progress(0, STAGE)
    parts: list[SetErrors] = []
    done = 0
    for batch in batches:
        parts.append(batch)
        done += batch.sets
        # Joining only when the sets have grown by a quarter keeps the copying, and the memory, in proportion.
        has_grown = len(parts) == 1 or done >= 1.25 * parts[0].sets
        if has_grown or (len(parts) - 1) * batch.point_sums.size > 4 * BATCH_CELLS:
            parts[:] = [joined(parts)]
            if 2 <= done < trials:
                monitor.estimate(lambda: parts[0])
        if done < trials:
            monitor.progress(done / trials, STAGE)
    return joined(parts)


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
    """The monitor, unless caching every set's factors would push all else out of its cache."""
    cells = sets * problem.n * (problem.n + points)
    return UNMONITORED if problem.random and cells > KEPT_CELLS else monitor


def drawing_grid(problem: CurveProblem, model: CurveModel) -> Floats:
    """Rising points of [−1, 1], enough to draw a fit through."""
    if problem.random:
        points, _ = problem.test_points(model.polynomial_degree)  # where the mean fit is known
        return points
    # The grid holds the inputs, so that a fit through the points is seen to be one.
    steps = max(problem.n - 1, 1) * math.ceil(200 / problem.n)
    return np.linspace(-1, 1, min(steps + 1, 500))
