"""Which columns are targets, which are features, and why the others are left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.errors import Caution, InputError, Message, Parameter
from engine.phrases import counted, listed, titled
from engine.tables.names import ColumnKey, find_column, folded, squeezed
from engine.tables.strings import factorise
from engine.tables.table import Column, Table

_MAX_UNASKED_CATEGORIES = 20  # of a text column that is coded without being asked for
_MAX_NOTES_ON_MIXTURES = 3
_UNUSABLE_KINDS = {"empty": "empty", "dates": "dates or times", "mixed": "numbers mixed with text"}
_ID_NAME = re.compile(
    r"(?i:unnamed:? ?0|#|(.*[ _.])?(id|idx|no\.?|nr\.?)|index|rows?[ _.]?(names?|num(ber)?)?|obs(ervation)?|"
    r"case|serial|\.\.\.1)|.*[a-z]I[dD]"
)
# Names that R, pandas and spreadsheets give to row names, which may repeat once tables are joined.
_ROW_NAMES = re.compile(r"(?i)unnamed:? ?0|row[ _.]?(names?|num(ber)?|id)|\.\.\.1")
_MIN_COUNTED_ROWS = 10
# Names under which 1, 2, 3… is a measurement.
_MEASUREMENT_NAME = re.compile(
    r"[a-z]\d*|.*(time|second|minute|hour|day|week|month|year|age|step|epoch|dose|size).*"
)


@dataclass(frozen=True)
class Roles:
    """The part that each column of a table plays in a regression."""

    targets: list[Column]
    features: list[Column]
    split: Column | None  # marks the training rows
    unused: dict[str, str]  # a column's name → why it is left out
    notes: list[str]


def find_columns(table: Table, keys: Sequence[ColumnKey], field: str) -> list[Column]:
    """Return the columns that `keys` name, each once. Errors blame the parameter `field`."""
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
) -> Roles:
    """Give the named columns their roles, and choose the targets and features if none are named."""
    split_keys = [] if split_column is None or split_column == "" else [split_column]
    keys_by_field = {"target": targets, "features": features, "split_column": split_keys, "drop": drop}
    named = {field: find_columns(table, keys, field) for field, keys in keys_by_field.items()}
    free = _unnamed_columns(table, named)
    notes = []

    target_columns = named["target"]
    if not target_columns:
        target_columns, note = _default_targets(table, free)
        notes.append(note)
        free = [column for column in free if column not in target_columns]

    unused = {column.name: "dropped" for column in named["drop"]}
    feature_columns = named["features"]
    if feature_columns:
        unused |= {column.name: "not among the features" for column in free}
    else:
        for reason, names in unsuitable_features(table, free).items():
            unused |= dict.fromkeys(names, reason)
            notes.append(Caution(f"Left out {counted(len(names), 'column')} ({reason}): {listed(names)}."))
        mixtures = [column for column in free if column.kind == "mixed"]
        notes += [Caution(column.problem) for column in mixtures[:_MAX_NOTES_ON_MIXTURES]]
        feature_columns = [column for column in free if column.name not in unused]
    if not feature_columns:
        raise _no_features_error(target_columns[0], unused)

    for column in target_columns:
        check_usable(column, "target")
    for column in feature_columns:
        check_usable(column, "features")
    split = named["split_column"][0] if split_keys else None
    return Roles(targets=target_columns, features=feature_columns, split=split, unused=unused, notes=notes)


def _unnamed_columns(table: Table, named: dict[str, list[Column]]) -> list[Column]:
    """Return the columns that no parameter names, and refuse one that two parameters name."""
    field_of: dict[Column, str] = {}
    for field, columns in named.items():
        for column in columns:
            earlier = field_of.setdefault(column, field)
            if earlier != field:
                both = Message(Parameter(earlier), " and ", Parameter(field))
                message = Message(f"{titled(column.name)} is given to both ", both, ". Keep one.")
                raise InputError(message, earlier, field)
    return [column for column in table.columns if column not in field_of]


def _default_targets(table: Table, free: list[Column]) -> tuple[list[Column], str]:
    """Return the targets that the file declares, or else its last numeric column, and a note on them."""
    if declared := [column for column in free if column.name in table.targets]:
        label = "Targets" if len(declared) > 1 else "Target"
        return declared, f"{label}: {listed([column.name for column in declared])}, as the data set declares."
    numeric = [column for column in free if column.numbers is not None and not _is_id(column, table)]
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


def unsuitable_features(table: Table, free: list[Column]) -> dict[str, list[str]]:
    """Return the names of the columns that are no features unless asked for, grouped by the reason."""
    reasons = {column: _why_unsuitable(column, table) for column in free}
    suitable_count = list(reasons.values()).count(None)
    if suitable_count > 1 and _counts_rows(free[0], table):  # the only feature is never row numbers
        reasons[free[0]] = "row numbers"
    names_by_reason: dict[str, list[str]] = {}
    for column, reason in reasons.items():
        if reason:
            names_by_reason.setdefault(reason, []).append(column.name)
    return names_by_reason


def _why_unsuitable(column: Column, table: Table) -> str | None:
    if column.name in table.targets:
        return "another target"
    if column.kind in _UNUSABLE_KINDS:
        return _UNUSABLE_KINDS[column.kind]
    if _is_mostly_missing(column):
        return "mostly missing"
    if column.words is None:
        return "row numbers" if _is_id(column, table) else None
    spellings, _ = factorise(column.words, most=10 * _MAX_UNASKED_CATEGORIES)
    categories = len({folded(word) for word in spellings if word})
    if categories == 1:
        return "one value throughout"
    if categories > _MAX_UNASKED_CATEGORIES:
        return "names, or text with many values"
    is_new_in_most_rows = categories > 2 and categories > 0.75 * (~column.missing()).sum()
    return "names, or text with many values" if is_new_in_most_rows else None


def _is_mostly_missing(column: Column) -> bool:
    return bool(column.missing().mean() > 0.5)


def _is_id(column: Column, table: Table) -> bool:
    """Return whether a column holds whole numbers as row names, or as an 'id' that tells rows apart."""
    is_first = column is table.columns[0]
    under_corner = is_first and not column.named and any(other.named for other in table.columns)
    is_row_names = under_corner or _ROW_NAMES.fullmatch(column.name) is not None
    if column.numbers is None or not (is_row_names or _ID_NAME.fullmatch(column.name)):
        return False
    numbers = column.numbers[~column.missing()]
    are_whole = bool((numbers == np.round(numbers)).all())
    return are_whole and (is_row_names or len(np.unique(numbers)) == len(numbers) or bool(_runs(numbers)))


def _runs(numbers: Floats) -> list[int]:
    """Return the lengths of the runs if the numbers count up from 0 or 1 and restart, and else nothing."""
    if not len(numbers) or numbers[0] not in (0, 1):
        return []
    starts = np.flatnonzero(np.diff(numbers) != 1) + 1
    lengths: list[int] = np.diff([0, *starts, len(numbers)]).tolist()
    restarts = len(starts) > 0 and bool((numbers[starts] == numbers[0]).all())
    return lengths if restarts and max(lengths) >= _MIN_COUNTED_ROWS / 2 else []


def _counts_rows(column: Column, table: Table) -> bool:
    """Return whether this is a first column that runs 1, 2, 3… or 0, 1, 2…, and measures nothing."""
    if column is not table.columns[0] or column.numbers is None or len(column) < _MIN_COUNTED_ROWS:
        return False
    may_be_row_names = column.name == "X" and len(table.columns) >= 4  # as R calls them on reading them back
    if _MEASUREMENT_NAME.fullmatch(squeezed(column.name)) and not may_be_row_names:
        return False
    runs = _runs(column.numbers)
    if len(set(runs)) > 1 and max(runs) >= _MIN_COUNTED_ROWS:  # equal runs may be the levels of a design
        return True
    offsets = np.unique((column.numbers - np.arange(len(column)))[~column.missing()])
    return len(offsets) == 1 and offsets[0] in (0, 1)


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
    if column.problem:
        advice = Message(column.remedy, ", or leave the column out with ", Parameter("drop"), ".")
        raise InputError(Message(column.problem, " ", advice), field)
    if column.kind == "empty":
        raise InputError(f"{titled(column.name)} is empty. Choose another.", field)
    if column.kind == "dates":
        raise InputError(
            f"{titled(column.name)} holds dates or times. Turn them into numbers, such as a count of days.",
            field,
        )
