"""Convert typed columns, from Parquet, JSON or a data frame in memory, to a Table.

Unlike the columns of a CSV file, these declare their types. Text stays text, even "NA", and dates stay dates.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa

from engine.errors import Caution, InputError
from engine.files.arrow import Cells, from_numpy, text_array, to_floats, to_numpy
from engine.files.cells.grid import CellGrid
from engine.files.cells.header import names_from_levels
from engine.files.column_types import DecimalHint, infer_column, numeric_column
from engine.files.rows import NO_SEPARATOR
from engine.files.table import Column, Table, positional_name
from engine.phrases import column_title, counted, listed

_MOST_CODES = 20  # distinct numerals that still pass for categories, where numbers may be quoted
_PERIOD_UNITS = {"Y": "Y", "A": "Y", "M": "M", "D": "D", "h": "h", "H": "h", "min": "m", "T": "m", "S": "s"}
TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


@dataclass(frozen=True, eq=False)
class Field:
    """Hold one column as an Arrow array, with what its source declares about it."""

    name: str  # blank for an index that has none
    values: pa.Array  # of numbers, text, booleans, dates or times
    is_category: bool = False
    is_mixed: bool = False  # the text of values of several types
    note: str = ""  # on how its type was inferred


@dataclass(frozen=True, eq=False)
class Frame:
    """Hold the typed columns of a file or data frame. All have the same length."""

    file_name: str
    fields: list[Field]
    notes: tuple[str, ...] = ()
    quotes_numbers: bool = False  # whether the format's writers often save numbers as text, as in JSON

    def __post_init__(self) -> None:
        if not self.fields:
            raise InputError(f"{self.file_name} has no columns. Check that it was saved with its data.")
        if not len(self.fields[0].values):
            raise InputError(f"{self.file_name} has no rows of data. Check that it was saved whole.")

    def to_table(self) -> Table:
        """Return the columns as a Table, each with the kind that its type declares."""
        has_numbers = any(_is_number(field.values.type) for field in self.fields)
        columns = []
        notes = list(self.notes)
        for position, field in enumerate(self.fields, 1):
            name = " ".join(field.name.split())
            column = self._column(field, name or positional_name(position), position, has_numbers)
            if name or column.kind != "empty":
                columns.append(replace(column, named=bool(name)))
            if field.note:
                notes.append(field.note)
        if not columns:
            raise InputError(f"{self.file_name} has no rows of data. Check the file.")
        return Table(tuple(columns), notes=tuple(notes))

    def to_grid(self) -> CellGrid:
        """Return all the values as a grid of text, with the column names as its first row.

        The graph readers take this form, since a vertex's label is text even if it looks like a number.
        """
        columns = [
            Cells.joined([Cells.of([field.name.strip()]), _as_cells(field.values)]) for field in self.fields
        ]
        height = len(columns[0])
        widths = np.full(height, len(columns))
        return CellGrid(
            self.file_name, columns, np.arange(height), widths, NO_SEPARATOR, self.notes, header_declared=True
        )

    def _column(self, field: Field, name: str, position: int, has_numbers: bool) -> Column:
        """Convert a Field to the Column at `position`, from 1, with this `name`.

        Text that holds numerals becomes numbers, unless they are codes. `has_numbers` says whether any field
        of the frame has a numeric type.
        """
        values = field.values
        # With two values, numbers give the same fit as an indicator, and can be the target as they are.
        is_category = field.is_category and len(values.drop_null().unique()) > 2
        if pa.types.is_duration(values.type):
            seconds = to_floats(values.view(pa.int64())) / TICKS_PER_SECOND[values.type.unit]
            note = f"{column_title(name)} holds durations, which were read as seconds."
            return Column(name, position, "numbers", numbers=seconds, notes=(note,))
        if _is_number(values.type) and not is_category:
            if not pa.types.is_integer(values.type) and values.type != pa.float64():
                values = values.cast(pa.string())  # so that a float32's 0.1 is 0.1, as in a CSV
            column = numeric_column(to_floats(values), name, position)
            if not column.missing().all():
                return column
            values = pa.nulls(len(values))
        cells = _as_cells(values)
        if not cells.filled().any():
            return Column(name, position, "empty", words=cells.to_strings())
        if pa.types.is_temporal(values.type):
            return Column(name, position, "dates", words=cells.to_strings())

        lines = np.arange(1, len(cells) + 1)
        hint = DecimalHint(".", proven=False)
        column = infer_column(cells, name, position=position, lines=lines, hint=hint, is_text=True)
        if column.numbers is None or field.is_mixed:
            return column
        if is_category or self._holds_codes(cells, has_numbers):
            return Column(name, position, "text", words=cells.to_strings())
        if column.kind == "mixed":
            return column
        note = f"{column_title(name)} is stored as text, but was read as numbers."
        return replace(column, notes=(*column.notes, note))

    def _holds_codes(self, cells: Cells, has_numbers: bool) -> bool:
        """Return whether a text column's digits are codes, such as 02139, and not numbers in quotes.

        They are codes if one has a leading zero, or if other columns have a numeric type (`has_numbers`). If
        the format `quotes_numbers`, that second rule also needs at most _MOST_CODES distinct values.
        """
        distinct, _ = cells[cells.filled()].encoded()
        sample = distinct.sample()
        if len(sample) <= 2 or not all(map(str.isdecimal, sample)):
            return False
        if any(len(code) > 1 and code.startswith("0") for code in sample):
            return True
        are_few = len(distinct) <= min(_MOST_CODES, len(cells) / 2)
        return has_numbers and (are_few or not self.quotes_numbers)


def is_simple(data_type: pa.DataType) -> bool:
    """Return whether a column of this type holds single values, and not lists, records or bytes."""
    if isinstance(data_type, pa.BaseExtensionType):
        return is_simple(data_type.storage_type)
    if pa.types.is_dictionary(data_type):
        return is_simple(data_type.value_type)
    return not pa.types.is_nested(data_type) and "binary" not in str(data_type)


def notes_on_left_out(names: Sequence[str]) -> tuple[str, ...]:
    """Return a warning that the columns with these `names` hold lists, records or bytes; () for no names."""
    note = Caution(f"Left out {counted(len(names), 'column')} of lists, records or bytes: {listed(names)}.")
    return (note,) if names else ()


def typed_field(
    name: str, values: pa.Array | pa.ChunkedArray, *, is_category: bool, pandas_type: str = ""
) -> Field:
    """Return an Arrow column as a Field, with its chunks joined and its dictionary encoding undone.

    `is_category` says that the source declares it categorical. `pandas_type`, such as period[M], tells what
    its integers mean.
    """
    if isinstance(values, pa.ChunkedArray):
        values = values.combine_chunks()
    if pa.types.is_dictionary(values.type):
        words = values.dictionary
        values = (words.cast(pa.string()) if words.type == pa.string_view() else words).take(values.indices)
    if isinstance(values.type, pa.BaseExtensionType):
        values = values.storage
    if values.type == pa.string_view():
        values = values.cast(pa.string())
    if (period := re.match(r"period\[\d*([A-Za-z]+)", pandas_type)) and pa.types.is_integer(values.type):
        values = _period_starts(values, period[1])
    return Field(name, values, is_category=is_category)


def frame_in_memory(data: Any, name: str) -> Frame:
    """Convert a pandas DataFrame, or any frame with Arrow's stream interface, such as polars', to a Frame."""
    if hasattr(data, "iloc") and hasattr(data, "columns"):
        columns = _pandas_columns(data)
    elif hasattr(data, "__arrow_c_stream__") and hasattr(data, "columns"):
        try:
            table = pa.RecordBatchReader.from_stream(data).read_all()
        except pa.ArrowInvalid:
            raise InputError(
                f"A column of {name} has a type that Arrow lacks, such as Int128. Cast it to Float64."
            ) from None
        columns = [(each, values, "") for each, values in zip(table.column_names, table.columns, strict=True)]
    else:
        raise InputError(f"{name} is a {type(data).__name__}, and not a data frame of pandas or polars.")
    fields = [
        replace(
            typed_field(each, values, is_category=pa.types.is_dictionary(values.type), pandas_type=kind),
            is_mixed=kind == "mixed",
        )
        for each, values, kind in columns
        if is_simple(values.type)
    ]
    left_out = [each for each, values, _ in columns if not is_simple(values.type)]
    return Frame(name, fields, notes_on_left_out(left_out))


def _pandas_columns(data: Any) -> list[tuple[str, pa.Array, str]]:
    """Return the name, the Arrow values and the pandas type of each column of a pandas DataFrame.

    The levels of the index come first, except for an unnamed level of whole numbers.
    """
    levels = [data.index.get_level_values(level) for level in range(data.index.nlevels)]
    named = [
        ("" if level.name is None else str(level.name), level)
        for level in levels
        if level.name is not None or level.dtype.kind not in "iu"
    ]
    names = names_from_levels(
        [list(map(str, data.columns.get_level_values(level))) for level in range(data.columns.nlevels)]
    )
    named += [(name, data.iloc[:, index]) for index, name in enumerate(names)]
    return [(name, *_pandas_values(series)) for name, series in named]


def _pandas_values(series: Any) -> tuple[pa.Array, str]:
    """Return a Series or Index as an Arrow array, and the name of its pandas type.

    Values that Arrow cannot hold in one type are converted to text, and the name is then "mixed".
    """
    categories = getattr(series.dtype, "categories", None)
    kind = str(series.dtype if categories is None else categories.dtype)
    if not kind.startswith("interval"):  # the bins of `pandas.cut` are known by their text
        try:
            return pa.array(series, from_pandas=True), kind
        except (pa.ArrowException, OverflowError, TypeError):
            pass
    return text_array(
        ["" if gap else str(value) for value, gap in zip(series, series.isna(), strict=True)]
    ), "mixed"


def _is_number(data_type: pa.DataType) -> bool:
    return bool(
        pa.types.is_integer(data_type) or pa.types.is_floating(data_type) or pa.types.is_decimal(data_type)
    )


def _as_cells(values: pa.Array) -> Cells:
    """Return the values as text. Timestamps omit the time of day, or its fraction, if that is always zero."""
    if not pa.types.is_timestamp(values.type):
        return Cells.from_values(values)
    is_valid = to_numpy(values.is_valid(), np.bool_)
    ticks = np.where(is_valid, to_numpy(values, np.int64), 0)  # in UTC, if the type has a time zone
    per_second = TICKS_PER_SECOND[values.type.unit]
    if (ticks % per_second).any():
        return Cells.from_values(from_numpy(ticks, is_valid).view(pa.timestamp(values.type.unit)))
    instants = from_numpy(ticks // per_second, is_valid).view(pa.timestamp("s"))
    has_times = (ticks % (86_400 * per_second)).any()
    return Cells.from_values(instants if has_times else instants.cast(pa.date32(), safe=False))


def _period_starts(ordinals: pa.Array, frequency: str) -> pa.Array:
    """Return the instant at which each of pandas' periods starts.

    `ordinals` count the periods since 1970, and `frequency` is pandas' code for their length, such as "M" or
    "Q".
    """
    is_valid = to_numpy(ordinals.is_valid(), np.bool_)
    counts = np.where(is_valid, to_numpy(ordinals, np.int64), 0)
    if frequency == "Q":  # of the calendar; a fiscal quarter keeps its place in the order
        starts = (3 * counts).astype("M8[M]")
    elif frequency == "W":
        starts = (7 * counts - 10).astype("M8[D]")
    elif frequency == "B":
        starts = np.busday_offset(np.datetime64("1970-01-01"), counts)
    else:
        starts = counts.astype(f"M8[{_PERIOD_UNITS.get(frequency, frequency)}]")
    return from_numpy(starts.astype("M8[us]").view(np.int64), is_valid).view(pa.timestamp("us"))
