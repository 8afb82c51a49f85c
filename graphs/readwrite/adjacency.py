"""A grid that is an adjacency matrix, with or without labels on its rows and columns."""

import re
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.errors import Caution, InputError, Parameter
from engine.phrases import quoted
from engine.tables.cells.grid import CellGrid
from engine.tables.cells.layout import is_total_label, with_blank_corner
from engine.tables.cells.rows import SPACES, Row
from engine.tables.names import folded
from engine.tables.numerals import NumberStyle, is_bare_number, parse_numbers, proven_decimal_mark
from engine.tables.strings import Strings
from graphs.convert import Arcs, matrix_arcs
from graphs.readwrite.common import edge_list_advice
from graphs.readwrite.edge_header import named_ends

_WIDEST_EDGE_LIST = 4  # two ends, a weight and a time


@dataclass(frozen=True, eq=False)
class _Square:
    """The part of a grid that may be an adjacency matrix."""

    entries: Strings  # (n, n)
    labels: Row | None  # None if the grid has none
    certain: bool  # the grid's shape and labels rule out an edge list


def read_adjacency_matrix(grid: CellGrid) -> Arcs | None:
    """Return the arcs, or None if the grid is not shaped like a matrix or reads better as an edge list."""
    if abs(len(grid) - len(grid.columns)) > 50:  # far from square, whatever its margins hold
        return None
    grid, cells = _without_margins(grid)
    square = _find_square(cells, grid)
    if square is None:
        return None
    n = len(square.entries)
    entry_rows = grid.take(slice(len(grid) - n, None))
    numbers = _parse_entries(square, entry_rows)
    if numbers is None:
        return None
    matrix = np.nan_to_num(numbers)
    if not square.certain and not _is_unlike_edge_list(matrix):
        return None
    short = entry_rows.widths < cells.shape[1]
    if grid.separator == SPACES and short.any():
        place = entry_rows.place(int(short.argmax()))
        raise InputError(f"{place}: this row of the matrix is short. Give it every entry.")

    notes = [*grid.notes, _note_on_reading(square)]
    if gaps := int(np.isnan(numbers).sum()):
        notes.append(Caution(f"Took the matrix's empty or missing cells, {gaps:,} of them, as 0."))
    labels = square.labels or [str(vertex) for vertex in range(1, n + 1)]
    rows, columns = np.nonzero(matrix)
    return replace(matrix_arcs(labels, rows, columns, matrix[rows, columns]), notes=notes)


def _without_margins(grid: CellGrid) -> tuple[CellGrid, Strings]:
    """Return the grid without a last row of totals, and its cells without totals or blank outer columns."""
    filled = grid.filled_columns()
    cells = np.stack(grid.columns[filled[0] : filled[-1] + 1], axis=1)
    height, width = cells.shape
    if height > 3 and is_total_label(cells[-1, 0]):
        height -= 1
    if width > 3 and is_total_label(cells[0, -1]):
        width -= 1
    if (height, width) != cells.shape:
        grid = grid.take(slice(height)).with_notes(Caution("Skipped the matrix's totals."))
    return grid, cells[:height, :width]


def _find_square(cells: Strings, grid: CellGrid) -> _Square | None:
    """Split the cells into a square of entries and labels on its top, its side, both or neither."""
    height, width = cells.shape
    top, side = cells[0].tolist(), cells[:, 0].tolist()
    top_is_short = height == width > 1 and not top[-1] and grid.widths[0] < grid.widths[1]
    if top_is_short and _same_labels(top[:-1], side[1:]):
        top = with_blank_corner(top)
        cells[0] = top
    if named_ends(top):
        return None
    is_wide = width > _WIDEST_EDGE_LIST
    has_pandas_row_numbers = side[1:] == [str(row) for row in range(height - 1)]
    if not is_wide and has_pandas_row_numbers and not _same_labels(top[1:], side[1:]):
        return None

    if height == width > 1 and _has_labels_on_both(top, side, is_wide):
        order = _column_order(top[1:], side[1:], grid.file_name)
        return _Square(cells[1:, 1:][:, order], labels=side[1:], certain=True)
    if height == width:
        return _Square(cells, labels=None, certain=is_wide)
    if height == width + 1 and _may_be_labels(top, is_wide):
        return _Square(cells[1:], labels=top, certain=False)
    if width == height + 1 and _may_be_labels(side, is_wide):
        return _Square(cells[:, 1:], labels=side, certain=False)
    return None


