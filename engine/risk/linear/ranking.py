"""Every method on the same problem, each at its best complexity."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Literal

from engine.arrays import Floats
from engine.errors import InputError
from engine.limits import Limits
from engine.linear.methods import METHODS, OLS, SUBSET, Method
from engine.monitor import UNMONITORED, Monitor
from engine.risk.linear.problem import LinearProblem
from engine.risk.linear.simulation import MethodRisk, method_risk, require_affordable
from engine.selection.minimum import is_still_falling


@dataclass(frozen=True, kw_only=True)
class RankedFit:
    """One method at one complexity."""

    method: Method
    complexity: float
    bias2: float
    variance: float
    excess_se: float
    is_baseline: bool  # least squares on all columns, whatever its best would be
    is_unsteady: bool  # whether rare training sets carry the mean, so that `excess_se` understates its error
    end: Literal["simplest", "most complex"] | None  # if it is the best, and at an end of those tried
    improves_past_grid: bool  # whether the error is still falling at that end of the penalties

    @property
    def is_oracle(self) -> bool:
        """Whether it is least squares on the best first columns: θ* sits there, which no remedy is told."""
        return self.method is OLS and not self.is_baseline

    @property
    def excess(self) -> float:
        """The excess risk."""
        return self.bias2 + self.variance

    def beats(self, other: "RankedFit") -> bool:
        """Whether its excess risk is below the other's by more than two standard errors, and rounding.

        An unsteady mean tends to fall short, so the other's large standard error is then no reason to doubt.
        """
        other_se = min(other.excess_se, other.excess / 4) if other.is_unsteady else other.excess_se
        margin = 2 * math.hypot(self.excess_se, other_se) + 1e-9 * self.excess
        return other.excess - self.excess > margin


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """The fits by their excess risk, the least first; but the oracle, which does not compete, is last."""

    fits: tuple[RankedFit, ...] = ()
    skipped: tuple[Method, ...] = ()  # past the limits
    finished: bool = False

    @property
    def baseline(self) -> RankedFit | None:
        """Least squares on all columns, unless that was past the limits."""
        return next((fit for fit in self.fits if fit.is_baseline), None)

    @property
    def remedies(self) -> list[RankedFit]:
        """The fits of every method but least squares, the best first."""
        return [fit for fit in self.fits if fit.method is not OLS]


def rank_methods(
    problem: LinearProblem,
    lams: Floats,
    *,
    sigma: float,
    trials: int,
    limits: Limits,
    monitor: Monitor = UNMONITORED,
) -> Ranking:
    """Rank every method that is within the limits. The estimates are unfinished Rankings."""

    def compute() -> Ranking:
        fits: tuple[RankedFit, ...] = ()
        skipped = []
        # The slowest runs last, so that the estimates fill early.
        for done, method in enumerate(sorted(METHODS.values(), key=lambda method: method is SUBSET)):
            try:
                require_affordable(problem.design, method, lams, trials, limits)
            except InputError:
                skipped.append(method)
                continue
            with_method = partial(_with_method, fits, method)
            start, end = done / len(METHODS), (done + 1) / len(METHODS)
            subtask = monitor.subtask(method.name, start=start, end=end, convert=with_method)
            risk = method_risk(problem, method, lams, sigma=sigma, trials=trials, monitor=subtask)
            fits = with_method(risk).fits
        return Ranking(fits=fits, skipped=tuple(skipped), finished=True)

    return monitor.cached(("linear ranking", problem, lams.tobytes(), sigma, trials, limits), compute)


def _with_method(fits: tuple[RankedFit, ...], method: Method, risk: MethodRisk) -> Ranking:
    """The unfinished ranking of `fits` and one more method."""
    added = [_fit(method, risk, risk.best, is_baseline=False)]
    if method is OLS:
        added.append(_fit(method, risk, -1, is_baseline=True))
    # Fits that are equal to rounding keep their order, on any machine.
    ranked = sorted([*fits, *added], key=lambda fit: (fit.is_oracle, float(f"{fit.excess:.9e}")))
    return Ranking(fits=tuple(ranked))


def _fit(method: Method, risk: MethodRisk, index: int, *, is_baseline: bool) -> RankedFit:
    is_at_end = risk.best_is_at_end and not is_baseline
    improves = False
    if is_at_end and method.penalised and not risk.best_is_zero_fit:
        improves = is_still_falling(risk.test, index, step=math.log2(risk.complexity[0] / risk.complexity[1]))
    end: Literal["simplest", "most complex"] = "simplest" if index == 0 else "most complex"
    return RankedFit(
        method=method,
        complexity=float(risk.complexity[index]),
        bias2=float(risk.bias2[index]),
        variance=float(risk.variance[index]),
        excess_se=float(risk.test_se[index]),
        is_baseline=is_baseline,
        is_unsteady=bool(risk.unsteady[index]),
        end=end if is_at_end else None,
        improves_past_grid=improves,
    )
