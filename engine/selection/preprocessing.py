"""Turn the caller's arrays or DataFrame into rows to fit, by the `fit` lab's rules for a file."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import checks
from engine.arrays import Floats, Ints
from engine.errors import Caution, InputError, Parameter
from engine.files import Column, Table, table_from_frame
from engine.files.names import column_keys
from engine.files.strings import as_strings
from engine.labels import are_positions, column_names, has_index, is_frame, rows_like, with_index_as_columns
from engine.limits import Limits
from engine.phrases import counted
from engine.selection import arguments
from engine.selection.arguments import checked_row_values
from engine.selection.resampling import GroupedRows, RowStructure, TimeOrderedRows
from engine.tables import Dataset, encode, prepare
from engine.tables.dataset import carried_note, is_cheap_to_drop
from engine.tables.dependence import group_labels, time_and_group_error, with_repeats
from engine.tables.roles import find_columns
from engine.tables.times import carried_forward, time_ranks

# numpy, pandas and polars print a missing value as one of these.
_MISSING_TEXTS = ("", "nan", "None", "<NA>", "NaT")


@dataclass(frozen=True, kw_only=True)
class UsableRows:
    """Hold the rows that remain after dropping and sampling, and how they depend on each other."""

    X: Floats  # all the rows, with any gaps of a time series carried forward
    rows: Ints  # the indices in X of the usable rows
    structure: RowStructure
    fills_gaps: bool
    notes: tuple[str, ...]


def usable_rows(
    X: Floats,
    Y: Floats,
    *,
    missing: str,
    time: object,
    group: object,
    finds_repeats: bool,
    sample: int | None,
    seed: int,
) -> UsableRows:
    """Handle missing values, find groups or a time order among the rows, and draw the sample.

    The keywords are those of `select_model`. With `finds_repeats`, identical rows are put in one group.
    """
    if len(X) < 2:
        raise InputError("X has 1 row, and cross-validation needs 2. Give more.", "X")
    if time is not None and group is not None:
        raise time_and_group_error()
    times = None if time is None else _times(checked_row_values(time, "time", len(X)))
    rows = np.arange(len(X))
    notes: list[str] = []
    fills_gaps = missing == "mean"
    if missing == "auto" and np.isnan(X).any():
        has_gap = np.isnan(X).any(axis=1)
        incomplete = int(has_gap.sum())
        fills_gaps = not is_cheap_to_drop(incomplete, len(X))
        if fills_gaps:
            X, carried = (X, 0) if times is None else carried_forward(X, times)
            notes += carried_note(carried)
            if left := int(np.isnan(X).any(axis=1).sum()):
                notes.append(
                    f"Filled the gaps in {left:,} of {counted(len(X), 'row')} with the training mean."
                )
        else:
            rows = rows[~has_gap]
            share = f"{incomplete:,} of {counted(len(X), 'row')}"
            notes.append(Caution(f"Dropped {share} for NaN. ", Parameter("missing", "mean"), " fills them."))

    structure = RowStructure(len(rows))
    if times is not None:
        structure = TimeOrderedRows.of(times[rows])
    else:
        groups = None if group is None else _groups(checked_row_values(group, "group", len(X))[rows])
        if finds_repeats:
            groups, repeat_notes = with_repeats(groups, lambda: (column[rows] for column in (*Y.T, *X.T)))
            notes += repeat_notes
        structure = structure if groups is None else GroupedRows.of(groups)

    if sample is not None and sample < len(rows):
        drawn = np.sort(np.random.default_rng(seed).choice(len(rows), sample, replace=False))
        rows, structure = rows[drawn], structure.take(drawn)
    return UsableRows(X=X, rows=rows, structure=structure, fills_gaps=fills_gaps, notes=tuple(notes))


def _groups(values: NDArray[Any]) -> Ints:
    """Return an integer group label for each value of the argument `group`."""
    if values.dtype.kind in "biuf":
        return group_labels(values, np.isnan(values))
    words = values.astype(str)
    return group_labels(words, np.isin(words, _MISSING_TEXTS))


def _times(values: NDArray[Any]) -> NDArray[Any]:
    """Return values that sort by time. Text, dates and periods are read as they would be in a file."""
    is_sortable = values.dtype.kind in "biufMm"
    is_gap = np.isnan(values) if is_sortable else np.isin(values.astype(str), _MISSING_TEXTS)
    if is_gap.any():
        raise InputError(f"time[{is_gap.argmax()}] is missing. Give every row a time, or drop it.", "time")
    if is_sortable or not isinstance(values[0], str):
        try:
            return np.unique(values, return_inverse=True)[1]
        except TypeError:
            raise InputError(
                "time mixes values that cannot be compared. Give numbers or dates.", "time"
            ) from None
    return time_ranks(Column("time", 1, "dates", words=as_strings(values.astype(str).tolist())))


@dataclass(frozen=True, eq=False)
class FrameData:
    """Hold a DataFrame's rows as numbers, and encode new rows in the same way."""

    dataset: Dataset
    columns: tuple[str, ...]  # of X, in its order
    flat_target: bool  # whether y was one column, given as (rows,) or by name
    refuses_gaps: bool
    limits: Limits

    def feature_names(self, renamed: object) -> tuple[str, ...]:
        """Return the encoded features' names. `renamed` gives new names for X's columns, or is None."""
        if renamed is None:
            return self.dataset.features
        names = arguments.checked_names(renamed, "feature_names", letter="x", count=len(self.columns))
        new_name = dict(zip(self.columns, names, strict=True))
        codings = (
            replace(each, column=new_name.get(each.column, each.column)) for each in self.dataset.codings
        )
        return tuple(name for coding in codings for name in coding.names)

    def new_rows(self, X: object) -> Floats:
        """Return the rows of X encoded as the training rows were: (m, features).

        A missing value or an unseen category becomes NaN with a warning, or raises InputError if
        `refuses_gaps`.
        """
        try:
            coded, _, notes = encode(self.dataset, self._table(X), missing="mean")
        except InputError as error:
            raise InputError(error.message, "X") from None
        has_gaps = bool(np.isnan(coded).any())
        if has_gaps and self.refuses_gaps:
            row, feature = np.argwhere(np.isnan(coded))[0]
            cause = f"Row {row + 1} of X has no usable value for {self.dataset.features[feature]}."
            raise InputError(f"{cause} Drop such rows, or select the model with missing='mean'.", "X")
        if has_gaps or any(isinstance(note, Caution) for note in notes):
            warnings.warn(" ".join(notes), stacklevel=4)
        return coded

    def _table(self, X: Any) -> Table:
        """Return new rows as a Table. Columns without names are taken to be X's, in their order."""
        names = column_names(X)
        is_unnamed = are_positions(names or ()) or are_positions(self.columns)
        if names is not None and (not is_unnamed or set(self.columns) <= set(names)):
            return table_from_frame(with_index_as_columns(X)[0], "X", self.limits)
        if names is not None and len(names) == len(self.columns):
            columns = table_from_frame(with_index_as_columns(X)[0], "X", self.limits).columns[: len(names)]
            renamed = (
                replace(old, name=new, named=True) for old, new in zip(columns, self.columns, strict=True)
            )
            return Table(tuple(renamed))
        rows = checks.new_rows(X, len(self.columns), gaps=True)
        return Table(
            tuple(Column(name, j + 1, "numbers", numbers=rows[:, j]) for j, name in enumerate(self.columns))
        )


