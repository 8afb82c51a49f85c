"""Whether a sparse Cholesky factor of a Laplacian will stay sparse, judged without making it."""

import numpy as np

from engine.arrays import Floats, Ints
from graphs.laplacian import Laplacian

# Operations per entry of the matrix, by each estimate below, near which the block method overtakes.
_CYCLES_LIMIT = 8000
_ENVELOPE_LIMIT = 8000
_DISSECTION_LIMIT = 1000
# Ordering the vertices takes the square of the greatest degree.
_ORDERING_LIMIT = 10_000
# Near points of a plane fill in little, though a few long edges among outliers inflate the estimates.
_FLAT_VERTICES = 200_000
_FLAT_ENTRIES_PER_ROW = 22


def factors_cheaply(laplacian: Laplacian) -> bool:
    """Whether any of three ways to eliminate the vertices is cheap; minimum degree does about as well.

    A wrong no costs a small multiple of the time, and a wrong yes has no bound, so all three err upward.
    """
    n = laplacian.n
    entries = laplacian.sparse.nnz
    search_order = _breadth_first(laplacian, start=0)
    longest_row = float(np.diff(laplacian.sparse.indptr).max())
    if len(search_order) < n or longest_row**2 > _ORDERING_LIMIT * entries:
        return False
    if laplacian.is_flat and n <= _FLAT_VERTICES and entries <= _FLAT_ENTRIES_PER_ROW * n:
        return True
    # Trees and chains go with no fill, and leave a core whose size is set by the independent cycles.
    cycles = len(laplacian.edges) - n + 1
    if cycles**3 <= _CYCLES_LIMIT * entries:
        return True
    ball = np.arange(1.0, n + 1)
    front = _front_sizes(laplacian, start=int(search_order[-1]))
    # Eliminating in the order of the search costs front² a step.
    envelope = front @ front
    # Cutting the graph into n/ball balls costs front³ each.
    dissection = np.max(front**3 * n / ball)
    return bool(envelope <= _ENVELOPE_LIMIT * entries or dissection <= _DISSECTION_LIMIT * entries)


def _front_sizes(laplacian: Laplacian, start: int) -> Floats:
    """As a ball grows from `start` a vertex at a time, how many of its vertices have a neighbour outside."""
    n = laplacian.n
    matrix = laplacian.sparse
    rank = np.empty(n, np.intp)
    rank[_breadth_first(laplacian, start)] = np.arange(n)
    last_neighbour = np.maximum.reduceat(rank[matrix.indices], matrix.indptr[:-1])
    enclosed = np.cumsum(np.bincount(last_neighbour, minlength=n))
    return np.asarray(np.arange(1.0, n + 1) - enclosed)


def _breadth_first(laplacian: Laplacian, start: int) -> Ints:
    from scipy.sparse.csgraph import breadth_first_order

    return np.asarray(breadth_first_order(laplacian.sparse, start, return_predecessors=False))
