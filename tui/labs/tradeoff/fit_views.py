"""Draw the tradeoff lab's fitted curves: one training set with its fit, and the fits to many sets."""

from dataclasses import replace

import numpy as np

from engine.phrases import counted
from engine.risk.curves.api import CurveRisk, ExampleFits
from tui.charts.model import Axis, Chart, CurveSet, Layer, Line, Points
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.risk import BIAS, TEST, TRAIN, TRUTH, VARIANCE, ComplexityIndex
from tui.labs.tradeoff.display import X_AXIS, model_display, readout, setting
from tui.labs.tradeoff.run import TradeoffResult

MAX_FITS = 20
FITS_IN_TERMINAL = 4  # More curves would fill every cell between them.


def sample_chart(result: TradeoffResult, index: ComplexityIndex, context: Context) -> Chart:
    """Draw the first training set, the truth and the fit at the cursor."""
    example = result.data.example_fits(index, 1, context)
    return _fit_chart(
        f"One fit: {setting(result.data, index)}", _sample_layers(example, 0), example, result.data.sigma
    )


def draw_sample(result: TradeoffResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw one training set with its fit, and give the errors that such a fit has on average."""
    risk = result.data
    sentence = (
        f"At {setting(risk, index)}, a fit's mean squared error averages {number(risk.train[index])} on its "
        f"own labels (train) and {number(risk.test[index])} on new ones (test)."
    )
    explanation = Explanation(
        "The points are one training set: each label is the true curve plus noise. The model sees only the "
        "points, and its fit is its guess at the true curve. The numbers are means over all training sets, "
        "not the errors of this one. The most extreme points may be off the chart.",
        f"yᵢ = f(xᵢ) + noise with standard deviation σ = {number(risk.sigma)}\n"
        f"{model_display(risk).formula(risk.complexity[index])}",
        "Press m to draw one training set after another, for a simple model and then for a complex one.",
    )
    return Picture([sample_chart(result, index, context)], sentence, readout(risk, index), explanation)


def draw_fits(result: TradeoffResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the fits to several training sets at up to three complexities, among them the cursor's."""
    risk = result.data
    charts = []
    for shown in _indices_to_compare(risk, index):
        example = risk.example_fits(shown, set_count(result), context)
        fits = CurveSet("fits", example.grid, example.fits, colour=VARIANCE, most=FITS_IN_TERMINAL)
        layers: list[Layer] = [
            fits,
            Line("mean fit", example.grid, example.mean_fit, colour=BIAS),
            Line("truth", example.grid, example.truth, colour=TRUTH),
        ]
        kind = "Best" if shown == risk.best else "Simpler" if shown < risk.best else "More complex"
        chart = _fit_chart(f"{kind}: {setting(risk, shown)}", layers, example, risk.sigma)
        charts.append(replace(chart, optional=shown != index))
    return Picture(charts, _fits_sentence(risk, index), readout(risk, index), _fits_explanation(risk, index))


def set_count(result: TradeoffResult) -> int:
    """Return how many training sets are drawn with their fits."""
    return min(result.params.trials, MAX_FITS)


def draw_sample_frame(
    result: TradeoffResult, index: ComplexityIndex, frame: int, context: Context
) -> Picture:
    """Draw training set `frame`, counted from 0, and its fit over the earlier fits, for the animation."""
    risk = result.data
    example = risk.example_fits(index, set_count(result), context)
    frame = min(frame, len(example.fits) - 1)  # A first estimate has fewer sets.
    layers = _sample_layers(example, frame)
    if frame > 0:
        latest_first = example.fits[frame - 1 :: -1]
        earlier = CurveSet("earlier", example.grid, latest_first, colour=VARIANCE, most=FITS_IN_TERMINAL)
        layers.insert(0, earlier)
    chart = _fit_chart(
        f"Training set {frame + 1} of {len(example.fits)}: {setting(risk, index)}",
        layers,
        example,
        risk.sigma,
    )
    return Picture([chart], _fits_sentence(risk, index), readout(risk, index), _fits_explanation(risk, index))


def _sample_layers(example: ExampleFits, set_index: int) -> list[Layer]:
    """Return the layers of the true curve, one training set's points and the fit to that set."""
    return [
        Line("truth", example.grid, example.truth, colour=TRUTH),
        Line("fit", example.grid, example.fits[set_index], colour=TEST, style="bold"),
        Points("labels", example.x[set_index], example.y[set_index], colour=TRAIN),
    ]


def _fit_chart(title: str, layers: list[Layer], example: ExampleFits, sigma: float) -> Chart:
    """Return a chart of the layers, with a y axis that the cursor does not move.

    The axis is set by the true curve and the first training set's labels.
    """
    # Among many labels, the few most extreme would cost the curves a third of their height.
    labels = np.sort(example.y[0])
    outliers = len(labels) // 25
    typical = labels[outliers : len(labels) - outliers]
    shown = np.concatenate([typical, example.truth - sigma, example.truth + sigma])
    margin = 0.05 * np.ptp(shown)
    return Chart(title, layers, x=X_AXIS, y=Axis("y", low=shown.min() - margin, high=shown.max() + margin))


def _indices_to_compare(risk: CurveRisk, index: ComplexityIndex) -> list[int]:
    """Return the sorted indices of up to three complexities: the cursor's, the best, and an extreme.

    The extreme is the most complex if the cursor is simpler than the best, and otherwise the simplest. A
    repeated index is replaced by the other extreme, or else by the middle.
    """
    last = len(risk.complexity) - 1
    ends = [last, 0] if index < risk.best else [0, last]
    return sorted(list(dict.fromkeys([index, risk.best, *ends, last // 2]))[:3])


def _fits_sentence(risk: CurveRisk, index: ComplexityIndex) -> str:
    """Return a sentence that gives bias² and variance, and names the larger unless that may be chance."""
    bias2, variance = risk.bias2[index], risk.variance[index]
    sentence = (
        f"At {setting(risk, index)}, bias² (the mean fit's miss) is {number(bias2)} and variance (the fits' "
        f"scatter) is {number(variance)}."
    )
    tolerance = min(2 * risk.test_se[index], max(bias2, variance) / 2)
    has_enough_sets = np.isfinite(risk.tie_margin[index])
    if has_enough_sets and abs(bias2 - variance) > tolerance and number(bias2) != number(variance):
        sentence += " Bias costs more." if bias2 > variance else " Variance costs more."
    return sentence


def _fits_explanation(risk: CurveRisk, index: ComplexityIndex) -> Explanation:
    if risk.is_exact:
        mean = "The mean fit is exact: the average over every possible draw of the noise."
    else:
        mean = f"The mean fit is the average over all {counted(risk.errors.sets, 'set')}."
    if risk.problem.random:
        scope = "Bias² and variance are means over x."
    else:
        scope = "Fixed design scores a fit only at the n inputs, whatever it does between them."
    return Explanation(
        "Each light curve is the fit to a fresh training set from the same true curve. A wide window "
        "shows a simpler model, the best and a more complex one; one of them is the model at the cursor. "
        f"{mean} {scope}",
        f"{model_display(risk).formula(risk.complexity[index])}\n"
        f"bias² = mean of (E f̂(x) − f(x))² = {number(risk.bias2[index])}\n"
        f"variance = mean of E (f̂(x) − E f̂(x))² = {number(risk.variance[index])}",
        "Press , and . to change the complexity: on one side the fits agree but miss, on the other they "
        "scatter. Press m to see each training set.",
    )
