"""Read a table from JSON or JSON lines, laid out as records (an object for each row), rows or columns."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from operator import itemgetter
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa
from pydantic_core import from_json

from engine.errors import Caution, InputError
from engine.files.arrow import from_numpy, text_array
from engine.files.cells.gather import grid_from_rows
from engine.files.cells.grid import CellGrid
from engine.files.data_file import BLOCK_BYTES, SPARE_LINES, DataFile
from engine.files.frames import TICKS_PER_SECOND, Field, Frame
from engine.phrases import column_title, listed, quoted

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'",[]{}'))
_STRING = r'"(?:[^"\\]|\\.)*+"'
# The first row of a list of rows, or the names in pandas' "split" layout.
_FIRST_ROW = re.compile(
    rf'\s*(?:\[|(?P<named>\{{\s*"columns"\s*:))\s*\[(?P<cells>(?:{_STRING}|[^"\[\]])*+)\]'
)
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False)

# pandas saves a date as the milliseconds since 1970, or on request as seconds, and does not say so.
_DATE_WORDS = {"date", "datetime", "timestamp", "at", "created", "updated", "modified"}
_TIME_WORDS = {"time", "day", "week", "month", "quarter", "year", "period", "when", "t", "ts", "ds", "dt"}
_LATEST_SECOND = 7.3e9  # in the year 2201


def read(file: DataFile) -> Frame | CellGrid:
    """Return the typed columns of the file's table, or its cells if it lists rows and names no columns."""
    _check_size(file)
    try:
        return _table(_parse(file.text()), file)
    except json.JSONDecodeError as error:
        location = f"{file.name}, line {error.lineno}, character {error.colno}"
        raise InputError(
            f"{location}: this is not JSON, or it is cut short. Mend it, or save it again."
        ) from None
    except InputError:
        raise
    except (RecursionError, ValueError):  # half a character, or a number of thousands of digits
        raise _no_table_error(file) from None


def _check_size(file: DataFile) -> None:
    """Raise an InputError if the JSON has more rows or cells than `file.limits`, by counting punctuation.

    Parsing it first could use up the memory.
    """
    raw, limits = file.raw, file.limits
    is_object = file.opening.lstrip().startswith("{")
    if len(raw) <= 2 * min(limits.rows, limits.cells):
        return
    if not is_object and len(raw) <= 2 * limits.cells and raw.count(b"{") + raw.count(b"[") <= limits.rows:
        return
    marks = _structure_characters(raw)
    lines = marks.count(b"}{")
    records = 1 + lines + marks.count(b"},{") + marks.count(b"],[")
    values = 1 + lines + marks.count(b",")
    if first_row := _FIRST_ROW.match(file.opening):
        cells = re.sub(_STRING, "''", first_row["cells"]).split(",")
        if first_row["named"]:  # the lists of names, labels and rows follow one another too
            records -= 1 + (b'"index"' in raw)
        elif all(cell.strip() == "''" for cell in cells):  # a header
            records -= 1
        values = records * len(cells)
    elif is_object and b"[" in marks:  # an object may hold more than the table
        records -= SPARE_LINES
        values -= SPARE_LINES if marks.count(b"{") > 1 else 0
    if is_object and (column := re.match(rb"\{[\[{](,*+)[\]}]", marks)):  # as pandas saves by default
        records = max(records, len(column[1]) + 1)
    file.check_limit("rows", records)
    file.check_limit("cells", values)


def _structure_characters(raw: bytes) -> bytes:
    """Return the commas, brackets and braces that lie outside strings, which show the document's shape."""
    marks = []
    open_string = b""
    start = 0
    while start < len(raw):
        end = raw.find(b",", start + BLOCK_BYTES) + 1 or len(raw)  # so no escape is cut in two
        block = raw[start:end]
        if b"\\" in block:
            block = block.replace(b"\\\\", b"").replace(b'\\"', b"")
        pieces = (open_string + block.translate(None, _NOT_STRUCTURE)).replace(b'""', b"").split(b'"')
        open_string = b'"' if len(pieces) % 2 == 0 else b""
        marks.append(b"".join(pieces[::2]))
        start = end
    return b"".join(marks)


