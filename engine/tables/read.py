"""The bytes of any table file to typed columns."""

import re
from dataclasses import replace

import numpy as np

from engine.errors import InputError
from engine.limits import Limits, require
from engine.phrases import counted, listed, quoted
from engine.tables import matrices, workbook
from engine.tables.delimited import SPACES, delimited
from engine.tables.grid import SLACK, Grid, from_text
from engine.tables.kinds import habit, typed
from engine.tables.layout import split_header
from engine.tables.model import Column, Table
from engine.tables.unpack import count_lines, decode, unpack
from engine.tables.words import distinct

_FEWER = "Save a part of it, such as its first rows, as a smaller file."
GRAPH_FORMATS = {
    "Matrix Market": re.compile(r"\s*%+MatrixMarket", re.IGNORECASE),
    "GraphML": re.compile(r"\s*<(?s:.*?)(?<=[<:])graphml\b"),
    "Pajek": re.compile(r"(?:\s*+%.*+)*+\s*+\*(?:network|vertices)\b", re.IGNORECASE),
    "GML": re.compile(
        r"(?:\s*+(?:#.*+|(?!graph\b)\w++[ \t]++(?:\"[^\"]*+\"|[\d.]++)))*+\s*+graph\s*+\[", re.I
    ),
}


def graph_format(text: str) -> str | None:
    start = text[:100_000]
    return next((kind for kind, pattern in GRAPH_FORMATS.items() if pattern.match(start)), None)


def refuse_markup(text: str, name: str) -> None:
    if re.match(r"\s*<(\?xml|gexf)", text):
        raise InputError(f"{name} is XML, but not GraphML. Save the data as CSV, or a graph as GraphML.")


def parse_table(raw: bytes, name: str, limits: Limits) -> Table:
    """Read delimited text, Excel, MATLAB or NumPy data, gzipped or not. `name` is for messages.

    >>> table = parse_table(b"size;price\\n1,5;30\\n2,5;45\\n", "flats.csv", Limits())
    >>> [(column.name, column.numbers.tolist()) for column in table.columns]
    [('size', [1.5, 2.5]), ('price', [30.0, 45.0])]
    """
    kind, raw = unpack(raw, name, limits)
    if kind == "text":
        table = _from_grid(_text_grid(raw, name, limits), name)
    elif kind == "excel":
        table = _from_grid(workbook.read_sheet(raw, name, limits), name)
    else:
        table = matrices.read_arrays(raw, kind, name, limits)
    require(len(table), limits.rows, f"rows in {name}", _FEWER)
    require(len(table) * len(table.columns), limits.cells, f"cells in {name}", _FEWER)
    return _with_distinct_names(table)


def _text_grid(raw: bytes, name: str, limits: Limits) -> Grid:
    if (lines := count_lines(raw)) > limits.rows + SLACK:
        require(lines, limits.rows, f"rows in {name}", _FEWER)
    text = decode(raw, name)
    if kind := graph_format(text):
        raise InputError(f"{name} is a graph in {kind} format, not a table. Open it with: eigenlab spectrum")
    refuse_markup(text, name)
    return from_text(delimited(text, name, limits), name, limits)


def _from_grid(grid: Grid, name: str) -> Table:
    header, grid = split_header(grid, name)
    notes = list(grid.notes)
    if gaps := int(grid.lines[-1] - grid.lines[0]) + 1 - len(grid):
        notes.append(f"Skipped {counted(gaps, 'line')} with no row of data, between the rows.")
    usual = habit(grid.columns, grid.separator)
    columns, empty = [], 0
    for position, title in enumerate(header or [""] * len(grid.columns), 1):
        cells = grid.columns.pop(0)  # frees each column's text as soon as it is typed
        title = " ".join(title.split())
        if not title and not (cells != "").any():
            empty += 1
            continue
        column = typed(cells, title or f"column {position}", position, grid.lines, usual)
        columns.append(replace(column, named=bool(title)))
    if not columns:
        raise InputError(f"{name} has no rows of data. Check the file.")
    if empty and grid.separator != SPACES:
        notes.append(f"Skipped {counted(empty, 'empty column')}.")
    if _ends_in_sums(columns):
        notes.append(f"Skipped line {grid.lines[-1]} as totals: it holds the sum of each column.")
        columns = [_shortened(column) for column in columns]
    return Table(tuple(columns), notes=tuple(notes))


def _ends_in_sums(columns: list[Column]) -> bool:
    """A row of totals that has no label, or one in another language."""
    sums = 0
    for column in columns:
        if column.numbers is None or len(column) < 6 or np.isnan(last := column.numbers[-1]):
            continue
        with np.errstate(all="ignore"):
            if last and abs(np.nansum(column.numbers[:-1]) - last) <= 1e-4 * abs(last):
                doubling = last == 2 * column.numbers[-2]  # 1, 2, 4, 8… nearly sum to the next
                sums += bool(np.count_nonzero(column.numbers[:-1]) > 3 and not doubling)
            elif last and column.position > 1:
                return False
    return sums > 1 or (sums == 1 and any(column.missing()[-1] for column in columns))


def _shortened(column: Column) -> Column:
    numbers, words = column.numbers, column.words
    return replace(
        column, numbers=None if numbers is None else numbers[:-1], words=None if words is None else words[:-1]
    )


def _with_distinct_names(table: Table) -> Table:
    names = distinct([column.name for column in table.columns])
    renamed = [quoted(new) for column, new in zip(table.columns, names, strict=True) if new != column.name]
    if not renamed:
        return table
    columns = tuple(replace(column, name=new) for column, new in zip(table.columns, names, strict=True))
    note = f"Some columns share a name. The later ones are now {listed(renamed)}."
    return replace(table, columns=columns, notes=(*table.notes, note))
