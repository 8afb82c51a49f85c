"""Build or read the graph that a lab's parameters specify, and apply its edits."""

import difflib
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import PurePath
from typing import Any

import numpy as np

from engine.arrays import Ints
from engine.errors import InputError, Message, Parameter
from engine.monitor import Monitor
from engine.phrases import shortened
from engine.tables.roles import find_columns
from graphs.classics import CLASSICS, classic
from graphs.components import largest_component
from graphs.generators import FAMILIES
from graphs.generators.edits import typed_graph, with_added, with_removed
from graphs.generators.structured import StructuredGraph
from graphs.graph import Graph, require_size
from graphs.points.shapes import SHAPES
from graphs.points.similarity import is_standardized, require_affordable, similarity_graph
from graphs.points.table import table_points
from tui.core.context import Context
from tui.core.datasets import DATASETS
from tui.core.sources import load_graph, load_table
from tui.labs.graph.params import NAMED_GRAPHS, GraphParams

_MAX_NAME_LENGTH = 22


@dataclass(frozen=True)
class LoadedGraph:
    """Hold the graph that a lab works on, with its name, its source and its cache key."""

    graph: Graph
    key: Hashable  # a cache key that holds all that the graph depends on
    name: str  # for titles
    credit: str = ""
    unedited: "LoadedGraph | None" = None  # the graph before its edits, if it has any
    standardized: bool | None = None  # whether the points were scaled; None for a network
    omits_identifiers: bool = False  # whether a table's column was left out for being an identifier

    @property
    def points_summary(self) -> dict[str, bool]:
        """Return the summary's entry on whether the points were standardised, or {} for a network."""
        return {} if self.standardized is None else {"standardized": self.standardized}

    @cached_property
    def unedited_indices(self) -> Ints | None:
        """Return each vertex's index in the unedited graph; None without edits, or if they add a vertex."""
        if self.unedited is None:
            return None
        index_of = {label: vertex for vertex, label in enumerate(self.unedited.graph.labels)}
        indices = np.array([index_of.get(label, -1) for label in self.graph.labels], np.intp)
        return indices if (indices >= 0).all() else None

    def monitor(self, context: Context) -> Monitor:
        """Return a monitor for work on this graph, which adds the graph's key to each cache key."""
        return context.subtask(key=self.key)


def graph_from_params(params: GraphParams, context: Context) -> LoadedGraph:
    """Build or read the graph, keep its largest component if that is asked for, and then edit it."""
    loaded = _unedited_graph(params, context)
    # A structured graph is always connected.
    if params.largest_component and not isinstance(loaded.graph, StructuredGraph):
        key = ("largest component", loaded.key)
        loaded = replace(loaded, graph=context.cached(key, partial(largest_component, loaded.graph)), key=key)
    return _apply_edits(loaded, params, context) if params.add or params.remove else loaded


def _unedited_graph(params: GraphParams, context: Context) -> LoadedGraph:
    """Build or read the graph from typed edges, points, a classic network, a family or a file."""
    name = params.graph
    key: Hashable
    if params.edges:
        key = ("typed", params.edges, params.weights)
        graph = context.cached(key, partial(typed_graph, params.edges, params.weights))
        return LoadedGraph(graph, key, name="typed graph")
    if params.is_point_set:
        return _from_points(params, context)
    if name in CLASSICS:
        graph = context.cached(("classic", name), partial(classic, name))
        if not params.weights:
            graph = replace(graph, weights=None)
        return LoadedGraph(graph, ("classic", name, params.weights), name=name, credit=CLASSICS[name].credit)
    if name in FAMILIES:
        arguments = {parameter: getattr(params, parameter) for parameter in params.family_parameters}
        key = ("family", name, *arguments.values())
        graph = context.cached(key, partial(FAMILIES[name].build, arguments, context.limits))
        return LoadedGraph(graph, key, name=name)
    return _from_file(params, context)


