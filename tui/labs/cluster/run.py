"""The cluster lab's run: its summary, tables and notes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

import graphs
from engine.errors import Caution, Message, Parameter
from graphs.clustering.agreement import best_agreement
from graphs.clustering.cheeger import best_conductance, cheeger_bounds, exceeds
from graphs.clustering.clusters import MOST_SUGGESTED, Clustering, first_gap_is_wider, widest_gaps
from graphs.clustering.cuts import SweepCut, fiedler_sweep
from graphs.spectral.spectrum import component_count, copies_of, eigenvalue_count, knows_all_copies, method
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import Result
from tui.formatting import number
from tui.labs.cluster.params import ClusterParams
from tui.labs.graph.load import ChosenGraph, attribute_name, choose_graph
from tui.labs.graph.wording import eigenvalue_symbol, graph_notes, graph_summary, is_unedited

_LABELS = {
    "cut_edges": "edges cut",
    "cut_weight": "weight cut",
    "cheeger_lower": "Cheeger lower",
    "cheeger_upper": "Cheeger upper",
    "best_conductance": "best conductance",
    "attribute": "known groups",
    "adjusted_rand": "agreement",
}


@dataclass(frozen=True)
class ClusterData:
    """What the cluster lab's views draw."""

    chosen: ChosenGraph
    clustering: Clustering
    sweep: SweepCut | None  # the cut in two, if the graph is connected and has an edge


ClusterResult = Result[ClusterParams, ClusterData]


def run_cluster(params: ClusterParams, context: Context) -> ClusterResult:
    """Cluster the chosen graph, and measure the clusters against its cuts and its known groups."""
    chosen = choose_graph(params, context)
    graph = chosen.graph
    monitor = chosen.monitor(context)
    clustering = graphs.cluster(
        graph,
        params.clusters,
        seed=params.seed,
        laplacian=params.laplacian,
        limits=context.limits,
        monitor=monitor,
    )
    spectrum = clustering.spectrum
    measures = clustering.measures
    sweep = fiedler_sweep(spectrum, monitor) if graph.n > 1 and component_count(spectrum) == 1 else None

    summary: dict[str, Any] = {
        **graph_summary(spectrum),
        "clusters": clustering.k,
        "cut_edges": measures.cut_edges,
    }
    if graph.weights is not None:
        summary["cut_weight"] = measures.cut_weight
    if clustering.k == 2:
        bounds = cheeger_bounds(spectrum, context.limits, monitor)
        summary["conductance"] = float(measures.conductances[0])
        summary["cheeger_lower"] = bounds.lower
        summary["cheeger_upper"] = bounds.upper
        if (best := best_conductance(spectrum)) is not None:
            summary["best_conductance"] = best
    if agreement := best_agreement(graph, clustering.groups, attribute_name(params, context)):
        summary["attribute"] = agreement.attribute
        summary["adjusted_rand"] = agreement.adjusted_rand

    tables: dict[str, Columns] = {
        "vertices": {"vertex": graph.labels, "cluster": clustering.assignment},
        "clusters": {
            "cluster": np.arange(1, clustering.k + 1),
            "size": measures.sizes,
            "volume": measures.volumes,
            "cut": measures.cuts,
            "conductance": measures.conductances,
        },
    }
    return Result(
        params,
        ClusterData(chosen, clustering, sweep),
        summary=summary,
        tables=tables,
        notes=[*graph_notes(graph), *_notes(params, clustering, summary)],
        credit=chosen.credit,
        main_tables=["clusters", "vertices"],
        labels=_LABELS,
    )


def ambiguity_phrase(clustering: Clustering) -> str:
    """Why the clusters are not the only answer, or "" if they are."""
    spectrum = clustering.spectrum
    match clustering.ambiguity:
        case None:
            return ""
        case "components":
            return f"any grouping of the {component_count(spectrum):,} components cuts nothing"
        case "tie":
            return "another grouping scores as well"
        case "repeated eigenvalue":
            copies = len(copies_of(spectrum, clustering.k - 1))
            times = {2: "double", 3: "triple"}.get(copies, f"repeated {copies:,} times")
            or_more = "" if knows_all_copies(spectrum) else " or more"
            return f"{eigenvalue_symbol(clustering.k, spectrum.normalized)} is {times}{or_more}"


