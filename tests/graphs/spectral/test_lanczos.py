import numpy as np
import pytest

import graphs
from graphs.laplacian import Laplacian
from graphs.spectral.solvers import block, factored, lanczos
from graphs.spectral.solvers.eigenpairs import NotConverged
from tests.graphs.support import networkx_laplacian, read_back


@pytest.mark.parametrize("normalized", [False, True])
def test_a_graph_with_many_edges_needs_no_factorisation(normalized, monkeypatch):
    for solver in (block, factored):
        monkeypatch.setattr(solver, "lowest_pairs", lambda *_, **__: pytest.fail("it fell back"))
    graph = graphs.planted(150, 3, 0.7, 0.02)
    expected = np.linalg.eigvalsh(networkx_laplacian(graph, normalized))[:8]
    assert graphs.spectrum(graph, 8, normalized).values == pytest.approx(expected, abs=1e-9)


def test_every_copy_of_a_repeated_value_is_found():
    diagonal = np.concatenate([[3.0] * 5, [2.0] * 2, np.linspace(0, 1, 200)])
    values, vectors = lanczos.largest_pairs(lambda x: diagonal * x, len(diagonal), 7, most_products=5000)
    assert values == pytest.approx([3, 3, 3, 3, 3, 2, 2, 1])
    assert vectors @ vectors.T == pytest.approx(np.eye(8), abs=1e-7)


def test_a_count_that_ends_among_copies_is_left_to_another_solver():
    with pytest.raises(NotConverged):
        lanczos.lowest_pairs(Laplacian.of(read_back(graphs.hypercube(7)), normalized=False), 3)


def test_renumbering_for_the_block_method_changes_no_eigenpair(monkeypatch):
    monkeypatch.setattr(block, "_MOST_IN_CACHE", 0)
    graph = graphs.planted(100, 2, 0.15, 0.002)
    matrix = networkx_laplacian(graph, True)
    pairs = block.lowest_pairs(Laplacian.of(graph, normalized=True), 4, extra_copies=0, work=1e12)
    assert pairs.values == pytest.approx(np.linalg.eigvalsh(matrix)[1:5])
    assert pairs.vectors @ matrix == pytest.approx(pairs.values[:, None] * pairs.vectors, abs=1e-5)


def test_a_graph_without_bottlenecks_needs_no_cholesky_factor(monkeypatch):
    assert not block.is_expander(Laplacian.of(graphs.planted(100, 2, 0.15, 0.002), normalized=False))
    monkeypatch.setattr(block, "_by_cholesky", lambda _: pytest.fail("it made a factor"))
    graph = graphs.random(200, 0.08)
    pairs = block.lowest_pairs(Laplacian.of(graph, normalized=False), 4, extra_copies=0, work=1e12)
    assert pairs.values == pytest.approx(np.linalg.eigvalsh(networkx_laplacian(graph, False))[1:5])
