"""Validate kernel ridge through M landmark rows C (the Nyström method), at every λ and for every target.

With LLᵀ = K(C, C), the features φ(x) = L⁻¹k(C, x) turn kernel ridge into ridge with a free intercept. One
pass over the training rows gives their M×M scatter matrix, whose eigendecomposition serves every λ. A
second pass gives each row's fit and leverage, and so the exact leave-one-out error. No n×M array is kept.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Floats
from engine.kernel.kernels import Kernel, expansion
from engine.kernel.landmarks import choose_landmarks
from engine.linalg.eigensystem import stacked_product
from engine.linalg.rounding import EPSILON
from engine.monitor import UNMONITORED, Monitor
from engine.selection.cross_validation import ResidualCollector, group_residuals, weighted_grams
from engine.selection.regularisation_paths import HeldOut, LandmarkPath
from engine.selection.resampling import BLOCK_NUMBERS, RowStructure
from engine.selection.splits import TrainTestSplit
from engine.selection.uncertainty import rmse_with_se

ROWS_AT_ONCE = 1_000


@dataclass(frozen=True, kw_only=True)
class _Components:
    """Hold the principal components z(x) = k(C, x)·W − centre of the training rows' features φ."""

    weights: Floats  # W, (M, r)
    centre: Floats  # (r,)
    scatter: Floats  # Σ z², (r,)
    cross: Floats  # Σ z y, (r, targets)


def fit_with_landmarks(
    split: TrainTestSplit, kernel: Kernel, count: int, lams: Floats, seed: int, monitor: Monitor = UNMONITORED
) -> LandmarkPath:
    """Return the kernel's path at the penalties `lams`, fitted on up to `count` landmarks.

    The path has leave-one-out (or leave-one-group-out) errors if the rows allow them, and NaN otherwise.
    """
    n = len(split.X)
    landmarks = choose_landmarks(kernel, split.X, count, seed)
    points = split.X[landmarks.rows]
    components = _components(split, kernel, points, landmarks.cholesky, monitor.subtask(end=0.55))
    inverses = 1 / (components.scatter[:, None] + n * lams)
    coefficients = inverses[:, :, None] * components.cross[:, None, :]
    train, held_out = _training_errors(
        split, kernel, points, components, inverses, coefficients, monitor.subtask(start=0.55, end=0.9)
    )
    alpha = stacked_product(components.weights, coefficients)
    intercept = -np.tensordot(components.centre, coefficients, axes=1)

    def predict(rows: slice) -> Floats:
        monitor.progress(0.9 + 0.1 * rows.start / len(split.X_test))
        return expansion(kernel, split.X_test[rows], points, alpha) + intercept

    test, test_se = rmse_with_se(predict, split.Y_test, len(lams))
    df = np.broadcast_to((components.scatter @ inverses)[:, None], train.shape)
    unfitted_share = 1 - (df + 1) / n
    probes, probe_weights = split.probes
    probe_scores = kernel(probes, points) @ components.weights - components.centre
    return LandmarkPath(
        complexity=lams,
        df=df,
        train=train,
        held_out=held_out,
        noise_gain=(probe_weights @ probe_scores**2 * components.scatter) @ inverses**2,
        gcv=train / np.where(unfitted_share > 1e-9, unfitted_share, np.nan),
        test=test,
        test_se=test_se,
        kernel=kernel,
        rows=landmarks.rows,
        alpha=alpha,
        intercept=intercept,
    )


def _components(
    split: TrainTestSplit, kernel: Kernel, points: Floats, cholesky: Floats, monitor: Monitor
) -> _Components:
    """Return the principal components of the features φ, from a first pass over the training rows.

    `points` (M, d) holds the landmarks C, and `cholesky` is L.
    """
    n, targets = split.Y.shape
    size = len(points)
    whitening, _ = lapack.dtrtri(cholesky, lower=True)
    # Sums about a rough mean lose no digits when the exact mean is taken off.
    rough_mean = kernel(split.X[:: n // ROWS_AT_ONCE + 1], points).mean(axis=0)
    total = np.zeros(size)
    scatter = np.zeros((size, size))
    cross = np.zeros((size, targets))
    for start in range(0, n, ROWS_AT_ONCE):
        monitor.progress(start / n)
        rows = slice(start, start + ROWS_AT_ONCE)
        gram = kernel(split.X[rows], points)
        gram -= rough_mean
        # scipy's triangular product does half the work, but its threads and numpy's then fight for the cores.
        features = gram @ whitening.T
        scatter += features.T @ features
        total += features.sum(axis=0)
        cross += features.T @ split.Y[rows]
    mean = total / n
    values, vectors = np.linalg.eigh(scatter - n * np.outer(mean, mean))
    is_resolved = values > 10 * EPSILON * max(values[-1], n * EPSILON)
    vectors = vectors[:, is_resolved]
    weights = whitening.T @ vectors
    return _Components(
        weights=weights,
        centre=rough_mean @ weights + mean @ vectors,
        scatter=values[is_resolved],
        cross=vectors.T @ cross,
    )


def _training_errors(
    split: TrainTestSplit,
    kernel: Kernel,
    points: Floats,
    components: _Components,
    inverses: Floats,
    coefficients: Floats,
    monitor: Monitor,
) -> tuple[Floats, HeldOut]:
    """Return the training RMSE (penalties, targets) and the held-out residuals, from a second pass.

    `inverses` (r, penalties) holds 1/(μ + nλ), and `coefficients` (r, penalties, targets) holds the fits to
    the components. A residual is NaN where a leverage cannot be distinguished from 1.
    """
    n, targets = split.Y.shape
    scatter_rounding = EPSILON * components.scatter.max(initial=0)
    train = np.zeros((inverses.shape[1], targets))
    collector = ResidualCollector(n, *train.shape)
    allows_leave_one_out = split.training_structure.allows_leave_one_out
    structure = split.training_structure if allows_leave_one_out else RowStructure(n)
    done = 0
    for groups in structure.batches(BLOCK_NUMBERS // ROWS_AT_ONCE):
        monitor.progress(done / n)
        done += groups.size
        rows, size = groups.ravel(), groups.shape[1]
        scores = kernel(split.X[rows], points) @ components.weights
        scores -= components.centre
        residuals = split.Y[rows, None, :] - stacked_product(scores, coefficients)
        train += np.einsum("imt,imt->mt", residuals, residuals)
        squares = scores**2
        rounding = 10 * (scatter_rounding * (squares @ inverses**2) + 1e-12)
        if size == 1:
            remainder = 1 - 1 / n - squares @ inverses  # 1 − leverage
            residuals /= np.where(remainder > rounding, remainder, np.nan)[:, :, None]
        else:
            blocks = np.eye(size) - 1 / n - weighted_grams(scores.reshape(*groups.shape, -1), inverses)
            residuals = group_residuals(blocks, residuals, rounding.reshape(*groups.shape, -1).sum(axis=1))
        collector.add(rows, residuals)
    return np.sqrt(train / n), collector.result() if allows_leave_one_out else HeldOut.unknown(*train.shape)