def _has_words(cells: Row) -> bool:
    return any(cell and not is_bare_number(cell) for cell in cells)


def _has_labels_on_both(top: Row, side: Row, is_wide: bool) -> bool:
    corner, column_labels, row_labels = top[0], top[1:], side[1:]
    if is_bare_number(corner) or not all(column_labels) or not all(row_labels):
        return False
    if not corner or _same_labels(column_labels, row_labels):
        return True
    return is_wide and _has_words(column_labels) and _has_words(row_labels)


def _may_be_labels(cells: Row, is_wide: bool) -> bool:
    return _has_words(cells[1:]) or (is_wide and len(set(cells)) == len(cells))


def _parse_entries(square: _Square, entry_rows: CellGrid) -> Floats | None:
    """Return the entries as (n, n) numbers with NaN for gaps, or None if words show them to be no matrix."""
    cells = square.entries.ravel()
    decimal_mark = proven_decimal_mark(np.unique(cells[:20_000]).tolist()) or "."
    numbers, strays = parse_numbers(cells, NumberStyle(decimal_mark))
    if not strays.any():
        return numbers.reshape(square.entries.shape)
    if not square.certain or strays.mean() > 0.1:
        return None
    first = int(strays.argmax())
    place = entry_rows.place(first // len(square.entries))
    fault = f"{place}: {quoted(cells[first])} in the adjacency matrix is not a number."
    raise InputError(edge_list_advice(f"{fault} Mend it"))


def _is_unlike_edge_list(matrix: Floats) -> bool:
    """Return whether, as a list of edges, the matrix would be mostly loops, repeats or weights of 0."""
    n = len(matrix)
    zero_diagonal = not matrix.diagonal().any()
    if n == 1:
        return zero_diagonal
    if np.isin(matrix, (0, 1)).all() or (zero_diagonal and n > 2):
        return True
    ends_are_fractions = bool((matrix[:, :2] % 1).any())
    return np.array_equal(matrix, matrix.T) and (zero_diagonal or ends_are_fractions or n > 3)


def _note_on_reading(square: _Square) -> str:
    n = len(square.entries)
    note = f"Read as a {n:,}×{n:,} adjacency matrix."
    if square.certain:
        return note
    if square.labels:
        return Caution(note)
    columns = Parameter("columns", (1, 2, 3) if n > 2 else (1, 2))
    return Caution(note, " If it is a list of edges, say so with ", columns, ".")


def _loose_spelling(label: str) -> str:
    """Return one spelling for a label and what R makes of it as a column's name: 1 and X1, 'a b' and a.b."""
    return re.sub(r"^x(?=\d)|\W", "", folded(label))


def _same_labels(column_labels: Row, row_labels: Row) -> bool:
    return sorted(map(_loose_spelling, column_labels)) == sorted(map(_loose_spelling, row_labels))


def _column_order(column_labels: Row, row_labels: Row, file_name: str) -> list[int]:
    """Return, for each row, the index of the column with its label."""
    n = len(column_labels)
    for spell in (str, _loose_spelling):
        columns = [spell(label) for label in column_labels]
        rows = [spell(label) for label in row_labels]
        if columns == rows:
            return list(range(n))
        index_of = {label: index for index, label in enumerate(columns)}
        if len(index_of) == n and set(columns) == set(rows):
            return [index_of[label] for label in rows]
    r_defaults = [f"V{index + 1}" for index in range(n)]
    pandas_defaults = [str(index) for index in range(n)]
    if column_labels in (r_defaults, pandas_defaults):
        return list(range(n))
    known = set(map(_loose_spelling, column_labels))
    unmatched = next((label for label in row_labels if _loose_spelling(label) not in known), row_labels[0])
    fault = f"{file_name} looks like a matrix, but its row {quoted(unmatched)} has no column of that name."
    raise InputError(edge_list_advice(f"{fault} Label rows and columns alike"))
