"""Group computed eigenvalues into repeated values, and choose a canonical basis for each eigenspace."""

import numpy as np

from engine.arrays import Floats, Ints

# Computed eigenvalues this close, relative to their size, are copies of one.
SAME_VALUE = 1e-9
# A pivot reaches this share of the largest squared entry. The share is far from the ratios of small whole
# numbers that symmetric graphs produce, so that rounding never decides the pivot.
_PIVOT_SHARE = 0.7071


def distinct_starts(ascending: Floats, tolerance: float = SAME_VALUE) -> Ints:
    """Return the index at which each distinct value starts in the sorted eigenvalues `ascending`.

    Neighbours whose relative difference is at most `tolerance` count as copies of one value.
    """
    return np.flatnonzero(np.diff(ascending, prepend=-np.inf) > tolerance * ascending)


def with_canonical_signs(vectors: Floats) -> Floats:
    """Flip each row of `vectors`, in place, to the sign that `canonical_basis` would give it; return them."""
    squares = vectors**2
    pivots = np.argmax(squares >= _PIVOT_SHARE * squares.max(axis=1, keepdims=True), axis=1)
    vectors *= np.sign(vectors[np.arange(len(vectors)), pivots])[:, None]
    return vectors


def canonical_basis(vectors: Floats, count: int) -> Floats:
    """Return the first `count` rows of an orthonormal basis that depends only on the span of `vectors`.

    `vectors` is (dimension, n), with orthonormal rows. Each new row is the unit vector in the span that is
    orthogonal to the earlier rows and has the largest entry at a pivot vertex. The pivot is the first vertex
    at which that entry can come near its maximum over all vertices. For a single row, this fixes the sign.

    >>> canonical_basis(np.array([[0.0, -0.6, -0.8], [0.0, 0.8, -0.6]]), 2).round(9) + 0
    array([[0., 1., 0.],
           [0., 0., 1.]])
    """
    dimension, n = vectors.shape
    leverage = np.einsum("ij,ij->j", vectors, vectors)  # the greatest squared entry possible at each vertex
    rotation = np.zeros((count, dimension))
    basis = np.empty((count, n))
    for j in range(count):
        pivot = np.argmax(leverage >= _PIVOT_SHARE * leverage.max())
        direction = vectors[:, pivot] - rotation[:j].T @ (rotation[:j] @ vectors[:, pivot])
        rotation[j] = direction / np.linalg.norm(direction)
        basis[j] = rotation[j] @ vectors
        leverage -= basis[j] ** 2
    return basis
