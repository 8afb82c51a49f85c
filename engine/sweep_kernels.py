"""Kernel ridge for several kernels, every λ and every target, from one factorisation per kernel."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np

from engine.arrays import Bools, Floats, Progress, unwatched
from engine.eigensystem import Eigensystem, of_design, of_gram, product, require_symmetric
from engine.kernels import Kernel
from engine.leave_one_out import ridge_scores
from engine.sweep import RidgeSweep, Sweep, portion, sweep_ridge
from engine.validation import Problem

T = TypeVar("T")
NEW_ROWS = 1_000  # predicted at a time, which bounds the Gram matrix


class Memory(Protocol):
    """Gives `compute()`, or the value that it had under this key for the same problem."""

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T: ...


def forgetful(key: Hashable, compute: Callable[[], T]) -> T:
    return compute()


@dataclass(frozen=True)
class KernelSweep(Sweep):
    kernel: Kernel
    alpha: Floats  # (training rows, complexities, targets), as are the centred predictions
    on_train: Floats
    on_test: Floats
    negative: float | None  # K's lowest eigenvalue, if K is indefinite
    blurred: Bools  # the λ at which K + nλI is singular to working precision

    def weights(self, problem: Problem, at: int, target: int) -> Floats:
        return self.alpha[:, at, target]

    def predictions(self, problem: Problem, at: int, target: int) -> Floats:
        return problem.merged(self.on_train[:, at, target], self.on_test[:, at, target], target)

    def predict(self, problem: Problem, X: Floats, at: int, target: int) -> Floats:
        blocks = np.array_split(problem.scaling(X), len(X) // NEW_ROWS + 1)
        centred = [self.kernel(block, problem.X) @ self.alpha[:, at, target] for block in blocks]
        return np.concatenate(centred) + float(problem.means[target])


def sweep_kernels(
    problem: Problem,
    kernels: Sequence[Kernel],
    lams: Floats,
    progress: Progress = unwatched,
    memory: Memory = forgetful,
) -> list[KernelSweep | RidgeSweep]:
    """Training, exact leave-one-out and test error of each kernel, at each λ and for each target.

    The linear kernel is ridge, and is solved as ridge: it needs no n×n matrix.
    """

    def sweep(done: int, kernel: Kernel) -> KernelSweep | RidgeSweep:
        share = portion(progress, done / len(kernels), (done + 1) / len(kernels))
        share(0)
        if kernel.name == "linear" and kernel.function is None:
            design = memory("design", lambda: of_design(problem.X))
            return sweep_ridge(problem, design, lams, portion(share, 0.5, 1))
        system, cross = memory(("gram", kernel), lambda: _factorise(problem, kernel, portion(share, 0, 0.8)))
        return _sweep(problem, kernel, system, cross, lams, portion(share, 0.8, 1))

    return [sweep(done, kernel) for done, kernel in enumerate(kernels)]


def _factorise(problem: Problem, kernel: Kernel, progress: Progress) -> tuple[Eigensystem, Floats]:
    K = kernel(problem.X, problem.X, portion(progress, 0, 0.5))
    if kernel.function is not None:
        require_symmetric(K)
    progress(0.5)  # the last chance before a long silence
    system = of_gram(K)
    del K
    return system, kernel(problem.X_test, problem.X, portion(progress, 0.5, 1))


def _sweep(
    problem: Problem, kernel: Kernel, system: Eigensystem, cross: Floats, lams: Floats, progress: Progress
) -> KernelSweep:
    Y = problem.Y
    shifts = len(Y) * lams
    shape = len(lams), Y.shape[1]
    alpha, on_train = np.empty((len(Y), *shape)), np.empty((len(Y), *shape))
    squares, df = np.empty((4, *shape)), np.empty(shape)
    for group, part in system.by_shift(shifts):
        inverses = part.inverses(shifts[group])
        gains = inverses * part.values
        alpha[:, group], on_train[:, group] = part.combine(inverses, Y), part.combine(gains, Y)
        scores = ridge_scores(part, Y, shifts[group], progress)
        squares[:3, group], df[group] = (scores.train, scores.loo, scores.gcv), gains.sum(axis=1)[:, None]
    on_test = product(cross, alpha)
    misses = on_test - problem.Y_test[:, None, :]
    squares[3] = np.einsum("imt,imt->mt", misses, misses) / (len(misses) or np.nan)
    train, cv, gcv, test = np.sqrt(squares)
    blurred = system.blurred(shifts)
    return KernelSweep(
        lams, df, train, cv, gcv, test, kernel, alpha, on_train, on_test, system.negative, blurred
    )
