"""Exact leave-one-out errors of a linear smoother, for every penalty, without refitting.

With R = I − H, row i left out misses by (Ry)_i/R_ii, at a fixed nλ. Leaving it out also moves the mean
that is subtracted from y. A linear model has a free intercept, so R sends constants to 0 and that is all.
Any other kernel's residual becomes ((Ry)_i + y_i (R1)_i/(n − 1))/R_ii.

R is built from the share of each direction that the smoother loses, nλ/(μ + nλ), and never as 1 − h: at a
tiny λ that has no digits.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.linalg.eigensystem import Eigensystem, stacked_product
from engine.monitor import UNMONITORED, Monitor


@dataclass(frozen=True)
class SmootherErrors:
    """Mean squared errors on the training rows, (complexities, targets).

    `gcv` is generalised cross-validation, train/(1 − tr H/n)², which gives every row the mean leverage.
    """

    train: Floats
    loo: Floats
    gcv: Floats


def ridge_errors(
    system: Eigensystem, Y: Floats, shifts: Floats, monitor: Monitor = UNMONITORED
) -> SmootherErrors:
    """The errors of (kernel) ridge on centred Y (n, targets), for each shift nλ ≥ 0."""
    inverses = system.inverses(shifts)
    train, gcv = _train_and_gcv(system, shifts[:, None] * inverses, Y)
    # At λ = 0 a row of leverage 1 gives 0/0. A vanishing shift gives the limit, which is the refit.
    positive_shifts = np.maximum(shifts, 1e-60 * float(abs(system.values).min(initial=1)))
    loo = _leave_one_out(system, positive_shifts[:, None] * inverses, Y, least_diagonal=0, monitor=monitor)
    return SmootherErrors(train=train, loo=loo, gcv=gcv)


def smoother_errors(
    basis: Floats, gains: Floats, Y: Floats, monitor: Monitor = UNMONITORED
) -> SmootherErrors:
    """The errors of H = U diag(g) Uᵀ on centred Y, for `basis` U (n, r) and each row g of `gains` (m, r).

    `loo` is NaN where a row has leverage 1: that refit depends on more than H.
    """
    system = _smoother_system(basis)
    train, gcv = _train_and_gcv(system, 1 - gains, Y)
    loo = _leave_one_out(system, 1 - gains, Y, least_diagonal=1e-14, monitor=monitor)
    return SmootherErrors(train=train, loo=loo, gcv=gcv)


def smoother_train_and_gcv(basis: Floats, gains: Floats, Y: Floats) -> tuple[Floats, Floats]:
    """The `train` and `gcv` of `smoother_errors` alone."""
    return _train_and_gcv(_smoother_system(basis), 1 - gains, Y)


def row_blocks(rows: int, numbers_per_row: int) -> list[slice]:
    """The rows in blocks of about 250,000 numbers, which keeps memory flat however many there are."""
    step = max(64, 250_000 // numbers_per_row)
    return [slice(start, start + step) for start in range(0, rows, step)]


def _smoother_system(basis: Floats) -> Eigensystem:
    return Eigensystem(basis, np.ones(basis.shape[1]), null=None, rounding=np.zeros(1))


def _train_and_gcv(system: Eigensystem, lost: Floats, Y: Floats) -> tuple[Floats, Floats]:
    n, rank = system.vectors.shape
    train = (np.sum(system.null_part(Y) ** 2, axis=0) + lost**2 @ (system.vectors.T @ Y) ** 2) / n
    # n − tr H, with H the whole map from labels to fitted values, centring included.
    if system.null is None:
        residual_df = n - 1 - rank + lost.sum(axis=1)
    else:
        in_null_space = np.sum(1 - system.null.sum(axis=0) ** 2 / n)
        residual_df = lost @ (1 - system.vectors.sum(axis=0) ** 2 / n) + in_null_space
    return train, train / np.where(residual_df > 1e-100, residual_df / n, np.nan)[:, None] ** 2


def _leave_one_out(
    system: Eigensystem, lost: Floats, Y: Floats, *, least_diagonal: float, monitor: Monitor
) -> Floats:
    """The mean squared miss, (m, targets). NaN where some R_ii is no more than `least_diagonal`."""
    n, targets = Y.shape
    # A kernel also needs R1, so the constant joins the targets.
    columns = Y if system.null is None else np.column_stack([Y, np.ones(n)])
    null_part, null_diagonal = _null_projection(system, columns)
    lost_coordinates = system.coordinates(lost, columns)
    total = np.zeros((len(lost), targets))
    for rows in row_blocks(n, max(len(lost) * columns.shape[1], len(system.values))):
        monitor.progress(rows.start / n)
        U = system.vectors[rows]
        misses = stacked_product(U, lost_coordinates)
        misses += null_part[rows, None, :]
        if system.null is not None:
            misses = misses[:, :, :-1] + misses[:, :, -1:] * (Y[rows, None, :] / (n - 1))
        diagonal = U**2 @ lost.T + null_diagonal[rows, None]
        misses /= np.where(abs(diagonal) > least_diagonal, diagonal, np.nan)[:, :, None]
        total += np.einsum("imt,imt->mt", misses, misses)
    return total / float(n)


def _null_projection(system: Eigensystem, Y: Floats) -> tuple[Floats, Floats]:
    """PY and the diagonal of P, the projection on K's null space; exactly 0 in rows of leverage 1."""
    U = system.vectors
    n, rank = U.shape
    projected = system.null_part(Y)
    fitted_directions = rank + 1 if system.null is None else rank
    if fitted_directions >= n:
        return projected, np.zeros(n)
    if system.null is not None:
        diagonal = np.vecdot(system.null, system.null)
        vector_errors = (system.rounding / system.values) ** 2
    else:
        diagonal = 1 - 1 / n - np.vecdot(U, U)
        # That subtraction fails for the few rows of leverage near 1: form their columns of P instead.
        high_leverage = np.flatnonzero(diagonal < 1e-4)
        units = np.zeros((n, len(high_leverage)))
        units[high_leverage, np.arange(len(high_leverage))] = 1
        columns = system.null_part(units)
        diagonal[high_leverage] = np.sum(columns**2, axis=0)
        projected[high_leverage] = columns.T @ projected
        vector_errors = system.rounding / system.values
    # A row has leverage 1 if the rounding of the eigenvectors explains what is left of its diagonal.
    tiny = np.flatnonzero(diagonal < 1e-12)
    leverage_one = tiny[diagonal[tiny] <= U[tiny] ** 2 @ vector_errors + 1e-21]
    diagonal[leverage_one] = 0
    projected[leverage_one] = 0
    return projected, diagonal
