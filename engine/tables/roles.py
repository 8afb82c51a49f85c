"""Which columns are targets, which are features, and why the others are left out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.errors import InputError
from engine.phrases import counted, listed, titled
from engine.tables.model import Column, Table
from engine.tables.words import factorise, find_column, folded, squeezed

Names = Sequence[str | int]

FEW_VALUES = 20  # of a text column that is coded without being asked for
_COUNTER = re.compile(
    r"(?i:unnamed:? ?0|#|(.*[ _.])?(id|idx|no\.?|nr\.?)|index|rows?[ _.]?(names?|num(ber)?)?|obs(ervation)?|"
    r"case|serial|\.\.\.1)|.*[a-z]I[dD]"
)
# Names under which 1, 2, 3… is a measurement.
_MEASURED = re.compile(r"[a-z]\d*|.*(time|second|minute|hour|day|week|month|year|age|step|epoch|dose|size).*")


@dataclass(frozen=True)
class Roles:
    targets: list[Column]
    features: list[Column]
    split: Column | None
    unused: dict[str, str]  # a column's name → why
    notes: list[str]


def locate(table: Table, wanted: Names, field: str) -> list[Column]:
    names = [column.name for column in table.columns]
    positions = [column.position for column in table.columns]
    aliases = {squeezed(column.alias): column.name for column in table.columns if column.alias}
    found = [
        find_column(aliases.get(squeezed(str(name)), name), names, positions, field)
        for name in ([wanted] if isinstance(wanted, str) else wanted)
    ]
    return [table.columns[index] for index in dict.fromkeys(found)]


def assign(table: Table, targets: Names, features: Names, drop: Names, split: str | int | None) -> Roles:
    asked = {
        "target": locate(table, targets, "target"),
        "features": locate(table, features, "features"),
        "split_column": locate(table, [] if split in (None, "") else [split], "split_column"),
        "drop": locate(table, drop, "drop"),
    }
    taken: dict[Column, str] = {}
    for field, columns in asked.items():
        for column in columns:
            if (other := taken.setdefault(column, field)) != field:
                flags = " and ".join("--" + name.replace("_", "-") for name in (other, field))
                raise InputError(f"{titled(column.name)} is given to both {flags}. Keep one.", other, field)
    free = [column for column in table.columns if column not in taken]
    notes: list[str] = []
    chosen = asked["target"] or _default_targets(table, free, notes)
    free = [column for column in free if column not in chosen]
    unused = {column.name: "dropped" for column in asked["drop"]}
    if asked["features"]:
        unused |= {column.name: "not among the features" for column in free}
    else:
        reasons = {column: _unfit(column, table) for column in free}
        if sum(not reason for reason in reasons.values()) > 1:
            reasons |= {column: "row numbers" for column in free[:1] if _counts_rows(column, table)}
        for reason in dict.fromkeys(filter(None, reasons.values())):
            names = [column.name for column in free if reasons[column] == reason]
            unused |= dict.fromkeys(names, reason)
            notes.append(f"Left out {counted(len(names), 'column')} ({reason}): {listed(names)}.")
        notes += [column.problem.partition(". Mend")[0] + "." for column in free if column.kind == "mixed"][
            :3
        ]
    used = asked["features"] or [column for column in free if column.name not in unused]
    if not used:
        why = "; ".join(f"{name}: {reason}" for name, reason in list(unused.items())[:5])
        raise InputError(
            f"No column is left to predict {chosen[0].name} from ({why or 'the file has no other'}). "
            "Name some with --features, or check the file's separator.",
            "features",
        )
    for field, columns in (("target", chosen), ("features", used)):
        for column in columns:
            _require_usable(column, field)
    return Roles(chosen, used, next(iter(asked["split_column"]), None), unused, notes)


def _default_targets(table: Table, free: list[Column], notes: list[str]) -> list[Column]:
    if declared := [column for column in free if column.name in table.targets]:
        names = listed([column.name for column in declared])
        notes.append(f"{'Targets' if len(declared) > 1 else 'Target'}: {names}, as the data set declares.")
        return declared
    numeric = [column for column in free if column.numbers is not None and not _is_counter(column, table)]
    filled = [column for column in numeric if column.missing().mean() <= 0.5] or numeric
    if not numeric:
        names = listed([column.name for column in table.columns])
        raise InputError(
            f"There is no column of numbers to predict among {names}. Check that the file is a table.",
            "target",
        )
    which = "" if filled[-1] is numeric[-1] else f" but for {numeric[-1].name}, which is mostly missing"
    notes.append(f"Target: {filled[-1].name}, the last numeric column{which}. Choose another with --target.")
    return filled[-1:]


def _require_usable(column: Column, field: str) -> None:
    if column.problem:
        raise InputError(column.problem, field)
    if column.kind == "empty":
        raise InputError(f"{titled(column.name)} is empty. Choose another.", field)
    if column.kind == "dates":
        raise InputError(
            f"{titled(column.name)} holds dates or times. Turn them into numbers, such as a count of days.",
            field,
        )


def _unfit(column: Column, table: Table) -> str:
    """Why a column is no feature unless it is asked for; nothing if it is one."""
    if column.name in table.targets:
        return "another target"
    if column.kind in ("empty", "dates", "mixed"):
        return {"empty": "empty", "dates": "dates or times", "mixed": "numbers mixed with text"}[column.kind]
    missing = column.missing()
    if missing.mean() > 0.5:
        return "mostly missing"
    if column.words is None:
        return "row numbers" if _is_counter(column, table) else ""
    values = len({folded(word) for word in factorise(column.words, 10 * FEW_VALUES)[0] if word})
    if values == 1:
        return "one value throughout"
    if values > FEW_VALUES or (values > 2 and values > 0.75 * (~missing).sum()):
        return "names, or text with many values"
    return ""


def _is_counter(column: Column, table: Table) -> bool:
    """Distinct whole numbers, under a name such as id or under the blank corner of a header."""
    corner = column is table.columns[0] and not column.named and any(other.named for other in table.columns)
    if column.numbers is None or not (corner or _COUNTER.fullmatch(column.name)):
        return False
    numbers = column.numbers[~column.missing()]
    whole = bool((numbers == np.round(numbers)).all())
    return whole and (corner or len(np.unique(numbers)) == len(numbers))


def _counts_rows(column: Column, table: Table) -> bool:
    """A first column that runs 1, 2, 3… or 0, 1, 2…, whatever it is called."""
    if column is not table.columns[0] or column.numbers is None or len(column) < 10:
        return False
    if _MEASURED.fullmatch(squeezed(column.name)) and (column.name != "X" or len(table.columns) < 4):
        return False  # R calls its row names X when it reads them back
    offsets = np.unique((column.numbers - np.arange(len(column)))[~column.missing()])
    return len(offsets) == 1 and offsets[0] in (0, 1)
