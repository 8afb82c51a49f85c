"""Draw one linear method's risk against its complexity."""

import numpy as np

from engine.linear.methods import OLS, RIDGE
from engine.phrases import counted
from engine.risk.bias_variance import MIN_TRIALS_TO_COMPARE
from engine.risk.linear.api import LinearRisk
from tui.charts.geometry import thinned
from tui.charts.model import Layer, Line, Points
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, with_error
from tui.labs.linear.display import complexity_axis, setting
from tui.labs.linear.run import LinearResult
from tui.labs.risk import (
    TRUTH,
    ComplexityIndex,
    risk_chart,
    risk_formula,
    risk_readout,
    risk_sentence,
    simulated_mean,
)

MAX_MARKS = 12  # More marks of the simulation or the theory would hide the test error's curve.

# For each method: what it does, its formula, and one thing to try.
_METHOD_HELP = {
    "ols": (
        "Least squares sees only the first p columns. Leaving out one that matters causes bias; each "
        "column taken in adds variance, whether it matters or not.",
        "θ̂ = X⁺y on the first p columns",
        "Raise sparsity, and the minimum moves right. Then raise σ: columns stop being worth their cost.",
    ),
    "ridge": (
        "Ridge pulls θ̂ towards 0, which adds bias and removes variance. At small λ it is least squares.",
        "θ̂ minimises ‖y − Xθ‖²/2n + λ‖θ‖²/2",
        "Double σ: the best λ grows about fourfold, since noisier labels deserve less trust.",
    ),
    "pcr": (
        "Least squares sees only the k directions in which X varies most. The choice never looks at y.",
        "θ̂ = Σ_{j≤k} ⟨u_j, y⟩ v_j / s_j",
        "Raise decay: θ* then lies along the top components, and a few of them are enough.",
    ),
    "sketch": (
        "Least squares sees only k random mixtures of the columns. The choice looks at neither X nor y.",
        "θ̂ = S (XS)⁺y, where S holds k Gaussian directions",
        "Raise decay: a few random mixtures then catch most of what X varies in.",
    ),
    "forward": (
        "Columns come in one at a time, each the one that lowers the training error most.",
        "θ̂ = least squares on the k columns chosen",
        "Compare the variance with that of ols at the same k: the extra is the price of choosing.",
    ),
    "backward": (
        "From all columns, one at a time goes, each the one whose loss raises the training error least.",
        "θ̂ = least squares on the k columns left",
        "Raise signal: the true columns become easy to tell, and the minimum settles at k = sparsity.",
    ),
    "subset": (
        "Of all sets of k columns, the one with the least training error is found exactly.",
        "θ̂ minimises ‖y − Xθ‖² among all θ with k non-zero entries",
        "Compare with forward: the exact search wins on training error, but seldom on test error.",
    ),
    "lasso": (
        "The lasso pulls θ̂ towards 0 and sets some entries to exactly 0, so it shrinks and selects at once.",
        "θ̂ minimises ‖y − Xθ‖²/2n + λ‖θ‖₁",
        "Lower sparsity to 1, then raise it to d: the lasso gains most when few columns matter.",
    ),
    "descent": (
        "Gradient descent starts at θ = 0 and ends at least squares. It learns the directions in which X "
        "varies most first, so stopping early shrinks the others, much as ridge does.",
        "θ ← θ + η Xᵀ(y − Xθ)/n from θ = 0, with the step size η = n/s₁²",
        "Raise σ, and the best time to stop comes sooner. Then compare its shrinkage with ridge's.",
    ),
}


def draw_risk(result: LinearResult, index: ComplexityIndex, context: Context) -> Picture:
    """Draw the risk and its parts against complexity, beside a simulation or a formula."""
    params, risk = result.params, result.data
    method = risk.method
    if risk.simulated is not None:
        source = f"The curves are exact; the rings are means over {params.trials:,} draws of the noise."
    else:
        source = f"The curves are means over {risk.trials:,} simulated training sets."
    layers, reference_values = _reference_layers(risk, index)
    values = risk_readout(risk, index)
    values.pop("test")
    test = simulated_mean(risk.test[index], risk.test_se[index], is_unsteady=risk.unsteady[index])
    readout = {"at": setting(risk, index), "test": test, **reference_values, **values}
    if method is RIDGE:
        readout["nλ"] = params.n * risk.complexity[index]
    title = f"{method.title[0].upper()}{method.title[1:]}, {params.design} design"
    if method is OLS:
        title = "Least squares on the first p columns"
    what, definition, suggestion = _METHOD_HELP.get(method.name, ("", method.title, "Change σ."))
    formulas = [definition, f"At {setting(risk, index)}: {risk_formula(risk, index)}"]
    formulas.extend(_theory_lines(risk, index))
    if method is RIDGE:
        formulas.append(f"scikit-learn's alpha is nλ = {number(params.n * risk.complexity[index])}")
    return Picture(
        [risk_chart(title, complexity_axis(risk), risk.complexity, risk, index, layers)],
        _sentence(risk),
        readout,
        Explanation(
            f"Expected error on new labels (test) and on those fitted (train). {what} {source}",
            "\n".join(formulas),
            suggestion,
        ),
        on_request=("nλ",),
    )


