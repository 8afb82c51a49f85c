"""Linear smoothers on a line, each fitted at every complexity to a stack of training sets at once.

Throughout, `x` (sets, n) holds the sorted inputs, `points` (m,) holds the values of x to predict at, and
labels are (sets, n). One set of inputs serves any number of sets of labels.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats, Ints
from engine.kernel.kernels import Kernel
from engine.linalg.eigensystem import Eigensystem, gram_eigensystem
from engine.monitor import Monitor


class CurveSmoother(ABC):
    """Represent the linear map H from labels to fits, for each set of inputs and each complexity."""

    @abstractmethod
    def fitted(self, y: Floats) -> Floats:
        """Return the fits to labels y (sets, n) at the training inputs: (sets, complexities, n)."""

    @abstractmethod
    def predicted(self, y: Floats) -> Floats:
        """Return the fits to labels y (sets, n) at the m prediction points: (sets, complexities, m)."""

    @abstractmethod
    def noise_variance(self) -> Floats:
        """Return the variance of each prediction under noise of variance 1: (sets, complexities, m)."""

    @abstractmethod
    def traces(self) -> tuple[Floats, Floats]:
        """Return tr H and the squared Frobenius norm ‖I − H‖², each (sets, complexities)."""


@dataclass(frozen=True, kw_only=True)
class BasisSmoother(CurveSmoother):
    """Smooth by H = U diag(gains) Uᵀ at the inputs, and by B diag(weights) Uᵀ at the prediction points."""

    basis: Floats  # U: (sets, n, r)
    extension: Floats  # B: (sets, m, r)
    gains: Floats  # (sets, complexities, r)
    weights: Floats  # (sets, complexities, r)

    def fitted(self, y: Floats) -> Floats:
        """Return the fits at the inputs, U diag(gains) Uᵀy."""
        return (self.gains * (y[:, None] @ self.basis)) @ self.basis.mT

    def predicted(self, y: Floats) -> Floats:
        """Return the fits at the prediction points, B diag(weights) Uᵀy."""
        return (self.weights * (y[:, None] @ self.basis)) @ self.extension.mT

    def noise_variance(self) -> Floats:
        """Return each prediction's variance, the squared length of its row of B diag(weights)."""
        return self.weights**2 @ self.extension.mT**2

    def traces(self) -> tuple[Floats, Floats]:
        """Return tr H = Σ g, and ‖I − H‖² = Σ (1 − g)², where g is 0 outside the basis."""
        _, n, rank = self.basis.shape
        return self.gains.sum(axis=-1), ((1 - self.gains) ** 2).sum(axis=-1) + n - rank


@dataclass(frozen=True, kw_only=True)
class NeighbourSmoother(CurveSmoother):
    """Average the k nearest labels. On a line those are consecutive, so running sums give their mean."""

    counts: Ints  # each k
    input_starts: Ints  # the index of each input's leftmost neighbour: (sets, complexities, n)
    point_starts: Ints  # the same for each point: (sets, complexities, m)

    def fitted(self, y: Floats) -> Floats:
        """Return the mean label of each input's k nearest neighbours, which include that input."""
        return self._means(y, self.input_starts)

    def predicted(self, y: Floats) -> Floats:
        """Return the mean label of each prediction point's k nearest neighbours."""
        return self._means(y, self.point_starts)

    def noise_variance(self) -> Floats:
        """Return each prediction's variance, which is 1/k."""
        return np.broadcast_to(1 / self.counts[:, None], self.point_starts.shape)

    def traces(self) -> tuple[Floats, Floats]:
        """Return tr H = n/k and ‖I − H‖² = n − n/k."""
        sets, _, n = self.input_starts.shape
        df = np.tile(n / self.counts, (sets, 1))
        return df, n - df

    def _means(self, y: Floats, starts: Ints) -> Floats:
        """Return the mean of the k consecutive labels that begin at each index in `starts`."""
        sums = np.cumsum(np.pad(y, ((0, 0), (1, 0))), axis=1)
        flat_starts = starts + sums.shape[1] * np.arange(len(y))[:, None, None]
        counts = self.counts[:, None]
        before = sums.take(flat_starts)
        flat_starts += counts
        means: Floats = sums.take(flat_starts)
        means -= before
        means /= counts.astype(float)
        return means


