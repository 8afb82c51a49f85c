"""Draw the errors of least squares against the number of columns d, and against the number of rows n."""

import math
from typing import Literal

import numpy as np

from engine.errors import Message
from engine.risk.bias_variance import MIN_TRIALS_TO_COMPARE
from engine.risk.linear.learning_curves import Size, SizeRisk, excess_by_formula, is_affordable, size_risk
from engine.risk.linear.simulation import SMALLER_PROBLEM
from engine.risk.linear.theory import least_squares_train, rows_for_target
from tui.charts.model import Axis, Chart, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import CursorAxis, Explanation, Picture
from tui.formatting import number
from tui.labs.linear.run import LinearResult
from tui.labs.risk import NOISE, TEST, TRAIN, TRUTH, simulated_mean

SizeIndex = int  # a position among the simulated sizes (n, d)

Varied = Literal["d", "n"]

_ROUND_SIZES = [math.ceil(first * 10**power) for power in range(22) for first in (1, 1.5, 2, 3, 5, 7)]
_SUGGESTIONS = {
    ("d", "fixed"): "Move the cursor to d = n, where training error is 0. Then choose random design.",
    ("d", "random"): "Raise signal: the left side stays, and the second descent ends higher.",
    ("n", "fixed"): "Halve δ, or double d: either way, twice as many rows are needed.",
    ("n", "random"): "Move the cursor up to n = d from the left: more data makes the fit worse.",
}


def d_cursor(result: LinearResult) -> CursorAxis:
    """Return the cursor axis over the values of d that are simulated, which number about twenty."""
    n, d = result.params.n, result.params.d
    top = max(d, min(2 * n, max(5 * d, 10)))
    step = next(step for step in _ROUND_SIZES if 20 * step >= top)
    values = sorted({value for value in (1, d, n, *range(step, top + 1, step)) if value <= top})
    return CursorAxis("d", values, default_index=values.index(d))


