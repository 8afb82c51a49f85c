"""Draw xᵀLx edge by edge, for a typed vector or for the eigenvector under the cursor."""

from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.phrases import counted, shortened
from graphs.graph import Graph
from graphs.spectral.quadratic_form import QuadraticForm, centred_rayleigh, quadratic_form
from graphs.spectral.spectrum import component_count, eigenvalue_at
from graphs.spectral.summaries import signed_eigenvector
from tui.charts.geometry import thinned
from tui.charts.model import Axis, Bars, Chart, Line
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture
from tui.formatting import number
from tui.labs.graph.display import eigenvalue_symbol
from tui.labs.graph.drawing import MAX_POINTS
from tui.labs.spectrum.display import eigenvalue_cursor, vector_symbol
from tui.labs.spectrum.params import SpectrumParams
from tui.labs.spectrum.run import EigenIndex, SpectrumResult

_MAX_NAMED_EDGES = 12  # A window of 24 rows has a row for each of this many edges.
_MAX_BARS = 100
_MAX_EDGES = 500_000
_MAX_LABEL_LENGTH = 10
_MAX_BAR_NAME_LENGTH = 18  # A window 80 wide has room for a bar's name of this length.


def form_cursor(result: SpectrumResult) -> CursorAxis | None:
    """Return the cursor axis over the eigenvalues, or None if a typed vector replaces the eigenvector."""
    return None if result.params.vector else eigenvalue_cursor(result)


def draw_form(result: SpectrumResult, index: EigenIndex, context: Context) -> Picture:
    """Draw each edge's term of the quadratic form, and give their sum and the Rayleigh quotient."""
    params = result.params
    graph = result.data.loaded.graph
    most_edges = min(_MAX_EDGES, context.limits.edges)
    if graph.m > most_edges:
        return Picture(
            [], f"The terms are shown for up to {most_edges:,} edges, and this graph has {graph.m:,}."
        )
    if graph.m == 0:
        return Picture([], "The graph has no edge, so xᵀLx is a sum of no terms: 0 for every x.")
    if result.data.typed_form:
        symbol = "x"
        form = result.data.typed_form
        sentence = _typed_sentence(result, form)
    else:
        symbol = vector_symbol(index)
        form = quadratic_form(graph, signed_eigenvector(result.data.spectrum, index), params.laplacian)
        sentence = _eigenvector_sentence(result, index, form)

    form_name = f"{symbol}ᵀL{symbol}"
    divisor_name = f"{symbol}ᵀD{symbol}" if params.is_random_walk else f"{symbol}ᵀ{symbol}"
    title = f"{form_name} = {number(form.total, 4)}, edge by edge"
    chart = (
        _named_terms_chart(title, graph, form)
        if graph.m <= _MAX_NAMED_EDGES
        else _ranked_terms_chart(title, form.terms)
    )
    readout: dict[str, Any] = {
        form_name: form.total,
        divisor_name: form.divisor,
        "Rayleigh quotient": form.rayleigh,
    }
    if graph.m > _MAX_NAMED_EDGES and form.total > 0:
        readout["largest term"] = _edge_name(graph, graph.edges[form.terms.argmax()])
    return Picture([chart], sentence, readout, _explanation(params, graph))


def _named_terms_chart(title: str, graph: Graph, form: QuadraticForm) -> Chart:
    """Draw a bar for each edge's term, labelled with as much of its arithmetic as fits."""
    weights = [""] * graph.m if graph.weights is None else [f"{number(weight)}·" for weight in graph.weights]
    starts = [
        f"{_edge_name(graph, edge)}: {weight}" for edge, weight in zip(graph.edges, weights, strict=True)
    ]
    names = [
        f"{start}({number(tail, 6)} {'−' if head >= 0 else '+'} {number(abs(head), 6)})²"
        for start, (tail, head) in zip(starts, form.ends, strict=True)
    ]
    if max(map(len, names)) > _MAX_BAR_NAME_LENGTH:
        names = [f"{start}{number(abs(size))}²" for start, size in zip(starts, form.differences, strict=True)]
    bars = Bars("", np.arange(graph.m), form.terms, colour="blue", width=0.5, horizontal=True)
    return Chart(title, [bars], x=Axis("the edge's term", low=0), y=Axis(names=names, reverse=True))


