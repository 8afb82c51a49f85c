"""Draw the excess risk split in two ways: as bias² + variance, and as approximation + estimation."""

from typing import Any

import numpy as np

from engine.linear.methods import RIDGE
from engine.risk.linear.api import LinearRisk
from tui.charts.model import Axis, Bars, Chart, Layer
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.linear.display import setting
from tui.labs.linear.params import LinearParams
from tui.labs.linear.run import LinearResult
from tui.labs.risk import BIAS, VARIANCE, ComplexityIndex, simulated_mean

MAX_PAIRS = 3
ROWS_PER_PAIR = 3  # two bars, and an empty row after them


def draw_splits(result: LinearResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw bias² + variance beside approximation + estimation, at the `_shown_complexities`."""
    risk = result.data
    shown = _shown_complexities(risk, index)
    first = f"{number(risk.bias2[index])} + {number(risk.variance[index])}"
    second = f"{number(risk.approximation[index])} + {number(risk.estimation[index])}"
    changes = {} if risk.splits_differ[shown].any() else _changes_to_biased_ridge(result.params)
    return Picture(
        [_chart(risk, shown, index)],
        f"At {setting(risk, index)}, bias² + variance is {first}; approximation + estimation, {second}. "
        + _conclusion(risk, index, suggests_ridge="method" in changes),
        {
            "excess": simulated_mean(
                risk.excess[index], risk.test_se[index], is_unsteady=risk.unsteady[index]
            ),
            "bias²": risk.bias2[index],
            "variance": risk.variance[index],
            "approximation": risk.approximation[index],
            "estimation": risk.estimation[index],
        },
        Explanation(
            "Each pair of bars is one excess risk, split in two ways. Bias² is the error of the mean fit "
            "over training sets, and variance is the scatter around it. Approximation is the error of the "
            "best fit that the method's class of models allows, and estimation is the extra error from not "
            "finding that fit. The two splits agree when the mean fit is the best fit, as for least squares. "
            "The pairs are the cursor's complexity, the one where bias² and variance are most even, and an "
            "end of the range.",
            f"excess = bias² + variance = {first}\nexcess = approximation + estimation = {second}",
            "Choose ridge: it has bias, yet no approximation error, because θ* is among its models.",
        ),
        try_instead=changes,
    )


def _shown_complexities(risk: LinearRisk, index: ComplexityIndex) -> list[int]:
    """Return the sorted indices of the complexities to draw.

    They are the first three distinct of: the cursor's, where bias² and variance are most even, the most
    complex and the simplest.
    """
    smaller_share = np.minimum(risk.bias2, risk.variance) / np.where(risk.excess > 0, risk.excess, 1)
    wanted = [index, int(np.argmax(smaller_share)), len(risk.complexity) - 1, 0]
    return sorted(list(dict.fromkeys(wanted))[:MAX_PAIRS])


def _chart(risk: LinearRisk, shown: list[int], index: ComplexityIndex) -> Chart:
    upper = ROWS_PER_PAIR * np.arange(len(shown))
    lower = upper + 1
    names = [name for each in shown for name in (setting(risk, each), setting(risk, each), "")]
    bias2, approximation = risk.bias2[shown], risk.approximation[shown]
    shape: dict[str, Any] = {"width": 1, "horizontal": True}
    layers: list[Layer] = [
        Bars("bias²", upper, bias2, colour=BIAS, **shape),
        Bars("variance", upper, risk.variance[shown], colour=VARIANCE, start=bias2, **shape),
        Bars("approximation", lower, approximation, colour="sky", **shape),
        Bars("estimation", lower, risk.estimation[shown], colour="yellow", start=approximation, **shape),
    ]
    # One huge mean, near n = d, must not flatten the cursor's bars.
    top = 5 * float(risk.excess[index])
    is_clipped = 0 < top < risk.excess[shown].max() and risk.unsteady[shown].any()
    return Chart(
        "Each excess risk, split in two ways",
        layers,
        x=Axis("excess risk (test − σ²)", low=0, high=top if is_clipped else None),
        y=Axis(names=names[:-1], reverse=True),
    )


def _conclusion(risk: LinearRisk, index: ComplexityIndex, *, suggests_ridge: bool) -> str:
    """Return a sentence on whether the two splits agree, contrasted with ridge if `suggests_ridge`."""
    if risk.splits_differ[index]:
        if risk.method.iterative:
            return "Stopping rules out no θ."
        return "A penalty rules out no θ." if risk.method.penalised else "The two splits differ."
    if not risk.splits_agree[index]:
        return "Simulation noise hides any gap."
    if risk.trials > 0 and risk.bias2[index] != risk.approximation[index]:
        return "They agree but for chance."
    return "They agree, unlike ridge's." if suggests_ridge else "The two splits agree."


def _changes_to_biased_ridge(params: LinearParams) -> dict[str, Any]:
    """Return the parameter changes that give ridge with a bias, for which the two splits differ."""
    changes: dict[str, Any] = {}
    if params.method != RIDGE.name:
        changes["method"] = RIDGE.name
    if params.signal == 0:
        changes["signal"] = 1.0
    if params.lam == 0:
        changes["lam"] = 1.0
    return changes
