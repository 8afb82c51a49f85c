"""Build a graph's Laplacian, as a dense or sparse matrix and as a quadratic form."""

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
    """Return the argument `normalized` as a bool. Raise an InputError for anything else, such as a name."""
    advice = " True gives D^−½ L D^−½, whose eigenvalues the random-walk Laplacian shares."
    return checks.switch(normalized, "normalized", advice)


def is_normalized(laplacian: LaplacianKind) -> bool:
    """Return whether the named kind of Laplacian has the normalised Laplacian's eigenvalues.

    The random-walk Laplacian I − D⁻¹A has them too. An unknown name raises an InputError.
    """
    checks.choice(laplacian, "laplacian", get_args(LaplacianKind))
    return laplacian != "combinatorial"


@dataclass(frozen=True, eq=False)
class Laplacian:
    """Represent the matrix S(D − A)S, where S is the identity, or D^−½ if `normalized`.

    `edges` is (m, 2), with the smaller index first, and `weights` is (m,). Matrices are built on demand.
    """

    n: int
    edges: Ints
    weights: Floats
    normalized: bool
    is_flat: bool = False  # whether the graph joins nearby points on a line or in a plane

    @classmethod
    def of(cls, graph: Graph, normalized: bool) -> Self:
        """Return the Laplacian of `graph`."""
        is_flat = graph.coordinates is not None and graph.coordinates.shape[1] <= 2
        return cls(graph.n, graph.edges, edge_weights(graph), normalized, is_flat)

    @cached_property
    def degrees(self) -> Floats:
        """Return the diagonal of D: the total weight at each vertex."""
        return vertex_sums(self.n, self.edges, self.weights)

    @cached_property
    def scale(self) -> Floats:
        """Return the diagonal of S, with 1 for a vertex that has no edge."""
        if not self.normalized:
            return np.ones(self.n)
        return np.asarray(1 / np.sqrt(np.where(self.degrees > 0, self.degrees, 1)))

    @property
    def diagonal(self) -> Floats:
        """Return the Laplacian's diagonal, shape (n,)."""
        return (self.degrees > 0).astype(float) if self.normalized else self.degrees

    @property
    def off_diagonal(self) -> Floats:
        """Return the Laplacian's entry for each edge, shape (m,)."""
        if not self.normalized:
            return -self.weights
        return -self.weights * self.scale[self.edges[:, 0]] * self.scale[self.edges[:, 1]]

    @cached_property
    def norm_bound(self) -> float:
        """Return an upper bound on the eigenvalues, which is at most twice the largest."""
        return 2 * float(self.diagonal.max())

    @cached_property
    def null_vector(self) -> Floats:
        """Return a unit eigenvector of 0. In a connected graph it is the only one, up to sign."""
        return np.asarray(1 / self.scale / np.linalg.norm(1 / self.scale))

    def dense(self) -> Floats:
        """Return the Laplacian as a new (n, n) array."""
        matrix = np.diag(self.diagonal)
        low, high = self.edges.T
        matrix[low, high] = matrix[high, low] = self.off_diagonal
        return matrix

    @cached_property
    def sparse(self) -> Any:
        """Return the Laplacian as a cached CSR array, with sorted indices and every diagonal entry stored."""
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
        """Return xᵀLx for each row x of `vectors`.

        It is computed as a sum of squares over the edges, so it is never negative, and is accurate when
        small.
        """
        low, high = np.ascontiguousarray(self.edges.T)
        return np.array([self.weights @ (x.take(low) - x.take(high)) ** 2 for x in vectors * self.scale])


def random_walk_array(graph: Graph) -> Floats:
    """Return I − D⁻¹A as a dense (n, n) array. A vertex with no edge has a row of zeros, as in L."""
    divisors = np.where(graph.degrees > 0, graph.degrees, 1)
    return Laplacian.of(graph, normalized=False).dense() / divisors[:, None]


def sparse_adjacency(n: int, edges: Ints, weights: Floats) -> Any:
    """Return the symmetric (n, n) CSR adjacency matrix of weighted `edges` (m, 2), each listed once."""
    from scipy.sparse import csr_array

    upper = csr_array((weights, tuple(edges.T)), shape=(n, n))
    return (upper + upper.T).tocsr()


def adjacency_array(graph: Graph) -> Floats:
    """Return the weighted adjacency matrix A as a dense (n, n) array."""
    matrix = np.zeros((graph.n, graph.n))
    low, high = graph.edges.T
    matrix[low, high] = matrix[high, low] = edge_weights(graph)
    return matrix
