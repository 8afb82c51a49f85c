"""A grid with an edge on each row."""

import re
from collections.abc import Sequence

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.limits import Limits
from engine.phrases import counted, listed, quoted
from engine.tables.delimited import SPACES, Row, modal
from engine.tables.grid import HEAD, Grid
from engine.tables.kinds import habit, typed
from engine.tables.layout import TOTAL
from engine.tables.numerals import is_bare_number, is_number
from engine.tables.words import factorise, folded
from graphs.readwrite.arcs import NO_WEIGHTS, Arcs, require_counts
from graphs.readwrite.columns import choose_columns
from graphs.readwrite.heading import split_header
from graphs.readwrite.labels import numbered, one_spelling


def parse(
    grid: Grid,
    comments: str,
    name: str,
    columns: Sequence[str | int],
    weighted: bool,
    airline: str | None,
    limits: Limits,
) -> Arcs:
    header, grid = split_header(grid, columns)
    if not len(grid):
        raise InputError(f"{name} has a header and no edges. Check that it was saved whole.")
    grid = _without_footer(grid, header)
    _check_widths(grid, header, name)
    if airline:
        grid = _flown_by(grid, header, airline, name)
    tail, head, weight, told = choose_columns(grid, header, columns, weighted, name)
    notes = [*grid.notes, *told]
    firsts, seconds = grid.columns[tail], grid.columns[head]
    if re.match(r"%\s*bip\b", comments):  # KONECT numbers each side of a bipartite graph from 1
        firsts, seconds = "L" + firsts, "R" + seconds
        notes.append("The file is bipartite, so its two sides are labelled L and R.")
    labels, codes = numbered(firsts, seconds, limits.vertices + 1)
    require_counts(len(labels) - ("" in labels), 0, name, limits)
    labels, codes = one_spelling(labels, codes, notes)
    ends = codes.reshape(2, -1)
    whole = ends.min(axis=0) >= 0
    if not whole.any():
        raise InputError(
            f"No line of {name} has both ends of an edge. Pick their columns with --columns A B."
        )
    if not whole.all():
        notes.append(
            f"Read {counted(int((~whole).sum()), 'line')} with one vertex, or none, as no edge; "
            f"the first is line {grid.lines[whole.argmin()]}: {grid.shown(int(whole.argmin()))}."
        )
    if header is None:
        _check_title(grid, labels, name)
        notes += _doubts_on_first_line(grid, labels, ends, name, bool(columns))
    weights = None if weight is None else _weights(grid.take(whole), weight, name, notes)
    directed = bool(re.search(r"^%\s*asym\b|^#\s*Directed graph", comments, re.MULTILINE))
    for title, column in zip(header or [], grid.columns, strict=False):
        directed |= folded(title) == "type" and bool((column == "Directed").any())
    return Arcs(labels, ends[0, whole], ends[1, whole], weights, directed, notes=notes)


