"""Draw the training loss's contours in a plane, with the fit of ridge, the lasso or gradient descent."""

import numpy as np

from engine.arrays import Floats
from engine.linear.methods import LASSO, RIDGE, Method
from engine.risk.linear.fit_diagnostics import LossPlane
from tui.charts.model import Axis, Chart, Layer, Line, Points, Region
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, subscript
from tui.labs.linear.display import setting
from tui.labs.linear.run import LinearResult
from tui.labs.risk import TRUTH, ComplexityIndex

CONTOUR_SIZES = (1 / 3, 2 / 3)  # as shares of the contour through the origin
MAX_CONTOUR_LENGTH = 30  # in widths of the chart: a contour this long looks like two straight lines


def draw_bowl(result: LinearResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the loss's contours, the origin, the penalty's disc or diamond, and the fit at the cursor."""
    risk = result.data
    plane = risk.example.loss_plane(risk.method, risk.complexity, index, context)
    if risk.method is RIDGE:
        sentence, readout, explanation = _describe_ridge(result, index, context)
    elif risk.method is LASSO:
        sentence, readout, explanation = _describe_lasso(result, plane, index)
    else:
        sentence, readout, explanation = _describe_descent(result, index, context)
    title = f"{risk.method.title.capitalize()} at {setting(risk, index)}"
    if result.params.d == 1:
        chart = _parabola_chart(title, plane, index)
    else:
        chart = _contour_chart(title, result, plane, index, context)
    return Picture([chart], sentence, {"at": setting(risk, index), **readout}, explanation)


def _describe_ridge(
    result: LinearResult, index: ComplexityIndex, context: Context
) -> tuple[str, dict[str, object], Explanation]:
    """Return the sentence, the read-out and the explanation for ridge, at the penalty with this index."""
    risk = result.data
    minimum = risk.example.ridge_minimum(risk.complexity, index, context)
    gradient = number(minimum.gradient_norm, 1)
    if minimum.lam > 0:
        sentence = (
            "θ̂ is where a contour touches the disc. Loss plus penalty curves upward by at least "
            f"{number(minimum.least_curvature)} in every direction, so θ̂ is unique."
        )
    elif minimum.least_curvature > 0:
        sentence = "With λ = 0 there is no penalty, and θ̂ is least squares: the bottom of the bowl."
    else:
        sentence = (
            "With λ = 0 and d > n the valley's floor is level: many θ minimise it, and θ̂ is the shortest."
        )
    readout = {
        "Hessian min": minimum.least_curvature,
        "max": minimum.largest_curvature,
        "‖gradient‖": gradient,
    }
    explanation = Explanation(
        f"{_contours_help(result)} Of all θ in a disc around 0, ridge takes the one with the least loss; a "
        "larger λ makes the disc smaller. A disc has no corners, so no coefficient becomes exactly 0.",
        f"J(θ) = ‖y − Xθ‖²/2n + λ‖θ‖²/2, and J(θ̂) = {number(minimum.objective)}\n"
        f"∇J = −Xᵀ(y − Xθ)/n + λθ, of length {gradient} at θ̂, which is 0 but for rounding\n"
        f"∇²J = XᵀX/n + λI, with eigenvalues from {number(minimum.least_eigenvalue)} + λ to "
        f"{number(minimum.largest_eigenvalue)} + λ",
        "Set d to 2 and the correlation to 0.99: ridge shares the weight between the two columns. Then try "
        "the lasso.",
    )
    return sentence, readout, explanation


def _describe_lasso(
    result: LinearResult, plane: LossPlane, index: ComplexityIndex
) -> tuple[str, dict[str, object], Explanation]:
    """Return the sentence, the read-out and the explanation for the lasso, at the penalty with this index."""
    fit = dict(zip(_coordinate_names(plane), plane.path[index], strict=True))
    values = " and ".join(f"{name} = {number(value)}" for name, value in fit.items())
    used = np.count_nonzero(plane.path[index])
    if used == 0:
        sentence = f"The lasso holds {' and '.join(fit)} at exactly 0."
    elif len(fit) == 1:
        sentence = f"The lasso has {values}, where least squares has {number(plane.bottom[0])}."
    elif used == 1:
        sentence = f"θ̂ is at a corner of the diamond, so the lasso uses just one of these columns: {values}."
    else:
        sentence = f"θ̂ is on a side of the diamond, so the lasso uses both of these columns: {values}."
    explanation = Explanation(
        f"{_contours_help(result)} Of all θ in a diamond around 0, the lasso takes the one with the least "
        "loss; a larger λ makes the diamond smaller. A contour often meets it first at a corner, where a "
        "coefficient is exactly 0.",
        f"θ̂ minimises ‖y − Xθ‖²/2n + λ‖θ‖₁\nthe diamond is {' + '.join(f'|{name}|' for name in fit)} ≤ "
        f"{number(abs(plane.path[index]).sum())}",
        "Set d to 2 and the correlation to 0.99, and press r a few times: the lasso may pick just one of the "
        "two columns.",
    )
    return sentence, dict(fit), explanation


def _describe_descent(
    result: LinearResult, index: ComplexityIndex, context: Context
) -> tuple[str, dict[str, object], Explanation]:
    """Return the sentence, the read-out and the explanation for descent, at the cursor's step count."""
    risk = result.data
    example = risk.example
    gains = example.gains(risk.method, risk.complexity, index)
    lengths = example.lengths(example.path(risk.method, risk.complexity, context), context)
    if len(gains) < result.params.d:
        flattest = "never moves along the level floor"
    else:
        flattest = f"has gone {number(100 * gains[-1])}% of the way along the flattest"
    sentence = f"One step settles the steepest direction. At {setting(risk, index)}, descent {flattest}."
    if result.params.d == 1:
        sentence = "With one column, the first step of descent reaches least squares."
    explanation = Explanation(
        f"{_contours_help(result)} Gradient descent starts at 0, and each step goes straight downhill. It "
        "is quick where the bowl is steep and slow where it is flat, and the flat directions are the noisy "
        "ones. Ridge's fits, from a large λ to a small one, take much the same route.",
        f"θ ← θ + η Xᵀ(y − Xθ)/n, with η = n/s₁² = {number(example.step_size)}\n"
        "after t steps it has gone 1 − (1 − s²/s₁²)ᵗ of the way along the direction with singular value s",
        "Press m to watch it descend. Then raise the correlation: the valley narrows, and takes more steps.",
    )
    readout: dict[str, object] = {
        "‖θ̂ − θ*‖": lengths.from_truth[index],
        "‖θ̂ − X⁺y‖": lengths.from_least_squares[index],
    }
    return sentence, readout, explanation


def _contours_help(result: LinearResult) -> str:
    """Return the start of the explanation, which says what the contours and their plane are."""
    if result.params.d == 1:
        return "The curve is the loss on one training set. From d = 2 on, it is a bowl with contours."
    text = (
        "Each contour joins the θ with the same loss on one training set; least squares is at their centre."
    )
    if result.params.d == 2:
        return text
    if result.data.method is LASSO:
        return (
            f"{text} Two coefficients are shown. The others are held at their fit, so the bowl moves with λ."
        )
    return f"{text} The plane is that of the bowl's flattest and steepest directions."


def _coordinate_names(plane: LossPlane) -> list[str]:
    """Return the names of the plane's axes: coefficients, or the loss's flattest and steepest directions."""
    return [f"θ{subscript(column + 1)}" for column in plane.columns] or ["flattest direction", "steepest"]


def _parabola_chart(title: str, plane: LossPlane, index: ComplexityIndex) -> Chart:
    """Draw the loss against θ₁, for a problem with a single column."""
    fit = plane.path[index]
    span = plane.bottom + (1.5 * abs(plane.bottom[0]) or 1) * np.linspace(-1, 1, 101)
    layers: list[Layer] = [
        Line("loss", span, plane.rise(span[:, None]), colour="blue"),
        Points("least squares", plane.bottom, [0], colour="blue", glyph="cross"),
        Points("fit", fit, plane.rise(fit[None]), colour="orange", glyph="mark"),
    ]
    return Chart(title, layers, x=Axis("θ₁"), y=Axis("loss above its least", low=0))


def _contour_chart(
    title: str, result: LinearResult, plane: LossPlane, index: ComplexityIndex, context: Context
) -> Chart:
    """Draw the loss's contours in the `plane`, with the method's path and its fit at the cursor."""
    risk = result.data
    fit = plane.path[index]
    # The axes cover the whole path and a mid-sized penalty region, so the cursor does not move them.
    size = float(np.linalg.norm([*plane.path, plane.truth], axis=1).max()) or 1.0
    radius = 0.4 * size if risk.method.penalised else 0.0
    in_view = np.vstack(
        [plane.path, 1.25 * plane.path[-1], plane.truth, [-radius, -radius], [radius, radius]]
    )
    low, high = in_view.min(axis=0) - 0.15 * size, in_view.max(axis=0) + 0.15 * size
    reach = MAX_CONTOUR_LENGTH * size

    layers: list[Layer] = []
    through_origin = float(plane.rise(np.zeros(2)))
    for share in CONTOUR_SIZES:
        x, y = plane.contour(share**2 * through_origin, reach)
        layers.append(Line("", x, y, colour="blue", style="faint", decorative=True))
    if risk.method.penalised and fit.any():
        layers.append(_penalty_region(fit, risk.method))
    x, y = plane.contour(float(plane.rise(fit)), reach)
    layers.append(Line("loss", x, y, colour="blue"))
    path = plane.path
    if risk.method.iterative:
        ridge = risk.example.loss_plane(RIDGE, result.params.grid(), 0, context).path
        layers.append(Line("ridge", ridge[:, 0], ridge[:, 1], colour="green", style="dashed"))
        path = np.vstack([[0, 0], path])
    if len(path) > 1:
        layers.append(Line("path", path[:, 0], path[:, 1], colour="orange"))
    layers += [
        Points("origin", [0], [0], colour="grey"),
        Points("least loss", plane.bottom[:1], plane.bottom[1:], colour="blue", glyph="cross"),
        Points("truth", plane.truth[:1], plane.truth[1:], colour=TRUTH, glyph="ring"),
        Points("fit", fit[:1], fit[1:], colour="orange", glyph="mark"),
    ]
    x_axis, y_axis = (Axis(name, low=low[i], high=high[i]) for i, name in enumerate(_coordinate_names(plane)))
    return Chart(title, layers, x=x_axis, y=y_axis, square=True)


def _penalty_region(fit: Floats, method: Method) -> Region:
    """Return the region whose penalty is at most the fit's: the lasso's diamond, or ridge's disc."""
    radius = np.linalg.norm(fit, ord=1 if method is LASSO else 2)
    angles = np.linspace(0, 2 * np.pi, 4 if method is LASSO else 96, endpoint=False)
    return Region("penalty", radius * np.cos(angles), radius * np.sin(angles), colour="green")
