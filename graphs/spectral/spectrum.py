"""Compute the spectrum of a graph's Laplacian, and answer questions about it.

Every member of Spectrum is public API, so the queries that only eigenlab needs are functions here. An index
counts the ascending eigenvalues from 0, repeats included. The cache keys in this package do not name the
graph, so a `monitor` that caches must already be specific to one graph.
"""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from engine import checks
from engine.arrays import Floats, Ints
from engine.errors import Message, Parameter
from engine.limits import DEFAULT_LIMITS, Limits, require
from engine.monitor import UNMONITORED, Monitor
from engine.phrases import counted
from engine.printing import text_table, with_notes
from graphs.convert import SAME_ORDER, VertexOrder, as_graph, graph_and_order
from graphs.generators.closed_forms import ClosedForm
from graphs.generators.structured import closed_form
from graphs.graph import Graph, require_size, size_phrase
from graphs.laplacian import Laplacian, checked_normalized
from graphs.spectral.numerical import NumericalSpectrum
from graphs.spectral.solvers.largest import largest_value


@dataclass(frozen=True, eq=False, repr=False)
class Spectrum:
    """Hold the eigenvalues and eigenvectors that `spectrum` found.

    `values` and `vectors` are made on first use, and refused past 50,000,000 numbers.

    Attributes
    ----------
    values : array (count,)
        The eigenvalues, ascending, repeats included.
    vectors : array (n, count)
        A unit eigenvector in each column, in the canonical basis of docs/mathematics/graph-methods.md. Row i
        belongs to `graph.labels[i]`.
    distinct, multiplicities : array
        Each value once, and how often it occurs in `values`.
    graph, normalized : Graph, bool
        What was solved. The graph's labels are in the order of the vertices that were given.

    Examples
    --------
    >>> from graphs import star
    >>> spectrum(star(5))
    Spectrum of L = D − A for 5 vertices and 4 edges: all 5 eigenvalues
    eigenvalue  multiplicity
             0             1
             1             3
             5             1
    """

    graph: Graph
    normalized: bool
    distinct: Floats
    multiplicities: Ints
    _source: ClosedForm | NumericalSpectrum = field(repr=False)  # it may know more than was asked for
    _order: VertexOrder = field(default_factory=lambda: SAME_ORDER, repr=False)  # from the source's vertices
    _random_walk: bool = field(default=False, repr=False)  # see `as_random_walk`

    @cached_property
    def values(self) -> Floats:
        """Return the eigenvalues in ascending order, repeats included."""
        remedy = Message("Use .distinct and .multiplicities, or pass a ", Parameter("count"), ".")
        require(eigenvalue_count(self), DEFAULT_LIMITS.cells, "eigenvalues", remedy)
        return np.repeat(self.distinct, self.multiplicities)

    @cached_property
    def vectors(self) -> Floats:
        """Return the eigenvectors as orthonormal columns, in the order of `values`."""
        return eigenvectors(self, range(eigenvalue_count(self))).T

    def __repr__(self) -> str:
        matrix = "I − D⁻¹A" if self._random_walk else "D^−½ L D^−½" if self.normalized else "L = D − A"
        amount = (
            f"{'all' if is_complete(self) else 'the lowest'} {counted(eigenvalue_count(self), 'eigenvalue')}"
        )
        table = text_table({"eigenvalue": self.distinct, "multiplicity": self.multiplicities})
        return with_notes(
            [f"Spectrum of {matrix} for {size_phrase(self.graph)}: {amount}", table], self.graph.notes
        )


def spectrum(
    g: Any,
    count: int | None = None,
    normalized: bool = False,
    *,
    limits: Limits = DEFAULT_LIMITS,
    monitor: Monitor = UNMONITORED,
) -> Spectrum:
    """Find the eigenvalues and eigenvectors of a graph's Laplacian.

        L = D − A, or D^−½ L D^−½ if normalised

    Parameters
    ----------
    g : Graph, networkx graph or adjacency matrix
        The graph, with n vertices.
    count : int, optional
        Keep only this many of the smallest eigenvalues. It is needed for a component of more than 5,000
        vertices that has no closed form.
    normalized : bool
        Whether to use the normalised Laplacian.

    Returns
    -------
    Spectrum

    Examples
    --------
    >>> from graphs import hypercube, path, ring
    >>> spectrum(ring(4)).values.round(9)
    array([0., 2., 2., 4.])
    >>> spectrum(hypercube(30)).multiplicities[:4].tolist()
    [1, 30, 435, 4060]
    >>> print(f"{spectrum(path(1_000_000), count=2).values[1]:.3g}")
    9.87e-12
    """
    graph, order = graph_and_order(g)
    normalized = checked_normalized(normalized)
    if count is None:
        count = graph.n
    count = min(checks.whole(count, "count", 1, reason="One eigenvalue is the fewest"), graph.n)
    stage = "finding eigenvalues" if count < graph.n else f"finding all {graph.n:,} eigenvalues, just once"
    result = monitor.cached(
        ("spectrum", count, normalized),
        lambda: solve(graph, count, normalized, limits, monitor.subtask(stage)),
    )
    if order is SAME_ORDER:
        return result
    return replace(result, graph=as_graph(g, keep_order=True), _order=order)


