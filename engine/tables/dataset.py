"""Turn a Table into the arrays of a regression problem: choose its rows and columns, and encode them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import Caution, InputError, Message, Parameter
from engine.files import Column, Table
from engine.files.names import ColumnKey
from engine.limits import Limits, require
from engine.phrases import counted, listed
from engine.tables.coding import Coding, choose_coding, coded_matrix, training_mask
from engine.tables.dependence import Dependence, find_dependence
from engine.tables.diagnostics import class_code_notes, diagnose, find_missing_codes, with_gaps_for
from engine.tables.roles import Roles, assign_roles
from engine.tables.times import carried_forward

_PREVIEW_ROWS = 50
_COSTLY_SHARE = 0.1  # of the rows; if more have a gap, the gaps are filled unless that is declined


@dataclass(frozen=True, eq=False)
class Dataset:
    """Hold the usable rows of a table as numbers, and a record of how the file's columns were encoded."""

    X: Floats  # (rows, features); NaN for a missing value whose row was kept
    Y: Floats  # (rows, targets)
    features: tuple[str, ...]
    targets: tuple[str, ...]
    rows: Ints  # each row's number among the file's rows of data, from 1
    train: Bools | None  # from the split column
    has_guessed_roles: bool  # whether identifiers, or the names X and Y, decided any column's role
    dependence: Dependence
    missing_codes: Mapping[str, float]  # a column's name → a number such as −999 that stood for a gap
    class_targets: tuple[str, ...]  # the targets whose numbers seem to stand for classes
    notes: tuple[str, ...]
    roles: Mapping[str, str]  # every column of the file → a description of its role
    preview: Mapping[str, list[float | str | None]]  # every column of the file → its first cells
    codings: tuple[Coding, ...]  # how the file's columns became X


def prepare(
    table: Table,
    *,
    targets: Sequence[ColumnKey] = (),
    features: Sequence[ColumnKey] = (),
    drop: Sequence[ColumnKey] = (),
    split_column: ColumnKey | None = None,
    group: ColumnKey | None = None,
    time: ColumnKey | None = None,
    split: str = "auto",
    sample: int | None = None,
    seed: int = 0,
    missing: str = "auto",
    limits: Limits,
) -> Dataset:
    """Choose and encode the columns of `table`, choose its rows, and find how the rows depend on each other.

    Parameters
    ----------
    table : Table
        The columns as they were read. Below, a column is given by its name or its position from 1.
    targets, features, drop : sequence of columns
        The targets and features are chosen automatically if none are given.
    split_column, group, time : column, optional
        The columns that mark the training rows, that keep rows together, and that order the rows.
    split : str
        With "auto", look for repeated rows, groups and a time series.
    sample, seed : int
        If `sample` is given, keep that many rows, drawn at random with `seed`.
    missing : str
        "drop" drops rows that lack a feature, and "mean" keeps them for the fit to fill. "auto" drops them if
        they are at most a tenth, reads codes such as −999 as missing, and may carry a time series forward.
    limits : Limits
        The largest size of the encoded matrix.
    """
    roles = assign_roles(
        table,
        targets=targets,
        features=features,
        drop=drop,
        split_column=split_column,
        group=group,
        time=time,
    )
    missing_codes = find_missing_codes([*roles.targets, *roles.features]) if missing == "auto" else {}
    as_read, roles = roles, _with_codes_as_gaps(roles, missing_codes)
    rows, row_notes = _usable_rows(roles, missing)
    dependence = find_dependence(table, as_read, rows, search=split == "auto")
    if sample is not None and sample < 2:
        raise InputError(f"A sample of {sample} is too small to fit. Ask for at least 2 rows.", "sample")
    if sample is not None and sample < len(rows):
        row_notes.append(f"Used a random sample of {sample:,} of the {len(rows):,} rows (seed {seed}).")
        drawn = np.sort(np.random.default_rng(seed).choice(len(rows), sample, replace=False))
        rows, dependence = rows[drawn], dependence.take(drawn)
    _, Y, target_notes = _code_columns(roles.targets, rows, "target", limits)
    feature_codings, X, feature_notes = _code_columns(roles.features, rows, "features", limits)
    if missing == "auto" and dependence.times is not None:
        X, carried = carried_forward(X, dependence.times)
        row_notes += carried_note(carried)
    row_notes += filled_note(_gaps_of_codings(X, feature_codings), missing)
    train = None if roles.split is None else training_mask(roles.split, rows)
    feature_names = tuple(name for coding in feature_codings for name in coding.names)
    target_names = tuple(column.name for column in roles.targets)
    diagnostics = diagnose(X, Y, features=feature_names, targets=target_names, row_numbers=rows + 1)
    class_notes = class_code_notes(roles.targets, Y)
    notes = (*table.notes, *roles.notes, *dependence.notes, *row_notes, *target_notes, *feature_notes)
    return Dataset(
        X=np.ascontiguousarray(X),  # the fits select rows, which is quicker in row order
        Y=np.ascontiguousarray(Y),
        features=feature_names,
        targets=target_names,
        rows=rows + 1,
        train=train,
        has_guessed_roles=roles.are_guessed,
        dependence=dependence,
        missing_codes=missing_codes,
        class_targets=tuple(class_notes),
        notes=(*class_notes.values(), *notes, *diagnostics),
        roles=_describe_roles(table, roles, feature_codings, dependence),
        preview={column.name: _first_cells(column) for column in table.columns},
        codings=feature_codings,
    )


