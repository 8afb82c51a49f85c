"""What a column of text holds: numbers, categories, dates, or a mixture."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Bools, Ints
from engine.errors import Caution
from engine.phrases import counted, numeral, quoted, titled
from engine.tables import numerals
from engine.tables.numerals import NumberStyle
from engine.tables.strings import Strings, chunks, factorise, sample_cells
from engine.tables.table import Column, ColumnKind

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"  # 31.01.2024
    r"|\d{4}-(0\d|1[012])"  # 2024-01
    rf"|(\d\d?[- ])?{_MONTH}[- ]\d{{1,4}}(, \d{{4}})?"  # Jan 31, 2024
)
_DATE_OR_TIME = re.compile(
    rf"({_DAY})([ T]\d\d?:\d\d.*)?"
    r"|\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?"  # 9:30 pm
    r"|\d{8}T\d{4,6}Z?",  # 20240131T0930
    re.IGNORECASE,
)
_NUMBERS_PER_STRAY = 20  # with fewer, the strays are too many to pass for missing values
_MAX_NUMBERED_CATEGORIES = 12  # such as 1, 2 and 3+


@dataclass(frozen=True)
class DecimalHint:
    """What the rest of a file says of the decimal mark, for a column that does not show its own."""

    mark: str | None
    proven: bool  # by cells, rather than suggested by the separator
    may_have_commas: bool = True  # if not, no column need be searched for one


def decimal_hint(columns: Sequence[Strings], separator: str) -> DecimalHint:
    """Return the decimal mark that the columns agree on, or else the one that goes with the separator."""
    marks = {numerals.proven_decimal_mark(sample_cells(column, 50)) for column in columns[:200]} - {None}
    # A spreadsheet has no separator. Its true numbers arrive with a point, whatever its cells of text use.
    if marks == {","} or ("," in marks and not separator):
        return DecimalHint(",", proven=True)
    if marks == {"."}:
        return DecimalHint(".", proven=True)
    return DecimalHint({",": ".", ";": ","}.get(separator), proven=False)


def infer_column(cells: Strings, name: str, *, position: int, lines: Ints, hint: DecimalHint) -> Column:
    """Return the cells as a Column of the kind that most of them are. `lines` places them in the file."""
    sample = _sample_of_values(cells)
    kind = _majority_kind(sample)
    if kind != "numbers":
        return Column(name, position, kind, words=_with_missing_blank(cells))

    style, notes, problem = _number_style(cells, sample, name, hint)
    numbers, strays = numerals.parse_numbers(cells, style)
    column = Column(name, position, "numbers", numbers=numbers, notes=tuple(notes))
    if problem:
        remedy = "Save the file with decimal points and no thousands marks"
        column = replace(column, problem=problem, remedy=remedy)
    return _with_strays(column, cells, strays, sample, lines) if strays.any() else column


def _sample_of_values(cells: Strings) -> list[str]:
    """Return some cells that are not missing, searching the whole column if need be."""
    sample = [cell for cell in sample_cells(cells) if not numerals.is_missing(cell)]
    return sample or [cell for cell in np.unique(cells)[:500].tolist() if not numerals.is_missing(cell)]


def _evenly_spaced(cells: list[str], count: int) -> list[str]:
    return cells[:: max(len(cells) // count, 1)]


def _majority_kind(sample: list[str]) -> ColumnKind:
    if not sample:
        return "empty"
    sample = _evenly_spaced(sample, 40)
    if sum(bool(_DATE_OR_TIME.fullmatch(cell)) for cell in sample) > len(sample) / 2:
        return "dates"
    if sum(map(numerals.is_number, sample)) < len(sample) / 2:
        return "text"
    return "numbers"


def _number_style(
    cells: Strings, sample: list[str], name: str, hint: DecimalHint
) -> tuple[NumberStyle, list[str], str]:
    """Return the column's style, the notes on it, and the problem if its decimal mark cannot be told."""
    with_commas = cells[np.strings.find(cells, ",") >= 0] if hint.may_have_commas else cells[:0]
    may_use_commas = len(with_commas) > 0 or (hint.proven and hint.mark == ",")
    sample = sample + sample_cells(with_commas, 20) if may_use_commas else _evenly_spaced(sample, 20)
    unit = numerals.common_unit(sample)
    notes: list[str] = [f"{titled(name)} was read without its unit, {quoted(unit)}."] if unit else []
    if not may_use_commas:
        return NumberStyle(".", unit), notes, ""

    own_mark = numerals.proven_decimal_mark(sample)
    mark = own_mark or hint.mark
    style = NumberStyle(mark or ".", unit)
    ambiguous = numerals.first_ambiguous(sample)
    if ambiguous is None:
        return style, notes, ""
    values = {each: numeral(value) for each, value in numerals.readings(ambiguous).items()}
    ambiguity = f"{quoted(ambiguous)} in {name} could be {values['.']} or {values[',']}."
    if mark is None:
        return style, notes, ambiguity
    if not own_mark or mark not in ambiguous:
        evidence = "the column's other cells" if own_mark else "the rest of the file"
        notes.append(Caution(f"{ambiguity} It was read as {values[mark]}, going by {evidence}."))
    return style, notes, ""


def _with_strays(column: Column, cells: Strings, strays: Bools, sample: list[str], lines: Ints) -> Column:
    """Settle a column of numbers that has words too: as missing values, as categories, or as a mixture."""
    stray_count = int(strays.sum())
    number_count = int((~column.missing()).sum())
    row = int(strays.argmax())
    first = f"{quoted(cells[row])} in row {row + 1} (line {lines[row]})"
    if stray_count <= max(1, number_count // _NUMBERS_PER_STRAY) and stray_count < number_count:
        others = f", and {counted(stray_count - 1, 'other such cell')}" if stray_count > 1 else ""
        note = Caution(f"{titled(column.name)} has {first}{others}: not a number, so taken as missing.")
        return replace(column, notes=(*column.notes, note))

    words = _with_missing_blank(cells)
    strays_repeat = stray_count > 2 * len(set(cells[strays][:500].tolist()))
    if strays_repeat and len(set(sample)) <= _MAX_NUMBERED_CATEGORIES:
        return Column(column.name, column.position, "text", words=words)
    amount = counted(stray_count, "cell")
    return replace(
        column,
        kind="mixed",
        words=words,
        notes=(),
        problem=f"{titled(column.name)} mixes numbers with {amount} of text, the first {first}.",
        remedy="Mend or empty those cells",
    )


def _with_missing_blank(cells: Strings) -> Strings:
    """Return a copy of the cells in which NA and its like are blank."""
    result = cells.copy()
    for _, chunk in chunks(result):
        words, codes = factorise(chunk)
        chunk[np.array([word.casefold() in numerals.MISSING_WORDS for word in words])[codes]] = ""
    return result
