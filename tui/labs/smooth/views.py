"""The smooth lab's views."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.phrases import counted
from graphs.components import hops
from tui.charts.model import Axis, Chart, Layer, Line, Points
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, penalty
from tui.labs.graph.drawing import network, too_large
from tui.labs.grid import penalty_axis
from tui.labs.risk import NOISE, TEST, TRAIN, TRUTH, risk_chart, risk_readout, risk_sentence, risk_sum
from tui.labs.smooth.study import Smoothed, gains_at, smoothed


def on_graph(result: Smoothed, at: int, context: Context) -> Picture:
    study, p = result.data, result.params
    if reason := too_large(study.subject.graph):
        return replace(fit(result, at, context), sentence=f"{reason} These are its signals.")
    estimate = smoothed(p, study, at)
    # Every truth lies from −1 to 1, and one scale for all three lets them be compared.
    plain = replace(network(study.subject, p, context), labelled=False, scale=1.0)
    signals = {"truth": study.truth, "noisy": study.noisy, "smoothed": estimate}
    charts = [Chart(title, [replace(plain, values=values)], square=True) for title, values in signals.items()]
    explanation = Explanation(
        "A number on each vertex: the truth, the truth plus noise, and the estimate made from that. This is "
        "regression with vertices for inputs. Neighbours are assumed alike, so the filter keeps the slowly "
        "changing eigenvectors of the Laplacian, which hold a smooth truth, and damps the rest. The squared "
        "error is the mean of (signal − truth)², and so leaves out the fresh noise that test error adds.",
        _filter_formula(result, at),
        "Press , to smooth more until the shape washes out (bias), and . until the speckle returns "
        "(variance).",
    )
    return Picture(charts, _this_draw(result, at, estimate), _readout(result, at), explanation)


def risk(result: Smoothed, at: int, context: Context) -> Picture:
    study, p = result.data, result.params
    x = study.complexities
    if p.filter == "truncate":
        axis = Axis("eigenvectors kept, k", log=study.found.graph.n > 100, integer=study.found.graph.n <= 100)
        variance = (
            f"variance = σ²k/n = {number(p.sigma**2)}·{x[at]}/{study.found.graph.n}, as for least squares"
        )
    else:
        axis, variance = penalty_axis(x.astype(float)), "variance = σ² Σ g²/n"
    chart = risk_chart(f"{p.filter.capitalize()} filter on {study.subject.name}", axis, x, study.risk, at)
    explanation = Explanation(
        "Exact expected errors, when the noise is drawn again on the same vertices. The formulas are those "
        "of ridge regression, with the Laplacian's eigenvectors u for the data's singular vectors, and a "
        "gain g for each. What the filter takes from the truth f is bias; what it keeps of the noise is "
        "variance.",
        f"bias² = Σ (1 − g)² ⟨u, f⟩²/n\n{variance}\n{risk_sum(study.risk, at)}",
        "Raise σ, and the minimum moves left. Then choose the rough signal, for which neighbours are not "
        "alike.",
    )
    settings = [_setting(result, index) for index in range(len(x))]
    return Picture([chart], risk_sentence(study.risk, settings), _readout(result, at), explanation)


def fit(result: Smoothed, at: int, context: Context) -> Picture:
    study = result.data
    graph, estimate = study.subject.graph, smoothed(result.params, study, at)
    distance = context.cached(("hops", study.subject.key), lambda: hops(graph))
    x, order = np.arange(1, graph.n + 1), np.argsort(distance, kind="stable")
    # Only along a path are vertices that stand side by side here also neighbours.
    chain = distance.max() == graph.n - 1
    layers: list[Layer] = [
        Points("noisy", x, study.noisy[order], NOISE),
        Line("truth", x, study.truth[order], TRUTH),
        (Line if chain else Points)("smoothed", x, estimate[order], TEST),
    ]
    axes = Axis("vertices, by hops from the first", integer=True), Axis("signal")
    explanation = Explanation(
        "The three signals, with the vertices sorted by their hops from the first vertex. On a path this is "
        "the familiar picture of a curve fitted to noisy points.",
        _filter_formula(result, at),
        "Choose path with n = 100 and the step signal. Compare how ridge and truncate treat the jump.",
    )
    chart = Chart(f"The fit with {_setting(result, at)}", layers, *axes)
    return Picture([chart], _this_draw(result, at, estimate), _readout(result, at), explanation)


def gains(result: Smoothed, at: int, context: Context) -> Picture:
    study, p = result.data, result.params
    n, counts = study.found.graph.n, study.found.multiplicities
    kept, x = gains_at(p, study, at), np.arange(1, n + 1)
    # Within a repeated eigenvalue only the total is fixed, so its eigenvectors share it equally.
    energy = np.repeat(
        np.add.reduceat((study.truth @ study.basis) ** 2, np.cumsum(counts) - counts) / counts, counts
    )
    above = energy > max(p.sigma**2, 1e-20)
    ideal = energy / (energy + p.sigma**2) if p.sigma > 1e-9 else above.astype(float)
    layers: list[Layer] = [
        Points("ideal, if the truth were known", x, ideal, TRAIN),
        Line("filter", x, kept, TEST, "bold"),
    ]
    axes = Axis("eigenvector, smoothest first", log=n > 30, integer=n <= 30), Axis("gain", low=0, high=1)
    explanation = Explanation(
        "The gain is the share of each eigenvector that the filter keeps. Noise puts σ² into every "
        "eigenvector alike, while a smooth truth lies in the first few. The dots are the gains that would "
        "be best if the truth were known: above ½ where the truth outweighs the noise.",
        f"{_filter_formula(result, at)}\nideal g = ⟨u, f⟩²/(⟨u, f⟩² + σ²)",
        "Move the cursor until the curve follows the dots, and compare with the minimum in the risk view.",
    )
    sentence = (
        f"The truth outweighs the noise in {above.sum():,} of {counted(n, 'eigenvector')}; "
        f"the filter's gains sum to {number(study.risk.df[at])}, its degrees of freedom."
    )
    chart = Chart(f"Gains with {_setting(result, at)}", layers, *axes)
    return Picture([chart], sentence, _readout(result, at), explanation)


def _setting(result: Smoothed, at: int) -> str:
    complexity = result.data.complexities[at]
    return f"k = {complexity}" if result.params.filter == "truncate" else f"λ = {penalty(complexity)}"


def _readout(result: Smoothed, at: int) -> dict[str, Any]:
    name, value = _setting(result, at).split(" = ")
    return {name: value, **risk_readout(result.data.risk, at)}


def _this_draw(result: Smoothed, at: int, estimate: Floats) -> str:
    study = result.data
    raw, left = (round(float(np.mean((signal - study.truth) ** 2)), 20) for signal in (study.noisy, estimate))
    noise, variance, bias2 = (
        number(round(float(part[at]), 20))
        for part in (study.risk.noise, study.risk.variance, study.risk.bias2)
    )
    return (
        f"Smoothing takes this draw's squared error from {number(raw)} to {number(left)}. "
        f"On average it trades noise {noise} for variance {variance} plus bias² {bias2}."
    )


def _filter_formula(result: Smoothed, at: int) -> str:
    name, complexity = result.params.filter, result.data.complexities[at]
    start = "ŷ = Σ g ⟨u, y⟩ u, over the eigenvectors u with eigenvalues μ\n"
    if name == "truncate":
        return (
            f"{start}g = 1 for the lowest {complexity} and 0 for the rest: least squares on those "
            "eigenvectors"
        )
    strength = number(result.data.found.graph.n * complexity)
    if name == "heat":
        return f"{start}g = exp(−nλμ) = exp(−{strength} μ): y spreads along the edges like heat, for time nλ"
    return f"{start}g = 1/(1 + nλμ) = 1/(1 + {strength} μ), which minimises ‖y − ŷ‖²/2n + λ ŷᵀLŷ/2"
