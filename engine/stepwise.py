"""Greedy choice of columns. Row k − 1 of a path is θ̂ on k columns, or on all that X's rank allows."""

import numpy as np

from engine.active import ActiveSet
from engine.arrays import Floats, Progress, unwatched


def forward(X: Floats, y: Floats, progress: Progress = unwatched) -> Floats:
    """Add, at each step, the column that lowers the training error most."""
    return _grown(X, y, progress)[0]


def backward(X: Floats, y: Floats, progress: Progress = unwatched) -> Floats:
    """Drop, at each step, the column whose loss raises the training error least.

    Redundant columns cost nothing, and so go first: those that forward selection never takes.
    """
    path, active = _grown(X, y, lambda done: progress(done / 2))
    rank = len(active.columns)
    for size in range(rank - 1, 0, -1):
        progress(1 - size / rank / 2)
        active.drop(int(np.argmin(active.fit(y) ** 2 / np.sum(active.inverse**2, axis=1))))
        path[size - 1] = active.theta(y)
    return path


def _grown(X: Floats, y: Floats, progress: Progress) -> tuple[Floats, ActiveSet]:
    d = X.shape[1]
    active, path = ActiveSet(X), np.zeros((d, d))
    rest, residual, untried = X.copy(), y.copy(), np.ones(d, bool)
    while len(active.columns) < min(X.shape):
        progress(len(active.columns) / min(X.shape))
        lengths = np.sqrt(np.einsum("ij,ij->j", rest, rest))
        untried &= lengths > active.floor
        if not untried.any():
            break
        gains = np.divide(abs(residual @ rest), lengths, out=np.full(d, -1.0), where=untried)
        # Among columns that tie to rounding the first wins, on any machine.
        best = int(np.argmax(untried & (gains >= gains.max() - 1e-13 * np.sqrt(y @ y))))
        untried[best] = False
        if active.add(best):
            newest = active.basis[:, -1]
            rest -= np.outer(newest, newest @ rest)
            residual -= newest * (newest @ residual)
            path[len(active.columns) - 1] = active.theta(y)
    path[len(active.columns) :] = active.theta(y)
    return path, active
