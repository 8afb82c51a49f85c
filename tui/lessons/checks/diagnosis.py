"""Recognising a function's mistakes from its results alone."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats
from tui.lessons.checks.process import Outcome
from tui.lessons.checks.task import Case, Function, Mistake, WrongSolution, as_source

# Each is a share of the largest entry of the right result.
TOLERANCE = 1e-5
_MISTAKE_TOLERANCE = 1e-3  # a wrong system is often worse conditioned, or has a small constant added
_NEARLY_RIGHT = 2e-2

_IMPRECISE = Mistake(
    "imprecise",
    "Your results are close, but not right to five digits. Do not round them, add a constant for safety, "
    "or stop an iteration early.",
)


@dataclass(frozen=True)
class Trial:
    """One call of the student's function, with the right result."""

    case: Case
    expected: Floats
    outcome: Outcome

    @property
    def passed(self) -> bool:
        """Whether the call returned the right result."""
        return agrees(self.outcome.value, self.expected, TOLERANCE)


def same_shape(value: Floats, expected: Floats) -> bool:
    """Whether the shapes agree apart from axes of length 1, so that a column counts as a vector."""
    return value.squeeze().shape == expected.squeeze().shape


def agrees(value: Floats | None, target: Any, tolerance: float) -> bool:
    """Whether `value` has the target's shape and entries, to within a share of its largest entry."""
    expected = np.asarray(target, float)
    if value is None or not same_shape(value, expected):
        return False
    if not (np.isfinite(value).all() and np.isfinite(expected).all()):
        return False
    allowed = tolerance * np.abs(expected).max(initial=0) + 1e-12
    with np.errstate(over="ignore"):
        return bool((np.abs(value.squeeze() - expected.squeeze()) <= allowed).all())


def diagnose(function: Function, trials: Sequence[Trial]) -> tuple[Mistake, ...]:
    """The mistakes that account for every number that the function returned; none if nothing known does."""
    answered = [trial for trial in trials if trial.outcome.value is not None]
    if all(trial.passed for trial in answered):
        return ()
    for solution in function.wrong_solutions:
        if _accounts_for(solution, answered):
            return solution.mistakes
    # A function that ignores X too, such as one that returns zeros, has more wrong with it than this.
    if not all(_unchanged_by("X", answered)):
        for name, mistake in function.if_ignored.items():
            unchanged = _unchanged_by(name, answered)
            if unchanged and all(unchanged):
                return (mistake,)
    if all(agrees(trial.outcome.value, trial.expected, _NEARLY_RIGHT) for trial in answered):
        return (_IMPRECISE,)
    return ()


def _accounts_for(solution: WrongSolution, trials: Sequence[Trial]) -> bool:
    """Whether the wrong solution gives the student's results, and so explains two wrong ones or more.

    One could be chance: on a single edge, say, many mistakes give the same matrix.
    """
    explained = 0
    for trial in trials:
        answer = solution.answer(**trial.case)
        if answer is None:
            continue
        if not agrees(trial.outcome.value, answer, _MISTAKE_TOLERANCE):
            return False
        if not trial.passed:
            explained += 1
    return explained >= 2


def _unchanged_by(name: str, trials: Sequence[Trial]) -> list[bool]:
    """For each pair of trials that differ in this argument alone, whether their results are the same."""
    return [
        agrees(first.outcome.value, second.outcome.value, TOLERANCE)
        for first, second in itertools.combinations(trials, 2)
        if _differences(first.case, second.case) == [name] and first.expected.shape == second.expected.shape
    ]


def _differences(first: Case, second: Case) -> list[str]:
    return [name for name in first if as_source(first[name]) != as_source(second[name])]
