"""Compare the test errors of tuned models in pairs, on one split or on several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.monitor import Monitor
from engine.selection.candidates import Candidates, ValidatedModel
from engine.selection.choice import choose
from engine.selection.estimators import Estimator, TunedFit
from engine.selection.grid import first_minimum
from engine.selection.splits import TargetIndex, TrainTestSplit
from engine.selection.uncertainty import (
    ROUNDING,
    UNKNOWN,
    Estimate,
    erratic_ratio,
    is_dominated_by_outliers,
    mean_over_splits,
    paired_gap,
    rmse,
    target_scale,
)

SPLITS_TO_SEE_OUTLIERS = 5

# A contender is tuned as a whole: several kernels, a linear method, or another estimator.
Contender = Candidates | Estimator
ModelIndex = int  # a position among the tuned models of a comparison


@dataclass(frozen=True, kw_only=True)
class TunedModel:
    """Hold one model's test predictions for one target, at the setting that cross-validation chose."""

    name: str
    gamma: float | None
    fit: TunedFit
    is_chosen: bool  # whether validation chose this model among those of its contender


@dataclass(frozen=True, kw_only=True)
class ModelScore:
    """Summarise one model's test error on one target, over all the splits.

    The defaults describe a model that has no test rows.
    """

    name: str
    gamma: float | None
    setting: Mapping[str, float]  # what its tuning chose on the first split
    test: Estimate = UNKNOWN  # the RMSE
    test_se: float = np.nan  # its standard error if the test rows are independent, as the tables give it
    is_outlier_driven: bool = False  # by `is_dominated_by_outliers`; False over several splits
    gap: Estimate = UNKNOWN  # how far the RMSE is above the best model's
    wins: int  # the number of splits on which the model had the least test error
    tied: bool | None = None  # whether it ties with the best model, as the best itself does

    @property
    def is_erratic(self) -> bool:
        """Return whether `Comparison.are_tied` denies a tie, though `gap` is within two standard errors."""
        return self.tied is False and self.gap.is_tie


@dataclass(frozen=True, kw_only=True)
class SplitScore:
    """Hold each model's test RMSE on one split and target, and the index of the winning model."""

    errors: Sequence[float]
    winner: ModelIndex


def at_best_complexity(
    models: Sequence[ValidatedModel],
    chosen: ValidatedModel,
    unit: str,
    split: TrainTestSplit,
    target: TargetIndex,
) -> list[TunedModel]:
    """Return each model's test predictions at the complexity of least cross-validated error.

    `chosen` is the model to mark as chosen, and `unit` is the complexity's name, such as "λ".
    """
    tuned_models = []
    for model in models:
        best = model.path.best(target)
        fit = TunedFit(model.path.on_test_rows(split, best, target), {unit: model.path.complexity[best]})
        tuned_models.append(
            TunedModel(name=model.name, gamma=model.gamma, fit=fit, is_chosen=model is chosen)
        )
    return tuned_models


def fit_contender(
    contender: Contender, split: TrainTestSplit, seed: int, monitor: Monitor
) -> list[list[TunedModel]]:
    """Tune and fit a set of candidates or an estimator. Return a list of tuned models for each target."""
    targets = range(split.Y.shape[1])
    if isinstance(contender, Candidates):
        models = contender.validate(split, seed, monitor)
        chosen = [choose(models, target, split.training_structure).model for target in targets]
        return [
            at_best_complexity(models, chosen[target], contender.unit, split, target) for target in targets
        ]
    fits = [contender.fit(split, target, seed, monitor.part(target, len(targets))) for target in targets]
    return [[TunedModel(name=contender.name, gamma=None, fit=fit, is_chosen=True)] for fit in fits]


def split_score(tuned_models: Sequence[TunedModel], split: TrainTestSplit, target: TargetIndex) -> SplitScore:
    """Return each model's test RMSE on one split, and the winner: the best of those with `is_chosen`."""
    y = split.Y_test[:, target]
    errors = [float(np.sqrt(np.mean((tuned.fit.predictions - y) ** 2))) for tuned in tuned_models]
    eligible = [index for index, tuned in enumerate(tuned_models) if tuned.is_chosen]
    return SplitScore(errors=errors, winner=eligible[first_minimum([errors[index] for index in eligible])])


