import networkx as nx
import numpy as np
import pytest

import graphs
from graphs.generators.edits import typed_graph


@pytest.mark.parametrize("normalized", [False, True])
def test_the_matrix_is_networkxs_for_every_kind_of_input(normalized):
    g = nx.les_miserables_graph()
    g.add_node("Alone")
    expected = (nx.normalized_laplacian_matrix if normalized else nx.laplacian_matrix)(g).toarray()
    for each in (g, nx.to_scipy_sparse_array(g), nx.to_numpy_array(g)):
        matrix = graphs.laplacian_matrix(each, normalized)
        assert matrix.toarray() == pytest.approx(expected)
        assert matrix.nnz == np.count_nonzero(expected)


def test_changing_the_matrix_leaves_the_graph_alone():
    graph = typed_graph("1-2:3")
    graphs.laplacian_matrix(graph).data[:] = 0
    assert graphs.laplacian_matrix(graph).toarray().tolist() == [[3, -3], [-3, 3]]
