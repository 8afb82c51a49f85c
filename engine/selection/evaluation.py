"""Hold the validated models of a selection, the choice among them, and their errors on the test rows."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar, cast

import numpy as np

from engine.arrays import Floats, Ints
from engine.limits import Limits
from engine.phrases import counted
from engine.selection.candidates import Candidates, KernelCandidates, ValidatedModel
from engine.selection.choice import Choice, choose
from engine.selection.comparison import (
    Comparison,
    Contender,
    ModelScore,
    SplitScore,
    TunedModel,
    at_best_complexity,
)
from engine.selection.diagnostics import accuracy
from engine.selection.regularisation_paths import ComplexityIndex
from engine.selection.splits import TargetIndex, TrainTestSplit
from engine.selection.uncertainty import Estimate, is_dominated_by_outliers, rmse, target_scale

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class EvaluatedModels:
    """Hold the models that were validated on one split, choose among them, and compare their test errors.

    `ModelSelection` adds the public tables and prediction.
    """

    candidates: Candidates
    models: list[ValidatedModel]
    split: TrainTestSplit
    rows: Ints  # the index in X of each row of the split
    actual: Floats  # the targets in those rows, (rows, targets)
    features: tuple[str, ...]
    targets: tuple[str, ...]
    rank: int  # of the centred training features
    is_split_given: bool  # whether the caller named the training rows
    seed: int
    limits: Limits
    contenders: Sequence[Contender] = ()  # the further models that the argument `against` names
    against: tuple[Sequence[Sequence[TunedModel]], ...] = ()  # indexed by contender, target and model
    later: tuple[Sequence[SplitScore], ...] = ()  # indexed by further split and target
    draft: str = ""  # for an early estimate, how it was made, as in "from 2 of 5 folds"
    pending: str = ""  # while `against` or `repeats` still runs, how far it is, as in "from 2 of 10 splits"

    @property
    def landmarks(self) -> int | None:
        """Return how many Nyström landmarks the kernels were given, or None if every fit is exact."""
        everyone = [self.candidates, *self.contenders]
        return next((each.landmarks for each in everyone if isinstance(each, KernelCandidates)), None)

    @property
    def split_name(self) -> str:
        """Return how the test rows were set aside: "random", "group", "time" or "column"."""
        return "column" if self.is_split_given else self.split.structure.name

    @property
    def refits_to_predict(self) -> bool:
        """Return whether new rows are predicted by a refit to all rows, and not by the tested fit."""
        return self.split.has_test and not self.is_split_given

    @property
    def leave_one_out(self) -> bool:
        """Return whether the models are validated by leaving out each row or group, and not by folds."""
        return self.models[0].path.folds is None

    @property
    def validation(self) -> str:
        """Return the name of the validation scheme, such as "leave-one-out" or "5 folds of whole groups"."""
        structure = self.split.structure.name
        if self.leave_one_out:
            return "leave-one-group-out" if structure == "group" else "leave-one-out"
        folds = counted(self.models[0].path.folds or 0, "fold")
        return folds + {"group": " of whole groups", "time": ", forwards in time"}.get(structure, "")

    @property
    def complexity(self) -> Floats:
        """Return the grid of complexities (penalties or counts), which all the models share."""
        return self.models[0].path.complexity

    @property
    def sklearn_alpha(self) -> Floats:
        """Return scikit-learn's `alpha` for each complexity."""
        return self.candidates.sklearn_alpha(self.complexity, len(self.split.X))

    def choice(self, target: TargetIndex) -> Choice:
        """Return a target's Choice, by `choose`. Test rows play no part."""
        with np.errstate(all="ignore"):
            return self._cached(
                ("choice", target), lambda: choose(self.models, target, self.split.training_structure)
            )

    def chosen_model(self, target: TargetIndex) -> ValidatedModel:
        """Return the model that is chosen for a target."""
        return self.choice(target).model

    def ranked_by_cv(self, target: TargetIndex) -> list[ValidatedModel]:
        """Return the models from the least cross-validated error on a target to the greatest."""
        cv_best = self.choice(target).cv_best
        order = np.argsort([model.path.least_cv(target) for model in self.models], kind="stable")
        return [cv_best, *(self.models[index] for index in order if self.models[index] is not cv_best)]

    def ranked_models(self, target: TargetIndex) -> list[ValidatedModel]:
        """Return a target's chosen model, and then the others by their cross-validated error."""
        chosen = self.chosen_model(target)
        return [chosen, *(model for model in self.ranked_by_cv(target) if model is not chosen)]

    def candidates_of(self, model: ValidatedModel) -> Candidates:
        """Return the candidates that fit `model` alone, for refitting it to other rows."""
        return self.candidates.only(self.models.index(model))

    def gamma_series(self, name: str) -> list[ValidatedModel]:
        """Return the models of the named kernel, from the smallest γ. A kernel without γ has one model."""
        return sorted((model for model in self.models if model.name == name), key=lambda m: m.gamma or 0)

    def best_of_each_kernel(self, target: TargetIndex) -> list[ValidatedModel]:
        """Return each kernel's model at its best γ, from the least cross-validated error to the greatest."""
        best: dict[str, ValidatedModel] = {}
        for model in self.ranked_by_cv(target):
            best.setdefault(model.name, model)
        return list(best.values())

    def standard_errors(self, model: ValidatedModel, target: TargetIndex) -> Floats:
        """Return the standard error of a model's test RMSE at each complexity, allowing for dependent rows.

        For such rows, all are scaled by the best complexity's ratio of clustered to plain standard error.
        """
        independent = model.path.test_se[:, target]
        if not self.split.has_test or self.split.test_clusters is None:
            return independent
        with np.errstate(all="ignore"):
            squares = (self.test_errors(model, target) / target_scale(self.split.Y_test)[target])[None] ** 2
            widening = np.float64(rmse(squares, self.split.test_clusters).error) / rmse(squares).error
        return np.asarray(independent * widening)

    def test_errors(self, model: ValidatedModel, target: TargetIndex) -> Floats:
        """Return a model's prediction minus the target at each test row, at its best complexity."""
        entry = self._tuned_models(target)[self.models.index(model)]
        return entry.fit.predictions - self.split.Y_test[:, target]

    def test_r2(self, target: TargetIndex) -> float:
        """Return the chosen model's R² on the test rows."""
        actual = self.split.Y_test[:, target]
        return accuracy(actual, actual + self.test_errors(self.chosen_model(target), target)).r2

    def is_outlier_driven(self, model: ValidatedModel, index: ComplexityIndex, target: TargetIndex) -> bool:
        """Return whether a model's test RMSE at complexity number `index` `is_dominated_by_outliers`."""
        path = model.path
        return is_dominated_by_outliers(
            path.test[index, target], path.test_se[index, target], len(self.split.X_test)
        )

    def scores(self, target: TargetIndex) -> list[ModelScore]:
        """Return the test score of each validated model, followed by those of the models of `against`."""
        with np.errstate(all="ignore"):  # what overflows is reported as infinite
            if not self.split.has_test:
                return [
                    ModelScore(
                        name=each.name, gamma=each.gamma, setting=each.fit.setting, wins=int(each.is_chosen)
                    )
                    for each in self._tuned_models(target)
                ]
            return self._comparison(target).scores()

    def gap_between(self, model: ValidatedModel, other: ValidatedModel, target: TargetIndex) -> Estimate:
        """Return the test RMSE of `model` minus that of `other`, averaged over the splits."""
        with np.errstate(all="ignore"):
            return self._comparison(target).gap(self.models.index(model), self.models.index(other))

    def are_tied(self, model: ValidatedModel, other: ValidatedModel, target: TargetIndex) -> bool:
        """Return whether two models' test RMSEs tie, by the rule of `Comparison.are_tied`."""
        with np.errstate(all="ignore"):
            return self._comparison(target).are_tied(self.models.index(model), self.models.index(other))

    def _cached(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Return `compute()`, which is called once for each key."""
        if key not in self._cache:
            self._cache[key] = compute()
        return cast(T, self._cache[key])

    @cached_property
    def _cache(self) -> dict[Hashable, object]:
        # Not a field, so that a copy made by `replace` starts with an empty cache.
        return {}

    def _tuned_models(self, target: TargetIndex) -> list[TunedModel]:
        """Return the test predictions of each validated model, and then of each model of `against`."""
        own = self._cached(
            ("tuned models", target),
            lambda: at_best_complexity(
                self.models, self.chosen_model(target), self.candidates.unit, self.split, target
            ),
        )
        return own + [entry for contender in self.against for entry in contender[target]]

    def _comparison(self, target: TargetIndex) -> Comparison:
        later = [scores[target] for scores in self.later]
        return self._cached(
            ("comparison", target), lambda: Comparison(self._tuned_models(target), self.split, target, later)
        )
