"""Draw the learning curve and the bias-variance split, which are costly because they refit the model."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from engine.monitor import Monitor
from engine.phrases import counted
from engine.selection.subsampling import (
    PLATEAU_GAIN,
    ErrorDecomposition,
    LearningCurve,
    decompose_error,
    learning_curve,
    why_no_refits,
)
from tui.charts.model import Axis, Bars, Chart, Columns, Layer, Line
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture
from tui.formatting import number
from tui.labs.fit import display
from tui.labs.fit.error_views import error_axis
from tui.labs.fit.result import FitResult, TargetIndex
from tui.labs.fit.sentences import first_that_fits
from tui.labs.risk import BIAS, TEST, TRAIN, VARIANCE, ComplexityIndex

T = TypeVar("T")

LOG_DEPTH = 30  # how many times below the least test error a log axis may reach
SMALL_GAIN = 0.03  # Doubling the rows helps only "a little" if it lowers the error by less than this share.


def draw_learning(result: FitResult, _index: int, context: Context) -> Picture:
    """Draw the chosen model's training and test error against the number of training rows."""
    if unavailable := _unavailable_picture(result):
        return unavailable
    target = display.targets(result)[0]
    draw = partial(_learning_picture, result, target)
    return draw(_learning_curve(result, target, context, partial(draw, is_draft=True)))


def learning_table(result: FitResult, context: Context) -> Columns:
    """Return the table `learning`, with the learning curve of every target."""
    selection = result.data.selection
    curves = [_learning_curve(result, target, context) for target in range(len(selection.targets))]
    return selection.learning_table(curves)


