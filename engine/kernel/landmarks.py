"""Choose the landmark rows of the Nyström approximation, by which a kernel is fitted to many rows.

Landmarks are drawn uniformly. Randomly pivoted Cholesky approximates K better, but it does so by spending
landmarks on outliers, and on the California housing data that predicts worse.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from engine.arrays import Floats, Ints
from engine.kernel.kernels import Kernel

EXPLAINED = 1e-11  # a row with less than this share of its k(x, x) left by the others adds only rounding
DRAWS_PER_LANDMARK = 20  # rows that are looked through for distinct ones


@dataclass(frozen=True)
class Landmarks:
    """Hold the indices of M landmark rows C, and the lower triangular L (M, M) with LLᵀ = K(C, C)."""

    rows: Ints
    cholesky: Floats


def choose_landmarks(kernel: Kernel, X: Floats, count: int, seed: int) -> Landmarks:
    """Draw up to `count` distinct rows of X (n, d), dropping any whose kernel features the others span.

    So the kernel "poly", whose features are few, keeps no more landmarks than it has features.
    """
    drawn = np.random.default_rng([seed, 2]).permutation(len(X))[: DRAWS_PER_LANDMARK * count]
    _, first_of_each = np.unique(X[drawn], axis=0, return_index=True)
    rows = drawn[np.sort(first_of_each)[:count]]
    K = kernel(X[rows], X[rows])
    lengths = np.sqrt(K.diagonal())
    K /= np.outer(lengths, lengths)
    factor, pivots, rank, _ = lapack.dpstrf(K, tol=EXPLAINED, lower=True)
    kept = pivots[:rank] - 1  # LAPACK counts from 1
    return Landmarks(rows[kept], lengths[kept, None] * np.tril(factor[:rank, :rank]))
