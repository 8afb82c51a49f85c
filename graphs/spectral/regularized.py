"""Find the lowest eigenpairs of Qin and Rohe's regularised Laplacian (2013).

The matrix is I − (D + τI)^−½ A (D + τI)^−½, where τ is the mean degree. The ordinary Laplacian's solvers
cannot be used, because they rely on a known null vector and this matrix has none.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError, Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from engine.threads import allow_threads_for
from graphs.eigenspaces import canonical_basis, distinct_starts
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.chebyshev import ChebyshevFilter, run_length
from graphs.spectral.solvers.choice import affordable_copies, prefers_dense
from graphs.spectral.solvers.eigenpairs import NotConverged
from graphs.spectral.solvers.factored import ShiftedInverse, factors_cheaply
from graphs.spectral.solvers.lanczos import Transform, lowest_vectors

_NEARLY_REGULAR = 1.25  # the 99th percentile of the degrees, over their mean
_SHIFT_MARGIN = 1e-9  # keeps the shifted matrix invertible where the bound on its eigenvalues is attained
# Where factorising is cheap, products get this much work, for each entry of the matrix and each eigenpair.
_TRIAL_WORK_PER_ENTRY = 2000
_NORM_BOUND = 2.0
_RESIDUAL = 1e-7

_WITHOUT = Message("without ", Parameter("regularize"))


@dataclass(frozen=True, eq=False)
class RegularizedSpectrum:
    """Hold the regularised Laplacian's lowest eigenvalues, ascending, and unit eigenvectors as columns."""

    graph: Graph
    tau: float
    values: Floats  # (count,)
    vectors: Floats  # (n, count)


def regularized_spectrum(
    graph: Graph, count: int, limits: Limits, monitor: Monitor = UNMONITORED
) -> RegularizedSpectrum:
    """Return the `count` lowest eigenpairs, or all n if that is fewer. A graph with no edge is given τ = 1.

    Raise an InputError if they exceed the limits or do not converge.
    """
    count = min(count, graph.n)
    return monitor.cached(
        ("regularized spectrum", count),
        lambda: _solve(graph, count, limits, monitor.subtask("finding eigenvalues")),
    )


def _solve(graph: Graph, count: int, limits: Limits, monitor: Monitor) -> RegularizedSpectrum:
    """Compute the result of `regularized_spectrum`, without the cache."""
    from scipy.sparse import diags_array

    tau = float(graph.degrees.mean()) or 1.0
    laplacian = Laplacian.of(graph, normalized=False)
    scale = diags_array(1 / np.sqrt(graph.degrees + tau))
    matrix = (scale @ (laplacian.sparse + diags_array(np.full(graph.n, tau))) @ scale).tocsr()
    if prefers_dense(graph.n, count, limits):
        values, vectors = _all_pairs(matrix, limits)
    else:
        try:
            values, vectors = _sparse_pairs(matrix, laplacian, tau, count, limits, monitor)
        except NotConverged:
            if graph.n > limits.whole_spectrum:
                cause = f"The regularised eigenvalues of {graph.n:,} vertices did not converge. Try "
                raise InputError(Message(cause, _WITHOUT, "."), "regularize") from None
            values, vectors = _all_pairs(matrix, limits)

    starts = [*distinct_starts(values).tolist(), len(values)]
    bases = [
        canonical_basis(vectors[start:stop], min(stop, count) - start)
        for start, stop in pairwise(starts)
        if start < count
    ]
    return RegularizedSpectrum(graph, tau, values[:count], np.vstack(bases).T)


def _all_pairs(matrix: Any, limits: Limits) -> tuple[Floats, Floats]:
    """Return all the eigenvalues of the sparse `matrix`, ascending, and its eigenvectors as rows."""
    remedy = Message("Lower ", Parameter("clusters"), ".")
    require(matrix.shape[0], limits.whole_spectrum, "vertices, for so many eigenvectors", remedy, "clusters")
    allow_threads_for(*matrix.shape)
    values, columns = np.linalg.eigh(matrix.toarray())
    return values, columns.T


def _sparse_pairs(
    matrix: Any, laplacian: Laplacian, tau: float, count: int, limits: Limits, monitor: Monitor
) -> tuple[Floats, Floats]:
    """Return the `count` lowest eigenvalues and any copies of the last, with their vectors as rows.

    Raises NotConverged unless they pass a check against the matrix.
    """
    n = laplacian.n
    remedy = Message("Choose a smaller graph, or go ", _WITHOUT, ".")
    steps = run_length(n, count, limits.cells)
    require(n * steps, limits.cells, "numbers in the eigenvectors", remedy, "regularize")
    extra_copies = affordable_copies(n, count, limits)
    for transform in _transforms(matrix, laplacian, tau, count, limits.work):
        with suppress(NotConverged), np.errstate(all="ignore"):  # an overflow raises NotConverged
            vectors, _ = lowest_vectors(
                transform, np.empty((0, n)), count, extra_copies=extra_copies, steps=steps, monitor=monitor
            )
            return _verified_pairs(matrix, vectors)
    raise NotConverged


def _transforms(
    matrix: Any, laplacian: Laplacian, tau: float, count: int, work: float
) -> Iterator[Transform]:
    """Yield the functions of the regularised `matrix` on which to try Lanczos's method, in turn.

    `count` is the number of eigenpairs wanted, and `work` the most operations that one attempt may take.
    """
    if factors_cheaply(laplacian):
        if np.quantile(laplacian.degrees, 0.99) > _NEARLY_REGULAR * tau:
            trial_work = min(work, _TRIAL_WORK_PER_ENTRY * (count + 10) * matrix.nnz)
            yield ChebyshevFilter(matrix, count, _NORM_BOUND, trial_work)
        # The eigenvalues of a long path or a mesh crowd together, and only inverting separates them.
        # The shift starts at a lower bound on the eigenvalues, and moves up if the crowd lies higher.
        yield ShiftedInverse(matrix, tau / (laplacian.degrees.max() + tau) - _SHIFT_MARGIN, _NORM_BOUND)
    yield ChebyshevFilter(matrix, count, _NORM_BOUND, work)


def _verified_pairs(matrix: Any, vectors: Floats) -> tuple[Floats, Floats]:
    """Return the ascending eigenvalues of the rows of `vectors`, and the rows in that order.

    Raises NotConverged unless the rows are orthonormal eigenvectors of `matrix`.
    """
    products = (matrix @ vectors.T).T
    values = np.einsum("ij,ij->i", vectors, products)
    residual = np.linalg.norm(products - values[:, None] * vectors, axis=1).max()
    overlap = abs(vectors @ vectors.T - np.eye(len(vectors))).max()
    if not (residual < _RESIDUAL and overlap < _RESIDUAL):
        raise NotConverged
    order = np.argsort(values)
    return values[order], vectors[order]
