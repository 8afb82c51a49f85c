"""Headers of several rows, in which an upper row names groups of columns and the columns outside them."""

from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from engine.tables.cells.grid import CellGrid
from engine.tables.cells.rows import SPACES, Row
from engine.tables.numerals import is_number

_MAX_HEADER_ROWS = 3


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