def complete_rows(missing: Mapping[str, Bools]) -> tuple[Ints, list[str]]:
    """Return the indices of the rows with no missing value, and a note if any row is dropped.

    `missing` maps each column's name to a mask of its missing values.
    """
    incomplete = np.logical_or.reduce(list(missing.values()))
    rows = np.flatnonzero(~incomplete)
    if not incomplete.any():
        return rows, []
    share = f"{int(incomplete.sum()):,} of {counted(len(incomplete), 'row')}"
    return rows, [Caution(f"Dropped {share} for a missing value: {_gaps_by_column(missing)}.")]


def is_cheap_to_drop(incomplete: int, rows: int) -> bool:
    """Return whether `incomplete` rows out of `rows` are few enough to drop: at most a tenth."""
    return incomplete <= _COSTLY_SHARE * rows


def filled_note(gaps: Mapping[str, Bools], missing: str) -> list[str]:
    """Return a list of one note, that missing values will be filled with the mean; or [] if none is missing.

    `gaps` maps each feature's name to a mask of its missing values. `missing` is the user's option: with
    "auto", the note is a warning that names the alternative.
    """
    cells = sum(int(each.sum()) for each in gaps.values())
    if not cells:
        return []
    fact = f"Filled {counted(cells, 'gap')} with the mean of the training rows: {_gaps_by_column(gaps)}."
    if missing == "auto":
        return [Caution(fact, " ", Parameter("missing", "drop"), " drops those rows instead.")]
    return [fact]


def carried_note(count: int) -> list[str]:
    """Return a note that `count` missing values in a time series took the previous value; [] for 0."""
    fact = f"Filled {counted(count, 'gap')} with the last value before it in time. "
    return [Caution(fact, Parameter("missing", "mean"), " uses the mean instead.")] if count else []


def _gaps_of_codings(X: Floats, codings: Sequence[Coding]) -> dict[str, Bools]:
    """Return a mask of the missing values in the encoded matrix X, for each column of the file by name."""
    blocks = np.split(np.isnan(X), np.cumsum([len(coding.names) for coding in codings])[:-1], axis=1)
    return {
        coding.column: np.asarray(block.any(axis=1)) for coding, block in zip(codings, blocks, strict=True)
    }


