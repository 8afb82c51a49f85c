"""Run k-means, with the same result on every machine.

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
_RUNS_ON_COORDINATES = 10  # for the plain k-means that spectral clusters are compared with
_MANY_POINTS = 20_000  # past this, a point set gets the fewest runs
_BATCH_CELLS = 100_000  # the distances of the runs that are made together, which should fit in the cache
_QUICK_WORK = 400_000  # points × groups × dimensions, over all the runs of `quick_k_means`
_SAMPLE_POINTS = 5000  # `quick_k_means` samples this many points, or more for a large K
_SAMPLE_PER_GROUP = 100
_LENGTH = 1e5  # the typical length of a point, at which squared distances are rounded to whole numbers
_TIE = 1e-7  # relative, between the inertias of two runs


def k_means(
    points: Floats, k: int, seed: int, monitor: Monitor = UNMONITORED, *, most_runs: int | None = None
) -> tuple[Ints, bool]:
    """Group points by the best of several runs of Lloyd's method, each started by k-means++.

    The best run has the least inertia, the sum of squared distances to the groups' means.

    Parameters
    ----------
    points : array (n, d)
        The points, of which at least k are distinct.
    k : int
        The number of groups.
    seed : int
        The seed of the starting centres.
    monitor : Monitor
        Receives progress, and may cancel.
    most_runs : int, optional
        A cap on the number of runs, which is otherwise from 3 to 50, by the size of the problem.

    Returns
    -------
    groups : array (n,)
        Each point's group, from 0.
    is_tied : bool
        Whether another run found a different grouping with the same inertia.
    """
    rng = np.random.default_rng(seed)
    n, d = points.shape
    points = points / (np.sqrt(np.sum(points**2) / n) or 1) * _LENGTH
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
            best_group_of = np.empty(k, np.intp)
            best_group_of[groups] = best_groups
            is_tied = not np.array_equal(best_group_of[groups], best_groups)
    return best_groups, is_tied


def quick_k_means(points: Floats, k: int, seed: int) -> tuple[Ints, bool]:
    """Approximate `k_means` with less work, for a search that tries many K. Return the same pair.

    A large set gets fewer runs, on a sample, and then each point joins the nearest mean.
    """
    n, d = points.shape
    size = max(_SAMPLE_POINTS, _SAMPLE_PER_GROUP * k)
    runs = max(_QUICK_WORK // (min(n, size) * k * d), 1)
    if n <= size:
        return k_means(points, k, seed, most_runs=runs)
    sample = points[np.random.default_rng(seed).choice(n, size, replace=False)]
    groups, _ = k_means(sample, k, seed, most_runs=runs)
    is_member = groups == np.arange(k)[:, None]
    means = is_member @ sample / is_member.sum(axis=1, keepdims=True)
    nearest = np.argmax(points @ means.T - np.sum(means**2, axis=1) / 2, axis=1)
    # The sample may have missed a small group, and so have too few distinct points.
    if not np.bincount(nearest, minlength=k).all():
        return k_means(points, k, seed, most_runs=1)
    return nearest, False


def k_means_on_coordinates(coordinates: Floats, k: int, seed: int, limits: Limits, monitor: Monitor) -> Ints:
    """Return each point's group from 0, by k-means on the (n, d) `coordinates` and not on eigenvectors."""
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
    """Return the most runs of k-means that are worth making on a point set of `n` points."""
    return _MOST_RUNS if n <= _MANY_POINTS else _FEWEST_RUNS


def k_means_work(n: int, k: int, d: int) -> int:
    """Estimate the most operations that `k_means` takes for `k` groups of `n` points in `d` dimensions."""
    return 2 * _MOST_ITERATIONS * n * k * d * _run_count(n, k, d)


