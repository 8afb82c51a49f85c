"""Every eigenpair, by LAPACK."""

import numpy as np

from engine.arrays import Floats
from graphs.laplacian import Laplacian
from graphs.solvers.pairs import Pairs

# LAPACK's error is relative to the largest eigenvalue. Below this share of it, too few digits are left.
FAINT = 1e-5


def every_pair(laplacian: Laplacian) -> Pairs:
    values, vectors = np.linalg.eigh(laplacian.dense())
    sharpen(laplacian, values, vectors.T)
    return Pairs(values[1:], vectors.T[1:])


def sharpen(laplacian: Laplacian, values: Floats, rows: Floats) -> None:
    """Recompute, in place, the faint eigenpairs of a connected graph from differences along its edges.

    The singular values of those differences are the square roots of the eigenvalues, so a weak bridge
    keeps its digits, and its eigenvector does not mix with that of 0.
    """
    faint = int(np.sum(values < FAINT * values[-1]))
    if faint < 2:
        return
    null = laplacian.null
    others = np.linalg.svd((rows[:faint] @ null)[None])[2][1:] @ rows[:faint]
    triangle = np.empty((0, faint - 1))
    chunk = max(4_000_000 // faint, faint)
    scaled = (others * laplacian.scale).T
    for start in range(0, len(laplacian.edges), chunk):
        low, high = laplacian.edges[start : start + chunk].T
        steps = np.sqrt(laplacian.weights[start : start + chunk, None]) * (scaled[low] - scaled[high])
        triangle = np.asarray(np.linalg.qr(np.vstack([triangle, steps]), mode="r"))
    _, roots, turns = np.linalg.svd(triangle)
    values[0], rows[0] = 0, null
    values[1:faint], rows[1:faint] = roots[::-1] ** 2, turns[::-1] @ others
