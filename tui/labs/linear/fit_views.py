"""The fit to one training set: its coefficients at each complexity, and the bowl that ridge descends."""

import numpy as np

from engine.arrays import Floats
from engine.phrases import counted
from engine.risk.linear.api import LinearRisk
from engine.risk.linear.example import PathLengths, RidgeMinimum
from tui.charts.model import Axis, Bars, Chart, CurveSet, Layer, Line, Points
from tui.charts.thinning import thinned
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.linear.run import LinearResult
from tui.labs.linear.wording import complexity_axis, setting
from tui.labs.risk import TRUTH

MAX_CURVES = 30
MAX_STEPS = 200
HALF_WIDTH = 2.5  # of the bowl's chart, whose largest contour is 1 high


def paths_view(result: LinearResult, index: int, context: Context) -> Picture:
    """Each coefficient, and the length of θ̂, against complexity."""
    params, risk = result.params, result.data
    path = risk.example.path(risk.method, risk.complexity, context)
    lengths = risk.example.lengths(path, context)
    norm = lengths.norms[index]
    gap = lengths.from_least_squares[index]
    used = np.count_nonzero(path[index])
    chart = _coefficient_bars(risk, path[0]) if len(path) == 1 else _path_chart(risk, path, lengths, index)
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


def _coefficient_bars(risk: LinearRisk, theta: Floats) -> Chart:
    columns = np.arange(1, len(theta) + 1)
    layers: list[Layer] = [
        Bars("θ̂", columns, theta, colour="orange"),
        Points("θ*", columns, risk.problem.theta, colour=TRUTH, glyph="ring"),
    ]
    return Chart(f"Coefficients at {setting(risk, 0)}", layers, x=Axis("column", integer=True))


def _path_chart(risk: LinearRisk, path: Floats, lengths: PathLengths, index: int) -> Chart:
    x = risk.complexity
    length = Line("length ‖θ̂‖", x, lengths.norms, colour="blue", style="bold")
    return Chart(
        "Each coefficient of θ̂, on one training set",
        [length, *_coefficient_curves(x, path, risk.problem.theta)],
        x=complexity_axis(risk),
        cursor=x[index],
    )


def _coefficient_curves(x: Floats, path: Floats, truth: Floats) -> list[Layer]:
    steps = thinned(len(x), MAX_STEPS)
    curves = path[steps].T
    zero, nonzero = curves[truth == 0], curves[truth != 0]
    layers: list[Layer] = []
    if len(zero):
        layers.append(CurveSet("truly 0", x[steps], zero[thinned(len(zero), MAX_CURVES)], colour="grey"))
    for column in thinned(len(nonzero), MAX_CURVES):
        layers.append(Line(f"truly {number(truth[0])}", x[steps], nonzero[column], colour="orange"))
    return layers


def bowl_view(result: LinearResult, index: int, context: Context) -> Picture:
    """The shape of ridge's objective around its solution."""
    risk = result.data
    minimum = risk.example.ridge_minimum(risk.complexity, index, context)
    gradient = number(minimum.gradient_norm, 1)
    if minimum.least_curvature > 0:
        sentence = (
            f"The objective curves upward by at least {number(minimum.least_curvature)} in every direction, "
            f"so it has just one minimiser. The gradient there has length {gradient}."
        )
    else:
        sentence = (
            "With λ = 0 and d > n the valley's floor is level: many θ minimise it, and θ̂ is the shortest."
        )
    return Picture(
        [_bowl_chart(f"The ridge objective at {setting(risk, index)}", minimum, result.params.d)],
        sentence,
        {
            "at": setting(risk, index),
            "Hessian min": minimum.least_curvature,
            "max": minimum.largest_curvature,
            "‖gradient‖": gradient,
        },
        Explanation(
            "Contours of what ridge minimises on one training set, around its solution, in the plane of the "
            "Hessian's flattest and steepest directions. A long valley leaves θ̂ poorly decided along it. λ "
            "adds the same curvature in every direction, which rounds the bowl; the dashed contour is its "
            "shape without a penalty.",
            f"J(θ) = ‖y − Xθ‖²/2n + λ‖θ‖²/2, and J(θ̂) = {number(minimum.objective)}\n"
            f"∇J = −Xᵀ(y − Xθ)/n + λθ, of length {gradient} at θ̂, which is 0 but for rounding\n"
            f"∇²J = XᵀX/n + λI, with eigenvalues from {number(minimum.least_eigenvalue)} + λ to "
            f"{number(minimum.largest_eigenvalue)} + λ",
            "Raise d above n: without a penalty the valley never closes, and with any λ > 0 it does.",
        ),
    )


def _bowl_chart(title: str, minimum: RidgeMinimum, d: int) -> Chart:
    """Contours in the plane of the flattest and steepest directions; for one column, the parabola."""
    solution = Points("θ̂", [0], [0], colour="orange", glyph="mark")
    if d == 1:
        steps = np.linspace(-1, 1, 101)
        parabola = Line("objective", steps, minimum.largest_curvature * steps**2 / 2, colour="blue")
        return Chart(title, [parabola, solution], x=Axis("step from θ̂"), y=Axis("rise", low=0))
    unpenalised = _ellipse(1, minimum.least_eigenvalue / minimum.largest_eigenvalue)
    layers: list[Layer] = [Line("λ = 0", *unpenalised, colour="grey", style="dashed")]
    for radius in (1 / 3, 2 / 3, 1):
        contour = _ellipse(radius, minimum.least_curvature / minimum.largest_curvature)
        layers.append(Line("contours" if radius == 1 else "", *contour, colour="blue"))
    return Chart(
        title,
        [*layers, solution],
        x=Axis("step from θ̂, flattest direction", low=-HALF_WIDTH, high=HALF_WIDTH),
        y=Axis("steepest", low=-1.1, high=1.1),
        square=True,
    )


def _ellipse(radius: float, ratio: float) -> tuple[Floats, Floats]:
    """The curve ratio·x² + y² = radius², in an upper and a lower half, as far as the chart reaches."""
    reach = radius / max(ratio**0.5, radius / (1.5 * HALF_WIDTH))
    x = reach * np.cos(np.linspace(0, np.pi, 81))
    y = np.sqrt(np.maximum(radius**2 - ratio * x**2, 0))
    return np.concatenate([x, [np.nan], x]), np.concatenate([y, [np.nan], -y])