def draw_decomposition(result: FitResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the chosen model's variance, and the rest of its test error, against complexity."""
    if unavailable := _unavailable_picture(result):
        return unavailable
    target = display.targets(result)[0]
    draw = partial(_decomposition_picture, result, target, index)
    return draw(_decomposition(result, target, context, partial(draw, is_draft=True)))


def decomposition_table(result: FitResult, context: Context) -> Columns:
    """Return the table `decomposition`, with the parts of every target's test error."""
    selection = result.data.selection
    each = [_decomposition(result, target, context) for target in range(len(selection.targets))]
    return selection.decomposition_table(each)


def decomposition_cursor(result: FitResult) -> CursorAxis | None:
    """Return the cursor axis over the chosen model's complexities, or None if there is only one."""
    target = display.targets(result)[0]
    return display.cursor_from_best(result, result.data.selection.chosen_model(target), target)


def _unavailable_picture(result: FitResult) -> Picture | None:
    """Return a picture that says why the model cannot be refitted, or None if it can be."""
    selection = result.data.selection
    if selection.draft or selection.pending:
        return Picture([], "The models are still being fitted.")
    if reason := why_no_refits(selection.split):
        return Picture([], reason, try_instead={} if selection.split.has_test else display.WITH_TEST_ROWS)
    return None


def _learning_curve(
    result: FitResult,
    target: TargetIndex,
    context: Context,
    draft: Callable[[LearningCurve], Picture] | None = None,
) -> LearningCurve:
    compute = partial(learning_curve, result.data.selection, target)
    return _cached("training on fewer rows", result, target, context, compute, draft)


def _decomposition(
    result: FitResult,
    target: TargetIndex,
    context: Context,
    draft: Callable[[ErrorDecomposition], Picture] | None = None,
) -> ErrorDecomposition:
    compute = partial(decompose_error, result.data.selection, target)
    return _cached("training on halves", result, target, context, compute, draft)


def _cached(
    stage: str,
    result: FitResult,
    target: TargetIndex,
    context: Context,
    compute: Callable[[Monitor], T],
    draft: Callable[[T], Picture] | None,
) -> T:
    """Return the cached value of `compute` for this target, or compute it under the progress label `stage`.

    While the work runs, `draft` turns each partial result into a picture for the screen.
    """
    key = (stage, result.data.fit_key, target)
    return context.cached(key, lambda: compute(context.subtask(stage, convert=draft)))


def _title(result: FitResult, target: TargetIndex) -> str:
    model = result.data.selection.chosen_model(target)
    return f"{display.target_title(result, target)}: {display.label(result, model)}"


def _learning_picture(
    result: FitResult, target: TargetIndex, curve: LearningCurve, is_draft: bool = False
) -> Picture:
    rows = curve.train_rows
    chosen = result.data.selection.chosen_model(target)
    layers: list[Layer] = [
        Line("train", rows, curve.train, colour=TRAIN),
        Line("test", rows, curve.test, colour=TEST, style="bold", error=curve.test_se),
    ]
    # A few rows can give a wild fit, which would flatten the end of the curve, where the answer lies.
    top = 2.5 * np.fmax.reduce(curve.test[curve.half :])
    y = Axis("RMSE", low=0, high=top if (curve.test > top).any() else None)
    chart = Chart(_title(result, target), layers, x=Axis("training rows", log=True), y=y)
    readout = {
        "training rows": int(rows[-1]),
        "test": display.test_error(result, chosen, chosen.path.best(target), target),
        "train": float(curve.train[-1]),
        "last doubling": display.difference_text(curve.gain.scaled(-1)),
    }
    selection = result.data.selection
    subsets = (
        f"The curve is the mean over {counted(curve.orders, 'random order')} of the rows of the first split."
    )
    if selection.split.structure.name == "time":
        subsets = "Each training set holds the latest rows before the test rows."
    elif selection.split.structure.name == "group":
        subsets += " They are added group by group."
    explanation = Explanation(
        "The chosen model is trained on more and more of the training rows, and its complexity is chosen "
        "again each time. The test rows stay the same, and each bar is one standard error. While the test "
        "error still falls, more rows should help. Once it is level, only better features or another model "
        f"can. {subsets}",
        f"gain = test RMSE at {rows[curve.half]:,} rows − at {rows[-1]:,} = "
        f"{display.difference_text(curve.gain)}, paired on the same test rows\n"
        "falling: gain > 2 standard errors;  "
        f"level: |gain| + 2 standard errors ≤ {PLATEAU_GAIN:.0%} of the error",
        "Try the gaussian kernel alone, then the linear one. A flexible model goes on gaining for longer.",
    )
    model = display.label(result, chosen)
    if is_draft:
        sentence = "A first estimate, from the sizes so far."
    elif selection.split_name == "time" and selection.test_r2(target) <= 0:
        # The curve then shows only how near each stretch of the past happens to lie to the test rows.
        sentence = f"This cannot tell if more data would help: {model} shows no skill on the latest rows."
    else:
        sentence = _learning_sentence(curve, model)
    return Picture([chart], sentence, readout, explanation, display.next_target(result))


def _learning_sentence(curve: LearningCurve, model: str) -> str:
    """Return a sentence on whether more data would help the named model, from the curve's last doubling."""
    half, whole = curve.train_rows[curve.half], curve.train_rows[-1]
    if curve.is_exact:
        return f"More data cannot help {model}: {half:,} training rows already predict the test rows exactly."
    doubling = f"going from {half:,} to {whole:,} training rows"
    gain = curve.gain
    change = f"{'lowered' if gain.value >= 0 else 'raised'} the test RMSE by"
    change += f" {display.difference_text(gain, signed=False)}"
    share = abs(gain.value) / curve.test[curve.half]
    if curve.has_plateaued:
        answer = f"More data would help {model} little"
    elif curve.is_falling:
        answer = f"More data should help {model}" + (" a little" if share < SMALL_GAIN else "")
    else:
        answer = f"Whether more data would help {model} is unclear"
    finding = f"{answer}: {doubling} {change}"
    return first_that_fits(f"{finding}, or {number(100 * share, 2)}%.", f"{finding}.")


def _decomposition_picture(
    result: FitResult,
    target: TargetIndex,
    index: ComplexityIndex,
    terms: ErrorDecomposition,
    is_draft: bool = False,
) -> Picture:
    parts = {"variance": terms.variance, "bias² + noise": terms.bias2_and_noise, "test": terms.test}
    colours = (VARIANCE, BIAS, TEST)
    x = terms.complexity
    title = f"{_title(result, target)}, on {terms.train_rows:,} rows"
    if len(x) == 1:
        bars = [Bars("", [i], values, colour=colours[i]) for i, values in enumerate(parts.values())]
        chart = Chart(title, bars, x=Axis(names=list(parts)), y=Axis("MSE", low=0))
    else:
        lines = [
            Line("variance", x, terms.variance, colour=VARIANCE),
            Line("bias² + noise", x, terms.bias2_and_noise, colour=BIAS),
            Line("test", x, terms.test, colour=TEST, style="bold"),
        ]
        # The variance can explode, and would flatten the valley.
        y = error_axis(terms.test[None], "MSE", top=1.5 * terms.test[0])
        if y.log and y.low:  # far enough down to show the variance rising to meet the rest
            y = replace(y, low=float(np.clip(np.nanmin(terms.variance), y.low / LOG_DEPTH, y.low)))
        else:
            y = replace(y, low=0)
        chart = Chart(title, lines, x=display.complexity_axis(result), y=y, cursor=x[index])
    share = terms.variance_share[index]
    readout = {
        **display.setting_readout(result, index),
        **{name: float(values[index]) for name, values in parts.items()},
    }
    explanation = Explanation(
        "The training rows are dealt into two halves, and the chosen model is fitted to each. Where the two "
        "fits disagree on the test rows, that is variance: more rows or a simpler model would lower it. The "
        "rest of the test error is bias² plus noise. Only the true function could separate those two, and "
        "real data does not come with it. A fit to half of the rows has more variance than a fit to all. "
        f"These are mean squared errors (MSE), averaged over {terms.halvings} random halvings of the first "
        "split.",
        f"variance = mean of (f₁(x) − f₂(x))²/2 = {number(terms.variance[index], 4)}\n"
        f"bias² + noise = test − variance = {number(terms.test[index], 4)} − "
        f"{number(terms.variance[index], 4)} = {number(terms.bias2_and_noise[index], 4)}",
        "Move the cursor to the right. Bias² + noise falls towards the noise, and the variance takes over.",
    )
    caveat = "bias² and noise cannot be parted without the truth."
    setting = display.setting(result, index)
    model = display.label(result, result.data.selection.chosen_model(target))
    if is_draft:
        sentence = f"A first estimate, from {terms.halvings} of the halvings."
    elif not np.isfinite(share):
        sentence = f"For {model} at {setting}, the test error is {number(terms.test[index])}. Its {caveat}"
    elif share >= 1:
        sentence = f"For {model} at {setting}, variance is all of the test error."
    else:
        amount = f"{number(100 * share, 2)}%" if share >= 0.001 else "under 0.1%"
        sentence = f"For {model} at {setting}, variance is {amount} of the test error. In the rest, {caveat}"
    return Picture(
        [chart],
        first_that_fits(sentence, sentence.partition(". ")[0] + "."),
        readout,
        explanation,
        display.next_target(result),
    )
