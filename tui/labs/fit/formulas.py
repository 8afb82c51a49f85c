"""The mathematics behind each view, with the current numbers put in."""

from engine.kernels import KERNELS
from tui.formatting import number
from tui.labs.fit.models import Model
from tui.labs.fit.shown import Fit, setting

_METHODS = {
    "ols": "θ = X⁺y, the least squares fit of least norm",
    "ridge": "θ = (XᵀX + nλI)⁻¹Xᵀy",
    "lasso": "θ minimises ‖y − Xθ‖²/2n + λ‖θ‖₁",
    "pcr": "θ is least squares on the leading principal components",
    "sketch": "θ is least squares on Gaussian random projections of x",
    "forward": "θ is least squares on columns added one by one, the most useful first",
    "backward": "θ is least squares on the columns left after dropping the least useful one by one",
    "subset": "θ is least squares on the set of columns with the lowest training error",
}


def kernel_formula(fit: Fit, model: Model) -> str:
    if model.name not in KERNELS:
        return f"{model.label}: your own k(x, z), on the scaled features"
    gamma = f", γ = {number(model.gamma)}" if model.gamma else ""
    definition = (KERNELS[model.name].__doc__ or "").replace("degree", str(fit.params.degree))
    return f"{model.name}: k(x, z) = {definition}{gamma}"


def model_formula(fit: Fit, model: Model, at: int, target: int) -> str:
    problem = fit.data.problem
    n, mean = len(problem.X), number(problem.means[target], 4)
    scaled = "z-scored" if problem.standardized else "centred"
    prepared = f"x is {scaled}, and y centred, with the n = {n:,} training rows alone"
    if not fit.params.kernelised:
        rule = _METHODS.get(model.name, model.name)
        return f"f(x) = {mean} + θ·x at {setting(fit, at)}\n{rule}\n{prepared}"
    return (
        f"f(x) = {mean} + Σ αᵢ k(xᵢ, x),  α = (K + nλI)⁻¹y\n{kernel_formula(fit, model)}\n"
        f"{setting(fit, at)}, so nλ = {number(n * model.sweep.complexity[at])} (scikit-learn's alpha)\n"
        f"{prepared}"
    )


def validation_formula(fit: Fit, model: Model, at: int, target: int) -> str:
    cv, gcv = number(model.sweep.cv[at, target]), number(model.sweep.gcv[at, target])
    if not fit.params.exact:
        return f"CV = {cv}: each fold of training rows is predicted by a model selected and fitted without it"
    held = "\nThe components stay those of all the training rows" * (fit.params.method == "pcr")
    return (
        f"LOO = √(mean of (yᵢ − f₋ᵢ(xᵢ))²) = {cv}, where f₋ᵢ is fitted without row i{held}\n"
        f"GCV = train/(1 − tr H/n) = {gcv} only approximates it, and chooses nothing here"
    )
