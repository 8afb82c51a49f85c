"""Linear smoothers on a line, each fitted at every complexity to a stack of training sets at once.

Shapes: `x` is (sets, n) and sorted, `points` holds the m places to predict at, and labels are (sets, n).
One set of inputs serves any number of sets of labels.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernel.kernels import Kernel
from engine.linalg.eigensystem import Eigensystem, gram_eigensystem
from engine.monitor import Monitor


class CurveSmoother(ABC):
    """The map H from labels to fits, for each set of inputs and each complexity."""

    @abstractmethod
    def fitted(self, y: Floats) -> Floats:
        """The fits at the training inputs: (sets, complexities, n)."""

    @abstractmethod
    def predicted(self, y: Floats) -> Floats:
        """The fits at the points: (sets, complexities, m)."""

    @abstractmethod
    def noise_variance(self) -> Floats:
        """The variance of `predicted` under noise of variance 1: (sets, complexities, m)."""

    @abstractmethod
    def traces(self) -> tuple[Floats, Floats]:
        """tr H and ‖I − H‖², each (sets, complexities)."""


@dataclass(frozen=True, kw_only=True)
class BasisSmoother(CurveSmoother):
    """H = U diag(gains) Uᵀ at the inputs, and B diag(weights) Uᵀ at the points."""

    basis: Floats  # U: (sets, n, r)
    extension: Floats  # B: (sets, m, r)
    gains: Floats  # (sets, complexities, r)
    weights: Floats

    def fitted(self, y: Floats) -> Floats:
        """U diag(gains) Uᵀy."""
        return (self.gains * (y[:, None] @ self.basis)) @ self.basis.mT

    def predicted(self, y: Floats) -> Floats:
        """B diag(weights) Uᵀy."""
        return (self.weights * (y[:, None] @ self.basis)) @ self.extension.mT

    def noise_variance(self) -> Floats:
        """The squared length of each row of B diag(weights)."""
        return self.weights**2 @ self.extension.mT**2

    def traces(self) -> tuple[Floats, Floats]:
        """Σ g, and Σ (1 − g)² with 1 for each direction outside the basis."""
        _, n, rank = self.basis.shape
        return self.gains.sum(axis=-1), ((1 - self.gains) ** 2).sum(axis=-1) + n - rank


@dataclass(frozen=True, kw_only=True)
class NeighbourSmoother(CurveSmoother):
    """The mean of the k nearest labels. On a line those are k labels in a row, so running sums give it."""

    counts: Ints  # each k
    input_starts: Ints  # where each input's row of neighbours starts: (sets, complexities, n)
    point_starts: Ints  # the same for each point: (sets, complexities, m)

    def fitted(self, y: Floats) -> Floats:
        """The mean around each input, which is its own nearest neighbour."""
        return self._means(y, self.input_starts)

    def predicted(self, y: Floats) -> Floats:
        """The mean around each point."""
        return self._means(y, self.point_starts)

    def noise_variance(self) -> Floats:
        """1/k everywhere."""
        return np.broadcast_to(1 / self.counts[:, None], self.point_starts.shape)

    def traces(self) -> tuple[Floats, Floats]:
        """n/k and n − n/k."""
        sets, _, n = self.input_starts.shape
        df = np.tile(n / self.counts, (sets, 1))
        return df, n - df

    def _means(self, y: Floats, starts: Ints) -> Floats:
        sums = np.cumsum(np.pad(y, ((0, 0), (1, 0))), axis=1)
        flat_starts = starts + sums.shape[1] * np.arange(len(y))[:, None, None]
        counts = self.counts[:, None]
        before = sums.take(flat_starts)
        flat_starts += counts
        means: Floats = sums.take(flat_starts)
        means -= before
        means /= counts.astype(float)
        return means


@dataclass(frozen=True, kw_only=True)
class SplineFactors:
    """The part of a smoothing spline that does not depend on λ. The first two directions span the lines."""

    system: Eigensystem  # of the other n − 2 directions
    basis: Floats  # (sets, n, n)
    extension: Floats  # (sets, m, n)


def neighbour_smoother(x: Floats, points: Floats, counts: Ints) -> NeighbourSmoother:
    """Nearest neighbours for each k in `counts`, on [−1, 1]. Of two equally far, the left one is nearer."""
    sets, n = x.shape
    set_index = np.arange(sets)[:, None]
    # Moving the sets apart lets one search serve them all.
    queries = inputs_and_points(x, points) + 4 * set_index - 1e-11
    starts = np.empty((sets, len(counts), queries.shape[1]), np.intp)
    for index, k in enumerate(counts):
        # The row of neighbours moves on by one where its first point and the next are equally far.
        midpoints = (x[:, : n - k] + x[:, k:]) / 2 + 4 * set_index
        if index and counts[index - 1] == k + 1:
            # One neighbour fewer drops the first or the last, so one comparison replaces the search.
            previous = starts[:, index - 1]
            starts[:, index] = previous + (midpoints.take(previous + (n - k) * set_index) < queries)
        else:
            starts[:, index] = np.searchsorted(midpoints.ravel(), queries) - (n - k) * set_index
    return NeighbourSmoother(counts=counts, input_starts=starts[..., :n], point_starts=starts[..., n:])


def polynomial_smoother(x: Floats, points: Floats, max_degree: int) -> BasisSmoother:
    """Least squares for each degree from 0 to `max_degree` < n.

    The basis is orthonormal on each set's own inputs (Arnoldi's recurrence), since powers of x lose
    every digit long before degree n − 1.
    """
    sets, n = x.shape
    centred = (inputs_and_points(x, points) - x.mean(axis=1, keepdims=True))[:, None]
    values = np.full((sets, max_degree + 1, centred.shape[-1]), n**-0.5)
    for degree in range(1, max_degree + 1):
        lower = values[:, :degree]
        new = centred * lower[:, -1:]
        for _ in range(2):  # the second pass restores what rounding took from orthogonality
            new -= (new[..., :n] @ lower[..., :n].mT) @ lower
        values[:, degree : degree + 1] = new / np.linalg.norm(new[..., :n], axis=-1, keepdims=True)
    kept = np.broadcast_to(np.tri(max_degree + 1), (sets, max_degree + 1, max_degree + 1))
    return BasisSmoother(basis=values[..., :n].mT, extension=values[..., n:].mT, gains=kept, weights=kept)


def kernel_factors(x: Floats, points: Floats, kernel: Kernel, monitor: Monitor) -> tuple[Eigensystem, Floats]:
    """Each set's K = U diag(μ) Uᵀ, and k(points, x)U (sets, m, n). They serve every λ."""
    inputs = x[..., None]
    key = ("curve kernel eigensystem", kernel, x.shape, x.tobytes())  # it serves any `points`
    system = monitor.cached(key, lambda: gram_eigensystem(kernel(inputs, inputs)))
    return system, kernel(points[None, :, None], inputs) @ system.vectors


