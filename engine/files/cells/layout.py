"""Cutting a grid down to its rows of data, for tables and edge lists alike.

What marks a header or a footer differs: in a table it is words where the columns hold numbers, while an
edge list may be all words. Each reader brings those rules, and the cutting and its notes are here.
"""

import re
from collections.abc import Callable

import numpy as np

from engine.errors import Caution, InputError
from engine.files.cells.grid import CellGrid
from engine.files.rows import LAYOUT_ROWS, Row
from engine.phrases import counted

_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|summe|mean|average|median)\b\W*", re.IGNORECASE)


def is_total_label(cell: str) -> bool:
    """Return whether `cell` is a word such as Total, Sum or Mean."""
    return _TOTAL.fullmatch(cell) is not None


def with_blank_corner(header: Row) -> Row:
    """Return a header that is one name short, moved one column right: R names no column of row names."""
    return ["", *header[:-1]]


def below_header(grid: CellGrid, header_row: int, *, has_units: bool) -> CellGrid:
    """Return the rows under the header and its row of units, with notes on the other rows that go."""
    notes = []
    if header_row:
        titles = counted(header_row, "line")
        notes.append(Caution(f"Skipped {titles} above the header, starting {grid.quote(0)}."))
    start = header_row + 1
    if has_units:
        line = grid.lines[start]
        notes.append(Caution(f"Skipped line {line} as units or a second header: {grid.quote(start)}."))
        start += 1
    return grid.take(slice(start, None)).with_notes(*notes)


def without_repeated_header(grid: CellGrid, header: Row) -> CellGrid:
    """Leave out the header where it comes again, as it does in files that were joined end to end."""
    repeats = np.ones(len(grid), bool)
    for column, name in zip(grid.columns, header, strict=True):
        repeats &= column.equals(name)
        if not repeats.any():
            return grid
    if repeats.all():
        return grid
    note = Caution(f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header.")
    return grid.take(~repeats).with_notes(note)


def without_footer(
    grid: CellGrid, *, is_total: Callable[[int], bool], is_remark: Callable[[int], bool], keep: int
) -> CellGrid:
    """Leave out the last rows that are totals or remarks, as told by index, but never the first `keep`."""
    end = len(grid)
    earliest = max(keep, len(grid) - LAYOUT_ROWS)
    while end > earliest and (is_total(end - 1) or is_remark(end - 1)):
        end -= 1
    if end == len(grid):
        return grid
    skipped = range(end, len(grid))
    what = "totals" if any(map(is_total, skipped)) else "a footer"
    note = Caution(
        f"Skipped {counted(len(skipped), 'line')} at the end as {what}, starting {grid.quote(end)}."
    )
    return grid.take(slice(end)).with_notes(note)


def check_not_cut_short(grid: CellGrid, usual_width: int) -> None:
    """Refuse a file that stops in the middle of its last row, where all the other rows are whole."""
    if grid.unfinished and grid.widths[-1] < usual_width and (grid.widths[:-1] >= usual_width).all():
        raise InputError(
            f"{grid.file_name} seems cut short: line {grid.lines[-1]}, its last, stops after "
            f"{grid.widths[-1]} of {usual_width} cells. Download it again, or complete or delete that line."
        )
