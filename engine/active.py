"""Least squares on a set of columns that changes one column at a time."""

import math

import numpy as np

from engine.arrays import Floats
from engine.factors import negligible, orthogonal_part


class ActiveSet:
    """Independent columns of X, with X[:, columns] @ inverse = basis, which is orthonormal.

    Adding or dropping one of k columns takes about nk operations, where starting again would take nk².
    """

    def __init__(self, X: Floats) -> None:
        self.X = X
        self.floor = negligible(X)
        self.columns: list[int] = []
        self.basis: Floats = np.zeros((len(X), 0))
        self.inverse: Floats = np.zeros((0, 0))

    def fit(self, y: Floats) -> Floats:
        """The least squares coefficients of `columns`, in their order."""
        return self.inverse @ (y @ self.basis)

    def theta(self, y: Floats) -> Floats:
        """The same among all of X's columns, with 0 for those left out."""
        theta = np.zeros(self.X.shape[1])
        theta[self.columns] = self.fit(y)
        return theta

    def add(self, column: int) -> bool:
        """Take a column in, unless those already here span it."""
        inside, rest = orthogonal_part(self.basis, self.X[:, column])
        length, size = math.sqrt(rest @ rest), len(self.columns)
        if length <= self.floor[column] or size == len(self.X):
            return False
        inverse = np.zeros((size + 1, size + 1))
        inverse[:size, :size] = self.inverse
        inverse[:size, size] = self.inverse @ inside / -length
        inverse[size, size] = 1 / length
        self.inverse, self.basis = inverse, np.concatenate([self.basis, rest[:, None] / length], axis=1)
        self.columns.append(column)
        return True

    def drop(self, place: int) -> None:
        """Leave out `columns[place]`, by a reflection after which only the last basis vector needs it."""
        mirror = self.inverse[place] / np.linalg.norm(self.inverse[place])
        mirror[-1] += math.copysign(1, mirror[-1])
        scaled = mirror[:-1] / abs(mirror[-1])
        inverse = np.delete(self.inverse, place, axis=0)
        self.inverse = inverse[:, :-1] - np.outer(inverse @ mirror, scaled)
        self.basis = self.basis[:, :-1] - np.outer(self.basis @ mirror, scaled)
        del self.columns[place]
