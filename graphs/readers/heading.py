"""Whether an edge list has a header, and which of its columns hold the ends and the weight."""

import re
from collections.abc import Sequence

import numpy as np

from engine.errors import InputError
from engine.tables.delimited import Row, modal
from engine.tables.grid import HEAD, Grid
from engine.tables.layout import without_repeats
from engine.tables.numerals import is_bare_number, is_gap, is_number
from engine.tables.words import Strings, counted, find_column, folded, listed, spread

_THING = r"(node|vertex|user|airport|city|station|name|label)?_?(id|code|name)?"
_TAIL = re.compile(rf"(source|src|from|origin|orig|start|sender|tail|parent|ego){_THING}|(node|vertex)_?[1a]")
_HEAD = re.compile(
    rf"(target|tgt|trg|dst|dest|destination|to|end|receiver|recipient|head|child|alter){_THING}"
    r"|(node|vertex)_?[2b]"
)
_ROLE = re.compile(
    r"(person|friend|user|follow(er|ee|ed|s)|neighbou?r|node|vertex|name|id|(co)?author|citing|cited)(id)?"
)
_WEIGHTS = (re.compile(r"(edge)?weights?"), re.compile(r"w|wt|value|count|strength|capacity"))
_NO_WEIGHT = re.compile(
    r".*(time|date|year|stamp).*|t|ts|day|(edge)?id|key|type|label|layer|class|group|sign"
)


def _word(cell: str) -> str:
    return re.sub(r"[\W_]", "", folded(cell))


def _first(pattern: re.Pattern[str], header: Row) -> int | None:
    for spell in (_word, lambda cell: _word(cell.split(" ")[0])):
        for index, cell in enumerate(header):
            if pattern.fullmatch(spell(cell)):
                return index
    return None


def names_ends(row: Row) -> tuple[int, int] | None:
    """The columns of `row` that say source and target, in any of the usual words."""
    tail, head = _first(_TAIL, row), _first(_HEAD, row)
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
    if names_ends(row) is None or is_bare_number(row[-1]):
        return False
    # In a flow network, 'source' and 'target' are vertices, and the lines above are edges, not titles.
    above, below = (
        {cell for line in part for cell in line if cell} for part in (head[: at + 1], head[at + 1 :])
    )
    return at == 0 or (bool(below) and not any(not is_number(cell) for cell in above & below))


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
    first, second = map(_word, head[0][:2])
    labels = [_word(cell) for row in head[1:] for cell in row[:2]]
    if (first, second) in (("u", "v"), ("i", "j")):
        return all(len(label) > 1 for label in labels)
    if _ROLE.fullmatch(first) and _ROLE.fullmatch(second):
        return not any(_ROLE.fullmatch(label) for label in labels)
    paired = re.fullmatch(r"(\D{3,})[1a]? \1[2b]", f"{first} {second}")
    return paired is not None and not any(label.startswith(paired[1]) for label in labels)


def _is_named_by(row: Row, column: str | int) -> bool:
    return not str(column).isdigit() and _word(str(column)) in map(_word, row)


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
    if _word(header[0]) not in ("id", "edge", "edgeid", "index", "row", "no", "unnamed0"):
        return not _word(header[0])
    cells = grid.columns[0][:HEAD].tolist()
    return len(set(cells)) == len(cells) and not any(
        pattern.fullmatch(_word(header[2])) for pattern in _WEIGHTS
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
    numeric = [all(map(is_number, sample)) for sample in samples]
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
    fractions = [
        cell for sample in samples[:2] for cell in sample if re.fullmatch(r"-?\d*[.,]\d*[1-9]\d*", cell)
    ]
    if 4 * len(fractions) > len(samples[0]) + len(samples[1]):
        raise InputError(
            f"{name} looks like a table of measurements, such as {fractions[0]}, and not a graph. Open it "
            "with eigenlab fit, or say which columns hold an edge's two ends with --columns A B.",
            "columns",
        )
    if not plain or (header and _WEIGHTS[0].fullmatch(_word(header[filled[1]]))):
        raise InputError(
            f"{name} has {len(grid.columns)} columns, as in {grid.shown(0)}, and is no square matrix. "
            "Say which hold an edge's two ends, and perhaps its weight, with --columns A B [W].",
            "columns",
        )
    return filled[0], filled[1]


def _weight_column(grid: Grid, names: Row, others: list[int]) -> tuple[int | None, list[str]]:
    for pattern in _WEIGHTS:
        named = _first(pattern, names)
        if named in others and (pattern is _WEIGHTS[0] or _is_numeric(grid.columns[named])):
            return named, []
    # A header that names several other columns gives no reason to prefer one.
    numeric = [index for index in others if _is_numeric(grid.columns[index])]
    if not numeric or (len(numeric) > 1 and any(names)) or (not any(names) and numeric[0] != others[0]):
        return None, []
    index = numeric[0]
    if _NO_WEIGHT.fullmatch(_word(names[index])) or (not names[index] and _are_times(grid.columns[index])):
        return None, [
            f"Took {_title(names, index)} for times or labels. To weigh by it, give it third to --columns."
        ]
    return index, []


def _is_numeric(cells: Strings) -> bool:
    """nan and inf count, so that they are refused as weights and not passed over as words."""
    sample = ["0" if folded(cell) in ("nan", "inf", "-inf") else cell for cell in spread(cells, 40)]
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
