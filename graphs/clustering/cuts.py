"""Cut a connected graph in two. Conductance is the weight of the cut over the smaller side's volume."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.monitor import UNMONITORED, Monitor
from graphs.graph import Graph, edge_weights
from graphs.laplacian import Laplacian
from graphs.spectral.spectrum import Spectrum, copies_of, eigenvalue_count, eigenvectors

TIE = 1e-9  # scores or conductances this close, relative to their size, are equal
_MOST_FIEDLER_VECTORS = 15  # basis vectors of a repeated λ₂ that are swept: 16 eigenpairs, less the first


@dataclass(frozen=True)
class SweepCut:
    """Hold the cuts between the first k vertices of `order` and the rest, for k = 1..n−1, and the best k."""

    order: Ints  # (n,)
    scores: Floats  # (n,), ascending: what the vertices were sorted by
    conductances: Floats  # (n − 1,)
    low_size: int  # the k of the best cut

    @property
    def low_side(self) -> Bools:
        """Return the (n,) mask of the vertices that come before the best cut."""
        is_low = np.zeros(len(self.order), bool)
        is_low[self.order[: self.low_size]] = True
        return is_low

    @property
    def conductance(self) -> float:
        """Return the best cut's conductance."""
        return float(self.conductances[self.low_size - 1])

    @property
    def best_cuts(self) -> int:
        """Return how many cuts of the sweep tie for the least conductance."""
        return int(np.sum(self.conductances <= self.conductance * (1 + TIE)))

    @property
    def is_tied(self) -> bool:
        """Return whether another cut is as good, or the best cut separates vertices of equal score."""
        step_at_cut = self.scores[self.low_size] - self.scores[self.low_size - 1]
        return bool(self.best_cuts > 1 or step_at_cut <= TIE * abs(self.scores).max())


def sweep_cut(graph: Graph, scores: Floats) -> SweepCut:
    """Sort the vertices by their (n,) `scores`, and find the conductance of the cut after each vertex.

    Conductance is the weight cut over the smaller side's volume (its sum of degrees). Scores that differ only
    by rounding error are ordered by label.
    """
    by_score = np.argsort(scores)
    level = np.cumsum(np.diff(scores[by_score], prepend=-np.inf) > TIE * abs(scores).max())
    order = by_score[np.lexsort((by_score, level))]
    rank = np.empty(graph.n, np.intp)
    rank[order] = np.arange(graph.n)
    tails, heads = rank[graph.edges.T]
    cuts = _spanning_weights(np.minimum(tails, heads), np.maximum(tails, heads), graph.weights, graph.n)
    degrees = graph.degrees[order]
    volumes_below = np.cumsum(degrees)[:-1]
    volumes_above = np.cumsum(degrees[::-1])[::-1][1:]
    conductances = cuts / np.minimum(volumes_below, volumes_above)
    first_best = int(np.argmax(conductances <= conductances.min() * (1 + TIE)))
    return SweepCut(order, scores[order], conductances, low_size=first_best + 1)


def fiedler_sweep(spectrum: Spectrum, monitor: Monitor = UNMONITORED) -> SweepCut:
    """Return the sweep of the Fiedler vector v₂, or of v₂/√degree if the Laplacian is normalised.

    If λ₂ is repeated, no direction in its eigenspace is special, so return the best sweep of several
    directions. For this, `spectrum` should hold 16 eigenvalues, or all of them.
    """
    return monitor.cached(("Fiedler sweep", spectrum.normalized), lambda: _best_sweep(spectrum))


def least_conductance(graph: Graph) -> float:
    """Return the least conductance of all cuts of a small graph, by trying each."""
    subsets = np.arange(1, 2 ** (graph.n - 1))  # as bits; the last vertex always stays outside
    inside = ((subsets[:, None] >> np.arange(graph.n)) & 1).astype(bool)
    cuts = (inside[:, graph.edges[:, 0]] != inside[:, graph.edges[:, 1]]) @ edge_weights(graph)
    return float(np.min(cuts / np.minimum(inside @ graph.degrees, ~inside @ graph.degrees)))


def _best_sweep(spectrum: Spectrum) -> SweepCut:
    """Return the sweep of least conductance among several directions in the eigenspace of λ₂."""
    graph = spectrum.graph
    stop = min(copies_of(spectrum, 1).stop, eigenvalue_count(spectrum), 1 + _MOST_FIEDLER_VECTORS)
    basis = eigenvectors(spectrum, range(1, stop))
    scale = Laplacian.of(graph, spectrum.normalized).scale
    best = sweep_cut(graph, basis[0] * scale)
    if len(basis) == 1:
        return best
    shortest = 1e-6 * scale.max() * abs(basis).max()  # a shorter direction is only rounding
    for direction in _trial_directions(graph, basis * scale):
        length = np.linalg.norm(direction)
        if length > shortest:
            trial = sweep_cut(graph, direction / length @ basis * scale)
            if trial.conductance < best.conductance * (1 - TIE):
                best = trial
    return best


def _trial_directions(graph: Graph, basis: Floats) -> Iterator[Floats]:
    """Yield coefficients that combine the rows of `basis` into vectors worth sweeping, except row 0 alone."""
    axes = np.eye(len(basis))
    yield from axes[1:]
    # The direction that most separates the ends of an edge finds the straight cuts of grids and cubes.
    for low, high in graph.edges[:8]:
        yield basis[:, low] - basis[:, high]
    for angle in np.pi * np.arange(1, 12) / 12:
        yield np.cos(angle) * axes[0] + np.sin(angle) * axes[1]
    if len(basis) > 2:
        yield from np.random.default_rng(0).standard_normal((12, len(basis)))


def _spanning_weights(starts: Ints, stops: Ints, weights: Floats | None, n: int) -> Floats:
    """Return, for each k below n − 1, the total weight of the intervals with start ≤ k < stop.

    If `weights` is None, each interval counts 1.
    """
    if weights is None:
        changes = np.bincount(starts, minlength=n) - np.bincount(stops, minlength=n)
        return np.cumsum(changes)[:-1].astype(float)
    # A running sum would lose a light cut among heavy edges. So only add, as a segment tree does:
    # each interval is a union of aligned blocks of 1, 2, 4, … cuts, at most two of each length.
    totals = np.zeros(n - 1)
    block_of_cut = np.arange(n - 1)
    while len(weights):
        odd_start = starts % 2 == 1
        odd_stop = stops % 2 == 1
        first_blocks = np.bincount(starts[odd_start], weights[odd_start], n)
        last_blocks = np.bincount(stops[odd_stop] - 1, weights[odd_stop], n)
        totals += (first_blocks + last_blocks)[block_of_cut]

        block_of_cut //= 2
        starts = (starts + 1) // 2
        stops = stops // 2
        remains = starts < stops
        starts, stops, weights = starts[remains], stops[remains], weights[remains]
    return totals
