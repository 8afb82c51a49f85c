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
from engine.linear.stepwise import forward_and_backward_paths
from engine.monitor import UNMONITORED, Monitor

BATCH = 2048  # branches in one array operation
MAX_UNPRUNABLE = 200_000
TIE = 1e-14  # squared errors this close are equal, for labels of length 1
MAX_JOINED = 8192  # branches; more would not stay in the processor's cache
TINY = 1e-100  # makes the rotation of two zeros the identity, and is lost in any other sum


def require_searchable(d: int, rank: int, limits: Limits, *fields: str) -> None:
    """Raise InputError past `limits.subset_columns` columns, or MAX_UNPRUNABLE `unprunable_subsets`.

    `rank` is that of the d columns, and `fields` names the parameters at fault.
    """
    remedy = "Use fewer columns, or the method forward, backward or lasso."
    require(d, limits.subset_columns, "columns for best subset", remedy, *fields)
    if unprunable_subsets(d, rank) > MAX_UNPRUNABLE:
        raise InputError(
            f"Best subset among {d} columns of rank {rank} must try over {MAX_UNPRUNABLE:,} subsets, since "
            "so many fit equally well. Use more rows, fewer columns, or the method forward or lasso.",
            *fields,
        )


def unprunable_subsets(d: int, rank: int) -> int:
    """Return C(d, rank), about how many subsets a search cannot prune: each may fit as well as all d."""
    return math.comb(d, min(rank, d - rank))


def best_subset_paths(X: Floats, y: Floats, monitor: Monitor = UNMONITORED) -> Floats:
    """Return the best subset paths (sets, d, d) for a stack of problems X (sets, n, d) and y (sets, n).

    Row k − 1 of a path is θ̂ on the k columns of least training error. Past the rank of X, the rows repeat.
    """
    sets, _, d = X.shape
    lengths = np.linalg.norm(X, axis=1, keepdims=True)
    label_lengths = np.linalg.norm(y, axis=1, keepdims=True)
    is_usable = (lengths[:, 0] > negligible_lengths(X)) & (label_lengths > 0)
    paths = np.zeros((sets, d, d))
    # Sets with the same usable columns, which are usually all the sets, are searched together.
    for mask in np.unique(is_usable[is_usable.any(axis=1)], axis=0):
        members, columns = np.flatnonzero((is_usable == mask).all(axis=1)), np.flatnonzero(mask)
        scales, label_scales = lengths[members][..., columns], label_lengths[members]
        unit_paths = _unit_paths(X[members][..., columns] / scales, y[members] / label_scales, monitor)
        rescaled = unit_paths * label_scales[..., None] / scales
        paths[np.ix_(members, np.arange(d), columns)] = rescaled[
            :, np.minimum(np.arange(d), len(columns) - 1)
        ]
    return paths


def _unit_paths(X: Floats, y: Floats, monitor: Monitor) -> Floats:
    """Return the `best_subset_paths`, for columns and labels of length 1."""
    sets, n, d = X.shape
    pivots = np.diagonal(np.linalg.qr(X, mode="r"), axis1=1, axis2=2)
    is_independent = (abs(pivots) > DEPENDENT).all(axis=1) & (n >= d)
    spans = {index: nested_qr(X[index]).basis for index in np.flatnonzero(~is_independent).tolist()}
    ranks = np.array([spans[index].shape[1] if index in spans else d for index in range(sets)])
    for rank in set(ranks.tolist()):
        require_searchable(d, rank, Limits())

    # The better of the two greedy paths is the one to beat.
    greedy = np.stack(forward_and_backward_paths(X, y))
    forward_errors, backward_errors = np.sum((greedy @ X.mT - y[:, None]) ** 2, axis=3)
    paths: Floats = np.where((backward_errors < forward_errors - TIE)[..., None], greedy[1], greedy[0])
    to_beat = np.full((sets, d + 1), -np.inf)
    greedy_errors = np.minimum(forward_errors, backward_errors)
    to_beat[:, 1:] = np.where(np.arange(1, d + 1) < ranks[:, None], greedy_errors - TIE, -np.inf)
    orders = np.argsort(-np.count_nonzero(greedy, axis=(0, 2)), axis=1, kind="stable")
    X = np.take_along_axis(X, orders[:, None], axis=2)

    best_bits = {}
    if len(members := np.flatnonzero(is_independent)):
        found = _search(X[members], y[members], to_beat[members], monitor.subtask(end=len(members) / sets))
        best_bits = {(int(members[member]), size): bits for (member, size), bits in found.items()}
    for done, (index, span) in enumerate(spans.items(), start=len(members)):
        inside = y[index] @ span
        unreachable = np.sum((y[index] - span @ inside) ** 2)
        by_size = _search_wide(
            span.T @ X[index], inside, to_beat[index] - unreachable, monitor.part(done, sets)
        )
        best_bits |= {(index, size): bits for size, bits in by_size.items()}

    for (index, size), bits in best_bits.items():
        columns = np.flatnonzero((bits >> np.arange(d)) & 1)
        triangle = qr_triangle(np.column_stack([X[index][:, columns], y[index]]))[: len(columns)]
        paths[index, size - 1] = 0
        paths[index, size - 1, orders[index, columns]] = np.linalg.solve(triangle[:, :-1], triangle[:, -1])
    return paths


