"""Every method on the same problem, each at its best complexity."""

import numpy as np

from engine.errors import Message
from engine.linear.methods import METHODS, OLS
from engine.risk.linear.api import LinearRisk
from engine.risk.linear.cost import SMALLER_PROBLEM
from engine.risk.linear.ranking import RankedFit, Ranking, rank_methods
from tui.charts.model import Axis, Bars, Chart, Points
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture
from tui.formatting import number, with_error
from tui.labs.linear.run import LinearResult
from tui.labs.linear.wording import method_setting
from tui.labs.risk import BIAS, VARIANCE

BASELINE = "no remedy"
PLACES = len(METHODS) + 1  # with the baseline


def place_cursor(result: LinearResult) -> CursorAxis:
    """The cursor that walks the ranking, from the first place."""
    return CursorAxis("place", range(1, PLACES + 1))


def ranking_view(result: LinearResult, index: int, context: Context) -> Picture:
    """A bar of bias² and variance for each method, the best first."""
    params, risk = result.params, result.data

    def as_picture(ranking: Ranking) -> Picture:
        return _picture(risk, ranking, index)

    ranking = rank_methods(
        risk.problem,
        params.grid(),
        sigma=params.sigma,
        trials=params.trials,
        limits=context.limits,
        monitor=context.subtask(convert=as_picture),
    )
    return as_picture(ranking)


def _picture(risk: LinearRisk, ranking: Ranking, index: int) -> Picture:
    if not ranking.fits:
        return Picture([], Message("This problem is too large to run every method on. ", SMALLER_PROBLEM))
    place = min(index, len(ranking.fits) - 1)
    under_cursor = ranking.fits[place]
    sums = [
        f"{_description(fit)}: {number(fit.bias2)} + {number(fit.variance)} = "
        f"{with_error(fit.excess, fit.excess_se)}"
        for fit in ranking.fits
    ]
    return Picture(
        [_chart(ranking, place)],
        _verdict(risk, ranking),
        {
            f"place {place + 1}": _description(under_cursor),
            "excess": with_error(under_cursor.excess, under_cursor.excess_se),
            "bias²": under_cursor.bias2,
            "variance": under_cursor.variance,
        },
        Explanation(
            "Every method on the same problem, best first, with the number of columns or the λ that gives it "
            "the least test error. 'No remedy' is least squares on all d columns. 'ols' takes the first p, "
            "and θ* sits in the first columns: it is handed the order that the others must find. Ridge and "
            "the lasso search the penalty grid, which shows when either is the method.",
            "\n".join(["excess = bias² + variance", *sums]),
            "Raise sparsity to d, and ridge comes first. Lower it to 1, and methods that select columns win.",
        ),
    )


def _chart(ranking: Ranking, place: int) -> Chart:
    fits = ranking.fits
    rows = np.arange(len(fits))
    bias2 = np.array([fit.bias2 for fit in fits])
    variance = np.array([fit.variance for fit in fits])
    # One wild mean, near n = d, must not flatten the other bars.
    typical = float(np.median([fit.excess for fit in fits]))
    top = 3 * typical if 0 < 4 * typical < fits[-1].excess else None
    return Chart(
        "Each method at its best complexity",
        [
            Bars("bias²", rows, bias2, colour=BIAS, width=0.6, horizontal=True),
            Bars("variance", rows, variance, colour=VARIANCE, start=bias2, width=0.6, horizontal=True),
            Points("", [fits[place].excess], [place], colour="plain", glyph="mark"),
        ],
        x=Axis("excess risk (test − σ²)", low=0, high=top),
        y=Axis(names=[_bar_label(fit) for fit in fits], reverse=True),
    )


def _description(fit: RankedFit) -> str:
    name = BASELINE if fit.is_baseline else fit.method.name
    return f"{name}, {method_setting(fit.method, fit.complexity)}"


def _bar_label(fit: RankedFit) -> str:
    if fit.is_baseline:
        return BASELINE
    if fit.method.penalised:
        return f"{fit.method.name} λ={number(fit.complexity, 2)}"
    if fit.method is OLS:
        return f"ols first {fit.complexity:.0f}"
    return f"{fit.method.name} k={fit.complexity:.0f}"


def _verdict(risk: LinearRisk, ranking: Ranking) -> str:
    remedies = [fit for fit in ranking.fits if fit.method is not OLS]
    if not ranking.finished or not remedies:
        return f"{len(ranking.fits)} of {PLACES} fits are ranked so far."
    best = remedies[0]
    sentence = f"Best remedy: {best.method.name}, with excess {number(best.excess)}"
    baseline = next((fit for fit in ranking.fits if fit.is_baseline), None)
    if baseline is not None:
        without = "an infinite mean" if risk.least_squares_is_infinite else number(baseline.excess)
        sentence += f" against {without} without one"
    if ranking.skipped:
        names = [method.name for method in ranking.skipped]
        too_large = ", ".join(names) if len(names) < 5 else f"{len(names)} methods"
        return f"{sentence}. Too large to run: {too_large}."
    if best.ties_with(remedies[1]):
        return f"{sentence}; {remedies[1].method.name} is too close to tell apart."
    leader = ranking.fits[0]
    if leader.method is OLS and leader.complexity < risk.problem.design.d:
        return f"{sentence}. ols leads because it is told which columns come first."
    return f"{sentence}."
