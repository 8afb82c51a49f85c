"""k-means, with the same result on every machine.

Distances are rounded, so that in a symmetric graph ties go by order and not by the last digit.
"""

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from graphs.clustering.partition import renumbered
from graphs.points.point_set import unit_scaled

_MOST_ITERATIONS = 100
_FEWEST_RUNS = 3
_MOST_RUNS = 50
_RUNS_ON_COORDINATES = 10
_MANY_POINTS = 20_000
_TIE = 1e-7  # relative, between the inertias of two runs


def k_means(
    points: Floats, k: int, seed: int, monitor: Monitor = UNMONITORED, *, most_runs: int | None = None
) -> tuple[Ints, bool]:
    """Group the rows of `points`, k or more of them distinct, by the best of several runs of Lloyd's method.

    The best has the least inertia, the sum of squared distances to the groups' means. Returns each point's
    group from 0, and whether another grouping was as good.
    """
    rng = np.random.default_rng(seed)
    n, d = points.shape
    points = points / (np.sqrt(np.sum(points**2) / n) or 1)  # the rounding assumes lengths near 1
    runs = min(_run_count(n, k, d), most_runs or _MOST_RUNS)
    best_groups = np.zeros(len(points), np.intp)
    least_inertia = np.inf
    is_tied = False
    for run in range(runs):
        centres = _initial_centres(points, k, rng)
        groups, inertia = _lloyd(points, centres, monitor.subtask(start=run / runs, end=(run + 1) / runs))
        if inertia < least_inertia * (1 - _TIE):
            best_groups = groups
            least_inertia = inertia
            is_tied = False
        elif inertia <= least_inertia * (1 + _TIE) and not np.array_equal(groups, best_groups):
            is_tied = True
    return best_groups, is_tied


def k_means_on_coordinates(coordinates: Floats, k: int, seed: int, limits: Limits, monitor: Monitor) -> Ints:
    """Each point's group from 0, by k-means on its own (n, d) coordinates and not on a graph."""
    n, d = coordinates.shape
    remedy = Message("Lower ", Parameter("clusters"), ", or use fewer points or coordinates.")
    require(k_means_work(n, k, d), limits.work, "operations for k-means", remedy, "clusters")

    def compute() -> Ints:
        points, _ = unit_scaled(coordinates)
        centred = points - points.mean(axis=0)
        runs = min(runs_for_points(n), _RUNS_ON_COORDINATES)
        return k_means(centred, k, seed, monitor.subtask("k-means"), most_runs=runs)[0]

    return monitor.cached(("k-means on coordinates", k, seed), compute)


def runs_for_points(n: int) -> int:
    """The most runs that are worth making for a set of n points, where many make each one slow."""
    return _MOST_RUNS if n <= _MANY_POINTS else _FEWEST_RUNS


def k_means_work(n: int, k: int, d: int) -> int:
    """Roughly the most operations that `k_means` takes on n points in d dimensions."""
    return 2 * _MOST_ITERATIONS * n * k * d * _run_count(n, k, d)


def _run_count(n: int, k: int, d: int) -> int:
    return int(np.clip(2e7 // (n * k * d), _FEWEST_RUNS, _MOST_RUNS))


def _lloyd(points: Floats, centres: Floats, monitor: Monitor) -> tuple[Ints, float]:
    """The groups in which Lloyd's method settles from these centres, and their inertia. None is empty."""
    n = len(points)
    groups = np.full(n, -1)
    for iteration in range(_MOST_ITERATIONS):
        monitor.progress(iteration / _MOST_ITERATIONS)
        distances = _squared_distances(points, centres)
        nearest = distances.argmin(axis=1)
        to_nearest = distances[np.arange(n), nearest]
        for empty in np.flatnonzero(np.bincount(nearest, minlength=len(centres)) == 0):
            has_company = np.bincount(nearest)[nearest] > 1
            farthest = np.argmax(np.where(has_company, to_nearest, -1))
            nearest[farthest] = empty
        if np.array_equal(nearest, groups):
            break
        groups = nearest
        sums = np.transpose([np.bincount(groups, coordinate) for coordinate in points.T])
        centres = sums / np.bincount(groups)[:, None]
    return renumbered(groups), float(to_nearest.sum())


def _initial_centres(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: each centre is the best of a few points, drawn by distance from those before."""
    centres = [points[rng.integers(len(points))]]
    to_nearest = _squared_distances(points, centres[0][None])[:, 0]
    for _ in range(k - 1):
        odds = to_nearest + 1e-300
        candidates = rng.choice(len(points), 2 + int(np.log(k)), p=odds / odds.sum())
        with_candidate = np.minimum(_squared_distances(points, points[candidates]), to_nearest[:, None])
        best = np.argmin(with_candidate.sum(axis=0).round(7))
        centres.append(points[candidates[best]])
        to_nearest = with_candidate[:, best]
    return np.array(centres)


def _squared_distances(points: Floats, centres: Floats) -> Floats:
    """The (points, centres) array of ‖x − c‖²."""
    distances = points @ (-2 * centres.T)
    distances += np.einsum("ij,ij->i", points, points)[:, None]
    distances += np.sum(centres**2, axis=1)
    return np.asarray(np.maximum(distances, 0).round(10))
