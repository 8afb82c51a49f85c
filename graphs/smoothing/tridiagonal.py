"""Filters on a large graph, through L = Q T Qᵀ with Q orthogonal and T tridiagonal.

A dense eigensolver makes this form, finds the eigenvectors of T, and multiplies those by Q. Ridge needs only
the first step, which holds one (n, n) array. The other filters need the second too. None needs the third.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints
from graphs.laplacian import Laplacian
from graphs.smoothing.filters import SpectralFilter
from graphs.smoothing.null_space import NullSpace

_RESOLUTION = 1e-7  # an eigenvalue below this share of the largest keeps fewer than nine digits


@dataclass(frozen=True)
class TridiagonalForm:
    """Q and T for a Laplacian whose eigenvalue 0 has been moved above all the others."""

    null_space: NullSpace
    reflectors: Floats  # (n, n): Q is a product of reflections, stored below the diagonal as LAPACK does
    reflector_factors: Floats  # (n − 1,)
    diagonal: Floats  # (n,)
    off_diagonal: Floats  # (n − 1,)
    positive_eigenvalues: Floats  # of the Laplacian, ascending

    @property
    def is_accurate(self) -> bool:
        """Whether rounding spares the least positive eigenvalue, which a very light bridge makes tiny."""
        return bool(self.positive_eigenvalues[0] > _RESOLUTION * self.positive_eigenvalues[-1])

    @cached_property
    def eigenvectors(self) -> Floats:
        """Those of T, as a column for each of the positive eigenvalues."""
        from scipy.linalg import eigh_tridiagonal

        _, vectors = eigh_tridiagonal(self.diagonal, self.off_diagonal, lapack_driver="stevd")
        return np.asarray(vectors[:, : len(self.positive_eigenvalues)])

    def rotated(self, values: Floats) -> Floats:
        """Qᵀ times the part of the (n,) `values` that lies outside the null space."""
        return self._reflected(values - self.null_space.projection(values), range(len(values) - 1))

    def rotated_back(self, vector: Floats) -> Floats:
        """Q times the (n,) `vector`."""
        return self._reflected(vector.copy(), range(len(vector) - 2, -1, -1))

    def ridge_solution(self, vector: Floats, lam: float) -> Floats:
        """(I + nλT)⁻¹ times the (n,) `vector`."""
        from scipy.linalg import solveh_banded

        n = len(vector)
        divisor = max(lam, 1.0)  # so that nλT cannot overflow
        bands = n * (lam / divisor) * np.stack([self.diagonal, np.append(self.off_diagonal, 0)])
        bands[0] += 1 / divisor
        return np.asarray(solveh_banded(bands, vector / divisor, lower=True))

    def _reflected(self, vector: Floats, columns: range) -> Floats:
        for column in columns:
            direction = self.reflectors[column + 1 :, column]
            part = vector[column + 1 :]
            part -= self.reflector_factors[column] * (direction @ part) * direction
        return vector


def tridiagonal_form(laplacian: Laplacian, null_space: NullSpace) -> TridiagonalForm:
    """Reduce the Laplacian of a graph that has an edge."""
    from scipy.linalg import eigvalsh_tridiagonal, lapack

    n = laplacian.n
    matrix = laplacian.dense().T  # the same matrix, in the order in which LAPACK can overwrite it
    null_space.shift(matrix, 1.5 * laplacian.norm_bound)
    workspace, _ = lapack.dsytrd_lwork(n, lower=True)
    reflectors, diagonal, off_diagonal, factors, _ = lapack.dsytrd(
        matrix, lower=True, lwork=int(workspace), overwrite_a=True
    )
    np.fill_diagonal(reflectors[1:], 1)  # each reflector's first entry, which LAPACK leaves unwritten
    eigenvalues = eigvalsh_tridiagonal(diagonal, off_diagonal, lapack_driver="sterf")
    positive = eigenvalues[: n - null_space.dimension]
    return TridiagonalForm(null_space, reflectors, factors, diagonal, off_diagonal, positive)


@dataclass(frozen=True)
class TridiagonalFilter(SpectralFilter):
    """A filter that works in the coordinates in which the Laplacian is tridiagonal."""

    form: TridiagonalForm

    def coordinates(self, values: Floats) -> Floats:
        """⟨u, values⟩ for each eigenvector u: (n,)."""
        form = self.form
        return np.append(form.null_space.coordinates(values), form.rotated(values) @ form.eigenvectors)

    def apply(self, values: Floats, complexity: float) -> Floats:
        """The (n,) `values`, smoothed."""
        form = self.form
        rotated = form.rotated(values)
        if self.name == "ridge":
            kept = form.ridge_solution(rotated, complexity)
        else:
            gains = self.gains(complexity)[form.null_space.dimension :]
            kept = form.eigenvectors @ (gains * (rotated @ form.eigenvectors))
        return form.null_space.projection(values) + form.rotated_back(kept)

    def squared_losses(self, truth: Floats, complexities: Floats | Ints) -> Floats:
        """‖f − Hf‖² at each complexity, where f is the truth and H the filter's matrix."""
        if self.name != "ridge":
            return super().squared_losses(truth, complexities)
        rotated = self.form.rotated(truth)
        losses = [rotated - self.form.ridge_solution(rotated, lam) for lam in complexities]
        return np.asarray(np.sum(np.square(losses), axis=1))
