"""Describe the models that cross-validation chooses among: several kernels, or one linear method."""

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
# These sizes ignore the class server's lower limits, so that students get the same numbers as on a laptop.
MAX_EXACT_ROWS = 5_000
DEFAULT_LANDMARKS = 1_000
REFIT_LANDMARKS = 2_000  # used when an exact kernel is refitted to more than MAX_EXACT_ROWS rows


@dataclass(frozen=True, eq=False)
class ValidatedModel:
    """Hold one kernel at one γ, or one linear method, with its errors at every complexity."""

    name: str
    gamma: float | None  # None if the model has no γ
    path: ValidationPath


@dataclass(frozen=True)
class Candidates(ABC):
    """Describe models that share a grid of complexities and are validated in the same way.

    Equal candidates give equal fits, so they serve as cache keys.
    """

    penalties: tuple[float, ...]  # not read unless `penalised`

    @property
    def lams(self) -> Floats:
        """Return the penalties λ as an array."""
        return np.array(self.penalties)

    @property
    @abstractmethod
    def name(self) -> str:
        """Return the value of the parameter `method` that selects these models."""

    @property
    @abstractmethod
    def title(self) -> str:
        """Return the name of the stage that is shown while the models are fitted."""

    @property
    def unit(self) -> str:
        """Return the name of the complexity: "λ", or the things that it counts, such as "columns"."""
        return "λ"

    @property
    def penalised(self) -> bool:
        """Return whether the complexity is a penalty λ, and not a count."""
        return self.unit == "λ"

    def leave_one_out(self, n: int, d: int) -> bool:
        """Return whether n independent rows of d features are validated by leave-one-out, and not folds."""
        return True

    def path_length(self, d: int) -> int:
        """Return the number of complexities that are fitted on d features."""
        return len(self.penalties)

    def sklearn_alpha(self, complexity: Floats, n: int) -> Floats:
        """Return scikit-learn's `alpha` for each complexity, on n training rows: nλ for (kernel) ridge."""
        return complexity * n

    def only(self, model_index: int) -> "Candidates":
        """Return candidates with just one model: the one at `model_index` in the result of `validate`."""
        return self

    def for_refit(self, index: ComplexityIndex, n: int) -> tuple["Candidates", ComplexityIndex]:
        """Return candidates for refitting one complexity to n rows, and that complexity's index among them.

        A grid of penalties shrinks to the one penalty. A path of counts stays whole.
        """
        return (replace(self, penalties=(self.penalties[index],)), 0) if self.penalised else (self, index)

    @abstractmethod
    def validate(self, split: TrainTestSplit, seed: int, monitor: Monitor) -> list[ValidatedModel]:
        """Fit each model at every complexity, and return the models with their cross-validated errors.

        `seed` draws the folds, the sketch and the landmarks. The monitor's cache key must identify the split.
        The monitor may be offered the models as validated on the folds so far.
        """


@dataclass(frozen=True)
class KernelCandidates(Candidates):
    """Describe kernel ridge with each of several kernels."""

    kernels: tuple[Kernel, ...]
    landmarks: int | None = None  # None for exact fits

    @property
    def name(self) -> str:
        """Return "kernel"."""
        return "kernel"

    @property
    def title(self) -> str:
        """Return the name of the stage that is shown while the kernels are fitted."""
        return "fitting kernels"

    def only(self, model_index: int) -> "KernelCandidates":
        """Return candidates with just the kernel at `model_index`."""
        return replace(self, kernels=(self.kernels[model_index],))

    def for_refit(self, index: ComplexityIndex, n: int) -> tuple["KernelCandidates", ComplexityIndex]:
        """Return the kernels at one λ, and its index 0. Past MAX_EXACT_ROWS, built-in ones use landmarks."""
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
    """Describe one linear method at every complexity of its path."""

    method: Method

    @property
    def name(self) -> str:
        """Return the method's name, such as "lasso"."""
        return self.method.name

    @property
    def title(self) -> str:
        """Return the method's title."""
        return self.method.title

    @property
    def unit(self) -> str:
        """Return "λ", or the things that the method's complexity counts."""
        return "λ" if self.method.penalised else self.method.unit + "s"

    def leave_one_out(self, n: int, d: int) -> bool:
        """Return `uses_leave_one_out` for this method, on n rows of d features."""
        return uses_leave_one_out(self.method, n, d)

    def path_length(self, d: int) -> int:
        """Return the number of complexities that are fitted on d features."""
        return 1 if self.method is OLS else len(self.method.complexity(d, self.lams))

    def sklearn_alpha(self, complexity: Floats, n: int) -> Floats:
        """Return scikit-learn's `alpha`: nλ for ridge, λ for the lasso, and NaN without a penalty."""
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


def landmark_count(kernels: Sequence[Kernel], requested: int | None, n: int) -> int | None:
    """Return the number of Nyström landmarks for these kernels on n training rows, or None for exact fits.

    `requested` is the user's number. Without one, built-in kernels take DEFAULT_LANDMARKS past
    MAX_EXACT_ROWS. The linear kernel alone never needs landmarks.
    """
    if all(kernel.is_linear for kernel in kernels):
        return None
    if requested is not None:
        return min(requested, n)
    has_user_kernel = any(kernel.function is not None for kernel in kernels)
    return None if n <= MAX_EXACT_ROWS or has_user_kernel else DEFAULT_LANDMARKS


def kernel_settings(names: Sequence[str], gammas: Sequence[float]) -> list[tuple[str, float | None]]:
    """Pair each kernel's name with each γ, or with None if it takes no γ or `gammas` is empty.

    Raise InputError if that makes more than MAX_KERNELS pairs.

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
