"""The spectrum of a graph's Laplacian."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from engine.arrays import Floats, Ints, Progress, unwatched
from engine.limits import Limits, require
from graphs.closed_forms import ClosedForm
from graphs.convert import as_graph, from_networkx, is_networkx
from graphs.families import Family, require_size, whole
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.solved import Solved
from graphs.solvers.top import largest


@dataclass(frozen=True, eq=False)
class Spectrum:
    """Eigenvalues, as the ascending `distinct` values with their `multiplicities`, and eigenvectors.

    `values` and `vectors` are made when first used. Row i of `vectors` belongs to `graph.labels[i]`.
    """

    graph: Graph
    normalized: bool
    distinct: Floats
    multiplicities: Ints
    _source: ClosedForm | Solved = field(repr=False)
    _rows: Ints | slice = field(default_factory=lambda: slice(None), repr=False)  # from the solver's order

    @cached_property
    def values(self) -> Floats:
        """Ascending, repeats included."""
        remedy = "Use .distinct and .multiplicities, or pass a count."
        require(held(self), Limits().cells, "eigenvalues", remedy)
        return np.repeat(self.distinct, self.multiplicities)

    @cached_property
    def vectors(self) -> Floats:
        """Orthonormal columns, in the order of `values`."""
        return eigenvectors(self, range(held(self))).T[self._rows]


def spectrum(g: Any, count: int | None = None, normalized: bool = False) -> Spectrum:
    """The spectrum of L = D − A, or of D^−½ L D^−½: all of it, or the `count` smallest eigenvalues.

    `g` is a Graph, a networkx graph or an adjacency matrix.

    >>> from graphs import ring
    >>> spectrum(ring(4)).values.round(9)
    array([0., 2., 2., 4.])
    """
    found = solve(as_graph(g), count, normalized, Limits())
    if not is_networkx(g):
        return found
    # Solved in the order of the labels, which fixes the signs; returned in networkx's own order.
    place = {label: index for index, label in enumerate(found.graph.labels)}
    rows = np.array([place[str(node)] for node in g], np.intp)
    return replace(found, graph=from_networkx(g, keep_order=True), _rows=rows)


def solve(
    graph: Graph, count: int | None, normalized: bool, limits: Limits, progress: Progress = unwatched
) -> Spectrum:
    count = (
        graph.n if count is None else min(whole(count, 1, "One eigenvalue is the fewest", "count"), graph.n)
    )
    source: ClosedForm | Solved | None = graph.closed_form(normalized) if isinstance(graph, Family) else None
    if source is None:
        require_size(graph.n, graph.m, limits)
        source = Solved(graph, count, normalized, limits, progress)
    counts = source.multiplicities
    if count < graph.n:
        counts = np.diff(np.minimum(np.cumsum(counts), count), prepend=0)
        counts = counts[counts > 0]
    return Spectrum(graph, normalized, source.distinct[: len(counts)], counts, source)


def held(found: Spectrum) -> int:
    """How many eigenvalues it holds, repeats included."""
    return int(found.multiplicities.sum())


def eigenvectors(found: Spectrum, indices: range, fixed: bool = True) -> Floats:
    """A row for each index. Unless `fixed`, any basis of an eigenspace will do, which can be faster."""
    n, source = found.graph.n, found._source
    require(n * len(indices), Limits().cells, "numbers in the eigenvectors", "Pass a lower count.")
    if isinstance(source, Solved):
        return source.rows(indices, fixed)
    rows = np.empty((len(indices), n))
    for row, index in zip(rows, indices, strict=True):
        shape = source.shape(index)
        row[:] = shape / np.linalg.norm(shape)
    return rows


def eigenvalue(found: Spectrum, index: int) -> tuple[float, range]:
    """The eigenvalue at this place, from 0, and the places of all its known copies, even past the count."""
    source = found._source
    ends = np.cumsum(source.multiplicities)
    run = int(np.searchsorted(ends, index, "right"))
    return float(source.distinct[run]), range(int(ends[run] - source.multiplicities[run]), int(ends[run]))


def count_components(found: Spectrum) -> int:
    return int(found._source.multiplicities[0])


def formula(found: Spectrum) -> str:
    """The closed form, or nothing."""
    return found._source.formula if isinstance(found._source, ClosedForm) else ""


def route(found: Spectrum) -> Literal["closed form", "dense", "sparse"]:
    if isinstance(found._source, ClosedForm):
        return "closed form"
    return "sparse" if found._source.sparse else "dense"


def last_is_whole(found: Spectrum) -> bool:
    """False if the last eigenvalue has more copies than a sparse route would collect."""
    return isinstance(found._source, ClosedForm) or found._source.whole


def largest_eigenvalue(found: Spectrum, limits: Limits, progress: Progress = unwatched) -> float:
    """λmax, even where only the lowest were asked for; NaN if it does not converge."""
    if int(found._source.multiplicities.sum()) == found.graph.n:
        return float(found._source.distinct[-1])
    return largest(Laplacian.of(found.graph, found.normalized), limits.work, progress)
