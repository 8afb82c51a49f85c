import math
import sys

import networkx as nx
import numpy as np
import pytest

import graphs
from engine.arrays import unwatched
from engine.errors import InputError
from engine.limits import Limits
from graphs import solvers, spectra
from graphs.convert import as_graph
from graphs.edits import typed
from graphs.eigenspaces import canonical
from graphs.graph import edge_weights, from_arcs
from graphs.laplacian import Laplacian
from graphs.solvers import block, factored
from graphs.solvers.fill import factors_cheaply
from graphs.solvers.pairs import Stalled


def listed(graph, weights=None):
    """The same graph as if read from an edge list, so that no closed form applies."""
    return from_arcs(graph.labels, *graph.edges.T, weights)


def oracle(graph, normalized):
    matrix = nx.normalized_laplacian_matrix if normalized else nx.laplacian_matrix
    return matrix(graph.to_networkx()).toarray()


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
    assert graphs.spectrum(typed(edges), normalized=normalized).values == pytest.approx(expected, abs=1e-14)


def test_a_small_tree():
    assert graphs.spectrum(typed("1-2 2-3 3-4 3-5 2-6")).values[1] == pytest.approx((5 - math.sqrt(17)) / 2)


@pytest.mark.parametrize("seed", range(24))
def test_properties_of_random_graphs(seed):
    rng = np.random.default_rng(seed)
    graph = graphs.random(int(rng.integers(2, 120)), rng.choice([0.01, 0.03, 0.2]), seed)
    graph = listed(graph, rng.uniform(0.1, 5, graph.m) if seed % 2 else None)
    normalized = seed % 3 == 0
    found, matrix = graphs.spectrum(graph, normalized=normalized), oracle(graph, normalized)
    assert found.values.sum() == pytest.approx(np.sum(graph.degrees > 0 if normalized else graph.degrees))
    assert np.sum(found.values == 0) == nx.number_connected_components(graph.to_networkx())
    assert np.allclose(matrix @ found.vectors, found.vectors * found.values, rtol=0, atol=1e-10)
    assert np.allclose(found.vectors.T @ found.vectors, np.eye(graph.n), rtol=0, atol=1e-10)

    x = rng.standard_normal(graph.n)
    over_edges = edge_weights(graph) @ (x[graph.edges[:, 0]] - x[graph.edges[:, 1]]) ** 2
    assert x @ Laplacian.of(graph, False).dense() @ x == pytest.approx(over_edges)
    assert Laplacian.of(graph, normalized).energies(x[None])[0] == pytest.approx(x @ matrix @ x)

    count = int(rng.integers(1, graph.n + 1))
    lowest = graphs.spectrum(graph, count, normalized)
    assert np.allclose(lowest.values, found.values[:count])
    assert np.allclose(lowest.vectors, found.vectors[:, :count])


@pytest.fixture(params=["factored", "block", "diagonal"])
def route(request, monkeypatch):
    """Forces one sparse route, even on a small graph, with no other to fall back on."""

    def forced():
        monkeypatch.setattr(solvers, "ALWAYS_DENSE", 0)
        monkeypatch.setattr(solvers, "factors_cheaply", lambda laplacian: request.param == "factored")
        if request.param == "factored":
            monkeypatch.setattr(block, "lowest", None)
        if request.param == "diagonal":
            monkeypatch.setitem(sys.modules, "approx_chol", None)
        return Limits(whole_spectrum=0)

    return forced


SYMMETRIC = {
    "hypercube": lambda: listed(graphs.hypercube(8)),
    "torus": lambda: listed(graphs.torus(12)),
    "grid": lambda: listed(graphs.grid(20)),
    "tree": lambda: listed(graphs.tree(7)),
    "ring": lambda: listed(graphs.ring(150)),
    "cube of rings": lambda: as_graph(nx.grid_graph([6, 6, 6], periodic=True)),
    "twins": lambda: as_graph(nx.disjoint_union(*[nx.grid_2d_graph(10, 10)] * 2)),
    "weighted": lambda: listed(graphs.grid(15), np.random.default_rng(0).lognormal(0, 1, 420)),
    "random": lambda: graphs.random(200, 0.05),
}


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("name", SYMMETRIC)
def test_sparse_equals_dense_vectors_included(name, normalized, route):
    graph = SYMMETRIC[name]()
    dense = graphs.spectrum(graph, 10, normalized)
    sparse = spectra.solve(graph, 10, normalized, route())
    assert (spectra.route(dense), spectra.route(sparse)) == ("dense", "sparse")
    assert sparse.values == pytest.approx(np.linalg.eigvalsh(oracle(graph, normalized))[:10], 1e-9)
    assert sparse.multiplicities.tolist() == dense.multiplicities.tolist()
    assert abs(sparse.vectors - dense.vectors).max() < 1e-4


def test_hypercube_8_keeps_all_eight_copies(route):
    found = spectra.solve(listed(graphs.hypercube(8)), 10, False, route())
    assert found.values == pytest.approx([0, *[2] * 8, 4])


