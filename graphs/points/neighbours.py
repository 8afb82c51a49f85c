"""Searching among points by Euclidean distance, with no array of all pairs. `points` is (n, d)."""

import math

import numpy as np

from engine.arrays import Floats, Ints
from engine.monitor import UNMONITORED, Monitor
from graphs.graph import Graph

_MOST_TREE_DIMENSIONS = 10  # past this a k-d tree rules out few points, and matrix products are quicker
_BLOCK_CELLS = 1_000_000
_GROUP_SIZE = 16  # scores that are ruled out together, by their minimum
_TREE_QUERIES = 20_000  # between two reports of progress


def search_work(n: int, d: int) -> float:
    """Roughly the operations that a search among n points in d dimensions takes for all of them."""
    if d <= _MOST_TREE_DIMENSIONS:
        return 100.0 * n * min(n, 2**d * math.log2(n + 1))
    return float(n) * n * (2 * d + 100)


def distinct_points(points: Floats) -> tuple[Ints, Ints]:
    """The first row of each distinct point, in the order of their coordinates, and which of them each row is.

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
    """The distances to each query's `count` nearest points, ascending, and their rows: (queries, count)."""
    if points.shape[1] > _MOST_TREE_DIMENSIONS:
        return _nearest_by_products(points, queries, count, monitor)
    from scipy.spatial import KDTree

    tree = KDTree(points)
    distances = np.empty((len(queries), count))
    rows = np.empty((len(queries), count), np.intp)
    for start in range(0, len(queries), _TREE_QUERIES):
        monitor.progress(start / len(queries))
        block = slice(start, start + _TREE_QUERIES)
        distances[block], rows[block] = tree.query(queries[block], range(1, count + 1))
    return distances, rows


def nearest_others(points: Floats, count: int, monitor: Monitor = UNMONITORED) -> tuple[Floats, Ints]:
    """As `nearest`, for each point among the others: it is never its own neighbour."""
    n = len(points)
    distances, rows = nearest(points, points, count + 1, monitor)
    is_itself = rows == np.arange(n)[:, None]
    # Among points whose distances round to 0, the search may pass over the point itself.
    is_itself[~is_itself.any(axis=1), -1] = True
    return distances[~is_itself].reshape(n, count), rows[~is_itself].reshape(n, count)


def _nearest_by_products(
    points: Floats, queries: Floats, count: int, monitor: Monitor
) -> tuple[Floats, Ints]:
    # ‖x − q‖² = ‖x‖² − 2x·q + ‖q‖² loses digits far from the origin. An outlier would move the mean there.
    centre = np.median(points, axis=0)
    centred = points - centre
    # With a 1 after each query, one product gives the scores ‖x‖²/2 − x·q, which rank as the distances do.
    terms = np.vstack([-centred.T, np.einsum("ij,ij->i", centred, centred) / 2])
    extended = np.column_stack([queries - centre, np.ones(len(queries))])
    distances = np.empty((len(queries), count))
    rows = np.empty((len(queries), count), np.intp)
    block_size = max(_BLOCK_CELLS // max(len(points), count * points.shape[1]), 1)
    for start in range(0, len(queries), block_size):
        monitor.progress(start / len(queries))
        block = slice(start, start + block_size)
        found = _lowest_columns(extended[block] @ terms, count)
        exact = np.linalg.norm(points[found] - queries[block, None], axis=2)
        order = np.argsort(exact, axis=1, kind="stable")
        distances[block] = np.take_along_axis(exact, order, axis=1)
        rows[block] = np.take_along_axis(found, order, axis=1)
    return distances, rows


def _lowest_columns(scores: Floats, count: int) -> Ints:
    """Return the columns of the `count` lowest scores in each row, in any order: (rows, count).

    The k lowest scores lie in the k groups of columns with the lowest minima, so only those are searched.
    """
    rows, n = scores.shape
    groups = n // _GROUP_SIZE  # group g has the columns g, g + groups, g + 2·groups and so on
    found = np.empty((rows, count), np.intp)
    unsettled = np.arange(rows)
    # Where scores repeat as often as those of small whole numbers do, nearly every row would have a tie.
    if groups > 4 * count and np.count_nonzero(np.diff(np.sort(scores[0]))) > n // 4:
        grouped = groups * _GROUP_SIZE
        minima = scores[:, :grouped].reshape(rows, _GROUP_SIZE, groups).min(axis=1)
        best = np.argpartition(minima, count, axis=1)[:, : count + 1]
        members = (best[:, None, :] + np.arange(0, grouped, groups)[:, None]).reshape(rows, -1)
        columns = np.hstack([members, np.tile(np.arange(grouped, n), (rows, 1))])
        candidates = scores.take(columns + n * np.arange(rows)[:, None])
        lowest = np.argpartition(candidates, count, axis=1)[:, : count + 1]
        found[:] = np.take_along_axis(columns, lowest[:, :count], axis=1)
        # Rows with ties are searched whole, so that the grouping never decides who is a neighbour.
        gaps = np.diff(np.sort(np.take_along_axis(candidates, lowest, axis=1)))
        unsettled = np.flatnonzero(~gaps.all(axis=1))
    for row in unsettled:
        found[row] = np.argpartition(scores[row], count - 1)[:count]
    return found
