"""Compute baselines for a selection's errors, and detect signs that the errors may mislead."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.selection.candidates import ValidatedModel
from engine.selection.grid import is_still_falling
from engine.selection.regularisation_paths import LandmarkPath, ValidationPath
from engine.selection.resampling import GroupedRows, TimeOrderedRows
from engine.selection.splits import TargetIndex, TrainTestSplit

FEWEST_TO_COMPARE = 10  # test rows with a gap, and without one
UNEVEN_SCALES = 100  # a ratio of standard deviations at which units decide distances and penalties


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    """Summarise how well some predictions match the actual values."""

    mse: float
    variance: float  # of the actual values
    r2: float  # 1 − mse/variance; NaN if the actual values are all the same
    worst: int  # the index of the largest error

    @property
    def rmse(self) -> float:
        """Return the root mean squared error."""
        return float(np.sqrt(self.mse))


def accuracy(actual: Floats, predicted: Floats) -> Accuracy:
    """Return the MSE, the R² and the worst row of `predicted` (m,) against `actual` (m,)."""
    with np.errstate(all="ignore"):  # what overflows is reported as infinite
        errors = predicted - actual
        mse = np.mean(errors**2)
        variance = actual.var()
        r2 = 1 - mse / variance if np.ptp(actual) > 0 else np.nan
    return Accuracy(mse=float(mse), variance=float(variance), r2=float(r2), worst=int(abs(errors).argmax()))


def baseline_rmse(split: TrainTestSplit, target: TargetIndex, seed: int = 0) -> float:
    """Return the test RMSE of always predicting the training mean; without test rows, its CV RMSE."""
    if split.has_test:
        return float(np.sqrt(np.mean(split.Y_test[:, target] ** 2)))
    y = split.Y[:, target]
    structure = split.training_structure
    if not structure.allows_leave_one_out:
        errors = np.concatenate([y[held_out] - y[train].mean() for train, held_out in structure.folds(seed)])
        return float(np.sqrt(np.mean(errors**2)))
    groups = np.arange(len(y)) if structure.clusters is None else structure.clusters
    means_of_others = (y.sum() - np.bincount(groups, y)) / (len(y) - np.bincount(groups))
    return float(np.sqrt(np.mean((y - means_of_others[groups]) ** 2)))


def features_constant_in_training(split: TrainTestSplit) -> Ints:
    """Return the indices of the features that are constant in the training rows but not in the test rows.

    A feature that is missing in every training row counts too.
    """
    constant = np.flatnonzero(split.deviations == 0)
    differs_in_test = (split.X_test[:, constant] != split.X[0, constant]).any(axis=0)
    return np.asarray(constant[differs_in_test | split.scaling.is_empty[constant]])


def dominant_feature(split: TrainTestSplit) -> int | None:
    """Return the index of the feature of largest standard deviation, if over UNEVEN_SCALES times another's.

    Constant features are ignored. Return None otherwise, and always for standardised features.
    """
    deviations = split.deviations
    narrowest = deviations[deviations > 0].min(initial=np.inf)
    if split.standardized or deviations.max() <= UNEVEN_SCALES * narrowest:
        return None
    return int(deviations.argmax())


def overfits(path: ValidationPath, target: TargetIndex) -> bool:
    """Return whether the most complex model's cross-validated RMSE is over 1.2 times the least."""
    return bool(path.cv[-1, target] > 1.2 * path.least_cv(target) > 0)


def needs_more_landmarks(path: LandmarkPath, count: int, n: int) -> bool:
    """Return whether the number of landmarks may be limiting the fit to n training rows.

    It may if all `count` < n requested landmarks were used, and some target's best fit has more than count/2
    degrees of freedom.
    """
    targets = range(path.df.shape[1])
    most_df = max(path.df[path.best(target), target] for target in targets)
    return bool(len(path.rows) == count < n and most_df > count / 2)


def latest_value_rmse(split: TrainTestSplit, target: TargetIndex) -> float:
    """Return the test error of repeating the target's latest training value, for rows in order of time."""
    times = split.training_structure
    assert isinstance(times, TimeOrderedRows)
    latest = split.Y[times.labels == times.labels.max(), target].mean()
    return float(np.sqrt(np.mean((split.Y_test[:, target] - latest) ** 2)))


def largest_errors(errors: Floats) -> tuple[Ints, float]:
    """Return the indices of the fewest errors that make over half of the sum of squares, and their share."""
    order = np.argsort(-abs(errors), kind="stable")
    shares = np.cumsum((errors[order] / errors[order[0]]) ** 2)
    shares /= shares[-1]
    count = 1 + int(np.argmax(shares > 0.5))
    return order[:count], float(shares[count - 1])


def rmse_without_gaps(split: TrainTestSplit, errors: Floats) -> float | None:
    """Return the RMSE of the complete test rows, if rows with imputed values have over twice that error.

    `errors` has an entry for each test row. Return None otherwise, or if there are under FEWEST_TO_COMPARE
    rows of either kind.
    """
    if split.gaps is None:
        return None
    is_filled = split.gaps[~split.is_train].any(axis=1)
    if min(is_filled.sum(), (~is_filled).sum()) < FEWEST_TO_COMPARE:
        return None
    with np.errstate(all="ignore"):
        filled, complete = (float(np.sqrt(np.mean(errors[rows] ** 2))) for rows in (is_filled, ~is_filled))
    return complete if filled > 2 * complete else None


def groups_on_both_sides(split: TrainTestSplit) -> int:
    """Return how many groups have both training and test rows. Only a user's own split can cause that."""
    if not isinstance(split.structure, GroupedRows):
        return 0
    labels = split.structure.labels
    return len(np.intersect1d(labels[split.is_train], labels[~split.is_train]))


@dataclass(frozen=True, kw_only=True)
class GammaEdge:
    """Describe a kernel whose best γ is the smallest or the largest that was tried."""

    is_smallest: bool
    still_falling: bool  # whether the error would fall further past it


def gamma_edge(
    series: Sequence[ValidatedModel], best: ValidatedModel, target: TargetIndex
) -> GammaEdge | None:
    """Return whether `best` has the smallest or the largest γ of `series`; None if neither, or if alone.

    `series` holds one kernel's models, sorted by γ.
    """
    index = series.index(best)
    if len(series) < 2 or 0 < index < len(series) - 1:
        return None
    octaves = np.diff(np.log2([model.gamma or 1 for model in series]))[0 if index == 0 else -1]
    errors = [model.path.least_cv(target) for model in series]
    return GammaEdge(is_smallest=index == 0, still_falling=is_still_falling(errors, index, octaves))
