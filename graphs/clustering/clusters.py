"""Spectral clustering: how many clusters, and which vertices."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from engine.phrases import counted
from graphs.arguments import (
    DEFAULT_LIMITS,
    LaplacianKind,
    VertexOrder,
    graph_and_order,
    is_normalized,
    whole_number,
)
from graphs.clustering.cuts import fiedler_sweep
from graphs.clustering.kmeans import k_means, k_means_work
from graphs.clustering.partition import PartitionMeasures, measure_partition, renumbered
from graphs.components import components
from graphs.graph import Graph, require_size
from graphs.spectral.spectrum import Spectrum, component_count, copies_of, eigenvectors, spectrum

# The eigengap chooses among 2 to this many clusters.
MOST_SUGGESTED = 15
_GAP_TIE = 1e-7  # gaps this close, relative to their size, are equal

_LOWER_CLUSTERS = Message("Lower ", Parameter("clusters"), ".")


@dataclass(frozen=True, eq=False)
class Clustering:
    """A partition of a graph's vertices into `k` clusters. Users read `assignment` and `modularity`.

    `groups` numbers the clusters from 0, for the vertices of `spectrum.graph`. `is_tied` says that the
    sweep or k-means met another partition that scored as well.
    """

    k: int
    groups: Ints = field(repr=False)
    spectrum: Spectrum = field(repr=False)
    is_tied: bool = field(repr=False)
    _order: VertexOrder = field(repr=False)

    @cached_property
    def assignment(self) -> Ints:
        """Each vertex's cluster, from 1, in the order of the vertices of the graph that was given."""
        return self.groups[self._order] + 1

    @property
    def modularity(self) -> float:
        """The share of the edges' weight that lies within clusters, less its mean if edges fell at random."""
        return self.measures.modularity

    @cached_property
    def measures(self) -> PartitionMeasures:
        """The edges that are cut, and each cluster's size, volume and conductance."""
        return measure_partition(self.spectrum.graph, self.groups)

    @property
    def ambiguity(self) -> Literal["components", "repeated eigenvalue", "tie"] | None:
        """Why another partition would be as good an answer, if one would."""
        component_total = component_count(self.spectrum)
        if self.k in (1, component_total, self.spectrum.graph.n):
            return None
        if self.k < component_total:
            return "components"
        if copies_of(self.spectrum, self.k - 1).stop > self.k:
            return "repeated eigenvalue"
        return "tie" if self.is_tied else None


def cluster(
    g: Any,
    clusters: int | None = None,
    *,
    seed: int = 0,
    laplacian: LaplacianKind = "normalized",
    limits: Limits = DEFAULT_LIMITS,
    monitor: Monitor = UNMONITORED,
) -> Clustering:
    """Partition the vertices of `g` into K = `clusters` groups with little weight between them.

    `g` is a Graph, a networkx graph or an adjacency matrix. Without `clusters`, K is at the widest eigengap
    from 2 to 15. No component is split while there are K or more. Otherwise two clusters are the cut of
    least conductance along the second eigenvector; more come from k-means, started by `seed`, on the
    (n, K) lowest eigenvectors with each row scaled to length 1. The result's `assignment` is (n,).

    >>> from graphs import barbell
    >>> result = cluster(barbell(3))
    >>> result.assignment.tolist(), round(result.modularity, 3)
    ([1, 1, 1, 2, 2, 2], 0.357)
    """
    graph, order = graph_and_order(g)
    normalized = is_normalized(laplacian)
    seed = whole_number(seed, "seed", least=0, reason="A seed cannot be negative")
    require_size(graph.n, graph.m, limits)
    if clusters is not None:
        clusters = _checked_clusters(clusters, graph)

    count = max(clusters or 0, MOST_SUGGESTED) + 1
    require(
        graph.n * count, limits.cells, "numbers in the eigenvectors", "Choose a smaller graph.", "clusters"
    )
    lowest = spectrum(graph, count, normalized, limits=limits, monitor=monitor)
    k = clusters or widest_gaps(lowest.values)[0]
    require(k_means_work(graph.n, k), limits.work, "operations for k-means", _LOWER_CLUSTERS, "clusters")
    groups, is_tied = monitor.cached(
        ("clusters", normalized, k, seed if k > 2 else None),  # only k-means uses the seed
        lambda: _partition(lowest, k, seed, monitor.subtask("clustering")),
    )
    return Clustering(k, groups, lowest, is_tied, order)


def widest_gaps(values: Floats) -> list[int]:
    """Each K from 2 to 15 at which λ(K+1) − λ(K) is widest. With under 3 eigenvalues, their number.

    >>> widest_gaps(np.array([0, 0.1, 0.2, 1, 1.1]))
    [3]
    """
    gaps = np.diff(values[1 : MOST_SUGGESTED + 1])
    if not len(gaps):
        return [len(values)]
    return [int(index) + 2 for index in np.flatnonzero(gaps >= gaps.max() * (1 - _GAP_TIE))]


def first_gap_is_wider(values: Floats) -> bool:
    """Whether λ₂ − λ₁, the gap that stands for one cluster, is wider than all that `widest_gaps` compares.

    >>> first_gap_is_wider(np.array([0, 0.8, 1, 1.1]))
    True
    """
    gaps = np.diff(values[: MOST_SUGGESTED + 1])
    return len(gaps) > 1 and bool(gaps[0] * (1 - _GAP_TIE) > gaps[1:].max())


def _checked_clusters(clusters: int, graph: Graph) -> int:
    clusters = whole_number(clusters, "clusters", least=1, reason="One cluster is the fewest")
    if clusters > graph.n:
        cause = f" is {clusters}, but the graph has only {counted(graph.n, 'vertex', 'vertices')}. "
        raise InputError(Message(Parameter("clusters"), cause, _LOWER_CLUSTERS), "clusters", "graph")
    return clusters


def _partition(lowest: Spectrum, k: int, seed: int, monitor: Monitor) -> tuple[Ints, bool]:
    """Each vertex's group from 0, and whether another grouping scored as well."""
    if k <= component_count(lowest):
        return _group_components(components(lowest.graph), k), False
    if k == 2:
        sweep = fiedler_sweep(lowest, monitor)
        return renumbered(sweep.low_side.astype(np.intp)), sweep.is_tied
    points = eigenvectors(lowest, range(k)).T
    return k_means(points / np.linalg.norm(points, axis=1, keepdims=True), k, seed, monitor)


def _group_components(component: Ints, k: int) -> Ints:
    """The partition in which the k − 1 largest components are a group each, and the rest share one."""
    largest_first = np.argsort(-np.bincount(component), kind="stable")
    ranks = np.argsort(largest_first)
    return renumbered(np.minimum(ranks, k - 1)[component])
