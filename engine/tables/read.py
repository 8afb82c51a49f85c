"""The bytes of a file in any format to a Table."""

from dataclasses import replace

from engine.errors import Caution
from engine.limits import Limits
from engine.phrases import listed, quoted
from engine.tables.cells.to_table import table_from_grid
from engine.tables.formats import SPREADSHEETS, TABLE_FORMATS
from engine.tables.formats.recognition import identify
from engine.tables.names import distinct_names
from engine.tables.table import Table
from engine.tables.unpack import unpack


def parse_table(raw: bytes, name: str, limits: Limits, *, encoding: str | None = None) -> Table:
    """Return the table in `raw`, which may be gzipped. Its content tells its format; `name` is for messages.

    `encoding` is for text that is neither Unicode nor Windows-1252.

    >>> table = parse_table(b"size;price\\n1,5;30\\n2,5;45\\n", "flats.csv", Limits())
    >>> [(column.name, column.numbers.tolist()) for column in table.columns]
    [('size', [1.5, 2.5]), ('price', [30.0, 45.0])]
    """
    file = unpack(raw, name, limits, encoding=encoding)
    file_format = identify(file, TABLE_FORMATS)
    gives_grid = file_format in SPREADSHEETS
    table: Table = table_from_grid(file_format.read(file)) if gives_grid else file_format.read(file)
    file.check_limit("rows", len(table))
    file.check_limit("cells", len(table) * len(table.columns))
    return _with_distinct_names(replace(table, notes=(*file.notes, *table.notes)))


def _with_distinct_names(table: Table) -> Table:
    names, changed = distinct_names([column.name for column in table.columns])
    if not changed:
        return table
    columns = tuple(replace(column, name=name) for column, name in zip(table.columns, names, strict=True))
    note = Caution(f"Some columns share a name. The later ones are now {listed(list(map(quoted, changed)))}.")
    return replace(table, columns=columns, notes=(*table.notes, note))