@dataclass(frozen=True)
class _Branches:
    """Hold branches of the search that have decided the same first columns, and still have all the others.

    Only the part of the fit that the undecided columns add can still be lost. So a branch is stored in an
    orthonormal basis of that part, which has one vector fewer after each decision.
    """

    directions: (
        Floats  # (undecided, undecided, branches): the direction that each undecided column alone adds
    )
    labels: Floats  # (undecided, branches): y in the same basis
    errors: Floats  # the residual sum of squares
    kept: Ints  # a bit for each column that was decided and kept
    sets: Ints  # the index of each branch's problem in the stack

    def take(self, indices: Ints) -> "_Branches":
        """Return the branches with these indices."""
        return _Branches(*(array.take(indices, axis=-1) for array in vars(self).values()))

    def split(self, column: int) -> "_Branches":
        """Return each branch twice: keeping the next column, whose index is `column`, and dropping it.

        `directions` is upper triangular, so keeping the column deletes its first row and column. To drop
        it, Givens rotations first gather its direction into the first basis vector, which is then deleted.
        """
        undecided, count = self.labels.shape
        directions = np.concatenate([self.directions[1:, 1:]] * 2, axis=2)
        labels = np.concatenate([self.labels[1:]] * 2, axis=1)
        lost = self.directions[0]
        lengths = np.sqrt(np.cumsum(lost * lost, axis=0))
        lengths[0] = lost[0]
        cosines, sines = lengths[:-1] / lengths[1:], lost[1:] / lengths[1:]
        lost_part, lost_label = np.zeros((undecided - 1, count)), self.labels[0]
        for j, (cosine, sine) in enumerate(zip(cosines, sines, strict=True)):
            entries, part = self.directions[1 : j + 2, j + 1], lost_part[: j + 1]
            directions[: j + 1, j, count:] = cosine * entries - sine * part
            part[:] = cosine * part + sine * entries
            labels[j, count:] = cosine * self.labels[j + 1] - sine * lost_label
            lost_label = cosine * lost_label + sine * self.labels[j + 1]
        return _Branches(
            directions=directions,
            labels=labels,
            errors=np.concatenate([self.errors, self.errors + lost_label**2]),
            kept=np.concatenate([self.kept | (1 << column), self.kept]),
            sets=np.tile(self.sets, 2),
        )


def _search(X: Floats, y: Floats, to_beat: Floats, monitor: Monitor) -> dict[tuple[int, int], int]:
    """Search each X (sets, n, d) of independent columns for subsets with an error below `to_beat[set, size]`.

    Return a map from each (set, size) that was beaten to the bit mask of its best subset. `to_beat` is
    lowered in place to those subsets' residual sums of squares.
    """
    sets, _, d = X.shape
    basis, triangle = np.linalg.qr(X)
    labels = np.vecdot(basis.mT, y[:, None])
    root = _Branches(
        directions=np.linalg.inv(triangle).transpose(1, 2, 0),
        labels=labels.T,
        errors=np.sum((y - np.vecdot(basis, labels[:, None])) ** 2, axis=1),
        kept=np.zeros(sets, np.intp),
        sets=np.arange(sets),
    )
    best_bits = {}
    stack = [(root, 1.0)]  # each with its share of the whole search
    done = 0.0
    while stack:
        monitor.progress(min(done, 1))
        parents, share = stack.pop()
        undecided = len(parents.labels) - 1
        branches = parents.split(column=d - undecided - 1)
        undecided_bits = (1 << d) - (1 << (d - undecided))
        sizes = np.bitwise_count(branches.kept).astype(np.intp) + undecided
        for index in np.flatnonzero(branches.errors < to_beat[branches.sets, sizes]):
            key = int(branches.sets[index]), int(sizes[index])
            if branches.errors[index] < to_beat[key]:
                to_beat[key] = branches.errors[index]
                best_bits[key] = int(branches.kept[index]) | undecided_bits

        # Dropping j more columns costs at least the j-th smallest cost of dropping one.
        directions = branches.directions
        thetas = np.einsum("ijb,jb->ib", directions, branches.labels)
        costs = np.sort((thetas**2 / np.einsum("ijb,ijb->ib", directions, directions)).T, axis=1)
        bounds = to_beat.take((branches.sets * (d + 1) + sizes)[:, None] - np.arange(1, undecided + 1))
        promising = np.flatnonzero((branches.errors[:, None] + costs < bounds).any(axis=1))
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
