"""Draw the comparison of the models' test errors, and show which are tied with the best."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Bools
from engine.phrases import counted, listed
from engine.selection.comparison import ModelScore, ranked
from tui.charts.model import Axis, Chart, Colour, Panel, Points, TextPanel
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, penalty
from tui.labs.fit import display
from tui.labs.fit.result import FitResult, TargetIndex
from tui.labs.fit.sentences import with_class_warning

MAX_DRAWN = 8


def draw_comparison(result: FitResult, _index: int, context: Context) -> Picture:
    """Draw each model's test error with an error bar, best first, above a table of the paired differences."""
    selection = result.data.selection
    if not selection.split.has_test:
        return Picture(
            [], "Models are compared on test rows, and there are none.", try_instead=display.WITH_TEST_ROWS
        )
    target = display.targets(result)[0]
    unranked = selection.scores(target)
    chosen = unranked[selection.models.index(selection.chosen_model(target))]
    scores = ranked(unranked)
    best = scores[0]
    readout = {
        "best": display.label(result, best),
        "test RMSE": _error(best),
        "splits": 1 + len(selection.later),
        "tied with it": sum(bool(score.tied) for score in scores[1:]),
    }
    panels: list[Panel] = [_chart(result, scores[:MAX_DRAWN], target), _table(result, scores)]
    return Picture(
        panels,
        _sentence(result, chosen, scores),
        readout,
        _explanation(result),
        display.next_target(result),
    )


def _chart(result: FitResult, scores: Sequence[ModelScore], target: TargetIndex) -> Chart:
    errors = np.array([score.test.value for score in scores])
    bars = np.array([np.nan if score.is_outlier_driven else score.test.error for score in scores])
    is_tied = np.array([score.tied for score in scores])
    rows = np.arange(len(scores))

    def points(label: str, mask: Bools, colour: Colour) -> Points:
        return Points(label, errors[mask], rows[mask], colour=colour, error=bars[mask], horizontal=True)

    layers = [points("best or tied", is_tied, "green")]
    if not is_tied.all():
        layers.append(replace(points("worse", ~is_tied, "orange"), glyph="ring"))
    # One model that fails badly must not squeeze the others into a single column.
    limit = 3 * (errors[0] + np.nan_to_num(bars[0]))
    is_far = not (errors + np.nan_to_num(bars) <= limit).all()
    x = Axis("test RMSE ± one standard error", log=bool(is_far and errors[0] > 1e-6 * np.nanmax(errors)))
    names = [display.label(result, score) for score in scores]
    return Chart(display.target_title(result, target), layers, x=x, y=Axis(names=names, reverse=True))


def _table(result: FitResult, scores: Sequence[ModelScore]) -> TextPanel:
    rows = [
        {
            "model": display.label(result, score),
            "test RMSE": _error(score),
            "behind by": _gap(score) if position else "best",
            "wins": score.wins,
            "tuned to": _setting(score),
        }
        for position, score in enumerate(scores)
    ]
    # The winner of a single split says nothing more, and it need not be the model of least test error.
    names = [name for name in rows[0] if name != "wins" or result.data.selection.later]
    return TextPanel("", table={name: [row[name] for row in rows] for name in names})


def _setting(score: ModelScore) -> str:
    """Format the values that a model was tuned to, or "–" if it has nothing to tune."""
    words = [
        f"λ = {penalty(value)}" if unit == "λ" else counted(int(value), unit.removesuffix("s"), unit)
        for unit, value in score.setting.items()
    ]
    return ", ".join(words) or "–"


def _error(score: ModelScore) -> str:
    return display.error_text(score.test, is_outlier_driven=score.is_outlier_driven)


def _gap(score: ModelScore) -> str:
    """Format a model's test RMSE less the best model's, with its standard error or "(erratic)"."""
    return (
        f"{number(score.gap.value, 2)} (erratic)" if score.is_erratic else display.difference_text(score.gap)
    )


def _sentence(result: FitResult, chosen: ModelScore, scores: Sequence[ModelScore]) -> str:
    """Return a sentence on the `chosen` model's test error, and on its rank among the sorted `scores`."""
    selection = result.data.selection
    best, *others = scores
    name = display.label(result, chosen)
    if selection.draft or selection.pending:
        draft = f"A first estimate, {selection.draft or selection.pending}"
        return with_class_warning(
            result, f"{draft}: {name} has test RMSE {_error(chosen)}.", "A first estimate."
        )
    splits = 1 + len(selection.later)
    scope = "On one split" if splits == 1 else f"Over {splits:,} splits"
    role = "the chosen " if len(selection.models) > 1 else ""
    lead = f"{scope}, {role}{name} has test RMSE {_error(chosen)}."
    rivals = [display.label(result, each) for each in scores if each.tied and each is not chosen]
    if not others:
        verdicts = ["There is no other model to compare it with."]
    elif np.isnan(best.test.error):
        verdicts = ["There is no standard error to compare the models by."]
    elif not chosen.tied:
        verdicts = [f"{display.label(result, best)} is clearly better, with {_error(best)}."]
    elif rivals:
        verdicts = [
            f"It is a tie with {names}." for names in (listed(rivals, most=4), counted(len(rivals), "other"))
        ]
    else:
        runner_up = f"next is {display.label(result, others[0])}, behind by {_gap(others[0])}"
        verdicts = [f"It is clearly best: {runner_up}.", "It is clearly best."]
    return with_class_warning(result, *(f"{lead} {verdict}" for verdict in verdicts), lead)


def _explanation(result: FitResult) -> Explanation:
    selection = result.data.selection
    n, m = len(selection.split.X), len(selection.split.X_test)
    splits = 1 + len(selection.later)
    if splits == 1:
        formula = f"se(MSE) = s.d. of the {m:,} squared errors/√{m:,},  se(RMSE) = se(MSE)/(2·RMSE)"
        if selection.split.test_clusters is not None:
            formula += "\nThat is widened, since the errors within a group or a stretch of time go together."
        suggestion = "Raise the number of splits to 10. One split cannot show the luck of the training rows."
    else:
        formula = (
            f"se = s.d. between splits × √(1/R + test rows/training rows)\n"
            f"   = s.d. × √(1/{splits} + {m:,}/{n:,}) = s.d. × {number(np.sqrt(1 / splits + m / n))}"
        )
        suggestion = "Compare with ridge, knn and boosting, to see whether a kernel is worth its cost."
    return Explanation(
        "Each model is tuned on the training rows, and then measured on the test rows. Do not judge by "
        "whether the bars overlap: a hard row is hard for every model, so the paired difference, "
        "“behind by”, is known better than either error. A model is tied with the best if it is behind by "
        "no more than two standard errors, unless that error is large only because the model is erratic."
        " A split is won by the least test error, among the kernel that validation chose "
        "there and the further models. “Tuned to” is for the first split. The least of many test errors is a "
        "little too good to be true.",
        f"{formula}\ntied: behind by ≤ 2 × the standard error of the paired difference",
        suggestion,
    )
