"""The summary and tables of a fit: what scripts and students check their own code against."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.limits import Limits, require
from engine.sweep import LinearSweep, RidgeSweep
from engine.sweep_kernels import KernelSweep
from engine.validation import FOLDS
from tui.charts.model import Columns
from tui.labs.fit.models import Model
from tui.labs.fit.params import FitParams
from tui.labs.fit.study import Study

LABELS = {
    "train_rows": "training rows",
    "test_rows": "test rows",
    "new_predictions": "new predictions",
    "gamma": "γ",
    "alpha": "weight α",
    "train_rmse": "training RMSE",
    "cv_rmse": "validation RMSE",
    "test_rmse": "test RMSE",
    "gcv_rmse": "GCV RMSE",
    "sklearn_alpha": "sklearn alpha",
    "standardized": "standardised",
}


def summary(params: FitParams, study: Study) -> dict[str, Any]:
    dataset, problem = study.dataset, study.problem
    return {
        "rows": len(dataset.X),
        "train_rows": len(problem.X),
        "test_rows": len(problem.X_test),
        "features": list(dataset.features),
        "targets": list(dataset.targets),
        "rank": study.rank,
        "validation": "leave-one-out" if params.exact else f"{min(FOLDS, len(problem.X))} folds",
    }


def tables(params: FitParams, study: Study, limits: Limits) -> dict[str, Columns | Callable[[], Columns]]:
    found: dict[str, Columns | Callable[[], Columns]] = {}
    if study.new is not None:
        found["new_predictions"] = partial(new_predictions, study)
    found["path"] = lambda: _stacked(_path(params, study))
    found["best"] = lambda: _stacked(_scored(params, study, *pair) for pair in _pairs(study))
    found["chosen"] = lambda: _stacked(
        _scored(params, study, target, study.chosen(target)) for target in range(len(study.dataset.targets))
    )
    found["predictions"] = partial(_predictions, study, limits)
    if params.kernelised:
        found["weights"] = partial(_weights, study, limits)
    else:
        found["coefficients"] = lambda: _stacked(_coefficients(study))
    return found


def sklearn_alpha(params: FitParams, study: Study, complexity: Floats) -> Floats:
    """scikit-learn's name for the penalty: nλ for Ridge and KernelRidge, but λ itself for Lasso."""
    if not params.penalised:
        return complexity * np.nan
    return complexity * (1 if params.method == "lasso" else len(study.problem.X))


def weights_of(study: Study, model: Model, at: int, target: int) -> Floats:
    assert isinstance(model.sweep, KernelSweep | RidgeSweep)
    with np.errstate(all="ignore"):
        return model.sweep.weights(study.problem, at, target)


def new_predictions(study: Study) -> Columns:
    new = study.new
    assert new is not None
    return _stacked(
        {**_named(study, target, study.chosen(target)), "row": new.rows, "predicted": predicted}
        for target, predicted in enumerate(new.predicted.T)
    )


def _pairs(study: Study) -> list[tuple[int, Model]]:
    return [(target, model) for target in range(len(study.dataset.targets)) for model in study.models]


def _named(study: Study, target: int, model: Model) -> dict[str, Any]:
    return {"target": study.dataset.targets[target], "model": model.name, "gamma": model.gamma or np.nan}


def _path(params: FitParams, study: Study) -> Iterator[dict[str, Any]]:
    for target, model in _pairs(study):
        more = {"gcv_rmse": model.sweep.gcv[:, target], "df": model.sweep.df[:, target]}
        yield {**_scored(params, study, target, model, slice(None)), **more}


def _scored(
    params: FitParams, study: Study, target: int, model: Model, at: slice | None = None
) -> dict[str, Any]:
    """The rows `at` of a model's path, or its best one."""
    sweep = model.sweep
    at = at or slice(best := sweep.best(target), best + 1)
    complexity = sweep.complexity[at]
    return {
        **_named(study, target, model),
        "complexity": complexity if params.penalised else complexity.astype(int),
        "train_rmse": sweep.train[at, target],
        "cv_rmse": sweep.cv[at, target],
        "test_rmse": sweep.test[at, target],
        "sklearn_alpha": sklearn_alpha(params, study, complexity),
    }


def _predictions(study: Study, limits: Limits) -> Columns:
    dataset, problem = study.dataset, study.problem
    _require_printable(7 * len(dataset.rows), study, "predictions", limits)
    sets = np.array(["test", "train"], object)[problem.train.astype(int)]
    with np.errstate(all="ignore"):
        return _stacked(
            {
                **_named(study, target, model),
                "row": dataset.rows,
                "set": sets,
                "actual": dataset.Y[:, target],
                "predicted": model.sweep.predictions(problem, model.sweep.best(target), target),
            }
            for target, model in _pairs(study)
        )


def _weights(study: Study, limits: Limits) -> Columns:
    rows = study.dataset.rows[study.problem.train]
    _require_printable(5 * len(rows), study, "weights", limits)
    return _stacked(
        {
            **_named(study, target, model),
            "row": rows,
            "alpha": weights_of(study, model, model.sweep.best(target), target),
        }
        for target, model in _pairs(study)
    )


def _coefficients(study: Study) -> Iterator[dict[str, Any]]:
    for target, model in _pairs(study):
        assert isinstance(model.sweep, LinearSweep)
        intercept, slopes = model.sweep.in_own_units(study.problem, model.sweep.best(target), target)
        yield {
            "target": study.dataset.targets[target],
            "model": model.name,
            "feature": np.array(["(intercept)", *study.dataset.features], object),
            "coefficient": np.append(intercept, slopes),
            "standardized": np.append(np.nan, slopes * study.problem.deviations),
        }


def _require_printable(each: int, study: Study, name: str, limits: Limits) -> None:
    remedy = "Ask for another table, or use fewer rows (--sample N), targets or kernels."
    require(each * len(_pairs(study)), limits.cells, f"cells in the table {name}", remedy, "sample")


def _stacked(blocks: Iterator[Mapping[str, Any]]) -> Columns:
    """Blocks of rows as one table. Within a block, a single value fills its column."""
    columns: dict[str, list[Any]] = {}
    for block in blocks:
        arrays = (np.array(value, object) if isinstance(value, str) else value for value in block.values())
        for name, column in zip(block, np.broadcast_arrays(*arrays), strict=True):
            columns.setdefault(name, []).append(column)
    return {name: np.concatenate(parts) for name, parts in columns.items()}
