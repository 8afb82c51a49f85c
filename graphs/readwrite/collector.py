"""Vertices and edges that a file lists one by one, as GML and GraphML do, joined by their ids."""

from collections.abc import Mapping

import numpy as np

from engine.errors import Caution, InputError
from engine.phrases import counted, quoted
from engine.tables.unpack import DataFile
from graphs.convert import Arcs
from graphs.graph import bad_weight_error, natural_order
from graphs.readwrite.common import ReadOptions, unit_weight_note

_MAX_ATTRIBUTES = 50


class ArcCollector:
    """Takes vertices and edges in any order, within the limits, and makes Arcs of them."""

    def __init__(self, file: DataFile, options: ReadOptions) -> None:
        self.directed = False
        self._file = file
        self._reads_weights = options.weights
        self._index_of: dict[str, int] = {}  # of every id so far, in a vertex or an edge
        self._vertex_fields: dict[str, Mapping[str, str]] = {}  # by id
        self._ends: list[int] = []  # tail, head, tail, head…
        self._weights: list[float] = []
        self._unweighted_count = 0

    def add_vertex(self, vertex_id: str | None, fields: Mapping[str, str]) -> None:
        """Add a vertex. Its `fields` hold its label and attributes."""
        if vertex_id is None or vertex_id in self._vertex_fields:
            fault = (
                "a vertex with no id"
                if vertex_id is None
                else f"two vertices with the id {quoted(vertex_id)}"
            )
            raise InputError(f"{self._file.name} has {fault}. Give each vertex an id of its own.")
        self._index(vertex_id)
        self._vertex_fields[vertex_id] = fields

    def add_edge(self, tail: str | None, head: str | None, fields: Mapping[str, str]) -> None:
        """Add an edge between two ids. Its `fields`, named in lower case, may hold its weight."""
        number = len(self._weights) + 1
        if tail is None or head is None:
            raise InputError(f"Edge {number} of {self._file.name} lacks its source or target. Give it both.")
        self._ends += (self._index(tail), self._index(head))
        # Newman's files, which many courses use, call the weight `value`.
        weight = fields.get("weight", fields.get("value")) if self._reads_weights else None
        if weight is None:
            self._unweighted_count += 1
        try:
            self._weights.append(1.0 if weight is None else float(weight))
        except ValueError:
            raise bad_weight_error(
                f"In {self._file.name}, the edge from {quoted(tail)} to {quoted(head)} has the weight "
                f"{quoted(str(weight))}, which is not a number."
            ) from None
        if number > self._file.limits.edges:
            self._file.check_limit("edges", number)

    def arcs(self) -> Arcs:
        """Return all that was added. A vertex is labelled by its field `label`, else `name`, else its id."""
        # Sorted by id, so that the order of the lines never decides which of two equal labels is renamed.
        unordered_ids = list(self._index_of)
        order = natural_order(unordered_ids)
        ids = [unordered_ids[index] for index in order.tolist()]
        ends = np.argsort(order)[np.array(self._ends, np.intp).reshape(-1, 2)]

        vertices = [self._vertex_fields.get(vertex_id, {}) for vertex_id in ids]
        keys = list(dict.fromkeys(key for fields in vertices for key in fields))
        label_key = next((key for wanted in ("label", "name") for key in keys if key.lower() == wanted), "")
        labels = [fields.get(label_key) or vertex_id for vertex_id, fields in zip(ids, vertices, strict=True)]
        attribute_keys = [key for key in keys[:_MAX_ATTRIBUTES] if key != label_key]

        notes = []
        if undeclared := len(ids) - len(self._vertex_fields):
            notes.append(Caution(f"Added {counted(undeclared, 'vertex', 'vertices')} that only edges name."))
        is_weighted = self._unweighted_count < len(self._weights)
        if is_weighted and self._unweighted_count:
            notes.append(unit_weight_note(self._unweighted_count))
        return Arcs(
            labels,
            tails=ends[:, 0],
            heads=ends[:, 1],
            weights=np.array(self._weights) if is_weighted else None,
            directed=self.directed,
            attributes={key: [fields.get(key, "") for fields in vertices] for key in attribute_keys},
            notes=notes,
        )

    def _index(self, vertex_id: str) -> int:
        index = self._index_of.setdefault(vertex_id, len(self._index_of))
        if index >= self._file.limits.vertices:
            self._file.check_limit("vertices", index + 1)
        return index
