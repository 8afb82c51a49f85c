"""Prepare delimited text, such as CSV, for parsing: find its separator, and remove its comments.

A *record* is one row of the table. Some old files wrap each record over several lines, which are joined here.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from engine.errors import Caution, InputError
from engine.files.cells.dialect import (
    ANY_SEPARATOR,
    COMMENT_MARK,
    SEPARATORS,
    csv_reader,
    guess_separator,
    has_quoted_lines,
    split_cells,
    split_line,
    up_to_comment,
    uses_single_quotes,
    with_cells_on_one_line,
    with_double_quotes,
    without_quoted_lines,
)
from engine.files.cells.parser import open_quotation_error
from engine.files.data_file import DataFile
from engine.files.numerals import is_missing, is_number
from engine.files.rows import (
    BLOCK_CHARACTERS,
    LAYOUT_ROWS,
    SPACES,
    NumberedRow,
    Row,
    commonest,
    text_lines,
)
from engine.limits import require
from engine.phrases import counted, quoted

_COMMENT_LINE = re.compile(rf"\n{COMMENT_MARK}.*")  # a comment, unless it proves to be data
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_EXCEL_HINT = re.compile(r'"?sep=([\t !#-~])"?[,;\t ]*(?=\n)', re.IGNORECASE)

_MIN_RECORDS = 3  # a pattern of line lengths that repeats less often may be chance
_FOOTER_LINES = 10  # of prose that may follow wrapped rows without hiding their pattern

NumberedLine = tuple[int, str]  # its number from 1, and its text


@dataclass(frozen=True)
class DelimitedText:
    """Hold a delimited text without its comments, together with its separator."""

    text: str  # a comment leaves a blank line, so that lines keep their numbers
    separator: str
    leading_comments: tuple[str, ...]  # those above the first row
    comment_count: int
    notes: tuple[str, ...] = ()
    continued_lines: int = 0  # left blank by joining them to the line above

    def rows(self, file_name: str) -> Iterator[NumberedRow]:
        """Yield the line number and the unstripped cells of each row, blank rows included.

        This is slow, and meant for the first few rows. `file_name` is for the error about an unclosed quote.
        """
        if '"' not in self.text:
            for line, row in enumerate(text_lines(self.text), 1):
                yield line, split_cells(row.removesuffix("\n"), self.separator)
            return
        reader = csv_reader(text_lines(self.text), self.separator)
        line = 1
        try:
            for row in reader:
                yield line, row
                line = reader.line_num + 1
        except csv.Error:  # the open cell grew past the module's limit
            raise open_quotation_error(file_name, line) from None


def scan_text(text: str, file: DataFile) -> DelimitedText:
    """Detect the separator of `text`, and return it with the text cleaned for parsing.

    Comments are blanked, single quotes become double quotes, and padding at the ends of lines is removed.
    Raise an InputError if one of the first lines has more cells than `file.limits.columns`.
    """
    hint = _EXCEL_HINT.match(text)
    if hint:
        text = text[hint.end() :]
    text, notes = _normalise_quotes(text, file)
    uncommented = _first_uncommented_lines(text)
    _check_width(uncommented, file)
    if padding := _find_padding(uncommented):
        text = "\n".join([line.rstrip(padding) for line in text.split("\n")])
        uncommented = _first_uncommented_lines(text)
        cause = "as a spreadsheet leaves it when it saves a file that it opened with the wrong separator"
        notes = (*notes, f"Ignored the {quoted(padding)} at the ends of the lines, {cause}.")
    lines = uncommented or _first_lines(text_lines(text))
    _check_width(lines, file)
    separator = hint[1] if hint else guess_separator(lines)
    # Searching for one character is ten times as quick as for two, so it is tried first.
    if not any(mark[0] in text and mark in text for mark in ("#", "%", "//")):
        return DelimitedText(text, separator, leading_comments=(), comment_count=0, notes=notes)

    rows = [split_line(line, separator) for line in lines]
    numbered_rows = sum(is_number(row[0]) for row in rows if row)
    starts_with_numbers = bool(uncommented) and numbered_rows > len(rows) / 2
    # In a first column of text, #python may be a label.
    data_width = None if starts_with_numbers else commonest(map(len, rows))
    return replace(_without_comments(text, separator, data_width), notes=notes)


def _normalise_quotes(text: str, file: DataFile) -> tuple[str, tuple[str, ...]]:
    """Convert quoting that a CSV parser would misread, and return the new text and any note for the user.

    Cells in single quotes get double quotes, and quotes around whole lines are removed.
    """
    opening = text[:BLOCK_CHARACTERS]
    if "'" not in opening and '"' not in opening:
        return text, ()
    lines = _first_uncommented_lines(text)
    _check_width(lines, file)
    if has_quoted_lines(lines):
        note = "Whole lines are in quotation marks, and were split at the separator inside them."
        return without_quoted_lines(text), (note,)
    if "'" in opening:
        separator = guess_separator(_first_uncommented_lines(with_double_quotes(opening, ANY_SEPARATOR)))
        if uses_single_quotes(opening, separator):
            return with_double_quotes(text, separator), ()
    return text, ()


def _find_padding(lines: list[str]) -> str:
    """Return the character that pads the ends of the lines, or "" if they are not padded.

    Padding is a comma or semicolon that is not the real separator, such as the ; of `a,b,y;;`.
    """
    for padding in ";,":
        ends = [line.rstrip("\n").endswith(padding) for line in lines]
        if len(lines) < 2 or not (ends[0] or 2 * sum(ends) > len(ends)):
            continue
        bare = [line.rstrip("\n").rstrip(padding) for line in lines]
        body = bare[len(bare) // 3 :]  # past any title
        separator = guess_separator(bare)
        is_one_column = all(map(is_number, body)) and not (separator in bare[0] and not is_number(bare[0]))
        if separator in (padding, SPACES) or is_one_column:
            continue
        cell_counts = {len(split_line(line, separator)) for line in body}
        has_header_or_data = any(
            len(split_line(line, separator)) in cell_counts for line in bare[: len(bare) // 3 or 1]
        )
        if len(cell_counts) == 1 and cell_counts != {1} and has_header_or_data:
            return padding
    return ""


def _first_uncommented_lines(text: str) -> list[str]:
    """Return the text's first lines that are neither blank nor comments, for inferring the layout.

    A line break inside a quoted cell becomes a space, so that each item is a whole row.
    """
    end = text.find("\n", BLOCK_CHARACTERS) + 1 or len(text)
    opening = with_cells_on_one_line(text[:end])
    lines = chain(text_lines(opening), text_lines(text, start=end))
    return _first_lines(line for line in lines if not _COMMENT_LINE.match("\n" + line))


def _first_lines(lines: Iterable[str]) -> list[str]:
    """Return the first LAYOUT_ROWS lines that are not blank, stopping early past BLOCK_CHARACTERS."""
    first = []
    size = 0
    for line in islice((line for line in lines if line.strip(" \t\n,;")), LAYOUT_ROWS):
        first.append(line)
        size += len(line)
        if size > BLOCK_CHARACTERS and len(first) > 5:
            break
    return first


def _check_width(lines: list[str], file: DataFile) -> None:
    """Raise an InputError if one of the `lines` has more cells than `file.limits.columns`.

    The cells are only estimated, since splitting a huge line at each possible separator would be slow.
    """
    limit = file.limits.columns
    for line in lines:
        if len(line) > limit:
            words = len(line[: 100 * limit].split())
            at_least = max(*map(line.count, SEPARATORS), words // 8)  # a cell may hold several words
            require(at_least, limit, f"or more columns in {file.name}", "Keep the columns that you need.")


def _without_comments(text: str, separator: str, data_width: int | None) -> DelimitedText:
    """Replace each comment (a line that starts with #, % or //) by a blank line.

    A line with no space after its # or %, such as `#python,3`, is kept as data if `separator` splits it into
    `data_width` cells; never if `data_width` is None. The result also counts the comments.
    """
    text = "\n" + text
    parts = []
    leading = []
    count = 0
    position = 0
    above_data = True
    for match in _comment_candidates(text, separator):
        line = match[0].lstrip()
        is_label = data_width is not None and re.match(r"[#%]\w", line)
        if _SPREADSHEET_ERROR.match(line) or (is_label and len(split_line(line, separator)) == data_width):
            continue
        before = text[position : match.start()]
        above_data = above_data and not before.strip()
        if above_data:
            leading.append(line)
        parts += [before, "\n"]
        count += 1
        position = match.end()
    text = "".join([*parts, text[position:]])[1:]
    if separator == SPACES and '"' not in text and "# " in text:
        text, inline_count = re.subn(r"[ \t]# .*", "", text)
        count += inline_count
    return DelimitedText(text, separator, leading_comments=tuple(leading), comment_count=count)


def _comment_candidates(text: str, separator: str) -> Iterator[re.Match[str]]:
    """Yield a match for each line that starts with #, % or //, unless it is inside a quoted cell.

    Each match runs from the line break before the line to the end of the line.
    """
    rows_pattern = up_to_comment(separator) if '"' in text else None
    position = 0
    while match := _COMMENT_LINE.search(text, position):
        if rows_pattern and (rows := rows_pattern.match(text, position)):
            match = _COMMENT_LINE.match(text, rows.end())
        if not match:
            return
        yield match
        position = match.end()


def with_records_joined(source: DelimitedText, file_name: str) -> DelimitedText:
    """Put each row of the table on one line, if the file wraps its rows as StatLib and Fortran programs do.

    Wrapping is recognised by cell counts that repeat from line to line, such as 11, 3, 11, 3. Any other text
    is returned unchanged. `file_name` is for the InputError about a line that breaks the pattern.
    """
    separator = source.separator
    first_lines = islice(enumerate(text_lines(source.text), 1), 3 * LAYOUT_ROWS)
    lines = [(number, line) for number, line in first_lines if line.strip()][:LAYOUT_ROWS]
    layout = _find_wrapping(lines, separator)
    if layout is None:
        return source
    first_line, cell_counts = layout
    text, records = _join_records(source.text, separator, first_line, cell_counts, file_name)
    note = Caution(
        f"Read every {len(cell_counts)} lines from line {first_line} on as one row of {sum(cell_counts)} "
        "cells, since their lengths repeat. If each line is a row, mark its missing values with NA."
    )
    continued_lines = records * (len(cell_counts) - 1)
    return replace(source, text=text, notes=(*source.notes, note), continued_lines=continued_lines)


def _record_cells(line: str, separator: str) -> Row:
    """Return the stripped cells of one line, ignoring a separator at its end."""
    return split_line(line.strip().removesuffix(separator), separator)


def _is_numeric(row: Row) -> bool:
    """Return whether at least half of the row's first 20 cells are numbers or missing values."""
    return 2 * sum(is_number(cell) or is_missing(cell) for cell in row[:20]) >= len(row[:20])


def _find_wrapping(lines: list[NumberedLine], separator: str) -> tuple[int, list[int]] | None:
    """Detect rows that are each wrapped over several lines, or return None if the rows are not wrapped.

    `lines` are the text's first lines that are not blank, with their numbers. Return the number of the line
    at which wrapping starts (a wrapped header included), and the cell counts of the lines of one row, such as
    [11, 3].
    """
    rows = [_record_cells(line, separator) for _, line in lines]
    cell_counts = [len(row) for row in rows]
    if len(set(cell_counts)) == 1 and not any(line[0].isspace() for _, line in lines):
        return None  # the usual case, in which neither cell counts nor indents can form a pattern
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
        period = _period(cell_counts[start : end - 1]) or _period(
            _indents(texts, cell_counts[start:end], separator)
        )
        if not period:
            continue
        pattern = cell_counts[start : start + period]
        if start >= period and cell_counts[start - period : start] == pattern:  # the header is wrapped too
            return lines[start - period][0], pattern
        names_one_line = start > 0 and separator != SPACES and cell_counts[start - 1] == max(pattern)
        has_gaps = separator != SPACES and len({line.count(separator) for line in texts}) == 1
        return None if names_one_line or has_gaps else (lines[start][0], pattern)
    return None


def _period(values: list[int]) -> int | None:
    """Return the shortest length after which the values repeat: 2 for 11, 3, 11, 3, 11, 3.

    Return None if they are constant, or do not repeat about three times.
    """
    for period in range(1, (len(values) + 1) // _MIN_RECORDS + 1):
        if values[period:] == values[:-period]:
            return period if period > 1 else None
    return None


def _indents(lines: list[str], cell_counts: list[int], separator: str) -> list[int]:
    """Return 1 for each indented line and 0 for each other line, since an indent may mark a continued row.

    `cell_counts` has the number of cells on each line. Return [] if indents cannot mean that: if the
    separator is not spaces, if the counts differ, or if the indents only align the numbers.
    """
    if separator != SPACES or len(set(cell_counts)) > 1 or lines[0][0].isspace():
        return []
    whole_parts = [re.match(r"\s*[-+]?\d*", line) for line in lines]
    are_lined_up = len({match.end() for match in whole_parts if match}) == 1
    are_flush_right = len({line.index(line.split()[0]) + len(line.split()[0]) for line in lines}) == 1
    return [] if are_lined_up or are_flush_right else [int(line[0].isspace()) for line in lines]


def _join_records(
    text: str, separator: str, first_line: int, cell_counts: list[int], file_name: str
) -> tuple[str, int]:
    """Join the lines of each wrapped row into one line. Return the new text and the number of rows.

    Wrapping starts at the line numbered `first_line`, from 1. `cell_counts` has the number of cells on each
    line of one row: [11, 3] means a line of 11 cells and then a line of 3. The continuation lines are left
    blank, so that every line keeps its number. Raise an InputError if a line breaks the pattern, or the last
    row is incomplete.
    """
    lines = text.split("\n")
    filled = [index for index in range(first_line - 1, len(lines)) if lines[index].strip()]
    while not _is_numeric(_record_cells(lines[filled[-1]], separator)):
        filled.pop()  # a footer
    remedy = "Mend the record, or put each on one line."
    for count, index in enumerate(filled):
        offset = count % len(cell_counts)
        found = len(_record_cells(lines[index], separator))
        if found != cell_counts[offset]:
            raise InputError(
                f"{file_name}, line {index + 1}: {counted(found, 'cell')} where {cell_counts[offset]} were "
                f"expected, as each record is wrapped over {len(cell_counts)} lines. {remedy}"
            )
        if offset:
            first = filled[count - offset]
            lines[first] = lines[first].strip().removesuffix(separator) + separator + lines[index].strip()
            lines[index] = ""
    if len(filled) % len(cell_counts):
        raise InputError(
            f"{file_name} stops at line {filled[-1] + 1}, inside a record of {len(cell_counts)} lines. "
            f"{remedy}"
        )
    return "\n".join(lines), len(filled) // len(cell_counts)