def prepare_frame(
    X: Any,
    y: Any,
    roles: Mapping[str, Any],
    *,
    split: str,
    sample: int | None,
    seed: int,
    missing: str,
    limits: Limits,
) -> FrameData:
    """Join X, y and the other columns into one table, and prepare that as a file would be.

    `roles` holds the arguments `train`, `time`, `group`, `features` and `drop`. Each of the first three,
    like y, is either a column's name or an array with an entry for each row. The keywords are those of
    `select_model`.
    """
    frame, index_names = with_index_as_columns(X)
    joined = _JoinedTable(X, table_from_frame(frame, "X", limits), limits)
    own_names = tuple(column.name for column in joined.table.columns if column.name not in index_names)
    is_named = _are_names(y, joined.table)
    targets = joined.names(y, "y") if is_named else joined.add(y, "y")
    train, time, group = (joined.column_name(roles[name], name) for name in ("train", "time", "group"))
    features = joined.names(roles["features"], "features")
    # The index and the arrays beside X may order or group the rows, but were not offered as features.
    unoffered = [column.name for column in joined.table.columns if column.name not in own_names]
    drop = [name for name in unoffered if name not in (*targets, train, *features)]
    dataset = prepare(
        joined.table,
        targets=targets,
        features=features,
        drop=[*drop, *joined.names(roles["drop"], "drop")],
        split_column=train,
        time=time,
        group=group,
        split=split,
        sample=sample,
        seed=seed,
        missing=missing,
        limits=limits,
    )
    return FrameData(
        dataset,
        columns=tuple(name for name in own_names if name not in targets),
        flat_target=isinstance(y, str) if is_named else np.ndim(y) == 1,
        refuses_gaps=missing == "drop",
        limits=limits,
    )


