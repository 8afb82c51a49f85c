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

from tui.charts import raster
from tui.charts.axes import Scale, bar_ends, error_ends, scales
from tui.charts.model import (
    COLOUR_CYCLE,
    Bars,
    Chart,
    CurveSet,
    Layer,
    Line,
    Network,
    Numbers,
    Panel,
    Points,
    Rule,
    TextPanel,
)
from tui.charts.network import DEPTHS, depths
from tui.charts.palette import LIGHT
from tui.charts.sheet import sheet_rows
from tui.formatting import printable

COLOURS = LIGHT.colours
DENSE = 3000  # more marks than this become one image, which keeps a vector file small
# Without parse_math, a name such as $x^$ would be read as a formula.
_SETTINGS: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.hashsalt": "eigenlab",
    "axes.spines.top": False,
    "axes.spines.right": False,
}
_MARKERS = {"dot": "o", "ring": "o", "cross": "x", "mark": "D"}


def figure_file(panels: Sequence[Panel], kind: str, caption: str = "") -> bytes:
    across = 1 if len(panels) == 1 or any(isinstance(panel, TextPanel) for panel in panels) else 2
    down = math.ceil(len(panels) / across)
    out = io.BytesIO()
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in a script that the font lacks
        figure = Figure(figsize=(8 + 3 * (across - 1), 0.6 + 4.4 * down), dpi=150, layout="constrained")
        for index, panel in enumerate(panels, 1):
            axes = figure.add_subplot(down, across, index)
            if isinstance(panel, TextPanel):
                _sheet(axes, panel)
            else:
                _chart(axes, panel, columns=5 if across == 1 else 3)
        if caption:
            figure.supxlabel(textwrap.fill(printable(caption), 110), fontsize=9)
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        figure.savefig(out, format=kind, metadata=undated)
    return out.getvalue()


def _sheet(axes: Axes, sheet: TextPanel) -> None:
    lines = ["".join(text for text, _ in row) for row in sheet_rows(sheet, 110, most=24)]
    axes.text(0, 1, "\n".join(lines[:30] + ["…"] * (len(lines) > 30)), family="monospace", size=8, va="top")
    axes.set_axis_off()


def _chart(axes: Axes, chart: Chart, columns: int) -> None:
    axes.set_title(printable(chart.title), loc="left", fontweight="bold", fontsize=11)
    keys: dict[str, Any] = {}
    if network := next((layer for layer in chart.layers if isinstance(layer, Network)), None):
        keys = _network(axes, network)
    else:
        # The same scales as in the terminal: all is drawn in fractions of the axes, under round ticks.
        x, y = scales(chart)
        for layer in chart.layers:
            keys.setdefault(layer.label, _layer(axes, layer, x, y))
        if chart.cursor is not None:
            axes.axvline(_along(x, [chart.cursor])[0], color=COLOURS["cursor"], linewidth=0.8, zorder=0)
        for scale, axis, limit in ((x, axes.xaxis, axes.set_xlim), (y, axes.yaxis, axes.set_ylim)):
            ticks = scale.ticks(9)
            axis.set_ticks(_along(scale, list(ticks)), [printable(text) for text in ticks.values()])
            axis.set_label_text(printable(scale.axis.label))
            limit(-0.02, 1.02)
        if chart.square:
            axes.set_aspect((y.high - y.low) / (x.high - x.low))
        axes.grid(color="#eeeeee")
        axes.set_axisbelow(True)
    keys.pop("", None)
    if keys:
        # The space keeps a label that starts with _, which matplotlib would hide.
        labels, below = [" " + printable(label) for label in keys], (0.5, -0.02 if network else -0.15)
        axes.legend(
            keys.values(), labels, loc="upper center", bbox_to_anchor=below, ncols=columns, frameon=False
        )


def _along(scale: Scale, values: Numbers) -> Any:
    return np.clip(scale.fraction(values), -1e4, 1e4)


