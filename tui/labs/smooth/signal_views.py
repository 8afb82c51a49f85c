"""Draw the smooth lab's views of a simulated signal."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.phrases import counted
from graphs.smoothing.choice import affordable_eigenvectors
from graphs.smoothing.filters import gains, ideal_gains
from graphs.smoothing.signals import share_kept, squared_error
from tui.charts.geometry import thinned
from tui.charts.model import Axis, Chart, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, with_error
from tui.labs.graph.drawing import is_drawable, network_layer, why_not_drawn
from tui.labs.risk import (
    NOISE,
    TEST,
    TRAIN,
    TRUTH,
    VARIANCE,
    ComplexityIndex,
    risk_chart,
    risk_formula,
    risk_readout,
    risk_sentence,
)
from tui.labs.smooth.display import (
    MAX_VERTICES_PLOTTED,
    complexity_axis,
    complexity_text,
    filter_formula,
    hop_counts,
    is_path,
    setting,
)
from tui.labs.smooth.run import SignalData, SignalResult

_ROUNDING_ERROR = 1e-20  # a squared error up to this is 0 but for rounding


def draw_graph(result: SignalResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the true, noisy and smoothed signals on the graph, or as curves if the graph is too large."""
    data = result.data
    if not is_drawable(data.loaded.graph):
        sentence = f"{why_not_drawn(data.loaded.graph)} These are its signals."
        return replace(draw_fit(result, index, context), sentence=sentence)
    smoothed = data.fits.smoothed(index, context)
    # Every truth lies from −1 to 1, and one scale for all three lets them be compared.
    layer = replace(network_layer(data.loaded, result.params, context), labelled=False, scale=1.0)
    signals = {"truth": data.truth, "noisy": data.noisy, "smoothed": smoothed}
    charts = [Chart(title, [replace(layer, values=values)], square=True) for title, values in signals.items()]
    explanation = Explanation(
        what="A number on each vertex: the truth, the truth plus noise, and the estimate made from that. "
        "This is regression with vertices for inputs. Neighbours are assumed alike, so the filter keeps the "
        "slowly changing eigenvectors of the Laplacian, which hold a smooth truth, and damps the rest. The "
        "squared error is the mean of (signal − truth)², and so leaves out the fresh noise that test error "
        "adds.",
        formula=_filter_formula(result, index),
        suggestion="Press , to smooth more until the shape washes out (bias), and . until the speckle "
        "returns (variance).",
    )
    return _signals_picture(charts, result, index, smoothed, explanation)


def smoothed_chart(result: SignalResult, index: ComplexityIndex, context: Context) -> Chart:
    """Draw the smoothed signal: on the graph, or as a curve if the graph is a path or too large to draw."""
    data = result.data
    smoothed = data.fits.smoothed(index, context)
    if not is_drawable(data.loaded.graph) or is_path(data.loaded, context):
        return _fit_chart(result, index, smoothed, context)
    layer = replace(
        network_layer(data.loaded, result.params, context), labelled=False, scale=1.0, values=smoothed
    )
    return Chart(f"Smoothed with {_setting(result, index)}", [layer], square=True)


