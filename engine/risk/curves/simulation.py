"""Fitting a model to many training sets, a batch at a time."""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from engine.risk.curves.models import CurveModel
from engine.risk.curves.problem import CurveProblem
from engine.risk.curves.set_errors import SetErrors, joined, measure

STAGE = "fitting training sets"
BATCH_CELLS = 500_000
KEPT_CELLS = 4_000_000  # the factors of all random sets are cached only if they hold no more numbers


@dataclass(frozen=True, kw_only=True)
class CurveFits:
    """The fits to a few training sets, in two parts that serve every σ."""

    grid: Floats  # (m,)
    x: Floats  # the first set's inputs, (n,)
    noise: Floats  # and its noise, of variance 1
    truth_fits: Floats  # to noiseless labels, (sets, complexities, m); a fixed design has one for all sets
    noise_fits: Floats  # to the noise alone, (sets, complexities, m)


def simulate_errors(
    problem: CurveProblem, model: CurveModel, trials: int, limits: Limits, monitor: Monitor
) -> SetErrors:
    """The errors on `trials` training sets. The estimates are the SetErrors of the sets so far."""
    _require_affordable(problem, model, trials, limits)
    key = ("curve errors", problem, model, trials)
    return monitor.cached(key, lambda: _simulate_errors(problem, model, trials, monitor))


def simulate_fits(problem: CurveProblem, model: CurveModel, sets: int, monitor: Monitor) -> CurveFits:
    """The fits to the first training sets, on a grid that is fine enough to draw."""
    return monitor.cached(
        ("curve fits", problem, model, sets), lambda: _simulate_fits(problem, model, sets, monitor)
    )


def _require_affordable(problem: CurveProblem, model: CurveModel, trials: int, limits: Limits) -> None:
    cost = model.cost
    work = cost.label_work + cost.input_work if problem.random else cost.label_work
    remedy = Message("Lower ", Parameter("trials"), " or ", Parameter("n"), ", or try fewer complexities.")
    require(trials * work, limits.work, "operations for these training sets", remedy, "trials", "n")
    cells = 20 * trials * len(model.complexities)
    require(cells, limits.cells, "numbers for these training sets", remedy, "trials")
    require(4 * cost.cells, limits.cells, "numbers for one set", Message("Lower ", Parameter("n"), "."), "n")


def _simulate_errors(problem: CurveProblem, model: CurveModel, trials: int, monitor: Monitor) -> SetErrors:
    points, weights = problem.test_points(model.polynomial_degree)
    cells_per_set = model.cost.cells if problem.random else len(model.complexities) * problem.n
    batch = max(BATCH_CELLS // cells_per_set, 1)
    factor_cache = _factor_cache(problem, trials, len(points), monitor)
    parts: list[SetErrors] = []
    for index, (x, noise) in enumerate(problem.training_sets(trials, batch)):
        monitor.progress(index * batch / trials, STAGE)
        if index == 0 or problem.random:
            smoother = model.smoother(x, points, factor_cache)
        parts.append(measure(smoother, problem.truth, x=x, noise=noise, points=points, weights=weights))
        # Joining only when the sets have grown by a quarter keeps the copying, and the memory, in proportion.
        unjoined = len(parts) - 1
        has_grown = unjoined * batch >= parts[0].sets / 4
        if index == 0 or has_grown or unjoined * parts[0].point_sums.size > 4 * BATCH_CELLS:
            parts[:] = [joined(parts)]
            if 2 <= parts[0].sets < trials:
                monitor.estimate(lambda: parts[0])
    return joined(parts)


def _simulate_fits(problem: CurveProblem, model: CurveModel, sets: int, monitor: Monitor) -> CurveFits:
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
    first_x, first_noise = batches[0]
    return CurveFits(
        grid=grid,
        x=first_x[0],
        noise=first_noise[0],
        truth_fits=np.concatenate(truth_fits),
        noise_fits=np.concatenate(noise_fits),
    )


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
