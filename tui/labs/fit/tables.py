"""The summary and tables of a fit: what scripts and students check their own code against."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from engine.errors import Message, Parameter
from engine.limits import require
from engine.selection.paths import LinearPath, WeightedPath
from engine.selection.result import ModelSelection, stacked
from engine.selection.splits import fold_count
from tui.charts.model import Columns
from tui.labs.fit.data import FitData, NewPredictions
from tui.labs.fit.params import FitParams

LABELS = {
    "train_rows": "training rows",
    "test_rows": "test rows",
    "new_predictions": "new predictions",
    "gamma": "γ",
    "alpha": "weight α",
    "train_rmse": "training RMSE",
    "cv_rmse": "validation RMSE",
    "test_rmse": "test RMSE",
    "test_se": "± s.e.",
    "bias2_and_noise": "bias² + noise",
    "gcv_rmse": "GCV RMSE",
    "sklearn_alpha": "sklearn alpha",
    "standardized": "standardised",
}


def summary(data: FitData) -> dict[str, Any]:
    """The sizes of the data, and how the models were validated."""
    selection = data.selection
    n = len(selection.split.X)
    return {
        "rows": len(selection.rows),
        "train_rows": n,
        "test_rows": len(selection.split.X_test),
        "features": list(data.dataset.features),
        "targets": list(selection.targets),
        "rank": selection.rank,
        "validation": "leave-one-out" if selection.leave_one_out else f"{fold_count(n)} folds",
        "landmarks": selection.landmarks,
    }


def tables(params: FitParams, data: FitData) -> dict[str, Callable[[], Columns]]:
    """Each table by its name, to be computed when it is wanted."""
    selection = data.selection
    by_name: dict[str, Callable[[], Columns]] = {}
    if data.new is not None:  # first, so that CSV prints it
        by_name["new_predictions"] = partial(_new_predictions, selection, data.new)
    by_name["path"] = lambda: selection.path
    by_name["best"] = lambda: selection.best
    by_name["chosen"] = lambda: selection.chosen
    by_name["predictions"] = partial(_predictions, data)
    if params.kernelised:
        by_name["weights"] = partial(_weights, data)
    else:
        by_name["coefficients"] = partial(_coefficients, data)
    by_name["comparison"] = lambda: selection.comparison
    return by_name


def main_tables(params: FitParams, data: FitData) -> list[str]:
    """The names of the tables that text output and reports show."""
    names = ["best"]
    if len(data.selection.models) > 1:
        names.append("chosen")
    if data.selection.split.has_test:
        names.append("comparison")
    if not params.kernelised:
        names.append("coefficients")
    if data.new is not None:
        names.append("new_predictions")
    return names


def _new_predictions(selection: ModelSelection, new: NewPredictions) -> Columns:
    return stacked(
        {
            **selection.key_columns(target, selection.chosen_model(target)),
            "row": new.row_numbers,
            "predicted": predicted,
        }
        for target, predicted in enumerate(new.predicted.T)
    )


def _predictions(data: FitData) -> Columns:
    selection = data.selection
    row_numbers = data.row_numbers
    _require_room(selection, "predictions", cells_per_model=7 * len(row_numbers))
    sets = np.array(["test", "train"], object)[selection.split.is_train.astype(int)]
    return stacked(
        {
            **selection.key_columns(target, model),
            "row": row_numbers,
            "set": sets,
            "actual": selection.actual[:, target],
            "predicted": model.path.fitted_values(selection.split, model.path.best(target), target),
        }
        for target, model in selection.targets_and_models()
    )


def _weights(data: FitData) -> Columns:
    selection = data.selection
    row_numbers = data.row_numbers[selection.split.is_train]
    _require_room(selection, "weights", cells_per_model=5 * len(row_numbers))
    blocks = []
    for target, model in selection.targets_and_models():
        assert isinstance(model.path, WeightedPath)
        rows, alpha = model.path.weights(selection.split, model.path.best(target), target)
        blocks.append({**selection.key_columns(target, model), "row": row_numbers[rows], "alpha": alpha})
    return stacked(blocks)


def _coefficients(data: FitData) -> Columns:
    selection = data.selection
    blocks = []
    for target, model in selection.targets_and_models():
        assert isinstance(model.path, LinearPath)
        best = model.path.best(target)
        intercept, slopes = model.path.in_own_units(selection.split, best, target)
        blocks.append(
            {
                "target": selection.targets[target],
                "model": model.name,
                "feature": np.array(["(intercept)", *data.dataset.features], object),
                "coefficient": np.append(intercept, slopes),
                "standardized": np.append(np.nan, model.path.effects(selection.split, target)[:, best]),
            }
        )
    return stacked(blocks)


def _require_room(selection: ModelSelection, table: str, *, cells_per_model: int) -> None:
    cells = cells_per_model * len(selection.targets_and_models())
    remedy = Message(
        "Ask for another table, or use fewer rows (", Parameter("sample"), "), targets or kernels."
    )
    require(cells, selection.limits.cells, f"cells in the table {table}", remedy, "sample")
