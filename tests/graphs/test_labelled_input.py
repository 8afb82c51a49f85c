"""Graphs from other libraries, switches that are given text, and how results print."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import graphs
from engine import InputError

CLUB = nx.relabel_nodes(nx.karate_club_graph(), lambda node: f"member {33 - node}")
ADJACENCY = nx.to_pandas_adjacency(CLUB)


@pytest.mark.parametrize("function", [graphs.spectrum, graphs.laplacian_matrix])
@pytest.mark.parametrize("value", ["random-walk", "False", 2])
def test_normalized_is_true_or_false(function, value):
    with pytest.raises(InputError, match="normalized must be True or False"):
        function(graphs.path(3), normalized=value)


def test_weights_is_true_or_false():
    with pytest.raises(InputError, match="weights must be True or False"):
        graphs.from_points([[0], [1], [2]], weights="no")


def test_the_columns_of_an_adjacency_frame_are_matched_to_its_rows():
    matrix = graphs.laplacian_matrix(ADJACENCY[sorted(ADJACENCY)])
    assert_allclose(matrix.toarray(), nx.laplacian_matrix(CLUB).toarray())


def test_a_spectrum_follows_the_rows_of_an_adjacency_frame():
    spectrum = graphs.spectrum(ADJACENCY, count=2)
    assert spectrum.graph.labels == tuple(CLUB)
    assert_allclose(spectrum.vectors, graphs.spectrum(CLUB, count=2).vectors)


def test_a_row_without_its_column_is_named():
    with pytest.raises(InputError, match="row 'member 5'"):
        graphs.spectrum(ADJACENCY.rename(columns={"member 5": "guest"}))


@pytest.mark.parametrize("g", [CLUB, ADJACENCY], ids=["networkx", "frame"])
def test_smooth_matches_a_series_by_label(g):
    values = pd.Series(np.arange(34.0), list(CLUB))
    expected = np.linalg.solve(np.eye(34) + 34 * 0.01 * nx.laplacian_matrix(CLUB).toarray(), values)
    assert_allclose(graphs.smooth(g, values.sort_index(), lam=0.01), expected)


def test_a_graph_from_igraph_is_told_how_to_convert():
    ring = igraph.Graph.Ring(4)
    with pytest.raises(InputError, match=r"igraph.*g\.to_networkx\(\)"):
        graphs.spectrum(ring)
    assert_allclose(graphs.spectrum(ring.to_networkx()).values, [0, 2, 2, 4], atol=1e-12)


def test_a_clustering_prints_each_cluster():
    assert repr(graphs.cluster(graphs.barbell(3), 2)).splitlines()[:4] == [
        "Clustering of 6 vertices into 2 clusters: modularity 0.357, 1 edge cut",
        "cluster  size  conductance",
        "      1     3       0.1429",
        "      2     3       0.1429",
    ]


def test_a_vast_spectrum_prints_briefly():
    assert repr(graphs.spectrum(graphs.hypercube(50))).endswith("(rows 1 to 12 of 51)")
