"""The cluster lab's run: its summary and tables."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import graphs
from engine.arrays import Ints
from graphs.clustering.agreement import agreement_with, best_agreement
from graphs.clustering.cheeger import CheegerBounds, best_conductance, cheeger_bounds
from graphs.clustering.clusters import Clustering
from graphs.clustering.cuts import SweepCut, fiedler_sweep
from graphs.clustering.eigengap import Eigengap, find_eigengap
from graphs.clustering.kmeans import k_means_on_coordinates
from graphs.clustering.partition import find_bridges
from graphs.spectral.spectrum import Spectrum
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import Result
from tui.labs.cluster.notes import cluster_notes
from tui.labs.cluster.params import ClusterParams
from tui.labs.graph.load import ChosenGraph, attribute_name, choose_graph
from tui.labs.graph.wording import graph_notes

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
    """What the cluster lab's views draw."""

    chosen: ChosenGraph
    clustering: Clustering
    eigengap: Eigengap
    sweep: SweepCut | None  # the cut in two of the graph without its crumbs, if that is connected


ClusterResult = Result[ClusterParams, ClusterData]


def run_cluster(params: ClusterParams, context: Context) -> ClusterResult:
    """Cluster the chosen graph, and measure the clusters against its cuts and its known groups."""
    chosen = choose_graph(params, context)
    graph = chosen.graph
    monitor = chosen.monitor(context)
    clustering = graphs.cluster(
        graph,
        params.clusters,
        regularize=params.is_regularized,
        seed=params.seed,
        laplacian=params.laplacian,
        limits=context.limits,
        monitor=monitor,
    )
    eigengap = clustering.eigengap or find_eigengap(
        graph, regularize=params.is_regularized, given=params.clusters, limits=context.limits, monitor=monitor
    )
    trimmed = clustering.trimmed
    sweep = None
    if isinstance(clustering.lowest, Spectrum) and trimmed.kept_components == 1 and trimmed.graph.n > 1:
        sweep = fiedler_sweep(clustering.lowest, trimmed.monitor(monitor))
    data = ClusterData(chosen, clustering, eigengap, sweep)

    measures = clustering.measures
    summary = _cut_summary(data, context) | _agreement_summary(data, params, context)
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
        notes=[*graph_notes(graph), *cluster_notes(params, clustering, summary)],
        credit=chosen.credit,
        main_tables=["clusters", "vertices"],
        labels=_LABELS,
    )


def bounds_on_conductance(data: ClusterData, context: Context) -> CheegerBounds:
    """Cheeger's bounds for the graph without its crumbs. The clustering was not regularised."""
    clustering = data.clustering
    assert isinstance(clustering.lowest, Spectrum)
    monitor = clustering.trimmed.monitor(data.chosen.monitor(context))
    return cheeger_bounds(clustering.lowest, context.limits, monitor)


def k_means_groups(data: ClusterData, params: ClusterParams, context: Context) -> Ints:
    """Each point's group from 0, by k-means on its coordinates, with as many groups as there are clusters."""
    coordinates = data.chosen.graph.coordinates
    assert coordinates is not None
    monitor = data.chosen.monitor(context)
    return k_means_on_coordinates(coordinates, data.clustering.k, params.seed, context.limits, monitor)


def _cut_summary(data: ClusterData, context: Context) -> dict[str, Any]:
    clustering = data.clustering
    graph = clustering.graph
    measures = clustering.measures
    summary: dict[str, Any] = {
        "vertices": graph.n,
        "edges": graph.m,
        "components": clustering.trimmed.kept_components + clustering.trimmed.crumbs,
        **data.chosen.points_summary,
        "clusters": clustering.k,
        "clear_gap": bool(data.eigengap.clear),
        "cut_edges": measures.cut_edges,
    }
    if graph.weights is not None:
        summary["cut_weight"] = measures.cut_weight
    summary["modularity"] = clustering.modularity
    if clustering.k == 2:
        summary["conductance"] = float(measures.conductances[0])
    if clustering.k == 2 and isinstance(clustering.lowest, Spectrum):
        bounds = bounds_on_conductance(data, context)
        summary["cheeger_lower"] = bounds.lower
        summary["cheeger_upper"] = bounds.upper
        if not clustering.trimmed.crumbs and (best := best_conductance(clustering.lowest)) is not None:
            summary["best_conductance"] = best
    return summary


def _agreement_summary(data: ClusterData, params: ClusterParams, context: Context) -> dict[str, Any]:
    graph = data.chosen.graph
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
