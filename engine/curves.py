"""Linear smoothers on a line, each fitted at every complexity to a stack of training sets at once.

Shapes: `x` is (sets, n) and sorted, `z` holds m points to predict at, and labels are (sets, n).
One set of inputs serves any number of sets of labels.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernels import gram

RESOLVED = 1e4  # an nλ this many times the rounding of K leaves that without effect


class Smoother(Protocol):
    def fitted(self, y: Floats) -> Floats:
        """The fits at the training inputs: (sets, complexities, n)."""

    def predicted(self, y: Floats) -> Floats:
        """The fits at z: (sets, complexities, m)."""

    def spread(self) -> Floats:
        """The variance that noise of size 1 leaves in `predicted`."""

    def traces(self) -> tuple[Floats, Floats]:
        """tr H and ‖I − H‖², each (sets, complexities)."""


@dataclass(frozen=True)
class Spectral:
    """H = U diag(gains) Uᵀ at the inputs, and B diag(weights) Uᵀ at z."""

    basis: Floats  # U: (sets, n, r)
    extension: Floats  # B: (sets, m, r)
    gains: Floats  # (sets, complexities, r)
    weights: Floats

    def fitted(self, y: Floats) -> Floats:
        return (self.gains * (y[:, None] @ self.basis)) @ self.basis.mT

    def predicted(self, y: Floats) -> Floats:
        return (self.weights * (y[:, None] @ self.basis)) @ self.extension.mT

    def spread(self) -> Floats:
        return self.weights**2 @ self.extension.mT**2

    def traces(self) -> tuple[Floats, Floats]:
        _, n, rank = self.basis.shape
        return self.gains.sum(axis=-1), ((1 - self.gains) ** 2).sum(axis=-1) + n - rank


def polynomials(x: Floats, z: Floats, degree: int) -> Spectral:
    """Least squares for each degree from 0 to `degree` < n.

    The basis is orthonormal on each set's own inputs (Arnoldi's recurrence), since powers of x lose
    every digit long before degree n − 1.
    """
    sets, n = x.shape
    points = np.concatenate([x, np.broadcast_to(z, (sets, len(z)))], axis=1)
    points = (points - x.mean(axis=1, keepdims=True))[:, None]
    values = np.full((sets, degree + 1, points.shape[-1]), n**-0.5)
    for k in range(1, degree + 1):
        new = points * values[:, k - 1 : k]
        for _ in range(2):  # the second pass restores what rounding took from orthogonality
            new -= (new[..., :n] @ values[:, :k, :n].mT) @ values[:, :k]
        values[:, k : k + 1] = new / np.linalg.norm(new[..., :n], axis=-1, keepdims=True)
    kept = np.broadcast_to(np.tri(degree + 1), (sets, degree + 1, degree + 1))
    return Spectral(values[..., :n].mT, values[..., n:].mT, kept, kept)


@dataclass(frozen=True)
class KernelFactors:
    """K = U diag(values) Uᵀ for each set, with k(z, x)U. They serve every λ."""

    values: Floats
    basis: Floats
    extension: Floats

    def ridge(self, lams: Floats) -> Spectral:
        """Kernel ridge, α = (K + nλI)⁻¹y. Eigenvalues of rounding size are left out unless nλ dwarfs them."""
        n = self.basis.shape[1]
        values = self.values[:, None]
        rounding, ridge = n * np.finfo(float).eps * values[..., -1:] + 1e-100, n * lams[:, None]
        kept = (values > rounding) | (ridge > RESOLVED * rounding)
        values = np.maximum(values, 0)
        weights = kept / np.where(kept, values + ridge, 1)
        return Spectral(self.basis, self.extension, values * weights, weights)


def kernel_factors(x: Floats, z: Floats, kernel: str, gamma: float, degree: int) -> KernelFactors:
    values, basis = np.linalg.eigh(gram(kernel, x[..., None], x[..., None], gamma, degree))
    return KernelFactors(values, basis, gram(kernel, z[None, :, None], x[..., None], gamma, degree) @ basis)


@dataclass(frozen=True)
class Neighbours:
    """The mean of the k nearest labels. On a line those are k labels in a row, so running sums give it."""

    counts: Ints
    at_x: Ints  # where each row of neighbours starts: (sets, complexities, n)
    at_z: Ints

    def fitted(self, y: Floats) -> Floats:
        return self._means(y, self.at_x)

    def predicted(self, y: Floats) -> Floats:
        return self._means(y, self.at_z)

    def spread(self) -> Floats:
        return np.broadcast_to(1 / self.counts[:, None], self.at_z.shape)

    def traces(self) -> tuple[Floats, Floats]:
        sets, _, n = self.at_x.shape
        df = np.tile(n / self.counts, (sets, 1))
        return df, n - df

    def _means(self, y: Floats, starts: Ints) -> Floats:
        sums = np.cumsum(np.pad(y, ((0, 0), (1, 0))), axis=1)
        starts = starts + sums.shape[1] * np.arange(len(y))[:, None, None]
        counts = self.counts[:, None]
        return np.asarray((sums.take(starts + counts) - sums.take(starts)) / counts)


def neighbours(x: Floats, z: Floats, counts: Ints) -> Neighbours:
    """For inputs in [−1, 1]. Of two points at the same distance, the left one is nearer."""
    sets, n = x.shape
    row = np.arange(sets)[:, None]
    # Moving the sets apart lets one search serve them all.
    points = np.concatenate([x, np.broadcast_to(z, (sets, len(z)))], axis=1) + 4 * row - 1e-11
    starts = np.empty((sets, len(counts), points.shape[1]), np.intp)
    for index, k in enumerate(counts):
        # The row of neighbours moves on by one where its first point and the next are equally far.
        turns = (x[:, : n - k] + x[:, k:]) / 2 + 4 * row
        starts[:, index] = np.searchsorted(turns.ravel(), points) - (n - k) * row
    return Neighbours(counts, starts[..., :n], starts[..., n:])
