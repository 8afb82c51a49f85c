"""Decide which columns are targets and which are features, and record why the others are left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.errors import Caution, InputError, Message, Parameter
from engine.files import Column, Table
from engine.files.names import ColumnKey, find_column, folded, squeezed
from engine.files.strings import factorise
from engine.phrases import column_title, counted, listed
from engine.tables.identifiers import (
    MIN_IDENTIFIER_VALUES,
    has_identifier_name,
    identifier_kind,
    is_running_number,
)

MAX_DEFAULT_CATEGORIES = 20  # a text column with more values is a feature only if the user names it
_MAX_NOTES_ON_MIXTURES = 3
_UNUSABLE_KINDS = {"empty": "empty", "dates": "dates or times", "mixed": "numbers mixed with text"}
_IDENTIFIER_KINDS = ("row numbers", "identifiers")
_X_NAME = re.compile(r"(?i)x[ _.]?(\d+)")
_Y_NAME = re.compile(r"(?i)y[ _.]?(\d*)")
_MANY_VALUES = "names, or text with many values"


@dataclass(frozen=True)
class Roles:
    """Hold each column's use in a regression: as a target, a feature, the split, group or time, or none."""

    targets: list[Column]
    features: list[Column]
    split: Column | None  # marks the training rows
    group: Column | None  # rows that share its value stay together
    time: Column | None  # puts the rows in order; it may be a feature too
    unused: dict[str, str]  # a column's name → why it is left out
    are_guessed: bool  # whether identifiers, or the names X and Y, decided any column's role
    notes: list[str]


def find_columns(table: Table, keys: Sequence[ColumnKey], field: str) -> list[Column]:
    """Return the columns that `keys` give by name or by position from 1, without duplicates.

    An unknown or ambiguous key raises an InputError about the parameter `field`.
    """
    names = [column.name for column in table.columns]
    positions = [column.position for column in table.columns]
    names_by_alias = {squeezed(column.alias): column.name for column in table.columns if column.alias}
    indices = [
        find_column(names_by_alias.get(squeezed(str(key)), key), names, positions, field)
        for key in ([keys] if isinstance(keys, str) else keys)
    ]
    return [table.columns[index] for index in dict.fromkeys(indices)]


def assign_roles(
    table: Table,
    *,
    targets: Sequence[ColumnKey],
    features: Sequence[ColumnKey],
    drop: Sequence[ColumnKey],
    split_column: ColumnKey | None,
    group: ColumnKey | None,
    time: ColumnKey | None,
) -> Roles:
    """Look up the columns that the user named for each use, and choose any unnamed targets and features.

    The keywords are those of `prepare`. Raise an InputError if a column is unknown, unusable or named for two
    uses, or if no feature is left.
    """
    keys_by_field = {
        "target": targets,
        "features": features,
        "split_column": _as_keys(split_column),
        "group": _as_keys(group),
    }
    named = {field: find_columns(table, keys, field) for field, keys in keys_by_field.items()}
    # The group column is no feature anyway, so dropping it as well is no conflict.
    named["drop"] = [column for column in find_columns(table, drop, "drop") if column not in named["group"]]
    time_columns = find_columns(table, _as_keys(time), "time")
    free = _unassigned_columns(table, named)
    _unassigned_columns(table, {"target": named["target"], "time": time_columns})
    notes = []

    y_columns = _y_columns(table)
    target_columns = named["target"]
    if not target_columns:
        candidates = [column for column in free if column not in time_columns]
        target_columns, note = _default_targets(table, candidates, y_columns)
        notes.append(note)
        free = [column for column in free if column not in target_columns]

    unused = {column.name: "dropped" for column in named["drop"]}
    feature_columns = named["features"]
    if feature_columns:
        unused |= {column.name: "not among the features" for column in free}
    else:
        other_targets = y_columns if any(column in y_columns for column in target_columns) else []
        for reason, names in unsuitable_features(table, free, other_targets).items():
            unused |= dict.fromkeys(names, reason)
            notes.append(_left_out_note(reason, names))
        mixtures = [column for column in free if column.kind == "mixed"]
        notes += [Caution(column.problem) for column in mixtures[:_MAX_NOTES_ON_MIXTURES]]
        feature_columns = [column for column in free if column.name not in unused]
    if not feature_columns:
        raise _no_features_error(target_columns[0], unused)

    for column in target_columns:
        check_usable(column, "target")
    for column in feature_columns:
        check_usable(column, "features")
    return Roles(
        targets=target_columns,
        features=feature_columns,
        split=next(iter(named["split_column"]), None),
        group=next(iter(named["group"]), None),
        time=next(iter(time_columns), None),
        unused=unused,
        are_guessed=_are_guessed(table, unused, [] if named["target"] else target_columns, y_columns),
        notes=notes,
    )


