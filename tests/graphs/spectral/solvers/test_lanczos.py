import numpy as np
import pytest
from scipy.sparse import diags_array

import graphs
from graphs.laplacian import Laplacian
from graphs.spectral.solvers import block, chebyshev, factored, lanczos
from graphs.spectral.solvers.eigenpairs import NotConverged
from tests.graphs.support import networkx_laplacian


@pytest.mark.parametrize("normalized", [False, True])
def test_a_graph_with_many_edges_needs_no_factorisation(normalized, monkeypatch):
    for solver in (block, factored):
        monkeypatch.setattr(solver, "lowest_pairs", lambda *_, **__: pytest.fail("it fell back"))
    graph = graphs.planted(150, 3, 0.7, 0.02)
    expected = np.linalg.eigvalsh(networkx_laplacian(graph, normalized))[:8]
    assert graphs.spectrum(graph, 8, normalized).values == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("cutoff", [None, 0.1, 1.9])
def test_every_copy_is_found_even_if_the_cutoff_starts_too_low(cutoff):
    diagonal = np.concatenate([[0.5] * 5, [1.0] * 2, np.linspace(2, 3, 200)])
    polynomial = chebyshev.ChebyshevFilter(diags_array(diagonal, format="csr"), 8, 3.0, work=1e12)
    if cutoff:
        polynomial._set_cutoff(cutoff)
    vectors, all_copies = lanczos.lowest_vectors(polynomial, np.empty((0, 207)), 8, extra_copies=0, steps=100)
    assert np.sort(vectors**2 @ diagonal) == pytest.approx(diagonal[:8], rel=1e-12)
    assert vectors @ vectors.T == pytest.approx(np.eye(8), abs=1e-9)
    assert all_copies


def test_short_runs_raise_the_degree_until_they_converge():
    diagonal = np.linspace(1, 2, 3000)
    polynomial = chebyshev.ChebyshevFilter(diags_array(diagonal, format="csr"), 3, 2.0, work=1e12)
    vectors, _ = lanczos.lowest_vectors(polynomial, np.empty((0, 3000)), 3, extra_copies=0, steps=26)
    assert np.sort(vectors**2 @ diagonal) == pytest.approx(diagonal[:3], rel=1e-12)


def test_eigenvalues_that_are_tiny_beside_the_largest_are_left_to_another_solver():
    laplacian = Laplacian.of(graphs.path(5000), normalized=False)
    with pytest.raises(NotConverged):
        chebyshev.lowest_pairs(laplacian, 3, extra_copies=0, work=1e12, cells=10**7)


def test_renumbering_for_the_block_method_changes_no_eigenpair(monkeypatch):
    monkeypatch.setattr(block, "_MAX_VERTICES_IN_CACHE", 0)
    graph = graphs.planted(100, 2, 0.15, 0.002)
    matrix = networkx_laplacian(graph, True)
    pairs = block.lowest_pairs(Laplacian.of(graph, normalized=True), 4, extra_copies=0, work=1e12)
    assert pairs.values == pytest.approx(np.linalg.eigvalsh(matrix)[1:5])
    assert pairs.vectors @ matrix == pytest.approx(pairs.values[:, None] * pairs.vectors, abs=1e-5)


def test_a_graph_without_bottlenecks_needs_no_cholesky_factor(monkeypatch):
    assert not block.is_expander(Laplacian.of(graphs.planted(100, 2, 0.15, 0.002), normalized=False))
    monkeypatch.setattr(block, "_cholesky_preconditioner", lambda _: pytest.fail("it made a factor"))
    graph = graphs.random(200, 0.08)
    pairs = block.lowest_pairs(Laplacian.of(graph, normalized=False), 4, extra_copies=0, work=1e12)
    assert pairs.values == pytest.approx(np.linalg.eigvalsh(networkx_laplacian(graph, False))[1:5])
