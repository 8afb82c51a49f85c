"""Rank the linear methods on one problem by their excess risk, each at its best complexity."""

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
from engine.selection.grid import is_still_falling


@dataclass(frozen=True, kw_only=True)
class RankedFit:
    """Hold the bias² and variance of one method at one complexity."""

    method: Method
    complexity: float
    bias2: float
    variance: float
    excess_se: float
    is_baseline: bool  # least squares on all columns, whatever its best would be
    is_unsteady: bool  # whether rare training sets carry the mean, so that `excess_se` understates its error
    end: Literal["simplest", "most complex"] | None  # which end of the grid the best complexity is at, if any
    improves_past_grid: bool  # whether the error is still falling at that end of the penalties

    @property
    def is_oracle(self) -> bool:
        """Return whether this is least squares on the best number of first columns.

        That fit is an oracle, since θ* lies in the first columns and no other method is told so.
        """
        return self.method is OLS and not self.is_baseline

    @property
    def excess(self) -> float:
        """Return the excess risk, bias² + variance."""
        return self.bias2 + self.variance

    def beats(self, other: "RankedFit") -> bool:
        """Return whether this fit's excess risk is below the other's by over two standard errors.

        A heavy-tailed mean tends to be too low, so if `other` has one, its standard error is capped at a
        quarter of its excess risk.
        """
        other_se = min(other.excess_se, other.excess / 4) if other.is_unsteady else other.excess_se
        margin = 2 * math.hypot(self.excess_se, other_se) + 1e-9 * self.excess
        return other.excess - self.excess > margin


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """Hold the fits in order of rising excess risk, with the oracle, which does not compete, last."""

    fits: tuple[RankedFit, ...] = ()
    skipped: tuple[Method, ...] = ()  # the methods that would exceed the limits
    finished: bool = False  # False in an early estimate, which lacks the methods that have not run yet

    @property
    def baseline(self) -> RankedFit | None:
        """Return least squares on all columns, or None if it has not been run."""
        return next((fit for fit in self.fits if fit.is_baseline), None)

    @property
    def remedies(self) -> list[RankedFit]:
        """Return the fits of every method but least squares, the best first."""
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
    """Rank the methods by their least excess risk, skipping any whose simulation would exceed the limits.

    After each batch of trials, the monitor is offered a Ranking of the methods run so far.
    """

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
    """Return an interim Ranking (`finished` is False) of `fits` plus `method` at its best complexity.

    OLS adds two fits: on its best number of first columns, and on all the columns.
    """
    added = [_ranked_fit(method, risk, risk.best, is_baseline=False)]
    if method is OLS:
        added.append(_ranked_fit(method, risk, -1, is_baseline=True))
    # Fits that are equal to rounding keep their order, on any machine.
    ranked = sorted([*fits, *added], key=lambda fit: (fit.is_oracle, float(f"{fit.excess:.9e}")))
    return Ranking(fits=tuple(ranked))


def _ranked_fit(method: Method, risk: MethodRisk, index: int, *, is_baseline: bool) -> RankedFit:
    """Summarise the method's `risk` at the complexity with this index.

    `is_baseline` marks least squares on all columns, which is listed even if it is not the method's best.
    """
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
