import networkx as nx
import numpy as np
import pytest
from scipy.linalg import eigvals_banded

from engine.limits import Limits
from graphs.convert import as_graph
from graphs.spectral.regularized import regularized_spectrum


@pytest.mark.parametrize("cliques", [1, 30])  # with 30, the Chebyshev filter is tried first
def test_a_long_path_that_hangs_from_cliques_converges(cliques):
    network = nx.path_graph(8005)
    for first in range(0, 5 * cliques, 5):
        network.add_edges_from(nx.complete_graph(range(first, first + 5)).edges)
    graph = as_graph(network)
    count = cliques + 5
    raised = graph.degrees + graph.degrees.mean()
    low, high = graph.edges.T
    bands = np.zeros((5, graph.n))
    bands[0] = 1
    bands[high - low, low] = -1 / np.sqrt(raised[low] * raised[high])
    expected = eigvals_banded(bands, lower=True, select="i", select_range=(0, count - 1))
    assert regularized_spectrum(graph, count, Limits()).values == pytest.approx(expected, abs=1e-11)
