"""Define the interface that the three kinds of smoother share, and the errors that they report."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Bools, Floats, Ints
from engine.monitor import UNMONITORED, Monitor
from engine.risk.bias_variance import Risk
from engine.selection.grid import first_minimum

ROUNDING = 1e-12  # an error up to this share of the largest value is 0 but for rounding
_CACHED_FITS = 4


@dataclass(frozen=True, eq=False)
class Coverage:
    """Record which vertices have a value, and which of the others can be predicted."""

    component: Ints  # (n,), numbered from 0
    has_value: Bools  # (n,)

    @cached_property
    def measured(self) -> Ints:
        """Return the indices of the m vertices that have a value."""
        return np.flatnonzero(self.has_value)

    @property
    def values_in_component(self) -> Ints:
        """Return the number of values in each vertex's component: (n,)."""
        return np.bincount(self.component, self.has_value).astype(np.intp)[self.component]

    @cached_property
    def predicted(self) -> Ints:
        """Return the vertices that have no value but share a component with a value."""
        return np.flatnonzero(~self.has_value & (self.values_in_component > 0))

    @cached_property
    def unreached(self) -> Ints:
        """Return the vertices in components that have no value, which cannot be predicted."""
        return np.flatnonzero(self.values_in_component == 0)

    @cached_property
    def validated(self) -> Ints:
        """Return the vertices whose value can be left out and predicted from others in their component."""
        return np.flatnonzero(self.has_value & (self.values_in_component > 1))

    def strengths(self, lam: ArrayLike) -> Floats:
        """Return mλ for each λ, where m vertices have a value. λ is capped at 1e200 against overflow."""
        return len(self.measured) * np.minimum(lam, 1e200)


@dataclass(frozen=True)
class Validation:
    """Hold root mean squared errors at each complexity, with NaN where one is undefined.

    `cv` is the error of predicting a hidden value. It is exact leave-one-out if `held_out` is 0. Otherwise
    it comes from folds that hid that many values in all, and the standard errors are above 0.
    """

    cv: Floats
    cv_se: Floats
    train: Floats
    train_se: Floats
    baseline: float  # the error of predicting each hidden value by the mean of all the others
    held_out: int = 0

    @property
    def best(self) -> int:
        """Return the index of the least `cv`; the first, if several tie or none is defined."""
        # In units of the largest, so that the units of the values cannot decide what counts as a tie.
        return first_minimum(self.cv / (np.nan_to_num(self.cv).max() or 1.0))

    def at_best(self) -> dict[str, float | None]:
        """Return `cv_rmse`, `cv_rmse_se` and `baseline_rmse` at the best complexity; None if undefined."""
        errors = {
            "cv_rmse": self.cv[self.best],
            "cv_rmse_se": self.cv_se[self.best],
            "baseline_rmse": self.baseline,
        }
        return {name: None if np.isnan(self.baseline) else float(error) for name, error in errors.items()}

    @property
    def is_flat(self) -> bool:
        """Return whether `cv` is the same at every complexity where it is defined."""
        known = self.cv[~np.isnan(self.cv)]
        return not len(known) or bool(np.ptp(known) <= 1e-9 * known.max())


@dataclass(frozen=True)
class SignalRisk:
    """Hold the risk at each complexity, and the standard error of its df.

    `probes` counts the random vectors that estimated the variance and df. It is 0 if those are exact.
    """

    risk: Risk
    df_se: Floats
    probes: int = 0


@dataclass(frozen=True, eq=False)
class Smoother(ABC):
    """Apply one filter on one graph, to values at the vertices `coverage.measured`.

    A `complexity` is λ for ridge and heat, and the number of eigenvectors kept for truncate.
    """

    coverage: Coverage

    @abstractmethod
    def apply(self, values: Floats, complexity: float, monitor: Monitor = UNMONITORED) -> Floats:
        """Return the (n,) `values`, smoothed and predicted. A component that has none stays NaN."""

    @abstractmethod
    def df(self, complexity: float, monitor: Monitor = UNMONITORED) -> tuple[float, float]:
        """Return the trace of the filter's matrix on the measured vertices, and its standard error."""

    @abstractmethod
    def risk(
        self, truth: Floats, sigma: float, complexities: Floats | Ints, monitor: Monitor = UNMONITORED
    ) -> SignalRisk:
        """Return the risk when every vertex has its `truth` plus noise of standard deviation `sigma`."""

    @abstractmethod
    def _validate(self, values: Floats, complexities: Floats | Ints, monitor: Monitor) -> Validation:
        """Return the errors for `values` that have been scaled to lie from −1 to 1."""

    def validate(
        self, values: Floats, complexities: Floats | Ints, monitor: Monitor = UNMONITORED
    ) -> Validation:
        """Return the training and cross-validation errors for the (n,) `values`, at each complexity."""
        unit = np.nanmax(abs(values)) or 1.0  # so that no square underflows
        found = self._validate(values / unit, complexities, monitor)
        cv, cv_se, train, train_se, baseline = (
            np.where(errors <= ROUNDING, 0, errors) * unit
            for errors in (found.cv, found.cv_se, found.train, found.train_se, found.baseline)
        )
        return Validation(cv, cv_se, train, train_se, float(baseline), found.held_out)


@dataclass(frozen=True, eq=False)
class Fits:
    """Compute the fit of one set of values at each complexity on demand, and cache the latest few."""

    smoother: Smoother
    values: Floats  # (n,), with NaN where there is none
    complexities: Floats | Ints
    _smoothed: dict[int, Floats] = field(default_factory=dict)
    _df: dict[int, tuple[float, float]] = field(default_factory=dict)

    def smoothed(self, index: int, monitor: Monitor) -> Floats:
        """Return the smoothed and predicted values at the complexity with this index."""
        if index not in self._smoothed:
            if len(self._smoothed) == _CACHED_FITS:
                del self._smoothed[next(iter(self._smoothed))]
            self._smoothed[index] = self.smoother.apply(self.values, self.complexities[index], monitor)
        return self._smoothed[index]

    def df(self, index: int, monitor: Monitor) -> tuple[float, float]:
        """Return the degrees of freedom at the complexity with this index, and their standard error."""
        if index not in self._df:
            self._df[index] = self.smoother.df(self.complexities[index], monitor)
        return self._df[index]


def exact_validation(
    values: Floats, validated: Ints, left_out_squares: Floats, train_squares: Floats
) -> Validation:
    """Return the Validation for exact leave-one-out, from sums of squared errors at each complexity.

    `left_out_squares` sums over the `validated` vertices, and `train_squares` over all that have a value.
    """
    zeros = np.zeros(len(train_squares))
    train = np.sqrt(train_squares / np.count_nonzero(~np.isnan(values)))
    if not len(validated):
        return Validation(zeros + np.nan, zeros, train, zeros, baseline=np.nan)
    cv = np.sqrt(left_out_squares / len(validated))
    return Validation(cv, zeros, train, zeros, baseline_error(values, validated))


def baseline_error(values: Floats, vertices: Ints) -> float:
    """Return the RMSE of predicting the value at each of `vertices` by the mean of all the other values."""
    count = np.count_nonzero(~np.isnan(values))
    errors = (values[vertices] - np.nanmean(values)) * count / (count - 1)
    return float(np.sqrt(np.mean(errors**2)))
