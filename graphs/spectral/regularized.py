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
from graphs.eigenspaces import canonical_basis, distinct_starts
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.spectral.solvers import lanczos
from graphs.spectral.solvers.choice import prefers_dense
from graphs.spectral.solvers.eigenpairs import NotConverged
from graphs.spectral.solvers.factors import SymmetricFactors
from graphs.spectral.solvers.fill import factors_cheaply

_NEARLY_REGULAR = 1.25  # the greatest degree over the mean
_SHIFT_MARGIN = 1e-9  # keeps the shifted matrix invertible where the bound on its eigenvalues is attained
_MOST_PRODUCTS = 20_000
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
    values, columns = np.linalg.eigh(matrix.toarray())
    return values, columns.T


def _sparse_pairs(
    matrix: Any, laplacian: Laplacian, tau: float, count: int, limits: Limits, monitor: Monitor
) -> tuple[Floats, Floats]:
    """The `count` + 1 lowest eigenvalues with their vectors as rows, checked against the matrix."""
    from scipy.sparse import eye_array

    n = laplacian.n
    basis_size = lanczos.basis_size(n, count)
    remedy = Message("Choose a smaller graph, or go ", _WITHOUT, ".")
    require(n * basis_size, limits.cells, "numbers in the eigenvectors", remedy, "regularize")
    most_products = min(_MOST_PRODUCTS, limits.work / (20 * (matrix.nnz + n * basis_size)))
    greatest_degree = laplacian.degrees.max()
    if greatest_degree <= _NEARLY_REGULAR * tau and factors_cheaply(laplacian):
        # The lowest eigenvalues of a long path or a mesh crowd just above this bound. Inverting parts them.
        bound = tau / (greatest_degree + tau)
        factors = SymmetricFactors(matrix - (bound - _SHIFT_MARGIN) * eye_array(n, format="csr"))
        _, vectors = lanczos.largest_pairs(factors.solve, n, count, most_products, monitor)
    else:
        _, vectors = lanczos.largest_pairs(lambda x: 2 * x - matrix @ x, n, count, most_products, monitor)

    products = (matrix @ vectors.T).T
    values = np.einsum("ij,ij->i", vectors, products)
    residual = np.linalg.norm(products - values[:, None] * vectors, axis=1).max()
    overlap = abs(vectors @ vectors.T - np.eye(len(vectors))).max()
    if not (residual < _RESIDUAL and overlap < _RESIDUAL):
        raise NotConverged
    order = np.argsort(values)
    return values[order], vectors[order]
