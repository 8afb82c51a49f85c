"""A picture's panels as a PNG, SVG or PDF file, through matplotlib."""

import io
import math
import textwrap
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from engine.arrays import Floats
from tui.charts.axes import Scale, bar_ends, error_bars, error_ends, scales
from tui.charts.model import (
    COLOUR_CYCLE,
    Band,
    Bars,
    Chart,
    CurveSet,
    Heatmap,
    Layer,
    Line,
    Network,
    Numbers,
    Panel,
    Points,
    Region,
    Rule,
    TextPanel,
)
from tui.charts.palette import LIGHT
from tui.charts.shades import DEEPEST, shades
from tui.charts.tables import panel_rows
from tui.charts.text import plain_text
from tui.charts.thinning import thinned_curve
from tui.charts.ticks import round_ticks
from tui.formatting import printable

COLOURS = LIGHT.colours
MAX_VECTOR_MARKS = 3000  # more become one image, which keeps a vector file small
MAX_TEXT_LINES = 30
ROW_INCHES = 4.4  # the height of a row of panels
# Without parse_math, a name such as $x^$ would be read as a formula.
_SETTINGS: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.hashsalt": "eigenlab",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_MARKERS = {"dot": "o", "ring": "o", "cross": "x", "mark": "D"}
_SHADES = LinearSegmentedColormap.from_list(
    "", [COLOURS[f"shade{shade}"] if shade else "#eeeeee" for shade in range(-DEEPEST, DEEPEST + 1)]
)


def figure_file(
    panels: Sequence[Panel], kind: str, caption: str = "", *, row_inches: float = ROW_INCHES
) -> bytes:
    """The content of a file that shows the panels. `kind` is "png", "svg" or "pdf"."""
    across = 1 if len(panels) == 1 or any(isinstance(panel, TextPanel) for panel in panels) else 2
    down = math.ceil(len(panels) / across)
    out = io.BytesIO()
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in a script that the font lacks
        figure = Figure(
            figsize=(8 + 3 * (across - 1), 0.6 + row_inches * down), dpi=150, layout="constrained"
        )
        for index, panel in enumerate(panels, 1):
            axes = figure.add_subplot(down, across, index)
            if isinstance(panel, TextPanel):
                _text(axes, panel)
            else:
                _chart(axes, panel, legend_columns=5 if across == 1 else 3, inches=row_inches)
        if caption:
            figure.supxlabel(textwrap.fill(printable(caption), 110), fontsize=9)
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        figure.savefig(out, format=kind, metadata=undated)
    return out.getvalue()


def _text(axes: Axes, panel: TextPanel) -> None:
    lines = [plain_text(row) for row in panel_rows(panel, 110, most=24)]
    if len(lines) > MAX_TEXT_LINES:
        lines = [*lines[:MAX_TEXT_LINES], "…"]
    axes.text(0, 1, "\n".join(lines), family="monospace", size=8, va="top")
    axes.set_axis_off()


def _chart(axes: Axes, chart: Chart, legend_columns: int, inches: float) -> None:
    axes.set_title(printable(chart.title), loc="left", fontweight="bold", fontsize=11)
    match chart.frameless_layer:
        case Network() as network:
            keys = _network(axes, network)
        case Heatmap() as heatmap:
            keys = _heatmap(axes, heatmap)
        case _:
            keys = _plot(axes, chart)
    keys.pop("", None)
    if keys:
        labels = [" " + printable(label) for label in keys]  # matplotlib hides one that starts with _
        below = (0.5, -0.15 * ROW_INCHES / inches if chart.frameless_layer is None else -0.02)
        axes.legend(
            keys.values(),
            labels,
            loc="upper center",
            bbox_to_anchor=below,
            ncols=legend_columns,
            frameon=False,
        )


def _plot(axes: Axes, chart: Chart) -> dict[str, Any]:
    """Draw the layers, and return what stands for each label in the legend."""
    # The ranges are the terminal's too: all is drawn in fractions of them, under our own ticks.
    x, y = scales(chart)
    keys: dict[str, Any] = {}
    for layer in chart.layers:
        keys.setdefault(layer.label, _layer(axes, layer, x, y))
    if chart.cursor is not None:
        axes.axvline(_along(x, [chart.cursor])[0], color=COLOURS["cursor"], linewidth=0.8, zorder=0)
    for scale, axis in ((x, axes.xaxis), (y, axes.yaxis)):
        ticks = round_ticks(scale, 9)
        axis.set_ticks(_along(scale, list(ticks)), [printable(text) for text in ticks.values()])
        axis.set_label_text(printable(scale.axis.label))
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02), axisbelow=True)
    if chart.square:
        axes.set_aspect(y.span / x.span)
    axes.grid(color="#eeeeee")
    return keys


def _along(scale: Scale, values: Numbers) -> Floats:
    return np.clip(scale.fraction(values), -1e4, 1e4)


