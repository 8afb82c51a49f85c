"""Exact best subset selection by branch and bound, with many branches in each array operation.

The search starts from all columns and decides them one by one, the most useful first. Dropping a column never
lowers the training error, so a branch ends once it cannot beat the best known subset of any size. A subset is
stored as a bit mask, with a bit for each column.

Dependent columns, as when n < d, weaken that bound: no branch ends until it holds fewer columns than the
rank. Very many branches must then be visited, so `_search_wide` uses a form in which each is cheaper.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.limits import Limits, require
from engine.linalg.qr import nested_qr, qr_triangle
from engine.linalg.rounding import DEPENDENT, negligible_lengths
from engine.linear.stepwise import backward_path, forward_path
from engine.monitor import UNMONITORED, Monitor

BATCH = 2048  # branches in one array operation
MAX_UNPRUNABLE = 200_000
TIE = 1e-14  # squared errors this close are equal, for labels of length 1
MAX_JOINED = 8192  # branches; more would not stay in the processor's cache
TINY = 1e-100  # makes the rotation of two zeros the identity, and is lost in any other sum


def require_searchable(d: int, rank: int, limits: Limits, *fields: str) -> None:
    """Raise an InputError that blames `fields` if searching `d` columns of this rank would take too long."""
    remedy = "Use fewer columns, or the method forward, backward or lasso."
    require(d, limits.subset_columns, "columns for best subset", remedy, *fields)
    if unprunable_subsets(d, rank) > MAX_UNPRUNABLE:
        raise InputError(
            f"Best subset among {d} columns of rank {rank} must try over {MAX_UNPRUNABLE:,} subsets, since "
            "so many fit equally well. Use more rows, fewer columns, or the method forward or lasso.",
            *fields,
        )


def unprunable_subsets(d: int, rank: int) -> int:
    """Estimate how many subsets of d columns no bound rules out, since a redundant column is free to drop."""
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
        best_bits = _search_wide(span.T @ X[:, order], inside, to_beat - unreachable, monitor)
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
    """Hold branches of the search that have decided the same first columns, and still have all the others."""

    directions: Floats  # (branches, undecided, d): for each undecided column, the direction it alone adds
    errors: Floats  # the residual sum of squares
    kept: Ints  # a bit for each column that was decided and kept

    def take(self, indices: Ints) -> "_Branches":
        """Return the branches with these indices."""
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


@dataclass(frozen=True)
class _WideBranches:
    """Hold branches of the search among dependent columns, which have decided the same first columns.

    A branch is the triangular factor of its undecided columns and the labels, less their parts along the kept
    columns. Keeping the next column deletes the factor's first row, and dropping the column rotates that row
    into the others.
    """

    rows: list[Floats]  # of the factors, each (entries from the diagonal on, branches); labels come last
    kept: Ints  # a bit for each column that was decided and kept

    def keeping(self, column: int) -> "_WideBranches":
        """Return the branches with the next column, whose index is `column`, kept."""
        return _WideBranches(self.rows[1:], self.kept | (1 << column))

    def dropping(self) -> "_WideBranches":
        """Return the branches with the next column dropped, made triangular again by Givens rotations."""
        extra = self.rows[0][1:]
        rotated = []
        for row in self.rows[1:-1]:
            first = row[0] + TINY
            length = np.sqrt(first * first + extra[0] * extra[0])
            cosine = first / length
            sine = extra[0] / length
            rotated.append(cosine * row)
            rotated[-1] += sine * extra
            extra = cosine * extra[1:]
            extra -= sine * row[1:]
        return _WideBranches([*rotated, np.sqrt(self.rows[-1] ** 2 + extra**2)], self.kept)

    def errors(self) -> Floats:
        """Return each branch's residual sum of squares on its kept columns alone."""
        return np.asarray(sum(row[-1] ** 2 for row in self.rows))

    def least_errors(self) -> Floats:
        """Return each branch's lower bound: its residual sum of squares with every undecided column kept."""
        return np.asarray(self.rows[-1][0] ** 2)

    def take(self, indices: Ints) -> "_WideBranches":
        """Return the branches with these indices, which must be increasing."""
        if len(indices) == len(self.kept):
            return self
        return _WideBranches([row.take(indices, axis=1) for row in self.rows], self.kept[indices])

    def joined(self, others: "_WideBranches") -> "_WideBranches":
        """Return these branches followed by `others`."""
        rows = [np.concatenate(pair, axis=1) for pair in zip(self.rows, others.rows, strict=True)]
        return _WideBranches(rows, np.concatenate([self.kept, others.kept]))


def _search_wide(X: Floats, y: Floats, to_beat: Floats, monitor: Monitor) -> dict[int, int]:
    """Search dependent columns for subsets whose residual sum of squares is below `to_beat[size]`.

    Return a map from each size that was beaten to the bit mask of the best subset of at most that size. X is
    (rank, d), with columns of length 1. `to_beat` (d + 1,) must not rise from size 1 on, and must be negative
    from the rank on.
    """
    rank, d = X.shape
    to_beat = to_beat.copy()
    best_bits = {}
    factor = np.zeros((d + 1, d + 1))
    factor[:rank] = np.linalg.qr(np.column_stack([X, y]), mode="r")
    root = _WideBranches([factor[row, row:, None] for row in range(d + 1)], kept=np.zeros(1, np.intp))
    stack = [(root, 1.0)]  # each with its share of the whole search
    done = 0.0
    while stack:
        monitor.progress(min(done, 1))
        parents, share = stack.pop()
        column = d + 1 - len(parents.rows)
        larger = parents.keeping(column)
        sizes = np.bitwise_count(larger.kept).astype(np.intp)
        errors = larger.errors()
        is_independent = abs(parents.rows[0][0]) > DEPENDENT
        better = np.flatnonzero(is_independent & (errors < to_beat[sizes]))
        for size in np.unique(sizes[better]):
            rivals = better[sizes[better] == size]
            best = rivals[errors[rivals].argmin()]
            # A subset also stands for every larger size, so that `to_beat` never rises.
            for beaten in size + np.flatnonzero(errors[best] < to_beat[size:]):
                to_beat[beaten] = errors[best]
                best_bits[int(beaten)] = int(larger.kept[best])

        children = []
        if column < d - 1:
            larger = larger.take(
                np.flatnonzero(is_independent & (larger.least_errors() < to_beat[sizes + 1]))
            )
            smaller = parents.dropping()
            smaller = smaller.take(np.flatnonzero(smaller.least_errors() < to_beat[sizes]))
            children = [branches for branches in (smaller, larger) if len(branches.kept)]
        if len(children) == 2 and len(smaller.kept) + len(larger.kept) <= MAX_JOINED:
            children = [smaller.joined(larger)]
        stack.extend((branches, share / len(children)) for branches in children)
        if not children:
            done += share
    return best_bits
