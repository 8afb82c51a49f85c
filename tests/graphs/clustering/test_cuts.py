import itertools

import networkx as nx
import numpy as np
import pytest
import scipy.linalg

import graphs
from engine.limits import Limits
from engine.monitor import UNMONITORED
from graphs.clustering.cheeger import best_conductance, bisect
from graphs.clustering.cuts import fiedler_sweep, least_conductance, sweep_cut
from graphs.clustering.splitting import Splitter
from graphs.components import largest_component
from graphs.generators.edits import typed_graph
from tests.graphs.support import networkx_laplacian, read_back


def lowest(graph, normalized=True):
    return graphs.spectrum(graph, 16, normalized)


def test_the_examples_best_cut():
    graph = graphs.example()
    assert fiedler_sweep(lowest(graph)).conductance == least_conductance(graph) == pytest.approx(1 / 3)


@pytest.mark.parametrize("seed", range(20))
def test_cheegers_inequality_and_every_sweep_cut(seed):
    graph = largest_component(graphs.random(8, 0.45, seed))
    if seed % 2:
        graph = read_back(graph, np.random.default_rng(seed).lognormal(0, 2, graph.m))
    twin = graph.to_networkx()
    sides = (side for k in range(1, graph.n // 2 + 1) for side in itertools.combinations(graph.labels, k))
    best = min(nx.conductance(twin, side, weight="weight") for side in sides)
    assert best_conductance(lowest(graph)) == pytest.approx(best)

    sweep = fiedler_sweep(lowest(graph))
    splitter = Splitter(graph, "combinatorial", 0, Limits(), UNMONITORED)
    bounds = bisect(splitter, splitter.split(2, False)).bounds
    assert bounds.nu2 == pytest.approx(np.linalg.eigvalsh(networkx_laplacian(graph, True))[1])
    assert bounds.lower - 1e-12 <= best <= sweep.conductance + 1e-12 <= bounds.upper
    order = [graph.labels[i] for i in sweep.order]
    expected = [nx.conductance(twin, order[:k], weight="weight") for k in range(1, graph.n)]
    assert sweep.conductances == pytest.approx(expected)
    low_side = list(itertools.compress(graph.labels, sweep.low_side))
    assert nx.conductance(twin, low_side, weight="weight") == pytest.approx(min(expected))


def test_the_normalised_sweep_sorts_the_random_walks_eigenvector():
    graph = graphs.example()
    _, vectors = scipy.linalg.eigh(networkx_laplacian(graph, False), np.diag(graph.degrees))
    assert sorted(abs(fiedler_sweep(lowest(graph)).scores)) == pytest.approx(sorted(abs(vectors[:, 1])))


def test_scores_equal_to_rounding_go_by_label_and_make_a_tie():
    sweep = sweep_cut(graphs.path(4), np.array([0, 1 + 1e-13, 1, 2]))
    assert (sweep.order.tolist(), sweep.low_size, sweep.is_tied) == ([0, 1, 2, 3], 2, True)


def test_a_light_cut_is_not_lost_among_heavy_edges():
    graph = typed_graph("1-2:0.1 2-3:0.7 1-3:0.2 3-4:1e-18 4-5:0.3 5-6:0.9")
    assert fiedler_sweep(lowest(graph)).conductance == pytest.approx(1e-18 / 2, rel=1e-9, abs=0)


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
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
def test_a_repeated_eigenvalue_still_gives_the_straight_cut(graph, least, laplacian):
    for each in (graph, read_back(graph)):
        assignment = graphs.cluster(each, 2, laplacian=laplacian).assignment
        assert np.sum(assignment[graph.edges[:, 0]] != assignment[graph.edges[:, 1]]) == least
