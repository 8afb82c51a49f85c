"""Draw the graph, and draw the eigenvector under the cursor on the graph or as a wave."""

from dataclasses import replace
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.phrases import counted
from graphs.graph import Graph
from graphs.spectral.spectrum import component_count, copies_of, eigenvalue_at, formula
from graphs.spectral.summaries import (
    sign_change_edges,
    sign_changes,
    sign_counts,
    signed_eigenvector,
    supporting_component,
)
from tui.charts.geometry import thinned
from tui.charts.model import Axis, Chart, Colour, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.graph.display import eigenvalue_symbol, is_named_graph
from tui.labs.graph.drawing import (
    MAX_POINTS,
    is_drawable,
    layout_sentence,
    network_layer,
    why_not_drawn,
)
from tui.labs.spectrum.display import connectivity_sentence, readout, vector_symbol
from tui.labs.spectrum.eigenvalue_views import draw_values, values_chart
from tui.labs.spectrum.run import EigenIndex, SpectrumResult

_MAX_DOTS = 64  # Up to this many vertices are each drawn as a dot on the wave, or as a stem.
_MAX_WHOLE_WAVE = 200  # A wave over more vertices is cut short, or it would be a blur.
_PERIODS = 8  # A wave that is cut short shows this many periods.
_SIGNS: dict[int, tuple[str, Colour]] = {
    1: ("positive", "orange"),
    -1: ("negative", "blue"),
    0: ("zero", "grey"),
}


def plain_chart(result: SpectrumResult, _index: int, context: Context) -> Chart | None:
    """Draw the graph with only its vertices' names. Return None if it is too large."""
    loaded = result.data.loaded
    if not is_drawable(loaded.graph):
        return None
    return Chart(f"The graph: {loaded.name}", [network_layer(loaded, result.params, context)], square=True)


def shaded_chart(result: SpectrumResult, index: EigenIndex, context: Context) -> Chart | None:
    """Draw the graph shaded by the eigenvector under the cursor. Return None if it is too large."""
    if not is_drawable(result.data.loaded.graph):
        return None
    return _vector_chart(
        result, signed_eigenvector(result.data.spectrum, index), vector_symbol(index), context
    )


def form_chart(result: SpectrumResult, index: EigenIndex, context: Context) -> Chart | None:
    """Draw the graph shaded by the typed vector or the eigenvector. Return None if it is too large."""
    if not result.params.vector or not is_drawable(result.data.loaded.graph):
        return shaded_chart(result, index, context)
    return _vector_chart(result, np.array(result.params.vector), "x", context)


def values_beside_graph(result: SpectrumResult, index: EigenIndex, context: Context) -> Chart | None:
    """Draw the eigenvalues. Return None for a large graph, whose main chart shows them already."""
    return values_chart(result, index, context) if is_drawable(result.data.loaded.graph) else None


def _vector_chart(result: SpectrumResult, vector: Floats, symbol: str, context: Context) -> Chart:
    """Draw the graph shaded by `vector`, with the edges across which its sign changes marked."""
    loaded = result.data.loaded
    layer = replace(
        network_layer(loaded, result.params, context),
        label=symbol,
        values=vector,
        marked=sign_change_edges(loaded.graph, vector),
        marked_label="sign change",
    )
    return Chart(
        f"{'Vector' if symbol == 'x' else 'Eigenvector'} {symbol} on {loaded.name}", [layer], square=True
    )


def draw_plain(result: SpectrumResult, index: EigenIndex, context: Context) -> Picture:
    """Draw the graph alone, for a student who has not met eigenvectors."""
    graph = result.data.loaded.graph
    chart = plain_chart(result, index, context)
    if chart is None:
        return Picture([], why_not_drawn(graph))
    degrees = np.bincount(graph.edges.ravel(), minlength=graph.n)
    if degrees.min() == degrees.max():
        spread = f"Each vertex has {counted(int(degrees[0]), 'neighbour')}."
    else:
        spread = f"A vertex has from {degrees.min():,} to {degrees.max():,} neighbours."
    pieces = result.summary["components"]
    size = f"{counted(graph.n, 'vertex', 'vertices')} and {counted(graph.m, 'edge')}"
    sentence = (
        f"{size}, in {'one connected piece' if pieces == 1 else f'{pieces:,} separate pieces'}. {spread}"
    )
    explanation = Explanation(
        what="Each dot is a vertex, and each line is an edge that joins two. Only who is joined to whom "
        "matters, not where they are drawn. A piece with no edge to the rest is called a component. "
        f"{layout_sentence(result.data.loaded, result.params)}",
        formula=f"the numbers of neighbours sum to twice the edges: 2 × {graph.m:,} = {2 * graph.m:,}",
        suggestion="Click two vertices to add or remove their edge, or type it into add or remove.",
    )
    counts = {name: f"{result.summary[name]:,}" for name in ("vertices", "edges", "components")}
    return Picture([chart], sentence, counts, explanation)