def _parse(text: str) -> Any:
    """Return the JSON value in the text, or a list of the values if several follow one another."""
    try:
        return from_json(text, cache_strings="keys")  # twice as quick as the json module, but stricter
    except ValueError:
        values = list(_values(text))
        return values[0] if len(values) == 1 else values


def _values(text: str) -> Iterator[Any]:
    """Yield the JSON values that follow one another in the text."""
    position = 0
    while (space := _SPACE.match(text, position)) and space.end() < len(text):
        value, position = _DECODER.raw_decode(text, space.end())
        yield value


def _is_list_of(value: Any, kind: type) -> bool:
    return isinstance(value, list) and bool(value) and set(map(type, value)) == {kind}


def _table(value: Any, file: DataFile) -> Frame | CellGrid:
    """Convert a parsed JSON document to a Frame, or to a CellGrid if it is a list of rows."""
    if _is_list_of(value, dict):
        return _frame_of_records(value, file)
    if _is_list_of(value, list):  # the first row may be a header, or not
        file.check_limit("cells", max(map(len, value)) * (len(value) - SPARE_LINES))
        rows = enumerate((list(map(_cell_text, row)) for row in value), 1)
        return grid_from_rows(rows, file, expected_rows=len(value))
    if not isinstance(value, dict):
        raise _no_table_error(file)
    if "nodes" in value and ("links" in value or "edges" in value):
        raise InputError(
            f"{file.name} is a graph in JSON, not a table. Open it as a graph, to see its spectrum."
        )
    return _frame_of_object(value, file)


def _frame_of_object(content: dict[str, Any], file: DataFile) -> Frame:
    """Return the table in a JSON object: in one of pandas' layouts, or in its longest list of objects.

    Raise an InputError if the object holds no table.
    """
    names, rows = content.get("columns"), content.get("data")
    if isinstance(names, list) and isinstance(rows, list) and _is_list_of(rows, list):
        if any(len(row) != len(names) for row in rows):
            raise _no_table_error(file)
        return _frame(list(map(_cell_text, names)), list(zip(*rows, strict=True)), file)
    lists = {key: value for key, value in content.items() if _is_list_of(value, dict)}
    if lists:
        key = max(lists, key=lambda key: len(lists[key]))
        frame = _frame_of_records(lists[key], file)
        others = [quoted(other) for other in content if other != key]
        return (
            replace(frame, notes=(Caution(f"Read {quoted(key)}, and not {listed(others)}."),))
            if others
            else frame
        )
    members = list(content.values())
    if _is_list_of(members, list) and len(set(map(len, members))) == 1:
        return _frame(list(content), members, file)
    if _is_list_of(members, dict):
        return _frame_of_nested_objects(content, file)
    if members and not any(isinstance(member, list) for member in members):  # JSON lines, with one line
        return _frame_of_records([content], file)
    raise _no_table_error(file)


def _frame_of_nested_objects(content: dict[str, dict[str, Any]], file: DataFile) -> Frame:
    """Return the table in an object of objects, which may be keyed by row and then column, or the reverse.

    If the keys of just one level are whole numbers, they label the rows. Otherwise the level with more keys
    does.
    """
    inner_keys = list(dict.fromkeys(chain.from_iterable(content.values())))
    file.check_limit("cells", len(inner_keys) * len(content))
    outer_are_numbers = all(key.isdecimal() for key in content)
    if outer_are_numbers != all(key.isdecimal() for key in inner_keys):
        outer_are_rows = outer_are_numbers
    else:
        outer_are_rows = len(content) > len(inner_keys)
    if outer_are_rows:
        frame = _frame_of_records(list(content.values()), file)
    else:
        frame = _frame(
            list(content), [list(map(column.get, inner_keys)) for column in content.values()], file
        )
    return replace(
        frame, notes=(Caution(f"Read each outer key as a {'row' if outer_are_rows else 'column'}."),)
    )


