"""Represent a graph that follows a rule, whose size and spectrum are known without building its edges."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.limits import DEFAULT_LIMITS
from graphs.generators.closed_forms import ClosedForm
from graphs.graph import Graph, require_size, sorted_edges


class StructuredGraph(Graph):
    """Represent a connected graph without weights, whose labels and edges are built on first use.

    Parameters
    ----------
    n, m : int
        The numbers of vertices and edges.
    edges : function
        Returns each edge once, in any order, as an (m, 2) array.
    positions : function
        Returns the usual drawing, as an (n, 2) array.
    labels : function, optional
        Returns the vertices' names in natural order. By default they are 1..n.
    closed_form : function, optional
        Takes whether the Laplacian is normalised, and returns its spectrum, or None if that has no formula.
    """

    weights = None
    notes = ()
    positions: Callable[[], Floats]
    _size: tuple[int, int]
    _make_edges: Callable[[], Ints]
    _make_labels: Callable[[], Iterable[str]] | None
    _closed_form: Callable[[bool], ClosedForm | None] | None

    def __init__(
        self,
        *,
        n: int,
        m: int,
        edges: Callable[[], Ints],
        positions: Callable[[], Floats],
        labels: Callable[[], Iterable[str]] | None = None,
        closed_form: Callable[[bool], ClosedForm | None] | None = None,
    ) -> None:
        # A Graph is frozen, so plain assignment would be refused.
        vars(self).update(
            attributes={},
            positions=positions,
            _size=(n, m),
            _make_edges=edges,
            _make_labels=labels,
            _closed_form=closed_form,
        )

    @property
    def n(self) -> int:
        """Return the number of vertices."""
        return self._size[0]

    @property
    def m(self) -> int:
        """Return the number of edges."""
        return self._size[1]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """Build the vertices' names. Raise an InputError if there are too many."""
        require_size(self.n, 0, DEFAULT_LIMITS)
        return tuple(self._make_labels() if self._make_labels else map(str, range(1, self.n + 1)))

    @cached_property
    def edges(self) -> Ints:
        """Build the (m, 2) edges, sorted as in any Graph. Raise an InputError if there are too many."""
        require_size(self.n, self.m, DEFAULT_LIMITS)
        return sorted_edges(*self._make_edges().T)


def closed_form(graph: Graph, normalized: bool) -> ClosedForm | None:
    """Return the graph's spectrum from its formula, or None if it has no formula."""
    if isinstance(graph, StructuredGraph) and graph._closed_form is not None:
        return graph._closed_form(normalized)
    return None


def circle_positions(n: int) -> Floats:
    """Return n evenly spaced points on the unit circle, clockwise from the top, shape (n, 2)."""
    angles = np.linspace(0, 2 * np.pi, n, endpoint=False)
    return np.column_stack([np.sin(angles), np.cos(angles)])
