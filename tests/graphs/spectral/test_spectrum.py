import math

import networkx as nx
import numpy as np
import pytest

import graphs
from engine.limits import Limits
from engine.monitor import Monitor
from graphs.generators.edits import typed_graph
from graphs.graph import edge_weights
from graphs.laplacian import Laplacian
from graphs.spectral.spectrum import (
    copies_of,
    eigenvalue_at,
    second_eigenvalue,
)
from tests.graphs.support import networkx_laplacian, read_back


@pytest.mark.parametrize(
    ("edges", "normalized", "expected"),
    [
        ("0-1 1-2 2-2", False, [0, 1, 3]),
        ("0-1 1-2 2-2", True, [0, 1, 2]),
        ("1-2 3", True, [0, 0, 2]),
        ("1", False, [0]),
        ("1", True, [0]),
        ("1 2 3", True, [0, 0, 0]),
        ("1-2:0.25", False, [0, 0.5]),
    ],
)
def test_small_cases(edges, normalized, expected):
    assert graphs.spectrum(typed_graph(edges), normalized=normalized).values == pytest.approx(
        expected, abs=1e-14
    )


def test_a_small_tree():
    assert graphs.spectrum(typed_graph("1-2 2-3 3-4 3-5 2-6")).values[1] == pytest.approx(
        (5 - math.sqrt(17)) / 2
    )


@pytest.mark.parametrize("seed", range(24))
def test_properties_of_random_graphs(seed):
    rng = np.random.default_rng(seed)
    graph = graphs.random(int(rng.integers(2, 120)), rng.choice([0.01, 0.03, 0.2]), seed)
    graph = read_back(graph, rng.uniform(0.1, 5, graph.m) if seed % 2 else None)
    normalized = seed % 3 == 0
    spectrum, matrix = graphs.spectrum(graph, normalized=normalized), networkx_laplacian(graph, normalized)
    assert spectrum.values.sum() == pytest.approx(np.sum(graph.degrees > 0 if normalized else graph.degrees))
    assert np.sum(spectrum.values == 0) == nx.number_connected_components(graph.to_networkx())
    assert np.allclose(matrix @ spectrum.vectors, spectrum.vectors * spectrum.values, rtol=0, atol=1e-10)
    assert np.allclose(spectrum.vectors.T @ spectrum.vectors, np.eye(graph.n), rtol=0, atol=1e-10)

    x = rng.standard_normal(graph.n)
    over_edges = edge_weights(graph) @ (x[graph.edges[:, 0]] - x[graph.edges[:, 1]]) ** 2
    assert x @ Laplacian.of(graph, False).dense() @ x == pytest.approx(over_edges)
    assert Laplacian.of(graph, normalized).quadratic_forms(x[None])[0] == pytest.approx(x @ matrix @ x)

    count = int(rng.integers(1, graph.n + 1))
    lowest = graphs.spectrum(graph, count, normalized)
    assert np.allclose(lowest.values, spectrum.values[:count])
    assert np.allclose(lowest.vectors, spectrum.vectors[:, :count])


def test_the_order_of_edges_changes_nothing():
    source, rng = nx.grid_2d_graph(6, 6), np.random.default_rng(0)
    edges = list(source.edges)
    shuffled = nx.Graph([edges[i][:: rng.choice([1, -1])] for i in rng.permutation(len(edges))])
    one, other = (dict(zip(g, graphs.spectrum(g).vectors.tolist(), strict=True)) for g in (source, shuffled))
    assert one == other


def test_vectors_follow_the_order_of_a_networkx_graphs_nodes():
    g = nx.les_miserables_graph()
    spectrum = graphs.spectrum(g, count=4)
    assert spectrum.graph.labels == tuple(g) != tuple(sorted(g))
    assert nx.laplacian_matrix(g) @ spectrum.vectors == pytest.approx(
        spectrum.vectors * spectrum.values, abs=1e-9
    )


def test_a_count_may_end_within_a_repeated_value():
    spectrum = graphs.spectrum(graphs.hypercube(4), count=7)
    assert spectrum.multiplicities.tolist() == [1, 4, 2]
    assert (eigenvalue_at(spectrum, 6), copies_of(spectrum, 6)) == (4, range(5, 11))


def test_copies_from_several_components_come_in_the_order_of_their_labels():
    vectors = graphs.spectrum(typed_graph("1-2-3-4-1 5-6")).vectors  # 0, 0, 2, 2, 2, 4
    assert (vectors[4:, 2:5] != 0).any(axis=0).tolist() == [False, False, True]


def test_the_second_eigenvalue_of_a_list_of_one():
    assert second_eigenvalue(graphs.spectrum(graphs.ring(4), 1, True), Limits()) == pytest.approx(1)


def test_a_monitor_can_cancel_a_solver():
    class Impatient(Monitor):
        def progress(self, fraction, stage=""):
            raise InterruptedError(stage)

    with pytest.raises(InterruptedError, match="finding eigenvalues"):
        graphs.spectrum(read_back(graphs.path(500)), 3, monitor=Impatient())