def _sentence(risk: LinearRisk) -> str:
    """Return a sentence on where the test error is lowest, and on any infinite peak before that."""
    settings = [setting(risk, index) for index in range(len(risk.complexity))]
    infinite = np.flatnonzero(np.isinf(risk.theory))
    # A simulation's peak would be a finite number for an infinite mean.
    if len(infinite) and infinite[-1] < risk.best and risk.trials >= MIN_TRIALS_TO_COMPARE:
        end = ", the most complex model tried" if risk.best_is_at_end else ""
        return (
            f"Test error is lowest at {settings[risk.best]} ({number(risk.test[risk.best])}){end}, past a "
            f"peak at {counted(risk.problem.design.n, 'column')} where its mean is infinite."
        )
    design = risk.problem.design
    # With too few random rows, part of the bias stays however small λ is.
    bias_can_vanish = not design.random or design.n >= design.d
    return risk_sentence(risk, settings, open_ended=risk.method.shrinks and bias_can_vanish)


def _reference_layers(risk: LinearRisk, index: ComplexityIndex) -> tuple[list[Layer], dict[str, object]]:
    """Return marks to draw beside the test error's curve, and their read-out entries at `index`.

    An exact risk gets rings for a simulation. A simulated risk gets crosses for any theory and, if a mean is
    unsteady, a dashed median where the mean is over 5% above it.
    """
    x = risk.complexity
    drawn = thinned(len(x), MAX_MARKS)
    if risk.simulated is not None and risk.simulated_se is not None:
        errors = risk.simulated_se[drawn]
        rings = Points("simulated", x[drawn], risk.simulated[drawn], colour=TRUTH, glyph="ring", error=errors)
        return [rings], {"simulated": with_error(risk.simulated[index], risk.simulated_se[index])}
    layers: list[Layer] = []
    readout: dict[str, object] = {}
    if not np.isnan(risk.theory).all():
        layers.append(Points("theory", x[drawn], risk.theory[drawn], colour=TRUTH, glyph="cross"))
        readout["theory"] = risk.theory[index]
    if risk.unsteady.any():
        # Elsewhere the median would only cover the mean.
        apart = risk.test > 1.05 * risk.median
        if apart.any():
            median = np.where(apart, risk.median, np.nan)
            layers.append(Line("median", x, median, colour="red", style="dashed"))
        readout["median"] = risk.median[index]
    return layers, readout


def _theory_lines(risk: LinearRisk, index: ComplexityIndex) -> list[str]:
    """Return the lines of the formula for the variance or the excess risk, or [] if there is none."""
    design = risk.problem.design
    complexity = risk.complexity[index]
    variance = number(risk.variance[index])
    if risk.trials == 0 and risk.method is RIDGE:
        return [f"variance = σ² Σ g_j²/n = {variance}, with gains g_j = s_j²/(s_j² + nλ)"]
    if risk.trials == 0 and risk.method.iterative:
        return [f"variance = σ² Σ g_j²/n = {variance}, with gains g_j = 1 − (1 − s_j²/s₁²)ᵗ after t steps"]
    if risk.trials == 0 and not risk.method.penalised:
        numbers = f"{number(risk.noise[index])}·{number(risk.df[index])}/{design.n}"
        return [f"variance = σ² df/n = {numbers} = {variance}"]
    if risk.trials == 0 or not np.isfinite(risk.theory[index]):
        return []
    excess = number(risk.theory[index] - risk.noise[index])
    if risk.method is RIDGE and complexity > 0:
        return [
            f"excess ≈ (κ² θ*ᵀΣ(Σ + κ)⁻²θ* + σ² df₂/n)/(1 − df₂/n) = {excess}",
            "where κ − λ = κ df₁/n and df_j = tr Σʲ(Σ + κ)⁻ʲ",
        ]
    p = design.d if risk.method is RIDGE else int(complexity)
    formula = "(σ² + a) p/(n − p − 1)" if p <= design.n else "‖θ*_p‖²(1 − n/p) + (σ² + a) n/(p − n − 1)"
    return [f"excess = a + {formula} = {excess}, where p = {p} and a is the approximation error"]
