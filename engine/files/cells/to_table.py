"""A grid of text to a Table of named, typed columns."""

from dataclasses import replace

import numpy as np

from engine.errors import Caution, InputError
from engine.files.cells.body import data_rows
from engine.files.cells.grid import CellGrid
from engine.files.cells.header import NumericColumns, find_numeric_columns, split_header
from engine.files.column_types import DecimalHint, decimal_hint, infer_column
from engine.files.rows import NO_SEPARATOR, SPACES, Row
from engine.files.table import Column, Table, positional_name
from engine.phrases import counted

_MIN_ROWS_WITH_SUMS = 6


def table_from_grid(grid: CellGrid) -> Table:
    """Return the table in `grid`. This may empty the grid, to free its text column by column."""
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
    """Count the lines between the first row and the last that belong to no row."""
    gaps = int(grid.lines[-1] - grid.lines[0]) + 1 - len(grid) - grid.continued_lines
    if gaps > 0 and grid.separator != NO_SEPARATOR:
        texts = (column for index, column in enumerate(grid.columns) if index not in numeric)
        gaps -= sum(int(column[:-1].count("\n").sum()) for column in texts)
    return gaps


def _take_columns(grid: CellGrid, header: Row, hint: DecimalHint) -> list[Column]:
    """Move the grid's text into typed columns, but for those with neither a name nor a value."""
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
    """Return whether the last row holds totals, though it has no label or one in another language."""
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
