"""The tradeoff lab's four views."""

from dataclasses import replace

import numpy as np

from engine import curve_risk
from engine.arrays import Floats
from engine.curve_risk import TRUTHS, Survey
from engine.phrases import counted
from engine.selection.minimum import first_minimum
from tui.charts.model import Axis, Chart, CurveSet, Layer, Line, Points
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture, View
from tui.formatting import number, penalty
from tui.labs import risk as shared
from tui.labs.risk import BIAS, NOISE, TEST, TRAIN, TRUTH, VARIANCE
from tui.labs.tradeoff.study import Outcome, evaluation, sets_key, surveyed

MOST_CURVES = 200
FITS = 20


def _track(result: Outcome) -> CursorAxis:
    model = result.data.model
    return CursorAxis(
        model.quantity, model.complexities, first_minimum(result.data.risk.test), model.axis.log
    )


def _place(result: Outcome, at: int) -> dict[str, object]:
    model = result.data.model
    value = model.complexities[at]
    return {model.quantity: penalty(value) if result.params.model == "kernel" else value}


def _median(x: Floats, median: Floats, mean: Floats) -> Line:
    """From where it leaves the mean, which it would otherwise only hide."""
    first = max(int(np.argmax(mean > 1.2 * median)) - 1, 0)
    return Line("median test", x[first:], median[first:], "red", "dashed")


def _risk(result: Outcome, at: int, context: Context) -> Picture:
    p, study = result.params, result.data
    model, risk = study.model, study.risk
    how = "exact" if p.design == "fixed" else f"{study.survey.sets:,} sets"
    extra = [] if study.median is None else [_median(model.complexities, study.median, risk.test)]
    chart = shared.risk_chart(
        f"Risk of {model.title} ({how})", model.axis, model.complexities, risk, at, extra
    )
    formula = [model.formula(at), shared.risk_sum(risk, at)]
    if p.design == "fixed":
        gap = f"2·{number(p.sigma**2)}·{number(risk.df[at])}/{p.n}"
        formula.append(
            f"train = test − 2σ²·df/n = {number(risk.test[at])} − {gap} = {number(risk.train[at])}"
        )
    explanation = Explanation(
        "Each label is the true curve plus noise. Imagine fitting the model again and again to fresh "
        "training sets. Bias² is how far the average fit lies from the truth; variance is how much single "
        "fits scatter around that average; noise is what no model can predict. They add up to the test "
        "error, the mean squared error on new labels. Train is the error on the labels that were fitted, "
        "and df (degrees of freedom) counts how many numbers the fit in effect takes from them.",
        "\n".join(formula),
        "Raise the noise σ and watch where the minimum goes. Then raise n.",
    )
    readout = _place(result, at) | shared.risk_readout(risk, at)
    return Picture([chart], shared.risk_sentence(risk, model.settings), readout, explanation)


def _sets(result: Outcome, at: int, context: Context) -> Picture:
    p, study = result.params, result.data
    if p.design == "random":
        return _sets_picture(result, study.survey, at)

    def so_far(part: Survey) -> None:
        context.estimate(lambda: _sets_picture(result, part, at))

    return _sets_picture(result, surveyed(p, study.model, p.trials, context, so_far), at)


