"""Find rows that are not independent: repeated rows, rows of one subject, and time series.

A random split puts such rows on both sides, and the test error then rewards memory instead of prediction.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Bools, Floats, Ints, renumbered
from engine.errors import Caution, InputError, Message, Parameter
from engine.files import Column, Table
from engine.files.names import all_folded
from engine.files.strings import factorise, new_numbering
from engine.phrases import counted
from engine.tables.identifiers import (
    MIN_IDENTIFIER_VALUES,
    has_identifier_name,
    identifier_kind,
    is_panel_subject,
    is_running_number,
)
from engine.tables.roles import MAX_DEFAULT_CATEGORIES, Roles
from engine.tables.times import find_time_series, time_ranks

MIN_GROUPS = 4  # two to validate on, and two to test on
MIN_EXPLAINED = 0.5  # of a target's variance, by a text column that is taken for an identifier
_OVERRIDE = Message(" ", Parameter("split", "random"), " ignores this.")

Values = NDArray[np.number]


@dataclass(frozen=True)
class Dependence:
    """Describe how the rows of a table depend on each other. At most one of `groups` and `times` is set."""

    groups: Ints | None = None  # equal for rows that must stay together
    times: Floats | None = None  # a number for each row that increases with time
    subject: str = ""  # the names of the group or time columns; empty if only repeated rows form the groups
    notes: Sequence[str] = ()

    def take(self, rows: Ints) -> "Dependence":
        """Return the dependence among the rows with these indices."""
        groups = None if self.groups is None else self.groups[rows]
        return replace(self, groups=groups, times=None if self.times is None else self.times[rows])


def find_dependence(table: Table, roles: Roles, rows: Ints, *, search: bool) -> Dependence:
    """Return the groups or times of the rows at the indices `rows`, from the user's group or time column.

    With `search`, also look for a time series, an identifier that recurs, and repeated rows. If the rows seem
    independent, the result has neither groups nor times.
    """
    if roles.group is not None and roles.time is not None:
        raise time_and_group_error()
    if roles.time is not None:
        return Dependence(times=time_ranks(roles.time)[rows], subject=roles.time.name)
    if search and roles.group is None and (series := find_time_series(table.columns, roles.targets)):
        name, times = series
        fact = (
            f"The rows are a time series by {name}, so models are judged on later rows than they learn from."
        )
        return Dependence(times=times[rows], subject=name, notes=[Caution(fact, _OVERRIDE)])

    notes: list[str] = []
    column = roles.group
    if search and column is None and (column := _recurring_identifier(table, roles, rows)):
        fact = f"Rows with the same {column.name} stay together, in the split and in validation."
        notes.append(Caution(fact, _OVERRIDE))
    groups = None if column is None else _column_groups(column, rows)
    if search:
        measured = [each for each in table.columns if not _identifies_rows(each, table, roles)]
        measured.sort(key=lambda each: each.numbers is None)  # numbers are quicker to compare
        groups, repeat_notes = with_repeats(groups, lambda: (_value_codes(each, rows) for each in measured))
        notes += repeat_notes
    return Dependence(groups=groups, subject="" if column is None else column.name, notes=notes)


def time_and_group_error() -> InputError:
    """Return the error for a split that is asked to follow both a time and groups."""
    both = Message(Parameter("time"), " and ", Parameter("group"))
    return InputError(Message(both, " ask for different splits. Keep one."), "time", "group")


def group_labels(values: NDArray[np.generic], is_gap: Bools) -> Ints:
    """Return each row's group, from 0.

    Rows with equal `values` share a group. A row where `is_gap` is true is a group of its own.
    """
    return renumbered(np.where(is_gap, -1 - np.arange(len(values)), renumbered(values)))


def with_repeats(
    groups: Ints | None, columns: Callable[[], Iterable[Values]]
) -> tuple[Ints | None, list[str]]:
    """Return group labels under which identical rows share a group, and a note that counts the repeats.

    `groups` has each row's label so far, or is None if the rows are not grouped. `columns()` yields the
    columns in which rows are compared, and may be called twice. `groups` comes back unchanged, even if None,
    if no row repeats, if under MIN_GROUPS rows are distinct, if most rows are repeats and
    `_repeat_by_chance`, or if merging would grow the largest group past a quarter of the rows.
    """
    labels = equal_row_labels(columns())
    if labels is None:
        return groups, []
    distinct = int(labels.max()) + 1
    repeats = len(labels) - distinct
    fact = f"{counted(repeats, 'row')} {'repeats' if repeats == 1 else 'repeat'} an earlier one"
    if distinct < MIN_GROUPS or (repeats > distinct and _repeat_by_chance(columns(), repeats)):
        return groups, [f"{fact}, as must happen with so few different values. They count as separate rows."]
    merged = labels if groups is None else _merge_groupings(groups, labels)
    if groups is not None and merged.max() == groups.max():
        return groups, []
    if groups is not None and np.bincount(merged).max() > max(np.bincount(groups).max(), len(groups) / 4):
        return groups, [Caution(f"{fact}. They link too many groups to be kept together as well.")]
    return merged, [Caution(f"{fact}. Equal rows stay together, in the split and in validation.", _OVERRIDE)]


def equal_row_labels(columns: Iterable[Values]) -> Ints | None:
    """Label the rows from 0, so that rows that agree in every column share a label.

    Return None if no two agree.

    >>> equal_row_labels([np.array([5, 7, 5, 5]), np.array([1, 1, 2, 1])]).tolist()
    [0, 1, 2, 0]
    """
    columns = iter(columns)
    first = list(islice(columns, 3))
    if _are_rows_distinct(first):
        return None
    tied: Ints | None = None  # the rows that still equal some other row
    for values in chain(first, columns):
        if tied is None:
            count = len(values)
            tied, labels = np.arange(count), np.zeros(count, np.intp)
        distinct, codes = np.unique(values[tied], return_inverse=True)
        if len(distinct) == len(tied):
            return None
        _, labels, sizes = np.unique(labels * len(distinct) + codes, return_inverse=True, return_counts=True)
        is_tied = sizes[labels] > 1
        tied, labels = tied[is_tied], labels[is_tied]
    if tied is None or not len(tied):
        return None
    all_labels = np.arange(count)
    all_labels[tied] = count + labels
    return renumbered(all_labels)


def _are_rows_distinct(columns: list[Values]) -> bool:
    """Return whether a weighted sum of the columns differs in every row: a quick proof of no repeats."""
    with np.errstate(all="ignore"):
        terms = [values * np.pi**power for power, values in enumerate(columns) if values.dtype.kind in "if"]
        return bool(terms) and bool((np.diff(np.sort(sum(terms))) > 0).all())


def _repeat_by_chance(columns: Iterable[Values], repeats: int) -> bool:
    """Return whether shuffling each column by itself leaves at least 80% of the `repeats` repeated rows.

    In a survey with a few yes-or-no columns, equal rows are different people. Keeping them together would
    test each model only on the combinations that it has never seen.
    """
    rng = np.random.default_rng(0)
    shuffled = equal_row_labels(rng.permutation(values) for values in columns)
    return shuffled is not None and bool(len(shuffled) - shuffled.max() - 1 >= 0.8 * repeats)


def _merge_groupings(groups: Ints, others: Ints) -> Ints:
    """Return a group label for each row, shared by rows that share a label in `groups` or in `others`.

    The groups are as small as that allows.
    """
    from scipy.sparse import coo_array, csgraph  # slow to import, and seldom needed

    offset = int(groups.max()) + 1
    size = offset + int(others.max()) + 1
    links = coo_array((np.ones(len(groups)), (groups, offset + others)), shape=(size, size))
    _, components = csgraph.connected_components(links, directed=False)
    return renumbered(components[groups])


def _value_codes(column: Column, rows: Ints) -> Values:
    """Return a number for each cell at the indices `rows`, so that equal cells get equal numbers.

    In text, letter case and spacing are ignored.
    """
    if column.words is None:
        return np.asarray(column.numbers)[rows]
    words, codes = factorise(column.words)
    return np.fromiter(map(new_numbering().__getitem__, all_folded(words)), np.intp)[codes[rows]]


def _column_groups(column: Column, rows: Ints) -> Ints:
    """Return a group label for each cell at the indices `rows`, shared by equal cells unless missing."""
    return group_labels(_value_codes(column, rows), column.missing()[rows])


def _identifies_rows(column: Column, table: Table, roles: Roles) -> bool:
    """Return whether a column is an identifier, and so is ignored when rows are compared for repeats."""
    if column in roles.targets:
        return False
    if column.kind == "text":
        first = column.text()[:1000].tolist()
        is_unique = len(set(first)) == len(first) >= MIN_IDENTIFIER_VALUES
        return is_unique or (has_identifier_name(column) and len(set(first)) >= MIN_IDENTIFIER_VALUES)
    is_only_feature = roles.features == [column]
    return bool(identifier_kind(column, table)) or (is_running_number(column, table) and not is_only_feature)


def _recurring_identifier(table: Table, roles: Roles, rows: Ints) -> Column | None:
    """Return a column that identifies subjects with several rows each, such as a patient's id; or None.

    At the indices `rows` it must have ten or more values, most of which recur. If there are several such
    columns, the one with the fewest groups is returned.
    """
    group_counts = {}
    for column, needs_evidence in _possible_identifiers(table, roles):
        labels = _column_groups(column, rows)
        sizes = np.bincount(labels)
        recurs = len(sizes) >= MIN_IDENTIFIER_VALUES and (sizes > 1).mean() > 0.5
        if recurs and (not needs_evidence or _explains_a_target(labels, roles.targets, rows)):
            group_counts[column] = len(sizes)
    return min(group_counts, key=lambda column: group_counts[column], default=None)


def _possible_identifiers(table: Table, roles: Roles) -> Iterator[tuple[Column, bool]]:
    """Yield each unused column that may identify subjects, and whether more evidence is needed.

    It is needed for text whose name does not suggest an identifier. Such a column counts only if
    `_explains_a_target`.
    """
    for column in table.columns:
        if column in roles.targets or column in roles.features:
            continue
        if column.kind == "text" and has_identifier_name(column):
            yield column, False
        elif column.kind == "text" and len(set(column.text()[:20_000].tolist())) > MAX_DEFAULT_CATEGORIES:
            yield column, True
        elif is_panel_subject(column, table) or (
            identifier_kind(column, table) and has_identifier_name(column)
        ):
            yield column, False


def _explains_a_target(labels: Ints, targets: Sequence[Column], rows: Ints) -> bool:
    """Return whether the groups explain over the share MIN_EXPLAINED of some target's variance.

    `labels` gives the group of each of the rows at the indices `rows`.
    """
    sizes = np.bincount(labels)
    for target in targets:
        values = _value_codes(target, rows).astype(float)
        values = (values - values.mean()) / (np.ptp(values) or 1)
        deviations = values - (np.bincount(labels, values) / sizes)[labels]
        within = deviations @ deviations / (len(labels) - len(sizes))
        if within < (1 - MIN_EXPLAINED) * values.var():
            return True
    return False
