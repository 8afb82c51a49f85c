"""Smoothing measured values, which some vertices may lack.

With values y on a set S of m vertices, ridge minimises Σ_S (y − f)²/2m + λ fᵀLf/2. On S that is the usual
filter, for the Laplacian reduced to S. So one eigendecomposition serves every λ.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import InputError, Message, Parameter
from engine.limits import Limits
from engine.monitor import UNMONITORED, Monitor
from engine.phrases import counted
from graphs.components import components
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.smoothing.choice import eigenvector_filter, require_smoothable
from graphs.smoothing.filters import EigenvectorFilter, FilterName
from graphs.smoothing.null_space import NullSpace
from graphs.smoothing.reduction import kron_reduction


@dataclass(frozen=True)
class MeasuredSmoother:
    """A filter for values on the m `measured` vertices, which also gives the u `predicted` ones.

    Any other vertex lies in a component that has no value.
    """

    filter: EigenvectorFilter  # on the measured vertices
    laplacian: Any  # (m, m), dense or sparse: the matrix whose eigenvectors the filter has
    component: Ints  # (n,)
    measured: Ints
    predicted: Ints
    extension: Floats  # (u, m)

    @property
    def is_validated(self) -> Bools:
        """Whether each measured vertex has another in its component, from which it can be predicted."""
        component = self.component[self.measured]
        return np.bincount(component)[component] > 1

    @property
    def unreached(self) -> Ints:
        """The vertices in components that have no value."""
        return np.flatnonzero(~np.isin(self.component, self.component[self.measured]))

    def apply(self, values: Floats, complexity: float) -> Floats:
        """The (n,) `values`, smoothed and predicted. A component that has none stays NaN."""
        smoothed = np.full(len(values), np.nan)
        smoothed[self.measured] = self.filter.apply(values[self.measured], complexity)
        smoothed[self.predicted] = self.extension @ smoothed[self.measured]
        return smoothed


def measured_smoother(
    graph: Graph,
    has_value: Bools,
    name: FilterName,
    normalized: bool,
    limits: Limits,
    monitor: Monitor = UNMONITORED,
) -> MeasuredSmoother:
    """The named filter for values where `has_value`. Only ridge allows a vertex to have none."""
    require_smoothable(graph, limits)
    component = components(graph)
    laplacian = Laplacian.of(graph, normalized)
    measured = np.flatnonzero(has_value)
    predicted = np.flatnonzero(~has_value & np.isin(component, component[measured]))
    if has_value.all():
        whole = eigenvector_filter(graph, name, normalized, limits, monitor)
        no_extension = np.empty((0, graph.n))
        return MeasuredSmoother(whole, laplacian.sparse, component, measured, predicted, no_extension)
    if name != "ridge":
        lacking = counted(graph.n - len(measured), "vertex lacks", "vertices lack")
        reason = f"The {name} filter needs a value at every vertex, and {lacking} one. "
        remedy = Message("Use ", Parameter("filter", "ridge"), ", which predicts the missing values.")
        raise InputError(Message(reason, remedy), "filter", "values")

    def reduce() -> MeasuredSmoother:
        stage = monitor.subtask("eliminating the vertices that have no value")
        reduced = kron_reduction(laplacian, measured, predicted, stage)
        monitor.progress(0, f"finding {len(measured):,} eigenvectors, just once")
        null_space = NullSpace.of(component[measured], laplacian.scale[measured])
        ridge = _ridge_filter(reduced.laplacian, null_space)
        return MeasuredSmoother(ridge, reduced.laplacian, component, measured, predicted, reduced.extension)

    return monitor.cached(("reduced filter", normalized, has_value.tobytes()), reduce)


def _ridge_filter(laplacian: Floats, null_space: NullSpace) -> EigenvectorFilter:
    """The ridge filter of a dense Laplacian."""
    from scipy.linalg import eigh

    shifted = laplacian.copy(order="F")
    null_space.shift(shifted, -(laplacian.diagonal().max() or 1.0))
    values, basis = eigh(shifted, driver="evd", overwrite_a=True)
    positive = np.maximum(values[null_space.dimension :], np.finfo(float).tiny)
    return EigenvectorFilter("ridge", *null_space.with_zeros(positive), basis)
