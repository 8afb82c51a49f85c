"""Draw a graph: its edges, its shaded or grouped vertices, and their names."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from engine.arrays import Floats, Ints
from tui.charts.axes import HUGE
from tui.charts.geometry import lengths, points_along
from tui.charts.model import COLOUR_CYCLE, Network
from tui.charts.palette import DEEPEST, shades
from tui.charts.terminal.canvas import BRAILLE, Canvas
from tui.charts.terminal.plot import Plot
from tui.charts.terminal.symbols import TerminalStyle, group_symbol, heading, shade_legend, shade_markers
from tui.charts.text import TextRow, cell_width, truncated
from tui.formatting import number

MAX_EDGES = 1500  # plotext takes about 50 µs for each
ALWAYS_DRAWN_EDGES = 400
EDGE_LENGTH_PER_CELL = 2.0  # columns; past this, edges only hide each other
MAX_HIDDEN_SHARE = 1 / 3  # of the edges, that may lie under their ends without a remark
CENTRED_VERTICES = 200  # up to this many, edges meet their vertices' characters in the middle
MAX_STRETCH = 1.7
MAX_NAME_WIDTH = 14
MAX_WRITTEN_VALUES = 10  # up to this many vertices, each value is written beside the vertex's name
MAX_GROUPS_IN_LEGEND = 16


def draw_network(
    title: str, network: Network, width: int, height: int, terminal: TerminalStyle, selected: str = ""
) -> Plot:
    """Draw the graph under its title and legend, in at most `height` rows.

    `selected` names a vertex to highlight, as the first end of an edge that the user is editing.
    """
    markers, marker_of_vertex, entries = _vertex_markers(network, terminal)
    if len(network.marked) and network.marked_label:
        entries.append([("*" if terminal.ascii else "⠒", "red"), (" " + network.marked_label, "")])
    above = heading(title, entries, width, height)
    rows = height - len(above)
    if rows < 3 or width < 8 or not len(network.positions):
        return Plot(above[:height])

    has_room = network.labelled and len(network.names) <= width * rows // 12
    names = [truncated(name, MAX_NAME_WIDTH) for name in network.names] if has_room else []
    name_margin = min(max(map(cell_width, names), default=0), width // 8)
    if names and network.values is not None and len(names) <= MAX_WRITTEN_VALUES:
        texts = [number(value, 3 if network.centre else 2) for value in network.values]
        names = [f"{name}: {text}" for name, text in zip(names, texts, strict=True)]
    x, y = _to_cells(network.positions, width, rows, name_margin, MAX_STRETCH if network.elastic else 1)
    if len(x) <= CENTRED_VERTICES:
        x, y = np.floor(x) + 0.5, np.floor(y) + 0.5

    canvas = Canvas(width, rows)
    drawn = _draw_edges(canvas, x, y, network.edges, "." if terminal.ascii else BRAILLE, "edge")
    _draw_edges(canvas, x, y, network.marked, "*" if terminal.ascii else BRAILLE, "red")
    # The strongest values come last, and so show where vertices share a cell.
    order = np.arange(len(x))
    if network.values is not None:
        order = np.argsort(np.nan_to_num(abs(network.values - network.centre), nan=-1), kind="stable")
    as_dots = len(x) > width * rows // 2 and not (terminal.ascii or terminal.shapes)
    order = order[canvas.visible(x[order], y[order], BRAILLE if as_dots else "●")]
    for key in sorted(set(marker_of_vertex[order].tolist()), key=lambda key: abs(key - DEEPEST)):
        symbol, style = markers[key]
        members = order[marker_of_vertex[order] == key]
        canvas.points(x[members], y[members], BRAILLE if as_dots else symbol, style)
    if selected and network.toggle_edge and selected in network.names:
        vertex = list(network.names).index(selected)
        canvas.points(x[[vertex]], y[[vertex]], markers[marker_of_vertex[vertex]][0], "accent reverse")
    _name_vertices(canvas, x, y, names, network.edges)
    if remark := truncated(_missing_edges_remark(x, y, network, drawn), width):
        canvas.text(width - len(remark), 0, remark, "axis")
    cells = np.column_stack([x.astype(int), height - 1 - y.astype(int)])
    return Plot([*above, *canvas.rows()], vertices=cells)


def _vertex_markers(
    network: Network, terminal: TerminalStyle
) -> tuple[list[tuple[str, str]], Ints, list[TextRow]]:
    """Return the markers (symbol and style), each vertex's index into them, and the legend's entries."""
    if network.groups is not None:
        groups = range(network.groups.max(initial=0) + 1)
        markers: list[tuple[str, str]] = [
            (group_symbol(group, terminal), COLOUR_CYCLE[group % len(COLOUR_CYCLE)]) for group in groups
        ]
        entries: list[TextRow] = [[(network.label, "")]]
        entries += [[key, (f" {group}", "")] for group, key in enumerate(markers[:MAX_GROUPS_IN_LEGEND], 1)]
        if len(markers) > MAX_GROUPS_IN_LEGEND:
            entries.append([("…", "")])
        return markers, network.groups, entries
    if network.values is not None:
        shade, scale = shades(network.values - network.centre, network.scale)
        markers = shade_markers("=--o++#" if terminal.ascii else "▼▽▽○△△▲" if terminal.shapes else "●●●○●●●")
        entries = [shade_legend(network.label, markers, scale, network.centre)]
        no_value = ("?" if terminal.ascii else "×", "grey")
        is_missing = np.isnan(network.values)
        if is_missing.any():
            entries.append([no_value, (" none", "")])
        return [*markers, no_value], np.where(is_missing, len(markers), shade + DEEPEST), entries
    return [(group_symbol(0, terminal), "blue")], np.zeros(len(network.positions), np.intp), []


def _to_cells(
    positions: Floats, width: int, height: int, margin: int, stretch: float
) -> tuple[Floats, Floats]:
    """Return the vertices' x and y in cells, centred, with `margin` columns free at each side.

    A cell is twice as high as it is wide. To fill the room, one direction may be enlarged up to `stretch`
    times more than the other.
    """
    positions = np.clip(np.nan_to_num(positions), -HUGE, HUGE)
    low, high = positions.min(axis=0), positions.max(axis=0)
    extent = np.maximum(high - low, 1e-12)
    room = np.array([width - 1 - 2 * margin, 2 * (height - 1)]) + 0.01
    zoom = np.minimum(room / extent, stretch * (room / extent).min())
    gaps = np.concatenate([np.diff(np.unique(side.round(9))) for side in positions.T])
    is_lattice = stretch == 1 and len(gaps) > 2 and np.ptp(gaps) < 1e-6 * gaps[0]
    if is_lattice and (step := zoom[0] * gaps[0]) >= 2:
        # A lattice looks regular only if its points are a whole number of cells apart.
        # It is stretched, if there is room, to leave a row between them for the upright edges.
        rows_apart = min(max(round(step / 2), 2), int(room[1] / 2 * gaps[0] / extent[1]))
        zoom = np.array([int(step), 2 * rows_apart]) / gaps[0]
    x, y = ((positions - (low + high) / 2) * zoom + 1e-4).T
    return width / 2 + x, height / 2 + y / 2


def _segments(x: Floats, y: Floats, edges: Ints) -> Floats:
    """Return the (4, edges) coordinates of each edge's two ends."""
    tails, heads = np.asarray(edges).T
    return np.stack([x[tails], y[tails], x[heads], y[heads]])


