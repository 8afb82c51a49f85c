"""Draw the ranking of all methods on the same problem, each at its best complexity."""

from typing import Any

import numpy as np

from engine.errors import Message, Parameter
from engine.linear.methods import DESCENT, METHODS
from engine.risk.bias_variance import MIN_TRIALS_TO_COMPARE
from engine.risk.linear.ranking import RankedFit, Ranking, rank_methods
from engine.risk.linear.simulation import SMALLER_PROBLEM
from engine.selection.grid import MAX_EXPONENT, MAX_PENALTIES
from tui.charts.model import Axis, Bars, Chart, Layer, Points
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture
from tui.formatting import number
from tui.labs.linear.display import method_setting
from tui.labs.linear.params import LinearParams
from tui.labs.linear.run import LinearResult
from tui.labs.risk import BIAS, VARIANCE, simulated_mean

RankIndex = int  # a position in the ranking, from 0 for the best fit

BASELINE = "least squares"
RANKS = len(METHODS) + 1  # every method, and least squares on all columns
GRID_WIDENING = 8  # how far a suggestion moves an end of the grid, in log₂λ


def rank_cursor(result: LinearResult) -> CursorAxis:
    """Return the cursor axis over the ranking, from the best method to the oracle."""
    return CursorAxis("place", range(1, RANKS + 1))


def draw_ranking(result: LinearResult, index: RankIndex, context: Context) -> Picture:
    """Draw a bar of bias² and variance for each method, with the best first and the oracle last."""
    params = result.params

    def as_picture(ranking: Ranking) -> Picture:
        return _picture(result, ranking, index)

    ranking = rank_methods(
        result.data.problem,
        params.grid(),
        sigma=params.sigma,
        trials=params.trials,
        limits=context.limits,
        monitor=context.subtask(convert=as_picture),
    )
    return as_picture(ranking)


def _picture(result: LinearResult, ranking: Ranking, index: RankIndex) -> Picture:
    """Return the picture of the fits ranked so far, with the cursor on the fit of rank `index`."""
    if not ranking.fits:
        return Picture([], Message("This problem is too large to run every method on. ", SMALLER_PROBLEM))
    rank = min(index, len(ranking.fits) - 1)
    under_cursor = ranking.fits[rank]
    sums = [
        f"{_description(fit)}: {number(fit.bias2)} + {number(fit.variance)} = {_excess_text(fit)}"
        + (f"; the {fit.end} model tried" if fit.end else "")
        for fit in ranking.fits
    ]
    return Picture(
        [_chart(ranking, rank)],
        _conclusion(result, ranking),
        {
            "oracle" if under_cursor.is_oracle else f"place {rank + 1}": _description(under_cursor),
            "excess": _excess_text(under_cursor),
            "bias²": under_cursor.bias2,
            "variance": under_cursor.variance,
        },
        Explanation(
            "Every method on the same problem, best first, at the λ, count k or steps t that give it "
            "the least test error; * marks a best value at an end of the range tried. Least squares uses all "
            "d columns. The oracle is least squares on the best number of leading columns. It knows that θ* "
            "is in the first columns, which no real method does, so it does not compete. Ridge and the lasso "
            "search the penalty grid, whose settings appear when you choose either method.",
            "\n".join(["excess = bias² + variance", *sums, _skipped_sentence(ranking)]).strip(),
            "Raise sparsity to d, and ridge comes first. Lower it to 1, and methods that select columns win.",
        ),
        try_instead=_wider_grid(result.params, ranking),
        # Lessons of formats 1 and 2 had no descent, so they saw other methods at its rank and below.
        corrected=any(fit.method is DESCENT for fit in ranking.fits[: rank + 1]),
    )


def _chart(ranking: Ranking, rank: int) -> Chart:
    """Draw the ranking's bars, and mark the fit with this `rank`, counted from 0."""
    fits = [fit for fit in ranking.fits if not fit.is_oracle]
    rows = np.arange(len(fits))
    names = [_bar_label(fit) for fit in fits]
    bias2 = np.array([fit.bias2 for fit in fits])
    variance = np.array([fit.variance for fit in fits])
    layers: list[Layer] = [
        Bars("bias²", rows, bias2, colour=BIAS, width=0.6, horizontal=True),
        Bars("variance", rows, variance, colour=VARIANCE, start=bias2, width=0.6, horizontal=True),
    ]
    last = ranking.fits[-1]
    if last.is_oracle:
        names += ["", _bar_label(last)]  # The empty row sets the oracle apart.
        layers.append(
            Bars("oracle", [len(names) - 1], [last.excess], colour="grey", width=0.6, horizontal=True)
        )
    under_cursor = ranking.fits[rank]
    row = len(names) - 1 if under_cursor.is_oracle else rank
    layers.append(Points("cursor", [under_cursor.excess], [row], colour="plain", glyph="mark"))
    # One huge mean, near n = d, must not flatten the other bars.
    typical = float(np.median([fit.excess for fit in fits]))
    top = 3 * typical if 0 < 4 * typical < fits[-1].excess else None
    has_ends = any(fit.end for fit in ranking.fits)
    return Chart(
        "Each method at its best (* end of its range)" if has_ends else "Each method at its best complexity",
        layers,
        x=Axis("excess risk (test − σ²)", low=0, high=top),
        y=Axis(names=names, reverse=True),
    )


