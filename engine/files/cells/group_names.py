"""Headers of several rows, in which an upper row names groups of columns and the columns outside them."""

from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from engine.files.cells.grid import CellGrid
from engine.files.numerals import is_missing, is_number
from engine.files.rows import SPACES, Row, filled_width

_MAX_HEADER_ROWS = 3
_MAX_LEVELS = 4  # of the names of pandas' columns


def joined_header(grid: CellGrid, header_row: int, numeric: Collection[int]) -> tuple[Row, int]:
    """Return the header with what the rows above add to it, and the number of rows that it then takes.

    The row above is used only where names are blank or repeat: `size, , price` over `width, depth, `
    gives width, depth and price, and `A, , B, ` over `x, y, x, y` gives A x, A y, B x and B y.
    """
    names = grid.row(header_row)
    if grid.separator == SPACES:  # nothing tells which columns a word stands above
        return names, 1
    above = [*grid.titles, *zip(grid.lines[:header_row].tolist(), grid.first_rows(header_row), strict=True)]
    first_cells = grid.columns[0][header_row + 1 : header_row + 4].tolist()
    count = 1
    while above and count < _MAX_HEADER_ROWS:
        line, cells = above.pop()
        upper = (cells + [""] * len(names))[: len(names)]
        is_caption = upper[0].endswith(":") or any(map(is_number, upper))  # as in "Year:, 2020"
        joined = _joined(upper, names, keep_corner=is_caption or _counts_up(first_cells))
        is_title = line != grid.lines[header_row] - count or not any(upper[1:])
        if is_title or _faults(joined, numeric) >= _faults(names, numeric):
            break
        names = joined
        count += 1
    return names, count


def pandas_header(grid: CellGrid, numeric: Collection[int]) -> tuple[Row, int, int] | None:
    """Recognise the header that pandas writes for columns with several levels of names.

    It has a row for each level, and then a row that names only the index. Returns the columns' names, the
    index of that last row in the grid, and the number of rows in the header.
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
        is_named = are_words or (names_groups(levels[0]) and not _has_fractions(levels))
        names = names_from_levels([*map(_spread, levels[:-1]), levels[-1]])
        if is_named and len(set(names)) == len(names):
            return rows[last][:depth] + names, last - len(grid.titles), last - first + 1
    return None


def names_from_levels(levels: list[Row]) -> Row:
    """Return one name for each column, from its name at each level, or the lowest if those all differ.

    >>> names_from_levels([["2019", "2019", "2020"], ["1", "2", "1"]])
    ['2019 1', '2019 2', '2020 1']
    """
    lowest = levels[-1]
    if all(lowest) and len(set(lowest)) == len(lowest) and not any(map(is_number, lowest)):
        return lowest
    return [" ".join(filter(None, names)) for names in zip(*levels, strict=True)]


def _spread(level: Row) -> Row:
    """Return a row of groups' names in which a blank, as a merged cell leaves, has the name to its left."""
    names = level[:1]
    for name in level[1:]:
        names.append(name or names[-1])
    return names


def _has_fractions(rows: list[Row]) -> bool:
    return any(
        is_number(cell) and not cell.isdecimal() and not cell[-1].isalpha() for row in rows for cell in row
    )


def names_groups(row: Row) -> bool:
    """Return whether some name in the row seems to stand for the next column too, by a blank or a repeat."""
    return any(name and following in ("", name) for name, following in pairwise(row))


def _joined(upper: Row, lower: Row, *, keep_corner: bool) -> Row:
    """Return one row of names from two. `keep_corner` leaves the cell above row numbers as it is."""
    uses = Counter(lower)
    names = []
    group = ""
    for above, name in zip(upper, lower, strict=True):
        group = above or group  # a group's name stands above its first column
        if not name:
            names.append(above)
        elif uses[name] > 1 and group != name:
            names.append(f"{group} {name}".strip())
        else:
            names.append(name)
    return [lower[0], *names[1:]] if keep_corner and not lower[0] else names


def _faults(names: Row, numeric: Collection[int]) -> int:
    """Count the names that repeat, and the columns without one, up to the last column of numbers."""
    given = [name for name in names if name]
    return len(given) - len(set(given)) + names[: max(numeric, default=0) + 1].count("")


def _counts_up(cells: list[str]) -> bool:
    return cells in (["0", "1", "2"], ["1", "2", "3"])
