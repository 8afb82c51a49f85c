"""Cluster a graph by its lowest eigenvectors, choosing K and regularisation unless the caller does."""

from dataclasses import replace
from typing import Any

from engine import checks
from engine.arrays import renumbered
from engine.errors import InputError, Message, Parameter
from engine.limits import DEFAULT_LIMITS, Limits
from engine.monitor import UNMONITORED, Monitor
from engine.phrases import counted
from engine.threads import one_thread_unless_large
from graphs.clustering.eigengap import clear_gaps, find_eigengap
from graphs.clustering.local_moves import move_vertices
from graphs.clustering.modularity_search import (
    ModularitySearch,
    is_clearly_worse,
    modularity_bound,
    search_modularity,
    split_at_decisive_gap,
)
from graphs.clustering.point_groups import group_points
from graphs.clustering.result import Clustering
from graphs.clustering.significance import find_doubt
from graphs.clustering.splitting import LOWER_CLUSTERS, Split, Splitter
from graphs.convert import VertexOrder, graph_and_order
from graphs.graph import Graph, require_size
from graphs.laplacian import LaplacianKind, is_normalized
from graphs.points.neighbours import most_clusters


@one_thread_unless_large()
def cluster(
    g: Any,
    clusters: int | None = None,
    regularize: bool | None = None,
    seed: int = 0,
    *,
    laplacian: LaplacianKind = "normalized",
    limits: Limits = DEFAULT_LIMITS,
    monitor: Monitor = UNMONITORED,
) -> Clustering:
    """Partition the vertices into K groups with little weight between them, as the `cluster` lab does.

    Two clusters are the cut of least conductance along the second eigenvector. More come from k-means on the
    rows of the (n, K) lowest eigenvectors, each scaled to length 1. docs/labs/cluster.md gives the rules by
    which K and regularising are chosen.

    Parameters
    ----------
    g : Graph, networkx graph or adjacency matrix
        The graph, with n vertices.
    clusters : int, optional
        K. With None, a network's K is chosen by modularity and the eigengap, and single vertices then move to
        better clusters. A point set's K is chosen by the eigengap and the points' density.
    regularize : bool, optional
        Whether to raise each degree by the mean degree first, and always use k-means. With None, a network is
        regularised if that gives a higher modularity; if K is given, a clearly higher one.
    seed : int
        The seed of k-means.
    laplacian : str
        "normalized", "random-walk" or, unless `regularize` is True, "combinatorial".

    Returns
    -------
    Clustering

    Examples
    --------
    >>> from graphs import barbell
    >>> result = cluster(barbell(3))
    >>> result.assignment, round(result.modularity, 3)
    (array([1, 1, 1, 2, 2, 2]), 0.357)
    """
    graph, order = graph_and_order(g)
    regularize = _checked_regularize(regularize, is_normalized(laplacian))
    seed = checks.whole(seed, "seed", 0, reason="A seed cannot be negative")
    require_size(graph.n, graph.m, limits)
    k = None if clusters is None else _checked_clusters(clusters, graph)
    splitter = Splitter(graph, laplacian, seed, limits, monitor)

    def compute() -> Clustering:
        if graph.coordinates is not None:
            return _cluster_points(splitter, k, bool(regularize), order)
        if k is None:
            return _cluster_choosing_k(splitter, regularize, order)
        return _cluster_given_k(splitter, k, regularize, order)

    return monitor.cached(("clustering", laplacian, regularize, k, seed), compute)


def _checked_regularize(regularize: Any, normalized: bool) -> bool | None:
    """Return `regularize` as True, False or None. Without normalising it is False, and True is refused."""
    switch = checks.optional_switch(regularize, "regularize")
    if switch and not normalized:
        cause = " raises the degrees before normalising, and L = D − A is not normalised. Use "
        message = Message(Parameter("regularize"), cause, Parameter("laplacian", "normalized"), ".")
        raise InputError(message, "regularize", "laplacian")
    return switch if normalized else False


