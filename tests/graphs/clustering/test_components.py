import numpy as np
import pytest
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

import graphs
from graphs.clustering import components
from graphs.generators.edits import typed_graph, with_added
from graphs.points.shapes import SHAPES


def test_lone_vertices_take_no_cluster_from_sparse_groups():
    scores = []
    for seed in range(10):
        graph = graphs.planted(100, 2, 0.04, 0.004, seed)
        scores.append(adjusted_rand_score(graph.attributes["group"], graphs.cluster(graph, 2).assignment))
    assert np.mean(scores) > 0.75


@pytest.mark.parametrize(("side", "is_tiny"), [(19, False), (20, True)])
def test_a_tiny_component_has_under_a_twentieth_of_an_even_share(side, is_tiny):
    graph = with_added(graphs.barbell(side), "lone")  # 39 or 41 vertices
    sizes = np.bincount(graphs.cluster(graph, 2).assignment)[1:].tolist()
    assert sorted(sizes) == ([side, side + 1] if is_tiny else [1, 2 * side])


def test_tiny_components_join_the_cluster_of_greatest_volume():
    graph = with_added(graphs.barbell(40), "79-80:5 a b")
    assert graphs.cluster(graph, 2).assignment.tolist() == [1] * 40 + [2] * 42


def test_the_number_of_clusters_holds_when_nearly_all_is_tinys():
    graph = typed_graph("a-b " + " ".join(map(str, range(150))))
    for k in (2, 3, 5):
        assert len(set(graphs.cluster(graph, k).assignment)) == k


def test_a_tiny_component_of_points_joins_its_nearest_point():
    line = np.arange(60.0)
    X = np.concatenate([line, 100 + line[:50], [155, 155.5, 63]])[:, None]
    graph = graphs.from_points(X, similarity="epsilon", radius=1)
    assert graphs.cluster(graph, 2).assignment.tolist() == [1] * 60 + [2] * 52 + [1]


@pytest.mark.parametrize("seed", range(3))
def test_too_many_pieces_are_merged_by_single_linkage(seed):
    X = np.random.default_rng(seed).random((80, 2))
    graph = graphs.from_points(X, similarity="epsilon", radius=0.03)
    expected = AgglomerativeClustering(4, linkage="single").fit_predict(X)
    assert adjusted_rand_score(expected, graphs.cluster(graph, 4).assignment) == 1


def test_pieces_that_the_sample_misses_are_assigned_too(monkeypatch):
    monkeypatch.setattr(components, "_MOST_LINKED_POINTS", 60)
    points = SHAPES["moons"].draw(300, 0.03, seed=0)
    found = graphs.cluster(graphs.from_points(points.coordinates, neighbors=1), 2).assignment
    assert adjusted_rand_score(points.attributes["group"], found) == 1
