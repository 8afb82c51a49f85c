"""What a column of text holds: numbers, categories, dates, or a mixture."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Ints
from engine.phrases import counted, numeral, quoted, titled
from engine.tables import numerals
from engine.tables.model import Column, Kind
from engine.tables.numerals import GAPS, Style
from engine.tables.words import Strings, chunks, spread

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    rf"(\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}}|\d{{4}}-(0\d|1[012])|(\d\d?[- ])?{_MONTH}[- ]\d{{1,4}}(, \d{{4}})?)"
    r"([ T]\d\d?:\d\d.*)?|\d\d?:\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?|\d{8}T\d{4,6}Z?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Habit:
    """What the rest of the file says of the decimal mark, for a column that does not show its own."""

    mark: str | None
    proven: bool


def habit(columns: Sequence[Strings], separator: str) -> Habit:
    marks = {numerals.proven_mark(spread(column, 50)) for column in columns[:200]} - {None}
    # A spreadsheet's true numbers arrive with a point, whatever its cells of text use.
    if marks == {","} or ("," in marks and not separator):
        return Habit(",", True)
    if marks == {"."}:
        return Habit(".", True)
    return Habit({",": ".", ";": ","}.get(separator), False)


def typed(cells: Strings, name: str, position: int, lines: Ints, usual: Habit) -> Column:
    def column(kind: Kind) -> Column:
        return Column(name, position, kind, words=_without_gaps(cells))

    sample = [cell for cell in spread(cells) if not numerals.is_gap(cell)]
    if not sample:
        sample = [cell for cell in np.unique(cells)[:500].tolist() if not numerals.is_gap(cell)]
    if not sample:
        return column("empty")
    probe = sample[:: max(len(sample) // 40, 1)]
    if 2 * sum(bool(_DATE.fullmatch(cell)) for cell in probe) > len(probe):
        return column("dates")
    if 2 * sum(map(numerals.is_number, probe)) < len(probe):
        return column("text")
    style, notes, problem = _style(cells, sample, name, usual)
    numbers, strays = numerals.convert(cells, style)
    count, present = int(strays.sum()), int(np.isfinite(numbers).sum())
    if not count:
        return Column(name, position, "numbers", numbers, notes=tuple(notes), problem=problem)
    first = int(strays.argmax())
    where = f"{quoted(cells[first])} in row {first + 1} (line {lines[first]})"
    if count <= max(1, present // 20) and present > count:
        others = f", and {counted(count - 1, 'other such cell')}" if count > 1 else ""
        notes.append(f"{titled(name)} has {where}{others}: not a number, so taken as missing.")
        return Column(name, position, "numbers", numbers, notes=tuple(notes), problem=problem)
    if len(set(sample)) <= 12 and count >= 2 * len(set(cells[strays][:500].tolist())) + 1:
        return column("text")  # such as 1, 2 and 3+
    problem = (
        f"{titled(name)} mixes numbers with {counted(count, 'cell')} of text, the first {where}. "
        "Mend or empty those cells, or leave the column out with --drop."
    )
    return Column(name, position, "mixed", numbers, _without_gaps(cells), problem=problem)


def _style(cells: Strings, sample: list[str], name: str, usual: Habit) -> tuple[Style, list[str], str]:
    """The column's style, the notes on it, and why it is not known if it is not."""
    commas = cells[np.strings.find(cells, ",") >= 0]
    if len(commas):
        sample = sample + spread(commas, 20)
    elif not (usual.proven and usual.mark == ","):
        sample = sample[:: max(len(sample) // 20, 1)]
    unit = numerals.common_unit(sample)
    notes = [f"{titled(name)} was read without its unit, {quoted(unit)}."] if unit else []
    if not len(commas) and not (usual.proven and usual.mark == ","):
        return Style(".", unit), notes, ""
    proven, doubtful = numerals.proven_mark(sample), numerals.two_way(sample)
    mark = proven or usual.mark
    if doubtful is None:
        return Style(mark or ".", unit), notes, ""
    values = {key: numeral(number) for key, number in numerals.readings(doubtful).items()}
    both = f"{quoted(doubtful)} in {name} could be {values['.']} or {values[',']}"
    if mark is None:
        return Style(".", unit), notes, f"{both}. Save the file with decimal points and no thousands marks."
    if not proven or mark not in doubtful:
        why = "the column's other cells" if proven else "the rest of the file"
        notes.append(f"{both}. It was read as {values[mark]}, going by {why}.")
    return Style(mark, unit), notes, ""


def _without_gaps(cells: Strings) -> Strings:
    result = cells.copy()
    for where, chunk in chunks(cells):
        result[where][np.array([cell.casefold() in GAPS for cell in chunk.tolist()])] = ""
    return result
