"""Compute the spectrum of a graph that has no closed form, from the spectra of its components.

Small components of equal size are solved together, in a batch.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.limits import Limits
from engine.monitor import Monitor
from graphs.components import components
from graphs.eigenspaces import canonical_basis, distinct_starts, with_canonical_signs
from graphs.generators.structured import StructuredGraph
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.spectral.costs import require_affordable
from graphs.spectral.solvers import dense
from graphs.spectral.solvers.choice import lowest_pairs
from graphs.spectral.solvers.eigenpairs import Eigenpairs

_BATCHED_SIZE = 32  # components up to this size are solved many at a time
_RESOLUTION = 1e-23  # below this share of a component's largest eigenvalue, rounding leaves too few digits


class NumericalSpectrum:
    """Compute and hold at least the `count` lowest eigenpairs of a graph.

    Each eigenvector is non-zero on only one component. `distinct` and `multiplicities` cover every eigenvalue
    that was found. `is_sparse` says whether a sparse solver was used, and `all_copies` whether every copy of
    the last wanted eigenvalue was found, so that its whole eigenspace is known.
    """

    def __init__(self, graph: Graph, count: int, normalized: bool, limits: Limits, monitor: Monitor) -> None:
        laplacian = Laplacian.of(graph, normalized)
        # A structured graph is connected, and knowing so saves importing scipy.
        self._component = (
            np.zeros(graph.n, np.intp) if isinstance(graph, StructuredGraph) else components(graph)
        )
        self.null_entries = 1 / laplacian.scale  # on each component, an eigenvector of 0
        self._zeros = int(self._component.max()) + 1
        nonzero_wanted = count - self._zeros
        self._batches = []
        if nonzero_wanted > 0:
            self._batches = list(
                _solve_components(laplacian, self._component, nonzero_wanted, limits, monitor)
            )
        self.is_sparse = any(batch.is_partial for batch in self._batches)

        # A "pair" below is an index into `values`: the non-zero eigenvalues, batch after batch.
        values = np.concatenate([[], *(batch.values.ravel() for batch in self._batches)])
        self._batch_starts = np.cumsum([0, *(batch.values.size for batch in self._batches)])
        distinct, multiplicities, self._eigenspace_of_pair = _merge_copies(values)
        self.distinct = np.append(0.0, np.minimum(distinct, laplacian.norm_bound))
        self.multiplicities = np.append(self._zeros, multiplicities)

        # Copies of one value come in the order of their components' first vertices.
        first_vertices = [np.repeat(batch.vertices[:, 0], batch.pairs_each) for batch in self._batches]
        self._pairs_in_order = np.lexsort((np.concatenate([[], *first_vertices]), self._eigenspace_of_pair))
        self.all_copies = nonzero_wanted <= 0 or self._has_all_copies(
            self._pairs_in_order[nonzero_wanted - 1]
        )

        # The last canonical basis is cached, since the lab asks for an eigenspace one vector at a time.
        self._basis_first_pair = -1
        self._basis = np.empty((0, 0))

    def eigenvectors(self, indices: range, canonical: bool) -> Floats:
        """Return the unit eigenvectors at these `indices` of the ascending spectrum, as rows.

        They are in the basis of `canonical_basis` if `canonical` is true, and otherwise in the solver's.
        """
        vectors = np.zeros((len(indices), len(self._component)))
        for row in self._fill_simple(vectors, indices, canonical).tolist():
            vector, index = vectors[row], indices[row]
            if index < self._zeros:
                inside = self._component == index
                vector[inside] = self.null_entries[inside] / np.linalg.norm(self.null_entries[inside])
                continue
            pair = int(self._pairs_in_order[index - self._zeros])
            vertices, basis, first_pair = self._eigenspace_in_component(pair)
            if canonical:
                basis = self._canonical_basis(basis, first_pair, pair, still_to_come=indices.stop - index)
            vector[vertices] = basis[pair - first_pair]
        return vectors

    def _fill_simple(self, vectors: Floats, indices: range, canonical: bool) -> Ints:
        """Fill the rows of `vectors` that belong to simple eigenvalues, and return the other rows' numbers.

        This is a fast path of `eigenvectors`, and fills nothing unless the graph is connected.
        """
        if self._zeros > 1 or not self._batches:
            return np.arange(len(indices))
        is_simple = np.repeat(self.multiplicities == 1, self.multiplicities)
        is_simple[0] = False
        rows = np.flatnonzero(is_simple[indices])
        if len(rows):  # otherwise the solver may never have to make its vectors
            found = self._batches[0].vectors[0][self._pairs_in_order[np.array(indices)[rows] - 1]]
            vectors[rows] = with_canonical_signs(found) if canonical else found
        return np.flatnonzero(~is_simple[indices])

    def _has_all_copies(self, pair: int) -> bool:
        """Return whether every copy of the eigenvalue with index `pair` was found, in every batch."""
        eigenspace = self._eigenspace_of_pair[pair]
        return all(
            batch.pairs.all_copies or self._eigenspace_of_pair[stop - 1] > eigenspace
            for batch, stop in zip(self._batches, self._batch_starts[1:], strict=True)
        )

    def _eigenspace_in_component(self, pair: int) -> tuple[Ints, Floats, int]:
        """Return the eigenspace of the eigenpair with index `pair`, within that eigenpair's component.

        The result is the component's vertices, the solver's basis as rows, and the index of its first pair.
        """
        batch_index = int(np.searchsorted(self._batch_starts, pair, "right")) - 1
        batch = self._batches[batch_index]
        member, offset = divmod(pair - int(self._batch_starts[batch_index]), batch.pairs_each)
        component_start = pair - offset
        eigenspaces = self._eigenspace_of_pair[component_start : component_start + batch.pairs_each]
        start, stop = np.searchsorted(eigenspaces, [eigenspaces[offset], eigenspaces[offset] + 1]).tolist()
        return batch.vertices[member], batch.vectors[member, start:stop], component_start + start

    def _canonical_basis(self, basis: Floats, first_pair: int, pair: int, *, still_to_come: int) -> Floats:
        """Return the canonical form of an eigenspace's `basis`, at least up to the row of `pair`.

        `first_pair` is the index of the pair in row 0, and `still_to_come` the number of vectors that the
        caller has yet to ask for. The result is cached, with twice the rows needed.
        """
        position = pair - first_pair
        if self._basis_first_pair != first_pair or len(self._basis) <= position:
            self._basis = canonical_basis(basis, min(2 * (position + still_to_come), len(basis)))
            self._basis_first_pair = first_pair
        return self._basis


def _merge_copies(values: Floats) -> tuple[Floats, Ints, Ints]:
    """Return the ascending distinct values, their multiplicities, and each value's index among them."""
    order = np.argsort(values, kind="stable")
    starts = distinct_starts(values[order])
    multiplicities = np.diff(starts, append=len(values))
    means = np.add.reduceat(values[order], starts) / multiplicities
    eigenspace = np.empty(len(values), np.intp)
    eigenspace[order] = np.repeat(np.arange(len(starts)), multiplicities)
    return means, multiplicities, eigenspace


