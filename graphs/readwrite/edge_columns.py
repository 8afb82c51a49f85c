"""Decide which columns of an edge list hold the two ends and the weight."""

import re
from dataclasses import dataclass

import numpy as np

from engine.errors import Caution, InputError, Message, Parameter
from engine.files.grids import CellGrid, Cells
from engine.files.names import alphanumeric, find_column, folded
from engine.files.numerals import is_missing, is_number
from engine.files.rows import LAYOUT_ROWS, SPACES, Row
from engine.files.strings import as_strings
from engine.phrases import listed
from graphs.readwrite.adjacency import parse_entries
from graphs.readwrite.common import END_COLUMNS, ReadOptions, form_advice
from graphs.readwrite.edge_header import find_name, named_ends

_ENTRY_SAMPLE = 40  # the rows that show whether a list is a table of 0 and 1

# These match a name's letters and digits, in lower case.
_WEIGHT_NAME = re.compile(r"(edge)?weights?")
_LIKELY_WEIGHT_NAME = re.compile(r"w|wt|value|count|strength|capacity")
_TIME_OR_LABEL_NAME = re.compile(
    r".*(time|date|year|stamp).*|t|ts|day|(edge)?id|key|type|label|layer|class|group|sign"
)
_ROW_NUMBER_NAMES = ("id", "edge", "edgeid", "index", "row", "no", "unnamed0")

_FRACTION = re.compile(r"-?\d*[.,]\d*[1-9]\d*")
_TIME_RANGES = (
    (3e8, 4e9),  # seconds since 1970
    (3e11, 4e12),  # milliseconds since 1970
    (19000101, 21001231),  # dates
    (1900, 2100),  # years
)


@dataclass(frozen=True)
class EdgeColumns:
    """Hold the column indices of an edge list's tail, head and weight, and notes on how they were chosen."""

    tail: int
    head: int
    weight: int | None = None
    notes: tuple[str, ...] = ()


def choose_columns(grid: CellGrid, header: Row | None, options: ReadOptions) -> EdgeColumns:
    """Return the columns that the user named, or else those that the header and the cells suggest."""
    names = header or [""] * len(grid.columns)
    if options.columns:
        return _named_columns(names, options)
    candidates = grid.filled_columns()
    if header and len(candidates) > 2 and _starts_with_row_numbers(grid, header):
        candidates = [index for index in candidates if index > 0]
    tail, head = named_ends(names) or _first_two_columns(grid, header, candidates)
    if options.form is None and not named_ends(names):
        _check_not_binary_matrix(grid, candidates, (tail, head))
    if not options.weights:
        return EdgeColumns(tail, head)
    weight, notes = _choose_weight(grid, names, [index for index in candidates if index not in (tail, head)])
    return EdgeColumns(tail, head, weight=weight, notes=tuple(notes))


def _named_columns(names: Row, options: ReadOptions) -> EdgeColumns:
    positions = range(1, len(names) + 1)
    indices = [find_column(key, names, positions, "columns") for key in options.columns]
    if len(set(indices)) < len(indices):
        raise InputError(
            Message(Parameter("columns"), " names one column twice. Give different ones."), "columns"
        )
    weight = indices[2] if len(indices) == 3 and options.weights else None
    return EdgeColumns(indices[0], indices[1], weight=weight)


def _starts_with_row_numbers(grid: CellGrid, header: Row) -> bool:
    first_name = alphanumeric(header[0])
    if not first_name:
        return True
    # Before a weight, the first two columns are the ends, whatever they are called.
    third_name = alphanumeric(header[2])
    third_is_weight = _WEIGHT_NAME.fullmatch(third_name) or _LIKELY_WEIGHT_NAME.fullmatch(third_name)
    cells = grid.columns[0][:LAYOUT_ROWS].tolist()
    return first_name in _ROW_NUMBER_NAMES and len(set(cells)) == len(cells) and not third_is_weight


def _first_two_columns(grid: CellGrid, header: Row | None, candidates: list[int]) -> tuple[int, int]:
    """Return the first two of the `candidates`, which are column indices, as the columns of the edges' ends.

    Raise an InputError if there is only one, or if the cells suggest that the two are not the ends.
    """
    if len(candidates) < 2:
        raise InputError(
            f"{grid.file_name} has one column, as in {grid.quote(0)}. Put two vertices on each line, "
            "with a space, tab, comma or semicolon between them."
        )
    tail, head = candidates[:2]
    ends = grid.columns[tail].sample(200) + grid.columns[head].sample(200)
    fractions = [cell for cell in ends if _FRACTION.fullmatch(cell)]
    if len(fractions) > len(ends) / 4:
        message = Message(
            f"{grid.file_name} looks like a table of measurements, such as {fractions[0]}, and not a graph. "
            "Open it as a table, or say which columns hold an edge's two ends with ",
            END_COLUMNS,
            ".",
        )
        raise InputError(message, "columns")
    second_is_weight = header and _WEIGHT_NAME.fullmatch(alphanumeric(header[head]))
    if second_is_weight or not _ends_come_first(grid, candidates, has_header=header is not None):
        message = Message(
            f"{grid.file_name} has {len(grid.columns)} columns, as in {grid.quote(0)}, and is no square "
            "matrix. Say which hold an edge's two ends, and perhaps its weight, with ",
            Parameter("columns", ("A", "B", "[W]")),
        )
        message = form_advice(message)
        if grid.separator == SPACES:
            message = Message(message, " Put quotation marks around a label with a space.")
        raise InputError(message, "columns")
    return tail, head


