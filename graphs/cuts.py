"""Cutting a graph in two. Conductance is the weight of the cut over the smaller side's volume."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints
from graphs.graph import Graph, edge_weights

# The most vertices for which trying every cut is quick.
EXHAUSTIBLE = 16
_TIE = 1e-9


@dataclass(frozen=True)
class Sweep:
    """The cuts between the first k vertices of `order` and the rest, for k = 1..n−1."""

    order: Ints
    scores: Floats  # by which the vertices were sorted, ascending
    conductances: Floats
    size: int  # the k of the best cut

    @property
    def side(self) -> Bools:
        inside = np.zeros(len(self.order), bool)
        inside[self.order[: self.size]] = True
        return inside

    @property
    def best(self) -> float:
        return float(self.conductances[self.size - 1])

    @property
    def tied(self) -> bool:
        """Whether another cut of the sweep is as good, or labels alone parted equal scores at the cut."""
        step = self.scores[self.size] - self.scores[self.size - 1]
        rivals = np.sum(self.conductances <= self.best * (1 + _TIE))
        return bool(rivals > 1 or step <= _TIE * abs(self.scores).max())


def conductance(graph: Graph, side: Bools) -> float:
    """0 if no edge is cut, even where a side has no volume."""
    cut = edge_weights(graph)[side[graph.edges[:, 0]] != side[graph.edges[:, 1]]].sum()
    return float(cut / min(graph.degrees[side].sum(), graph.degrees[~side].sum())) if cut else 0.0


def cheeger_bounds(second: float) -> tuple[float, float]:
    """From ν₂: no cut is below the first, and the normalised Laplacian's sweep is not above the second."""
    return second / 2, math.sqrt(2 * second)


def sweep(graph: Graph, scores: Floats) -> Sweep:
    """Sweep a connected graph in the order of `scores`. Those equal to rounding go by label."""
    rough = np.argsort(scores)
    level = np.cumsum(np.diff(scores[rough], prepend=-np.inf) > _TIE * abs(scores).max())
    order = rough[np.lexsort((rough, level))]
    place = np.empty(graph.n, np.intp)
    place[order] = np.arange(graph.n)
    tails, heads = place[graph.edges.T]
    cuts = _spanning(np.minimum(tails, heads), np.maximum(tails, heads), graph.weights, graph.n)
    degrees = graph.degrees[order]
    below, above = np.cumsum(degrees)[:-1], np.cumsum(degrees[::-1])[-2::-1]
    ratios = cuts / np.minimum(below, above)
    return Sweep(order, scores[order], ratios, int(np.argmax(ratios <= ratios.min() * (1 + _TIE))) + 1)


def best_sweep(graph: Graph, space: Floats, scale: Floats) -> Sweep:
    """The best sweep of `scale` times a vector in the span of the orthonormal rows of `space`.

    Where there are several rows, no direction among them is special, so a range of them is tried.
    """
    best = sweep(graph, space[0] * scale)
    for direction in _directions(graph, space * scale) if len(space) > 1 else ():
        if (length := np.linalg.norm(direction)) > 1e-6 * scale.max() * abs(space).max():
            trial = sweep(graph, direction / length @ space * scale)
            if trial.best < best.best * (1 - _TIE):
                best = trial
    return best


def least_conductance(graph: Graph) -> float:
    """The best of all cuts of a small connected graph, by trying each."""
    sides = np.arange(1, 2 ** (graph.n - 1))[:, None] >> np.arange(graph.n) & 1 == 1
    cuts = (sides[:, graph.edges[:, 0]] != sides[:, graph.edges[:, 1]]) @ edge_weights(graph)
    return float(np.min(cuts / np.minimum(sides @ graph.degrees, ~sides @ graph.degrees)))


def _directions(graph: Graph, space: Floats) -> Iterator[Floats]:
    axes = np.eye(len(space))
    yield from axes[1:]
    # The direction that most parts the ends of an edge finds the straight cuts of grids and cubes.
    for low, high in graph.edges[:8]:
        yield space[:, low] - space[:, high]
    for angle in np.pi * np.arange(1, 12) / 12:
        yield np.cos(angle) * axes[0] + np.sin(angle) * axes[1]
    if len(space) > 2:
        yield from np.random.default_rng(0).standard_normal((12, len(space)))


def _spanning(starts: Ints, stops: Ints, weights: Floats | None, n: int) -> Floats:
    """For each k below n − 1, the weight of the intervals with start ≤ k < stop."""
    if weights is None:
        return np.cumsum(np.bincount(starts, minlength=n) - np.bincount(stops, minlength=n))[:-1].astype(
            float
        )
    # A running sum would lose a light cut among heavy edges. So only add: in blocks of 1, 2, 4, … places.
    totals, places = np.zeros(n - 1), np.arange(n - 1)
    while len(weights):
        left, right = starts % 2 == 1, stops % 2 == 1
        blocks = np.bincount(starts[left], weights[left], n) + np.bincount(
            stops[right] - 1, weights[right], n
        )
        totals += blocks[places]
        starts, stops, places = (starts + 1) // 2, stops // 2, places // 2
        more = starts < stops
        starts, stops, weights = starts[more], stops[more], weights[more]
    return totals
