"""The cluster lab's notes, and the phrases that its views share with them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.errors import Caution, Message, Parameter
from engine.phrases import counted
from graphs.clustering.cheeger import exceeds
from graphs.clustering.clusters import Clustering
from graphs.clustering.eigengap import Eigengap
from graphs.clustering.embedding import LowestPairs
from graphs.spectral.regularized import RegularizedSpectrum
from graphs.spectral.spectrum import Spectrum, copies_of, eigenvalue_count, knows_all_copies, method
from tui.core.wording import suggestion
from tui.formatting import number, subscript
from tui.labs.cluster.params import ClusterParams
from tui.labs.graph.wording import eigenvalue_symbol, is_unedited


def cluster_notes(params: ClusterParams, clustering: Clustering, summary: Mapping[str, Any]) -> list[str]:
    """Notes on how K was chosen, on what the method did with this graph, and on what to doubt."""
    notes = _eigengap_notes(clustering.eigengap, clustering.k) if clustering.eigengap else []
    if lopsided := lopsided_sentence(params, clustering):
        notes.append(Caution(lopsided))
    if ambiguity := ambiguity_phrase(clustering):
        notes.append(Caution(f"The answer is not unique: {ambiguity}."))
    if clustering.k > 1:
        notes += _component_notes(params, clustering)
        notes += _crumb_notes(clustering)
    lowest = clustering.lowest
    if isinstance(lowest, RegularizedSpectrum):
        return [*notes, *_regularized_notes(clustering, lowest)]
    if params.is_regularized and clustering.k > 1:
        notes.append(Message(Parameter("regularize"), " changes no cluster while no component is split."))
    if clustering.k == 2:
        notes += _sweep_notes(clustering, lowest, summary)
    if method(lowest) == "sparse":
        notes.append(f"Only the lowest {eigenvalue_count(lowest)} eigenpairs were found, by a sparse solver.")
    return notes


def symbol_of(lowest: LowestPairs, position: int) -> str:
    """The symbol for an eigenvalue, counted from 1. Those of the regularised Laplacian are ρ₁, ρ₂, …"""
    if isinstance(lowest, RegularizedSpectrum):
        return "ρ" + subscript(position)
    return eigenvalue_symbol(position, lowest.normalized)


def ambiguity_phrase(clustering: Clustering) -> str:
    """Why the clusters are not the only answer, or "" if they are."""
    lowest = clustering.lowest
    match clustering.ambiguity:
        case None:
            return ""
        case "components":
            total = clustering.trimmed.kept_components + clustering.trimmed.crumbs
            return f"any grouping of the {total:,} components cuts nothing"
        case "tie":
            return "another grouping scores as well"
        case "repeated eigenvalue":
            symbol = symbol_of(lowest, clustering.k)
            if isinstance(lowest, RegularizedSpectrum):
                return f"{symbol} equals {symbol_of(lowest, clustering.k + 1)}"
            copies = len(copies_of(lowest, clustering.k - 1))
            times = {2: "double", 3: "triple"}.get(copies, f"repeated {copies:,} times")
            or_more = "" if knows_all_copies(lowest) else " or more"
            return f"{symbol} is {times}{or_more}"


def lopsided_sentence(params: ClusterParams, clustering: Clustering) -> str:
    """A sentence, with any remedy, if one cluster holds nearly every vertex; otherwise ""."""
    measures = clustering.measures
    if not measures.is_lopsided:
        return ""
    fact = (
        f"One of the {clustering.k} clusters holds {measures.sizes.max():,} of {clustering.graph.n:,} "
        "vertices, nearly all."
    )
    if remedy := lopsided_remedy(params, clustering):
        return Message(fact, " For more even clusters, try ", suggestion(remedy, " with "), ".")
    if params.is_point_set:
        return Message(fact, " If the rest are only outliers, raise ", _reach_parameter(params), ".")
    return fact


def lopsided_remedy(params: ClusterParams, clustering: Clustering) -> dict[str, Any]:
    """The changes that may even out a network's clusters, if one holds nearly every vertex."""
    if not clustering.measures.is_lopsided or params.is_point_set:
        return {}
    if not clustering.splits_components:
        return {"largest_component": True} if may_keep_one_component(params, clustering.graph.m) else {}
    if not params.normalized:
        return {"regularize": True, "laplacian": "normalized"}
    return {} if params.regularize else {"regularize": True}


