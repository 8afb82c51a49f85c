"""Which columns of an edge list hold the ends and the weight."""

import re
from collections.abc import Sequence

import numpy as np

from engine.errors import InputError
from engine.phrases import listed
from engine.tables.delimited import SPACES, Row
from engine.tables.grid import HEAD, Grid
from engine.tables.numerals import is_gap, is_number
from engine.tables.words import Strings, find_column, folded, spread
from graphs.readwrite.heading import first_match, names_ends, word_of

_WEIGHTS = (re.compile(r"(edge)?weights?"), re.compile(r"w|wt|value|count|strength|capacity"))
_NO_WEIGHT = re.compile(
    r".*(time|date|year|stamp).*|t|ts|day|(edge)?id|key|type|label|layer|class|group|sign"
)


def choose_columns(
    grid: Grid, header: Row | None, wanted: Sequence[str | int], weighted: bool, name: str
) -> tuple[int, int, int | None, list[str]]:
    """The columns of the tails, the heads and the weights, and notes on that choice."""
    names = header or [""] * len(grid.columns)
    if wanted:
        found = [find_column(column, names, range(1, len(names) + 1), "columns") for column in wanted]
        if len(set(found)) < len(found):
            raise InputError("--columns names one column twice. Give different ones.", "columns")
        return found[0], found[1], found[2] if len(found) > 2 and weighted else None, []
    filled = [index for index, column in enumerate(grid.columns) if (column != "").any()]
    if header and len(filled) > 2 and _numbers_rows(grid, header):
        filled = [index for index in filled if index]
    ends = names_ends(names) or _leading_ends(grid, header, filled, name)
    others = [index for index in filled if index not in ends]
    weight, notes = _weight_column(grid, names, others) if weighted else (None, [])
    if weight is not None:
        notes.append(f"Read {_title(names, weight)} as weights; --no-weights ignores them.")
    elif notes:
        return *ends, None, notes
    if unused := [_title(names, index) for index in others if index != weight and weighted]:
        notes.append(f"Did not use {listed(unused)}.")
    return *ends, weight, notes


def _numbers_rows(grid: Grid, header: Row) -> bool:
    if word_of(header[0]) not in ("id", "edge", "edgeid", "index", "row", "no", "unnamed0"):
        return not word_of(header[0])
    cells = grid.columns[0][:HEAD].tolist()
    return len(set(cells)) == len(cells) and not any(
        pattern.fullmatch(word_of(header[2])) for pattern in _WEIGHTS
    )


def _title(names: Row, index: int) -> str:
    return f"column {names[index] or index + 1}"


def _leading_ends(grid: Grid, header: Row | None, filled: list[int], name: str) -> tuple[int, int]:
    if len(filled) < 2:
        raise InputError(
            f"{name} has one column, as in {grid.shown(0)}. Put two vertices on each line, "
            "with a space, tab, comma or semicolon between them."
        )
    samples = [spread(grid.columns[index], 200) for index in filled[:5]]
    first, second, *rest = (set(grid.columns[index][:5000].tolist()) for index in filled[:5])
    numeric = [all(is_number(cell) or _is_not_finite(cell) for cell in sample) for sample in samples]
    linked = bool(first & second)
    if (
        len(filled) > 2
        and not linked
        and (rest[0] & (first | second))
        and not (numeric[2] and len(grid) < 20)
    ):
        plain = numeric[2] and len(first) < len(grid)  # two kinds of vertex, and weights
    else:
        plain = len(filled) <= 3 or (len(filled) == 4 and all(numeric[2:])) or (header is not None and linked)
    if header is None and len(filled) > 2 and not numeric[2] and rest[0] & (first | second) - {""}:
        plain = False  # a vertex and its neighbours
    if header is None and len(filled) > 2 and grid.separator == SPACES and not (linked or numeric[2]):
        plain = False  # a first name, a surname, and the other end
    fractions = [
        cell for sample in samples[:2] for cell in sample if re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell)
    ]
    if 4 * len(fractions) > len(samples[0]) + len(samples[1]):
        raise InputError(
            f"{name} looks like a table of measurements, such as {fractions[0]}, and not a graph. Open it "
            "with eigenlab fit, or say which columns hold an edge's two ends with --columns A B.",
            "columns",
        )
    if not plain or (header and _WEIGHTS[0].fullmatch(word_of(header[filled[1]]))):
        raise InputError(
            f"{name} has {len(grid.columns)} columns, as in {grid.shown(0)}, and is no square matrix. "
            "Say which hold an edge's two ends, and perhaps its weight, with --columns A B [W]."
            + " Put quotation marks around a label with a space."
            * (grid.separator == SPACES),
            "columns",
        )
    return filled[0], filled[1]


def _weight_column(grid: Grid, names: Row, others: list[int]) -> tuple[int | None, list[str]]:
    for pattern in _WEIGHTS:
        named = first_match(pattern, names)
        if named in others and (pattern is _WEIGHTS[0] or _is_numeric(grid.columns[named])):
            return named, []
    # A header that names several other columns gives no reason to prefer one.
    numeric = [index for index in others if _is_numeric(grid.columns[index])]
    if not numeric or (len(numeric) > 1 and any(names)) or (not any(names) and numeric[0] != others[0]):
        return None, []
    index = numeric[0]
    if _NO_WEIGHT.fullmatch(word_of(names[index])) or (not names[index] and _are_times(grid.columns[index])):
        return None, [
            f"Took {_title(names, index)} for times or labels. To weigh by it, give it third to --columns."
        ]
    return index, []


def _is_not_finite(cell: str) -> bool:
    """These count as numbers, so that they are refused as weights and not passed over as words."""
    return folded(cell).lstrip("+-") in ("nan", "inf", "infinity")


def _is_numeric(cells: Strings) -> bool:
    sample = ["0" if _is_not_finite(cell) else cell for cell in spread(cells, 40)]
    sample = [cell for cell in sample if not is_gap(cell)]
    return bool(sample) and 2 * sum(map(is_number, sample)) >= len(sample)


def _are_times(cells: Strings) -> bool:
    """Seconds or milliseconds since 1970, dates such as 20240131, or years."""
    sample = spread(cells)
    if not all(re.fullmatch(r"\d{4,13}|\d{9,10}\.\d*", cell) for cell in sample):
        return False
    values = np.array(sample, dtype=float)
    spans = ((3e8, 4e9), (3e11, 4e12), (19000101, 21001231), (1900, 2100))
    return any(low <= values.min() and values.max() <= high for low, high in spans)
