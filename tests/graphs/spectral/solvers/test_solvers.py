import math
import sys

import networkx as nx
import numpy as np
import pytest

import graphs
from engine.errors import InputError
from engine.limits import Limits
from graphs.convert import as_graph
from graphs.generators.edits import typed_graph
from graphs.laplacian import Laplacian
from graphs.spectral.solvers import block, chebyshev, choice, factored
from graphs.spectral.solvers.eigenpairs import NotConverged, verified_pairs
from graphs.spectral.solvers.factored import factors_cheaply
from graphs.spectral.spectrum import knows_all_copies, largest_eigenvalue, method
from tests.graphs.support import networkx_laplacian, read_back


@pytest.fixture(params=["factored", "chebyshev", "block", "diagonal"])
def solver(request, monkeypatch):
    """Forces one sparse solver, even on a small graph, with no other to fall back on."""

    def forced():
        monkeypatch.setattr(choice, "ALWAYS_DENSE", 0)
        monkeypatch.setattr(choice, "factors_cheaply", lambda laplacian: request.param == "factored")
        monkeypatch.setattr(chebyshev, "_MIN_HEIGHT", 0 if request.param == "chebyshev" else math.inf)
        if request.param in ("factored", "chebyshev"):
            monkeypatch.setattr(block, "lowest_pairs", lambda *_, **__: pytest.fail("it fell back"))
        if request.param == "diagonal":
            monkeypatch.setitem(sys.modules, "approx_chol", None)
        return Limits(whole_spectrum=0)

    return forced


SYMMETRIC = {
    "hypercube": lambda: read_back(graphs.hypercube(8)),
    "torus": lambda: read_back(graphs.torus(12)),
    "grid": lambda: read_back(graphs.grid(20)),
    "tree": lambda: read_back(graphs.tree(7)),
    "ring": lambda: read_back(graphs.ring(150)),
    "cube of rings": lambda: as_graph(nx.grid_graph([6, 6, 6], periodic=True)),
    "twins": lambda: as_graph(nx.disjoint_union(*[nx.grid_2d_graph(10, 10)] * 2)),
    "weighted": lambda: read_back(graphs.grid(15), np.random.default_rng(0).lognormal(0, 1, 420)),
    "random": lambda: graphs.random(200, 0.05),
}


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("name", SYMMETRIC)
def test_sparse_equals_dense_vectors_included(name, normalized, solver):
    graph = SYMMETRIC[name]()
    dense = graphs.spectrum(graph, 10, normalized)
    sparse = graphs.spectrum(graph, 10, normalized, limits=solver())
    assert (method(dense), method(sparse)) == ("dense", "sparse")
    assert sparse.values == pytest.approx(
        np.linalg.eigvalsh(networkx_laplacian(graph, normalized))[:10], 1e-9
    )
    assert sparse.multiplicities.tolist() == dense.multiplicities.tolist()
    assert abs(sparse.vectors - dense.vectors).max() < 1e-4


def test_hypercube_8_keeps_all_eight_copies(solver):
    spectrum = graphs.spectrum(read_back(graphs.hypercube(8)), 10, False, limits=solver())
    assert spectrum.values == pytest.approx([0, *[2] * 8, 4])


def test_an_eigenspace_too_large_to_collect_is_reported(solver):
    spectrum = graphs.spectrum(read_back(graphs.star(400)), 5, False, limits=solver())
    assert spectrum.values == pytest.approx([0, 1, 1, 1, 1])
    assert not knows_all_copies(spectrum)


def test_a_long_path_keeps_its_digits_at_both_ends():
    spectrum = graphs.spectrum(read_back(graphs.path(100_000)), 4)
    exact = 4 * np.sin(np.pi * np.array([0, 1, 2, 3, 99_999]) / 200_000) ** 2
    assert spectrum.values == pytest.approx(exact[:4], rel=1e-9, abs=0)
    assert largest_eigenvalue(spectrum, Limits()) == pytest.approx(exact[4], rel=1e-11)


def test_eigenvalues_that_crowd_far_from_zero():
    spectrum = graphs.spectrum(nx.wheel_graph(6001), 6)
    assert spectrum.values[1:] - 1 == pytest.approx(4 * np.sin(np.pi * np.array([1, 1, 2, 2, 3]) / 6000) ** 2)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("graph", [graphs.grid(25), graphs.random(500, 0.004), graphs.star(450)])
