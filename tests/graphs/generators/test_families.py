import math

import networkx as nx
import numpy as np
import pytest

import graphs
from engine.errors import InputError
from graphs.graph import natural_order

SHAPES = [
    *((graphs.path(n), nx.path_graph(n)) for n in (1, 2, 3, 10)),
    *((graphs.ring(n), nx.cycle_graph(n)) for n in (3, 4, 9, 12)),
    *((graphs.hypercube(k), nx.hypercube_graph(k) if k else nx.empty_graph(1)) for k in (0, 1, 2, 5)),
    *((graphs.complete(n), nx.complete_graph(n)) for n in (1, 2, 6)),
    *((graphs.star(n), nx.star_graph(n - 1)) for n in (1, 2, 3, 7)),
    *((graphs.grid(*sides), nx.grid_2d_graph(*sides)) for sides in ((1, 1), (1, 5), (4, 1), (6, 6), (3, 12))),
    *(
        (graphs.torus(*sides), nx.grid_2d_graph(*sides, periodic=True))
        for sides in ((3, 3), (4, 6), (12, 12))
    ),
    *((graphs.tree(k), nx.balanced_tree(2, k)) for k in (0, 1, 4)),
    *((graphs.barbell(n), nx.barbell_graph(n, 0)) for n in (2, 5)),
]


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize(("graph", "twin"), SHAPES)
def test_closed_forms_match_a_dense_solver(graph, twin, normalized):
    laplacian = nx.normalized_laplacian_matrix if normalized else nx.laplacian_matrix
    expected = np.linalg.eigvalsh(laplacian(twin).toarray())
    spectrum, own = graphs.spectrum(graph, normalized=normalized), laplacian(graph.to_networkx()).toarray()
    assert spectrum.values == pytest.approx(expected, abs=1e-12)
    assert len(spectrum.distinct) == 1 + np.sum(np.diff(expected) > 1e-9)
    assert own @ spectrum.vectors == pytest.approx(spectrum.vectors * spectrum.values, abs=1e-12)
    assert spectrum.vectors.T @ spectrum.vectors == pytest.approx(np.eye(graph.n), abs=1e-12)


@pytest.mark.parametrize(("graph", "twin"), SHAPES)
def test_a_family_is_a_graph_like_any_other(graph, twin):
    assert (graph.n, graph.m) == (len(graph.labels), len(graph.edges)) == (len(twin), twin.size())
    assert natural_order(graph.labels).tolist() == list(range(graph.n))
    assert graph.edges.tolist() == sorted(sorted(edge) for edge in graph.edges.tolist())
    assert len(np.unique(graph.positions().round(6), axis=0)) == graph.n


def test_the_example():
    expected = [0, 0.72158639, 1.68256939, 3, 3.70462437, 4.89121985]
    assert graphs.spectrum(graphs.example()).values == pytest.approx(expected, abs=1e-8)


def test_huge_families_answer_without_their_edges():
    cube, line = graphs.hypercube(30), graphs.path(1_000_000)
    assert graphs.spectrum(cube).multiplicities.tolist() == [math.comb(30, j) for j in range(31)]
    assert graphs.spectrum(cube, count=3).values.tolist() == [0, 2, 2]
    spectrum = graphs.spectrum(line)
    assert spectrum.values[1] == pytest.approx((math.pi / 1e6) ** 2, rel=1e-11, abs=0)
    assert len(spectrum.distinct) == 1_000_000
    assert not {"edges", "labels"} & {*vars(cube), *vars(line)}
    for costly in (lambda: graphs.spectrum(cube).values, lambda: spectrum.vectors, lambda: cube.edges):
        with pytest.raises(InputError, match="the limit is"):
            costly()


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: graphs.ring(2), "A ring needs 3 vertices"),
        (lambda: graphs.path(0), "needs a vertex"),
        (lambda: graphs.path(2.5), "whole number"),
        (lambda: graphs.hypercube(-1), "negative"),
        (lambda: graphs.torus(5, 2), "width is 2"),
        (lambda: graphs.grid(10**6), "the limit is"),
        (lambda: graphs.random(10, 1.5), "probability"),
        (lambda: graphs.random(10**6, 0.5), "the limit is"),
        (lambda: graphs.spectrum(graphs.path(3), count=0), "count is 0"),
    ],
)
def test_impossible_sizes_are_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        make()
