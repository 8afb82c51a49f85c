"""Fit all the models of a selection, and offer the monitor early estimates while slow fits run."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

import numpy as np

from engine.arrays import Floats
from engine.linear.methods import FORWARD, SUBSET
from engine.monitor import UNMONITORED, Monitor
from engine.selection.candidates import KernelCandidates, MethodCandidates, ValidatedModel
from engine.selection.comparison import SplitScore, TunedModel, fit_contender, split_score
from engine.selection.result import ModelSelection
from engine.selection.splits import TrainTestSplit, split_and_scale

T = TypeVar("T")

SLOW_ROWS = 1_200  # above this, one factorisation is slow enough to need a draft first
DRAFT_ROWS = 200
USER_KERNEL_DRAFT_ROWS = 50  # a user's kernel is called once for each pair of rows


def validate_candidates(unfitted: ModelSelection, X: Floats, monitor: Monitor) -> ModelSelection:
    """Return a copy of `unfitted` in which the candidates are validated. X holds all the unscaled features.

    The monitor's cache key must identify the split. As early estimates, the monitor is offered kernels fitted
    to a sample, or forward stepwise in place of best subset, and then the result of the folds so far.
    """
    candidates = unfitted.candidates
    n = len(unfitted.split.X)

    def from_folds(models: list[ValidatedModel]) -> ModelSelection:
        folds = len(unfitted.split.training_structure.folds(unfitted.seed))
        return replace(unfitted, models=models, draft=f"from {models[0].path.folds} of {folds} folds")

    if isinstance(candidates, MethodCandidates) and candidates.method is SUBSET:
        monitor = _DraftMonitor(monitor, lambda: _draft_by_forward_stepwise(unfitted, candidates), slow=False)
    elif isinstance(candidates, KernelCandidates):
        has_user_kernel = any(kernel.function is not None for kernel in candidates.kernels)
        rows = USER_KERNEL_DRAFT_ROWS if has_user_kernel else DRAFT_ROWS
        if n > 2 * rows and unfitted.split.training_structure.largest_group < n / 2:
            monitor = _DraftMonitor(monitor, lambda: _draft_on_sample(unfitted, X, rows), slow=n > SLOW_ROWS)
    subtask = monitor.subtask(candidates.title, convert=from_folds)
    models = candidates.validate(unfitted.split, unfitted.seed, subtask)
    return replace(unfitted, models=models)


class _DraftMonitor(Monitor):
    """Offer the parent monitor a draft result at each progress report, until it is used or superseded.

    Work that is found in the cache reports no progress, and so costs no draft. `slow` asks for the draft to
    be shown at once.
    """

    def __init__(self, parent: Monitor, draft: Callable[[], ModelSelection], *, slow: bool) -> None:
        self._parent = parent
        self._draft = draft
        self._slow = slow
        self._on_offer = True

    def progress(self, fraction: float, stage: str = "") -> None:
        self._parent.progress(fraction, stage)
        if self._on_offer:
            self._parent.estimate(self._take_draft, self._slow)

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self._parent.cached(key, compute)

    def estimate(self, compute: Callable[[], Any], slow: bool = False) -> None:
        self._on_offer = False
        self._parent.estimate(compute, slow)

    def _take_draft(self) -> ModelSelection:
        self._on_offer = False
        return self._draft()


def _draft_on_sample(unfitted: ModelSelection, X: Floats, rows: int) -> ModelSelection:
    """Return the selection fitted to a sample of `rows` training rows, with at most as many test rows."""
    is_train = unfitted.split.is_train
    rng = np.random.default_rng(unfitted.seed)
    samples = [rng.permutation(np.flatnonzero(mask))[:rows] for mask in (is_train, ~is_train)]
    kept = np.sort(np.concatenate(samples))
    actual = unfitted.actual[kept]
    standardize = unfitted.split.standardized
    structure = unfitted.split.structure.take(kept)
    split = split_and_scale(
        X[unfitted.rows[kept]], actual, is_train[kept], structure, standardize=standardize
    )
    return replace(
        unfitted,
        models=unfitted.candidates.validate(split, unfitted.seed, UNMONITORED),
        split=split,
        rows=unfitted.rows[kept],
        actual=actual,
        draft=f"from {rows} of the {is_train.sum():,} training rows",
    )


def _draft_by_forward_stepwise(unfitted: ModelSelection, candidates: MethodCandidates) -> ModelSelection:
    """Return the selection fitted by forward stepwise, as a quick stand-in for best subset."""
    models = replace(candidates, method=FORWARD).validate(unfitted.split, unfitted.seed, UNMONITORED)
    return replace(unfitted, models=models, draft="by forward stepwise, while the exact search runs")


def fit_comparisons(
    selection: ModelSelection,
    repeats: int,
    later_split: Callable[[int], TrainTestSplit],
    monitor: Monitor,
) -> ModelSelection:
    """Return a copy of `selection` with the models of `against` fitted, and with scores on `repeats` splits.

    `later_split` makes each further split from its number, counting from 1. The monitor's cache key must
    identify the first split. The monitor is offered the comparison so far.
    """
    targets = range(len(selection.targets))
    against = selection.contenders
    current = selection

    def offer(draft: str) -> None:
        monitor.estimate(lambda: replace(current, pending=draft))

    for done, contender in enumerate(against):
        offer(f"without {contender.name}" + (" and those after it" if done + 1 < len(against) else ""))
        part = monitor.part(0, repeats).part(done, len(against), stage=f"fitting {contender.name}")
        part.progress(0)
        tuned_models = part.cached(
            ("tuned models", contender),
            partial(fit_contender, contender, selection.split, selection.seed, part),
        )
        current = replace(current, against=(*current.against, tuned_models))

    def later_scores() -> tuple[Sequence[SplitScore], ...]:
        """Fit every contender on each further split, and return the scores by split and target."""
        nonlocal current
        contenders = [selection.candidates, *against]
        for repeat in range(1, repeats):
            offer(f"from {repeat} of {repeats} splits")
            seed = selection.seed + repeat
            split = later_split(repeat)
            part = monitor.part(repeat, repeats, stage=f"split {repeat + 1} of {repeats}").uncached()
            tuned_models: list[list[TunedModel]] = [[] for _ in targets]
            for done, contender in enumerate(contenders):
                subtask = part.part(done, len(contenders))
                subtask.progress(0)
                for target, new in enumerate(fit_contender(contender, split, seed, subtask)):
                    tuned_models[target] += new
            scores = [split_score(tuned_models[target], split, target) for target in targets]
            current = replace(current, later=(*current.later, scores))
        return current.later

    if repeats > 1:
        key = ("later splits", selection.candidates, tuple(against), repeats)
        current = replace(current, later=monitor.cached(key, later_scores))
    return current
