"""The dense route, on both sides of the size from which eigenvectors are made on first use."""

import networkx as nx
import numpy as np
import pytest
from numpy.testing import assert_allclose

import graphs


@pytest.mark.parametrize("n", [199, 200])
def test_a_ring_has_its_double_eigenvalues(n):
    expected = np.sort(4 * np.sin(np.pi * np.arange(n) / n) ** 2)
    spectrum = graphs.spectrum(nx.cycle_graph(n))
    assert_allclose(spectrum.values, expected, atol=1e-13)
    assert len(spectrum.distinct) == n // 2 + 1


def test_a_cube_has_binomial_multiplicities():
    assert graphs.spectrum(nx.hypercube_graph(8)).multiplicities.tolist() == [1, 8, 28, 56, 70, 56, 28, 8, 1]


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize(
    "graph",
    [
        nx.barabasi_albert_graph(199, 2, seed=0),
        nx.barabasi_albert_graph(200, 2, seed=0),
        nx.disjoint_union(nx.star_graph(210), nx.hypercube_graph(8)),
    ],
)
def test_the_vectors_are_an_orthonormal_eigenbasis(graph, normalized):
    spectrum = graphs.spectrum(graph, normalized=normalized)
    vectors = spectrum.vectors
    assert_allclose(vectors.T @ vectors, np.eye(len(graph)), atol=1e-11)
    assert_allclose(
        graphs.laplacian_matrix(graph, normalized) @ vectors, vectors * spectrum.values, atol=1e-11
    )


@pytest.mark.parametrize("half", [99, 100])
def test_a_weak_bridge_keeps_its_digits(half):
    graph = nx.barbell_graph(half, 0)
    graph.edges[half - 1, half]["weight"] = 1e-14
    spectrum = graphs.spectrum(graph)
    assert_allclose(spectrum.values[1], 2e-14 / half, rtol=1e-6)
    assert_allclose(spectrum.vectors[:, 1], np.repeat([1, -1], half) / np.sqrt(2 * half), atol=1e-9)