def may_keep_one_component(params: ClusterParams, edges: int) -> bool:
    """Whether `largest_component` would leave a connected graph to cut. An edit comes after it."""
    return is_unedited(params) and edges > 0


def _reach_parameter(params: ClusterParams) -> Parameter:
    """The parameter that joins each point to more of the others."""
    return Parameter("neighbors" if params.similarity == "knn" else "radius")


def _eigengap_notes(eigengap: Eigengap, k: int) -> list[str]:
    if k < eigengap.suggested:
        return [Caution(f"K is only {k}, the number of distinct points.")]
    if eigengap.most_compared < 2:
        return []
    advice = Message("Set ", Parameter("clusters"), " for another.")
    if not eigengap.clear:
        return [Caution(f"No eigengap up to K = {eigengap.most_compared} stands out, so K is 2. ", advice)]
    note = f"K = {k} is at the eigengap that stands out most, of those up to {eigengap.most_compared}. "
    if others := sorted(eigengap.clear[1:]):
        note += f"One also stands out at K = {', '.join(map(str, others))}. "
    return [Message(note, advice)]


def _component_notes(params: ClusterParams, clustering: Clustering) -> list[str]:
    if clustering.splits_components:
        return []
    k = clustering.k
    components = clustering.trimmed.kept_components + clustering.trimmed.crumbs
    if params.is_point_set:
        if k == clustering.trimmed.kept_components:
            return ["No component is split."]
        merged = f"The graph is in {components:,} pieces, so the closest were merged until {k} were left. "
        return [Caution(merged, "Raise ", _reach_parameter(params), " to join them by edges.")]
    notes: list[str] = []
    if k < components:
        largest = (
            "largest component is a cluster" if k == 2 else f"{k - 1} largest components are a cluster each"
        )
        notes.append(f"The {largest}, and the other {components - k + 1:,} share one.")
    note = "No component is split."
    if may_keep_one_component(params, clustering.graph.m):
        note = Message(note, " To find communities within one, use ", Parameter("largest_component"), ".")
    return [*notes, note]


def _crumb_notes(clustering: Clustering) -> list[str]:
    trimmed = clustering.trimmed
    is_point_set = clustering.graph.coordinates is not None
    if not trimmed.crumbs or not (is_point_set or clustering.splits_components):
        return []
    if is_point_set:
        place = "the cluster of the nearest point"
    else:
        place = f"cluster {clustering.groups[~trimmed.is_kept][0] + 1}, which has the greatest volume"
    crumbs = counted(trimmed.crumbs, "crumb")
    vertices = counted(trimmed.crumb_vertices, "vertex", "vertices")
    return [
        Caution(
            f"Put {crumbs}, with {vertices} in all, in {place}. A crumb is a component with under a "
            "twentieth of n/K vertices, and takes no cluster of its own."
        )
    ]


def _regularized_notes(clustering: Clustering, lowest: RegularizedSpectrum) -> list[str]:
    notes = [f"Each degree was raised by their mean, τ = {number(lowest.tau)}, before normalising."]
    if clustering.k == 2:
        notes.append("Cheeger's bounds are left out, since this cut is not the sweep's.")
    if vanished := int(np.isnan(clustering.embedding[:, 0]).sum()):
        cause = f"The regularised eigenvectors vanish at {counted(vanished, 'vertex', 'vertices')}. "
        remedy = (
            "Each joins the cluster that is fewest hops away or, with no path to one, goes as a crumb does."
        )
        notes.append(Caution(cause, remedy))
        if clustering.graph.coordinates is not None:
            notes.append(Caution("Points often cluster better without ", Parameter("regularize"), "."))
    return notes


def _sweep_notes(clustering: Clustering, lowest: Spectrum, summary: Mapping[str, Any]) -> list[str]:
    notes = []
    if clustering.splits_components and clustering.trimmed.crumbs:
        notes.append("Cheeger's bounds are those of the graph without its crumbs.")
    if clustering.splits_components and lowest.multiplicities[1] > 1:
        notes.append("Several directions in the second eigenspace were swept, and the best cut kept.")
    if not lowest.normalized and exceeds(summary["conductance"], summary["cheeger_upper"]):
        notes.append(
            "This cut is above Cheeger's upper bound, which binds only the normalized Laplacian's sweep."
        )
    best = summary.get("best_conductance")
    if best is not None and exceeds(summary["conductance"], best):
        notes.append(f"The sweep misses the best cut, whose conductance is {number(best)}.")
    return notes
