"""A Gram matrix K = U diag(μ) Uᵀ, factorised once to serve every penalty and target."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats
from engine.errors import InputError
from engine.factors import EPSILON, spectral


@dataclass(frozen=True)
class Eigensystem:
    """`vectors` (n, r) are orthonormal and `values` (r,) their eigenvalues. K is 0 in other directions.

    `null` holds those other directions, (n, n − r). It is None for a linear model with a free
    intercept, whose vectors are orthogonal to the constant and whose n may be far too large for it.
    """

    vectors: Floats
    values: Floats
    null: Floats | None
    rounding: float  # an eigenvalue of this size cannot be told from 0

    @property
    def negative(self) -> float | None:
        """The lowest eigenvalue, if it is further below 0 than rounding explains."""
        lowest = float(self.values.min(initial=0))
        return lowest if lowest < -100 * self.rounding else None

    def blurred(self, shifts: Floats) -> Bools:
        """For each shift nλ, whether K + nλI is singular to working precision."""
        real = self._real()
        if self.null is None or real.all():
            return np.zeros(len(shifts), bool)
        # After a clear gap the rest are true zeros, which are better dropped early than late.
        gap = abs(self.values[real]).min(initial=np.inf) > 1e4 * self.rounding
        return shifts <= (1e3 if gap else 10) * self.rounding

    def by_shift(self, shifts: Floats) -> Iterator[tuple[Bools, "Eigensystem"]]:
        """Groups of shifts, each with its system: blurred ones treat rounding-size eigenvalues as 0."""
        blurred = self.blurred(shifts)
        if not blurred.all():
            yield ~blurred, self
        if blurred.any():
            real = self._real()
            kept, null = self.vectors[:, real], self.vectors[:, ~real]
            yield blurred, Eigensystem(kept, self.values[real], null, self.rounding)

    def inverses(self, shifts: Floats) -> Floats:
        """1/(μ + nλ), (shifts, r). NaN where the shift cancels a negative eigenvalue."""
        sums = self.values + shifts[:, None]
        return 1 / np.where(abs(sums) > self.rounding, sums, np.nan)

    def combine(self, factors: Floats, Y: Floats) -> Floats:
        """U diag(f) UᵀY for each row f of `factors` (m, r), and Y (n, t): (n, m, t)."""
        return product(self.vectors, factors.T[:, :, None] * (self.vectors.T @ Y)[:, None, :])

    def outside(self, Y: Floats) -> Floats:
        """The part of Y (n, t) that no penalty lets the model reach."""
        if self.null is not None:
            return self.null @ (self.null.T @ Y)
        if len(self.values) + 1 >= len(Y):
            return np.zeros_like(Y)
        rest: Floats = Y - Y.mean(axis=0)
        return rest - self.vectors @ (self.vectors.T @ rest)

    def _real(self) -> Bools:
        return (self.values > self.rounding) | (self.values < -100 * self.rounding)


def product(A: Floats, W: Floats) -> Floats:
    """A (n, r) times W (r, m, t), as one matrix product: (n, m, t)."""
    r, m, t = W.shape
    return (A @ W.reshape(r, m * t)).reshape(len(A), m, t)


def of_gram(K: Floats) -> Eigensystem:
    values, vectors = np.linalg.eigh(K)
    rounding = max(len(K), 32) * EPSILON * float(abs(values).max())
    return Eigensystem(vectors, values, np.empty((len(K), 0)), max(rounding, 1e-200))


def of_design(X: Floats) -> tuple[Eigensystem, Floats]:
    """The system of K = XXᵀ for centred X (n, d), which is never formed, and XᵀU, (d, r)."""
    factors = spectral(X)
    s = factors.singular[: len(X) - 1]
    cutoff = max(*X.shape, 32) * EPSILON * float(s.max(initial=0))
    system = Eigensystem(factors.basis[:, : len(s)], s**2, None, cutoff**2)
    return system, factors.directions[:, : len(s)] * s


def require_symmetric(K: Floats) -> None:
    """An eigensolver reads one triangle, and would silently answer for another kernel."""
    gaps = abs(K - K.T)
    if gaps.max() > 1e-6 * abs(K).max():
        i, j = np.unravel_index(gaps.argmax(), K.shape)
        raise InputError(
            f"The kernel is not symmetric: k(x, z) = {K[i, j]:.7g} but k(z, x) = {K[j, i]:.7g} for two "
            "training rows. Use (k(x, z) + k(z, x))/2.",
            "kernel",
        )
