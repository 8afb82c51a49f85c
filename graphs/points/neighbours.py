"""Search among points by Euclidean distance, without an array of all pairs. `points` is always (n, d).

Few dimensions use a k-d tree. Many use matrix products, which give each point x the score ‖x‖²/2 − x·q for a
query q: the lower the score, the nearer the point.
"""

import math

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.monitor import UNMONITORED, Monitor
from graphs.graph import Graph

_MAX_TREE_DIMENSIONS = 10  # past this a k-d tree rules out few points, and matrix products are quicker
_BLOCK_CELLS = 1_000_000
_GROUP_SIZE = 16  # scores that are ruled out together, by their minimum
_TREE_QUERIES = 20_000  # between two reports of progress


def search_work(n: int, d: int) -> float:
    """Estimate the operations needed to find the neighbours of all of n points in d dimensions."""
    if d <= _MAX_TREE_DIMENSIONS:
        return 100.0 * n * min(n, 2**d * math.log2(n + 1))
    return float(n) * n * (2 * d + 100)


def distinct_points(points: Floats) -> tuple[Ints, Ints]:
    """Return the first row of each distinct point, and for each row the index of its distinct point.

    The distinct points are sorted by their coordinates, as in `np.unique(points, axis=0)`.

    >>> [part.tolist() for part in distinct_points(np.array([[5.0], [2.0], [5.0]]))]
    [[1, 0], [1, 0, 1]]
    """
    order = np.argsort(points[:, 0])
    if not np.diff(points[order, 0]).all():  # only then do the other coordinates matter
        order = np.lexsort(points.T[::-1])
    is_new = np.append(True, np.diff(points[order], axis=0).any(axis=1))
    distinct_of_row = np.empty(len(points), np.intp)
    distinct_of_row[order] = np.cumsum(is_new) - 1
    return order[is_new], distinct_of_row


def most_clusters(graph: Graph) -> int:
    """Return the number of vertices of a graph, among which copies of a point count once."""
    return graph.n if graph.coordinates is None else len(distinct_points(graph.coordinates)[0])


def nearest(
    points: Floats, queries: Floats, count: int, monitor: Monitor = UNMONITORED
) -> tuple[Floats, Ints]:
    """Find the `count` nearest `points` to each row of `queries`.

    Return their ascending distances and their row indices in `points`, both of shape (queries, count).
    """
    if points.shape[1] > _MAX_TREE_DIMENSIONS:
        return _nearest_by_products(points, queries, count, monitor)
    from scipy.spatial import KDTree

    tree = KDTree(points)
    distances = np.empty((len(queries), count))
    rows = np.empty((len(queries), count), np.intp)
    # In the tree's own order, each query visits the nodes that the one before has brought into the cache.
    order = tree.indices if queries is points else np.arange(len(queries))
    for start in range(0, len(queries), _TREE_QUERIES):
        monitor.progress(start / len(queries))
        block = order[start : start + _TREE_QUERIES]
        distances[block], rows[block] = tree.query(queries[block], range(1, count + 1))
    return distances, rows


def nearest_others(points: Floats, count: int, monitor: Monitor = UNMONITORED) -> tuple[Floats, Ints]:
    """Return the distances and row indices of each point's `count` nearest neighbours, itself excluded."""
    n = len(points)
    distances, rows = nearest(points, points, count + 1, monitor)
    if np.array_equal(rows[:, 0], np.arange(n)):
        return distances[:, 1:], rows[:, 1:]
    is_itself = rows == np.arange(n)[:, None]
    # Among points whose distances round to 0, the search may pass over the point itself.
    is_itself[~is_itself.any(axis=1), -1] = True
    return distances[~is_itself].reshape(n, count), rows[~is_itself].reshape(n, count)


