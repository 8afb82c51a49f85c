"""Which computed eigenvalues are one repeated value, and the one basis that stands for its eigenspace."""

import numpy as np

from engine.arrays import Floats, Ints

# Computed eigenvalues this close, relative to their size, are copies of one.
SAME = 1e-9
# Far from the ratios of small whole numbers that symmetric graphs produce, so rounding never decides.
_LARGE = 0.7071


def runs(ascending: Floats, tolerance: float = SAME) -> Ints:
    """Where each distinct value starts."""
    return np.flatnonzero(np.diff(ascending, prepend=-np.inf) > tolerance * ascending)


def canonical(rows: Floats, count: int) -> Floats:
    """The first `count` vectors of an orthonormal basis that depends only on the span of orthonormal `rows`.

    Each is the unit vector, orthogonal to those before it, that is greatest at one vertex: the first
    at which such a vector can come near the greatest entry possible. With one row, that fixes its sign.

    >>> canonical(np.array([[0.0, -0.6, -0.8], [0.0, 0.8, -0.6]]), 2).round(9) + 0
    array([[0., 1., 0.],
           [0., 0., 1.]])
    """
    reach = np.einsum("ij,ij->j", rows, rows)  # the squared greatest entry possible at each vertex
    turns, basis = np.zeros((count, len(rows))), np.empty((count, rows.shape[1]))
    for j in range(count):
        turn = rows[:, np.argmax(reach >= _LARGE * reach.max())]
        turn = turn - turns[:j].T @ (turns[:j] @ turn)
        turns[j] = turn / np.linalg.norm(turn)
        basis[j] = turns[j] @ rows
        reach -= basis[j] ** 2
    return basis
