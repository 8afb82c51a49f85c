"""Delimited text to rows of cells, without its comments."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice

from engine.files.cells import quotes
from engine.files.cells.parser import open_quotation_error
from engine.files.cells.separators import SEPARATORS, csv_reader, guess_separator, split_cells, split_line
from engine.files.data_file import DataFile
from engine.files.numerals import is_number
from engine.files.rows import (
    BLOCK_CHARACTERS,
    LAYOUT_ROWS,
    SPACES,
    NumberedRow,
    commonest,
    text_lines,
)
from engine.limits import require
from engine.phrases import quoted

_MARKED_LINE = re.compile(rf"\n{quotes.COMMENT_MARK}.*")  # a comment, unless it proves to be data
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")
_EXCEL_HINT = re.compile(r'"?sep=([\t !#-~])"?[,;\t ]*(?=\n)', re.IGNORECASE)


@dataclass(frozen=True)
class DelimitedText:
    """A text whose separator is known and whose comments are taken out."""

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
    text, notes = _with_usual_quotes(text, file)
    unmarked_lines = _unmarked_lines(text)
    _check_width(unmarked_lines, file)
    if padding := _padding(unmarked_lines):
        text = "\n".join([line.rstrip(padding) for line in text.split("\n")])
        unmarked_lines = _unmarked_lines(text)
        cause = "as a spreadsheet leaves it when it saves a file that it opened with the wrong separator"
        notes = (*notes, f"Ignored the {quoted(padding)} at the ends of the lines, {cause}.")
    lines = unmarked_lines or _first_lines(text_lines(text))
    _check_width(lines, file)
    separator = hint[1] if hint else guess_separator(lines)
    # One character is found ten times as quickly as two.
    if not any(mark[0] in text and mark in text for mark in ("#", "%", "//")):
        return DelimitedText(text, separator, leading_comments=(), comment_count=0, notes=notes)

    rows = [split_line(line, separator) for line in lines]
    numbered_rows = sum(is_number(row[0]) for row in rows if row)
    starts_with_numbers = bool(unmarked_lines) and numbered_rows > len(rows) / 2
    # In a first column of text, #python may be a label.
    data_width = None if starts_with_numbers else commonest(map(len, rows))
    return replace(_without_comments(text, separator, data_width), notes=notes)


def _with_usual_quotes(text: str, file: DataFile) -> tuple[str, tuple[str, ...]]:
    """Return the text with double quotes around single cells only, and a note if whole lines had them."""
    opening = text[:BLOCK_CHARACTERS]
    if "'" not in opening and '"' not in opening:
        return text, ()
    lines = _unmarked_lines(text)
    _check_width(lines, file)
    if quotes.has_quoted_lines(lines):
        note = "Whole lines are in quotation marks, and were split at the separator inside them."
        return quotes.without_quoted_lines(text), (note,)
    if "'" in opening:
        separator = guess_separator(_unmarked_lines(quotes.with_double_quotes(opening, quotes.ANY_SEPARATOR)))
        if quotes.uses_single_quotes(opening, separator):
            return quotes.with_double_quotes(text, separator), ()
    return text, ()


def _padding(lines: list[str]) -> str:
    """Return the separator that only pads the lines' ends, as in `a,b,y;;`, or else a blank."""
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


def _unmarked_lines(text: str) -> list[str]:
    """Return the first rows that cannot be comments, each as one line."""
    end = text.find("\n", BLOCK_CHARACTERS) + 1 or len(text)
    opening = quotes.with_cells_on_one_line(text[:end])
    lines = chain(text_lines(opening), text_lines(text, start=end))
    return _first_lines(line for line in lines if not _MARKED_LINE.match("\n" + line))


def _first_lines(lines: Iterable[str]) -> list[str]:
    """Return the lines, not blank, from which the layout is judged. If they are very long, a few will do."""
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
    """Blank the comments. A line of `data_width` cells that starts like #word is data."""
    text = "\n" + text
    kept = []
    leading = []
    count = 0
    position = 0
    above_data = True
    for match in _marked_lines(text, separator):
        line = match[0].lstrip()
        is_label = data_width is not None and re.match(r"[#%]\w", line)
        if _SPREADSHEET_ERROR.match(line) or (is_label and len(split_line(line, separator)) == data_width):
            continue
        before = text[position : match.start()]
        above_data = above_data and not before.strip()
        if above_data:
            leading.append(line)
        kept += [before, "\n"]
        count += 1
        position = match.end()
    text = "".join([*kept, text[position:]])[1:]
    if separator == SPACES and '"' not in text and "# " in text:
        text, inline_count = re.subn(r"[ \t]# .*", "", text)
        count += inline_count
    return DelimitedText(text, separator, leading_comments=tuple(leading), comment_count=count)


def _marked_lines(text: str, separator: str) -> Iterator[re.Match[str]]:
    """Yield the lines that start like a comment, but for those that continue a quoted cell."""
    up_to_comment = quotes.up_to_comment(separator) if '"' in text else None
    position = 0
    while match := _MARKED_LINE.search(text, position):
        if up_to_comment and (rows := up_to_comment.match(text, position)):
            match = _MARKED_LINE.match(text, rows.end())
        if not match:
            return
        yield match
        position = match.end()
