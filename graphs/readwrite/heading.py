"""Whether an edge list has a header."""

import re
from collections.abc import Sequence

from engine.phrases import counted
from engine.tables.delimited import Row, modal
from engine.tables.grid import HEAD, Grid
from engine.tables.layout import without_repeats
from engine.tables.numerals import is_bare_number, is_gap, is_number
from engine.tables.words import folded

_THING = r"(node|vertex|user|airport|city|station|name|label)?_?(id|code|name)?"
_TAIL = re.compile(rf"(source|src|from|origin|orig|start|sender|tail|parent|ego){_THING}|(node|vertex)_?[1a]")
_HEAD = re.compile(
    rf"(target|tgt|trg|dst|dest|destination|to|end|receiver|recipient|head|child|alter){_THING}"
    r"|(node|vertex)_?[2b]"
)
_ROLE = re.compile(
    r"(person|friend|user|follow(er|ee|ed|s)|neighbou?r|node|vertex|name|id|(co)?author|citing|cited)(id)?"
)


def word_of(cell: str) -> str:
    return re.sub(r"[\W_]", "", folded(cell))


def first_match(pattern: re.Pattern[str], header: Row) -> int | None:
    for spell in (word_of, lambda cell: word_of(cell.split(" ")[0])):
        for index, cell in enumerate(header):
            if pattern.fullmatch(spell(cell)):
                return index
    return None


def names_ends(row: Row) -> tuple[int, int] | None:
    """The columns of `row` that say source and target, in any of the usual words."""
    tail, head = first_match(_TAIL, row), first_match(_HEAD, row)
    return None if tail is None or head is None else (tail, head)


def split_header(grid: Grid, columns: Sequence[str | int]) -> tuple[Row | None, Grid]:
    head = grid.head()
    at = next((index for index in range(min(len(head), 10)) if _is_named_header(head, index)), None)
    if at is None:
        at = _last_unlike_row(head)
    if at is None and (_are_paired_names(head) or any(_is_named_by(head[0], column) for column in columns)):
        at = 0
    if at is None:
        caption = list(grid.caption)
        return (caption if names_ends(caption) else None), grid
    notes = [f"Read line {grid.lines[at]} as the header: {grid.shown(at)}."]
    if at:
        notes.insert(0, f"Skipped {counted(at, 'line')} above the header, starting {grid.shown(0)}.")
    header, below = head[at], grid.widths[at + 1 :][:HEAD].tolist()
    if modal(below) == grid.widths[at] + 1 and not header[-1] and all(row[-1] for row in head[at + 1 :]):
        labels = [row[0] for row in head[at + 1 :]]
        if labels == [str(number) for number in range(1, len(labels) + 1)] and grid.separator != ",":
            header = ["", *header[:-1]]  # R writes no name above its row numbers
    if len(head) > at + 2 and all(re.fullmatch(r"[(\[].*[)\]]|-?", cell) for cell in head[at + 1]):
        at += 1
        notes.append(f"Skipped line {grid.lines[at]} as units.")
    return header, without_repeats(grid.take(slice(at + 1, None), *notes), header)


def _is_named_header(head: list[Row], at: int) -> bool:
    row = head[at]
    if row[:3] == ["", "0", "1"]:  # pandas numbers both rows and columns
        return at == 0
    if at == 0 and _are_default_names(head):
        return True
    if names_ends(row) is None or is_bare_number(row[-1]):
        return False
    # In a flow network, 'source' and 'target' are vertices, and the lines above are edges, not titles.
    above, below = (
        {cell for line in part for cell in line if cell} for part in (head[: at + 1], head[at + 1 :])
    )
    return at == 0 or (bool(below) and not any(not is_number(cell) for cell in above & below))


def _are_default_names(head: list[Row]) -> bool:
    """What R and pandas call columns that have no names, above labels that are not like them."""
    names = list(filter(None, head[0]))
    if len(head) < 2 or len(names) < 2:
        return False
    labels = [cell for row in head[1:] for cell in row[not head[0][0] :][:2]]
    for prefix, first in (("V", 1), ("X", 1), ("", 0)):
        if names == [f"{prefix}{first + place}" for place in range(len(names))]:
            return not any(re.fullmatch(rf"{prefix}-?[\d.]+", label) for label in labels)
    return False


def _last_unlike_row(head: list[Row]) -> int | None:
    """The last of the leading rows that have words where every later row has numbers."""
    below = head[min(max(len(head) // 2, 1), 10) :]
    columns = [[cell for cell in cells if not is_gap(cell)] for cells in zip(*below, strict=True)]
    numeric = [index for index, cells in enumerate(columns) if cells and all(map(is_bare_number, cells))]
    at = None
    for index, row in enumerate(head[: len(head) - len(below)]):
        words = [column for column in numeric if row[column] and not is_gap(row[column])]
        if not words or any(is_bare_number(cell) for cell in row):
            continue
        # In a short list, 'a b' above '1 2' is an edge if a or b is a vertex again.
        if not set(filter(None, row)) & {cell for later in head[index + 1 :] for cell in later}:
            at = index
    if at is not None and any(all(map(is_bare_number, row[:2])) for row in head[:at]):
        return None
    return at


def _are_paired_names(head: list[Row]) -> bool:
    """Such as 'Person A, Person B' or 'u, v', above labels that look nothing like them."""
    if len(head) < 2 or len(head[0]) < 2:
        return False
    first, second = map(word_of, head[0][:2])
    labels = [word_of(cell) for row in head[1:] for cell in row[:2]]
    if (first, second) in (("u", "v"), ("i", "j")):
        return all(len(label) > 1 for label in labels)
    if _ROLE.fullmatch(first) and _ROLE.fullmatch(second):
        return not any(_ROLE.fullmatch(label) for label in labels)
    paired = re.fullmatch(r"(\D{3,})[1a]? \1[2b]", f"{first} {second}")
    return paired is not None and not any(label.startswith(paired[1]) for label in labels)


def _is_named_by(row: Row, column: str | int) -> bool:
    return not str(column).isdigit() and word_of(str(column)) in map(word_of, row)
