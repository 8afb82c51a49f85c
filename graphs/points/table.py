"""Turn the rows of a table into points. Every column that is not a coordinate becomes a vertex attribute."""

import re
from collections.abc import Sequence

import numpy as np

from engine.errors import Caution, InputError, Message, Parameter
from engine.files import Column, Table
from engine.files.names import ColumnKey, alphanumeric
from engine.phrases import column_title, counted, listed, quoted
from engine.tables.dataset import complete_rows
from engine.tables.roles import check_usable, find_columns, unsuitable_features
from graphs.points.point_set import PointSet

# A column of whole numbers under such a name holds the answer, which must not leak into the distances.
_GROUP_NAME = re.compile(
    r"(true|known)?(class|label|cluster|group|target|category|species|community|truth)(e?s|id|label)?"
)
_MAX_MIXED_COLUMN_NOTES = 3


def table_points(
    table: Table,
    *,
    features: Sequence[ColumnKey] = (),
    drop: Sequence[ColumnKey] = (),
    attributes: Sequence[ColumnKey] = (),
) -> PointSet:
    """Return the rows of `table` that have every coordinate, as points.

    The coordinates are the columns in `features`, or by default all columns of measurements. Columns in
    `drop` or `attributes` are never coordinates, and any of `attributes` that the table lacks is ignored. A
    column is given by its name or by its position from 1.
    """
    coordinates = find_columns(table, features, "features")
    dropped = find_columns(table, drop, "drop")
    attribute_columns = [column for key in attributes for column in _columns_if_any(table, key)]
    for column in coordinates:
        _check_coordinate(column, dropped, attribute_columns)
    notes: list[str] = []
    reasons: set[str] = set()
    if not coordinates:
        free = [column for column in table.columns if column not in (*dropped, *attribute_columns)]
        coordinates, notes, reasons = _default_coordinates(table, free)

    rows, row_notes = complete_rows({column.name: column.missing() for column in coordinates})
    if not len(rows):
        advice = Message(*row_notes, " Leave out such columns with ", Parameter("drop"), ".")
        raise InputError(Message("No row has every coordinate. ", advice), "drop")
    names = tuple(column.name for column in coordinates)
    coordinates_note = f"The {'coordinates are' if len(names) > 1 else 'one coordinate is'} {listed(names)}."
    column_notes = [note for column in coordinates for note in column.notes]
    others = [column for column in table.columns if column not in coordinates and column.kind != "empty"]
    return PointSet(
        np.column_stack([np.asarray(column.numbers)[rows] for column in coordinates]),
        names=names,
        rows=rows + 1,
        attributes={column.name: tuple(column.text()[rows].tolist()) for column in others},
        notes=(*table.notes, coordinates_note, *notes, *column_notes, *row_notes),
        omits_identifiers=bool(reasons & {"row numbers", "identifiers"}),
    )


def _columns_if_any(table: Table, key: ColumnKey) -> list[Column]:
    """Return the columns that `key` names, or [] if it names none."""
    try:
        return find_columns(table, [key], "attribute")
    except InputError:
        return []


def _check_coordinate(column: Column, dropped: list[Column], attribute_columns: list[Column]) -> None:
    """Raise an InputError if a column named as a coordinate is also dropped, an attribute, or not numeric."""
    if column in dropped:
        both = Message(Parameter("features"), " and ", Parameter("drop"))
        message = Message(f"{column_title(column.name)} is given to both ", both, ". Keep one.")
        raise InputError(message, "features", "drop")
    if column in attribute_columns:
        cause = f"{column_title(column.name)} is in use as an attribute, so it cannot be a coordinate too. "
        raise InputError(
            Message(cause, "Take it out of ", Parameter("features"), "."), "features", "attribute"
        )
    check_usable(column, "features")
    if column.words is not None:
        example = quoted(column.words[~column.missing()][0])
        cause = (
            f"{column_title(column.name)} holds text, such as {example}, and a coordinate must be a number. "
        )
        advice = Message("To compare the clusters with it, give it to ", Parameter("attribute"), ".")
        raise InputError(Message(cause, advice), "features")


def _default_coordinates(table: Table, free: list[Column]) -> tuple[list[Column], list[str], set[str]]:
    """Choose the coordinates among the `free` columns, which the user neither dropped nor made attributes.

    Return the columns of measurements, notes on the others, and the set of reasons for leaving those out.
    """
    reasons = {column.name: "known groups" for column in free if _holds_groups(column)}
    reasons |= {column.name: "text" for column in free if column.kind == "text"}
    reasons |= {column.name: "the data set's target" for column in free if column.name in table.targets}
    if rest := [column for column in free if column.name not in reasons]:
        for reason, names in unsuitable_features(table, rest).items():
            reasons |= dict.fromkeys(names, reason)
    coordinates = [column for column in free if column.name not in reasons]
    mixed_notes = [column.problem for column in free if column.kind == "mixed"][:_MAX_MIXED_COLUMN_NOTES]
    if not coordinates:
        causes = "; ".join(f"{name}: {reason}" for name, reason in list(reasons.items())[:5])
        shortage = f"No column of numbers is left as a coordinate ({causes or 'the file has no other'})."
        advice = Message(" Name some with ", Parameter("features"), ", or check the file's separator.")
        raise InputError(Message(" ".join([shortage, *mixed_notes]), advice), "features")
    for column in coordinates:
        check_usable(column, "features")

    notes: list[str] = []
    for reason in dict.fromkeys(reasons.values()):
        names = [name for name in reasons if reasons[name] == reason]
        notes.append(Caution(f"Left out {counted(len(names), 'column')} ({reason}): {listed(names)}."))
    notes += map(Caution, mixed_notes)
    if len(coordinates) > 2 and _may_hold_groups(coordinates[-1]):
        doubt = f"{column_title(coordinates[-1].name)} has a few whole numbers only. "
        notes.append(Caution(doubt, "If they are known groups, give it to ", Parameter("attribute"), "."))
    return coordinates, notes, set(reasons.values())


def _holds_groups(column: Column) -> bool:
    """Return whether a column holds whole numbers under a name such as "class" or "label"."""
    return _GROUP_NAME.fullmatch(alphanumeric(column.name)) is not None and _count_whole_values(column) > 0


def _may_hold_groups(column: Column) -> bool:
    """Return whether a column has so few distinct whole numbers that each could label ten rows or more."""
    return 2 <= _count_whole_values(column) <= min(len(column) / 10, 50)


def _count_whole_values(column: Column) -> int:
    """Return the number of distinct values in a column of whole numbers, and 0 for any other column."""
    if column.kind != "numbers":
        return 0
    values = np.unique(np.asarray(column.numbers)[~column.missing()])
    return len(values) if (values == values.round()).all() else 0
