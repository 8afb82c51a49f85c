"""Read a number for each vertex of a graph, from an attribute or from a table of vertex and value."""

from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.errors import Caution, InputError
from engine.files import Column, DataFile, identify, numerals, positional_name, unpack
from engine.files.formats import SPREADSHEETS, TABLE_FORMATS
from engine.files.grids import (
    CellGrid,
    Cells,
    below_header,
    data_rows,
    decimal_hint,
    grid_from_text,
    infer_column,
    read_grid,
)
from engine.files.names import alphanumeric
from engine.files.rows import Row
from engine.limits import Limits
from engine.phrases import counted, listed, quoted
from graphs.graph import Graph
from graphs.readwrite.matching import NO_MATCH, match_labels, values_by_vertex

_LARGEST_VALUE = 1e100  # within this, no sum of squares overflows
_SAMPLE_ROWS = 20_000  # enough to tell which column names the vertices, without matching every row
_VERTEX_HEADINGS = ("vertex", "vertices", "node", "nodes", "label", "name", "id", "nodeid", "vertexid")
_VALUE_HEADINGS = ("value", "values")
_LAYOUT = "Give a table with two columns: the vertex, and its value."


@dataclass(frozen=True)
class VertexValues:
    """Hold a value for each vertex, with NaN where there is none, and notes on how the values were read."""

    values: Floats
    name: str  # of what was measured
    notes: tuple[str, ...]


def attribute_values(graph: Graph, attribute: str) -> VertexValues:
    """Parse the graph's vertex attribute named `attribute` as numbers.

    Words become NaN, with a warning. Raise an InputError if there are at least as many words as numbers.
    """
    texts = [text.strip() for text in graph.attributes[attribute]]
    subject = f"The attribute {quoted(attribute)}"
    decimal_mark = numerals.proven_decimal_mark(texts)
    if decimal_mark is None and (doubtful := numerals.first_ambiguous(text for text in texts if "," in text)):
        raise InputError(f"{subject} has {quoted(doubtful)}, whose comma is unclear. Use decimal points.")
    unit = numerals.common_unit(texts)
    values, is_stray = numerals.parse_numbers(
        Cells.of(texts), numerals.NumberStyle(decimal_mark or ".", unit)
    )
    notes: list[str] = [f"{subject} was read without its unit, {quoted(unit)}."] if unit else []
    if strays := np.flatnonzero(is_stray).tolist():
        example = f"{quoted(texts[strays[0]])} at {quoted(graph.labels[strays[0]])}"
        if len(strays) >= np.count_nonzero(~np.isnan(values)):
            raise InputError(f"{subject} holds text, such as {example}. Choose one that holds numbers.")
        where = counted(len(strays), "vertex", "vertices")
        notes.append(Caution(f"{subject} is no number at {where}, so is taken as missing: first {example}."))
    _require_usable(values, subject)
    return VertexValues(values, attribute, tuple(notes))


def read_values(
    raw: bytes, name: str, graph: Graph, limits: Limits, *, encoding: str | None = None
) -> VertexValues:
    """Read the vertex values in the bytes `raw`: a table with a column of vertices and a column of numbers.

    The header is optional. `name` is the file's name, for messages. `encoding` is needed for text that is
    neither Unicode nor Windows-1252.

    >>> from graphs import path
    >>> read_values(b"3;2,5\\n1;4\\n", "mine.csv", path(3), Limits()).values
    array([4. , nan, 2.5])
    """
    file = unpack(raw, name, limits, encoding=encoding)
    grid = _grid(file)
    vertex_column = _vertex_column(grid, graph)
    header, body = _split_header(grid, vertex_column, graph)
    body = data_rows(body, header, [index for index in range(len(body.columns)) if index != vertex_column])
    column = _value_column(body, header, vertex_column)
    numbers = np.asarray(column.numbers)
    _require_usable(numbers, name)

    names = body.columns[vertex_column].tolist()
    values, notes = values_by_vertex(names, numbers, graph.labels, name)
    _require_usable(values, f"For the graph's vertices, {name}")
    return VertexValues(
        values, column.name if column.named else "value", (*notes, *file.notes, *body.notes, *column.notes)
    )


def _grid(file: DataFile) -> CellGrid:
    """Return the file's cells as untyped text, since a vertex label such as 007 or NA must stay as it is."""
    file_format = identify(file, TABLE_FORMATS)
    if file_format in SPREADSHEETS:
        grid = read_grid(file, file_format)
    elif file_format.name == "delimited text":
        file.check_line_count("rows")
        grid = grid_from_text(file.text(), file)
    else:
        raise InputError(f"{file.name} is in {file_format.name} format, and not a table. {_LAYOUT}")
    if len(grid.filled_columns()) < 2:
        raise InputError(f"{file.name} has fewer than two columns. {_LAYOUT}")
    return grid


