"""Which rows of a grid are the header, which are data, and which are units, totals or a footer."""

import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from engine.errors import InputError
from engine.phrases import counted
from engine.tables.delimited import SPACES, Row, modal
from engine.tables.grid import HEAD, Grid
from engine.tables.numerals import common_unit, is_bare_number, is_gap, is_number, readings

Units = dict[int, str]  # each column of numbers → its unit

_UNIT = re.compile(
    r"[(\[].*[)\]]|[-–%$€£]|°.?|\w+/\w+|[kcmµn]?(m|g|s|l|w|wh|j|n|v|pa|hz)\^?[23²³]?|"
    r"units?|years?|days?|hours?|min|sec|deg|mph|lbs?|ft|in|usd|eur|ppm|count|float\d*|int\d*|real|string",
    re.IGNORECASE,
)
_SUBTOTAL = [case(f"Sub{gap}total") for gap in ("", " ", "-") for case in (str, str.lower, str.upper)]
TOTAL = re.compile(r"((grand|sub) ?)?(totals?|sum|summe|mean|average|median)\b\W*", re.IGNORECASE)


def split_header(grid: Grid, name: str) -> tuple[Row | None, Grid]:
    """The header, if there is one, and the rows of data."""
    head = grid.head()
    numeric = _numeric_columns(head)
    first = next((index for index, row in enumerate(head) if _is_data(row, numeric)), 1)
    if len(head) > first + 1 and _is_numeric_header(head[first], head[first + 1 :], numeric, first):
        first += 1
        grid = grid.take(
            slice(None), f"Line {grid.lines[first - 1]} has numbers, but was read as the header."
        )
    if first == 0:
        if grid.caption:
            header = list(grid.caption)
            grid = grid.take(slice(None), "The columns are named by the line above them.")
            return header, _body(grid, header, numeric, name)
        whole = all(cell.lstrip("-").isdecimal() for row in head for cell in row if cell)
        if whole and grid.separator == "," and 1 < len(grid.title) == len(head[0]) / 2 and all(grid.title):
            raise _too_wide(grid, 0, len(grid.title), name)  # decimal commas, not quoted
        note = "There is no header: columns are named by their position."
        return None, _body(grid.take(slice(None), note), None, numeric, name)
    at, notes = first - 1, []
    if at and grid.lines[at] - grid.lines[at - 1] == 1 and _is_full(head[at - 1], numeric):
        if _is_spoilt_data(head[at], head[first:], numeric):
            at, first = at - 1, at
        elif _is_subheader(head[at], head[at - 1], grid.separator):
            notes.append(f"Skipped line {grid.lines[at]} as units or a second header: {grid.shown(at)}.")
            at -= 1
    if at:
        notes.insert(0, f"Skipped {counted(at, 'line')} above the header, starting {grid.shown(0)}.")
    header, width = head[at], int(grid.widths[at])
    if first == len(grid):
        raise InputError(f"{name} has a header or a line of text, and no rows of data. Check the file.")
    if header[:2] == [str(len(grid) - first), str(width - 1)]:
        notes.append(
            f"Line {grid.lines[at]} counts the rows and features, so the columns are named by position."
        )
        return None, _body(grid.take(slice(first, None), *notes), None, numeric, name)
    last = head[first:]
    if modal(grid.widths[first:][:HEAD].tolist()) == width + 1 and any(row[width] for row in last):
        labels = [row[0] for row in last]
        if len(set(labels)) < len(labels) or any(re.fullmatch(r"-?\d*[.,]\d+", label) for label in labels):
            raise _too_wide(grid, first, width, name)
        header = ["", *header[:-1]]  # R writes no name above its row names
    elif grid.separator == SPACES and width > (most := int(grid.widths[first:][: HEAD // 2].max())):
        if width != most + 1 or not header[0].endswith(":"):
            notes.append(
                f"Line {grid.lines[at]} has {width} words for {most} columns, so they are named by position."
            )
            return None, _body(grid.take(slice(first, None), *notes), None, numeric, name)
        header = [*header[1:], ""]  # as in "Data: y x"
    return header, _body(grid.take(slice(first, None), *notes), header, numeric, name)


def _numeric_columns(head: list[Row]) -> Units:
    numeric = {}
    for index, cells in enumerate(zip(*head[min(len(head) // 3, 40) or len(head) > 1 :], strict=True)):
        filled = [cell for cell in cells if not is_gap(cell)][-20:]
        if filled and 2 * sum(map(is_number, filled)) >= len(filled):
            numeric[index] = common_unit(filled)
    return numeric


def _count_numbers(row: Row, numeric: Units) -> int:
    """'5kg' is a number above other kilograms, and a name above plain numbers."""
    return sum(is_number(row[at]) and common_unit([row[at]]) in ("", unit) for at, unit in numeric.items())


def _is_data(row: Row, numeric: Units) -> bool:
    numbers = _count_numbers(row, numeric)
    words = sum(not is_gap(row[index]) for index in numeric) - numbers
    return numbers > words or (not words and any(row[index].strip("-–") for index in numeric))


def _is_spoilt_data(row: Row, below: list[Row], numeric: Units) -> bool:
    """A first row of data can pass for a header, if stray words stand in for its few numbers."""
    if len(numeric) > 2:
        return False
    categories = any(cell and cell == line[at] for line in below for at, cell in enumerate(row))
    return categories or _count_numbers(row, numeric) > 0


def _is_subheader(row: Row, above: Row, separator: str) -> bool:
    words, names = [cell for cell in row if cell], set(filter(None, above))
    units = 2 * sum(bool(_UNIT.fullmatch(word)) for word in words) > len(words)
    # Titles seldom fill four cells, while names of groups of columns repeat.
    return units or (len(names) > 3 and len(names) >= len(set(words)) and separator != SPACES)


def _is_full(row: Row, numeric: Units) -> bool:
    return all(row[index] for index in numeric if index)


def _is_numeric_header(row: Row, below: list[Row], numeric: Units, rows_above: int) -> bool:
    """Names such as 0, 1, 2 or 1990, 1995, 2000: in even steps, and unlike the numbers under them."""
    named = [index for index in numeric if is_bare_number(row[index])]
    if rows_above or len(named) < 2 or not all(row[index].isdecimal() for index in named):
        return False
    values = [float(row[index]) for index in named]
    steps = {after - before for before, after in pairwise(values)}
    years = all(1800 <= value <= 2100 for value in values) and len(set(values)) == len(values)
    if not years and (len(steps) > 1 or min(steps) <= 0 or (len(named) == 2 and values != [0, 1])):
        return False
    if len(named) < len(numeric) and not any(row[index] and is_gap(row[index]) for index in numeric):
        return True
    unlike = 0
    for index, value in zip(named, values, strict=True):
        cells = [line[index] for line in below if is_number(line[index])]
        under = [next(iter(readings(cell).values())) for cell in cells] or [value]
        span = max(under) - min(under)
        fractions = not any(cell.lstrip("-").isdecimal() for cell in cells)
        outside = not min(under) - span <= value <= max(under) + span
        unlike += fractions or (outside and (years or len(named) > 3))
    return len(below) > 2 and 2 * unlike > len(named)


def _body(grid: Grid, header: Row | None, numeric: Units, name: str) -> Grid:
    usual = modal(grid.widths[:HEAD].tolist())
    grid = _without_footer(grid, numeric, usual, name)
    grid = without_repeats(grid, header) if header else grid
    if (subtotals := np.isin(grid.columns[0].astype("U9"), _SUBTOTAL)).any() and not subtotals.all():
        grid = grid.take(~subtotals, f"Skipped {counted(int(subtotals.sum()), 'line')} of subtotals.")
    named = max((index for index, word in enumerate(header or [], 1) if word), default=0)
    room = max(usual, named)
    for index in np.flatnonzero(grid.widths > room).tolist():
        if grid.widths[index] > len(grid.columns) or any(grid.row(index)[room:]):
            raise _too_wide(grid, index, room, name)
    if header and grid.separator == "," and usual > named > 0:
        # Unquoted decimal commas look like more columns than the header has names.
        for column in grid.columns[named:]:
            if all(cell.isdecimal() for cell in column[:HEAD].tolist()) and "" not in header[:named]:
                raise _too_wide(grid, 0, named, name)
    return _without_short_rows(grid, usual)


def without_repeats(grid: Grid, header: Row) -> Grid:
    """Files that were joined end to end have the header again in the middle."""
    repeats = np.ones(len(grid), bool)
    for column, word in zip(grid.columns, header, strict=True):
        if repeats.any():
            repeats &= column == word
    if repeats.any() and not repeats.all():
        return grid.take(~repeats, f"Skipped {counted(int(repeats.sum()), 'repeat')} of the header.")
    return grid


def _too_wide(grid: Grid, index: int, expected: int, name: str) -> InputError:
    return InputError(
        f"{name}, line {grid.lines[index]}: {counted(int(grid.widths[index]), 'cell')} where {expected} "
        "were expected. Put quotation marks around a cell that holds the separator, or mend the line."
    )


def _without_footer(grid: Grid, numeric: Units, usual: int, name: str) -> Grid:
    end, totals = len(grid), False
    while end > max(1, len(grid) - HEAD) and numeric:
        row = grid.row(end - 1)
        words = [cell for cell in row if not is_gap(cell)]
        total = bool(words and TOTAL.fullmatch(words[0])) and _is_rare(grid, row.index(words[0]), words[0])
        numbers = sum(is_number(row[index]) for index in numeric)
        prose = bool(words) and not is_number(words[0]) and _is_prose(grid, end - 1, numbers, numeric, usual)
        if not total and not prose:
            break
        end, totals = end - 1, totals or total
    if end < len(grid):
        what = "totals" if totals else "a footer"
        note = f"Skipped {counted(len(grid) - end, 'line')} at the end as {what}, starting {grid.shown(end)}."
        return grid.take(slice(end), note)
    if grid.unfinished and grid.widths[-1] < usual and (grid.widths[:-1] >= usual).all():
        raise InputError(
            f"{name} seems cut short: line {grid.lines[-1]}, its last, stops after {grid.widths[-1]} of "
            f"{usual} cells. Download it again, or delete that line."
        )
    return grid


def _is_rare(grid: Grid, column: int, word: str) -> bool:
    """'Average' may be one of a column's categories."""
    return int((grid.columns[column] == word).sum()) == 1


def _is_prose(grid: Grid, index: int, numbers: int, numeric: Units, usual: int) -> bool:
    row = grid.row(index)
    if grid.separator == SPACES and grid.widths[index] != usual:
        return 2 * numbers < sum(map(bool, row))
    if any(row[column] and is_gap(row[column]) for column in numeric):
        return False
    return not numbers and (len(numeric) > 1 or sum(map(bool, row)) == 1 < usual)


def _without_short_rows(grid: Grid, usual: int) -> Grid:
    """Nothing tells which cell a short row lacks, so all of it is blanked. It keeps its row number."""
    needed = max(
        (index for index, column in enumerate(grid.columns[:usual], 1) if _mostly(column)), default=0
    )
    short = grid.widths < needed
    if not short.any():
        return grid
    note = (
        f"Left out {counted(int(short.sum()), 'row')} with fewer than {needed} cells, "
        f"the first on line {grid.lines[short][0]}."
    )
    columns = [column.copy() for column in grid.columns]
    for column in columns:
        column[short] = ""
    return replace(grid, columns=columns, notes=(*grid.notes, note))


def _mostly(column: np.ndarray) -> bool:
    return bool((column[:HEAD] != "").mean() >= 0.5)