def _sets_picture(result: Outcome, found: Survey, at: int) -> Picture:
    model, x = result.data.model, result.data.model.complexities
    train, test = curve_risk.set_errors(found, result.params.sigma)
    mean_train, mean_test = train.mean(axis=0), test.mean(axis=0)
    layers: list[Layer] = [
        CurveSet("each train", x, train[:MOST_CURVES], TRAIN),
        CurveSet("each test", x, test[:MOST_CURVES], TEST),
        Line("mean train", x, mean_train, TRAIN, "bold"),
        Line("mean test", x, mean_test, TEST, "bold"),
    ]
    if result.data.median is not None:
        layers.append(_median(x, np.median(test, axis=0), mean_test))
    top = shared.ceiling(mean_test) or min(max(test.max(), train.max()), 2 * mean_test.max()) or None
    title = f"{counted(found.sets, 'training set')} of {counted(result.params.n, 'point')}"
    if found.sets > MOST_CURVES:
        title += f" ({MOST_CURVES} drawn)"
    chart = Chart(title, layers, model.axis, Axis("mean squared error", low=0, high=top), x[at])
    flattered = int((train[:, at] < test[:, at] * (1 - 1e-9)).sum())
    sentence = (
        f"At {model.settings[at]}, training error is below test error in {flattered:,} of "
        f"{counted(found.sets, 'set')}; their means are {number(mean_train[at])} and {number(mean_test[at])}."
    )
    readout = _place(result, at) | {
        "mean test": mean_test[at],
        "mean train": mean_train[at],
        "test from": test[:, at].min(),
        "to": test[:, at].max(),
    }
    explanation = Explanation(
        "Each training set T gives two faint curves: the error on its own labels, and the error that its fit "
        "would make on new ones (the conditional test error). The bold curves are their means over the sets "
        "drawn. With more sets they approach the expected errors of the risk view.",
        f"train(T) = mean of (yᵢ − f̂(xᵢ))² over its n = {result.params.n} points\n"
        f"test(T) = σ² + mean of (f̂(x) − f(x))² = {number(result.params.sigma**2)} + "
        f"{number(max(mean_test[at] - result.params.sigma**2, 0))} on average",
        "Move the cursor to the far right. Would the training error have told you where to stop?",
    )
    return Picture([chart], sentence, readout, explanation)


