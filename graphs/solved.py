"""The spectrum of any graph, put together from those of its components."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints, Progress
from engine.errors import InputError
from engine.limits import Limits, require
from graphs.components import components
from graphs.eigenspaces import canonical, runs
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.solvers import dense, goes_dense, lowest_pairs

_TINY = 32  # components up to this size are solved many at a time
_RESOLVED = 1e-23  # below this share of a component's largest eigenvalue, rounding leaves too few digits


@dataclass(frozen=True)
class _Batch:
    """Components of one size, each with its lowest non-zero eigenpairs."""

    vertices: Ints  # (components, size)
    values: Floats  # (components, pairs)
    rows: Floats  # (components, pairs, size)
    whole: bool = True


class Solved:
    """At least the `count` lowest eigenpairs. Each eigenvector lies within one component."""

    def __init__(
        self, graph: Graph, count: int, normalized: bool, limits: Limits, progress: Progress
    ) -> None:
        laplacian = Laplacian.of(graph, normalized)
        self._part, self._null = components(graph), 1 / laplacian.scale
        self._zeros = int(self._part.max()) + 1
        wanted = count - self._zeros
        self._batches = list(_batches(laplacian, self._part, wanted, limits, progress)) if wanted > 0 else []
        self.sparse = any(batch.values.shape[1] < batch.vertices.shape[1] - 1 for batch in self._batches)

        values = np.concatenate([[], *(batch.values.ravel() for batch in self._batches)])
        first = np.concatenate([[], *(np.repeat(b.vertices[:, 0], b.values.shape[1]) for b in self._batches)])
        order = np.argsort(values, kind="stable")
        starts = runs(values[order])
        counts = np.diff(starts, append=len(values))
        means = np.add.reduceat(values[order], starts) / counts
        self.distinct = np.append(0.0, np.minimum(means, laplacian.bound))
        self.multiplicities = np.append(self._zeros, counts)
        # Each pair's distinct value, and the pairs in the spectrum's order: copies go by component.
        self._run = np.empty(len(values), np.intp)
        self._run[order] = np.repeat(np.arange(len(starts)), counts)
        self._order = np.lexsort((first, self._run))
        self._offsets = np.cumsum([0, *(batch.values.size for batch in self._batches)])
        # The canonical basis last made, since a cursor steps through one eigenspace a vector at a time.
        self._space, self._basis = (-1, -1, -1), np.empty((0, 0))
        last = self._run[self._order[wanted - 1]] if wanted > 0 else -1
        # Whether every copy of the last value wanted was found, so that its eigenspace is known.
        self.whole = all(
            batch.whole or self._run[end - 1] > last
            for batch, end in zip(self._batches, self._offsets[1:], strict=True)
        )

    def rows(self, indices: range, fixed: bool) -> Floats:
        """The unit eigenvectors at these places: the canonical ones if `fixed`, or else the solver's."""
        rows = np.zeros((len(indices), len(self._part)))
        for row, index in zip(rows, indices, strict=True):
            if index < self._zeros:
                inside = self._part == index
                row[inside] = self._null[inside] / np.linalg.norm(self._null[inside])
                continue
            pair = self._order[index - self._zeros]
            which = int(np.searchsorted(self._offsets, pair, "right")) - 1
            batch = self._batches[which]
            member, column = divmod(int(pair - self._offsets[which]), batch.values.shape[1])
            own = self._run[pair - column :][: batch.values.shape[1]]
            start, stop = np.searchsorted(own, [own[column], own[column] + 1]).tolist()
            basis = batch.rows[member, start:stop]
            if fixed:
                if self._space != (which, member, start) or len(self._basis) <= column - start:
                    wanted = min(2 * (column - start + indices.stop - index), len(basis))
                    self._space, self._basis = (which, member, start), canonical(basis, wanted)
                basis = self._basis
            row[batch.vertices[member]] = basis[column - start]
        return rows


