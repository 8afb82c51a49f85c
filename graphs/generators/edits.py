"""Build a graph from typed edges, and add or remove typed edges.

Each InputError points to the parameter that held the text: `edges`, `remove` or `add`.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Bools
from engine.errors import Caution, InputError
from graphs.components import subgraph
from graphs.generators.notation import TypedGraph, format_edges, parse
from graphs.graph import Graph, edge_weights, from_arcs

_MAX_LISTED = 6

_TypedEdge = tuple[str, str, float | None]  # its two ends, and any weight


def typed_graph(text: str, weights: bool = True) -> Graph:
    """Build the graph of typed edges such as "1-2 2-3:0.5".

    If some edges have a weight, the others have weight 1. With `weights=False`, typed weights are ignored.
    """
    typed = parse(text, "edges")
    ends = _end_labels(typed.edges)
    if _lacks_hyphens(text, ends, typed.vertices):
        raise InputError(
            "Join the two ends of each edge with a hyphen, and any weight with a colon: 1-2 2-3:0.5.", "edges"
        )
    labels = list(dict.fromkeys(ends + typed.vertices))
    if not labels:
        raise InputError("No edge is named. Write edges like 1-2 2-3.", "edges")
    index = _index_of(labels)
    tails, heads = np.array([index[end] for end in ends], np.intp).reshape(-1, 2).T
    typed_weights = [weight for _, _, weight in typed.edges]
    arc_weights = None
    if weights and any(weight is not None for weight in typed_weights):
        arc_weights = np.array([1 if weight is None else weight for weight in typed_weights], float)
    isolated = labels[len(set(ends)) :]
    notes = [Caution(f"Typed without an edge, so standing alone: {_listed(isolated)}.")] if isolated else []
    try:
        return from_arcs(labels, tails, heads, arc_weights, notes=notes)
    except InputError as error:
        raise InputError(error.message, "edges") from None


def with_removed(graph: Graph, text: str) -> Graph:
    """Return a copy of `graph` without the edges in `text`, or any vertex that `text` names alone."""
    typed = parse(text, "remove", graph.labels)
    index = _index_of(graph.labels)
    for label in _end_labels(typed.edges) + typed.vertices:
        if label not in index:
            message = f"There is no vertex {label!r}. The vertices are {_listed(graph.labels)}."
            raise InputError(message, "remove")
    kept_edges = np.ones(graph.m, bool)
    for u, v, _ in typed.edges:
        matches = _edge_mask(graph, index[u], index[v])
        if not matches.any():
            neighbours = _listed(_neighbour_labels(graph, index[u])) or "nothing"
            raise InputError(f"There is no edge {u}-{v} to remove. {u} is joined to {neighbours}.", "remove")
        kept_edges &= ~matches
    edited = Graph(
        labels=graph.labels,
        edges=graph.edges[kept_edges],
        weights=None if graph.weights is None else graph.weights[kept_edges],
        attributes=graph.attributes,
        notes=(*graph.notes, *_listing_note("Removed", [f"{u}-{v}" for u, v, _ in typed.edges])),
        coordinates=graph.coordinates,
    )
    if not typed.vertices:
        return edited
    kept_vertices = np.setdiff1d(np.arange(graph.n), [index[label] for label in typed.vertices])
    if not len(kept_vertices):
        raise InputError("That removes every vertex. Leave at least one.", "remove")
    note = f"Removed whole vertices, with their edges: {_listed(typed.vertices)}."
    return subgraph(edited, kept_vertices, note)


def with_added(graph: Graph, text: str, weights: bool = True) -> Graph:
    """Return a copy of `graph` with the edges in `text` added.

    A new name makes a new vertex. A weight typed on an existing edge replaces that edge's weight. With
    `weights=False`, typed weights are ignored.
    """
    typed = parse(text, "add", graph.labels)
    index = _index_of(graph.labels)
    if existing := [label for label in typed.vertices if label in index]:
        raise InputError(f"{existing[0]} is a vertex already. Join two ends with a hyphen, like 1-3.", "add")
    for label in _end_labels(typed.edges) + typed.vertices:
        index.setdefault(label, len(index))
    labels = list(index)
    new_labels = labels[graph.n :]
    if new_labels and graph.coordinates is not None:
        cause = f"There is no point {new_labels[0]!r}, and a new one would have no coordinates."
        raise InputError(f"{cause} The points are {_listed(graph.labels)}.", "add")

    old_weights = edge_weights(graph).copy()
    new_edges: dict[tuple[int, int], float] = {}
    added, reweighted, unchanged = [], [], []
    for u, v, typed_weight in typed.edges:
        if u == v:
            message = f"{u}-{v} is a loop, which leaves L as it is. Join two different vertices."
            raise InputError(message, "add")
        low, high = sorted((index[u], index[v]))
        weight = typed_weight if weights else None
        matches = _edge_mask(graph, low, high)
        if not matches.any():
            new_edges[low, high] = 1 if weight is None else weight
            added.append(f"{u}-{v}")
        elif weight is not None:
            old_weights[matches] = weight
            reweighted.append(f"{u}-{v}")
        else:
            unchanged.append(f"{u}-{v}")

    tails, heads = np.vstack([graph.edges, np.array(list(new_edges), np.intp).reshape(-1, 2)]).T
    all_weights = np.append(old_weights, list(new_edges.values()))
    is_weighted = graph.weights is not None or bool(np.any(all_weights != 1))
    blanks = [""] * len(new_labels)
    attributes = {name: [*texts, *blanks] for name, texts in graph.attributes.items()}
    try:
        edited = from_arcs(labels, tails, heads, all_weights if is_weighted else None, attributes=attributes)
    except InputError as error:
        raise InputError(error.message, "add") from None
    notes = (
        *graph.notes,
        *_listing_note("Added", added),
        *_listing_note("Changed the weight of", reweighted),
        *_listing_note("Already there:", unchanged),
        *_listing_note("New vertices:", new_labels),
        *edited.notes,
    )
    return replace(edited, notes=notes, coordinates=graph.coordinates)


@dataclass(frozen=True)
class Edits:
    """Hold the edges that a user asked to add to a graph and to remove from it, parsed from their text."""

    added: TypedGraph
    removed: TypedGraph
    new_vertices: Sequence[str]
    already_joined: Sequence[set[str]]  # the pairs in `added` that the graph joins anyway
    has_plain_labels: bool  # whether all labels are alphanumeric, and so need no quotes

    @classmethod
    def of(cls, graph: Graph, add: str, remove: str) -> "Edits":
        """Parse the texts of the parameters `add` and `remove`. `graph` is the graph before any edit."""
        removed = parse(remove, "remove", graph.labels if remove else ())
        is_plain = all(map(str.isalnum, graph.labels))
        if not add:
            return cls(TypedGraph([], []), removed, (), (), is_plain)
        graph = with_removed(graph, remove) if remove else graph
        added = parse(add, "add", graph.labels)
        index = _index_of(graph.labels)
        named = dict.fromkeys(_end_labels(added.edges) + added.vertices)
        pairs = [(u, v) for u, v, _ in added.edges if u in index and v in index]
        already_joined = [{u, v} for u, v in pairs if _edge_mask(graph, index[u], index[v]).any()]
        return cls(added, removed, [label for label in named if label not in index], already_joined, is_plain)

    def toggled(self, u: str, v: str, is_joined: bool) -> dict[str, str]:
        """Return new texts under the keys "add" and "remove" that toggle the edge between labels u and v.

        `is_joined` says whether the edited graph has that edge at present.
        """
        pair = {u, v}
        added = [edge for edge in self.added.edges if set(edge[:2]) != pair]
        removed = list(self.removed.edges)
        if is_joined and (len(added) == len(self.added.edges) or pair in self.already_joined):
            removed.append((u, v, None))
        elif not is_joined:
            # A new vertex may reuse the name of a removed one, whose removed edges must stay removed.
            if not pair & set(self.new_vertices):
                removed = [edge for edge in removed if set(edge[:2]) != pair]
            if len(removed) == len(self.removed.edges):
                added.append((u, v, None))
        lone = [label for label in self.new_vertices if label not in _end_labels(added)]
        return {
            "add": format_edges(TypedGraph(added, lone), quote_all=not self.has_plain_labels),
            "remove": format_edges(
                TypedGraph(removed, self.removed.vertices), quote_all=not self.has_plain_labels
            ),
        }


def _lacks_hyphens(text: str, ends: Sequence[str], lone_vertices: Sequence[str]) -> bool:
    """Return whether the names that `text` lists alone were probably meant as the ends of edges.

    `ends` holds the labels at the ends of the edges that were typed properly.
    """
    if ends:
        # Listing every vertex beside the edges is deliberate. Listing only some is probably a mistake.
        return bool(set(lone_vertices) & set(ends)) and not set(lone_vertices) >= set(ends)
    # "1,2 2,3" and "1 2, 3 4" mean pairs: a name repeats, or there are two kinds of separator.
    gaps = re.findall(r"[\s,;]+", text.strip(" ,;"))
    separators = {";" if ";" in gap else "," if "," in gap else " " for gap in gaps}
    return len(set(lone_vertices)) < len(lone_vertices) or len(separators) > 1 or "\n" in text.strip()


def _end_labels(edges: Sequence[_TypedEdge]) -> list[str]:
    """Return the labels at both ends of each edge, as one flat list."""
    return [end for u, v, _ in edges for end in (u, v)]


def _index_of(labels: Sequence[str]) -> dict[str, int]:
    return {label: vertex for vertex, label in enumerate(labels)}


def _edge_mask(graph: Graph, u: int, v: int) -> Bools:
    """Return, for each edge of the graph, whether it joins the vertices with indices u and v."""
    return np.asarray((graph.edges[:, 0] == min(u, v)) & (graph.edges[:, 1] == max(u, v)))


def _neighbour_labels(graph: Graph, vertex: int) -> list[str]:
    incident = graph.edges[(graph.edges == vertex).any(axis=1)]
    return [graph.labels[end] for end in incident[incident != vertex]]


def _listing_note(opening: str, names: Sequence[str]) -> list[str]:
    """Return a list with one note, the words `opening` followed by `names`; or [] if there are no names."""
    return [f"{opening} {_listed(names)}."] if names else []


def _listed(names: Sequence[str]) -> str:
    """Join the first few names with commas, and count the rest."""
    more = f" and {len(names) - _MAX_LISTED:,} more" if len(names) > _MAX_LISTED else ""
    return ", ".join(names[:_MAX_LISTED]) + more
