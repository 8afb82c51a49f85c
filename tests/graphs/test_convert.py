import networkx as nx
import numpy as np
import pytest
import scipy.sparse

import graphs
from engine.errors import InputError
from graphs.classics import classic
from graphs.convert import as_graph
from graphs.graph import edge_weights


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (nx.Graph(), "no vertices"),
        (nx.Graph([(1, "1")]), "same name"),
        (nx.Graph([(1, 2, {"weight": "heavy"})]), "not a number"),
        (scipy.sparse.csr_array((2, 3)), "square"),
        (scipy.sparse.csr_array([[0, -1], [-1, 0]]), "positive"),
        ("ring.txt", "graphs.read"),
    ],
)
def test_what_is_not_a_graph_is_refused(source, cause):
    with pytest.raises(InputError, match=cause):
        graphs.spectrum(source)


def test_networkx_and_matrices_give_the_same_spectrum_and_convert_back():
    source = nx.les_miserables_graph()
    expected = np.linalg.eigvalsh(nx.laplacian_matrix(source).toarray())
    matrix = nx.to_scipy_sparse_array(source)
    for each in (source, matrix, scipy.sparse.triu(matrix), matrix.toarray(), source.to_directed()):
        assert graphs.spectrum(each).values == pytest.approx(expected, abs=1e-10)
    assert nx.utils.edges_equal(as_graph(source).to_networkx().edges(data=True), source.edges(data=True))
    assert classic("karate").to_networkx().nodes["33"] == {"club": "Officer"}


def test_the_karate_club_is_unweighted():
    assert graphs.spectrum(classic("karate")).values[1] == pytest.approx(0.468525, abs=1e-6)


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ([[0, 2, 0], [5, 0, 0], [0, 0, 0]], {(0, 1): 5}),
        ([[0, 1, 0], [0, 0, 0], [1, 0, 0]], {(0, 1): 1, (0, 2): 1}),
        ([[0, 3, 0], [0, 0, 0], [3, 0, 0]], {(0, 1): 3, (0, 2): 3}),
    ],
)
def test_a_matrix_that_is_not_symmetric_keeps_what_is_below_its_diagonal(matrix, expected):
    graph = as_graph(np.array(matrix))
    assert dict(zip(map(tuple, graph.edges.tolist()), edge_weights(graph), strict=True)) == expected
    assert "undirected" in graph.notes[0]
