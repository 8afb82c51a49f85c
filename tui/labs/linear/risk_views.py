"""One method's risk: against its complexity, and split in two ways."""

import numpy as np

from engine.linear.methods import OLS, RIDGE
from engine.risk.linear.api import LinearRisk
from tui.charts.model import Axis, Bars, Chart, Layer, Line, Points
from tui.charts.thinning import thinned
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, with_error
from tui.labs.linear.run import LinearResult
from tui.labs.linear.wording import complexity_axis, setting
from tui.labs.risk import BIAS, TRUTH, VARIANCE, risk_chart, risk_readout, risk_sentence, risk_sum

MAX_RINGS = 12

# For each method: what it does, its formula, and one thing to try.
_TEACHING = {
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
}


def risk_view(result: LinearResult, index: int, context: Context) -> Picture:
    """The risk's parts against complexity, with a simulation or a formula to check them by."""
    params, risk = result.params, result.data
    method = risk.method
    if risk.simulated is not None:
        source = f"The curves are exact; the rings are means over {params.trials:,} draws of the noise."
    else:
        source = f"The curves are means over {risk.trials:,} simulated training sets."
    layers, checks = _checks(risk, index)
    values = risk_readout(risk, index)
    readout = {"at": setting(risk, index), "test": values.pop("test"), **checks, **values}
    if method is RIDGE:
        readout["nλ"] = params.n * risk.complexity[index]
    title = f"{method.title[0].upper()}{method.title[1:]}, {params.design} design"
    if method is OLS:
        title = "Least squares on the first p columns"
    what, definition, suggestion = _TEACHING.get(method.name, ("", method.title, "Change σ."))
    formulas = [definition, f"At {setting(risk, index)}: {risk_sum(risk, index)}"]
    formulas.extend(_theory_lines(risk, index))
    if method is RIDGE:
        formulas.append(f"scikit-learn's alpha is nλ = {number(params.n * risk.complexity[index])}")
    return Picture(
        [risk_chart(title, complexity_axis(risk), risk.complexity, risk, index, layers)],
        risk_sentence(risk, [setting(risk, each) for each in range(len(risk.complexity))]),
        readout,
        Explanation(
            f"Expected error on new labels (test) and on those fitted (train). {what} {source}",
            "\n".join(formulas),
            suggestion,
        ),
    )


def _checks(risk: LinearRisk, index: int) -> tuple[list[Layer], dict[str, object]]:
    """What stands beside the test error, as layers and in the read-out: simulation, theory or median."""
    x = risk.complexity
    if risk.simulated is not None and risk.simulated_se is not None:
        kept = thinned(len(x), MAX_RINGS)
        errors = risk.simulated_se[kept]
        rings = Points("simulated", x[kept], risk.simulated[kept], colour=TRUTH, glyph="ring", error=errors)
        return [rings], {"simulated": with_error(risk.simulated[index], risk.simulated_se[index])}
    layers: list[Layer] = []
    readout: dict[str, object] = {}
    if not np.isnan(risk.theory).all():
        layers.append(Line("theory", x, risk.theory, colour=TRUTH, style="dashed"))
        readout["theory"] = risk.theory[index]
    if risk.dominated.any() or np.isinf(risk.theory).any():
        # Elsewhere the median would only cover the mean.
        apart = risk.test > 1.05 * risk.median
        layers.append(Line("median", x, np.where(apart, risk.median, np.nan), colour="red", style="dashed"))
        readout["median"] = risk.median[index]
    return layers, readout


def _theory_lines(risk: LinearRisk, index: int) -> list[str]:
    """The formula behind `theory`, with the numbers put in."""
    design = risk.problem.design
    complexity = risk.complexity[index]
    variance = number(risk.variance[index])
    if risk.trials == 0 and risk.method is RIDGE:
        return [f"variance = σ² Σ g_j²/n = {variance}, with gains g_j = s_j²/(s_j² + nλ)"]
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


def splits_view(result: LinearResult, index: int, context: Context) -> Picture:
    """The excess risk at one complexity, as bias² + variance and as approximation + estimation."""
    risk = result.data
    excess = risk.excess[index]
    bias2, variance = risk.bias2[index], risk.variance[index]
    approximation, estimation = risk.approximation[index], risk.estimation[index]
    bars = [
        Bars("bias²", [0], [bias2], colour=BIAS, width=0.6, horizontal=True),
        Bars("variance", [0], [variance], colour=VARIANCE, start=[bias2], width=0.6, horizontal=True),
        Bars("approximation", [1], [approximation], colour="sky", width=0.6, horizontal=True),
        Bars(
            "estimation",
            [1],
            [estimation],
            colour="yellow",
            start=[approximation],
            width=0.6,
            horizontal=True,
        ),
    ]
    chart = Chart(
        f"Two splits at {setting(risk, index)}",
        bars,
        x=Axis("excess risk (test − σ²)", low=0),
        y=Axis(names=["bias + var", "approx + est"], reverse=True),
    )
    first = f"{number(bias2)} + {number(variance)}"
    second = f"{number(approximation)} + {number(estimation)}"
    if abs(bias2 - approximation) <= 1e-9 * excess:
        verdict = "Here the two splits agree."
    elif risk.method.penalised:
        verdict = "A penalty biases but rules out no θ."
    else:
        verdict = "They cut at different places."
    return Picture(
        [chart],
        f"Excess {number(excess)} is {first} as bias² + variance, {second} as approximation + estimation. "
        + verdict,
        {
            "excess": with_error(excess, risk.test_se[index]),
            "bias²": bias2,
            "variance": variance,
            "approximation": approximation,
            "estimation": estimation,
        },
        Explanation(
            "The same excess risk, cut in two ways. Bias² is the error of the mean fit over training sets, "
            "and variance is the scatter around it. Approximation is the error of the best fit that the "
            "method's class of models allows, and estimation is the price of not finding that one.",
            f"excess = bias² + variance = {first}\nexcess = approximation + estimation = {second}",
            "Choose ridge: it has bias, yet no approximation error, because θ* is among its models.",
        ),
    )
