"""A table as the arrays of a regression problem."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import Caution, InputError, Message, Parameter
from engine.limits import Limits, require
from engine.phrases import counted, listed
from engine.tables.names import ColumnKey
from engine.tables.regression.coding import Coding, choose_coding, coded_matrix, training_mask
from engine.tables.regression.diagnostics import diagnose
from engine.tables.regression.roles import Roles, assign_roles
from engine.tables.table import Column, Table

_PREVIEW_ROWS = 50
_COSTLY_SHARE = 0.1  # of the rows; past it, dropping those with a gap deserves a way out


@dataclass(frozen=True, eq=False)
class Dataset:
    """The usable rows of a table as numbers, and how the file's columns became them."""

    X: Floats  # (rows, features); NaN in a gap, if those are kept
    Y: Floats  # (rows, targets)
    features: tuple[str, ...]
    targets: tuple[str, ...]
    rows: Ints  # each row's number among the file's rows of data, from 1
    train: Bools | None  # from the split column
    notes: tuple[str, ...]
    roles: Mapping[str, str]  # every column of the file → a few words
    preview: Mapping[str, list[float | str | None]]  # every column of the file → its first cells
    codings: tuple[Coding, ...]  # how the file's columns became X


def prepare(
    table: Table,
    *,
    targets: Sequence[ColumnKey] = (),
    features: Sequence[ColumnKey] = (),
    drop: Sequence[ColumnKey] = (),
    split_column: ColumnKey | None = None,
    sample: int | None = None,
    seed: int = 0,
    keep_gaps: bool = False,
    limits: Limits,
) -> Dataset:
    """Return the Dataset of `table`: choose and code the columns, and keep the complete rows.

    A column is a name or a position from 1. `sample` keeps that many of the rows, drawn with `seed`.
    With `keep_gaps`, a row that lacks only features is kept, for the fit to fill from its training rows.
    """
    roles = assign_roles(table, targets=targets, features=features, drop=drop, split_column=split_column)
    rows, row_notes = _choose_rows(roles, sample, seed, keep_gaps=keep_gaps)
    _, Y, target_notes = _code_columns(roles.targets, rows, "target", limits)
    feature_codings, X, feature_notes = _code_columns(roles.features, rows, "features", limits)
    train = None if roles.split is None else training_mask(roles.split, rows)
    feature_names = tuple(name for coding in feature_codings for name in coding.names)
    target_names = tuple(column.name for column in roles.targets)
    diagnostics = diagnose(X, Y, features=feature_names, targets=target_names, row_numbers=rows + 1)
    return Dataset(
        X=X,
        Y=Y,
        features=feature_names,
        targets=target_names,
        rows=rows + 1,
        train=train,
        notes=(*table.notes, *roles.notes, *row_notes, *target_notes, *feature_notes, *diagnostics),
        roles=_describe_roles(table, roles, feature_codings),
        preview={column.name: _first_cells(column) for column in table.columns},
        codings=feature_codings,
    )


def complete_rows(missing: Mapping[str, Bools]) -> tuple[Ints, list[str]]:
    """Return the indices of the rows that no named column is `missing` in, and a note if any row is lost."""
    incomplete = np.logical_or.reduce(list(missing.values()))
    rows = np.flatnonzero(~incomplete)
    if not incomplete.any():
        return rows, []
    share = f"{int(incomplete.sum()):,} of {counted(len(incomplete), 'row')}"
    return rows, [Caution(f"Dropped {share} for a missing value: {_gaps_by_column(missing)}.")]


def filled_note(missing: Mapping[str, Bools]) -> list[str]:
    """Return a note on the cells that are `missing` in the named features and will be filled, if any are."""
    cells = sum(int(gaps.sum()) for gaps in missing.values())
    if not cells:
        return []
    return [f"Filled {counted(cells, 'gap')} with the mean of the training rows: {_gaps_by_column(missing)}."]


