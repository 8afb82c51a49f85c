"""Run the cluster lab: call `graphs.cluster`, and build the summary and tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

import graphs
from engine.arrays import Ints
from graphs.clustering.agreement import agreement_with, best_agreement
from graphs.clustering.cheeger import Bisection, best_conductance, bisect
from graphs.clustering.components import trim_tiny_components
from graphs.clustering.eigengap import Eigengap, find_eigengap
from graphs.clustering.kmeans import k_means_on_coordinates
from graphs.clustering.modularity_search import ModularitySearch, search_modularity
from graphs.clustering.partition import find_bridges
from graphs.clustering.result import Clustering
from graphs.clustering.splitting import Splitter
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import Result
from tui.labs.cluster.notes import cluster_notes
from tui.labs.cluster.params import ClusterParams
from tui.labs.graph.load import LoadedGraph, attribute_name, graph_from_params

_LABELS = {
    "clear_gap": "clear eigengap",
    "cut_edges": "edges cut",
    "cut_weight": "weight cut",
    "cheeger_lower": "Cheeger lower",
    "cheeger_upper": "Cheeger upper",
    "best_conductance": "best conductance",
    "attribute": "known groups",
    "adjusted_rand": "agreement",
    "kmeans_adjusted_rand": "k-means agreement",
    "outside_weight": "outside weight",
}


@dataclass(frozen=True)
class ClusterData:
    """Hold the graph and its clusters, for the cluster lab's views.

    `bisection` and `search` are functions that compute their value when first called, and then cache it.
    """

    loaded: LoadedGraph
    clustering: Clustering
    eigengap: Eigengap
    bisection: Callable[[], Bisection]
    search: Callable[[], ModularitySearch | None]  # None for a graph with no edge


ClusterResult = Result[ClusterParams, ClusterData]


def run(params: ClusterParams, context: Context) -> ClusterResult:
    """Cluster the graph, measure the cuts, and compare the clusters with any known groups."""
    loaded = graph_from_params(params, context)
    result_with = partial(_result, params, loaded, context)
    clustering = graphs.cluster(
        loaded.graph,
        params.clusters,
        regularize=params.regularize_switch,
        seed=params.seed,
        laplacian=params.laplacian,
        limits=context.limits,
        monitor=context.subtask(key=loaded.key, convert=result_with),
    )
    return result_with(clustering)


def _result(
    params: ClusterParams, loaded: LoadedGraph, context: Context, clustering: Clustering
) -> ClusterResult:
    graph = loaded.graph
    splitter = Splitter(graph, params.laplacian, params.seed, context.limits, loaded.monitor(context))
    eigengap = clustering.eigengap or find_eigengap(
        graph,
        regularize=bool(params.regularize_switch),
        given=params.clusters,
        limits=context.limits,
        monitor=splitter.monitor,
    )
    data = ClusterData(
        loaded,
        clustering,
        eigengap,
        bisection=cache(partial(bisect, splitter, clustering.split)),
        search=cache(partial(_full_search, params, splitter, clustering, eigengap)),
    )
    measures = clustering.measures
    summary = _cut_summary(data, splitter) | _agreement_summary(data, params, context)
    return Result(
        params,
        data,
        summary=summary,
        tables={
            "vertices": {"vertex": graph.labels, "cluster": clustering.assignment},
            "clusters": {
                "cluster": np.arange(1, clustering.k + 1),
                "size": measures.sizes,
                "volume": measures.volumes,
                "cut": measures.cuts,
                "conductance": measures.conductances,
            },
            "bridges": partial(_bridges_table, clustering),
            "cut": partial(_cut_table, clustering),
        },
        notes=cluster_notes(params, clustering, summary),
        credit=loaded.credit,
        main_tables=["clusters", "vertices"],
        labels=_LABELS,
        corrected=loaded.omits_identifiers or _departs_from_eigengap(clustering),
        unaffected=() if loaded.omits_identifiers else ("edges", "components", "clear_gap"),
    )


def _departs_from_eigengap(clustering: Clustering) -> bool:
    """Return whether the clusters may differ from the eigengap's, which lessons of format 1 or 2 assume."""
    if clustering.outlier_count:
        return True
    if clustering.eigengap is None:
        return False
    is_other_k = clustering.k != clustering.eigengap.suggested
    return is_other_k or clustering.moved > 0 or clustering.criterion == "valleys"