def _without_footer(grid: Grid, header: Row | None) -> Grid:
    """Totals, and words under a list of numbers."""
    head = grid.head(min(HEAD, max(len(grid) // 2, 1)))
    numeric = len(head) > 2 and all(is_bare_number(cell) for row in head for cell in row[:2] if cell)
    usual, end = modal(grid.widths[: len(head)].tolist()), len(grid)
    while end > max(len(head), len(grid) - HEAD) and len(grid.columns) > 1:
        row = grid.row(end - 1)
        total = TOTAL.fullmatch(row[0]) and (not row[1] or (is_number(row[1]) and not is_number(head[0][1])))
        prose = numeric and row[0] and not is_number(row[0]) and (grid.widths[end - 1] != usual or not row[1])
        credit = re.match(r"\w+: ", row[0]) and not any(row[1:])
        if not (total or prose or credit):
            break
        end -= 1
    if end == len(grid):
        return grid
    return grid.take(
        slice(end), f"Skipped {counted(len(grid) - end, 'line')} at the end, from {grid.shown(end)}."
    )


def _check_widths(grid: Grid, header: Row | None, name: str) -> None:
    """A line with a cell too many has a label that was split in two, or is a list of neighbours."""
    usual = max(modal(grid.widths[:HEAD].tolist()), 2)
    if grid.unfinished and len(grid) > 2 and grid.widths[-1] < usual <= grid.widths[:-1].min():
        raise InputError(
            f"{name} seems cut short: line {grid.lines[-1]}, its last, is only {grid.shown(-1)}. "
            "Download it again, or complete that line."
        )
    named = max((index for index, title in enumerate(header or [], 1) if title), default=0)
    odd = grid.widths > len(grid.columns)
    for column in grid.columns[max(usual, named, 3) :]:
        odd |= column != ""
    if not named > 2 and len(grid.columns) > 2 and (grid.widths == 2).any():
        # Only a weight may be on some lines and not on others.
        third = np.flatnonzero(grid.columns[2] != "")[:10_000]
        odd[third] |= np.array([not is_number(cell) for cell in grid.columns[2][third].tolist()], bool)
        odd |= grid.widths > 3 if grid.separator == SPACES else False
    if odd.any():
        at = int(odd.argmax())
        raise InputError(
            f"{name}, line {grid.lines[at]}: {grid.shown(at)} has more cells than other lines. Give one edge "
            "a line, with quotation marks around a label that holds the separator."
        )


def _flown_by(grid: Grid, header: Row | None, airline: str, name: str) -> Grid:
    titles = [folded(title) for title in header or []]
    cells = grid.columns[titles.index("airline") if "airline" in titles else 0]
    codes, places = factorise(cells, len(cells))
    kept = np.array([folded(code) == folded(airline) for code in codes])[places]
    if not kept.any():
        busiest = listed([codes[place] for place in np.argsort(-np.bincount(places))[:5]], last="or")
        raise InputError(
            f"{name} has no airline {quoted(airline)}. Give its code, such as {busiest}.", "airline"
        )
    return grid.take(kept, f"Kept the {int(kept.sum()):,} of {len(kept):,} rows that belong to {airline}.")


def _check_title(grid: Grid, labels: list[str], name: str) -> None:
    words = [word for word in grid.title if word]
    if len(words) > 1 and not {word for word in words if not is_number(word)}.isdisjoint(labels):
        raise InputError(
            f"{name} starts with {quoted(' '.join(words))}, which names a vertex but is no edge. "
            "Put # before a title, or quotation marks around a label that holds the separator."
        )


def _doubts_on_first_line(grid: Grid, labels: list[str], ends: Ints, name: str, chosen: bool) -> list[str]:
    """It may be a header in unknown words, or the counts of vertices and edges."""
    if len(grid) < 3 or ends[:, 0].min() < 0:
        return []
    first, second = (labels[code] for code in ends[:, 0])
    alone = [not (ends[:, 1:] == code).any() for code in ends[:, 0]]
    counts = (str(len(labels) - sum(alone)), str(len(grid) - 1))
    start = f"Line {grid.lines[0]}, {grid.shown(0)},"
    if (first, second) == counts and not chosen:
        if alone[1] and int(second) > int(first) + 1:
            raise InputError(
                f"In {name}, l{start[1:]} looks like the counts of vertices and edges. "
                "Put # before it, or if it is an edge say so with --columns 1 2."
            )
        return [f"{start} was read as an edge. If it counts the vertices and edges, put # before it."]
    if all(alone) and not is_bare_number(first) and not is_bare_number(second):
        return [f"{start} was read as an edge, but no other line has its ends. Delete it if it is a header."]
    return []


def _weights(grid: Grid, index: int, name: str, notes: list[str]) -> Floats | None:
    cells = grid.columns[index]
    if not len(cells):
        return None
    column = typed(cells, str(index + 1), index + 1, grid.lines, habit([cells], grid.separator))
    numbers = np.full(len(cells), np.nan) if column.numbers is None else column.numbers
    blank = cells == ""
    bad = np.isnan(numbers) & ~blank
    if bad.any():
        words = [row for row in np.flatnonzero(bad)[:1000] if not is_bare_number(cells[row])]
        at = words[0] if words else bad.argmax()
        raise InputError(
            f"{name}, line {grid.lines[at]}: the weight {quoted(cells[at])} is not a finite number. "
            + NO_WEIGHTS
        )
    if column.problem:
        raise InputError(f"In {name}, {column.problem}")
    notes += column.notes
    if blank.any():
        notes.append(f"Gave weight 1 to {counted(int(blank.sum()), 'edge')} with none.")
    return np.where(blank, 1.0, numbers)
