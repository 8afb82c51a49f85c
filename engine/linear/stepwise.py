"""Forward and backward stepwise selection, on a stack of problems at once.

Each function takes X (sets, n, d) and y (sets, n). Row k − 1 of a set's path (d, d) is θ̂ on k columns, or on
as many as the rank of its X allows. A simulation fits many small sets, and stacking them saves the
interpreter's overhead on all but one.
"""

from collections.abc import Iterator

import numpy as np

from engine.arrays import Floats, Ints
from engine.linalg.rounding import negligible_lengths
from engine.monitor import UNMONITORED, Monitor

_STEPS_PER_REPORT = 16  # a report of progress takes as long as a step of a small search


def forward_paths(X: Floats, y: Floats, monitor: Monitor = UNMONITORED) -> Floats:
    """Return the paths (sets, d, d) that add, at each step, the column that lowers the error most."""
    sets, _, d = X.shape
    paths = np.empty((sets, d, d))
    for members, inverse, coordinates in _orthonormalise_greedily(X, y, monitor):
        paths[members] = _nested_fits(inverse, coordinates)
    return paths


def backward_paths(X: Floats, y: Floats, monitor: Monitor = UNMONITORED) -> Floats:
    """Return the paths (sets, d, d) that drop, at each step, the column that the fit needs least.

    Redundant columns cost nothing, and so go first: they are the columns that forward selection never takes.
    """
    return forward_and_backward_paths(X, y, monitor)[1]


def forward_and_backward_paths(X: Floats, y: Floats, monitor: Monitor = UNMONITORED) -> tuple[Floats, Floats]:
    """Return the `forward_paths` and the `backward_paths`, which start from the same factorisation."""
    sets, _, d = X.shape
    forward, backward = np.empty((2, sets, d, d))
    for members, inverse, coordinates in _orthonormalise_greedily(X, y, monitor.subtask(end=0.5)):
        forward[members] = paths = _nested_fits(inverse, coordinates)
        _drop_columns(paths, inverse, coordinates, monitor.subtask(start=0.5))
        backward[members] = paths
    return forward, backward


def _orthonormalise_greedily(X: Floats, y: Floats, monitor: Monitor) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Orthonormalise the columns of each X in the order of forward selection.

    For each group of sets with the same rank, yield their indices, the matrices (group, d, rank) by which X
    gives the basis, and the coordinates (group, rank) of y in the basis.

    This is modified Gram–Schmidt, which solves least squares stably because y is reduced with the columns.
    """
    sets, n, d = X.shape
    steps = min(n, d)
    each = np.arange(sets)
    negligible = negligible_lengths(X)
    tie = 1e-13 * np.linalg.norm(y, axis=1, keepdims=True)
    # Each row is a column, less its part along the basis so far. The last row is the residual of y.
    rest = np.empty((sets, d + 1, n))
    columns, residual = rest[:, :d], rest[:, d, :, None]
    columns[:], rest[:, d] = X.mT, y
    triangles = np.zeros((sets, steps, d + 1))
    orders = np.full((sets, steps), -1)  # −1 once no independent column is left
    for step in range(steps):
        if step % _STEPS_PER_REPORT == 0:
            monitor.progress(step / steps)
        lengths = np.sqrt(np.vecdot(columns, columns))
        is_usable = lengths > negligible
        if not is_usable.any():
            break
        lengths[~is_usable] = np.inf  # so that a set with no usable column takes a step of 0
        benefits = np.where(is_usable, abs(columns @ residual)[..., 0] / lengths, -np.inf)
        # Among columns that tie to rounding the first wins, on any machine.
        best = (benefits >= benefits.max(axis=1, keepdims=True) - tie).argmax(axis=1)
        newest = rest[each, best] / lengths[each, best, None]
        triangles[:, step] = along = (rest @ newest[..., None])[..., 0]
        rest -= _outer_products(along, newest)
        rest[each, best] = 0
        orders[:, step] = np.where(is_usable[each, best], best, -1)
    ranks = np.count_nonzero(orders >= 0, axis=1)
    for rank in set(ranks.tolist()):
        members = np.flatnonzero(ranks == rank)
        order, triangle = orders[members, :rank], triangles[members, :rank]
        square = np.take_along_axis(triangle, order[:, None], axis=2)
        inverse = np.zeros((len(members), d, rank))
        inverse[np.arange(len(members))[:, None], order] = np.triu(np.linalg.inv(square))
        yield members, inverse, triangle[..., d]


def _nested_fits(inverse: Floats, coordinates: Floats) -> Floats:
    """Return the least squares θ̂ (sets, d, d) on the first 1, 2, … vectors of an orthonormal basis.

    The basis is X @ `inverse` (sets, d, rank), and `coordinates` (sets, rank) are those of y in the basis.
    """
    sets, d, rank = inverse.shape
    moves = np.zeros((sets, d, d))
    moves[:, :rank] = inverse.mT * coordinates[..., None]
    return moves.cumsum(axis=1)


def _drop_columns(paths: Floats, inverse: Floats, coordinates: Floats, monitor: Monitor) -> None:
    """Overwrite the forward `paths` of a group of `_orthonormalise_greedily` with its backward paths."""
    sets, rank = coordinates.shape
    each = np.arange(sets)
    # Row j of `inverse` points along the direction that column j alone adds to the fit.
    columns = np.argsort(~inverse.any(axis=2), axis=1, kind="stable")[:, :rank]
    inverse = inverse[each[:, None], columns]
    theta = (inverse @ coordinates[..., None])[..., 0]
    for size in range(rank - 1, 0, -1):
        if size % _STEPS_PER_REPORT == 0:
            monitor.progress(1 - size / rank)
        squares = np.vecdot(inverse, inverse)
        worst = (theta * theta / squares).argmin(axis=1)
        # After this Householder reflection, only the last basis vector needs the dropped column.
        reflector = inverse[each, worst] / np.sqrt(squares[each, worst, None])
        reflector[:, -1] += np.copysign(1, reflector[:, -1])
        scaled = reflector[:, :-1] / abs(reflector[:, -1:])
        inverse[each, worst], columns[each, worst] = inverse[:, size], columns[:, size]
        along = (inverse[:, :size] @ reflector[..., None])[..., 0]
        inverse = inverse[:, :size, :size] - _outer_products(along, scaled)
        coordinates = coordinates[:, :size] - np.vecdot(coordinates, reflector)[:, None] * scaled
        theta = (inverse @ coordinates[..., None])[..., 0]
        paths[:, size - 1] = 0
        paths[each[:, None], size - 1, columns[:, :size]] = theta


def _outer_products(a: Floats, b: Floats) -> Floats:
    """Return the outer product of each row of a (sets, k) with the same row of b (sets, m): (sets, k, m)."""
    # BLAS is quickest for one large product, and `einsum` beats broadcasting for many small ones.
    return np.asarray(np.dot(a.T, b)[None] if len(a) == 1 else np.einsum("sk,sm->skm", a, b))
