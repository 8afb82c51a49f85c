"""Estimate the work and memory of a selection or a prediction, and refuse it early if it passes the limits.

Work is counted in arithmetic operations, and memory in array cells. A refusal is an InputError with advice.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.errors import InputError, Message, Parameter
from engine.kernel.kernels import Kernel
from engine.limits import Limits, require
from engine.linear.methods import DESCENT, PCR, SKETCH
from engine.selection.candidates import DEFAULT_LANDMARKS, Candidates, KernelCandidates, MethodCandidates
from engine.selection.cross_validation import stored_row_count
from engine.selection.estimators import Estimator
from engine.selection.regularisation_paths import KernelPath, LandmarkPath, ValidationPath
from engine.selection.resampling import FOLDS
from engine.selection.splits import TrainTestSplit
from engine.threads import allow_threads_for

# The arithmetic operations that take as long as one call of a user's kernel, and one step of a search.
USER_KERNEL_CALL = 20_000
SEARCH_STEP = 1_000_000
FIT_OVERHEAD = 5e7  # the fixed cost of any fit, however small
FOLDED_FITS = 4  # the whole fit and five smaller ones take about as long as this many whole fits
# Refits on random subsets are repeated up to this much work. It does not depend on `Limits`, so that students
# on the class server get the same numbers as on a laptop.
DRAWS_BUDGET = 2e11

FEWER_ROWS = Message("Use fewer rows (", Parameter("sample"), ")")


@dataclass(frozen=True, kw_only=True)
class DataSize:
    """Hold the sizes that the cost of a selection depends on."""

    rows: int  # for training and testing together
    n: int  # training rows
    d: int
    targets: int
    needs_folds: bool = False  # whether the rows' structure rules out the leave-one-out shortcut

    @classmethod
    def of(cls, split: TrainTestSplit) -> "DataSize":
        """Return the sizes of a split."""
        n, d = split.X.shape
        needs_folds = not split.training_structure.allows_leave_one_out
        return cls(rows=n + len(split.X_test), n=n, d=d, targets=split.Y.shape[1], needs_folds=needs_folds)

    def with_training_rows(self, n: int) -> "DataSize":
        """Return the sizes with n training rows, and the same number of test rows."""
        return replace(self, rows=self.rows - self.n + n, n=n)


def checked_work(contender: Candidates | Estimator, size: DataSize, limits: Limits) -> float:
    """Return the operations needed to tune a set of candidates or an estimator on data of this size.

    Raise InputError if the fit would pass a limit. A large fit also lifts the limit on BLAS threads.
    """
    remedy = Message(FEWER_ROWS, ", features, targets or kernels.")
    fields = ["sample", "features", "kernel"]
    allow_threads_for(size.n, size.d)
    if isinstance(contender, Estimator):
        work = size.targets * contender.work(size.n, size.rows, size.d)
        remedy = Message(FEWER_ROWS, f", or leave {contender.name} out of ", Parameter("against"), ".")
        fields = ["against", "sample"]
    elif isinstance(contender, MethodCandidates):
        work = _method_work(contender, size, limits)
    else:
        assert isinstance(contender, KernelCandidates)
        if contender.landmarks is None:
            work = _kernel_work(contender, size, limits)
        else:
            work = _landmark_work(contender, min(contender.landmarks, size.n), size, limits)
        if not all(kernel.is_linear or kernel.function for kernel in contender.kernels):
            fewer = Parameter("landmarks", (contender.landmarks or DEFAULT_LANDMARKS) // 2)
            remedy = Message("Try ", fewer, ", fewer kernels, or fewer rows (", Parameter("sample"), ").")
            fields.append("landmarks")
    require(work, limits.work, "arithmetic operations", remedy, *fields)
    is_refitted = (
        size.needs_folds and isinstance(contender, Candidates) and contender.leave_one_out(size.n, size.d)
    )
    return (work + FIT_OVERHEAD) * (FOLDED_FITS if is_refitted else 1)


def require_affordable(
    contenders: Sequence[Candidates | Estimator], repeats: int, size: DataSize, limits: Limits
) -> None:
    """Raise InputError if tuning all the contenders on `repeats` splits would pass the limits."""
    per_split = sum(checked_work(contender, size, limits) for contender in contenders)
    remedy = Message("Use fewer models (", Parameter("against"), ") or rows (", Parameter("sample"), ").")
    if repeats > 1 and per_split <= limits.repeated_work:
        remedy = Message("Try ", Parameter("repeats", int(limits.repeated_work // per_split)), ". ", remedy)
    what = "arithmetic operations for all the models and splits"
    require(repeats * per_split, limits.repeated_work, what, remedy, "repeats", "against", "sample")


def draws_within_budget(candidates: Candidates, sizes: Sequence[DataSize], limits: Limits, most: int) -> int:
    """Return how many rounds of refits at all these `sizes` fit in DRAWS_BUDGET: from 1 to `most`.

    Raise InputError if those fits would pass the limits.
    """
    work = sum(checked_work(candidates, size, limits) for size in sizes)
    draws = int(np.clip(DRAWS_BUDGET // work, 1, most))
    remedy = Message(FEWER_ROWS, " or ", Parameter("landmarks"), ".")
    require(draws * work, limits.repeated_work, "arithmetic operations for all the fits", remedy, "sample")
    return draws


def require_predictable(path: ValidationPath, size: DataSize, new_rows: int, limits: Limits) -> None:
    """Raise InputError if predicting every target at `new_rows` rows would pass the limits."""
    work_per_prediction = 2 * size.d
    if isinstance(path, KernelPath):
        work_per_prediction += size.n * (_pair_work(path.kernel, size.d) + 50)
    elif isinstance(path, LandmarkPath):
        work_per_prediction += len(path.rows) * (_pair_work(path.kernel, size.d) + 50)
    predictions = new_rows * size.targets
    remedy = "Give fewer new rows at a time."
    work = predictions * work_per_prediction
    require(work, limits.work, "arithmetic operations to predict", remedy, "predict")
    require(predictions, limits.cells, "predictions", remedy, "predict")


def _kernel_work(candidates: KernelCandidates, size: DataSize, limits: Limits) -> float:
    """Return the operations that fit the kernels exactly. Raise InputError if they need too much memory."""
    rows, n = size.rows, size.n
    fits = len(candidates.lams) * size.targets
    with_gram = [kernel for kernel in candidates.kernels if not kernel.is_linear]
    if with_gram:
        sample = Parameter("sample", math.floor(min(limits.kernel_rows, 2000) * rows / n))
        remedy = Message("Try ", sample, ", or a linear method such as ", Parameter("method", "ridge"), ".")
        if all(kernel.function is None for kernel in with_gram):
            landmarks = Parameter("landmarks", min(DEFAULT_LANDMARKS, limits.kernel_rows))
            remedy = Message("Try ", landmarks, " or ", sample, ".")
        require(n, limits.kernel_rows, "training rows for an exact kernel", remedy, "sample", "landmarks")
        allow_threads_for(n, n)
        pairs = (rows - n) * n
        require(pairs, limits.cells, "pairs of a test row and a training row", remedy, "sample", "landmarks")
        _require_cells(len(with_gram) * (rows + n) * fits, "weights and predictions", candidates, limits)
    work = _linear_work(candidates, size, limits, models=len(candidates.kernels), fits=fits)
    for kernel in with_gram:
        work += 3 * n**3 + 4 * rows * n * fits + rows * n * _pair_work(kernel, size.d)
    return work


def _landmark_work(candidates: KernelCandidates, count: int, size: DataSize, limits: Limits) -> float:
    """Return the operations that fit the kernels on `count` landmarks, after checking their memory."""
    fits = len(candidates.lams) * size.targets
    with_gram = [kernel for kernel in candidates.kernels if not kernel.is_linear]
    if own := [kernel.name for kernel in with_gram if kernel.function is not None]:
        cause = Message(Parameter("landmarks"), f" works with the named kernels, and not with {own[0]}. ")
        raise InputError(Message(cause, "Leave out one of them."), "landmarks", "kernel")
    allow_threads_for(size.n, count)
    fewer = Message("Lower ", Parameter("landmarks"), ".")
    require(count, limits.kernel_rows, "landmarks", fewer, "landmarks")
    _require_cells(len(with_gram) * count * fits, "weights", candidates, limits)
    work = _linear_work(candidates, size, limits, models=len(candidates.kernels), fits=fits)
    for kernel in with_gram:
        pairs = (size.rows + size.n) * count
        work += 7 * count**3 + 2 * size.n * count**2 + pairs * (_pair_work(kernel, size.d) + fits)
    return work


def _method_work(candidates: MethodCandidates, size: DataSize, limits: Limits) -> float:
    """Return the operations that validate a linear method. Raise InputError if it needs too much memory."""
    n, d = size.n, size.d
    rank = min(n, d)
    complexities = candidates.path_length(d)
    work = _linear_work(candidates, size, limits, models=1, fits=complexities * size.targets)
    if candidates.method in (PCR, DESCENT):
        refits = n if candidates.leave_one_out(n, d) else FOLDS
        work += refits * (6 * n * d * rank + 4 * n * rank * size.targets)
    elif not candidates.leave_one_out(n, d):
        work += (FOLDS + 1) * size.targets * (rank + complexities) * (30 * rank * d + SEARCH_STEP)
    elif candidates.method is SKETCH:
        # Once it interpolates, each further projection needs a factorisation of its own.
        work += 4 * d**3 + 10 * max(d - n, 0) * d * n**2
    return work


def _linear_work(candidates: Candidates, size: DataSize, limits: Limits, *, models: int, fits: int) -> float:
    """Return the operations common to all selections: factorising X and scoring the coefficients.

    Each of the `models` has `fits` sets of coefficients (complexities × targets). Raise InputError if they
    need too much memory.
    """
    coarser, field = _shorter_path_advice(candidates)
    remedy = Message("Use fewer targets or ", coarser, ".")
    require(size.d * fits, limits.cells, "coefficients", remedy, field, "sample", "target")
    _require_cells(10 * models * fits, "cells in the table of models", candidates, limits)
    _require_cells(stored_row_count(size.n, size.targets) * fits, "held-out residuals", candidates, limits)
    return 6.0 * size.n * size.d * min(size.n, size.d) + size.rows * fits * (4 * size.d + 20)


def _require_cells(cells: int, what: str, candidates: Candidates, limits: Limits) -> None:
    """Raise InputError if an array of `cells` numbers, described by `what`, would pass the memory limit."""
    coarser, field = _shorter_path_advice(candidates)
    remedy = Message(FEWER_ROWS, ", fewer targets, or ", coarser, ".")
    require(cells, limits.cells, what, remedy, field, "sample", "target")


def _shorter_path_advice(candidates: Candidates) -> tuple[str, str]:
    """Return a phrase that says how to get fewer complexities, and the name of the parameter to change."""
    if candidates.penalised:
        return Message("a larger ", Parameter("s_step")), "s_step"
    return "fewer features", "features"


def _pair_work(kernel: Kernel, d: int) -> int:
    """Return the operations that evaluate the kernel at one pair of points with d features."""
    return 5 * d if kernel.function is None else USER_KERNEL_CALL
