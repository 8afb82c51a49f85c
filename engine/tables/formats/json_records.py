"""JSON, and JSON lines, that hold a table: as records, as rows, or as columns."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from engine.errors import Caution, InputError
from engine.phrases import listed, quoted
from engine.tables.cells.gather import grid_from_columns, grid_from_rows
from engine.tables.cells.grid import CellGrid
from engine.tables.cells.rows import NO_SEPARATOR, batches_of
from engine.tables.cells.to_table import table_from_grid
from engine.tables.table import Table
from engine.tables.unpack import BLOCK_BYTES, SPARE_LINES, DataFile

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'",[]{}'))
_STRING = r'"(?:[^"\\]|\\.)*+"'
# The first row of a list of rows, or the names in pandas' "split" layout.
_FIRST_ROW = re.compile(
    rf'\s*(?:\[|(?P<named>\{{\s*"columns"\s*:))\s*\[(?P<cells>(?:{_STRING}|[^"\[\]])*+)\]'
)
_SPACE = re.compile(r"\s*")
# Numbers stay as they were written. They are converted with the rest of their column.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)


def read(file: DataFile) -> CellGrid:
    """Return the cells of the table that the file holds."""
    _check_size(file)
    try:
        values = list(_values(file.text()))
        return _grid(values[0] if len(values) == 1 else values, file)
    except json.JSONDecodeError as error:
        place = f"{file.name}, line {error.lineno}, character {error.colno}"
        raise InputError(
            f"{place}: this is not JSON, or it is cut short. Mend it, or save it again."
        ) from None
    except (RecursionError, UnicodeEncodeError):
        raise _no_table_error(file) from None


def read_table(file: DataFile) -> Table:
    """Return the table in a file that is one object. Among graphs, such a file lists nodes and links."""
    return table_from_grid(read(file))


def _check_size(file: DataFile) -> None:
    """Refuse too many records or values before they are parsed."""
    raw, limits = file.raw, file.limits
    if len(raw) <= 2 * limits.cells and raw.count(b"{") + raw.count(b"[") <= limits.rows:
        return
    records, values = _count_records_and_values(raw)
    if first_row := _FIRST_ROW.match(file.opening):
        cells = re.sub(_STRING, "''", first_row["cells"]).split(",")
        if first_row["named"]:  # the lists of names, labels and rows follow one another too
            records -= 1 + (b'"index"' in raw)
        elif all(cell.strip() == "''" for cell in cells):  # a header
            records -= 1
        values = records * len(cells)
    elif file.opening.lstrip().startswith("{") and b"[" in raw:  # an object may hold more than the table
        records -= SPARE_LINES
        values -= SPARE_LINES if raw.count(b"{") > 1 else 0
    file.check_limit("rows", records)
    file.check_limit("cells", values)


def _count_records_and_values(raw: bytes) -> tuple[int, int]:
    """Count the objects or lists that follow one another, and all single values, by marks outside strings."""
    records = values = 1
    unfinished = open_string = b""
    start = 0
    while start < len(raw):
        end = raw.find(b",", start + BLOCK_BYTES) + 1 or len(raw)  # so no escape is cut in two
        block = raw[start:end].replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, _NOT_STRUCTURE)
        pieces = (open_string + block).replace(b'""', b"").split(b'"')
        open_string = b'"' if len(pieces) % 2 == 0 else b""
        marks = b"".join(pieces[::2])
        lines = marks.count(b"}{")
        records += lines + sum((unfinished + marks).count(gap) for gap in (b"},{", b"],["))
        values += lines + marks.count(b",")
        unfinished = marks[-2:] if marks.endswith(b",") else b""
        start = end
    return records, values


def _values(text: str) -> Iterator[Any]:
    """Yield the JSON values that follow one another in the text."""
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = _DECODER.raw_decode(text, space.end())
        yield value


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, kind) for item in value)


def _grid(value: Any, file: DataFile) -> CellGrid:
    if _is_list_of(value, dict):
        return _grid_of_records(value, file)
    if _is_list_of(value, list):  # the first row may be a header, or not
        width = max(map(len, value))
        file.check_limit("cells", width * (len(value) - SPARE_LINES))
        batches = batches_of(enumerate((list(map(_cell_text, row)) for row in value), 1), width)
        return grid_from_rows(batches, file, separator=NO_SEPARATOR, expected_rows=len(value))
    if not isinstance(value, dict):
        raise _no_table_error(file)
    if "nodes" in value and ("links" in value or "edges" in value):
        raise InputError(
            f"{file.name} is a graph in JSON, not a table. Open it as a graph, to see its spectrum."
        )
    return _grid_of_object(value, file)


def _grid_of_object(content: dict[str, Any], file: DataFile) -> CellGrid:
    """Return the table in an object: in one of the layouts that pandas writes, or in a list of records."""
    names, rows = content.get("columns"), content.get("data")
    if isinstance(names, list) and isinstance(rows, list) and _is_list_of(rows, list):
        if any(len(row) != len(names) for row in rows):
            raise _no_table_error(file)
        return _grid_of_rows(names, rows, file)
    lists = {key: value for key, value in content.items() if _is_list_of(value, dict)}
    if lists:
        key = max(lists, key=lambda key: len(lists[key]))
        grid = _grid_of_records(lists[key], file)
        others = [quoted(other) for other in content if other != key]
        return grid.with_notes(Caution(f"Read {quoted(key)}, and not {listed(others)}.")) if others else grid
    members = list(content.values())
    if _is_list_of(members, list) and len(set(map(len, members))) == 1:
        return _grid_of_rows(list(content), list(zip(*members, strict=True)), file)
    if _is_list_of(members, dict):
        return _grid_of_nested_objects(content, file)
    if members and not any(isinstance(member, list) for member in members):  # JSON lines, with one line
        return _grid_of_records([content], file)
    raise _no_table_error(file)


def _grid_of_nested_objects(content: dict[str, dict[str, Any]], file: DataFile) -> CellGrid:
    """Return a table in which each value has two keys. Whole numbers label the rows; else the more keys."""
    inner_keys = list(dict.fromkeys(chain.from_iterable(content.values())))
    file.check_limit("cells", len(inner_keys) * len(content))
    outer_are_numbers = all(key.isdecimal() for key in content)
    if outer_are_numbers != all(key.isdecimal() for key in inner_keys):
        outer_are_rows = outer_are_numbers
    else:
        outer_are_rows = len(content) > len(inner_keys)
    if outer_are_rows:
        grid = _grid_of_records(list(content.values()), file)
    else:
        rows = [[column.get(key) for column in content.values()] for key in inner_keys]
        grid = _grid_of_rows(list(content), rows, file)
    note = Caution(f"Read each outer key as a {'row' if outer_are_rows else 'column'}.")
    return replace(grid, notes=(note, *grid.notes))


def _grid_of_records(records: list[dict[str, Any]], file: DataFile) -> CellGrid:
    """Return a column for each key that any record has."""
    records = [_flattened(record) if dict in map(type, record.values()) else record for record in records]
    names = list(dict.fromkeys(chain.from_iterable(records)))
    file.check_limit("columns", len(names))
    file.check_limit("cells", len(names) * len(records))
    rows = ([_cell_text(record.get(name)) for name in names] for record in records)
    return grid_from_columns(names, batches_of(enumerate(rows, 1), len(names)), file)


def _grid_of_rows(names: list[Any], rows: list[Any], file: DataFile) -> CellGrid:
    cells = (list(map(_cell_text, row)) for row in rows)
    return grid_from_columns(list(map(_cell_text, names)), batches_of(enumerate(cells, 1), len(names)), file)


def _flattened(record: dict[str, Any]) -> dict[str, Any]:
    """Return the record with an inner object's values under keys such as size.width."""
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            flat |= {f"{key}.{inner}": item for inner, item in _flattened(value).items()}
        else:
            flat[key] = value
    return flat


def _cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _no_table_error(file: DataFile) -> InputError:
    example = '[{"x": 1, "y": 2}, …]'
    return InputError(f"{file.name} is JSON, but no table. Save a list of records, as in {example}, or CSV.")
