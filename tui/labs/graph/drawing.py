"""The graph as a layer to draw, and the words that go with it."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.phrases import counted
from graphs import layouts
from graphs.families import Family
from graphs.graph import Graph
from tui.charts.model import Network
from tui.core.context import Context
from tui.formatting import subscript
from tui.labs.graph.load import Subject
from tui.labs.graph.params import GraphParams

MOST_VERTICES, MOST_EDGES = 10_000, 250_000
_MOST_NAMES = 80  # more would hide the colours

LAYOUTS = {
    "natural": (
        "Vertices sit in their family's usual places, or else round a circle in the order of their labels."
    ),
    "spectral": "Vertex u sits at (v₂(u), v₃(u)), the two smoothest eigenvectors of its component that vary.",
    "spring": "Edges pull like springs and vertices repel, starting from the spectral drawing.",
}


def too_large(graph: Graph) -> str:
    """Why the graph is not drawn, or nothing."""
    if graph.n > MOST_VERTICES:
        return (
            f"No drawing: {counted(graph.n, 'vertex', 'vertices')} are past the limit of {MOST_VERTICES:,}."
        )
    return (
        f"No drawing: {graph.m:,} edges are past the limit of {MOST_EDGES:,}." if graph.m > MOST_EDGES else ""
    )


def layout_of(subject: Subject, p: GraphParams) -> str:
    if p.layout != "auto":
        return p.layout
    graph = (subject.before if _keeps_places(subject) and subject.before else subject).graph
    return "natural" if isinstance(graph, Family) else "spring"


def network(subject: Subject, p: GraphParams, context: Context) -> Network:
    """The plain drawing, to which a view adds values or groups."""
    graph, layout = subject.graph, layout_of(subject, p)
    # An edit shows best if the vertices stay where they were. Only the spectral drawing must follow it.
    if layout != "spectral" and _keeps_places(subject) and subject.before:
        index = {label: i for i, label in enumerate(subject.before.graph.labels)}
        places = _places(subject.before, layout, False, context)[[index[label] for label in graph.labels]]
    else:
        places = _places(subject, layout, layout == "spectral" and p.normalized, context)
    return Network("", places, graph.edges, names=graph.labels, labelled=graph.n <= _MOST_NAMES)


def _keeps_places(subject: Subject) -> bool:
    before = subject.before
    return bool(
        before and not too_large(before.graph) and set(subject.graph.labels) <= set(before.graph.labels)
    )


def _places(subject: Subject, layout: str, normalized: bool, context: Context) -> Floats:
    def arrange() -> Floats:
        graph, progress = subject.graph, partial(context.progress, stage="laying out the graph")
        if layout == "natural":
            return layouts.natural(graph)
        if layout == "spring":
            return layouts.spring(graph, context.limits, progress)
        return layouts.spectral(graph, normalized, context.limits, progress)

    return context.cached(("layout", subject.key, layout, normalized), arrange)


def symbol(normalized: bool, number: int) -> str:
    """λ₂ for the second eigenvalue of L, and ν₂ for that of the normalised Laplacian."""
    return ("ν" if normalized else "λ") + subscript(number)


def matrix_name(normalized: bool) -> str:
    return "D^−½ L D^−½" if normalized else "L = D − A"


def joined(texts: Sequence[str]) -> str:
    """A list of labels, which may hold commas themselves, as a grid's do."""
    return ("; " if any("," in text for text in texts) else ", ").join(texts)


def thinned(count: int, most: int = 2000) -> Ints:
    """Evenly spread indices below `count`, the first and last among them."""
    return np.unique(np.linspace(0, count - 1, min(count, most)).round().astype(np.int64))
