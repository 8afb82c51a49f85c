"""What a selection or a prediction would cost, refused before anything is allocated."""

import math
from dataclasses import dataclass

from engine.errors import Message, Parameter
from engine.kernel.kernels import Kernel
from engine.limits import Limits, require
from engine.linear.methods import PCR, SKETCH
from engine.selection.candidates import Candidates, KernelCandidates, MethodCandidates
from engine.selection.components import refit_work
from engine.selection.paths import KernelPath, ValidationPath
from engine.selection.splits import FOLDS

# The arithmetic operations that take as long as one call of a user's kernel, and one step of a search.
OWN_KERNEL_CALL = 20_000
SEARCH_STEP = 1_000_000

FEWER_ROWS = Message("Use fewer rows (", Parameter("sample"), ")")


@dataclass(frozen=True, kw_only=True)
class DataSize:
    """The sizes that the cost of a selection depends on."""

    rows: int  # for training and testing together
    n: int  # training rows
    d: int
    targets: int


def require_affordable(candidates: Candidates, size: DataSize, limits: Limits) -> None:
    """Refuse to validate the candidates on data of this size, if memory or work would pass the limits."""
    if isinstance(candidates, KernelCandidates):
        work = _kernel_work(candidates, size, limits)
    else:
        assert isinstance(candidates, MethodCandidates)
        work = _method_work(candidates, size, limits)
    remedy = Message(FEWER_ROWS, ", features, targets or kernels.")
    require(work, limits.work, "arithmetic operations", remedy, "sample", "features", "kernel")


def require_predictable(path: ValidationPath, size: DataSize, new_rows: int, limits: Limits) -> None:
    """Refuse to predict every target at this many new rows, if memory or work would pass the limits."""
    work_per_prediction = 2 * size.d
    if isinstance(path, KernelPath):
        work_per_prediction += size.n * (_pair_work(path.kernel, size.d) + 50)
    predictions = new_rows * size.targets
    remedy = "Give fewer new rows at a time."
    work = predictions * work_per_prediction
    require(work, limits.work, "arithmetic operations to predict", remedy, "predict")
    require(predictions, limits.cells, "predictions", remedy, "predict")


def _kernel_work(candidates: KernelCandidates, size: DataSize, limits: Limits) -> float:
    """The operations for these kernels, once their memory is known to be within the limits."""
    rows, n = size.rows, size.n
    fits = len(candidates.lams) * size.targets
    with_gram = [kernel for kernel in candidates.kernels if not kernel.is_linear]
    if with_gram:
        sample = Parameter("sample", math.floor(min(limits.kernel_rows, 2000) * rows / n))
        remedy = Message("Try ", sample, ", or a linear method such as ", Parameter("method", "ridge"), ".")
        require(n, limits.kernel_rows, "training rows for a kernel", remedy, "sample")
        pairs = (rows - n) * n
        require(
            pairs, limits.cells, "pairs of a test row and a training row", Message(FEWER_ROWS, "."), "sample"
        )
        _require_cells(len(with_gram) * (rows + n) * fits, "weights and predictions", candidates, limits)
    work = _linear_work(candidates, size, limits, models=len(candidates.kernels), fits=fits)
    for kernel in with_gram:
        work += 3 * n**3 + 4 * rows * n * fits + rows * n * _pair_work(kernel, size.d)
    return work


def _method_work(candidates: MethodCandidates, size: DataSize, limits: Limits) -> float:
    """The operations for this method, once its memory is known to be within the limits."""
    n, d = size.n, size.d
    rank = min(n, d)
    complexities = candidates.path_length(d)
    work = _linear_work(candidates, size, limits, models=1, fits=complexities * size.targets)
    if candidates.method is PCR:
        refits = n if candidates.leave_one_out else FOLDS
        work += refits * (6 * refit_work(n, d) / n + 4 * n * rank * size.targets)
    elif not candidates.leave_one_out:
        work += (FOLDS + 1) * size.targets * (rank + complexities) * (30 * rank * d + SEARCH_STEP)
    elif candidates.method is SKETCH:
        # Once it interpolates, each further projection needs a factorisation of its own.
        work += 4 * d**3 + 10 * max(d - n, 0) * d * n**2
    return work


def _linear_work(candidates: Candidates, size: DataSize, limits: Limits, *, models: int, fits: int) -> float:
    """The operations that every selection has: factorising X, and scoring `fits` sets of coefficients."""
    coarser, field = _coarser_path(candidates)
    remedy = Message("Use fewer targets or ", coarser, ".")
    require(size.d * fits, limits.cells, "coefficients", remedy, field, "sample", "target")
    _require_cells(10 * models * fits, "cells in the table of models", candidates, limits)
    return 6.0 * size.n * size.d * min(size.n, size.d) + size.rows * fits * (4 * size.d + 20)


def _require_cells(cells: int, what: str, candidates: Candidates, limits: Limits) -> None:
    coarser, field = _coarser_path(candidates)
    remedy = Message(FEWER_ROWS, ", fewer targets, or ", coarser, ".")
    require(cells, limits.cells, what, remedy, field, "sample", "target")


def _coarser_path(candidates: Candidates) -> tuple[str, str]:
    """How to get fewer complexities, in words, and the parameter that does it."""
    if candidates.penalised:
        return Message("a larger ", Parameter("s_step")), "s_step"
    return "fewer features", "features"


def _pair_work(kernel: Kernel, d: int) -> int:
    return 5 * d if kernel.function is None else OWN_KERNEL_CALL
