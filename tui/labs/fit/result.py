"""Hold the outcome of the fit lab's run, and build its summary and tables."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import Message, Parameter
from engine.limits import require
from engine.selection.regularisation_paths import WeightedPath
from engine.selection.result import ModelSelection, stack_blocks
from engine.tables import Dataset
from tui.charts.model import Columns
from tui.core.lab import Result
from tui.labs.fit.params import FitParams

TargetIndex = int  # a position among the target columns, from 0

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
    "se": "s.e.",
    "bias2_and_noise": "bias² + noise",
    "gcv_rmse": "GCV RMSE",
    "sklearn_alpha": "sklearn alpha",
    "standardized": "standardised",
}


@dataclass(frozen=True, kw_only=True)
class NewPredictions:
    """Hold the chosen models' predictions and intervals at the rows of the file `predict`."""

    row_numbers: Ints  # in that file, from 1
    predicted: Floats  # (rows, targets)
    margins: Floats  # (2, targets): what to add for the low and the high end of an interval
    outside: Bools  # (rows,)
    residual_count: int  # how many held-out residuals the margins come from
    notes: tuple[str, ...]

    @property
    def low(self) -> Floats:
        """Return the low end of each interval: (rows, targets)."""
        return self.predicted + self.margins[:1]

    @property
    def high(self) -> Floats:
        """Return the high end of each interval: (rows, targets)."""
        return self.predicted + self.margins[1:]


@dataclass(frozen=True, kw_only=True)
class FitData:
    """Hold a table, the models that were compared on it, and their predictions at any new rows."""

    dataset: Dataset
    selection: ModelSelection
    new: NewPredictions | None
    fit_key: Hashable  # a cache key that holds all that the first split's models depend on

    @property
    def row_numbers(self) -> Ints:
        """Return the number in the file, counted from 1, of each row that was used."""
        return self.dataset.rows[self.selection.rows]


FitResult = Result[FitParams, FitData]


def summary(data: FitData) -> dict[str, Any]:
    """Return the summary: the sizes of the data, and how the models were validated."""
    selection = data.selection
    n = len(selection.split.X)
    return {
        "rows": len(selection.rows),
        "train_rows": n,
        "test_rows": len(selection.split.X_test),
        "features": list(data.dataset.features),
        "targets": list(selection.targets),
        "rank": selection.rank,
        "validation": selection.validation,
        "landmarks": selection.landmarks,
        "split": selection.split_name,
    }


def tables(params: FitParams, data: FitData) -> dict[str, Callable[[], Columns]]:
    """Return, for each table's name, a function that computes the table."""
    selection = data.selection
    by_name: dict[str, Callable[[], Columns]] = {}
    if data.new is not None:  # This table comes first, so that CSV prints it by default.
        by_name["new_predictions"] = partial(_new_predictions, selection, data.new)
    by_name["path"] = lambda: selection.path
    by_name["best"] = lambda: selection.best
    by_name["chosen"] = lambda: selection.chosen
    by_name["predictions"] = partial(_predictions, data)
    if params.kernelised:
        by_name["weights"] = partial(_weights, data)
    else:
        by_name["coefficients"] = lambda: selection.coefficients
    by_name["comparison"] = lambda: selection.comparison
    return by_name


def main_tables(params: FitParams, data: FitData) -> list[str]:
    """Return the names of the tables that text output and reports show."""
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
    return stack_blocks(
        {
            **selection.key_columns(target, selection.chosen_model(target)),
            "row": new.row_numbers,
            "predicted": predicted,
            "low": low,
            "high": high,
            "outside": new.outside,
        }
        for target, (predicted, low, high) in enumerate(
            zip(new.predicted.T, new.low.T, new.high.T, strict=True)
        )
    )


def _predictions(data: FitData) -> Columns:
    selection = data.selection
    row_numbers = data.row_numbers
    _check_table_size(selection, "predictions", cells_per_model=7 * len(row_numbers))
    sets = np.array(["test", "train"], object)[selection.split.is_train.astype(int)]
    return stack_blocks(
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
    _check_table_size(selection, "weights", cells_per_model=5 * len(row_numbers))
    blocks = []
    for target, model in selection.targets_and_models():
        assert isinstance(model.path, WeightedPath)
        rows, alpha = model.path.weights(selection.split, model.path.best(target), target)
        blocks.append({**selection.key_columns(target, model), "row": row_numbers[rows], "alpha": alpha})
    return stack_blocks(blocks)


def _check_table_size(selection: ModelSelection, table: str, *, cells_per_model: int) -> None:
    """Raise InputError if a table with this many cells for each model and target passes the limits."""
    cells = cells_per_model * len(selection.targets_and_models())
    remedy = Message(
        "Ask for another table, or use fewer rows (", Parameter("sample"), "), targets or kernels."
    )
    require(cells, selection.limits.cells, f"cells in the table {table}", remedy, "sample")
