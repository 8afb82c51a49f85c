"""The tradeoff lab's four views."""

import numpy as np

from engine.arrays import Floats
from engine.phrases import counted
from engine.risk.curves.api import checked_max_degree
from engine.risk.curves.models import Polynomials
from engine.risk.curves.result import CurveRisk, ErrorsPerSet, ExampleFits
from tui.charts.model import Axis, Band, Chart, Layer, Line, Points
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

SETS_FOLLOWED = 3
MAX_FITS_DRAWN = 20
INTERVAL = Axis("x", low=-1, high=1)


def _cursor_axis(result: TradeoffResult) -> CursorAxis:
    risk = result.data
    wording = model_wording(risk)
    return CursorAxis(wording.quantity, risk.complexity, default_index=risk.best, log=wording.axis.log)


def _cursor_readout(risk: CurveRisk, index: int) -> dict[str, object]:
    wording = model_wording(risk)
    return {wording.quantity: wording.value(risk.complexity[index])}


def _readout(risk: CurveRisk, index: int) -> dict[str, object]:
    readout = _cursor_readout(risk, index) | risk_readout(risk, index)
    if risk.dominated[index]:  # its standard error would claim a precision that it lacks
        readout["test"] = f"{number(risk.test[index])} (unsteady)"
    return readout


def _median_lines(x: Floats, median: Floats, mean: Floats) -> list[Line]:
    """The median test error from where it leaves the mean, if it does. Elsewhere it would only hide it."""
    apart = np.flatnonzero(mean > 1.2 * median + 1e-12)
    if len(apart) == 0:
        return []
    first = max(apart[0] - 1, 0)
    return [Line("median test", x[first:], median[first:], colour="red", style="dashed")]


def _risk_view(result: TradeoffResult, index: int, context: Context) -> Picture:
    risk = result.data
    wording = model_wording(risk)
    source = f"{risk.errors.sets:,} sets" if risk.problem.random else "exact"
    extra = _median_lines(risk.complexity, risk.median, risk.test) if risk.dominated.any() else []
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
    settings = [wording.setting(complexity) for complexity in risk.complexity]
    sentence = risk_sentence(risk, settings, open_ended=risk.model.is_open_ended)
    return Picture([chart], sentence, _readout(risk, index), explanation, _higher_degrees(risk))


