"""Validating kernel ridge at every λ and for every target, from one factorisation per kernel."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from engine.arrays import Floats
from engine.kernel.kernels import Kernel
from engine.linalg.eigensystem import Eigensystem, gram_eigensystem, stacked_product
from engine.monitor import UNMONITORED, Monitor
from engine.selection.leave_one_out import ridge_errors
from engine.selection.method_paths import validate_ridge
from engine.selection.paths import KernelPath, ValidationPath
from engine.selection.splits import TrainTestSplit
from engine.selection.uncertainty import held_out_errors


def validate_kernels(
    split: TrainTestSplit,
    kernels: Sequence[Kernel],
    lams: Floats,
    monitor: Monitor = UNMONITORED,
    *,
    landmarks: int | None = None,
    seed: int = 0,
) -> list[ValidationPath]:
    """The training, exact leave-one-out and test errors of each kernel, through `landmarks` if given.

    The linear kernel is ridge, and is solved as ridge: it needs neither an n×n matrix nor landmarks.
    """
    paths: list[ValidationPath] = []
    for done, kernel in enumerate(kernels):
        subtask = monitor.part(done, len(kernels))
        subtask.progress(0)
        if kernel.is_linear:
            paths.append(validate_ridge(split, lams, subtask.subtask(start=0.5)))
        elif landmarks is not None:
            from engine.selection.landmark_paths import validate_with_landmarks  # scipy is slow to import

            fit = partial(validate_with_landmarks, split, kernel, landmarks, lams, seed, subtask)
            paths.append(monitor.cached(("landmark path", kernel, landmarks, lams.tobytes(), seed), fit))
        else:
            paths.append(_validate_kernel(split, kernel, lams, subtask))
    return paths


def _validate_kernel(split: TrainTestSplit, kernel: Kernel, lams: Floats, monitor: Monitor) -> KernelPath:
    system, test_gram = monitor.cached(
        ("gram eigensystem", kernel), lambda: _factorise(split, kernel, monitor.subtask(end=0.8))
    )
    Y = split.Y
    n, targets = Y.shape
    shifts = n * lams
    alpha = np.empty((n, len(lams), targets))
    on_train = np.empty((n, len(lams), targets))
    df, train, loo, gcv = np.empty((4, len(lams), targets))
    for group, group_system in system.by_shift(shifts):
        inverses = group_system.inverses(shifts[group])
        gains = inverses * group_system.values
        weights = group_system.apply(inverses, Y)
        alpha[:, group] = weights
        # (K + nλI)α = y gives Kα without another product.
        reachable = Y - group_system.null_part(Y)
        on_train[:, group] = reachable[:, None, :] - shifts[group, None] * weights
        df[group] = gains.sum(axis=1, keepdims=True)
        errors = ridge_errors(group_system, Y, shifts[group], monitor.subtask(start=0.8))
        train[group] = errors.train
        loo[group] = errors.loo
        gcv[group] = errors.gcv

    on_test = stacked_product(test_gram, alpha)
    test, test_se = held_out_errors(lambda rows: on_test[rows], split.Y_test, len(lams))
    return KernelPath(
        complexity=lams,
        df=df,
        train=np.sqrt(train),
        cv=np.sqrt(loo),
        gcv=np.sqrt(gcv),
        test=test,
        test_se=test_se,
        kernel=kernel,
        alpha=alpha,
        on_train=on_train,
        on_test=on_test,
        negative_eigenvalue=system.negative_eigenvalue,
        is_singular=system.is_singular(shifts),
    )


def _factorise(split: TrainTestSplit, kernel: Kernel, monitor: Monitor) -> tuple[Eigensystem, Floats]:
    """The eigensystem of the training rows' K, and the kernel between test rows and training rows."""
    K = kernel.symmetric_gram(split.X, monitor.subtask(end=0.5))
    monitor.progress(0.5)  # the last chance to cancel before a long silence
    system = gram_eigensystem(K)
    del K  # to make room for the next matrix
    return system, kernel(split.X_test, split.X, monitor.subtask(start=0.5))
