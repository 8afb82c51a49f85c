"""The tradeoff lab's four views."""

import numpy as np

from engine.arrays import Floats
from engine.phrases import counted
from engine.risk.curves.result import CurveRisk, ErrorsPerSet
from tui.charts.model import Axis, Chart, CurveSet, Layer, Line, Points
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture, View
from tui.formatting import number
from tui.labs.risk import (
    BIAS,
    NOISE,
    TEST,
    TRAIN,
    TRUTH,
    VARIANCE,
    ceiling,
    risk_chart,
    risk_readout,
    risk_sentence,
    risk_sum,
)
from tui.labs.tradeoff.run import TradeoffResult
from tui.labs.tradeoff.wording import model_wording, setting

MAX_SETS_DRAWN = 200
MAX_FITS_DRAWN = 20
INTERVAL = Axis("x", low=-1, high=1)


def _cursor_axis(result: TradeoffResult) -> CursorAxis:
    risk = result.data
    wording = model_wording(risk)
    return CursorAxis(wording.quantity, risk.complexity, default_index=risk.best, log=wording.axis.log)


def _cursor_readout(risk: CurveRisk, index: int) -> dict[str, object]:
    wording = model_wording(risk)
    return {wording.quantity: wording.value(risk.complexity[index])}


def _median_line(x: Floats, median: Floats, mean: Floats) -> Line:
    """The median test error from where it leaves the mean, which it would otherwise only hide."""
    first = max(int(np.argmax(mean > 1.2 * median)) - 1, 0)
    return Line("median test", x[first:], median[first:], colour="red", style="dashed")


def _risk_view(result: TradeoffResult, index: int, context: Context) -> Picture:
    risk = result.data
    wording = model_wording(risk)
    source = f"{risk.errors.sets:,} sets" if risk.problem.random else "exact"
    extra = [_median_line(risk.complexity, risk.median, risk.test)] if risk.dominated.any() else []
    chart = risk_chart(
        f"Risk of {wording.title} ({source})", wording.axis, risk.complexity, risk, index, extra
    )
    formulas = [wording.formula(risk.complexity[index]), risk_sum(risk, index)]
    if not risk.problem.random:
        gap = f"2·{number(risk.noise[index])}·{number(risk.df[index])}/{risk.problem.n}"
        formulas.append(
            f"train = test − 2σ²·df/n = {number(risk.test[index])} − {gap} = {number(risk.train[index])}"
        )
    explanation = Explanation(
        "Each label is the true curve plus noise. Imagine fitting the model again and again to fresh "
        "training sets. Bias² is how far the average fit lies from the truth; variance is how much single "
        "fits scatter around that average; noise is what no model can predict. They add up to the test "
        "error, the mean squared error on new labels. Train is the error on the labels that were fitted, "
        "and df (degrees of freedom) counts how many numbers the fit in effect takes from them.",
        "\n".join(formulas),
        "Raise the noise σ and watch where the minimum goes. Then raise n.",
    )
    sentence = risk_sentence(risk, [wording.setting(complexity) for complexity in risk.complexity])
    return Picture([chart], sentence, _cursor_readout(risk, index) | risk_readout(risk, index), explanation)


def _sets_view(result: TradeoffResult, index: int, context: Context) -> Picture:
    risk = result.data

    def as_picture(errors: ErrorsPerSet) -> Picture:
        return _sets_picture(risk, errors, index)

    return as_picture(risk.per_set(result.params.trials, context.limits, context.subtask(convert=as_picture)))


def _sets_picture(risk: CurveRisk, errors: ErrorsPerSet, index: int) -> Picture:
    sets = len(errors.test)
    mean_train, mean_test = errors.mean_train[index], errors.mean_test[index]
    noise = risk.noise[index]
    sentence = (
        f"At {setting(risk, index)}, training error is below test error in {errors.optimistic_sets(index):,} "
        f"of {counted(sets, 'set')}; their means are {number(mean_train)} and {number(mean_test)}."
    )
    readout = _cursor_readout(risk, index) | {
        "mean test": mean_test,
        "mean train": mean_train,
        "test from": errors.test[:, index].min(),
        "to": errors.test[:, index].max(),
    }
    explanation = Explanation(
        "Each training set T gives two faint curves: the error on its own labels, and the error that its fit "
        "would make on new ones (the conditional test error). The bold curves are their means over the sets "
        "drawn. With more sets they approach the expected errors of the risk view.",
        f"train(T) = mean of (yᵢ − f̂(xᵢ))² over its n = {risk.problem.n} points\n"
        f"test(T) = σ² + mean of (f̂(x) − f(x))² = {number(noise)} + "
        f"{number(max(mean_test - noise, 0))} on average",
        "Move the cursor to the far right. Would the training error have told you where to stop?",
    )
    return Picture([_sets_chart(risk, errors, index)], sentence, readout, explanation)