def _checked_clusters(clusters: int, graph: Graph) -> int:
    """Return `clusters`, or raise InputError unless it is from 1 to the number of distinct vertices."""
    clusters = checks.whole(clusters, "clusters", 1, reason="One cluster is the fewest")
    most = most_clusters(graph)
    if clusters > most:
        what = counted(most, "vertex", "vertices") if most == graph.n else counted(most, "distinct point")
        cause = f" is {clusters}, but the graph has only {what}. "
        raise InputError(Message(Parameter("clusters"), cause, LOWER_CLUSTERS), "clusters", "graph")
    return clusters


def _cluster_points(splitter: Splitter, k: int | None, regularize: bool, order: VertexOrder) -> Clustering:
    """Cluster the similarity graph of a point set into `k` clusters, or choose K if `k` is None."""
    found = group_points(splitter, k, regularize)
    return Clustering(
        splitter.graph,
        renumbered(found.groups),
        found.split,
        found.criterion,
        order,
        eigengap=found.eigengap,
        unweighted_gap=found.unweighted,
        outliers=found.outliers,
    )


def _cluster_given_k(splitter: Splitter, k: int, regularize: bool | None, order: VertexOrder) -> Clustering:
    """Split a network into `k` clusters. If `regularize` is None, `is_clearly_worse` decides on it."""
    split = plain = splitter.split(k, bool(regularize))
    if regularize is None and plain.splits_components and _may_be_clearly_beaten(plain):
        try:
            regularized = splitter.split(k, regularize=True)
        except InputError:  # past the limits, or not converged: keep the plain clusters
            regularized = plain
        if is_clearly_worse(plain, regularized.modularity):
            split = regularized
    replaced = None if split is plain else plain.modularity
    result = Clustering(splitter.graph, split.groups, split, "given", order, plain_modularity=replaced)
    return _with_doubt(splitter, result)


def _may_be_clearly_beaten(plain: Split) -> bool:
    """Return whether `plain` `is_clearly_worse` than the upper bound on modularity at its K."""
    highest = (
        1 - 1 / plain.k if plain.trimmed.tiny_components else modularity_bound(plain.lowest.values, plain.k)
    )
    return is_clearly_worse(plain, highest)


def _cluster_choosing_k(splitter: Splitter, regularize: bool | None, order: VertexOrder) -> Clustering:
    """Cluster a network with K chosen by the eigengap and modularity, and then make local moves."""
    graph, monitor = splitter.graph, splitter.monitor
    eigengap = find_eigengap(
        graph, regularize=bool(regularize), given=None, limits=splitter.limits, monitor=monitor
    )
    if graph.m == 0:  # every partition has modularity 0
        split = splitter.split(eigengap.suggested, False)
        return Clustering(graph, split.groups, split, "default", order, eigengap=eigengap)

    def as_estimate(so_far: ModularitySearch) -> Clustering:
        best = so_far.chosen
        return Clustering(graph, best.groups, best, "estimate", order, eigengap=eigengap, search=so_far)

    search = None
    if not regularize and (decisive := split_at_decisive_gap(splitter, eigengap)):
        split = decisive
    else:
        methods = (False, True) if regularize is None else (regularize,)
        search = search_modularity(
            splitter, eigengap, methods, monitor.subtask("choosing K", convert=as_estimate)
        )
        split = search.chosen
    groups = split.groups
    if split.splits_components and not split.is_sweep:
        groups = move_vertices(graph, groups, monitor.subtask("moving vertices"))
    result = Clustering(
        graph,
        renumbered(groups),
        split,
        "gap" if search is None or search.is_at_gap else "modularity",
        order,
        eigengap=eigengap,
        search=search,
        moved=int((groups != split.groups).sum()),
        plain_modularity=search.curve(False).get(split.k) if search and split.regularized else None,
    )
    return _with_doubt(splitter, result)


def _with_doubt(splitter: Splitter, result: Clustering) -> Clustering:
    """Return `result` with any reason to doubt that its clusters are communities.

    The test is skipped if K is at an eigengap that stands out, or if no component is split.
    """
    split = result.split
    if not split.splits_components or result.criterion == "gap":
        return result
    has_unsearched_gaps = result.criterion == "given" and splitter.laplacian != "combinatorial"
    if has_unsearched_gaps and split.k in clear_gaps(split.lowest.values, split.trimmed.graph.n):
        return result
    doubt, chance = find_doubt(splitter, split, result.groups, with_local_moves=result.moved > 0)
    return replace(result, doubt=doubt, chance=chance)