def pairs_within(points: Floats, radius: float, max_pairs: int) -> tuple[int, Ints]:
    """Return the number of pairs of points within `radius` of each other, and their (pairs, 2) row indices.

    If there are more than `max_pairs`, the number is still right but the array is incomplete.
    """
    n, d = points.shape
    found = [np.empty((0, 2), np.intp)]
    if d <= _MAX_TREE_DIMENSIONS:
        from scipy.spatial import KDTree

        tree = KDTree(points)
        count = (tree.count_neighbors(tree, radius) - n) // 2
        return count, tree.query_pairs(radius, output_type="ndarray") if count <= max_pairs else found[0]

    extended, terms, unit = _score_factors(points, points)
    reach = min(radius / unit, 3 * math.sqrt(d))  # no two points are further apart
    lengths = np.sqrt(2 * terms[-1])
    limits = (reach**2 - lengths**2) / 2
    errors = _score_errors(d, lengths + reach, np.float64)
    count = 0
    block_size = max(_BLOCK_CELLS // n, 1)
    for start in range(0, n, block_size):
        block = slice(start, start + block_size)
        scores = extended[block] @ terms[:, start:]
        cells = np.flatnonzero(scores <= (limits + errors)[block, None])
        low, high = start + np.array(np.divmod(cells, n - start))
        is_pair = low < high
        unsure = np.flatnonzero(is_pair & (scores.take(cells) > limits[low] - errors[low]))
        for part in np.array_split(unsure, 1 + len(unsure) * d // _BLOCK_CELLS):
            is_pair[part] = np.linalg.norm(points[low[part]] - points[high[part]], axis=1) <= radius
        count += int(is_pair.sum())
        if count <= max_pairs:
            found.append(np.column_stack([low[is_pair], high[is_pair]]))
    return count, np.vstack(found)


def _score_factors(points: Floats, queries: Floats) -> tuple[Floats, Floats, float]:
    """Return two matrices whose product holds the scores ‖x‖²/2 − x·q, and the unit of length that they use.

    The shapes are (queries, d + 1) and (d + 1, n). A query's scores rank the points as their distances do. In
    the returned unit, no coordinate exceeds 1.
    """
    # The scores lose digits far from the origin. An outlier would move the mean there, but not the median.
    centre = np.median(points, axis=0)
    points, queries = points - centre, queries - centre
    unit = 2.0 ** np.frexp(max(abs(points).max(), abs(queries).max(initial=0)))[1]
    points /= unit
    terms = np.vstack([-points.T, np.einsum("ij,ij->i", points, points) / 2])
    return np.column_stack([queries / unit, np.ones(len(queries))]), terms, float(unit)


def _score_errors(d: int, lengths: Floats, precision: type[np.floating]) -> Floats:
    """Bound the rounding error of a score, where neither the point nor the query is longer than `lengths`."""
    number = np.finfo(precision)
    return np.asarray((d + 6) * (float(number.eps) * lengths**2 + 4 * float(number.tiny)))


def _nearest_by_products(
    points: Floats, queries: Floats, count: int, monitor: Monitor
) -> tuple[Floats, Ints]:
    """Return the same as `nearest`, by matrix products on blocks of queries.

    Single precision is twice as fast, and is accepted for each query whose last neighbour leads the next
    point by more than rounding could explain. The other queries are searched in double precision.
    """
    n, d = points.shape
    extended, terms, _ = _score_factors(points, queries)
    single_terms = terms.astype(np.float32)
    lengths = np.linalg.norm(extended[:, :-1], axis=1)
    distances = np.empty((len(queries), count))
    rows = np.empty((len(queries), count), np.intp)
    block_size = max(_BLOCK_CELLS // max(n, count * d), 1)
    tries_single = n // _GROUP_SIZE > 4 * count
    for start in range(0, len(queries), block_size):
        monitor.progress(start / len(queries))
        block = slice(start, start + block_size)
        found = rows[block]
        unsettled = np.arange(len(found))
        if tries_single:
            columns, scores = _lowest_scores(extended[block].astype(np.float32) @ single_terms, count + 1)
            found[:] = columns[:, :count]
            last, following = scores[:, -2:].T.astype(float)
            longest = lengths[block] + np.sqrt(np.maximum(2 * following + lengths[block] ** 2, 0))
            unsettled = np.flatnonzero(following - last <= 2 * _score_errors(d, longest, np.float32))
            # Among small whole numbers, for example, nearly every query has a tie.
            tries_single = 2 * len(unsettled) <= len(found) + 8
        if len(unsettled):
            found[unsettled] = np.argpartition(extended[start + unsettled] @ terms, count - 1)[:, :count]
        found.sort()  # so that equally distant neighbours are listed in the order of their rows
        differences = points[found] - queries[block, None]
        distances[block] = np.sqrt(np.einsum("ijk,ijk->ij", differences, differences))
    order = np.argsort(distances, axis=1, kind="stable")
    return np.take_along_axis(distances, order, axis=1), np.take_along_axis(rows, order, axis=1)


def _lowest_scores(scores: NDArray[np.floating], count: int) -> tuple[Ints, NDArray[np.floating]]:
    """Return the columns of the `count` lowest scores in each row, and those scores, ascending.

    The k lowest scores lie in the k groups of columns with the lowest minima, so only those are searched.
    """
    rows, n = scores.shape
    groups = n // _GROUP_SIZE  # group g has the columns g, g + groups, g + 2·groups and so on
    grouped = groups * _GROUP_SIZE
    minima = scores[:, :grouped].reshape(rows, _GROUP_SIZE, groups).min(axis=1)
    best = np.argpartition(minima, count - 1)[:, :count]
    members = (best[:, None, :] + np.arange(0, grouped, groups)[:, None]).reshape(rows, -1)
    columns = np.hstack([members, np.tile(np.arange(grouped, n), (rows, 1))])
    row = np.arange(rows)[:, None]
    candidates = scores.take(columns + n * row)
    lowest = np.argpartition(candidates, count - 1)[:, :count]
    lowest = lowest[row, np.argsort(candidates[row, lowest])]
    return columns[row, lowest], candidates[row, lowest]
