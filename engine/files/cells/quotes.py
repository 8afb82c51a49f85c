"""Quoted cells in delimited text: where they reach, and other ways of quoting them."""

import re

import numpy as np

from engine.files.cells.separators import SEPARATORS, split_line
from engine.files.numerals import is_number
from engine.files.rows import SPACES, text_blocks

ANY_SEPARATOR = SEPARATORS + SPACES
COMMENT_MARK = r"[ \t]*(?:[#%]|//)"

_DOUBLE_QUOTED = r'"(?:[^"]++|"")*+"'
_QUOTED_LINE = re.compile(rf"^({_DOUBLE_QUOTED})[,;]*$", re.MULTILINE)


def _boundaries(separators: str) -> str:
    """Return the characters between cells, to go in the brackets of a regular expression."""
    return re.escape(separators.replace(SPACES, " \t") + "\n")


def _cells_and_comments(separators: str) -> re.Pattern[str]:
    """Return a pattern of the cells in either kind of quotes, and of comments, where quotes are text."""
    between = _boundaries(separators)
    cell_end = rf" *(?![^{between}])"
    single_quoted = rf"'(?P<single>(?:[^'\\]++|''|\\'(?!{cell_end})|\\|'(?!{cell_end}))*+)'"
    cell = rf"(?<![^{between}]) *(?:{_DOUBLE_QUOTED}|{single_quoted}|(?P<unclosed>'))"
    return re.compile(rf"(?P<comment>^{COMMENT_MARK}.*)|{cell}", re.MULTILINE)


def uses_single_quotes(opening: str, separators: str) -> bool:
    """Return whether the start of a text has cells in single quotes, and not apostrophes as in 't Hart."""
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
    """Return the text with its cells in single quotes put in double ones."""

    def requoted(match: re.Match[str]) -> str:
        if match["single"] is None:
            return match[0]
        cell = match["single"].replace("''", "'").replace("\\'", "'").replace('"', '""')
        return f'"{cell}"'

    return _cells_and_comments(separators).sub(requoted, text)


def with_cells_on_one_line(opening: str) -> str:
    """Return the start of a text with spaces for the line breaks inside its quoted cells."""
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
    """Return whether a space stands beside another or at a line's end, far sooner than `in` would tell."""
    characters = np.frombuffer(f"\n{block}\n".encode(), np.uint8)
    # Among two neighbours that are both white space, the larger is a space unless the line is blank.
    return bool((np.maximum(characters[1:], characters[:-1]) == ord(" ")).any())


def up_to_comment(separator: str) -> re.Pattern[str]:
    """Return a pattern that runs from a line break to the next that a comment mark follows outside quotes."""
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
