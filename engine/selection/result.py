"""Define the result of `select_model`: its tables, its predictions and its printed form."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import checks
from engine.arrays import Bools, Floats
from engine.errors import InputError, Message, Parameter
from engine.labels import column_names, columns_like
from engine.phrases import counted
from engine.printing import text_table, with_notes
from engine.selection.arguments import MAX_LEVEL, MIN_LEVEL
from engine.selection.candidates import KernelCandidates, ValidatedModel
from engine.selection.evaluation import EvaluatedModels
from engine.selection.inference import CoefficientTests, coefficient_tests
from engine.selection.prediction import FittedModel, TrainingRegion, fit_final_models, predict_targets
from engine.selection.preprocessing import FrameData
from engine.selection.regularisation_paths import LinearPath
from engine.selection.splits import TargetIndex
from engine.selection.subsampling import ErrorDecomposition, LearningCurve, decompose_error, learning_curve

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ModelSelection(EvaluatedModels):
    """Hold the models that `select_model` compared, and predict with the chosen one.

    Each table maps a column's name to an array, and so goes into a pandas or polars `DataFrame` as it is.
    docs/labs/fit.md defines the columns. Errors are root mean squares, but for those of `decomposition`,
    which add up as mean squares.

    Attributes
    ----------
    path : table
        The errors for each target, model and complexity.
    best : table
        The row of `path` with the least cross-validated error, for each target and model.
    chosen : table
        The row of `best` that is chosen, for each target.
    coefficients : table
        A linear method's intercept and coefficients, with standard errors for least squares.
    comparison : table
        Each model's test error over the splits, with the models of `against`.
    learning, decomposition : table
        The chosen model's learning curve, and the parts of its error. Both are computed on first use.
    landmarks : int or None
        The most landmarks that a kernel was given; None if every fit is exact.
    notes : tuple of str
        What was dropped, coded, filled or kept together.

    Methods
    -------
    predict, interval, outside
    """

    flat_target: bool  # whether y was given as (rows,)
    fills_gaps: bool  # whether NaN in a feature stands for its training mean
    notes: tuple[str, ...]  # on rows that were dropped, filled or kept together
    frame: FrameData | None = None  # how the columns were coded, if X was a DataFrame

    @property
    def path(self) -> Columns:
        """Return a table with a row for each target, model and complexity."""
        return stack_blocks(
            {
                **self._errors(target, model, slice(None)),
                "gcv_rmse": model.path.gcv[:, target],
                "df": model.path.df[:, target],
            }
            for target, model in self.targets_and_models()
        )

    @property
    def best(self) -> Columns:
        """Return a table with a row for each target and model, at the complexity of least CV error."""
        return stack_blocks(self._best_errors(target, model) for target, model in self.targets_and_models())

    @property
    def chosen(self) -> Columns:
        """Return a table with a row for each target: its chosen model's row of `best`."""
        targets = range(len(self.targets))
        return stack_blocks(self._best_errors(target, self.chosen_model(target)) for target in targets)

    @property
    def comparison(self) -> Columns:
        """Return a table of test errors over all splits, for each target and model, including `against`."""
        return stack_blocks(
            {
                "target": name,
                "model": score.name,
                "gamma": np.nan if score.gamma is None else score.gamma,
                "test_rmse": [score.test.value],
                "test_se": score.test_se,
                "wins": score.wins,
                "tied": score.tied,
            }
            for target, name in enumerate(self.targets)
            for score in self.scores(target)
        )

    @property
    def coefficients(self) -> Columns:
        """Return a table of each target's intercept and slopes, fitted to the training rows.

        Raise InputError for kernels, which have no coefficients.
        """
        if isinstance(self.candidates, KernelCandidates):
            remedy = Message("Use a linear method, such as ", Parameter("method", "ols"), ".")
            raise InputError(
                Message("A kernel has a weight for each row, and no coefficients. ", remedy), "method"
            )
        return stack_blocks(self._coefficient_rows(target) for target in range(len(self.targets)))

    @cached_property
    def learning(self) -> Columns:
        """Return the chosen model's learning curve, as a table with a row for each target and training
        size.
        """
        return self.learning_table([learning_curve(self, target) for target in range(len(self.targets))])

    @cached_property
    def decomposition(self) -> Columns:
        """Return the chosen model's variance and remaining error, with a row for each target and
        complexity.
        """
        return self.decomposition_table(
            [decompose_error(self, target) for target in range(len(self.targets))]
        )

    def predict(self, X: object) -> Floats:
        """Evaluate each target's chosen model at the rows of X (m, d), which are in the data's own units.

        The model is first fitted again to every row, unless `train` named the training rows. The result is
        (m,) if y was (rows,), and otherwise (m, targets).

        If the model was selected on a DataFrame, columns are matched by name and coded as before; an array
        must have that DataFrame's columns, without the targets, in their order. A gap or an unseen category
        then takes the training mean, with a warning, unless `missing` was "drop", which refuses it.
        """
        return self._shaped(predict_targets(self._final_models(), self._new_rows(X), self.limits))

    def interval(self, X: object, level: float = 0.9) -> tuple[Floats, Floats]:
        """Return the low and high ends of a prediction interval at each row of X (m, d), shaped as by
        `predict`.

        The intervals hold the share `level` of the targets, on average over rows like the data's. That says
        nothing of a row that is `outside`.
        """
        level = checks.between(level, "level", MIN_LEVEL, MAX_LEVEL)
        models = self._final_models()
        predicted = predict_targets(models, self._new_rows(X), self.limits)
        below, above = np.transpose([model.margins(level) for model in models])
        return self._shaped(predicted + below), self._shaped(predicted + above)

    def outside(self, X: object) -> Bools:
        """Return whether predicting each row of X (m, d) would be extrapolation.

        A row is outside if it passes a feature's range in the fitted rows by over a tenth, breaks a linear
        relation that they all obey, has a tenth more leverage than any, or lacks a value that they all have.
        """
        region = self._cached("region", lambda: TrainingRegion.of(self._final_models()[0].split))
        return region.excludes(self._new_rows(X))

    def coefficient_tests(self, target: TargetIndex) -> CoefficientTests | None:
        """Return the standard errors and tests of a target's coefficients, if the method is least squares."""
        path = self.models[0].path
        if self.candidates.name != "ols" or not isinstance(path, LinearPath):
            return None
        with np.errstate(all="ignore"):
            return self._cached(("tests", target), lambda: coefficient_tests(self.split, path, target))

    def learning_table(self, curves: Sequence[LearningCurve]) -> Columns:
        """Return the table `learning`, given each target's curve."""
        return stack_blocks(
            {
                "target": name,
                "train_rows": curve.train_rows,
                "train_rmse": curve.train,
                "test_rmse": curve.test,
                "test_se": curve.test_se,
            }
            for name, curve in zip(self.targets, curves, strict=True)
        )

    def decomposition_table(self, decompositions: Sequence[ErrorDecomposition]) -> Columns:
        """Return the table `decomposition`, given each target's decomposition."""
        return stack_blocks(
            {
                "target": name,
                "complexity": self._as_reported(terms.complexity),
                "train_rows": terms.train_rows,
                "variance": terms.variance,
                "bias2_and_noise": terms.bias2_and_noise,
                "test": terms.test,
            }
            for name, terms in zip(self.targets, decompositions, strict=True)
        )

    def targets_and_models(self) -> list[tuple[int, ValidatedModel]]:
        """Return every pair of a target's index and a model, in the order of the tables' rows."""
        return [(target, model) for target in range(len(self.targets)) for model in self.models]

    def key_columns(self, target: TargetIndex, model: ValidatedModel) -> dict[str, Any]:
        """Return the cells "target", "model" and "gamma", which identify a row of a table."""
        gamma = np.nan if model.gamma is None else model.gamma
        return {"target": self.targets[target], "model": model.name, "gamma": gamma}

    def __repr__(self) -> str:
        best = self.best
        chosen = [model is self.chosen_model(target) for target, model in self.targets_and_models()]
        unit = self.candidates.unit if self.candidates.penalised else "complexity"
        columns = {
            "target": best["target"],
            "model": best["model"],
            "γ": best["gamma"],
            unit: best["complexity"],
        }
        columns |= {name: best[name] for name in ("train_rmse", "cv_rmse", "test_rmse")}
        columns[""] = np.where(chosen, "chosen", "")
        if np.isnan(best["gamma"]).all():
            del columns["γ"]
        sizes = f"{counted(len(self.split.X), 'training row')}, {counted(len(self.split.X_test), 'test row')}"
        title = f"ModelSelection: {sizes} ({self.split_name} split), {counted(len(self.features), 'feature')}"
        return with_notes([title, text_table(columns, most=40)], self.notes)

    def _final_models(self) -> list[FittedModel]:
        return self._cached("final models", lambda: fit_final_models(self))

    def _new_rows(self, X: object) -> Floats:
        """Return the caller's new rows as checked, unscaled features (m, d)."""
        if self.frame is not None:
            return self.frame.new_rows(X)
        if set(self.features) & set(column_names(X) or ()):  # the names came from `feature_names`
            X = columns_like(X, "X", self.features)
        return checks.new_rows(X, len(self.features), gaps=self.fills_gaps)

    def _shaped(self, columns: Floats) -> Floats:
        """Return values (m, targets) in the shape of y, which is (m,) if y was flat."""
        return columns[:, 0] if self.flat_target else columns

    def _coefficient_rows(self, target: TargetIndex) -> dict[str, Any]:
        (model,) = self.models
        assert isinstance(model.path, LinearPath)
        best = model.path.best(target)
        intercept, slopes = model.path.unscaled_coefficients(self.split, best, target)
        tests = self.coefficient_tests(target)
        return {
            "target": self.targets[target],
            "model": model.name,
            "feature": np.array(["(intercept)", *self.features], object),
            "coefficient": np.append(intercept, slopes),
            "standardized": np.append(np.nan, model.path.effects(self.split, target)[:, best]),
            **{name: np.nan if tests is None else getattr(tests, name) for name in ("se", "t", "p")},
        }

    def _as_reported(self, complexity: Floats) -> NDArray[Any]:
        """Return the complexities as floats if they are penalties, and as integers if they are counts."""
        return complexity if self.candidates.penalised else complexity.astype(int)

    def _best_errors(self, target: TargetIndex, model: ValidatedModel) -> dict[str, Any]:
        best = model.path.best(target)
        return self._errors(target, model, slice(best, best + 1))

    def _errors(self, target: TargetIndex, model: ValidatedModel, indices: slice) -> dict[str, Any]:
        """Return the model's rows of the table `path`, for the complexities at `indices`."""
        path = model.path
        return {
            **self.key_columns(target, model),
            "complexity": self._as_reported(path.complexity[indices]),
            "train_rmse": path.train[indices, target],
            "cv_rmse": path.cv[indices, target],
            "test_rmse": path.test[indices, target],
            "sklearn_alpha": self.sklearn_alpha[indices],
        }


def stack_blocks(blocks: Iterable[Mapping[str, Any]]) -> Columns:
    """Concatenate blocks of rows into one table. Each block maps column names to arrays, or to scalars.

    A scalar is repeated down its block.
    """
    columns: dict[str, list[Any]] = {}
    for block in blocks:
        arrays = (np.array(value, object) if isinstance(value, str) else value for value in block.values())
        for name, column in zip(block, np.broadcast_arrays(*arrays), strict=True):
            columns.setdefault(name, []).append(column)
    return {name: np.concatenate(parts) for name, parts in columns.items()}
