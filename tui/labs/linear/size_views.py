"""Least squares on all columns, against d and against n, with the formula over the simulation."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np

from engine.learning_curves import Curve, Size, curve_work, learning_curve
from engine.risk.terms import Risk
from engine.theory import heavy_tailed, least_squares_excess
from tui.charts.model import Axis, Chart, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture
from tui.formatting import number
from tui.labs.linear.params import LinearParams
from tui.labs.linear.risk_views import with_error
from tui.labs.linear.study import Linear, samples_needed
from tui.labs.risk import NOISE, TEST, TRAIN, TRUTH

Along = Literal["d", "n"]
_ROUND = [math.ceil(first * 10**power) for power in range(22) for first in (1, 1.5, 2, 3, 5, 7)]
_TAILS = (
    " Near n = d, rare and almost singular X carry much of the mean. Most simulations draw none, so they "
    "fall short of the formula by more than their error bars suggest."
)


def d_track(result: Linear) -> CursorAxis:
    n, d = result.params.n, result.params.d
    top = max(d, min(2 * n, max(5 * d, 10)))
    step = next(step for step in _ROUND if 20 * step >= top)
    values = sorted({1, d, *range(step, top + 1, step), *([n] if n <= top else [])})
    return CursorAxis("d", values, values.index(d))


def n_track(result: Linear) -> CursorAxis:
    """The sizes that are simulated. The formula alone goes on to an n that would be slow to draw."""
    n, d = result.params.n, result.params.d
    low, high = _n_range(result.params)
    high = min(high, max(n, 2 * d, 100_000 // d))
    values = sorted({size for size in (n, d, samples_needed(result.params), *_ROUND) if low <= size <= high})
    return CursorAxis("n", values, values.index(n), log=True)


def _n_range(params: LinearParams) -> tuple[int, int]:
    top = max(params.n, 4 * params.d, 1.2 * samples_needed(params))
    return min(params.n, max(params.d // 4, 1)), next(size for size in _ROUND if size >= top)


def against_d(result: Linear, at: int, context: Context) -> Picture:
    return _simulated(result, "d", [(result.params.n, int(d)) for d in d_track(result).values], at, context)


def against_n(result: Linear, at: int, context: Context) -> Picture:
    return _simulated(result, "n", [(int(n), result.params.d) for n in n_track(result).values], at, context)


def _simulated(result: Linear, along: Along, sizes: list[Size], at: int, context: Context) -> Picture:
    params, limits = result.params, context.limits
    cells = max(4 * sizes[-1][0] * sizes[-1][1], 6 * params.trials * len(sizes))
    if cells > limits.cells or curve_work(sizes, params.trials, params.design == "random") > limits.work:
        return Picture([], f"Simulating every {along} is past the limits at this size. Lower trials, d or n.")

    def offer(estimate: Callable[[], Curve]) -> None:
        context.estimate(lambda: _picture(params, along, sizes, estimate(), at))

    curve = learning_curve(params.problem(), sizes, params.sigma, params.trials, context, offer)
    return _picture(params, along, sizes, curve, at)


def _excess(params: LinearParams, n: int, d: int) -> float:
    norm2 = math.nan if params.decay else params.signal**2
    return least_squares_excess(n, d, params.sigma, random=params.design == "random", norm2=norm2)


def _train(params: LinearParams, n: int, d: int) -> float:
    return params.sigma**2 * max(n - d, 0) / n


def _simulated_excess(params: LinearParams, size: Size, risk: Risk, at: int) -> str:
    """With its standard error, unless that would mislead."""
    mean, error = risk.bias2[at] + risk.variance[at], risk.test_se[at]
    if params.design == "random" and params.sigma > 0 and heavy_tailed(*size):
        return f"{number(mean)}, unsteady near n = d"
    unlucky = abs(mean - _excess(params, *size)) > 3 * error > 1e-9 * mean
    return with_error(mean, error) + ", off by chance: raise trials" * bool(unlucky)


def _picture(params: LinearParams, along: Along, sizes: list[Size], curve: Curve, at: int) -> Picture:
    (n, d), risk, noise = sizes[at], curve.risk, params.sigma**2
    excess = _excess(params, n, d)
    simulated, known = _simulated_excess(params, sizes[at], risk, at), not math.isnan(excess)
    sentence = f"At n = {n}, d = {d}, {_claim(params, n, d, simulated, curve.median[at])}"
    formula = _formula(params, n, d)
    if along == "n":
        needed, bound = samples_needed(params), "σ²d/δ" if params.design == "fixed" else "d + 1 + σ²d/δ"
        more = f" Excess < δ needs n ≥ {needed if needed < 1e6 else number(needed)}."
        sentence += more * (len(sentence + more) <= 150)
        rule = f"n > {bound} and n ≥ d" if params.sigma > 0 else "only n ≥ d, as there is no noise"
        formula += f"\nexcess < δ = {params.delta:g} needs {rule}: n ≥ {needed:,}"
    attempt = {
        ("d", "fixed"): "Move the cursor to d = n, where training error is 0. Then choose random design.",
        ("d", "random"): "Raise signal: the left side stays, and the second descent ends higher.",
        ("n", "fixed"): "Halve δ, or double d: either way, twice as many rows are needed.",
        ("n", "random"): "Move the cursor up to n = d from the left: more data makes the fit worse.",
    }
    return Picture(
        [_chart(params, along, sizes, curve, at)],
        sentence,
        {
            along: d if along == "d" else n,
            "excess": excess,
            "simulated": simulated,
            "test": noise + excess if known else risk.test[at],
            "train": _train(params, n, d),
            "bias²": risk.bias2[at],
        },
        Explanation(
            f"Least squares on all d columns as {along} changes, whichever method is chosen. The truth is "
            "inside the model at every size. Lines are formulas; rings are means over "
            f"{curve.trials:,} simulated training sets. Excess risk is the height of test error above the "
            "noise. From d = n on, many θ fit the labels exactly, and the shortest is taken. ± is one "
            "standard error: about one mean in twenty lies more than two of them from its formula."
            + _TAILS
            * (params.design == "random"),
            formula,
            attempt[along, params.design],
        ),
    )


def _chart(params: LinearParams, along: Along, sizes: list[Size], curve: Curve, at: int) -> Chart:
    risk, noise = curve.risk, params.sigma**2
    x = [d if along == "d" else n for n, d in sizes]
    square = params.n if along == "d" else params.d
    if along == "d":
        axis, spread = Axis("columns d", integer=True), np.linspace(1, x[-1], 200)
    else:
        low, high = _n_range(params)
        axis, spread = Axis("rows n", log=True), np.geomspace(float(low), float(high), 200)
    near = [size for size in range(square - 2, square + 3) if spread[0] <= size <= spread[-1]]
    whole = sorted({*map(round, spread), *x, *near})
    fine = [(params.n, size) if along == "d" else (size, params.d) for size in whole]
    dense, test = np.array(whole, float), np.array([noise + _excess(params, *size) for size in fine])
    unknown = [math.isnan(_excess(params, *size)) for size in sizes]
    layers: list[Layer] = [Rule("σ²", "y", noise, NOISE)]
    if square in x:
        layers.append(Rule("n = d", "x", square, "sky"))
    if along == "n":
        layers.append(Rule("n needed", "x", float(samples_needed(params)), "green"))
    layers += [
        Line("train", dense, [_train(params, *size) for size in fine], TRAIN),
        Line("test", dense, test, TEST, "bold"),
        # Where no formula is known, a dashed line joins the simulated means.
        Line("", x, np.where(unknown, risk.test, np.nan), TEST, "dashed"),
        Points("", x, risk.train, TRUTH, "ring"),
        Points("simulated", x, risk.test, TRUTH, "ring", risk.test_se),
    ]
    # The peak at n = d has no top, so the axis is set by the error on either side of it.
    top = 2 * (2 * noise + params.signal**2)
    clipped = params.design == "random" and top > 0 and np.nanmax([*test, *risk.test]) > top
    errors = Axis("mean squared error", low=0, high=top if clipped else None)
    return Chart(f"Least squares against {along}, {params.design} design", layers, axis, errors, x[at])


def _claim(params: LinearParams, n: int, d: int, simulated: str, median: float) -> str:
    excess = _excess(params, n, d)
    value = number(excess)
    if params.design == "fixed" and d < n:
        return f"excess risk is σ²d/n = {value}, all variance; simulated: {simulated}."
    if params.design == "fixed":
        return f"the fit interpolates: training error 0, test error 2σ² = {number(2 * params.sigma**2)}."
    if math.isinf(excess):
        return (
            f"the mean test error is infinite, as X can be all but singular; the median is {number(median)}."
        )
    if params.sigma == 0 and d <= n:
        return "θ* is recovered exactly, as there is no noise."
    if d < n:
        return f"excess risk is σ²d/(n − d − 1) = {value}, all variance; simulated: {simulated}."
    if math.isnan(excess):
        return f"the fit interpolates, with simulated excess {simulated}; the formula needs decay 0."
    return f"the fit interpolates, with excess risk {value}; simulated: {simulated}."


def _formula(params: LinearParams, n: int, d: int) -> str:
    excess, noise = _excess(params, n, d), number(params.sigma**2)
    if params.design == "fixed":
        line = f"excess = σ² min(d, n)/n = {noise}·{min(n, d)}/{n} = {number(excess)}"
    elif d < n - 1:
        line = f"excess = σ²d/(n − d − 1) = {noise}·{d}/{n - d - 1} = {number(excess)}"
    elif d > n + 1:
        value = ", but only for decay 0" if params.decay else f" = {number(excess)}"
        line = f"excess = ‖θ*‖²(1 − n/d) + σ²n/(d − n − 1){value}"
    else:
        line = "for n − 1 ≤ d ≤ n + 1 the mean excess is infinite, unless σ = 0"
    return f"{line}\ntrain = σ² max(1 − d/n, 0) = {number(_train(params, n, d))}"
