"""Divide rows into training sets, test sets and folds: at random, in whole groups, or by time."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Bools, Ints

FOLDS = 5
MAX_LEFT_OUT_ROWS = 25  # leaving out each group costs the square of its size, so larger ones take folds
TIME_BLOCKS = 8  # stretches of time that are long enough to count as independent of each other
BLOCK_NUMBERS = 250_000


class Fold(NamedTuple):
    """Hold the indices of the rows to fit to, and of the rows to predict."""

    train: Ints
    held_out: Ints


@dataclass(frozen=True, eq=False)
class RowStructure:
    """Split `count` independent rows at random. The subclasses split rows that depend on each other."""

    count: int
    name: ClassVar[str] = "random"  # the name of this kind of split

    def take(self, rows: Ints) -> "RowStructure":
        """Return the structure of the rows with these indices."""
        return RowStructure(len(rows))

    @property
    def clusters(self) -> Ints | None:
        """Return each row's cluster, from 0. Clusters are independent; None means that all rows are."""
        return None

    @property
    def largest_group(self) -> int:
        """Return the size of the largest set of rows that must stay together in a split."""
        return 1

    @property
    def allows_leave_one_out(self) -> bool:
        """Return whether a linear smoother can be validated by the formula for leaving out a row or group."""
        return True

    def training_mask(self, test_fraction: float, seed: int) -> Bools:
        """Return a mask of the training rows: all but round(count·test_fraction) random rows."""
        mask = np.zeros(self.count, bool)
        mask[np.random.default_rng(seed).permutation(self.count)[: self._training_count(test_fraction)]] = (
            True
        )
        return mask

    def rows_for_repeat(self, repeat: int, repeats: int) -> Ints:
        """Return the indices of the rows to use in split number `repeat`, from 0, of `repeats`: here all."""
        return np.arange(self.count)

    def folds(self, seed: int) -> list[Fold]:
        """Cut a seeded permutation into five parts, or single rows if there are fewer, and hold out each."""
        parts = np.array_split(np.random.default_rng(seed).permutation(self.count), min(FOLDS, self.count))
        return [self._fold_without(rows) for rows in parts]

    def single_folds(self) -> Iterator[Fold]:
        """Yield a fold that holds out each row, or each group."""
        return (self._fold_without(np.array([row])) for row in range(self.count))

    def batches(self, numbers_per_row: int) -> Iterator[Ints]:
        """Yield all the row indices in arrays (groups, size), so that each row of an array is one group.

        An array is small enough to work on with `numbers_per_row` floats for each row. An independent row is
        a group of size 1.
        """
        for rows in row_blocks(self.count, numbers_per_row):
            yield np.arange(*rows.indices(self.count))[:, None]

    def learning_order(self, rng: np.random.Generator) -> Ints:
        """Return the order in which a learning curve adds the rows."""
        return rng.permutation(self.count)

    def halves(self, rng: np.random.Generator) -> list[Ints]:
        """Return the row indices of two random, independent halves."""
        if self.clusters is None:
            half = self.count // 2
            return [np.sort(rows) for rows in rng.permutation(self.count)[: 2 * half].reshape(2, half)]
        part = _cut_by_rank(_shuffled_labels(self.clusters, rng), [self.count / 2])
        return [np.flatnonzero(part == 0), np.flatnonzero(part == 1)]

    def _training_count(self, test_fraction: float) -> int:
        return self.count - round(self.count * test_fraction)

    def _fold_without(self, rows: Ints) -> Fold:
        is_train = np.ones(self.count, bool)
        is_train[rows] = False
        return Fold(np.flatnonzero(is_train), rows)


@dataclass(frozen=True, eq=False)
class _LabelledRows(RowStructure):
    """Split rows that have labels 0, 1, 2…, keeping the rows of each label together."""

    labels: Ints

    @classmethod
    def of(cls, values: ArrayLike) -> Self:
        """Label each row by the rank of its value among the distinct `values`."""
        _, labels = np.unique(values, return_inverse=True)
        return cls(len(labels), labels)

    def take(self, rows: Ints) -> Self:
        return self.of(self.labels[rows])

    @cached_property
    def largest_group(self) -> int:
        return int(np.bincount(self.labels).max(initial=0))

    def _lowest_ranked(self, ranks: Ints, test_fraction: float) -> Bools:
        """Return a mask of the share 1 − `test_fraction` of the rows with the lowest `ranks`.

        Rows of one rank stay together, and the mask holds at least the two ranks that validation needs.
        """
        wanted = self._training_count(test_fraction)
        if wanted < 2 or wanted == self.count:
            return np.full(self.count, wanted == self.count)
        return np.equal(_cut_by_rank(ranks, [max(wanted, int(np.count_nonzero(ranks < 2)))]), 0)

    def _equal_parts(self, ranks: Ints, parts: int) -> Ints:
        """Cut the rows by rank into up to `parts` nearly equal parts. Return each row's part, from 0."""
        return _cut_by_rank(ranks, self.count * np.arange(1, parts) / parts)


