"""Show a small graph's vertex and edge sets and its matrices, as on a blackboard."""

from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats
from engine.phrases import counted
from graphs.graph import Graph
from graphs.laplacian import Laplacian, adjacency_array, random_walk_array
from tui.charts.model import Chart, Heatmap, Panel, TextPanel
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.graph.display import joined_labels, matrix_name
from tui.labs.spectrum.display import laplacian_formula
from tui.labs.spectrum.run import SpectrumResult

_MAX_TABLE_VERTICES = 34  # A larger graph's Laplacian is drawn as a heat map.
_MAX_HEATMAP_VERTICES = 500
_MAX_HEADING_LENGTH = 4


def draw_matrices(result: SpectrumResult, _index: int, context: Context) -> Picture:
    """Show the vertex and edge sets with A, D and L, or draw a heat map of L for a larger graph."""
    graph = result.data.loaded.graph
    if graph.n > _MAX_HEATMAP_VERTICES:
        limit = f"The matrices are shown for up to {_MAX_HEATMAP_VERTICES:,} vertices"
        return Picture([], f"{limit}, and this graph has {graph.n:,}.")
    trace = number(graph.degrees.sum(), 6)
    if graph.n <= _MAX_TABLE_VERTICES:
        panels: Sequence[Panel] = _matrix_tables(result)
        total = counted(graph.m, "edge") if graph.weights is None else "total weight"
        sentence = (
            f"Every row of L sums to 0, so a constant vector has eigenvalue 0. Its trace is {trace}, "
            f"twice the {total}."
        )
        if result.params.is_random_walk:
            sentence = _random_walk_sentence(graph)
    else:
        title = f"{laplacian_formula(result.params)} of {result.data.loaded.name}"
        panels = [Chart(title, [Heatmap("entries", _laplacian_array(result))])]
        diagonal = "1 for each vertex with an edge" if result.params.normalized else "the degrees"
        sentence = (
            f"The diagonal holds {diagonal}. Off it are {2 * graph.m:,} negative entries, two for each "
            "edge, and the rest are 0."
        )
    what = (
        "A has a 1, or the weight, where two vertices are joined. D has each vertex's degree, the sum of its "
        "row of A, on the diagonal. The Laplacian L is their difference."
    )
    if result.params.is_random_walk:
        what += (
            " Row a of D⁻¹A holds the chances of a random walk's next step from a. A vertex with no edge has "
            "no step to take, and keeps L's row of zeros."
        )
    explanation = Explanation(
        what=what,
        formula=f"(Lx)(a) = Σ over neighbours b of w(a, b) (x(a) − x(b))\ntrace L = Σ degrees = {trace}",
        suggestion="Remove one edge, and find the four entries of L that change.",
    )
    return Picture(panels, sentence, {"vertices": graph.n, "edges": graph.m}, explanation)


def _laplacian_array(result: SpectrumResult) -> Floats:
    graph = result.data.loaded.graph
    if result.params.is_random_walk:
        return random_walk_array(graph)
    return Laplacian.of(graph, result.params.normalized).dense()


def _random_walk_sentence(graph: Graph) -> str:
    start = "I − D⁻¹A is L with each row divided by its degree"
    if not graph.degrees.all():
        return f"{start}, so every row sums to 0. A vertex with no edge keeps its row of zeros."
    tail_degrees, head_degrees = graph.degrees[graph.edges.T]
    if np.allclose(tail_degrees, head_degrees, rtol=1e-12, atol=0):
        return f"{start}, so every row sums to 0. It is symmetric here, as neighbours have equal degrees."
    return f"{start}, so every row sums to 0. It is not symmetric, as some neighbours' degrees differ."


def _matrix_tables(result: SpectrumResult) -> list[TextPanel]:
    """Return a panel with the vertex and edge sets, and a panel for each matrix."""
    graph = result.data.loaded.graph
    labels = graph.labels
    headings = vertices = labels
    # Long names would make every column as wide, so the matrices then number the vertices instead.
    if any(len(label) > _MAX_HEADING_LENGTH or not label.strip() for label in labels):
        headings = tuple(str(position) for position in range(1, graph.n + 1))
        vertices = tuple(f"{position}: {label}" for position, label in enumerate(labels, start=1))
    dash = " – " if any("-" in label for label in labels) else "-"
    edges = [labels[i] + dash + labels[j] for i, j in graph.edges]
    sets = [f"V = {{{joined_labels(vertices)}}}", f"E = {{{joined_labels(edges)}}}"]

    matrices = {"A, adjacency": adjacency_array(graph), "D, degrees": np.diag(graph.degrees)}
    matrices[matrix_name(False)] = Laplacian.of(graph, normalized=False).dense()
    if result.params.normalized:
        matrices[laplacian_formula(result.params)] = _laplacian_array(result)
    panels = [TextPanel(f"The graph: {result.data.loaded.name}", lines=sets)]
    panels += [_matrix_panel(title, headings, matrix) for title, matrix in matrices.items()]
    return panels


def _matrix_panel(title: str, headings: Sequence[str], matrix: Floats) -> TextPanel:
    """Return a panel of the matrix to three digits, with `headings` naming its rows and columns."""
    columns = {
        heading: [float(f"{entry:.3g}") for entry in column]
        for heading, column in zip(headings, matrix.T, strict=True)
    }
    return TextPanel(title, table={" ": headings, **columns}, is_matrix=True)
