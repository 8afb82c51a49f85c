"""Prepare delimited text for parsing: find its separator, remove its comments and join wrapped records."""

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

_MIN_RECORDS = 3
_FOOTER_LINES = 10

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
        """Yield the rows one by one, blank ones too. This is slow, and meant for the first few."""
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
    """Find the separator and the comments of `text`, which came from `file`."""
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
    """Convert single quotes to double quotes, or remove quotes around whole lines.

    Return the text and notes.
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
    """Return the character that pads the ends of the lines, such as the ; of `a,b,y;;`, or else ""."""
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
        widths = {len(split_line(line, separator)) for line in body}
        has_header_or_data = any(
            len(split_line(line, separator)) in widths for line in bare[: len(bare) // 3 or 1]
        )
        if len(widths) == 1 and widths != {1} and has_header_or_data:
            return padding
    return ""


def _first_uncommented_lines(text: str) -> list[str]:
    """Return the first rows that do not start with a comment mark, each joined into one line."""
    end = text.find("\n", BLOCK_CHARACTERS) + 1 or len(text)
    opening = with_cells_on_one_line(text[:end])
    lines = chain(text_lines(opening), text_lines(text, start=end))
    return _first_lines(line for line in lines if not _COMMENT_LINE.match("\n" + line))


def _first_lines(lines: Iterable[str]) -> list[str]:
    """Return the first lines that are not blank, for inferring the layout.

    Fewer are returned if they are long.
    """
    first = []
    size = 0
    for line in islice((line for line in lines if line.strip(" \t\n,;")), LAYOUT_ROWS):
        first.append(line)
        size += len(line)
        if size > BLOCK_CHARACTERS and len(first) > 5:
            break
    return first


def _check_width(lines: list[str], file: DataFile) -> None:
    """Refuse a line that has far too many cells, before it is split in every possible way."""
    limit = file.limits.columns
    for line in lines:
        if len(line) > limit:
            words = len(line[: 100 * limit].split())
            at_least = max(*map(line.count, SEPARATORS), words // 8)  # a cell may hold several words
            require(at_least, limit, f"or more columns in {file.name}", "Keep the columns that you need.")


def _without_comments(text: str, separator: str, data_width: int | None) -> DelimitedText:
    """Replace each comment by a blank line.

    A line that starts like #word is kept as data if it has `data_width` cells. None turns that exception off.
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
    """Yield a match for each line that starts with a comment mark, unless it is inside a quoted cell."""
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
    """Join records that are wrapped over several lines, as in the files of StatLib and of Fortran programs.

    They are recognised by line widths that repeat, such as 11, 3, 11, 3. Any other text is returned
    unchanged.
    """
    separator = source.separator
    first_lines = islice(enumerate(text_lines(source.text), 1), 3 * LAYOUT_ROWS)
    lines = [(number, line) for number, line in first_lines if line.strip()][:LAYOUT_ROWS]
    layout = _find_wrapping(lines, separator)
    if layout is None:
        return source
    first_line, widths = layout
    text, records = _join_records(source.text, separator, first_line, widths, file_name)
    note = Caution(
        f"Read every {len(widths)} lines from line {first_line} on as one row of {sum(widths)} cells, "
        "since their lengths repeat. If each line is a row, mark its missing values with NA."
    )
    continued_lines = records * (len(widths) - 1)
    return replace(source, text=text, notes=(*source.notes, note), continued_lines=continued_lines)


def _record_cells(line: str, separator: str) -> Row:
    return split_line(line.strip().removesuffix(separator), separator)


def _is_numeric(row: Row) -> bool:
    return 2 * sum(is_number(cell) or is_missing(cell) for cell in row[:20]) >= len(row[:20])


def _find_wrapping(lines: list[NumberedLine], separator: str) -> tuple[int, list[int]] | None:
    """Return the first line of the wrapped records or their header, and the width of each record line.

    Returns None if the records are not wrapped.
    """
    rows = [_record_cells(line, separator) for _, line in lines]
    widths = [len(row) for row in rows]
    if len(set(widths)) == 1 and not any(line[0].isspace() for _, line in lines):
        return None  # the usual case, in which neither widths nor indents can form a pattern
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
    """Return the shortest period of the values, or None if they are constant or do not repeat."""
    for period in range(1, (len(values) + 1) // _MIN_RECORDS + 1):
        if values[period:] == values[:-period]:
            return period if period > 1 else None
    return None


def _indents(lines: list[str], widths: list[int], separator: str) -> list[int]:
    """Return 1 for each indented line and 0 for the others, or [] if indents cannot mark continuations.

    It cannot if the lines differ in width, or if the spaces only align the numbers.
    """
    if separator != SPACES or len(set(widths)) > 1 or lines[0][0].isspace():
        return []
    whole_parts = [re.match(r"\s*[-+]?\d*", line) for line in lines]
    are_lined_up = len({match.end() for match in whole_parts if match}) == 1
    are_flush_right = len({line.index(line.split()[0]) + len(line.split()[0]) for line in lines}) == 1
    return [] if are_lined_up or are_flush_right else [int(line[0].isspace()) for line in lines]


def _join_records(
    text: str, separator: str, first_line: int, widths: list[int], file_name: str
) -> tuple[str, int]:
    """Move each record onto its first line, and leave its other lines blank.

    Return the text and the record count.
    """
    lines = text.split("\n")
    filled = [index for index in range(first_line - 1, len(lines)) if lines[index].strip()]
    while not _is_numeric(_record_cells(lines[filled[-1]], separator)):
        filled.pop()  # a footer
    remedy = "Mend the record, or put each on one line."
    for count, index in enumerate(filled):
        offset = count % len(widths)
        found = len(_record_cells(lines[index], separator))
        if found != widths[offset]:
            raise InputError(
                f"{file_name}, line {index + 1}: {counted(found, 'cell')} where {widths[offset]} were "
                f"expected, as each record is wrapped over {len(widths)} lines. {remedy}"
            )
        if offset:
            first = filled[count - offset]
            lines[first] = lines[first].strip().removesuffix(separator) + separator + lines[index].strip()
            lines[index] = ""
    if len(filled) % len(widths):
        raise InputError(
            f"{file_name} stops at line {filled[-1] + 1}, inside a record of {len(widths)} lines. {remedy}"
        )
    return "\n".join(lines), len(filled) // len(widths)
