"""Draw a picture's panels with matplotlib, as a Figure or as a PNG, SVG or PDF file."""

import contextlib
import io
import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke

from engine.arrays import Bools, Floats
from tui.charts.axes import Scale, bar_ends, error_bars, error_ends, round_ticks, scales
from tui.charts.curve_labels import BLOCKED, nameable_labels, place_labels
from tui.charts.geometry import clipped, points_along, segments_of, thinned_curve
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
from tui.charts.palette import DEEPEST, LIGHT, shades
from tui.charts.tables import side_by_side
from tui.charts.text import cell_width, plain_text
from tui.formatting import printable

COLOURS = LIGHT.colours
MAX_VECTOR_MARKS = 3000  # more become one image, which keeps a vector file small
MAX_TEXT_LINES = 48
TEXT_COLUMNS = 110
MAX_TEXT_POINTS = 12
ROW_INCHES = 4.4  # the height of a row of panels
ROWS_PER_INCH = 6.5  # of names on a chart
COLUMNS_PER_INCH = 12
_MARGIN = 0.03  # around an axis's range, as a share of it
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
    """Return the content of a "png", "svg" or "pdf" file (`kind`) that shows the panels above a caption.

    `row_inches` is the height of each row of panels.
    """
    out = io.BytesIO()
    with figure_settings():
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        figure_of(panels, caption, row_inches=row_inches).savefig(out, format=kind, metadata=undated)
    return out.getvalue()


@contextlib.contextmanager
def figure_settings() -> Iterator[None]:
    """Set matplotlib up for building and saving our figures."""
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in a script that the font lacks
        yield


def figure_of(
    panels: Sequence[Panel], caption: str = "", *, row_inches: float = ROW_INCHES, kind: type[Figure] = Figure
) -> Figure:
    """Build a figure of the panels above a caption, with each row of panels `row_inches` high.

    `kind` is the class to instantiate: Figure or a subclass.
    """
    across, down = _grid_shape(panels)
    with figure_settings():
        text_share = _text_share(panels, row_inches)
        height = row_inches * (down - 1 + text_share)
        size = (8 + 3 * (across - 1), 0.6 + height)
        figure = kind(figsize=size, dpi=150, layout="constrained")
        draw_panels(figure, panels, size[0], height, text_share)
        if caption:
            figure.supxlabel(textwrap.fill(printable(caption), 110 + 30 * (across - 1)), fontsize=9)
    return figure


def draw_panels(
    figure: Figure, panels: Sequence[Panel], width: float, height: float, last_row: float = 1.0
) -> None:
    """Draw the panels in a grid that fills `figure`, whose room for them is given in inches.

    `last_row` is the height of the last row, as a share of each other row's.
    """
    across, down = _grid_shape(panels)
    row_inches = height / (down - 1 + last_row)
    charts = [panel for panel in panels if isinstance(panel, Chart)]
    texts = [panel for panel in panels if isinstance(panel, TextPanel)]
    grid = figure.add_gridspec(down, across, height_ratios=[1] * (down - 1) + [last_row])
    for index, chart in enumerate(charts):
        _draw_chart(figure.add_subplot(grid[index]), chart, width / across, row_inches)
    if texts:
        _draw_text(figure.add_subplot(grid[-1, :]), texts, width, row_inches * last_row)


def _text_share(panels: Sequence[Panel], row_inches: float) -> float:
    """Return the share of a row's height that the panels' text needs, or 1 if the last row has charts."""
    lines = len(side_by_side([panel for panel in panels if isinstance(panel, TextPanel)], TEXT_COLUMNS))
    return min((lines + 1) * 1.3 * MAX_TEXT_POINTS / 72 / row_inches, 1) if lines else 1


def _grid_shape(panels: Sequence[Panel]) -> tuple[int, int]:
    """Return how many panels stand side by side, and in how many rows. All text shares the last row."""
    charts = sum(isinstance(panel, Chart) for panel in panels)
    across = max(charts, 1) if charts <= 3 else 2
    return across, math.ceil(charts / across) + (charts < len(panels))


