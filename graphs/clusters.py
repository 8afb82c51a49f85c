"""Spectral clustering: how many clusters, which vertices, and how well they match known groups."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, Progress, unwatched
from graphs.components import components
from graphs.cuts import Sweep, best_sweep
from graphs.laplacian import Laplacian
from graphs.spectra import Spectrum, count_components, eigenvalue, eigenvectors, held

# The eigengap chooses among 2 to this many clusters.
MOST_GUESSED = 15


@dataclass(frozen=True)
class Clustering:
    groups: Ints  # numbered from 0, in the order of their first vertices
    tied: bool = False  # another grouping scored as well


def widest_gaps(values: Floats) -> list[int]:
    """Each K from 2 to 15 at which λ(K+1) − λ(K) is widest. With under 3 vertices, their number.

    >>> widest_gaps(np.array([0, 0.1, 0.2, 1, 1.1]))
    [3]
    """
    gaps = np.diff(values[: MOST_GUESSED + 1])[1:]
    if not len(gaps):
        return [len(values)]
    return [int(k) + 2 for k in np.flatnonzero(gaps >= gaps.max() * (1 - 1e-7))]


def bisect(found: Spectrum) -> Sweep:
    """The best sweep of a connected graph's Fiedler vector, or of its several if λ₂ is repeated."""
    space = eigenvectors(found, range(1, min(eigenvalue(found, 1)[1].stop, held(found), MOST_GUESSED + 1)))
    return best_sweep(found.graph, space, Laplacian.of(found.graph, found.normalized).scale)


def cluster(found: Spectrum, k: int, seed: int, progress: Progress = unwatched) -> Clustering:
    """k clusters, from a spectrum that holds at least k eigenpairs."""
    if k <= count_components(found):
        return Clustering(_by_first_vertex(_whole_components(components(found.graph), k)))
    if k == 2:
        sweep = bisect(found)
        return Clustering(_by_first_vertex(sweep.side.astype(np.intp)), sweep.tied)
    points = eigenvectors(found, range(k)).T
    points = points / np.linalg.norm(points, axis=1, keepdims=True)
    return k_means(points, k, seed, progress)


def _whole_components(part: Ints, k: int) -> Ints:
    """The k − 1 largest components are a cluster each, and the rest share the last."""
    ranks = np.argsort(np.argsort(-np.bincount(part), kind="stable"))
    return np.minimum(ranks, k - 1)[part]


def _by_first_vertex(groups: Ints) -> Ints:
    _, first, dense = np.unique(groups, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[dense]


def restarts(n: int, k: int) -> int:
    return int(np.clip(2e7 // (n * k * k), 3, 50))


def k_means(points: Floats, k: int, seed: int, progress: Progress) -> Clustering:
    """The tightest of several runs of Lloyd's algorithm on rows of length 1, k or more of them distinct.

    Distances are rounded, so that in a symmetric graph ties go by order and not by the last digit.
    """
    rng, runs = np.random.default_rng(seed), restarts(len(points), k)
    best, least, tied = np.zeros(len(points), np.intp), np.inf, False
    for run in range(runs):
        centres, groups = _spread(points, k, rng), np.full(len(points), -1)
        for _ in range(100):
            progress(run / runs)
            distances = _distances(points, centres)
            nearest = distances.argmin(axis=1)
            own = distances[np.arange(len(points)), nearest]
            for empty in np.flatnonzero(np.bincount(nearest, minlength=k) == 0):
                nearest[np.argmax(np.where(np.bincount(nearest)[nearest] > 1, own, -1))] = empty
            if np.array_equal(nearest, groups):
                break
            groups = nearest
            centres = np.transpose([np.bincount(groups, x) for x in points.T]) / np.bincount(groups)[:, None]
        groups = _by_first_vertex(groups)
        if own.sum() < least * (1 - 1e-7):
            best, least, tied = groups, own.sum(), False
        elif own.sum() <= least * (1 + 1e-7):
            tied = tied or not np.array_equal(groups, best)
    return Clustering(best, tied)


def _distances(points: Floats, centres: Floats) -> Floats:
    return np.asarray(np.maximum(1 - 2 * points @ centres.T + np.sum(centres**2, axis=1), 0).round(10))


def _spread(points: Floats, k: int, rng: np.random.Generator) -> Floats:
    """Greedy k-means++: each centre is the best of a few points, drawn by distance from those before."""
    centres = [points[rng.integers(len(points))]]
    nearest = _distances(points, centres[0][None])[:, 0]
    for _ in range(k - 1):
        odds = nearest + 1e-300
        picks = rng.choice(len(points), 2 + int(np.log(k)), p=odds / odds.sum())
        trials = np.minimum(_distances(points, points[picks]), nearest[:, None])
        pick = np.argmin(trials.sum(axis=0).round(7))
        centres.append(points[picks[pick]])
        nearest = trials[:, pick]
    return np.array(centres)


def adjusted_rand(first: Ints, second: Ints) -> float:
    """Agreement on which pairs belong together: 1 for the same partition, and about 0 by chance.

    >>> adjusted_rand(np.array([0, 0, 1, 1]), np.array([1, 1, 0, 0]))
    1.0
    """

    def pairs(groups: Ints) -> int:
        sizes = np.unique(groups, return_counts=True)[1]
        return int(sizes @ (sizes - 1)) // 2

    both, a, b = pairs(first * (second.max() + 1) + second), pairs(first), pairs(second)
    total = len(first) * (len(first) - 1) // 2
    room = (a + b) * total - 2 * a * b
    return 2 * (both * total - a * b) / room if room else 1.0
