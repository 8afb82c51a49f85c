"""Predict new rows with the chosen model, with prediction intervals and a check for extrapolation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from engine.arrays import Bools, Floats
from engine.errors import InputError, Message, Parameter
from engine.limits import Limits
from engine.linalg.svd import thin_svd
from engine.monitor import UNMONITORED, Monitor
from engine.selection.evaluation import EvaluatedModels
from engine.selection.regularisation_paths import ComplexityIndex, ValidationPath
from engine.selection.resource_limits import DataSize, checked_work, require_predictable
from engine.selection.splits import Scaling, TargetIndex, TrainTestSplit

MARGIN = 0.1  # share of a feature's range by which an ordinary new row may pass the training rows
TOLERATED_SHORTFALL = 0.1  # how far an interval's coverage may fall below its level
OFF_SPAN = 0.1  # standard deviations, by which a row may break a linear relation that all the data obeys


@dataclass(frozen=True)
class FittedModel:
    """Hold one model at one complexity, for one target, with the split that it was fitted to."""

    split: TrainTestSplit
    path: ValidationPath
    index: ComplexityIndex
    target: TargetIndex

    def predict(self, X: Floats) -> Floats:
        """Return the prediction at each row of X (m, d), which is in the data's own units: (m,)."""
        with np.errstate(all="ignore"):  # what overflows is reported as infinite
            return self.path.predict(self.split, X, self.index, self.target)

    @property
    def residuals(self) -> Floats:
        """Return the stored cross-validation residuals (actual − predicted) of the training rows."""
        return self.path.held_out.residuals[:, self.index, self.target]

    def margins(self, level: float) -> tuple[float, float]:
        """Return the offsets (low, high) from a prediction to the ends of an interval with coverage `level`.

        They are quantiles of the held-out residuals, so they follow skewed noise (the jackknife interval).
        Unless `has_enough_residuals`, they are widened to Student's t interval. Both are NaN if any residual
        is.
        """
        residuals = self.residuals
        if not np.isfinite(residuals).all():
            return np.nan, np.nan
        tail = (1 - level) / 2
        # A new residual falls below the k-th smallest of n with probability k/(n + 1).
        low, high = np.quantile(residuals, [tail, 1 - tail], method="weibull")
        if not has_enough_residuals(len(residuals), level):
            from scipy.special import stdtrit

            reach = stdtrit(len(residuals), 1 - tail) * np.sqrt(np.mean(residuals**2))
            low, high = min(low, -reach), max(high, reach)
        return float(low), float(high)

    def low_coverage(self, level: float) -> float | None:
        """Return the share of test rows inside the interval if it is too low, and otherwise None.

        Too low is below `level` by more than both TOLERATED_SHORTFALL and three standard errors.
        """
        split = self.split
        low, high = self.margins(level)
        with np.errstate(all="ignore"):
            residuals = split.Y_test[:, self.target] - self.path.on_test_rows(split, self.index, self.target)
        share = coverage(residuals, low, high)
        # Both the residuals that sized the interval and the test rows are samples.
        error = np.sqrt(level * (1 - level) * (1 / len(self.residuals) + 1 / len(residuals)))
        return share if level - share > max(3 * error, TOLERATED_SHORTFALL) else None


def coverage(residuals: Floats, low: float, high: float) -> float:
    """Return the share of the residuals (actual − predicted) that lie from `low` to `high`."""
    return 1 - float(np.mean((residuals < low) | (residuals > high)))


def has_enough_residuals(count: int, level: float) -> bool:
    """Return whether the range of `count` residuals is expected to hold the share `level` of new ones."""
    return (count - 1) / (count + 1) >= level - 1e-12


