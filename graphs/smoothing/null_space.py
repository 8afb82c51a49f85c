"""The eigenvectors of eigenvalue 0, which are known without a solver."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints
from graphs.eigenspaces import distinct_starts


@dataclass(frozen=True)
class NullSpace:
    """A unit vector for each component, which is 0 outside it. Together they fill the (n,) `entries`."""

    component: Ints  # (n,), numbered from 0
    entries: Floats

    @classmethod
    def of(cls, component: Ints, scale: Floats) -> Self:
        """The null space of a Laplacian with this `scale`, on vertices in components of any numbering."""
        _, component = np.unique(component, return_inverse=True)
        lengths = np.sqrt(np.bincount(component, scale**-2))
        return cls(component, 1 / scale / lengths[component])

    @property
    def dimension(self) -> int:
        """The number of components."""
        return int(self.component.max()) + 1

    def coordinates(self, values: Floats) -> Floats:
        """The inner product of the (n,) `values` with each component's vector."""
        return np.bincount(self.component, self.entries * values).astype(float)

    def combination(self, coordinates: Floats) -> Floats:
        """The (n,) vector with these coordinates."""
        return self.entries * coordinates[self.component]

    def projection(self, values: Floats) -> Floats:
        """The part of the (n,) `values` that lies in this space, and that no filter changes."""
        return self.combination(self.coordinates(values))

    def shift(self, laplacian: Floats, eigenvalue: float) -> None:
        """Give these vectors a new `eigenvalue` in a dense `laplacian`, in place.

        Moved away from the small eigenvalues, they cannot be mixed with those by rounding.
        """
        for vertex, column in enumerate(laplacian.T):
            is_joined = self.component == self.component[vertex]
            column += eigenvalue * self.entries[vertex] * self.entries * is_joined

    def with_zeros(self, positive: Floats) -> tuple[Floats, Ints]:
        """All the eigenvalues and their multiplicities, given the ascending ones that are not 0."""
        eigenvalues = np.append(np.zeros(self.dimension), positive)
        starts = np.append(0, self.dimension + distinct_starts(positive))
        return eigenvalues, np.diff(starts, append=len(eigenvalues))
