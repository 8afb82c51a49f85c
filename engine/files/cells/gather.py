"""Build a CellGrid from delimited text or from rows, leaving out titles, blank rows and ruled lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from engine.arrays import Bools
from engine.errors import InputError
from engine.files.arrow import Cells
from engine.files.cells.delimited import DelimitedText, scan_text
from engine.files.cells.dialect import split_line, with_tight_separators
from engine.files.cells.grid import CellGrid, TitleNote
from engine.files.cells.parser import parse_body
from engine.files.data_file import SPARE_LINES, DataFile
from engine.files.numerals import is_bare_number
from engine.files.rows import (
    BATCH_CELLS,
    LAYOUT_ROWS,
    NO_SEPARATOR,
    SPACES,
    NumberedRow,
    Row,
    commonest,
    count_line_ends,
    filled_width,
    text_lines,
)
from engine.phrases import counted, quoted

_RULED_LINE = re.compile(r"[-=_:+*| ]{3,}")
_MARKDOWN_FENCE = "```"


class _Layout(NamedTuple):
    """Hold a table's titles, first rows and width, as inferred from the start of a file."""

    titles: list[NumberedRow]  # above the table
    first_rows: list[NumberedRow]  # of the table
    width: int


def grid_from_text(text: str, file: DataFile) -> CellGrid:
    """Detect the separator and comments of `text`, and return its cells. `file` gives the name and limits."""
    return grid_from_delimited(scan_text(text, file), file)


def grid_from_delimited(source: DelimitedText, file: DataFile) -> CellGrid:
    """Return the cells of a text whose separator and comments are known.

    Titles, blank rows and ruled lines are left out, but any header stays as a row of the grid.
    """
    line_ends = count_line_ends(source.text)
    expected_rows = line_ends - source.continued_lines
    layout = _find_layout(source.rows(file.name), file, source.separator, expected_rows)
    grid = _without_filler_rows(_parse_rows(source, layout, file.name), layout)
    notes = [f"Skipped {counted(source.comment_count, 'comment')}."] if source.comment_count else []
    return replace(
        grid,
        notes=(*source.notes, *notes, *grid.notes),
        continued_lines=source.continued_lines,
        comments=source.leading_comments,
        names_above=tuple(_names_above(grid, source)),
        unfinished=bool(grid.lines[-1] > line_ends),
    )


def grid_from_rows(rows: Iterator[NumberedRow], file: DataFile, *, expected_rows: int) -> CellGrid:
    """Return a spreadsheet's rows, each given as its number and its cells, as a grid without the titles.

    `expected_rows` is roughly how many rows will come, so that an InputError can refuse an oversized table
    before its rows are read.
    """
    layout = _find_layout(rows, file, NO_SEPARATOR, expected_rows)
    return _without_filler_rows(
        _stack_rows(chain(layout.first_rows, rows), layout.width, NO_SEPARATOR, file.name), layout
    )


def grid_from_columns(names: Row, rows: Iterable[NumberedRow], file: DataFile) -> CellGrid:
    """Return the grid of a format that names its columns itself, such as ARFF.

    `rows` yields the line number and the cells of each row of data. The `names` become the grid's first row,
    on line 0.
    """
    file.check_limit("columns", len(names))
    if not names:
        raise InputError(f"{file.name} has no columns. Check that it was saved with its data.")
    grid = _stack_rows(chain([(0, names)], rows), len(names), NO_SEPARATOR, file.name)
    if len(grid) == 1:
        raise InputError(f"{file.name} has no rows of data. Check that it was saved whole.")
    return replace(grid, header_declared=True)


def _find_layout(rows: Iterator[NumberedRow], file: DataFile, separator: str, expected_rows: int) -> _Layout:
    """Consume the first `rows`, and infer which of them are titles and how many columns the table has.

    Raise an InputError if there is no data, or if `expected_rows` rows of that width would pass the `columns`
    or `cells` of `file.limits`. `separator` is the text's, or NO_SEPARATOR for a spreadsheet.
    """
    filled = ((line, [cell.strip() for cell in row]) for line, row in rows if "".join(row).strip())
    first = list(islice(filled, LAYOUT_ROWS))
    if not first:
        raise InputError(
            f"{file.name} has no data, only blank lines or comments. Check that it was saved whole."
        )
    start = _count_title_rows([row for _, row in first], separator)
    first += islice(filled, start)
    cells = [row for _, row in first[start:]]
    width = max(commonest(map(len, cells)), *map(filled_width, cells))
    file.check_limit("columns", width)
    file.check_limit("cells", width * (expected_rows - SPARE_LINES))
    return _Layout(first[:start], first[start:], width)


