"""Parse the body of a delimited text with Arrow's CSV reader, once its separator and width are known."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyarrow import csv

from engine.arrays import Ints
from engine.errors import InputError
from engine.files.arrow import Cells, CellsBuilder, map_in_threads
from engine.files.cells.dialect import split_cells
from engine.files.rows import NumberedRow, count_line_ends, text_blocks

_BLOCK_BYTES = 1 << 20
_BLOCK_BYTES_PER_COLUMN = 1 << 12  # Arrow has a fixed cost for each column of each block


class Body(NamedTuple):
    """Hold the parsed rows of a text: those of the usual width as columns, and the others as single rows."""

    columns: list[Cells]  # not stripped; an empty line is a row of blanks
    lines: Ints  # on which each row of `columns` starts
    uneven_rows: Iterator[NumberedRow]


def parse_body(text: str, separator: str, width: int, *, start: int, first_line: int, file_name: str) -> Body:
    """Parse `text` from the character `start`, at which line `first_line` begins.

    Most rows have `width` cells.

    >>> body = parse_body('a,"b\\nc"\\nd\\ne,f', ",", 2, start=0, first_line=1, file_name="mine.csv")
    >>> body.columns[1].tolist(), body.lines.tolist(), list(body.uneven_rows)
    (['b\\nc', 'f'], [1, 4], [(3, ['d'])])
    """
    block_bytes = _BLOCK_BYTES + _BLOCK_BYTES_PER_COLUMN * width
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
        try:
            return _read_csv(source, separator, width, has_quotes, 2 * block_bytes)
        except pa.ArrowInvalid:  # a row is longer than a block
            return _read_csv(source, separator, width, has_quotes, source.size + 1)

    is_large = not has_quotes and len(text) > block_bytes
    for table, skipped_rows in map_in_threads(parse, map(_to_buffer, pieces), is_large=is_large):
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
    return Body(columns, lines[is_even], rows)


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
    source: pa.Buffer, separator: str, width: int, has_quotes: bool, block_bytes: int
) -> tuple[pa.Table, dict[int, str]]:
    """Parse CSV. Return a table of the rows with `width` cells, and the other rows' text by row index."""
    uneven: dict[int, str] = {}

    def skip_row(row: csv.InvalidRow) -> str:
        uneven[row.number - 1] = row.text
        return "skip"

    names = [str(index) for index in range(width)]
    table = csv.read_csv(
        pa.BufferReader(source),
        # Arrow reports the numbers of invalid rows only when it parses in one thread.
        csv.ReadOptions(column_names=names, use_threads=False, block_size=block_bytes),
        csv.ParseOptions(
            delimiter=separator,
            quote_char='"' if has_quotes else False,
            newlines_in_values=has_quotes,
            ignore_empty_lines=False,
            invalid_row_handler=skip_row,
        ),
        csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return table, uneven
