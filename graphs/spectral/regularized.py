"""The lowest eigenpairs of Qin and Rohe's regularised Laplacian (2013), I − (D + τI)^−½ A (D + τI)^−½.

τ is the mean degree. The matrix has no null vector, which the Laplacian's own solvers rely on.
"""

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

_NEARLY_REGULAR = 1.25  # the greatest degree over the mean
_SHIFT_MARGIN = 1e-9  # keeps the shifted matrix invertible where the bound on its eigenvalues is attained
_NORM_BOUND = 2.0
_RESIDUAL = 1e-7

_WITHOUT = Message("without ", Parameter("regularize"))


@dataclass(frozen=True, eq=False)
class RegularizedSpectrum:
    """The lowest eigenvalues, ascending, with a unit eigenvector in each column of `vectors`."""

    graph: Graph
    tau: float
    values: Floats  # (count,)
    vectors: Floats  # (n, count)


def regularized_spectrum(
    graph: Graph, count: int, limits: Limits, monitor: Monitor = UNMONITORED
) -> RegularizedSpectrum:
    """The `count` lowest eigenpairs, n at most. A graph with no edge is given τ = 1."""
    count = min(count, graph.n)
    return monitor.cached(
        ("regularized spectrum", count),
        lambda: _solve(graph, count, limits, monitor.subtask("finding eigenvalues")),
    )


def _solve(graph: Graph, count: int, limits: Limits, monitor: Monitor) -> RegularizedSpectrum:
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
    greatest_degree = laplacian.degrees.max()
    transform: Transform
    if greatest_degree <= _NEARLY_REGULAR * tau and factors_cheaply(laplacian):
        # The lowest eigenvalues of a long path or a mesh crowd just above this bound. Inverting parts them.
        transform = ShiftedInverse(matrix, tau / (greatest_degree + tau) - _SHIFT_MARGIN, _NORM_BOUND)
    else:
        transform = ChebyshevFilter(matrix, count, _NORM_BOUND, limits.work)
    extra_copies = affordable_copies(n, count, limits)
    with np.errstate(all="ignore"):  # an overflow raises NotConverged
        vectors, _ = lowest_vectors(
            transform, np.empty((0, n)), count, extra_copies=extra_copies, steps=steps, monitor=monitor
        )

    products = (matrix @ vectors.T).T
    values = np.einsum("ij,ij->i", vectors, products)
    residual = np.linalg.norm(products - values[:, None] * vectors, axis=1).max()
    overlap = abs(vectors @ vectors.T - np.eye(len(vectors))).max()
    if not (residual < _RESIDUAL and overlap < _RESIDUAL):
        raise NotConverged
    order = np.argsort(values)
    return values[order], vectors[order]