def test_the_largest_eigenvalue_of_a_partial_spectrum(graph, normalized):
    top = largest_eigenvalue(graphs.spectrum(read_back(graph), 3, normalized), Limits())
    assert top == pytest.approx(np.linalg.eigvalsh(networkx_laplacian(graph, normalized))[-1], rel=1e-9)


@pytest.mark.parametrize("n", [4, 30, 250])
@pytest.mark.parametrize("weight", [1e-9, 1e-16])
def test_a_faint_bridge_keeps_its_digits(n, weight):
    bell = graphs.barbell(n)
    graph = read_back(bell, np.where((bell.edges == [n - 1, n]).all(axis=1), weight, 1))
    spectrum = graphs.spectrum(graph, 3)
    assert spectrum.values[1] == pytest.approx(2 * weight / n, rel=1e-6, abs=0)
    assert spectrum.vectors[:, 1] == pytest.approx(np.repeat([1, -1], n) / math.sqrt(2 * n))


def test_an_eigenvalue_lost_in_rounding_is_an_error():
    with pytest.raises(InputError, match="powers of ten"):
        graphs.spectrum(typed_graph("1-2 2-3 1-3 3-4:1e-60 4-5 5-6"))


@pytest.mark.parametrize("unit", [1e-90, 1e90])
def test_the_unit_of_weight_does_not_matter(unit, solver):
    graph = graphs.grid(12)
    spectrum = graphs.spectrum(read_back(graph, np.full(graph.m, unit)), 5, False, limits=solver())
    assert spectrum.values / unit == pytest.approx(graphs.spectrum(graph, 5).values)


def test_a_stalled_solve_is_an_error_unless_another_solver_is_open(monkeypatch):
    def stall(*arguments, **options):
        raise NotConverged

    graph = read_back(graphs.path(500))
    with pytest.raises(NotConverged):
        block.lowest_pairs(Laplacian.of(graph, False), 3, extra_copies=0, work=2e6)
    monkeypatch.setattr(factored, "lowest_pairs", stall)
    monkeypatch.setattr(chebyshev, "lowest_pairs", stall)
    monkeypatch.setattr(block, "_MAX_ITERATIONS", 2)
    assert graphs.spectrum(graph, 3).values == pytest.approx(graphs.spectrum(graphs.path(500), 3).values)
    with pytest.raises(InputError, match="did not converge"):
        graphs.spectrum(graph, 3, False, limits=Limits(whole_spectrum=100))


def test_the_solver_follows_the_shape():
    cheap = [graphs.tree(14), graphs.path(50_000), graphs.grid(200)]
    costly = [graphs.hypercube(13), graphs.random(5000, 0.004), graphs.star(100_000)]
    assert [factors_cheaply(Laplacian.of(g, False)) for g in cheap + costly] == [True] * 3 + [False] * 3


def test_an_answer_that_is_not_orthonormal_eigenvectors_is_rejected():
    laplacian = Laplacian.of(graphs.path(6), normalized=False)
    v2, v3 = graphs.spectrum(graphs.path(6)).vectors.T[1:3]
    pairs = verified_pairs(laplacian, np.array([v3, v2]), all_copies=True, resolution=0)
    assert pairs.values == pytest.approx([2 - math.sqrt(3), 1])
    for vectors in ([(v2 + v3) / math.sqrt(2)], [v2, v2]):
        with pytest.raises(NotConverged):
            verified_pairs(laplacian, np.array(vectors), all_copies=True, resolution=0)


def test_a_faint_bridge_keeps_its_digits_when_normalised():
    graph = typed_graph("1-2-3-1 3-4:1e-14 4-5-6-7-4 4-6")  # the two sides have volumes 6 and 10
    second = graphs.spectrum(graph, normalized=True).values[1]
    assert second == pytest.approx(1e-14 * (1 / 6 + 1 / 10), rel=1e-6, abs=0)


def test_rounding_never_lifts_a_normalised_eigenvalue_past_2():
    for n in range(2, 30):
        assert graphs.spectrum(read_back(graphs.path(n)), normalized=True).values[-1] <= 2
