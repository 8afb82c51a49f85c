"""Cheeger's inequality: ν₂/2 ≤ the best of all cuts ≤ the normalised sweep's cut ≤ √(2ν₂)."""

import math
from dataclasses import dataclass

from graphs.clustering.crumbs import TrimmedGraph, without_crumbs
from graphs.clustering.cuts import TIE, SweepCut, fiedler_sweep, least_conductance
from graphs.clustering.embedding import pair_count
from graphs.clustering.splitting import Split, Splitter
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


@dataclass(frozen=True, eq=False)
class Bisection:
    """The textbook cut in two of a graph without its crumbs. `sweep` is None unless that is connected."""

    trimmed: TrimmedGraph
    lowest: Spectrum
    sweep: SweepCut | None
    bounds: CheegerBounds


def bisect(splitter: Splitter, known: Split) -> Bisection:
    """Return the sweep and its bounds for a graph of two vertices or more, whatever its clusters are.

    The eigenpairs of the `known` split are used if they are the right ones.
    """
    trimmed = without_crumbs(splitter.graph, 2, splitter.monitor)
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
    """The least conductance of all the graph's cuts, or None if there are too many cuts to try."""
    if lowest.graph.n > _EXHAUSTIBLE:
        return None
    return least_conductance(lowest.graph) if component_count(lowest) == 1 else 0.0


def exceeds(conductance: float, bound: float) -> bool:
    """Whether a conductance is above `bound` by more than rounding."""
    return conductance > bound * (1 + TIE)
