"""Rows of cells to columns of text, without the title, comments and empty rows around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np

from engine.arrays import Bools, Ints
from engine.errors import InputError
from engine.limits import Limits, require
from engine.phrases import counted, quoted
from engine.tables.delimited import SPACES, Batch, Delimited, Row, modal, text_lines
from engine.tables.numerals import is_bare_number
from engine.tables.words import Strings, strings

HEAD = 120  # the rows from which a file's layout is judged
SLACK = 200  # lines allowed past a limit on rows, for titles and comments
_RULE = re.compile(r"[-=_:+*| ]{3,}")


@dataclass(frozen=True, eq=False)
class Grid:
    columns: list[Strings]  # stripped, and padded with blanks
    lines: Ints  # where each row is in the file
    widths: Ints  # the cells that each row came with
    separator: str  # empty for a spreadsheet
    notes: tuple[str, ...] = ()
    title: tuple[str, ...] = ()  # the cells of the last line that was skipped above the rows
    caption: tuple[str, ...] = ()  # from a comment or title above the rows that has a name for each column
    unfinished: bool = False  # the last row has no line end

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, index: int) -> Row:
        return [column[index] for column in self.columns]

    def head(self, count: int = HEAD) -> list[Row]:
        return [list(row) for row in zip(*(column[:count].tolist() for column in self.columns), strict=True)]

    def take(self, rows: slice | Bools, *notes: str) -> "Grid":
        return replace(
            self,
            columns=[column[rows] for column in self.columns],
            lines=self.lines[rows],
            widths=self.widths[rows],
            notes=(*self.notes, *notes),
        )

    def shown(self, index: int) -> str:
        return quoted(" ".join(cell for cell in self.row(index) if cell))


def from_text(source: Delimited, name: str, limits: Limits) -> Grid:
    text = source.text
    grid = gather(source.batches(name), text.count("\n"), source.separator, name, limits)
    notes = [f"Skipped {counted(source.comment_count, 'comment')}."] if source.comment_count else []
    candidates: list[Row] = []
    if grid.title and source.separator in ("\t", SPACES):
        # A header may be spaced unlike its rows, or have single spaces inside its names.
        line = next(islice(text_lines(text), grid.lines[0] - 2, None)).strip()
        candidates += re.sub(r"^\w+:\s", "", line).split(), re.split(r"\s*\t\s*|\s{2,}", line)
    for comment in source.comments[-1:]:
        candidates += source.split(comment.lstrip("#/")), source.split(comment.lstrip("#%/ \t"))
    fits = (row for row in candidates if len(row) == len(grid.columns) and not any(map(is_bare_number, row)))
    caption = next(fits, [])
    unfinished = grid.lines[-1] == text.count("\n") + 1
    return replace(grid, notes=(*notes, *grid.notes), caption=tuple(caption), unfinished=bool(unfinished))


def gather(batches: Iterator[Batch], height: int, separator: str, name: str, limits: Limits) -> Grid:
    """`height` is about the number of rows to come, so that too many cells are refused before any is kept."""
    lines, head = _head(batches)
    if not head:
        raise InputError(f"{name} has no data, only blank lines or comments. Check that it was saved whole.")
    start = _start(head[:HEAD], separator)
    notes = []
    if start:
        title = quoted(" ".join(filter(None, head[0])))
        notes.append(f"Skipped {counted(start, 'line')} above the table, starting {title}.")
    width = max(modal(map(len, head[start:])), *map(_reach, head[start : start + HEAD]))
    require(width, limits.columns, f"columns in {name}", "Keep the columns that you need.")
    require(width * (height - SLACK), limits.cells, f"cells in {name}", "Keep fewer rows or columns.")
    pieces: list[list[Strings]] = [[] for _ in range(width)]
    kept_lines, kept_widths = [], []
    for numbers, rows in chain([(lines[start:], head[start:])], batches):
        block, widths = _padded(rows, width, separator)
        filled = (block != "").any(axis=1)
        for piece, cells in zip(pieces, (block if filled.all() else block[filled]).T, strict=True):
            piece.append(cells.copy())
        kept_lines.append(np.fromiter(numbers, np.intp, len(numbers))[filled])
        kept_widths.append(widths[filled])
    columns = [np.concatenate(pieces.pop(0)) for _ in range(width)]
    kept = np.concatenate(kept_lines), np.concatenate(kept_widths)
    return _without_rules(
        Grid(columns, *kept, separator, tuple(notes), tuple(head[start - 1] if start else ()))
    )


def _padded(rows: list[Row] | Strings, width: int, separator: str) -> tuple[Strings, Ints]:
    """The rows as a matrix of stripped cells, and the number of cells that each had."""
    if isinstance(rows, np.ndarray):
        if rows.shape[1] == width:
            return np.strings.strip(rows), np.full(len(rows), width)
        rows = list(rows.tolist())
    widths = np.fromiter(map(len, rows), np.intp, len(rows))
    for index in np.flatnonzero(widths != width).tolist():
        row = rows[index]
        if separator == "\t" and len(parts := " ".join(row).split()) == width > len(row):
            if all(map(is_bare_number, parts)):  # a line typed with spaces among lines with tabs
                row, widths[index] = parts, width
        elif len(row) > width:
            widths[index] = max(_reach(row), width)
        rows[index] = row[:width] + [""] * (width - len(row))
    return np.strings.strip(strings(list(chain.from_iterable(rows)))).reshape(-1, width), widths


def _reach(row: Row) -> int:
    """The cells up to the last that is not blank."""
    return next((index for index in range(len(row), 0, -1) if row[index - 1].strip()), 0)


def _head(batches: Iterator[Batch]) -> tuple[list[int], list[Row]]:
    lines: list[int] = []
    head: list[Row] = []
    for numbers, rows in batches:
        for number, row in zip(numbers, rows if isinstance(rows, list) else rows.tolist(), strict=True):
            if "".join(row).strip():
                lines.append(number)
                head.append([cell.strip() for cell in row] if len(head) < HEAD else row)
        if len(head) >= HEAD:
            break
    return lines, head


def _start(head: list[Row], separator: str) -> int:
    """The first row that is as wide as a header or a row of data, and so is no title."""
    filled = [sum(map(bool, row)) for row in head]
    usual = modal(filled[len(head) // 3 :])
    for index, row in enumerate(head):
        words = [cell for cell in row if cell]
        # One number is a sparse row of data, or a title if words follow.
        sparse = len(row) > 1 and any(
            is_bare_number(cell) for later in head[index + 1 :][:1] for cell in later
        )
        if all(map(is_bare_number, words)) and (len(words) > 1 or sparse or len(head) == 1):
            return index
        if separator == SPACES:
            # R writes no name above its row names.
            wide = len(row) == usual or (len(row) == usual - 1 > 1)
            wide |= (len(row), usual) == (3, 2) and is_bare_number(row[2])  # the one edge with a weight
        else:
            wide = 2 * len(words) > usual or (len(row) == 2 and not row[0])
        if wide and not _RULE.fullmatch("".join(row)):
            return index
    return 0


def _without_rules(grid: Grid) -> Grid:
    """Lines of dashes, and the fences that Markdown puts around a table."""
    suspects = np.zeros(len(grid), bool)
    for column in grid.columns[:2]:
        suspects |= np.isin(column.astype("U2"), ["--", "==", "__", ":-", "+-", "``"])
    for index in np.flatnonzero(suspects).tolist():
        cells = "".join(grid.row(index))
        suspects[index] = bool(_RULE.fullmatch(cells)) or cells == "```"
    if suspects.any() and not suspects.all():
        return grid.take(~suspects, f"Skipped {counted(int(suspects.sum()), 'ruled line')}.")
    return grid
