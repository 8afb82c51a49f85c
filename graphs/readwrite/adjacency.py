"""A grid that is an adjacency matrix, with or without labels on its rows and columns."""

import re

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from engine.phrases import quoted
from engine.tables.grid import Grid
from engine.tables.layout import TOTAL
from engine.tables.numerals import Style, convert, is_bare_number, proven_mark
from engine.tables.words import folded
from graphs.readwrite.arcs import Arcs, from_matrix
from graphs.readwrite.heading import names_ends

_WIDEST_LIST = 4  # two ends, a weight and a time


def parse(grid: Grid, name: str) -> Arcs | None:
    """None if the grid is not shaped like an adjacency matrix, or reads better as a list of edges."""
    if abs(len(grid) - len(grid.columns)) > 50:
        return None
    filled = [index for index, column in enumerate(grid.columns) if (column != "").any()]
    cells = np.stack(grid.columns[filled[0] : filled[-1] + 1], axis=1)
    totals = [len(line) > 3 and bool(TOTAL.fullmatch(line[-1])) for line in (cells[:, 0], cells[0])]
    cells = cells[: len(cells) - totals[0], : cells.shape[1] - totals[1]]
    grid = grid.take(slice(len(cells)), *["Skipped the matrix's totals."] * any(totals))
    height, width = cells.shape
    top, side = cells[0].tolist(), cells[:, 0].tolist()
    if height == width > 1 and not top[-1] and grid.widths[0] < grid.widths[1] and _same(top[:-1], side[1:]):
        cells[0] = top = ["", *top[:-1]]  # R writes no corner
    if names_ends(top):
        return None
    words_on_top, words_aside = (not all(map(is_bare_number, filter(None, line[1:]))) for line in (top, side))
    wide = width > _WIDEST_LIST
    corner = not is_bare_number(top[0]) and all(top[1:]) and all(side[1:]) and (bool(top[0]) or width > 1)
    labelled = corner and (not top[0] or _same(top[1:], side[1:]) or (wide and words_on_top and words_aside))
    if not wide and side[1:] == [str(row) for row in range(height - 1)] and not _same(top[1:], side[1:]):
        return None  # a list of edges under pandas' row numbers
    if height == width > 1 and labelled:
        order = _order(top[1:], side[1:], name)
        labels, body, sure = side[1:], cells[1:, 1:][:, order], True
    elif height == width:
        labels, body, sure = [str(vertex) for vertex in range(1, width + 1)], cells, wide
    elif height == width + 1 and (words_on_top or (wide and len(set(top)) == width)):
        labels, body, sure = top, cells[1:], False
    elif height == width - 1 and (words_aside or (wide and len(set(side)) == height)):
        labels, body, sure = side, cells[:, 1:], False
    else:
        return None
    lines = grid.lines[height - len(body) :]
    flat = body.ravel()
    numbers, strays = convert(flat, Style(proven_mark(np.unique(flat[:20_000]).tolist()) or "."))
    if strays.any():
        if not sure or strays.mean() > 0.1:
            return None
        at = int(strays.argmax())
        raise InputError(
            f"{name}, line {lines[at // len(body)]}: {quoted(flat[at])} in the adjacency matrix is not a "
            "number. Mend it, or pick the columns of an edge list with --columns A B."
        )
    matrix = np.nan_to_num(numbers).reshape(body.shape)
    if not sure and not _is_adjacency(matrix):
        return None
    if grid.separator == " " and (short := grid.widths[-len(body) :] < width).any():
        raise InputError(
            f"{name}, line {lines[short][0]}: this row of the matrix is short. Give it every entry."
        )
    notes = [*grid.notes, f"Read as a {len(body):,}×{len(body):,} adjacency matrix."]
    if width <= _WIDEST_LIST and body is cells:
        notes[-1] += " If it is a list of edges, say so with --columns 1 2" + (" 3." if width > 2 else ".")
    if gaps := int(np.isnan(numbers).sum()):
        notes.append(f"Took the matrix's empty or missing cells, {gaps:,} of them, as 0.")
    tails, heads = np.nonzero(matrix)
    return from_matrix(labels, tails, heads, matrix[tails, heads], notes)


def _is_adjacency(matrix: Floats) -> bool:
    """As a list of edges, each of these would be mostly loops, repeats or weights of 0."""
    symmetric, hollow = np.array_equal(matrix, matrix.T), not matrix.diagonal().any()
    if len(matrix) == 1:
        return hollow
    if np.isin(matrix, (0, 1)).all() or (symmetric and (matrix[:, :2] % 1).any()):
        return True
    return (symmetric and hollow) or (hollow and len(matrix) > 2) or (symmetric and len(matrix) > 3)


def _key(label: str) -> str:
    """R turns the column names 1 and 'a b' into X1 and a.b."""
    return re.sub(r"^x(?=\d)|\W", "", folded(label))


def _same(top: list[str], side: list[str]) -> bool:
    return sorted(map(_key, top)) == sorted(map(_key, side))


def _order(top: list[str], side: list[str], name: str) -> list[int]:
    """For each row, the column with its label."""
    for spell in (str, _key):
        places = {spell(label): place for place, label in enumerate(top)}
        if list(map(spell, top)) == list(map(spell, side)):
            return list(range(len(top)))
        if len(places) == len(top) and set(places) == set(map(spell, side)):
            return [places[spell(label)] for label in side]
    if top == [f"V{place}" for place in range(1, len(top) + 1)] or top == list(map(str, range(len(top)))):
        return list(range(len(top)))  # what R and pandas call columns that have no names
    columns = set(map(_key, top))
    odd = next((label for label in side if _key(label) not in columns), side[0])
    raise InputError(
        f"{name} looks like a matrix, but its row {quoted(odd)} has no column of that name. "
        "Label rows and columns alike, or pick the columns of an edge list with --columns A B."
    )
