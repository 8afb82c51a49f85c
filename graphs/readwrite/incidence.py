"""Read matrices whose rows and columns are not the same vertices: incidence tables and cross-tabulations."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Caution, InputError, Message, Parameter
from engine.files.grids import CellGrid, with_blank_corner
from engine.files.numerals import is_bare_number
from engine.files.rows import LAYOUT_ROWS, SPACES, Row
from engine.files.strings import Strings, new_numbering
from engine.phrases import quoted
from graphs.convert import Arcs, matrix_arcs
from graphs.readwrite.adjacency import loose_spelling, notes_on_gaps, parse_entries, without_margins
from graphs.readwrite.common import Form, form_advice, guess_note, numbered_labels
from graphs.readwrite.edge_header import named_ends


@dataclass(frozen=True, eq=False)
class _LabelledMatrix:
    """Hold a grid's cells, split into the entries and the labels of the rows and columns."""

    entries: Strings  # (rows, columns)
    row_labels: Row | None
    column_labels: Row | None
    has_corner: bool  # a blank one, which shows that there are labels on both sides


def two_mode_arcs(
    row_labels: Sequence[str], column_labels: Sequence[str], rows: Ints, columns: Ints, values: Floats
) -> Arcs:
    """Return the bipartite graph of a matrix whose rows and columns are two kinds of vertex.

    Entry k joins `row_labels[rows[k]]` to `column_labels[columns[k]]`, with the weight `values[k]`. If each
    column holds just a 1 and a −1, the columns are instead the edges between the rows.
    """
    nonzero = values != 0
    rows, columns, values = rows[nonzero], columns[nonzero], values[nonzero]
    entries_per_column = np.bincount(columns, minlength=len(column_labels))
    has_pairs = bool((entries_per_column == 2).all())
    if has_pairs and (np.abs(values) == 1).all() and not np.bincount(columns, values).any():
        ends = rows[np.lexsort((values, columns))]
        note = "Read each column as an edge between its rows with 1 and −1."
        return Arcs(row_labels, ends[0::2], ends[1::2], notes=[note])
    notes: list[str] = [
        f"The {len(row_labels):,} rows and the {len(column_labels):,} columns are all vertices, "
        "and an entry joins its row to its column."
    ]
    if has_pairs:
        notes.append(Caution("Each column has two entries. If a column is an edge, make one of them −1."))
    if not set(row_labels).isdisjoint(column_labels):
        row_labels = [f"L{label}" for label in row_labels]
        column_labels = [f"R{label}" for label in column_labels]
        notes.append("The labels of the rows start with L, and those of the columns with R.")
    weights = None if (values == 1).all() else values
    return Arcs([*row_labels, *column_labels], rows, columns + len(row_labels), weights=weights, notes=notes)


def read_rectangle(grid: CellGrid, read_as: Form | None) -> Arcs | None:
    """Read a grid as a matrix that need not be square, or return None if it looks like an edge list.

    In an incidence table, the rows and columns are two kinds of vertex. In a cross-tabulation, a row and a
    column with the same label are one vertex. If neither the labels nor `read_as` say which it is, raise an
    InputError.
    """
    if read_as is None and not _looks_like_matrix(grid.take(slice(LAYOUT_ROWS))):
        return None
    grid, cells = without_margins(grid)
    table = _split_labels(cells, grid)
    numbers, strays = parse_entries(table.entries, with_marks=True)
    height, width = numbers.shape
    entry_rows = grid.take(slice(len(grid) - height, None))
    if strays.any():
        row, column = np.argwhere(strays)[0].tolist()
        fault = (
            f"{entry_rows.location(row)}: {quoted(table.entries[row, column])} in the matrix is not a number."
        )
        raise InputError(form_advice(f"{fault} Mend it"))
    is_uneven = entry_rows.widths != entry_rows.usual_width()
    if grid.separator == SPACES and is_uneven.any():
        fault = f"{entry_rows.location(int(is_uneven.argmax()))}: this row of the matrix differs in length."
        raise InputError(form_advice(f"{fault} Give it every entry"))

    matrix = np.nan_to_num(numbers)
    form = read_as or _form_from_labels(table, matrix, grid.file_name)
    rows, columns = np.nonzero(matrix)
    values = matrix[rows, columns]
    if form == "incidence":
        row_labels = table.row_labels or numbered_labels(height)
        arcs = two_mode_arcs(row_labels, table.column_labels or numbered_labels(width), rows, columns, values)
        guess = guess_note(f"Read as a {height:,}×{width:,} incidence table.", "edges")
    else:
        arcs = _cross_tabulation_arcs(table, rows, columns, values, grid.file_name)
        reading = "Read as a cross-tabulation, in which a row and a column with one label are one vertex."
        guess = guess_note(reading, "incidence")
    return replace(
        arcs, notes=[*grid.notes, *([] if read_as else [guess]), *arcs.notes, *notes_on_gaps(numbers)]
    )


