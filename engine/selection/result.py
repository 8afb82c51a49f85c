"""The result of comparing models: their errors, the choice for each target, and its predictions."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine import checks
from engine.arrays import Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.limits import Limits
from engine.monitor import UNMONITORED, Monitor
from engine.selection.candidates import Candidates, KernelCandidates, ValidatedModel, chosen_among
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
from engine.selection.halves import HalvesDecomposition, decompose_by_halves
from engine.selection.learning import LearningCurve, learning_curve
from engine.selection.splits import TrainTestSplit
from engine.selection.uncertainty import Estimate

Columns = dict[str, NDArray[Any]]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class ModelSelection:
    """Validated models on one split of the data, and their comparison with others on further splits.

    Public are `predict`, `landmarks` and the tables `path`, `best`, `chosen`, `comparison`, `learning` and
    `decomposition`. Each table maps a column's name to an array. Errors are root mean squares, but for
    those of `decomposition`, which add up as mean squares.
    """

    candidates: Candidates
    models: list[ValidatedModel]
    split: TrainTestSplit
    rows: Ints  # the index in X of each row of the split
    actual: Floats  # the targets in those rows, (rows, targets)
    targets: tuple[str, ...]
    rank: int  # of the centred training features
    flat_target: bool  # whether y was given as (rows,)
    fills_gaps: bool  # whether NaN in a feature stands for its training mean
    seed: int
    limits: Limits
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
        """A row for each target: the one in `best` with the least cross-validated error."""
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
                "test_se": standing.test.error,
                "wins": standing.wins,
                "tied": standing.tied,
            }
            for target, name in enumerate(self.targets)
            for standing in self.standings(target)
        )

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

    def predict(self, X: object) -> Floats:
        """Each target's chosen model at the rows of X (m, d), which are in the data's own units.

        The result is (m,) if y was flat, and otherwise (m, targets).
        """
        size = DataSize.of(self.split)
        rows = checks.new_rows(X, size.d, gaps=self.fills_gaps)
        columns = []
        for target in range(len(self.targets)):
            path = self.chosen_model(target).path
            require_predictable(path, size, len(rows), self.limits)
            with np.errstate(all="ignore"):  # what overflows is reported as infinite
                columns.append(path.predict(self.split, rows, path.best(target), target))
        return columns[0] if self.flat_target else np.column_stack(columns)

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
        return ""

    @property
    def leave_one_out(self) -> bool:
        """Whether the models are validated by exact leave-one-out, and not by folds."""
        return self.candidates.leave_one_out(*self.split.X.shape)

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
        return chosen_among(self.models, target)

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

    def _entries(self, target: int) -> list[Entry]:
        own = entries_of_models(self.models, self.candidates.unit, self.split, target)
        return own + [entry for contender in self.against for entry in contender[target]]

    def _comparison(self, target: int) -> Comparison:
        if target not in self._comparisons:
            later = [scores[target] for scores in self.later]
            self._comparisons[target] = Comparison(self._entries(target), self.split, target, later)
        return self._comparisons[target]

    @cached_property
    def _comparisons(self) -> dict[int, Comparison]:
        """Those that were needed so far. Predicting the test rows through landmarks takes time."""
        return {}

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
