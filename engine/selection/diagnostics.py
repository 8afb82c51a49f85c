"""Figures that put a selection's errors in context, and signs that they may mislead."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.selection.candidates import ValidatedModel
from engine.selection.minimum import first_minimum, is_still_falling
from engine.selection.paths import LandmarkPath, ValidationPath
from engine.selection.splits import TrainTestSplit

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


def baseline_rmse(split: TrainTestSplit, target: int) -> float:
    """The error of always predicting the training mean: on the test rows, or else by leave-one-out."""
    if split.has_test:
        return float(np.sqrt(np.mean(split.Y_test[:, target] ** 2)))
    n = len(split.Y)
    return float(split.Y[:, target].std() * n / (n - 1))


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


def overfits(path: ValidationPath, target: int) -> bool:
    """Whether the most complex model's cross-validated error is over a fifth above the least."""
    return bool(path.cv[-1, target] > 1.2 * path.least_cv(target) > 0)


def needs_more_landmarks(path: LandmarkPath, count: int, n: int) -> bool:
    """Whether all `count` of n rows were kept as landmarks, and some best fit has over half as many df."""
    targets = range(path.df.shape[1])
    most_df = max(path.df[path.best(target), target] for target in targets)
    return bool(len(path.rows) == count < n and most_df > count / 2)


def best_by_peeking(path: ValidationPath, split: TrainTestSplit, target: int) -> int | None:
    """The index of the least test error, if it is over 2% below the test error of the honest choice."""
    test = path.test[:, target]
    peeked = first_minimum(test)
    honest_error = np.nan_to_num(test[path.best(target)], nan=np.inf, posinf=np.inf)
    is_rounding = honest_error <= 1e-9 * abs(split.Y[:, target]).max()
    return peeked if test[peeked] < 0.98 * honest_error and not is_rounding else None


@dataclass(frozen=True, kw_only=True)
class GammaEdge:
    """A kernel's best γ that is at an end of those tried."""

    is_smallest: bool
    still_falling: bool  # whether the error would fall further past it


def gamma_edge(series: Sequence[ValidatedModel], best: ValidatedModel, target: int) -> GammaEdge | None:
    """Where the `best` of one kernel's models, which are sorted by γ, lies: None unless it is at an end."""
    index = series.index(best)
    if len(series) < 2 or 0 < index < len(series) - 1:
        return None
    octaves = np.diff(np.log2([model.gamma or 1 for model in series]))[0 if index == 0 else -1]
    errors = [model.path.least_cv(target) for model in series]
    return GammaEdge(is_smallest=index == 0, still_falling=is_still_falling(errors, index, octaves))
