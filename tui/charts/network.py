"""A drawn graph, as terminal cells."""

import numpy as np

from engine.arrays import Floats, Ints
from tui.charts import raster
from tui.charts.canvas import Canvas, Row, TerminalStyle, cell_len, shorten
from tui.charts.glyphs import shape
from tui.charts.model import COLOUR_CYCLE, Chart, Network
from tui.charts.plot import heading
from tui.formatting import number, printable

DEPTHS = 3  # shades on each side of zero
_INK_SHARE = 0.3  # of the dots; past it edges only hide each other


def depths(network: Network) -> tuple[Ints, float]:
    """Each value's shade from −DEPTHS to DEPTHS, 0 only for zero, and the value of the deepest."""
    values = np.nan_to_num(np.asarray(network.values, float), posinf=0, neginf=0)
    scale = network.scale or float(abs(values).max(initial=0)) or 1.0
    depth = np.minimum(np.ceil(abs(values) / scale * DEPTHS - 1e-8), DEPTHS)
    return (np.sign(values) * depth).astype(np.intp), scale


def draw_network(chart: Chart, network: Network, width: int, height: int, look: TerminalStyle) -> Canvas:
    canvas = Canvas(width, height)
    chars, styles, entries = _vertices(network, look)
    if len(network.marked) and network.marked_label:
        entries.append([("*" if look.ascii else "⠒", "red"), (" " + network.marked_label, "")])
    top = heading(canvas, chart.title, entries)
    inside = Canvas(width, height - top)
    if inside.height < 2 or width < 8 or not len(network.positions):
        return canvas
    roomy = network.labelled and len(network.names) <= inside.width * inside.height // 12
    names = [shorten(printable(name), 14) for name in network.names] if roomy else []
    x, y = _placed(
        np.nan_to_num(network.positions), inside, min(max(map(cell_len, names), default=0), width // 8)
    )
    if len(chars) <= 200:  # edges then meet their vertices' characters in the middle
        x, y = np.floor(x) + 0.5, np.floor(y) + 0.5
    shown = _edges(inside, x, y, network.edges, "edge", "." if look.ascii else "")
    _edges(inside, x, y, network.marked, "red", "*" if look.ascii else "")
    rows, columns = (inside.height - y).astype(int), x.astype(int)
    order = np.argsort(abs(network.values), kind="stable") if network.values is not None else slice(None)
    if len(chars) > inside.width * inside.height // 2 and not (look.ascii or look.shapes):
        raster.stamp(inside, raster.dots(x, y, inside), "")
        inside.styles[rows[order], columns[order]] = styles[order]
    else:
        inside.put(rows[order], columns[order], chars[order], styles[order])
    _name(inside, rows, columns, names, np.bincount(network.edges.ravel(), minlength=len(chars)))
    canvas.paste(top, 0, inside)
    if shown < len(network.edges):
        remark = f" {shown:,} of {len(network.edges):,} edges drawn"
        canvas.write(height - 1, max(width - len(remark), 0), remark, "axis")
    return canvas


def _vertices(network: Network, look: TerminalStyle) -> tuple[np.ndarray, np.ndarray, list[Row]]:
    """Each vertex's character and style, and the legend."""
    if network.groups is not None:
        groups = np.asarray(network.groups)
        keys = [
            (shape(group, look), COLOUR_CYCLE[group % len(COLOUR_CYCLE)])
            for group in range(groups.max(initial=0) + 1)
        ]
        entries: list[Row] = [[key, (f" {group}", "")] for group, key in enumerate(keys[:16], 1)]
        entries = [[(network.label, "")], *entries, *([[("…", "")]] if len(keys) > 16 else [])]
        index = groups
    elif network.values is not None:
        index, scale = depths(network)
        index += DEPTHS
        signs = "=--o++#" if look.ascii else "▼▽▽○△△▲" if look.shapes else "●●●○●●●"
        keys = [(sign, f"shade{depth}") for depth, sign in enumerate(signs, -DEPTHS)]  # type: ignore[misc]
        entries = [[(f"{network.label}  {number(-scale, 2)} ", ""), *keys, (f" +{number(scale, 2)}", "")]]
    else:
        keys, entries, index = [(shape(0, look), "blue")], [], np.zeros(len(network.positions), int)
    chars, styles = (np.array(part, dtype=object)[index] for part in zip(*keys, strict=True))
    return chars, styles, entries


def _placed(positions: Floats, inside: Canvas, label: int) -> tuple[Floats, Floats]:
    """Centred and undistorted: a cell is twice as high as it is wide."""
    low, high = positions.min(axis=0), positions.max(axis=0)
    room = np.array([inside.width - 2 - 2 * label, 2 * (inside.height - 1)]) - 0.01
    unit = float((room / np.maximum(high - low, 1e-12)).min())
    units = np.array([unit, unit])
    gaps = np.concatenate([np.diff(np.unique(side.round(9))) for side in positions.T])
    if len(gaps) > 2 and np.ptp(gaps) < 1e-6 * gaps[0] and (step := unit * gaps[0]) >= 2:
        # A lattice looks regular only if its points are a whole number of cells apart.
        lines = min(round(step / 2), int(room[1] / 2 * gaps[0] / max(high[1] - low[1], 1e-12)))
        units = np.array([int(step), 2 * lines]) / gaps[0]
    x, y = ((positions - (low + high) / 2) * units + 1e-4).T
    return inside.width / 2 + x, inside.height / 2 + y / 2


def _edges(inside: Canvas, x: Floats, y: Floats, edges: Ints, style: str, glyph: str) -> int:
    """Draw the edges, or an even sample if they would fill the picture, and return how many that is."""
    if not len(edges):
        return 0
    tails, heads = np.asarray(edges).T
    pieces = np.stack([x[tails], y[tails], x[heads], y[heads]])
    ink = np.maximum(2 * abs(pieces[0] - pieces[2]), 4 * abs(pieces[1] - pieces[3])).sum()
    allowed = _INK_SHARE * 8 * inside.width * inside.height
    if len(edges) > 400 and ink > 2 * allowed:
        count = max(int(len(edges) * 2 * allowed / ink), 200)
        pieces = pieces[:, np.random.default_rng(0).choice(len(edges), count, replace=False)]
    raster.stamp(inside, raster.traced(pieces, inside), style, glyph)
    return int(pieces.shape[1])


def _name(inside: Canvas, rows: Ints, columns: Ints, names: list[str], degrees: Ints) -> None:
    """Label the vertices that have room beside them, the best connected first."""
    taken = np.zeros((inside.height, inside.width), bool)
    taken[rows, columns] = True
    for vertex in sorted(range(len(names)), key=lambda vertex: -degrees[vertex]):
        row, column, size = int(rows[vertex]), int(columns[vertex]), cell_len(names[vertex])
        # Each place, with the cells that must be free so that the label cannot be read as a neighbour's.
        right = (row, column + 1, column + 1, column + size + 2)
        left = (row, column - size, column - size - 1, column)
        start = column - size // 2
        beyond = [(row + step, start, start - 1, start + size + 1) for step in (-1, 1)]
        sides = [right, left] if 2 * column >= inside.width else [left, right]
        for line, first, low, high in sides + beyond * (len(names) <= 32):
            fits = 0 <= line < inside.height and 0 <= first <= inside.width - size
            if fits and not taken[line, max(low, 0) : high].any():
                inside.write(line, first, names[vertex])
                taken[line, first : first + size] = True
                break
