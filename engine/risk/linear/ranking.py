"""Every method on the same problem, each at its best complexity."""

import math
from dataclasses import dataclass
from functools import partial

from engine.arrays import Floats
from engine.errors import InputError
from engine.limits import Limits
from engine.linear.methods import METHODS, OLS, SUBSET, Method
from engine.monitor import UNMONITORED, Monitor
from engine.risk.linear.cost import require_affordable
from engine.risk.linear.problem import LinearProblem
from engine.risk.linear.simulation import MethodRisk, method_risk


@dataclass(frozen=True, kw_only=True)
class RankedFit:
    """One method at one complexity."""

    method: Method
    complexity: float
    bias2: float
    variance: float
    excess_se: float
    is_baseline: bool  # least squares on all columns, whatever its best would be

    @property
    def excess(self) -> float:
        """The excess risk."""
        return self.bias2 + self.variance

    def ties_with(self, other: "RankedFit") -> bool:
        """Whether the two excess risks differ by no more than two standard errors, or rounding."""
        margin = 2 * math.hypot(self.excess_se, other.excess_se) + 1e-9 * self.excess
        return abs(other.excess - self.excess) <= margin


@dataclass(frozen=True, kw_only=True)
class Ranking:
    """The fits by their excess risk, the least first."""

    fits: tuple[RankedFit, ...] = ()
    skipped: tuple[Method, ...] = ()  # past the limits
    finished: bool = False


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
    return Ranking(fits=tuple(sorted([*fits, *added], key=lambda fit: float(f"{fit.excess:.9e}"))))


def _fit(method: Method, risk: MethodRisk, index: int, *, is_baseline: bool) -> RankedFit:
    return RankedFit(
        method=method,
        complexity=float(risk.complexity[index]),
        bias2=float(risk.bias2[index]),
        variance=float(risk.variance[index]),
        excess_se=float(risk.test_se[index]),
        is_baseline=is_baseline,
    )
