"""Numbers as people write them: decimal commas, thousands marks, units, and the words for a gap."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from engine.arrays import Bools, Floats
from engine.tables.words import Strings, chunks

GAPS = frozenset({"", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", "\\n"})
# Among words these may be categories. Among numbers they are gaps.
_NUMERIC_GAPS = GAPS | {"-", "--", "–", "—", ".", "..", "*", "none", "missing", "n.a.", "-nan"}

_MONEY = "$€£¥₹"
_GROUPERS = " '’\u00a0\u202f\u2009"
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}  # full-width forms
_PARTS = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])?(?:[{_MONEY}]\s?(?P<late>[-−])?)?"
    rf"(?P<digits>[.,]?\d(?:[\d.,{_GROUPERS}]{{0,400}}\d)?\.?)(?:[eEdD](?P<power>[-+−]?\d{{1,4}}))?"
    rf"(?:\s?[{_MONEY}])?(?P<minus>-)?\s?(?P<unit>[%‰]|°?[^\W\d_]{{1,5}}[23]?(?:/[^\W\d_]{{1,3}}[23]?)?|°)?"
    r"(?(open)\))"
)
_STYLES = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}{_GROUPERS}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}


@dataclass(frozen=True)
class Style:
    """How one column writes its numbers."""

    mark: str = "."  # the decimal mark
    unit: str = ""


def is_gap(cell: str) -> bool:
    return cell.casefold() in _NUMERIC_GAPS


def _parts(cell: str) -> re.Match[str] | None:
    return _PARTS.fullmatch(cell if cell.isascii() else cell.translate(_NARROW))


def value(cell: str, style: Style) -> float | None:
    """The number in `cell`, or None if it holds none in that style."""
    parts = _parts(cell)
    if not parts or not _STYLES[style.mark].fullmatch(parts["digits"]):
        return None
    whole, _, fraction = parts["digits"].partition(style.mark)
    if "," in fraction:
        return None
    power = (parts["power"] or "0").replace("−", "-")
    size = float(f"{''.join(filter(str.isdigit, whole))}.{fraction}e{power}")
    if (parts["unit"] or "") != style.unit and (size or parts["unit"]):
        return None
    negative = parts["open"] or parts["late"] or parts["minus"] or parts["sign"] not in (None, "+")
    return -size if negative else size


@lru_cache(maxsize=4096)
def readings(cell: str) -> dict[str, float]:
    """The number that `cell` is under each decimal mark that suits it, whatever its unit."""
    parts = _parts(cell)
    found = {mark: value(cell, Style(mark, parts["unit"] or "")) for mark in ".,"} if parts else {}
    return {mark: number for mark, number in found.items() if number is not None}


def is_number(cell: str) -> bool:
    return bool(readings(cell))


def is_bare_number(cell: str) -> bool:
    return is_number(cell) and not common_unit([cell])


def common_unit(cells: Iterable[str]) -> str:
    units = Counter(parts["unit"] or "" for cell in cells if (parts := _parts(cell)))
    return units.most_common(1)[0][0] if units else ""


def proven_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark that these cells show: 1,5 and 1.234,5 show a comma, while 1,234 shows nothing."""
    marks = Counter(next(iter(found)) for cell in cells if len(found := readings(cell)) == 1)
    return marks.most_common(1)[0][0] if marks else None


def two_way(cells: Iterable[str]) -> str | None:
    """The first cell whose value depends on the decimal mark."""
    return next((cell for cell in cells if len(set(readings(cell).values())) == 2), None)


def convert(cells: Strings, style: Style) -> tuple[Floats, Bools]:
    """The numbers, with NaN for gaps and strays, and which cells are strays."""
    numbers, strays = np.empty(len(cells)), np.zeros(len(cells), bool)
    for where, chunk in chunks(cells):
        listed = chunk.tolist()
        try:
            numbers[where] = _plain(listed, style)
        except ValueError:
            known = {cell: value(cell, style) for cell in set(listed)}
            numbers[where] = np.array([known[cell] for cell in listed], dtype=float)
        odd = np.flatnonzero(~np.isfinite(numbers[where]))
        numbers[where][odd] = np.nan
        strays[where][odd] = [not is_gap(listed[row]) for row in odd.tolist()]
    return numbers, strays


def _plain(cells: list[str], style: Style) -> Floats:
    """The quick way, for cells that Python reads as they are meant. It takes 1_0 for ten, for one."""
    joined = "\0".join(cells)
    if style.unit or "_" in joined or (style.mark == "," and "." in joined):
        raise ValueError
    if style.mark == ",":
        cells = joined.replace(",", ".").split("\0")
    try:
        return np.array(cells, dtype=float)
    except ValueError:
        return np.array(["nan" if is_gap(cell) else cell for cell in cells], dtype=float)
