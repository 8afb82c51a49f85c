"""Crumbs: components too small to deserve one of the K clusters."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Ints
from engine.monitor import Monitor
from graphs.components import components, subgraph
from graphs.generators.structured import StructuredGraph
from graphs.graph import Graph

_SHARES_OF_CLUSTER = 20  # a crumb has fewer than 1/20 of n/K vertices


@dataclass(frozen=True, eq=False)
class TrimmedGraph:
    """A graph without its crumbs. `component` and `is_kept` are (n,), for the vertices of the whole graph."""

    graph: Graph
    component: Ints
    is_kept: Bools
    kept_components: int
    crumbs: int

    @property
    def crumb_vertices(self) -> int:
        """The number of vertices that were left out."""
        return len(self.is_kept) - self.graph.n

    @property
    def all_components(self) -> int:
        """Return the number of components of the whole graph."""
        return self.kept_components + self.crumbs

    def monitor(self, whole: Monitor) -> Monitor:
        """The monitor for work on the trimmed graph, given that of the `whole`."""
        return whole.subtask(key=("without crumbs", self.crumbs)) if self.crumbs else whole


def without_crumbs(graph: Graph, k: int, monitor: Monitor) -> TrimmedGraph:
    """Leave out the components with under n/20K vertices, unless too few vertices would remain.

    Too few is under K or, of a point set, under half: its shapes then lie in the small pieces themselves.
    """
    component = monitor.cached(("components",), lambda: _components(graph))
    sizes = np.bincount(component)
    is_crumb = _SHARES_OF_CLUSTER * k * sizes < graph.n
    fewest_kept = k if graph.coordinates is None else max(k, graph.n / 2)
    if sizes[~is_crumb].sum() < fewest_kept:
        is_crumb[:] = False
    crumbs = int(is_crumb.sum())
    is_kept = ~is_crumb[component]
    kept = graph
    if crumbs:
        kept = monitor.cached(("without crumbs", crumbs), lambda: subgraph(graph, np.flatnonzero(is_kept)))
    return TrimmedGraph(kept, component, is_kept, kept_components=len(sizes) - crumbs, crumbs=crumbs)


def with_largest_components(graph: Graph, component: Ints, count: int) -> TrimmedGraph:
    """Keep the `count` components with most vertices, and treat all the others as crumbs."""
    sizes = np.bincount(component)
    is_kept = np.isin(component, np.argsort(-sizes, kind="stable")[:count])
    kept = subgraph(graph, np.flatnonzero(is_kept))
    return TrimmedGraph(kept, component, is_kept, kept_components=count, crumbs=len(sizes) - count)


def _components(graph: Graph) -> Ints:
    # A structured graph is connected, and knowing so saves importing scipy.
    return np.zeros(graph.n, np.intp) if isinstance(graph, StructuredGraph) else components(graph)
