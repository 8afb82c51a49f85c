"""A graph's Laplacian, as a dense or sparse matrix and as a quadratic form."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self, get_args

import numpy as np

from engine import checks
from engine.arrays import Floats, Ints
from graphs.convert import graph_and_order
from graphs.graph import Graph, edge_weights, vertex_sums

LaplacianKind = Literal["combinatorial", "normalized", "random-walk"]


def laplacian_matrix(g: Any, normalized: bool = False) -> Any:
    """Build a graph's Laplacian as a sparse matrix.

        L = D − A, or D^−½ L D^−½ if normalised

    Parameters
    ----------
    g : Graph, networkx graph or adjacency matrix
        The graph, with n vertices.
    normalized : bool
        Whether to build the normalised Laplacian.

    Returns
    -------
    scipy.sparse.csr_array (n, n)
        A vertex with no edge has a row of zeros.

    Examples
    --------
    >>> from graphs import path
    >>> laplacian_matrix(path(3)).toarray()
    array([[ 1., -1.,  0.],
           [-1.,  2., -1.],
           [ 0., -1.,  1.]])
    """
    graph, order = graph_and_order(g)
    matrix = Laplacian.of(graph, checked_normalized(normalized)).sparse
    if not isinstance(order, slice):
        matrix = matrix[order][:, order].sorted_indices()
    if not matrix.data.all():
        matrix.eliminate_zeros()
    return matrix


def checked_normalized(normalized: object) -> bool:
    """Return the switch `normalized`, and refuse the name of a Laplacian in its place."""
    advice = " True gives D^−½ L D^−½, whose eigenvalues the random-walk Laplacian shares."
    return checks.switch(normalized, "normalized", advice)


def is_normalized(laplacian: LaplacianKind) -> bool:
    """Return whether the argument `laplacian` names one with the normalised Laplacian's eigenvalues.

    The random-walk Laplacian I − D⁻¹A has them too. An unknown name is refused.
    """
    checks.choice(laplacian, "laplacian", get_args(LaplacianKind))
    return laplacian != "combinatorial"


@dataclass(frozen=True, eq=False)
class Laplacian:
    """S(D − A)S, where S is the identity, or D^−½ if `normalized`. Edges are as in a Graph."""

    n: int
    edges: Ints
    weights: Floats
    normalized: bool
    is_flat: bool = False  # the edges join near points of a plane

    @classmethod
    def of(cls, graph: Graph, normalized: bool) -> Self:
        """The Laplacian of a whole graph."""
        is_flat = graph.coordinates is not None and graph.coordinates.shape[1] <= 2
        return cls(graph.n, graph.edges, edge_weights(graph), normalized, is_flat)

    @cached_property
    def degrees(self) -> Floats:
        """The diagonal of D."""
        return vertex_sums(self.n, self.edges, self.weights)

    @cached_property
    def scale(self) -> Floats:
        """The diagonal of S, with 1 for a vertex that has no edge."""
        if not self.normalized:
            return np.ones(self.n)
        return np.asarray(1 / np.sqrt(np.where(self.degrees > 0, self.degrees, 1)))

    @property
    def diagonal(self) -> Floats:
        """Each vertex's entry on the diagonal."""
        return (self.degrees > 0).astype(float) if self.normalized else self.degrees

    @property
    def off_diagonal(self) -> Floats:
        """Each edge's entry off the diagonal."""
        if not self.normalized:
            return -self.weights
        return -self.weights * self.scale[self.edges[:, 0]] * self.scale[self.edges[:, 1]]

    @cached_property
    def norm_bound(self) -> float:
        """An upper bound on the eigenvalues, within a factor of 2 of the largest."""
        return 2 * float(self.diagonal.max())

    @cached_property
    def null_vector(self) -> Floats:
        """The unit eigenvector of 0, if the graph is connected."""
        return np.asarray(1 / self.scale / np.linalg.norm(1 / self.scale))

    def dense(self) -> Floats:
        """The matrix as a new (n, n) array."""
        matrix = np.diag(self.diagonal)
        low, high = self.edges.T
        matrix[low, high] = matrix[high, low] = self.off_diagonal
        return matrix

    @cached_property
    def sparse(self) -> Any:
        """The matrix as a CSR array with sorted indices, and with every entry of the diagonal stored."""
        from scipy.sparse import csr_array

        low, high = self.edges.T.astype(np.int32)
        vertices = np.arange(self.n, dtype=np.int32)
        off_diagonal = self.off_diagonal
        # In this order each row's entries arrive sorted.
        rows = np.concatenate([high, vertices, low])
        columns = np.concatenate([low, vertices, high])
        entries = np.concatenate([off_diagonal, self.diagonal, off_diagonal])
        return csr_array((entries, (rows, columns)), shape=(self.n, self.n))

    def quadratic_forms(self, vectors: Floats) -> Floats:
        """xᵀLx for each row x of `vectors`, as a sum over edges: never negative, and accurate if small."""
        low, high = np.ascontiguousarray(self.edges.T)
        return np.array([self.weights @ (x.take(low) - x.take(high)) ** 2 for x in vectors * self.scale])


def random_walk_array(graph: Graph) -> Floats:
    """The (n, n) matrix I − D⁻¹A of a small graph. A vertex with no edge has a row of zeros, as in L."""
    divisors = np.where(graph.degrees > 0, graph.degrees, 1)
    return Laplacian.of(graph, normalized=False).dense() / divisors[:, None]


def adjacency_array(graph: Graph) -> Floats:
    """The (n, n) matrix A of a small graph's weights."""
    matrix = np.zeros((graph.n, graph.n))
    low, high = graph.edges.T
    matrix[low, high] = matrix[high, low] = edge_weights(graph)
    return matrix