def _are_guessed(
    table: Table, unused: dict[str, str], default_targets: list[Column], y_columns: list[Column]
) -> bool:
    """Return whether identifiers, or names such as X1 and Y1, overrode the plain rule for choosing columns.

    By that rule the last column is the target, and only a first column that counts the rows is left out.
    `unused` gives the reason why each column was left out, by name. `default_targets` is [] if the user named
    the targets. `y_columns` are those named like Y1.
    """
    if any(unused.get(column.name) == "another target" for column in y_columns):
        return True
    if y_columns and default_targets not in ([], [table.columns[-1]]):
        return True
    left_out = [column for column in table.columns if unused.get(column.name) in _IDENTIFIER_KINDS]
    return any(
        column is not table.columns[0] or column.numbers is None or (np.diff(column.numbers) != 1).any()
        for column in left_out
    )


def _as_keys(key: ColumnKey | None) -> list[ColumnKey]:
    return [] if key is None or key == "" else [key]


def _left_out_note(reason: str, names: list[str]) -> Caution:
    fact = f"Left out {counted(len(names), 'column')} ({reason}): {listed(names)}."
    if reason in (*_IDENTIFIER_KINDS, "another target"):
        return Caution(fact, " ", Parameter("features"), " overrides this.")
    return Caution(fact)


def _y_columns(table: Table) -> list[Column]:
    """Return the columns named Y1, Y2… or y, if the table's features are named X1, X2…; and else []."""
    numeric = [column for column in table.columns if column.numbers is not None]
    x_numbers = {match[1] for column in table.columns if (match := _X_NAME.fullmatch(column.name))}
    y_numbers = {column: match[1] for column in numeric if (match := _Y_NAME.fullmatch(column.name))}
    if table.targets or not x_numbers:
        return []
    has_other = any(
        column not in y_numbers and not _X_NAME.fullmatch(column.name) and not identifier_kind(column, table)
        for column in numeric
    )
    are_coordinates = has_other and x_numbers == set(y_numbers.values())  # x1, y1, x2, y2, distance
    return [] if are_coordinates else list(y_numbers)


def _unassigned_columns(table: Table, named: dict[str, list[Column]]) -> list[Column]:
    """Return the columns that the user did not name. Raise an InputError if a column was named for two uses.

    `named` maps each parameter, such as "target", to the columns that were given to it.
    """
    field_of: dict[Column, str] = {}
    for field, columns in named.items():
        for column in columns:
            earlier = field_of.setdefault(column, field)
            if earlier != field:
                both = Message(Parameter(earlier), " and ", Parameter(field))
                message = Message(f"{column_title(column.name)} is given to both ", both, ". Keep one.")
                raise InputError(message, earlier, field)
    return [column for column in table.columns if column not in field_of]


