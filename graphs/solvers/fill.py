"""Whether a sparse Cholesky factor of a Laplacian will stay sparse, judged without making it."""

import numpy as np

from graphs.laplacian import Laplacian

# Operations per entry of the matrix, by each estimate below, near which the block method overtakes.
_CYCLES, _ENVELOPE, _DISSECTION = 8000, 8000, 1000
# Ordering the vertices takes the square of the greatest degree.
_HUB = 10_000


def factors_cheaply(laplacian: Laplacian) -> bool:
    """Whether any of three ways to eliminate the vertices is cheap; minimum degree does about as well.

    A wrong no costs a small multiple of the time, and a wrong yes has no bound, so all three err upward.
    """
    from scipy.sparse.csgraph import breadth_first_order

    n, matrix = laplacian.n, laplacian.sparse
    order = breadth_first_order(matrix, 0, return_predecessors=False)
    if len(order) < n or float(np.diff(matrix.indptr).max()) ** 2 > _HUB * matrix.nnz:
        return False
    # Trees and chains go with no fill, and leave a core whose size is set by the independent cycles.
    if (len(laplacian.edges) - n + 1) ** 3 <= _CYCLES * matrix.nnz:
        return True
    # Grow a ball from a far vertex. Its front is those of its vertices that have a neighbour outside.
    place = np.empty(n, np.intp)
    place[breadth_first_order(matrix, order[-1], return_predecessors=False)] = np.arange(n)
    farthest = np.maximum.reduceat(place[matrix.indices], matrix.indptr[:-1])
    ball = np.arange(1.0, n + 1)
    front = ball - np.cumsum(np.bincount(farthest, minlength=n))
    # Eliminating in that order costs front² a step. Cutting the graph into n/ball balls costs front³ each.
    envelope, dissection = front @ front, np.max(front**3 * n / ball)
    return bool(envelope <= _ENVELOPE * matrix.nnz or dissection <= _DISSECTION * matrix.nnz)
