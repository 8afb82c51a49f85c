"""Find a table's header: the last row that has words where the columns hold numbers.

A header may span several rows, in which an upper row names groups of columns.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import pairwise

from engine.errors import Caution, InputError
from engine.files.cells.grid import CellGrid, TitleNote, below_header, too_wide_error, with_blank_corner
from engine.files.numerals import (
    common_unit,
    is_bare_number,
    is_missing,
    is_number,
    values_by_mark,
    without_flag,
)
from engine.files.rows import LAYOUT_ROWS, SPACES, Row, filled_width
from engine.phrases import counted, listed

NumericColumns = dict[int, str]  # the index of each column of numbers → its unit, or a blank

_DASHES_OR_UNIT = re.compile(r"[-–_]*|[(\[].*")  # gaps that a row of units may hold too
_UNIT = re.compile(
    r"[(\[].*[)\]]|[-–%$€£]|°.?|\w+/\w+|[kcmµn]?(m|g|s|l|w|wh|j|n|v|pa|hz)\^?[23²³]?|"
    r"units?|years?|days?|hours?|min|sec|deg|mph|lbs?|ft|in|usd|eur|ppm|count|float\d*|int\d*|real|string",
    re.IGNORECASE,
)

_MAX_HEADER_ROWS = 3  # anything above so many rows of names is likelier a title
_MAX_LEVELS = 4  # of the names of pandas' columns


def find_numeric_columns(grid: CellGrid) -> NumericColumns:
    """Return a dict from the index of each column of mostly numbers to its unit, such as "kg" or "".

    The first third of the `first_rows`, up to 40, is ignored, since it may hold a header.
    """
    rows = grid.first_rows()
    start = max(min(len(rows) // 3, 40), 1) if len(rows) > 1 else 0
    numeric = {}
    for index, cells in enumerate(zip(*rows[start:], strict=True)):
        values = [cell for cell in cells if not is_missing(cell)][-20:]
        if values and sum(is_number(without_flag(cell)) for cell in values) >= len(values) / 2:
            numeric[index] = common_unit(values)
    return numeric


def split_header(grid: CellGrid, numeric: NumericColumns) -> tuple[Row | None, CellGrid]:
    """Return the column names, or None if the file gives none, and the grid of the rows below them.

    `numeric` comes from `find_numeric_columns`. Raise an InputError if no row is left.
    """
    if found := pandas_header(grid, numeric):
        names, header_row, header_row_count = found
        index_width = filled_width(grid.row(header_row))
        grid = _with_one_header_row(grid, header_row, names, header_row_count)
        return names, replace(grid.take(slice(1, None)), index_width=index_width)
    rows = grid.first_rows()
    first_data = next((index for index, row in enumerate(rows) if _is_data(row, numeric)), 1)
    if _is_numeric_lower_header(grid, rows, first_data, numeric):
        first_data += 1
    if first_data == 0:
        if not _starts_with_numeric_header(rows, numeric):
            return _without_header_row(grid, rows)
        grid = grid.with_notes(Caution(f"Line {grid.lines[0]} has numbers, but was read as the header."))
        first_data = 1

    header_row = first_data - 1
    has_units = False
    if _follows_full_row(grid, header_row, numeric):  # then that row may be the header instead
        if _is_data_with_strays(rows[header_row], rows[first_data:], numeric):
            header_row -= 1
            first_data -= 1
        elif _is_units_or_second_header(rows[header_row], rows[header_row - 1], grid.separator):
            header_row -= 1
            has_units = True
    elif header_row and _is_units(rows[header_row], rows[header_row - 1]):
        _, rows_above = joined_header(grid, header_row - 1, numeric)
        if rows_above > 1:
            header_row -= 1
            has_units = True
    names, header_row_count = joined_header(grid, header_row, numeric)
    if header_row_count > 1:
        grid = _with_one_header_row(grid, header_row, names, header_row_count)
        first_data -= header_row
        rows = rows[header_row:]
        header_row = 0
    body = below_header(grid, header_row, has_units=has_units)
    if not len(body):
        raise InputError(
            f"{grid.file_name} has a header or a line of text, and no rows of data. Check the file."
        )
    return _aligned_names(grid, header_row, body, rows[first_data:])


def _with_one_header_row(grid: CellGrid, header_row: int, names: Row, header_row_count: int) -> CellGrid:
    """Replace a header of several rows by one row of `names`, and drop everything above it, with a note.

    `header_row` is the index of the header's last row, and `header_row_count` is how many rows it spans.
    """
    lines = [*(line for line, _ in grid.titles), *grid.lines[: header_row + 1].tolist()]
    notes = [note for note in grid.notes if not isinstance(note, TitleNote)]
    if titles := len(lines) - header_row_count:
        notes.append(Caution(f"Skipped {counted(titles, 'line')} above the header."))
    given = listed([name for name in names if name])
    notes.append(Caution(f"Read lines {lines[-header_row_count]} to {lines[-1]} as one header: {given}."))
    return replace(grid.take(slice(header_row, None)), notes=tuple(notes)).with_first_row(names)


def _without_header_row(grid: CellGrid, rows: list[Row]) -> tuple[Row | None, CellGrid]:
    """Return the column names and the grid with a note, for a table whose first row is already data.

    The names come from a title or comment just above the data, and are None if there is none. `rows` are the
    grid's first rows.
    """
    if grid.names_above:
        return list(grid.names_above), grid.with_notes(
            Caution("The columns are named by the line above them.")
        )
    # Decimal commas that are not quoted split each number in two, and the header then passes for a title.
    all_whole = all(cell.lstrip("-").isdecimal() for row in rows for cell in row if cell)
    title_is_half_as_wide = len(grid.title) > 1 and all(grid.title) and 2 * len(grid.title) == len(rows[0])
    if grid.separator == "," and all_whole and title_is_half_as_wide:
        raise too_wide_error(grid, 0, expected=len(grid.title))
    return None, grid.with_notes(Caution("There is no header: columns are named by their position."))


def _aligned_names(
    grid: CellGrid, header_row: int, body: CellGrid, first_data_rows: list[Row]
) -> tuple[Row | None, CellGrid]:
    """Match the names in the row of `grid` at index `header_row` to the columns of `body`, the rows below it.

    A header that lacks a name above the row names is shifted. Return the names, or None if they do not fit
    the columns, and `body` with any note. Raise an InputError if the rows are wider than the header for
    another reason.
    """
    names = grid.row(header_row)
    width = int(grid.widths[header_row])
    line = grid.lines[header_row]
    if names[:2] == [str(len(body)), str(width - 1)]:
        note = f"Line {line} counts the rows and features, so the columns are named by position."
        return None, body.with_notes(Caution(note))

    if body.usual_width() == width + 1 and any(row[width] for row in first_data_rows):
        labels = [row[0] for row in first_data_rows]
        has_fractions = any(re.fullmatch(r"-?\d*[.,]\d+", label) for label in labels)
        if has_fractions or len(set(labels)) < len(labels):  # so these are no row names
            raise too_wide_error(body, 0, expected=width)
        return with_blank_corner(names), body

    data_width = int(body.widths[: LAYOUT_ROWS // 2].max())
    if grid.separator != SPACES or width <= data_width:
        return names, body
    if width == data_width + 1 and names[0].endswith(":"):  # as in "Data: y x"
        return [*names[1:], ""], body
    note = f"Line {line} has {width} words for {data_width} columns, so they are named by position."
    return None, body.with_notes(Caution(note))


def _count_numbers(row: Row, numeric: NumericColumns) -> int:
    """Count the numbers in a row's numeric columns. '5kg' counts only if its column's unit is kg."""
    cells = ((without_flag(row[index]), unit) for index, unit in numeric.items())
    return sum(is_number(cell) and common_unit([cell]) in ("", unit) for cell, unit in cells)


def _is_data(row: Row, numeric: NumericColumns) -> bool:
    """Return whether a row has mostly numbers, or only missing values, in the numeric columns."""
    numbers = _count_numbers(row, numeric)
    words = sum(not is_missing(row[index]) for index in numeric) - numbers
    # NA marks a row of data, but dashes may also stand for units.
    return numbers > words or (
        not words and any(not _DASHES_OR_UNIT.fullmatch(row[index]) for index in numeric)
    )


def _follows_full_row(grid: CellGrid, index: int, numeric: NumericColumns) -> bool:
    """Return whether the row at `index` comes right after a row with no blank in the numeric columns.

    The table's first column is not looked at, since a header may leave it blank.
    """
    if index == 0 or grid.lines[index] != grid.lines[index - 1] + 1:
        return False
    above = grid.row(index - 1)
    return all(above[column] for column in numeric if column > 0)


def _is_data_with_strays(row: Row, below: list[Row], numeric: NumericColumns) -> bool:
    """Return whether `row` is data with words in its numeric columns, of which there are at most two.

    The evidence is a number in it, or a cell that recurs in the same column of the rows `below`.
    """
    if len(numeric) > 2:
        return False
    shares_category = any(cell and cell == later[index] for later in below for index, cell in enumerate(row))
    return shares_category or _count_numbers(row, numeric) > 0


def _is_units(row: Row, above: Row) -> bool:
    """Return whether most cells of `row` are units, such as kg or (m/s). `above` is the row of names."""
    words = _new_words(row, above)
    return sum(bool(_UNIT.fullmatch(word)) for word in words) > len(words) / 2


def _new_words(row: Row, above: Row) -> Row:
    """Return the cells of `row` that are not blank, and differ from the same column of the row `above`."""
    return [cell for cell, name in zip(row, above, strict=True) if cell not in ("", name)]


def _is_units_or_second_header(row: Row, above: Row, separator: str) -> bool:
    """Return whether the row `above` is the real header, and `row` only gives units or other names."""
    if _is_units(row, above):
        return True
    # Titles seldom fill four cells, while names of groups of columns repeat.
    names_above = {cell for cell in above if cell}
    if any(name and name == following for name, following in pairwise(above)):
        return False
    return (
        separator != SPACES and len(names_above) > 3 and len(names_above) >= len(set(_new_words(row, above)))
    )


def _is_numeric_lower_header(grid: CellGrid, rows: list[Row], index: int, numeric: NumericColumns) -> bool:
    """Return whether `rows[index]`, such as 2010, 2020, 2010, 2020, is the lower row of a two-row header.

    `rows` are the first rows of `grid`.
    """
    below = rows[index + 1 :]
    if len(below) < 3 or not has_group_names(rows[index - 1] if index else list(grid.title)):
        return False
    row = rows[index]
    numbered = [column for column in numeric if is_number(row[column])]
    if len(numbered) < 2 or not all(row[column].isdecimal() for column in numbered):
        return False
    _, header_row_count = joined_header(grid, index, numeric)
    return header_row_count > 1 and all(
        _differs_from_column(float(row[column]), [each[column] for each in below], by_range=True)
        for column in numbered
    )


def _starts_with_numeric_header(rows: list[Row], numeric: NumericColumns) -> bool:
    """Return whether the first row has names such as 0, 1, 2 or 1990, 1995, unlike the numbers below."""
    first, below = rows[0], rows[1:]
    numbered = [index for index in numeric if is_bare_number(first[index])]
    if not below or len(numbered) < 2 or not all(first[index].isdecimal() for index in numbered):
        return False
    values = [float(first[index]) for index in numbered]
    are_years = all(1800 <= value <= 2100 for value in values) and len(set(values)) == len(values)
    if not are_years and not _rise_in_even_steps(values):
        return False
    marks_missing_value = any(first[index] and is_missing(first[index]) for index in numeric)
    if len(numbered) < len(numeric) and not marks_missing_value:
        return True  # as in 0, 1, 2, y
    range_counts = are_years or len(numbered) > 3
    unlike = sum(
        _differs_from_column(value, [row[index] for row in below], by_range=range_counts)
        for index, value in zip(numbered, values, strict=True)
    )
    return len(below) > 2 and unlike > len(numbered) / 2


def _rise_in_even_steps(values: list[float]) -> bool:
    if len(values) == 2:  # any two numbers are evenly spaced
        return values == [0, 1]
    steps = {after - before for before, after in pairwise(values)}
    return len(steps) == 1 and min(steps) > 0


def _differs_from_column(whole_number: float, cells: list[str], *, by_range: bool) -> bool:
    """Return whether `whole_number` is unlike the `cells` below it, and so may be a column's name.

    It is unlike them if none of them is a whole number. With `by_range`, it is also unlike them if it lies
    outside their range by more than that range's width.
    """
    numerals = [cell for cell in cells if is_number(cell)]
    if not any(cell.lstrip("-").isdecimal() for cell in numerals):
        return True
    values = [next(iter(values_by_mark(cell).values())) for cell in numerals]
    span = max(values) - min(values)
    return by_range and not min(values) - span <= whole_number <= max(values) + span


def joined_header(grid: CellGrid, header_row: int, numeric: Collection[int]) -> tuple[Row, int]:
    """Complete the header at index `header_row` from the rows above it.

    Return the names, and the number of rows that they come from. `numeric` holds the indices of the numeric
    columns, which need names. A row above is used only where names are blank or repeat: `size, , price` over
    `width, depth, ` gives width, depth and price, and `A, , B, ` over `x, y, x, y` gives A x, A y, B x and B
    y.
    """
    names = grid.row(header_row)
    if grid.separator == SPACES:  # nothing shows which columns a word is above
        return names, 1
    above = [*grid.titles, *zip(grid.lines[:header_row].tolist(), grid.first_rows(header_row), strict=True)]
    first_cells = grid.columns[0][header_row + 1 : header_row + 4].tolist()
    count = 1
    while above and count < _MAX_HEADER_ROWS:
        line, cells = above.pop()
        upper = (cells + [""] * len(names))[: len(names)]
        is_caption = upper[0].endswith(":") or any(map(is_number, upper))  # as in "Year:, 2020"
        joined = _join_header_rows(upper, names, keep_corner=is_caption or _counts_up(first_cells))
        is_title = line != grid.lines[header_row] - count or not any(upper[1:])
        if is_title or _count_bad_names(joined, numeric) >= _count_bad_names(names, numeric):
            break
        names = joined
        count += 1
    return names, count


def pandas_header(grid: CellGrid, numeric: Collection[int]) -> tuple[Row, int, int] | None:
    """Recognise the header that pandas writes for a MultiIndex of columns, or return None.

    That header has a row for each level, and then a row that names only the index. Return the column names,
    the index in the grid of that last row, and the number of rows in the header. `numeric` holds the indices
    of the numeric columns.
    """
    if grid.separator == SPACES:
        return None
    width = len(grid.columns)
    rows = [(cells + [""] * width)[:width] for _, cells in grid.titles] + grid.first_rows(_MAX_LEVELS + 2)
    for last in range(max(len(grid.titles), 2), len(rows) - 1):
        depth = filled_width(rows[last])  # the levels of the index
        values = [column for column in numeric if column >= depth]
        if not values or not all(rows[last][:depth]) or any(map(is_number, rows[last])):
            continue
        first = last
        while first and any(rows[first - 1][depth:]) and sum(map(bool, rows[first - 1][:depth])) <= 1:
            first -= 1
        levels = [row[depth:] for row in rows[first:last]]
        if len(levels) < 2 or not levels[0][0]:
            continue
        # Otherwise these may be a header, some rows of data, and a row in which every value is missing.
        are_words = not any(
            is_number(cell) or is_missing(cell) for level in levels[1:] for cell in level if cell
        )
        is_named = are_words or (has_group_names(levels[0]) and not _has_fractions(levels))
        names = names_from_levels([*map(_fill_merged_names, levels[:-1]), levels[-1]])
        if is_named and len(set(names)) == len(names):
            return rows[last][:depth] + names, last - len(grid.titles), last - first + 1
    return None


def names_from_levels(levels: list[Row]) -> Row:
    """Return one name for each column, given the rows of a header from top to bottom as `levels`.

    The bottom row is used alone if its names are distinct words. Otherwise each column's names are joined.

    >>> names_from_levels([["2019", "2019", "2020"], ["1", "2", "1"]])
    ['2019 1', '2019 2', '2020 1']
    """
    lowest = levels[-1]
    if all(lowest) and len(set(lowest)) == len(lowest) and not any(map(is_number, lowest)):
        return lowest
    return [" ".join(filter(None, names)) for names in zip(*levels, strict=True)]


def _fill_merged_names(level: Row) -> Row:
    """Fill each blank in a row of group names with the name to its left. Merged cells leave such blanks."""
    names = level[:1]
    for name in level[1:]:
        names.append(name or names[-1])
    return names


def _has_fractions(rows: list[Row]) -> bool:
    return any(
        is_number(cell) and not cell.isdecimal() and not cell[-1].isalpha() for row in rows for cell in row
    )


def has_group_names(row: Row) -> bool:
    """Return whether a row seems to name groups of columns: some name is followed by a blank or by itself."""
    return any(name and following in ("", name) for name, following in pairwise(row))


def _join_header_rows(upper: Row, lower: Row, *, keep_corner: bool) -> Row:
    """Return the names in the `lower` header row, completed from the `upper` row where blank or repeated.

    With `keep_corner`, a blank first cell of `lower` stays blank.
    """
    uses = Counter(lower)
    names = []
    group = ""
    for above, name in zip(upper, lower, strict=True):
        group = above or group  # a group's name is above its first column
        if not name:
            names.append(above)
        elif uses[name] > 1 and group != name:
            names.append(f"{group} {name}".strip())
        else:
            names.append(name)
    return [lower[0], *names[1:]] if keep_corner and not lower[0] else names


def _count_bad_names(names: Row, numeric: Collection[int]) -> int:
    """Count the duplicate names, plus the blank names up to the last numeric column."""
    given = [name for name in names if name]
    return len(given) - len(set(given)) + names[: max(numeric, default=0) + 1].count("")


def _counts_up(cells: list[str]) -> bool:
    """Return whether three cells are the first row numbers, from 0 or from 1."""
    return cells in (["0", "1", "2"], ["1", "2", "3"])
