"""Draw the coefficients fitted to one training set: beside the true ones, and against complexity."""

import numpy as np

from engine.arrays import Floats
from engine.phrases import counted
from engine.risk.linear.api import LinearRisk
from engine.risk.linear.fit_diagnostics import PathLengths, coefficient_spread
from tui.charts.geometry import thinned
from tui.charts.model import Axis, Bars, Chart, CurveSet, Layer, Line, Points
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.linear.display import complexity_axis, setting
from tui.labs.linear.run import LinearResult
from tui.labs.risk import TRUTH, ComplexityIndex

MAX_CURVES = 30
MAX_STEPS = 200
SPREAD_SETS = 20  # the training sets from which the coefficients' spread is estimated


def draw_paths(result: LinearResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw each coefficient, and the length of θ̂, against complexity."""
    params, risk = result.params, result.data
    path = risk.example.path(risk.method, risk.complexity, context)
    lengths = risk.example.lengths(path, context)
    norm = lengths.norms[index]
    gap = lengths.from_least_squares[index]
    used = np.count_nonzero(path[index])
    chart = (
        coefficients_chart(result, 0, context) if len(path) == 1 else _path_chart(risk, path, lengths, index)
    )
    return Picture(
        [chart],
        f"At {setting(risk, index)}, θ̂ uses {used} of {counted(params.d, 'column')} "
        f"and has length {number(norm)}, against {number(lengths.least_squares_norm)} for least squares and "
        f"{number(params.signal)} for θ*.",
        {
            "at": setting(risk, index),
            "used": used,
            "‖θ̂‖": norm,
            "‖X⁺y‖": lengths.least_squares_norm,
            "‖θ̂ − θ*‖": lengths.from_truth[index],
            "‖θ̂ − X⁺y‖": gap,
        },
        Explanation(
            "The fit to one training set. Each thin curve is one coefficient as complexity grows: orange "
            f"where the true one is not 0, grey where it is, at most {MAX_CURVES} of each. The bold curve is "
            "the length of θ̂. X⁺y is least squares on all columns.",
            f"‖θ̂‖ = √(Σ θ̂_j²) = {number(norm)}\n‖θ̂ − X⁺y‖ = {number(gap)}\n"
            f"each non-zero entry of θ* is {number(risk.problem.theta[0])}",
            "Compare ridge with the lasso: ridge shrinks every coefficient, and the lasso holds some at 0.",
        ),
    )


def coefficients_chart(result: LinearResult, index: ComplexityIndex, context: Context) -> Chart:
    """Draw one training set's θ̂ at the cursor beside θ*. The title says how much the noise moves θ̂."""
    risk = result.data
    sets = min(result.params.trials, SPREAD_SETS)
    paths = risk.example.redrawn_paths(risk.method, risk.complexity, sets, context)
    truth = risk.problem.theta
    columns = np.arange(1, len(truth) + 1)
    layers: list[Layer] = [
        Bars("estimate θ̂", columns, paths[0, index], colour="orange", width=0.5),
        Points("truth θ*", columns, truth, colour=TRUTH, glyph="ring"),
    ]
    title = "Coefficients"
    if len(paths) > 1:
        title += f": sd {number(coefficient_spread(paths[:, index]), 2)} from noise"
    # The axis stays still as the cursor moves. It covers the whole path, unless that flattens the best fit.
    limit = 2 * max(truth.max(), abs(paths[0, risk.best]).max()) or np.inf
    low, high = np.clip([min(paths[0].min(), 0), max(paths[0].max(), truth.max())], -limit, limit)
    margin = 0.05 * (high - low) or 1
    y = Axis("coefficient", low=low - margin, high=high + margin)
    return Chart(title, layers, x=Axis("column", integer=True), y=y)


def _path_chart(risk: LinearRisk, path: Floats, lengths: PathLengths, index: ComplexityIndex) -> Chart:
    x = risk.complexity
    length = Line("length ‖θ̂‖", x, lengths.norms, colour="blue", style="bold")
    return Chart(
        "Each coefficient of θ̂, on one training set",
        [length, *_coefficient_curves(x, path, risk.problem.theta)],
        x=complexity_axis(risk),
        cursor=x[index],
    )


def _coefficient_curves(x: Floats, path: Floats, truth: Floats) -> list[Layer]:
    """Return curves against the complexities `x`, for a sample of the coefficients in `path`.

    `path` is (complexities, d). Each curve is coloured by whether its true coefficient in `truth` (d,) is 0.
    """
    steps = thinned(len(x), MAX_STEPS)
    curves = path[steps].T
    zero, nonzero = curves[truth == 0], curves[truth != 0]
    layers: list[Layer] = []
    if len(zero):
        layers.append(CurveSet("truly 0", x[steps], zero[thinned(len(zero), MAX_CURVES)], colour="grey"))
    for column in thinned(len(nonzero), MAX_CURVES):
        layers.append(Line(f"truly {number(truth[0])}", x[steps], nonzero[column], colour="orange"))
    return layers
