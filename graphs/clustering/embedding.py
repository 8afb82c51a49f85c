"""The spectral embedding: each vertex as a point, by its entries in the lowest eigenvectors."""

import numpy as np

from engine.arrays import Floats, Ints
from engine.limits import Limits, require
from engine.monitor import Monitor
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.spectral.regularized import RegularizedSpectrum, regularized_spectrum
from graphs.spectral.spectrum import Spectrum, eigenvectors, spectrum

LowestPairs = Spectrum | RegularizedSpectrum

_FEWEST_PAIRS = 16
_MANY_POINTS = 10_000
_PAIRS_PAST_K = 4  # to tell whether the gap after K stands out
_LEAST_ROW = 1e-6  # of the longest regularised row; the direction of a shorter one is the solver's error


def pair_count(graph: Graph, k: int) -> int:
    """How many eigenpairs are found for K clusters. Every small K shares them, unless each one is costly.

    A network always gets 16: the sweep needs them where symmetry repeats λ₂.
    """
    is_costly = graph.coordinates is not None and graph.n > _MANY_POINTS
    return max(k + _PAIRS_PAST_K, 0 if is_costly else _FEWEST_PAIRS)


def lowest_pairs(
    graph: Graph, count: int, *, normalized: bool, regularize: bool, limits: Limits, monitor: Monitor
) -> LowestPairs:
    """The `count` lowest eigenpairs of the regularised, the normalised or the combinatorial Laplacian."""
    cells = graph.n * min(count, graph.n)
    require(cells, limits.cells, "numbers in the eigenvectors", "Choose a smaller graph.", "clusters")
    if regularize:
        return regularized_spectrum(graph, count, limits, monitor)
    return spectrum(graph, count, normalized, limits=limits, monitor=monitor)


def embedding_rows(lowest: LowestPairs, k: int, *, random_walk: bool) -> Floats:
    """The (n, K) points that k-means groups: the rows of the K lowest eigenvectors, scaled to length 1.

    The random walk's are divided by √degree instead (Shi and Malik, 2000). Regularised eigenvectors can
    vanish at a vertex, whose row is then NaN.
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
    """The (n, K) rows in the plane, by the linear map that takes the groups' means to a regular K-gon.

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
    """The share of the rows' variance that is left when each is replaced by the mean of its group.

    >>> share_between_groups(np.array([[0.0], [2.0], [4.0], [6.0]]), np.array([0, 0, 1, 1]))
    0.8
    """
    centred = rows - rows.mean(axis=0)
    sums = np.array([np.bincount(groups, column) for column in centred.T])
    return float(np.sum(sums**2 / np.maximum(np.bincount(groups), 1)) / np.sum(centred**2))
