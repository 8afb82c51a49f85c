"""From a lab's parameters to the graph that they name, with its edits."""

import difflib
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import PurePath

from engine.errors import InputError, Message
from engine.monitor import Monitor
from graphs.classics import CLASSICS, classic
from graphs.components import largest_component
from graphs.generators import FAMILIES
from graphs.generators.edits import typed_graph, with_added, with_removed
from graphs.generators.structured import StructuredGraph
from graphs.graph import Graph, require_size
from tui.core.context import Context
from tui.core.sources import load_graph
from tui.formatting import shortened
from tui.labs.graph.catalogue import ABOUT
from tui.labs.graph.params import GraphParams

_LONGEST_NAME = 22


@dataclass(frozen=True)
class ChosenGraph:
    """The graph that a lab works on, and where it came from."""

    graph: Graph
    key: Hashable  # all that the graph depends on
    name: str  # for titles
    credit: str = ""
    unedited: "ChosenGraph | None" = None  # the graph before its edits, if it has any

    def monitor(self, context: Context) -> Monitor:
        """The monitor for the library's work on this graph, which caches under the graph's key."""
        return context.subtask(key=self.key)


def choose_graph(params: GraphParams, context: Context) -> ChosenGraph:
    """Build or read the graph, keep its largest component if that is asked for, and then edit it."""
    chosen = _whole_graph(params, context)
    if params.largest_component and not isinstance(chosen.graph, StructuredGraph):  # which is connected
        key = ("largest component", chosen.key)
        chosen = replace(chosen, graph=context.cached(key, partial(largest_component, chosen.graph)), key=key)
    return _edited(chosen, params, context) if params.add or params.remove else chosen


def _whole_graph(params: GraphParams, context: Context) -> ChosenGraph:
    name = params.graph
    key: Hashable
    if params.edges:
        key = ("typed", params.edges, params.weights)
        graph = context.cached(key, partial(typed_graph, params.edges, params.weights))
        return ChosenGraph(graph, key, name="typed graph")
    if name in CLASSICS:
        graph = context.cached(("classic", name), partial(classic, name))
        if not params.weights:
            graph = replace(graph, weights=None)
        return ChosenGraph(graph, ("classic", name, params.weights), name=name, credit=CLASSICS[name].credit)
    if name in FAMILIES:
        arguments = {parameter: getattr(params, parameter) for parameter in params.family_parameters}
        key = ("family", name, *arguments.values())
        graph = context.cached(key, partial(FAMILIES[name].build, arguments, context.limits))
        return ChosenGraph(graph, key, name=name)
    return _from_file(params, context)


def _from_file(params: GraphParams, context: Context) -> ChosenGraph:
    source = params.graph
    try:
        loaded = load_graph(
            source,
            context,
            columns=params.columns,
            weights=params.weights,
            airline=params.airline or None,
            read_as=params.read_as,
            encoding=params.encoding or None,
        )
    except InputError as error:
        may_be_misspelt = source.isalpha() and source not in ABOUT and not error.fields
        if not may_be_misspelt:
            raise
        similar = difflib.get_close_matches(source.lower(), list(ABOUT), n=1)
        hint = f"Did you mean {similar[0]}?" if similar else f"The named graphs are {', '.join(ABOUT)}."
        raise InputError(Message(error.message, " ", hint), "graph") from None
    name = "standard input" if source == "-" else shortened(PurePath(source).name, _LONGEST_NAME)
    return ChosenGraph(loaded.value, loaded.key, name=name, credit=loaded.credit)


def _edited(chosen: ChosenGraph, params: GraphParams, context: Context) -> ChosenGraph:
    def edit() -> Graph:
        graph = chosen.graph
        require_size(graph.n, graph.m, context.limits, "add" if params.add else "remove")
        if params.remove:
            graph = with_removed(graph, params.remove)
        if params.add:
            graph = with_added(graph, params.add, params.weights)
        return graph

    key = ("edited", chosen.key, params.remove, params.add, params.weights)
    name = f"{chosen.name}, edited"
    return ChosenGraph(context.cached(key, edit), key, name=name, credit=chosen.credit, unedited=chosen)
