"""Every kernel, or the one method, fitted at each complexity."""

from collections.abc import Callable
from dataclasses import dataclass

from engine.arrays import Progress
from engine.eigensystem import of_design
from engine.kernels import KERNELS, Kernel
from engine.sweep import Sweep
from engine.sweep_kernels import Memory, sweep_kernels
from engine.sweep_methods import sweep_method
from engine.validation import Problem
from tui.core.context import Context
from tui.formatting import number
from tui.labs.fit.own_kernel import load_kernel
from tui.labs.fit.params import FitParams, has_gamma


@dataclass(frozen=True)
class Model:
    name: str  # the kernel or method, as typed
    label: str  # short, and with γ if there are several
    gamma: float | None
    sweep: Sweep


def fit_kernels(
    params: FitParams, problem: Problem, context: Context, memory: Memory, progress: Progress
) -> list[Model]:
    kernels = [
        Kernel(name, gamma or 1 / problem.X.shape[1], params.degree if name == "poly" else 1)
        if name in KERNELS
        else Kernel(name, function=load_kernel(name, context))
        for name, gamma in params.models()
    ]
    lams = params.lams()
    sweeps = memory(
        (*kernels, lams.tobytes()), lambda: sweep_kernels(problem, kernels, lams, progress, memory)
    )
    models = []
    for kernel, sweep in zip(kernels, sweeps, strict=True):
        gamma = kernel.gamma if has_gamma(kernel.name) else None
        which = f" γ={number(gamma)}" if gamma and len(set(params.gamma)) > 1 else ""
        models.append(Model(kernel.name, kernel.name.rpartition(":")[2] + which, gamma, sweep))
    return models


def fit_method(
    params: FitParams,
    problem: Problem,
    memory: Memory,
    progress: Progress,
    watch: Callable[[list[Model], int], None] = lambda models, folds: None,
) -> list[Model]:
    """`watch` is handed the model after each fold of its validation, with the count of those folds."""
    name, lams, design = params.method, params.lams(), memory("design", lambda: of_design(problem.X))

    def named(sweep: Sweep) -> list[Model]:
        return [Model(name, name, None, sweep)]

    def fit() -> Sweep:
        return sweep_method(
            problem, design, name, lams, params.seed, progress, lambda sweep, done: watch(named(sweep), done)
        )

    return named(memory((name, lams.tobytes()), fit))
