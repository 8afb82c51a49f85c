"""Compute held-out residuals: by refitting on folds, or by the exact leave-one-out formula.

The formula serves a linear smoother ŷ = Hy, at every penalty, without refitting. With R = I − H, the residual
of row i when it is left out is (Ry)_i/R_ii, at a fixed nλ. Leaving the row out also moves the mean that is
subtracted from y. A linear model has a free intercept, so R sends constants to 0 and needs no correction. Any
other kernel's residual becomes ((Ry)_i + y_i (R1)_i/(n − 1))/R_ii.

A group G of rows that is left out together has the residuals (R_GG)⁻¹(Ry)_G, with the same correction.

R is built from the shrinkage nλ/(μ + nλ) along each eigenvector, whose eigenvalue is μ. Computing it as 1 − h
would lose every digit at a tiny λ.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from engine.arrays import Floats, Ints
from engine.linalg.eigensystem import Eigensystem, stacked_product
from engine.monitor import UNMONITORED, Monitor
from engine.selection.regularisation_paths import HeldOut, ValidationPath
from engine.selection.resampling import FOLDS, Fold, RowStructure, row_blocks
from engine.selection.splits import TrainTestSplit

MAX_STORED_ROWS = 5_000
PathT = TypeVar("PathT", bound=ValidationPath)
# Predicts the centred targets at scaled rows (m, d), for every complexity: (m, complexities, targets).
Predictor = Callable[[Floats], Floats]
# Fits a model to the training rows of each of some splits.
Fitter = Callable[[Sequence[TrainTestSplit], Monitor], list[Predictor]]

# The fit to all the training rows takes this share of the progress bar, and the folds take the rest.
FULL_FIT_SHARE = 1 / (FOLDS + 1)


def stored_row_count(n: int, targets: int) -> int:
    """Return how many of n training rows have their residuals stored. The more targets, the fewer rows."""
    return min(n, max(200, MAX_STORED_ROWS // math.ceil(targets / 10)))


class ResidualCollector:
    """Accumulate the held-out residuals of n training rows, a block at a time, in bounded memory.

    Every row counts towards the mean squared error, but only a fixed sample of the residuals is stored.
    """

    def __init__(self, n: int, complexities: int, targets: int) -> None:
        count = stored_row_count(n, targets)
        sample = np.arange(n) if count == n else np.random.default_rng(0).choice(n, count, replace=False)
        self._rows = np.sort(sample)
        self._slots = np.full(n, -1, np.int32)
        self._slots[self._rows] = np.arange(count)
        self._residuals = np.empty((count, complexities, targets))
        self._is_filled = np.zeros(count, bool)
        self._squares = np.zeros((complexities, targets))
        self._row_count = 0

    def add(self, rows: Ints, residuals: Floats) -> None:
        """Record the `residuals` (rows, complexities, targets) of these training rows."""
        self._squares += np.einsum("imt,imt->mt", residuals, residuals)
        self._row_count += len(rows)
        slots = self._slots[rows]
        is_stored = slots >= 0
        self._residuals[slots[is_stored]] = residuals[is_stored]
        self._is_filled[slots[is_stored]] = True

    def result(self) -> HeldOut:
        """Return what has been recorded so far."""
        return HeldOut(
            mse=self._squares / self._row_count,
            rows=self._rows[self._is_filled],
            residuals=self._residuals[self._is_filled],
            row_count=self._row_count,
        )


def validate_by_folds(
    path: PathT, split: TrainTestSplit, fit: Fitter, seed: int, monitor: Monitor, *, at_once: bool = False
) -> PathT:
    """Return a copy of `path` with held-out residuals from up to five folds of the training rows.

    With `at_once`, `fit` gets all the folds in one call. Otherwise it gets one at a time, and the monitor is
    offered the path so far after each fold but the last.
    """
    folds = split.training_structure.folds(seed)
    collector = ResidualCollector(len(split.X), *path.train.shape)

    def path_after(done: int) -> PathT:
        return replace(path, held_out=collector.result(), folds=done)

    batches = [folds] if at_once else [[fold] for fold in folds]
    for done, batch in enumerate(batches, start=1):
        _hold_out(batch, split, fit, collector, path.train.size, monitor.part(done - 1, len(batches)))
        if done < len(batches):
            monitor.estimate(partial(path_after, done))
    return path_after(len(folds))


def validate_by_refitting(path: PathT, split: TrainTestSplit, fit: Fitter, monitor: Monitor) -> PathT:
    """Return a copy of `path` with the residuals from refitting without each training row or group."""
    n = len(split.X)
    collector = ResidualCollector(n, *path.train.shape)
    for done, fold in enumerate(split.training_structure.single_folds()):
        _hold_out([fold], split, fit, collector, path.train.size, monitor.part(done, n))
    return replace(path, held_out=collector.result())


def _hold_out(
    folds: Sequence[Fold],
    split: TrainTestSplit,
    fit: Fitter,
    collector: ResidualCollector,
    fit_count: int,
    monitor: Monitor,
) -> None:
    """Scale and fit each fold's training rows, and add the held-out rows' residuals to `collector`.

    `fit_count` is the number of predictions for each row: complexities × targets.
    """
    monitor.progress(0)
    trainings = [split.of_fold(fold.train) for fold in folds]
    for fold, training, predict in zip(folds, trainings, fit(trainings, monitor.uncached()), strict=True):
        for block in row_blocks(len(fold.held_out), fit_count):
            rows = fold.held_out[block]
            actual = split.Y[rows] - training.target_means
            collector.add(rows, actual[:, None, :] - predict(training.scaling(split.X[rows])))


def ridge_train_and_gcv(system: Eigensystem, Y: Floats, shifts: Floats) -> tuple[Floats, Floats]:
    """Return the training RMSE and the GCV RMSE of (kernel) ridge, each (shifts, targets).

    `system` is the Gram matrix's eigensystem, Y (n, targets) is centred, and `shifts` holds each nλ.
    Generalised cross-validation, train/(1 − tr H/n), gives every row the mean leverage.
    """
    return _train_and_gcv(system, shifts[:, None] * system.inverses(shifts), Y)


def smoother_train_and_gcv(basis: Floats, gains: Floats, Y: Floats) -> tuple[Floats, Floats]:
    """Return the training RMSE and the GCV RMSE, each (m, targets), of m smoothers H = U diag(g) Uᵀ.

    `basis` is U (n, r), each row of `gains` (m, r) is one g, and Y (n, targets) is centred.
    """
    return _train_and_gcv(_smoother_system(basis), 1 - gains, Y)


def ridge_held_out(
    system: Eigensystem, Y: Floats, shifts: Floats, structure: RowStructure, monitor: Monitor = UNMONITORED
) -> HeldOut:
    """Return the residuals from leaving each row or group out of (kernel) ridge, at each shift nλ ≥ 0.

    `system` is the Gram matrix's eigensystem, and Y (n, targets) is centred.
    """
    # At λ = 0 a row of leverage 1 gives 0/0. A vanishing shift gives the limit, which is the refit.
    # Within a group that shift is added to entries near 1, and must survive their rounding.
    vanishing = 1e-60 if structure.largest_group == 1 else 1e-7
    positive_shifts = np.maximum(shifts, vanishing * float(abs(system.values).min(initial=1)))
    shrinkage = positive_shifts[:, None] * system.inverses(shifts)
    return _leave_out(system, shrinkage, Y, structure, least_diagonal=0, monitor=monitor)


def smoother_held_out(
    basis: Floats, gains: Floats, Y: Floats, structure: RowStructure, monitor: Monitor = UNMONITORED
) -> HeldOut:
    """Return the residuals from leaving each row or group out of m smoothers H = U diag(g) Uᵀ.

    `basis` is U (n, r), and each row of `gains` (m, r) is one g. The result is NaN where a row or group has
    leverage 1, because that refit depends on more than H.
    """
    return _leave_out(_smoother_system(basis), 1 - gains, Y, structure, least_diagonal=1e-14, monitor=monitor)


def weighted_grams(vectors: Floats, factors: Floats) -> Floats:
    """Return V diag(f) Vᵀ for each V of `vectors` (groups, size, r) and column f of `factors` (r, m).

    The result is (groups, m, size, size).
    """
    groups, size, r = vectors.shape
    products = (vectors[:, :, None, :] * vectors[:, None, :, :]).reshape(groups * size**2, r)
    return np.moveaxis((products @ factors).reshape(groups, size, size, -1), -1, 1)


def group_residuals(blocks: Floats, fit_residuals: Floats, min_eigenvalue: Floats | None = None) -> Floats:
    """Return the leave-group-out residuals (R_GG)⁻¹(Ry)_G, in the shape of `fit_residuals`.

    `blocks` (groups, m, size, size) holds R_GG for m fits, and `fit_residuals` (groups·size, m, targets)
    holds Ry. The result is NaN where a block is singular, or has an eigenvalue up to `min_eigenvalue`
    (groups, m).
    """
    groups, m, size, _ = blocks.shape
    is_usable = np.asarray(np.isfinite(blocks).all(axis=(2, 3)))
    blocks = np.where(is_usable[:, :, None, None], blocks, np.eye(size))
    if min_eigenvalue is not None:
        is_usable &= np.linalg.eigvalsh(blocks)[:, :, 0] > min_eigenvalue
    # LAPACK refuses the whole stack for one singular block. A last digit on the diagonal nearly always
    # prevents that, and a block that is singular even so is set aside.
    blocks += 4 * np.spacing(abs(blocks).max(axis=(2, 3), keepdims=True)) * np.eye(size)
    right_sides = fit_residuals.reshape(groups, size, m, -1).swapaxes(1, 2)
    try:
        residuals = np.linalg.solve(blocks, right_sides)
    except np.linalg.LinAlgError:
        is_usable &= np.linalg.slogdet(blocks).sign != 0
        blocks[~is_usable] = np.eye(size)
        residuals = np.linalg.solve(blocks, right_sides)
    residuals[~is_usable] = np.nan
    return np.asarray(residuals.swapaxes(1, 2).reshape(fit_residuals.shape))


def _smoother_system(basis: Floats) -> Eigensystem:
    return Eigensystem(basis, np.ones(basis.shape[1]), null=None, rounding=np.zeros(1))


def _train_and_gcv(system: Eigensystem, shrinkage: Floats, Y: Floats) -> tuple[Floats, Floats]:
    """Return the training and GCV RMSE (fits, targets), for each row nλ/(μ + nλ) of `shrinkage`."""
    n, rank = system.vectors.shape
    train = (np.sum(system.null_part(Y) ** 2, axis=0) + shrinkage**2 @ (system.vectors.T @ Y) ** 2) / n
    # n − tr H, with H the whole map from labels to fitted values, centring included.
    if system.null is None:
        residual_df = n - 1 - rank + shrinkage.sum(axis=1)
    else:
        in_null_space = np.sum(1 - system.null.sum(axis=0) ** 2 / n)
        residual_df = shrinkage @ (1 - system.vectors.sum(axis=0) ** 2 / n) + in_null_space
    gcv = train / np.where(residual_df > 1e-100, residual_df / n, np.nan)[:, None] ** 2
    return np.sqrt(train), np.sqrt(gcv)


def _leave_out(
    system: Eigensystem,
    shrinkage: Floats,
    Y: Floats,
    structure: RowStructure,
    *,
    least_diagonal: float,
    monitor: Monitor,
) -> HeldOut:
    """Return the residuals from leaving out each row or group, for each row nλ/(μ + nλ) of `shrinkage`.

    A residual is NaN where |R_ii|, which is 1 − leverage, is no more than `least_diagonal`.
    """
    n, targets = Y.shape
    # A kernel also needs R1, so the constant joins the targets.
    columns = Y if system.null is None else np.column_stack([Y, np.ones(n)])
    null_part, null_diagonal = _null_projection(system, columns)
    has_null_part = null_part.any()
    residual_coordinates = system.coordinates(shrinkage, columns)
    collector = ResidualCollector(n, len(shrinkage), targets)
    done = 0
    for groups in structure.batches(max(len(shrinkage) * columns.shape[1], len(system.values))):
        monitor.progress(done / n)
        done += groups.size
        rows, size = groups.ravel(), groups.shape[1]
        U = system.vectors.take(rows, axis=0)
        residuals = stacked_product(U, residual_coordinates)
        if has_null_part:
            residuals += null_part.take(rows, axis=0)[:, None, :]
        if system.null is not None:
            mean_shifts = np.repeat(Y[groups].sum(axis=1), size, axis=0) / (n - size)
            residuals = residuals[:, :, :-1] + residuals[:, :, -1:] * mean_shifts[:, None, :]
        if size == 1:
            diagonal = U**2 @ shrinkage.T
            diagonal += null_diagonal[rows, None]
            if not diagonal.min() > least_diagonal:
                diagonal[abs(diagonal) <= least_diagonal] = np.nan
            residuals /= diagonal[:, :, None]
        else:
            blocks = (
                weighted_grams(system.vectors[groups], shrinkage.T) + _null_blocks(system, groups)[:, None]
            )
            # The subtraction in `_null_blocks` leaves more rounding than a single row's diagonal has.
            residuals = group_residuals(blocks, residuals, np.array(1e-10) if least_diagonal else None)
        collector.add(rows, residuals)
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
    """Return PY and the diagonal of P, the projection on K's null space. Both are 0 in rows of leverage 1."""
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
