"""The fit to one training set: its coefficients at each complexity, and the bowl that ridge descends."""

from dataclasses import replace

import numpy as np

from engine import ridge_gradient, ridge_objective
from engine.arrays import Floats
from engine.methods import RIDGE
from engine.phrases import counted
from tui.charts.model import Axis, Bars, Chart, CurveSet, Layer, Line, Points, Rule
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.linear.example import example_path, example_set
from tui.labs.linear.study import Linear
from tui.labs.risk import TRUTH

MOST_CURVES = 30
MOST_STEPS = 200
_WIDTH = 2.5  # of half the bowl's chart, whose largest contour is 1 high


def paths(result: Linear, at: int, context: Context) -> Picture:
    params, study = result.params, result.data
    x, truth = study.sweep.complexity, study.problem.theta
    path = example_path(study.problem, study.method, x, params.sigma, context)
    plain = example_path(study.problem, RIDGE, np.zeros(1), params.sigma, context)[0]
    norms, full = np.linalg.norm(path, axis=1), float(np.linalg.norm(plain))
    used, gap = int(np.count_nonzero(path[at])), float(np.linalg.norm(path[at] - plain))
    gap = gap if gap > 1e-10 * full else 0
    if len(x) == 1:
        columns = np.arange(1, params.d + 1)
        layers: list[Layer] = [
            Bars("θ̂", columns, path[0], "orange"),
            Points("θ*", columns, truth, TRUTH, "ring"),
        ]
        charts = [Chart(f"Coefficients at {study.setting(0)}", layers, Axis("column", integer=True))]
    else:
        axis = replace(study.axis(), label="λ") if study.method.penalised else study.axis()
        layers = [
            Rule("‖θ*‖", "y", params.signal, TRUTH),
            Rule("ols", "y", full, "blue"),
            Line("‖θ̂‖", x, norms, "orange", "bold"),
        ]
        charts = [
            Chart("Coefficients", _curves(x, path, truth), axis, Axis(), x[at]),
            Chart("Length of θ̂", layers, axis, Axis(low=0), x[at]),
        ]
    return Picture(
        charts,
        f"At {study.setting(at)}, θ̂ uses {used} of {counted(params.d, 'column')} and has length "
        f"{number(norms[at])}, against {number(full)} for least squares and {number(params.signal)} for θ*.",
        {
            "at": study.setting(at),
            "‖θ̂‖": norms[at],
            "‖θ̂ − θ*‖": np.linalg.norm(path[at] - truth),
            "‖θ̂ − X⁺y‖": gap,
        },
        Explanation(
            "The fit to one training set. Each curve is one coefficient as complexity grows: orange where "
            f"the true one is not 0, grey where it is, at most {MOST_CURVES} of each. The length of θ̂ is "
            "shown beside that of the truth, and of least squares on all columns (ols).",
            f"‖θ̂‖ = √(Σ θ̂_j²) = {number(norms[at])}\n‖θ̂ − X⁺y‖ = {number(gap)}\n"
            f"each non-zero entry of θ* is {number(truth[0])}",
            "Compare ridge with the lasso: ridge shrinks every coefficient, and the lasso holds some at 0.",
        ),
    )


def _curves(x: Floats, path: Floats, truth: Floats) -> list[Layer]:
    def spread(count: int, most: int) -> list[int]:
        return [round(place) for place in np.linspace(0, count - 1, min(count, most))]

    steps = spread(len(x), MOST_STEPS)
    idle, real = (path[steps].T[which] for which in (truth == 0, truth != 0))
    layers: list[Layer] = [CurveSet("θ* = 0", x[steps], idle[spread(len(idle), MOST_CURVES)], "grey")]
    return layers[: len(idle)] + [
        Line("" if index else "θ* ≠ 0", x[steps], real[index], "orange")
        for index in spread(len(real), MOST_CURVES)
    ]


def bowl(result: Linear, at: int, context: Context) -> Picture:
    params, study = result.params, result.data
    lam, singular = float(study.sweep.complexity[at]), study.directions.factors.singular
    X, y = example_set(study.problem, params.sigma, context)
    theta = example_path(study.problem, RIDGE, study.sweep.complexity, params.sigma, context)[at]
    # The eigenvalues of XᵀX/n are s²/n, and 0 for each direction that X does not span.
    most, least = singular[0] ** 2 / params.n, singular[-1] ** 2 / params.n * (len(singular) == params.d)
    steep, flat = most + lam, least + lam
    slope = float(np.linalg.norm(ridge_gradient(X, y, lam, theta)))
    if params.d == 1:
        steps = np.linspace(-1, 1, 101)
        layers: list[Layer] = [Line("objective", steps, steep * steps**2 / 2, "blue")]
        axes = Axis("step from θ̂"), Axis("rise", low=0)
    else:
        layers = [Line("λ = 0", *_contour(1, least / most), "grey", "dashed")]
        layers += [
            Line("" if r < 1 else "contours", *_contour(r, flat / steep), "blue") for r in (1 / 3, 2 / 3, 1)
        ]
        axes = (
            Axis("step from θ̂, flattest direction", low=-_WIDTH, high=_WIDTH),
            Axis("steepest", low=-1.1, high=1.1),
        )
    layers.append(Points("θ̂", [0], [0], "orange", "mark"))
    if flat > 0:
        sentence = (
            f"The objective curves upward by at least {number(flat)} in every direction, so it has just one "
            f"minimiser. The gradient there has length {number(slope, 1)}."
        )
    else:
        sentence = (
            "With λ = 0 and d > n the valley's floor is level: many θ minimise it, and θ̂ is the shortest."
        )
    return Picture(
        [Chart(f"The ridge objective at {study.setting(at)}", layers, *axes, square=params.d > 1)],
        sentence,
        {"at": study.setting(at), "Hessian min": flat, "max": steep, "‖gradient‖": number(slope, 1)},
        Explanation(
            "Contours of what ridge minimises on one training set, around its solution, in the plane of the "
            "Hessian's flattest and steepest directions. A long valley leaves θ̂ poorly decided along it. λ "
            "adds the same curvature in every direction, which rounds the bowl; the dashed contour is its "
            "shape without a penalty.",
            f"J(θ) = ‖y − Xθ‖²/2n + λ‖θ‖²/2, and J(θ̂) = {number(ridge_objective(X, y, lam, theta))}\n"
            f"∇J = −Xᵀ(y − Xθ)/n + λθ, of length {number(slope, 1)} at θ̂, which is 0 but for rounding\n"
            f"∇²J = XᵀX/n + λI, with eigenvalues from {number(least)} + λ to {number(most)} + λ",
            "Raise d above n: without a penalty the valley never closes, and with any λ > 0 it does.",
        ),
    )


def _contour(radius: float, ratio: float) -> tuple[Floats, Floats]:
    """The curve ratio·a² + b² = radius², as far as the chart reaches."""
    reach = radius / max(ratio**0.5, radius / (1.5 * _WIDTH))
    a = reach * np.cos(np.linspace(0, np.pi, 81))
    b = np.sqrt(np.maximum(radius**2 - ratio * a**2, 0))
    return np.concatenate([a, [np.nan], a]), np.concatenate([b, [np.nan], -b])
