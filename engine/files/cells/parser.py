"""Parse the body of a delimited text with Arrow's CSV reader, once its separator and width are known."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from engine.arrays import Ints
from engine.errors import InputError
from engine.files.arrow import Cells, CellsBuilder, WholeNumberCells, count_digits, to_numpy
from engine.files.cells.dialect import split_cells
from engine.files.rows import BLOCK_CHARACTERS, NumberedRow, count_line_ends, text_blocks

_BLOCK_BYTES = 1 << 21  # parsed at a time, so that a large text is never copied whole
_BLOCK_BYTES_PER_COLUMN = 1 << 13  # Arrow has a fixed cost for each column of each block
_MAX_EDGE_LIST_WIDTH = 4  # two ends, a weight and a time
_MIN_EDGE_LIST_CHARACTERS = 100_000  # a shorter text is quick to parse as cells


class Body(NamedTuple):
    """Hold the parsed rows of a text: those of the usual width as columns, and the others as single rows."""

    columns: list[Cells]  # not stripped; an empty line is a row of blanks
    lines: Ints  # on which each row of `columns` starts
    uneven_rows: Iterator[NumberedRow]


def parse_body(text: str, separator: str, width: int, *, start: int, first_line: int, file_name: str) -> Body:
    """Split `text` into cells at `separator`, from the character index `start` on.

    `first_line` is the number, from 1, of the line that begins there. The rows with `width` cells are
    returned as columns, and the others one by one. Raise an InputError that names `file_name` if a quoted
    cell never ends.

    >>> body = parse_body('a,"b\\nc"\\nd\\ne,f', ",", 2, start=0, first_line=1, file_name="mine.csv")
    >>> body.columns[1].tolist(), body.lines.tolist(), list(body.uneven_rows)
    (['b\\nc', 'f'], [1, 4], [(3, ['d'])])
    """
    block_bytes = _BLOCK_BYTES + _BLOCK_BYTES_PER_COLUMN * width
    if whole_columns := _parse_whole_numbers(text, separator, width, start, block_bytes):
        return Body(whole_columns, np.arange(first_line, first_line + len(whole_columns[0])), iter(()))
    blocks = text_blocks(text, start, block_bytes)
    has_quotes = '"' in text
    # This line is appended to detect an unclosed quote. Arrow normally reports it as too wide, but an
    # unclosed quote silently takes in the rest of the file, including this line.
    sentinel = "\x1e" + separator * width
    if has_quotes:  # then only the parser can tell where a row ends
        pieces: Iterable[Iterable[str]] = [chain(blocks, ["" if text.endswith("\n") else "\n", sentinel])]
    else:
        pieces = ([block] for block in blocks)
    builders = [CellsBuilder() for _ in range(width)]
    uneven: dict[int, str] = {}  # the text of each row of another width, by its index
    row_count = 0

    def parse(source: pa.Buffer) -> tuple[pa.Table, dict[int, str]]:
        """Return one piece's rows of the usual width, and the text of its other rows by their index."""
        if not has_quotes and source.size > block_bytes // 2:
            with suppress(pa.ArrowInvalid):  # a row has another width, or is longer than a block
                return _read_csv(source, separator, width, has_quotes, block_bytes // 4, use_threads=True)
        try:
            return _read_csv(source, separator, width, has_quotes, 2 * block_bytes)
        except pa.ArrowInvalid:  # a row is longer than a block
            return _read_csv(source, separator, width, has_quotes, source.size + 1)

    for table, skipped_rows in map(parse, map(_to_buffer, pieces)):
        for builder, column in zip(builders, table.columns, strict=True):
            for chunk in column.chunks:
                builder.append(Cells(chunk))
        uneven |= {row_count + index: row for index, row in skipped_rows.items()}
        row_count += len(table) + len(skipped_rows)
    columns = [builder.finish() for builder in builders]

    is_even = np.ones(row_count, bool)
    is_even[list(uneven)] = False
    lines = np.arange(first_line, first_line + len(is_even))
    line_count = (
        count_line_ends(text) + (not text.endswith("\n")) + 2 - first_line if has_quotes else len(lines)
    )
    if line_count != len(lines):
        breaks = np.zeros(len(lines), np.intp)  # inside each row's cells
        breaks[is_even] = sum(column.count("\n") for column in columns)
        breaks[~is_even] = [row.count("\n") for row in uneven.values()]
        lines[1:] += np.cumsum(breaks[:-1])
    if has_quotes and uneven.pop(len(lines) - 1, None) != sentinel:
        raise open_quotation_error(file_name, int(lines[-1]))
    rows = ((int(lines[index]), split_cells(row, separator)) for index, row in uneven.items())
    return Body(columns, lines if is_even.all() else lines[is_even], rows)


def _parse_whole_numbers(text: str, separator: str, width: int, start: int, block_bytes: int) -> list[Cells]:
    """Parse a long list of numbered edges straight to integers, and return its `width` columns.

    Return [] unless the text, from the character `start` on, is exactly what writing the integers out would
    give. About `block_bytes` of it are copied for Arrow at a time.
    """
    if width > _MAX_EDGE_LIST_WIDTH or len(text) - start < _MIN_EDGE_LIST_CHARACTERS:
        return []
    is_whole = text[start : start + 1000].replace(separator, "").replace("\n", "").isdecimal()
    if not is_whole or "x" in text or "X" in text:  # Arrow would take 0x1F for a whole number
        return []
    names = [str(index) for index in range(width)]
    options = (
        csv.ReadOptions(column_names=names, block_size=BLOCK_CHARACTERS),
        csv.ParseOptions(delimiter=separator),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.uint32()), null_values=[]),
    )
    sources = (pa.BufferReader(_to_buffer([block])) for block in text_blocks(text, start, block_bytes))
    try:
        table = pa.concat_tables([csv.read_csv(source, *options) for source in sources])
    except pa.ArrowInvalid:
        return []
    columns = [to_numpy(column.combine_chunks(), np.uint32) for column in table.columns]
    # Any further character is a leading zero, a space, a quotation mark or a blank line.
    characters = sum(map(count_digits, columns)) + len(table) * width - (not text.endswith("\n"))
    return list(map(WholeNumberCells, columns)) if characters == len(text) - start else []


