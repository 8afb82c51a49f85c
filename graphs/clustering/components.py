"""Leave tiny components out of the eigenvectors, and assign the vertices that the eigenvectors miss.

Each component adds an eigenvalue 0, so even a tiny component would otherwise take one of the K clusters.
`groups` and `component` are (n,), and number each vertex's cluster and component from 0.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.monitor import Monitor
from graphs.components import components, nearest_sources, subgraph
from graphs.generators.structured import StructuredGraph
from graphs.graph import Graph
from graphs.points.neighbours import distinct_points, nearest
from graphs.points.point_set import unit_scaled

UNASSIGNED = -1  # the cluster number of a vertex that has no cluster yet

_TINY_DIVISOR = 20  # a tiny component has fewer than 1/20 of n/K vertices
_MOST_LINKED_POINTS = 2000  # single linkage holds the distance of every pair


@dataclass(frozen=True, eq=False)
class TrimmedGraph:
    """Hold a graph without its tiny components, and the numbers of components kept and left out.

    `component` and `is_kept` are (n,), for the vertices of the whole graph.
    """

    graph: Graph
    component: Ints
    is_kept: Bools
    kept_components: int
    tiny_components: int

    @property
    def tiny_vertices(self) -> int:
        """Return the number of vertices that were left out."""
        return len(self.is_kept) - self.graph.n

    @property
    def all_components(self) -> int:
        """Return the number of components of the whole graph."""
        return self.kept_components + self.tiny_components

    def monitor(self, whole: Monitor) -> Monitor:
        """Return a monitor that caches under a key for the trimmed graph, given the `whole` graph's."""
        return whole.subtask(key=("trimmed", self.tiny_components)) if self.tiny_components else whole


def trim_tiny_components(graph: Graph, k: int, monitor: Monitor) -> TrimmedGraph:
    """Leave out the components with under n/(20K) vertices, where `k` is the number of clusters K.

    Keep every component if fewer than K vertices would remain, or under half of a point set: its shapes then
    lie in the small components themselves.
    """
    component = monitor.cached(("components",), lambda: _components(graph))
    sizes = np.bincount(component)
    is_tiny = _TINY_DIVISOR * k * sizes < graph.n
    fewest_kept = k if graph.coordinates is None else max(k, graph.n / 2)
    if sizes[~is_tiny].sum() < fewest_kept:
        is_tiny[:] = False
    tiny_components = int(is_tiny.sum())
    is_kept = ~is_tiny[component]
    kept = graph
    if tiny_components:
        kept = monitor.cached(("trimmed", tiny_components), lambda: subgraph(graph, np.flatnonzero(is_kept)))
    return TrimmedGraph(
        kept,
        component,
        is_kept,
        kept_components=len(sizes) - tiny_components,
        tiny_components=tiny_components,
    )


def with_largest_components(graph: Graph, component: Ints, count: int) -> TrimmedGraph:
    """Keep the `count` components with most vertices, and treat all the others as tiny."""
    sizes = np.bincount(component)
    is_kept = np.isin(component, np.argsort(-sizes, kind="stable")[:count])
    kept = subgraph(graph, np.flatnonzero(is_kept))
    return TrimmedGraph(kept, component, is_kept, kept_components=count, tiny_components=len(sizes) - count)


def _components(graph: Graph) -> Ints:
    """Return each vertex's component, numbered from 0."""
    # A structured graph is connected, and knowing so saves importing scipy.
    return np.zeros(graph.n, np.intp) if isinstance(graph, StructuredGraph) else components(graph)


def components_by_size(component: Ints, k: int) -> Ints:
    """Give each of the k − 1 largest components a cluster, and put the rest together in the last."""
    largest_first = np.argsort(-np.bincount(component), kind="stable")
    ranks = np.argsort(largest_first)
    return np.asarray(np.minimum(ranks, k - 1)[component])