def _gaps_by_column(missing: Mapping[str, Bools]) -> str:
    """Return how many gaps each column has, the worst first."""
    counts = {name: int(gaps.sum()) for name, gaps in missing.items() if gaps.any()}
    worst_first = sorted(counts, key=lambda name: -counts[name])
    return listed([f"{counts[name]:,} in {name}" for name in worst_first], most=4)


def _choose_rows(roles: Roles, sample: int | None, seed: int, *, keep_gaps: bool) -> tuple[Ints, list[str]]:
    """Return the indices of the usable rows, or of a sample of them, and notes on the rest."""
    essential = [*roles.targets] if roles.split is None else [*roles.targets, roles.split]
    essential_gaps = {column.name: column.missing() for column in essential}
    feature_gaps = {column.name: column.missing() for column in roles.features}
    total = len(essential[0])
    fillable_rows, notes = complete_rows(essential_gaps)
    rows = fillable_rows
    if not keep_gaps:
        rows, notes = complete_rows(essential_gaps | feature_gaps)
    if len(rows) < min(len(fillable_rows), (1 - _COSTLY_SHARE) * total):
        saved = counted(len(fillable_rows) - len(rows), "row")
        remedy = Message(
            Parameter("missing", "mean"), f" keeps {saved} more; or leave out such columns with "
        )
        notes = [Caution(*notes, " ", remedy, Parameter("drop"), ".")]
    if len(rows) < 2:
        shortage = f"{counted(len(rows), 'row')} of {total:,} can be used, and a fit needs at least 2. "
        raise InputError(Message(shortage, *notes or ["Add more."]), "drop", "missing")
    if sample is not None and sample < 2:
        raise InputError(f"A sample of {sample} is too small to fit. Ask for at least 2 rows.", "sample")
    if sample is not None and sample < len(rows):
        notes.append(f"Used a random sample of {sample:,} of the {len(rows):,} rows (seed {seed}).")
        rows = np.sort(np.random.default_rng(seed).choice(rows, sample, replace=False))
    return rows, notes + filled_note({name: gaps[rows] for name, gaps in feature_gaps.items()})


def _code_columns(
    columns: list[Column], rows: Ints, field: str, limits: Limits
) -> tuple[tuple[Coding, ...], Floats, list[str]]:
    """Return the columns' codings, the matrix that these give for those rows, and notes."""
    codings = []
    notes = []
    for column in columns:
        coding, coding_notes = choose_coding(column, rows, field)
        codings.append(coding)
        notes += coding_notes
    width = sum(len(coding.names) for coding in codings)
    if not width:
        advice = Message("Name others with ", Parameter("features"), ".")
        raise InputError(Message("No feature varies among the rows that are used. ", advice), field)
    fewer_columns = Message("Leave some out with ", Parameter("drop"), ".")
    require(width, limits.columns, "columns after coding", fewer_columns, field)
    fewer_rows = Message("Use fewer columns, or try ", Parameter("sample", limits.cells // width), ".")
    require(width * len(rows), limits.cells, "cells after coding", fewer_rows, "sample")
    return tuple(codings), coded_matrix(codings, columns, rows, field), notes


def _describe_roles(table: Table, roles: Roles, feature_codings: tuple[Coding, ...]) -> dict[str, str]:
    """Return a few words on the role of each column, in the file's order."""
    described = {name: f"left out: {reason}" for name, reason in roles.unused.items()}
    for coding in feature_codings:
        if coding.levels is None:
            described[coding.column] = "feature"
        elif coding.names:
            described[coding.column] = f"feature, as {counted(len(coding.names), 'indicator')}"
        else:
            described[coding.column] = "left out: one value throughout"
    described |= {column.name: "target" for column in roles.targets}
    if roles.split is not None:
        described[roles.split.name] = "marks the training rows"
    return {column.name: described[column.name] for column in table.columns}


def _first_cells(column: Column) -> list[float | str | None]:
    if column.words is not None:
        return [word or None for word in column.words[:_PREVIEW_ROWS].tolist()]
    numbers = np.asarray(column.numbers)[:_PREVIEW_ROWS]
    return [None if np.isnan(value) else value for value in numbers.tolist()]