def _layer(axes: Axes, layer: Layer, x: Scale, y: Scale) -> Any:
    """Draw the layer, and return what stands for it in the legend."""
    assert not isinstance(layer, Network)
    colour = COLOURS[layer.colour]
    match layer:
        case Line():
            across, up = (
                part / 2000 for part in raster.thinned(2000 * _along(x, layer.x), 2000 * _along(y, layer.y))
            )
            style, width = "--" if layer.style == "dashed" else "-", 2.6 if layer.style == "bold" else 1.4
            return axes.plot(across, up, style, color=colour, linewidth=width, marker="o" * (len(up) == 1))[0]
        case CurveSet():
            curves = np.stack(np.broadcast_arrays(_along(x, layer.x), _along(y, layer.y)), axis=-1)
            alpha = 0.2 if len(curves) > 40 else 0.4
            return axes.add_collection(
                LineCollection(list(curves), colors=colour, alpha=alpha, linewidths=0.7)
            )
        case Points():
            across, count = _along(x, layer.x), len(layer.x)
            if layer.error is not None:
                low, high = (_along(y, end) for end in error_ends(layer))
                axes.vlines(across, low, high, colors=colour, linewidth=0.8)
            size = 8 if layer.glyph == "mark" else 4.5 if count <= 200 else 2.5
            face = "none" if layer.glyph == "ring" else colour
            marker = _MARKERS[layer.glyph]
            return axes.plot(
                across, _along(y, layer.y), marker, c=colour, ms=size, mfc=face, rasterized=count > DENSE
            )[0]
        case Bars():
            beside, along = (y, x) if layer.horizontal else (x, y)
            left, right = (_along(beside, np.asarray(layer.at) + half * layer.width) for half in (-0.5, 0.5))
            start, end = (_along(along, ends) for ends in bar_ends(layer))
            start = np.nan_to_num(start, nan=-1)
            bars = axes.barh if layer.horizontal else axes.bar
            return bars(left, end - start, right - left, start, align="edge", color=colour)
        case Rule():
            line, scale = (axes.axvline, x) if layer.axis == "x" else (axes.axhline, y)
            return line(_along(scale, [layer.value])[0], color=colour, linestyle=":", linewidth=1.3)


def _network(axes: Axes, network: Network) -> dict[str, Any]:
    axes.set_axis_off()
    axes.set_aspect("equal", adjustable="datalim")
    places, keys = np.nan_to_num(network.positions), {}
    x, y = places.T
    count, edges = len(places), len(network.edges)
    width = min(1.0, 12 / math.sqrt(edges + 1))
    axes.add_collection(
        LineCollection(places[network.edges], colors="#a0a0a0", lw=width, rasterized=edges > DENSE)
    )
    if len(network.marked):
        marked = LineCollection(places[network.marked], colors=COLOURS["red"], lw=1.5 * width)
        keys[network.marked_label] = axes.add_collection(marked)
    look: dict[str, Any] = {
        "s": min(max(5000 / max(count, 1), 3), 110),
        "zorder": 2,
        "rasterized": count > DENSE,
    }
    if network.groups is not None:
        for group in np.unique(network.groups)[:200].tolist():
            members = network.groups == group
            dots = axes.scatter(
                x[members],
                y[members],
                c=COLOURS[COLOUR_CYCLE[group % len(COLOUR_CYCLE)]],
                marker="o^sDv<>P*"[group % 9],
                **look,
            )
            keys[f"{network.label} {group + 1}" if group < 15 else ""] = dots
    elif network.values is not None:
        _, scale = depths(network)
        shades = [COLOURS[f"shade{depth}"] if depth else "#eeeeee" for depth in range(-DEPTHS, DEPTHS + 1)]
        look |= {"cmap": LinearSegmentedColormap.from_list("", shades), "vmin": -scale, "vmax": scale}
        dots = axes.scatter(
            x, y, c=network.values, edgecolors="#585858", linewidths=0.3 * (count < DENSE), **look
        )
        axes.figure.colorbar(dots, ax=axes, label=printable(network.label), shrink=0.7)
    else:
        axes.scatter(x, y, c=COLOURS["blue"], **look)
    for name, place in zip(network.names if network.labelled and count <= 120 else (), places, strict=False):
        axes.annotate(
            printable(name)[:24],
            tuple(place),
            (5, 5),
            textcoords="offset points",
            size=9 if count <= 40 else 5,
        )
    axes.margins(0.06)
    return keys
