"""Read a table from text with commas, semicolons, tabs, bars or spaces between its cells."""

import re
from collections.abc import Callable
from dataclasses import replace

from engine.errors import InputError
from engine.files.cells.delimited import scan_text, with_records_joined
from engine.files.cells.gather import grid_from_delimited
from engine.files.cells.grid import CellGrid
from engine.files.cells.to_table import table_from_grid
from engine.files.data_file import BLOCK_BYTES, SPARE_LINES, DataFile
from engine.files.table import Table

_FILLED_LINE = re.compile(rb"\n(?![ \t\0,;]*+(?:[\r\n#%]|\Z))")  # neither empty nor a comment


def read(file: DataFile) -> Table:
    """Return the table in a file of delimited text."""
    file.check_line_count("rows")
    check_size(file, _read_whole)
    return _read_whole(file)


def _read_whole(file: DataFile) -> Table:
    return table_from_grid(_grid(file))


def _grid(file: DataFile) -> CellGrid:
    """Return the file's cells. The decoded text is freed on return, before the cells are converted."""
    return grid_from_delimited(with_records_joined(scan_text(file.text(), file), file.name), file)


def check_size(file: DataFile, read: Callable[[DataFile], Table], *, start: int = 0) -> None:
    """Raise an InputError if a text has more rows or cells than `file.limits`, without parsing all of it.

    Titles, headers and footers are not rows. So `read`, the format's own reader, is given a file of just the
    first and last lines, and the lines between them are counted. The rows begin at the byte `start` or soon
    after. Nothing is raised if the rows do not seem to take one line each.
    """
    raw, limits = file.raw, file.limits
    line_end = b"\n" if b"\n" in raw else b"\r"
    lines = file.line_ends - raw.count(line_end, 0, start) + 1
    may_have_too_many_cells = min(len(raw), lines * limits.columns) > limits.cells
    if lines <= 3 * SPARE_LINES or not (lines > limits.rows or may_have_too_many_cells):
        return
    head_end, tail_start = start, len(raw)
    for _ in range(SPARE_LINES):
        head_end = raw.index(line_end, head_end) + 1
        tail_start = raw.rindex(line_end, 0, tail_start)
    head, tail = raw[:head_end], raw[tail_start + 1 :]
    try:
        ends = read(replace(file, raw=head + tail, notes=[]))
    except InputError:  # reading the whole file finds the fault, with its right line
        return
    if lines <= limits.rows and lines * len(ends.columns) <= limits.cells:
        return
    if len(ends) < 0.75 * _count_filled(head + tail, line_end, start, len(head + tail)):  # a row is no line
        return
    rows = len(ends) + _count_filled(raw, line_end, head_end - 1, tail_start)
    file.check_limit("rows", rows)
    file.check_limit("cells", rows * len(ends.columns))


def _count_filled(raw: bytes, line_end: bytes, start: int, end: int) -> int:
    """Count the lines between the bytes `start` and `end` that are neither empty nor comments."""
    count = 0
    while start < end:
        stop = raw.find(line_end, start + BLOCK_BYTES, end)
        stop = end if stop < 0 else stop
        count += len(_FILLED_LINE.findall(raw[start:stop].replace(line_end, b"\n")))
        start = stop
    return count