def _vertex_column(grid: CellGrid, graph: Graph) -> int:
    """Return the index of the column that names the vertices, by its heading and the labels it matches.

    Raise an InputError if no cell matches a vertex of `graph`.
    """
    filled = grid.filled_columns()
    headings = [alphanumeric(cell) for cell in grid.row(0)]
    # A sample of the rows shows which column it is, unless only a few rows of a long file match.
    for stride in dict.fromkeys([len(grid) // _SAMPLE_ROWS + 1, 1]):
        samples = {index: list(set(grid.columns[index][::stride].tolist())) for index in filled}
        matches = {
            index: int(np.sum(match_labels(cells, graph.labels) != NO_MATCH))
            for index, cells in samples.items()
        }
        if max(matches.values()) > _SAMPLE_ROWS / 10:
            break
    most = max(matches.values())
    if most == 0:
        named = [index for index in filled if headings[index] in _VERTEX_HEADINGS]
        raise _no_match_error(grid, (named or filled)[0], graph)

    def rank(index: int) -> tuple[bool, bool, bool]:
        is_row_number = index == 0 and not headings[index] and len(filled) > 2  # as pandas and R write them
        is_named_so = headings[index] in _VERTEX_HEADINGS and matches[index] > 0
        is_other = is_row_number or headings[index] in _VALUE_HEADINGS
        return is_named_so, matches[index] > most / 2 and not is_other, matches[index] == most

    return max(filled, key=rank)  # of equals, the first


def _no_match_error(grid: CellGrid, column: int, graph: Graph) -> InputError:
    example = quoted(grid.columns[column][len(grid) // 2])
    return InputError(
        f"No name in {grid.file_name} matches a vertex. It has names such as {example}, "
        f"and the vertices are {listed(list(map(quoted, graph.labels)), most=3)}. Use the graph's labels."
    )


def _split_header(grid: CellGrid, vertex_column: int, graph: Graph) -> tuple[Row | None, CellGrid]:
    """Return the column names, or None if the file gives none, and the rows below them.

    `vertex_column` is the index of the column that names the vertices of `graph`.
    """
    rows = grid.first_rows()
    names = [row[vertex_column] for row in rows]
    is_vertex = match_labels(names, graph.labels) != NO_MATCH

    def is_heading(index: int) -> bool:
        others = [cell for column, cell in enumerate(rows[index]) if column != vertex_column]
        values = [cell for cell in others if not numerals.is_missing(cell)]
        only_words = bool(values) and not any(map(numerals.is_number, values))
        if alphanumeric(names[index]) in _VERTEX_HEADINGS:
            return only_words or not is_vertex[index]
        return not is_vertex[index] and (only_words or not names[index])

    header_rows = next((index for index in range(len(rows)) if not is_heading(index)), len(rows))
    # pandas heads the columns of a nameless table with their numbers.
    is_numbered = rows[0] == ["0", "1"] and np.count_nonzero(grid.columns[0].equals("0")) > 1
    if grid.header_declared or is_numbered:
        header_rows = 1
    if header_rows == 0:
        return None, grid
    if header_rows == len(grid):
        raise InputError(f"{grid.file_name} has no rows of data. {_LAYOUT}")
    return rows[header_rows - 1], below_header(grid, header_rows - 1, has_units=False)


def _value_column(body: CellGrid, header: Row | None, vertex_column: int) -> Column:
    """Return the column named value, or else the only numeric one besides the index `vertex_column`.

    Raise an InputError if there is no such column, or several.
    """
    headings = header or [""] * len(body.columns)
    others = [index for index in body.filled_columns() if index != vertex_column]
    hint = decimal_hint([body.columns[index] for index in others], body.separator)
    if len(others) > 1 and header:
        named = [index for index in others if alphanumeric(headings[index]) in _VALUE_HEADINGS]
        # Row numbers and ids are no measurements.
        others = named or [
            index
            for index in others
            if (index > 0 or headings[index]) and alphanumeric(headings[index]) not in _VERTEX_HEADINGS
        ]
    columns = []
    for index in others:
        heading = " ".join(headings[index].split())
        name = heading or positional_name(index + 1)
        column = infer_column(body.columns[index], name, position=index + 1, lines=body.lines, hint=hint)
        if column.kind in ("numbers", "mixed"):
            columns.append(replace(column, named=bool(heading)))
    if not columns:
        raise InputError(f"{body.file_name} has no column of numbers beside the vertices. {_LAYOUT}")
    if len(columns) > 1:
        names = listed([column.name for column in columns])
        raise InputError(
            f"{body.file_name} has several columns of numbers: {names}. Head the one to smooth with the word "
            "value, or delete the others."
        )
    if columns[0].problem:
        raise InputError(f"In {body.file_name}: {columns[0].problem} {columns[0].remedy}.")
    return columns[0]


def _require_usable(values: Floats, subject: str) -> None:
    """Raise an InputError about `subject` if all values are NaN, or one exceeds _LARGEST_VALUE in size."""
    if np.isnan(values).all():
        raise InputError(f"{subject} has no value at all. Give at least one vertex a number.")
    if (largest := np.nanmax(abs(values))) > _LARGEST_VALUE:
        raise InputError(
            f"{subject} has a value of size {largest:g}, past {_LARGEST_VALUE:g}. Use larger units."
        )
