"""What a fit found, in plain sentences."""

import numpy as np

from engine.methods import METHODS
from tui.formatting import number
from tui.labs.fit import shown
from tui.labs.fit.models import Model
from tui.labs.fit.shown import Fit


def achieved(fit: Fit, models: dict[int, Model]) -> str:
    """What these models, by target, achieve at their best setting."""
    how = "Leave-one-out (LOO)" if fit.params.exact else "Cross-validation (CV)"
    target, model = next(iter(models.items()))
    choice, setting = len(model.sweep.complexity) > 1, shown.setting(fit, model.sweep.best(target))
    each = " and ".join(f"{_error(fit, m, t)} for {shown.name(fit, t)}" for t, m in models.items())
    if draft := fit.data.draft:
        return _fitting(f"A first estimate, {draft}: the {_measure(fit)} is {each}.", "A first estimate.")
    if len(models) > 1:
        lead = f"{how} picks the marked points. There," if choice else f"With {setting},"
        return f"{lead} the {_measure(fit)} is {each}."
    error = (
        f"{_measure(fit)} is {_error(fit, model, target)}, against {number(_baseline(fit, target))} "
        "for always guessing the mean."
    )
    if not choice:
        return f"For {_called(fit, model)} with {setting}, the {error}"
    return _fitting(
        f"{how} picks {setting} for {_called(fit, model)}. Its {error}", f"{how} picks {setting}. The {error}"
    )


def winners(fit: Fit) -> str:
    """Which kernel predicts each target best."""
    models = {target: fit.data.chosen(target) for target in shown.targets(fit)}
    if len(fit.data.models) == 1 or fit.data.draft:
        return achieved(fit, models)
    if len(models) == 1:
        ((target, model),) = models.items()
        setting = shown.setting(fit, model.sweep.best(target))
        return (
            f"On left-out training rows, the best kernel is {shown.label(model)}, at {setting}. "
            f"Its {_measure(fit)} is {_error(fit, model, target)}."
        )
    names = [f"{shown.label(model)} for {shown.name(fit, target)}" for target, model in models.items()]
    errors = " and ".join(_error(fit, model, target) for target, model in models.items())
    best = f"On left-out training rows, the best kernel is {' and '.join(names)}."
    return _fitting(f"{best} Their {_measure(fit)}s are {errors}.", best)


def used(fit: Fit, target: int) -> str:
    """The model that predicts a target at new rows."""
    model = fit.data.chosen(target)
    setting = shown.setting(fit, model.sweep.best(target))
    return (
        f"{shown.name(fit, target)}: {_called(fit, model)} with {setting}, "
        f"whose {_measure(fit)} is {_error(fit, model, target)}."
    )


def _called(fit: Fit, model: Model) -> str:
    return f"the {shown.label(model)} kernel" if fit.params.kernelised else METHODS[model.name].title


def _measure(fit: Fit) -> str:
    return f"{'test' if shown.has_test(fit) else shown.cv_name(fit)} RMSE"


def _error(fit: Fit, model: Model, target: int) -> str:
    errors = model.sweep.test if shown.has_test(fit) else model.sweep.cv
    return number(errors[model.sweep.best(target), target])


def _baseline(fit: Fit, target: int) -> float:
    """The error of the training mean: on the test rows, or else by leave-one-out."""
    Y, Y_test = fit.data.problem.Y, fit.data.problem.Y_test
    if len(Y_test):
        return float(np.sqrt(np.mean(Y_test[:, target] ** 2)))
    return float(Y[:, target].std() * len(Y) / (len(Y) - 1))


def _fitting(full: str, brief: str) -> str:
    return full if len(full) <= 150 else brief
