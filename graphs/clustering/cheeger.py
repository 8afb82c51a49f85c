"""Cheeger's inequality: ν₂/2 ≤ the best of all cuts ≤ the normalised sweep's cut ≤ √(2ν₂)."""

import math
from dataclasses import dataclass

from graphs.clustering.components import TrimmedGraph, trim_tiny_components
from graphs.clustering.cuts import TIE, SweepCut, fiedler_sweep, least_conductance
from graphs.clustering.embedding import pair_count
from graphs.clustering.splitting import Split, Splitter
from graphs.spectral.spectrum import Spectrum, component_count, spectrum

_MOST_EXHAUSTIVE_VERTICES = 16  # the most vertices for which trying every cut is quick


@dataclass(frozen=True)
class CheegerBounds:
    """Hold the bounds on conductance that follow from ν₂, the normalised Laplacian's second eigenvalue."""

    nu2: float

    @property
    def lower(self) -> float:
        """Return ν₂/2, a lower bound on the conductance of every cut."""
        return self.nu2 / 2

    @property
    def upper(self) -> float:
        """Return √(2ν₂), an upper bound on the conductance of the normalised Laplacian's sweep cut."""
        return math.sqrt(2 * self.nu2)


@dataclass(frozen=True, eq=False)
class Bisection:
    """Hold the Fiedler sweep cut of a graph without its tiny components, and Cheeger's bounds.

    `sweep` is None if the trimmed graph is not connected.
    """

    trimmed: TrimmedGraph
    lowest: Spectrum
    sweep: SweepCut | None
    bounds: CheegerBounds


def bisect(splitter: Splitter, known: Split) -> Bisection:
    """Return the sweep cut and its bounds for the splitter's graph, which has two vertices or more.

    `known` is any earlier split. Its eigenpairs are reused if they belong to the same graph and Laplacian.
    """
    trimmed = trim_tiny_components(splitter.graph, 2, splitter.monitor)
    monitor = trimmed.monitor(splitter.monitor)
    lowest = known.lowest
    if known.graph is not splitter.graph or not splitter.can_reuse(lowest, trimmed, regularize=False):
        lowest = splitter.eigenpairs(trimmed, pair_count(trimmed.graph, 2), regularize=False)
    assert isinstance(lowest, Spectrum)
    normalized = lowest
    if not lowest.normalized:
        normalized = spectrum(trimmed.graph, 2, normalized=True, limits=splitter.limits, monitor=monitor)
    sweep = fiedler_sweep(lowest, monitor) if trimmed.kept_components == 1 else None
    return Bisection(trimmed, lowest, sweep, CheegerBounds(float(normalized.values[1])))


def best_conductance(lowest: Spectrum) -> float | None:
    """Return the least conductance of any cut of the graph, or None past _MOST_EXHAUSTIVE_VERTICES."""
    if lowest.graph.n > _MOST_EXHAUSTIVE_VERTICES:
        return None
    return least_conductance(lowest.graph) if component_count(lowest) == 1 else 0.0


def exceeds(conductance: float, bound: float) -> bool:
    """Return whether a conductance is above `bound` by more than rounding error."""
    return conductance > bound * (1 + TIE)
