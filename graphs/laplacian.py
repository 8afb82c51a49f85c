"""A graph's matrices."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from graphs.graph import Graph, edge_weights


@dataclass(frozen=True, eq=False)
class Laplacian:
    """S(D − A)S, where S is the identity, or D^−½ if `normalized`. Edges are as in a Graph."""

    n: int
    edges: Ints
    weights: Floats
    normalized: bool

    @classmethod
    def of(cls, graph: Graph, normalized: bool) -> "Laplacian":
        return cls(graph.n, graph.edges, edge_weights(graph), normalized)

    @cached_property
    def degrees(self) -> Floats:
        return np.bincount(self.edges.ravel(), np.repeat(self.weights, 2), self.n).astype(float)

    @cached_property
    def scale(self) -> Floats:
        """The diagonal of S."""
        if not self.normalized:
            return np.ones(self.n)
        return np.asarray(1 / np.sqrt(np.where(self.degrees > 0, self.degrees, 1)))

    @property
    def diagonal(self) -> Floats:
        return (self.degrees > 0).astype(float) if self.normalized else self.degrees

    @property
    def couplings(self) -> Floats:
        """Each edge's entry off the diagonal."""
        if not self.normalized:
            return -self.weights
        return -self.weights * self.scale[self.edges[:, 0]] * self.scale[self.edges[:, 1]]

    @property
    def bound(self) -> float:
        """No eigenvalue is above this."""
        return 2 * float(self.diagonal.max())

    @property
    def null(self) -> Floats:
        """The unit eigenvector of 0, if the graph is connected."""
        return np.asarray(1 / self.scale / np.linalg.norm(1 / self.scale))

    def dense(self) -> Floats:
        matrix = np.diag(self.diagonal)
        low, high = self.edges.T
        matrix[low, high] = matrix[high, low] = self.couplings
        return matrix

    @cached_property
    def sparse(self) -> Any:
        """As a CSR array with sorted indices."""
        from scipy.sparse import csr_array

        low, high = self.edges.T.astype(np.int32)
        own, couplings = np.arange(self.n, dtype=np.int32), self.couplings
        # In this order each row's entries arrive sorted.
        places = np.concatenate([high, own, low]), np.concatenate([low, own, high])
        return csr_array((np.concatenate([couplings, self.diagonal, couplings]), places), (self.n, self.n))

    def energies(self, rows: Floats) -> Floats:
        """xᵀLx for each row, as a sum over edges: never negative, and accurate however small."""
        low, high = np.ascontiguousarray(self.edges.T)
        return np.array([self.weights @ (x.take(low) - x.take(high)) ** 2 for x in rows * self.scale])
