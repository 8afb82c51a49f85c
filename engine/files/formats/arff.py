"""Read Weka's ARFF format: a declaration of each column, followed by dense or sparse rows.

scipy's reader knows neither string columns nor sparse rows, and cannot stop at a limit.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from engine.errors import Caution, InputError
from engine.files.cells.gather import grid_from_columns
from engine.files.cells.grid import CellGrid
from engine.files.cells.to_table import table_from_grid
from engine.files.data_file import DataFile
from engine.files.formats.text import check_size
from engine.files.numerals import is_number
from engine.files.rows import Row, text_lines
from engine.phrases import counted

_QUOTED = r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)")
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}},]|[^\s{{}},]+")
_SPECIAL_CHARACTER = re.compile(r"""['"{%]""")
_DATA_LINE = re.compile(rb"(?i)[\r\n][ \t]*@data\b")
_TYPE = re.compile(r"(?i)(numeric|real|integer|string|date)\b")


class _Attribute(NamedTuple):
    name: str
    levels: Row  # of a nominal attribute


def read(file: DataFile) -> CellGrid:
    """Return the cells of an ARFF file, with the attribute names as the first row."""
    if data_line := _DATA_LINE.search(file.raw):
        check_size(file, lambda ends: table_from_grid(_read_whole(ends)), start=data_line.end())
    return _read_whole(file)


def _read_whole(file: DataFile) -> CellGrid:
    stripped = enumerate(map(str.strip, text_lines(file.text())), 1)
    lines = ((number, line) for number, line in stripped if line and not line.startswith("%"))
    attributes = _read_declarations(lines, file)
    notes: set[str] = set()
    rows = _rows(lines, attributes, file, notes)
    grid = grid_from_columns([each.name for each in attributes], rows, file)
    # With two values, numbers give the same fit as an indicator, and can be the target as they are.
    categorical = frozenset(
        index
        for index, each in enumerate(attributes)
        if len(each.levels) > 2 and any(map(is_number, each.levels))
    )
    columns = [column.blanked(column.equals("?")) for column in grid.columns]
    return replace(grid, columns=columns, categorical=categorical, notes=tuple(notes))


def _read_declarations(lines: Iterator[tuple[int, str]], file: DataFile) -> list[_Attribute]:
    """Consume the lines up to @data, and return the attributes that they declare."""
    attributes: list[_Attribute] = []
    for number, line in lines:
        if line.lower().startswith("@data"):
            return attributes
        if line.startswith("@") and not line.lower().startswith("@attribute"):  # such as @relation
            continue
        match = _ATTRIBUTE.fullmatch(line)
        if not match or not (match[2].startswith("{") or _TYPE.match(match[2])):
            raise InputError(
                f"{file.name}, line {number}: this declares no numeric, nominal, string or date attribute. "
                "Mend it, or save the data as CSV."
            )
        levels = _tokens(match[2]) if match[2].startswith("{") else []
        while levels and "}" not in levels and (more := next(lines, None)):
            levels += _tokens(more[1])
        attributes.append(_Attribute(_unquoted(match[1]), _cells(levels[1:-1])))
        file.check_limit("columns", len(attributes))
    raise InputError(f"{file.name} is ARFF without a line @data. Check that it was saved whole.")


def _rows(
    lines: Iterator[tuple[int, str]], attributes: list[_Attribute], file: DataFile, notes: set[str]
) -> Iterator[tuple[int, Row]]:
    """Yield the line number and the cells of each row of data, with a sparse row expanded.

    `lines` are the numbered lines after @data. If the rows have weights, a warning is added to the set
    `notes`. A row with the wrong number of values, or a table past `file.limits`, raises an InputError.
    """
    width = len(attributes)
    # What a sparse row omits is 0, which for a nominal attribute stands for its first value.
    defaults = [each.levels[0] if each.levels else "0" for each in attributes]
    for count, (number, line) in enumerate(lines, 1):
        if count > file.limits.rows or count * width > file.limits.cells:
            total = count + sum(1 for _ in lines)
            file.check_limit("rows", total)
            file.check_limit("cells", total * width)
        row = line.split(",")
        if len(row) != width or _SPECIAL_CHARACTER.search(line):
            tokens = _tokens(line)
            if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
                notes.add(Caution("The rows' weights are ignored: each row counts once."))
                tokens = tokens[:-3]
            location = f"{file.name}, line {number}"
            row = _sparse_row(tokens, defaults, location) if line.startswith("{") else _cells(tokens)
            if len(row) != width:
                raise InputError(
                    f"{location}: {counted(len(row), 'value')} for {counted(width, 'attribute')}. "
                    "Write ? for a missing value, and quote one that holds a comma or a space."
                )
        yield number, row


def _sparse_row(tokens: Row, defaults: Row, location: str) -> Row:
    """Return all the cells of a sparse row, given the `tokens` of a text such as {0 1.5, 3 red}.

    `defaults` has each column's value where the row omits it. `location`, the file and line, opens the
    InputError about a malformed row.
    """
    pairs = _cells(tokens[1:])
    if pairs[-1:] == ["}"] and len(pairs) % 2:
        indices = [int(index) if re.fullmatch(r"\d{1,9}", index) else len(defaults) for index in pairs[:-1:2]]
        if max(indices, default=0) < len(defaults):
            row = defaults.copy()
            for index, value in zip(indices, pairs[1::2], strict=True):
                row[index] = value
            return row
    raise InputError(
        f"{location}: a sparse row needs pairs of an attribute's index, from 0, and a value. Mend it."
    )


def _tokens(text: str) -> Row:
    """Return the words, quoted values, commas and braces before any comment."""
    return [token for token in _TOKEN.findall(text) if not token.startswith("%")]


def _cells(tokens: Row) -> Row:
    """Return the values among the tokens, without the commas and without their quotes."""
    return [_unquoted(token) for token in tokens if token != ","]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda match: " " if match[1] in "nrt" else match[1], token[1:-1])
