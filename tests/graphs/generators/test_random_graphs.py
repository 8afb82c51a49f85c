import math

import numpy as np
import pytest

import graphs


@pytest.mark.parametrize(("n", "p", "q"), [(60, 0.3, 0.05), (3000, 0.002, 0.0003)])
def test_random_edges_come_at_the_stated_rates(n, p, q):
    graph = graphs.planted(n, 3, p, q, seed=1)
    groups = np.array(graph.attributes["group"])[graph.edges]
    within = np.sum(groups[:, 0] == groups[:, 1])
    for count, mean in ((within, p * 3 * math.comb(n, 2)), (graph.m - within, q * 3 * n * n)):
        assert abs(count - mean) < 4 * math.sqrt(mean)
    assert graph.notes == ()
    assert np.array_equal(graph.edges, graphs.planted(n, 3, p, q, seed=1).edges)


def test_raising_p_only_adds_edges():
    edges = [set(map(tuple, graphs.random(20, p).edges.tolist())) for p in (0, 0.2, 0.3, 1)]
    assert set() == edges[0] < edges[1] < edges[2] < edges[3]
    assert len(edges[3]) == 190
