"""Encode new rows for prediction in the same way as the training data."""

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import Caution, InputError, Message
from engine.files import Column, Table, positional_name
from engine.files.names import squeezed
from engine.phrases import column_title, counted, listed, quoted
from engine.tables.coding import Coding, coded_matrix
from engine.tables.dataset import Dataset, complete_rows, filled_note, is_cheap_to_drop
from engine.tables.diagnostics import with_gaps_for
from engine.tables.roles import find_columns

_FIELD = "predict"  # the parameter that errors are attributed to


def encode(dataset: Dataset, table: Table, *, missing: str = "auto") -> tuple[Floats, Ints, tuple[str, ...]]:
    """Encode the new rows in `table` in the same way as the features of the training `dataset`.

    Return the feature matrix, the numbers from 1 of the rows that are in it, and notes on what was dropped or
    taken as missing. A missing value is NaN. Its row is dropped with `missing="drop"`, and also with "auto"
    if at most a tenth of the rows are incomplete and the training data is complete.
    """
    codings, columns = [], []
    gaps = {}
    notes = list(table.notes)
    for coding, column in zip(dataset.codings, _matching_columns(dataset, table), strict=True):
        if coding.names:
            column = with_gaps_for(dataset.missing_codes.get(coding.column), column)
            codings.append(coding)
            columns.append(column)
            gaps[coding.column], column_notes = _unusable_cells(coding, column)
            notes += column_notes
    rows, row_notes = complete_rows(gaps)
    count = len(columns[0])
    is_cheap = is_cheap_to_drop(count - len(rows), count) and not np.isnan(dataset.X).any()
    if missing == "mean" or (missing == "auto" and not is_cheap):
        rows, row_notes = np.arange(count), filled_note(gaps, missing)
    notes += row_notes
    if not len(rows):
        message = Message("None of the new rows is complete.", *(Message(" ", note) for note in notes[-2:]))
        raise InputError(message, _FIELD)
    return np.ascontiguousarray(coded_matrix(codings, columns, rows, _FIELD)), rows + 1, tuple(notes)


def _unusable_cells(coding: Coding, column: Column) -> tuple[Bools, list[str]]:
    """Return a mask of the cells that are missing or hold an unknown category, and notes for the user.

    The notes count the unknown categories' cells, or are a numeric column's own from reading. Raise an
    InputError if `coding` expects numbers and the column does not hold them.
    """
    if coding.levels is None:
        if column.problem:
            raise InputError(f"{column.problem} {column.remedy}.", _FIELD)
        if column.numbers is None:
            raise InputError(f"{column_title(column.name)} of the new rows must hold numbers.", _FIELD)
        return column.missing(), list(column.notes)
    unusable = coding.level_indices(column) < 0
    words = column.text()
    unseen = np.flatnonzero(unusable & (words != ""))
    if not len(unseen):
        return unusable, []
    note = Caution(
        f"{column_title(coding.column)} has {quoted(words[unseen[0]])} in row {unseen[0] + 1}, "
        f"which the model never saw: {counted(len(unseen), 'such cell')} taken as missing."
    )
    return unusable, [note]


def _matching_columns(dataset: Dataset, table: Table) -> list[Column]:
    """Return the column of the new `table` for each feature column of the training file.

    They are matched by name, or by order if either file has no header. Raise an InputError if they do not
    match.
    """
    names = [coding.column for coding in dataset.codings]
    trained_with_names = any(coding.column != positional_name(coding.position) for coding in dataset.codings)
    if trained_with_names and any(column.named for column in table.columns):
        return _match_by_name(names, table)
    return _match_by_order(names, dataset, table)


def _match_by_name(names: list[str], table: Table) -> list[Column]:
    present = {squeezed(name) for column in table.columns for name in (column.name, column.alias)}
    if absent := [name for name in names if squeezed(name) not in present]:
        raise InputError(
            f"The new rows lack {counted(len(absent), 'column')} that the model uses: {listed(absent)}. "
            "Name their columns as in the training file.",
            _FIELD,
        )
    return [find_columns(table, [name], _FIELD)[0] for name in names]


def _match_by_order(names: list[str], dataset: Dataset, table: Table) -> list[Column]:
    """Return the columns of `table` that stand for the training features `names`, going by their order.

    The table may have all the training file's columns, all but the targets, or only the features.
    """
    all_columns = list(dataset.roles)
    without_targets = [name for name in all_columns if name not in dataset.targets]
    only_features = [name for name in all_columns if name in names]
    for order in (all_columns, without_targets, only_features):
        if len(order) == len(table.columns):
            return [table.columns[order.index(name)] for name in names]
    raise InputError(
        f"The new rows have {counted(len(table.columns), 'column')}, which cannot be matched by name. Give "
        f"the {counted(len(names), 'feature')} in the training file's order, or all its {len(all_columns)}.",
        _FIELD,
    )
