"""Compute the filter truncate, which is least squares on the lowest eigenvectors and needs no others."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.monitor import UNMONITORED, Monitor
from engine.risk.bias_variance import exact_risk
from graphs.smoothing.eigenbasis import LowestEigenvectors
from graphs.smoothing.smoother import ROUNDING, SignalRisk, Smoother, Validation, exact_validation

_LEAST_RESIDUAL_WEIGHT = 1e-10  # where 1 − H_ii is below this, the other values cannot predict vertex i


@dataclass(frozen=True, eq=False)
class Truncation(Smoother):
    """Project onto the k lowest eigenvectors, for any k among `lowest.truncation_points`."""

    lowest: LowestEigenvectors

    def apply(self, values: Floats, complexity: float, monitor: Monitor = UNMONITORED) -> Floats:
        """Return the projection of the (n,) `values` onto the `complexity` lowest eigenvectors."""
        null_space = self.lowest.null_space
        coordinates = self.lowest.vectors @ values
        coordinates[int(complexity) - null_space.dimension :] = 0
        return np.asarray(null_space.projection(values) + self.lowest.vectors.T @ coordinates)

    def df(self, complexity: float, monitor: Monitor = UNMONITORED) -> tuple[float, float]:
        """Return the number of eigenvectors kept, `complexity`, and a standard error of 0."""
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
        """Return how many rows of `lowest.vectors` each k keeps: k less the number of components."""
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
        residual_weights = np.zeros(len(values))
        if not self.lowest.is_complete:
            residual_weights = 1 - self.lowest.null_space.entries**2 - np.einsum("ij,ij->j", vectors, vectors)
        left_out_squares, train_squares = np.empty((2, len(vectors) + 1))
        for kept in range(len(vectors), -1, -1):
            monitor.progress(1 - kept / (len(vectors) + 1), "leaving each value out")
            if kept < len(vectors):
                residuals += coordinates[kept] * vectors[kept]
                residual_weights += vectors[kept] ** 2
            errors = (
                residuals / np.where(residual_weights > _LEAST_RESIDUAL_WEIGHT, residual_weights, np.nan)
            )[validated]
            left_out_squares[kept] = errors @ errors
            train_squares[kept] = residuals @ residuals
        rows = self._rows(complexities)
        return exact_validation(values, validated, left_out_squares[rows], train_squares[rows])
