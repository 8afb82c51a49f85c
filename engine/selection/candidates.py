"""The models that a selection compares: several kernels, or one linear method."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError, Message, Parameter
from engine.kernel.kernels import Kernel, has_gamma
from engine.linear.methods import LASSO, OLS, Method
from engine.monitor import Monitor
from engine.selection.kernel_fits import validate_kernels
from engine.selection.linear_fits import uses_leave_one_out, validate_method
from engine.selection.regularisation_paths import ComplexityIndex, LinearPath, ValidationPath
from engine.selection.splits import TrainTestSplit

MAX_KERNELS = 60
# These two do not follow a class's lower limits, so that a class gets the same numbers as a laptop.
MAX_EXACT_ROWS = 5_000
DEFAULT_LANDMARKS = 1_000
REFIT_LANDMARKS = 2_000  # for a kernel that was chosen as an exact fit, when every row is too many for one


@dataclass(frozen=True, eq=False)
class ValidatedModel:
    """One kernel at one γ, or one method, with its errors at every complexity."""

    name: str
    gamma: float | None  # None if the model has no γ
    path: ValidationPath


@dataclass(frozen=True)
class Candidates(ABC):
    """Models that share their complexities and their kind of validation. Equal ones give equal fits."""

    penalties: tuple[float, ...]  # not read unless `penalised`

    @property
    def lams(self) -> Floats:
        """The penalties as an array."""
        return np.array(self.penalties)

    @property
    @abstractmethod
    def name(self) -> str:
        """The method, as it is typed."""

    @property
    @abstractmethod
    def title(self) -> str:
        """What is being done while they are fitted."""

    @property
    def unit(self) -> str:
        """What the complexity is called: "λ", or what it counts, such as "columns"."""
        return "λ"

    @property
    def penalised(self) -> bool:
        """Whether the complexity is a penalty λ, and not a count."""
        return self.unit == "λ"

    def leave_one_out(self, n: int, d: int) -> bool:
        """Return whether n independent rows of d features are validated by leave-one-out, and not folds."""
        return True

    def path_length(self, d: int) -> int:
        """How many complexities are fitted on d features."""
        return len(self.penalties)

    def sklearn_alpha(self, complexity: Floats, n: int) -> Floats:
        """scikit-learn's `alpha` for each complexity, on n training rows: nλ for (kernel) ridge."""
        return complexity * n

    def only(self, index: int) -> "Candidates":
        """The same, with no model but the one that `validate` returns at this index."""
        return self

    def for_refit(self, index: ComplexityIndex, n: int) -> tuple["Candidates", ComplexityIndex]:
        """Return candidates that fit the complexity with this index to n rows, and its index among theirs."""
        return (replace(self, penalties=(self.penalties[index],)), 0) if self.penalised else (self, index)

    @abstractmethod
    def validate(self, split: TrainTestSplit, seed: int, monitor: Monitor) -> list[ValidatedModel]:
        """Fit and validate each model. The monitor's key names the split; its estimates are such lists.

        `seed` draws the folds, the sketch and the landmarks.
        """


@dataclass(frozen=True)
class KernelCandidates(Candidates):
    """Kernel ridge with each of several kernels."""

    kernels: tuple[Kernel, ...]
    landmarks: int | None = None  # None for exact fits

    @property
    def name(self) -> str:
        """The method, as it is typed."""
        return "kernel"

    @property
    def title(self) -> str:
        """What is being done while they are fitted."""
        return "fitting kernels"

    def only(self, index: int) -> "KernelCandidates":
        """The same, with one kernel."""
        return replace(self, kernels=(self.kernels[index],))

    def for_refit(self, index: ComplexityIndex, n: int) -> tuple["KernelCandidates", ComplexityIndex]:
        """Return the same at one λ, through landmarks if n rows are too many for an exact fit."""
        landmarks = self.landmarks
        if landmarks is None and landmark_count(self.kernels, None, n) is not None:
            landmarks = REFIT_LANDMARKS
        return replace(self, penalties=(self.penalties[index],), landmarks=landmarks), 0

    def validate(self, split: TrainTestSplit, seed: int, monitor: Monitor) -> list[ValidatedModel]:
        """Fit and validate each kernel."""

        def compute() -> list[ValidationPath]:
            return validate_kernels(
                split, self.kernels, self.lams, monitor, landmarks=self.landmarks, seed=seed
            )

        models = []
        for kernel, path in zip(self.kernels, monitor.cached(("paths", self, seed), compute), strict=True):
            uses_gamma = kernel.function is None and has_gamma(kernel.name)
            models.append(ValidatedModel(kernel.name, kernel.gamma if uses_gamma else None, path))
        return models


@dataclass(frozen=True)
class MethodCandidates(Candidates):
    """One linear method, along its path."""

    method: Method

    @property
    def name(self) -> str:
        """The method, as it is typed."""
        return self.method.name

    @property
    def title(self) -> str:
        """The method's title."""
        return self.method.title

    @property
    def unit(self) -> str:
        """What the complexity is called."""
        return "λ" if self.method.penalised else self.method.unit + "s"

    def leave_one_out(self, n: int, d: int) -> bool:
        """Whether the method is linear in y, and any refits are affordable."""
        return uses_leave_one_out(self.method, n, d)

    def path_length(self, d: int) -> int:
        """How many complexities are fitted on d features."""
        return 1 if self.method is OLS else len(self.method.complexity(d, self.lams))

    def sklearn_alpha(self, complexity: Floats, n: int) -> Floats:
        """scikit-learn's `alpha`: nλ for ridge, but λ itself for the lasso, and NaN without a penalty."""
        if not self.penalised:
            return np.full(len(complexity), np.nan)
        return complexity if self.method is LASSO else complexity * n

    def validate(self, split: TrainTestSplit, seed: int, monitor: Monitor) -> list[ValidatedModel]:
        """Fit and validate the method."""

        def as_models(path: LinearPath) -> list[ValidatedModel]:
            return [ValidatedModel(self.method.name, gamma=None, path=path)]

        def compute() -> LinearPath:
            return validate_method(split, self.method, self.lams, seed, monitor.subtask(convert=as_models))

        return as_models(monitor.cached(("paths", self, seed), compute))


def landmark_count(kernels: Sequence[Kernel], asked: int | None, n: int) -> int | None:
    """How many landmarks these kernels get on n training rows: None for exact fits."""
    if all(kernel.is_linear for kernel in kernels):
        return None
    if asked is not None:
        return min(asked, n)
    has_user_kernel = any(kernel.function is not None for kernel in kernels)
    return None if n <= MAX_EXACT_ROWS or has_user_kernel else DEFAULT_LANDMARKS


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
