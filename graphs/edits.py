"""Graphs that are typed in, and changes to a graph."""

import re
from dataclasses import replace

import numpy as np

from engine.errors import InputError
from graphs.components import subgraph
from graphs.graph import Graph, edge_weights, from_arcs
from graphs.notation import parse


def typed(text: str, weights: bool = True) -> Graph:
    """The graph of edges such as "1-2 2-3". If some edges have a weight, the others have 1."""
    found = parse(text, "edges")
    ends = [end for edge in found.edges for end in edge[:2]]
    alone = found.vertices
    # "1,2 2,3" and "1 2, 3 4" mean pairs, and must not pass for lone vertices.
    gaps = {bool(gap.strip()) + (";" in gap) for gap in re.findall(r"[\s,;]+", text.strip(" ,;"))}
    paired = not ends and (len(set(alone)) < len(alone) or len(gaps) > 1 or "\n" in text.strip())
    # Listing every vertex beside the edges is plain enough. Only some of them is more likely a slip.
    if paired or (set(alone) & set(ends) and not set(alone) >= set(ends)):
        raise InputError(
            "Join the two ends of each edge with a hyphen, and any weight with a colon: 1-2 2-3:0.5.", "edges"
        )
    index = {label: i for i, label in enumerate(dict.fromkeys(ends + alone))}
    if not index:
        raise InputError("No edge is named. Write edges like 1-2 2-3.", "edges")
    pairs = np.array([index[end] for end in ends], np.intp).reshape(-1, 2)
    given = [weight for _, _, weight in found.edges]
    weighted = weights and any(weight is not None for weight in given)
    amounts = np.array([1 if weight is None else weight for weight in given], float) if weighted else None
    lone = list(index)[len(set(ends)) :]
    notes = [f"Typed without an edge, so standing alone: {_list(lone)}."] if lone else []
    try:
        return from_arcs(list(index), pairs[:, 0], pairs[:, 1], amounts, notes=notes)
    except InputError as error:
        raise InputError(str(error), "edges") from None


def removed(graph: Graph, text: str) -> Graph:
    """Without the edges in `text`, and without any vertex that is typed there alone."""
    found = parse(text, "remove", graph.labels)
    index = {label: i for i, label in enumerate(graph.labels)}
    for label in [end for edge in found.edges for end in edge[:2]] + found.vertices:
        if label not in index:
            raise InputError(
                f"There is no vertex {label!r}. The vertices are {_list(graph.labels)}.", "remove"
            )
    keys, keep = graph.edges[:, 0] * graph.n + graph.edges[:, 1], np.ones(graph.m, bool)
    for u, v, _ in found.edges:
        low, high = sorted((index[u], index[v]))
        here = keys == low * graph.n + high
        if not here.any():
            around = graph.edges[(graph.edges == index[u]).any(axis=1)]
            others = _list([graph.labels[i] for i in around[around != index[u]]]) or "nothing"
            raise InputError(f"There is no edge {u}-{v} to remove. {u} is joined to {others}.", "remove")
        keep &= ~here
    weights = None if graph.weights is None else graph.weights[keep]
    notes = (*graph.notes, *_told("Removed", [f"{u}-{v}" for u, v, _ in found.edges]))
    rest = Graph(graph.labels, graph.edges[keep], weights, graph.attributes, notes)
    if not found.vertices:
        return rest
    stay = np.setdiff1d(np.arange(graph.n), [index[label] for label in found.vertices])
    if not len(stay):
        raise InputError("That removes every vertex. Leave at least one.", "remove")
    return subgraph(rest, stay, f"Removed whole vertices, with their edges: {_list(found.vertices)}.")


def added(graph: Graph, text: str, weights: bool = True) -> Graph:
    """With the edges in `text`. A new name makes a vertex, and a weight replaces an existing edge's."""
    found = parse(text, "add", graph.labels)
    index = {label: i for i, label in enumerate(graph.labels)}
    if old := [label for label in found.vertices if label in index]:
        raise InputError(f"{old[0]} is a vertex already. Join two ends with a hyphen, like 1-3.", "add")
    for label in [end for edge in found.edges for end in edge[:2]] + found.vertices:
        index.setdefault(label, len(index))
    keys, amounts = graph.edges[:, 0] * len(index) + graph.edges[:, 1], edge_weights(graph).copy()
    fresh: dict[tuple[int, int], float] = {}
    told: dict[str, list[str]] = {"Added": [], "Changed the weight of": [], "Already there:": []}
    for u, v, given in found.edges:
        if u == v:
            raise InputError(
                f"{u}-{v} is a loop, which leaves L as it is. Join two different vertices.", "add"
            )
        low, high = sorted((index[u], index[v]))
        weight = given if weights else None
        here = keys == low * len(index) + high
        if not here.any():
            fresh[low, high] = 1 if weight is None else weight
        elif weight is not None:
            amounts[here] = weight
        verb = "Added" if not here.any() else "Already there:" if weight is None else "Changed the weight of"
        told[verb].append(f"{u}-{v}")
    pairs = np.vstack([graph.edges, np.array(list(fresh), np.intp).reshape(-1, 2)])
    amounts = np.append(amounts, list(fresh.values()))
    labels = list(index)
    try:
        grown = from_arcs(
            labels,
            pairs[:, 0],
            pairs[:, 1],
            None if graph.weights is None and np.all(amounts == 1) else amounts,
            attributes={
                name: [*texts, *[""] * (len(index) - graph.n)] for name, texts in graph.attributes.items()
            },
        )
    except InputError as error:
        raise InputError(str(error), "add") from None
    notes = [note for verb, names in told.items() for note in _told(verb, names)]
    return replace(
        grown, notes=(*graph.notes, *notes, *_told("New vertices:", labels[graph.n :]), *grown.notes)
    )


def _told(verb: str, names: list[str]) -> list[str]:
    return [f"{verb} {_list(names)}."] if names else []


def _list(names: list[str] | tuple[str, ...]) -> str:
    more = f" and {len(names) - 6:,} more" if len(names) > 6 else ""
    return ", ".join(names[:6]) + more
