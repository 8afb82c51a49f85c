"""Build the table, chart and sentence on risk against complexity, which several labs share."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from engine.risk.bias_variance import Risk
from engine.selection.grid import is_still_falling
from tui.charts.model import Axis, Chart, Colour, Columns, Layer, Line, Numbers, Points
from tui.formatting import number, with_error

ComplexityIndex = (
    int  # a position among the complexities tried (values of λ, k or the degree), simplest first
)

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
    """Return the table of the risk and its parts, with a row for each complexity."""
    names = ("df", "train", "test", "test_se", "bias2", "variance", "noise")
    return {"complexity": complexity, **{name: getattr(risk, name) for name in names}}


def error_axis_top(test: Numbers) -> float | None:
    """Return a top for the error axis: 1.25 times the first `test` error or 4 times the least, if higher.

    Return None if no error is over 1.5 times that, so that the axis need not be cut.
    """
    values = np.asarray(test, float)
    values = values[np.isfinite(values)]
    if len(values) == 0:
        return None
    top = max(1.25 * values[0], 4 * values.min())
    return float(top) if top > 1e-20 and values.max() > 1.5 * top else None


def risk_chart(
    title: str, axis: Axis, x: Numbers, risk: Risk, index: ComplexityIndex, extra: Sequence[Layer] = ()
) -> Chart:
    """Draw noise, bias², variance, training error and test error against the complexities `x`.

    The least test error is marked, the cursor is on `x[index]`, and the `extra` layers are drawn over the
    curves.
    """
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
    errors = Axis("mean squared error", low=0, high=error_axis_top(risk.test))
    return Chart(title, layers, x=axis, y=errors, cursor=x[index])


def risk_readout(risk: Risk, index: ComplexityIndex) -> dict[str, Any]:
    """Return the read-out of the risk and its parts, at the complexity with this index."""
    return {
        "test": with_error(risk.test[index], risk.test_se[index]),
        "bias²": risk.bias2[index],
        "variance": risk.variance[index],
        "train": risk.train[index],
        "noise": risk.noise[index],
        "df": risk.df[index],
    }


def risk_sentence(risk: Risk, settings: Sequence[str], *, open_ended: bool = False) -> str:
    """Return a sentence on where the test error is lowest, and why it is higher elsewhere.

    `settings` names each complexity, as in "degree 3". `open_ended` means that there are more complex models
    than those tried, which could have less bias.
    """
    best = risk.best
    last = len(settings) - 1
    test = number(risk.test[best])
    if last == 0:
        parts = f"bias² {number(risk.bias2[0])} + variance {number(risk.variance[0])}"
        return f"At {settings[0]}, test error {test} = noise {number(risk.noise[0])} + {parts}."
    if risk.is_flat:
        return f"Test error is {test} at every complexity here."
    lowest = f"Test error is lowest at {settings[best]} ({test})"
    if best in (0, last):
        lowest += f", the {'simplest' if best == 0 else 'most complex'} model tried"
    if np.isinf(risk.tie_margin).any():
        return f"{lowest}, but there are too few training sets to tell that from chance."
    if risk.ties_with_best.all():
        return f"{lowest}, but all the differences are within simulation noise."
    if best == last:
        return f"{lowest}{_trend_at_last(risk, settings, open_ended=open_ended)}"
    if open_ended and risk.may_fall_past_last:
        return (
            f"{lowest}. Past {settings[last]} it may fall again: bias² is still {number(risk.bias2[last])}."
        )
    if best == 0:
        return f"{lowest}. The most complex {_versus_best(risk, last)}."
    if _main_cause(risk, 0) and (cause := _main_cause(risk, last)):
        return f"{lowest}. The simplest model {_versus_best(risk, 0)}, the most complex by {cause}."
    if risk.ties_with_best[[0, last]].all():
        return f"{lowest}, but both ends are within simulation noise of that."
    return f"{lowest}. The simplest {_versus_best(risk, 0)}; the most complex {_versus_best(risk, last)}."


def _trend_at_last(risk: Risk, settings: Sequence[str], *, open_ended: bool) -> str:
    """Return the end of a sentence on a test error that is lowest at the last complexity.

    `settings` and `open_ended` are as in `risk_sentence`.
    """
    rise = risk.test - np.minimum.accumulate(risk.test)
    peak = int(np.argmax(rise))
    if rise[peak] > 0.01 * risk.test[peak] + 1e-20:
        return f", after a rise to {number(risk.test[peak])} at {settings[peak]}."
    if is_still_falling(risk.test, risk.best):
        return ", and is still falling there."
    if risk.test[-1] <= 1e-20 * min(risk.test.max(), 1):  # zero, but for rounding
        return ", and can fall no further."
    if open_ended and risk.may_fall_past_last:
        return f", but may fall further: bias² is still {number(risk.bias2[-1])}."
    return ", where it has levelled off."


def _main_cause(risk: Risk, index: ComplexityIndex) -> str | None:
    """Return "bias²" or "variance": the part that makes the model at `index` worse than the best model.

    Return None unless the part that has grown most is also the larger of the two.
    """
    cause = risk.cause_of_loss(index)
    if cause == "bias2" and risk.bias2[index] >= risk.variance[index]:
        return "bias²"
    if cause == "variance" and risk.variance[index] >= risk.bias2[index]:
        return "variance"
    return None


def _versus_best(risk: Risk, index: ComplexityIndex) -> str:
    """Return a verb phrase that compares the model at `index` with the best: "loses mainly by variance"."""
    if cause := _main_cause(risk, index):
        return f"loses mainly by {cause}"
    if added := risk.cause_of_loss(index):
        return "adds bias² but has more variance" if added == "bias2" else "adds variance but has more bias²"
    if not risk.ties_with_best[index]:
        return f"has {number(risk.test[index])}"
    return "is within simulation noise" if risk.test_se[index] > 0 else "does as well"


def risk_formula(risk: Risk, index: ComplexityIndex) -> str:
    """Return the line "test = σ² + bias² + variance", with the numbers at the complexity with this index."""
    parts = " + ".join(number(part[index]) for part in (risk.noise, risk.bias2, risk.variance))
    return f"test = σ² + bias² + variance = {parts} = {number(risk.test[index])}"


def simulated_mean(mean: float, error: float, *, is_unsteady: bool) -> str:
    """Format a simulated mean with its standard error, or with "(unsteady)" in its place."""
    return f"{number(mean)} (unsteady)" if is_unsteady else with_error(mean, error)