def _fitted(result: Outcome, context: Context) -> tuple[Floats, Floats, Floats, Floats, Floats]:
    """A grid; the first set's inputs and noise; and the first sets' fits to the truth and to their noise."""
    p, model = result.params, result.data.model
    fixed = p.design == "fixed"
    count = min(p.trials, FITS, result.data.survey.sets if not fixed else FITS)

    def compute() -> tuple[Floats, Floats, Floats, Floats, Floats]:
        # In fixed design the grid holds the inputs, so that a fit through the points is seen to be one.
        grid = np.linspace(-1, 1, max(p.n - 1, 1) * -(-200 // p.n) + 1) if fixed else result.data.points
        grid = grid if len(grid) <= 500 else np.linspace(-1, 1, 500)
        batch = count if fixed or count * model.numbers < 2_000_000 else 1
        sets, smooth, wobble = list(curve_risk.training_sets(p.n, count, batch, fixed, p.seed)), [], []
        for index, (x, noise) in enumerate(sets):
            context.progress(index / len(sets), "fitting training sets")
            smoother = model.fit(x, grid, ("fits", p.design, p.n, p.seed, index, len(x), len(grid)))
            smooth.append(smoother.predicted(TRUTHS[p.truth](x)))
            wobble.append(smoother.predicted(noise))
        return grid, sets[0][0][0], sets[0][1][0], np.concatenate(smooth), np.concatenate(wobble)

    return context.cached(("curve fits", sets_key(p, model), count), compute)


def _fits(result: Outcome, at: int, context: Context) -> Picture:
    p, study = result.params, result.data
    truth, risk = TRUTHS[p.truth], study.risk
    grid, x, noise, smooth, wobble = _fitted(result, context)
    if p.design == "fixed":
        mean = smooth[0, at]
    else:
        mean = truth(grid) + curve_risk.pointwise(study.survey, p.sigma, at, fixed=False)[0]
    labels = truth(x) + p.sigma * noise
    low, high = min(labels.min(), truth(grid).min()), max(labels.max(), truth(grid).max())
    layers: list[Layer] = [
        CurveSet(counted(len(wobble), "fit"), grid, smooth[:, at] + p.sigma * wobble[:, at], VARIANCE),
        Line("truth", grid, truth(grid), TRUTH),
        Line("mean fit", grid, mean, BIAS, "bold"),
        Points("one sample", x, labels, TRAIN),
    ]
    y = Axis("y", low=low - 0.1 * (high - low), high=high + 0.1 * (high - low))
    chart = Chart(f"Fits at {study.model.settings[at]}", layers, Axis("x", low=-1, high=1), y)
    bias2, variance = risk.bias2[at], risk.variance[at]
    verdict = "Bias costs more here." if bias2 > variance else "Variance costs more here."
    sentence = (
        f"The mean fit's distance from the truth is bias² ({number(bias2)}); the fits' scatter around it is "
        f"variance ({number(variance)}). {verdict if bias2 != variance else ''}"
    )
    explanation = Explanation(
        "The points are one training set. Each faint curve is the fit to a set like it, and the bold curve "
        "is the mean of such fits, with the noise averaged out exactly. "
        + (
            "Fixed design scores a fit only at the n inputs, whatever it does between them."
            if p.design == "fixed"
            else f"That mean is over all {study.survey.sets:,} sets."
        ),
        f"{study.model.formula(at)}\nbias² = mean of (E f̂(x) − f(x))² = {number(bias2)}\n"
        f"variance = mean of E (f̂(x) − E f̂(x))² = {number(variance)}",
        "Press , and . to change the complexity: on one side the fits agree but miss, on the other they "
        "scatter.",
    )
    return Picture([chart], sentence.strip(), _place(result, at) | shared.risk_readout(risk, at), explanation)


def _pointwise(result: Outcome, at: int, context: Context) -> Picture:
    p, study = result.params, result.data
    x, noise = study.points, np.full(len(study.points), p.sigma**2)
    _, bias2, variance = curve_risk.pointwise(study.survey, p.sigma, at, p.design == "fixed")
    error = noise + bias2 + variance
    layers = [
        Line("noise", x, noise, NOISE, "dashed"),
        Line("bias²", x, bias2, BIAS),
        Line("variance", x, variance, VARIANCE),
        Line("expected error", x, error, TEST, "bold"),
    ]
    y, usual = Axis("squared error", low=0), float(np.median(error))
    if error.max() > 30 * usual > 0 and variance.max() > bias2.max():
        y = replace(y, high=10 * usual)
    chart = Chart(f"Error along x at {study.model.settings[at]}", layers, Axis("x", low=-1, high=1), y)
    worst = int(np.argmax(error >= error.max() * (1 - 1e-9)))  # the left one, if two are level
    place = number(round(x[worst], 2))
    if np.ptp(error) <= 1e-9 * error.max():
        sentence = f"The expected error is {number(error[0])} at every x."
    else:
        sentence = (
            f"The expected error is largest at x = {place} ({number(error[worst])}), where bias² is "
            f"{number(bias2[worst])} and variance is {number(variance[worst])}."
        )
    explanation = Explanation(
        "The same split as in the risk view, at each x and for the complexity under the cursor. Bias² is "
        "large where the model cannot follow the truth; variance is large where few points hold the fit in "
        "place.",
        f"Err(x) = σ² + (E f̂(x) − f(x))² + Var f̂(x)\nErr({place}) = {number(noise[0])} + "
        f"{number(bias2[worst])} + {number(variance[worst])} = {number(error[worst])}\n"
        f"mean over x = {number(error @ evaluation(p)[1])}, the test error",
        "Choose the step as the truth and see where the bias gathers. With polynomials, look at the two "
        "ends.",
    )
    return Picture([chart], sentence, _place(result, at) | shared.risk_readout(study.risk, at), explanation)


VIEWS = [
    View("risk", "Risk against complexity", _risk, _track),
    View("sets", "Each training set's errors", _sets, _track),
    View("fits", "Fitted curves and their mean", _fits, _track),
    View("pointwise", "Bias² and variance along x", _pointwise, _track),
]