def open_quotation_error(file_name: str, line: int) -> InputError:
    """Return the error for a quoted cell that runs to the end of the file."""
    return InputError(
        f"{file_name}, line {line}: a quotation mark opens a cell that does not end. Close or remove it."
    )


def _to_buffer(blocks: Iterable[str]) -> pa.Buffer:
    """Return the blocks of text as UTF-8 in Arrow's own memory.

    Arrow's reading thread may be the last to release its input. If that were a Python object, the thread
    would need the interpreter, and would abort a process that is just exiting.
    """
    stream = pa.BufferOutputStream()
    for block in blocks:
        stream.write(block.encode())
    return stream.getvalue()


def _read_csv(
    source: pa.Buffer,
    separator: str,
    width: int,
    has_quotes: bool,
    block_bytes: int,
    *,
    use_threads: bool = False,
) -> tuple[pa.Table, dict[int, str]]:
    """Return an Arrow table of the CSV rows with `width` cells, and the other rows' text by row index.

    Quotation marks are ordinary characters unless `has_quotes` is true. Arrow parses `block_bytes` at a time,
    and raises ArrowInvalid for a row that is longer.

    With `use_threads`, Arrow cannot number the other rows, so the first of them raises ArrowInvalid too.
    Arrow has a thread for each core, or as many as OMP_NUM_THREADS says: one, in a student's process.
    """
    uneven: dict[int, str] = {}

    def skip_row(row: csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    table = csv.read_csv(
        pa.BufferReader(source),
        csv.ReadOptions(column_names=names, use_threads=use_threads, block_size=block_bytes),
        csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if has_quotes else False,
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=None if use_threads else skip_row,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return table, uneven