def n_cursor(result: LinearResult) -> CursorAxis:
    """Return the cursor axis over the values of n that are simulated."""
    n, d = result.params.n, result.params.d
    low, high = _n_range(result)
    high = min(high, max(n, 2 * d, 100_000 // d))  # A larger n is too slow to simulate.
    values = sorted(
        {value for value in (n, d, result.data.samples_needed, *_ROUND_SIZES) if low <= value <= high}
    )
    return CursorAxis("n", values, default_index=values.index(n), log=True)


def draw_against_d(result: LinearResult, index: SizeIndex, context: Context) -> Picture:
    """Draw the training and test error against the number of columns."""
    sizes = [_size(result, "d", int(d)) for d in d_cursor(result).values]
    return _draw_sizes(result, "d", sizes, index, context)


def draw_against_n(result: LinearResult, index: SizeIndex, context: Context) -> Picture:
    """Draw the training and test error against the number of rows."""
    sizes = [_size(result, "n", int(n)) for n in n_cursor(result).values]
    return _draw_sizes(result, "n", sizes, index, context)


def _n_range(result: LinearResult) -> tuple[int, int]:
    """Return the lowest and the highest n on the chart's axis."""
    n, d = result.params.n, result.params.d
    top = max(n, 4 * d, 1.2 * result.data.samples_needed)
    return min(n, max(d // 4, 1)), next(size for size in _ROUND_SIZES if size >= top)


def _size(result: LinearResult, varied: Varied, value: int) -> Size:
    """Return (n, d), with the `varied` one set to `value` and the other taken from the parameters."""
    return (result.params.n, value) if varied == "d" else (value, result.params.d)


def _excess(result: LinearResult, size: Size) -> float:
    """Return least squares' exact expected excess risk at (n, d): maybe infinite, and NaN if unknown."""
    return excess_by_formula(result.data.problem, result.params.sigma, size)


def _draw_sizes(
    result: LinearResult, varied: Varied, sizes: list[Size], index: SizeIndex, context: Context
) -> Picture:
    """Simulate least squares at each (n, d) in `sizes`, and draw its errors against the `varied` size."""
    params = result.params
    problem = result.data.problem
    if not is_affordable(sizes, params.trials, random=problem.design.random, limits=context.limits):
        return Picture(
            [], Message(f"Simulating every {varied} is past the limits at this size. ", SMALLER_PROBLEM)
        )

    def as_picture(risk: SizeRisk) -> Picture:
        return _picture(result, varied, risk, index)

    monitor = context.subtask(convert=as_picture)
    return as_picture(size_risk(problem, sizes, sigma=params.sigma, trials=params.trials, monitor=monitor))


def _picture(result: LinearResult, varied: Varied, risk: SizeRisk, index: SizeIndex) -> Picture:
    params = result.params
    n, d = risk.sizes[index]
    excess = _excess(result, (n, d))
    sentence = f"At n = {n}, d = {d}, {_size_clause(result, risk, index)}"
    formulas = _formulas(result, n, d)
    if varied == "n":
        sentence += f" {_target_sentence(result)}"
        bound = "σ²d/δ" if params.design == "fixed" else "d + 1 + σ²d/δ"
        rule = f"when n > {bound}" if params.sigma > 0 else "always, as there is no noise"
        formulas.append(
            f"for n ≥ d, excess < δ = {params.delta:g} {rule}: n ≥ {result.data.samples_needed:,}"
        )
    readout: dict[str, object] = {
        varied: d if varied == "d" else n,
        "test": risk.test[index] if math.isnan(excess) else params.sigma**2 + excess,
        "train": least_squares_train(n, d, params.sigma),
        "excess": excess,
        "simulated excess": _simulated_excess(result, risk, index),
        "simulated test": simulated_mean(
            risk.test[index], risk.test_se[index], is_unsteady=risk.unsteady[index]
        ),
    }
    if risk.unsteady[index]:
        readout["median test"] = risk.median[index]
    readout["bias²"] = risk.bias2[index]
    readout["simulated"] = readout["simulated excess"]  # Stored lessons use this name.
    what = (
        f"Least squares on all d columns as {varied} changes, whichever method is chosen. The truth is "
        "inside the model at every size. Lines are formulas; rings are mean test errors over "
        f"{risk.trials:,} simulated training sets. Excess risk is the height of test error above the "
        "noise. From d = n on, many θ fit the labels exactly, and the shortest is taken. ± is one "
        "standard error: about one mean in twenty lies more than two of them from its formula."
    )
    if params.design == "random":
        what += (
            " Near n = d, rare and almost singular X carry much of the mean. Most simulations draw none, so "
            "they fall short of the formula by more than their error bars suggest."
        )
    explanation = Explanation(what, "\n".join(formulas), _SUGGESTIONS[varied, params.design])
    chart = _chart(result, varied, risk, index)
    return Picture([chart], sentence, readout, explanation, on_request=("simulated test", "simulated"))


def _chart(result: LinearResult, varied: Varied, risk: SizeRisk, index: SizeIndex) -> Chart:
    params = result.params
    noise = params.sigma**2
    if varied == "d":
        x = [d for _, d in risk.sizes]
        square = params.n  # where n = d
        axis = Axis("columns d", integer=True)
        span = np.linspace(1, x[-1], 200)
    else:
        x = [n for n, _ in risk.sizes]
        square = params.d
        axis = Axis("rows n", log=True)
        low, high = _n_range(result)
        span = np.geomspace(float(low), float(high), 200)

    # The formulas are drawn at many more sizes than are simulated, and at all those around the peak.
    around_peak = [value for value in range(square - 2, square + 3) if span[0] <= value <= span[-1]]
    fine_values = sorted({*map(round, span), *x, *around_peak})
    fine_sizes = [_size(result, varied, value) for value in fine_values]
    fine_x = np.array(fine_values, float)
    train = [least_squares_train(n, d, params.sigma) for n, d in fine_sizes]
    test = np.array([noise + _excess(result, size) for size in fine_sizes])

    errors = np.where(risk.unsteady, np.nan, risk.test_se)

    layers: list[Layer] = [Rule("σ²", "y", noise, colour=NOISE)]
    if square in x:
        layers.append(Rule("n = d", "x", square, colour="sky"))
    if varied == "n" and (rows := _rows_for_target(result)) > 1:
        layers.append(Rule("excess < δ", "x", float(rows), colour="green"))
    layers += [
        Line("train", fine_x, train, colour=TRAIN),
        Line("test", fine_x, test, colour=TEST, style="bold"),
        Points("simulated test", x, risk.test, colour=TRUTH, glyph="ring", error=errors),
    ]
    # The peak at n = d has no top, so the axis is set by the error on either side of it.
    top = 2 * (2 * noise + params.signal**2)
    is_clipped = params.design == "random" and top > 0 and np.nanmax([*test, *risk.test]) > top
    y = Axis("mean squared error", low=0, high=top if is_clipped else None)
    return Chart(
        f"Least squares against {varied}, {params.design} design", layers, x=axis, y=y, cursor=x[index]
    )


def _rows_for_target(result: LinearResult) -> int:
    return rows_for_target(result.data.problem, result.params.sigma, result.params.delta)


def _target_sentence(result: LinearResult) -> str:
    """Return a sentence on how many rows bring the excess risk below the target δ."""
    rows = _rows_for_target(result)
    if rows == 1:
        return "Every n has excess < δ."
    if rows >= 1e6:
        return f"Excess < δ from n ≈ {number(rows)} on."
    return f"Excess < δ from n = {rows} on."


def _simulated_excess(result: LinearResult, risk: SizeRisk, index: SizeIndex) -> str:
    """Format the simulated excess risk at the size with this index, and say if it is far from the formula."""
    text = simulated_mean(risk.excess[index], risk.test_se[index], is_unsteady=risk.unsteady[index])
    has_error_bar = not risk.unsteady[index] and risk.trials >= MIN_TRIALS_TO_COMPARE
    if has_error_bar and risk.strays_from(_excess(result, risk.sizes[index]), index):
        return f"{text}, off by chance"
    return text


def _size_clause(result: LinearResult, risk: SizeRisk, index: SizeIndex) -> str:
    """Return the clause after "At n = …, d = …,", which gives the excess risk at `risk.sizes[index]`."""
    params = result.params
    n, d = risk.sizes[index]
    excess = _excess(result, (n, d))
    simulated = _simulated_excess(result, risk, index)
    if params.design == "fixed" and d < n:
        return f"excess is σ²d/n = {number(excess)}, all variance; simulated excess {simulated}."
    if params.design == "fixed":
        return f"the fit interpolates: training error 0, test error 2σ² = {number(2 * params.sigma**2)}."
    if math.isinf(excess):
        median = number(risk.median[index])
        return f"the mean test error is infinite, as X can be all but singular; the median is {median}."
    if params.sigma**2 == 0 and d <= n:
        return "θ* is recovered exactly, as there is no noise."
    if d < n:
        return f"excess is σ²d/(n − d − 1) = {number(excess)}, all variance; simulated excess {simulated}."
    if math.isnan(excess):
        return f"the fit interpolates, with simulated excess {simulated} and no formula."
    return f"the fit interpolates, with excess {number(excess)}; simulated excess {simulated}."


def _formulas(result: LinearResult, n: int, d: int) -> list[str]:
    """Return the formulas for the excess risk and the training error at this n and d, with their numbers."""
    params = result.params
    excess = number(_excess(result, (n, d)))
    noise = number(params.sigma**2)
    if params.design == "fixed":
        line = f"excess = σ² min(d, n)/n = {noise}·{min(n, d)}/{n} = {excess}"
    elif d < n - 1:
        line = f"excess = σ²d/(n − d − 1) = {noise}·{d}/{n - d - 1} = {excess}"
    elif d > n + 1:
        value = (
            f" = {excess}"
            if result.data.problem.design.is_isotropic
            else ", but only without decay or correlation"
        )
        line = f"excess = ‖θ*‖²(1 − n/d) + σ²n/(d − n − 1){value}"
    else:
        line = "for n − 1 ≤ d ≤ n + 1 the mean excess is infinite, unless σ = 0"
    return [line, f"train = σ² max(1 − d/n, 0) = {number(least_squares_train(n, d, params.sigma))}"]
