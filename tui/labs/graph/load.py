"""From parameters to the graph that they name, its edits, and its spectrum."""

import difflib
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath
from typing import Any

from engine.errors import InputError
from graphs import edits
from graphs.classics import CLASSICS, classic
from graphs.components import largest_component
from graphs.families import Family, require_size
from graphs.graph import Graph
from graphs.random_graphs import expected_edges
from graphs.spectra import Spectrum, count_components, solve
from tui.core.context import Context
from tui.core.sources import load_graph
from tui.labs.graph.catalogue import FAMILIES, NAMES
from tui.labs.graph.params import GraphParams


@dataclass(frozen=True)
class Subject:
    graph: Graph
    key: Hashable  # all that the graph depends on
    name: str  # for titles
    credit: str = ""
    before: "Subject | None" = None  # if it was edited


def subject_of(p: GraphParams, context: Context) -> Subject:
    subject = _named(p, context)
    if p.largest_component and not isinstance(subject.graph, Family):
        key: Hashable = ("largest", subject.key)
        largest = context.cached(key, partial(largest_component, subject.graph))
        subject = replace(subject, graph=largest, key=key)
    if not (p.add or p.remove):
        return subject

    def edited() -> Graph:
        graph = subject.graph
        require_size(graph.n, graph.m, context.limits, "add" if p.add else "remove")
        graph = edits.removed(graph, p.remove) if p.remove else graph
        return edits.added(graph, p.add, p.weights) if p.add else graph

    key = ("edited", subject.key, p.remove, p.add, p.weights)
    return Subject(context.cached(key, edited), key, f"{subject.name}, edited", subject.credit, subject)


def _named(p: GraphParams, context: Context) -> Subject:
    if p.edges:
        key: Hashable = ("typed", p.edges, p.weights)
        return Subject(context.cached(key, lambda: edits.typed(p.edges, p.weights)), key, "typed graph")
    if p.graph in CLASSICS:
        graph = context.cached(("classic", p.graph), lambda: classic(p.graph))
        graph = graph if p.weights else replace(graph, weights=None)
        return Subject(graph, ("classic", p.graph, p.weights), p.graph, CLASSICS[p.graph].credit)
    if p.graph in FAMILIES:
        return _family(p, context)
    try:
        loaded = load_graph(p.graph, context, columns=p.columns, weights=p.weights, airline=p.airline or None)
    except InputError as error:
        if p.graph in NAMES or not p.graph.isalpha() or error.fields:
            raise
        near = difflib.get_close_matches(p.graph.lower(), NAMES, 1)
        hint = f"Did you mean {near[0]}?" if near else f"The named graphs are {', '.join(NAMES)}."
        raise InputError(f"{error} {hint}", "graph") from None
    name = "standard input" if p.graph == "-" else PurePath(p.graph).name
    return Subject(loaded.value, loaded.key, name if len(name) <= 22 else name[:21] + "…", loaded.credit)


def _family(p: GraphParams, context: Context) -> Subject:
    recipe = FAMILIES[p.graph]
    arguments = [getattr(p, name) for name in recipe.takes]
    if "seed" in recipe.takes:  # these are built at once, and the others only when needed
        groups = p.groups if "groups" in recipe.takes else 1
        require_size(groups * p.n, expected_edges(p.n, groups, p.p, p.q), context.limits, "n", "p")
    key = ("family", p.graph, *arguments)
    graph = context.cached(key, lambda: recipe.make(*arguments))
    if p.graph != "hypercube":  # its spectrum alone is shorter than its vertices
        require_size(graph.n, 0, context.limits, *recipe.takes[:1])
    return Subject(graph, key, p.graph)


def spectrum_of(subject: Subject, count: int | None, normalized: bool, context: Context) -> Spectrum:
    count = None if count is None or count >= subject.graph.n else count
    doing = "finding eigenvalues" if count else f"finding all {subject.graph.n:,} eigenvectors, just once"
    progress = partial(context.progress, stage=doing)
    return context.cached(
        ("spectrum", subject.key, count, normalized),
        lambda: solve(subject.graph, count, normalized, context.limits, progress),
    )


def graph_notes(graph: Graph) -> list[str]:
    """What every graph lab's notes start with."""
    if graph.weights is None or any("--no-weights" in note for note in graph.notes):
        return list(graph.notes)
    return [*graph.notes, "The edges have weights, and L uses them; --no-weights ignores them."]


def overview(found: Spectrum) -> dict[str, Any]:
    """What every graph lab's summary starts with."""
    return {"vertices": found.graph.n, "edges": found.graph.m, "components": count_components(found)}
