"""Read a grid as an adjacency matrix, with or without labels, and parse its entries."""

import re
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Bools, Floats
from engine.errors import Caution, InputError
from engine.files.grids import CellGrid, Cells, is_total_label, with_blank_corner
from engine.files.names import folded
from engine.files.numerals import NumberStyle, is_bare_number, parse_numbers, proven_decimal_mark
from engine.files.rows import SPACES, Row
from engine.files.strings import Strings
from engine.phrases import quoted
from graphs.convert import Arcs, matrix_arcs
from graphs.readwrite.common import form_advice, guess_note, numbered_labels
from graphs.readwrite.edge_header import named_ends

_WIDEST_EDGE_LIST = 4  # two ends, a weight and a time

_CHUNK_ENTRIES = 50_000  # turned into Python strings at a time
_TRUTH_VALUES = {"true": 1, "false": 0}
_MARKS = {"t": 1, "f": 0, "yes": 1, "no": 0, "y": 1, "n": 0, "x": 1, "✓": 1}  # these could also be labels


@dataclass(frozen=True, eq=False)
class _SquareMatrix:
    """Hold the part of a grid that may be an adjacency matrix, and its labels."""

    entries: Strings  # (n, n)
    labels: Row | None  # None if the grid has none
    certain: bool  # the grid's shape and labels rule out an edge list


def read_adjacency_matrix(grid: CellGrid, *, is_declared: bool) -> Arcs | None:
    """Read the grid as an adjacency matrix. Return None if it is not square or is likelier an edge list.

    `is_declared` is true if the user said that it is an adjacency matrix.
    """
    if abs(len(grid) - len(grid.columns)) > 50:  # far from square, whatever its margins hold
        return None
    grid, cells = without_margins(_without_size_line(grid))
    square = _find_square(cells, grid, is_declared)
    if square and is_declared:
        square = replace(square, certain=True)
    if square is None:
        return None
    n = len(square.entries)
    entry_rows = grid.take(slice(len(grid) - n, None))
    numbers = _square_entries(square, entry_rows)
    if numbers is None:
        return None
    matrix = np.nan_to_num(numbers)
    if not square.certain and not _is_unlike_edge_list(matrix):
        return None
    short = entry_rows.widths < cells.shape[1]
    if grid.separator == SPACES and short.any():
        location = entry_rows.location(int(short.argmax()))
        raise InputError(f"{location}: this row of the matrix is short. Give it every entry.")

    notes = [*grid.notes, _note_on_reading(square, matrix, is_declared), *notes_on_gaps(numbers)]
    labels = square.labels or numbered_labels(n)
    rows, columns = np.nonzero(matrix)
    return replace(matrix_arcs(labels, rows, columns, matrix[rows, columns]), notes=notes)


def _without_size_line(grid: CellGrid) -> CellGrid:
    """Leave out a first row `n n` above n rows of n entries."""
    n = len(grid) - 1
    if n < 3 or len(grid.columns) != n or [cell for cell in grid.row(0) if cell] != [str(n), str(n)]:
        return grid
    return grid.take(slice(1, None)).with_notes(f"Skipped line {grid.lines[0]} as the matrix's size.")


def without_margins(grid: CellGrid) -> tuple[CellGrid, Strings]:
    """Return the grid of a matrix without its row of totals, and its cells as a 2-D array of text.

    The array also leaves out a column of totals, and blank columns at either side.
    """
    filled = grid.filled_columns()
    cells = np.stack([_as_objects(column) for column in grid.columns[filled[0] : filled[-1] + 1]], axis=1)
    height, width = cells.shape
    if height > 3 and is_total_label(cells[-1, 0]):
        height -= 1
    if width > 3 and is_total_label(cells[0, -1]):
        width -= 1
    if (height, width) != cells.shape:
        grid = grid.take(slice(height)).with_notes(Caution("Skipped the matrix's totals."))
    return grid, cells[:height, :width]


def _as_objects(column: Cells) -> Strings:
    """Return the cells as an array of Python strings. Equal cells share one string, which saves memory."""
    words, codes = column.factorise()
    return np.array(words, object)[codes]


