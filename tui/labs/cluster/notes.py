"""Write the cluster lab's notes: the library's own with advice on parameters, and notes on the sweep."""

from collections.abc import Mapping
from typing import Any

from engine.errors import Caution, Message, Parameter
from graphs.clustering.cheeger import exceeds
from graphs.clustering.result import Clustering, lopsided_sentence
from graphs.spectral.spectrum import Spectrum, eigenvalue_count, method
from tui.core.messages import suggestion
from tui.formatting import number
from tui.labs.cluster.params import ClusterParams
from tui.labs.graph.display import graph_notes, is_unedited


def cluster_notes(params: ClusterParams, clustering: Clustering, summary: Mapping[str, Any]) -> list[str]:
    """Return notes on the graph, on what was chosen, on what the method did, and on what to doubt."""
    notes = graph_notes(clustering.graph)
    for note in clustering.notes[len(clustering.graph.notes) :]:
        is_lopsided = note == lopsided_sentence(clustering)
        notes.append(Caution(lopsided_advice(params, clustering)) if is_lopsided else note)
    split = clustering.split
    if clustering.k > 1 and not split.splits_components:
        notes += _component_remedies(params, clustering)
    if clustering.k == 2:
        notes += _sweep_notes(clustering, summary)
    if isinstance(split.lowest, Spectrum) and method(split.lowest) == "sparse":
        count = eigenvalue_count(split.lowest)
        notes.append(f"Only the lowest {count} eigenpairs were found, by a sparse solver.")
    return notes


def lopsided_advice(params: ClusterParams, clustering: Clustering) -> str:
    """Return a sentence that one cluster holds nearly every vertex, with any remedy, or "" if not so."""
    if not clustering.measures.is_lopsided:
        return ""
    fact = lopsided_sentence(clustering)
    if remedy := lopsided_remedy(params, clustering):
        return Message(fact, " For more even clusters, try ", suggestion(remedy, " with "), ".")
    if params.is_point_set:
        return Message(fact, " If the rest are only outliers, raise ", _neighbourhood_parameter(params), ".")
    return fact


def lopsided_remedy(params: ClusterParams, clustering: Clustering) -> dict[str, Any]:
    """Return the parameter changes to try if one cluster of a network holds nearly every vertex.

    Return {} if the clusters are even enough, or if no change is likely to help.
    """
    if not clustering.measures.is_lopsided or params.is_point_set:
        return {}
    if not clustering.split.splits_components:
        return {"largest_component": True} if may_keep_one_component(params, clustering.graph.m) else {}
    if not params.normalized:
        return {"regularize": True, "laplacian": "normalized"}
    return {"regularize": True} if params.regularize is False else {}  # Auto has tried it already.


def may_keep_one_component(params: ClusterParams, edges: int) -> bool:
    """Return whether `largest_component` is worth suggesting, for a graph with this number of `edges`.

    It is not if the graph has edits, because they are applied afterwards and could disconnect it again.
    """
    return is_unedited(params) and edges > 0


def _neighbourhood_parameter(params: ClusterParams) -> Parameter:
    """Return the parameter to raise so that each point is joined to more others."""
    return Parameter("neighbors" if params.similarity == "knn" else "radius")


def _component_remedies(params: ClusterParams, clustering: Clustering) -> list[str]:
    """Return notes on which parameters to change if the clusters are made of whole components."""
    notes: list[str] = []
    if params.is_point_set and clustering.k < clustering.split.trimmed.kept_components:
        notes.append(Message("Raise ", _neighbourhood_parameter(params), " to join the pieces by edges."))
    if not params.is_point_set and may_keep_one_component(params, clustering.graph.m):
        notes.append(
            Message("To find communities within one component, use ", Parameter("largest_component"), ".")
        )
    if params.regularize_switch:
        notes.append(Message(Parameter("regularize"), " changes no cluster while no component is split."))
    return notes


def _sweep_notes(clustering: Clustering, summary: Mapping[str, Any]) -> list[str]:
    """Return notes on which graph and cut Cheeger's bounds apply to, and if the sweep missed the best."""
    split = clustering.split
    if not isinstance(split.lowest, Spectrum):
        return ["Cheeger's bounds are left out, since this cut is not the sweep's."]
    if clustering.outlier_count:
        return [
            "Cheeger's bounds are those of the graph with its outliers, and of the sweep that cuts them off."
        ]
    notes = []
    if split.splits_components and split.trimmed.tiny_components:
        notes.append("Cheeger's bounds are those of the graph without its tiny components.")
    if split.splits_components and split.lowest.multiplicities[1] > 1:
        notes.append("Several directions in the second eigenspace were swept, and the best cut kept.")
    if not split.lowest.normalized and exceeds(summary["conductance"], summary["cheeger_upper"]):
        notes.append(
            "This cut is above Cheeger's upper bound, which binds only the normalized Laplacian's sweep."
        )
    best = summary.get("best_conductance")
    if best is not None and exceeds(summary["conductance"], best):
        notes.append(f"The sweep misses the best cut, whose conductance is {number(best)}.")
    return notes
