"""Spectral filters: ŷ = Σ g ⟨u, y⟩ u, with a gain g for each eigenvector u of the Laplacian.

A filter's complexity is λ for ridge and heat, and for truncate the number of eigenvectors kept.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Ints
from engine.monitor import UNMONITORED, Monitor
from engine.risk.terms import Risk, exact_risk

FilterName = Literal["ridge", "heat", "truncate"]

_CHUNK = 256  # complexities whose gains are held at once
_ROUNDING_POWER = 1e-20  # a squared coordinate up to this is 0 but for rounding


@dataclass(frozen=True)
class SpectralFilter:
    """A filter on one graph, at any complexity. Each subclass has its own way to reach the eigenvectors."""

    name: FilterName
    eigenvalues: Floats  # (n,), ascending
    multiplicities: Ints  # of each distinct one, starting with 0's

    def coordinates(self, values: Floats) -> Floats:
        """⟨u, values⟩ for each eigenvector u: (n,)."""
        raise NotImplementedError

    def apply(self, values: Floats, complexity: float) -> Floats:
        """The (n,) `values`, smoothed."""
        raise NotImplementedError

    @property
    def truncation_points(self) -> Ints:
        """The numbers of eigenvectors that can be kept without splitting a repeated eigenvalue."""
        return np.cumsum(self.multiplicities)

    def gains(self, complexity: ArrayLike) -> Floats:
        """The share of each eigenvector that is kept: (n,), or such a row for each of many complexities."""
        if self.name == "truncate":
            return (np.arange(len(self.eigenvalues)) < np.asarray(complexity)[..., None]).astype(float)
        return self.gains_at(self.eigenvalues, complexity)

    def gains_at(self, eigenvalues: Floats, lam: ArrayLike) -> Floats:
        """The gains that ridge or heat would give to these eigenvalues, shaped as by `gains`."""
        with np.errstate(over="ignore"):  # an infinite strength has the right gain, 0
            strengths = np.asarray(lam)[..., None] * (len(self.eigenvalues) * eigenvalues)
        return np.asarray(1 / (1 + strengths) if self.name == "ridge" else np.exp(-strengths))

    def squared_losses(self, truth: Floats, complexities: Floats | Ints) -> Floats:
        """‖f − Hf‖² at each complexity, where f is the truth and H the filter's matrix."""
        return np.asarray((1 - self.gains(complexities)) ** 2 @ self.coordinates(truth) ** 2)

    def risk(
        self, complexities: Floats | Ints, truth: Floats, sigma: float, monitor: Monitor = UNMONITORED
    ) -> Risk:
        """The risk at each complexity, when noise of standard deviation `sigma` is added to `truth`."""
        n = len(truth)
        losses, df, hat_norm2, residual_norm2 = np.empty((4, len(complexities)))
        for start in range(0, len(complexities), _CHUNK):
            monitor.progress(start / len(complexities), "summing the risk")
            chunk = slice(start, start + _CHUNK)
            gains = self.gains(complexities[chunk])
            losses[chunk] = self.squared_losses(truth, complexities[chunk])
            df[chunk] = gains.sum(axis=1)
            hat_norm2[chunk] = np.sum(gains**2, axis=1)
            residual_norm2[chunk] = np.sum((1 - gains) ** 2, axis=1)
        return exact_risk(
            bias2=losses / n, df=df, hat_norm2=hat_norm2, residual_norm2=residual_norm2, sigma=sigma, n=n
        )

    def powers(self, truth: Floats) -> Floats:
        """⟨u, f⟩² for the truth f and each eigenvector u: (n,). Noise has σ² in each, on average."""
        multiplicities = self.multiplicities
        # Within a repeated eigenvalue only the total of ⟨u, f⟩² is fixed, so its vectors share it equally.
        totals = np.add.reduceat(self.coordinates(truth) ** 2, self.truncation_points - multiplicities)
        powers = np.repeat(totals / multiplicities, multiplicities)
        return np.where(powers > _ROUNDING_POWER, powers, 0)


@dataclass(frozen=True)
class EigenvectorFilter(SpectralFilter):
    """A filter that holds every eigenvector, as the columns of the (n, n) `basis`."""

    basis: Floats

    def coordinates(self, values: Floats) -> Floats:
        """⟨u, values⟩ for each eigenvector u: (n,)."""
        return values @ self.basis

    def apply(self, values: Floats, complexity: float) -> Floats:
        """The (n,) `values`, smoothed."""
        return self.basis @ (self.gains(complexity) * self.coordinates(values))


def ideal_gains(powers: Floats, sigma: float) -> Floats:
    """The gains of least risk, ⟨u, f⟩²/(⟨u, f⟩² + σ²), given the truth's `powers` ⟨u, f⟩²."""
    return np.divide(powers, powers + sigma**2, out=np.zeros(len(powers)), where=powers > 0)


def kept_share(gains: Floats, powers: Floats) -> float:
    """The share of a signal's sum of squares that a filter keeps, given its `powers`, not all of them 0."""
    return float(gains**2 @ powers / powers.sum())
