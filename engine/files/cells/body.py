"""Which rows under a table's header are data, and which are totals, remarks, or have the wrong width."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial

import numpy as np

from engine.errors import Caution, InputError
from engine.files.cells.grid import CellGrid
from engine.files.cells.layout import (
    check_not_cut_short,
    is_total_label,
    without_footer,
    without_repeated_header,
)
from engine.files.numerals import is_missing, is_number, without_flag
from engine.files.rows import LAYOUT_ROWS, SPACES, Row, filled_width
from engine.phrases import counted

_SUBTOTAL_SPELLINGS = [
    spelling
    for word in ("Subtotal", "Sub total", "Sub-total")
    for spelling in (word, word.lower(), word.upper())
]


def data_rows(body: CellGrid, header: Row | None, numeric: Collection[int]) -> CellGrid:
    """Return the rows of data among those under the header. `numeric` indexes the columns of numbers."""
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


def too_wide_error(grid: CellGrid, index: int, *, expected: int) -> InputError:
    """Return the error for a row that has more cells than were `expected`."""
    return InputError(
        f"{grid.place(index)}: {counted(int(grid.widths[index]), 'cell')} where {expected} were expected. "
        "Put quotation marks around a cell that holds the separator, or mend the line."
    )


def _is_total(grid: CellGrid, index: int) -> bool:
    for column, cell in zip(grid.columns, grid.row(index), strict=True):
        if not is_missing(cell):
            # 'Average' may be one of a column's categories, but then it comes again.
            return is_total_label(cell) and int(column.equals(cell).sum()) == 1
    return False


def _is_remark(grid: CellGrid, index: int, *, numeric: Collection[int], usual_width: int) -> bool:
    """Return whether a row is prose, such as the source of the data."""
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
    """Blank each row that has too few cells, as nothing tells which it lacks. It keeps its row number."""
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