def kernel_ridge_smoother(system: Eigensystem, extension: Floats, lams: Floats) -> BasisSmoother:
    """Kernel ridge at each λ, α = (K + nλI)⁻¹y, from the `kernel_factors`."""
    n = system.values.shape[-1]
    # K can be exactly 0, and the square of 1/nλ must stay finite for that to leave no variance.
    weights = np.minimum(system.pseudo_inverses(n * lams), 1e150)
    gains = np.maximum(system.values[:, None], 0) * weights  # a built-in kernel is below 0 only by rounding
    return BasisSmoother(basis=system.vectors, extension=extension, gains=gains, weights=weights)


def spline_factors(x: Floats, points: Floats, monitor: Monitor) -> SplineFactors:
    """Factorise the cubic smoothing spline of each set of three or more inputs, for every λ.

    The spline is a line plus Σ αᵢ|x − xᵢ|³/12, where α is orthogonal to every line and ∫f″² = αᵀEα for
    Eᵢⱼ = |xᵢ − xⱼ|³/12. So it is least squares on the lines, and
    kernel ridge with E on the rest. The usual banded form loses its digits when two inputs nearly meet.
    """
    centred = inputs_and_points(x, points) - x.mean(axis=1, keepdims=True)
    n = x.shape[1]
    slope = centred / np.linalg.norm(centred[:, :n], axis=1, keepdims=True)
    lines = np.stack([np.full_like(slope, n**-0.5), slope], axis=2)  # orthonormal on the inputs
    distances = abs(centred[:, :, None] - centred[:, None, :n])
    cubics = distances * distances * distances / 12

    def factorise() -> tuple[Eigensystem, Floats]:
        rest = np.linalg.qr(lines[:, :n], mode="complete").Q[..., 2:]
        system = gram_eigensystem(rest.mT @ (cubics[:, :n] @ rest))
        return system, np.concatenate([lines[:, :n], rest @ system.vectors], axis=2)

    # The eigensystem serves any `points`.
    system, basis = monitor.cached(("curve spline eigensystem", x.shape, x.tobytes()), factorise)
    bends = (cubics[:, n:] - lines[:, n:] @ (lines[:, :n].mT @ cubics[:, :n])) @ basis[..., 2:]
    return SplineFactors(system=system, basis=basis, extension=np.concatenate([lines[:, n:], bends], axis=2))


def spline_smoother(factors: SplineFactors, lams: Floats) -> BasisSmoother:
    """Return the f that minimises ‖y − f‖²/2n + λ∫f″²/2 at each λ. Lines are not penalised."""
    n = factors.basis.shape[1]
    weights = factors.system.pseudo_inverses(n * lams)
    gains = np.maximum(factors.system.values[:, None], 0) * weights
    for_lines = ((0, 0), (0, 0), (2, 0))
    return BasisSmoother(
        basis=factors.basis,
        extension=factors.extension,
        gains=np.pad(gains, for_lines, constant_values=1),
        weights=np.pad(weights, for_lines, constant_values=1),
    )


def inputs_and_points(x: Floats, points: Floats) -> Floats:
    """Return each set's inputs followed by the points: (sets, n + m)."""
    return np.concatenate([x, np.broadcast_to(points, (len(x), len(points)))], axis=1)
