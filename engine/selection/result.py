"""The result of comparing models: their errors, the choice for each target, and its predictions."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import checks
from engine.arrays import Floats, Ints
from engine.limits import Limits
from engine.selection.candidates import Candidates, ValidatedModel
from engine.selection.cost import DataSize, require_predictable
from engine.selection.minimum import first_minimum
from engine.selection.splits import TrainTestSplit

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ModelSelection:
    """Validated models on one split of the data. `path`, `best`, `chosen` and `predict` are public.

    Each of those tables maps a column's name to an array. Errors are root mean squares.
    """

    candidates: Candidates
    models: list[ValidatedModel]
    split: TrainTestSplit
    rows: Ints  # the index in X of each row of the split
    actual: Floats  # the targets in those rows, (rows, targets)
    targets: tuple[str, ...]
    rank: int  # of the centred training features
    flat_target: bool  # whether y was given as (rows,)
    limits: Limits
    draft: str = ""  # how it was made, if it is only a first estimate

    @property
    def path(self) -> Columns:
        """A row for each target, model and complexity."""
        return stacked(
            {
                **self._errors(target, model, slice(None)),
                "gcv_rmse": model.path.gcv[:, target],
                "df": model.path.df[:, target],
            }
            for target, model in self.targets_and_models()
        )

    @property
    def best(self) -> Columns:
        """A row for each target and model, at the complexity of least cross-validated error."""
        return stacked(self._best_errors(target, model) for target, model in self.targets_and_models())

    @property
    def chosen(self) -> Columns:
        """A row for each target: the one in `best` with the least cross-validated error."""
        targets = range(len(self.targets))
        return stacked(self._best_errors(target, self.chosen_model(target)) for target in targets)

    def predict(self, X: object) -> Floats:
        """Each target's chosen model at the rows of X (m, d), which are in the data's own units.

        The result is (m,) if y was flat, and otherwise (m, targets).
        """
        n, d = self.split.X.shape
        size = DataSize(rows=len(self.rows), n=n, d=d, targets=len(self.targets))
        rows = checks.new_rows(X, d)
        columns = []
        for target in range(len(self.targets)):
            path = self.chosen_model(target).path
            require_predictable(path, size, len(rows), self.limits)
            with np.errstate(all="ignore"):  # what overflows is reported as infinite
                columns.append(path.predict(self.split, rows, path.best(target), target))
        return columns[0] if self.flat_target else np.column_stack(columns)

    @property
    def complexity(self) -> Floats:
        """The complexities, which all the models share."""
        return self.models[0].path.complexity

    @property
    def sklearn_alpha(self) -> Floats:
        """scikit-learn's `alpha` for each complexity."""
        return self.candidates.sklearn_alpha(self.complexity, len(self.split.X))

    def ranked_models(self, target: int) -> list[ValidatedModel]:
        """The models by their least cross-validated error on a target. The first is the chosen one."""
        chosen = self.chosen_model(target)
        order = np.argsort([model.path.least_cv(target) for model in self.models], kind="stable")
        return [chosen, *(self.models[index] for index in order if self.models[index] is not chosen)]

    def chosen_model(self, target: int) -> ValidatedModel:
        """The model of least cross-validated error on a target; the first, if several tie."""
        return self.models[first_minimum([model.path.least_cv(target) for model in self.models])]

    def gamma_series(self, name: str) -> list[ValidatedModel]:
        """The models of one kernel, from the smallest γ. One without γ has a single model."""
        return sorted((model for model in self.models if model.name == name), key=lambda m: m.gamma or 0)

    def best_of_each_kernel(self, target: int) -> list[ValidatedModel]:
        """Each kernel at its best γ on a target, the best kernel first."""
        best: dict[str, ValidatedModel] = {}
        for model in self.ranked_models(target):
            best.setdefault(model.name, model)
        return list(best.values())

    def targets_and_models(self) -> list[tuple[int, ValidatedModel]]:
        """Each target's index with each model, in the order of the tables."""
        return [(target, model) for target in range(len(self.targets)) for model in self.models]

    def key_columns(self, target: int, model: ValidatedModel) -> dict[str, Any]:
        """The cells by which a table names a target and a model."""
        gamma = np.nan if model.gamma is None else model.gamma
        return {"target": self.targets[target], "model": model.name, "gamma": gamma}

    def __repr__(self) -> str:
        choices = (f"{self.chosen_model(target).name} for {name}" for target, name in enumerate(self.targets))
        return f"<ModelSelection: {', '.join(choices)}>"

    def _best_errors(self, target: int, model: ValidatedModel) -> dict[str, Any]:
        best = model.path.best(target)
        return self._errors(target, model, slice(best, best + 1))

    def _errors(self, target: int, model: ValidatedModel, indices: slice) -> dict[str, Any]:
        path = model.path
        complexity = path.complexity[indices]
        return {
            **self.key_columns(target, model),
            "complexity": complexity if self.candidates.penalised else complexity.astype(int),
            "train_rmse": path.train[indices, target],
            "cv_rmse": path.cv[indices, target],
            "test_rmse": path.test[indices, target],
            "sklearn_alpha": self.sklearn_alpha[indices],
        }


def stacked(blocks: Iterable[Mapping[str, Any]]) -> Columns:
    """Blocks of rows as one table. Within a block, a single value fills its column."""
    columns: dict[str, list[Any]] = {}
    for block in blocks:
        arrays = (np.array(value, object) if isinstance(value, str) else value for value in block.values())
        for name, column in zip(block, np.broadcast_arrays(*arrays), strict=True):
            columns.setdefault(name, []).append(column)
    return {name: np.concatenate(parts) for name, parts in columns.items()}
