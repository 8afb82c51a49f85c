"""A graph that is given by a rule, and so need not be built for its size or spectrum to be known."""

from collections.abc import Callable, Iterable
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from engine.limits import DEFAULT_LIMITS
from graphs.generators.closed_forms import ClosedForm
from graphs.graph import Graph, require_size, sorted_edges


class StructuredGraph(Graph):
    """A connected graph without weights, whose labels and edges are built on first use.

    `edges` returns each edge once, in any order, and `positions` the (n, 2) usual drawing. `labels` returns
    names in natural order; without it they are 1..n. `closed_form` is told whether the Laplacian is
    normalised, and may return None.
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
        """The number of vertices."""
        return self._size[0]

    @property
    def m(self) -> int:
        """The number of edges."""
        return self._size[1]

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The vertices' names."""
        require_size(self.n, 0, DEFAULT_LIMITS)
        return tuple(self._make_labels() if self._make_labels else map(str, range(1, self.n + 1)))

    @cached_property
    def edges(self) -> Ints:
        """The (m, 2) edges, sorted as in any Graph."""
        require_size(self.n, self.m, DEFAULT_LIMITS)
        return sorted_edges(*self._make_edges().T)


def closed_form(graph: Graph, normalized: bool) -> ClosedForm | None:
    """The formula for a graph's spectrum, if it has one."""
    if isinstance(graph, StructuredGraph) and graph._closed_form is not None:
        return graph._closed_form(normalized)
    return None


def circle_positions(n: int) -> Floats:
    """n points on the unit circle, clockwise from the top."""
    angles = np.linspace(0, 2 * np.pi, n, endpoint=False)
    return np.column_stack([np.sin(angles), np.cos(angles)])
