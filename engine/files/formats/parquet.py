"""Read the typed columns of a Parquet file, with the index and periods that pandas' metadata describes."""

import ast
import re
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow.parquet import ParquetFile

from engine.files.arrow import from_numpy
from engine.files.cells.header import names_from_levels
from engine.files.data_file import DataFile, report_damage, require_size
from engine.files.frames import Field, Frame, is_simple, notes_on_left_out, typed_field

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")


def read(file: DataFile) -> Frame:
    """Return the columns that hold single values. pandas' index comes first, as it does in its CSV."""
    with report_damage(file.name, "Parquet"):
        schema, table = _read_within_limits(file)
        pandas = schema.pandas_metadata or {}
        descriptions = {each.get("field_name"): each for each in pandas.get("columns", [])}
        categories = {field.name for field in schema if pa.types.is_dictionary(field.type)}
        fields = []
        for name, values in zip(table.column_names, table.columns, strict=True):
            description = descriptions.get(name, {})
            is_category = name in categories or description.get("pandas_type") == "categorical"
            pandas_type = description.get("numpy_type", "")
            if is_simple(values.type):
                fields.append(typed_field(name, values, is_category=is_category, pandas_type=pandas_type))
        fields = _in_order_of_csv(fields, pandas, descriptions, len(table))
    return Frame(
        file.name, fields, notes_on_left_out([each.name for each in schema if not is_simple(each.type)])
    )


def _read_within_limits(file: DataFile) -> tuple[pa.Schema, pa.Table]:
    """Return the file's whole schema, and a table of just the columns that hold single values.

    Raise an InputError if its rows, columns, cells or bytes pass `file.limits`. Text stays dictionary-coded.
    """
    with ParquetFile(pa.BufferReader(file.raw)) as parquet:
        metadata, schema = parquet.metadata, parquet.schema_arrow
    groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
    rows = sum(group.num_rows for group in groups)
    file.check_limit("columns", len(schema))
    file.check_limit("rows", rows)
    file.check_limit("cells", rows * len(schema))
    require_size(sum(group.total_byte_size for group in groups), file.name, file.limits)

    names = list(dict.fromkeys(field.name for field in schema if is_simple(field.type)))
    with ParquetFile(pa.BufferReader(file.raw), read_dictionary=names, pre_buffer=False) as parquet:
        table = parquet.read(names, use_threads=False)
    table.validate(full=True)  # damage may leave text that is no UTF-8
    # One long word that recurs in every row is small in the file, and huge once it is written out.
    require_size(
        sum(_unpacked_bytes(chunk) for column in table.columns for chunk in column.chunks),
        file.name,
        file.limits,
    )
    return schema, table


def _unpacked_bytes(values: pa.Array) -> int:
    """Return the size in bytes that an array would have without its dictionary encoding."""
    if not pa.types.is_dictionary(values.type):
        return int(values.nbytes)
    lengths = pc.binary_length(values.dictionary.cast(pa.string()))
    return int(pc.sum(lengths.take(values.indices)).as_py() or 0)


def _in_order_of_csv(
    fields: list[Field], pandas: dict[str, Any], descriptions: dict[str, dict[str, Any]], rows: int
) -> list[Field]:
    """Return the levels of pandas' index and then the columns, under the names that `to_csv` would give them.

    `pandas` is the metadata that pandas stored in the file, and `descriptions` holds its entry for each
    column, by name. `rows` is the table's length.
    """
    levels = pandas.get("index_columns") or [
        each.name for each in fields if _UNNAMED_INDEX.fullmatch(each.name)
    ]
    by_name = {field.name: field for field in fields}
    index = []
    for level in levels:
        if isinstance(level, dict):  # a RangeIndex is described, and not stored
            numbers = range(level["start"], level["stop"], level["step"])
            if level["name"] is not None and len(numbers) == rows:
                index.append(Field(str(level["name"]), from_numpy(np.array(numbers))))
        elif level in by_name:
            name = str(descriptions.get(level, {}).get("name") or level)
            index.append(replace(by_name[level], name="" if _UNNAMED_INDEX.fullmatch(name) else name))
    columns = [field for field in fields if field.name not in levels]
    if len(pandas.get("column_indexes", [])) > 1 and all(field.name.startswith("(") for field in columns):
        tuples = [map(str, ast.literal_eval(field.name)) for field in columns]  # as in "('size', 'width')"
        names = names_from_levels([list(level) for level in zip(*tuples, strict=True)])
        columns = [replace(field, name=name) for field, name in zip(columns, names, strict=True)]
    return index + columns
