"""The views of a cut in two. They show the sweep that K = 2 takes, whatever K is."""

from typing import Any

import numpy as np

from graphs.cuts import Sweep, cheeger_bounds
from tui.charts.model import Axis, Chart, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture
from tui.formatting import number
from tui.labs.cluster.study import Clustered, second_normalized
from tui.labs.cluster.views import CONDUCTANCE
from tui.labs.graph.drawing import thinned


def track(result: Clustered) -> CursorAxis | None:
    halves = result.data.halves
    return (
        CursorAxis("vertices on the low side", range(1, len(halves.order)), halves.size - 1)
        if halves
        else None
    )


def fiedler(result: Clustered, at: int, context: Context) -> Picture:
    halves = result.data.halves
    if halves is None:
        return _absent(result)
    n, size = len(halves.order), halves.size
    layers: list[Layer] = [Rule("", "y", 0)]
    low, high = thinned(size), size + thinned(n - size)
    layers.append(Points("low side", low + 1, halves.scores[low], "blue"))
    layers.append(Points("high side", high + 1, halves.scores[high], "orange", "ring"))
    entry = "v₂(u)/√d(u)" if result.params.normalized else "v₂(u)"
    explanation = Explanation(
        "The Fiedler vector is the eigenvector of the second eigenvalue: the smoothest way to give the "
        "vertices different numbers. Sorted, it puts well-joined vertices side by side, and a jump marks a "
        "bottleneck.",
        f"sort the vertices by {entry}, and cut after the first k\nthe least conductance is at k = {size}",
        "Choose barbell: two flat levels and one jump. Then ring, which has no jump.",
    )
    axes = Axis("vertices, sorted", integer=True), Axis(entry)
    chart = Chart(f"Sorted Fiedler vector of {result.data.subject.name}", layers, *axes, cursor=at + 1)
    sentence = f"The best cut in two along this order puts the lowest {size:,} of {n:,} vertices on one side."
    return Picture([chart], sentence, _readout(result, halves, at), explanation)


def sweep(result: Clustered, at: int, context: Context) -> Picture:
    halves = result.data.halves
    if halves is None:
        return _absent(result)
    second = second_normalized(result.data.subject, result.data.found, context)
    lower, upper = cheeger_bounds(second)
    places = np.union1d(thinned(len(halves.conductances)), [halves.size - 1])
    layers: list[Layer] = [
        Rule("√(2ν₂)", "y", upper, "purple"),
        Rule("ν₂/2", "y", lower, "green"),
        Line("sweep", places + 1, halves.conductances[places], "blue", "bold"),
        Points("best", [halves.size], [halves.best], "orange", "mark"),
    ]
    top = max(upper, halves.conductances.max())
    steep = bool(top > 100 * lower)  # the bounds would merge with the axis
    rise = Axis("conductance", log=steep, low=lower / 2 if steep else 0, high=top * (2 if steep else 1.05))
    chart = Chart(
        f"Sweep cuts of {result.data.subject.name}",
        layers,
        Axis("vertices on the low side", integer=True),
        rise,
        at + 1,
    )
    sentence = f"The sweep's best cut has conductance {number(halves.best)}, "
    if halves.best <= upper * (1 + 1e-9):
        sentence += f"between Cheeger's bounds {number(lower)} and {number(upper)}."
    else:
        sentence += f"above Cheeger's upper bound {number(upper)}, which binds only the normalized Laplacian."
    explanation = Explanation(
        "The conductance of each cut along the sorted Fiedler vector. By Cheeger's inequality no cut at "
        "all is below the lower line, and the normalized sweep's best is never above the upper. It need "
        "not be the best of all cuts.",
        f"{CONDUCTANCE}\nν₂/2 ≤ best cut ≤ normalized sweep ≤ √(2ν₂), with ν₂ = {number(second)}",
        "Compare barbell, which is near the lower bound, with a long ring, which is far above it.",
    )
    return Picture([chart], sentence, _readout(result, halves, at), explanation)


def _readout(result: Clustered, halves: Sweep, at: int) -> dict[str, Any]:
    return {
        "conductance": halves.conductances[at],
        "cut after": f"{at + 1:,} of {len(halves.order):,}",
        "vertex": result.data.subject.graph.labels[halves.order[at]][:24],
        "entry": round(float(halves.scores[at]), 12),
    }


def _absent(result: Clustered) -> Picture:
    if result.summary["vertices"] == 1:
        return Picture([], "One vertex cannot be cut in two.")
    pieces = result.summary["components"]
    return Picture(
        [],
        f"No sweep is needed: {pieces:,} components can be parted with no edge cut. Try --largest-component.",
    )
