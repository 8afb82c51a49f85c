"""Splitting a line into cells, and telling which separator a text uses."""

import csv
import re
from collections.abc import Iterable

from engine.files.numerals import is_number
from engine.files.rows import SPACES, Row, commonest

SEPARATORS = "\t;|,"  # of two that fit equally well, the earlier wins

_EDGE_WITH_DECIMAL_COMMA = re.compile(r"\s*[^\s,]+\s+[^\s,]+\s+\d+(,\d+)?\s*")  # a b 0,5
_NUMERAL = r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?"
_SEVERAL_NUMERALS = re.compile(rf"{_NUMERAL}(?:[\s;|]+{_NUMERAL})+")


def csv_reader(lines: Iterable[str], separator: str) -> "csv._reader":  # type: ignore[name-defined]
    """Return a reader of the lines' rows that honours quotation marks."""
    if separator == SPACES:
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def split_cells(line: str, separator: str) -> Row:
    """Return the cells of one row, not stripped. A row that cannot be split is one cell."""
    if '"' not in line:
        return line.split(None if separator == SPACES else separator) if line else []
    try:
        return list(next(csv_reader([line], separator), []))
    except csv.Error:
        return [line]


def split_line(line: str, separator: str) -> Row:
    """Return the stripped cells of one line."""
    return [cell.strip() for cell in split_cells(line.rstrip("\n"), separator)]


def guess_separator(lines: list[str]) -> str:
    """Return the separator that splits a text's first lines most evenly.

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
    """Return a score from 0 to 1, which is 1 if every line splits into as many cells, each of one value."""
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
