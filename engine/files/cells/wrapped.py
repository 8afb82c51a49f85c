"""Rows of numbers that are wrapped over several lines, as in the files of StatLib and Fortran programs."""

import re
from dataclasses import replace
from itertools import islice

from engine.errors import Caution, InputError
from engine.files.cells.delimited import DelimitedText
from engine.files.cells.separators import split_line
from engine.files.numerals import is_missing, is_number
from engine.files.rows import LAYOUT_ROWS, SPACES, Row, text_lines
from engine.phrases import counted

_MIN_RECORDS = 3
_FOOTER_LINES = 10

NumberedLine = tuple[int, str]  # its number from 1, and its text


def with_records_joined(source: DelimitedText, file_name: str) -> DelimitedText:
    """Return the text with each record on one line, if the lines' widths repeat, as in 11, 3, 11, 3."""
    separator = source.separator
    first_lines = islice(enumerate(text_lines(source.text), 1), 3 * LAYOUT_ROWS)
    lines = [(number, line) for number, line in first_lines if line.strip()][:LAYOUT_ROWS]
    layout = _find_layout(lines, separator)
    if layout is None:
        return source
    first_line, widths = layout
    text, records = _joined(source.text, separator, first_line, widths, file_name)
    note = Caution(
        f"Read every {len(widths)} lines from line {first_line} on as one row of {sum(widths)} cells, "
        "since their lengths repeat. If each line is a row, mark its missing values with NA."
    )
    continued_lines = records * (len(widths) - 1)
    return replace(source, text=text, notes=(*source.notes, note), continued_lines=continued_lines)


def _cells(line: str, separator: str) -> Row:
    return split_line(line.strip().removesuffix(separator), separator)


def _is_numeric(row: Row) -> bool:
    return 2 * sum(is_number(cell) or is_missing(cell) for cell in row[:20]) >= len(row[:20])


def _find_layout(lines: list[NumberedLine], separator: str) -> tuple[int, list[int]] | None:
    """Return the line on which the records or their header start, and the cells on each line of a record."""
    rows = [_cells(line, separator) for _, line in lines]
    widths = [len(row) for row in rows]
    end = len(rows)
    while end > max(len(rows) - _FOOTER_LINES, 0) and not _is_numeric(rows[end - 1]):
        end -= 1
    numeric_start = end
    while numeric_start and _is_numeric(rows[numeric_start - 1]):
        numeric_start -= 1
    starts = range(numeric_start, min(numeric_start + 3, end))  # a title may pass for numbers
    for start in starts:
        texts = [line for _, line in lines[start:end]]
        # A file that is cut short is refused later, so its last line does not count here.
        period = _period(widths[start : end - 1]) or _period(_indents(texts, widths[start:end], separator))
        if not period:
            continue
        pattern = widths[start : start + period]
        if start >= period and widths[start - period : start] == pattern:  # the header is wrapped too
            return lines[start - period][0], pattern
        names_one_line = start > 0 and separator != SPACES and widths[start - 1] == max(pattern)
        has_gaps = separator != SPACES and len({line.count(separator) for line in texts}) == 1
        return None if names_one_line or has_gaps else (lines[start][0], pattern)
    return None


def _period(values: list[int]) -> int | None:
    """Return the least number of values after which they repeat, unless they are all the same."""
    for period in range(1, (len(values) + 1) // _MIN_RECORDS + 1):
        if values[period:] == values[:-period]:
            return period if period > 1 else None
    return None


def _indents(lines: list[str], widths: list[int], separator: str) -> list[int]:
    """Return which lines are indented, if all have as many cells and it is not to line the numbers up."""
    if separator != SPACES or len(set(widths)) > 1 or lines[0][0].isspace():
        return []
    whole_parts = [re.match(r"\s*[-+]?\d*", line) for line in lines]
    are_lined_up = len({match.end() for match in whole_parts if match}) == 1
    are_flush_right = len({line.index(line.split()[0]) + len(line.split()[0]) for line in lines}) == 1
    return [] if are_lined_up or are_flush_right else [int(line[0].isspace()) for line in lines]


def _joined(text: str, separator: str, first_line: int, widths: list[int], file_name: str) -> tuple[str, int]:
    """Return the text with each record on its first line and its other lines blank, and their count."""
    lines = text.split("\n")
    filled = [index for index in range(first_line - 1, len(lines)) if lines[index].strip()]
    while not _is_numeric(_cells(lines[filled[-1]], separator)):
        filled.pop()  # a footer
    remedy = "Mend the record, or put each on one line."
    for count, index in enumerate(filled):
        place = count % len(widths)
        found = len(_cells(lines[index], separator))
        if found != widths[place]:
            raise InputError(
                f"{file_name}, line {index + 1}: {counted(found, 'cell')} where {widths[place]} were "
                f"expected, as each record is wrapped over {len(widths)} lines. {remedy}"
            )
        if place:
            first = filled[count - place]
            lines[first] = lines[first].strip().removesuffix(separator) + separator + lines[index].strip()
            lines[index] = ""
    if len(filled) % len(widths):
        raise InputError(
            f"{file_name} stops at line {filled[-1] + 1}, inside a record of {len(widths)} lines. {remedy}"
        )
    return "\n".join(lines), len(filled) // len(widths)
