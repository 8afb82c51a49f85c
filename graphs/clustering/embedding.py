"""Embed each vertex as a point, whose coordinates are its entries in the lowest eigenvectors."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.limits import Limits, require
from engine.monitor import Monitor
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.spectral.regularized import RegularizedSpectrum, regularized_spectrum
from graphs.spectral.spectrum import Spectrum, eigenvectors, spectrum

LowestPairs = Spectrum | RegularizedSpectrum

_FEWEST_PAIRS = 16  # shared by every small K
_MANY_POINTS = 10_000  # past this, each eigenpair of a point set is slow to find
_PAIRS_PAST_K = 4  # to tell whether the gap after K stands out
_LEAST_ROW = 1e-6  # of the longest regularised row; the direction of a shorter row is the solver's error


def pair_count(graph: Graph, k: int) -> int:
    """Return how many eigenpairs to compute for `k` clusters.

    The count is at least 16, so that every small K shares one solve and the sweep can handle a repeated λ₂. A
    large point set, whose eigenpairs are costly, gets only k + 4.
    """
    is_costly = graph.coordinates is not None and graph.n > _MANY_POINTS
    return max(k + _PAIRS_PAST_K, 0 if is_costly else _FEWEST_PAIRS)


def lowest_pairs(
    graph: Graph, count: int, *, normalized: bool, regularize: bool, limits: Limits, monitor: Monitor
) -> LowestPairs:
    """Return the `count` lowest eigenpairs of the regularised, normalised or combinatorial Laplacian.

    `regularize` overrides `normalized`. Raise InputError if the eigenvectors would pass the `limits`.
    """
    cells = graph.n * min(count, graph.n)
    require(cells, limits.cells, "numbers in the eigenvectors", "Choose a smaller graph.", "clusters")
    if regularize:
        return regularized_spectrum(graph, count, limits, monitor)
    return spectrum(graph, count, normalized, limits=limits, monitor=monitor)


def embedding_rows(lowest: LowestPairs, k: int, *, random_walk: bool) -> Floats:
    """Return the (n, k) points for k-means: the rows of the `k` lowest eigenvectors, scaled to length 1.

    With `random_walk` the rows are divided by √degree instead (Shi and Malik, 2000). Regularised eigenvectors
    can vanish at a vertex, whose row is then NaN.
    """
    if isinstance(lowest, RegularizedSpectrum):
        rows = lowest.vectors[:, :k]
        lengths = np.linalg.norm(rows, axis=1, keepdims=True)
        return np.asarray(rows / np.where(lengths > _LEAST_ROW * lengths.max(), lengths, np.nan))
    rows = eigenvectors(lowest, range(k)).T
    if random_walk:
        return rows * Laplacian.of(lowest.graph, normalized=True).scale[:, None]
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))


def polygon_projection(rows: Floats, groups: Ints, k: int) -> Floats:
    """Project the (n, k) `rows` to (n, 2), by a linear map that takes the groups' means to a regular k-gon.

    Principal components would show three of the groups, and pile the rest in the middle.

    >>> polygon_projection(np.eye(4), np.arange(4), 4).round(9) + 0
    array([[ 0.,  1.],
           [ 1.,  0.],
           [ 0., -1.],
           [-1.,  0.]])
    """
    sums = np.column_stack([np.bincount(groups, column, k) for column in rows.T])
    means = sums / np.maximum(np.bincount(groups, minlength=k), 1)[:, None]
    angles = 2 * np.pi * np.arange(k) / k
    corners = np.column_stack([np.sin(angles), np.cos(angles)])
    return np.asarray(rows @ np.linalg.lstsq(means, corners)[0])


def share_between_groups(rows: Floats, groups: Ints) -> float:
    """Return the share of the variance of the (n, d) `rows` that lies between the means of their `groups`.

    >>> share_between_groups(np.array([[0.0], [2.0], [4.0], [6.0]]), np.array([0, 0, 1, 1]))
    0.8
    """
    centred = rows - rows.mean(axis=0)
    sums = np.array([np.bincount(groups, column) for column in centred.T])
    return float(np.sum(sums**2 / np.maximum(np.bincount(groups), 1)) / np.sum(centred**2))