def _parse_rows(source: DelimitedText, layout: _Layout, file_name: str) -> CellGrid:
    """Parse all the rows below the titles, including blank ones, into a grid."""
    separator = source.separator
    text = with_tight_separators(source.text, separator)
    first_line, _ = layout.first_rows[0]
    usual_width = commonest(len(row) for _, row in layout.first_rows)
    start = sum(map(len, islice(text_lines(text), first_line - 1)))
    body = parse_body(text, separator, usual_width, start=start, first_line=first_line, file_name=file_name)
    columns, height = body.columns, len(body.lines)
    for index, column in enumerate(columns):  # in place, so that each old column is freed at once
        columns[index] = column.stripped()
    if layout.width > usual_width:
        columns += [Cells.blank(height)] * (layout.width - usual_width)
    grid = CellGrid(file_name, columns, body.lines, np.broadcast_to(usual_width, height), separator)
    uneven = _stack_rows(body.uneven_rows, layout.width, separator, file_name)
    if not len(uneven):
        return grid
    grid = _concatenated([grid, uneven])
    return grid.take(np.argsort(grid.lines, kind="stable"))


def _without_filler_rows(grid: CellGrid, layout: _Layout) -> CellGrid:
    """Return the grid without blank rows and lines of dashes, and with the titles of `layout` recorded."""
    filled = _are_filled(grid)
    count = int(np.count_nonzero(filled))
    grid = grid.take(slice(count) if filled[:count].all() else filled)  # a slice copies nothing
    if layout.titles:
        first_title = quoted(" ".join(cell for cell in layout.titles[0][1] if cell))
        note = TitleNote(
            f"Skipped {counted(len(layout.titles), 'line')} above the table, starting {first_title}."
        )
        grid = replace(grid, notes=(note,), titles=tuple(layout.titles))
    return _without_ruled_lines(grid)