def _draw_text(axes: Axes, panels: Sequence[TextPanel], width: float, height: float) -> None:
    """Write the panels in the largest font that fits `width` × `height` inches."""
    lines = [plain_text(row).rstrip() for row in side_by_side(panels, TEXT_COLUMNS)]
    if len(lines) > MAX_TEXT_LINES:
        lines = [*lines[:MAX_TEXT_LINES], "…"]
    # A character is 0.6 of the type's size wide, and a line 1.2 of it high. The rest is margin.
    longest = max(map(cell_width, lines), default=1)
    size = min(
        72 * width / (0.64 * max(longest, 1)), 72 * height / (1.3 * max(len(lines), 1)), MAX_TEXT_POINTS
    )
    axes.text(0, 1, "\n".join(lines), family="monospace", size=size, va="top", in_layout=False)
    axes.set_axis_off()


def _draw_chart(axes: Axes, chart: Chart, width: float, height: float) -> None:
    """Draw a chart with its title and legend, on axes of about `width` × `height` inches."""
    axes.set_title(
        textwrap.fill(printable(chart.title), int(10 * width)), loc="left", fontweight="bold", fontsize=11
    )
    match chart.frameless_layer:
        case Network() as network:
            handles = _draw_network(axes, network)
        case Heatmap() as heatmap:
            handles = _draw_heatmap(axes, heatmap)
        case _:
            handles = _draw_plot(axes, chart)
            for label in _name_curves(axes, chart, width, height):
                del handles[label]
    handles.pop("", None)
    if handles:
        labels = [" " + printable(label) for label in handles]  # matplotlib hides one that starts with _
        below = (0.5, -0.15 * ROW_INCHES / height if chart.frameless_layer is None else -0.02)
        axes.legend(
            handles.values(),
            labels,
            loc="upper center",
            bbox_to_anchor=below,
            ncols=5 if width > 7 else 3,
            frameon=False,
        )


def _draw_plot(axes: Axes, chart: Chart) -> dict[str, Any]:
    """Draw the layers, the cursor and the ticks, and return the legend handle of each label."""
    # The ranges and ticks are the terminal's too. The units are the data's, so that a caller can add to it.
    x, y = scales(chart)
    if x.axis.log:
        axes.set_xscale("log", base=x.axis.base)
    if y.axis.log:
        axes.set_yscale("log", base=y.axis.base)
    ends = np.array([-_MARGIN, 1 + _MARGIN])
    axes.set(xlim=tuple(x.value(ends)), ylim=tuple(y.value(ends)), axisbelow=True)
    handles: dict[str, Any] = {}
    for layer in chart.layers:
        handles.setdefault(layer.label, _draw_layer(axes, layer, x, y))
    if chart.cursor is not None:
        axes.axvline(_drawable(x, [chart.cursor])[0], color=COLOURS["cursor"], linewidth=0.8, zorder=0)
    for scale, axis in ((x, axes.xaxis), (y, axes.yaxis)):
        ticks = round_ticks(scale, 9)
        axis.set_ticks(_drawable(scale, list(ticks)), [printable(text) for text in ticks.values()])
        axis.set_label_text(printable(scale.axis.label))
    axes.minorticks_off()
    if chart.square:
        axes.set_aspect("equal")
    axes.grid(color="#eeeeee")
    return handles


def _name_curves(axes: Axes, chart: Chart, width: float, height: float) -> list[str]:
    """Write the labels that have room beside their curves, and return those labels. Sizes are in inches."""
    labels = nameable_labels(chart.layers)
    if not labels or chart.square or any(isinstance(layer, Bars) for layer in chart.layers):
        return []
    x, y = scales(chart)
    # Each cell has room for one character.
    rows, columns = max(int(ROWS_PER_INCH * (height - 1)), 2), max(int(COLUMNS_PER_INCH * (width - 1)), 2)

    def cells_of(layer: Line | Points) -> Bools:
        across, up = columns * _fraction(x, layer.x), rows * _fraction(y, layer.y)
        if isinstance(layer, Line):
            across, up = points_along(clipped(segments_of(across, up), columns, rows), spacing=0.5)
        return np.histogram2d(up, across, (np.arange(rows + 1), np.arange(columns + 1)))[0] > 0

    cost = np.zeros((rows, columns), np.intp)
    curves = {label: np.zeros(cost.shape, bool) for label in labels}
    for layer in chart.layers:
        if isinstance(layer, Line | Points):
            cells = cells_of(layer)
            cost += cells * (1 if isinstance(layer, Line) and layer.style == "faint" else BLOCKED)
            if isinstance(layer, Line) and layer.label in curves:
                curves[layer.label] |= cells
    colours = {layer.label: layer.colour for layer in chart.layers if isinstance(layer, Line)}
    positions = place_labels(curves, cost)
    for label, (row, column) in positions.items():
        middle = x.value((column + cell_width(label) / 2) / columns), y.value((row + 0.5) / rows)
        axes.text(
            *middle,
            printable(label),
            color=COLOURS[colours[label]],
            ha="center",
            va="center",
            size=10,
            path_effects=[withStroke(linewidth=3, foreground="white")],
        )
    return list(positions)


