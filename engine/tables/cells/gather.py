"""Rows of cells to a CellGrid, leaving out the title, blank rows and ruled lines."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from engine.arrays import Bools, Ints
from engine.errors import InputError
from engine.phrases import counted, quoted
from engine.tables.cells.delimited import DelimitedText, scan_text
from engine.tables.cells.grid import CellGrid, TitleNote
from engine.tables.cells.rows import (
    LAYOUT_ROWS,
    NO_SEPARATOR,
    SPACES,
    Batch,
    Row,
    commonest,
    filled_width,
    text_lines,
)
from engine.tables.cells.separators import split_line
from engine.tables.numerals import is_bare_number
from engine.tables.strings import TEXT, Strings, as_strings
from engine.tables.unpack import SPARE_LINES, DataFile

_RULED_LINE = re.compile(r"[-=_:+*| ]{3,}")
_MARKDOWN_FENCE = "```"


def grid_from_text(text: str, file: DataFile) -> CellGrid:
    """Return the cells of delimited text, which came from `file`."""
    return grid_from_delimited(scan_text(text, file), file)


def grid_from_delimited(source: DelimitedText, file: DataFile) -> CellGrid:
    """Return the cells of a text whose separator and comments are known."""
    line_ends = source.text.count("\n")
    grid = grid_from_rows(
        source.batches(file.name),
        file,
        separator=source.separator,
        expected_rows=line_ends - source.continued_lines,
    )
    notes = [f"Skipped {counted(source.comment_count, 'comment')}."] if source.comment_count else []
    return replace(
        grid,
        notes=(*source.notes, *notes, *grid.notes),
        continued_lines=source.continued_lines,
        comments=source.leading_comments,
        names_above=tuple(_names_above(grid, source)),
        may_have_commas=source.may_have_commas,
        unfinished=bool(grid.lines[-1] > line_ends),
    )


def grid_from_rows(
    batches: Iterator[Batch], file: DataFile, *, separator: str, expected_rows: int
) -> CellGrid:
    """Return the rows as a grid. `expected_rows` lets too many cells be refused before any is kept."""
    lines, rows = _read_first_rows(batches)
    if not rows:
        raise InputError(
            f"{file.name} has no data, only blank lines or comments. Check that it was saved whole."
        )
    start = _count_title_rows(rows[:LAYOUT_ROWS], separator)
    titles, rows = rows[:start], rows[start:]
    width = max(commonest(map(len, rows)), *map(filled_width, rows[:LAYOUT_ROWS]))
    file.check_limit("columns", width)
    file.check_limit("cells", width * (expected_rows - SPARE_LINES))

    batches = chain([Batch(lines[start:], rows)], batches)
    grid = _stack(batches, width, separator, file.name, expected_rows=expected_rows)
    if titles:
        first_title = quoted(" ".join(cell for cell in titles[0] if cell))
        note = TitleNote(f"Skipped {counted(start, 'line')} above the table, starting {first_title}.")
        grid = replace(grid, notes=(note,), titles=tuple(zip(lines, titles, strict=False)))
    return _without_ruled_lines(grid)


def grid_from_columns(names: Row, batches: Iterable[Batch], file: DataFile) -> CellGrid:
    """Return the grid of a format that names its columns itself. The names are its first row, on line 0."""
    file.check_limit("columns", len(names))
    if not names:
        raise InputError(f"{file.name} has no columns. Check that it was saved with its data.")
    batches = chain([Batch([0], [names])], batches)
    grid = _stack(batches, len(names), NO_SEPARATOR, file.name, keep_blank_rows=True)
    if len(grid) == 1:
        raise InputError(f"{file.name} has no rows of data. Check that it was saved whole.")
    return replace(grid, header_declared=True)


def _read_first_rows(batches: Iterator[Batch]) -> tuple[list[int], list[Row]]:
    """Take batches until the layout can be judged. Returns their rows that are not blank, and the lines."""
    lines: list[int] = []
    rows: list[Row] = []
    for batch in batches:
        for line, row in zip(map(int, batch.lines), _as_lists(batch.rows), strict=True):
            if "".join(row).strip():
                lines.append(line)
                rows.append([cell.strip() for cell in row] if len(rows) < LAYOUT_ROWS else row)
        if len(rows) >= LAYOUT_ROWS:
            break
    return lines, rows


def _as_lists(rows: list[Row] | Strings) -> list[Row]:
    return rows if isinstance(rows, list) else list(rows.astype(TEXT).tolist())


def _count_title_rows(rows: list[Row], separator: str) -> int:
    """Return the index of the first row that is all numbers, or is as wide as a header or a row of data."""
    usual_filled = commonest(sum(map(bool, row)) for row in rows[len(rows) // 3 :])
    for index, row in enumerate(rows):
        if _is_row_of_numbers(rows, index):
            return index
        if _is_wide_enough(row, usual_filled, separator) and not _RULED_LINE.fullmatch("".join(row)):
            return index
    return 0


def _is_row_of_numbers(rows: list[Row], index: int) -> bool:
    filled = [cell for cell in rows[index] if cell]
    if not all(map(is_bare_number, filled)):
        return False
    if len(filled) > 1 or len(rows) == 1:
        return True
    # One number among blanks is a sparse row of data if numbers follow, and a title if words do.
    next_row = rows[index + 1] if index + 1 < len(rows) else []
    return len(rows[index]) > 1 and any(map(is_bare_number, next_row))


def _is_wide_enough(row: Row, usual_filled: int, separator: str) -> bool:
    if separator != SPACES:
        is_corner_and_name = len(row) == 2 and not row[0]
        return sum(map(bool, row)) > usual_filled / 2 or is_corner_and_name
    lacks_corner = len(row) > 1 and len(row) == usual_filled - 1  # R writes no name above its row names
    is_only_weighted_edge = len(row) == 3 and usual_filled == 2 and is_bare_number(row[2])
    return len(row) == usual_filled or lacks_corner or is_only_weighted_edge


def _stack(
    batches: Iterable[Batch],
    width: int,
    separator: str,
    file_name: str,
    *,
    expected_rows: int = 0,
    keep_blank_rows: bool = False,
) -> CellGrid:
    """Join the batches' rows into `width` columns, which grow if there are more rows than expected."""
    columns = [np.empty(expected_rows + 1, TEXT) for _ in range(width)]
    lines, widths = [], []
    end = 0
    for batch in batches:
        matrix, batch_widths = _padded(batch.rows, width, separator)
        filled = np.full(len(matrix), True) if keep_blank_rows else _are_filled(matrix)
        if not filled.all():
            matrix = matrix[filled]
        start, end = end, end + len(matrix)
        for index, cells in enumerate(matrix.T):
            if end > len(columns[index]):
                columns[index] = _enlarged(columns[index][:start], 2 * end)
            columns[index][start:end] = cells
        lines.append(np.asarray(batch.lines, np.intp)[filled])
        widths.append(batch_widths[filled])
    columns = [column[:end] for column in columns]
    return CellGrid(
        file_name, columns, lines=np.concatenate(lines), widths=np.concatenate(widths), separator=separator
    )


