"""Parse numbers as people write them: with decimal commas, thousands marks, units and missing-value words.

A *flag* is a footnote mark after a number, as in `18.0 p` or `7*`.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Bools, Floats

if TYPE_CHECKING:  # the readers of GML and the like use the rules for one cell, and need no Arrow
    from engine.files.arrow import Cells

MISSING_WORDS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "\\n"})
# Among words these may be categories. Among numbers they are missing values.
_MISSING_NUMBERS = MISSING_WORDS | {"none", "missing", "n.a.", "n.d.", "-nan", "#nv"}
_FLAG = r"(?:\s[bcdefprsuz]{1,3}|\s?[*†‡]{1,3}|\s?\([a-z]\)|\s?\[(?:[a-z]|(?:note )?\d\d?)\])"
_FLAGGED = re.compile(rf"(?P<number>.*\d%?)(?P<flag>{_FLAG})")  # 18.0 p for provisional, 7*, 3.2 (e)
_FLAGS_LIKE_UNITS = {"c", "d", "f", "s"}
_FORMULA_ERROR = re.compile(r"#[^\W\d][\w/ ]*[!?]|err:5\d\d", re.IGNORECASE)  # #DIV/0!, in any language
_GAP_MARK = re.compile(
    rf"[-–—.…*_]+|:{_FLAG}?|\([a-z]{{1,2}}\)|\[[a-z]\]"
)  # as in official statistics: ..., :, (D)

_PERIOD = re.compile(
    r"[12]\d{3}[ :/_-]?([qmwh]\d\d?|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)"
    r"|[qh]\d[ /-]?\d{4}",
    re.IGNORECASE,
)
_CHUNK_CELLS = 50_000  # turned into Python strings at a time
_CURRENCY = "$€£¥₹"
_GROUP_MARKS = " '’\u00a0\u202f\u2009"  # between thousands, besides the point and the comma
_FULL_WIDTH_TO_ASCII = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_CLEAR_FRACTION = re.compile(r"-?[0-9]{1,20}(?P<mark>[.,])(?![0-9]{3}$)[0-9]{1,20}")  # the usual cell
_PLAIN_DECIMAL = re.compile(r"-?[0-9]{1,20}[.,][0-9]{1,20}")  # a number under one mark, or under both
_UNIT_CHARACTER = re.compile(r"[^-0-9.,]")  # any that might belong to a unit
_NUMBER = re.compile(
    r"(?P<bracket>\()?"  # accountants write (5) for −5
    r"(?P<sign>[-+−–])?"
    rf"(?:[{_CURRENCY}]\s?(?P<minus_after_currency>[-−])?)?"
    rf"(?P<digits>[.,]?\d(?:[\d.,{_GROUP_MARKS}]{{0,400}}\d)?\.?)"
    r"(?:[eEdD](?P<exponent>[-+−]?\d{1,4}))?"
    rf"(?:\s?[{_CURRENCY}])?"
    r"(?P<trailing_minus>-)?\s?"
    r"(?P<unit>[%‰]|°?[^\W\d_]{1,5}[23]?(?:/[^\W\d_]{1,3}[23]?)?|°)?"
    r"(?(bracket)\))"
)


def _digits_pattern(decimal_mark: str, thousands_mark: str) -> re.Pattern[str]:
    """Return a pattern for an unsigned number with this decimal mark, whose thousands may be grouped."""
    in_threes = rf"[1-9]\d{{0,2}}(?:[{thousands_mark}{_GROUP_MARKS}]\d{{3}})+"
    in_lakhs = r"[1-9]\d?(?:,\d\d)+,\d{3}"  # 12,34,567
    return re.compile(rf"(?:\d*|{in_threes}|{in_lakhs})(?:[{decimal_mark}]\d*)?")


_DIGITS_BY_MARK = {".": _digits_pattern(".", ","), ",": _digits_pattern(",", ".")}


@dataclass(frozen=True)
class NumberStyle:
    """Describe how one column writes its numbers."""

    decimal_mark: str = "."
    unit: str = ""
    has_flags: bool = False  # after some of its numbers, to be ignored


def is_missing(cell: str) -> bool:
    """Return whether `cell` means "missing" among numbers: a blank, NA, none, a dash, #DIV/0! and so on."""
    if cell[-1:].isdigit() and ":" not in cell:  # most cells are settled here
        return False
    word = cell.casefold()
    return word in _MISSING_NUMBERS or _GAP_MARK.fullmatch(word) is not None or is_formula_error(word)


def is_period(cell: str) -> bool:
    """Return whether `cell` names a part of a year, as 1990Q1, 1990 Jan and H2 1990 do."""
    return _PERIOD.fullmatch(cell) is not None


def is_formula_error(cell: str) -> bool:
    """Return whether `cell` is what a spreadsheet shows for a formula that failed."""
    return _FORMULA_ERROR.fullmatch(cell) is not None


def without_flag(cell: str) -> str:
    """Return the cell without a flag or footnote mark after its number.

    >>> [without_flag(cell) for cell in ("18.0 p", "7*", "5 kg")]
    ['18.0', '7', '5 kg']
    """
    match = None if cell[-1:].isdigit() else _FLAGGED.fullmatch(cell)
    return match["number"] if match else cell