def _drawable(scale: Scale, values: Numbers) -> Floats:
    """Return the values with very distant ones moved closer, and NaN for any that the axis cannot show."""
    return scale.value(_fraction(scale, values))


def _fraction(scale: Scale, values: Numbers) -> Floats:
    """Return how far along the axis each value is, but no further out than the renderer can draw."""
    return np.clip(scale.fraction(values), -1e4, 1e4)


def _draw_layer(axes: Axes, layer: Layer, x: Scale, y: Scale) -> Any:
    """Draw the layer, and return its legend handle."""
    assert not isinstance(layer, Network | Heatmap)
    colour = COLOURS[layer.colour]
    match layer:
        case Line():
            if layer.error is not None:
                at, low, high = error_bars(layer)
                axes.vlines(
                    _drawable(x, at), _drawable(y, low), _drawable(y, high), colors=colour, linewidth=0.8
                )
            across, up = thinned_curve(_fraction(x, layer.x), _drawable(y, layer.y), resolution=1 / 4000)
            return axes.plot(
                x.value(across),
                up,
                color=colour,
                linestyle="--" if layer.style == "dashed" else "-",
                linewidth={"bold": 2.6, "faint": 0.8}.get(layer.style, 1.4),
                alpha=0.45 if layer.style == "faint" else 1,
                zorder={"bold": 2.2, "faint": 1.8}.get(layer.style, 2),
                marker="o" if len(up) == 1 else "",
            )[0]
        case CurveSet():
            curves = np.stack(np.broadcast_arrays(_drawable(x, layer.x), _drawable(y, layer.y)), axis=-1)
            alpha = 0.2 if len(curves) > 40 else 0.4
            return axes.add_collection(
                LineCollection(list(curves), colors=colour, alpha=alpha, linewidths=0.7)
            )
        case Region():
            corners = _drawable(x, layer.x), _drawable(y, layer.y)
            return axes.fill(*corners, facecolor=(colour, 0.15), edgecolor=colour, linewidth=1.2)[0]
        case Band():
            ends = _drawable(y, layer.low), _drawable(y, layer.high)
            return axes.fill_between(_drawable(x, layer.x), *ends, color=colour, alpha=0.15, linewidth=0)
        case Points():
            across = _drawable(x, layer.x)
            if layer.error is not None and layer.horizontal:
                low, high = (_drawable(x, end) for end in error_ends(layer))
                axes.hlines(_drawable(y, layer.y), low, high, colors=colour, linewidth=1.2)
            elif layer.error is not None:
                low, high = (_drawable(y, end) for end in error_ends(layer))
                axes.vlines(across, low, high, colors=colour, linewidth=0.8)
            return axes.plot(
                across,
                _drawable(y, layer.y),
                _MARKERS[layer.glyph],
                color=colour,
                markersize=_marker_size(layer),
                markerfacecolor="none" if layer.glyph == "ring" else colour,
                rasterized=len(across) > MAX_VECTOR_MARKS,
                zorder=2.3 if layer.glyph == "mark" else 2,
            )[0]
        case Bars():
            beside, along = (y, x) if layer.horizontal else (x, y)
            left, right = (
                _drawable(beside, np.asarray(layer.at) + half * layer.width) for half in (-0.5, 0.5)
            )
            start, end = (_drawable(along, ends) for ends in bar_ends(layer))
            # A bar from 0 starts below a log axis.
            start = np.nan_to_num(start, nan=along.value(-2 * _MARGIN))
            end = np.where(end == start, np.nan, end)  # a PDF viewer would show a hairline
            bars = axes.barh if layer.horizontal else axes.bar
            return bars(left, end - start, right - left, start, align="edge", color=colour)
        case Rule():
            line, scale = (axes.axvline, x) if layer.axis == "x" else (axes.axhline, y)
            return line(_drawable(scale, [layer.value])[0], color=colour, linestyle=":", linewidth=1.3)


