"""Draw the sweep that cuts the graph in two along its sorted Fiedler vector.

These views show the same sweep whatever K is. It leaves out components that are too small for a cluster.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.phrases import counted
from graphs.clustering.cheeger import CheegerBounds, exceeds
from graphs.clustering.cuts import SweepCut
from tui.charts.geometry import thinned
from tui.charts.model import Axis, Chart, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture
from tui.formatting import number
from tui.labs.cluster.display import CONDUCTANCE_FORMULA
from tui.labs.cluster.notes import may_keep_one_component
from tui.labs.cluster.run import ClusterResult
from tui.labs.graph.drawing import MAX_POINTS, is_drawable, network_layer

CutIndex = int  # a position among the sweep's cuts; cut i has i + 1 vertices on its low side

_LOW_SIDE = "vertices on the low side"
_NO_SIDE = 2  # the group of the tiny components, which the sweep leaves out


def sweep_cursor(result: ClusterResult) -> CursorAxis | None:
    """Return the cursor axis over the sweep's cuts, which starts at the best; None if there is no sweep."""
    sweep = _sweep(result)
    if sweep is None:
        return None
    return CursorAxis(_LOW_SIDE, range(1, len(sweep.order)), default_index=sweep.low_size - 1)


def draw_fiedler(result: ClusterResult, index: CutIndex, context: Context) -> Picture:
    """Draw the sorted Fiedler vector, in two colours for the sides of the best cut."""
    sweep = _sweep(result)
    if sweep is None:
        return _no_sweep(result)
    n = len(sweep.order)
    low = thinned(sweep.low_size, MAX_POINTS)
    high = sweep.low_size + thinned(n - sweep.low_size, MAX_POINTS)
    layers: list[Layer] = [
        Rule("", "y", 0),
        Points("low side", low + 1, sweep.scores[low], colour="blue"),
        Points("high side", high + 1, sweep.scores[high], colour="orange", glyph="ring"),
    ]
    score = "v₂(u)/√d(u)" if result.params.normalized else "v₂(u)"
    chart = Chart(
        f"Sorted Fiedler vector of {_swept_name(result)}",
        layers,
        x=Axis("vertices, sorted", integer=True),
        y=Axis(score),
        cursor=index + 1,
    )
    explanation = Explanation(
        what="The Fiedler vector is the eigenvector of the second eigenvalue: the smoothest way to give the "
        "vertices different numbers. Sorted, it puts well-joined vertices side by side, and a jump marks a "
        "bottleneck.",
        formula=f"sort the vertices by {score}, and cut after the first k\n"
        f"the least conductance is at k = {sweep.low_size}",
        suggestion="Choose barbell: two flat levels and one jump. Then ring, which has no jump.",
    )
    sentence = (
        f"The best cut in two along this order puts the lowest {sweep.low_size:,} of {n:,} vertices on one "
        "side."
    )
    if sweep.best_cuts > 1:
        sentence += f" It is the first of {sweep.best_cuts:,} that are equally good."
    return Picture([chart], sentence, _readout(result, sweep, index), explanation)


