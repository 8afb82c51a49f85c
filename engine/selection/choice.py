"""Choose among validated kernels, rejecting any whose cross-validated error cannot be trusted.

Leave-one-out judges a model only where the training rows lie. A flexible kernel may win there by a little,
and then miss a new row just beyond them by far more than it ever gained. So each kernel's variance is also
measured at probe rows, which lie a little outside the training rows.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.selection.candidates import ValidatedModel
from engine.selection.grid import first_minimum
from engine.selection.regularisation_paths import RidgePath, WeightedPath
from engine.selection.resampling import RowStructure
from engine.selection.splits import TargetIndex
from engine.selection.uncertainty import mean_of_rows

PROBE_WEIGHT = 0.05  # the weight of the error at the probe rows, beside the validation error
DECISIVE_RATIO = (
    0.01  # a mean squared error below this share of the linear kernel's needs no further evidence
)
POLYNOMIAL_MARGIN = 0.6  # the share of a steadier kernel's mean squared error that `poly` must stay below

Rejection = Literal["small gain", "erratic"]


@dataclass(frozen=True)
class Choice:
    """Hold the model chosen for a target, and any reason for rejecting the model of least CV error."""

    model: ValidatedModel
    cv_best: ValidatedModel  # has the least validation error
    rejection: Rejection | None  # why `cv_best` was not chosen; None if it was


def choose(models: Sequence[ValidatedModel], target: TargetIndex, structure: RowStructure) -> Choice:
    """Return the model of least cross-validated error among those that are not rejected.

    `structure` is that of the training rows. A nonlinear kernel is rejected for any reason that `_rejection`
    gives, and `poly`, which grows without bound, also if `_lacks_margin`. Of equal errors, the first wins.
    """

    def least(among: Sequence[ValidatedModel]) -> ValidatedModel:
        return among[first_minimum([model.path.least_cv(target) for model in among])]

    if len(models) == 1:
        return Choice(models[0], models[0], None)
    cv_best = least(models)
    linear = next((model for model in models if isinstance(model.path, RidgePath)), None)
    if cv_best is linear:
        return Choice(cv_best, cv_best, None)
    rejections: dict[ValidatedModel, Rejection | None] = dict.fromkeys(models)
    if linear is not None:
        clusters = structure.clusters
        rejections |= {
            each: _rejection(each, linear, target, clusters) for each in models if each is not linear
        }
    rivals = [model for model in models if not rejections[model] and model.name != "poly"]
    for model in models:
        if model.name == "poly" and not rejections[model] and _lacks_margin(model, rivals, target):
            rejections[model] = "erratic"
    return Choice(least([model for model in models if not rejections[model]]), cv_best, rejections[cv_best])


def _rejection(
    model: ValidatedModel, linear: ValidatedModel, target: TargetIndex, clusters: Ints | None
) -> Rejection | None:
    """Return the reason to keep the linear kernel in place of `model`, or None if `model` may be chosen.

    "small gain": its cross-validated MSE is not a standard error below the linear kernel's. "erratic": it
    loses once both MSEs are multiplied by 1 + PROBE_WEIGHT·`_noise_gain`. A ratio of MSEs below
    DECISIVE_RATIO passes both tests. `clusters` labels dependent training rows, and is None if there are
    none.
    """
    linear_rmse = linear.path.least_cv(target)
    if not np.isfinite(linear_rmse):
        return None
    ratio = (model.path.least_cv(target) / linear_rmse) ** 2 if linear_rmse > 0 else np.inf
    if ratio < DECISIVE_RATIO:
        return None
    if not ratio < 1:
        return "small gain"
    held_out = linear.path.held_out
    gains = (_best_residuals(linear, target) / linear_rmse) ** 2 - (
        _best_residuals(model, target) / linear_rmse
    ) ** 2
    error = mean_of_rows(gains[None], None if clusters is None else clusters[held_out.rows]).error
    # The stored residuals may be a sample, while the ratio is over all the rows.
    if not 1 - ratio > error * np.sqrt(len(held_out.rows) / held_out.row_count):
        return "small gain"
    inflation, linear_inflation = (1 + PROBE_WEIGHT * _noise_gain(each, target) for each in (model, linear))
    return "erratic" if ratio * inflation >= linear_inflation else None


def _lacks_margin(polynomial: ValidatedModel, rivals: Sequence[ValidatedModel], target: TargetIndex) -> bool:
    """Return whether `poly`'s cross-validated MSE is above POLYNOMIAL_MARGIN times a steadier rival's.

    A rival is steadier if it is the linear kernel, or has a smaller `_noise_gain`.
    """
    error = polynomial.path.least_cv(target)
    return any(
        not error <= POLYNOMIAL_MARGIN**0.5 * rival.path.least_cv(target)
        for rival in rivals
        if isinstance(rival.path, RidgePath) or _noise_gain(rival, target) < _noise_gain(polynomial, target)
    )


def _best_residuals(model: ValidatedModel, target: TargetIndex) -> Floats:
    """Return the model's stored held-out residuals, at its best complexity."""
    return model.path.held_out.residuals[:, model.path.best(target), target]


def _noise_gain(model: ValidatedModel, target: TargetIndex) -> float:
    """Return the variance of the best fit's predictions at the probe rows, for noise of variance 1."""
    assert isinstance(model.path, WeightedPath)
    return float(model.path.noise_gain[model.path.best(target)])
