"""Which rows of the arrays `select_model` uses, and how they depend on each other."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats, Ints
from engine.errors import Caution, InputError, Parameter
from engine.files import Column
from engine.files.strings import as_strings
from engine.phrases import counted
from engine.selection.arguments import checked_row_values
from engine.selection.structure import GroupedRows, RowStructure, TimeOrderedRows
from engine.tables.dataset import carried_note, is_cheap_to_drop
from engine.tables.dependence import group_labels, time_and_group_error, with_repeats
from engine.tables.times import carried_forward, time_ranks

# What numpy, pandas and polars print for a missing value.
_GAPS = ("", "nan", "None", "<NA>", "NaT")


@dataclass(frozen=True, kw_only=True)
class UsableRows:
    """The rows to split, fit and test."""

    X: Floats  # all the rows, with any gaps of a time series carried forward
    rows: Ints  # their indices in X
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
    """Drop or keep the rows with a gap, find the rows' structure, and draw the sample, as for a file."""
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
    if values.dtype.kind in "biuf":
        return group_labels(values, np.isnan(values))
    words = values.astype(str)
    return group_labels(words, np.isin(words, _GAPS))


def _times(values: NDArray[Any]) -> NDArray[Any]:
    """Return values that sort by time. Text, dates and periods are read as they would be in a file."""
    is_sortable = values.dtype.kind in "biufMm"
    is_gap = np.isnan(values) if is_sortable else np.isin(values.astype(str), _GAPS)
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
