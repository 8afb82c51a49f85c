"""Spectral clustering: from a graph to its clusters."""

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
from graphs.clustering import placement
from graphs.clustering.crumbs import TrimmedGraph, without_crumbs
from graphs.clustering.cuts import fiedler_sweep
from graphs.clustering.eigengap import Eigengap, find_eigengap
from graphs.clustering.embedding import LowestPairs, embedding_rows, lowest_pairs, pair_count
from graphs.clustering.kmeans import k_means, k_means_work, runs_for_points
from graphs.clustering.partition import PartitionMeasures, measure_partition, renumbered
from graphs.eigenspaces import SAME_VALUE
from graphs.graph import Graph, require_size
from graphs.points.neighbours import distinct_points
from graphs.spectral.regularized import RegularizedSpectrum

_LOWER_CLUSTERS = Message("Lower ", Parameter("clusters"), ".")


@dataclass(frozen=True, eq=False)
class Clustering:
    """A partition of a graph's vertices into `k` clusters. Users read `assignment` and `modularity`.

    `groups` numbers the clusters from 0, for the vertices of `graph`. `lowest` holds eigenpairs of the
    `trimmed` graph, and `eigengap` is None if K was given. `is_tied` says that the sweep or k-means met
    another partition that scored as well.
    """

    k: int
    graph: Graph = field(repr=False)
    groups: Ints = field(repr=False)
    trimmed: TrimmedGraph = field(repr=False)
    lowest: LowestPairs = field(repr=False)
    eigengap: Eigengap | None = field(repr=False)
    is_tied: bool = field(repr=False)
    _random_walk: bool = field(repr=False)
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
        return measure_partition(self.graph, self.groups)

    @property
    def splits_components(self) -> bool:
        """Whether there are more clusters than components, crumbs aside, so that eigenvectors decide."""
        return self.k > self.trimmed.kept_components

    @cached_property
    def embedding(self) -> Floats:
        """The trimmed graph's vertices as points in K dimensions. K is at least its number of components."""
        return embedding_rows(self.lowest, self.k, random_walk=self._random_walk)

    @property
    def ambiguity(self) -> Literal["components", "repeated eigenvalue", "tie"] | None:
        """Why another partition would be as good an answer, if one would."""
        if self.k in (1, self.trimmed.kept_components, self.trimmed.graph.n):
            return None
        if not self.splits_components:
            return "components"
        last_used, following = self.lowest.values[self.k - 1 : self.k + 1]
        if following - last_used <= SAME_VALUE * following:
            return "repeated eigenvalue"
        return "tie" if self.is_tied else None


def cluster(
    g: Any,
    clusters: int | None = None,
    regularize: bool = False,
    seed: int = 0,
    *,
    laplacian: LaplacianKind = "normalized",
    limits: Limits = DEFAULT_LIMITS,
    monitor: Monitor = UNMONITORED,
) -> Clustering:
    """Partition the vertices of `g` into K = `clusters` groups with little weight between them.

    `g` is a Graph, a networkx graph or an adjacency matrix. Without `clusters`, K is at the eigengap that
    stands out most, or else 2. Components with under n/20K vertices take no cluster of their own, and no
    other is split while there are K or more. Otherwise two clusters are the cut of least conductance along
    the second eigenvector; more come from k-means, started by `seed`, on the (n, K) lowest eigenvectors
    with each row scaled to length 1. `regularize` first raises each degree by the mean degree, and always
    uses k-means. The result's `assignment` is (n,).

    >>> from graphs import barbell
    >>> result = cluster(barbell(3))
    >>> result.assignment.tolist(), round(result.modularity, 3)
    ([1, 1, 1, 2, 2, 2], 0.357)
    """
    graph, order = graph_and_order(g)
    normalized = is_normalized(laplacian)
    _check_regularize(regularize, normalized)
    seed = whole_number(seed, "seed", least=0, reason="A seed cannot be negative")
    require_size(graph.n, graph.m, limits)
    eigengap = None
    if clusters is None:
        eigengap = find_eigengap(graph, regularize=regularize, given=None, limits=limits, monitor=monitor)
        k = min(eigengap.suggested, _most_clusters(graph))
    else:
        k = _checked_clusters(clusters, graph)
    require(k_means_work(graph.n, k, k), limits.work, "operations for k-means", _LOWER_CLUSTERS, "clusters")

    trimmed = without_crumbs(graph, max(k, 2), monitor)
    is_regularized = regularize and k > trimmed.kept_components
    if eigengap and eigengap.trimmed.crumbs == trimmed.crumbs and normalized and is_regularized == regularize:
        lowest = eigengap.lowest
    else:
        lowest = lowest_pairs(
            trimmed.graph,
            pair_count(trimmed.graph, k),
            normalized=normalized,
            regularize=is_regularized,
            limits=limits,
            monitor=trimmed.monitor(monitor),
        )
    random_walk = laplacian == "random-walk"
    uses_seed = k > 2 or is_regularized
    groups, is_tied = monitor.cached(
        ("clusters", laplacian, is_regularized, k, seed if uses_seed else None),
        lambda: _partition(graph, trimmed, lowest, k, random_walk, seed, monitor.subtask("clustering")),
    )
    return Clustering(k, graph, groups, trimmed, lowest, eigengap, is_tied, random_walk, order)


