"""Find every eigenpair of a connected graph, with LAPACK."""

from functools import cached_property

import numpy as np

from engine.arrays import Floats
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.eigenpairs import Eigenpairs

# LAPACK's error is relative to the largest eigenvalue. Below this share of it, too few digits are left.
RESOLUTION = 1e-5
_CHUNK_CELLS = 4_000_000
_MIN_DEFERRED_VERTICES = 200  # with fewer, the vectors take milliseconds, and scipy may not be needed


class Tridiagonalization:
    """Reduce a symmetric (n, n) `matrix` to QTQᵀ for a tridiagonal T, and find its ascending `eigenvalues`.

    The matrix is overwritten by Q, as a product of Householder reflections.
    """

    def __init__(self, matrix: Floats) -> None:
        from scipy.linalg import eigvalsh_tridiagonal, lapack

        workspace, _ = lapack.dsytrd_lwork(len(matrix), lower=True)
        # The transpose is the same matrix, in the order in which LAPACK can overwrite it.
        self._reflectors, self._diagonal, self._off_diagonal, self._factors, _ = lapack.dsytrd(
            matrix.T, lower=True, lwork=int(workspace), overwrite_a=True
        )
        np.fill_diagonal(self._reflectors[1:], 1)  # each reflector's first entry, which LAPACK omits
        self.eigenvalues: Floats = eigvalsh_tridiagonal(
            self._diagonal, self._off_diagonal, lapack_driver="sterf"
        )

    def tridiagonal_eigenvectors(self) -> Floats:
        """Compute the eigenvectors of T, as columns."""
        from scipy.linalg import eigh_tridiagonal

        return np.asarray(eigh_tridiagonal(self._diagonal, self._off_diagonal, lapack_driver="stevd")[1])

    def eigenvectors(self) -> Floats:
        """Compute the eigenvectors of the matrix, as columns."""
        from scipy.linalg import lapack

        columns = self.tridiagonal_eigenvectors()
        # Q leaves the first coordinate alone. On the others it is stored as the Q of a QR factorisation is.
        reflectors = np.asfortranarray(self._reflectors[1:, :-1])
        workspace = 64 * (len(columns) + 65)  # for LAPACK's largest blocks, of 64 columns
        columns[1:] = lapack.dormqr("L", "N", reflectors, self._factors, columns[1:], workspace)[0]
        return columns

    def times_q(self, vector: Floats, *, transposed: bool = False) -> Floats:
        """Return Q or Qᵀ times the (n,) `vector`, without the copy of Q that LAPACK's routine needs."""
        result = vector.astype(float).ravel()
        columns = range(len(result) - 1)
        for column in columns if transposed else reversed(columns):
            direction = self._reflectors[column + 1 :, column]
            part = result[column + 1 :]
            part -= self._factors[column] * (direction @ part) * direction
        return result


class DeferredPairs:
    """Hold every non-zero eigenpair of a connected graph, like Eigenpairs, but compute the vectors lazily.

    The steps are those of LAPACK's own solver, which first reduces L to QTQᵀ for a tridiagonal T. Stopping at
    the eigenvalues takes under half the time, and going on to the vectors later repeats almost nothing.
    """

    all_copies = True

    def __init__(self, laplacian: Laplacian) -> None:
        self._form = Tridiagonalization(laplacian.dense())
        values = self._form.eigenvalues
        if values[1] < RESOLUTION * values[-1]:
            refine_small_pairs(laplacian, values, self._all_vectors)
        self.values: Floats = values[1:]

    @property
    def vectors(self) -> Floats:
        """Return the eigenvector of each of the `values`, as rows."""
        return self._all_vectors[1:]

    @cached_property
    def _all_vectors(self) -> Floats:
        """Compute all n eigenvectors as rows, the null vector included."""
        vectors = self._form.eigenvectors().T
        del self._form  # to free its (n, n) array
        return vectors


def all_pairs(laplacian: Laplacian) -> Eigenpairs | DeferredPairs:
    """Find every non-zero eigenpair of a connected graph."""
    if laplacian.n >= _MIN_DEFERRED_VERTICES:
        return DeferredPairs(laplacian)
    values, columns = np.linalg.eigh(laplacian.dense())
    vectors = columns.T
    refine_small_pairs(laplacian, values, vectors)
    return Eigenpairs(values[1:], vectors[1:])


def refine_small_pairs(laplacian: Laplacian, values: Floats, vectors: Floats) -> None:
    """Recompute, in place, the eigenpairs whose values are below RESOLUTION times the largest.

    `values` (n,) and the rows of `vectors` (n, n) are all the eigenpairs of a connected graph. The small
    eigenvalues are the squared singular values of their vectors' differences along the edges. Found that way,
    the eigenvalue of a weak bridge keeps its digits, and its eigenvector does not mix with the null vector.
    """
    small = int(np.sum(values < RESOLUTION * values[-1]))
    if small < 2:
        return
    null_vector = laplacian.null_vector
    # An orthonormal basis of what the small pairs span apart from the null vector.
    _, _, rotation = np.linalg.svd((vectors[:small] @ null_vector)[None])
    basis = rotation[1:] @ vectors[:small]

    # The differences form an (edges, small − 1) matrix. Its QR triangle is built up a chunk at a time.
    scaled = (basis * laplacian.scale).T
    triangle = np.empty((0, small - 1))
    chunk = max(_CHUNK_CELLS // small, small)
    for start in range(0, len(laplacian.edges), chunk):
        low, high = laplacian.edges[start : start + chunk].T
        differences = np.sqrt(laplacian.weights[start : start + chunk, None]) * (scaled[low] - scaled[high])
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, differences]), mode="r"))
    _, singular_values, rotation = np.linalg.svd(triangle)

    values[0] = 0
    vectors[0] = null_vector
    values[1:small] = singular_values[::-1] ** 2
    vectors[1:small] = rotation[::-1] @ basis