def fit_final_models(selection: EvaluatedModels, monitor: Monitor = UNMONITORED) -> list[FittedModel]:
    """Return each target's chosen model, refitted to every row unless the caller named the training rows."""
    split = selection.split
    chosen = [selection.chosen_model(target) for target in range(len(selection.targets))]
    if not selection.refits_to_predict:
        return [FittedModel(split, model.path, model.path.best(t), t) for t, model in enumerate(chosen)]
    every_row = split.with_every_row(selection.actual)
    refitted = []
    for target, model in enumerate(chosen):
        split = every_row.with_target(target)
        candidates, index = selection.candidates_of(model).for_refit(model.path.best(target), len(split.X))
        try:
            checked_work(candidates, DataSize.of(split), selection.limits)
        except InputError as error:
            cause = Message(Parameter("predict"), " fits the chosen model to every row, which makes ")
            raise InputError(Message(cause, error.message), "predict", *error.fields) from None
        with np.errstate(all="ignore"):
            (refit,) = candidates.validate(
                split, selection.seed, monitor.part(target, len(chosen)).uncached()
            )
        refitted.append(FittedModel(split, refit.path, index, target=0))
    return refitted


def predict_targets(models: Sequence[FittedModel], X: Floats, limits: Limits) -> Floats:
    """Return the predictions (m, targets) of one model per target at the unscaled rows X (m, d).

    Raise InputError if the work or memory would pass the limits.
    """
    for model in models:
        require_predictable(
            model.path, replace(DataSize.of(model.split), targets=len(models)), len(X), limits
        )
    return np.column_stack([model.predict(X) for model in models])


@dataclass(frozen=True, kw_only=True)
class TrainingRegion:
    """Describe the region that a split's training rows fill, in order to detect extrapolation."""

    split: TrainTestSplit
    scaling: Scaling  # z-scores the split's features
    low: Floats  # each z-scored feature's least value, less the margin
    high: Floats
    directions: Floats  # (d, r): the principal axes
    singular: Floats  # (r,)
    max_leverage: float  # infinite if there are too few rows to know the shape of their cloud

    @classmethod
    def of(cls, split: TrainTestSplit) -> "TrainingRegion":
        """Return the region of the training rows of `split`."""
        scaling = Scaling.learn(split.X, standardize=True)
        Z = scaling(split.X)
        margin = MARGIN * np.ptp(Z, axis=0) + 1e-9
        svd = thin_svd(Z)
        n, rank = svd.basis.shape
        leverages = np.vecdot(svd.basis, svd.basis)
        # A training row pulls the cloud towards itself, so each is measured as if it had been left out.
        remainders = 1 - 1 / n - leverages
        left_out = leverages[remainders > 1e-6] / remainders[remainders > 1e-6]
        return cls(
            split=split,
            scaling=scaling,
            low=Z.min(axis=0) - margin,
            high=Z.max(axis=0) + margin,
            directions=svd.directions,
            singular=svd.singular,
            max_leverage=max(leverages.max(), left_out.max(initial=0)) if n > 2 * rank else np.inf,
        )

    def excludes(self, X: Floats) -> Bools:
        """Return whether each row of X (m, d), in the data's own units, lies outside the region.

        The rule is that of `excludes_scaled`. A NaN is outside too, in a feature that no training row lacked.
        """
        split = self.split
        is_gap = np.isnan(X)
        if split.gaps is not None:
            is_gap &= ~split.gaps[split.is_train].any(axis=0)
        with np.errstate(all="ignore"):
            return np.asarray(is_gap.any(axis=1) | self.excludes_scaled(split.scaling(X)))

    def excludes_scaled(self, X: Floats) -> Bools:
        """Return whether each scaled row of X (m, d) is outside the region.

        A row is outside if it passes a feature's range by over the share MARGIN. If n > 2·rank, it is also
        outside if it breaks the training rows' linear relations by OFF_SPAN, or passes `max_leverage` by
        MARGIN.
        """
        with np.errstate(all="ignore"):
            Z = self.scaling(X)
            is_outside = ((self.low > Z) | (self.high < Z)).any(axis=1)
            if self.max_leverage == np.inf:
                return np.asarray(is_outside)
            scores = Z @ self.directions
            is_outside |= abs(Z - scores @ self.directions.T).max(axis=1) > OFF_SPAN
            scores /= self.singular
            return np.asarray(is_outside | (np.vecdot(scores, scores) > (1 + MARGIN) * self.max_leverage))
