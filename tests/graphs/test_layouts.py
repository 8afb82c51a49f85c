import itertools

import networkx as nx
import numpy as np
import pytest
from scipy.spatial.distance import pdist

import graphs
from engine.limits import Limits
from graphs import layouts
from graphs.components import components
from graphs.convert import as_graph
from graphs.generators.edits import typed_graph


def lengths(graph, positions):
    return np.linalg.norm(positions[graph.edges[:, 0]] - positions[graph.edges[:, 1]], axis=1)


def test_the_spectral_drawings_squared_lengths_sum_to_two_eigenvalues():
    graph = graphs.example()
    assert np.sum(lengths(graph, layouts.spectral(graph, False, Limits())) ** 2) == pytest.approx(
        0.72158639 + 1.68256939
    )


@pytest.mark.parametrize("ring", [graphs.ring(11), as_graph(nx.cycle_graph(11))])
def test_a_ring_lands_on_a_circle(ring):
    assert np.linalg.norm(layouts.spectral(ring, False, Limits()), axis=1) == pytest.approx(np.sqrt(2 / 11))


def test_springs_part_the_spokes_that_the_spectral_drawing_collapses():
    graph = as_graph(nx.complete_bipartite_graph(2, 19))
    positions = layouts.spring(graph, Limits())
    assert pdist(positions).min() > np.ptp(positions) / 30


@pytest.mark.parametrize("side", [10, 30])
def test_springs_unfold_a_grid(side):
    graph = graphs.grid(side)
    positions = layouts.spring(graph, Limits())
    assert np.corrcoef(pdist(positions), pdist(graph.positions()))[0, 1] > 0.85


@pytest.mark.parametrize("graph", [typed_graph("1-2-3-1 4-5 6 7-8-9-10"), graphs.random(150, 0.006)])
def test_components_lie_apart(graph):
    part = components(graph)
    for positions in (layouts.spring(graph, Limits()), layouts.spectral(graph, True, Limits())):
        boxes = [
            (positions[part == i].min(axis=0), positions[part == i].max(axis=0))
            for i in range(part.max() + 1)
        ]
        for (low, high), (other_low, other_high) in itertools.combinations(boxes, 2):
            assert np.any(high < other_low) or np.any(other_high < low)