def solve(
    graph: Graph, count: int, normalized: bool, limits: Limits, monitor: Monitor = UNMONITORED
) -> Spectrum:
    """Compute the `count` lowest eigenpairs, by a closed form if there is one.

    Unlike `spectrum`, this neither checks its arguments nor caches its result. `count` is at most n.
    """
    source: ClosedForm | NumericalSpectrum | None = closed_form(graph, normalized)
    if source is None:
        require_size(graph.n, graph.m, limits)
        source = NumericalSpectrum(graph, count, normalized, limits, monitor)
    multiplicities = source.multiplicities
    if count < graph.n:
        multiplicities = np.diff(np.minimum(np.cumsum(multiplicities), count), prepend=0)
        multiplicities = multiplicities[multiplicities > 0]
    return Spectrum(graph, normalized, source.distinct[: len(multiplicities)], multiplicities, source)


def as_random_walk(normalized: Spectrum) -> Spectrum:
    """Return the spectrum of I − D⁻¹A, given that of the normalised Laplacian.

    The eigenvalues are the same. Each eigenvector is multiplied by D^−½, and then scaled to length 1.
    They are orthogonal only in the inner product uᵀDv.

    >>> from graphs import path
    >>> walk = as_random_walk(spectrum(path(3), normalized=True))
    >>> (walk.vectors[:, 2] * 3**0.5).round(9)
    array([ 1., -1.,  1.])
    """
    return replace(normalized, _random_walk=True)


def eigenvalue_count(spectrum: Spectrum) -> int:
    """Return how many eigenvalues the spectrum lists, repeats included."""
    return int(spectrum.multiplicities.sum())


def is_complete(spectrum: Spectrum) -> bool:
    """Return whether the spectrum lists all n eigenvalues."""
    return eigenvalue_count(spectrum) == spectrum.graph.n


def component_count(spectrum: Spectrum) -> int:
    """Return the number of the graph's components, which is the multiplicity of 0."""
    return int(spectrum._source.multiplicities[0])


def eigenvalues_at(spectrum: Spectrum, indices: Ints) -> Floats:
    """Return the eigenvalues at these `indices` from 0, without building `values`, which may be huge."""
    return spectrum.distinct[np.searchsorted(np.cumsum(spectrum.multiplicities), indices, "right")]


def eigenvalue_at(spectrum: Spectrum, index: int) -> float:
    """Return the eigenvalue at `index`, counting from 0 in ascending order with repeats."""
    return float(eigenvalues_at(spectrum, np.array([index]))[0])


def copies_of(spectrum: Spectrum, index: int) -> range:
    """Return the indices of all known copies of the eigenvalue at `index`, even beyond those listed."""
    multiplicities = spectrum._source.multiplicities
    stops = np.cumsum(multiplicities)
    eigenspace = int(np.searchsorted(stops, index, "right"))
    return range(int(stops[eigenspace] - multiplicities[eigenspace]), int(stops[eigenspace]))


def knows_all_copies(spectrum: Spectrum) -> bool:
    """Return whether every copy of the last listed eigenvalue was found.

    It is False if that eigenvalue has more copies than a sparse solver collects.
    """
    return isinstance(spectrum._source, ClosedForm) or spectrum._source.all_copies


def eigenvectors(spectrum: Spectrum, indices: range, *, canonical: bool = True) -> Floats:
    """Return a unit eigenvector for each of the `indices`, as rows.

    With `canonical=False`, a repeated eigenvalue keeps the solver's arbitrary basis, which is quicker.
    """
    n = spectrum.graph.n
    source = spectrum._source
    remedy = Message("Pass a lower ", Parameter("count"), ".")
    require(n * len(indices), DEFAULT_LIMITS.cells, "numbers in the eigenvectors", remedy)
    if isinstance(source, NumericalSpectrum):
        vectors = source.eigenvectors(indices, canonical)
    else:
        vectors = np.empty((len(indices), n))
        for row, index in zip(vectors, indices, strict=True):
            vector = source.eigenvector(index)
            row[:] = vector / np.linalg.norm(vector)
    if spectrum._random_walk:
        # The eigenvector of 0 is proportional to √degree. A family has it without building its edges.
        vectors /= source.null_entries if isinstance(source, NumericalSpectrum) else source.eigenvector(0)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors[:, spectrum._order]


def formula(spectrum: Spectrum) -> str:
    """Return the closed form of the eigenvalues as text, or "" if a solver found them."""
    return spectrum._source.formula if isinstance(spectrum._source, ClosedForm) else ""


def method(spectrum: Spectrum) -> Literal["closed form", "dense", "sparse"]:
    """Return how the eigenvalues were found."""
    if isinstance(spectrum._source, ClosedForm):
        return "closed form"
    return "sparse" if spectrum._source.is_sparse else "dense"


def second_eigenvalue(listed: Spectrum, limits: Limits, monitor: Monitor = UNMONITORED) -> float | None:
    """Return λ₂, or None for a graph of one vertex. Solve again if the spectrum `listed` has only λ₁."""
    if listed.graph.n == 1:
        return None
    if component_count(listed) > 1:
        return 0.0
    if eigenvalue_count(listed) == 1:
        listed = spectrum(listed.graph, 2, listed.normalized, limits=limits, monitor=monitor)
    return float(listed.distinct[1])


def largest_eigenvalue(spectrum: Spectrum, limits: Limits, monitor: Monitor = UNMONITORED) -> float:
    """Return λmax, computing it if only the lowest eigenvalues are known; NaN if that fails."""

    def compute() -> float:
        if int(spectrum._source.multiplicities.sum()) == spectrum.graph.n:
            return float(spectrum._source.distinct[-1])
        laplacian = Laplacian.of(spectrum.graph, spectrum.normalized)
        return largest_value(laplacian, limits.work, monitor.subtask("finding λmax"))

    return monitor.cached(("largest eigenvalue", spectrum.normalized), compute)
