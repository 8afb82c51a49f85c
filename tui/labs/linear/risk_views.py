"""One method's risk: against its complexity, and split in two ways."""

import numpy as np

from tui.charts.model import Axis, Bars, Chart, Layer, Line, Points
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.linear.study import Linear
from tui.labs.risk import BIAS, TRUTH, VARIANCE, risk_chart, risk_readout, risk_sentence, risk_sum

MOST_POINTS = 12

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


def with_error(value: float, error: float) -> str:
    return number(value) + (f" ± {number(error, 2)}" if error > 0 else "")


def risk(result: Linear, at: int, context: Context) -> Picture:
    params, study = result.params, result.data
    found, method, x = study.sweep, study.method, study.sweep.complexity
    extra: list[Layer] = []
    beside: dict[str, object] = {}
    if study.check is not None:
        mean, error = study.check
        few = np.arange(len(x))[:: -(-len(x) // MOST_POINTS)]
        extra.append(Points("simulated", x[few], mean[few], TRUTH, "ring", error[few]))
        beside["simulated"] = with_error(mean[at], error[at])
        source = f"The curves are exact; the rings are means over {params.trials:,} draws of the noise."
    else:
        source = f"The curves are means over {found.trials:,} simulated training sets."
        if not np.isnan(study.theory).all():
            extra.append(Line("theory", x, study.theory, TRUTH, "dashed"))
            beside["theory"] = study.theory[at]
        if found.dominated.any() or np.isinf(study.theory).any():
            # Elsewhere the median would only cover the mean.
            apart = found.risk.test > 1.05 * found.median
            extra.append(Line("median", x, np.where(apart, found.median, np.nan), "red", "dashed"))
            beside["median"] = found.median[at]
    values = risk_readout(found.risk, at)
    readout = {"at": study.setting(at), "test": values.pop("test"), **beside, **values}
    if params.method == "ridge":
        readout["nλ"] = params.n * x[at]
    title = f"{method.title[0].upper()}{method.title[1:]}, {params.design} design"
    if params.method == "ols":
        title = "Least squares on the first p columns"
    what, formula, attempt = _TEACHING.get(params.method, ("", method.title, "Change σ."))
    return Picture(
        [risk_chart(title, study.axis(), x, found.risk, at, extra)],
        risk_sentence(found.risk, [study.setting(index) for index in range(len(x))]),
        readout,
        Explanation(
            f"Expected error on new labels (test) and on those fitted (train). {what} {source}",
            "\n".join([formula, f"At {study.setting(at)}: {risk_sum(found.risk, at)}", *_closed(result, at)]),
            attempt,
        ),
    )


def _closed(result: Linear, at: int) -> list[str]:
    """The lines of formula behind `theory`."""
    params, study = result.params, result.data
    n, size, variance = params.n, study.sweep.complexity[at], number(study.sweep.risk.variance[at])
    lines = [f"scikit-learn's alpha is nλ = {number(n * size)}"] if params.method == "ridge" else []
    if study.check is not None and study.method.penalised:
        return [f"variance = σ² Σ g_j²/n = {variance}, with gains g_j = s_j²/(s_j² + nλ)", *lines]
    if study.check is not None:
        df = number(study.sweep.risk.df[at])
        return [f"variance = σ² df/n = {number(params.sigma**2)}·{df}/{n} = {variance}"]
    if not np.isfinite(study.theory[at]):
        return lines
    excess = number(study.theory[at] - params.sigma**2)
    if params.method == "ridge" and size > 0:
        return [
            f"excess ≈ (κ² θ*ᵀΣ(Σ + κ)⁻²θ* + σ² df₂/n)/(1 − df₂/n) = {excess}",
            "where κ − λ = κ df₁/n and df_j = tr Σʲ(Σ + κ)⁻ʲ",
            *lines,
        ]
    p = params.d if study.method.penalised else int(size)
    formula = "(σ² + a) p/(n − p − 1)" if p <= n else "‖θ*_p‖²(1 − n/p) + (σ² + a) n/(p − n − 1)"
    return [f"excess = a + {formula} = {excess}, where p = {p} and a is the approximation error", *lines]


def splits(result: Linear, at: int, context: Context) -> Picture:
    study = result.data
    risk, excess = study.sweep.risk, study.excess[at]
    bias2, variance = risk.bias2[at], risk.variance[at]
    approximation, estimation = study.approximation[at], study.estimation[at]
    bars = [
        Bars("bias²", [0], [bias2], BIAS, None, 0.6, True),
        Bars("variance", [0], [variance], VARIANCE, [bias2], 0.6, True),
        Bars("approximation", [1], [approximation], "sky", None, 0.6, True),
        Bars("estimation", [1], [estimation], "yellow", [approximation], 0.6, True),
    ]
    title = f"Two splits at {study.setting(at)}"
    rows = Axis(names=["bias + var", "approx + est"], reverse=True)
    first, second = (
        f"{number(a)} + {number(b)}" for a, b in [(bias2, variance), (approximation, estimation)]
    )
    if abs(bias2 - approximation) <= 1e-9 * excess:
        verdict = "Here the two splits agree."
    elif study.method.penalised:
        verdict = "A penalty biases but rules out no θ."
    else:
        verdict = "They cut at different places."
    return Picture(
        [Chart(title, bars, Axis("excess risk (test − σ²)", low=0), rows)],
        f"Excess {number(excess)} is {first} as bias² + variance, {second} as approximation + estimation. "
        + verdict,
        {
            "excess": with_error(excess, risk.test_se[at]),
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