def _frame_of_records(records: list[dict[str, Any]], file: DataFile) -> Frame:
    """Return a Frame with a row for each JSON object, and a column for each key that any of them has."""
    names = list(records[0])
    are_alike = len(names) > 1 and set(map(len, records)) == {len(names)} == {len(set().union(*records))}
    if not are_alike:
        names = list(dict.fromkeys(chain.from_iterable(records)))
    file.check_limit("columns", len(names))
    file.check_limit("cells", len(names) * len(records))
    # All the values in one pass: going through the records again for each column takes twice as long.
    rows = map(itemgetter(*names), records) if are_alike else (map(each.get, names) for each in records)
    values = list(chain.from_iterable(rows))
    if dict in set(map(type, values)):
        return _frame_of_records(list(map(_flattened, records)), file)
    return _frame(names, [values[index :: len(names)] for index in range(len(names))], file)


def _frame(names: list[str], columns: Sequence[Sequence[Any]], file: DataFile) -> Frame:
    """Return a Frame of these columns of JSON values, or raise an InputError if there are too many."""
    file.check_limit("columns", len(names))
    fields = [_field(name.encode().decode(), values) for name, values in zip(names, columns, strict=True)]
    return Frame(file.name, fields, quotes_numbers=True)


def _field(name: str, values: Sequence[Any]) -> Field:
    """Convert a column of JSON values to a Field: numbers or dates if all are numbers, and else text."""
    types = set(map(type, values))
    is_valid = np.array([value is not None for value in values], bool) if NoneType in types else None
    types.discard(NoneType)
    if types and types <= {int, float}:
        known = values if is_valid is None else [0 if value is None else value for value in values]
        try:
            numbers = np.fromiter(known, np.int64 if types == {int} else float, len(known))
        except OverflowError:  # a long label, which must keep its digits
            pass
        else:
            array = from_numpy(numbers, is_valid)
            if types == {int} and (
                unit := _unit_of_dates(name, numbers if is_valid is None else numbers[is_valid])
            ):
                note = Caution(f"{column_title(name)} holds dates, which JSON stores as the time since 1970.")
                return Field(name, array.view(pa.timestamp(unit)), note=note)
            return Field(name, array)
    if types == {str} and is_valid is None:
        return Field(name, text_array(values))
    # Python writes a gap among words as NaN.
    words = ["" if value != value else _cell_text(value) for value in values]
    return Field(name, text_array(words), is_mixed=types != {str})


def _unit_of_dates(name: str, numbers: np.ndarray) -> str | None:
    """Return the unit, such as "ms", if the integers count the time since 1970; and None for other data.

    The integers are dates if the column has a `name` such as created_at, or if all of them fall on a full
    hour.
    """
    words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+", name)] or [""]
    size = float(np.abs(numbers.astype(float)).max())
    for unit, per_second in TICKS_PER_SECOND.items():
        if not 3e7 * per_second < size < _LATEST_SECOND * per_second:  # some date lies outside 1969 and 1970
            continue
        # Seconds are within the range of ordinary amounts, so they need more evidence.
        is_named = (
            words[-1] in _DATE_WORDS or words[0] == "date" or (unit != "s" and " ".join(words) in _TIME_WORDS)
        )
        are_round = unit != "s" and len(np.unique(numbers)) > 3 and not (numbers % (3600 * per_second)).any()
        return unit if is_named or are_round else None
    return None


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
    if type(value) is float:
        return repr(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _no_table_error(file: DataFile) -> InputError:
    example = '[{"x": 1, "y": 2}, …]'
    return InputError(f"{file.name} is JSON, but no table. Save a list of records, as in {example}, or CSV.")
