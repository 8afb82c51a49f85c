import itertools

import networkx as nx
import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import graphs
from graphs import cuts
from graphs.clusters import adjusted_rand, bisect, cluster, widest_gaps
from graphs.components import largest_component
from graphs.edits import typed
from graphs.graph import from_arcs


def normalised(graph):
    return graphs.spectrum(graph, 16, normalized=True)


def test_the_examples_best_cut():
    graph = graphs.example()
    assert cluster(normalised(graph), 2, 0).groups.tolist() == [0, 0, 1, 1, 0, 1]
    assert bisect(normalised(graph)).best == cuts.least_conductance(graph) == pytest.approx(1 / 3)


@pytest.mark.parametrize("seed", range(20))
def test_cheegers_inequality_and_every_sweep_cut(seed):
    graph = largest_component(graphs.random(8, 0.45, seed))
    if seed % 2:
        graph = from_arcs(graph.labels, *graph.edges.T, np.random.default_rng(seed).lognormal(0, 2, graph.m))
    found, other = normalised(graph), graph.to_networkx()
    sweep, (lower, upper) = bisect(found), cuts.cheeger_bounds(found.values[1])
    sides = (side for k in range(1, graph.n // 2 + 1) for side in itertools.combinations(graph.labels, k))
    best = min(nx.conductance(other, side, weight="weight") for side in sides)
    assert cuts.least_conductance(graph) == pytest.approx(best)
    assert lower - 1e-12 <= best <= sweep.best + 1e-12 <= upper
    order = [graph.labels[i] for i in sweep.order]
    expected = [nx.conductance(other, order[:k], weight="weight") for k in range(1, graph.n)]
    assert sweep.conductances == pytest.approx(expected)
    assert cuts.conductance(graph, sweep.side) == pytest.approx(min(expected))


def test_a_light_cut_is_not_lost_among_heavy_edges():
    graph = typed("1-2:0.1 2-3:0.7 1-3:0.2 3-4:1e-18 4-5:0.3 5-6:0.9")
    assert bisect(normalised(graph)).best == pytest.approx(1e-18 / 2, rel=1e-9, abs=0)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize(
    ("graph", "least"),
    [
        (graphs.grid(4), 4),
        (graphs.grid(22), 22),
        (graphs.torus(8), 16),
        (graphs.hypercube(6), 32),
        (graphs.ring(10), 2),
    ],
)
def test_a_repeated_eigenvalue_still_gives_the_straight_cut(graph, least, normalized):
    for each in (graph, from_arcs(graph.labels, *graph.edges.T)):
        groups = cluster(graphs.spectrum(each, 16, normalized), 2, 0).groups
        assert np.sum(groups[graph.edges[:, 0]] != groups[graph.edges[:, 1]]) == least


@pytest.mark.parametrize("groups", [2, 3, 7])
def test_planted_groups_are_counted_and_found(groups):
    found = normalised(graphs.planted(25, groups, 0.6, 0.02))
    assert widest_gaps(found.values) == [groups]
    assert cluster(found, groups, 0).groups.tolist() == np.repeat(range(groups), 25).tolist()


def test_components_are_never_split_while_there_are_enough():
    found = normalised(typed("1-2 3-4-5-6 7-8-9 10"))
    assert cluster(found, 2, 0).groups.tolist() == [0, 0, 1, 1, 1, 1, 0, 0, 0, 0]
    assert cluster(found, 3, 0).groups.tolist() == [0, 0, 1, 1, 1, 1, 2, 2, 2, 0]


@pytest.mark.parametrize("graph", [graphs.star(7), graphs.complete(6), typed("1-2-3 4-5 6")])
def test_no_cluster_is_empty(graph):
    for k in range(1, graph.n + 1):
        assert len(set(cluster(normalised(graph), k, 0).groups)) == k


@pytest.mark.parametrize("seed", range(5))
def test_adjusted_rand_agrees_with_scikit_learn(seed):
    first, second = np.random.default_rng(seed).integers(0, seed + 1, (2, 40))
    assert adjusted_rand(first, second) == pytest.approx(adjusted_rand_score(first, second))
