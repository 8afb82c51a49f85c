"""Lay out and draw the graph for the three graph labs, and export it with its layout."""

from collections.abc import Callable
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from graphs import layouts
from graphs.generators.edits import Edits
from graphs.generators.structured import StructuredGraph
from graphs.graph import Graph
from graphs.readwrite.writing import SUFFIXES, file_content
from tui.charts.geometry import thinned
from tui.charts.model import Network, Points
from tui.core.context import Context
from tui.core.lab import AnyResult
from tui.labs.graph.load import LoadedGraph
from tui.labs.graph.params import GraphParams

MAX_POINTS = 2000  # in one series of a chart
_MAX_VERTICES = 10_000
_MAX_EDGES = 250_000
_MAX_NAMES = 80  # More names would hide the colours.

_LAYOUT_SENTENCES = {
    "natural": (
        "Vertices sit in their family's usual places, or else round a circle in the order of their labels."
    ),
    "given": "Vertices sit at the data's own coordinates, or at the first two principal components of more.",
    "spectral": "Vertex u sits at (v₂(u), v₃(u)), the two smoothest eigenvectors of its component that vary.",
    "spring": "Edges pull like springs and vertices repel, starting from the spectral drawing.",
}


def is_drawable(graph: Graph) -> bool:
    """Return whether the graph has at most _MAX_VERTICES vertices and _MAX_EDGES edges."""
    return graph.n <= _MAX_VERTICES and graph.m <= _MAX_EDGES


def why_not_drawn(graph: Graph) -> str:
    """Return the sentence that replaces the drawing of a graph that is too large."""
    if graph.n > _MAX_VERTICES:
        return f"No drawing: {graph.n:,} vertices are past the limit of {_MAX_VERTICES:,}."
    return f"No drawing: {graph.m:,} edges are past the limit of {_MAX_EDGES:,}."


def layout_sentence(loaded: LoadedGraph, params: GraphParams) -> str:
    """Return a sentence on how the vertices were laid out, for an explanation."""
    return _LAYOUT_SENTENCES[_layout_name(loaded, params)]


def network_layer(loaded: LoadedGraph, params: GraphParams, context: Context) -> Network:
    """Return the plain drawing of the graph, to which a view adds values or groups."""
    graph = loaded.graph
    positions = vertex_positions(loaded, params, context)
    original = (loaded.unedited or loaded).graph
    edits = loaded.monitor(context).cached(("edits",), lambda: Edits.of(original, params.add, params.remove))
    return Network(
        "",
        positions,
        graph.edges,
        names=graph.labels,
        labelled=graph.n <= _MAX_NAMES,
        toggle_edge=edits.toggled,
        elastic=_layout_name(loaded, params) == "spring",
    )


def has_positions(loaded: LoadedGraph, params: GraphParams) -> bool:
    """Return whether the graph can be laid out: it is small enough, or is drawn at given coordinates."""
    return is_drawable(loaded.graph) or _layout_name(loaded, params) == "given"


def vertex_positions(loaded: LoadedGraph, params: GraphParams, context: Context) -> Floats:
    """Return each vertex's position in the chosen layout: (n, 2)."""
    layout = _layout_name(loaded, params)
    # An edit shows best if the vertices stay where they were. Only the spectral drawing must follow it.
    laid_out = loaded if layout == "spectral" else _layout_graph(loaded)
    positions = _positions(laid_out, layout, params, context)
    return positions if laid_out is loaded else positions[loaded.unedited_indices]


def exact_zeros(count: int) -> Points:
    """Return crosses at 0 for the first `count` eigenvalues, to tell them from small positive values."""
    numbers = thinned(count, MAX_POINTS) + 1
    return Points("exactly 0", numbers, np.zeros(len(numbers)), colour="plain", glyph="cross")


def _layout_name(loaded: LoadedGraph, params: GraphParams) -> str:
    """Return the name of the layout, with "auto" replaced by the layout that suits the graph."""
    if params.layout != "auto":
        return params.layout
    if loaded.graph.coordinates is not None:
        return "given"
    return "natural" if isinstance(_layout_graph(loaded).graph, StructuredGraph) else "spring"


def _layout_graph(loaded: LoadedGraph) -> LoadedGraph:
    """Return the graph to lay out: the unedited graph, unless it is too large or lacks a vertex."""
    unedited = loaded.unedited
    if unedited and is_drawable(unedited.graph) and loaded.unedited_indices is not None:
        return unedited
    return loaded


def _positions(loaded: LoadedGraph, layout: str, params: GraphParams, context: Context) -> Floats:
    """Compute the named layout of this graph, or take it from the cache: (n, 2)."""
    graph = loaded.graph
    monitor = loaded.monitor(context).subtask("laying out the graph")
    if layout == "natural":
        return monitor.cached(("natural layout",), lambda: layouts.natural(graph))
    if layout == "spring":
        return monitor.cached(("spring layout",), lambda: layouts.spring(graph, context.limits, monitor))
    if layout == "given":
        return monitor.cached(("given layout",), lambda: layouts.given(graph))
    random_walk = params.laplacian == "random-walk"
    return monitor.cached(
        ("spectral layout", params.laplacian),
        lambda: layouts.spectral(graph, params.normalized, context.limits, monitor, random_walk=random_walk),
    )


ClustersOf = Callable[[AnyResult], Ints]


def graph_files(clusters: ClustersOf | None = None) -> dict[str, Callable[[AnyResult, Context], bytes]]:
    """Return a graph lab's `files`: for each suffix, a function that exports the graph with its layout.

    The lab's result must have `data.loaded`. If `clusters` is given, it returns each vertex's cluster for the
    file.
    """
    return {suffix: partial(_graph_file, suffix, clusters) for suffix in SUFFIXES}


def _graph_file(suffix: str, clusters: ClustersOf | None, result: AnyResult, context: Context) -> bytes:
    loaded = result.data.loaded
    params = result.params
    positions = vertex_positions(loaded, params, context) if has_positions(loaded, params) else None
    assignment = clusters(result) if clusters else None
    return file_content(loaded.graph, suffix, positions=positions, clusters=assignment)
