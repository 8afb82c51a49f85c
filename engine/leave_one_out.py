"""Exact leave-one-out errors of a linear smoother, for every penalty, without refitting.

With R = I − H, row i left out misses by (Ry)_i/R_ii, at a fixed nλ. Leaving it out also moves the mean
that is subtracted from y. A linear model has a free intercept, so R sends constants to 0 and that is all.
Any other kernel's residual becomes ((Ry)_i + y_i (R1)_i/(n − 1))/R_ii.

R is built from what the smoother loses, nλ/(μ + nλ), and never as 1 − h: at a tiny λ that has no digits.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Progress, unwatched
from engine.eigensystem import Eigensystem, product

BLOCK = 250_000  # numbers in one block of rows, which keeps memory flat however many rows there are


@dataclass(frozen=True)
class Scores:
    """Mean squared errors on the training rows, (complexities, targets).

    `gcv` is generalised cross-validation, train/(1 − tr H/n)², which gives every row the mean leverage.
    """

    train: Floats
    loo: Floats
    gcv: Floats


def ridge_scores(system: Eigensystem, Y: Floats, shifts: Floats, progress: Progress = unwatched) -> Scores:
    """The scores of (kernel) ridge on centred Y (n, t), for each shift nλ ≥ 0."""
    # At λ = 0 a row of leverage 1 gives 0/0. A vanishing shift gives the limit, which is the refit.
    vanishing = 1e-60 * float(abs(system.values).min(initial=1))
    lifted = np.maximum(shifts, vanishing)
    inverses = system.inverses(shifts)
    train, gcv = _train_and_gcv(system, shifts[:, None] * inverses, Y)
    return Scores(train, _loo(system, lifted[:, None] * inverses, Y, 0, progress), gcv)


def projection_scores(basis: Floats, kept: Floats, Y: Floats, progress: Progress = unwatched) -> Scores:
    """The scores of projecting centred Y on the columns of `basis` that each row of `kept` marks with 1.

    `loo` is NaN where a row has leverage 1: that refit depends on more than the projection.
    """
    system = Eigensystem(basis, np.ones(basis.shape[1]), None, 0)
    train, gcv = _train_and_gcv(system, 1 - kept, Y)
    return Scores(train, _loo(system, 1 - kept, Y, 1e-14, progress), gcv)


def _train_and_gcv(system: Eigensystem, lost: Floats, Y: Floats) -> tuple[Floats, Floats]:
    n, rank = system.vectors.shape
    train = (np.sum(system.outside(Y) ** 2, axis=0) + lost**2 @ (system.vectors.T @ Y) ** 2) / n
    # n − tr H, with H the whole map from labels to fitted values, centring included.
    if system.null is None:
        spare = n - 1 - rank + lost.sum(axis=1)
    else:
        spare = lost @ (1 - system.vectors.sum(axis=0) ** 2 / n) + np.sum(
            1 - system.null.sum(axis=0) ** 2 / n
        )
    return train, train / np.where(spare > 1e-100, spare / n, np.nan)[:, None] ** 2


def _loo(system: Eigensystem, lost: Floats, Y: Floats, floor: float, progress: Progress) -> Floats:
    n, targets = Y.shape
    V = Y if system.null is None else np.column_stack([Y, np.ones(n)])
    outside, slack = _unreached(system, V)
    inside = lost.T[:, :, None] * (system.vectors.T @ V)[:, None, :]
    total = np.zeros((len(lost), targets))
    step = max(64, BLOCK // max(len(lost) * V.shape[1], len(system.values)))
    for start in range(0, n, step):
        progress(start / n)
        rows = slice(start, start + step)
        U = system.vectors[rows]
        misses = product(U, inside)
        misses += outside[rows, None, :]
        if system.null is not None:
            misses = misses[:, :, :-1] + misses[:, :, -1:] * (Y[rows, None, :] / (n - 1))
        diagonal = U**2 @ lost.T + slack[rows, None]
        misses /= np.where(abs(diagonal) > floor, diagonal, np.nan)[:, :, None]
        total += np.einsum("imt,imt->mt", misses, misses)
    return total / float(n)


def _unreached(system: Eigensystem, V: Floats) -> tuple[Floats, Floats]:
    """PV and the diagonal of P, the projection on K's null space; exactly 0 in rows of leverage 1."""
    U, outside = system.vectors, system.outside(V)
    n, rank = U.shape
    if rank + (system.null is None) >= n:
        return outside, np.zeros(n)
    if system.null is not None:
        slack = np.vecdot(system.null, system.null)
        doubt = (system.rounding / system.values) ** 2
    else:
        slack = 1 - 1 / n - np.vecdot(U, U)
        # That subtraction fails for the few rows of leverage near 1: form their columns of P instead.
        near = np.flatnonzero(slack < 1e-4)
        units = np.zeros((n, len(near)))
        units[near, np.arange(len(near))] = 1
        columns = system.outside(units)
        slack[near], outside[near] = np.sum(columns**2, axis=0), columns.T @ outside
        doubt = system.rounding / system.values
    suspects = np.flatnonzero(slack < 1e-12)
    pinned = suspects[slack[suspects] <= U[suspects] ** 2 @ doubt + 1e-21]
    slack[pinned], outside[pinned] = 0, 0
    return outside, slack
