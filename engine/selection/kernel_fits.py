"""Validating kernel ridge at every λ and for every target, from one factorisation per kernel."""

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
    """Return the training, cross-validated and test errors of each kernel, through `landmarks` if given.

    The linear kernel is ridge, and is solved as ridge: it needs neither an n×n matrix nor landmarks.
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
    def fit(rows: TrainTestSplit, subtask: Monitor) -> KernelPath | LandmarkPath:
        if landmarks is None:
            return _fit_exactly(rows, kernel, lams, subtask)
        from engine.selection.nystrom import fit_with_landmarks  # scipy is slow to import

        return fit_with_landmarks(rows, kernel, landmarks, lams, seed, subtask)

    def fit_fold(fold: TrainTestSplit, subtask: Monitor) -> Predictor:
        return partial(fit(fold, subtask).evaluate, fold, index=slice(None), target=slice(None))

    if split.training_structure.allows_leave_one_out:
        return fit(split, monitor)
    path = fit(split, monitor.subtask(end=FULL_FIT_SHARE))
    return validate_by_folds(path, split, fit_fold, seed, monitor.subtask(start=FULL_FIT_SHARE))


def _fit_exactly(split: TrainTestSplit, kernel: Kernel, lams: Floats, monitor: Monitor) -> KernelPath:
    """Fit the kernel at every λ, and leave out each row or group if the rows' structure allows it."""
    system, test_gram = monitor.cached(
        ("gram eigensystem", kernel), lambda: _factorise(split, kernel, monitor.subtask(end=0.8))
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
    for group, group_system in system.by_shift(shifts):
        inverses = group_system.inverses(shifts[group])
        gains = inverses * group_system.values
        weights = group_system.apply(inverses, Y)
        alpha[:, group] = weights
        # (K + nλI)α = y gives Kα without another product.
        reachable = Y - group_system.null_part(Y)
        on_train[:, group] = reachable[:, None, :] - shifts[group, None] * weights
        df[group] = gains.sum(axis=1, keepdims=True)
        train[group], gcv[group] = ridge_train_and_gcv(group_system, Y, shifts[group])
        noise_gain[group] = inverses**2 @ (probe_weights @ (probe_gram @ group_system.vectors) ** 2)
        if structure.allows_leave_one_out:
            left_out = ridge_held_out(group_system, Y, shifts[group], structure, monitor.subtask(start=0.8))
            held_out = held_out.with_complexities(group, left_out)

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


def _factorise(split: TrainTestSplit, kernel: Kernel, monitor: Monitor) -> tuple[Eigensystem, Floats | None]:
    """Return the eigensystem of the training rows' K, and the kernel between test rows and training rows.

    The second is None for a built-in kernel, which is too quick to evaluate to be worth the memory.
    """
    K = kernel.symmetric_gram(split.X, monitor.subtask(end=0.5))
    monitor.progress(0.5)  # the last chance to cancel before a long silence
    if kernel.function is None:
        return gram_eigensystem(K, is_semidefinite=True), None
    return gram_eigensystem(K), kernel(split.X_test, split.X, monitor.subtask(start=0.5))
