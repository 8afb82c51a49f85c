"""Fit and validate kernel ridge at every λ and for every target, from one factorisation per kernel."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.kernel.kernels import Kernel, expansion
from engine.linalg.eigensystem import Eigensystem, gram_eigensystem, stacked_product
from engine.monitor import UNMONITORED, Monitor
from engine.selection.cross_validation import (
    FULL_FIT_SHARE,
    Predictor,
    ridge_held_out,
    ridge_train_and_gcv,
    validate_by_folds,
)
from engine.selection.linear_fits import validate_ridge
from engine.selection.regularisation_paths import HeldOut, KernelPath, LandmarkPath, ValidationPath
from engine.selection.splits import TrainTestSplit
from engine.selection.uncertainty import rmse_with_se


def validate_kernels(
    split: TrainTestSplit,
    kernels: Sequence[Kernel],
    lams: Floats,
    monitor: Monitor = UNMONITORED,
    *,
    landmarks: int | None = None,
    seed: int = 0,
) -> list[ValidationPath]:
    """Return each kernel's path: its training, cross-validated and test errors at each penalty in `lams`.

    `landmarks` is the number of Nyström landmarks, or None for exact fits. The linear kernel is solved as
    ridge, which needs neither an n×n matrix nor landmarks. The monitor's cache key must identify the split.
    """
    paths: list[ValidationPath] = []
    for done, kernel in enumerate(kernels):
        subtask = monitor.part(done, len(kernels))
        subtask.progress(0)
        if kernel.is_linear:
            paths.append(validate_ridge(split, lams, seed, subtask.subtask(start=0.5)))
        else:
            validate = partial(_validate_kernel, split, kernel, landmarks, lams, seed, subtask)
            paths.append(monitor.cached(("kernel path", kernel, landmarks, lams.tobytes(), seed), validate))
    return paths


def _validate_kernel(
    split: TrainTestSplit, kernel: Kernel, landmarks: int | None, lams: Floats, seed: int, monitor: Monitor
) -> ValidationPath:
    """Return one nonlinear kernel's path, validated by folds unless the rows `allows_leave_one_out`."""

    def fit(rows: TrainTestSplit, subtask: Monitor) -> KernelPath | LandmarkPath:
        if landmarks is None:
            return _fit_exactly(rows, kernel, lams, subtask)
        from engine.selection.nystrom import fit_with_landmarks  # scipy is slow to import

        return fit_with_landmarks(rows, kernel, landmarks, lams, seed, subtask)

    def fit_folds(folds: Sequence[TrainTestSplit], subtask: Monitor) -> list[Predictor]:
        every = slice(None)
        return [partial(fit(fold, subtask).evaluate, fold, index=every, target=every) for fold in folds]

    if split.training_structure.allows_leave_one_out:
        return fit(split, monitor)
    path = fit(split, monitor.subtask(end=FULL_FIT_SHARE))
    return validate_by_folds(path, split, fit_folds, seed, monitor.subtask(start=FULL_FIT_SHARE))


def _fit_exactly(split: TrainTestSplit, kernel: Kernel, lams: Floats, monitor: Monitor) -> KernelPath:
    """Fit the kernel at every λ, and leave out each row or group if the rows' structure allows it."""
    system, test_gram = monitor.cached(
        ("gram eigensystem", kernel), lambda: _factorise_gram(split, kernel, monitor.subtask(end=0.8))
    )
    structure = split.training_structure
    probes, probe_weights = split.probes
    probe_gram = kernel(probes, split.X)
    Y = split.Y
    n, targets = Y.shape
    shifts = n * lams
    alpha = np.empty((n, len(lams), targets))
    on_train = np.empty((n, len(lams), targets))
    df, train, gcv = np.empty((3, len(lams), targets))
    noise_gain = np.empty(len(lams))
    held_out = HeldOut.unknown(len(lams), targets)
    for band, band_system in system.by_shift(shifts):
        inverses = band_system.inverses(shifts[band])
        gains = inverses * band_system.values
        weights = band_system.apply(inverses, Y)
        alpha[:, band] = weights
        # (K + nλI)α = y gives Kα without another product.
        reachable = Y - band_system.null_part(Y)
        on_train[:, band] = reachable[:, None, :] - shifts[band, None] * weights
        df[band] = gains.sum(axis=1, keepdims=True)
        train[band], gcv[band] = ridge_train_and_gcv(band_system, Y, shifts[band])
        noise_gain[band] = inverses**2 @ (probe_weights @ (probe_gram @ band_system.vectors) ** 2)
        if structure.allows_leave_one_out:
            left_out = ridge_held_out(band_system, Y, shifts[band], structure, monitor.subtask(start=0.8))
            held_out = held_out.with_complexities(band, left_out)

    if test_gram is None:
        on_test = expansion(kernel, split.X_test, split.X, alpha)
    else:
        on_test = stacked_product(test_gram, alpha)
    test, test_se = rmse_with_se(lambda rows: on_test[rows], split.Y_test, len(lams))
    return KernelPath(
        complexity=lams,
        df=df,
        train=train,
        held_out=held_out,
        gcv=gcv,
        noise_gain=noise_gain,
        test=test,
        test_se=test_se,
        kernel=kernel,
        alpha=alpha,
        on_train=on_train,
        on_test=on_test,
        negative_eigenvalue=system.negative_eigenvalue,
        is_singular=system.is_singular(shifts),
    )


def _factorise_gram(
    split: TrainTestSplit, kernel: Kernel, monitor: Monitor
) -> tuple[Eigensystem, Floats | None]:
    """Return the eigensystem of the training rows' K, and the kernel between test rows and training rows.

    The second is None for a built-in kernel, which is too quick to evaluate to be worth the memory.
    """
    K = kernel.symmetric_gram(split.X, monitor.subtask(end=0.5))
    monitor.progress(0.5)  # the last chance to cancel before a long silence
    if kernel.function is None:
        return gram_eigensystem(K, is_semidefinite=True), None
    return gram_eigensystem(K), kernel(split.X_test, split.X, monitor.subtask(start=0.5))
