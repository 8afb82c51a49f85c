"""Exact leave-one-out errors of a linear smoother, for every penalty, without refitting.

With R = I − H, row i left out misses by (Ry)_i/R_ii, at a fixed nλ. Leaving it out also moves the mean
that is subtracted from y. A linear model has a free intercept, so R sends constants to 0 and that is all.
Any other kernel's residual becomes ((Ry)_i + y_i (R1)_i/(n − 1))/R_ii.

A group G of rows that is left out together misses by (R_GG)⁻¹(Ry)_G, with the same allowance for the mean.

R is built from the share of each direction that the smoother loses, nλ/(μ + nλ), and never as 1 − h: at a
tiny λ that has no digits.
"""

import numpy as np

from engine.arrays import Floats, Ints
from engine.linalg.eigensystem import Eigensystem, stacked_product
from engine.monitor import UNMONITORED, Monitor
from engine.selection.residuals import HeldOut, ResidualCollector
from engine.selection.structure import RowStructure


def ridge_train_and_gcv(system: Eigensystem, Y: Floats, shifts: Floats) -> tuple[Floats, Floats]:
    """Return the training RMSE of (kernel) ridge on centred Y (n, targets) and its GCV, at each shift nλ.

    Generalised cross-validation, train/(1 − tr H/n), gives every row the mean leverage.
    """
    return _train_and_gcv(system, shifts[:, None] * system.inverses(shifts), Y)


def smoother_train_and_gcv(basis: Floats, gains: Floats, Y: Floats) -> tuple[Floats, Floats]:
    """Return the same for H = U diag(g) Uᵀ, with `basis` U (n, r) and each row g of `gains` (m, r)."""
    return _train_and_gcv(_smoother_system(basis), 1 - gains, Y)


def ridge_held_out(
    system: Eigensystem, Y: Floats, shifts: Floats, structure: RowStructure, monitor: Monitor = UNMONITORED
) -> HeldOut:
    """Leave each row or group out of (kernel) ridge on centred Y (n, targets), at each shift nλ ≥ 0."""
    # At λ = 0 a row of leverage 1 gives 0/0. A vanishing shift gives the limit, which is the refit.
    # Within a group that shift is added to entries near 1, and must survive their rounding.
    vanishing = 1e-60 if structure.largest_unit == 1 else 1e-7
    positive_shifts = np.maximum(shifts, vanishing * float(abs(system.values).min(initial=1)))
    lost = positive_shifts[:, None] * system.inverses(shifts)
    return _leave_out(system, lost, Y, structure, least_diagonal=0, monitor=monitor)


def smoother_held_out(
    basis: Floats, gains: Floats, Y: Floats, structure: RowStructure, monitor: Monitor = UNMONITORED
) -> HeldOut:
    """Leave each row or group out of H = U diag(g) Uᵀ, with `basis` U (n, r) and each row g of `gains`.

    The result is NaN where a row or group has leverage 1: that refit depends on more than H.
    """
    return _leave_out(_smoother_system(basis), 1 - gains, Y, structure, least_diagonal=1e-14, monitor=monitor)


def pair_sums(vectors: Floats, factors: Floats) -> Floats:
    """Return V diag(f) Vᵀ for each V of `vectors` (groups, size, r) and column f of `factors` (r, m).

    The result is (groups, m, size, size).
    """
    groups, size, r = vectors.shape
    products = (vectors[:, :, None, :] * vectors[:, None, :, :]).reshape(groups * size**2, r)
    return np.moveaxis((products @ factors).reshape(groups, size, size, -1), -1, 1)


def group_residuals(blocks: Floats, misses: Floats, least: Floats | None = None) -> Floats:
    """Return (R_GG)⁻¹(Ry)_G from `blocks` (groups, m, size, size) and `misses` (groups·size, m, targets).

    The result has the shape of `misses`. It is NaN where a block has an eigenvalue up to `least` (groups, m).
    """
    groups, m, size, _ = blocks.shape
    is_usable = np.asarray(np.isfinite(blocks).all(axis=(2, 3)))
    blocks = np.where(is_usable[:, :, None, None], blocks, np.eye(size))
    if least is not None:
        is_usable &= np.linalg.eigvalsh(blocks)[:, :, 0] > least
    # LAPACK refuses the whole stack for one singular block. A last digit on the diagonal nearly always
    # prevents that, and a block that is singular even so is set aside.
    blocks += 4 * np.spacing(abs(blocks).max(axis=(2, 3), keepdims=True)) * np.eye(size)
    right_sides = misses.reshape(groups, size, m, -1).swapaxes(1, 2)
    try:
        residuals = np.linalg.solve(blocks, right_sides)
    except np.linalg.LinAlgError:
        is_usable &= np.linalg.slogdet(blocks).sign != 0
        blocks[~is_usable] = np.eye(size)
        residuals = np.linalg.solve(blocks, right_sides)
    residuals[~is_usable] = np.nan
    return np.asarray(residuals.swapaxes(1, 2).reshape(misses.shape))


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
    gcv = train / np.where(residual_df > 1e-100, residual_df / n, np.nan)[:, None] ** 2
    return np.sqrt(train), np.sqrt(gcv)


def _leave_out(
    system: Eigensystem,
    lost: Floats,
    Y: Floats,
    structure: RowStructure,
    *,
    least_diagonal: float,
    monitor: Monitor,
) -> HeldOut:
    """Return the held-out residuals, with NaN where some R_ii is no more than `least_diagonal`."""
    n, targets = Y.shape
    # A kernel also needs R1, so the constant joins the targets.
    columns = Y if system.null is None else np.column_stack([Y, np.ones(n)])
    null_part, null_diagonal = _null_projection(system, columns)
    has_null_part = null_part.any()
    lost_coordinates = system.coordinates(lost, columns)
    collector = ResidualCollector(n, len(lost), targets)
    done = 0
    for groups in structure.batches(max(len(lost) * columns.shape[1], len(system.values))):
        monitor.progress(done / n)
        done += groups.size
        rows, size = groups.ravel(), groups.shape[1]
        U = system.vectors.take(rows, axis=0)
        misses = stacked_product(U, lost_coordinates)
        if has_null_part:
            misses += null_part.take(rows, axis=0)[:, None, :]
        if system.null is not None:
            mean_shifts = np.repeat(Y[groups].sum(axis=1), size, axis=0) / (n - size)
            misses = misses[:, :, :-1] + misses[:, :, -1:] * mean_shifts[:, None, :]
        if size == 1:
            diagonal = U**2 @ lost.T
            diagonal += null_diagonal[rows, None]
            if not diagonal.min() > least_diagonal:
                diagonal[abs(diagonal) <= least_diagonal] = np.nan
            misses /= diagonal[:, :, None]
        else:
            blocks = pair_sums(system.vectors[groups], lost.T) + _null_blocks(system, groups)[:, None]
            # The subtraction in `_null_blocks` leaves more rounding than a single row's diagonal has.
            misses = group_residuals(blocks, misses, np.array(1e-10) if least_diagonal else None)
        collector.add(rows, misses)
    return collector.result()


def _null_blocks(system: Eigensystem, groups: Ints) -> Floats:
    """Return P_GG for each row G of `groups`, where P projects on K's null space: (groups, size, size)."""
    if system.null is not None:
        return system.null[groups] @ system.null[groups].mT
    n, rank = system.vectors.shape
    size = groups.shape[1]
    if rank + 1 >= n:
        return np.zeros((len(groups), size, size))
    return np.asarray(np.eye(size) - 1 / n - system.vectors[groups] @ system.vectors[groups].mT)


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
