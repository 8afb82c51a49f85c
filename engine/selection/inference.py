"""Compute standard errors, t statistics and p-values for the coefficients of least squares."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats
from engine.selection.regularisation_paths import LinearPath
from engine.selection.splits import TargetIndex, TrainTestSplit
from engine.selection.uncertainty import ROUNDING, target_scale

SIGNIFICANCE = 0.05


@dataclass(frozen=True, kw_only=True)
class CoefficientTests:
    """Hold the t tests of the intercept (entry 0) and of each feature's slope, in the data's own units.

    An entry is NaN if the data does not determine that coefficient, or leaves no residual to judge it by.
    """

    se: Floats
    t: Floats
    p: Floats  # two-sided
    is_determined: Bools  # false for a feature that follows exactly from others
    df: int  # of Student's t

    @property
    def is_significant(self) -> Bools:
        """Return whether each coefficient differs from 0 at the 5% level."""
        return self.p < SIGNIFICANCE

    @property
    def half_widths(self) -> Floats:
        """Return half the width of each coefficient's 95% confidence interval."""
        from scipy.special import stdtrit

        return np.asarray(self.se * stdtrit(self.df, 1 - SIGNIFICANCE / 2))


def coefficient_tests(split: TrainTestSplit, path: LinearPath, target: TargetIndex) -> CoefficientTests:
    """Test each coefficient of a least squares `path` against 0, on the training rows.

    Independent rows get the textbook variance σ̂²(XᵀX)⁻¹. Rows in groups, or in stretches of time, get the
    cluster-robust variance (Liang and Zeger, 1986), with one degree of freedom less than there are clusters.
    """
    from scipy.special import stdtr

    system, loadings = split.factors
    n, rank = system.vectors.shape
    singular = np.sqrt(system.values)
    directions = loadings / singular
    # With c = Uᵀy, the scaled slopes are V diag(1/s) c, and the intercept is ȳ − centre·slopes.
    centre = split.scaling.mean / split.scaling.scale
    by_direction = np.vstack([-centre @ directions, directions]) / singular
    influence = np.column_stack([np.eye(len(by_direction), 1) / np.sqrt(n), by_direction])
    unexplained = np.linalg.norm(centre - directions @ (centre @ directions))
    is_determined = np.append(
        unexplained <= 1e-6 * np.linalg.norm(centre), np.vecdot(directions, directions) > 1 - 1e-9
    )

    y_scale = target_scale(split.Y)[target]
    residuals = (split.Y[:, target] - path.on_training_rows(split, 0, target)) / y_scale
    df = n - rank - 1
    variances = np.full(len(influence), np.nan)
    clusters = split.training_structure.clusters
    if df > 0 and clusters is None:
        variances = residuals @ residuals / df * np.vecdot(influence, influence)
    elif df > 0 and clusters is not None:
        count = int(clusters.max()) + 1
        columns = [np.full(n, n**-0.5), *system.vectors.T]
        totals = np.column_stack([np.bincount(clusters, residuals * column) for column in columns])
        spread = np.linalg.qr(totals, mode="r") @ influence.T
        variances = np.sum(spread**2, axis=0) * count / (count - 1) * (n - 1) / df
        df = count - 1

    se = np.where(is_determined, y_scale * np.sqrt(variances) / np.append(1, split.scaling.scale), np.nan)
    intercept, slopes = path.unscaled_coefficients(split, 0, target)
    # In an exact fit, both a standard error and a true 0 are rounding, and their ratio means nothing.
    is_exact = abs(residuals).max() <= ROUNDING
    t = np.append(intercept, slopes) / np.where((se > 0) & ~is_exact, se, np.nan)
    return CoefficientTests(se=se, t=t, p=2 * stdtr(df, -abs(t)), is_determined=is_determined, df=df)
