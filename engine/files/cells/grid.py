"""A file's cells as a rectangle of text, before any row is known as the header or any column has a type."""

from dataclasses import dataclass, replace
from typing import Self

from engine.arrays import Bools, Ints
from engine.errors import Caution
from engine.files.arrow import Cells
from engine.files.rows import LAYOUT_ROWS, Row, commonest, filled_width
from engine.phrases import quoted


class TitleNote(Caution):
    """The note on the lines above the rows. It is withdrawn if they prove to belong to the header."""


@dataclass(frozen=True, eq=False)
class CellGrid:
    """Columns of text, without the title, comments and blank rows. Its length counts the rows."""

    file_name: str
    columns: list[Cells]  # stripped, and padded with blanks
    lines: Ints  # where each row is in the file, from 1
    widths: Ints  # the number of cells that each row came with
    separator: str
    notes: tuple[str, ...] = ()
    titles: tuple[tuple[int, Row], ...] = ()  # each line that was skipped above the rows, and its cells
    comments: tuple[str, ...] = ()  # those above the rows
    names_above: tuple[str, ...] = ()  # from a title or comment that has a word for each column
    unfinished: bool = False  # the last row has no line end
    continued_lines: int = 0  # that were joined to the row above them
    header_declared: bool = False  # by the format: the first row is the names, and all the others are data
    index_width: int = 0  # the first columns, if the header declares that they label the rows
    categorical: frozenset[int] = frozenset()  # the columns whose numerals are declared to be categories

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def title(self) -> tuple[str, ...]:
        """The cells of the last line that was skipped above the rows."""
        return tuple(self.titles[-1][1]) if self.titles else ()

    def row(self, index: int) -> Row:
        """Return one row's cells."""
        return [column[index] for column in self.columns]

    def first_rows(self, count: int = LAYOUT_ROWS) -> list[Row]:
        """Return the first `count` rows, or all if there are fewer."""
        return [list(row) for row in zip(*(column[:count].tolist() for column in self.columns), strict=True)]

    def usual_width(self, start: int = 0, count: int = LAYOUT_ROWS) -> int:
        """Return the commonest number of cells among the `count` rows from `start`."""
        return commonest(self.widths[start : start + count].tolist())

    def filled_columns(self) -> list[int]:
        """Return the indices of the columns that are not wholly blank."""
        return [index for index, column in enumerate(self.columns) if column.filled().any()]

    def take(self, rows: slice | Bools | Ints) -> Self:
        """Return a grid of just these rows."""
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
        """Return the grid with further notes."""
        return replace(self, notes=(*self.notes, *notes))

    def quote(self, index: int) -> str:
        """Return a row as a message shows it: in quotes, and cut short if it is long."""
        return quoted(" ".join(cell for cell in self.row(index) if cell))

    def place(self, index: int) -> str:
        """Return the file and line of a row, as the start of a message."""
        return f"{self.file_name}, line {self.lines[index]}"