def _from_points(params: GraphParams, context: Context) -> LoadedGraph:
    """Build the similarity graph of a named point set, or of the rows of a table."""
    name = params.graph
    credit = ""
    points_key: Hashable
    if name in SHAPES:
        require_affordable(params.n, 2, params.similarity, params.neighbors, context.limits)
        arguments = {parameter: getattr(params, parameter) for parameter in params.family_parameters}
        points_key = ("shape", name, *arguments.values())
        points = context.cached(points_key, partial(SHAPES[name].draw, **arguments))
    else:
        file = load_table(name, context, encoding=params.encoding or None)
        if params.attribute:
            find_columns(file.value, [params.attribute], "attribute")  # This raises if there is none.
        roles = {"features": params.features, "drop": params.drop, "attributes": params.attribute_columns}
        points_key = ("points", file.key, *roles.values())
        points = context.cached(points_key, partial(table_points, file.value, **roles))
        name = _file_title(name)
        credit = file.credit

    rule: dict[str, Any] = {
        "similarity": params.similarity,
        "neighbors": params.neighbors,
        "radius": params.radius,
        "standardize": params.standardize,
        "weights": params.weights,
    }
    key = ("similarity graph", points_key, *rule.values())
    graph = context.cached(
        key, partial(similarity_graph, points, **rule, limits=context.limits, monitor=context)
    )
    radius = None if params.similarity == "knn" else params.radius
    scaled = context.cached(
        ("standardized", key), partial(is_standardized, points, params.standardize, radius)
    )
    return LoadedGraph(
        graph, key, name=name, credit=credit, standardized=scaled, omits_identifiers=points.omits_identifiers
    )


def attribute_name(params: GraphParams, context: Context) -> str:
    """Return the name of the attribute in `params.attribute`, which for a table may be a column's number."""
    if not (params.attribute and params.is_point_table):
        return params.attribute
    table = load_table(params.graph, context, encoding=params.encoding or None).value
    return find_columns(table, [params.attribute], "attribute")[0].name


def _file_title(source: str) -> str:
    return "standard input" if source == "-" else shortened(PurePath(source).name, _MAX_NAME_LENGTH)


def _from_file(params: GraphParams, context: Context) -> LoadedGraph:
    """Read a graph file. If that fails, add advice on points or on a misspelt name to the error."""
    source = params.graph
    try:
        file = load_graph(
            source,
            context,
            columns=params.columns,
            weights=params.weights,
            airline=params.airline or None,
            read_as=params.read_as,
            encoding=params.encoding or None,
        )
    except InputError as error:
        may_be_points = source in DATASETS or ("columns" in error.fields and not params.columns)
        if may_be_points and source not in NAMED_GRAPHS:
            advice = Message(" If each row is a point, add ", Parameter("points"), ".")
            separator = "" if error.message.endswith(".") else "."
            raise InputError(Message(error.message, separator, advice), *error.fields) from None
        may_be_misspelt = source.isalpha() and source not in NAMED_GRAPHS and not error.fields
        if not may_be_misspelt:
            raise
        similar = difflib.get_close_matches(source.lower(), list(NAMED_GRAPHS), n=1)
        hint = (
            f"Did you mean {similar[0]}?" if similar else f"The named graphs are {', '.join(NAMED_GRAPHS)}."
        )
        raise InputError(Message(error.message, " ", hint), "graph") from None
    return LoadedGraph(file.value, file.key, name=_file_title(source), credit=file.credit)


def _apply_edits(loaded: LoadedGraph, params: GraphParams, context: Context) -> LoadedGraph:
    """Return the graph with the edges in `remove` removed, and then those in `add` added."""

    def edit() -> Graph:
        graph = loaded.graph
        require_size(graph.n, graph.m, context.limits, "add" if params.add else "remove")
        if params.remove:
            graph = with_removed(graph, params.remove)
        if params.add:
            graph = with_added(graph, params.add, params.weights)
        return graph

    key = ("edited", loaded.key, params.remove, params.add, params.weights)
    name = f"{loaded.name}, edited"
    return replace(loaded, graph=context.cached(key, edit), key=key, name=name, unedited=loaded)
