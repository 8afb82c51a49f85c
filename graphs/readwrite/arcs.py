"""What every format is parsed into, and its making into a graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.limits import Limits, require
from engine.phrases import counted, listed, quoted
from engine.tables.words import distinct
from graphs.graph import Graph, from_arcs, natural_order

NO_WEIGHTS = "Correct it, or ignore the weights with --no-weights."
_MOST_ATTRIBUTES = 50


@dataclass(frozen=True, eq=False)
class Arcs:
    labels: Sequence[str]  # perhaps with repeats
    tails: Ints
    heads: Ints
    weights: Floats | None = None
    directed: bool = False
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    notes: Sequence[str] = ()


def require_counts(vertices: int, edges: int, name: str, limits: Limits) -> None:
    remedy = "Save a part of the graph as a smaller file."
    require(vertices, limits.vertices, f"vertices in {name}", remedy)
    require(edges, limits.edges, f"edges in {name}", remedy)


def to_graph(arcs: Arcs, name: str, limits: Limits, weighted: bool) -> Graph:
    labels, notes = arcs.labels, list(arcs.notes)
    require_counts(len(labels), len(arcs.tails), name, limits)
    if not labels:
        raise InputError(f"{name} has no vertices. Check that it was saved whole.")
    if len(set(labels)) < len(labels):
        labels = distinct(labels)
        renamed = [quoted(new) for old, new in zip(arcs.labels, labels, strict=True) if new != old]
        notes.append(
            f"Renamed {counted(len(renamed), 'vertex', 'vertices')} whose label another has too: "
            f"{listed(renamed, 3)}."
        )
    weights = arcs.weights if weighted else None
    if weights is not None and not len(weights):
        weights = None
    return from_arcs(
        labels,
        arcs.tails,
        arcs.heads,
        weights,
        directed=arcs.directed,
        attributes=arcs.attributes,
        notes=notes,
    )


def from_matrix(
    labels: Sequence[str], tails: Ints, heads: Ints, values: Floats, notes: Sequence[str]
) -> Arcs:
    """From a matrix's entries. A symmetric one states each edge twice, which calls for no note."""
    present = values != 0
    tails, heads, values = tails[present], heads[present], values[present]
    forward, backward = np.argsort(tails * len(labels) + heads), np.argsort(heads * len(labels) + tails)
    symmetric = all(
        np.array_equal(one[forward], other[backward])
        for one, other in ((tails, heads), (heads, tails), (values, values))
    )
    keep = tails <= heads if symmetric else slice(None)
    weights = None if (values == 1).all() else values[keep]
    return Arcs(labels, tails[keep], heads[keep], weights, not symmetric, notes=notes)


class Listing:
    """Vertices and edges that a file lists one by one, joined by their ids."""

    def __init__(self, name: str, limits: Limits, weighted: bool) -> None:
        self.name, self.limits, self.weighted = name, limits, weighted
        self.directed = False
        self._places: dict[str, int] = {}
        self._declared: dict[int, Mapping[str, str]] = {}
        self._ends: list[int] = []
        self._weights: list[float] = []
        self._unweighted = 0

    def _place(self, key: str) -> int:
        place = self._places.setdefault(key, len(self._places))
        if place >= self.limits.vertices:
            require_counts(place + 1, 0, self.name, self.limits)
        return place

    def vertex(self, key: str | None, fields: Mapping[str, str]) -> None:
        if key is None or self._place(key) in self._declared:
            fault = "a vertex with no id" if key is None else f"two vertices with the id {quoted(key)}"
            raise InputError(f"{self.name} has {fault}. Give each vertex an id of its own.")
        self._declared[self._place(key)] = fields

    def edge(self, tail: str | None, head: str | None, fields: Mapping[str, str]) -> None:
        if tail is None or head is None:
            number = len(self._weights) + 1
            raise InputError(f"Edge {number} of {self.name} lacks its source or target. Give it both.")
        self._ends += self._place(tail), self._place(head)
        # Newman's files, which many courses use, call the weight `value`.
        weight = fields.get("weight", fields.get("value")) if self.weighted else None
        self._unweighted += weight is None
        try:
            self._weights.append(1.0 if weight is None else float(weight))
        except ValueError:
            raise InputError(
                f"In {self.name}, the edge from {quoted(tail)} to {quoted(head)} has the weight "
                f"{quoted(str(weight))}, which is not a number. {NO_WEIGHTS}"
            ) from None
        if len(self._weights) > self.limits.edges:
            require_counts(0, len(self._weights), self.name, self.limits)

    def arcs(self) -> Arcs:
        # In the order of the ids, so that the order of the lines never decides which twin is renamed.
        ids = list(self._places)
        order = natural_order(ids)
        fields = [self._declared.get(place, {}) for place in order.tolist()]
        names = list(dict.fromkeys(key for vertex in fields for key in vertex))
        title = next((key for wanted in ("label", "name") for key in names if key.lower() == wanted), "")
        notes = []
        if undeclared := len(self._places) - len(self._declared):
            notes.append(f"Added {counted(undeclared, 'vertex', 'vertices')} that only edges name.")
        weighted = self._unweighted < len(self._weights)
        if weighted and self._unweighted:
            notes.append(f"Gave weight 1 to {counted(self._unweighted, 'edge')} with none.")
        ends = np.argsort(order)[np.array(self._ends, np.intp).reshape(-1, 2)]
        return Arcs(
            [vertex.get(title) or ids[place] for place, vertex in zip(order, fields, strict=True)],
            ends[:, 0],
            ends[:, 1],
            np.array(self._weights) if weighted else None,
            self.directed,
            {
                key: [vertex.get(key, "") for vertex in fields]
                for key in names[:_MOST_ATTRIBUTES]
                if key != title
            },
            notes,
        )
