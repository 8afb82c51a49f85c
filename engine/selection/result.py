"""The result of comparing models: their errors, the choice for each target, and its predictions."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from engine import checks
from engine.arrays import Bools, Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.labels import column_names, columns_like
from engine.limits import Limits
from engine.monitor import UNMONITORED, Monitor
from engine.phrases import counted
from engine.printing import text_table, with_notes
from engine.selection.arguments import checked_level
from engine.selection.candidates import Candidates, KernelCandidates, ValidatedModel
from engine.selection.choice import Choice, choose
from engine.selection.comparison import (
    Comparison,
    Contender,
    Entry,
    SplitScore,
    Standing,
    entries_of_models,
    untested_standing,
)
from engine.selection.cost import DataSize, require_predictable
from engine.selection.diagnostics import accuracy
from engine.selection.frames import FrameData
from engine.selection.halves import HalvesDecomposition, decompose_by_halves
from engine.selection.inference import CoefficientTests, coefficient_tests
from engine.selection.learning import LearningCurve, learning_curve
from engine.selection.paths import LinearPath
from engine.selection.prediction import FittedModel, SeenRegion, refitted
from engine.selection.splits import TrainTestSplit
from engine.selection.uncertainty import Estimate, rests_on_few_rows, rmse, unit_of

T = TypeVar("T")
Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ModelSelection:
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

    candidates: Candidates
    models: list[ValidatedModel]
    split: TrainTestSplit
    rows: Ints  # the index in X of each row of the split
    actual: Floats  # the targets in those rows, (rows, targets)
    features: tuple[str, ...]
    targets: tuple[str, ...]
    rank: int  # of the centred training features
    flat_target: bool  # whether y was given as (rows,)
    fills_gaps: bool  # whether NaN in a feature stands for its training mean
    is_marked: bool  # whether the caller named the training rows
    notes: tuple[str, ...]  # on rows that were dropped, filled or kept together
    seed: int
    limits: Limits
    frame: FrameData | None = None  # how the columns were coded, if X was a DataFrame
    contenders: Sequence[Contender] = ()  # the further ones that are compared
    against: tuple[Sequence[Sequence[Entry]], ...] = ()  # for each of those, each target's entries
    later: tuple[Sequence[SplitScore], ...] = ()  # for each further split, each target's score
    draft: str = ""  # how it was made, if it is only a first estimate
    pending: str = ""  # how far the comparison has come, if it is not finished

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
        """A row for each target: that of its chosen model in `best`."""
        targets = range(len(self.targets))
        return stacked(self._best_errors(target, self.chosen_model(target)) for target in targets)

    @property
    def comparison(self) -> Columns:
        """A row for each target and model, with the further models: its test error over the splits."""
        return stacked(
            {
                "target": name,
                "model": standing.name,
                "gamma": np.nan if standing.gamma is None else standing.gamma,
                "test_rmse": [standing.test.value],
                "test_se": standing.test_se,
                "wins": standing.wins,
                "tied": standing.tied,
            }
            for target, name in enumerate(self.targets)
            for standing in self.standings(target)
        )

    @property
    def coefficients(self) -> Columns:
        """A row for each target's intercept and features, of a linear method on the training rows."""
        if isinstance(self.candidates, KernelCandidates):
            remedy = Message("Use a linear method, such as ", Parameter("method", "ols"), ".")
            raise InputError(
                Message("A kernel has a weight for each row, and no coefficients. ", remedy), "method"
            )
        return stacked(self._coefficient_rows(target) for target in range(len(self.targets)))

    @cached_property
    def learning(self) -> Columns:
        """A row for each target and training size, of the chosen model. It is computed on first use."""
        return self.learning_table([self.learning_curve(target) for target in range(len(self.targets))])

    @cached_property
    def decomposition(self) -> Columns:
        """A row for each target and complexity, of the chosen model. It is computed on first use."""
        return self.decomposition_table([self.decomposed(target) for target in range(len(self.targets))])

    @property
    def landmarks(self) -> int | None:
        """The most landmarks that a kernel was given; None if every fit is exact."""
        everyone = [self.candidates, *self.contenders]
        return next((each.landmarks for each in everyone if isinstance(each, KernelCandidates)), None)

    @property
    def split_name(self) -> str:
        """How the test rows were set aside: "random", "group", "time" or "column"."""
        return "column" if self.is_marked else self.split.structure.name

    @property
    def refits_to_predict(self) -> bool:
        """Whether new rows are predicted by a fit to every row, in place of the fit that was tested."""
        return self.split.has_test and not self.is_marked

    def predict(self, X: object) -> Floats:
        """Evaluate each target's chosen model at the rows of X (m, d), which are in the data's own units.

        The model is first fitted again to every row, unless `train` named the training rows. The result is
        (m,) if y was flat, and otherwise (m, targets).

        If the model was selected on a DataFrame, columns are matched by name and coded as before; an array
        must have that DataFrame's columns, without the targets, in their order. A gap or an unseen category
        then takes the training mean, with a warning, unless `missing` was "drop", which refuses it.
        """
        return self._shaped(self.predictions(self._final_models(), self._new_rows(X)))

    def interval(self, X: object, level: float = 0.9) -> tuple[Floats, Floats]:
        """Return the low and high ends, shaped as by `predict`, between which this share of targets falls.

        That holds on average over rows like the data's, and says nothing of a row that is `outside`.
        """
        level = checked_level(level)
        models = self._final_models()
        predicted = self.predictions(models, self._new_rows(X))
        below, above = np.transpose([model.margins(level) for model in models])
        return self._shaped(predicted + below), self._shaped(predicted + above)

    def outside(self, X: object) -> Bools:
        """Return whether each row of X (m, d) lies outside the rows that `predict` has learnt from: (m,)."""
        region = self._cached("region", lambda: SeenRegion.of(self._final_models()[0].split))
        return region.excludes(self._new_rows(X))

    def final_models(self, monitor: Monitor = UNMONITORED) -> list[FittedModel]:
        """Return the model that predicts new rows, for each target."""
        targets = range(len(self.targets))
        chosen = [self.chosen_model(target) for target in targets]
        if not self.refits_to_predict:
            return [self.tested_model(model, model.path.best(t), t) for t, model in enumerate(chosen)]
        every_row = self.split.with_every_row(self.actual)
        return [
            refitted(
                self.candidates.only(self.models.index(model)),
                model.path.best(target),
                every_row.with_target(target),
                self.seed,
                self.limits,
                monitor.part(target, len(targets)),
            )
            for target, model in enumerate(chosen)
        ]

    def predictions(self, models: Sequence[FittedModel], X: Floats) -> Floats:
        """Evaluate the `final_models` at X (m, d), unless that would pass the limits: (m, targets)."""
        for model in models:
            size = replace(DataSize.of(model.split), targets=len(models))
            require_predictable(model.path, size, len(X), self.limits)
        return np.column_stack([model.predict(X) for model in models])

    def tested_model(self, model: ValidatedModel, index: int, target: int) -> FittedModel:
        """Return a model as it was fitted to the training rows, at the complexity with this index."""
        return FittedModel(split=self.split, path=model.path, index=index, target=target)

    def standard_errors(self, model: ValidatedModel, target: int) -> Floats:
        """Return the standard error of a model's test RMSE at each complexity, allowing for dependent rows.

        The allowance is measured at the best complexity, and applied in proportion at the others.
        """
        independent = model.path.test_se[:, target]
        if not self.split.has_test or self.split.test_clusters is None:
            return independent
        with np.errstate(all="ignore"):
            squares = (self.test_misses(model, target) / unit_of(self.split.Y_test)[target])[None] ** 2
            widening = np.float64(rmse(squares, self.split.test_clusters).error) / rmse(squares).error
        return np.asarray(independent * widening)

    def test_misses(self, model: ValidatedModel, target: int) -> Floats:
        """Return a model's prediction minus the target at each test row, at its best complexity."""
        entry = self._entries(target)[self.models.index(model)]
        return entry.fit.predictions - self.split.Y_test[:, target]

    def test_r2(self, target: int) -> float:
        """Return the chosen model's R² on the test rows."""
        actual = self.split.Y_test[:, target]
        return accuracy(actual, actual + self.test_misses(self.chosen_model(target), target)).r2

    def is_rough(self, model: ValidatedModel, index: int, target: int) -> bool:
        """Return whether a few test rows carry most of a model's test error at one complexity."""
        path = model.path
        return rests_on_few_rows(
            path.test[index, target], path.test_se[index, target], len(self.split.X_test)
        )

    def coefficient_tests(self, target: int) -> CoefficientTests | None:
        """Return the standard errors and tests of a target's coefficients, if the method is least squares."""
        path = self.models[0].path
        if self.candidates.name != "ols" or not isinstance(path, LinearPath):
            return None
        with np.errstate(all="ignore"):
            return self._cached(("tests", target), lambda: coefficient_tests(self.split, path, target))

    def standings(self, target: int) -> list[Standing]:
        """The standing on a target of each model, and then of each further one."""
        with np.errstate(all="ignore"):  # what overflows is reported as infinite
            if not self.split.has_test:
                return [untested_standing(entry) for entry in self._entries(target)]
            return self._comparison(target).standings()

    def gap_between(self, model: ValidatedModel, other: ValidatedModel, target: int) -> Estimate:
        """How far one model's test RMSE is above another's, over all the splits."""
        with np.errstate(all="ignore"):
            return self._comparison(target).gap(self.models.index(model), self.models.index(other))

    def are_tied(self, model: ValidatedModel, other: ValidatedModel, target: int) -> bool:
        """Return whether two models' test errors differ by no more than chance explains."""
        with np.errstate(all="ignore"):
            return self._comparison(target).are_tied(self.models.index(model), self.models.index(other))

    def learning_curve(self, target: int, monitor: Monitor = UNMONITORED) -> LearningCurve:
        """The learning curve of a target's chosen model."""
        model = self.chosen_model(target)
        with np.errstate(all="ignore"):
            return learning_curve(
                self._refittable(model), model, self.split, target, self.seed, self.limits, monitor
            )

    def decomposed(self, target: int, monitor: Monitor = UNMONITORED) -> HalvesDecomposition:
        """The variance and the rest of the error of a target's chosen model, at every complexity."""
        candidates = self._refittable(self.chosen_model(target))
        with np.errstate(all="ignore"):
            return decompose_by_halves(
                candidates, self.split.with_target(target), self.seed, self.limits, monitor
            )

    def learning_table(self, curves: Sequence[LearningCurve]) -> Columns:
        """The table `learning`, from each target's curve."""
        return stacked(
            {
                "target": name,
                "train_rows": curve.train_rows,
                "train_rmse": curve.train,
                "test_rmse": curve.test,
                "test_se": curve.test_se,
            }
            for name, curve in zip(self.targets, curves, strict=True)
        )

    def decomposition_table(self, decompositions: Sequence[HalvesDecomposition]) -> Columns:
        """The table `decomposition`, from each target's."""
        return stacked(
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

    @property
    def why_no_refits(self) -> str:
        """Why no learning curve or decomposition can be made, or "" if they can."""
        if not self.split.has_test:
            return Message("This needs test rows. Keep some with ", Parameter("test_fraction", 0.5), ".")
        if len(self.split.X) < 4:
            return (
                f"This needs two halves of 2 training rows or more, and there are {len(self.split.X)} in all."
            )
        if self.split.training_structure.largest_unit >= len(self.split.X) // 2:
            return "This needs two halves of the training rows, and one group or time holds half of them."
        return ""

    @property
    def leave_one_out(self) -> bool:
        """Whether the models are validated by leaving out each row or group, and not by folds."""
        return self.models[0].path.folds is None

    @property
    def validation(self) -> str:
        """How the models are validated, in a few words."""
        structure = self.split.structure.name
        if self.leave_one_out:
            return "leave-one-group-out" if structure == "group" else "leave-one-out"
        folds = counted(self.models[0].path.folds or 0, "fold")
        return folds + {"group": " of whole groups", "time": ", forwards in time"}.get(structure, "")

    @property
    def complexity(self) -> Floats:
        """The complexities, which all the models share."""
        return self.models[0].path.complexity

    @property
    def sklearn_alpha(self) -> Floats:
        """scikit-learn's `alpha` for each complexity."""
        return self.candidates.sklearn_alpha(self.complexity, len(self.split.X))

    def by_validation(self, target: int) -> list[ValidatedModel]:
        """Return the models from the least cross-validated error on a target to the greatest."""
        leader = self.choice(target).leader
        order = np.argsort([model.path.least_cv(target) for model in self.models], kind="stable")
        return [leader, *(self.models[index] for index in order if self.models[index] is not leader)]

    def ranked_models(self, target: int) -> list[ValidatedModel]:
        """Return a target's chosen model, and then the others by their cross-validated error."""
        chosen = self.chosen_model(target)
        return [chosen, *(model for model in self.by_validation(target) if model is not chosen)]

    def choice(self, target: int) -> Choice:
        """Return the choice among the models for a target, in which the test rows have no part."""
        with np.errstate(all="ignore"):
            return self._cached(
                ("choice", target), lambda: choose(self.models, target, self.split.training_structure)
            )

    def chosen_model(self, target: int) -> ValidatedModel:
        """Return the model that is chosen for a target."""
        return self.choice(target).model

    def gamma_series(self, name: str) -> list[ValidatedModel]:
        """The models of one kernel, from the smallest γ. One without γ has a single model."""
        return sorted((model for model in self.models if model.name == name), key=lambda m: m.gamma or 0)

    def best_of_each_kernel(self, target: int) -> list[ValidatedModel]:
        """Each kernel at its best γ on a target, the best kernel first."""
        best: dict[str, ValidatedModel] = {}
        for model in self.by_validation(target):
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

    def _cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, which is called once for each key."""
        if key not in self._cache:
            self._cache[key] = compute()
        return cast(T, self._cache[key])

    @cached_property
    def _cache(self) -> dict[Hashable, object]:
        # Not a field, so that a copy made by `replace` starts with an empty cache.
        return {}

    def _entries(self, target: int) -> list[Entry]:
        own = self._cached(
            ("entries", target),
            lambda: entries_of_models(
                self.models, self.chosen_model(target), self.candidates.unit, self.split, target
            ),
        )
        return own + [entry for contender in self.against for entry in contender[target]]

    def _comparison(self, target: int) -> Comparison:
        later = [scores[target] for scores in self.later]
        return self._cached(
            ("comparison", target), lambda: Comparison(self._entries(target), self.split, target, later)
        )

    def _final_models(self) -> list[FittedModel]:
        return self._cached("final models", self.final_models)

    def _new_rows(self, X: object) -> Floats:
        if self.frame is not None:
            return self.frame.new_rows(X)
        if set(self.features) & set(column_names(X) or ()):  # the names came from `feature_names`
            X = columns_like(X, "X", self.features)
        return checks.new_rows(X, len(self.features), gaps=self.fills_gaps)

    def _shaped(self, columns: Floats) -> Floats:
        return columns[:, 0] if self.flat_target else columns

    def _coefficient_rows(self, target: int) -> dict[str, Any]:
        (model,) = self.models
        assert isinstance(model.path, LinearPath)
        best = model.path.best(target)
        intercept, slopes = model.path.in_own_units(self.split, best, target)
        tests = self.coefficient_tests(target)
        return {
            "target": self.targets[target],
            "model": model.name,
            "feature": np.array(["(intercept)", *self.features], object),
            "coefficient": np.append(intercept, slopes),
            "standardized": np.append(np.nan, model.path.effects(self.split, target)[:, best]),
            **{name: np.nan if tests is None else getattr(tests, name) for name in ("se", "t", "p")},
        }

    def _refittable(self, model: ValidatedModel) -> Candidates:
        if reason := self.why_no_refits:
            raise InputError(reason, "test_fraction")
        return self.candidates.only(self.models.index(model))

    def _as_reported(self, complexity: Floats) -> NDArray[Any]:
        return complexity if self.candidates.penalised else complexity.astype(int)

    def _best_errors(self, target: int, model: ValidatedModel) -> dict[str, Any]:
        best = model.path.best(target)
        return self._errors(target, model, slice(best, best + 1))

    def _errors(self, target: int, model: ValidatedModel, indices: slice) -> dict[str, Any]:
        path = model.path
        return {
            **self.key_columns(target, model),
            "complexity": self._as_reported(path.complexity[indices]),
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