def _find_square(cells: Strings, grid: CellGrid, is_declared: bool) -> _SquareMatrix | None:
    """Split the 2-D `cells` of `grid` into a square of entries and any labels above or beside it.

    Return None if they have no such shape, or look like an edge list. `is_declared` is true if the user said
    that this is an adjacency matrix. A first row that lacks its corner cell is shifted in place.
    """
    height, width = cells.shape
    top, side = cells[0].tolist(), cells[:, 0].tolist()
    top_is_short = height == width > 1 and not top[-1] and grid.widths[0] < grid.widths[1]
    if top_is_short and _same_labels(top[:-1], side[1:]):
        top = with_blank_corner(top)
        cells[0] = top
    if named_ends(top) and not is_declared:
        return None
    is_wide = is_declared or width > _WIDEST_EDGE_LIST
    has_pandas_row_numbers = side[1:] == [str(row) for row in range(height - 1)]
    if not is_wide and has_pandas_row_numbers and not _same_labels(top[1:], side[1:]):
        return None

    if height == width > 1 and _has_labels_on_both(top, side, is_wide):
        order = _column_order(top[1:], side[1:], is_declared)
        if order is None:
            return None
        return _SquareMatrix(cells[1:, 1:][:, order], labels=side[1:], certain=True)
    if height == width and not grid.header_declared:
        return _SquareMatrix(cells, labels=None, certain=is_wide)
    if height == width + 1 and (grid.header_declared or _may_be_labels(top, is_wide)):
        return _SquareMatrix(cells[1:], labels=top, certain=False)
    if width == height + 1 and not grid.header_declared and _may_be_labels(side, is_wide):
        return _SquareMatrix(cells[:, 1:], labels=side, certain=False)
    return None


def _has_words(cells: Row) -> bool:
    return any(cell.lower() not in ("", "true", "false") and not is_bare_number(cell) for cell in cells)


def _has_labels_on_both(top: Row, side: Row, is_wide: bool) -> bool:
    """Return whether the first row, `top`, and the first column, `side`, both hold labels and not entries.

    `is_wide` says that the grid cannot be an edge list, so that any words there are labels.
    """
    corner, column_labels, row_labels = top[0], top[1:], side[1:]
    is_entry = bool(corner) and not _has_words([corner])
    if is_entry or not all(column_labels) or not all(row_labels):
        return False
    if not corner or _same_labels(column_labels, row_labels):
        return True
    return is_wide and _has_words(column_labels) and _has_words(row_labels)


def _may_be_labels(cells: Row, is_wide: bool) -> bool:
    """Return whether a first row or column may hold labels: words, or the numbers 1, 2, 3 and so on.

    `is_wide` says that the grid cannot be an edge list, so that any distinct numbers will do.
    """
    are_distinct = len(set(cells)) == len(cells) and not set(cells) <= {"0", "1"}
    n = len(cells)
    counts_up = n > 2 and cells in (numbered_labels(n), ["0", *numbered_labels(n - 1)])
    return (
        _has_words(cells[1:]) or counts_up or (is_wide and are_distinct and all(map(is_bare_number, cells)))
    )


def _square_entries(square: _SquareMatrix, entry_rows: CellGrid) -> Floats | None:
    """Return the entries as (n, n) numbers, with NaN where missing; or None if any is an unreadable word.

    If `square.certain` and at most a tenth are words, raise an InputError with a line from `entry_rows`.
    """
    numbers, strays = parse_entries(square.entries, with_marks=square.certain)
    if not strays.any():
        return numbers
    if not square.certain or strays.mean() > 0.1:
        return None
    row, column = np.argwhere(strays)[0].tolist()
    fault = f"{quoted(square.entries[row, column])} in the adjacency matrix is not a number."
    raise InputError(form_advice(f"{entry_rows.location(row)}: {fault} Mend it"))