def _split_labels(cells: Strings, grid: CellGrid) -> _LabelledMatrix:
    """Split the cells into entries and labels.

    The first row and the first column are labels if they hold words, or if the corner cell is blank.
    """
    if min(cells.shape) < 2:
        return _LabelledMatrix(cells, row_labels=None, column_labels=None, has_corner=False)
    top = cells[0].tolist()
    if not top[-1] and all(top[:-1]) and grid.widths[0] < grid.widths[1] and _are_words(cells[1:, 0]):
        top = with_blank_corner(top)
    has_corner = not top[0] and all(top[1:]) and bool((cells[1:, 0] != "").all())
    has_top = grid.header_declared or has_corner or _are_words(cells[0, 1:])
    has_side = has_corner or _are_words(cells[1:, 0])
    if _are_words(cells[:1, 0]) and not (has_top and has_side):  # a named corner, beside numbered labels
        has_top = has_top or _are_numbered(top[1:])
        has_side = has_side or _are_numbered(cells[1:, 0].tolist())
    if not has_side and len(cells) > 2 and np.isin(cells[1:LAYOUT_ROWS, 1:], ["0", "1"]).all():
        has_side = _are_numbered(cells[1 if has_top else 0 :, 0].tolist())
    first_row = 1 if has_top else 0
    first_column = 1 if has_side else 0
    return _LabelledMatrix(
        cells[first_row:, first_column:],
        row_labels=cells[first_row:, 0].tolist() if has_side else None,
        column_labels=top[first_column:] if has_top else None,
        has_corner=has_corner,
    )


def _are_words(cells: Strings) -> bool:
    """Return whether a first row or column holds labels, and not entries such as numbers, yes and no."""
    _, strays = parse_entries(cells[:LAYOUT_ROWS], with_marks=True)
    is_alphabet = len(cells) > 2 and len(set(cells[:LAYOUT_ROWS].tolist())) > 2  # x, y, z are no marks
    return bool(strays.mean() >= 0.5 or (strays.any() and is_alphabet))


def _are_numbered(cells: Row) -> bool:
    """Return whether the cells are distinct whole numbers, and not just the entries 0 and 1."""
    return all(map(str.isdecimal, cells)) and len(set(cells)) == len(cells) and not set(cells) <= {"0", "1"}


def _looks_like_matrix(grid: CellGrid) -> bool:
    """Return whether a grid's first rows look like a matrix, and not like an edge list.

    They do if the entries are all 0 and ±1, or if they have labels on both sides and zeros or names that
    would make no sense as edges.
    """
    if len(grid) < 2 or len(grid.filled_columns()) < 2 or named_ends(grid.row(0)):
        return False
    grid, cells = without_margins(grid)
    table = _split_labels(cells, grid)
    numbers, strays = parse_entries(table.entries, with_marks=table.row_labels is not None)
    height, width = numbers.shape
    if strays.any() or width < 2:
        return False
    matrix = np.nan_to_num(numbers)
    if np.isin(matrix, (-1, 0, 1)).all():
        return not _may_be_tiny_edge_list(table, matrix)
    rows, columns = table.row_labels, table.column_labels
    if rows is None or columns is None or len(set(rows)) < height:
        return False
    has_words = not any(map(is_bare_number, rows))
    has_zeros = int(np.count_nonzero(~matrix.all(axis=0))) > 1
    return has_zeros or (has_words and (table.has_corner or bool(_shared_labels(rows, columns))))


