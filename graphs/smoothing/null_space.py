"""The eigenvectors of eigenvalue 0, which are known without a solver."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from engine.arrays import Floats, Ints


@dataclass(frozen=True)
class NullSpace:
    """A unit vector for each component, which is 0 outside it. Together they fill the (n,) `entries`."""

    component: Ints  # (n,), numbered from 0
    entries: Floats

    @classmethod
    def of(cls, component: Ints, scale: Floats) -> Self:
        """Return the null space of a Laplacian with this `scale`. The components may have any numbers."""
        _, component = np.unique(component, return_inverse=True)
        lengths = np.sqrt(np.bincount(component, scale**-2))
        return cls(component, 1 / scale / lengths[component])

    @property
    def dimension(self) -> int:
        """The number of components."""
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