def _is_unlike_edge_list(matrix: Floats) -> bool:
    """Return whether a small n×n square of numbers is likelier an adjacency matrix than an edge list.

    It is if it has only 0 and 1, or a zero diagonal and n > 2; or if it is symmetric with a zero diagonal, a
    fraction in its first two columns, or n > 3. For n = 1 the entry must be 0.
    """
    n = len(matrix)
    zero_diagonal = not matrix.diagonal().any()
    if n == 1:
        return zero_diagonal
    if np.isin(matrix, (0, 1)).all() or (zero_diagonal and n > 2):
        return True
    ends_are_fractions = bool((matrix[:, :2] % 1).any())
    return np.array_equal(matrix, matrix.T) and (zero_diagonal or ends_are_fractions or n > 3)


def _note_on_reading(square: _SquareMatrix, matrix: Floats, is_declared: bool) -> str:
    n = len(matrix)
    note = f"Read as a {n:,}×{n:,} adjacency matrix."
    if is_declared:
        return note
    if not np.array_equal(matrix, matrix.T) and (square.labels or square.certain):
        return guess_note(note, "incidence")
    return note if square.certain else guess_note(note, "edges")


def loose_spelling(label: str) -> str:
    """Normalise a label so that it equals R's column name for it: 1 equals X1, and 'a b' equals a.b."""
    return re.sub(r"^x(?=\d)|\W", "", folded(label))


def _same_labels(column_labels: Row, row_labels: Row) -> bool:
    return sorted(map(loose_spelling, column_labels)) == sorted(map(loose_spelling, row_labels))


def _column_order(column_labels: Row, row_labels: Row, is_declared: bool) -> list[int] | None:
    """Return, for each row, the index of the column with the same label; or None if the labels do not match.

    Columns with default names such as V1 keep their order. So do columns with wholly different labels, if the
    user said that this is an adjacency matrix (`is_declared`).
    """
    n = len(column_labels)
    for spell in (str, loose_spelling):
        columns = [spell(label) for label in column_labels]
        rows = [spell(label) for label in row_labels]
        if columns == rows:
            return list(range(n))
        index_of = {label: index for index, label in enumerate(columns)}
        if len(index_of) == n and set(columns) == set(rows):
            return [index_of[label] for label in rows]
    r_defaults = [f"V{index + 1}" for index in range(n)]
    pandas_defaults = [str(index) for index in range(n)]
    has_own_names = set(map(loose_spelling, column_labels)).isdisjoint(map(loose_spelling, row_labels))
    if column_labels in (r_defaults, pandas_defaults) or (is_declared and has_own_names):
        return list(range(n))
    return None


def parse_entries(cells: Strings, *, with_marks: bool) -> tuple[Floats, Bools]:
    """Return a matrix's cells as numbers, with NaN where there is none, and a mask of unreadable words.

    Both have the shape of `cells`. TRUE and FALSE are read as 1 and 0. With `with_marks`, so are T and F, yes
    and no, and a cross.
    """
    flat = cells.ravel()
    decimal_mark = proven_decimal_mark(np.unique(flat[:20_000]).tolist()) or "."
    numbers, strays = np.empty(len(flat)), np.empty(len(flat), bool)
    for start in range(0, len(flat), _CHUNK_ENTRIES):
        part = slice(start, start + _CHUNK_ENTRIES)
        numbers[part], strays[part] = parse_numbers(Cells.of(flat[part].tolist()), NumberStyle(decimal_mark))
    if strays.any():
        meanings = _TRUTH_VALUES | _MARKS if with_marks else _TRUTH_VALUES
        numbers[strays] = [meanings.get(word.lower(), np.nan) for word in flat[strays].tolist()]
        strays &= np.isnan(numbers)
    return numbers.reshape(cells.shape), strays.reshape(cells.shape)


def notes_on_gaps(numbers: Floats) -> list[Caution]:
    """Return a warning that the NaN entries of a matrix were taken as 0, or [] if it has none."""
    gaps = int(np.isnan(numbers).sum())
    return [Caution(f"Took the matrix's empty or missing cells, {gaps:,} of them, as 0.")] if gaps else []
