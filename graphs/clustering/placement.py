"""Giving clusters to the vertices that eigenvectors do not place.

`groups` and `component` are (n,), and number each vertex's cluster and component from 0.
"""

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.monitor import Monitor
from graphs.clustering.crumbs import TrimmedGraph
from graphs.components import nearest_sources
from graphs.graph import Graph
from graphs.points.neighbours import distinct_points, nearest
from graphs.points.point_set import unit_scaled

UNPLACED = -1  # the group of a vertex that has none yet

_MOST_LINKED_POINTS = 2000  # single linkage holds the distance of every pair


def components_by_size(component: Ints, k: int) -> Ints:
    """The partition in which the k − 1 largest components are a group each, and the rest share one."""
    largest_first = np.argsort(-np.bincount(component), kind="stable")
    ranks = np.argsort(largest_first)
    return np.asarray(np.minimum(ranks, k - 1)[component])


def components_by_distance(coordinates: Floats, component: Ints, is_kept: Bools, k: int) -> Ints:
    """Merge the kept components, the closest first, until k groups are left. Others stay UNPLACED.

    Past 2,000 points the distances are those among a sample, and a component that it misses stays UNPLACED.
    """
    from scipy.cluster.hierarchy import DisjointSet, linkage
    from scipy.spatial.distance import pdist

    kept = np.flatnonzero(is_kept)
    _, first_of_each = np.unique(component[kept], return_index=True)
    evenly_spaced = np.linspace(0, len(kept) - 1, _MOST_LINKED_POINTS).round().astype(np.intp)
    sample = kept[np.union1d(evenly_spaced, first_of_each[:k])]
    distances = pdist(unit_scaled(coordinates[sample])[0])
    distances[pdist(component[sample, None]) == 0] = 0

    # Each row of a linkage merges two sets into a new one. Any component within a set stands for it.
    member_of_set = component[sample].tolist()
    merged = DisjointSet(member_of_set)
    for first, second in linkage(distances, "single")[:, :2].astype(np.intp).tolist():
        if merged.n_subsets == k:
            break
        merged.merge(member_of_set[first], member_of_set[second])
        member_of_set.append(member_of_set[first])
    group_of_component = np.full(component.max() + 1, UNPLACED)
    for group, members in enumerate(merged.subsets()):
        group_of_component[list(members)] = group
    return group_of_component[component]


def extended_along_edges(graph: Graph, groups: Ints) -> Ints:
    """Give each unplaced vertex the group of the placed one that is fewest hops away, if there is a path."""
    sources = nearest_sources(graph, np.flatnonzero(groups != UNPLACED))
    return np.where(sources >= 0, groups[sources], UNPLACED)


def with_components_placed(graph: Graph, groups: Ints, component: Ints, monitor: Monitor) -> Ints:
    """Put each unplaced component in the group of its nearest point, or else in that of greatest volume."""
    is_placed = groups != UNPLACED
    if is_placed.all():
        return groups
    if graph.coordinates is None:
        volumes = np.bincount(groups[is_placed], graph.degrees[is_placed])
        return np.where(is_placed, groups, volumes.argmax())

    points, _ = unit_scaled(graph.coordinates)
    distances, rows = nearest(points[is_placed], points[~is_placed], 1, monitor)
    closest_first = np.argsort(distances[:, 0], kind="stable")
    unplaced, closest = np.unique(component[~is_placed][closest_first], return_index=True)
    group_of_component = np.full(component.max() + 1, UNPLACED)
    group_of_component[unplaced] = groups[is_placed][rows[closest_first[closest], 0]]
    return np.where(is_placed, groups, group_of_component[component])


def with_crumbs_spread(graph: Graph, groups: Ints, trimmed: TrimmedGraph) -> Ints:
    """Share the crumbs out among the clusters with less than an even share of the volume."""
    is_crumb = ~trimmed.is_kept
    volumes = np.bincount(groups[trimmed.is_kept], graph.degrees[trimmed.is_kept], groups.max() + 1)
    room = np.cumsum(np.maximum(graph.degrees.sum() / len(volumes) - volumes, 0))
    filled = np.cumsum(np.bincount(trimmed.component, graph.degrees * is_crumb))
    group_of_component = np.searchsorted(room / room[-1], filled / filled[-1])
    return np.where(is_crumb, group_of_component[trimmed.component], groups)


def with_copies_together(coordinates: Floats, groups: Ints) -> Ints:
    """Give every copy of a point the group of the first copy, unless that would leave a group empty."""
    first_rows, distinct_of_row = distinct_points(coordinates)
    together = groups[first_rows[distinct_of_row]]
    return together if len(np.unique(together)) == groups.max() + 1 else groups
