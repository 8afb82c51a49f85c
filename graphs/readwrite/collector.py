"""Collect the vertices and edges of formats that list them with ids: GML, GraphML, GEXF and JSON."""

from array import array
from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.errors import Caution, InputError, Message, Parameter
from engine.files import DataFile
from engine.files.numerals import is_bare_number
from engine.files.strings import new_numbering
from engine.phrases import counted, listed, quoted
from graphs.convert import Arcs
from graphs.graph import bad_weight_error, natural_order
from graphs.readwrite.common import ReadOptions, unit_weight_note

_MAX_ATTRIBUTES = 50  # each is stored for every vertex, however few vertices have it
_SINGLE_VALUE = (str, int, float)
_EDGE_IDS = ("id", "key", "label", "index")  # numbers that nobody would take for a weight


def text_fields(fields: Mapping[Any, object]) -> dict[str, str]:
    """Return the fields whose value is a single string or number, converted to text."""
    return {str(name): str(value) for name, value in fields.items() if isinstance(value, _SINGLE_VALUE)}


class ArcCollector:
    """Collect vertices and edges in any order, and build Arcs from them.

    An InputError is raised as soon as there are more than `file.limits` allows.
    """

    def __init__(self, file: DataFile, options: ReadOptions) -> None:
        self.directed = False
        self._file = file
        self._reads_weights = options.weights
        self._index_of = new_numbering()  # the index of every id so far, from a vertex or an edge
        self._vertex_fields: dict[str, Mapping[str, str]] = {}  # by id
        self._ends: list[int] = []  # tail, head, tail, head…
        self._edge_count = 0
        self._edge_field_examples: dict[str, str] = {}  # the first value under each name
        # The weight field is chosen only at the end, so the edges and values of every candidate are stored.
        self._weight_fields: dict[str, tuple[array[int], list[str]]] = {}

    def add_vertex(self, vertex_id: str | None, fields: Mapping[str, str]) -> None:
        """Add a vertex with its label and attributes as `fields`. A None or repeated id is an InputError."""
        if vertex_id is None or vertex_id in self._vertex_fields:
            fault = (
                "a vertex with no id"
                if vertex_id is None
                else f"two vertices with the id {quoted(vertex_id)}"
            )
            raise InputError(f"{self._file.name} has {fault}. Give each vertex an id of its own.")
        _ = self._index_of[vertex_id]  # the look-up gives a new id its index
        self._vertex_fields[vertex_id] = fields
        self._check_limits()

    def add_edge(self, tail: str | None, head: str | None, fields: Mapping[str, str]) -> None:
        """Add an edge between the vertices with the ids `tail` and `head`. `fields` may hold its weight.

        The vertices need not have been added. An end that is None raises an InputError.
        """
        if tail is None or head is None:
            number = self._edge_count + 1
            raise InputError(f"Edge {number} of {self._file.name} lacks its source or target. Give it both.")
        self._ends += (self._index_of[tail], self._index_of[head])
        for name, value in fields.items() if self._reads_weights else ():
            if name not in self._edge_field_examples:
                self._edge_field_examples[name] = value
                if "weight" in name.lower() or name.lower() == "value":
                    self._weight_fields[name] = (array("q"), [])
            if name in self._weight_fields:
                edges, values = self._weight_fields[name]
                edges.append(self._edge_count)
                values.append(value)
        self._edge_count += 1
        self._check_limits()

    def arcs(self) -> Arcs:
        """Return the collected graph.

        A vertex is labelled by its field `label`, or else `name`, or else by its id.
        """
        # Sorted by id, so that the order of the lines never decides which of two equal labels is renamed.
        unordered_ids = list(self._index_of)
        order = natural_order(unordered_ids)
        ids = [unordered_ids[index] for index in order.tolist()]
        ends = np.argsort(order)[np.array(self._ends, np.intp).reshape(-1, 2)]

        vertices = [self._vertex_fields.get(vertex_id, {}) for vertex_id in ids]
        keys = list(dict.fromkeys(key for fields in vertices for key in fields))
        label_key = next((key for wanted in ("label", "name") for key in keys if key.lower() == wanted), "")
        labels = [fields.get(label_key) or vertex_id for vertex_id, fields in zip(ids, vertices, strict=True)]
        attribute_keys = [key for key in keys if key != label_key]

        notes: list[str] = []
        if surplus := attribute_keys[_MAX_ATTRIBUTES:]:
            names = listed([quoted(key) for key in surplus], most=3)
            notes.append(Caution(f"Kept the vertices' first {_MAX_ATTRIBUTES} attributes, and not {names}."))
            del attribute_keys[_MAX_ATTRIBUTES:]
        if undeclared := len(ids) - len(self._vertex_fields):
            notes.append(Caution(f"Added {counted(undeclared, 'vertex', 'vertices')} that only edges name."))
        weight_names = self._weight_names()
        weights, weight_notes = self._weights(weight_names) if weight_names else (None, [])
        notes += weight_notes + self._notes_on_unused_numbers(weight_names)
        return Arcs(
            labels,
            tails=ends[:, 0],
            heads=ends[:, 1],
            weights=weights,
            directed=self.directed,
            attributes={key: [fields.get(key, "") for fields in vertices] for key in attribute_keys},
            notes=notes,
        )

    def _weight_names(self) -> list[str]:
        """Return the edge fields named value and weight, or else the only numeric field, or else [].

        If an edge has several of these fields, the last in the list counts.
        """
        names = list(self._weight_fields)
        # Newman's files, which many courses use, call the weight `value`.
        usual = [name for wanted in ("value", "weight") for name in names if name.lower() == wanted]
        others = [name for name in names if is_bare_number(self._edge_field_examples[name])]
        return usual or (others if len(others) == 1 else [])

    def _weights(self, names: list[str]) -> tuple[Floats, list[str]]:
        """Return each edge's weight from the fields with these `names`, or 1 if it has none; and notes.

        The notes name the field unless it is called weight, and count the edges that were given 1.
        """
        texts: list[str | None] = [None] * self._edge_count
        for name in names:
            for edge, value in zip(*self._weight_fields[name], strict=True):
                texts[edge] = value
        weights = array("d")
        for edge, text in enumerate(texts):
            try:
                weights.append(1 if text is None else float(text))
            except ValueError:
                ids = list(self._index_of)
                tail, head = (quoted(ids[end]) for end in self._ends[2 * edge : 2 * edge + 2])
                raise bad_weight_error(
                    f"In {self._file.name}, the edge from {tail} to {head} has the weight "
                    f"{quoted(str(text))}, which is not a number."
                ) from None
        notes: list[str] = []
        if names[-1].lower() != "weight":
            reading = f"Read the edges' {quoted(names[-1])} as weights; "
            notes.append(Message(reading, Parameter("weights", False), " ignores them."))
        if unweighted_count := texts.count(None):
            notes.append(unit_weight_note(unweighted_count))
        return np.array(weights), notes

    def _notes_on_unused_numbers(self, weight_names: list[str]) -> list[str]:
        unused = [
            quoted(name)
            for name, example in self._edge_field_examples.items()
            if name not in weight_names and name.lower() not in _EDGE_IDS and is_bare_number(example)
        ]
        if not unused:
            return []
        return [Caution(f"Did not use the edges' {listed(unused)}. To weigh by a number, name it weight.")]

    def _check_limits(self) -> None:
        limits = self._file.limits
        if len(self._index_of) > limits.vertices or self._edge_count > limits.edges:
            self._file.check_limit("vertices", len(self._index_of))
            self._file.check_limit("edges", self._edge_count)
