"""The counts of vertices and edges that many edge lists open with, which must not be read as an edge."""

import re
from typing import NamedTuple

from engine.errors import Caution, InputError, Message, Parameter
from engine.files.grids import CellGrid, Cells
from engine.phrases import counted
from graphs.readwrite.common import ReadOptions

_COUNT = re.compile(r"[0-9]{1,15}")
_MOST_VERTICES_PER_NAMED = 4  # past this, the labels are more likely ids than the numbers up to n


class CountedEdges(NamedTuple):
    """An edge list without its counts, and the number of vertices that they declare, if any."""

    grid: CellGrid
    vertex_count: int | None = None


def without_counts(grid: CellGrid, options: ReadOptions) -> CountedEdges:
    """Leave out a first row `n m`, `m n`, `n n m` or `n m flag`, in which m counts the other rows.

    One that could as well be an edge is refused, unless the user has said that the rows are edges.
    """
    if len(grid) < 3 or len(grid.columns) < 2:
        return CountedEdges(grid)
    if count_above := _count_above(grid):
        return CountedEdges(grid, count_above)
    cells = [cell for cell in grid.row(0) if cell]
    if not all(map(_COUNT.fullmatch, cells)) or len(cells) > 3:
        return CountedEdges(grid)
    numbers = list(map(int, cells))
    body = grid.take(slice(1, None))
    n = _declared_vertices(numbers, body)
    if n is None or options.columns:
        return CountedEdges(grid)
    labels, _ = Cells.joined(body.columns[:2]).factorise()
    vertices = set(labels) - {""}
    are_numbers = all(map(_COUNT.fullmatch, vertices))
    fewest = max([len(vertices), *map(int, vertices)]) if are_numbers else len(vertices)
    most = n if are_numbers and len(numbers) > 1 else 2 * len(vertices)
    if not fewest <= n <= most:
        return CountedEdges(grid)

    line = f"line {grid.lines[0]}, {grid.quote(0)},"
    has_shape_of_edge = are_numbers and len(cells) == len([cell for cell in body.row(0) if cell])
    if has_shape_of_edge and _could_be_edge(numbers, n, body):
        if options.read_as == "edges":
            return CountedEdges(grid)
        if numbers[0] != n:  # counts are seldom in this order, and short lists often start so
            doubt = f"Read {line} as an edge. If it counts the edges and vertices, put # before it."
            return CountedEdges(grid.with_notes(Caution(doubt)))
        message = Message(
            f"In {grid.file_name}, {line} looks like the counts of vertices and edges. "
            "Put # before it, or if it is an edge say so with ",
            Parameter("read_as", "edges"),
            ".",
        )
        raise InputError(message, "read_as")
    note = Caution(
        f"Took {line} for the counts of vertices and edges. If it is an edge, say so with ",
        Parameter("columns", (1, 2, 3) if len(body.filled_columns()) > 2 else (1, 2)),
        ".",
    )
    return CountedEdges(body.with_notes(note), n)


def _declared_vertices(numbers: list[int], body: CellGrid) -> int | None:
    """Return the number of vertices, if one of the numbers counts the edges: each perhaps listed twice."""
    edge_count = len(body)
    match numbers:
        case [n, columns, m] if n == columns and m == edge_count:
            return n
        case [n, m] | [n, m, 0 | 1] if m == edge_count or (2 * m == edge_count and _lists_both_ways(body)):
            return n
        case [m, n] if m == edge_count:
            return n
        case [n] if n != edge_count:
            return n
    return None


def _lists_both_ways(body: CellGrid) -> bool:
    tails, heads = (column.tolist() for column in body.columns[:2])
    return set(zip(tails, heads, strict=True)) == set(zip(heads, tails, strict=True))


def _could_be_edge(numbers: list[int], n: int, body: CellGrid) -> bool:
    """Return whether the numbers join two vertices that no other row joins. One may be the next vertex."""
    tail, head = numbers[:2]
    if tail == head or max(tail, head) > n + 1:
        return False
    tails, heads = body.columns[:2]
    is_repeat = (tails.equals(str(tail)) & heads.equals(str(head))) | (
        tails.equals(str(head)) & heads.equals(str(tail))
    )
    return not is_repeat.any()


def _count_above(grid: CellGrid) -> int | None:
    """Return the number of vertices from the lines `n`, or `n` and `m`, that were skipped as a title."""
    titles = [" ".join(cells).strip() for _, cells in grid.titles]
    counts = [int(title) for title in titles if _COUNT.fullmatch(title)]
    is_vertex_count = counts[1:] == [len(grid)] or (len(counts) == 1 and counts[0] != len(grid))
    return counts[0] if is_vertex_count and counts[0] <= 4 * len(grid) else None  # else it may be a year


def with_unnamed_vertices(labels: list[str], vertex_count: int | None) -> tuple[list[str], list[str]]:
    """Return the labels and then the numbers up to `vertex_count` that no edge has, and a note on those."""
    if vertex_count is None or vertex_count <= len(labels):
        return labels, []
    unnamed = []
    if vertex_count <= _MOST_VERTICES_PER_NAMED * len(labels):
        first = 0 if "0" in labels else 1
        named = set(labels)
        unnamed = [label for label in map(str, range(first, first + vertex_count)) if label not in named]
    if len(labels) + len(unnamed) != vertex_count:
        return labels, [Caution(f"The file counts {vertex_count:,} vertices, but names {len(labels):,}.")]
    amount = counted(len(unnamed), "vertex", "vertices")
    return labels + unnamed, [
        Caution(f"Added {amount} with no edge, since the file counts {vertex_count:,}.")
    ]
