"""Which model predicts best, and how surely: test errors on one or more splits, compared in pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.monitor import Monitor
from engine.selection.candidates import Candidates, ValidatedModel, chosen_among
from engine.selection.estimators import Estimator, TunedFit
from engine.selection.minimum import first_minimum
from engine.selection.splits import TrainTestSplit
from engine.selection.uncertainty import (
    ROUNDING,
    UNKNOWN,
    Estimate,
    mean_over_splits,
    paired_gap,
    rmse,
    unit_of,
)

FAR_BEHIND = 0.25  # of the best model's error

# What is tuned as one: several kernels, a linear method, or another estimator.
Contender = Candidates | Estimator


@dataclass(frozen=True, kw_only=True)
class Entry:
    """One tuned model on one split and target."""

    name: str
    gamma: float | None
    fit: TunedFit
    is_chosen: bool  # by validation, among the models of its contender


@dataclass(frozen=True, kw_only=True)
class Standing:
    """How one model did on one target, over all the splits."""

    name: str
    gamma: float | None
    setting: Mapping[str, float]  # what its tuning chose on the first split
    test: Estimate  # the RMSE
    gap: Estimate  # how far that is above the best model's
    wins: int
    tied: bool | None  # with the best, which is tied with itself; None without test rows

    @property
    def is_tied_by_doubt(self) -> bool:
        """Whether it is far behind the best, and tied only because that gap is so uncertain."""
        best = self.test.value - self.gap.value
        return bool(self.tied) and self.gap.value > FAR_BEHIND * best


@dataclass(frozen=True, kw_only=True)
class SplitScore:
    """The test RMSE of each model on one split and target, and the index of the model that won it."""

    errors: Sequence[float]
    winner: int


def entries_of_models(
    models: Sequence[ValidatedModel], unit: str, split: TrainTestSplit, target: int
) -> list[Entry]:
    """Validated models, each at its best complexity, which is called `unit`."""
    chosen = chosen_among(models, target)
    entries = []
    for model in models:
        best = model.path.best(target)
        fit = TunedFit(model.path.on_test_rows(split, best, target), {unit: model.path.complexity[best]})
        entries.append(Entry(name=model.name, gamma=model.gamma, fit=fit, is_chosen=model is chosen))
    return entries


def entries_of(contender: Contender, split: TrainTestSplit, seed: int, monitor: Monitor) -> list[list[Entry]]:
    """Tune and fit a contender. Return the entries of its models, for each target."""
    targets = range(split.Y.shape[1])
    if isinstance(contender, Candidates):
        models = contender.validate(split, seed, monitor)
        return [entries_of_models(models, contender.unit, split, target) for target in targets]
    fits = [contender.fit(split, target, seed, monitor.part(target, len(targets))) for target in targets]
    return [[Entry(name=contender.name, gamma=None, fit=fit, is_chosen=True)] for fit in fits]


def split_score(entries: Sequence[Entry], split: TrainTestSplit, target: int) -> SplitScore:
    """Score a split. Each contender enters the model that validation chose, and the least test error wins."""
    y = split.Y_test[:, target]
    errors = [float(np.sqrt(np.mean((entry.fit.predictions - y) ** 2))) for entry in entries]
    entered = [index for index, entry in enumerate(entries) if entry.is_chosen]
    return SplitScore(errors=errors, winner=entered[first_minimum([errors[index] for index in entered])])


class Comparison:
    """The models' test errors on one target, from their `entries` on the first split and any `later` scores.

    On one split the standard errors come from the test rows, and on several from the spread between splits.
    """

    def __init__(
        self, entries: Sequence[Entry], split: TrainTestSplit, target: int, later: Sequence[SplitScore]
    ) -> None:
        self._entries = entries
        self._y = split.Y_test[:, target]
        self._train_rows = len(split.X)
        self._unit = float(unit_of(split.Y_test)[target])
        self._scores = [split_score(entries, split, target), *later]
        self._errors = np.array([score.errors for score in self._scores]) / self._unit  # (splits, models)

    def test_error(self, model: int) -> Estimate:
        """The test RMSE of the model with this index."""
        if len(self._scores) == 1:
            return rmse(self._squares(model)).scaled(self._unit)
        return self._over_splits(self._errors[:, model]).scaled(self._unit)

    def gap(self, model: int, other: int) -> Estimate:
        """How far one model's test RMSE is above another's. A gap of rounding is none."""
        if len(self._scores) == 1:
            gap = paired_gap(self._squares(model), self._squares(other))
        else:
            gap = self._over_splits(self._errors[:, model] - self._errors[:, other])
        return Estimate(0.0, 0.0) if abs(gap.value) < ROUNDING else gap.scaled(self._unit)

    def standings(self) -> list[Standing]:
        """Each model's standing against the one of least test error."""
        best = first_minimum(self._errors.mean(axis=0))
        gaps = [self.gap(model, best) for model in range(len(self._entries))]
        return [
            Standing(
                name=entry.name,
                gamma=entry.gamma,
                setting=entry.fit.setting,
                test=self.test_error(model),
                gap=gap,
                wins=sum(score.winner == model for score in self._scores),
                tied=model == best or gap.is_tie,
            )
            for model, (entry, gap) in enumerate(zip(self._entries, gaps, strict=True))
        ]

    def _squares(self, model: int) -> Floats:
        return ((self._entries[model].fit.predictions - self._y)[None] / self._unit) ** 2

    def _over_splits(self, values: Floats) -> Estimate:
        return mean_over_splits(values, test_rows=len(self._y), train_rows=self._train_rows)


def untested_standing(entry: Entry) -> Standing:
    """The standing of a model where there are no test rows."""
    return Standing(
        name=entry.name,
        gamma=entry.gamma,
        setting=entry.fit.setting,
        test=UNKNOWN,
        gap=UNKNOWN,
        wins=int(entry.is_chosen),
        tied=None,
    )


def ranked(unranked: Sequence[Standing]) -> list[Standing]:
    """The standings from the least test error to the greatest."""
    best = unranked[first_minimum([standing.test.value for standing in unranked])]
    order = np.argsort([standing.test.value for standing in unranked], kind="stable")
    return [best, *(unranked[index] for index in order if unranked[index] is not best)]
