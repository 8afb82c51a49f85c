import itertools

import networkx as nx
import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import graphs
from engine.errors import InputError
from engine.limits import Limits
from graphs.convert import as_graph
from graphs.generators.edits import typed_graph


def test_the_example_in_two():
    assert graphs.cluster(graphs.example(), 2).assignment.tolist() == [1, 1, 2, 2, 1, 2]


@pytest.mark.parametrize("groups", [2, 3, 7, 15])
def test_planted_groups_are_counted_and_found(groups):
    result = graphs.cluster(graphs.planted(25, groups, 0.6, 0.01))
    assert result.assignment.tolist() == np.repeat(range(1, groups + 1), 25).tolist()


def test_components_are_never_split_while_there_are_enough():
    graph = typed_graph("1-2 3-4-5-6 7-8-9 10")
    assert graphs.cluster(graph, 2).assignment.tolist() == [1, 1, 2, 2, 2, 2, 1, 1, 1, 1]
    assert graphs.cluster(graph, 3).assignment.tolist() == [1, 1, 2, 2, 2, 2, 3, 3, 3, 1]


@pytest.mark.parametrize("graph", [graphs.star(7), graphs.complete(6), typed_graph("1-2-3 4-5 6")])
def test_no_cluster_is_empty(graph):
    for k in range(1, graph.n + 1):
        assert set(graphs.cluster(graph, k).assignment) == set(range(1, k + 1))


def test_a_networkx_graph_is_answered_in_the_order_of_its_nodes():
    g = nx.les_miserables_graph()
    result = graphs.cluster(g, 5)
    by_label = graphs.cluster(as_graph(g), 5).assignment
    assert dict(zip(g, result.assignment, strict=True)) == dict(
        zip(as_graph(g).labels, by_label, strict=True)
    )
    communities = [set(itertools.compress(g, result.assignment == number)) for number in range(1, 6)]
    assert result.modularity == pytest.approx(nx.community.modularity(g, communities))


def test_a_matrix_is_answered_in_the_order_of_its_rows_and_left_alone():
    matrix = nx.to_numpy_array(nx.barbell_graph(6, 0), nodelist=[0, 6, 1, 7, 2, 8, 3, 9, 4, 10, 5, 11])
    matrix.setflags(write=False)
    assert graphs.cluster(matrix, 2).assignment.tolist() == [1, 2] * 6


@pytest.mark.parametrize(
    ("graph", "k", "cause"),
    [
        (graphs.path(6), 2, None),
        (graphs.path(7), 2, "tie"),
        (graphs.ring(9), 2, "repeated eigenvalue"),
        (graphs.ring(9), 3, "tie"),
        (typed_graph("1-2 3-4 5-6"), 2, "components"),
        (typed_graph("1-2 3-4 5-6"), 3, None),
    ],
)
def test_why_an_answer_is_not_unique(graph, k, cause):
    assert graphs.cluster(graph, k).ambiguity == cause


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"clusters": 0}, "clusters is 0"),
        ({"clusters": 2.5}, "whole number"),
        ({"clusters": 7}, "only 6 vertices"),
        ({"regularize": 3}, "True, False or None"),
        ({"regularize": True, "laplacian": "combinatorial"}, "not normalised"),
        ({"seed": -1}, "seed is -1"),
        ({"laplacian": "signless"}, "one of combinatorial, normalized"),
        ({"clusters": 3, "limits": Limits(work=1e5)}, "operations for k-means"),
    ],
)
def test_bad_arguments_are_refused(arguments, cause):
    with pytest.raises(InputError, match=cause):
        graphs.cluster(graphs.example(), **arguments)


def test_many_clusters_are_k_means_on_the_eigenvectors_rows_at_length_1():
    g = nx.les_miserables_graph()
    _, vectors = np.linalg.eigh(nx.normalized_laplacian_matrix(g).toarray())
    points = vectors[:, :5] / np.linalg.norm(vectors[:, :5], axis=1, keepdims=True)
    expected = KMeans(5, n_init=50, random_state=0).fit_predict(points)
    assert adjusted_rand_score(graphs.cluster(g, 5).assignment, expected) == 1
