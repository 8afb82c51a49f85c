import itertools

import networkx as nx
import numpy as np
import pytest

import graphs
from graphs.clustering.partition import measure_partition
from graphs.generators.edits import typed_graph
from tests.graphs.support import read_back


@pytest.mark.parametrize("seed", range(6))
def test_every_measure_agrees_with_networkx(seed):
    rng = np.random.default_rng(seed)
    graph = graphs.random(30, 0.2, seed)
    graph = read_back(graph, rng.uniform(0.1, 5, graph.m) if seed % 2 else None)
    groups = np.append(range(3), rng.choice(3, 27, p=[0.7, 0.2, 0.1]))
    twin = graph.to_networkx()
    sets = [set(itertools.compress(graph.labels, groups == group)) for group in range(3)]
    measures = measure_partition(graph, groups)
    assert measures.sizes.tolist() == list(map(len, sets))
    for own, measure in (
        (measures.volumes, nx.volume),
        (measures.cuts, nx.cut_size),
        (measures.conductances, nx.conductance),
    ):
        assert own == pytest.approx([measure(twin, each, weight="weight") for each in sets])
    assert measures.cut_edges == sum(nx.cut_size(twin, each) for each in sets) / 2
    assert measures.cut_weight == pytest.approx(measures.cuts.sum() / 2)
    assert measures.modularity == pytest.approx(nx.community.modularity(twin, sets))


def test_a_graph_with_no_edge_measures_zero():
    measures = measure_partition(typed_graph("1 2"), np.array([0, 1]))
    assert (*measures.conductances, measures.modularity) == (0, 0, 0)