def gap_limit_phrase(clustering: Clustering) -> str:
    """A sentence if the widest gap is the first or last of those compared, or a wider one precedes them."""
    spectrum = clustering.spectrum
    suggested = widest_gaps(spectrum.values)[0]
    if suggested == MOST_SUGGESTED and spectrum.graph.n > MOST_SUGGESTED + 1:
        return "That is the most compared, and a later gap may be wider."
    if first_gap_is_wider(spectrum.values):
        return "The first gap, for 1 cluster, is wider."
    if suggested == 2:
        return "That is the fewest compared."
    return "That is the most compared." if suggested == spectrum.graph.n - 1 else ""


def may_keep_one_component(params: ClusterParams, edges: int) -> bool:
    """Whether `largest_component` would leave a connected graph to cut. An edit comes after it."""
    return is_unedited(params) and edges > 0


def _notes(params: ClusterParams, clustering: Clustering, summary: Mapping[str, Any]) -> list[str]:
    spectrum = clustering.spectrum
    notes = _eigengap_notes(clustering) if params.clusters is None else []
    if ambiguity := ambiguity_phrase(clustering):
        notes.append(Caution(f"The answer is not unique: {ambiguity}."))
    notes += _component_notes(params, summary)
    if clustering.k == 2:
        notes += _sweep_notes(clustering, summary)
    if method(spectrum) == "sparse":
        notes.append(
            f"Only the lowest {eigenvalue_count(spectrum)} eigenpairs were found, by a sparse solver."
        )
    return notes


def _eigengap_notes(clustering: Clustering) -> list[str]:
    components = component_count(clustering.spectrum)
    if components > MOST_SUGGESTED:
        return [
            Caution(
                f"With {components:,} components every eigengap up to K = {MOST_SUGGESTED} is 0, so K is 2."
            )
        ]
    if clustering.spectrum.graph.n <= 2:
        return []
    advice = Message("Set ", Parameter("clusters"), " for another.")
    if others := widest_gaps(clustering.spectrum.values)[1:]:
        tied = ", ".join(map(str, others))
        return [
            Message(f"K = {clustering.k} is the least with the widest eigengap. ", advice),
            Caution(f"The eigengap is as wide at K = {tied}, so the choice of K is not unique."),
        ]
    if limit := gap_limit_phrase(clustering):
        return [Message(f"K = {clustering.k} has the widest eigengap compared. {limit} ", advice)]
    return [Message(f"K = {clustering.k} has the widest eigengap. ", advice)]


def _component_notes(params: ClusterParams, summary: Mapping[str, Any]) -> list[str]:
    k = summary["clusters"]
    components = summary["components"]
    notes = []
    if 1 < k < components:
        largest = (
            "largest component is a cluster" if k == 2 else f"{k - 1} largest components are a cluster each"
        )
        notes.append(f"The {largest}, and the other {components - k + 1:,} share one.")
    if components > 1 and k <= components:
        note = "No component is split."
        if may_keep_one_component(params, summary["edges"]):
            note = Message(note, " To find communities within one, use ", Parameter("largest_component"), ".")
        notes.append(note)
    return notes


def _sweep_notes(clustering: Clustering, summary: Mapping[str, Any]) -> list[str]:
    notes = []
    if summary["components"] == 1 and clustering.spectrum.multiplicities[1] > 1:
        notes.append("Several directions in the second eigenspace were swept, and the best cut kept.")
    if exceeds(summary["conductance"], summary["cheeger_upper"]):
        notes.append(
            "This cut is above Cheeger's upper bound, which binds only the normalized Laplacian's sweep."
        )
    best = summary.get("best_conductance")
    if best is not None and exceeds(summary["conductance"], best):
        notes.append(f"The sweep misses the best cut, whose conductance is {number(best)}.")
    return notes