def _layer(axes: Axes, layer: Layer, x: Scale, y: Scale) -> Any:
    """Draw the layer, and return what stands for it in the legend."""
    assert not isinstance(layer, Network | Heatmap)
    colour = COLOURS[layer.colour]
    match layer:
        case Line():
            if layer.error is not None:
                at, low, high = error_bars(layer)
                axes.vlines(_along(x, at), _along(y, low), _along(y, high), colors=colour, linewidth=0.8)
            across, up = thinned_curve(_along(x, layer.x), _along(y, layer.y), resolution=1 / 4000)
            return axes.plot(
                across,
                up,
                color=colour,
                linestyle="--" if layer.style == "dashed" else "-",
                linewidth={"bold": 2.6, "faint": 0.8}.get(layer.style, 1.4),
                alpha=0.45 if layer.style == "faint" else 1,
                zorder={"bold": 2.2, "faint": 1.8}.get(layer.style, 2),
                marker="o" if len(up) == 1 else "",
            )[0]
        case CurveSet():
            curves = np.stack(np.broadcast_arrays(_along(x, layer.x), _along(y, layer.y)), axis=-1)
            alpha = 0.2 if len(curves) > 40 else 0.4
            return axes.add_collection(
                LineCollection(list(curves), colors=colour, alpha=alpha, linewidths=0.7)
            )
        case Region():
            corners = _along(x, layer.x), _along(y, layer.y)
            return axes.fill(*corners, facecolor=(colour, 0.15), edgecolor=colour, linewidth=1.2)[0]
        case Band():
            ends = _along(y, layer.low), _along(y, layer.high)
            return axes.fill_between(_along(x, layer.x), *ends, color=colour, alpha=0.15, linewidth=0)
        case Points():
            across = _along(x, layer.x)
            if layer.error is not None and layer.horizontal:
                low, high = (_along(x, end) for end in error_ends(layer))
                axes.hlines(_along(y, layer.y), low, high, colors=colour, linewidth=1.2)
            elif layer.error is not None:
                low, high = (_along(y, end) for end in error_ends(layer))
                axes.vlines(across, low, high, colors=colour, linewidth=0.8)
            return axes.plot(
                across,
                _along(y, layer.y),
                _MARKERS[layer.glyph],
                color=colour,
                markersize=8 if layer.glyph == "mark" else 4.5 if len(across) <= 200 else 2.5,
                markerfacecolor="none" if layer.glyph == "ring" else colour,
                rasterized=len(across) > MAX_VECTOR_MARKS,
                zorder=2.3 if layer.glyph == "mark" else 2,
            )[0]
        case Bars():
            beside, along = (y, x) if layer.horizontal else (x, y)
            left, right = (_along(beside, np.asarray(layer.at) + half * layer.width) for half in (-0.5, 0.5))
            start, end = (_along(along, ends) for ends in bar_ends(layer))
            start = np.nan_to_num(start, nan=-1)  # a bar from 0 starts below a log axis
            bars = axes.barh if layer.horizontal else axes.bar
            return bars(left, end - start, right - left, start, align="edge", color=colour)
        case Rule():
            line, scale = (axes.axvline, x) if layer.axis == "x" else (axes.axhline, y)
            return line(_along(scale, [layer.value])[0], color=colour, linestyle=":", linewidth=1.3)


def _heatmap(axes: Axes, heatmap: Heatmap) -> dict[str, Any]:
    _, scale = shades(heatmap.values)
    image = axes.imshow(heatmap.values, cmap=_SHADES, vmin=-scale, vmax=scale, interpolation="nearest")
    axes.figure.colorbar(image, ax=axes, label=printable(heatmap.label), shrink=0.7)
    axes.set_axis_off()
    return {}


def _network(axes: Axes, network: Network) -> dict[str, Any]:
    """Draw the graph, and return what stands for each label in the legend."""
    axes.set_axis_off()
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.06)
    places = np.nan_to_num(network.positions)
    width = min(1.0, 12 / math.sqrt(len(network.edges) + 1))
    edges = LineCollection(places[network.edges], colors="#a0a0a0", linewidths=width)
    edges.set_rasterized(len(network.edges) > MAX_VECTOR_MARKS)
    axes.add_collection(edges)
    keys = {}
    if len(network.marked):
        marked = LineCollection(places[network.marked], colors=COLOURS["red"], linewidths=1.5 * width)
        keys[network.marked_label] = axes.add_collection(marked)
    if network.labelled and len(places) <= 120:
        size = 9 if len(places) <= 40 else 5
        for name, place in zip(network.names, places, strict=False):
            axes.annotate(printable(name)[:24], tuple(place), (5, 5), textcoords="offset points", size=size)
    return keys | _vertices(axes, network, places)


def _vertices(axes: Axes, network: Network, places: Floats) -> dict[str, Any]:
    x, y = places.T
    is_crowded = len(places) > MAX_VECTOR_MARKS
    size = min(max(5000 / max(len(places), 1), 3), 110)
    common: dict[str, Any] = {"s": size, "zorder": 2, "rasterized": is_crowded}
    keys = {}
    if network.groups is not None:
        for group in np.unique(network.groups)[:200].tolist():
            members = network.groups == group
            colour = COLOURS[COLOUR_CYCLE[group % len(COLOUR_CYCLE)]]
            dots = axes.scatter(x[members], y[members], c=colour, marker="o^sDv<>P*"[group % 9], **common)
            if group < 15:
                keys[f"{network.label} {group + 1}"] = dots
    elif network.values is not None:
        if (is_missing := np.isnan(network.values)).any():
            keys["none"] = axes.scatter(x[is_missing], y[is_missing], c="#a0a0a0", marker="x", s=size / 3)
        _, scale = shades(network.values - network.centre, network.scale)
        common |= {"vmin": network.centre - scale, "vmax": network.centre + scale}
        common |= {"cmap": _SHADES, "linewidths": 0 if is_crowded else 0.3}
        dots = axes.scatter(x, y, c=network.values, edgecolors="#585858", **common)
        axes.figure.colorbar(dots, ax=axes, label=printable(network.label), shrink=0.7)
    else:
        axes.scatter(x, y, c=COLOURS["blue"], **common)
    return keys