class Comparison:
    """Compare the models' test errors on one target, over one split or several.

    The models' predictions are those of the first split, and `later` holds the errors on the other splits.
    Standard errors come from the test rows if there is one split, and otherwise from the spread between
    splits.
    """

    def __init__(
        self,
        tuned_models: Sequence[TunedModel],
        split: TrainTestSplit,
        target: TargetIndex,
        later: Sequence[SplitScore],
    ) -> None:
        self._tuned_models = tuned_models
        self._y = split.Y_test[:, target]
        self._train_rows = len(split.X)
        self._clusters = split.test_clusters
        self._scale = float(target_scale(split.Y_test)[target])
        self._split_scores = [split_score(tuned_models, split, target), *later]
        self._errors = (
            np.array([score.errors for score in self._split_scores]) / self._scale
        )  # (splits, models)

    def test_error(self, model: ModelIndex) -> Estimate:
        """Return the test RMSE of the model with this index."""
        if len(self._split_scores) == 1:
            return rmse(self._squares(model), self._clusters).scaled(self._scale)
        return self._over_splits(self._errors[:, model]).scaled(self._scale)

    def gap(self, model: ModelIndex, other: ModelIndex) -> Estimate:
        """Return the test RMSE of `model` minus that of `other`; exactly 0 if that is only rounding."""
        if len(self._split_scores) == 1:
            gap = paired_gap(self._squares(model), self._squares(other), self._clusters)
        else:
            gap = self._over_splits(self._errors[:, model] - self._errors[:, other])
        return Estimate(0.0, 0.0) if abs(gap.value) < ROUNDING else gap.scaled(self._scale)

    def are_tied(self, model: ModelIndex, other: ModelIndex) -> bool:
        """Return whether two models' test RMSEs differ by at most two standard errors of the difference.

        A model that fails badly now and then has a large standard error, which must not earn it a tie. So the
        tie must survive capping the gaps at Tukey's fence (given SPLITS_TO_SEE_OUTLIERS splits), and giving
        the worse model the better one's standard error (if its own is over `erratic_ratio` times that).
        """
        if self.gap(model, other).value < 0:
            model, other = other, model
        gap = self.gap(model, other)
        if not gap.is_tie or gap.value == 0:
            return gap.is_tie
        splits = len(self._split_scores)
        if splits >= SPLITS_TO_SEE_OUTLIERS:
            gaps = self._errors[:, model] - self._errors[:, other]
            low, high = np.quantile(gaps, [0.25, 0.75])
            capped = self._over_splits(np.minimum(gaps, high + 1.5 * (high - low)))  # Tukey's fence
            if capped.is_significant and capped.value > 0:
                return False
        steady_error = self.test_error(other).error
        is_erratic = self.test_error(model).error > erratic_ratio(splits) * steady_error
        return not is_erratic or Estimate(gap.value, np.sqrt(2) * steady_error).is_tie

    def scores(self) -> list[ModelScore]:
        """Return each model's score, compared with the model of least mean test error."""
        best = first_minimum(self._errors.mean(axis=0))
        return [self._model_score(model, best) for model in range(len(self._tuned_models))]

    def _model_score(self, model: ModelIndex, best: ModelIndex) -> ModelScore:
        tuned = self._tuned_models[model]
        test = self.test_error(model)
        is_single = len(self._split_scores) == 1
        test_se = rmse(self._squares(model)).scaled(self._scale).error if is_single else test.error
        return ModelScore(
            name=tuned.name,
            gamma=tuned.gamma,
            setting=tuned.fit.setting,
            test=test,
            test_se=test_se,
            is_outlier_driven=is_single and is_dominated_by_outliers(test.value, test_se, len(self._y)),
            gap=self.gap(model, best),
            wins=sum(score.winner == model for score in self._split_scores),
            tied=model == best or self.are_tied(model, best),
        )

    def _squares(self, model: ModelIndex) -> Floats:
        """Return the model's squared test errors (1, test rows), in units of the target's scale."""
        return ((self._tuned_models[model].fit.predictions - self._y)[None] / self._scale) ** 2

    def _over_splits(self, values: Floats) -> Estimate:
        """Return the mean of one value for each split, with its standard error."""
        return mean_over_splits(values, test_rows=len(self._y), train_rows=self._train_rows)


def ranked(unranked: Sequence[ModelScore]) -> list[ModelScore]:
    """Return the scores sorted from the least test error to the greatest."""
    best = unranked[first_minimum([score.test.value for score in unranked])]
    order = np.argsort([score.test.value for score in unranked], kind="stable")
    return [best, *(unranked[index] for index in order if unranked[index] is not best)]
