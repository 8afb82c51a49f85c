"""The views of the eigenvector under the cursor: on the drawing, and as a wave."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.phrases import counted
from graphs import spectra
from graphs.graph import Graph
from graphs.spectra import count_components
from tui.charts.model import Axis, Chart, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, subscript
from tui.labs.graph.drawing import LAYOUTS, layout_of, network, symbol, too_large
from tui.labs.spectrum import eigenvalues
from tui.labs.spectrum.study import Found

_DOTTED = 64  # up to this many vertices, each is a dot on the wave
_PLOTTED = 2000
_PERIODS = 8  # of a long wave, which would otherwise be a blur


def on_graph(result: Found, at: int, context: Context) -> Picture:
    subject, p = result.data.subject, result.params
    if reason := too_large(subject.graph):
        picture = eigenvalues.in_order(result, at, context)
        return replace(picture, sentence=f"{reason} These are its eigenvalues.")
    vector, name = _vector(result, at), f"v{subscript(at + 1)}"
    layer = replace(network(subject, p, context), label=name, values=vector)
    explanation = Explanation(
        f"Each vertex is shaded by its entry in the eigenvector {name}: one colour for positive, another for "
        "negative, and hollow for 0. Eigenvectors of small eigenvalues change slowly along the edges, and "
        f"those of large ones jump between neighbours. {LAYOUTS[layout_of(subject, p)]}",
        _energy(result, at),
        "Step the cursor up with the . key and count the sign changes. Then type an edge into add or remove.",
    )
    chart = Chart(f"Eigenvector {name} on {subject.name}", [layer], square=True)
    return Picture([chart], _sentence(result, at, vector), eigenvalues.readout(result, at), explanation)


def as_wave(result: Found, at: int, context: Context) -> Picture:
    subject, p = result.data.subject, result.params
    n, name = subject.graph.n, f"v{subscript(at + 1)}"
    if n > context.limits.vertices:
        reason = f"No wave: an eigenvector has {n:,} entries, past the limit of {context.limits.vertices:,}."
        return Picture([], reason, eigenvalues.readout(result, at))
    vector = _vector(result, at)
    along = p.graph in ("path", "ring") and not p.edges
    span = n if n <= 200 or not along else min(n, max(2 * _PERIODS * n // (at + 1), _DOTTED))
    if along:
        shown = np.arange(0, span, -(-span // _PLOTTED))
    else:  # keep each stretch's extremes, since an eigenvector may sit on a few vertices
        stretches = np.array_split(np.arange(n), min(n, _PLOTTED))
        shown = np.unique([part[pick(vector[part])] for part in stretches for pick in (np.argmin, np.argmax)])
    layers: list[Layer] = [Rule("", "y", 0)]
    if along:
        layers.append(Line("", shown + 1, vector[shown], "sky" if span <= _DOTTED else "blue"))
    if span <= _DOTTED or not along:
        layers.append(Points("", shown + 1, vector[shown], "blue"))
    across = "vertex" if along else "vertex, counted in the order of the labels"
    across += f" (the first {span:,})" if span < n else ""
    reach = 1.1 * float(abs(vector).max())
    axes = Axis(across, integer=True), Axis(f"{name}(u)", low=-reach, high=reach)
    explanation = Explanation(
        f"The entries of {name}, vertex by vertex. Along a path or ring they sample a cosine or sine, so the "
        "Laplacian's eigenvectors are the graph's Fourier waves, and the eigenvalue grows with the "
        "frequency.",
        "\n".join(filter(None, [_wave_formula(result, at), _energy(result, at)])),
        "Choose path and step the cursor: each eigenvector crosses zero once more. On a ring they come in "
        "pairs.",
    )
    chart = Chart(f"Eigenvector {name} along {subject.name}", layers, *axes)
    return Picture([chart], _sentence(result, at, vector), eigenvalues.readout(result, at), explanation)


def _vector(result: Found, at: int) -> Floats:
    """With entries of rounding size as 0, so that they have no sign."""
    vector = spectra.eigenvectors(result.data.found, range(at, at + 1))[0]
    return np.where(abs(vector) > 1e-9 * abs(vector).max(), vector, 0)


def _sentence(result: Found, at: int, vector: Floats) -> str:
    found, name = result.data.found, f"v{subscript(at + 1)}"
    graph, pieces = found.graph, count_components(found)
    if result.data.before and at <= pieces:
        return eigenvalues.verdict(result)
    if at < pieces:
        shape = (
            "proportional to √degree" if found.normalized and graph.degrees[vector != 0].any() else "constant"
        )
        where = f" on one of the {pieces:,} components, and 0 elsewhere" if pieces > 1 else ""
        return f"{name} is {shape}{where}: no edge strains it, so its eigenvalue is 0."
    signs = f"{name} {_signs(graph, vector)}"
    copies = spectra.eigenvalue(found, at)[1]
    if pieces > 1:
        return f"The graph has {pieces:,} components, so 0 appears {pieces:,} times. Within one, {signs}."
    if len(copies) > 1:
        return f"{signs}. Its eigenvalue is repeated, so it is one choice among many."
    if at == 1:
        return f"{signs}. It is the Fiedler vector, the smoothest that tells vertices apart."
    return f"{signs}. The larger the eigenvalue, the more that neighbours differ."


def _signs(graph: Graph, vector: Floats) -> str:
    """Where the sign changes. Counting edges would miss a change by way of a vertex at 0."""
    sign = np.sign(vector)
    if not too_large(graph):
        tails, heads = sign[graph.edges.T]
        if not np.any((tails == 0) != (heads == 0)):
            return f"changes sign across {np.sum(tails * heads < 0):,} of {counted(graph.m, 'edge')}"
    above, below = counted(int(np.sum(sign > 0)), "vertex", "vertices"), np.sum(sign < 0)
    rest = "" if sign.all() else ", with 0 at the rest"
    return f"is positive at {above} and negative at {below:,}{rest}"


def _energy(result: Found, at: int) -> str:
    found = result.data.found
    difference = "v(a)/√d(a) − v(b)/√d(b)" if found.normalized else "v(a) − v(b)"
    weight = "" if found.graph.weights is None else "w(a, b) "
    value = number(spectra.eigenvalue(found, at)[0], 6)
    return (
        f"{symbol(found.normalized, at + 1)} = Σ over edges a-b of {weight}({difference})² = {value}, with "
        "‖v‖ = 1"
    )


def _wave_formula(result: Found, at: int) -> str:
    p, n = result.params, result.data.found.graph.n
    if not spectra.formula(result.data.found) or n == 1:
        return ""
    if p.graph == "ring":
        return f"v(u) ∝ {'cos' if at % 2 or at == 0 else 'sin'}(2π·{(at + 1) // 2}·u/{n})"
    if p.graph == "path":
        return (
            f"v(u) ∝ √d(u) cos(π·{at}·(u − 1)/{n - 1})" if p.normalized else f"v(u) ∝ cos(π·{at}·(u − ½)/{n})"
        )
    return ""