def _gaps_by_column(missing: Mapping[str, Bools]) -> str:
    """Return a phrase such as "3 in age and 1 in height", which counts the missing values by column."""
    counts = {name: int(gaps.sum()) for name, gaps in missing.items() if gaps.any()}
    worst_first = sorted(counts, key=lambda name: -counts[name])
    return listed([f"{counts[name]:,} in {name}" for name in worst_first], most=4)


def _with_codes_as_gaps(roles: Roles, codes: Mapping[str, float]) -> Roles:
    """Return a copy of `roles` whose columns have NaN in place of a code such as −999, with a warning.

    `codes` maps a column's name to the number that stands for a missing value in it.
    """
    if not codes:
        return roles

    def cleaned(columns: list[Column]) -> list[Column]:
        return [with_gaps_for(codes.get(column.name), column) for column in columns]

    examples = listed([f"{code:g} in {name}" for name, code in codes.items()], most=4)
    overrides = Message(Parameter("missing", "drop"), " or ", Parameter("missing", "mean"))
    note = Caution(
        f"Took as a missing value, being far from all others: {examples}. ", overrides, " keeps it."
    )
    return replace(
        roles, targets=cleaned(roles.targets), features=cleaned(roles.features), notes=[*roles.notes, note]
    )


def _usable_rows(roles: Roles, missing: str) -> tuple[Ints, list[str]]:
    """Return the indices of the rows to fit on, and a note on any that are dropped.

    A row that lacks a target, or its split or time, is always dropped. A row that lacks a feature is dropped
    if `missing` is "drop", or is "auto" and at most a tenth are lost. Raise an InputError if under two
    remain.
    """
    essential = [column for column in (*roles.targets, roles.split, roles.time) if column is not None]
    essential_gaps = {column.name: column.missing() for column in essential}
    rows, notes = complete_rows(essential_gaps)
    if missing != "mean":
        feature_gaps = {column.name: column.missing() for column in roles.features}
        complete, complete_notes = complete_rows(essential_gaps | feature_gaps)
        lost = len(rows) - len(complete)
        if lost and (missing == "drop" or is_cheap_to_drop(lost, len(rows))):
            remedy = Message(Parameter("missing", "mean"), f" keeps {counted(lost, 'row')} more.")
            rows, notes = complete, [Caution(*complete_notes, " ", remedy)]
    if len(rows) < 2:
        shortage = (
            f"{counted(len(rows), 'row')} of {len(essential[0]):,} can be used, and a fit needs at least 2. "
        )
        raise InputError(Message(shortage, *notes or ["Add more."]), "drop", "missing")
    return rows, notes


def _code_columns(
    columns: list[Column], rows: Ints, field: str, limits: Limits
) -> tuple[tuple[Coding, ...], Floats, list[str]]:
    """Encode the columns' cells at the indices `rows`. Return each column's Coding, the matrix, and notes.

    The notes are those of `choose_coding`. `field` is "target" or "features". Raise an InputError if the
    matrix would have no columns, or pass `limits.columns` or `limits.cells`.
    """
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


def _describe_roles(
    table: Table, roles: Roles, feature_codings: tuple[Coding, ...], dependence: Dependence
) -> dict[str, str]:
    """Return a phrase such as "target" or "left out: dropped" for each column of the file, by name."""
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
    if dependence.groups is not None and dependence.subject:
        described[dependence.subject] = "keeps its rows together"
    elif dependence.subject in described:
        is_feature = described[dependence.subject].startswith("feature")
        described[dependence.subject] = "feature, and orders the rows" if is_feature else "orders the rows"
    return {column.name: described[column.name] for column in table.columns}


def _first_cells(column: Column) -> list[float | str | None]:
    """Return the column's first _PREVIEW_ROWS values, with None for a missing value."""
    if column.words is not None:
        return [word or None for word in column.words[:_PREVIEW_ROWS].tolist()]
    numbers = np.asarray(column.numbers)[:_PREVIEW_ROWS]
    return [None if np.isnan(value) else value for value in numbers.tolist()]
