"""Figures that put a selection's errors in context, and signs that they may mislead."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.selection.candidates import ValidatedModel
from engine.selection.minimum import is_still_falling
from engine.selection.regularisation_paths import LandmarkPath, ValidationPath
from engine.selection.resampling import GroupedRows, TimeOrderedRows
from engine.selection.splits import TargetIndex, TrainTestSplit

FEWEST_TO_COMPARE = 10  # test rows with a gap, and without one
UNEVEN_SCALES = 100  # a ratio of standard deviations at which units decide distances and penalties


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """How well some predictions match the actual values."""

    mse: float
    variance: float  # of the actual values
    r2: float  # 1 − mse/variance; NaN if the actual values are all the same
    worst: int  # the index of the largest miss

    @property
    def rmse(self) -> float:
        """The root mean squared error."""
        return float(np.sqrt(self.mse))


def accuracy(actual: Floats, predicted: Floats) -> Accuracy:
    """Compare `predicted` (m,) with `actual` (m,)."""
    with np.errstate(all="ignore"):  # what overflows is reported as infinite
        misses = predicted - actual
        mse = np.mean(misses**2)
        variance = actual.var()
        r2 = 1 - mse / variance if np.ptp(actual) > 0 else np.nan
    return Accuracy(mse=float(mse), variance=float(variance), r2=float(r2), worst=int(abs(misses).argmax()))


def baseline_rmse(split: TrainTestSplit, target: TargetIndex, seed: int = 0) -> float:
    """Return the error of always predicting the training mean: on the test rows, or else by validation."""
    if split.has_test:
        return float(np.sqrt(np.mean(split.Y_test[:, target] ** 2)))
    y = split.Y[:, target]
    structure = split.training_structure
    if not structure.allows_leave_one_out:
        misses = np.concatenate([y[held_out] - y[train].mean() for train, held_out in structure.folds(seed)])
        return float(np.sqrt(np.mean(misses**2)))
    groups = np.arange(len(y)) if structure.clusters is None else structure.clusters
    means_of_others = (y.sum() - np.bincount(groups, y)) / (len(y) - np.bincount(groups))
    return float(np.sqrt(np.mean((y - means_of_others[groups]) ** 2)))


def features_constant_in_training(split: TrainTestSplit) -> Ints:
    """The features that are the same in every training row, but not in every test row."""
    constant = np.flatnonzero(split.deviations == 0)
    differs_in_test = (split.X_test[:, constant] != split.X[0, constant]).any(axis=0)
    return np.asarray(constant[differs_in_test | split.scaling.is_empty[constant]])


def dominant_feature(split: TrainTestSplit) -> int | None:
    """The widest feature, if they are not standardised and it spreads 100 times as far as another."""
    deviations = split.deviations
    narrowest = deviations[deviations > 0].min(initial=np.inf)
    if split.standardized or deviations.max() <= UNEVEN_SCALES * narrowest:
        return None
    return int(deviations.argmax())


def overfits(path: ValidationPath, target: TargetIndex) -> bool:
    """Whether the most complex model's cross-validated error is over a fifth above the least."""
    return bool(path.cv[-1, target] > 1.2 * path.least_cv(target) > 0)


def needs_more_landmarks(path: LandmarkPath, count: int, n: int) -> bool:
    """Whether all `count` of n rows were kept as landmarks, and some best fit has over half as many df."""
    targets = range(path.df.shape[1])
    most_df = max(path.df[path.best(target), target] for target in targets)
    return bool(len(path.rows) == count < n and most_df > count / 2)


def latest_value_rmse(split: TrainTestSplit, target: TargetIndex) -> float:
    """Return the test error of repeating the target's latest training value, for rows in order of time."""
    times = split.training_structure
    assert isinstance(times, TimeOrderedRows)
    latest = split.Y[times.labels == times.labels.max(), target].mean()
    return float(np.sqrt(np.mean((split.Y_test[:, target] - latest) ** 2)))


def largest_errors(misses: Floats) -> tuple[Ints, float]:
    """Return the indices of the fewest misses that make most of the squared error, and their share of it."""
    order = np.argsort(-abs(misses), kind="stable")
    shares = np.cumsum((misses[order] / misses[order[0]]) ** 2)
    shares /= shares[-1]
    count = 1 + int(np.argmax(shares > 0.5))
    return order[:count], float(shares[count - 1])


def rmse_without_gaps(split: TrainTestSplit, misses: Floats) -> float | None:
    """Return the RMSE of the test rows that had no gap, if the filled rows miss by over twice as much."""
    if split.gaps is None:
        return None
    is_filled = split.gaps[~split.is_train].any(axis=1)
    if min(is_filled.sum(), (~is_filled).sum()) < FEWEST_TO_COMPARE:
        return None
    with np.errstate(all="ignore"):
        filled, complete = (float(np.sqrt(np.mean(misses[rows] ** 2))) for rows in (is_filled, ~is_filled))
    return complete if filled > 2 * complete else None


def groups_on_both_sides(split: TrainTestSplit) -> int:
    """Return how many groups have both training and test rows, as only a split that was given can leave."""
    if not isinstance(split.structure, GroupedRows):
        return 0
    labels = split.structure.labels
    return len(np.intersect1d(labels[split.is_train], labels[~split.is_train]))


@dataclass(frozen=True, kw_only=True)
class GammaEdge:
    """A kernel's best γ that is at an end of those tried."""

    is_smallest: bool
    still_falling: bool  # whether the error would fall further past it


def gamma_edge(
    series: Sequence[ValidatedModel], best: ValidatedModel, target: TargetIndex
) -> GammaEdge | None:
    """Where the `best` of one kernel's models, which are sorted by γ, lies: None unless it is at an end."""
    index = series.index(best)
    if len(series) < 2 or 0 < index < len(series) - 1:
        return None
    octaves = np.diff(np.log2([model.gamma or 1 for model in series]))[0 if index == 0 else -1]
    errors = [model.path.least_cv(target) for model in series]
    return GammaEdge(is_smallest=index == 0, still_falling=is_still_falling(errors, index, octaves))
