"""Convert a grid of text to a Table: drop totals, remarks and broken rows, and give each column a type."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np

from engine.errors import Caution, InputError
from engine.files.cells.grid import (
    CellGrid,
    check_not_cut_short,
    is_total_label,
    too_wide_error,
    without_footer,
    without_repeated_header,
)
from engine.files.cells.header import NumericColumns, find_numeric_columns, split_header
from engine.files.column_types import DecimalHint, decimal_hint, infer_column
from engine.files.numerals import is_missing, is_number, without_flag
from engine.files.rows import LAYOUT_ROWS, NO_SEPARATOR, SPACES, Row, filled_width
from engine.files.table import Column, Table, positional_name
from engine.phrases import counted

_MIN_ROWS_WITH_SUMS = 6  # in a shorter table, the last row may equal the sums by chance

_SUBTOTAL_SPELLINGS = [
    spelling
    for word in ("Subtotal", "Sub total", "Sub-total")
    for spelling in (word, word.lower(), word.upper())
]


def table_from_grid(grid: CellGrid) -> Table:
    """Find the header and the data in `grid`, and convert them to a Table.

    Do not use `grid` afterwards: its list of columns may be emptied, to free their text as soon as it is
    converted.
    """
    if grid.header_declared:
        hint = DecimalHint(".", proven=False)
        columns = _take_columns(grid.take(slice(1, None)), grid.row(0), hint)
        return Table(tuple(columns), notes=grid.notes)
    numeric = find_numeric_columns(grid)
    header, grid = split_header(grid, numeric)
    grid = data_rows(grid, header, numeric)
    notes = list(grid.notes)
    if (gaps := _count_gaps(grid, numeric)) > 0:
        notes.append(f"Skipped {counted(gaps, 'line')} with no row of data, between the rows.")

    width = len(grid.columns)
    hint = decimal_hint(grid.columns, grid.separator)
    columns = _take_columns(grid, header or [""] * width, hint)
    if not columns:
        raise InputError(f"{grid.file_name} has no rows of data. Check the file.")
    if len(columns) < width and grid.separator != SPACES:
        notes.append(f"Skipped {counted(width - len(columns), 'empty column')}.")
    if _ends_in_sums(columns):
        notes.append(Caution(f"Skipped line {grid.lines[-1]} as totals: it holds the sum of each column."))
        columns = [_without_last_row(column) for column in columns]
    return Table(tuple(columns), notes=tuple(notes))


def _count_gaps(grid: CellGrid, numeric: NumericColumns) -> int:
    """Count the blank or skipped lines between the first row of data and the last.

    A line break inside a quoted cell is no such line, and can only be in a column that is not `numeric`.
    """
    gaps = int(grid.lines[-1] - grid.lines[0]) + 1 - len(grid) - grid.continued_lines
    if gaps > 0 and grid.separator != NO_SEPARATOR:
        texts = (column for index, column in enumerate(grid.columns) if index not in numeric)
        gaps -= sum(int(column[:-1].count("\n").sum()) for column in texts)
    return gaps


def _take_columns(grid: CellGrid, header: Row, hint: DecimalHint) -> list[Column]:
    """Pop each column from `grid.columns`, and return them all as typed Columns named by `header`.

    A column with no name and no value is skipped. `hint` settles an ambiguous decimal mark.
    """
    columns = []
    for position, heading in enumerate(header, 1):
        cells = grid.columns.pop(0)
        name = " ".join(heading.split())
        if position - 1 in grid.categorical:
            columns.append(Column(name, position, "text", words=cells.to_strings()))
        elif name or cells.filled().any():
            column = infer_column(
                cells,
                name or positional_name(position),
                position=position,
                lines=grid.lines,
                hint=hint,
                is_text=grid.header_declared,
            )
            columns.append(replace(column, named=bool(name), is_index=position <= grid.index_width))
    return columns


def _ends_in_sums(columns: list[Column]) -> bool:
    """Return whether the last row holds the sums of the columns, whatever its label says."""
    if len(columns[0]) < _MIN_ROWS_WITH_SUMS:
        return False
    convincing_sums = 0
    for column in columns:
        if column.numbers is None:
            continue
        above, last = column.numbers[:-1], column.numbers[-1]
        if np.isnan(last) or last == 0:
            continue
        with np.errstate(all="ignore"):
            is_sum = abs(np.nansum(above) - last) <= 1e-4 * abs(last)
            is_doubling = last == 2 * above[-1]  # 1, 2, 4, 8… nearly sum to the next
        if is_sum and not is_doubling and np.count_nonzero(above) > 3:
            convincing_sums += 1
        elif not is_sum and column.position > 1:  # the first column may number the rows
            return False
    return convincing_sums > 1 or (convincing_sums == 1 and any(column.missing()[-1] for column in columns))


def _without_last_row(column: Column) -> Column:
    numbers = None if column.numbers is None else column.numbers[:-1]
    words = None if column.words is None else column.words[:-1]
    return replace(column, numbers=numbers, words=words)


def data_rows(body: CellGrid, header: Row | None, numeric: Collection[int]) -> CellGrid:
    """Return `body`, the rows under the header, without footers, subtotals and repeats of the header.

    A row with too many cells, or a file that is cut short, raises an InputError. A row with too few cells is
    made blank. `numeric` holds the indices of the numeric columns.
    """
    usual_width = body.usual_width()
    grid = body
    if numeric:
        is_remark = partial(_is_remark, body, numeric=numeric, usual_width=usual_width)
        grid = without_footer(body, is_total=partial(_is_total, body), is_remark=is_remark, keep=1)
    if len(grid) == len(body):  # a file that reaches its footer is whole
        check_not_cut_short(grid, usual_width)
    if header:
        grid = without_repeated_header(grid, header)
    grid = _without_subtotals(grid)
    _check_not_too_wide(grid, header or [], usual_width)
    return _with_short_rows_blank(grid, usual_width)


def _is_total(grid: CellGrid, index: int) -> bool:
    """Return whether the row at `index` starts with a label such as Total that occurs nowhere else."""
    for column, cell in zip(grid.columns, grid.row(index), strict=True):
        if not is_missing(cell):
            # 'Average' may be one of a column's categories, but then it comes again.
            return is_total_label(cell) and int(column.equals(cell).sum()) == 1
    return False


def _is_remark(grid: CellGrid, index: int, *, numeric: Collection[int], usual_width: int) -> bool:
    """Return whether the row at `index` is prose, such as the source of the data.

    `numeric` holds the indices of the numeric columns, and `usual_width` is the number of cells in most rows.
    """
    row = grid.row(index)
    first_value = next((cell for cell in row if not is_missing(cell)), None)
    if first_value is None or is_number(without_flag(first_value)):
        return False
    numbers = sum(is_number(without_flag(row[column])) for column in numeric)
    filled = sum(map(bool, row))
    if grid.separator == SPACES and grid.widths[index] != usual_width:
        return numbers < filled / 2
    marks_missing_value = any(row[column] and is_missing(row[column]) for column in numeric)
    if numbers or marks_missing_value:
        return False
    return len(numeric) > 1 or (filled == 1 and usual_width > 1)


def _without_subtotals(grid: CellGrid) -> CellGrid:
    subtotals = np.zeros(len(grid), bool)
    rows = grid.columns[0].starting_with(["Sub", "sub", "SUB"])
    subtotals[rows] = [cell[:9] in _SUBTOTAL_SPELLINGS for cell in grid.columns[0][rows].tolist()]
    if not subtotals.any() or subtotals.all():
        return grid
    note = Caution(f"Skipped {counted(int(subtotals.sum()), 'line')} of subtotals.")
    return grid.take(~subtotals).with_notes(note)


def _check_not_too_wide(grid: CellGrid, header: Row, usual_width: int) -> None:
    """Raise an InputError if a row has filled cells past both the header and `usual_width`.

    `usual_width` is the number of cells in most rows.
    """
    named_width = filled_width(header)
    allowed = max(usual_width, named_width)
    for index in np.flatnonzero(grid.widths > allowed).tolist():
        if grid.widths[index] > len(grid.columns) or any(grid.row(index)[allowed:]):
            raise too_wide_error(grid, index, expected=allowed)
    if grid.separator == "," and 0 < named_width < usual_width and all(header[:named_width]):
        # Decimal commas that are not quoted look like further columns of whole numbers, without names.
        for column in grid.columns[named_width:]:
            if all(cell.isdecimal() for cell in column[:LAYOUT_ROWS].tolist()):
                raise too_wide_error(grid, 0, expected=named_width)


def _with_short_rows_blank(grid: CellGrid, usual_width: int) -> CellGrid:
    """Return the grid with every cell blank in each row that is too short, and with a note.

    It is unknown which cell such a row lacks. A row is too short if it stops before the last of the first
    `usual_width` columns that is at least half filled. It stays, so that later rows keep their numbers.
    """
    needed = 0
    for position, column in enumerate(grid.columns[:usual_width], 1):
        if column[:LAYOUT_ROWS].filled().mean() >= 0.5:
            needed = position
    short = grid.widths < needed
    if not short.any():
        return grid
    columns = [column.blanked(short) for column in grid.columns]
    note = Caution(
        f"Left out {counted(int(short.sum()), 'row')} with fewer than {needed} cells, "
        f"the first on line {grid.lines[short][0]}."
    )
    return replace(grid, columns=columns).with_notes(note)