def draw_risk(result: SignalResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw bias², variance and the errors against complexity."""
    data = result.data
    params = result.params
    n = data.loaded.graph.n
    if params.has_penalty:
        variance = "variance = σ² Σ g²/n"
    else:
        k = data.complexities[index]
        variance = f"variance = σ²k/n = {number(params.sigma**2)}·{k}/{n}, as for least squares"
    title = f"{params.filter.capitalize()} filter on {data.loaded.name}"
    axis = complexity_axis(params, data.complexities)
    chart = risk_chart(title, axis, data.complexities, data.risk, index)
    errors = "Expected errors" if data.probes else "Exact expected errors"
    explanation = Explanation(
        what=f"{errors}, when the noise is drawn again on the same vertices. The formulas are "
        "those of ridge regression, with the Laplacian's eigenvectors u for the data's singular vectors, and "
        "a gain g for each. What the filter takes from the truth f is bias; what it keeps of the noise is "
        "variance.",
        formula=f"bias² = Σ (1 − g)² ⟨u, f⟩²/n\n{variance}\n{risk_formula(data.risk, index)}",
        suggestion="Raise σ, and the minimum moves left. Then choose the rough signal, for which neighbours "
        "are not alike.",
    )
    settings = [_setting(result, index) for index in range(len(data.complexities))]
    sentence = risk_sentence(data.risk, settings)
    if len(settings) > 1 and data.risk.test[-1] <= _ROUNDING_ERROR < data.risk.test[-2]:
        sentence = (
            f"With no noise there is nothing to smooth away: test error falls to 0 at {settings[-1]}, the "
            "most complex model tried."
        )
    return Picture([chart], sentence, _readout(result, index), explanation)


def _fit_chart(result: SignalResult, index: ComplexityIndex, smoothed: Floats, context: Context) -> Chart:
    """Draw the true, noisy and `smoothed` signals, sorted by hops from the first vertex."""
    data = result.data
    ranks = thinned(data.loaded.graph.n, MAX_VERTICES_PLOTTED)
    order = np.argsort(hop_counts(data.loaded, context), kind="stable")[ranks]
    x = ranks + 1
    # The smoothed values are joined only on a path, where consecutive vertices are neighbours.
    layers: list[Layer] = [
        Points("noisy", x, data.noisy[order], colour=NOISE),
        Line("truth", x, data.truth[order], colour=TRUTH),
        Line("smoothed", x, smoothed[order], colour=TEST, style="bold")
        if is_path(data.loaded, context)
        else Points("smoothed", x, smoothed[order], colour=TEST),
    ]
    return Chart(
        f"The fit with {_setting(result, index)}",
        layers,
        x=Axis("vertices, by hops from the first", integer=True),
        y=Axis("signal"),
    )


def draw_fit(result: SignalResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the true, noisy and smoothed signals vertex by vertex, with their squared errors."""
    smoothed = result.data.fits.smoothed(index, context)
    chart = _fit_chart(result, index, smoothed, context)
    explanation = Explanation(
        what="The three signals, with the vertices sorted by their hops from the first vertex. On a path "
        "this is the familiar picture of a curve fitted to noisy points.",
        formula=_filter_formula(result, index),
        suggestion="Choose path with n = 100 and the step signal. Compare how ridge and truncate treat the "
        "jump.",
    )
    return _signals_picture([chart], result, index, smoothed, explanation)


def draw_gains(result: SignalResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the sizes of the truth and the noise in each eigenvector, beside the filter's gain for it."""
    data = result.data
    if data.is_first_estimate:
        return Picture([], "This view needs the eigenvectors, which are still being found.")
    params = result.params
    sigma = params.sigma
    graph = data.loaded.graph
    count = None if params.has_penalty else params.count
    monitor = data.loaded.monitor(context)
    lowest = affordable_eigenvectors(graph, count, params.normalized, context.limits, monitor)
    n = len(lowest.eigenvalues)
    key = ("signal powers", params.signal, params.normalized, count)
    powers = monitor.cached(key, lambda: lowest.powers(data.truth))
    sizes = np.sqrt(powers)
    x = np.arange(1, n + 1)
    complexity = data.complexities[index]
    if params.has_penalty:
        kept = gains(params.filter, lowest.eigenvalues, graph.n * complexity)
    else:
        kept = (x <= complexity).astype(float)
    x_axis = Axis("smooth → rough", log=n > 30, integer=n <= 30)
    above_noise = sizes > sigma * (1 + 1e-9)
    size_layers: list[Layer] = [
        Line("truth", x, sizes, colour=TRUTH),
        Points("", x[above_noise], sizes[above_noise], colour=TRUTH),
        Rule("noise σ", "y", sigma, colour=VARIANCE),
    ]
    gain_layers: list[Layer] = [
        Line("filter", x, kept, colour=TEST, style="bold"),
        Points("ideal", x, ideal_gains(powers, sigma), colour=TRAIN),
    ]
    charts = [
        Chart("Size in each eigenvector", size_layers, x=x_axis, y=Axis("size", low=0)),
        Chart(f"Gains with {_setting(result, index)}", gain_layers, x=x_axis, y=Axis("gain", low=0, high=1)),
    ]
    explanation = Explanation(
        what="The eigenvectors are numbered from the smoothest. Noise has the same typical size σ in each, "
        "while a smooth truth f lies in the first few. The gain is the share of each eigenvector that the "
        "filter keeps. The ideal gains would be best if the truth were known: above ½ where the truth "
        "outweighs the noise.",
        formula=f"{_filter_formula(result, index)}\nsize = |⟨u, f⟩|, and ideal g = ⟨u, f⟩²/(⟨u, f⟩² + σ²)",
        suggestion="Move the cursor until the curve follows the dots, and compare with the minimum in the "
        "risk view.",
    )
    where = f"{above_noise.sum():,} of {counted(n, 'eigenvector')}"
    if not lowest.is_complete:
        where = f"{above_noise.sum():,} of the {n:,} lowest eigenvectors"
    truth_kept = _percent(share_kept(data.fits.smoother.apply(data.truth, complexity, context), data.truth))
    keeps = f"By sums of squares, the filter keeps {truth_kept} of the truth"
    if sigma**2 == 0:
        sentence = f"There is no noise, and the truth lies in {where}. {keeps}."
    else:
        noise_kept = _percent(data.risk.variance[index] / sigma**2)
        sentence = f"The truth outweighs the noise in {where}. {keeps} and {noise_kept} of the noise."
    return Picture(charts, sentence, _readout(result, index), explanation)


def _percent(share: float) -> str:
    return f"{100 * share:.0f}%"


def _complexity_text(result: SignalResult, index: ComplexityIndex) -> str:
    return complexity_text(result.params, result.data.complexities[index])


def _setting(result: SignalResult, index: ComplexityIndex) -> str:
    return setting(result.params, result.data.complexities[index])


def _readout(result: SignalResult, index: ComplexityIndex) -> dict[str, Any]:
    complexity = {result.params.complexity_symbol: _complexity_text(result, index)}
    return complexity | risk_readout(result.data.risk, index) | _estimates(result.data, index)


def _estimates(data: SignalData, index: ComplexityIndex) -> dict[str, str]:
    """Return the read-out of the test error and df with their standard errors, or {} if both are exact."""
    if not data.probes:
        return {}
    risk = data.risk
    return {
        "test": with_error(risk.test[index], risk.test_se[index]),
        "df": with_error(risk.df[index], data.df_se[index]),
    }


def _signals_picture(
    charts: list[Chart],
    result: SignalResult,
    index: ComplexityIndex,
    smoothed: Floats,
    explanation: Explanation,
) -> Picture:
    """Return a picture of `charts`, with the squared errors of the noisy and `smoothed` signals."""
    data = result.data
    risk = data.risk
    before = _error_text(squared_error(data.noisy, data.truth))
    after = _error_text(squared_error(smoothed, data.truth))
    sentence = (
        f"Smoothing takes this draw's squared error from {before} to {after}. "
        f"On average it trades noise {_error_text(risk.noise[index])} "
        f"for variance {_error_text(risk.variance[index])} plus bias² {_error_text(risk.bias2[index])}."
    )
    # One line of read-out leaves the default grid room for its upright edges in a window of 24 rows.
    readout = {
        result.params.complexity_symbol: _complexity_text(result, index),
        "noisy error": before,
        "smoothed error": after,
        "test": risk.test[index],
        "df": risk.df[index],
    } | _estimates(data, index)
    return Picture(charts, sentence, readout, explanation)


def _error_text(error: float) -> str:
    """Format a squared error, as 0 if it is no larger than rounding error."""
    return number(error if error > _ROUNDING_ERROR else 0)


def _filter_formula(result: SignalResult, index: ComplexityIndex) -> str:
    return filter_formula(result.params, result.data.loaded.graph.n, result.data.complexities[index])
