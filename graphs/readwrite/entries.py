"""The entries of a matrix: numbers, or words such as TRUE and FALSE."""

import numpy as np

from engine.arrays import Bools, Floats
from engine.errors import Caution
from engine.files.grids import Cells
from engine.files.numerals import NumberStyle, parse_numbers, proven_decimal_mark
from engine.files.strings import Strings

_CHUNK_ENTRIES = 50_000  # turned into Python strings at a time
_TRUTH_VALUES = {"true": 1, "false": 0}
_MARKS = {"t": 1, "f": 0, "yes": 1, "no": 0, "y": 1, "n": 0, "x": 1, "✓": 1}  # these could also be labels


def parse_entries(cells: Strings, *, with_marks: bool) -> tuple[Floats, Bools]:
    """Return the cells as numbers with NaN for gaps, and which of them are words that mean no number.

    Both have the shape of `cells`. `with_marks` also reads T and F, yes and no, and a cross for 1.
    """
    flat = cells.ravel()
    decimal_mark = proven_decimal_mark(np.unique(flat[:20_000]).tolist()) or "."
    numbers, strays = np.empty(len(flat)), np.empty(len(flat), bool)
    for start in range(0, len(flat), _CHUNK_ENTRIES):
        part = slice(start, start + _CHUNK_ENTRIES)
        numbers[part], strays[part] = parse_numbers(Cells.of(flat[part].tolist()), NumberStyle(decimal_mark))
    if strays.any():
        meanings = _TRUTH_VALUES | _MARKS if with_marks else _TRUTH_VALUES
        numbers[strays] = [meanings.get(word.lower(), np.nan) for word in flat[strays].tolist()]
        strays &= np.isnan(numbers)
    return numbers.reshape(cells.shape), strays.reshape(cells.shape)


def notes_on_gaps(numbers: Floats) -> list[Caution]:
    """Return a note on the entries that are NaN, if any are."""
    gaps = int(np.isnan(numbers).sum())
    return [Caution(f"Took the matrix's empty or missing cells, {gaps:,} of them, as 0.")] if gaps else []