def components_by_distance(coordinates: Floats, component: Ints, is_kept: Bools, k: int) -> Ints:
    """Merge the kept components of a point set by single linkage, until `k` clusters are left.

    Points outside the mask `is_kept` stay UNASSIGNED. Past 2,000 points the distances come from a sample, and
    a component that the sample misses stays UNASSIGNED too.
    """
    from scipy.cluster.hierarchy import DisjointSet, linkage
    from scipy.spatial.distance import pdist

    kept = np.flatnonzero(is_kept)
    _, first_of_each = np.unique(component[kept], return_index=True)
    evenly_spaced = np.linspace(0, len(kept) - 1, _MOST_LINKED_POINTS).round().astype(np.intp)
    sample = kept[np.union1d(evenly_spaced, first_of_each[:k])]
    distances = pdist(unit_scaled(coordinates[sample])[0])
    distances[pdist(component[sample, None]) == 0] = 0

    # Each row of a linkage merges two sets into a new one. A set is represented by any of its components.
    member_of_set = component[sample].tolist()
    merged = DisjointSet(member_of_set)
    for first, second in linkage(distances, "single")[:, :2].astype(np.intp).tolist():
        if merged.n_subsets == k:
            break
        merged.merge(member_of_set[first], member_of_set[second])
        member_of_set.append(member_of_set[first])
    group_of_component = np.full(component.max() + 1, UNASSIGNED)
    for group, members in enumerate(merged.subsets()):
        group_of_component[list(members)] = group
    return group_of_component[component]


def assign_by_hops(graph: Graph, groups: Ints) -> Ints:
    """Give each unassigned vertex the cluster of the assigned vertex fewest hops away, if there is a path."""
    sources = nearest_sources(graph, np.flatnonzero(groups != UNASSIGNED))
    return np.where(sources >= 0, groups[sources], UNASSIGNED)


def assign_components(graph: Graph, groups: Ints, component: Ints, monitor: Monitor) -> Ints:
    """Return `groups` with each unassigned component put in a cluster.

    In a point set that is the cluster of the nearest assigned point. In a network it is the cluster of
    greatest volume.
    """
    is_assigned = groups != UNASSIGNED
    if is_assigned.all():
        return groups
    if graph.coordinates is None:
        volumes = np.bincount(groups[is_assigned], graph.degrees[is_assigned])
        return np.where(is_assigned, groups, volumes.argmax())

    points, _ = unit_scaled(graph.coordinates)
    distances, rows = nearest(points[is_assigned], points[~is_assigned], 1, monitor)
    closest_first = np.argsort(distances[:, 0], kind="stable")
    unassigned, closest = np.unique(component[~is_assigned][closest_first], return_index=True)
    group_of_component = np.full(component.max() + 1, UNASSIGNED)
    group_of_component[unassigned] = groups[is_assigned][rows[closest_first[closest], 0]]
    return np.where(is_assigned, groups, group_of_component[component])


def spread_tiny_components(graph: Graph, groups: Ints, trimmed: TrimmedGraph) -> Ints:
    """Share the tiny components out among the clusters with less than an even share of the volume."""
    is_tiny = ~trimmed.is_kept
    volumes = np.bincount(groups[trimmed.is_kept], graph.degrees[trimmed.is_kept], groups.max() + 1)
    room = np.cumsum(np.maximum(graph.degrees.sum() / len(volumes) - volumes, 0))
    filled = np.cumsum(np.bincount(trimmed.component, graph.degrees * is_tiny))
    group_of_component = np.searchsorted(room / room[-1], filled / filled[-1])
    return np.where(is_tiny, group_of_component[trimmed.component], groups)


def join_duplicate_points(coordinates: Floats, groups: Ints) -> Ints:
    """Give every copy of a point the cluster of the first copy, unless that would leave a cluster empty."""
    first_rows, distinct_of_row = distinct_points(coordinates)
    together = groups[first_rows[distinct_of_row]]
    return together if len(np.unique(together)) == groups.max() + 1 else groups
