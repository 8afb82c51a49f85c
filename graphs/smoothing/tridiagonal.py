"""Every eigenvalue of a Laplacian, and products with its eigenvectors, without forming those vectors.

A dense eigensolver writes L = Q T Qᵀ with T tridiagonal, finds the eigenvectors of T, and multiplies them
by Q. The risk of ridge and heat needs only the first step. The coordinates of a signal need the second too.
Only leave-one-out needs the third.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from engine.arrays import Floats
from graphs.eigenspaces import distinct_starts
from graphs.laplacian import Laplacian
from graphs.smoothing.null_space import NullSpace
from graphs.smoothing.truncation import LowestEigenvectors
from graphs.spectral.solvers.dense import RESOLUTION


@dataclass(frozen=True, eq=False)
class TridiagonalForm:
    """Q and T for a Laplacian whose eigenvalue 0 has been moved above all the others."""

    null_space: NullSpace
    reflectors: Floats  # (n, n): Q is a product of reflections, which LAPACK stores below the diagonal
    reflector_factors: Floats  # (n − 1,)
    diagonal: Floats  # (n,)
    off_diagonal: Floats  # (n − 1,)
    eigenvalues: Floats  # those above 0, ascending

    @classmethod
    def of(cls, laplacian: Laplacian, null_space: NullSpace) -> Self:
        """Reduce the Laplacian of a graph that has an edge."""
        from scipy.linalg import eigvalsh_tridiagonal, lapack

        matrix = laplacian.dense().T  # the same matrix, in the order in which LAPACK can overwrite it
        null_space.shift(matrix, 1.5 * laplacian.norm_bound)
        workspace, _ = lapack.dsytrd_lwork(laplacian.n, lower=True)
        reflectors, diagonal, off_diagonal, factors, _ = lapack.dsytrd(
            matrix, lower=True, lwork=int(workspace), overwrite_a=True
        )
        np.fill_diagonal(reflectors[1:], 1)  # each reflector's first entry, which LAPACK leaves unwritten
        eigenvalues = eigvalsh_tridiagonal(diagonal, off_diagonal, lapack_driver="sterf")
        positive = eigenvalues[: laplacian.n - null_space.dimension]
        return cls(null_space, reflectors, factors, diagonal, off_diagonal, positive)

    @property
    def is_resolved(self) -> bool:
        """Whether even the least eigenvalues keep enough digits to tell which are repeated."""
        return bool(self.eigenvalues[0] > RESOLUTION * self.eigenvalues[-1])

    @cached_property
    def eigenvectors(self) -> LowestEigenvectors:
        """All the Laplacian's eigenvectors, with `vectors` as an operator."""
        from scipy.linalg import eigh_tridiagonal
        from scipy.sparse.linalg import LinearOperator

        n, zeros = len(self.diagonal), self.null_space.dimension
        _, columns = eigh_tridiagonal(self.diagonal, self.off_diagonal, lapack_driver="stevd")
        basis = columns[:, : n - zeros]
        vectors = LinearOperator(
            (n - zeros, n),
            matvec=lambda values: self._reflected(values, range(n - 1)) @ basis,
            rmatvec=lambda coordinates: self._reflected(basis @ coordinates, reversed(range(n - 1))),
            dtype=float,
        )
        multiplicities = np.diff(distinct_starts(self.eigenvalues), append=n - zeros)
        return LowestEigenvectors(
            np.append(np.zeros(zeros), self.eigenvalues),
            np.append(zeros, multiplicities),
            self.null_space,
            vectors,
        )

    def _reflected(self, vector: Floats, columns: Iterable[int]) -> Floats:
        """Apply the reflections in these `columns` to a copy of `vector`. In ascending order they make Qᵀ."""
        result = vector.astype(float).ravel()
        for column in columns:
            direction = self.reflectors[column + 1 :, column]
            part = result[column + 1 :]
            part -= self.reflector_factors[column] * (direction @ part) * direction
        return result
