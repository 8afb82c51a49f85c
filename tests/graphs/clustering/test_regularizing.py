import networkx as nx
import numpy as np
import pytest
import scipy.linalg
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import graphs
from engine.errors import InputError
from engine.limits import Limits
from graphs.components import largest_component
from graphs.convert import as_graph
from graphs.generators.edits import with_added
from graphs.laplacian import adjacency_array
from graphs.spectral.regularized import regularized_spectrum
from graphs.spectral.solvers import chebyshev


def regularized_adjacency(graph):
    A = adjacency_array(graph)
    raised = A.sum(axis=1) + A.sum(axis=1).mean()
    return A / np.sqrt(np.outer(raised, raised))


def with_tail(graph, length):
    return with_added(graph, "-".join(["1", *(f"t{i}" for i in range(length))]))


@pytest.mark.parametrize(
    "graph",
    [
        as_graph(nx.les_miserables_graph()),
        graphs.random(450, 0.006),
        graphs.ring(450),
        graphs.path(450),
        graphs.star(450),
        graphs.hypercube(9),
    ],
    ids=["dense", "in pieces", "ring", "path", "star", "cube"],
)
def test_the_eigenpairs_are_lapacks(graph):
    matrix = np.eye(graph.n) - regularized_adjacency(graph)
    found = regularized_spectrum(graph, 12, Limits(whole_spectrum=400))  # so that none falls back on LAPACK
    assert found.values == pytest.approx(np.linalg.eigvalsh(matrix)[:12], abs=1e-10)
    assert matrix @ found.vectors == pytest.approx(found.vectors * found.values, abs=1e-7)
    assert found.vectors.T @ found.vectors == pytest.approx(np.eye(12), abs=1e-7)


def test_a_solver_that_gives_up_falls_back_or_refuses(monkeypatch):
    monkeypatch.setattr("graphs.spectral.regularized.factors_cheaply", lambda _: False)
    monkeypatch.setattr(chebyshev, "_MAX_PRODUCTS", 5)
    monkeypatch.setattr(chebyshev, "_PRODUCTS_PER_PAIR", 0)
    graph = graphs.random(450, 0.02)
    expected = 1 - np.linalg.eigvalsh(regularized_adjacency(graph))[-1]
    assert regularized_spectrum(graph, 3, Limits()).values[0] == pytest.approx(expected)
    with pytest.raises(InputError, match="did not converge"):
        regularized_spectrum(graph, 3, Limits(whole_spectrum=400))


@pytest.mark.parametrize("k", [2, 4])
def test_the_clusters_are_k_means_on_rows_of_length_1(k):
    graph = as_graph(nx.les_miserables_graph())
    rows = np.linalg.eigh(regularized_adjacency(graph))[1][:, -k:]
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    expected = KMeans(k, n_init=50, random_state=0).fit_predict(rows)
    assert adjusted_rand_score(graphs.cluster(graph, k, True).assignment, expected) == 1


def test_the_random_walks_clusters_are_shi_and_maliks():
    graph = as_graph(nx.les_miserables_graph())
    D = np.diag(graph.degrees)
    rows = scipy.linalg.eigh(D - adjacency_array(graph), D)[1][:, :4]
    expected = KMeans(4, n_init=50, random_state=0).fit_predict(rows)
    assert adjusted_rand_score(graphs.cluster(graph, 4, laplacian="random-walk").assignment, expected) == 1


def test_a_dangling_path_takes_no_cluster_and_follows_its_root():
    graph = with_tail(graphs.planted(100, 2, 0.3, 0.05), 15)
    assert graphs.cluster(graph, 2, regularize=False).measures.is_lopsided
    result = graphs.cluster(graph, 2, regularize=True)
    assert np.isnan(result.split.embedding[-1]).all()
    assert result.assignment.tolist() == [1] * 100 + [2] * 100 + [1] * 15


def test_a_component_that_no_eigenvector_reaches_is_assigned():
    graph = with_added(graphs.planted(20, 3, 0.9, 0.02), "a-b-c")
    result = graphs.cluster(graph, 3, regularize=True)
    assert result.assignment[:60].tolist() == np.repeat([1, 2, 3], 20).tolist()
    assert set(result.groups[60:]) == {result.measures.volumes.argmax()}


def test_the_airline_routes(public_data):
    graph = largest_component(graphs.read(public_data / "graphs/routes.dat", columns=[3, 5]))
    assert graphs.cluster(graph, 6, regularize=False).measures.sizes.max() == 3130
    assert graphs.cluster(graph, 6, regularize=True).modularity == pytest.approx(0.63, abs=0.005)
