"""Every method on the same problem, each at its best complexity."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from engine.errors import InputError
from engine.linear_risk import Sweep, sweep
from engine.methods import METHODS
from engine.selection.minimum import first_minimum
from tui.charts.model import Axis, Bars, Chart, Points
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture
from tui.formatting import number
from tui.labs.linear.params import LinearParams, require_affordable
from tui.labs.linear.risk_views import with_error
from tui.labs.linear.study import Linear, setting
from tui.labs.risk import BIAS, VARIANCE

T = TypeVar("T")
BASELINE = "no remedy"


@dataclass(frozen=True)
class Entry:
    name: str
    complexity: float
    bias2: float
    variance: float
    error: float  # the standard error of the excess

    @property
    def excess(self) -> float:
        return self.bias2 + self.variance

    @property
    def setting(self) -> str:
        return setting(METHODS.get(self.name, METHODS["ols"]), self.complexity)

    @property
    def label(self) -> str:
        if self.name == BASELINE:
            return self.name
        if METHODS[self.name].penalised:
            return f"{self.name} λ={number(self.complexity, 2)}"
        return f"{self.name} {'first ' if self.name == 'ols' else 'k='}{self.complexity:.0f}"


@dataclass(frozen=True)
class _Share:
    """The context as one method of several sees it, so that progress runs once from 0 to 1."""

    context: Context
    index: int
    name: str

    def cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        return self.context.cached(key, compute)

    def progress(self, fraction: float) -> None:
        self.context.progress((self.index + fraction) / len(METHODS), self.name)


def place_track(result: Linear) -> CursorAxis:
    return CursorAxis("place", range(1, len(METHODS) + 2))


def ranking(result: Linear, at: int, context: Context) -> Picture:
    params = result.params
    key = ("linear ranking", result.data.problem, params.sigma, params.trials, params.grid().tobytes())
    entries, skipped = context.cached(key, lambda: _contest(params, at, context))
    return _picture(params, entries, skipped, at)


def _contest(params: LinearParams, at: int, context: Context) -> tuple[list[Entry], list[str]]:
    problem, lams = params.problem(), params.grid()
    entries: list[Entry] = []
    skipped: list[str] = []

    def enter(index: int, name: str) -> list[Entry]:
        def offer(estimate: Callable[[], Sweep]) -> None:
            context.estimate(lambda: _picture(params, entries + _entries(name, estimate()), None, at))

        share = _Share(context, index, name)
        return _entries(name, sweep(problem, METHODS[name], lams, params.sigma, params.trials, share, offer))

    # The slowest runs last, so that the chart fills early.
    for index, name in enumerate(sorted(METHODS, key=lambda name: name == "subset")):
        try:
            require_affordable(params, name, lams, context.limits)
        except InputError:
            skipped.append(name)
        else:
            entries += enter(index, name)
    return entries, skipped


def _entries(name: str, found: Sweep) -> list[Entry]:
    risk = found.risk
    rows = {name: first_minimum(risk.test), **({BASELINE: -1} if name == "ols" else {})}
    return [
        Entry(label, found.complexity[row], risk.bias2[row], risk.variance[row], risk.test_se[row])
        for label, row in rows.items()
    ]


def _picture(params: LinearParams, entries: list[Entry], skipped: list[str] | None, at: int) -> Picture:
    """`skipped` is None while methods are still to come."""
    if not entries:
        return Picture([], "This problem is too large to run every method on. Lower trials, d or n.")
    # Fits that are equal to rounding keep their order, on any machine.
    ranked = sorted(entries, key=lambda entry: float(f"{entry.excess:.9e}"))
    place = min(at, len(ranked) - 1)
    chosen, rows = ranked[place], np.arange(len(ranked))
    bias2, variance = np.array([(entry.bias2, entry.variance) for entry in ranked]).T
    excess = bias2 + variance
    # One wild mean, near n = d, must not flatten the other bars.
    typical = float(np.median(excess))
    chart = Chart(
        "Each method at its best complexity",
        [
            Bars("bias²", rows, bias2, BIAS, None, 0.6, True),
            Bars("variance", rows, variance, VARIANCE, bias2, 0.6, True),
            Points("", [chosen.excess], [place], "plain", "mark"),
        ],
        Axis("excess risk (test − σ²)", low=0, high=3 * typical if 0 < 4 * typical < excess.max() else None),
        Axis(names=[entry.label for entry in ranked], reverse=True),
    )
    lines = [
        f"{entry.name}, {entry.setting}: {number(entry.bias2)} + {number(entry.variance)} = "
        + with_error(entry.excess, entry.error)
        for entry in ranked
    ]
    return Picture(
        [chart],
        _verdict(params, ranked, skipped),
        {
            f"place {place + 1}": f"{chosen.name}, {chosen.setting}",
            "excess": with_error(chosen.excess, chosen.error),
            "bias²": chosen.bias2,
            "variance": chosen.variance,
        },
        Explanation(
            "Every method on the same problem, best first, with the number of columns or the λ that gives it "
            "the least test error. 'No remedy' is least squares on all d columns. 'ols' takes the first p, "
            "and θ* sits in the first columns: it is handed the order that the others must find. Ridge and "
            "the lasso search the penalty grid, which shows when either is the method.",
            "\n".join(["excess = bias² + variance", *lines]),
            "Raise sparsity to d, and ridge comes first. Lower it to 1, and methods that select columns win.",
        ),
    )


def _verdict(params: LinearParams, ranked: list[Entry], skipped: list[str] | None) -> str:
    remedies = [entry for entry in ranked if entry.name not in ("ols", BASELINE)]
    if skipped is None or not remedies:
        return f"{len(ranked)} of {len(METHODS) + 1} fits are ranked so far."
    best = remedies[0]
    sentence = f"Best remedy: {best.name}, with excess {number(best.excess)}"
    for entry in ranked:
        if entry.name == BASELINE:
            wild = params.design == "random" and params.sigma > 0 and abs(params.n - params.d) <= 1
            sentence += f" against {'an infinite mean' if wild else number(entry.excess)} without one"
    if skipped:
        names = ", ".join(skipped) if len(skipped) < 5 else f"{len(skipped)} methods"
        return f"{sentence}. Too large to run: {names}."
    if remedies[1].excess - best.excess <= 2 * np.hypot(best.error, remedies[1].error) + 1e-9 * best.excess:
        return f"{sentence}; {remedies[1].name} is too close to tell apart."
    if ranked[0].name == "ols" and ranked[0].complexity < params.d:
        return f"{sentence}. ols leads because it is told which columns come first."
    return sentence + "."
