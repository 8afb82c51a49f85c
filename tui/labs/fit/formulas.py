"""Write the formulas for the fit lab's explanations, with the current numbers put in."""

from engine.kernel.kernels import KERNELS
from engine.selection.candidates import ValidatedModel
from engine.selection.regularisation_paths import LandmarkPath
from tui.formatting import number
from tui.labs.fit import display
from tui.labs.fit.result import FitResult, TargetIndex
from tui.labs.risk import ComplexityIndex

_METHODS = {
    "ols": "θ = X⁺y, the least squares fit of least norm",
    "ridge": "θ = (XᵀX + nλI)⁻¹Xᵀy",
    "lasso": "θ minimises ‖y − Xθ‖²/2n + λ‖θ‖₁",
    "pcr": "θ is least squares on the leading principal components",
    "sketch": "θ is least squares on Gaussian random projections of x",
    "forward": "θ is least squares on columns added one by one, the most useful first",
    "backward": "θ is least squares on the columns left after dropping the least useful one by one",
    "subset": "θ is least squares on the set of columns with the lowest training error",
    "descent": "θ ← θ + η Xᵀ(y − Xθ)/n at each step, from θ = 0; η = n/s₁², s₁ being X's top singular value",
}


def kernel_formula(result: FitResult, model: ValidatedModel) -> str:
    """Return the line that defines a model's kernel."""
    if model.name not in KERNELS:
        return f"{display.full_label(result.params, model)}: your own k(x, z), on the scaled features"
    definition = (KERNELS[model.name].__doc__ or "").replace("degree", str(result.params.degree))
    gamma = "" if model.gamma is None else f", γ = {number(model.gamma)}"
    return f"{model.name}: k(x, z) = {definition}{gamma}"


def model_formula(
    result: FitResult, model: ValidatedModel, index: ComplexityIndex, target: TargetIndex
) -> str:
    """Return the lines that define a model's prediction, at the complexity with this index."""
    selection = result.data.selection
    split = selection.split
    mean = number(split.target_means[target], 4)
    setting = display.setting(result, index)
    if result.params.kernelised:
        prediction = f"f(x) = {mean} + Σ αᵢ k(xᵢ, x),  α = (K + nλI)⁻¹y"
        if isinstance(model.path, LandmarkPath):
            intercept = number(split.target_means[target] + model.path.intercept[index, target], 4)
            prediction = (
                f"f(x) = {intercept} + Σ αⱼ k(cⱼ, x) over {len(model.path.rows):,} landmarks C: "
                "ridge on the features K(X, C) K(C, C)^−½"
            )
        lines = [
            prediction,
            kernel_formula(result, model),
            f"{setting}, so nλ = {number(selection.sklearn_alpha[index])} (scikit-learn's alpha)",
        ]
    else:
        lines = [f"f(x) = {mean} + θ·x at {setting}", _METHODS.get(model.name, model.name)]
    scaled = "z-scored" if split.standardized else "centred"
    lines.append(f"x is {scaled}, and y centred, with the n = {len(split.X):,} training rows alone")
    return "\n".join(lines)


def validation_formula(
    result: FitResult, model: ValidatedModel, index: ComplexityIndex, target: TargetIndex
) -> str:
    """Return the lines that define a model's validation error, at the complexity with this index."""
    cv = number(model.path.cv[index, target])
    selection = result.data.selection
    structure = selection.split.structure.name
    if structure == "time":
        return f"CV = {cv}: each stretch of training rows is predicted by a model fitted to those before it"
    if not selection.leave_one_out:
        fold = "fold of whole groups" if structure == "group" else "fold of training rows"
        return f"CV = {cv}: each {fold} is predicted by a model selected and fitted without it"
    left_out = "the group of row i" if structure == "group" else "row i"
    lines = [f"LOO = √(mean of (yᵢ − f₋ᵢ(xᵢ))²) = {cv}, where f₋ᵢ is fitted without {left_out}"]
    if result.params.method == "pcr":
        lines.append(f"The scaling and the components are found again without {left_out}")
    gcv = number(model.path.gcv[index, target])
    lines.append(f"GCV = train/(1 − tr H/n) = {gcv} only approximates it, and chooses nothing here")
    return "\n".join(lines)