def _full_search(
    params: ClusterParams, splitter: Splitter, clustering: Clustering, eigengap: Eigengap
) -> ModularitySearch | None:
    """Return the modularity at each K, plain and regularised, even if the user fixed K or `regularize`.

    Return None for a graph with no edge.
    """
    if splitter.graph.m == 0:
        return None
    methods = (False, True) if params.normalized else (False,)
    has_every_method = params.regularize is None or not params.normalized
    if clustering.search and (has_every_method or clustering.criterion == "estimate"):
        return clustering.search
    monitor = splitter.monitor.subtask("trying each K")
    return monitor.cached(
        ("modularity search", params.laplacian, params.seed, eigengap.clear, clustering.k),
        lambda: search_modularity(splitter, eigengap, methods, monitor, extra_k=clustering.k),
    )


def k_means_groups(data: ClusterData, params: ClusterParams, context: Context) -> Ints:
    """Return each point's group, from 0, by k-means on its coordinates with the same K as the clusters."""
    coordinates = data.loaded.graph.coordinates
    assert coordinates is not None
    monitor = data.loaded.monitor(context)
    return k_means_on_coordinates(coordinates, data.clustering.k, params.seed, context.limits, monitor)


def _cut_summary(data: ClusterData, splitter: Splitter) -> dict[str, Any]:
    """Return the summary's entries on the graph's size, the cut and, for two clusters, Cheeger's bounds."""
    clustering = data.clustering
    graph = clustering.graph
    measures = clustering.measures
    summary: dict[str, Any] = {
        "vertices": graph.n,
        "edges": graph.m,
        "components": trim_tiny_components(graph, 2, splitter.monitor).all_components,
        **data.loaded.points_summary,
        "clusters": clustering.k,
        "regularized": clustering.regularized,
        "clear_gap": bool(data.eigengap.clear),
        "cut_edges": measures.cut_edges,
    }
    if graph.weights is not None:
        summary["cut_weight"] = measures.cut_weight
    summary["modularity"] = clustering.modularity
    if clustering.k == 2:
        summary["conductance"] = float(measures.conductances[0])
    if clustering.k == 2 and not clustering.regularized:
        bisection = data.bisection()
        summary["cheeger_lower"] = bisection.bounds.lower
        summary["cheeger_upper"] = bisection.bounds.upper
        if not bisection.trimmed.tiny_components and (best := best_conductance(bisection.lowest)) is not None:
            summary["best_conductance"] = best
    return summary


def _agreement_summary(data: ClusterData, params: ClusterParams, context: Context) -> dict[str, Any]:
    """Return the summary's entries on agreement with the known groups, or {} if there are none."""
    graph = data.loaded.graph
    agreement = best_agreement(graph, data.clustering.groups, attribute_name(params, context))
    if agreement is None:
        return {}
    summary = {"attribute": agreement.attribute, "adjusted_rand": agreement.adjusted_rand}
    if graph.coordinates is not None:
        groups = k_means_groups(data, params, context)
        summary["kmeans_adjusted_rand"] = agreement_with(graph, groups, agreement.attribute)
    return summary


def _bridges_table(clustering: Clustering) -> Columns:
    bridges = find_bridges(clustering.graph, clustering.measures.is_cut)
    return {
        "vertex": np.array(clustering.graph.labels, object)[bridges.vertices].tolist(),
        "cluster": clustering.assignment[bridges.vertices],
        "outside_weight": bridges.outside_weights,
    }


def _cut_table(clustering: Clustering) -> Columns:
    bridges = find_bridges(clustering.graph, clustering.measures.is_cut)
    sources, targets = np.array(clustering.graph.labels, object)[bridges.edges.T].tolist()
    return {"source": sources, "target": targets, "weight": bridges.weights}
