"""Exact best subset selection by branch and bound, with many branches in each array operation.

The search starts from all columns and decides them one by one, the most useful first. Dropping a column
never lowers the training error, so a branch ends once it cannot beat the best known subset of any size.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine.active import ActiveSet
from engine.arrays import Floats, Ints, Progress, unwatched
from engine.errors import InputError
from engine.factors import negligible
from engine.limits import Limits, require
from engine.stepwise import backward, forward

BATCH = 2048
MOST_UNBOUNDED = 200_000


def require_searchable(d: int, rank: int, limits: Limits, *fields: str) -> None:
    """Refuse a search among `d` columns of this rank if it would take too long."""
    remedy = "Use fewer columns, or the method forward, backward or lasso."
    require(d, limits.subset_columns, "columns for best subset", remedy, *fields)
    if unbounded(d, rank) > MOST_UNBOUNDED:
        raise InputError(
            f"Best subset among {d} columns of rank {rank} must try over {MOST_UNBOUNDED:,} subsets, since "
            "so many fit equally well. Use more rows, fewer columns, or the method forward or lasso.",
            *fields,
        )


def unbounded(d: int, rank: int) -> int:
    """About how many subsets no bound rules out: dropping a redundant column costs nothing."""
    return math.comb(d, min(rank, d - rank))


def best_subset(X: Floats, y: Floats, progress: Progress = unwatched) -> Floats:
    """Row k − 1 is θ̂ on the k columns of least training error, or on all that X's rank allows."""
    d = X.shape[1]
    lengths = np.linalg.norm(X, axis=0)
    usable = np.flatnonzero(lengths > negligible(X))
    path = np.zeros((d, d))
    if len(usable) == 0 or y @ y == 0:
        return path
    unit = X[:, usable] / lengths[usable]
    found = _path(unit, y / np.linalg.norm(y), progress) * np.linalg.norm(y) / lengths[usable]
    path[:, usable] = found[np.minimum(np.arange(d), len(usable) - 1)]
    return path


def _path(X: Floats, y: Floats, progress: Progress) -> Floats:
    """The same, for columns and labels of length 1."""
    d = X.shape[1]
    whole = ActiveSet(X)
    rank = sum(whole.add(column) for column in range(d))
    require_searchable(d, rank, Limits())
    greedy = np.stack([forward(X, y), backward(X, y)])
    errors = np.sum((greedy @ X.T - y) ** 2, axis=2)
    path: Floats = greedy[(errors[1] < errors[0] - 1e-14).astype(int), np.arange(d)]
    order = np.argsort(-np.count_nonzero(greedy, axis=(0, 1)), kind="stable")
    # Dependent columns have no inverse; a faint ridge gives them one, and moves errors by about 1e-14.
    ridge = 1e-7 if rank < d else 0
    basis, triangle = np.linalg.qr(np.vstack([X[:, order], ridge * np.eye(d)]))
    labels = y @ basis[: len(y)]
    error = np.sum((np.append(y, np.zeros(d)) - basis @ labels) ** 2)
    records = np.full(d + 1, -np.inf)
    records[1:rank] = errors.min(axis=0)[: rank - 1] - 1e-14
    root = _Branches(np.linalg.inv(triangle)[None], np.array([error]), np.zeros(1, np.intp))
    for size, kept in _search(root, labels, records, progress).items():
        active = ActiveSet(X)
        for column in order[(kept >> np.arange(d)) & 1 == 1]:
            active.add(int(column))
        path[size - 1] = active.theta(y)
    return path


@dataclass(frozen=True)
class _Branches:
    """Models that have decided the same first columns, and still hold all the others."""

    rows: Floats  # (branches, undecided, d): for each undecided column, the direction that it alone adds
    errors: Floats  # the residual sum of squares
    kept: Ints  # a bit for each column that was decided and kept

    def take(self, which: Ints) -> "_Branches":
        return _Branches(self.rows[which], self.errors[which], self.kept[which])

    def split(self, labels: Floats) -> "_Branches":
        """Each branch twice: keeping the next column, and dropping it."""
        _, undecided, d = self.rows.shape
        lost, rows = self.rows[:, :1], self.rows[:, 1:]
        lost = lost / np.linalg.norm(lost, axis=2, keepdims=True)
        return _Branches(
            np.concatenate([rows, rows - (rows @ lost.transpose(0, 2, 1)) * lost]),
            np.concatenate([self.errors, self.errors + (lost[:, 0] @ labels) ** 2]),
            np.concatenate([self.kept | 1 << (d - undecided), self.kept]),
        )


def _search(root: _Branches, labels: Floats, records: Floats, progress: Progress) -> dict[int, int]:
    """For each size whose record falls, the bits of the best subset."""
    d = len(labels)
    winners, stack, done = {}, [(root, 1.0)], 0.0
    while stack:
        progress(min(done, 1))
        parents, share = stack.pop()
        branches = parents.split(labels)
        rows, undecided = branches.rows, branches.rows.shape[1]
        sizes = np.bitwise_count(branches.kept).astype(np.intp) + undecided
        for index in np.flatnonzero(branches.errors < records[sizes]):
            if branches.errors[index] < records[size := int(sizes[index])]:
                records[size] = branches.errors[index]
                winners[size] = int(branches.kept[index]) | (1 << d) - (1 << (d - undecided))
        # Dropping j more columns costs at least the j-th smallest cost of dropping one.
        costs = np.sort((rows @ labels) ** 2 / np.einsum("bij,bij->bi", rows, rows), axis=1)
        to_beat = records[sizes[:, None] - np.arange(1, undecided + 1)]
        alive = np.flatnonzero((branches.errors[:, None] + costs < to_beat).any(axis=1))
        starts = range(0, len(alive), BATCH)
        stack += [(branches.take(alive[at : at + BATCH]), share / len(starts)) for at in starts[::-1]]
        done += 0 if starts else share
    return winners