def _ranked_terms_chart(title: str, terms: Floats) -> Chart:
    """Draw the terms from the largest down, as bars or, if there are many, as a curve."""
    ranks = thinned(len(terms), MAX_POINTS)
    descending = np.sort(terms)[::-1][ranks]
    layer_type = Bars if len(terms) <= _MAX_BARS else Line
    return Chart(
        title,
        [layer_type("", ranks + 1, descending, colour="blue")],
        x=Axis("edges, from the largest term", log=layer_type is Line, integer=layer_type is Bars),
        y=Axis("term", low=0),
    )


def _edge_name(graph: Graph, edge: Ints) -> str:
    return "-".join(shortened(graph.labels[vertex], _MAX_LABEL_LENGTH) for vertex in edge)


def _typed_sentence(result: SpectrumResult, form: QuadraticForm) -> str:
    """Return a sentence that compares the typed vector's Rayleigh quotient with the second eigenvalue."""
    params = result.params
    graph = result.data.loaded.graph
    centred = centred_rayleigh(graph, np.array(params.vector), params.normalized)
    if form.rayleigh is None:
        return "x is 0 everywhere, so every term is 0, and xᵀLx/xᵀx has no value."
    if form.rayleigh == 0 or centred is None:
        equal = "x/√degree" if params.normalized else "x"
        return f"{equal} is equal at the two ends of every edge, so every term is 0: x has eigenvalue 0."
    without = "its part along √degree" if params.normalized else "its mean"
    second = f"{eigenvalue_symbol(2, params.normalized)} = {number(result.summary['lambda2'])}"
    return (
        f"A sum of squares is never negative. With {without} taken out, x has xᵀLx/xᵀx = {number(centred)}; "
        f"the least possible is {second}."
    )


def _eigenvector_sentence(result: SpectrumResult, index: EigenIndex, form: QuadraticForm) -> str:
    """Return a sentence on what the eigenvector with this index minimises."""
    params = result.params
    symbol = vector_symbol(index)
    if index < component_count(result.data.spectrum):
        reason = "A sum of squares cannot be less, so no eigenvalue is negative."
        return f"Every term is 0, so {symbol} has eigenvalue 0. {reason}"
    earlier = {1: "v₁", 2: "v₁ and v₂"}.get(index, f"v₁ to {vector_symbol(index - 1)}")
    eigenvalue = eigenvalue_at(result.data.spectrum, index)
    value = f"{eigenvalue_symbol(index + 1, params.normalized)} = {number(eigenvalue, 4)}"
    squares = counted(len(form.terms), "square")
    if params.is_random_walk:
        return (
            f"The sum of {squares}, over {symbol}ᵀD{symbol}, is {value}. "
            f"No vector that is D-orthogonal to {earlier} has a smaller quotient."
        )
    condition = (
        "whose entries sum to 0" if index == 1 and not params.normalized else f"orthogonal to {earlier}"
    )
    return f"The sum of {squares} is {value}. No unit vector {condition} has a smaller sum."


def _explanation(params: SpectrumParams, graph: Graph) -> Explanation:
    weight = "" if graph.weights is None else "w(a, b) "
    difference = "x(a)/√d(a) − x(b)/√d(b)" if params.laplacian == "normalized" else "x(a) − x(b)"
    quotient = "xᵀLx/xᵀDx" if params.is_random_walk else "xᵀLx/xᵀx"
    condition = {
        "combinatorial": "Σ x(u) = 0",
        "normalized": "Σ √d(u) x(u) = 0, where L stands for D^−½ L D^−½",
        "random-walk": "Σ d(u) x(u) = 0",
    }[params.laplacian]
    return Explanation(
        what="Each edge adds the square of the difference between its two ends, so the sum measures "
        f"roughness. For an eigenvector, the Rayleigh quotient {quotient} is its eigenvalue, and so no "
        "eigenvalue is negative. The first eigenvector makes the quotient 0. The second makes it as small as "
        "it can be among the vectors orthogonal to the first, and so on.",
        formula=f"xᵀLx = Σ over edges a-b of {weight}({difference})²\n"
        f"{eigenvalue_symbol(2, params.normalized)} = the least {quotient} with {condition}",
        suggestion="Type a number for each vertex into vector x, and try to get below the second eigenvalue. "
        "Empty the field to see the eigenvectors.",
    )