def _draw_edges(canvas: Canvas, x: Floats, y: Floats, edges: Ints, symbol: str, style: str) -> int:
    """Draw the edges, or a random sample if they would fill the picture, and return how many that is."""
    if not len(edges):
        return 0
    count = len(edges)
    if count > ALWAYS_DRAWN_EDGES:
        # An edge within one cell lies under its vertices, and so costs nothing.
        cells = np.floor(_segments(x, y, edges))
        edges = edges[(cells[:2] != cells[2:]).any(axis=0)]
        room = EDGE_LENGTH_PER_CELL * canvas.width * canvas.height
        share = min(room / max(lengths(_segments(x, y, edges)).sum(), 1), MAX_EDGES / max(len(edges), 1))
        share = max(share, ALWAYS_DRAWN_EDGES / 2 / count)
        if share < 1:
            edges = edges[np.random.default_rng(0).random(len(edges)) < share]
            count = round(share * count)
    tails, heads = edges.T
    directions = np.exp(1j * np.arctan2(y[heads] - y[tails], x[heads] - x[tails]))
    trails = _in_trails(tuple(zip(tails.tolist(), heads.tolist(), directions.tolist(), strict=True)))
    canvas.lines(_segments(x, y, trails), symbol, style)
    return count


@lru_cache(maxsize=4)
def _in_trails(edges: tuple[tuple[int, int, complex], ...]) -> Ints:
    """Return the edges, ordered and turned so that most continue the one before, as straight as they can.

    Each edge is given as its tail, its head and its direction, a complex number of modulus 1.
    The canvas then needs one point for an edge and not two, and still fewer along a row of a lattice.

    >>> _in_trails(((0, 1, 1), (1, 2, 1j), (1, 3, 1))).tolist()
    [[0, 1], [1, 3], [1, 2]]
    """
    unused: dict[int, dict[int, complex]] = defaultdict(dict)  # the direction to each neighbour
    for tail, head, direction in edges:
        unused[tail][head] = direction
        unused[head][tail] = -direction
    trails = []
    for tail, head, _ in edges:
        while head in unused[tail]:
            trails.append((tail, head))
            direction = unused[tail].pop(head)
            unused[head].pop(tail, None)
            turns = {vertex: abs(onward - direction) for vertex, onward in unused[head].items()}
            tail, head = head, min(turns, key=turns.__getitem__, default=tail)
    return np.array(trails, np.intp).reshape(-1, 2)


