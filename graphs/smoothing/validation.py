"""The exact leave-one-out error of smoothing measured values, without a refit.

Leaving a value out keeps its vertex, and keeps mλ fixed. The error there is then r_i/R_ii, where H is the
filter's matrix on the m measured vertices, R = I − H, and r = Ry.
"""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.monitor import UNMONITORED, Monitor
from engine.selection.minimum import first_minimum
from graphs.smoothing.measured import MeasuredSmoother

_CHUNK = 256  # vertices whose leave-one-out errors are held at once
_LEAST_FREEDOM = 1e-10  # where R_ii is below this, the other values do not determine a vertex's
_ROUNDING = 1e-12  # an error up to this share of the largest value is 0 but for rounding


@dataclass(frozen=True)
class Validation:
    """Root mean squared errors at each complexity, and the filter's trace. NaN where one is undefined."""

    leave_one_out: Floats  # over the validated vertices
    train: Floats  # over all the measured vertices
    df: Floats
    baseline: float  # of predicting each validated vertex by the mean of all the other values

    @property
    def best(self) -> int:
        """The index of the least leave-one-out error; the first, if several tie or none is defined."""
        # In units of the largest, so that the units of the values cannot decide what counts as a tie.
        largest = np.nan_to_num(self.leave_one_out).max() or 1.0
        return first_minimum(self.leave_one_out / largest)


def validate(
    smoother: MeasuredSmoother, values: Floats, complexities: Floats | Ints, monitor: Monitor = UNMONITORED
) -> Validation:
    """The errors of smoothing the (n,) `values` at each complexity."""
    graph_filter = smoother.filter
    unit = np.nanmax(abs(values)) or 1.0  # in which no square underflows
    y = values[smoother.measured] / unit
    coordinates = graph_filter.coordinates(y)
    coordinates[abs(coordinates) < _ROUNDING] = 0  # or constant values would choose λ by their rounding

    def root(mean_squares: Floats) -> Floats:
        errors = np.sqrt(mean_squares)
        return np.where(errors <= _ROUNDING, 0, errors) * unit

    train = np.empty(len(complexities))
    df = np.empty(len(complexities))
    for index, complexity in enumerate(complexities):
        gains = graph_filter.gains(complexity)
        train[index] = np.mean(((1 - gains) * coordinates) ** 2)
        df[index] = gains.sum()

    validated = np.flatnonzero(smoother.is_validated)
    if not len(validated):
        return Validation(np.full(len(complexities), np.nan), root(train), df, baseline=np.nan)
    squared_errors = np.zeros(len(complexities))
    for start in range(0, len(validated), _CHUNK):
        monitor.progress(start / len(validated), "leaving each value out")
        errors = _left_out_errors(smoother, coordinates, validated[start : start + _CHUNK], complexities)
        squared_errors += np.sum(errors**2, axis=0)
    errors_of_mean = (y[validated] - y.mean()) * len(y) / (len(y) - 1)
    baseline = float(root(np.mean(errors_of_mean**2)))
    return Validation(root(squared_errors / len(validated)), root(train), df, baseline)


def _left_out_errors(
    smoother: MeasuredSmoother, coordinates: Floats, rows: Ints, complexities: Floats | Ints
) -> Floats:
    """r_i/R_ii for these measured vertices and each complexity: (rows, complexities)."""
    from scipy.special import exprel

    graph_filter = smoother.filter
    basis_rows = graph_filter.basis[rows]
    if graph_filter.name == "truncate":
        residuals = _sums_from(basis_rows * coordinates, complexities)
        diagonal = _sums_from(basis_rows**2, complexities)
        return residuals / np.where(diagonal > _LEAST_FREEDOM, diagonal, np.nan)

    # R = mλ L U diag(q) Uᵀ, with q = (1 − gain)/(mλμ), and mλ cancels. This form holds at λ = 0. Taking LU
    # from L's own rows, and not as U diag(μ), keeps the digits of a vertex whose edges are all very light.
    if graph_filter.name == "ridge":
        quotients = graph_filter.gains(complexities)
    else:
        quotients = exprel(-len(coordinates) * np.outer(complexities, graph_filter.eigenvalues))
    quotients[:, : graph_filter.multiplicities[0]] = 0  # L takes these eigenvectors to 0, but for rounding
    images = smoother.laplacian[rows] @ graph_filter.basis
    return np.asarray(((images * coordinates) @ quotients.T) / ((images * basis_rows) @ quotients.T))


def _sums_from(terms: Floats, starts: Floats | Ints) -> Floats:
    """Each row's sums from each of `starts` to its end, as (rows, starts). A start may be past the end."""
    padded = np.pad(terms, ((0, 0), (0, 1)))
    return np.cumsum(padded[:, ::-1], axis=1)[:, ::-1][:, starts.astype(np.intp)]
