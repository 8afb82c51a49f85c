"""Represent the eigenvectors of a Laplacian for filtering: the null space, the lowest few, or all."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from graphs.components import components
from graphs.eigenspaces import distinct_starts
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.spectral.solvers.dense import RESOLUTION, Tridiagonalization
from graphs.spectral.spectrum import copies_of, eigenvectors, knows_all_copies, spectrum

_ROUNDING_POWER = 1e-20  # a squared coordinate up to this is 0 but for rounding


@dataclass(frozen=True)
class NullSpace:
    """Hold the eigenvectors of eigenvalue 0, which are known without a solver.

    Each component has one unit vector, which is 0 outside it, so all of them fit in the (n,) `entries`.
    """

    component: Ints  # (n,), numbered from 0
    entries: Floats

    @classmethod
    def of(cls, component: Ints, scale: Floats) -> Self:
        """Return the null space, given each vertex's `component` and the `Laplacian.scale`, both (n,).

        The components may have any numbers.
        """
        _, component = np.unique(component, return_inverse=True)
        lengths = np.sqrt(np.bincount(component, scale**-2))
        return cls(component, 1 / scale / lengths[component])

    @property
    def dimension(self) -> int:
        """Return the number of components."""
        return int(self.component.max()) + 1

    def coordinates(self, values: Floats) -> Floats:
        """Return the inner product of the (n,) `values` with each component's vector."""
        return np.bincount(self.component, self.entries * values).astype(float)

    def projection(self, values: Floats) -> Floats:
        """Return the part of the (n,) `values` that lies in this space, and that no filter changes."""
        return self.entries * self.coordinates(values)[self.component]

    def shift(self, laplacian: Floats, eigenvalue: float) -> None:
        """Give these vectors a new `eigenvalue` in a dense `laplacian`, in place.

        Moved away from the small eigenvalues, they cannot be mixed with those by rounding.
        """
        for vertex, column in enumerate(laplacian.T):
            is_joined = self.component == self.component[vertex]
            column += eigenvalue * self.entries[vertex] * self.entries * is_joined


@dataclass(frozen=True, eq=False)
class LowestEigenvectors:
    """Hold the k lowest eigenvectors of a Laplacian, in whole eigenspaces.

    Those of eigenvalue 0 are in `null_space`, since a graph may have too many components to list them.
    """

    eigenvalues: Floats  # (k,), ascending
    multiplicities: Ints  # of each distinct eigenvalue, starting with 0
    null_space: NullSpace
    vectors: Any  # (k − components, n): an array, or an operator that serves everything but leave-one-out
    next_stop: int | None = None  # where the eigenspace that was cut off ends, if that is known

    @property
    def truncation_points(self) -> Ints:
        """Return the numbers of eigenvectors that can be kept without splitting a repeated eigenvalue."""
        return np.cumsum(self.multiplicities)

    @property
    def is_complete(self) -> bool:
        """Return whether all n eigenvectors are here."""
        return len(self.eigenvalues) == len(self.null_space.component)

    def powers(self, truth: Floats) -> Floats:
        """Return ⟨u, f⟩² for the (n,) `truth` f and each eigenvector u: (k,).

        Within a repeated eigenvalue only the total is fixed, so its vectors share the total equally.
        """
        coordinates = np.append(self.null_space.coordinates(truth), self.vectors @ truth)
        totals = np.add.reduceat(coordinates**2, self.truncation_points - self.multiplicities)
        powers = np.repeat(totals / self.multiplicities, self.multiplicities)
        return np.where(powers > _ROUNDING_POWER, powers, 0)


def lowest_eigenvectors(
    graph: Graph, count: int, normalized: bool, limits: Limits, monitor: Monitor = UNMONITORED
) -> LowestEigenvectors:
    """Return all the eigenvectors of 0, and each further eigenspace that fits among the `count` lowest."""

    def compute() -> LowestEigenvectors:
        null_space = NullSpace.of(components(graph), Laplacian.of(graph, normalized).scale)
        zeros = null_space.dimension
        wanted = min(max(count, zeros), graph.n)
        remedy = Message("Lower ", Parameter("count"), ".")
        require(graph.n * (wanted - zeros), limits.cells, "numbers in the eigenvectors", remedy, "count")
        found = spectrum(graph, wanted, normalized, limits=limits, monitor=monitor)
        multiplicities = found.multiplicities
        stop = copies_of(found, wanted - 1).stop if knows_all_copies(found) else None
        if stop != wanted:
            multiplicities = multiplicities[:-1]
        eigenvalues = np.repeat(found.distinct[: len(multiplicities)], multiplicities)
        # A filter treats all of an eigenspace alike, so any basis of it gives the same result.
        vectors = eigenvectors(found, range(zeros, len(eigenvalues)), canonical=False)
        next_stop = None if stop == wanted else stop
        return LowestEigenvectors(eigenvalues, multiplicities, null_space, vectors, next_stop)

    return monitor.cached(("lowest eigenvectors", count, normalized), compute)


@dataclass(frozen=True, eq=False)
class TridiagonalForm:
    """Hold Q and the tridiagonal T of L = Q T Qᵀ, with L's eigenvalue 0 moved above all the others.

    A dense eigensolver finds this form, then the eigenvectors of T, and then multiplies them by Q. The risk
    of ridge and heat needs only the first step, and the coordinates of a signal need the second too. Only
    leave-one-out needs the third.
    """

    null_space: NullSpace
    reduction: Tridiagonalization
    eigenvalues: Floats  # L's eigenvalues above 0, ascending

    @classmethod
    def of(cls, laplacian: Laplacian, null_space: NullSpace) -> Self:
        """Reduce the Laplacian of a graph that has an edge to tridiagonal form, and find its eigenvalues."""
        matrix = laplacian.dense()
        null_space.shift(matrix.T, 1.5 * laplacian.norm_bound)
        reduction = Tridiagonalization(matrix)
        return cls(null_space, reduction, reduction.eigenvalues[: laplacian.n - null_space.dimension])

    @property
    def is_resolved(self) -> bool:
        """Return whether the least eigenvalue is over RESOLUTION times the greatest, so repeats show."""
        return bool(self.eigenvalues[0] > RESOLUTION * self.eigenvalues[-1])

    @cached_property
    def eigenvectors(self) -> LowestEigenvectors:
        """Return all the Laplacian's eigenvectors, with `vectors` as an operator."""
        from scipy.sparse.linalg import LinearOperator

        n, zeros = len(self.reduction.eigenvalues), self.null_space.dimension
        basis = self.reduction.tridiagonal_eigenvectors()[:, : n - zeros]
        vectors = LinearOperator(
            (n - zeros, n),
            matvec=lambda values: self.reduction.times_q(values, transposed=True) @ basis,
            rmatvec=lambda coordinates: self.reduction.times_q(basis @ coordinates),
            dtype=float,
        )
        multiplicities = np.diff(distinct_starts(self.eigenvalues), append=n - zeros)
        return LowestEigenvectors(
            np.append(np.zeros(zeros), self.eigenvalues),
            np.append(zeros, multiplicities),
            self.null_space,
            vectors,
        )