def _missing_edges_remark(x: Floats, y: Floats, network: Network, drawn: int) -> str:
    """Return a remark that counts the edges that cannot be seen, or "" if none is needed.

    It is needed if only `drawn` of the edges were drawn, or if more than MAX_HIDDEN_SHARE of them join
    adjacent cells, and so lie under their own vertices.
    """
    edges = network.edges
    if drawn < len(edges):
        return f" {drawn:,} of {len(edges):,} {network.edges_name} drawn"
    cells = np.floor(_segments(x, y, edges))
    hidden = int(np.sum(abs(cells[:2] - cells[2:]).max(axis=0) <= 1))
    return f" {hidden:,} edges hidden" if hidden > MAX_HIDDEN_SHARE * len(edges) else ""


def _name_vertices(canvas: Canvas, x: Floats, y: Floats, names: Sequence[str], edges: Ints) -> None:
    """Write each name beside its vertex, at `x` and `y` in cells, if it fits. High degrees go first."""
    columns, rows = x.astype(int), y.astype(int)
    degrees = np.bincount(edges.ravel(), minlength=len(x))
    # In a small graph every edge counts, so a label goes where it covers the least of them.
    has_edge = np.zeros((canvas.height, canvas.width), bool)
    if 0 < len(names) <= MAX_WRITTEN_VALUES:
        edge_x, edge_y = points_along(_segments(x, y, edges), spacing=0.5)
        has_edge[edge_y.astype(int), edge_x.astype(int)] = True
    taken = np.zeros((canvas.height, canvas.width), bool)
    taken[rows, columns] = True
    for vertex in sorted(range(len(names)), key=lambda vertex: -degrees[vertex]):
        row, column = int(rows[vertex]), int(columns[vertex])
        size = cell_width(names[vertex])
        # Each candidate is a row, a first column, and the columns that must be free so that the label
        # cannot be read as a neighbour's.
        right = (row, column + 1, range(column + 1, column + size + 2))
        left = (row, column - size, range(column - size - 1, column))
        candidates = [right, left] if 2 * column >= canvas.width else [left, right]
        if len(names) <= 32:
            start = min(max(column - size // 2, 0), canvas.width - size)
            candidates += [(row + step, start, range(start - 1, start + size + 1)) for step in (1, -1)]
        free = [
            (line, first)
            for line, first, needed in candidates
            if 0 <= line < canvas.height
            and 0 <= first <= canvas.width - size
            and not any(taken[line, max(needed.start, 0) : needed.stop].tolist())
        ]
        if free:
            line, first = min(
                free, key=lambda cell: sum(has_edge[cell[0], cell[1] : cell[1] + size].tolist())
            )
            canvas.text(first, line, names[vertex])
            taken[line, first : first + size] = True
