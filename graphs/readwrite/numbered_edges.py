"""A long edge list of two whole numbers a line, read without making text of its cells.

The general reader judges the start of the text, with its comments and header, and numpy parses the numbers.
The result is exactly the general reader's: a text about which that reader might say more is left to it.
"""

import re
from dataclasses import replace

import numpy as np

from engine.arrays import Ints
from engine.errors import InputError
from engine.tables.cells.gather import grid_from_text
from engine.tables.cells.rows import LAYOUT_ROWS, text_blocks
from engine.tables.unpack import DataFile
from graphs.convert import Arcs
from graphs.readwrite.common import OrderedArcs, ReadOptions
from graphs.readwrite.edge_columns import ENTRY_SAMPLE
from graphs.readwrite.edge_header import split_edge_header
from graphs.readwrite.edgelist import read_edge_list
from graphs.readwrite.neighbours import guess_neighbour_lists

_FIRST_EDGE = re.compile(r"(?:.*\n){0,50}?(?P<edges>[0-9]+(?P<separator>[ \t,;])[0-9]+\n)")
_OPENING_ROWS = LAYOUT_ROWS + 1
_POWERS_OF_TEN = 10 ** np.arange(1, 19)  # a number past the last may not fit in 64 bits


def read_numbered_edges(text: str, file: DataFile, options: ReadOptions) -> OrderedArcs | None:
    """Return the arcs if, after any comments and header, every line is like `12 7`. Else return None."""
    first = _FIRST_EDGE.match(text)
    if not first or options.needs_edge_list or options.read_as not in (None, "edges"):
        return None
    start, separator = first.start("edges"), first["separator"]
    first_rows = re.compile(rf"(?:[0-9]+{separator}[0-9]+\n){{{_OPENING_ROWS}}}").match(text, start)
    if not first_rows or file.line_ends > file.limits.edges:
        return None
    opening = _read_opening(text[: first_rows.end()], first_rows[0], file, options)
    if opening is None or (parsed := _parse_pairs(text, start, separator)) is None:
        return None
    numbers, digit_count = parsed
    vertices, uses, ends = _distinct(numbers.ravel())
    # Labels stay as they are written, so 007 and 7 are two vertices.
    has_leading_zeros = uses @ (np.searchsorted(_POWERS_OF_TEN, vertices, "right") + 1) != digit_count
    is_too_large = vertices[-1] >= _POWERS_OF_TEN[-1] or len(vertices) > file.limits.vertices
    if has_leading_zeros or is_too_large or _may_be_more_than_edges(numbers, len(vertices)):
        return None
    labels = [f"{vertex}" for vertex in vertices.tolist()]
    return OrderedArcs(labels, ends[0::2], ends[1::2], directed=opening.directed, notes=opening.notes)


def _read_opening(opening: str, edge_lines: str, file: DataFile, options: ReadOptions) -> Arcs | None:
    """Return the general reader's arcs for the start of the text, if they are just its last `edge_lines`."""
    if "{" in opening:  # networkx's attributes
        return None
    try:
        if options.form is None and guess_neighbour_lists(opening, file):
            return None
        grid = grid_from_text(opening, file)
        _, rows = split_edge_header(grid, columns=())
        if grid.titles or len(grid.columns) != 2 or len(rows) != _OPENING_ROWS:
            return None
        arcs = read_edge_list(grid, file, replace(options, read_as="edges"))
    except InputError:
        return None
    has_plain_labels = set(arcs.labels) == set(re.findall("[0-9]+", edge_lines))
    return arcs if has_plain_labels and len(arcs.tails) == _OPENING_ROWS else None


def _parse_pairs(text: str, start: int, separator: str) -> tuple[Ints, int] | None:
    """Return the numbers from `start` on as (lines, 2), and their count of digits. None if a line differs."""
    pieces = []
    digit_count = 0
    for block in text_blocks(text, start):
        lines = block.rstrip("\n").encode() + b"\n"
        other_characters = lines.translate(None, b"0123456789")
        line_count = len(other_characters) // 2
        if other_characters != f"{separator}\n".encode() * line_count:
            return None
        spaced = lines if separator.isspace() else lines.replace(separator.encode(), b" ")
        numbers = np.fromstring(spaced, np.int64, sep=" ")
        if len(numbers) != 2 * line_count:
            return None
        pieces.append(numbers)
        digit_count += len(lines) - len(other_characters)
    return np.concatenate(pieces).reshape(-1, 2), digit_count


def _distinct(numbers: Ints) -> tuple[Ints, Ints, Ints]:
    """Return the distinct numbers in order, how often each occurs, and each number's index among them."""
    if numbers.max() > 2 * len(numbers):
        distinct, indices, counts = np.unique(numbers, return_inverse=True, return_counts=True)
        return distinct, counts, indices
    counts = np.bincount(numbers)  # a tenth of the time that sorting takes
    distinct = np.flatnonzero(counts)
    index_of = np.cumsum(counts > 0) - 1
    return distinct, counts[distinct], index_of.take(numbers)


def _may_be_more_than_edges(numbers: Ints, vertex_count: int) -> bool:
    """Return whether the first row may count the edges or the vertices, or the rows be a matrix of 0 and 1.

    These are the general reader's only doubts that depend on the whole list.
    """
    first, second = numbers[0].tolist()
    counts_edges = len(numbers) - 1 in (first, second, 2 * second)
    counts_vertices = vertex_count - first in (1, 2)
    binary_rows = int(np.count_nonzero((numbers[:, 0] <= 1) & (numbers[:, 1] <= 1)))
    return counts_edges or counts_vertices or binary_rows >= ENTRY_SAMPLE