def draw_sweep(result: ClusterResult, index: CutIndex, context: Context) -> Picture:
    """Draw the conductance of each cut of the sweep, with Cheeger's bounds."""
    sweep = _sweep(result)
    if sweep is None:
        return _no_sweep(result)
    bounds = result.data.bisection().bounds
    cuts = np.union1d(thinned(len(sweep.conductances), MAX_POINTS), [sweep.low_size - 1])
    layers: list[Layer] = [
        Line("sweep", cuts + 1, sweep.conductances[cuts], colour="blue"),
        Points("best", [sweep.low_size], [sweep.conductance], colour="orange", glyph="mark"),
        Rule(f"ν₂/2 = {number(bounds.lower)}", "y", bounds.lower, colour="green"),
        Rule(f"√(2ν₂) = {number(bounds.upper)}", "y", bounds.upper, colour="purple"),
    ]
    # On a linear axis a good cut, its lower bound and 0 would share a row.
    y_axis = Axis("conductance", log=True)
    chart = Chart(
        f"Sweep cuts of {_swept_name(result)}",
        layers,
        x=Axis(_LOW_SIDE, integer=True),
        y=y_axis,
        cursor=index + 1,
    )
    explanation = Explanation(
        what="The conductance of each cut along the sorted Fiedler vector. By Cheeger's inequality no cut at "
        "all is below the lower line, and the normalized sweep's best is never above the upper. It need "
        "not be the best of all cuts.",
        formula=f"{CONDUCTANCE_FORMULA}\n"
        f"ν₂/2 ≤ best cut ≤ normalized sweep ≤ √(2ν₂), with ν₂ = {number(bounds.nu2)}",
        suggestion="Compare barbell, which is near the lower bound, with a long ring, which is far above it.",
    )
    return Picture([chart], _sweep_sentence(sweep, bounds), _readout(result, sweep, index), explanation)


def cut_chart(result: ClusterResult, index: CutIndex, context: Context) -> Chart | None:
    """Draw the graph with the cut under the cursor. Return None if the graph is too large or has no sweep."""
    sweep, loaded = _sweep(result), result.data.loaded
    if sweep is None or not is_drawable(loaded.graph):
        return None
    swept = np.flatnonzero(result.data.bisection().trimmed.is_kept)[sweep.order]
    sides = np.full(loaded.graph.n, _NO_SIDE)
    sides[swept] = np.arange(len(swept)) > index
    layer = network_layer(loaded, result.params, context)
    cut = layer.edges[sides[layer.edges[:, 0]] != sides[layer.edges[:, 1]]]
    layer = replace(layer, label="side", groups=sides, marked=cut, marked_label="cut")
    return Chart(f"The cut at the cursor: {counted(len(cut), 'edge')}", [layer], square=True)


def _sweep(result: ClusterResult) -> SweepCut | None:
    """Return the sweep, or None if the graph has one vertex or several components that are not tiny."""
    return result.data.bisection().sweep if result.summary["vertices"] > 1 else None


def _swept_name(result: ClusterResult) -> str:
    name = result.data.loaded.name
    return f"{name}, main component" if result.data.bisection().trimmed.tiny_components else name


def _sweep_sentence(sweep: SweepCut, bounds: CheegerBounds) -> str:
    # A cut at either end parts one vertex from the rest, and has the greatest conductance there is, 1.
    # So the best is at an end only if all are equal.
    subject = (
        "Every cut of the sweep" if sweep.best_cuts == len(sweep.conductances) else "The sweep's best cut"
    )
    if exceeds(sweep.conductance, bounds.upper):
        position = (
            f"above Cheeger's upper bound {number(bounds.upper)}, which binds only the normalized Laplacian"
        )
    elif exceeds(sweep.conductance, bounds.lower):
        position = f"between Cheeger's bounds {number(bounds.lower)} and {number(bounds.upper)}"
    else:
        position = "which is Cheeger's lower bound, so no cut at all is better"
    return f"{subject} has conductance {number(sweep.conductance)}, {position}."


def _readout(result: ClusterResult, sweep: SweepCut, index: CutIndex) -> dict[str, Any]:
    return {
        "conductance": sweep.conductances[index],
        "cut after": f"{index + 1:,} of {len(sweep.order):,}",
        "vertex": result.data.bisection().trimmed.graph.labels[sweep.order[index]][:24],
        "entry": round(float(sweep.scores[index]), 12),
    }


def _no_sweep(result: ClusterResult) -> Picture:
    """Return a picture that says why the graph has no sweep."""
    if result.summary["vertices"] == 1:
        return Picture([], "One vertex cannot be cut in two.")
    reason = (
        f"No sweep is needed: {result.summary['components']:,} components can be parted with no edge cut."
    )
    if not may_keep_one_component(result.params, result.summary["edges"]):
        return Picture([], reason)
    return Picture([], f"{reason} The largest alone can be swept.", try_instead={"largest_component": True})