def _default_targets(table: Table, free: list[Column], y_columns: list[Column]) -> tuple[list[Column], str]:
    """Choose targets among the `free` columns, which have no other use. Return them, and a note on why.

    They are the targets that the file declares, or else the `y_columns` (named like Y1), or else the last
    numeric column that is neither an identifier nor, if that can be avoided, over half missing.
    """
    if declared := [column for column in free if column.name in table.targets]:
        label = "Targets" if len(declared) > 1 else "Target"
        return declared, f"{label}: {listed([column.name for column in declared])}, as the data set declares."
    if by_name := [column for column in free if column in y_columns]:
        label = "Targets" if len(by_name) > 1 else "Target"
        choice = f"{label}: {listed([column.name for column in by_name])}, going by the names X and Y."
        return by_name, Message(choice, " Choose others with ", Parameter("target"), ".")
    numeric = [column for column in free if column.numbers is not None and not identifier_kind(column, table)]
    if not numeric:
        names = listed([column.name for column in table.columns])
        raise InputError(
            f"There is no column of numbers to predict among {names}. Check that the file is a table.",
            "target",
        )
    last = numeric[-1]
    target = next((column for column in reversed(numeric) if not _is_mostly_missing(column)), last)
    exception = "" if target is last else f" but for {last.name}, which is mostly missing"
    choice = f"Target: {target.name}, the last numeric column{exception}."
    return [target], Caution(choice, " Choose another with ", Parameter("target"), ".")


def unsuitable_features(
    table: Table, free: list[Column], other_targets: Sequence[Column] = ()
) -> dict[str, list[str]]:
    """Return a dict from a reason, such as "empty", to the names of the columns that it rules out.

    Only the `free` columns, which have no other use yet, are considered as default features. `other_targets`
    are columns such as Y2, which are left out when Y1 is the target.
    """
    reasons = {column: _why_unsuitable(column, table) for column in free}
    reasons |= {column: "another target" for column in free if column in other_targets}
    suitable = [column for column in free if reasons[column] is None]
    counters = [column for column in suitable if is_running_number(column, table)]
    if len(counters) < len(suitable):  # the only feature is never row numbers
        reasons |= dict.fromkeys(counters, "row numbers")
    names_by_reason: dict[str, list[str]] = {}
    for column, reason in reasons.items():
        if reason:
            names_by_reason.setdefault(reason, []).append(column.name)
    return names_by_reason


def _why_unsuitable(column: Column, table: Table) -> str | None:
    """Return the reason why a column should not be a feature by default, or None if it is suitable."""
    if column.name in table.targets:
        return "another target"
    if column.kind in _UNUSABLE_KINDS:
        return _UNUSABLE_KINDS[column.kind]
    if _is_mostly_missing(column):
        return "mostly missing"
    if column.words is None:
        return identifier_kind(column, table)
    spellings, _ = factorise(column.words, most=10 * MAX_DEFAULT_CATEGORIES)
    categories = len({folded(word) for word in spellings if word})
    if categories == 1:
        return "one value throughout"
    if categories >= MIN_IDENTIFIER_VALUES and has_identifier_name(column):
        return "identifiers"
    if categories > MAX_DEFAULT_CATEGORIES:
        return _MANY_VALUES
    # An indicator that marks about one row can only memorise that row.
    is_new_in_most_rows = categories > 2 and categories > 0.75 * (~column.missing()).sum()
    return _MANY_VALUES if is_new_in_most_rows else None


def _is_mostly_missing(column: Column) -> bool:
    return bool(column.missing().mean() > 0.5)


def _no_features_error(target: Column, unused: dict[str, str]) -> InputError:
    reasons = "; ".join(f"{name}: {reason}" for name, reason in list(unused.items())[:5])
    message = Message(
        f"No column is left to predict {target.name} from ({reasons or 'the file has no other'}). ",
        "Name some with ",
        Parameter("features"),
        ", or check the file's separator.",
    )
    return InputError(message, "features")


def check_usable(column: Column, field: str) -> None:
    """Raise an InputError about the parameter `field` if the column is empty, mixed or holds dates."""
    if column.problem:
        advice = Message(column.remedy, ", or leave the column out with ", Parameter("drop"), ".")
        raise InputError(Message(column.problem, " ", advice), field)
    if column.kind == "empty":
        raise InputError(f"{column_title(column.name)} is empty. Choose another.", field)
    if column.kind == "dates":
        raise InputError(
            f"{column_title(column.name)} holds dates or times. "
            "Turn them into numbers, such as a count of days.",
            field,
        )