def _check_not_binary_matrix(grid: CellGrid, candidates: list[int], ends: tuple[int, int]) -> None:
    """Raise an InputError if an end column and another hold only 0 and 1, as in a matrix with stray words.

    `candidates` are the indices of the columns in use, and `ends` those of the two taken for the edges' ends.
    """
    if len(grid) < 3:
        return
    values = {index: _entry_values(grid.columns[index]) for index in candidates[:20]}
    mixed = {index for index, found in values.items() if found == {0, 1}}
    only_zero_and_one = all(values[end] and values[end] <= {0, 1} for end in ends)
    if only_zero_and_one or (len(mixed) > 1 and not mixed.isdisjoint(ends)):
        fault = f"{grid.file_name} looks like a table of 0 and 1, with some other cells. Remove those"
        raise InputError(form_advice(fault), "read_as")


def _entry_values(cells: Cells) -> set[float]:
    """Return the distinct numbers in a sample of the column, or an empty set if it holds mostly words."""
    numbers, strays = parse_entries(as_strings(cells.sample(_ENTRY_SAMPLE)), with_marks=False)
    return set() if 2 * strays.sum() >= len(strays) else set(numbers[~np.isnan(numbers)].tolist())


def _ends_come_first(grid: CellGrid, candidates: list[int], *, has_header: bool) -> bool:
    """Return whether the first two of the `candidates`, which are column indices, hold the edges' ends.

    The evidence is which columns share labels, as the two ends do, and which hold numbers, as a weight does.
    More columns are allowed if the file `has_header`.
    """
    if len(candidates) == 2:
        return True
    first, second, third = (set(grid.columns[index][:5000].tolist()) for index in candidates[:3])
    ends_share_labels = bool(first & second)
    shared_with_third = third & (first | second)
    third_is_numeric = _is_all_numbers(grid.columns[candidates[2]])
    if not has_header and not third_is_numeric:
        if shared_with_third - {""}:
            return False  # a vertex and its neighbours
        if grid.separator == SPACES and not ends_share_labels:
            return False  # a first name, a surname, and the other end
    may_be_chance = third_is_numeric and len(grid) < 20  # a short list's weights may equal its labels
    if shared_with_third and not ends_share_labels and not may_be_chance:
        return third_is_numeric and len(first) < len(grid)  # two kinds of vertex, and weights
    if len(candidates) == 3 or (has_header and ends_share_labels):
        return True
    return len(candidates) == 4 and third_is_numeric and _is_all_numbers(grid.columns[candidates[3]])


def _choose_weight(grid: CellGrid, names: Row, others: list[int]) -> tuple[int | None, list[str]]:
    """Return the index of the weight column, or None, and notes that name it and the unused columns.

    `names` has each column's heading or a blank. `others` are the indices of the columns besides the ends.
    """

    def title(index: int) -> str:
        return f"column {names[index] or index + 1}"

    weight = _weight_by_name(grid, names, others)
    is_guess = weight is None
    if is_guess:
        weight = _weight_by_content(grid, names, others)
    notes: list[str] = []
    if weight is not None:
        if is_guess and _holds_times_or_labels(grid.columns[weight], names[weight]):
            choice = f"Took {title(weight)} for times or labels."
            return None, [Caution(choice, " To weigh by it, give it third to ", Parameter("columns"), ".")]
        note = Message(f"Read {title(weight)} as weights; ", Parameter("weights", False), " ignores them.")
        notes.append(Caution(note) if is_guess else note)
    if unused := [title(index) for index in others if index != weight]:
        notes.append(Caution(f"Did not use {listed(unused)}."))
    return weight, notes


def _weight_by_name(grid: CellGrid, names: Row, others: list[int]) -> int | None:
    """Return the column index, one of `others`, whose name is weight, count or the like; or None."""
    index = find_name(_WEIGHT_NAME, names)
    if index in others:
        return index
    index = find_name(_LIKELY_WEIGHT_NAME, names)
    return index if index in others and _is_mostly_numbers(grid.columns[index]) else None


def _weight_by_content(grid: CellGrid, names: Row, others: list[int]) -> int | None:
    """Return the only column index in `others` whose cells are mostly numbers, or None.

    In a file without a header, return the first of `others` if it is numeric.
    """
    numeric = [index for index in others if _is_mostly_numbers(grid.columns[index])]
    if any(names):  # a header that names several numeric columns gives no reason to prefer one
        return numeric[0] if len(numeric) == 1 else None
    return others[0] if others and others[0] in numeric else None


def _looks_numeric(cell: str) -> bool:
    """Return whether a cell is a number.

    NaN and infinity count, so that they are reported as invalid weights.
    """
    return is_number(cell) or folded(cell).lstrip("+-") in ("nan", "inf", "infinity")


def _is_all_numbers(cells: Cells) -> bool:
    return all(map(_looks_numeric, cells.sample(200)))


def _is_mostly_numbers(cells: Cells) -> bool:
    values = [cell for cell in cells.sample(40) if _looks_numeric(cell) or not is_missing(cell)]
    return bool(values) and sum(map(_looks_numeric, values)) >= len(values) / 2


def _holds_times_or_labels(cells: Cells, name: str) -> bool:
    """Return whether a numeric column's name suggests times or labels; or, unnamed, it fits _TIME_RANGES."""
    if name:
        return _TIME_OR_LABEL_NAME.fullmatch(alphanumeric(name)) is not None
    sample = cells.sample()
    if not all(re.fullmatch(r"\d{4,13}|\d{9,10}\.\d*", cell) for cell in sample):
        return False
    values = np.array(sample, dtype=float)
    return any(low <= values.min() and values.max() <= high for low, high in _TIME_RANGES)
