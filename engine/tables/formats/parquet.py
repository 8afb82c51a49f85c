"""A Parquet file's columns, as a grid of cells."""

from collections.abc import Iterator

import numpy as np
from arro3.core import Array, DataType, RecordBatchReader
from arro3.io import read_parquet

from engine.errors import Caution
from engine.phrases import counted, listed
from engine.tables.cells.gather import grid_from_columns
from engine.tables.cells.grid import CellGrid
from engine.tables.cells.rows import Batch
from engine.tables.formats.native import panics_as_errors
from engine.tables.strings import as_strings
from engine.tables.unpack import DataFile, refusing_damage, require_size

_PANDAS_INDEX = "__index_level_0__"
_BATCH_ROWS = 512


def read(file: DataFile) -> CellGrid:
    """Return the columns that hold single values. pandas' row labels come first, as they do in its CSV."""
    with refusing_damage(file.name, "Parquet"), panics_as_errors():
        _check_size(file)
        reader = read_parquet(file.raw, batch_size=_BATCH_ROWS)
        names = reader.schema.names
        kept = [index for index, data_type in enumerate(reader.schema.types) if _is_single_value(data_type)]
        kept.sort(key=lambda index: names[index] != _PANDAS_INDEX)
        header = ["" if names[index] == _PANDAS_INDEX else names[index] for index in kept]
        grid = grid_from_columns(header, _batches(reader, kept), file)
    if others := [names[index] for index in sorted(set(range(len(names))) - set(kept))]:
        amount = counted(len(others), "column")
        return grid.with_notes(Caution(f"Left out {amount} of lists, records or bytes: {listed(others)}."))
    return grid


def _check_size(file: DataFile) -> None:
    """Unpack the file without keeping it, and stop at a limit: the library does not tell its stated sizes."""
    reader = read_parquet(file.raw, batch_size=_BATCH_ROWS)
    width = len(reader.schema)
    file.check_limit("columns", width)
    rows = size = 0
    for batch in reader:
        rows += batch.num_rows
        size += sum(_as_plain(column).nbytes for column in batch.columns)
        file.check_limit("rows", rows)
        file.check_limit("cells", rows * width)
        require_size(size, file.name, file.limits)


def _as_plain(column: Array) -> Array:
    """Return a column of categories with each value written out, and any other as it is."""
    value_type = column.type.value_type if DataType.is_dictionary(column.type) else None
    return column if value_type is None else column.cast(value_type)


def _is_single_value(data_type: DataType) -> bool:
    is_bytes = DataType.is_binary(data_type) or DataType.is_large_binary(data_type)
    is_bytes = is_bytes or DataType.is_fixed_size_binary(data_type) or DataType.is_binary_view(data_type)
    return not (is_bytes or DataType.is_nested(data_type))


def _batches(reader: RecordBatchReader, kept: list[int]) -> Iterator[Batch]:
    line = 1
    for batch in reader:
        cells = [cell for index in kept for cell in _texts(batch.column(index))]
        columns = np.strings.strip(as_strings(cells)).reshape(len(kept), -1)
        yield Batch(np.arange(line, line + batch.num_rows), columns.T)
        line += batch.num_rows


def _texts(column: Array) -> list[str]:
    if DataType.is_timestamp(column.type):  # the library knows no time zone by name
        column = column.cast(DataType.timestamp("s"))
    return [cell or "" for cell in column.cast(DataType.string()).to_pylist()]