def _marker_size(points: Points) -> float:
    if points.glyph == "mark" or (points.glyph == "cross" and len(points.x) <= 40):
        return 8
    if points.glyph == "ring" and len(points.x) <= 40:
        return 9  # so that a dot at the same position lies inside it
    return 4.5 if len(points.x) <= 200 else 2.5


def _draw_heatmap(axes: Axes, heatmap: Heatmap) -> dict[str, Any]:
    """Draw the matrix and its colour bar, and return its legend handles, of which there are none."""
    _, scale = shades(heatmap.values)
    image = axes.imshow(heatmap.values, cmap=_SHADES, vmin=-scale, vmax=scale, interpolation="nearest")
    axes.figure.colorbar(image, ax=axes, label=printable(heatmap.label), shrink=0.7)
    axes.set_axis_off()
    return {}


def _draw_network(axes: Axes, network: Network) -> dict[str, Any]:
    """Draw the graph, and return the legend handle of each label."""
    axes.set_axis_off()
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.06)
    positions = np.nan_to_num(network.positions)
    width = min(1.0, 12 / math.sqrt(len(network.edges) + 1))
    edges = LineCollection(positions[network.edges], colors="#a0a0a0", linewidths=width)
    edges.set_rasterized(len(network.edges) > MAX_VECTOR_MARKS)
    axes.add_collection(edges)
    handles = {}
    if len(network.marked):
        marked = LineCollection(positions[network.marked], colors=COLOURS["red"], linewidths=1.5 * width)
        handles[network.marked_label] = axes.add_collection(marked)
    if network.labelled and len(positions) <= 120:
        size = 9 if len(positions) <= 40 else 5
        for name, position in zip(network.names, positions, strict=False):
            axes.annotate(
                printable(name)[:24], tuple(position), (5, 5), textcoords="offset points", size=size
            )
    return handles | _draw_vertices(axes, network, positions)


def _draw_vertices(axes: Axes, network: Network, positions: Floats) -> dict[str, Any]:
    """Draw the vertices at the (vertices, 2) `positions`, and return the legend handle of each label."""
    x, y = positions.T
    is_crowded = len(positions) > MAX_VECTOR_MARKS
    size = min(max(5000 / max(len(positions), 1), 3), 110)
    common: dict[str, Any] = {"s": size, "zorder": 2, "rasterized": is_crowded}
    handles = {}
    if network.groups is not None:
        for group in np.unique(network.groups)[:200].tolist():
            members = network.groups == group
            colour = COLOURS[COLOUR_CYCLE[group % len(COLOUR_CYCLE)]]
            dots = axes.scatter(x[members], y[members], c=colour, marker="o^sDv<>P*"[group % 9], **common)
            if group < 15:
                handles[f"{network.label} {group + 1}"] = dots
    elif network.values is not None:
        if (is_missing := np.isnan(network.values)).any():
            handles["none"] = axes.scatter(x[is_missing], y[is_missing], c="#a0a0a0", marker="x", s=size / 3)
        _, scale = shades(network.values - network.centre, network.scale)
        common |= {"vmin": network.centre - scale, "vmax": network.centre + scale}
        common |= {"cmap": _SHADES, "linewidths": 0 if is_crowded else 0.3}
        dots = axes.scatter(x, y, c=network.values, edgecolors="#585858", **common)
        axes.figure.colorbar(dots, ax=axes, label=printable(network.label), shrink=0.7)
    else:
        axes.scatter(x, y, c=COLOURS["blue"], **common)
    return handles
