"""The models that a selection compares: several kernels, or one linear method."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError, Message, Parameter
from engine.kernel.kernels import Kernel, has_gamma
from engine.linear.methods import LASSO, OLS, Method
from engine.monitor import Monitor
from engine.selection.kernel_paths import validate_kernels
from engine.selection.method_paths import uses_leave_one_out, validate_method
from engine.selection.paths import LinearPath, ValidationPath
from engine.selection.splits import TrainTestSplit

MAX_KERNELS = 60


@dataclass(frozen=True, eq=False)
class ValidatedModel:
    """One kernel at one γ, or one method, with its errors at every complexity."""

    name: str
    gamma: float | None  # None if the model has no γ
    path: ValidationPath


@dataclass(frozen=True, eq=False)
class Candidates(ABC):
    """Models that share their complexities and their kind of validation."""

    lams: Floats  # not read unless `penalised`

    @property
    @abstractmethod
    def title(self) -> str:
        """What is being done while they are fitted."""

    @property
    def penalised(self) -> bool:
        """Whether the complexity is a penalty λ, and not a count."""
        return True

    @property
    def leave_one_out(self) -> bool:
        """Whether they are validated by exact leave-one-out, and not by folds."""
        return True

    def sklearn_alpha(self, complexity: Floats, n: int) -> Floats:
        """scikit-learn's `alpha` for each complexity, on n training rows: nλ for (kernel) ridge."""
        return complexity * n

    @abstractmethod
    def validate(self, split: TrainTestSplit, monitor: Monitor) -> list[ValidatedModel]:
        """Fit and validate each model. The monitor's key names the split; its estimates are such lists."""


@dataclass(frozen=True, eq=False)
class KernelCandidates(Candidates):
    """Kernel ridge with each of several kernels."""

    kernels: tuple[Kernel, ...]

    @property
    def title(self) -> str:
        """What is being done while they are fitted."""
        return "fitting kernels"

    def validate(self, split: TrainTestSplit, monitor: Monitor) -> list[ValidatedModel]:
        """Fit and validate each kernel."""
        key = ("kernel paths", self.kernels, self.lams.tobytes())
        paths = monitor.cached(key, lambda: validate_kernels(split, self.kernels, self.lams, monitor))
        models = []
        for kernel, path in zip(self.kernels, paths, strict=True):
            uses_gamma = kernel.function is None and has_gamma(kernel.name)
            models.append(ValidatedModel(kernel.name, kernel.gamma if uses_gamma else None, path))
        return models


@dataclass(frozen=True, eq=False)
class MethodCandidates(Candidates):
    """One linear method, along its path."""

    method: Method
    seed: int  # of the folds, and of a method that draws
    train_shape: tuple[int, int]  # rows and features

    @property
    def title(self) -> str:
        """The method's title."""
        return self.method.title

    @property
    def penalised(self) -> bool:
        """Whether the method has a penalty."""
        return self.method.penalised

    @property
    def leave_one_out(self) -> bool:
        """Whether the method is linear in y, and any refits are affordable."""
        return uses_leave_one_out(self.method, *self.train_shape)

    def path_length(self, d: int) -> int:
        """How many complexities are fitted on d features."""
        return 1 if self.method is OLS else len(self.method.complexity(d, self.lams))

    def sklearn_alpha(self, complexity: Floats, n: int) -> Floats:
        """scikit-learn's `alpha`: nλ for ridge, but λ itself for the lasso, and NaN without a penalty."""
        if not self.penalised:
            return np.full(len(complexity), np.nan)
        return complexity if self.method is LASSO else complexity * n

    def validate(self, split: TrainTestSplit, monitor: Monitor) -> list[ValidatedModel]:
        """Fit and validate the method."""

        def as_models(path: LinearPath) -> list[ValidatedModel]:
            return [ValidatedModel(self.method.name, gamma=None, path=path)]

        def compute() -> LinearPath:
            subtask = monitor.subtask(convert=as_models)
            return validate_method(split, self.method, self.lams, self.seed, subtask)

        return as_models(
            monitor.cached(("method path", self.method, self.lams.tobytes(), self.seed), compute)
        )


def kernel_settings(names: Sequence[str], gammas: Sequence[float]) -> list[tuple[str, float | None]]:
    """Each kernel's name with each γ, or with None if it takes no γ or none is given.

    >>> kernel_settings(["linear", "poly"], [1, 2, 1])
    [('linear', None), ('poly', 1), ('poly', 2)]
    """
    settings: list[tuple[str, float | None]] = []
    for name in names:
        if gammas and has_gamma(name):
            settings.extend((name, gamma) for gamma in dict.fromkeys(gammas))
        else:
            settings.append((name, None))
    if len(settings) > MAX_KERNELS:
        cause = Message(Parameter("kernel"), " and ", Parameter("gamma"), f" make {len(settings):,} kernels")
        raise InputError(
            Message(cause, f" to try: the limit is {MAX_KERNELS}. Give fewer."), "gamma", "kernel"
        )
    return settings
