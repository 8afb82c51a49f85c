"""Choose which target and model the fit lab's views show, and format their names, errors and complexities."""

import math
from typing import Any

from engine.linear.methods import METHODS
from engine.phrases import counted, shortened
from engine.selection.candidates import ValidatedModel
from engine.selection.comparison import ModelScore
from engine.selection.uncertainty import Estimate
from tui.charts.model import Axis
from tui.core.lab import CursorAxis
from tui.formatting import number, penalty, with_error
from tui.labs.fit.params import FitParams
from tui.labs.fit.result import FitResult, TargetIndex
from tui.labs.grid import penalty_axis
from tui.labs.risk import ComplexityIndex

MAX_POINTS = 1500  # the most training rows, or test rows, in a scatter plot
SKLEARN_ALPHA = "sklearn alpha"
ON_REQUEST = (SKLEARN_ALPHA,)  # the names in a read-out that only the details page shows
WITH_TEST_ROWS = {"test_fraction": 0.5}  # the change to suggest if a view needs test rows


def targets(result: FitResult) -> list[int]:
    """Return the indices of the targets to show: that of `show_target`, or else the first two.

    Indices count from 0, and `show_target` from 1, wrapping round. A view with one chart draws the first.
    """
    count = len(result.data.selection.targets)
    asked = result.params.show_target
    return list(range(min(count, 2))) if asked is None else [(asked - 1) % count]


def model(result: FitResult, target: TargetIndex) -> ValidatedModel:
    """Return model number `show_model`, from 1 and wrapping round, or else the one chosen for `target`."""
    selection = result.data.selection
    asked = result.params.show_model
    if asked is None:
        return selection.chosen_model(target)
    return selection.models[(asked - 1) % len(selection.models)]


def target_model_title(result: FitResult, index: ComplexityIndex) -> tuple[int, ValidatedModel, str]:
    """Return the target on screen, the model on screen, and a title that names both and the complexity."""
    target = targets(result)[0]
    on_screen = model(result, target)
    return (
        target,
        on_screen,
        f"{target_title(result, target)}: {label(result, on_screen)}, {setting(result, index)}",
    )


def target_title(result: FitResult, target: TargetIndex) -> str:
    """Return a target's name for the title of a chart, with its number if there are others."""
    count = len(result.data.selection.targets)
    return target_name(result, target) + (f" ({target + 1} of {count})" if count > 1 else "")


def next_target(result: FitResult) -> dict[str, int]:
    """Return the parameter change that shows the next target, or {} if there is only one target."""
    count = len(result.data.selection.targets)
    return {"show_target": (targets(result)[0] + 1) % count + 1} if count > 1 else {}


def target_name(result: FitResult, target: TargetIndex) -> str:
    """Return a target's name, shortened for a title. Its number is added if two short names are the same."""
    full_names = result.data.selection.targets
    names = [shortened(name, 24 if len(full_names) == 1 else 16) for name in full_names]
    if names.count(names[target]) > 1:
        return f"{shortened(names[target], 13)} #{target + 1}"
    return names[target]


def full_label(params: FitParams, model: ValidatedModel | ModelScore) -> str:
    """Return a model's name without any file name, and with its γ if several are tried."""
    _, _, name = model.name.rpartition(":")
    if model.gamma is not None and params.has_several_gammas:
        return f"{name} γ={number(model.gamma)}"
    return name


def label(result: FitResult, model: ValidatedModel | ModelScore) -> str:
    """Return a model's `full_label`, shortened for a title or a legend."""
    return shortened(full_label(result.params, model), 20)


def difference_text(estimate: Estimate, *, signed: bool = True) -> str:
    """Format a difference with its standard error, rounded to that error's precision: "0.0 ± 1.2".

    Unless `signed`, the difference is written as its absolute value.
    """
    value = estimate.value if signed else abs(estimate.value)
    error = estimate.error
    if not 0 < error < math.inf:
        return with_error(value, error)
    decimals = 1 - math.floor(math.log10(error))
    if 0 < decimals <= 4 and abs(value) < 1000 * error:
        return f"{value:z.{decimals}f} ± {error:.{decimals}f}"
    return with_error(round(value, decimals), error)


def test_error(result: FitResult, model: ValidatedModel, index: ComplexityIndex, target: TargetIndex) -> str:
    """Format a model's test RMSE with its standard error, at the complexity with this index."""
    selection = result.data.selection
    error = Estimate(model.path.test[index, target], selection.standard_errors(model, target)[index])
    return error_text(error, is_outlier_driven=selection.is_outlier_driven(model, index, target))


def error_text(error: Estimate, *, is_outlier_driven: bool) -> str:
    """Format an RMSE with its standard error, or with "(rough)" in its place if `is_outlier_driven`."""
    return f"{number(error.value)} (rough)" if is_outlier_driven else with_error(error.value, error.error)


def level_text(result: FitResult) -> str:
    """Format the level of the prediction intervals as a percentage."""
    return f"{100 * result.params.level:.4g}%"


def validation_title(result: FitResult) -> str:
    """Return the full name of the validation method, for the start of a sentence."""
    selection = result.data.selection
    structure = selection.split.structure.name
    if selection.leave_one_out:
        return "Leaving out groups (LOO)" if structure == "group" else "Leave-one-out (LOO)"
    return "Validating forwards (CV)" if structure == "time" else "Cross-validation (CV)"


def cv_name(result: FitResult) -> str:
    """Return the short name of the validation error: "LOO" or "CV"."""
    return "LOO" if result.data.selection.leave_one_out else "CV"


def unit(result: FitResult) -> str:
    """Return the name of the method's complexity, such as "λ" or "columns"."""
    return result.data.selection.candidates.unit


def complexity_cursor(result: FitResult) -> CursorAxis | None:
    """Return the cursor axis over the complexities of the model on screen, or None if there is only one."""
    target = targets(result)[0]
    return cursor_from_best(result, model(result, target), target)


def cursor_from_best(result: FitResult, model: ValidatedModel, target: TargetIndex) -> CursorAxis | None:
    """Return a cursor axis that starts at this model's best complexity, or None if there is only one."""
    path = model.path
    if len(path.complexity) == 1:
        return None
    return CursorAxis(
        unit(result), path.complexity, default_index=path.best(target), log=complexity_axis(result).log
    )


def complexity_axis(result: FitResult) -> Axis:
    """Return the axis of a chart against complexity."""
    if not result.params.penalised:
        return Axis(unit(result), integer=True, log=result.params.method == "descent")
    return penalty_axis(result.data.selection.complexity)


def setting(result: FitResult, index: ComplexityIndex) -> str:
    """Format the complexity with this index for a sentence: "λ = 2⁻¹⁰", or "3 columns"."""
    complexity = result.data.selection.complexity[index]
    if result.params.penalised:
        return f"λ = {penalty(complexity)}"
    return counted(int(complexity), METHODS[result.params.method].unit)


def setting_readout(result: FitResult, index: ComplexityIndex) -> dict[str, Any]:
    """Return the read-out's first entry, which names the complexity with this index."""
    complexity = result.data.selection.complexity[index]
    return {unit(result): penalty(complexity) if result.params.penalised else int(complexity)}


def cursor_readout(result: FitResult, index: ComplexityIndex) -> dict[str, Any]:
    """Return the `setting_readout` and, for a penalty, the equivalent `alpha` of scikit-learn."""
    readout = setting_readout(result, index)
    if result.params.penalised:
        readout[SKLEARN_ALPHA] = number(result.data.selection.sklearn_alpha[index])
    return readout