def _may_be_tiny_edge_list(table: _LabelledMatrix, matrix: Floats) -> bool:
    """Return whether a narrow `matrix` of 0 and 1 could also be an edge list among the vertices 0 and 1.

    It could be an edge or two, or a star whose hub is 0 or 1 and whose weights are 1.
    """
    height, width = matrix.shape
    if table.has_corner or width > 3:
        return False
    if table.row_labels is None:
        return height < 3 and bool(matrix[:, 2:].all())
    has_numbered_rows = all(map(is_bare_number, table.row_labels))
    return width == 2 and bool(matrix[:, 1:].all() if has_numbered_rows else matrix.all())


def _shared_labels(row_labels: Row, column_labels: Row) -> set[str]:
    return set(map(loose_spelling, row_labels)) & set(map(loose_spelling, column_labels))


def _form_from_labels(table: _LabelledMatrix, matrix: Floats, file_name: str) -> Form:
    """Return "adjacency" if the rows and columns share names, or "incidence" if they are two kinds of vertex.

    `matrix` holds the entries of `table` as numbers. Raise an InputError if the labels leave it in doubt.
    """
    rows, columns = table.row_labels, table.column_labels
    height, width = matrix.shape
    fault = f"{file_name} looks like a {height:,}×{width:,} matrix"
    if rows is None or columns is None:
        raise rectangle_error(f"{fault}, and not a list of edges.")
    shared = _shared_labels(rows, columns)
    if height == width and len(shared) < height:
        in_place = sum(
            loose_spelling(row) == loose_spelling(column) for row, column in zip(rows, columns, strict=True)
        )
        could_be_adjacency = not matrix.diagonal().any() or np.array_equal(matrix, matrix.T)
        if in_place == len(shared) and (shared or could_be_adjacency):  # a label may be misspelt
            unmatched = next((label for label in rows if loose_spelling(label) not in shared), rows[0])
            raise rectangle_error(f"{fault}, but its row {quoted(unmatched)} has no column of that name.")
    if shared and any(not is_bare_number(label) for label in shared):
        return "adjacency"
    if shared:
        raise rectangle_error(f"{fault} whose rows and columns are numbered, and may or may not be the same.")
    is_binary = np.isin(matrix, (0, 1)).all()
    if is_binary and (matrix.sum(axis=0) == 2).all():
        raise rectangle_error(
            f"{fault} in which each column may be an edge (if so, make one of its ones −1)."
        )
    if not table.has_corner and (not is_binary or all(map(is_bare_number, columns))):
        raise rectangle_error(f"{fault}, and not a list of edges.")
    return "incidence"


def rectangle_error(fault: str) -> InputError:
    """Return the error for a matrix whose meaning is unclear: the sentence `fault`, and then the remedies."""
    message = Message(
        fault,
        " If its rows and columns are two kinds of vertex, say ",
        Parameter("read_as", "incidence"),
        "; if they are the same vertices, ",
        Parameter("read_as", "adjacency"),
        "; if each row is an edge, ",
        Parameter("read_as", "edges"),
        ".",
    )
    return InputError(message, "read_as")


def _cross_tabulation_arcs(
    table: _LabelledMatrix, rows: Ints, columns: Ints, values: Floats, file_name: str
) -> Arcs:
    """Return an arc from a row's label to a column's label for each entry of a labelled matrix.

    Entry k is in the row `rows[k]` and the column `columns[k]`, and has the weight `values[k]`. A row and a
    column with the same label are one vertex. Raise an InputError if either side has no labels.
    """
    if table.row_labels is None or table.column_labels is None:
        height, width = table.entries.shape
        message = Message(
            f"{file_name} is a {height:,}×{width:,} matrix. An adjacency matrix is square, or has labels on "
            "both sides. If the rows and columns are two kinds of vertex, say ",
            Parameter("read_as", "incidence"),
            ".",
        )
        raise InputError(message, "read_as")
    row_with_spelling = {loose_spelling(label): label for label in table.row_labels}
    index_of = new_numbering()
    tails = np.array([index_of[label] for label in table.row_labels])
    column_labels = [
        label if label in index_of else row_with_spelling.get(loose_spelling(label), label)
        for label in table.column_labels
    ]
    heads = np.array([index_of[label] for label in column_labels])
    return matrix_arcs(list(index_of), tails[rows], heads[columns], values)
