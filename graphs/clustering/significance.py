"""Test whether a network's clusters are communities. A ring or a random graph has high modularity too."""

from dataclasses import replace
from typing import Literal

import numpy as np

from engine.arrays import Bools, Ints
from engine.monitor import UNMONITORED
from graphs.clustering.local_moves import move_vertices
from graphs.clustering.partition import modularity
from graphs.clustering.splitting import Split, Splitter
from graphs.graph import Graph, edge_weights
from graphs.spectral.solvers.choice import ALWAYS_DENSE

_SWAP_ROUNDS = 20  # each round tries to swap the ends of every edge once
_FEW_VERTICES = 100  # up to this, modularity varies so much by chance that more graphs are drawn
_CHANCE_MARGIN = 0.06  # of the modularity that chance gives
_CHANCE_NOISE = 0.25  # over √edges: about two standard deviations of a random graph's modularity
_EVEN_DEGREES = 0.25  # the greatest standard deviation of a lattice's degrees, over their mean
_LATTICE_DEGREE = 12  # the greatest mean number of neighbours in a graph that counts as a lattice
_SHIFTED_CUT = 1.35  # at a bottleneck, moving the border multiplies the cut by more than this


# Why clusters are no evidence of communities: random edges score as well, or the cuts could lie anywhere.
Doubt = Literal["chance", "anywhere"]


def find_doubt(
    splitter: Splitter, split: Split, groups: Ints, *, with_local_moves: bool
) -> tuple[Doubt | None, float | None]:
    """Return the reason to doubt the clusters, or None, and the modularity that random graphs reach.

    "chance" means that the clusters do not beat that modularity by a margin. "anywhere" means that the graph
    `has_no_bottleneck`, and the modularity is then None. `groups` are the final clusters that came from
    `split`. If local moves changed them, pass `with_local_moves`, and the random graphs get local moves too.
    """
    graph = splitter.graph
    if has_no_bottleneck(graph, groups):
        return "anywhere", None
    if graph.n > ALWAYS_DENSE:
        chance = expected_modularity(graph, split.k)
    else:
        chance = max(_rewired_modularities(splitter, split, with_local_moves))
    margin = max(_CHANCE_MARGIN * chance, _CHANCE_NOISE / np.sqrt(graph.m))
    return None if modularity(graph, groups) > chance + margin else "chance", chance


def has_no_bottleneck(graph: Graph, groups: Ints) -> bool:
    """Return whether the graph looks alike everywhere, and its clusters' borders can move at little cost.

    Each cluster in turn is grown by its neighbours. In a ring or a mesh its cut then hardly changes, while
    a community's new border runs through the dense insides of the others.
    """
    neighbours = np.bincount(graph.edges.ravel(), minlength=graph.n)
    mean = neighbours.mean()
    is_local = mean <= max(4, min(_LATTICE_DEGREE, graph.n / 6))  # or one hop would reach most of the graph
    if not is_local or neighbours.std() > _EVEN_DEGREES * mean:
        return False
    weights = edge_weights(graph)
    tails, heads = graph.edges.T

    def grown(inside: Bools) -> Bools:
        result = inside.copy()
        result[graph.edges[inside[tails] != inside[heads]]] = True
        return result

    def cut(inside: Bools) -> float:
        return float(weights @ (inside[tails] != inside[heads]))

    cuts = np.zeros(3)
    for group in range(groups.max() + 1):
        inside = groups == group
        cuts += cut(~grown(~inside)), cut(inside), cut(grown(inside))
    shrunk, own, enlarged = cuts
    return bool(own <= enlarged * _SHIFTED_CUT and shrunk + enlarged <= 2 * _SHIFTED_CUT * own)


def expected_modularity(graph: Graph, k: int) -> float:
    """Return roughly the highest modularity of `k` clusters in a large random graph with these degrees.

    With many edges at each vertex it is 0.97 √(1 − p) ⟨√d⟩/⟨d⟩, where p is the density. With few it is 2/⟨d⟩,
    since a spanning tree can be cut at almost no cost. The blend of the two, and the factors for a small
    `k`, are fitted to random graphs with 2 to 360 edges at each vertex, and are within about 7% on those.
    """
    weights = edge_weights(graph) / edge_weights(graph).max()
    # With weights, √d is the root of the summed squares at a vertex, and 1 − p the variance of an entry of A.
    roots = np.sqrt(np.bincount(graph.edges.ravel(), np.repeat(weights**2, 2), graph.n))
    n = np.count_nonzero(graph.degrees)
    density = graph.m / (n * (n - 1) / 2)
    variance = max(1 - density * weights.mean() ** 2 / np.mean(weights**2), 0)
    dense = 0.97 * np.sqrt(variance) * roots.sum() / (2 * weights.sum()) * (1 - 1 / (k * k + k - 1))
    sparse = n / graph.m * (1 - 1 / k)
    return min(float((dense**6 + sparse**6) ** (1 / 6)), 1 - 1 / k)


def rewired(graph: Graph, rng: np.random.Generator) -> Graph:
    """Return a random simple graph in which each vertex has as many edges as in the small `graph`.

    Pairs of edges a–b and c–d become a–d and c–b, many at a time. Each edge keeps its weight.
    """
    n = graph.n
    edges = graph.edges.copy()
    half = graph.m // 2
    for _ in range(_SWAP_ROUNDS):
        first, second = rng.permutation(graph.m)[: 2 * half].reshape(2, half)
        a, b = edges[first].T
        c, d = rng.permuted(edges[second], axis=1).T
        proposed = np.sort([np.column_stack([a, d]), np.column_stack([c, b])])  # (2, half, 2)
        keys = proposed @ [n, 1]
        uses = np.bincount(np.append(keys, edges @ [n, 1]), minlength=n * n)
        is_allowed = (uses[keys] == 1).all(axis=0) & (a != d) & (c != b)
        edges[first[is_allowed]], edges[second[is_allowed]] = proposed[:, is_allowed]
    order = np.argsort(edges @ [n, 1])
    weights = None if graph.weights is None else graph.weights[order]
    return Graph(graph.labels, edges[order], weights, attributes={}, notes=())


def _rewired_modularities(splitter: Splitter, split: Split, with_local_moves: bool) -> list[float]:
    """Return the modularity that `split`'s method reaches on 3 rewired graphs, or 8 up to _FEW_VERTICES."""
    rng = np.random.default_rng(0)
    scores = []
    for _ in range(8 if splitter.graph.n <= _FEW_VERTICES else 3):
        graph = rewired(splitter.graph, rng)
        groups = replace(splitter, graph=graph, monitor=UNMONITORED).split(split.k, split.regularized).groups
        scores.append(modularity(graph, move_vertices(graph, groups) if with_local_moves else groups))
    return scores
