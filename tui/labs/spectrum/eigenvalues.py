"""The views of the eigenvalues: in order, and as a density."""

from typing import Any

import numpy as np

from engine.arrays import Floats
from graphs import spectra
from graphs.laplacian import Laplacian
from graphs.spectra import Spectrum, count_components, held
from tui.charts.model import Axis, Bars, Chart, Layer, Line, Points
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.core.text import counted, number
from tui.labs.graph.drawing import matrix_name, symbol, thinned
from tui.labs.spectrum.study import Found

_CHECKED = 300  # up to this many vertices, a solver is run beside the closed form
_DOTTED = 150  # more eigenvalues than this are drawn as a curve
_BINS = 24


def readout(result: Found, at: int) -> dict[str, Any]:
    found, before = result.data.found, result.data.before
    value, copies = spectra.eigenvalue(found, at)
    values: dict[str, Any] = {symbol(found.normalized, at + 1): number(value, 6)}
    if before and at < held(before):
        values["before"] = number(spectra.eigenvalue(before, at)[0], 6)
    known = spectra.last_is_whole(found) or copies.stop < held(found)
    values["multiplicity"] = f"{len(copies):,}" + ("" if known else " or more")
    return values | {name: f"{result.summary[name]:,}" for name in ("vertices", "edges", "components")}


def verdict(result: Found) -> str:
    """What the low end of the spectrum says about the graph, or about its edit."""
    summary, name = result.summary, symbol(result.params.normalized, 2)
    pieces, second, earlier = summary["components"], summary["lambda2"], summary.get("lambda2_before")
    if second is None:
        return "One vertex has one eigenvalue, 0."
    if result.data.before and earlier is not None:
        were = count_components(result.data.before)
        now = f"the graph has {counted(pieces, 'component')}"
        if abs(second - earlier) <= 1e-9 * earlier:
            return f"The edit leaves {name} at {number(second, 4)}: {now}."
        change = f"The edit takes {name} from {number(earlier, 4)} to {number(second, 4)}"
        return (
            f"{change}: {now}, not {were:,}."
            if were != pieces
            else f"{change}, and the graph is still connected."
        )
    if pieces > 1:
        return f"0 appears {pieces:,} times, once for each of the {pieces:,} components, so {name} = 0."
    return f"0 appears once, so the graph is connected; {name} = {number(second, 4)} measures how firmly."


def in_order(result: Found, at: int, context: Context) -> Picture:
    study, p = result.data, result.params
    found, count = study.found, held(study.found)
    formula, layers = spectra.formula(found), list[Layer]()
    x, y = _sampled(found, count)
    if study.before:
        old = _sampled(study.before, held(study.before) if count == found.graph.n else count)
        layers.append(
            Points("before", *old, "grey", "ring") if count <= _DOTTED else Line("before", *old, "grey")
        )
    label, checked = "after the edit" if study.before else "", ""
    if formula and found.graph.n <= _CHECKED:
        matrix = Laplacian.of(found.graph, p.normalized)
        solved = context.cached(
            ("checked", study.subject.key, p.normalized), lambda: np.linalg.eigvalsh(matrix.dense())
        )[:count]
        layers += [Line(formula, x, y, "orange"), Points("solver", x, np.maximum(solved, 0), "blue")]
        checked = f"\nA dense solver differs from the formula by at most {number(abs(solved - y).max(), 1)}."
    elif count <= _DOTTED:
        layers.insert(0, Line("", x, y, "sky"))
        layers.append(Points(formula or label, x, y, "blue"))
    else:
        layers.append(Line(formula or label, x, y, "blue", "bold"))
    layers.append(Points("", [at + 1], [spectra.eigenvalue(found, at)[0]], "red", "mark"))

    which = "Eigenvalues" if count == found.graph.n else f"Lowest {count:,} eigenvalues"
    axes = Axis("eigenvalue number", integer=True), Axis("eigenvalue", low=0)
    total = "the number of vertices with an edge" if p.normalized else "the total degree"
    explanation = Explanation(
        f"The eigenvalues of {matrix_name(p.normalized)}, smallest first. A flat stretch is one repeated "
        "value, and its length is the multiplicity. 0 appears once per component, and a small second "
        "eigenvalue means that a few edges hold large parts together.",
        (f"eigenvalues: {formula}" if formula else "Lv = λv, with 0 = λ₁ ≤ λ₂ ≤ …")
        + f"\nAll {found.graph.n:,} of them sum to the trace, {total}.{checked}",
        "Choose ring and remove 1-2: the pairs split into a path's values. Or remove a barbell's bridge.",
    )
    chart = Chart(f"{which} of {study.subject.name}", layers, *axes, cursor=at + 1)
    return Picture([chart], verdict(result), readout(result, at), explanation)


def density(result: Found, at: int, context: Context) -> Picture:
    found, before = result.data.found, result.data.before
    count, top = held(found), float(found.distinct[-1])
    whole = count == found.graph.n
    shown = [found, before] if before and whole and held(before) == before.graph.n else [found]
    spikes = len(shown) == 1 and np.diff(found.distinct).min(initial=top) >= top / 51
    layers: list[Layer] = []
    if spikes:
        width = 0.6 * np.diff(found.distinct).min(initial=top / 10) or 0.1
        layers.append(Bars("", found.distinct, found.multiplicities, "blue", width=width))
    else:
        edges = np.linspace(0, max(each.distinct[-1] for each in shown) or 1, _BINS + 1)
        # The nudge keeps a value that sits on an edge from falling either way by rounding.
        heights = [
            np.bincount(
                np.minimum(each.distinct / edges[1] + 1e-9, _BINS - 1).astype(int), each.multiplicities, _BINS
            )
            for each in shown
        ]
        centres, label = (edges[1:] + edges[:-1]) / 2, "after the edit" if len(shown) > 1 else ""
        layers.append(Bars(label, centres, heights[0], "blue", width=edges[1]))
        layers += [Points("before", centres[old > 0], old[old > 0], "orange", "ring") for old in heights[1:]]
    mean = float(found.distinct @ found.multiplicities) / count
    most = int(found.multiplicities.argmax())
    times = int(found.multiplicities[most])
    repeats = (
        f"{number(found.distinct[most], 4)} appears {times:,} times, and none more often"
        if times > 1
        else "none repeats"
    )
    these = (
        f"The {counted(count, 'eigenvalue')}"
        if whole
        else f"The lowest {count:,} of {found.graph.n:,} eigenvalues"
    )
    explanation = Explanation(
        "A bar for each distinct eigenvalue, as high as its multiplicity."
        if spikes
        else f"How many eigenvalues fall in each of {_BINS} equal intervals.",
        f"{matrix_name(found.normalized)}\nmean of those shown = {number(mean, 4)}",
        "Choose hypercube and raise k: the binomial counts become a bell. A long path piles up at both ends.",
    )
    chart = Chart(
        f"{'Density' if whole else 'Low end'} of the spectrum: {result.data.subject.name}",
        layers,
        Axis("eigenvalue"),
        Axis("multiplicity" if spikes else "eigenvalues", low=0, integer=True),
        cursor=spectra.eigenvalue(found, at)[0],
    )
    sentence = f"{these}, from 0 to {number(top, 4)}: {repeats}."
    return Picture([chart], sentence, readout(result, at), explanation)


def _sampled(found: Spectrum, count: int) -> tuple[Floats, Floats]:
    """Numbers and values of the first `count` eigenvalues, thinned if they are very many."""
    places = thinned(min(count, held(found)))
    return places + 1.0, found.distinct[np.searchsorted(np.cumsum(found.multiplicities), places, "right")]
