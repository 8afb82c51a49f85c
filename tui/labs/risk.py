"""The risk table and chart, which every lab that sweeps a complexity shares."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.risk.terms import Risk
from tui.charts.model import Axis, Chart, Colour, Columns, Layer, Line, Numbers, Points
from tui.formatting import number, with_error

# A quantity keeps its colour from lab to lab.
TEST: Colour = "orange"
TRAIN: Colour = "blue"
BIAS: Colour = "green"
VARIANCE: Colour = "purple"
NOISE: Colour = "grey"
TRUTH: Colour = "plain"  # the truth, or a formula

# The words for the columns of `risk_table`, and for the summaries that go with it.
RISK_LABELS = {
    "bias2": "bias²",
    "test_se": "± test",
    "best_complexity": "best complexity",
    "best_test": "least test error",
    "best_test_se": "standard error",
    "best_df": "df at the best",
}


def risk_table(complexity: Numbers, risk: Risk) -> Columns:
    """The table with a row for each complexity."""
    names = ("df", "train", "test", "test_se", "bias2", "variance", "noise")
    return {"complexity": complexity, **{name: getattr(risk, name) for name in names}}


def ceiling(test: Numbers) -> float | None:
    """A top for the error axis that keeps the valley in sight, or None if all fits."""
    values = np.asarray(test, float)
    values = values[np.isfinite(values)]
    if len(values) == 0:
        return None
    top = max(1.25 * values[0], 4 * values.min())
    return float(top) if top > 1e-20 and values.max() > 1.5 * top else None


def risk_chart(
    title: str, axis: Axis, x: Numbers, risk: Risk, index: int, extra: Sequence[Layer] = ()
) -> Chart:
    """The five curves against complexity, with the minimum marked and the cursor on entry `index`."""
    layers: list[Layer] = [
        Line("noise", x, risk.noise, colour=NOISE, style="dashed"),
        Line("bias²", x, risk.bias2, colour=BIAS),
        Line("variance", x, risk.variance, colour=VARIANCE),
        Line("train", x, risk.train, colour=TRAIN),
        Line("test", x, risk.test, colour=TEST, style="bold"),
        *extra,
    ]
    if len(x) > 1:
        layers.append(Points("min", [x[risk.best]], [risk.test[risk.best]], colour=TEST, glyph="mark"))
    errors = Axis("mean squared error", low=0, high=ceiling(risk.test))
    return Chart(title, layers, x=axis, y=errors, cursor=x[index])


def risk_readout(risk: Risk, index: int) -> dict[str, Any]:
    """The risk's parts at one complexity, for the read-out."""
    return {
        "test": with_error(risk.test[index], risk.test_se[index]),
        "bias²": risk.bias2[index],
        "variance": risk.variance[index],
        "train": risk.train[index],
        "noise": risk.noise[index],
        "df": risk.df[index],
    }


def risk_sentence(risk: Risk, settings: Sequence[str]) -> str:
    """A sentence on where test error is lowest, and why. `settings` names each complexity: "degree 3"."""
    best = risk.best
    last = len(settings) - 1
    test = number(risk.test[best])
    if last == 0:
        parts = f"bias² {number(risk.bias2[0])} + variance {number(risk.variance[0])}"
        return f"At {settings[0]}, test error {test} = noise {number(risk.noise[0])} + {parts}."
    if np.ptp(risk.test) <= 1e-12 * risk.test.max() + 1e-24:
        return f"Test error is {test} at every complexity here."
    lowest = f"Test error is lowest at {settings[best]} ({test})"
    if best == 0:
        return f"{lowest}, the simplest model here: no added complexity pays for itself."
    if best == last:
        return f"{lowest}, the most complex model here: the curve has not turned upward."
    if risk.test[last] - risk.test[best] <= 1e-9 * risk.test[best] + 1e-20:
        return f"{lowest}: more complexity changes nothing."

    def cause(end: int) -> str:
        more_bias = risk.bias2[end] - risk.bias2[best] > risk.variance[end] - risk.variance[best]
        return "bias²" if more_bias else "variance"

    return f"{lowest}. The simplest model loses mainly by {cause(0)}, the most complex by {cause(last)}."


def risk_sum(risk: Risk, index: int) -> str:
    """The decomposition with the numbers put in, for an explanation."""
    parts = " + ".join(number(part[index]) for part in (risk.noise, risk.bias2, risk.variance))
    return f"test = σ² + bias² + variance = {parts} = {number(risk.test[index])}"
