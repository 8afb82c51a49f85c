"""Draw the smooth lab's views of the user's own values."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.phrases import counted, shortened
from graphs.smoothing.iterative import FOLDS
from tui.charts.geometry import thinned
from tui.charts.model import Axis, Chart, Layer, Line, Network, Points
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, with_error
from tui.labs.graph.drawing import is_drawable, network_layer, why_not_drawn
from tui.labs.risk import NOISE, TEST, TRAIN, ComplexityIndex
from tui.labs.smooth.display import (
    MAX_VERTICES_PLOTTED,
    complexity_axis,
    complexity_text,
    filter_formula,
    hop_counts,
    is_path,
    setting,
)
from tui.labs.smooth.run import ValuesResult

_MAX_NAME_LENGTH = 24
_SAME_ERROR = 1e-9  # errors this close, relative to their size, differ only by rounding
_NOTHING_TO_LEAVE_OUT = "No component has two values, so none can be left out and predicted."


def draw_graph(result: ValuesResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the measured and the smoothed values on the graph, or as curves if the graph is too large."""
    data = result.data
    if not is_drawable(data.loaded.graph):
        sentence = f"{why_not_drawn(data.loaded.graph)} These are its values."
        return replace(draw_fit(result, index, context), sentence=sentence)
    layer = _scaled_layer(result, context)
    after = "smoothed and predicted" if len(data.coverage.predicted) else "smoothed"
    charts = [
        Chart(shortened(data.name, _MAX_NAME_LENGTH), [replace(layer, values=data.fits.values)], square=True),
        Chart(after, [replace(layer, values=data.fits.smoothed(index, context))], square=True),
    ]
    explanation = Explanation(
        what="Your values, and the same after smoothing. Neighbours are assumed alike, so each value is "
        "pulled towards those around it. A vertex with no value is predicted from its neighbours. The colour "
        "changes at the middle of the values' range.",
        formula=_formula(result, index),
        suggestion="Press , to smooth more and . to smooth less. The validation view shows which amount "
        "predicts best.",
    )
    return Picture(charts, _cursor_sentence(result, index), _readout(result, index, context), explanation)


def smoothed_chart(result: ValuesResult, index: ComplexityIndex, context: Context) -> Chart:
    """Draw the smoothed values: on the graph, or as a curve if the graph is a path or too large to draw."""
    data = result.data
    if not is_drawable(data.loaded.graph) or is_path(data.loaded, context):
        return _fit_chart(result, index, context)
    layer = replace(_scaled_layer(result, context), values=data.fits.smoothed(index, context))
    return Chart(f"Smoothed with {setting(result.params, data.complexities[index])}", [layer], square=True)


def _scaled_layer(result: ValuesResult, context: Context) -> Network:
    """Return the graph's drawing, with a colour scale that spans the measured values."""
    low = float(np.nanmin(result.data.fits.values))
    high = float(np.nanmax(result.data.fits.values))
    layer = network_layer(result.data.loaded, result.params, context)
    return replace(layer, centre=(low + high) / 2, scale=(high - low) / 2 or abs(high) or 1.0)


