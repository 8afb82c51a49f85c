"""Draw the tradeoff lab's errors: against complexity, for each training set, and along x."""

from dataclasses import replace

import numpy as np

from engine.arrays import Floats
from engine.phrases import counted
from engine.risk.curves.api import CurveRisk, ErrorsPerSet, checked_max_degree
from engine.risk.curves.models import Polynomials, Trees
from tui.charts.model import Axis, Chart, CurveSet, Layer, Line
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture
from tui.formatting import number
from tui.labs.risk import (
    BIAS,
    NOISE,
    TEST,
    TRAIN,
    VARIANCE,
    ComplexityIndex,
    error_axis_top,
    risk_chart,
    risk_formula,
    risk_sentence,
)
from tui.labs.tradeoff.display import X_AXIS, cursor_readout, model_display, readout, setting
from tui.labs.tradeoff.run import TradeoffResult


def complexity_cursor(result: TradeoffResult) -> CursorAxis:
    """Return the cursor axis over the model's complexities, which starts at the best."""
    risk = result.data
    display = model_display(risk)
    return CursorAxis(display.quantity, risk.complexity, default_index=risk.best, log=display.axis.log)


def _median_lines(x: Floats, median: Floats, mean: Floats) -> list[Line]:
    """Return a line for the median test error, or [] if the mean is never over 1.2 times the median.

    The line starts where the two part, because elsewhere it would only hide the mean.
    """
    apart = np.flatnonzero(mean > 1.2 * median + 1e-12)
    if len(apart) == 0:
        return []
    first = max(apart[0] - 1, 0)
    return [Line("median test", x[first:], median[first:], colour="red", style="dashed")]


