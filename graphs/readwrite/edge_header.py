"""Find the header of an edge list.

Vertex labels may be words too, so a header is mostly recognised by usual column names, such as source and
target.
"""

import re
from collections.abc import Sequence

from engine.errors import Caution
from engine.files.grids import CellGrid, below_header, with_blank_corner, without_repeated_header
from engine.files.names import ColumnKey, alphanumeric
from engine.files.numerals import is_bare_number, is_missing, is_number
from engine.files.rows import Row

_MAX_HEADER_ROW = 10  # further down, a row of names is likelier an edge

# These match a name's letters and digits, in lower case.
_SUFFIX = r"(node|vertex|user|airport|city|station|name|label)?(id|code|name)?"
_TAIL_NAME = re.compile(
    rf"(source|src|from|origin|orig|start|sender|tail|parent|ego){_SUFFIX}|(node|vertex)[1a]"
)
_HEAD_NAME = re.compile(
    rf"(target|tgt|trg|dst|dest|destination|to|end|receiver|recipient|head|child|alter){_SUFFIX}"
    r"|(node|vertex)[2b]"
)
_EITHER_END_NAME = re.compile(
    r"(person|friend|user|follow(er|ee|ed|s)|neighbou?r|node|vertex|name|id|(co)?author|citing|cited)(id)?"
)
_UNIT_OR_BLANK = re.compile(r"[(\[].*[)\]]|-?")


def find_name(pattern: re.Pattern[str], header: Row) -> int | None:
    """Return the index of the first name in `header` that `pattern` matches, or None.

    Only a name's letters and digits count, in lower case. If no whole name matches, first words are tried.
    """
    first_words = [name.split(" ")[0] for name in header]
    for names in (header, first_words):
        for index, name in enumerate(names):
            if pattern.fullmatch(alphanumeric(name)):
                return index
    return None


def named_ends(row: Row) -> tuple[int, int] | None:
    """Return the indices of the cells named source and target, or from and to and the like; or None."""
    tail = find_name(_TAIL_NAME, row)
    head = find_name(_HEAD_NAME, row)
    return None if tail is None or head is None else (tail, head)


def split_edge_header(grid: CellGrid, columns: Sequence[ColumnKey]) -> tuple[Row | None, CellGrid]:
    """Return the header, or None, and the rows below it. `columns` are those that the user named."""
    rows = grid.first_rows()
    if grid.header_declared:
        return rows[0], grid.take(slice(1, None))
    header_row = _find_header_row(rows, columns)
    if header_row is None:
        names = list(grid.names_above)
        return (names if named_ends(names) else None), grid

    header, below = rows[header_row], rows[header_row + 1 :]
    is_one_short = grid.usual_width(start=header_row + 1) == grid.widths[header_row] + 1 and not header[-1]
    if is_one_short and grid.separator != "," and _are_numbered_and_full(below):
        header = with_blank_corner(header)
    has_units = len(below) > 1 and all(map(_UNIT_OR_BLANK.fullmatch, below[0]))
    note = Caution(f"Read line {grid.lines[header_row]} as the header: {grid.quote(header_row)}.")
    body = below_header(grid, header_row, has_units=has_units).with_notes(note)
    return header, without_repeated_header(body, header)


def _find_header_row(rows: list[Row], columns: Sequence[ColumnKey]) -> int | None:
    """Return the index of the header among the first `rows`, or None. The user named the `columns`."""
    if _starts_with_default_names(rows):
        return 0
    for index in range(min(len(rows), _MAX_HEADER_ROW)):
        if _names_source_and_target(rows, index):
            return index
    if (words_row := _last_row_of_words_above_numbers(rows)) is not None:
        return words_row
    wanted_names = {alphanumeric(str(column)) for column in columns if not str(column).isdigit()}
    if _starts_with_paired_names(rows) or not wanted_names.isdisjoint(map(alphanumeric, rows[0])):
        return 0
    return None


def _are_numbered_and_full(rows: list[Row]) -> bool:
    return all(row[0] == str(number) and row[-1] for number, row in enumerate(rows, 1))


def _has_pandas_numbers(row: Row) -> bool:
    """Return whether `row` is what pandas writes above its row numbers and its columns without names."""
    return row[:3] == ["", "0", "1"]


def _starts_with_default_names(rows: list[Row]) -> bool:
    """Return whether the first row has default names, such as R's V1 and V2, unlike the labels below."""
    if _has_pandas_numbers(rows[0]):
        return True
    names = [cell for cell in rows[0] if cell]
    if len(rows) < 2 or len(names) < 2:
        return False
    start = 0 if rows[0][0] else 1  # past any row names
    labels = [cell for row in rows[1:] for cell in row[start : start + 2]]
    for prefix, first_number in (("V", 1), ("X", 1), ("", 0)):
        if all(name == f"{prefix}{number}" for number, name in enumerate(names, first_number)):
            return not any(re.fullmatch(rf"{prefix}-?[\d.]+", label) for label in labels)
    return False


def _filled_cells(rows: list[Row]) -> set[str]:
    return {cell for row in rows for cell in row if cell}


def _names_source_and_target(rows: list[Row], index: int) -> bool:
    """Return whether `rows[index]` is a header with names such as source and target, and not an edge."""
    row = rows[index]
    if named_ends(row) is None or is_bare_number(row[-1]) or _has_pandas_numbers(row):
        return False
    if index == 0:
        return True
    # In a flow network, 'source' and 'target' are vertices, and the lines above are edges, not titles.
    so_far = _filled_cells(rows[: index + 1])
    below = _filled_cells(rows[index + 1 :])
    return bool(below) and all(map(is_number, so_far & below))


def _last_row_of_words_above_numbers(rows: list[Row]) -> int | None:
    """Return the index of the last leading row that has only words where later rows have numbers, or None."""
    leading_count = min(max(len(rows) // 2, 1), _MAX_HEADER_ROW)
    numeric = []
    for column, cells in enumerate(zip(*rows[leading_count:], strict=True)):
        values = [cell for cell in cells if not is_missing(cell)]
        if values and all(map(is_bare_number, values)):
            numeric.append(column)
    for index in reversed(range(leading_count)):
        row = rows[index]
        if all(is_missing(row[column]) for column in numeric) or any(map(is_bare_number, row)):
            continue
        # In a short list, 'a b' above '1 2' is an edge if a or b is a vertex again.
        if _filled_cells(rows[index + 1 :]).isdisjoint(row):
            follows_an_edge = any(all(map(is_bare_number, above[:2])) for above in rows[:index])
            return None if follows_an_edge else index
    return None


def _starts_with_paired_names(rows: list[Row]) -> bool:
    """Return whether the first row is a pair such as 'Person A, Person B' or 'u, v', unlike the labels."""
    if len(rows) < 2 or len(rows[0]) < 2:
        return False
    first, second = map(alphanumeric, rows[0][:2])
    labels = [alphanumeric(cell) for row in rows[1:] for cell in row[:2]]
    if (first, second) in (("u", "v"), ("i", "j")):
        return all(len(label) > 1 for label in labels)
    if _EITHER_END_NAME.fullmatch(first) and _EITHER_END_NAME.fullmatch(second):
        return not any(map(_EITHER_END_NAME.fullmatch, labels))
    pair = re.fullmatch(r"(?P<stem>\D{3,})[1a]? (?P=stem)[2b]", f"{first} {second}")
    return pair is not None and not any(label.startswith(pair["stem"]) for label in labels)