def _enlarged(cells: Strings, length: int) -> Strings:
    """Return the cells followed by blanks, which take no memory until they are written to."""
    result = np.empty(length, TEXT)
    result[: len(cells)] = cells
    return result


def _are_filled(matrix: Strings) -> Bools:
    """Return whether each row has a cell that is not blank. In most rows the first cell shows it."""
    blank = np.zeros((), matrix.dtype)
    filled: Bools = matrix[:, 0] != blank
    filled[~filled] = (matrix[~filled] != blank).any(axis=1)
    return filled


def _padded(rows: list[Row] | Strings, width: int, separator: str) -> tuple[Strings, Ints]:
    """Return the rows as a matrix of stripped cells, and the number of cells that each came with."""
    if isinstance(rows, np.ndarray) and rows.shape[1] == width:
        return rows, np.full(len(rows), width)
    rows = _as_lists(rows)
    widths = np.fromiter(map(len, rows), np.intp, len(rows))
    for index in np.flatnonzero(widths != width).tolist():
        row = rows[index]
        if len(row) > width:
            widths[index] = max(filled_width(row), width)
        elif separator == "\t":
            words = " ".join(row).split()
            if len(words) == width and all(map(is_bare_number, words)):  # typed with spaces, among tabs
                row = words
                widths[index] = width
        rows[index] = row[:width] + [""] * (width - len(row))
    cells = as_strings(list(chain.from_iterable(rows)))
    return np.strings.strip(cells).reshape(-1, width), widths


def _without_ruled_lines(grid: CellGrid) -> CellGrid:
    """Leave out lines of dashes, and the fences that Markdown puts around a table."""
    ruled = np.zeros(len(grid), bool)
    for column in grid.columns[:2]:  # a quick look at two characters finds the few rows worth a full one
        ruled |= np.isin(column.astype("U2"), ["--", "==", "__", ":-", "+-", "``"])
    for index in np.flatnonzero(ruled).tolist():
        line = "".join(grid.row(index))
        ruled[index] = bool(_RULED_LINE.fullmatch(line)) or line == _MARKDOWN_FENCE
    if not ruled.any() or ruled.all():
        return grid
    return grid.take(~ruled).with_notes(f"Skipped {counted(int(ruled.sum()), 'ruled line')}.")


def _names_above(grid: CellGrid, source: DelimitedText) -> Row:
    """Return a name for each column from the title or comment just above the rows, or else nothing."""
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
