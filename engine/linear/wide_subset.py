"""The search for best subsets when there are more columns than their rank, as when n is below d.

No bound can then end a branch until it holds fewer columns than the rank, so very many must be visited, and
each must be cheap. A branch is the triangular factor of its undecided columns and the labels, less their
parts along the kept columns. Keeping the next column deletes the factor's first row. Dropping it rotates
that row into the others.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.linalg.rounding import DEPENDENT
from engine.monitor import Monitor

MAX_JOINED = 8192  # branches; more would not stay in the processor's cache
TINY = 1e-100  # makes the rotation of two zeros the identity, and is lost in any other sum


@dataclass(frozen=True)
class _Branches:
    """Models that have decided the same first columns."""

    rows: list[Floats]  # of the factors, each (entries from the diagonal on, branches); labels come last
    kept: Ints  # a bit for each column that was decided and kept

    def keeping(self, column: int) -> "_Branches":
        """The branches with the next column, which has this number, kept."""
        return _Branches(self.rows[1:], self.kept | (1 << column))

    def dropping(self) -> "_Branches":
        """The branches with the next column dropped, made triangular again by Givens rotations."""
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
        return _Branches([*rotated, np.sqrt(self.rows[-1] ** 2 + extra**2)], self.kept)

    def errors(self) -> Floats:
        """The residual sum of squares of the kept columns alone."""
        return np.asarray(sum(row[-1] ** 2 for row in self.rows))

    def least_errors(self) -> Floats:
        """The same with every undecided column kept too, which no model in the branch can beat."""
        return np.asarray(self.rows[-1][0] ** 2)

    def take(self, indices: Ints) -> "_Branches":
        """Some of the branches."""
        if len(indices) == len(self.kept):
            return self
        return _Branches([row.take(indices, axis=1) for row in self.rows], self.kept[indices])

    def joined(self, others: "_Branches") -> "_Branches":
        """These branches and `others`."""
        rows = [np.concatenate(pair, axis=1) for pair in zip(self.rows, others.rows, strict=True)]
        return _Branches(rows, np.concatenate([self.kept, others.kept]))


def search_wide(X: Floats, y: Floats, to_beat: Floats, monitor: Monitor) -> dict[int, int]:
    """For each size at which a subset's error is below `to_beat[size]`, the bits of the best one no larger.

    X is (rank, d), with columns of length 1. `to_beat` (d + 1,) must not rise from size 1 on, and must be
    negative from the rank on.
    """
    rank, d = X.shape
    to_beat = to_beat.copy()
    best_bits = {}
    factor = np.zeros((d + 1, d + 1))
    factor[:rank] = np.linalg.qr(np.column_stack([X, y]), mode="r")
    root = _Branches([factor[row, row:, None] for row in range(d + 1)], kept=np.zeros(1, np.intp))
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
