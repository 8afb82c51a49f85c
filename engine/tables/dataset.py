"""A table as the arrays of a regression problem, and new rows coded the same way."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import InputError
from engine.limits import Limits, require
from engine.phrases import counted, listed, quoted, titled
from engine.tables.checks import remarks
from engine.tables.coding import Coding, learn, training_mask
from engine.tables.model import Column, Table
from engine.tables.roles import Names, Roles, assign, locate
from engine.tables.words import squeezed

PREVIEW = 50
_LARGEST = 1e100  # so that sums of squares stay finite


@dataclass(frozen=True, eq=False)
class Dataset:
    X: Floats  # (rows, features)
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
    targets: Names = (),
    features: Names = (),
    drop: Names = (),
    split_column: str | int | None = None,
    sample: int | None = None,
    seed: int = 0,
    limits: Limits,
) -> Dataset:
    """Choose and code the columns, and keep complete rows. A column is a name or a position from 1."""
    roles = assign(table, targets, features, drop, split_column)
    notes = [*table.notes, *roles.notes]
    used = [*roles.targets, *roles.features, *([] if roles.split is None else [roles.split])]
    rows = _complete_rows({column.name: column.missing() for column in used}, notes)
    if len(rows) < 2:
        raise InputError(
            f"{counted(len(rows), 'row')} of {len(table):,} can be used, and a fit needs at least 2. "
            + (f"{notes[-1]} Leave out such columns with --drop." if len(rows) < len(table) else "Add more."),
            "drop",
        )
    if sample is not None and sample < 2:
        raise InputError(f"A sample of {sample} is too small to fit. Ask for at least 2 rows.", "sample")
    if sample is not None and sample < len(rows):
        notes.append(f"Used a random sample of {sample:,} of the {len(rows):,} rows (seed {seed}).")
        rows = np.sort(np.random.default_rng(seed).choice(rows, sample, replace=False))
    outputs, Y = _coded(roles.targets, rows, "target", notes, limits)
    inputs, X = _coded(roles.features, rows, "features", notes, limits)
    feature_names = tuple(name for coding in inputs for name in coding.names)
    target_names = tuple(column.name for column in roles.targets)
    return Dataset(
        X=X,
        Y=Y,
        features=feature_names,
        targets=target_names,
        rows=rows + 1,
        train=None if roles.split is None else training_mask(roles.split, rows),
        notes=(*notes, *remarks(X, Y, feature_names, target_names, rows + 1)),
        roles=_described(table, roles, outputs + inputs),
        preview={column.name: _first_cells(column) for column in table.columns},
        codings=inputs,
    )


def encode(dataset: Dataset, table: Table) -> tuple[Floats, Ints, tuple[str, ...]]:
    """The rows of `table` with the features of `dataset`: X, each row's number from 1, and notes."""
    notes = list(table.notes)
    pairs = [pair for pair in zip(dataset.codings, _matching(dataset, table), strict=True) if pair[0].names]
    gaps = {}
    for coding, column in pairs:
        gaps[coding.column] = column.missing()
        if coding.levels is not None:
            gaps[coding.column] = coding.codes(column) < 0
            unknown = np.flatnonzero(gaps[coding.column] & (column.text() != ""))
            notes += [
                f"{titled(coding.column)} has {quoted(column.text()[row])} in row {row + 1}, which the model "
                f"never saw: {counted(len(unknown), 'such cell')} taken as missing."
                for row in unknown[:1]
            ]
        elif column.problem or column.numbers is None:
            problem = column.problem or f"{titled(column.name)} of the new rows must hold numbers."
            raise InputError(problem.replace(", or leave the column out with --drop", ""), "predict")
        else:
            notes += column.notes
    rows = _complete_rows(gaps, notes)
    if not len(rows):
        raise InputError(f"None of the new rows is complete. {' '.join(notes[-2:])}", "predict")
    return _matrix(pairs, rows, "predict"), rows + 1, tuple(notes)