def draw_validation(result: ValuesResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the validation and training errors against complexity, beside that of guessing the mean."""
    data = result.data
    validation = data.validation
    if np.isnan(validation.baseline):
        return Picture([], _NOTHING_TO_LEAVE_OUT)
    x = data.complexities
    errors = validation.cv
    layers: list[Layer] = [
        Line("guess the mean", x, np.full(len(x), validation.baseline), colour="plain", style="dashed"),
        Line("train", x, validation.train, colour=TRAIN),
        Line(data.method, x, errors, colour="green", style="bold"),
    ]
    if len(x) > 1:
        layers.append(Points("min", x[[data.best]], errors[[data.best]], colour="green", glyph="mark"))
    top = 2 * max(validation.baseline, errors[data.best])  # truncate's error soars as k nears n
    chart = Chart(
        f"{shortened(data.name, _MAX_NAME_LENGTH)}: {result.params.filter} filter",
        layers,
        x=complexity_axis(result.params, x),
        y=Axis("RMSE", low=0, high=top if np.nanmax(errors) > top > 0 else None),
        cursor=x[index],
    )
    if validation.held_out:
        hides = f"CV hides 1 value in {FOLDS} at a time, and predicts those"
        formula = f"CV RMSE is over {validation.held_out:,} hidden values; ± is its standard error"
    else:
        hides = "LOO hides each value in turn, and predicts it"
        formula = "LOO error at vertex i = (y_i − ŷ_i)/(1 − H_ii), where ŷ = Hy on the vertices with a value"
    explanation = Explanation(
        what=f"The root mean squared error (RMSE), in the values' own units. {hides} "
        "from the others; its minimum chooses the amount of smoothing. train compares the "
        "smoothed values with those that they were made from, so it rewards smoothing less. The level line "
        "ignores the graph, and guesses the mean of the other values.",
        formula=f"{_formula(result, index)}\n{formula}",
        suggestion="Compare the minimum with the level line: the gap is what the edges say about the values.",
    )
    return Picture([chart], _best_sentence(result), _readout(result, index, context), explanation)


def _fit_chart(result: ValuesResult, index: ComplexityIndex, context: Context) -> Chart:
    """Draw the measured, smoothed and predicted values: along a path, or else in ascending order."""
    data = result.data
    smoothed = data.fits.smoothed(index, context)
    along_path = is_path(data.loaded, context)
    order = np.argsort(hop_counts(data.loaded, context) if along_path else smoothed, kind="stable")
    order = order[~np.isnan(smoothed[order])]
    # Thinning by the measured values keeps every outlier among them.
    ranks = thinned(len(order), MAX_VERTICES_PLOTTED, heights=data.fits.values[order])
    order, x = order[ranks], ranks + 1
    measured = data.fits.values[order]
    has_value = ~np.isnan(measured)
    layers: list[Layer] = [
        Points("measured", x[has_value], measured[has_value], colour=NOISE),
        Line("smoothed", x, smoothed[order], colour=TEST),
    ]
    if not has_value.all():
        layers.append(Points("predicted", x[~has_value], smoothed[order][~has_value], colour=TRAIN))
    return Chart(
        f"The fit with {setting(result.params, data.complexities[index])}",
        layers,
        x=Axis("vertices, along the path" if along_path else "vertices, by smoothed value", integer=True),
        y=Axis(shortened(data.name, _MAX_NAME_LENGTH)),
    )


def draw_fit(result: ValuesResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw each vertex's value before and after smoothing."""
    chart = _fit_chart(result, index, context)
    explanation = Explanation(
        what="Each vertex's value, before and after smoothing. A measured value far from the curve differs "
        "from its neighbours. On a path the vertices keep their order; otherwise they are sorted by the "
        "smoothed value, so that the curve must rise.",
        formula=_formula(result, index),
        suggestion="Press . until the curve meets the measured values, and , until it is level.",
    )
    return Picture([chart], _cursor_sentence(result, index), _readout(result, index, context), explanation)


def _cursor_sentence(result: ValuesResult, index: ComplexityIndex) -> str:
    """Return a sentence on the predicted vertices, and on the validation error at the cursor."""
    data = result.data
    validation = data.validation
    error = validation.cv[index]
    predicted = len(data.coverage.predicted)
    start = f"Predicted {counted(predicted, 'vertex', 'vertices')} with no value. " if predicted else ""
    if np.isnan(validation.baseline):
        return start + _NOTHING_TO_LEAVE_OUT
    at = f"At {setting(result.params, data.complexities[index])}"
    if np.isnan(error):
        return f"{at}, some value cannot be predicted from the others, so there is no leave-one-out error."
    return (
        f"{start}{at}, a left-out value is predicted with RMSE {with_error(error, validation.cv_se[index])}; "
        f"guessing the mean gives {number(validation.baseline)}."
    )


def _best_sentence(result: ValuesResult) -> str:
    """Return a sentence on where the validation error is lowest, and whether that beats guessing the mean."""
    data = result.data
    errors = data.validation.cv
    baseline = data.validation.baseline
    least = errors[data.best]
    at = setting(result.params, data.complexities[data.best])
    method = "cross-validated" if data.validation.held_out else "leave-one-out"
    rmse = with_error(least, data.validation.cv_se[data.best])
    if len(errors) == 1:
        start = f"At {at}, {method} RMSE is {rmse}."
    elif data.validation.is_flat:
        start = f"{method.capitalize()} RMSE is {rmse} wherever it is known."
    else:
        start = f"{method.capitalize()} RMSE is lowest at {at} ({rmse})."
    if least >= baseline * (1 - _SAME_ERROR):
        return f"{start} That is no better than guessing the mean of the other values ({number(baseline)})."
    gain = 1 - least / baseline
    share = "less than 1%" if gain < 0.01 else f"{gain:.0%}"
    return f"{start} That is {share} below the error of guessing the mean ({number(baseline)})."


def _readout(result: ValuesResult, index: ComplexityIndex, context: Context) -> dict[str, Any]:
    data = result.data
    validation = data.validation
    numbers = {
        f"{data.method} RMSE": (validation.cv[index], validation.cv_se[index]),
        "train RMSE": (validation.train[index], validation.train_se[index]),
        "df": data.fits.df(index, context),
    }
    return {
        result.params.complexity_symbol: complexity_text(result.params, data.complexities[index]),
        **{
            name: with_error(value, error) if error > 0 else value for name, (value, error) in numbers.items()
        },
    }


def _formula(result: ValuesResult, index: ComplexityIndex) -> str:
    """Return the formula for the estimate at the complexity with this index, with its numbers put in."""
    data = result.data
    measured = len(data.coverage.measured)
    complexity = data.complexities[index]
    if measured == data.loaded.graph.n:
        return filter_formula(result.params, measured, complexity)
    return (
        "ŷ minimises Σ (y − ŷ)²/2m + λ ŷᵀLŷ/2, summed over the m vertices with a value\n"
        f"m = {measured:,} and {setting(result.params, complexity)}"
    )
