"""The cluster lab's parameters and numbers."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.limits import require
from engine.phrases import counted
from graphs import cuts, spectra
from graphs.clusters import MOST_GUESSED, adjusted_rand, bisect, cluster, restarts, widest_gaps
from graphs.families import require_size
from graphs.graph import Graph, edge_weights
from graphs.spectra import Spectrum, count_components
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import Result
from tui.formatting import number
from tui.labs.cluster.params import ClusterParams
from tui.labs.graph.drawing import symbol
from tui.labs.graph.load import Subject, graph_notes, overview, spectrum_of, subject_of

LABELS = {
    "cut_edges": "edges cut",
    "cut_weight": "weight cut",
    "cheeger_lower": "Cheeger lower",
    "cheeger_upper": "Cheeger upper",
    "best_conductance": "best conductance",
    "attribute": "known groups",
    "adjusted_rand": "agreement",
}


@dataclass(frozen=True)
class Study:
    subject: Subject
    found: Spectrum
    groups: Ints
    halves: cuts.Sweep | None  # the cut in two, if the graph is connected
    guesses: list[int]  # the numbers of clusters with the widest eigengap
    clusters: Columns
    doubt: str  # why the answer is not the only one, if it is not


Clustered = Result[ClusterParams, Study]


def run(p: ClusterParams, context: Context) -> Clustered:
    subject = subject_of(p, context)
    graph = subject.graph
    require_size(graph.n, graph.m, context.limits)
    if p.clusters and p.clusters > graph.n:
        size = counted(graph.n, "vertex", "vertices")
        raise InputError(
            f"clusters is {p.clusters}, but the graph has only {size}. Lower clusters.", "clusters", "graph"
        )
    count = max(p.clusters or 0, MOST_GUESSED) + 1
    require(
        graph.n * count,
        context.limits.cells,
        "numbers in the eigenvectors",
        "Choose a smaller graph.",
        "clusters",
    )
    found = spectrum_of(subject, count, p.normalized, context)
    guesses = widest_gaps(found.values)
    k = p.clusters or guesses[0]
    work = 200 * graph.n * k * k * restarts(graph.n, k)
    require(work, context.limits.work, "operations for k-means", "Lower clusters.", "clusters")
    progress = partial(context.progress, stage="clustering")
    clustering = context.cached(
        ("clustering", subject.key, p.normalized, k, p.seed if k > 2 else 0),
        lambda: cluster(found, k, p.seed, progress),
    )

    halves = None
    if graph.n > 1 and count_components(found) == 1:
        halves = context.cached(("halves", subject.key, p.normalized), lambda: bisect(found))

    groups = clustering.groups
    crossing = groups[graph.edges[:, 0]] != groups[graph.edges[:, 1]]
    summary: dict[str, Any] = {**overview(found), "clusters": k, "cut_edges": int(crossing.sum())}
    if graph.weights is not None:
        summary["cut_weight"] = float(graph.weights[crossing].sum())
    if k == 2:
        summary |= _cheeger(subject, found, groups, context)
    summary |= _agreement(graph, groups, p.attribute)
    study = Study(
        subject,
        found,
        groups,
        halves,
        guesses,
        _clusters(graph, groups, k),
        _doubt(found, k, clustering.tied),
    )
    tables: dict[str, Columns] = {
        "vertices": {"vertex": graph.labels, "cluster": groups + 1},
        "clusters": study.clusters,
    }
    notes = [*graph_notes(graph), *_notes(p, study, summary)]
    return Result(
        p, study, summary, tables, notes, subject.credit, main_tables=["clusters", "vertices"], labels=LABELS
    )


def second_normalized(subject: Subject, found: Spectrum, context: Context) -> float:
    """ν₂, on which Cheeger's bounds rest whichever Laplacian is swept."""
    return float((found if found.normalized else spectrum_of(subject, 2, True, context)).values[1])


def _cheeger(subject: Subject, found: Spectrum, groups: Ints, context: Context) -> dict[str, float]:
    graph = subject.graph
    lower, upper = cuts.cheeger_bounds(second_normalized(subject, found, context))
    bounds = {
        "conductance": cuts.conductance(graph, groups == 0),
        "cheeger_lower": lower,
        "cheeger_upper": upper,
    }
    if graph.n <= cuts.EXHAUSTIBLE:
        bounds["best_conductance"] = cuts.least_conductance(graph) if lower else 0.0
    return bounds


