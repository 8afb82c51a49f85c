"""The view `comparison`: each model's test error with its standard error, and who is tied with the best."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.arrays import Bools
from engine.phrases import counted, listed
from engine.selection.comparison import Standing, ranked
from tui.charts.model import Axis, Chart, Colour, Panel, Points, TextPanel
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, penalty, with_error
from tui.labs.fit import shown
from tui.labs.fit.data import FitResult
from tui.labs.fit.findings import first_that_fits

MAX_DRAWN = 8


def comparison_view(result: FitResult, index: int, context: Context) -> Picture:
    """The models from the best down, as points with error bars, over a table of their paired gaps."""
    selection = result.data.selection
    if not selection.split.has_test:
        return Picture(
            [], "Models are compared on test rows, and there are none.", try_instead=shown.TEST_ROWS
        )
    target = shown.targets(result)[0]
    standings = ranked(selection.standings(target))
    best = standings[0]
    readout = {
        "best": shown.label(result, best),
        "test RMSE": with_error(best.test.value, best.test.error),
        "splits": 1 + len(selection.later),
        "tied with it": sum(bool(standing.tied) for standing in standings[1:]),
    }
    panels: list[Panel] = [_chart(result, standings[:MAX_DRAWN], target), _table(result, standings)]
    return Picture(panels, _sentence(result, standings), readout, _explanation(result))


def _chart(result: FitResult, standings: Sequence[Standing], target: int) -> Chart:
    errors = np.array([standing.test.value for standing in standings])
    bars = np.array([standing.test.error for standing in standings])
    is_tied = np.array([standing.tied for standing in standings])
    places = np.arange(len(standings))

    def points(label: str, kept: Bools, colour: Colour) -> Points:
        return Points(label, errors[kept], places[kept], colour=colour, error=bars[kept], horizontal=True)

    layers = [points("best or tied", is_tied, "green")]
    if not is_tied.all():
        layers.append(replace(points("worse", ~is_tied, "orange"), glyph="ring"))
    # One model that fails badly must not squeeze the others into a single column.
    reach = 3 * (errors[0] + np.nan_to_num(bars[0]))
    is_far = not (errors + np.nan_to_num(bars) <= reach).all()
    x = Axis("test RMSE ± one standard error", log=bool(is_far and errors[0] > 1e-6 * np.nanmax(errors)))
    names = [shown.label(result, standing) for standing in standings]
    return Chart(shown.target_name(result, target), layers, x=x, y=Axis(names=names, reverse=True))


def _table(result: FitResult, standings: Sequence[Standing]) -> TextPanel:
    rows = [
        {
            "model": shown.label(result, standing),
            "test RMSE": with_error(standing.test.value, standing.test.error),
            "behind by": shown.difference(standing.gap) if place else "best",
            "wins": standing.wins,
            "tuned to": _setting(standing),
        }
        for place, standing in enumerate(standings)
    ]
    # The winner of a single split says nothing more, and it need not be the model of least test error.
    names = [name for name in rows[0] if name != "wins" or result.data.selection.later]
    return TextPanel("", table={name: [row[name] for row in rows] for name in names})


def _setting(standing: Standing) -> str:
    words = [
        f"λ = {penalty(value)}" if unit == "λ" else counted(int(value), unit.removesuffix("s"), unit)
        for unit, value in standing.setting.items()
    ]
    return ", ".join(words) or "–"


def _sentence(result: FitResult, standings: Sequence[Standing]) -> str:
    selection = result.data.selection
    best, *others = standings
    name = shown.label(result, best)
    error = with_error(best.test.value, best.test.error)
    if selection.draft or selection.pending:
        draft = f"A first estimate, {selection.draft or selection.pending}"
        return first_that_fits(f"{draft}: {name} leads, with test RMSE {error}.", "A first estimate.")
    splits = 1 + len(selection.later)
    scope = "On one split" if splits == 1 else f"Over {splits:,} splits"
    if not others:
        return f"{scope}, {name} has test RMSE {error}. There is no other model to compare it with."
    if np.isnan(best.test.error):
        return f"{scope}, {name} has the least test RMSE, {error}. There is no standard error for it."
    far = [shown.label(result, standing) for standing in others if standing.is_tied_by_doubt]
    close = [shown.label(result, each) for each in others if each.tied and not each.is_tied_by_doubt]
    if far or close:
        return _sentence_on_ties(scope, name, error, close, far)
    gap = shown.difference(others[0].gap)
    finding = f"{scope}, {name} is clearly best, with test RMSE {error}."
    return first_that_fits(f"{finding} Next is {shown.label(result, others[0])}, behind by {gap}.", finding)


def _sentence_on_ties(scope: str, best: str, error: str, close: Sequence[str], far: Sequence[str]) -> str:
    """Say who is tied with the best. The `far` models are tied only because their gaps are so uncertain."""
    if not far:
        lead = f"{scope} it is a tie: {best} has the least test RMSE, {error}, but"
        claim = f"{_is_or_are(close)} within two standard errors of it."
        return first_that_fits(
            f"{lead} {listed(close, most=4)} {claim}", f"{lead} {counted(len(close), 'other')} {claim}"
        )
    if not close:
        lead = f"{scope}, {best} has the least test RMSE, {error}."
        claim = f"{_is_or_are(far)} far behind, though that gap is so uncertain that it counts as a tie."
        return first_that_fits(f"{lead} {listed(far, most=4)} {claim}", f"{lead} {len(far)} {claim}")
    lead = f"{scope} it is a tie: {best} (test RMSE {error}) with"
    claim = f"{_is_or_are(far)} far behind, but too uncertain to rule out."
    return first_that_fits(
        f"{lead} {listed(close, most=4)}. {listed(far, most=4)} {claim}",
        f"{lead} {listed(close, most=4)}. {len(far)} more {claim}",
        f"{lead} {counted(len(close), 'other')}. {len(far)} more {claim}",
    )


def _is_or_are(names: Sequence[str]) -> str:
    return "is" if len(names) == 1 else "are"


def _explanation(result: FitResult) -> Explanation:
    selection = result.data.selection
    n, m = len(selection.split.X), len(selection.split.X_test)
    splits = 1 + len(selection.later)
    if splits == 1:
        formula = f"se(MSE) = s.d. of the {m:,} squared errors/√{m:,},  se(RMSE) = se(MSE)/(2·RMSE)"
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
        "no more than two standard errors."
        " A split is won by the least test error, among the kernel that validation chose "
        "there and the further models. “Tuned to” is for the first split. The least of many test errors is a "
        "little too good to be true.",
        f"{formula}\ntied: behind by ≤ 2 × the standard error of the paired difference",
        suggestion,
    )
