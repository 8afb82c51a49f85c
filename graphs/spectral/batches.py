"""Solving each component of a graph, and small ones of equal size all at once."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.limits import Limits
from engine.monitor import Monitor
from graphs.laplacian import Laplacian
from graphs.spectral.costs import require_affordable
from graphs.spectral.solvers import dense
from graphs.spectral.solvers.choice import lowest_pairs
from graphs.spectral.solvers.eigenpairs import Eigenpairs

_BATCHED_SIZE = 32  # components up to this size are solved many at a time
_RESOLUTION = 1e-23  # below this share of a component's largest eigenvalue, rounding leaves too few digits


@dataclass(frozen=True)
class Batch:
    """Components of one size, each with its lowest non-zero eigenpairs."""

    vertices: Ints  # (components, size)
    pairs: Eigenpairs | dense.DeferredPairs  # with a leading axis, if the components were solved together

    @property
    def values(self) -> Floats:
        """The eigenvalues, (components, pairs)."""
        return self.pairs.values.reshape(len(self.vertices), -1)

    @property
    def vectors(self) -> Floats:
        """The eigenvectors, (components, pairs, size). They may be computed only now."""
        return self.pairs.vectors.reshape(*self.values.shape, -1)

    @property
    def pairs_each(self) -> int:
        """The number of eigenpairs of each component."""
        return int(self.values.shape[1])

    @property
    def is_partial(self) -> bool:
        """Whether the components have further eigenpairs, as they do after a sparse solver."""
        return self.pairs_each < int(self.vertices.shape[1]) - 1


def solve_components(
    laplacian: Laplacian, component: Ints, count: int, limits: Limits, monitor: Monitor
) -> Iterator[Batch]:
    """At least the `count` lowest non-zero eigenpairs of each component, or all that it has."""
    sizes = np.bincount(component)
    require_affordable(sizes, count, limits)
    for vertices, union in _grouped_by_size(laplacian, component, sizes):
        members, size = vertices.shape
        if size <= _BATCHED_SIZE:
            yield _solve_together(union, vertices)
            continue
        for member in range(members):
            monitor.progress(member / members)
            block = _diagonal_block(union, size, member)
            pairs = lowest_pairs(block, min(count, size - 1), limits, monitor)
            _require_resolved(pairs.values[0], block.norm_bound)
            yield Batch(vertices[member][None], pairs)


def _grouped_by_size(laplacian: Laplacian, component: Ints, sizes: Ints) -> Iterator[tuple[Ints, Laplacian]]:
    """For each size from 2: its components' vertices, a row each, and their block-diagonal Laplacian."""
    n = laplacian.n
    if len(sizes) == 1:
        yield np.arange(n)[None], laplacian
        return
    # Number the vertices afresh, by the size of their component and then by component.
    order = np.lexsort((component, sizes[component]))
    new_index = np.empty(n, np.intp)
    new_index[order] = np.arange(n)
    edge_order = np.argsort(new_index[laplacian.edges[:, 0]], kind="stable")
    edges = new_index[laplacian.edges[edge_order]]
    weights = laplacian.weights[edge_order]
    tails = np.ascontiguousarray(edges[:, 0])

    start = 0
    for size, members in np.transpose(np.unique(sizes, return_counts=True)).tolist():
        stop = start + size * members
        if size > 1:
            inside = slice(*np.searchsorted(tails, [start, stop]))
            union = replace(laplacian, n=stop - start, edges=edges[inside] - start, weights=weights[inside])
            yield order[start:stop].reshape(members, size), union
        start = stop


def _diagonal_block(union: Laplacian, size: int, member: int) -> Laplacian:
    """The Laplacian of one among components of equal `size`."""
    if union.n == size:
        return union
    start = member * size
    inside = slice(*np.searchsorted(union.edges[:, 0], [start, start + size]))
    return replace(union, n=size, edges=union.edges[inside] - start, weights=union.weights[inside])


def _solve_together(union: Laplacian, vertices: Ints) -> Batch:
    """Every eigenpair of many small components, by one call of LAPACK on their lower triangles."""
    members, size = vertices.shape
    matrices = np.zeros((members, size, size))
    low, high = union.edges.T
    matrices[low // size, high % size, low % size] = union.off_diagonal
    matrices[:, range(size), range(size)] = union.diagonal.reshape(members, size)
    values, columns = np.linalg.eigh(matrices, UPLO="L")
    vectors = columns.swapaxes(1, 2)
    for member in np.flatnonzero(values[:, 1] < dense.RESOLUTION * values[:, -1]).tolist():
        dense.refine_small_pairs(_diagonal_block(union, size, member), values[member], vectors[member])
        _require_resolved(values[member, 1], values[member, -1])
    return Batch(vertices, Eigenpairs(values[:, 1:], vectors[:, 1:]))


def _require_resolved(second: float, largest: float) -> None:
    if second < _RESOLUTION * largest:
        cause = "The weights differ by so many powers of ten that rounding hides λ₂. "
        raise InputError(
            Message(cause, "Remove the lightest edges, or use ", Parameter("weights", False), ".")
        )