def _clusters(graph: Graph, groups: Ints, k: int) -> Columns:
    ends = groups[graph.edges]
    crossing = ends[:, 0] != ends[:, 1]
    cut: Floats = np.bincount(ends[crossing].ravel(), np.repeat(edge_weights(graph)[crossing], 2), k).astype(
        float
    )
    volume = np.bincount(groups, graph.degrees, k)
    smaller = np.minimum(volume, (1 - np.eye(k)) @ volume)
    return {
        "cluster": np.arange(1, k + 1),
        "size": np.bincount(groups, minlength=k),
        "volume": volume,
        "cut": cut,
        "conductance": cut / np.where(cut > 0, smaller, 1),
    }


def _agreement(graph: Graph, groups: Ints, chosen: str) -> dict[str, Any]:
    names = [name for name in graph.attributes if not chosen or name.casefold() == chosen.strip().casefold()]
    if chosen and not names:
        offer = f"Choose from: {', '.join(graph.attributes)}." if graph.attributes else "It has none."
        raise InputError(f"The graph has no vertex attribute {chosen!r}. {offer}", "attribute")
    scores = {}
    for name in names:
        texts = np.array(graph.attributes[name], object)
        known = texts != ""
        kinds, codes = np.unique(texts[known], return_inverse=True)
        # Names, coordinates and constants put no vertices in groups.
        if 2 <= len(kinds) <= known.sum() / 2 or (chosen and known.any()):
            scores[name] = adjusted_rand(groups[known], codes)
    if not scores:
        return {}
    best = max(scores, key=scores.__getitem__)
    return {"attribute": best, "adjusted_rand": scores[best]}


def _doubt(found: Spectrum, k: int, tied: bool) -> str:
    pieces = count_components(found)
    if k in (1, pieces, found.graph.n):
        return ""
    if k < pieces:
        return f"any grouping of the {pieces:,} components cuts nothing"
    copies = spectra.eigenvalue(found, k - 1)[1]
    if copies.stop <= k:
        return "another grouping scores as well" if tied else ""
    times = {2: "double", 3: "triple"}.get(len(copies), f"repeated {len(copies):,} times")
    return f"{symbol(found.normalized, k)} is {times}" + ("" if spectra.last_is_whole(found) else " or more")


def _notes(p: ClusterParams, study: Study, summary: dict[str, Any]) -> list[str]:
    k, pieces, notes = summary["clusters"], summary["components"], []
    if p.clusters is None and pieces > MOST_GUESSED:
        notes.append(f"With {pieces:,} components every eigengap up to K = {MOST_GUESSED} is 0, so K is 2.")
    elif p.clusters is None and study.found.graph.n > 2:
        notes.append(f"K = {k} has the widest eigengap; --clusters chooses another.")
        if others := study.guesses[1:]:
            notes.append(
                f"The gap is as wide at K = {', '.join(map(str, others))}, so that choice is not unique."
            )
    if study.doubt:
        notes.append(f"The answer is not unique: {study.doubt}.")
    if k == 2 and study.halves and study.found.multiplicities[1] > 1:
        notes.append("Several directions in that eigenspace were swept, and the best cut kept.")
    if 1 < k < pieces:
        own = "largest component is a cluster" if k == 2 else f"{k - 1} largest components are a cluster each"
        notes.append(f"The {own}, and the other {pieces - k + 1:,} share one.")
    if pieces > 1 and k <= pieces:
        notes.append("No component is split. To find communities within one, use --largest-component.")
    if k == 2 and summary["conductance"] > summary["cheeger_upper"] * (1 + 1e-9):
        notes.append(
            "This cut is above Cheeger's upper bound, which binds only the normalized Laplacian's sweep."
        )
    if k == 2 and summary.get("best_conductance", math.inf) < summary["conductance"] * (1 - 1e-9):
        notes.append(
            f"The sweep misses the best cut, whose conductance is {number(summary['best_conductance'])}."
        )
    if spectra.route(study.found) == "sparse":
        notes.append(
            f"Only the lowest {spectra.held(study.found)} eigenpairs were found, by a sparse solver."
        )
    return notes
