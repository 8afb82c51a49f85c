"""Detect how a delimited text separates and quotes its cells, split its lines, and normalise its quoting."""

import csv
import re
from collections.abc import Iterable

import numpy as np

from engine.files.numerals import is_number
from engine.files.rows import SPACES, Row, commonest, text_blocks

SEPARATORS = "\t;|,"  # of two that fit equally well, the earlier wins

_EDGE_WITH_DECIMAL_COMMA = re.compile(r"\s*[^\s,]+\s+[^\s,]+\s+\d+(,\d+)?\s*")  # a b 0,5
_NUMERAL = r"[-+]?[\d.,]++(?:[eE][-+]?\d++)?"
_SEVERAL_NUMERALS = re.compile(rf"{_NUMERAL}(?:[\s;|]+{_NUMERAL})+")

ANY_SEPARATOR = SEPARATORS + SPACES
COMMENT_MARK = r"[ \t]*(?:[#%]|//)"

_DOUBLE_QUOTED = r'"(?:[^"]++|"")*+"'
_QUOTED_LINE = re.compile(rf"^({_DOUBLE_QUOTED})[,;]*$", re.MULTILINE)


def csv_reader(lines: Iterable[str], separator: str) -> "csv._reader":  # type: ignore[name-defined]
    """Return a `csv.reader` of the lines. If `separator` is SPACES, any run of spaces and tabs separates."""
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def split_cells(line: str, separator: str) -> Row:
    """Split one row at `separator`, except inside double quotes, and return its cells unstripped.

    If the csv module rejects the row, the whole row is returned as one cell.
    """
    if '"' not in line:
        return line.split(None if separator == SPACES else separator) if line else []
    try:
        return list(next(csv_reader([line], separator), []))
    except csv.Error:
        return [line]


def split_line(line: str, separator: str) -> Row:
    """Split one line at `separator`, except inside double quotes, and return its cells stripped."""
    return [cell.strip() for cell in split_cells(line.rstrip("\n"), separator)]