def draw_graph(result: SpectrumResult, index: EigenIndex, context: Context) -> Picture:
    """Draw the graph shaded by the eigenvector, or draw the eigenvalues if the graph is too large."""
    loaded = result.data.loaded
    if not is_drawable(loaded.graph):
        sentence = f"{why_not_drawn(loaded.graph)} These are its eigenvalues."
        return replace(draw_values(result, index, context), sentence=sentence)
    vector = signed_eigenvector(result.data.spectrum, index)
    symbol = vector_symbol(index)
    chart = _vector_chart(result, vector, symbol, context)
    explanation = Explanation(
        what=f"Each vertex is shaded by its entry in the eigenvector {symbol}: one colour for positive, "
        "another for negative, and hollow for 0. Edges whose ends have opposite signs stand out. "
        "Eigenvectors of small eigenvalues change slowly along the edges, and those of large ones jump "
        f"between neighbours. {layout_sentence(loaded, result.params)}",
        formula=_quadratic_form_formula(result, index),
        suggestion="Step the cursor up with the . key and count the sign changes. Then click two vertices, "
        "to add or remove their edge.",
    )
    return Picture([chart], _sentence(result, index, vector), readout(result, index), explanation)


def draw_wave(result: SpectrumResult, index: EigenIndex, context: Context) -> Picture:
    """Draw the eigenvector's entries in order: as a curve on a path or ring, and otherwise as stems."""
    spectrum = result.data.spectrum
    n = spectrum.graph.n
    if n > context.limits.vertices:
        reason = f"No wave: an eigenvector has {n:,} entries, past the limit of {context.limits.vertices:,}."
        return Picture([], reason, readout(result, index))
    vector = signed_eigenvector(spectrum, index)
    symbol = vector_symbol(index)
    if result.params.is_family and result.params.graph in ("path", "ring"):
        layers, x_label = _wave_layers(vector, index)
    else:
        layers = _stem_layers(vector)
        x_label = "vertex, counted in the order of the labels"
    limit = 1.1 * float(abs(vector).max())
    chart = Chart(
        f"Eigenvector {symbol} along {result.data.loaded.name}",
        [Rule("", "y", 0), *layers],
        x=Axis(x_label, integer=True),
        y=Axis(f"{symbol}(u)", low=-limit, high=limit),
    )
    explanation = Explanation(
        what=f"The entries of {symbol}, vertex by vertex. Along a path or ring they sample a cosine or sine, "
        "so the Laplacian's eigenvectors are the graph's Fourier waves, and the eigenvalue grows with the "
        "frequency.",
        formula="\n".join([*_wave_formula(result, index), _quadratic_form_formula(result, index)]),
        suggestion="Choose path and step the cursor: each eigenvector crosses zero once more. On a ring they "
        "come in pairs.",
    )
    if result.params.graph == "example" and is_named_graph(result.params) and index > 0:
        sentence = (
            f"{symbol} {_signs_phrase(spectrum.graph, vector)}. This order of the vertices does not follow "
            "the edges; along a path, each eigenvector is a wave."
        )
        try_instead = {"graph": "path", "n": 20}
        return Picture([chart], sentence, readout(result, index), explanation, try_instead)
    return Picture([chart], _sentence(result, index, vector), readout(result, index), explanation)


