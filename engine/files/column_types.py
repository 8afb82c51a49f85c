"""Infer whether a column of text holds numbers, categories, dates or a mixture, and convert it.

A *stray* is a cell, in a column of numbers, that is neither a number nor a mark for a missing value.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import Caution
from engine.files import numerals
from engine.files.arrow import Cells
from engine.files.numerals import NumberStyle
from engine.files.strings import Strings
from engine.files.table import Column, ColumnKind
from engine.phrases import column_title, counted, numeral, quoted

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
_NUMBERS_PER_STRAY = 20  # strays count as missing values if there are this many numbers for each
_MAX_NUMBERED_CATEGORIES = 12  # such as 1, 2 and 3+


@dataclass(frozen=True)
class DecimalHint:
    """Hold the decimal mark that the whole file suggests, for a column whose own cells are ambiguous."""

    mark: str | None
    proven: bool  # True if cells show the mark, and False if only the separator suggests it


def decimal_hint(columns: Sequence[Cells], separator: str) -> DecimalHint:
    """Return the decimal mark that the file's columns agree on, or else the one that goes with its separator.

    Commas between cells suggest a decimal point, and semicolons a decimal comma. Otherwise the hint's mark is
    None.
    """
    marks = {numerals.proven_decimal_mark(column.sample(50)) for column in columns[:200]} - {None}
    # A spreadsheet has no separator. Its true numbers arrive with a point, whatever its cells of text use.
    if marks == {","} or ("," in marks and not separator):
        return DecimalHint(",", proven=True)
    if marks == {"."}:
        return DecimalHint(".", proven=True)
    return DecimalHint({",": ".", ";": ","}.get(separator), proven=False)


def infer_column(
    cells: Cells, name: str, *, position: int, lines: Ints, hint: DecimalHint, is_text: bool = False
) -> Column:
    """Convert the cells to a Column of numbers, dates or text, whichever most of the cells are.

    `position` is the column's position in the file, from 1, and `lines` gives each cell's line, for messages.
    `hint` settles an ambiguous decimal mark. `is_text` says that the format has its own mark for a missing
    value, so that "NA" among other words is an ordinary word. An unusable column raises nothing, and has its
    `problem` set.
    """
    sample = _sample_of_values(cells)
    kind = _majority_kind(sample)
    if is_text and kind in ("text", "empty") and cells.filled().any():
        return Column(name, position, "text", words=cells.to_strings())
    if kind != "numbers":
        return Column(name, position, kind, words=_with_missing_blank(cells, kind))

    style, notes, problem = _number_style(cells, sample, name, hint)
    numbers, strays = numerals.parse_numbers(cells, style)
    if strays.any() and not style.has_flags and not style.unit.isalpha():
        flagged = [cell for cell in cells[strays].sample() if numerals.without_flag(cell) != cell]
        if flagged:  # too few to be in the sample
            style = replace(style, has_flags=True)
            sample += flagged
            numbers, strays = numerals.parse_numbers(cells, style)
    if style.has_flags:
        example = next(cell for cell in sample if numerals.without_flag(cell) != cell)
        notes.append(
            Caution(
                f"{column_title(name)} has flags on some numbers, as in {quoted(example)}. They were ignored."
            )
        )
    if strays.any():  # errors such as #DIV/0! count as missing values, however many there are
        words, codes = cells[strays].factorise()
        errors = np.flatnonzero(strays)[np.array(list(map(numerals.is_formula_error, words)))[codes]]
        notes += [_note_on_strays(name, cells, errors, lines)] if len(errors) else []
        strays[errors] = False
    column = Column(name, position, "numbers", numbers=numbers, notes=tuple(notes))
    if problem:
        remedy = "Save the file with decimal points and no thousands marks"
        column = replace(column, problem=problem, remedy=remedy)
    return _with_strays(column, cells, strays, sample, lines) if strays.any() else column


def numeric_column(numbers: Floats, name: str, position: int) -> Column:
    """Return a Column that holds this very array. Each infinity in it is replaced by NaN, with a note.

    `position` is the column's position in the file, from 1.
    """
    infinite = np.flatnonzero(np.isinf(numbers))
    if not len(infinite):
        return Column(name, position, "numbers", numbers=numbers)
    numbers[infinite] = np.nan
    note = Caution(
        f"{column_title(name)} has {counted(len(infinite), 'infinite value')}, "
        f"the first in row {infinite[0] + 1}: taken as missing."
    )
    return Column(name, position, "numbers", numbers=numbers, notes=(note,))


def _sample_of_values(cells: Cells) -> list[str]:
    """Return a sample of the cells that are not missing, or an empty list if the column has no values."""
    sample = [cell for cell in cells.sample() if not numerals.is_missing(cell)]
    if sample:
        return sample
    words = [
        word for word in cells.encoded()[0][:500].tolist() if word.casefold() not in numerals.MISSING_WORDS
    ]
    values = [word for word in words if not numerals.is_missing(word)]
    # With no numbers among them, marks such as *, ** and *** are categories.
    are_categories = len(words) > 1 and not any(map(numerals.is_formula_error, words))
    return values or (words if are_categories else [])


def _evenly_spaced(cells: list[str], count: int) -> list[str]:
    return cells[:: max(len(cells) // count, 1)]


def _majority_kind(sample: list[str]) -> ColumnKind:
    """Return the kind of most of the sample: "numbers", "dates" or "text"; or "empty" for no sample."""
    if not sample:
        return "empty"
    sample = _evenly_spaced(sample, 40)
    if sum(bool(_DATE_OR_TIME.fullmatch(cell)) for cell in sample) > len(sample) / 2:
        return "dates"
    if sum(numerals.is_number(numerals.without_flag(cell)) for cell in sample) < len(sample) / 2:
        return "text"
    # 1990Q1 would pass for a number with the unit Q1.
    return "dates" if all(map(numerals.is_period, sample)) else "numbers"


def _number_style(
    cells: Cells, sample: list[str], name: str, hint: DecimalHint
) -> tuple[NumberStyle, list[str], str]:
    """Infer a column's decimal mark, its unit, and whether its numbers have footnote marks.

    `sample` holds some of the `cells` that are not missing, and `name` is the column's name. Return the
    style, notes on a dropped unit or a guessed mark, and a sentence if the mark is ambiguous, or else "".
    """
    with_commas = cells.sample_with_commas(20)
    may_use_commas = bool(with_commas) or (hint.proven and hint.mark == ",")
    short_sample = _evenly_spaced(sample, 20)
    has_flags = numerals.has_flags(short_sample) or (
        numerals.common_unit(short_sample).isalpha() and numerals.has_flags(sample)
    )
    sample = sample + with_commas if may_use_commas else short_sample
    if has_flags:
        sample = list(map(numerals.without_flag, sample))
    unit = numerals.common_unit(sample)
    notes: list[str] = [f"{column_title(name)} was read without its unit, {quoted(unit)}."] if unit else []
    if not may_use_commas:
        return NumberStyle(".", unit, has_flags), notes, ""

    own_mark = numerals.proven_decimal_mark(sample)
    mark = own_mark or hint.mark
    style = NumberStyle(mark or ".", unit, has_flags)
    ambiguous = numerals.first_ambiguous(sample)
    if ambiguous is None:
        return style, notes, ""
    values = {each: numeral(value) for each, value in numerals.values_by_mark(ambiguous).items()}
    ambiguity = f"{quoted(ambiguous)} in {name} could be {values['.']} or {values[',']}."
    if mark is None:
        return style, notes, ambiguity
    if not own_mark or mark not in ambiguous:
        evidence = "the column's other cells" if own_mark else "the rest of the file"
        notes.append(Caution(f"{ambiguity} It was read as {values[mark]}, going by {evidence}."))
    return style, notes, ""


def _with_strays(column: Column, cells: Cells, strays: Bools, sample: list[str], lines: Ints) -> Column:
    """Return the numeric column after resolving its non-numeric cells, which the mask `strays` selects.

    They become missing values if there is just one, or one per _NUMBERS_PER_STRAY numbers at most. If they
    repeat, and `sample` (some of the `cells`) has at most _MAX_NUMBERED_CATEGORIES values, as in 1, 2 and 3+,
    the column becomes text. Otherwise it is "mixed", and unusable. `lines` gives each cell's line.
    """
    stray_count = int(strays.sum())
    number_count = int((~column.missing()).sum())
    rows = np.flatnonzero(strays)
    if stray_count <= max(1, number_count // _NUMBERS_PER_STRAY) and stray_count < number_count:
        return replace(column, notes=(*column.notes, _note_on_strays(column.name, cells, rows, lines)))

    words = _with_missing_blank(cells, "text")
    strays_repeat = stray_count > 2 * len(set(cells[strays][:500].tolist()))
    if strays_repeat and len(set(sample)) <= _MAX_NUMBERED_CATEGORIES:
        return Column(column.name, column.position, "text", words=words)
    amount, first = counted(stray_count, "cell"), _locate_cell(cells, rows[0], lines)
    return replace(
        column,
        kind="mixed",
        words=words,
        notes=(),
        problem=f"{column_title(column.name)} mixes numbers with {amount} of text, the first {first}.",
        remedy="Mend or empty those cells",
    )


def _note_on_strays(name: str, cells: Cells, rows: Ints, lines: Ints) -> Caution:
    """Return the warning that the cells at the indices `rows` are not numbers, and were taken as missing."""
    others = f", and {counted(len(rows) - 1, 'other such cell')}" if len(rows) > 1 else ""
    first = _locate_cell(cells, rows[0], lines)
    return Caution(f"{column_title(name)} has {first}{others}: not a number, so taken as missing.")


def _locate_cell(cells: Cells, row: int, lines: Ints) -> str:
    """Return a cell's text with its row and line, for a message."""
    return f"{quoted(cells[row])} in row {row + 1} (line {lines[row]})"


def _with_missing_blank(cells: Cells, kind: ColumnKind) -> Strings:
    """Return the cells as strings, with "" for NA and similar words. Among dates, a dash is missing too."""
    if kind == "dates":
        rows = np.flatnonzero(~cells.starts_with_digit())  # no mark for a gap starts with a digit
        words, codes = cells[rows].factorise()
        is_gap = np.zeros(len(cells), bool)
        is_gap[rows] = np.array([numerals.is_missing(word) or word == "NaT" for word in words], bool)[codes]
    else:
        is_gap = cells.is_among(list(numerals.MISSING_WORDS))
    return (cells.blanked(is_gap) if is_gap.any() else cells).to_strings()