def has_flags(cells: Iterable[str]) -> bool:
    """Return whether some of the cells have a footnote mark after their number, as `18.0 p` and `7*` do.

    A letter that all the numbers share is taken for a unit instead.
    """
    numbers = (cell for cell in cells if not is_missing(cell))
    flags = {cell[len(without_flag(cell)) :].strip() for cell in numbers}
    if len(flags) == 1:
        return not all(flag.isalpha() or not flag for flag in flags)
    return not flags <= _FLAGS_LIKE_UNITS


def _match_number(cell: str) -> re.Match[str] | None:
    return _NUMBER.fullmatch(cell if cell.isascii() else cell.translate(_FULL_WIDTH_TO_ASCII))


def parse_number(cell: str, style: NumberStyle) -> float | None:
    """Return the number in `cell`, or None if it holds none in that style.

    >>> parse_number("(1.234,5 kg)", NumberStyle(",", "kg"))
    -1234.5
    """
    match = _match_number(without_flag(cell) if style.has_flags else cell)
    if not match or not _DIGITS_BY_MARK[style.decimal_mark].fullmatch(match["digits"]):
        return None
    grouped, _, fraction = match["digits"].partition(style.decimal_mark)
    if "," in fraction:
        return None
    whole = "".join(filter(str.isdigit, grouped))
    exponent = (match["exponent"] or "0").replace("−", "-")
    size = float(f"{whole}.{fraction}e{exponent}")
    unit = match["unit"] or ""
    if unit != style.unit and (size or unit):  # only 0 may go without the column's unit
        return None
    has_minus = match["sign"] not in (None, "+") or match["minus_after_currency"] or match["trailing_minus"]
    return -size if has_minus or match["bracket"] else size


@lru_cache(maxsize=4096)
def values_by_mark(cell: str) -> dict[str, float]:
    """Return a dict from each decimal mark under which `cell` is a number to its value, ignoring any unit.

    The dict is empty if the cell is not a number. It is cached, so do not modify it.

    >>> values_by_mark("1,234")
    {'.': 1234.0, ',': 1.234}
    """
    if plain := _CLEAR_FRACTION.fullmatch(cell):
        return {plain["mark"]: float(cell.replace(",", "."))}
    match = _match_number(cell)
    if not match:
        return {}
    values = {mark: parse_number(cell, NumberStyle(mark, match["unit"] or "")) for mark in ".,"}
    return {mark: value for mark, value in values.items() if value is not None}


def is_number(cell: str) -> bool:
    """Return whether `cell` is a number in any style, with or without a unit."""
    return cell.isdecimal() or bool(_PLAIN_DECIMAL.fullmatch(cell) or values_by_mark(cell))


def is_bare_number(cell: str) -> bool:
    """Return whether `cell` is a number with no unit."""
    return cell.isdecimal() or (is_number(cell) and not common_unit([cell]))


def common_unit(cells: Sequence[str]) -> str:
    """Return the unit that most numbers among `cells` have, which is blank if most have none."""
    if not _UNIT_CHARACTER.search("".join(cells)):
        return ""
    units = Counter(match["unit"] or "" for cell in cells if (match := _match_number(cell)))
    return units.most_common(1)[0][0] if units else ""


def proven_decimal_mark(cells: Iterable[str]) -> str | None:
    """Return the decimal mark that most unambiguous cells use, or None if there is no such cell.

    1,5 and 1.234,5 prove a decimal comma, but 1,234 proves nothing.
    """
    marks = Counter(next(iter(values)) for values in map(values_by_mark, cells) if len(values) == 1)
    return marks.most_common(1)[0][0] if marks else None


def first_ambiguous(cells: Iterable[str]) -> str | None:
    """Return the first cell whose value depends on the decimal mark, such as 1,234; or None."""
    return next((cell for cell in cells if len(set(values_by_mark(cell).values())) == 2), None)


def parse_numbers(cells: "Cells", style: NumberStyle) -> tuple[Floats, Bools]:
    """Return the cells as floats, with NaN where there is no number, and a mask of the strays.

    A stray is a cell that is neither a finite number nor a mark for a missing value.
    """
    numbers = np.full(len(cells), np.nan) if style.unit else cells.plain_numbers(style.decimal_mark)
    strays = np.zeros(len(cells), bool)
    others = np.flatnonzero(~np.isfinite(numbers))
    for start in range(0, len(others), _CHUNK_CELLS):
        rows = others[start : start + _CHUNK_CELLS]
        words, codes = cells[rows].factorise()
        values = np.array([parse_number(word, style) for word in words], dtype=float)
        values[np.isinf(values)] = np.nan
        numbers[rows] = values[codes]
        is_stray = [
            math.isnan(value) and (not is_missing(word) or is_formula_error(word))
            for word, value in zip(words, values, strict=True)
        ]
        strays[rows] = np.array(is_stray)[codes]
    return numbers, strays