def _are_names(y: object, table: Table) -> bool:
    """Return whether y names columns. A list of text with an entry for each row holds values instead."""
    is_list = (
        isinstance(y, list | tuple) and 0 < len(y) != len(table) and all(isinstance(each, str) for each in y)
    )
    return isinstance(y, str) or is_list


class _JoinedTable:
    """Hold the table of X, and add to it the arguments that have a value for each row, such as y."""

    def __init__(self, X: Any, table: Table, limits: Limits) -> None:
        self._X = X
        self._limits = limits
        self.table = table

    def names(self, keys: Any, argument: str) -> list[str]:
        """Return the names of the columns that `keys` picks by name or position. Errors name `argument`."""
        return [column.name for column in find_columns(self.table, column_keys(keys, argument), argument)]

    def column_name(self, value: Any, argument: str) -> str | None:
        """Return the name of the one column that `value` names or holds, adding it if needed; None for
        None.
        """
        if value is None:
            return None
        if isinstance(value, str):
            return self.names(value, argument)[0]
        arguments.checked_row_values(rows_like(value, argument, self._X), argument, len(self.table))
        return self.add(value, argument)[0]

    def add(self, value: Any, argument: str) -> list[str]:
        """Add an argument's columns, unless the table holds them already, and return their names."""
        names = []
        for column in table_from_frame(self._as_frame(value, argument), argument, self._limits).columns:
            known = {each.name: each for each in self.table.columns}
            name = column.name
            if name not in known or not _are_equal(column, known[name]):
                while name in known:
                    name = f"{name} ({argument})"
                position = self.table.columns[-1].position + 1
                added = replace(column, name=name, position=position, named=True)
                self.table = replace(self.table, columns=(*self.table.columns, added))
            names.append(name)
        return names

    def _as_frame(self, value: Any, argument: str) -> Any:
        """Return an argument as a DataFrame with the rows of X, and a name for each column."""
        value = rows_like(value, argument, self._X)
        is_series = hasattr(type(value), "to_frame")
        if not (is_series or is_frame(value)):
            value = _array(value, argument)
        rows = len(self.table)
        if len(value.shape) not in (1, 2) or value.shape[0] != rows or 0 in value.shape:
            shapes = f"({rows},) or ({rows}, targets)"
            raise InputError(f"{argument} must have shape {shapes} to match X, not {value.shape}.", argument)
        if has_index(value):
            value = value.reset_index(drop=True)
        if is_frame(value):
            return value
        if is_series:
            return value.to_frame(name=argument if value.name in (None, "") else str(value.name))
        columns = value.reshape(rows, -1).T
        names = arguments.checked_names(None, argument, letter=argument, count=len(columns))
        as_lists = not has_index(self._X) and value.dtype == object  # polars types only Python's own values
        return type(self._X)(
            {name: list(cells) if as_lists else cells for name, cells in zip(names, columns, strict=True)}
        )


def _array(value: object, argument: str) -> Any:
    """Return `value` as an array. Raise InputError, naming `argument`, if it is masked or ragged."""
    if np.ma.is_masked(value):
        raise InputError(f"{argument} has masked entries. Drop or fill them first.", argument)
    try:
        return np.asarray(value)
    except ValueError:
        raise InputError(f"{argument} must have rows of equal length.", argument) from None


def _are_equal(first: Column, second: Column) -> bool:
    if first.numbers is not None and second.numbers is not None:
        return np.array_equal(first.numbers, second.numbers, equal_nan=True)
    return np.array_equal(first.text(), second.text())
