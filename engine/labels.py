"""Match the rows and columns of pandas and polars objects by label, without importing either library."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from engine.errors import InputError
from engine.phrases import counted, listed, quoted


def is_frame(value: object) -> bool:
    """Return whether `value` is a DataFrame of pandas or polars."""
    return hasattr(type(value), "columns") and hasattr(type(value), "to_numpy")


def has_index(value: object) -> bool:
    """Return whether `value` is a pandas Series or DataFrame, whose rows carry labels."""
    return hasattr(type(value), "reindex") and hasattr(type(value), "iloc")


def column_names(value: Any) -> tuple[str, ...] | None:
    """Return the names of a DataFrame's columns as text, or None for anything else."""
    return tuple(map(str, value.columns)) if is_frame(value) else None


def rows_like(value: Any, name: str, reference: Any, reference_name: str = "X") -> Any:
    """Return `value` with its rows in the order of the pandas index of `reference`.

    If either has no index, `value` is returned unchanged. Raise an InputError if their labels differ; `name`
    and `reference_name` are what its message calls them.
    """
    if not (has_index(value) and has_index(reference)) or value.index.equals(reference.index):
        return value
    own, wanted = value.index, reference.index
    if len(absent := wanted.difference(own, sort=False)):
        cause = f"{name} has no row labelled {quoted(str(absent[0]))}, which {reference_name} has."
    elif len(extra := own.difference(wanted, sort=False)):
        cause = f"{name} has a row labelled {quoted(str(extra[0]))}, which {reference_name} lacks."
    elif not (own.is_unique and wanted.is_unique):
        repeated = (wanted if own.is_unique else own).to_series().loc[lambda labels: labels.duplicated()]
        label = quoted(str(repeated.iloc[0]))
        cause = f"{name} and {reference_name} have different indexes, in which the label {label} is repeated."
    else:
        return value.reindex(wanted)
    remedy = f"Give both the same index, or pass {name}.to_numpy() to match the rows by position."
    raise InputError(f"{cause} {remedy}", name)


def columns_like(value: Any, name: str, names: Sequence[str] | None) -> Any:
    """Return the columns of the DataFrame `value` that have these `names`, in that order.

    `value` is returned unchanged if either side has no names to match. `name` is what an error calls it.
    """
    own = column_names(value)
    if own is None or names is None or (positions := _positions(own, names, name)) is None:
        return value
    return value.iloc[:, positions] if has_index(value) else value[:, positions]


def entries_like(value: Any, name: str, names: Sequence[str] | None) -> Any:
    """Return the Series `value` with its entries in the order of the column `names`.

    Anything but a Series with an entry for each name is returned unchanged.
    """
    if not has_index(value) or names is None or len(value) != len(names):
        return value
    positions = _positions(tuple(map(str, value.index)), names, name)
    return value if positions is None else value.iloc[positions]


def with_index_as_columns(frame: Any) -> tuple[Any, list[str]]:
    """Return a copy of the DataFrame with its index levels as last columns, and the names of those columns.

    An unnamed level of whole numbers only numbers the rows, and is left out.
    """
    if not has_index(frame):
        return frame, []
    levels = {}
    for position, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(position)
        is_dated = level.inferred_type in ("datetime64", "datetime", "date", "period")
        title = str(name) if name is not None else "date" if is_dated else "row names"
        if (name is not None or level.dtype.kind not in "iu") and title not in map(str, frame.columns):
            levels[title] = level
    frame = frame.reset_index(drop=True)
    for title, level in levels.items():
        frame.insert(frame.shape[1], title, level)
    return frame, list(levels)


def are_positions(names: Sequence[str]) -> bool:
    """Return whether the names are "0", "1", "2" and so on, which are pandas' default labels."""
    return all(name == str(position) for position, name in enumerate(names))


def _positions(own: Sequence[str], wanted: Sequence[str], name: str) -> list[int] | None:
    """Return the position in `own` of each `wanted` label, or None if the columns can stay as they are.

    They can if the labels are the same, or if one side has only pandas' default numbers. A missing or
    repeated label raises an InputError about the argument `name`.
    """
    if tuple(own) == tuple(wanted):
        return None
    position_of = {label: position for position, label in enumerate(own)}
    if absent := [label for label in wanted if label not in position_of]:
        if are_positions(own) or are_positions(wanted):
            return None
        cause = f"{name} lacks {counted(len(absent), 'column')} of the model: {listed(absent)}."
    elif repeated := [label for label, count in Counter([*own, *wanted]).items() if count > 2]:
        cause = f"{name} cannot be matched by name, since several columns are called {quoted(repeated[0])}."
    else:
        return [position_of[label] for label in wanted]
    raise InputError(f"{cause} Rename them, or pass {name}.to_numpy() to match by position.", name)