def _stem_layers(vector: Floats) -> list[Layer]:
    """Return a dot for each entry of the vector. Up to _MAX_DOTS, add stems and colour them by sign."""
    if len(vector) > _MAX_DOTS:
        # The extremes are kept, since an eigenvector may sit on a few vertices.
        vertices = thinned(len(vector), MAX_POINTS // 2, heights=vector)
        return [Points("", vertices + 1, vector[vertices], colour="blue")]
    layers: list[Layer] = []
    for sign, (label, colour) in _SIGNS.items():
        vertices = np.flatnonzero(np.sign(vector) == sign)
        if len(vertices):
            layers.append(_stems(vertices + 1, vector[vertices], colour))
            glyph: Literal["dot", "ring"] = "dot" if sign else "ring"
            layers.append(Points(label, vertices + 1, vector[vertices], colour=colour, glyph=glyph))
    return layers


def _stems(x: Ints, heights: Floats, colour: Colour) -> Line:
    """Return a vertical segment from 0 to each height, as one Line that is broken by NaN between segments."""
    y = np.column_stack([np.zeros(len(x)), heights, np.full(len(x), np.nan)])
    return Line("", np.repeat(x, 3), y.ravel(), colour=colour, decorative=True)


def _wave_layers(vector: Floats, index: EigenIndex) -> tuple[list[Layer], str]:
    """Return a line through a path's or ring's eigenvector against the vertex, and the x axis's label.

    Up to _MAX_DOTS vertices also get dots. Past _MAX_WHOLE_WAVE, only about _PERIODS periods are drawn, whose
    length follows from the eigenvector's `index`.
    """
    n = len(vector)
    length = n
    if n > _MAX_WHOLE_WAVE:  # the eigenvector has about (index + 1)/2 periods
        length = min(n, max(2 * _PERIODS * n // (index + 1), _MAX_DOTS))
    vertices = thinned(length, MAX_POINTS)
    x = vertices + 1
    y = vector[vertices]
    x_label = "vertex" if length == n else f"vertex (the first {length:,})"
    if length > _MAX_DOTS:
        return [Line("", x, y, colour="blue")], x_label
    return [Line("", x, y, colour="sky"), Points("", x, y, colour="blue")], x_label


def _sentence(result: SpectrumResult, index: EigenIndex, vector: Floats) -> str:
    """Return a sentence on the shape and the sign changes of `vector`, the eigenvector with this index."""
    spectrum = result.data.spectrum
    components = component_count(spectrum)
    symbol = vector_symbol(index)
    if result.data.before and index <= components:
        return connectivity_sentence(result)
    if index < components:
        has_edge = spectrum.graph.m > 0 if components == 1 else spectrum.graph.degrees[vector != 0].any()
        follows_degree = result.params.laplacian == "normalized" and has_edge
        shape = "proportional to √degree" if follows_degree else "constant"
        where = f" on one of the {components:,} components, and 0 elsewhere" if components > 1 else ""
        return f"{symbol} is {shape}{where}: no edge adds to its roughness, so its eigenvalue is 0."
    if components > 1:
        component, entries = supporting_component(spectrum.graph, vector)
        return (
            f"{symbol} is 0 outside one of the {components:,} components. "
            f"Within that one, it {_signs_phrase(component, entries)}."
        )
    signs = f"{symbol} {_signs_phrase(spectrum.graph, vector)}"
    if len(copies_of(spectrum, index)) > 1:
        return f"{signs}. Its eigenvalue is repeated, so it is one choice among many."
    if index == 1:
        return f"{signs}. It is the Fiedler vector, the smoothest that tells vertices apart."
    return f"{signs}. The larger the eigenvalue, the more that neighbours differ."


def _signs_phrase(graph: Graph, vector: Floats) -> str:
    """Return a verb phrase on the vector's signs: "changes sign across 3 of 7 edges"."""
    # A large family's edges are not built just to be counted.
    changes = sign_changes(graph, vector) if is_drawable(graph) else None
    if changes is not None:
        return f"changes sign across {changes:,} of {counted(graph.m, 'edge')}"
    positive, negative = sign_counts(vector)
    rest = "" if positive + negative == graph.n else ", with 0 at the rest"
    return f"is positive at {counted(positive, 'vertex', 'vertices')} and negative at {negative:,}{rest}"


def _quadratic_form_formula(result: SpectrumResult, index: EigenIndex) -> str:
    """Return the line that writes the eigenvalue with this index as a sum of squares over the edges."""
    spectrum = result.data.spectrum
    symbol = eigenvalue_symbol(index + 1, spectrum.normalized)
    weight = "" if spectrum.graph.weights is None else "w(a, b) "
    value = number(eigenvalue_at(spectrum, index), 6)
    if result.params.is_random_walk:
        return f"{symbol} Σ d(u) v(u)² = Σ over edges a-b of {weight}(v(a) − v(b))², with {symbol} = {value}"
    difference = "v(a)/√d(a) − v(b)/√d(b)" if spectrum.normalized else "v(a) − v(b)"
    return f"{symbol} = Σ over edges a-b of {weight}({difference})² = {value}, with ‖v‖ = 1"


def _wave_formula(result: SpectrumResult, index: EigenIndex) -> list[str]:
    """Return a list with the formula of an unedited path's or ring's eigenvector, or else []."""
    params = result.params
    n = result.data.spectrum.graph.n
    if not formula(result.data.spectrum) or n == 1:
        return []
    if params.graph == "ring":
        function = "cos" if index % 2 == 1 or index == 0 else "sin"
        return [f"v(u) ∝ {function}(2π·{(index + 1) // 2}·u/{n})"]
    if params.graph == "path" and params.normalized:
        factor = "" if params.is_random_walk else "√d(u) "
        return [f"v(u) ∝ {factor}cos(π·{index}·(u − 1)/{n - 1})"]
    if params.graph == "path":
        return [f"v(u) ∝ cos(π·{index}·(u − ½)/{n})"]
    return []
