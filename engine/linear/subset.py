"""Exact best subset selection by branch and bound, with many branches in each array operation.

The search starts from all columns and decides them one by one, the most useful first. Dropping a column
never lowers the training error, so a branch ends once it cannot beat the best known subset of any size.
Dependent columns weaken that bound, and have a search of their own in `wide_subset`.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.limits import Limits, require
from engine.linalg.nested import nested_qr
from engine.linalg.qr import qr_triangle
from engine.linalg.rounding import negligible_lengths
from engine.linear.stepwise import backward_path, forward_path
from engine.linear.wide_subset import search_wide
from engine.monitor import UNMONITORED, Monitor

BATCH = 2048  # branches in one array operation
MAX_UNPRUNABLE = 200_000
TIE = 1e-14  # squared errors this close are equal, for labels of length 1


def require_searchable(d: int, rank: int, limits: Limits, *fields: str) -> None:
    """Refuse a search among `d` columns of this rank if it would take too long, blaming `fields`."""
    remedy = "Use fewer columns, or the method forward, backward or lasso."
    require(d, limits.subset_columns, "columns for best subset", remedy, *fields)
    if unprunable_subsets(d, rank) > MAX_UNPRUNABLE:
        raise InputError(
            f"Best subset among {d} columns of rank {rank} must try over {MAX_UNPRUNABLE:,} subsets, since "
            "so many fit equally well. Use more rows, fewer columns, or the method forward or lasso.",
            *fields,
        )


def unprunable_subsets(d: int, rank: int) -> int:
    """About how many subsets no bound rules out, because dropping a redundant column costs nothing."""
    return math.comb(d, min(rank, d - rank))


def best_subset_path(X: Floats, y: Floats, monitor: Monitor = UNMONITORED) -> Floats:
    """The path (d, d) whose row k − 1 is θ̂ on the k columns of least training error.

    Past the rank of X (n, d), the rows repeat.
    """
    d = X.shape[1]
    lengths = np.linalg.norm(X, axis=0)
    usable = np.flatnonzero(lengths > negligible_lengths(X))
    path = np.zeros((d, d))
    if len(usable) == 0 or y @ y == 0:
        return path
    unit_path = _unit_path(X[:, usable] / lengths[usable], y / np.linalg.norm(y), monitor)
    rescaled = unit_path * np.linalg.norm(y) / lengths[usable]
    path[:, usable] = rescaled[np.minimum(np.arange(d), len(usable) - 1)]
    return path


def _unit_path(X: Floats, y: Floats, monitor: Monitor) -> Floats:
    """The best subset path, for columns and labels of length 1."""
    d = X.shape[1]
    span = nested_qr(X).basis
    rank = span.shape[1]
    require_searchable(d, rank, Limits())

    # The better of the two greedy paths is the one to beat.
    greedy = np.stack([forward_path(X, y), backward_path(X, y)])
    forward_errors, backward_errors = np.sum((greedy @ X.T - y) ** 2, axis=2)
    path: Floats = np.where((backward_errors < forward_errors - TIE)[:, None], greedy[1], greedy[0])
    to_beat = np.full(d + 1, -np.inf)
    to_beat[1:rank] = np.minimum(forward_errors, backward_errors)[: rank - 1] - TIE
    order = np.argsort(-np.count_nonzero(greedy, axis=(0, 1)), kind="stable")

    if rank < d:
        inside = y @ span
        unreachable = np.sum((y - span @ inside) ** 2)
        best_bits = search_wide(span.T @ X[:, order], inside, to_beat - unreachable, monitor)
    else:
        best_bits = _search(X[:, order], y, to_beat, monitor)
    for size, bits in best_bits.items():
        columns = order[(bits >> np.arange(d)) & 1 == 1]
        triangle = qr_triangle(np.column_stack([X[:, columns], y]))[: len(columns)]
        path[size - 1] = 0
        path[size - 1, columns] = np.linalg.solve(triangle[:, :-1], triangle[:, -1])
    return path


@dataclass(frozen=True)
class _Branches:
    """Models that have decided the same first columns, and still hold all the others."""

    directions: Floats  # (branches, undecided, d): for each undecided column, the direction it alone adds
    errors: Floats  # the residual sum of squares
    kept: Ints  # a bit for each column that was decided and kept

    def take(self, indices: Ints) -> "_Branches":
        """Some of the branches."""
        return _Branches(self.directions[indices], self.errors[indices], self.kept[indices])

    def split(self, labels: Floats) -> "_Branches":
        """Each branch twice: keeping the next column, and dropping it."""
        _, undecided, d = self.directions.shape
        lost = self.directions[:, :1] / np.linalg.norm(self.directions[:, :1], axis=2, keepdims=True)
        others = self.directions[:, 1:]
        next_bit = 1 << (d - undecided)
        return _Branches(
            directions=np.concatenate([others, others - (others @ lost.mT) * lost]),
            errors=np.concatenate([self.errors, self.errors + (lost[:, 0] @ labels) ** 2]),
            kept=np.concatenate([self.kept | next_bit, self.kept]),
        )


def _search(X: Floats, y: Floats, to_beat: Floats, monitor: Monitor) -> dict[int, int]:
    """For each size at which a subset's error is below `to_beat`, the bits of the best one.

    The columns of X (n, d) must be independent.
    """
    d = X.shape[1]
    basis, triangle = np.linalg.qr(X)
    labels = y @ basis
    error = np.sum((y - basis @ labels) ** 2)
    root = _Branches(np.linalg.inv(triangle)[None], errors=np.array([error]), kept=np.zeros(1, np.intp))
    best_bits = {}
    stack = [(root, 1.0)]  # each with its share of the whole search
    done = 0.0
    while stack:
        monitor.progress(min(done, 1))
        parents, share = stack.pop()
        branches = parents.split(labels)
        directions = branches.directions
        undecided = directions.shape[1]
        undecided_bits = (1 << d) - (1 << (d - undecided))
        sizes = np.bitwise_count(branches.kept).astype(np.intp) + undecided
        for index in np.flatnonzero(branches.errors < to_beat[sizes]):
            size = int(sizes[index])
            if branches.errors[index] < to_beat[size]:
                to_beat[size] = branches.errors[index]
                best_bits[size] = int(branches.kept[index]) | undecided_bits

        # Dropping j more columns costs at least the j-th smallest cost of dropping one.
        costs = np.sort((directions @ labels) ** 2 / np.einsum("bij,bij->bi", directions, directions), axis=1)
        smaller_sizes = sizes[:, None] - np.arange(1, undecided + 1)
        promising = np.flatnonzero((branches.errors[:, None] + costs < to_beat[smaller_sizes]).any(axis=1))
        starts = range(0, len(promising), BATCH)
        for start in reversed(starts):
            stack.append((branches.take(promising[start : start + BATCH]), share / len(starts)))
        if not starts:
            done += share
    return best_bits
