"""The views of the eigenvalues: in order, and as a density."""

from typing import Any

import numpy as np

from engine.arrays import Bools, Floats
from engine.phrases import counted
from graphs import spectra
from graphs.laplacian import Laplacian
from graphs.spectra import Spectrum, count_components, held
from tui.charts.model import Axis, Bars, Chart, Layer, Line, Points
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.graph.drawing import matrix_name, symbol, thinned
from tui.labs.spectrum.study import Found

_CHECKED = 300  # up to this many vertices, a solver is run beside the closed form
_APART = 150  # more eigenvalues than this run together on a chart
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
        return f"0 appears {pieces:,} times, once for each component, so {name} = 0."
    return f"0 appears once, so the graph is connected; {name} = {number(second, 4)} measures how firmly."


def in_order(result: Found, at: int, context: Context) -> Picture:
    study, p = result.data, result.params
    found, count = study.found, held(study.found)
    formula, layers = spectra.formula(found), list[Layer]()
    x, y = _sampled(found, count)
    if study.before:
        old = _sampled(study.before, held(study.before) if count == found.graph.n else count)
        layers.append(Points("before", *old, "grey", "ring" if len(old[0]) <= _APART else "dot"))
    checked, repeated = "", found.multiplicities > 1
    if not formula:
        dots = Points("after the edit" if study.before else "", x, y, "blue")
        bars = [Line("repeated", *_levels(found, repeated), "orange")] if repeated.any() else []
        layers += [*bars, dots] if count <= 16 else [dots, *bars]  # crowded dots would hide the bars
    elif p.graph == "path" or len(found.distinct) > _APART:
        layers.append(Line(formula, x, y, "orange"))
    else:
        layers.append(Line(formula, *_levels(found, slice(None)), "orange"))
    if formula and found.graph.n <= _CHECKED:
        matrix = Laplacian.of(found.graph, p.normalized)
        solved = context.cached(
            ("checked", study.subject.key, p.normalized), lambda: np.linalg.eigvalsh(matrix.dense())
        )[:count]
        layers.append(Points("solver", x, np.maximum(solved, 0), "blue"))
        checked = f"\nA dense solver differs from the formula by at most {number(abs(solved - y).max(), 1)}."
    layers.append(Points("", [at + 1], [spectra.eigenvalue(found, at)[0]], "red", "mark"))

    which = "Eigenvalues" if count == found.graph.n else f"Lowest {count:,} eigenvalues"
    axes = Axis("eigenvalue number", integer=True), Axis("eigenvalue", low=0)
    total = "the number of vertices with an edge" if p.normalized else "the total degree"
    explanation = Explanation(
        f"The eigenvalues of {matrix_name(p.normalized)}, smallest first. Equal values share a level "
        "bar, and their number is the multiplicity. 0 appears once per component, and a small second "
        "eigenvalue means that a few edges hold large parts together.",
        (f"eigenvalues: {formula}" if formula else "Lv = λv, with 0 = λ₁ ≤ λ₂ ≤ …")
        + f"\nAll {found.graph.n:,} of them sum to the trace, {total}.{checked}",
        "Choose ring and remove 1-2: the pairs split into a path's values. Or remove a barbell's bridge.",
    )
    chart = Chart(f"{which} of {study.subject.name}", layers, *axes, cursor=at + 1)
    sentence = verdict(result) if study.before else f"{verdict(result)} {_repeats(found)}".strip()
    return Picture([chart], sentence, readout(result, at), explanation)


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
    return Picture([chart], _extent(found), readout(result, at), explanation)


def _extent(found: Spectrum) -> str:
    count, n, most = held(found), found.graph.n, int(found.multiplicities.argmax())
    if count == 1:
        return "The lowest eigenvalue is 0, as in every graph."
    these = f"The {n:,} eigenvalues" if count == n else f"The lowest {count:,} of {n:,} eigenvalues"
    if len(found.distinct) == 1:
        return f"{these} are all 0."
    span, times = f"{these} run from 0 to {number(found.distinct[-1], 4)}", found.multiplicities[most]
    if times == 1:
        return f"{span}, and no two of them are equal."
    return (
        f"{span}. Among them {number(found.distinct[most], 4)} appears {times:,} times, and none more often."
    )


def _repeats(found: Spectrum) -> str:
    counts = found.multiplicities
    if len(counts) == 1:
        return ""
    if spectra.eigenvalue(found, held(found) - 1)[1].stop > held(found):
        return "The last value here has further copies."
    if counts[1:].max() == 1:
        return "No other value here repeats." if counts[0] > 1 else "No value here repeats."
    listed = ", ".join(map(str, counts[:20]))
    if len(listed) <= 40:
        return f"Multiplicities, from the left: {listed}."
    if np.sum(counts > 1) == 1:
        return f"One value repeats: {number(found.distinct[counts.argmax()], 4)}, {counts.max():,} times."
    return f"Repeated values: {np.sum(counts > 1):,} of {len(counts):,}, up to {counts.max():,} times."


def _levels(found: Spectrum, chosen: Bools | slice) -> tuple[Floats, Floats]:
    """A level bar across the copies of each chosen value, with a break before the next."""
    last, values = np.cumsum(found.multiplicities)[chosen], found.distinct[chosen]
    x, y = np.full((2, len(last), 3), np.nan)
    x[:, 0], x[:, 1] = last - found.multiplicities[chosen] + 0.75, last + 0.25
    y[:, :2] = values[:, None]
    return x.ravel(), y.ravel()


def _sampled(found: Spectrum, count: int) -> tuple[Floats, Floats]:
    """Numbers and values of the first `count` eigenvalues, thinned if they are very many."""
    places = thinned(min(count, held(found)))
    return (places + 1).astype(float), found.distinct[
        np.searchsorted(np.cumsum(found.multiplicities), places, "right")
    ]
