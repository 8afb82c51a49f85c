import networkx as nx
import numpy as np
import pytest
from scipy.linalg import eigvals_banded

from engine.limits import Limits
from graphs.convert import as_graph
from graphs.spectral.regularized import regularized_spectrum


def test_a_long_path_that_hangs_from_a_clique_converges():
    graph = as_graph(nx.lollipop_graph(5, 8000))
    raised = graph.degrees + graph.degrees.mean()
    low, high = graph.edges.T
    bands = np.zeros((5, graph.n))
    bands[0] = 1
    bands[high - low, low] = -1 / np.sqrt(raised[low] * raised[high])
    expected = eigvals_banded(bands, lower=True, select="i", select_range=(0, 5))
    assert regularized_spectrum(graph, 6, Limits()).values == pytest.approx(expected, abs=1e-11)