def _matching(dataset: Dataset, table: Table) -> list[Column]:
    """The new table's column for each coding: by name, or by place where either file has no header."""
    wanted = [coding.column for coding in dataset.codings]
    nameless = all(coding.column == f"column {coding.position}" for coding in dataset.codings)
    if any(column.named for column in table.columns) and not nameless:
        present = {squeezed(name) for column in table.columns for name in (column.name, column.alias)}
        if absent := [name for name in wanted if squeezed(name) not in present]:
            raise InputError(
                f"The new rows lack {counted(len(absent), 'column')} that the model uses: {listed(absent)}. "
                "Name their columns as in the training file.",
                "predict",
            )
        return [locate(table, [name], "predict")[0] for name in wanted]
    everything = list(dataset.roles)
    for names in (
        everything,
        [name for name in everything if name not in dataset.targets],
        [name for name in everything if name in wanted],
    ):
        if len(names) == len(table.columns):
            return [table.columns[names.index(name)] for name in wanted]
    raise InputError(
        f"The new rows have {counted(len(table.columns), 'column')}, which cannot be matched by name. Give "
        f"the {counted(len(wanted), 'feature')} in the training file's order, or all its {len(everything)}.",
        "predict",
    )


def _complete_rows(gaps: Mapping[str, Bools], notes: list[str]) -> Ints:
    incomplete = np.logical_or.reduce(list(gaps.values()))
    if count := int(incomplete.sum()):
        where = listed([f"{int(gap.sum()):,} in {name}" for name, gap in gaps.items() if gap.any()], 4)
        notes.append(f"Dropped {count:,} of {counted(len(incomplete), 'row')} for a missing value: {where}.")
    return np.flatnonzero(~incomplete)


def _coded(
    columns: list[Column], rows: Ints, field: str, notes: list[str], limits: Limits
) -> tuple[tuple[Coding, ...], Floats]:
    codings = []
    for column in columns:
        coding, told = learn(column, rows, field)
        codings.append(coding)
        notes += told
    width = sum(len(coding.names) for coding in codings)
    if not width:
        raise InputError(
            "No feature varies among the rows that are used. Name others with --features.", field
        )
    require(width, limits.columns, "columns after coding", "Leave some out with --drop.", field)
    remedy = f"Try --sample {limits.cells // width}."
    require(width * len(rows), limits.cells, "cells after coding", remedy, "sample")
    return tuple(codings), _matrix(list(zip(codings, columns, strict=True)), rows, field)


def _matrix(pairs: list[tuple[Coding, Column]], rows: Ints, field: str) -> Floats:
    matrix = np.empty((len(rows), sum(len(coding.names) for coding, _ in pairs)))
    start = 0
    for coding, column in pairs:
        block = coding.apply(column, rows)
        if block.size and abs(block).max() > _LARGEST:
            row = int(abs(block).argmax())
            raise InputError(
                f"{titled(column.name)} has {block[row, 0]:g} in row {rows[row] + 1}: the limit is "
                f"{_LARGEST:g}. Rescale the column, or empty the cell if it stands for a missing value.",
                field,
            )
        matrix[:, start : start + block.shape[1]] = block
        start += block.shape[1]
    return matrix


def _described(table: Table, roles: Roles, codings: tuple[Coding, ...]) -> dict[str, str]:
    described = {name: f"left out: {reason}" for name, reason in roles.unused.items()}
    for coding in codings:
        coded = "" if coding.levels is None else f", as {counted(len(coding.names), 'indicator')}"
        described[coding.column] = f"feature{coded}" if coding.names else "left out: one value throughout"
    described |= {column.name: "target" for column in roles.targets}
    if roles.split is not None:
        described[roles.split.name] = "marks the training rows"
    return {column.name: described[column.name] for column in table.columns}


def _first_cells(column: Column) -> list[float | str | None]:
    if column.words is not None:
        return [word or None for word in column.words[:PREVIEW].tolist()]
    return [None if np.isnan(value) else value for value in np.asarray(column.numbers)[:PREVIEW].tolist()]