def _excess_text(fit: RankedFit) -> str:
    return simulated_mean(fit.excess, fit.excess_se, is_unsteady=fit.is_unsteady)


def _description(fit: RankedFit) -> str:
    """Return a fit's method and complexity, for the read-out: "ridge, λ = 2⁻³"."""
    return f"{_name(fit)}, {method_setting(fit.method, fit.complexity)}"


def _bar_label(fit: RankedFit) -> str:
    """Return a fit's short label, with * if it is the simplest or the most complex model tried."""
    if fit.is_baseline:
        return BASELINE
    if fit.method.penalised:
        complexity = f"λ={number(fit.complexity, 2)}"
    elif fit.method.iterative:
        complexity = f"t={fit.complexity:.0f}"
    else:
        complexity = f"first {fit.complexity:.0f}" if fit.is_oracle else f"k={fit.complexity:.0f}"
    return f"{fit.method.name} {complexity}{'*' if fit.end else ''}"


def _conclusion(result: LinearResult, ranking: Ranking) -> str:
    """Return the view's sentence: which remedy is best, and the main reason to doubt that."""
    if not ranking.finished:
        return f"{len(ranking.fits)} of {RANKS} fits are ranked so far."
    if not ranking.remedies:
        return Message("This problem is too large to run any remedy on. ", SMALLER_PROBLEM)
    best, baseline = ranking.remedies[0], ranking.baseline
    if limited := _limited_by_grid(ranking):
        advice = (
            ("raise ", Parameter("s_max")) if limited.end == "simplest" else ("lower ", Parameter("s_min"))
        )
        leader = f"On this grid {_name(ranking.fits[0])} leads, with excess {number(ranking.fits[0].excess)}"
        subject = "It" if limited is ranking.fits[0] else f"But {limited.method.name}"
        return Message(f"{leader}. {subject} still improves at the grid's end: ", *advice, ".")
    is_infinite = result.data.least_squares_is_infinite
    if baseline and not is_infinite and not any(fit.beats(baseline) for fit in ranking.remedies):
        sentence = f"No remedy clearly beats least squares, whose excess is {_excess_text(baseline)}."
        return f"{sentence} {_skipped_sentence(ranking)}".strip()
    sentence = f"Best remedy: {best.method.name}, with excess {number(best.excess)}"
    if baseline:
        unsteady = "an unsteady " if baseline.is_unsteady else ""
        sentence += f" against {'∞' if is_infinite else unsteady + number(baseline.excess)} for least squares"
    return f"{sentence}. {_skipped_sentence(ranking) or _caveat(result.params, ranking)}".strip()


def _name(fit: RankedFit) -> str:
    return BASELINE if fit.is_baseline else fit.method.name


def _skipped_sentence(ranking: Ranking) -> str:
    """Return a sentence on the methods that were too large to run, or "" if all were run."""
    if not ranking.skipped:
        return ""
    names = [method.name for method in ranking.skipped]
    return f"Too large to run: {', '.join(names) if len(names) < 5 else f'{len(names)} methods'}."


def _caveat(params: LinearParams, ranking: Ranking) -> str:
    """Return a caveat about the best remedy, the method that most improves on least squares.

    It says that there are too few trials, that a rival is too close to tell, or that the best model is the
    simplest or most complex tried. Failing those, say why the oracle does not compete, or "" without one.
    """
    best, *others = ranking.remedies
    if params.trials < MIN_TRIALS_TO_COMPARE:
        return "With so few training sets, that may be chance."
    if rival := next((fit for fit in others if not best.beats(fit)), None):
        return f"It is too close to {rival.method.name} to tell."
    if best.end:
        return f"That is the {best.end} of its models."
    return "The oracle is told the columns' order." if ranking.fits[-1].is_oracle else ""


def _limited_by_grid(ranking: Ranking) -> RankedFit | None:
    """Return the highest-ranked fit that a wider penalty grid would improve.

    Return None if there is no such fit, or if the best fit has no excess risk.
    """
    if ranking.fits[0].excess == 0:
        return None
    return next((fit for fit in ranking.fits if fit.improves_past_grid), None)


def _wider_grid(params: LinearParams, ranking: Ranking) -> dict[str, Any]:
    """Return the parameter changes that widen the grid, or {} if that is needless or impossible."""
    limited = _limited_by_grid(ranking)
    if (
        limited is None
        or not ranking.finished
        or len(params.grid()) + GRID_WIDENING / params.s_step > MAX_PENALTIES
    ):
        return {}
    step = max(GRID_WIDENING, params.s_step)
    name, value = (
        ("s_max", params.s_max + step) if limited.end == "simplest" else ("s_min", params.s_min - step)
    )
    if abs(value) > MAX_EXPONENT:
        return {}
    # The grid's parameters show only for a method that has a penalty.
    return {name: value} if METHODS[params.method].penalised else {"method": limited.method.name, name: value}