@dataclass(frozen=True)
class _Batch:
    """Hold components of equal size, each with its lowest non-zero eigenpairs."""

    vertices: Ints  # (components, size)
    pairs: Eigenpairs | dense.DeferredPairs  # with a leading axis, if the components were solved together

    @property
    def values(self) -> Floats:
        """Return the eigenvalues, shape (components, pairs)."""
        return self.pairs.values.reshape(len(self.vertices), -1)

    @property
    def vectors(self) -> Floats:
        """Return the eigenvectors, shape (components, pairs, size). The first use may compute them."""
        return self.pairs.vectors.reshape(*self.values.shape, -1)

    @property
    def pairs_each(self) -> int:
        """Return the number of eigenpairs held for each component."""
        return int(self.values.shape[1])

    @property
    def is_partial(self) -> bool:
        """Return whether the components have further eigenpairs, as they do after a sparse solver."""
        return self.pairs_each < int(self.vertices.shape[1]) - 1


def _solve_components(
    laplacian: Laplacian, component: Ints, count: int, limits: Limits, monitor: Monitor
) -> Iterator[_Batch]:
    """Yield batches with at least the `count` lowest non-zero eigenpairs of each component, or all it has.

    `component` gives each vertex's component. Isolated vertices are in no batch.
    """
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
            yield _Batch(vertices[member][None], pairs)


def _grouped_by_size(laplacian: Laplacian, component: Ints, sizes: Ints) -> Iterator[tuple[Ints, Laplacian]]:
    """Yield the components of each size from 2 up: their vertices, and their block-diagonal Laplacian.

    The vertices are (components, size). `component` gives each vertex's component, and `sizes` their sizes.
    """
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
    """Return the Laplacian of component number `member` in a `union` of components of equal `size`."""
    if union.n == size:
        return union
    start = member * size
    inside = slice(*np.searchsorted(union.edges[:, 0], [start, start + size]))
    return replace(union, n=size, edges=union.edges[inside] - start, weights=union.weights[inside])


def _solve_together(union: Laplacian, vertices: Ints) -> _Batch:
    """Find every non-zero eigenpair of a `union` of small components, in one call of numpy's `eigh`.

    `vertices` is (components, size).
    """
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
    return _Batch(vertices, Eigenpairs(values[:, 1:], vectors[:, 1:]))


def _require_resolved(second: float, largest: float) -> None:
    """Raise an InputError if a component's `second` eigenvalue is lost in rounding beside its `largest`."""
    if second < _RESOLUTION * largest:
        cause = "The weights differ by so many powers of ten that rounding hides λ₂. "
        raise InputError(
            Message(cause, "Remove the lightest edges, or use ", Parameter("weights", False), ".")
        )
