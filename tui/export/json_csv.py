"""Format a result as JSON or CSV, in pieces, so that a large table is never held in memory as text."""

import csv
import io
import itertools
import json
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from engine.errors import InputError, Message
from tui.charts.model import Columns
from tui.core.lab import AnyResult
from tui.core.messages import warnings_first, with_flags
from tui.formatting import printable

ROWS_AT_ONCE = 10_000
_BUILTIN_AS_IS = {str, int, bool, type(None)}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def to_builtin(value: Any) -> Any:
    """Return a copy of `value` made of Python's built-in types. NaN and infinity become None."""
    if isinstance(value, np.ndarray) and value.dtype.kind in "iufbU":
        is_finite = value.dtype.kind != "f" or np.isfinite(value).all()
        return (value if is_finite else np.where(np.isfinite(value), value, np.array(None))).tolist()
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, Mapping):
        return {name: to_builtin(item) for name, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return list(value) if set(map(type, value)) <= _BUILTIN_AS_IS else list(map(to_builtin, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _blocks(table: Columns) -> Iterator[list[list[Any]]]:
    """Yield a table's columns in blocks of rows, as lists, which take ten times an array's memory."""
    length = max(map(len, table.values()), default=0)
    for start in range(0, length, ROWS_AT_ONCE):
        yield [to_builtin(column[start : start + ROWS_AT_ONCE]) for column in table.values()]


@dataclass(frozen=True)
class JsonTable:
    """Mark a table inside a JSON document, so that it is written as a list with an object for each row."""

    columns: Columns


def json_line(document: Mapping[str, Any]) -> str:
    """Return the document as one line of JSON."""
    return "".join(json_line_pieces(document))


def json_line_pieces(document: Mapping[str, Any]) -> Iterator[str]:
    """Yield a document as one line of JSON, in pieces, so that the whole line is never in memory."""
    yield from _json_pieces(document)
    yield "\n"


def _json_pieces(value: Any) -> Iterator[str]:
    """Yield in pieces what `json.dumps` would write, converting each table one block of rows at a time."""
    if isinstance(value, JsonTable):
        yield "["
        for index, block in enumerate(_blocks(value.columns)):
            rows = [dict(zip(value.columns, row, strict=True)) for row in zip(*block, strict=True)]
            yield (", " if index else "") + json.dumps(rows, allow_nan=False)[1:-1]
        yield "]"
    elif isinstance(value, Mapping):
        yield "{"
        for index, (name, item) in enumerate(value.items()):
            yield (", " if index else "") + json.dumps(str(name)) + ": "
            yield from _json_pieces(item)
        yield "}"
    elif isinstance(value, list):
        yield "["
        for index, item in enumerate(value):
            yield ", " if index else ""
            yield from _json_pieces(item)
        yield "]"
    else:
        yield json.dumps(value, allow_nan=False)


def result_document(lab_name: str, result: AnyResult, asked: str | None = None) -> dict[str, Any]:
    """Return a result as a dict for JSON, with lab, params, summary, tables, notes and credit.

    Tables in `result.on_request` are left out, except the table named `asked`.
    """
    tables = {}
    notes = list(warnings_first(result.notes))
    for name in result.tables:
        if name in result.on_request and name != asked:
            continue
        try:
            tables[name] = JsonTable(result.table(name))
        except InputError as error:
            if name not in result.if_possible or name == asked:
                raise
            notes.append(Message(f"The table {name} is left out. ", error.message))
    return {
        "lab": lab_name,
        "params": to_builtin(result.params.model_dump()),
        "summary": to_builtin(result.summary),
        "tables": tables,
        "notes": [with_flags(note) for note in notes],
        "credit": result.credit or None,
    }


def result_pieces(
    output_format: str, lab_name: str, result: AnyResult, table: str | None = None
) -> Iterator[str]:
    """Return a result as "json" or "csv", in pieces that are formatted only as they are read.

    CSV holds the named `table`, by default the first. The tables are computed here, so that any error is
    raised before a piece is written.
    """
    if output_format == "json":
        return json_line_pieces(result_document(lab_name, result, table))
    return _csv_pieces(result.table(table or next(iter(result.tables))))


def table_csv(table: Columns) -> str:
    """Return a table as CSV, with text escaped so that a spreadsheet does not run it as a formula."""
    return "".join(_csv_pieces(table))


def _csv_pieces(table: Columns) -> Iterator[str]:
    for block in itertools.chain([[[name] for name in table]], _blocks(table)):
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(zip(*map(_spreadsheet_column, block), strict=True))
        yield out.getvalue()


def _spreadsheet_column(cells: list[Any]) -> list[Any]:
    """Apply `spreadsheet_cell` to a column, skipping numbers, and only once for each distinct text."""
    types = set(map(type, cells))
    if types == {str}:
        return list(map(cache(spreadsheet_cell), cells))
    return cells if types <= {int, float, bool, type(None)} else list(map(spreadsheet_cell, cells))


def spreadsheet_cell(value: Any) -> Any:
    """Return the value, with a leading apostrophe if it is text that a spreadsheet would run as a formula."""
    if isinstance(value, list):
        value = "; ".join(map(str, value))
    if not isinstance(value, str):
        return value
    text = printable(value)
    return "'" + text if text.lstrip().startswith(tuple("=+-@")) and not _NUMBER.fullmatch(text) else text