def _count_title_rows(rows: list[Row], separator: str) -> int:
    """Return how many of a file's first `rows` are titles, such as a caption or the data's source.

    Titles are the rows above the first row that is all numbers or `_is_wide_enough`.
    """
    usual_filled = commonest(sum(map(bool, row)) for row in rows[len(rows) // 3 :])
    for index, row in enumerate(rows):
        if _is_row_of_numbers(rows, index):
            return index
        if _is_wide_enough(row, usual_filled, separator) and not _RULED_LINE.fullmatch("".join(row)):
            return index
    return 0


def _is_row_of_numbers(rows: list[Row], index: int) -> bool:
    """Return whether `rows[index]` is data: all numbers, and not a lone number in a title."""
    filled = [cell for cell in rows[index] if cell]
    if not all(map(is_bare_number, filled)):
        return False
    if len(filled) > 1 or len(rows) == 1:
        return True
    # One number among blanks is a sparse row of data if numbers follow, and a title if words do.
    next_row = rows[index + 1] if index + 1 < len(rows) else []
    return len(rows[index]) > 1 and any(map(is_bare_number, next_row))


def _is_wide_enough(row: Row, usual_filled: int, separator: str) -> bool:
    """Return whether a row can be a header or data, where most rows have `usual_filled` filled cells.

    It must fill over half that many (just that many, if `separator` is SPACES), unless it is a header without
    the index columns' names, or the one edge with a weight.
    """
    if separator != SPACES:
        is_corner_and_name = len(row) == 2 and not row[0]
        filled = sum(map(bool, row))
        names_last_columns = filled > 1 and len(row) == usual_filled and all(row[-filled:])  # after an index
        return filled > usual_filled / 2 or is_corner_and_name or names_last_columns
    lacks_corner = len(row) > 1 and len(row) == usual_filled - 1  # R writes no name above its row names
    is_only_weighted_edge = len(row) == 3 and usual_filled == 2 and is_bare_number(row[2])
    return len(row) == usual_filled or lacks_corner or is_only_weighted_edge


def _stack_rows(rows: Iterator[NumberedRow], width: int, separator: str, file_name: str) -> CellGrid:
    """Return the numbered rows as a grid of `width` columns, cutting or padding each row to that width.

    The cells are stripped. Only a batch of rows at a time is held as Python lists.
    """
    parts = []
    while True:
        batch = list(islice(rows, max(BATCH_CELLS // width, LAYOUT_ROWS)))
        fitted = [_fit_to_width(row, width, separator) for _, row in batch]
        cells = Cells.of(list(chain.from_iterable(row for row, _ in fitted))).stripped()
        columns = [cells[index::width] for index in range(width)] if batch else [cells] * width
        lines = np.array([line for line, _ in batch], np.intp)
        parts.append(
            CellGrid(file_name, columns, lines, np.array([count for _, count in fitted], np.intp), separator)
        )
        if not batch:
            return _concatenated(parts)


def _fit_to_width(row: Row, width: int, separator: str) -> tuple[Row, int]:
    """Return the row cut or padded to `width` cells, and the number of cells that it came with.

    Blank cells past `width` are not counted. If the `separator` is a tab, a short row of numbers that was
    typed with spaces is split again.
    """
    if len(row) == width:
        return row, width
    if len(row) > width:
        return row[:width], max(filled_width(row), width)
    if separator == "\t":
        words = " ".join(row).split()
        if len(words) == width and all(map(is_bare_number, words)):  # typed with spaces, among tabs
            return words, width
    return row + [""] * (width - len(row)), len(row)


def _concatenated(grids: list[CellGrid]) -> CellGrid:
    """Return one grid with the rows of all the `grids`, and with the other fields of the first."""
    return replace(
        grids[0],
        columns=[Cells.joined(parts) for parts in zip(*(grid.columns for grid in grids), strict=True)],
        lines=np.concatenate([grid.lines for grid in grids]),
        widths=np.concatenate([grid.widths for grid in grids]),
    )


def _are_filled(grid: CellGrid) -> Bools:
    """Return a mask of the rows that have at least one cell that is not blank."""
    filled = np.zeros(len(grid), bool)
    for column in grid.columns:
        filled |= column.filled()
        if filled.all():
            break
    return filled


def _without_ruled_lines(grid: CellGrid) -> CellGrid:
    """Leave out lines of dashes, and the fences that Markdown puts around a table."""
    ruled = np.zeros(len(grid), bool)
    for column in grid.columns[:2]:  # a quick look at two characters finds the few rows worth a full one
        ruled[column.starting_with(["--", "==", "__", ":-", "+-", "``"])] = True
    if not ruled.any():
        return grid
    lines = map("".join, grid.take(ruled).first_rows(len(grid)))
    ruled[ruled] = [bool(_RULED_LINE.fullmatch(line)) or line == _MARKDOWN_FENCE for line in lines]
    if not ruled.any() or ruled.all():
        return grid
    return grid.take(~ruled).with_notes(f"Skipped {counted(int(ruled.sum()), 'ruled line')}.")


def _names_above(grid: CellGrid, source: DelimitedText) -> Row:
    """Return the column names in the title or comment just above the rows, as in `# x y`.

    Return [] unless that line has one name, which is not a number, for each column.
    """
    candidates: list[Row] = []
    if grid.title and source.separator in ("\t", SPACES):
        # A header may be spaced unlike its rows, or have single spaces inside its names.
        line = next(islice(text_lines(source.text), grid.lines[0] - 2, None)).strip()
        candidates.append(re.sub(r"^\w+:\s", "", line).split())
        candidates.append(re.split(r"\s*\t\s*|\s{2,}", line))
    if source.leading_comments:
        comment = source.leading_comments[-1]
        candidates.append(split_line(comment.lstrip("#/"), source.separator))  # "% fat" may be a name
        candidates.append(split_line(comment.lstrip("#%/ \t"), source.separator))
    for names in candidates:
        if len(names) == len(grid.columns) and not any(map(is_bare_number, names)):
            return names
    return []