def _batches(
    whole: Laplacian, part: Ints, count: int, limits: Limits, progress: Progress
) -> Iterator[_Batch]:
    sizes = np.bincount(part)
    _require_room(sizes, count, limits)
    for size, vertices, edges, weights in _by_size(whole, part, sizes):
        union = Laplacian(vertices.size, edges, weights, whole.normalized)
        if size <= _TINY:
            yield _tiny(union, vertices)
            continue
        for member in range(len(vertices)):
            progress(member / len(vertices))
            piece = _member(union, size, member)
            pairs = lowest_pairs(piece, min(count, size - 1), limits, progress)
            _require_resolved(pairs.values[0], piece.bound)
            yield _Batch(vertices[member][None], pairs.values[None], pairs.rows[None], pairs.whole)


def _by_size(whole: Laplacian, part: Ints, sizes: Ints) -> Iterator[tuple[int, Ints, Ints, Floats]]:
    """For each size from 2: its components' vertices, a row each, and their edges, numbered by row."""
    if len(sizes) == 1:
        yield whole.n, np.arange(whole.n)[None], whole.edges, whole.weights
        return
    order = np.lexsort((part, sizes[part]))
    place = np.empty(whole.n, np.intp)
    place[order] = np.arange(whole.n)
    by_tail = np.argsort(place[whole.edges[:, 0]], kind="stable")
    edges, weights = place[whole.edges[by_tail]], whole.weights[by_tail]
    tails, start = edges[:, 0].copy(), 0
    for size, many in np.transpose(np.unique(sizes, return_counts=True)).tolist():
        stop = start + size * many
        own = slice(*np.searchsorted(tails, [start, stop]))
        if size > 1:
            yield size, order[start:stop].reshape(many, size), edges[own] - start, weights[own]
        start = stop


def _member(union: Laplacian, size: int, member: int) -> Laplacian:
    if union.n == size:
        return union
    own = slice(*np.searchsorted(union.edges[:, 0], [member * size, (member + 1) * size]))
    return Laplacian(size, union.edges[own] - member * size, union.weights[own], union.normalized)


def _tiny(union: Laplacian, vertices: Ints) -> _Batch:
    many, size = vertices.shape
    matrices = np.zeros((many, size, size))
    member, (low, high) = union.edges[:, 0] // size, union.edges.T % size
    matrices[member, high, low] = union.couplings
    matrices[:, range(size), range(size)] = union.diagonal.reshape(many, size)
    values, vectors = np.linalg.eigh(matrices, "L")
    rows = vectors.swapaxes(1, 2)
    for i in np.flatnonzero(values[:, 1] < dense.FAINT * values[:, -1]):
        dense.sharpen(_member(union, size, int(i)), values[i], rows[i])
        _require_resolved(values[i, 1], values[i, -1])
    return _Batch(vertices, values[:, 1:], rows[:, 1:])


def _require_room(sizes: Ints, count: int, limits: Limits) -> None:
    size, many = np.unique(sizes, return_counts=True)
    full = np.array([goes_dense(s, count, limits) for s in size.tolist()])
    remedy = "Ask for fewer of the lowest, such as --count 10 (in Python, count=10)."
    what = "vertices in one component, for so much of its spectrum"
    require(size[full].max(initial=0), limits.whole_spectrum, what, remedy, "count")
    cells = many * size * np.where(full, size, float(count))
    if len(sizes) > 1:
        remedy = "Lower --count, or keep only the --largest-component."
    require(cells.sum(), limits.cells, "numbers in the eigenvectors", remedy, "count")
    require(10 * cells[full] @ size[full], limits.work, "operations for this spectrum", remedy, "count")


def _require_resolved(least: float, greatest: float) -> None:
    if least < _RESOLVED * greatest:
        raise InputError(
            "The weights differ by so many powers of ten that rounding hides λ₂. "
            "Remove the lightest edges, or use --no-weights."
        )
