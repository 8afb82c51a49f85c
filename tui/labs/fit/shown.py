"""What the views share: which target and model are on screen, the cursor's track, and their words."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.methods import METHODS
from engine.phrases import counted
from tui.charts.model import Axis
from tui.core.lab import CursorAxis, Result
from tui.formatting import number, penalty
from tui.labs.fit.models import Model
from tui.labs.fit.params import FitParams
from tui.labs.fit.study import Study
from tui.labs.fit.tables import sklearn_alpha
from tui.labs.grid import penalty_axis

Fit = Result[FitParams, Study]


def targets(fit: Fit) -> list[int]:
    """The one asked for, wrapping round, or else the first two. A single chart takes the first of these."""
    count, asked = len(fit.data.dataset.targets), fit.params.show_target
    return [(asked - 1) % count] if asked else list(range(min(count, 2)))


def model(fit: Fit, target: int) -> Model:
    models, asked = fit.data.models, fit.params.show_model
    return models[(asked - 1) % len(models)] if asked else fit.data.chosen(target)


def clipped(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def name(fit: Fit, target: int) -> str:
    """A target's name, short enough for a title, and numbered if that makes it look like another's."""
    names = fit.data.dataset.targets
    short = clipped(names[target], 16)
    twins = sum(clipped(other, 16) == short for other in names) > 1
    return f"{clipped(short, 13)} #{target + 1}" if twins else short


def label(model: Model) -> str:
    return clipped(model.label, 20)


def cv_name(fit: Fit) -> str:
    return "LOO" if fit.params.exact else "CV"


def has_test(fit: Fit) -> bool:
    return len(fit.data.problem.X_test) > 0


def track(fit: Fit) -> CursorAxis | None:
    target = targets(fit)[0]
    sweep = model(fit, target).sweep
    if len(sweep.complexity) == 1:
        return None
    return CursorAxis(unit(fit), sweep.complexity, sweep.best(target), log=fit.params.penalised)


def unit(fit: Fit) -> str:
    return "λ" if fit.params.penalised else METHODS[fit.params.method].unit + "s"


def complexity_axis(fit: Fit, narrow: bool = False) -> Axis:
    if not fit.params.penalised:
        return Axis(unit(fit), integer=True)
    axis = penalty_axis(fit.data.models[0].sweep.complexity)
    return replace(axis, label="λ (complexity →)") if narrow else axis


def setting(fit: Fit, at: int) -> str:
    """λ = 2⁻¹⁰, or 3 columns."""
    value = fit.data.models[0].sweep.complexity[at]
    return (
        f"λ = {penalty(value)}"
        if fit.params.penalised
        else counted(int(value), METHODS[fit.params.method].unit)
    )


def position(fit: Fit, at: int) -> dict[str, Any]:
    """The start of a readout."""
    values = fit.data.models[0].sweep.complexity[[at]]
    if not fit.params.penalised:
        return {unit(fit): int(values[0])}
    return {"λ": penalty(values[0]), "sklearn alpha": number(sklearn_alpha(fit.params, fit.data, values)[0])}


def error_axis(errors: Floats, label: str) -> Axis:
    """A log axis that shows the valley: it does not follow a spike far above the simplest model's error."""
    known = errors[np.isfinite(errors)]
    if not len(known) or known.min() <= 0:
        return Axis(label, low=0)
    ceiling = min(known.max(), 30 * max(np.median(known), np.nanmax(errors[:, 0], initial=0)))
    margin = np.exp(0.03 * (np.log(ceiling) - np.log(known.min())))
    return Axis(label, log=True, low=known.min() / margin, high=ceiling * margin)
