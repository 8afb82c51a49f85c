"""The risk table and chart, which every lab that sweeps a complexity shares."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.risk.terms import Risk
from engine.selection.minimum import first_minimum
from tui.charts.model import Axis, Chart, Colour, Columns, Layer, Line, Numbers, Points
from tui.formatting import number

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
    names = ("df", "train", "test", "test_se", "bias2", "variance", "noise")
    return {"complexity": complexity, **{name: getattr(risk, name) for name in names}}


def ceiling(test: Numbers) -> float | None:
    """A top for the error axis that keeps the valley in sight, or None if all fits."""
    values = np.asarray(test, float)
    values = values[np.isfinite(values)]
    top = max(1.25 * values[0], 4 * values.min()) if len(values) else 0
    return float(top) if top > 1e-20 and values.max() > 1.5 * top else None


def risk_chart(title: str, axis: Axis, x: Numbers, risk: Risk, at: int, extra: Sequence[Layer] = ()) -> Chart:
    """The five curves against complexity, with the minimum marked and the cursor on entry `at`."""
    best = first_minimum(risk.test)
    layers: list[Layer] = [
        Line("noise", x, risk.noise, NOISE, "dashed"),
        Line("bias²", x, risk.bias2, BIAS),
        Line("variance", x, risk.variance, VARIANCE),
        Line("train", x, risk.train, TRAIN),
        Line("test", x, risk.test, TEST, "bold"),
        *extra,
    ]
    if len(x) > 1:
        layers.append(Points("min", [x[best]], [risk.test[best]], TEST, "mark"))
    return Chart(title, layers, axis, Axis("mean squared error", low=0, high=ceiling(risk.test)), x[at])


def risk_readout(risk: Risk, at: int) -> dict[str, Any]:
    error = f" ± {number(risk.test_se[at], 2)}" if risk.test_se[at] > 0 else ""
    return {
        "test": number(risk.test[at]) + error,
        "bias²": risk.bias2[at],
        "variance": risk.variance[at],
        "train": risk.train[at],
        "noise": risk.noise[at],
        "df": risk.df[at],
    }


def risk_sentence(risk: Risk, settings: Sequence[str]) -> str:
    """Where test error is lowest, and why. `settings` names each complexity, such as "degree 3"."""
    best, last = first_minimum(risk.test), len(settings) - 1
    test, bias2, variance = (number(part[best]) for part in (risk.test, risk.bias2, risk.variance))
    if last == 0:
        parts = f"noise {number(risk.noise[0])} + bias² {bias2} + variance {variance}"
        return f"At {settings[0]}, test error {test} = {parts}."
    found = f"Test error is lowest at {settings[best]} ({test})"
    if np.ptp(risk.test) <= 1e-12 * risk.test.max() + 1e-24:
        return f"Test error is {test} at every complexity here."
    if best == 0:
        return f"{found}, the simplest model here: no added complexity pays for itself."
    if best == last:
        return f"{found}, the most complex model here: the curve has not turned upward."
    rise = risk.test[last] - risk.test[best]
    if rise <= 1e-9 * risk.test[best] + 1e-20:
        return f"{found}: more complexity changes nothing."

    def cause(end: int) -> str:
        more_bias = risk.bias2[end] - risk.bias2[best] > risk.variance[end] - risk.variance[best]
        return "bias²" if more_bias else "variance"

    return f"{found}. The simplest model loses mainly by {cause(0)}, the most complex by {cause(last)}."


def risk_sum(risk: Risk, at: int) -> str:
    """The decomposition with the numbers put in, for an explanation."""
    parts = " + ".join(number(part[at]) for part in (risk.noise, risk.bias2, risk.variance))
    return f"test = σ² + bias² + variance = {parts} = {number(risk.test[at])}"
