"""Choose columns greedily. Row k − 1 of a path is θ̂ on k columns, or on all that X's rank allows."""

import math

import numpy as np

from engine.arrays import Floats
from engine.linalg.rounding import negligible_lengths
from engine.monitor import UNMONITORED, Monitor

_STEPS_PER_REPORT = 16  # a report of progress takes as long as a step of a small search


def forward_path(X: Floats, y: Floats, monitor: Monitor = UNMONITORED) -> Floats:
    """Return the path (d, d) that adds, at each step, the column that lowers the training error most."""
    inverse, coordinates = _add_columns(X, y, monitor)
    return _nested_fits(inverse, coordinates)


def backward_path(X: Floats, y: Floats, monitor: Monitor = UNMONITORED) -> Floats:
    """Return the path (d, d) that drops, at each step, the column whose loss raises the training error least.

    Redundant columns cost nothing, and so go first: they are the columns that forward selection never takes.
    """
    inverse, coordinates = _add_columns(X, y, monitor.subtask(end=0.5))
    path = _nested_fits(inverse, coordinates)
    rank = len(coordinates)
    # Row j of `inverse` points along the direction that column j alone adds to the fit.
    columns = np.flatnonzero(inverse.any(axis=1))
    inverse = inverse[columns]
    theta = inverse @ coordinates
    for size in range(rank - 1, 0, -1):
        if size % _STEPS_PER_REPORT == 0:
            monitor.progress(1 - size / rank / 2)
        squares = np.vecdot(inverse, inverse)
        worst = (theta * theta / squares).argmin()
        # After this Householder reflection, only the last basis vector needs the dropped column.
        reflector = inverse[worst] / math.sqrt(squares[worst])
        reflector[-1] += math.copysign(1, reflector[-1])
        scaled = reflector[:-1] / abs(reflector[-1])
        inverse[worst], columns[worst] = inverse[size], columns[size]
        inverse = inverse[:size, :size] - (inverse[:size] @ reflector)[:, None] * scaled
        coordinates = coordinates[:size] - (coordinates @ reflector) * scaled
        theta = inverse @ coordinates
        path[size - 1] = 0
        path[size - 1, columns[:size]] = theta
    return path


def _nested_fits(inverse: Floats, coordinates: Floats) -> Floats:
    """Return the path (d, d) of the fits along the first 1, 2, … basis vectors of `_add_columns`."""
    moves = np.zeros((len(inverse), len(inverse)))
    moves[: len(coordinates)] = (inverse * coordinates).T
    return moves.cumsum(axis=0)


def _add_columns(X: Floats, y: Floats, monitor: Monitor) -> tuple[Floats, Floats]:
    """Orthonormalise the columns of X (n, d) in the order of forward selection.

    Return the matrix (d, rank) by which X gives that basis, and the coordinates (rank,) of y in the basis.
    This is modified Gram–Schmidt, which solves least squares stably because y is reduced with the columns.
    """
    d = X.shape[1]
    most = min(X.shape)
    negligible = negligible_lengths(X)
    tie = 1e-13 * math.sqrt(y @ y)
    # Each row is a column, less its part along the basis so far. The last row is the residual of y.
    rest = np.vstack([X.T, y])
    triangle = np.zeros((most, d + 1))
    order: list[int] = []
    while len(order) < most:
        if len(order) % _STEPS_PER_REPORT == 0:
            monitor.progress(len(order) / most)
        lengths = np.sqrt(np.vecdot(rest[:d], rest[:d]))
        is_usable = lengths > negligible
        benefits = np.divide(abs(rest[:d] @ rest[d]), lengths, out=np.full(d, -np.inf), where=is_usable)
        # Among columns that tie to rounding the first wins, on any machine.
        best = int((benefits >= benefits[benefits.argmax()] - tie).argmax())
        if not is_usable[best]:
            break
        newest = rest[best] / lengths[best]
        triangle[len(order)] = along = rest @ newest
        rest -= np.dot(along[:, None], newest[None])  # BLAS forms this product faster than `np.outer`
        rest[best] = 0
        order.append(best)
    rank = len(order)
    inverse = np.zeros((d, rank))
    inverse[order] = np.triu(np.linalg.inv(triangle[:rank, order]))
    return inverse, triangle[:rank, d]