def neighbour_smoother(x: Floats, points: Floats, counts: Ints) -> NeighbourSmoother:
    """Return the k-nearest-neighbour smoother for each k in `counts`, for inputs in [−1, 1].

    Of two inputs that are equally far, the left one counts as nearer.
    """
    sets, n = x.shape
    set_index = np.arange(sets)[:, None]
    # Moving the sets apart lets one search serve them all.
    queries = inputs_and_points(x, points) + 4 * set_index - 1e-11
    starts = np.empty((sets, len(counts), queries.shape[1]), np.intp)
    for index, k in enumerate(counts):
        # The window of neighbours moves on by one where its first point and the next are equally far.
        midpoints = (x[:, : n - k] + x[:, k:]) / 2 + 4 * set_index
        if index and counts[index - 1] == k + 1:
            # One neighbour fewer drops the first or the last, so one comparison replaces the search.
            previous = starts[:, index - 1]
            starts[:, index] = previous + (midpoints.take(previous + (n - k) * set_index) < queries)
        else:
            starts[:, index] = np.searchsorted(midpoints.ravel(), queries) - (n - k) * set_index
    return NeighbourSmoother(counts=counts, input_starts=starts[..., :n], point_starts=starts[..., n:])


def polynomial_smoother(x: Floats, points: Floats, max_degree: int) -> BasisSmoother:
    """Return the polynomial least squares smoother for each degree from 0 to `max_degree` < n.

    The basis is orthonormal on each set's own inputs (Arnoldi's recurrence), since powers of x lose every
    digit long before degree n − 1.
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


def kernel_ridge_smoother(
    x: Floats, points: Floats, kernel: Kernel, lams: Floats, monitor: Monitor
) -> BasisSmoother:
    """Return kernel ridge, α = (K + nλI)⁻¹y, at each λ. The monitor caches the factors for other λ."""
    inputs = x[..., None]
    key = (kernel, x.shape, x.tobytes())
    system = monitor.cached(
        ("curve kernel eigensystem", *key), lambda: gram_eigensystem(kernel(inputs, inputs))
    )
    extension = monitor.cached(
        ("curve kernel extension", *key, points.tobytes()),
        lambda: kernel(points[None, :, None], inputs) @ system.vectors,
    )
    # K can be exactly 0, and the square of 1/nλ must stay finite for that to leave no variance.
    weights = np.minimum(system.pseudo_inverses(x.shape[1] * lams), 1e150)
    gains = np.maximum(system.values[:, None], 0) * weights  # a built-in kernel is below 0 only by rounding
    return BasisSmoother(basis=system.vectors, extension=extension, gains=gains, weights=weights)


def spline_smoother(x: Floats, points: Floats, lams: Floats, monitor: Monitor) -> BasisSmoother:
    """Return the cubic spline f that minimises ‖y − f‖²/2n + λ∫f″²/2 at each λ, for three or more inputs.

    The monitor caches the factors for other penalties.
    """
    key = ("curve spline factors", x.shape, x.tobytes(), points.tobytes())
    system, basis, extension = monitor.cached(key, lambda: _spline_factors(x, points, monitor))
    weights = system.pseudo_inverses(x.shape[1] * lams)
    gains = np.maximum(system.values[:, None], 0) * weights
    for_lines = ((0, 0), (0, 0), (2, 0))  # the first two directions, which are not penalised
    return BasisSmoother(
        basis=basis,
        extension=extension,
        gains=np.pad(gains, for_lines, constant_values=1),
        weights=np.pad(weights, for_lines, constant_values=1),
    )


def _spline_factors(x: Floats, points: Floats, monitor: Monitor) -> tuple[Eigensystem, Floats, Floats]:
    """Return the parts of each set's smoothing spline that do not depend on λ.

    They are the eigensystem of the n − 2 penalised directions, a basis (sets, n, n) whose first two columns
    span the straight lines, and that basis evaluated at the points (sets, m, n).

    The spline is a line plus Σ αᵢ|x − xᵢ|³/12, where α is orthogonal to every line and ∫f″² = αᵀEα for
    Eᵢⱼ = |xᵢ − xⱼ|³/12. So it is least squares on the lines, and kernel ridge with E on the rest. The usual
    banded form loses its digits when two inputs nearly meet.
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

    # The eigensystem is cached apart, since it does not depend on `points`.
    system, basis = monitor.cached(("curve spline eigensystem", x.shape, x.tobytes()), factorise)
    bends = (cubics[:, n:] - lines[:, n:] @ (lines[:, :n].mT @ cubics[:, :n])) @ basis[..., 2:]
    return system, basis, np.concatenate([lines[:, n:], bends], axis=2)


def inputs_and_points(x: Floats, points: Floats) -> Floats:
    """Return each set's inputs followed by the points: (sets, n + m)."""
    return np.concatenate([x, np.broadcast_to(points, (len(x), len(points)))], axis=1)