def _run_count(n: int, k: int, d: int) -> int:
    """Return the number of runs for `k` groups of `n` points in `d` dimensions: fewer as each costs more."""
    return int(np.clip(2e7 // (n * k * d), _FEWEST_RUNS, _MOST_RUNS))


def _runs(
    points: Floats, k: int, runs: int, rng: np.random.Generator, monitor: Monitor
) -> Iterator[tuple[Ints, float]]:
    """Yield the groups and the inertia of each run. Small runs are batched, to save calls of numpy."""
    n, d = points.shape
    # With a 1 and its squared length after each point, one matrix product gives the squared distances.
    extended = np.empty((d + 2, n))
    extended[:d], extended[d], extended[d + 1] = points.T, 1, np.einsum("ij,ij->i", points, points)
    batch = max(_BATCH_CELLS // (n * k), 1)
    for start in range(0, runs, batch):
        stop = min(start + batch, runs)
        centres = _initial_centres(extended, k, stop - start, rng)
        yield from _lloyd(extended, centres, monitor.subtask(start=start / runs, end=stop / runs))


def _lloyd(extended: Floats, centres: Floats, monitor: Monitor) -> Iterator[tuple[Ints, float]]:
    """Run Lloyd's method from each of the (runs, k, d) centres, and return each run's groups and inertia.

    `extended` holds the points, as in `_squared_distances`.
    """
    runs, k, d = centres.shape
    numbers = np.arange(k, dtype=np.min_scalar_type(k))[:, None]
    groups = np.full((runs, extended.shape[1]), k, numbers.dtype)  # at first no point is in any group
    totals = np.zeros((runs, k, d + 1))  # each group's sum of points, and then its size
    inertias = np.empty(runs)
    active = np.arange(runs)
    for iteration in range(_MOST_ITERATIONS):
        monitor.progress(iteration / _MOST_ITERATIONS)
        distances = _squared_distances(extended, centres)
        to_nearest = distances.min(axis=1)
        # This is argmin along the short axis, at which numpy's own is several times slower.
        nearest = k - ((distances == to_nearest[:, None]) * (k - numbers)).max(axis=1)
        np.maximum(to_nearest, 0, out=to_nearest)
        _fill_empty_groups(nearest, to_nearest, k)
        inertias[active] = to_nearest.sum(axis=1)

        previous = groups[active]
        has_moved = nearest != previous
        moved = np.flatnonzero(has_moved.any(axis=0))
        if not len(moved):
            break
        joins, leaves = (part.take(moved, axis=1)[:, None] == numbers for part in (nearest, previous))
        totals[active] += np.subtract(joins, leaves, dtype=float) @ extended[:-1].take(moved, axis=1).T
        groups[active] = nearest
        active = active[has_moved.any(axis=1)]
        centres = totals[active, :, :d] / totals[active, :, d:]
    return zip(groups.astype(np.intp), inertias.tolist(), strict=True)


def _fill_empty_groups(groups: Ints, distances: Floats, k: int) -> None:
    """Give each empty group the point that is farthest from its centre. Both arrays are (runs, n)."""
    is_used = (groups[:, None] == np.arange(k, dtype=groups.dtype)[:, None]).any(axis=2)
    for run, empty in zip(*np.nonzero(~is_used), strict=True):
        is_movable = np.bincount(groups[run])[groups[run]] > 1
        groups[run, np.argmax(np.where(is_movable, distances[run], -1))] = empty


def _initial_centres(extended: Floats, k: int, runs: int, rng: np.random.Generator) -> Floats:
    """Return the (runs, k, d) centres of greedy k-means++, for points as in `_squared_distances`.

    Each centre is the one of 2 + ⌊ln k⌋ candidates that lowers the inertia most. Candidates are drawn in
    proportion to their squared distance from the nearest earlier centre.
    """
    points = extended[:-2].T
    chosen = np.empty((runs, k), np.intp)
    draws = np.empty((runs, k - 1, 2 + int(np.log(k))))
    for run in range(runs):  # in this order, a run does not depend on how many are made with it
        chosen[run, 0] = rng.integers(len(points))
        rng.random(out=draws[run])
    each_run = np.arange(runs)
    to_nearest = _squared_distances(extended, points[chosen[:, :1]])[:, 0]  # (runs, n)
    for centre in range(1, k):
        cumulative = np.cumsum(np.maximum(to_nearest, 1e-290), axis=1)
        targets = draws[:, centre - 1] * cumulative[:, -1:]
        candidates = np.array(
            [cumulative[run, :-1].searchsorted(targets[run], "right") for run in range(runs)]
        )
        with_candidate = _squared_distances(extended, points[candidates])
        np.minimum(with_candidate, to_nearest[:, None], out=with_candidate)
        best = np.argmin(with_candidate.sum(axis=2).round(-3), axis=1)
        chosen[:, centre] = candidates[each_run, best]
        to_nearest = with_candidate[each_run, best]
    return points[chosen]


def _squared_distances(extended: Floats, centres: Floats) -> Floats:
    """Return the (runs, k, n) array of ‖x − c‖², rounded, for n points x and the (runs, k, d) centres c.

    `extended` is (d + 2, n). Each column holds a point x, then 1, and then ‖x‖².
    """
    runs, k, d = centres.shape
    terms = np.ones((runs, k, d + 2))
    terms[..., :d], terms[..., d] = -2 * centres, np.einsum("ijk,ijk->ij", centres, centres)
    distances = (terms.reshape(runs * k, d + 2) @ extended).reshape(runs, k, -1)
    return np.asarray(np.rint(distances, out=distances))
