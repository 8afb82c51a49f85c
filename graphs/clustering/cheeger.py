"""Cheeger's inequality: ν₂/2 ≤ the best of all cuts ≤ the normalised sweep's cut ≤ √(2ν₂)."""

import math
from dataclasses import dataclass

from engine.limits import Limits
from engine.monitor import UNMONITORED, Monitor
from graphs.clustering.cuts import TIE, least_conductance
from graphs.spectral.spectrum import Spectrum, component_count, spectrum

_EXHAUSTIBLE = 16  # the most vertices for which trying every cut is quick


@dataclass(frozen=True)
class CheegerBounds:
    """The bounds on conductance that follow from ν₂, the normalised Laplacian's second eigenvalue."""

    nu2: float

    @property
    def lower(self) -> float:
        """The conductance that no cut is below."""
        return self.nu2 / 2

    @property
    def upper(self) -> float:
        """The conductance that the normalised Laplacian's sweep is never above."""
        return math.sqrt(2 * self.nu2)


def cheeger_bounds(lowest: Spectrum, limits: Limits, monitor: Monitor = UNMONITORED) -> CheegerBounds:
    """The bounds for a graph, given two or more of the `lowest` eigenvalues of either Laplacian."""
    if not lowest.normalized:
        lowest = spectrum(lowest.graph, 2, normalized=True, limits=limits, monitor=monitor)
    return CheegerBounds(float(lowest.values[1]))


def best_conductance(lowest: Spectrum) -> float | None:
    """The least conductance of all the graph's cuts, or None if there are too many cuts to try."""
    if lowest.graph.n > _EXHAUSTIBLE:
        return None
    return least_conductance(lowest.graph) if component_count(lowest) == 1 else 0.0


def exceeds(conductance: float, bound: float) -> bool:
    """Whether a conductance is above `bound` by more than rounding."""
    return conductance > bound * (1 + TIE)
