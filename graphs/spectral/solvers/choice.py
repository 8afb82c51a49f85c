"""Choose the eigensolver that suits a connected graph, and fall back on the next if it fails."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from engine.errors import InputError, Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from graphs.laplacian import Laplacian
from graphs.spectral.solvers import block, chebyshev, dense, factored
from graphs.spectral.solvers.eigenpairs import Eigenpairs, NotConverged
from graphs.spectral.solvers.factored import factors_cheaply

# Up to this many vertices, LAPACK finds every eigenpair in a few hundredths of a second.
ALWAYS_DENSE = 400
# The most copies of the last wanted eigenvalue that a sparse solver collects beyond those wanted.
_MAX_EXTRA_COPIES = 64
# From this many edges at a vertex, products with the matrix are tried before any factorisation.
_MANY_EDGES = 100


def prefers_dense(n: int, count: int, limits: Limits) -> bool:
    """Return whether `count` eigenpairs of a component of n vertices are best found by finding them all."""
    return n <= ALWAYS_DENSE or count > n // 6 or (count > n // 20 and n <= limits.whole_spectrum)


def lowest_pairs(
    laplacian: Laplacian, count: int, limits: Limits, monitor: Monitor = UNMONITORED
) -> Eigenpairs | dense.DeferredPairs:
    """Return at least the `count` lowest non-zero eigenpairs of a connected graph.

    Raise an InputError if no solver within the limits converges.
    """
    n = laplacian.n
    if prefers_dense(n, count, limits):
        return dense.all_pairs(laplacian)
    for solver in _sparse_solvers(laplacian, count, limits):
        try:
            with np.errstate(over="raise", divide="raise", invalid="raise"):
                return solver(monitor=monitor)
        except (NotConverged, FloatingPointError, np.linalg.LinAlgError):
            continue
    if n <= limits.whole_spectrum:
        return dense.all_pairs(laplacian)
    raise InputError(
        Message(
            f"The eigenvalues of a component of {n:,} vertices did not converge, so none is given. ",
            Message("Try a lower ", Parameter("count"), ", the other ", Parameter("laplacian")),
            Message(", or ", Parameter("weights", False), "."),
        )
    )


def _sparse_solvers(laplacian: Laplacian, count: int, limits: Limits) -> Iterator[Callable[..., Eigenpairs]]:
    """Yield the sparse solvers to try in turn. Each is called with only the keyword `monitor`."""
    n = laplacian.n
    cells = n * block.block_width(count)
    remedy = Message("Ask for a lower ", Parameter("count"), ".")
    require(cells, limits.cells * 0.6, "numbers in the eigenvectors", remedy, "count")
    extra_copies = affordable_copies(n, count, limits)
    # Iterate no longer than the dense solver would take.
    work = min(limits.work, 20.0 * n**3) if n <= limits.whole_spectrum else limits.work
    by_products = partial(
        chebyshev.lowest_pairs, laplacian, count, extra_copies=extra_copies, work=work, cells=limits.cells
    )
    has_many_edges = _effective_edges(laplacian) >= _MANY_EDGES * n / 2
    if has_many_edges:
        yield by_products
    if factors_cheaply(laplacian):
        yield partial(factored.lowest_pairs, laplacian, count, extra_copies=extra_copies)
    if not has_many_edges:
        yield by_products
    yield partial(block.lowest_pairs, laplacian, count, extra_copies=extra_copies, work=work)


def affordable_copies(n: int, count: int, limits: Limits) -> int:
    """Return how many further copies of the last of `count` eigenvalues may be collected, on n vertices."""
    return max(min(_MAX_EXTRA_COPIES, limits.cells // 2 // n - block.block_width(count)), 0)


def _effective_edges(laplacian: Laplacian) -> float:
    """Return (Σw)²/Σw², a count of the edges in which very light ones hardly count. Equal weights give m."""
    weights = laplacian.weights
    return float(weights.sum() ** 2 / (weights @ weights))
