"""Hold a file's cells as a grid of text, and trim the grid to its rows of data.

Tables and edge lists recognise their headers and footers by different rules: a table's header has words above
numbers, while an edge list may be all words. Each reader brings its rules, and shares the trimming here.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from engine.arrays import Bools, Ints
from engine.errors import Caution, InputError
from engine.files.arrow import Cells
from engine.files.rows import LAYOUT_ROWS, Row, commonest, filled_width
from engine.phrases import counted, quoted

_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|summe|mean|average|median)\b\W*", re.IGNORECASE)


class TitleNote(Caution):
    """Mark the note about skipped titles, so that it can be removed if they prove to be header rows."""


@dataclass(frozen=True, eq=False)
class CellGrid:
    """Hold a file's cells as columns of text, without titles, comments and blank rows.

    A title is a line above the table, such as a caption. A header is an ordinary row here. `len` counts the
    rows.
    """

    file_name: str
    columns: list[Cells]  # stripped, and padded with blanks
    lines: Ints  # where each row is in the file, from 1
    widths: Ints  # the number of cells that each row came with
    separator: str
    notes: tuple[str, ...] = ()
    titles: tuple[tuple[int, Row], ...] = ()  # each line that was skipped above the rows, and its cells
    comments: tuple[str, ...] = ()  # those above the rows
    names_above: tuple[str, ...] = ()  # from a title or comment that has a word for each column
    unfinished: bool = False  # the last row has no line end, so the file may be cut short
    continued_lines: int = 0  # the number of lines that were joined to the row above them
    header_declared: bool = False  # the format guarantees that the first row is the header
    index_width: int = 0  # the number of leading columns that the header declares as the index
    categorical: frozenset[int] = frozenset()  # the columns whose numerals are declared to be categories

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def title(self) -> tuple[str, ...]:
        """Return the cells of the last title line above the rows, or () if there is none."""
        return tuple(self.titles[-1][1]) if self.titles else ()

    def row(self, index: int) -> Row:
        """Return the cells of the row at `index`, with one for each column."""
        return [column[index] for column in self.columns]

    def first_rows(self, count: int = LAYOUT_ROWS) -> list[Row]:
        """Return the first `count` rows, or all if there are fewer."""
        return [list(row) for row in zip(*(column[:count].tolist() for column in self.columns), strict=True)]

    def usual_width(self, start: int = 0, count: int = LAYOUT_ROWS) -> int:
        """Return the commonest number of cells in the `count` rows from the index `start` on."""
        return commonest(self.widths[start : start + count].tolist())

    def filled_columns(self) -> list[int]:
        """Return the indices of the columns that are not wholly blank."""
        return [index for index, column in enumerate(self.columns) if column.filled().any()]

    def take(self, rows: slice | Bools | Ints) -> Self:
        """Return a new grid of the rows that a slice, a mask or an array of indices selects."""
        columns = [column[rows] for column in self.columns]
        return replace(self, columns=columns, lines=self.lines[rows], widths=self.widths[rows])

    def with_first_row(self, cells: Row) -> Self:
        """Return the grid with these cells in place of its first row's."""
        columns = [
            Cells.joined([Cells.of([cell]), column[1:]])
            for cell, column in zip(cells, self.columns, strict=True)
        ]
        widths = self.widths.copy()
        widths[0] = max(widths[0], filled_width(cells))
        return replace(self, columns=columns, widths=widths)

    def with_notes(self, *notes: str) -> Self:
        """Return a copy of the grid with further notes, which tell the user how it was read."""
        return replace(self, notes=(*self.notes, *notes))

    def quote(self, index: int) -> str:
        """Return the row at `index` as a message shows it: in quotes, and cut short if it is long."""
        return quoted(" ".join(cell for cell in self.row(index) if cell))

    def location(self, index: int) -> str:
        """Return "FILE, line N" for the row at `index`, to open a message."""
        return f"{self.file_name}, line {self.lines[index]}"


def is_total_label(cell: str) -> bool:
    """Return whether `cell` is a word such as Total, Sum or Mean."""
    return _TOTAL.fullmatch(cell) is not None


def with_blank_corner(header: Row) -> Row:
    """Return the header shifted one column to the right: a blank comes first, and the last cell is dropped.

    R writes no name above its row names, so its header is one cell short.
    """
    return ["", *header[:-1]]


def below_header(grid: CellGrid, header_row: int, *, has_units: bool) -> CellGrid:
    """Return the rows below the header at index `header_row`, with notes on the lines that were skipped.

    If `has_units` is true, the row just below the header is skipped too.
    """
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
    """Remove the rows that repeat the header, as they do in files that were concatenated."""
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
    """Return the grid without the rows of totals and remarks at its end, and with a note on them.

    `is_total` and `is_remark` take a row's index and say whether that row is one. The first `keep` rows are
    never removed.
    """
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
    """Raise an InputError if the file seems to stop in the middle of its last row.

    That row then has no line end and fewer than `usual_width` cells, and every other row has at least that
    many.
    """
    if grid.unfinished and grid.widths[-1] < usual_width and (grid.widths[:-1] >= usual_width).all():
        raise InputError(
            f"{grid.file_name} seems cut short: line {grid.lines[-1]}, its last, stops after "
            f"{grid.widths[-1]} of {usual_width} cells. Download it again, or complete or delete that line."
        )


def too_wide_error(grid: CellGrid, index: int, *, expected: int) -> InputError:
    """Return the error for the row at `index`, which has more than the `expected` number of cells."""
    return InputError(
        f"{grid.location(index)}: {counted(int(grid.widths[index]), 'cell')} where {expected} were expected. "
        "Put quotation marks around a cell that holds the separator, or mend the line."
    )
