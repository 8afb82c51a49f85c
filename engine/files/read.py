"""Read the bytes of a file in any format, or a data frame, into a Table."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from engine.errors import Caution
from engine.files.data_file import DataFile, unpack
from engine.files.formats import TABLE_FORMATS
from engine.files.formats.recognition import Refusal, identify
from engine.files.names import distinct_names
from engine.files.table import Table
from engine.limits import Limits
from engine.phrases import listed, quoted


def parse_table(
    raw: bytes, name: str, limits: Limits, *, encoding: str | None = None, refusals: Sequence[Refusal] = ()
) -> Table:
    """Parse the table in the bytes `raw`, which may be gzipped.

    The format is recognised from the content; `name` is only for messages. `encoding` is needed for text that
    is neither Unicode nor Windows-1252. `refusals` recognise further formats that the caller knows are not
    tables.

    >>> table = parse_table(b"size;price\\n1,5;30\\n2,5;45\\n", "flats.csv", Limits())
    >>> [(column.name, column.numbers.tolist()) for column in table.columns]
    [('size', [1.5, 2.5]), ('price', [30.0, 45.0])]
    """
    file = unpack(raw, name, limits, encoding=encoding)
    content = identify(file, (*refusals, *TABLE_FORMATS)).read(file)
    table = content if isinstance(content, Table) else _as_table(content)
    file.check_limit("rows", len(table))
    file.check_limit("cells", len(table) * len(table.columns))
    return _with_distinct_names(replace(table, notes=(*file.notes, *table.notes)))


def table_from_frame(frame: Any, name: str = "the data frame", limits: Limits | None = None) -> Table:
    """Return a pandas or polars DataFrame as a Table, by the same rules as the frame's Parquet file.

    Numbers, text, categories and dates keep their types, and NaN, None and NaT are gaps. The levels of
    pandas' index become the first columns, as in its CSV, except for an unnamed one of whole numbers.
    `name` is for messages.
    """
    from engine.files.frames import frame_in_memory  # Arrow is not imported at launch

    source = DataFile(b"", name, limits or Limits())
    rows, columns = getattr(frame, "shape", (0, 0)) if hasattr(frame, "columns") else (0, 0)
    source.check_limit("rows", rows)
    source.check_limit("columns", columns)
    source.check_limit("cells", rows * columns)
    return _with_distinct_names(frame_in_memory(frame, name).to_table())


def _as_table(content: Any) -> Table:
    """Convert a reader's CellGrid or Frame to a Table."""
    from engine.files.cells.to_table import table_from_grid  # Arrow is not imported at launch
    from engine.files.frames import Frame

    return content.to_table() if isinstance(content, Frame) else table_from_grid(content)


def _with_distinct_names(table: Table) -> Table:
    """Return the table with (2), (3) and so on added to repeated column names, and with a warning if so."""
    names, changed = distinct_names([column.name for column in table.columns])
    if not changed:
        return table
    columns = tuple(replace(column, name=name) for column, name in zip(table.columns, names, strict=True))
    note = Caution(f"Some columns share a name. The later ones are now {listed(list(map(quoted, changed)))}.")
    return replace(table, columns=columns, notes=(*table.notes, note))