def _higher_degrees(risk: CurveRisk) -> dict[str, int]:
    """The default largest degree, if the degrees tried stop short of it before the valley is certain."""
    model = risk.model
    default = checked_max_degree(None, model.n)
    if isinstance(model, Polynomials) and model.max_degree < default and risk.may_fall_past_last:
        return {"max_degree": default}
    return {}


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
        "train < test in": f"{errors.optimistic_sets(index):,} of {sets:,}",
        "mean test": mean_test,
        "mean train": mean_train,
    }
    explanation = Explanation(
        "Each training set T has two errors: that on its own labels, and that which its fit would make on "
        "new ones (the conditional test error). Each curve follows one of the first few sets, and the "
        "shading reaches from the lowest to the highest of all. Their means approach the risk view's curves.",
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
    followed = min(sets, SETS_FOLLOWED)
    layers: list[Layer] = []
    for name, curves, colour in (("train", errors.train, TRAIN), ("test", errors.test, TEST)):
        layers.append(Band(f"all {sets:,}", x, curves.min(axis=0), curves.max(axis=0), colour=colour))
        for number_of_set, curve in enumerate(curves[:followed]):
            layers.append(Line("" if number_of_set else name, x, curve, colour=colour))
    top = ceiling(mean_test)
    if top is None:
        curves = np.hstack([errors.train, errors.test])
        top = min(curves.max(), max(curves[:followed].max(), 1.5 * mean_test.max()))
    title = f"Errors of {counted(followed, 'training set')}, and the range of {sets:,}"
    y = Axis("mean squared error", low=0, high=top if top > 0 else None)
    return Chart(title, layers, x=model_wording(risk).axis, y=y, cursor=x[index])


def _fits_view(result: TradeoffResult, index: int, context: Context) -> Picture:
    risk = result.data
    example = risk.example_fits(index, min(result.params.trials, MAX_FITS_DRAWN), context)
    bias2, variance = risk.bias2[index], risk.variance[index]
    if risk.problem.random:
        scope = f"That mean is over all {risk.errors.sets:,} sets."
    else:
        scope = "Fixed design scores a fit only at the n inputs, whatever it does between them."
    explanation = Explanation(
        "The points are one training set, drawn with its own fit; the most extreme may be off the chart. The "
        "shading is the range of the fits to many sets like it, and mean is the mean of such fits, with the "
        f"noise averaged out exactly. {scope}",
        f"{model_wording(risk).formula(risk.complexity[index])}\n"
        f"bias² = mean of (E f̂(x) − f(x))² = {number(bias2)}\n"
        f"variance = mean of E (f̂(x) − E f̂(x))² = {number(variance)}",
        "Press , and . to change the complexity: on one side the fits agree but miss, on the other they "
        "scatter.",
    )
    chart = _fits_chart(example, f"Fits at {setting(risk, index)}")
    return Picture([chart], _fits_sentence(risk, index), _readout(risk, index), explanation)


def _fits_chart(example: ExampleFits, title: str) -> Chart:
    """One sample and its fit, over the range of many fits and their mean, with the truth on top."""
    grid, fits = example.grid, example.fits
    layers: list[Layer] = [
        Band(counted(len(fits), "fit"), grid, fits.min(axis=0), fits.max(axis=0), colour=VARIANCE),
        Line("mean", grid, example.mean_fit, colour=BIAS),
        Points("sample", example.x, example.y, colour=TRAIN),
        Line("its fit", grid, fits[0], colour=TEST),
        Line("truth", grid, example.truth, colour=TRUTH),
    ]
    # Among many labels, the few most extreme would cost the curves a third of their height.
    outliers = len(example.y) // 25
    labels = np.sort(example.y)[outliers : len(example.y) - outliers]
    shown = np.concatenate([labels, example.truth, np.clip(fits[0], example.y.min(), example.y.max())])
    margin = 0.05 * np.ptp(shown)
    return Chart(title, layers, x=INTERVAL, y=Axis("y", low=shown.min() - margin, high=shown.max() + margin))


def _fits_sentence(risk: CurveRisk, index: int) -> str:
    bias2, variance = risk.bias2[index], risk.variance[index]
    place = "Over x" if risk.problem.random else "At the inputs"
    sentence = (
        f"{place}, bias² (the mean fit's miss of the truth) is {number(bias2)} and variance (the fits' "
        f"scatter) is {number(variance)}."
    )
    doubt = min(2 * risk.test_se[index], max(bias2, variance) / 2)
    has_enough_sets = np.isfinite(risk.tie_margin[index])
    if has_enough_sets and abs(bias2 - variance) > doubt and number(bias2) != number(variance):
        sentence += " Bias costs more." if bias2 > variance else " Variance costs more."
    return sentence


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
    where = "along x" if risk.problem.random else "at each input"
    chart = Chart(f"Error {where}, at {setting(risk, index)}", layers, x=INTERVAL, y=y)

    worst = parts.worst
    place = number(round(parts.x[worst], 2))
    error, bias2, variance = (number(part[worst]) for part in (parts.test, parts.bias2, parts.variance))
    if parts.is_constant and risk.problem.random:
        sentence = f"The expected error is {error} at every x."
    elif parts.is_constant:
        sentence = (
            f"The expected error is {error} at every training input. A fixed design does not test the fit "
            "between them; a random one does."
        )
    else:
        scope = "The" if risk.problem.random else "Among the training inputs, the"
        sentence = (
            f"{scope} expected error is largest at x = {place} ({error}), where bias² is {bias2} and "
            f"variance is {variance}."
        )
    can_test_between = parts.is_constant and not risk.problem.random and result.params.trials > 1
    try_instead = {"design": "random"} if can_test_between else {}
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
    return Picture([chart], sentence, _readout(risk, index), explanation, try_instead)


VIEWS = [
    View("risk", "Risk against complexity", _risk_view, cursor_axis=_cursor_axis),
    View("sets", "Each training set's errors", _sets_view, cursor_axis=_cursor_axis),
    View("fits", "Fitted curves and their mean", _fits_view, cursor_axis=_cursor_axis),
    View("pointwise", "Bias² and variance along x", _pointwise_view, cursor_axis=_cursor_axis),
]