def _sets_chart(risk: CurveRisk, errors: ErrorsPerSet, index: int) -> Chart:
    x = risk.complexity
    sets = len(errors.test)
    mean_test = errors.mean_test
    layers: list[Layer] = [
        CurveSet("each train", x, errors.train[:MAX_SETS_DRAWN], colour=TRAIN),
        CurveSet("each test", x, errors.test[:MAX_SETS_DRAWN], colour=TEST),
        Line("mean train", x, errors.mean_train, colour=TRAIN, style="bold"),
        Line("mean test", x, mean_test, colour=TEST, style="bold"),
    ]
    if risk.dominated.any():
        layers.append(_median_line(x, errors.median_test, mean_test))
    top = ceiling(mean_test)
    if top is None:
        top = min(max(errors.test.max(), errors.train.max()), 2 * mean_test.max())
    title = f"{counted(sets, 'training set')} of {counted(risk.problem.n, 'point')}"
    if sets > MAX_SETS_DRAWN:
        title += f" ({MAX_SETS_DRAWN} drawn)"
    y = Axis("mean squared error", low=0, high=top if top > 0 else None)
    return Chart(title, layers, x=model_wording(risk).axis, y=y, cursor=x[index])


def _fits_view(result: TradeoffResult, index: int, context: Context) -> Picture:
    risk = result.data
    example = risk.example_fits(index, min(result.params.trials, MAX_FITS_DRAWN), context)
    layers: list[Layer] = [
        CurveSet(counted(len(example.fits), "fit"), example.grid, example.fits, colour=VARIANCE),
        Line("truth", example.grid, example.truth, colour=TRUTH),
        Line("mean fit", example.grid, example.mean_fit, colour=BIAS, style="bold"),
        Points("one sample", example.x, example.y, colour=TRAIN),
    ]
    low = min(example.y.min(), example.truth.min())
    high = max(example.y.max(), example.truth.max())
    margin = 0.1 * (high - low)
    y = Axis("y", low=low - margin, high=high + margin)
    chart = Chart(f"Fits at {setting(risk, index)}", layers, x=INTERVAL, y=y)

    bias2, variance = risk.bias2[index], risk.variance[index]
    sentence = (
        f"The mean fit's distance from the truth is bias² ({number(bias2)}); the fits' scatter around it is "
        f"variance ({number(variance)})."
    )
    if bias2 != variance:
        sentence += " Bias costs more here." if bias2 > variance else " Variance costs more here."
    if risk.problem.random:
        scope = f"That mean is over all {risk.errors.sets:,} sets."
    else:
        scope = "Fixed design scores a fit only at the n inputs, whatever it does between them."
    explanation = Explanation(
        "The points are one training set. Each faint curve is the fit to a set like it, and the bold curve "
        f"is the mean of such fits, with the noise averaged out exactly. {scope}",
        f"{model_wording(risk).formula(risk.complexity[index])}\n"
        f"bias² = mean of (E f̂(x) − f(x))² = {number(bias2)}\n"
        f"variance = mean of E (f̂(x) − E f̂(x))² = {number(variance)}",
        "Press , and . to change the complexity: on one side the fits agree but miss, on the other they "
        "scatter.",
    )
    return Picture([chart], sentence, _cursor_readout(risk, index) | risk_readout(risk, index), explanation)


def _pointwise_view(result: TradeoffResult, index: int, context: Context) -> Picture:
    risk = result.data
    parts = risk.pointwise(index)
    layers = [
        Line("noise", parts.x, parts.noise, colour=NOISE, style="dashed"),
        Line("bias²", parts.x, parts.bias2, colour=BIAS),
        Line("variance", parts.x, parts.variance, colour=VARIANCE),
        Line("expected error", parts.x, parts.test, colour=TEST, style="bold"),
    ]
    # A spike of variance, as polynomials have at the ends, must not flatten the rest.
    usual = float(np.median(parts.test))
    has_spike = parts.test.max() > 30 * usual > 0 and parts.variance.max() > parts.bias2.max()
    y = Axis("squared error", low=0, high=10 * usual if has_spike else None)
    chart = Chart(f"Error along x at {setting(risk, index)}", layers, x=INTERVAL, y=y)

    worst = parts.worst
    place = number(round(parts.x[worst], 2))
    error, bias2, variance = (number(part[worst]) for part in (parts.test, parts.bias2, parts.variance))
    if parts.is_constant:
        sentence = f"The expected error is {error} at every x."
    else:
        sentence = (
            f"The expected error is largest at x = {place} ({error}), where bias² is {bias2} and variance "
            f"is {variance}."
        )
    explanation = Explanation(
        "The same split as in the risk view, at each x and for the complexity under the cursor. Bias² is "
        "large where the model cannot follow the truth; variance is large where few points hold the fit in "
        "place.",
        "Err(x) = σ² + (E f̂(x) − f(x))² + Var f̂(x)\n"
        f"Err({place}) = {number(parts.noise[worst])} + {bias2} + {variance} = {error}\n"
        f"mean over x = {number(risk.test[index])}, the test error",
        "Choose the step as the truth and see where the bias gathers. With polynomials, look at the two "
        "ends.",
    )
    return Picture([chart], sentence, _cursor_readout(risk, index) | risk_readout(risk, index), explanation)


VIEWS = [
    View("risk", "Risk against complexity", _risk_view, cursor_axis=_cursor_axis),
    View("sets", "Each training set's errors", _sets_view, cursor_axis=_cursor_axis),
    View("fits", "Fitted curves and their mean", _fits_view, cursor_axis=_cursor_axis),
    View("pointwise", "Bias² and variance along x", _pointwise_view, cursor_axis=_cursor_axis),
]