def test_an_eigenspace_too_large_to_collect_is_reported(route):
    found = spectra.solve(listed(graphs.star(400)), 5, False, route())
    assert found.values == pytest.approx([0, 1, 1, 1, 1])
    assert not spectra.last_is_whole(found)


def test_a_long_path_keeps_its_digits_at_both_ends():
    found = graphs.spectrum(listed(graphs.path(100_000)), 4)
    exact = 4 * np.sin(np.pi * np.array([0, 1, 2, 3, 99_999]) / 200_000) ** 2
    assert found.values == pytest.approx(exact[:4], rel=1e-9, abs=0)
    assert spectra.largest_eigenvalue(found, Limits()) == pytest.approx(exact[4], rel=1e-11)


def test_eigenvalues_that_crowd_far_from_zero():
    found = graphs.spectrum(nx.wheel_graph(6001), 6)
    assert found.values[1:] - 1 == pytest.approx(4 * np.sin(np.pi * np.array([1, 1, 2, 2, 3]) / 6000) ** 2)


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("graph", [graphs.grid(25), graphs.random(500, 0.004), graphs.star(450)])
def test_the_largest_eigenvalue_of_a_partial_spectrum(graph, normalized):
    top = spectra.largest_eigenvalue(graphs.spectrum(listed(graph), 3, normalized), Limits())
    assert top == pytest.approx(np.linalg.eigvalsh(oracle(graph, normalized))[-1], rel=1e-9)


@pytest.mark.parametrize("n", [4, 30, 250])
@pytest.mark.parametrize("weight", [1e-9, 1e-16])
def test_a_faint_bridge_keeps_its_digits(n, weight):
    bell = graphs.barbell(n)
    graph = listed(bell, np.where((bell.edges == [n - 1, n]).all(axis=1), weight, 1))
    found = graphs.spectrum(graph, 3)
    assert found.values[1] == pytest.approx(2 * weight / n, rel=1e-6, abs=0)
    assert found.vectors[:, 1] == pytest.approx(np.repeat([1, -1], n) / math.sqrt(2 * n))


def test_an_eigenvalue_lost_in_rounding_is_an_error():
    with pytest.raises(InputError, match="powers of ten"):
        graphs.spectrum(typed("1-2 2-3 1-3 3-4:1e-60 4-5 5-6"))


@pytest.mark.parametrize("unit", [1e-90, 1e90])
def test_the_unit_of_weight_does_not_matter(unit, route):
    graph = graphs.grid(12)
    found = spectra.solve(listed(graph, np.full(graph.m, unit)), 5, False, route())
    assert found.values / unit == pytest.approx(graphs.spectrum(graph, 5).values)


def test_a_stalled_solve_is_an_error_unless_another_route_is_open(monkeypatch):
    def stall(*arguments):
        raise Stalled

    graph = listed(graphs.path(500))
    with pytest.raises(Stalled):
        block.lowest(Laplacian.of(graph, False), 3, 0, unwatched, work=2e6)
    monkeypatch.setattr(factored, "lowest", stall)
    monkeypatch.setattr(block, "_ITERATIONS", 2)
    assert graphs.spectrum(graph, 3).values == pytest.approx(graphs.spectrum(graphs.path(500), 3).values)
    with pytest.raises(InputError, match="did not converge"):
        spectra.solve(graph, 3, False, Limits(whole_spectrum=100))


def test_the_route_follows_the_shape():
    cheap = [graphs.tree(14), graphs.path(50_000), graphs.grid(200)]
    costly = [graphs.hypercube(13), graphs.random(5000, 0.004), graphs.star(100_000)]
    assert [factors_cheaply(Laplacian.of(g, False)) for g in cheap + costly] == [True] * 3 + [False] * 3


def test_too_much_of_a_large_spectrum_is_refused():
    with pytest.raises(InputError, match="count=10"):
        graphs.spectrum(listed(graphs.path(6000)))


def test_the_canonical_basis_ignores_the_solvers_choice():
    space = graphs.spectrum(graphs.hypercube(5)).vectors[:, 6:16].T
    turn = np.linalg.qr(np.random.default_rng(0).standard_normal((10, 10)))[0]
    basis = canonical(space, 10)
    assert canonical(turn @ space, 10) == pytest.approx(basis, abs=1e-12)
    assert basis.T @ basis == pytest.approx(space.T @ space, abs=1e-12)


def test_the_order_of_edges_changes_nothing():
    source, rng = nx.grid_2d_graph(6, 6), np.random.default_rng(0)
    edges = list(source.edges)
    shuffled = nx.Graph([edges[i][:: rng.choice([1, -1])] for i in rng.permutation(len(edges))])
    one, other = (dict(zip(g, graphs.spectrum(g).vectors.tolist(), strict=True)) for g in (source, shuffled))
    assert one == other


def test_vectors_follow_the_order_of_a_networkx_graphs_nodes():
    g = nx.les_miserables_graph()
    found = graphs.spectrum(g, count=4)
    assert found.graph.labels == tuple(g) != tuple(sorted(g))
    assert nx.laplacian_matrix(g) @ found.vectors == pytest.approx(found.vectors * found.values, abs=1e-9)
