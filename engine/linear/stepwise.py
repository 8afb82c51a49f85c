"""Greedy choice of columns. Row k − 1 of a path is θ̂ on k columns, or on all that X's rank allows."""

import numpy as np

from engine.arrays import Floats
from engine.linalg.active_set import ActiveSet
from engine.linalg.rounding import column_lengths
from engine.monitor import UNMONITORED, Monitor


def forward_path(X: Floats, y: Floats, monitor: Monitor = UNMONITORED) -> Floats:
    """The path (d, d) that adds, at each step, the column that lowers the training error most."""
    path, _ = _add_columns(X, y, monitor)
    return path


def backward_path(X: Floats, y: Floats, monitor: Monitor = UNMONITORED) -> Floats:
    """The path (d, d) that drops, at each step, the column whose loss raises the training error least.

    Redundant columns cost nothing, and so go first: those that forward selection never takes.
    """
    path, active = _add_columns(X, y, monitor.subtask(end=0.5))
    rank = len(active.columns)
    for size in range(rank - 1, 0, -1):
        monitor.progress(1 - size / rank / 2)
        costs = active.coefficients(y) ** 2 / np.sum(active.inverse**2, axis=1)
        active.drop(int(np.argmin(costs)))
        path[size - 1] = active.theta(y)
    return path


def _add_columns(X: Floats, y: Floats, monitor: Monitor) -> tuple[Floats, ActiveSet]:
    """The forward path, and the columns that it ends with."""
    d = X.shape[1]
    active = ActiveSet(X)
    path = np.zeros((d, d))
    unexplained = X.copy()  # each column, less its part along the active ones
    residual = y.copy()
    untried = np.ones(d, bool)
    while len(active.columns) < min(X.shape):
        monitor.progress(len(active.columns) / min(X.shape))
        lengths = column_lengths(unexplained)
        untried &= lengths > active.negligible
        if not untried.any():
            break
        benefits = np.divide(abs(residual @ unexplained), lengths, out=np.full(d, -1.0), where=untried)
        # Among columns that tie to rounding the first wins, on any machine.
        best = int(np.argmax(untried & (benefits >= benefits.max() - 1e-13 * np.sqrt(y @ y))))
        untried[best] = False
        if active.add(best):
            newest = active.basis[:, -1]
            unexplained -= np.outer(newest, newest @ unexplained)
            residual -= newest * (newest @ residual)
            path[len(active.columns) - 1] = active.theta(y)
    path[len(active.columns) :] = active.theta(y)
    return path, active
