"""Every eigenpair, by LAPACK."""

import numpy as np

from engine.arrays import Floats
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.eigenpairs import Eigenpairs

# LAPACK's error is relative to the largest eigenvalue. Below this share of it, too few digits are left.
RESOLUTION = 1e-5
_CHUNK_CELLS = 4_000_000


def all_pairs(laplacian: Laplacian) -> Eigenpairs:
    """Every non-zero eigenpair of a connected graph."""
    values, columns = np.linalg.eigh(laplacian.dense())
    vectors = columns.T
    refine_small_pairs(laplacian, values, vectors)
    return Eigenpairs(values[1:], vectors[1:])


def refine_small_pairs(laplacian: Laplacian, values: Floats, vectors: Floats) -> None:
    """Recompute, in place, those of a connected graph's n eigenpairs that are below the resolution.

    The differences of their vectors along the edges have singular values whose squares are the eigenvalues.
    So a weak bridge keeps its digits, and its eigenvector does not mix with that of 0.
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