class GroupedRows(_LabelledRows):
    """Split rows that come in groups, such as the visits of one patient or the copies of one row."""

    name = "group"

    @property
    def clusters(self) -> Ints:
        """Return each row's group."""
        return self.labels

    @property
    def allows_leave_one_out(self) -> bool:
        """Return whether no group has over MAX_LEFT_OUT_ROWS rows, so that leaving each out is cheap."""
        return self.largest_group <= MAX_LEFT_OUT_ROWS

    def training_mask(self, test_fraction: float, seed: int) -> Bools:
        """Return a mask of whole groups, taken in a seeded order until they best match the training share."""
        return self._lowest_ranked(_shuffled_labels(self.labels, np.random.default_rng(seed)), test_fraction)

    def folds(self, seed: int) -> list[Fold]:
        """Deal whole groups into up to five parts of nearly equal size, and hold out each."""
        part = self._equal_parts(_shuffled_labels(self.labels, np.random.default_rng(seed)), FOLDS)
        return [self._fold_without(np.flatnonzero(part == number)) for number in range(part.max() + 1)]

    def single_folds(self) -> Iterator[Fold]:
        """Yield a fold that holds out each group."""
        groups = range(self.labels.max() + 1)
        return (self._fold_without(np.flatnonzero(self.labels == group)) for group in groups)

    def batches(self, numbers_per_row: int) -> Iterator[Ints]:
        """Yield all the row indices in arrays (groups, size), each holding groups of one size."""
        by_group = np.argsort(self.labels, kind="stable")
        sizes = np.bincount(self.labels)[self.labels[by_group]]
        for size in np.unique(sizes).tolist():
            groups = by_group[sizes == size].reshape(-1, size)
            step = max(1, 64 // size**2, BLOCK_NUMBERS // (size**2 * numbers_per_row))
            yield from np.split(groups, range(step, len(groups), step))

    def learning_order(self, rng: np.random.Generator) -> Ints:
        """Return the rows group by group, with the groups in random order."""
        return np.argsort(_shuffled_labels(self.labels, rng), kind="stable")


class TimeOrderedRows(_LabelledRows):
    """Split rows whose labels rise with time, so that a model only predicts rows after its own."""

    name = "time"

    @property
    def clusters(self) -> Ints:
        """Return each row's block of time, among up to TIME_BLOCKS nearly equal blocks."""
        return self._equal_parts(self.labels, TIME_BLOCKS)

    @property
    def allows_leave_one_out(self) -> bool:
        """Return False, because a row that is left out would be predicted from its future."""
        return False

    def training_mask(self, test_fraction: float, seed: int) -> Bools:
        """Return a mask of the earliest rows."""
        return self._lowest_ranked(self.labels, test_fraction)

    def rows_for_repeat(self, repeat: int, repeats: int) -> Ints:
        """Return the indices of the earliest rows: the share 1 − repeat/(2·repeats) of all."""
        return np.flatnonzero(self._lowest_ranked(self.labels, test_fraction=repeat / (2 * repeats)))

    def folds(self, seed: int) -> list[Fold]:
        """Cut the rows into up to six stretches, and predict each but the first from all before it."""
        part = self._equal_parts(self.labels, FOLDS + 1)
        later_parts = range(1, part.max() + 1)
        return [Fold(np.flatnonzero(part < number), np.flatnonzero(part == number)) for number in later_parts]

    def learning_order(self, rng: np.random.Generator) -> Ints:
        """Return the rows from the latest back, so that each training set ends where the test rows begin."""
        return np.argsort(-self.labels, kind="stable")


def row_blocks(rows: int, numbers_per_row: int) -> list[slice]:
    """Return slices that cut `rows` rows into blocks of about BLOCK_NUMBERS floats, or at least 64 rows."""
    step = max(64, BLOCK_NUMBERS // numbers_per_row)
    return [slice(start, start + step) for start in range(0, rows, step)]


def _shuffled_labels(labels: Ints, rng: np.random.Generator) -> Ints:
    """Return the labels 0, 1, 2… renumbered in a random order."""
    return rng.permutation(int(labels.max()) + 1)[labels]


def _cut_by_rank(ranks: Ints, row_counts: ArrayLike) -> Ints:
    """Sort the rows by rank, cut them as near to each row count as ties allow, and return each row's part.

    No part is empty, so ties may leave fewer parts than were asked for.

    >>> _cut_by_rank(np.array([0, 0, 0, 2, 1, 3]), [2, 5]).tolist()
    [0, 0, 0, 1, 1, 2]
    """
    ends = np.cumsum(np.bincount(ranks))[:-1]
    if not len(ends):
        return np.zeros(len(ranks), np.intp)
    last_ranks = [abs(ends - count).argmin() for count in np.atleast_1d(row_counts)]
    return np.searchsorted(np.unique(last_ranks), ranks)
