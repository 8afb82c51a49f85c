"""Least squares on a set of columns that changes one column at a time."""

import math

import numpy as np

from engine.arrays import Floats
from engine.linalg.nested import orthogonal_part
from engine.linalg.rounding import negligible_lengths


class ActiveSet:
    """Independent columns of X (n, d), with X[:, columns] @ inverse = basis, which is orthonormal.

    Adding or dropping one of k columns takes about nk operations, where starting again would take nk².
    """

    def __init__(self, X: Floats) -> None:
        self.X = X
        self.negligible = negligible_lengths(X)
        self.columns: list[int] = []
        self.basis: Floats = np.zeros((len(X), 0))
        self.inverse: Floats = np.zeros((0, 0))

    def coefficients(self, y: Floats) -> Floats:
        """The least squares coefficients of `columns` for y (n,), in their order: (k,)."""
        return self.inverse @ (y @ self.basis)

    def add(self, column: int) -> bool:
        """Take a column in, unless those already here span it. Return whether it was taken."""
        coordinates, rest = orthogonal_part(self.basis, self.X[:, column])
        length = math.sqrt(rest @ rest)
        size = len(self.columns)
        if length <= self.negligible[column] or size == len(self.X):
            return False
        inverse = np.zeros((size + 1, size + 1))
        inverse[:size, :size] = self.inverse
        inverse[:size, size] = self.inverse @ coordinates / -length
        inverse[size, size] = 1 / length
        self.inverse = inverse
        self.basis = np.concatenate([self.basis, rest[:, None] / length], axis=1)
        self.columns.append(column)
        return True

    def drop(self, position: int) -> None:
        """Leave out `columns[position]`."""
        # After this Householder reflection, only the last basis vector needs that column.
        reflector = self.inverse[position] / np.linalg.norm(self.inverse[position])
        reflector[-1] += math.copysign(1, reflector[-1])
        scaled = reflector[:-1] / abs(reflector[-1])
        inverse = np.delete(self.inverse, position, axis=0)
        self.inverse = inverse[:, :-1] - np.outer(inverse @ reflector, scaled)
        self.basis = self.basis[:, :-1] - np.outer(self.basis @ reflector, scaled)
        del self.columns[position]
