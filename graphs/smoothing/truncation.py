"""The filter truncate: least squares on the lowest eigenvectors. It needs no others, at any size."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from engine.risk.bias_variance import exact_risk
from graphs.components import components
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.smoothing.filters import shared_powers
from graphs.smoothing.null_space import NullSpace
from graphs.smoothing.smoother import ROUNDING, SignalRisk, Smoother, Validation, exact_validation
from graphs.spectral.spectrum import copies_of, eigenvectors, knows_all_copies, spectrum

_LEAST_FREEDOM = 1e-10  # where 1 − H_ii is below this, the other values do not determine a vertex's


@dataclass(frozen=True, eq=False)
class LowestEigenvectors:
    """The k lowest eigenvectors of a Laplacian, in whole eigenspaces.

    Those of eigenvalue 0 are in `null_space`, since a graph may have too many components to list them.
    """

    eigenvalues: Floats  # (k,), ascending
    multiplicities: Ints  # of each distinct one, starting with 0's
    null_space: NullSpace
    vectors: Any  # (k − components, n): an array, or an operator that serves everything but leave-one-out
    next_stop: int | None = None  # where the eigenspace that was cut off ends, if that is known

    @property
    def truncation_points(self) -> Ints:
        """The numbers of eigenvectors that can be kept without splitting a repeated eigenvalue."""
        return np.cumsum(self.multiplicities)

    @property
    def is_complete(self) -> bool:
        """Whether these are all n eigenvectors."""
        return len(self.eigenvalues) == len(self.null_space.component)

    def powers(self, truth: Floats) -> Floats:
        """Return ⟨u, f⟩² for the truth f and each eigenvector u, averaged within an eigenspace: (k,)."""
        coordinates = np.append(self.null_space.coordinates(truth), self.vectors @ truth)
        return shared_powers(coordinates, self.multiplicities)


def lowest_eigenvectors(
    graph: Graph, count: int, normalized: bool, limits: Limits, monitor: Monitor = UNMONITORED
) -> LowestEigenvectors:
    """Return all the eigenvectors of 0, and each further eigenspace that fits among the `count` lowest."""

    def compute() -> LowestEigenvectors:
        null_space = NullSpace.of(components(graph), Laplacian.of(graph, normalized).scale)
        zeros = null_space.dimension
        wanted = min(max(count, zeros), graph.n)
        remedy = Message("Lower ", Parameter("count"), ".")
        require(graph.n * (wanted - zeros), limits.cells, "numbers in the eigenvectors", remedy, "count")
        found = spectrum(graph, wanted, normalized, limits=limits, monitor=monitor)
        multiplicities = found.multiplicities
        stop = copies_of(found, wanted - 1).stop if knows_all_copies(found) else None
        if stop != wanted:
            multiplicities = multiplicities[:-1]
        eigenvalues = np.repeat(found.distinct[: len(multiplicities)], multiplicities)
        # A filter treats all of an eigenspace alike, so any basis of it gives the same result.
        vectors = eigenvectors(found, range(zeros, len(eigenvalues)), canonical=False)
        next_stop = None if stop == wanted else stop
        return LowestEigenvectors(eigenvalues, multiplicities, null_space, vectors, next_stop)

    return monitor.cached(("lowest eigenvectors", count, normalized), compute)


@dataclass(frozen=True, eq=False)
class Truncation(Smoother):
    """The projection onto the k lowest eigenvectors, for each k among `lowest.truncation_points`."""

    lowest: LowestEigenvectors

    def apply(self, values: Floats, complexity: float, monitor: Monitor = UNMONITORED) -> Floats:
        """Return the projection of the (n,) `values`."""
        null_space = self.lowest.null_space
        coordinates = self.lowest.vectors @ values
        coordinates[int(complexity) - null_space.dimension :] = 0
        return np.asarray(null_space.projection(values) + self.lowest.vectors.T @ coordinates)

    def df(self, complexity: float, monitor: Monitor = UNMONITORED) -> tuple[float, float]:
        """Return k, and a standard error of 0."""
        return float(complexity), 0.0

    def risk(
        self, truth: Floats, sigma: float, complexities: Floats | Ints, monitor: Monitor = UNMONITORED
    ) -> SignalRisk:
        """Return the risk when every vertex has its `truth` plus noise of standard deviation `sigma`."""
        n = len(truth)
        remainder = self._remainder(truth)
        squares = np.append((self.lowest.vectors @ truth) ** 2, remainder @ remainder)
        losses = np.cumsum(squares[::-1])[::-1][self._rows(complexities)]
        k = complexities.astype(float)
        risk = exact_risk(bias2=losses / n, df=k, hat_norm2=k, residual_norm2=n - k, sigma=sigma, n=n)
        return SignalRisk(risk, df_se=np.zeros(len(k)))

    def _rows(self, complexities: Floats | Ints) -> Ints:
        """Return how many rows of `lowest.vectors` each complexity keeps."""
        return complexities.astype(np.intp) - self.lowest.null_space.dimension

    def _remainder(self, values: Floats) -> Floats:
        """Return the part of the (n,) `values` that lies outside all the known eigenvectors."""
        if self.lowest.is_complete:
            return np.zeros(len(values))
        return values - self.apply(values, len(self.lowest.eigenvalues))

    def _validate(self, values: Floats, complexities: Floats | Ints, monitor: Monitor) -> Validation:
        vectors = self.lowest.vectors
        validated = self.coverage.validated
        coordinates = vectors @ values
        coordinates[abs(coordinates) < ROUNDING] = 0  # or constant values would choose k by their rounding
        # The leave-one-out error is residual/(1 − H_ii). Both are built up as eigenvectors are dropped,
        # from the last to the first, because that keeps their digits where they are small.
        residuals = self._remainder(values)
        residuals[abs(residuals) < ROUNDING] = 0
        freedom = np.zeros(len(values))
        if not self.lowest.is_complete:
            freedom = 1 - self.lowest.null_space.entries**2 - np.einsum("ij,ij->j", vectors, vectors)
        left_out_squares, train_squares = np.empty((2, len(vectors) + 1))
        for kept in range(len(vectors), -1, -1):
            monitor.progress(1 - kept / (len(vectors) + 1), "leaving each value out")
            if kept < len(vectors):
                residuals += coordinates[kept] * vectors[kept]
                freedom += vectors[kept] ** 2
            errors = (residuals / np.where(freedom > _LEAST_FREEDOM, freedom, np.nan))[validated]
            left_out_squares[kept] = errors @ errors
            train_squares[kept] = residuals @ residuals
        rows = self._rows(complexities)
        return exact_validation(values, validated, left_out_squares[rows], train_squares[rows])