def guess_separator(lines: list[str]) -> str:
    """Return the tab, semicolon, bar or comma that splits a text's first lines most evenly, or else SPACES.

    Spaces are the last resort, since words and titles are full of them.
    """
    lines = lines[len(lines) // 3 :]  # past any title
    scores = {separator: _evenness(lines, separator) for separator in SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    spaces_score = _evenness(lines, SPACES)
    only_spaces_fit = spaces_score == 1 and scores[best] < 1
    if best == "\t" and only_spaces_fit and not all("\t" in line for line in lines[1:-1]):
        return SPACES
    if best == "," and all(_EDGE_WITH_DECIMAL_COMMA.fullmatch(line) for line in lines):
        return SPACES
    return best if scores[best] > 0.5 or scores[best] >= spaces_score else SPACES


def _evenness(lines: list[str], separator: str) -> float:
    """Return a score from 0 to 1 for how well `separator` splits the lines.

    The score is 1 if all the lines get the same number of cells. It is lower for each line that is not split,
    has another number of cells, or has a cell that holds several numbers.
    """
    if separator != SPACES and not any(separator in line for line in lines):
        return 0
    rows = [split_line(line, separator) for line in lines]
    split_rows = [row for row in rows if len(row) > 1]
    usual_width = commonest(map(len, split_rows))
    total = 0.0
    for row in split_rows:
        score = 1.0 if len(row) == usual_width else 0.7
        if any(map(_holds_several_numbers, row[:20])):
            score *= 0.2
        total += score
    return total / max(len(rows), 1)


def _holds_several_numbers(cell: str) -> bool:
    return len(cell) < 100_000 and _SEVERAL_NUMERALS.fullmatch(cell) is not None and not is_number(cell)


def _boundaries(separators: str) -> str:
    """Return the characters that can end a cell, escaped for a regular expression's character class.

    They are the line break and each character of `separators`, in which a space also stands for a tab.
    """
    return re.escape(separators.replace(SPACES, " \t") + "\n")


def _cells_and_comments(separators: str) -> re.Pattern[str]:
    """Return a pattern that matches a quoted cell, or a comment: a line that starts with #, % or //.

    Each character of `separators` may end a cell. Comments are matched so that a search skips the quotes
    inside them. A cell in double quotes sets no group. The groups are:

    - `comment`: the whole line of a comment.
    - `single`: the text inside a cell in single quotes.
    - `unclosed`: a single quote that opens a cell and is never closed.
    """
    between = _boundaries(separators)
    cell_end = rf" *(?![^{between}])"
    single_quoted = rf"'(?P<single>(?:[^'\\]++|''|\\'(?!{cell_end})|\\|'(?!{cell_end}))*+)'"
    cell = rf"(?<![^{between}]) *(?:{_DOUBLE_QUOTED}|{single_quoted}|(?P<unclosed>'))"
    return re.compile(rf"(?P<comment>^{COMMENT_MARK}.*)|{cell}", re.MULTILINE)


def uses_single_quotes(opening: str, separators: str) -> bool:
    """Return whether a text has cells in single quotes, and not just apostrophes as in 't Hart.

    `opening` is the start of the text. Each character of `separators` may end a cell.
    """
    if "'" not in opening:
        return False
    matches = list(_cells_and_comments(separators).finditer(opening))
    cells = [match["single"] for match in matches if match["single"] is not None]
    on_one_line = sum("\n" not in cell for cell in cells)
    unclosed = sum(bool(match["unclosed"]) for match in matches[:-1])  # the opening may end inside the last
    swallows_a_cell = any(
        re.search(rf"[{_boundaries(separators)}]'\w", cell) for cell in cells if "\n" in cell
    )
    return 0 < len(cells) <= 2 * on_one_line and not unclosed and not swallows_a_cell


def with_double_quotes(text: str, separators: str) -> str:
    """Return the text with double quotes around each cell that had single quotes.

    Each character of `separators` may end a cell. Comments are left as they are.
    """

    def requoted(match: re.Match[str]) -> str:
        if match["single"] is None:
            return match[0]
        cell = match["single"].replace("''", "'").replace("\\'", "'").replace('"', '""')
        return f'"{cell}"'

    return _cells_and_comments(separators).sub(requoted, text)


def with_cells_on_one_line(opening: str) -> str:
    """Return `opening`, the start of a text, with a space for each line break inside a quoted cell."""
    if '"' not in opening:
        return opening
    between = _boundaries(ANY_SEPARATOR)
    pattern = rf"(?m)^{COMMENT_MARK}.*|(?<![^{between}]){_DOUBLE_QUOTED}(?![^{between}])"
    return re.sub(pattern, lambda match: match[0].replace("\n", " "), opening)


def with_tight_separators(text: str, separator: str) -> str:
    """Return the text as a strict CSV parser needs it: with no spaces before a cell's opening quote.

    Where spaces separate the cells, there is then exactly one between two cells and none at a line's ends.

    >>> with_tight_separators(' a \\t "b  c" \\n', SPACES)
    'a "b  c"\\n'
    """
    if separator != SPACES:
        if '"' not in text or ' "' not in text:
            return text
        return re.sub(rf"(?<![^{_boundaries(separator)}]) *+({_DOUBLE_QUOTED})", r"\1", text)
    if '"' in text:
        cell = re.compile(rf"[ \t]*+((?:{_DOUBLE_QUOTED})?+[^ \t\n]*+)[ \t]*+(?=(\n|\Z)?)")
        return cell.sub(lambda match: match[1] + ("" if match[2] is not None else " "), text)
    if not text.isascii() or any(space in text for space in "\v\f\x1c\x1d\x1e\x1f"):
        text = re.sub(r"[^\S\n]", " ", text)
    text = text.replace("\t", " ")
    if not any(map(_has_spare_spaces, text_blocks(text))):
        return text
    while "  " in text:
        text = text.replace("  ", " ")
    return text.replace("\n ", "\n").replace(" \n", "\n").strip(" ")


def _has_spare_spaces(block: str) -> bool:
    """Return whether a block of lines has two spaces in a row, or a space at either end of a line.

    This is much quicker than searching for each case with `in`.
    """
    characters = np.frombuffer(f"\n{block}\n".encode(), np.uint8)
    # Among two neighbours that are both white space, the larger is a space unless the line is blank.
    return bool((np.maximum(characters[1:], characters[:-1]) == ord(" ")).any())


def up_to_comment(separator: str) -> re.Pattern[str]:
    """Return a pattern that skips whole cells, from a line break up to the next comment or the text's end.

    A comment is a line that starts with #, % or //, unless it is inside a quoted cell. The match ends just
    before the line break that precedes the comment. The pattern has no groups.
    """
    between = _boundaries(separator)
    return re.compile(rf"(?:(?!\n{COMMENT_MARK})[{between}] *+(?:{_DOUBLE_QUOTED})?+[^{between}]*+)*+")


def has_quoted_lines(lines: list[str]) -> bool:
    """Return whether whole rows are quoted as one cell.

    A spreadsheet saves them so after it opened the file with the wrong separator. It may quote only the
    lines that hold quotation marks.
    """
    quoted = [line for line in lines if _QUOTED_LINE.match(line)]
    if not quoted or (len(quoted) < len(lines) and not all('""' in line for line in quoted)):
        return False
    unquoted = [without_quoted_lines(line).strip("\n") for line in lines]
    if all(map(is_number, unquoted)):  # one column with decimal commas
        return False
    widths = ({len(split_line(line, separator)) for line in unquoted} for separator in SEPARATORS)
    return any(len(found) == 1 and found != {1} for found in widths)


def without_quoted_lines(text: str) -> str:
    """Return the text without the quotation marks around whole lines."""
    return _QUOTED_LINE.sub(lambda match: match[1][1:-1].replace('""', '"'), text)