def _check_regularize(regularize: Any, normalized: bool) -> None:
    parameter = Parameter("regularize")
    if not isinstance(regularize, bool | np.bool_):
        raise InputError(Message(parameter, f" must be True or False, not {regularize!r:.40}."), "regularize")
    if regularize and not normalized:
        cause = " raises the degrees before normalising, and L = D − A is not normalised. Use "
        message = Message(parameter, cause, Parameter("laplacian", "normalized"), ".")
        raise InputError(message, "regularize", "laplacian")


def _most_clusters(graph: Graph) -> int:
    """The number of vertices, among which copies of a point count once."""
    return graph.n if graph.coordinates is None else len(distinct_points(graph.coordinates)[0])


def _checked_clusters(clusters: int, graph: Graph) -> int:
    clusters = whole_number(clusters, "clusters", least=1, reason="One cluster is the fewest")
    most = _most_clusters(graph)
    if clusters > most:
        what = counted(most, "vertex", "vertices") if most == graph.n else counted(most, "distinct point")
        cause = f" is {clusters}, but the graph has only {what}. "
        raise InputError(Message(Parameter("clusters"), cause, _LOWER_CLUSTERS), "clusters", "graph")
    return clusters


def _partition(
    graph: Graph,
    trimmed: TrimmedGraph,
    lowest: LowestPairs,
    k: int,
    random_walk: bool,
    seed: int,
    monitor: Monitor,
) -> tuple[Ints, bool]:
    """Each vertex's group from 0, and whether another grouping scored as well."""
    is_tied = False
    if k > trimmed.kept_components:
        groups = np.full(graph.n, placement.UNPLACED)
        groups[trimmed.is_kept], is_tied = _split(lowest, k, random_walk, seed, trimmed.monitor(monitor))
    elif graph.coordinates is None or k == 1:
        groups = placement.components_by_size(trimmed.component, k)
    else:
        groups = placement.components_by_distance(graph.coordinates, trimmed.component, trimmed.is_kept, k)
    groups = placement.with_components_placed(graph, groups, trimmed.component, monitor)
    if graph.coordinates is not None:
        groups = placement.with_copies_together(graph.coordinates, groups)
    return renumbered(groups), is_tied


def _split(lowest: LowestPairs, k: int, random_walk: bool, seed: int, monitor: Monitor) -> tuple[Ints, bool]:
    """As `_partition`, by the eigenvectors. A component on which they all vanish stays UNPLACED."""
    if k == 2 and not isinstance(lowest, RegularizedSpectrum):
        sweep = fiedler_sweep(lowest, monitor)
        return sweep.low_side.astype(np.intp), sweep.is_tied
    rows = embedding_rows(lowest, k, random_walk=random_walk)
    has_row = ~np.isnan(rows[:, 0])
    groups = np.full(len(rows), placement.UNPLACED)
    most_runs = None if lowest.graph.coordinates is None else runs_for_points(len(rows))
    groups[has_row], is_tied = k_means(rows[has_row], k, seed, monitor, most_runs=most_runs)
    if not has_row.all():
        groups = placement.extended_along_edges(lowest.graph, groups)
    return groups, is_tied
