"""k-means, with the same result on every machine.

Distances are rounded, so that in a symmetric graph ties go by order and not by the last digit.
"""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats, Ints, renumbered
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from graphs.points.point_set import unit_scaled

_MOST_ITERATIONS = 100
_FEWEST_RUNS = 3
_MOST_RUNS = 50
_RUNS_ON_COORDINATES = 10
_MANY_POINTS = 20_000
_BATCH_CELLS = 50_000  # the distances of the runs that are made together, which should fit in the cache
_QUICK_WORK = 400_000  # points × groups × dimensions, over all the runs of `quick_k_means`
_SAMPLE_POINTS = 5000
_SAMPLE_PER_GROUP = 100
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
    for groups, inertia in _runs(points, k, runs, rng, monitor):
        if inertia < least_inertia * (1 - _TIE):
            best_groups = renumbered(groups)
            least_inertia = inertia
            is_tied = False
        elif inertia <= least_inertia * (1 + _TIE) and not is_tied:
            is_tied = not np.array_equal(renumbered(groups), best_groups)
    return best_groups, is_tied


def quick_k_means(points: Floats, k: int, seed: int) -> tuple[Ints, bool]:
    """Return what `k_means` does, with less work on many points, for a search that tries many K.

    Few points get the same runs. Many get fewer, on a sample, and then go to the nearest mean.
    """
    n, d = points.shape
    size = max(_SAMPLE_POINTS, _SAMPLE_PER_GROUP * k)
    runs = max(_QUICK_WORK // (min(n, size) * k * d), 1)
    if n <= size:
        return k_means(points, k, seed, most_runs=runs)
    sample = points[np.random.default_rng(seed).choice(n, size, replace=False)]
    groups, _ = k_means(sample, k, seed, most_runs=runs)
    means = np.array([sample[groups == group].mean(axis=0) for group in range(k)])
    nearest = np.argmax(points @ means.T - np.sum(means**2, axis=1) / 2, axis=1)
    if len(np.unique(nearest)) < k:  # the sample missed a small group, and so has too few distinct points
        return k_means(points, k, seed, most_runs=1)
    return nearest, False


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


def _runs(
    points: Floats, k: int, runs: int, rng: np.random.Generator, monitor: Monitor
) -> Iterator[tuple[Ints, float]]:
    """The groups and the inertia of each run. Small runs are made together, to save calls of numpy."""
    batch = max(_BATCH_CELLS // (len(points) * k), 1)
    for start in range(0, runs, batch):
        stop = min(start + batch, runs)
        centres = _initial_centres(points, k, stop - start, rng)
        yield from _lloyd(points, centres, monitor.subtask(start=start / runs, end=stop / runs))


def _lloyd(points: Floats, centres: Floats, monitor: Monitor) -> Iterator[tuple[Ints, float]]:
    """For each of the (runs, k, d) centres, the groups in which Lloyd's method settles, and their inertia."""
    runs, k, _ = centres.shape
    groups = np.full((runs, len(points)), -1)
    inertias = np.empty(runs)
    unsettled = np.arange(runs)
    for iteration in range(_MOST_ITERATIONS):
        monitor.progress(iteration / _MOST_ITERATIONS)
        distances = _squared_distances(points, centres)
        nearest = distances.argmin(axis=1)
        to_nearest = distances.min(axis=1)
        is_member = nearest[:, None] == np.arange(k)[:, None]  # (runs, k, n)
        for run, empty in np.argwhere(~is_member.any(axis=2)):
            has_company = np.bincount(nearest[run])[nearest[run]] > 1
            farthest = np.argmax(np.where(has_company, to_nearest[run], -1))
            nearest[run, farthest] = empty
            is_member[run, :, farthest] = np.arange(k) == empty
        has_changed = (nearest != groups[unsettled]).any(axis=1)
        groups[unsettled] = nearest
        inertias[unsettled] = to_nearest.sum(axis=1)
        unsettled = unsettled[has_changed]
        if not len(unsettled):
            break
        memberships = is_member[has_changed].astype(float)
        centres = memberships @ points / memberships.sum(axis=2, keepdims=True)
    return zip(groups, inertias.tolist(), strict=True)


def _initial_centres(points: Floats, k: int, runs: int, rng: np.random.Generator) -> Floats:
    """The (runs, k, d) centres of greedy k-means++.

    Each centre is the best of a few points, which are drawn by their distance from those before.
    """
    chosen = np.empty((runs, k), np.intp)
    draws = np.empty((runs, k - 1, 2 + int(np.log(k))))
    for run in range(runs):  # in this order, a run does not depend on how many are made with it
        chosen[run, 0] = rng.integers(len(points))
        rng.random(out=draws[run])
    each_run = np.arange(runs)
    to_nearest = _squared_distances(points, points[chosen[:, :1]])  # (runs, 1, n)
    for centre in range(1, k):
        odds = np.cumsum(to_nearest + 1e-300, axis=2)
        candidates = np.sum(odds / odds[:, :, -1:] <= draws[:, centre - 1, :, None], axis=2)
        with_candidate = np.minimum(_squared_distances(points, points[candidates]), to_nearest)
        best = np.argmin(with_candidate.sum(axis=2).round(7), axis=1)
        chosen[:, centre] = candidates[each_run, best]
        to_nearest = with_candidate[each_run, best, None]
    return points[chosen]


def _squared_distances(points: Floats, centres: Floats) -> Floats:
    """The (runs, k, n) array of ‖x − c‖², for the (n, d) points x and the (runs, k, d) centres c."""
    distances = -2 * centres @ points.T
    distances += np.einsum("ij,ij->i", points, points)
    distances += np.sum(centres**2, axis=2, keepdims=True)
    return np.asarray(np.maximum(distances, 0, out=distances).round(10, out=distances))