def draw_risk(result: TradeoffResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the risk and its parts against complexity."""
    risk = result.data
    display = model_display(risk)
    source = "exact" if risk.is_exact else f"{risk.errors.sets:,} sets"
    extra = _median_lines(risk.complexity, risk.median, risk.test) if risk.dominated.any() else []
    chart = risk_chart(
        f"Risk of {display.title} ({source})", display.axis, risk.complexity, risk, index, extra
    )
    formulas = [display.formula(risk.complexity[index]), risk_formula(risk, index)]
    if isinstance(risk.model, Trees):
        chart = replace(chart, compared=("test", "variance"))
        size = "leaves is the mean number of leaves in one tree"
    else:
        size = "df (degrees of freedom) counts how many numbers the fit in effect takes from them"
    if risk.is_exact:
        gap = f"2·{number(risk.noise[index])}·{number(risk.df[index])}/{risk.problem.n}"
        formulas.append(
            f"train = test − 2σ²·df/n = {number(risk.test[index])} − {gap} = {number(risk.train[index])}"
        )
    explanation = Explanation(
        "Each label is the true curve plus noise. Imagine fitting the model again and again to fresh "
        "training sets. Bias² is how far the average fit lies from the truth; variance is how much single "
        "fits scatter around that average; noise is what no model can predict. They add up to the test "
        "error, the mean squared error on new labels. Train is the error on the labels that were fitted, "
        f"and {size}.",
        "\n".join(formulas),
        display.suggestion,
    )
    settings = [display.setting(complexity) for complexity in risk.complexity]
    sentence = risk_sentence(risk, settings, open_ended=risk.model.is_open_ended)
    return Picture([chart], sentence, readout(risk, index), explanation, _suggested_max_degree(risk))


def _suggested_max_degree(risk: CurveRisk) -> dict[str, int]:
    """Return the change up to the default `max_degree` if a higher degree could beat the best, else {}."""
    model = risk.model
    default = checked_max_degree(None, model.n)
    if isinstance(model, Polynomials) and model.max_degree < default and risk.may_fall_past_last:
        return {"max_degree": default}
    return {}


def draw_sets(result: TradeoffResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw each training set's training and test error against complexity."""
    risk = result.data

    def as_picture(errors: ErrorsPerSet) -> Picture:
        return _sets_picture(risk, errors, index)

    return as_picture(risk.per_set(result.params.trials, context.limits, context.subtask(convert=as_picture)))


def _sets_picture(risk: CurveRisk, errors: ErrorsPerSet, index: ComplexityIndex) -> Picture:
    """Return the picture of the view `sets`, for the training sets that `errors` holds."""
    sets = len(errors.test)
    mean_train, mean_test = errors.mean_train[index], errors.mean_test[index]
    noise = risk.noise[index]
    sentence = (
        f"At {setting(risk, index)}, training error is below test error in {errors.optimistic_sets(index):,} "
        f"of {counted(sets, 'set')}; their means are {number(mean_train)} and {number(mean_test)}."
    )
    values = cursor_readout(risk, index) | {
        "train < test in": f"{errors.optimistic_sets(index):,} of {sets:,}",
        "mean test": mean_test,
        "mean train": mean_train,
    }
    explanation = Explanation(
        "Each training set T has two errors: the training error on its own labels, and its fit's expected "
        "error on new labels (the conditional test error). Each light curve is one set: a terminal draws the "
        "first few, and a saved figure all. The bold curves are the means of all sets, which approach the "
        "risk view's.",
        f"train(T) = mean of (yᵢ − f̂(xᵢ))² over its n = {risk.problem.n} points\n"
        f"test(T) = σ² + mean of (f̂(x) − f(x))² = {number(noise)} + "
        f"{number(max(mean_test - noise, 0))} on average",
        "Move the cursor to the far right. Would the training error have told you where to stop?",
    )
    return Picture([_sets_chart(risk, errors, index)], sentence, values, explanation)


def _sets_chart(risk: CurveRisk, errors: ErrorsPerSet, index: ComplexityIndex) -> Chart:
    """Draw each set's two errors as light curves, and their means in bold."""
    x = risk.complexity
    mean_test = errors.mean_test
    layers: list[Layer] = [
        CurveSet("train", x, errors.train, colour=TRAIN),
        CurveSet("test", x, errors.test, colour=TEST),
        Line("mean train", x, errors.mean_train, colour=TRAIN, style="bold"),
        Line("mean test", x, mean_test, colour=TEST, style="bold"),
    ]
    top = error_axis_top(mean_test) or min(max(errors.train.max(), errors.test.max()), 1.4 * mean_test.max())
    y = Axis("mean squared error", low=0, high=top if top > 0 else None)
    title = f"Errors of {counted(len(errors.test), 'training set')}"
    return Chart(title, layers, x=model_display(risk).axis, y=y, cursor=x[index])


def draw_sets_frame(result: TradeoffResult, index: ComplexityIndex, frame: int, context: Context) -> Picture:
    """Draw one frame of the animation: the errors of training sets 0 to `frame`, and their means."""
    risk = result.data
    errors = risk.per_set(result.params.trials, context.limits, context.subtask())
    so_far = ErrorsPerSet(train=errors.train[frame::-1], test=errors.test[frame::-1])
    picture = _sets_picture(risk, so_far, index)
    fixed_axis = _sets_chart(risk, errors, index).y
    return replace(picture, panels=[replace(_sets_chart(risk, so_far, index), y=fixed_axis)])


def draw_pointwise(result: TradeoffResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw bias², variance and the expected error along x, at the cursor's complexity."""
    risk = result.data
    parts = risk.pointwise(index)
    layers = [
        Line("noise", parts.x, parts.noise, colour=NOISE, style="dashed"),
        Line("bias²", parts.x, parts.bias2, colour=BIAS),
        Line("variance", parts.x, parts.variance, colour=VARIANCE),
        Line("expected error", parts.x, parts.test, colour=TEST, style="bold"),
    ]
    # A spike of variance, as polynomials have at the ends, must not flatten the rest.
    typical = float(np.median(parts.test))
    has_spike = parts.test.max() > 30 * typical > 0 and parts.variance.max() > parts.bias2.max()
    y = Axis("squared error", low=0, high=10 * typical if has_spike else None)
    where = "along x" if risk.problem.random else "at each input"
    chart = Chart(f"Error {where}, at {setting(risk, index)}", layers, x=X_AXIS, y=y)

    worst = parts.worst
    x_text = number(round(parts.x[worst], 2))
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
            f"{scope} expected error is largest at x = {x_text} ({error}), where bias² is {bias2} and "
            f"variance is {variance}."
        )
    can_test_between = parts.is_constant and not risk.problem.random and result.params.trials > 1
    try_instead = {"design": "random"} if can_test_between else {}
    explanation = Explanation(
        "The same split as in the risk view, at each x and for the complexity under the cursor. Bias² is "
        "large where the model cannot follow the truth; variance is large where few points hold the fit in "
        "place.",
        "Err(x) = σ² + (E f̂(x) − f(x))² + Var f̂(x)\n"
        f"Err({x_text}) = {number(parts.noise[worst])} + {bias2} + {variance} = {error}\n"
        f"mean over x = {number(risk.test[index])}, the test error",
        "Choose the step as the truth and see where the bias gathers. With polynomials, look at the two "
        "ends.",
    )
    return Picture([chart], sentence, readout(risk, index), explanation, try_instead)
