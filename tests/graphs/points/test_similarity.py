import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics import adjusted_rand_score

import graphs
from engine.errors import InputError
from engine.limits import Limits
from graphs.laplacian import adjacency_array
from graphs.points.shapes import SHAPES
from graphs.points.similarity import similarity_graph


def cloud(seed, n=60, d=2):
    return np.random.default_rng(seed).random((n, d))


def locally_scaled(X):
    """Every pair's weight exp(−4d²/(sᵢsⱼ)), and the rank of each point among each other's neighbours."""
    distances = cdist(X, X)
    scales = np.sort(distances)[:, 7]
    weights = np.exp(-4 * distances**2 / np.outer(scales, scales))
    np.fill_diagonal(weights, 0)
    return weights, distances.argsort().argsort()


@pytest.mark.parametrize(("d", "neighbors"), [(2, 15), (3, 4), (25, 10)])
def test_nearest_neighbours_are_those_of_brute_force(d, neighbors):
    X = cloud(d, d=d)
    weights, ranks = locally_scaled(X)
    is_joined = (np.minimum(ranks, ranks.T) <= neighbors) & (ranks > 0)
    expected = np.where(is_joined, np.maximum(weights, 1e-5), 0)
    assert adjacency_array(graphs.from_points(X, neighbors=neighbors)) == pytest.approx(expected)


def test_the_radius_and_gaussian_graphs_follow_their_formulas():
    X = cloud(0)
    distances = cdist(X, X) + np.diag(np.full(len(X), np.inf))
    expected = [
        ({"similarity": "epsilon", "radius": 0.3}, (distances <= 0.3).astype(float)),
        ({"similarity": "gaussian", "radius": 0.3}, np.exp(-(distances**2) / 0.18)),
        ({"similarity": "gaussian"}, locally_scaled(X)[0]),
    ]
    for arguments, weights in expected:
        assert adjacency_array(graphs.from_points(X, **arguments)) == pytest.approx(weights, abs=2e-7)


def test_a_pair_at_exactly_the_radius_is_joined():
    assert graphs.from_points([[0.1], [0.4], [0.8]], similarity="epsilon", radius=0.3).edges.tolist() == [
        [0, 1]
    ]


def test_the_default_radius_gives_nine_points_in_ten_their_neighbours():
    degrees = graphs.from_points(cloud(1, 200), similarity="epsilon", neighbors=6).degrees
    assert np.mean(degrees >= 6) == pytest.approx(0.9, abs=0.011)


@pytest.mark.parametrize("similarity", ["knn", "epsilon", "gaussian"])
def test_units_constant_columns_and_the_order_of_rows_change_nothing(similarity):
    X = (20 * cloud(2)).round()  # whole numbers, so that many distances tie
    X = np.unique(X, axis=0)
    order = np.random.default_rng(0).permutation(len(X))
    changed = np.column_stack([X[order] * 2.0**-600, np.full(len(X), 7)])
    expected = adjacency_array(graphs.from_points(X, similarity=similarity))[np.ix_(order, order)]
    graph = graphs.from_points(changed, similarity=similarity)
    assert adjacency_array(graph) == pytest.approx(expected)
    assert any("Constant" in note and "column 3" in note for note in graph.notes)


def test_standardizing_is_dividing_by_the_deviation():
    X = cloud(3) * [1, 500]
    expected = adjacency_array(graphs.from_points(X / X.std(axis=0)))
    assert adjacency_array(graphs.from_points(X, standardize=True)) == pytest.approx(expected)
    assert any("rules the distances" in note for note in graphs.from_points(X, standardize=False).notes)


@pytest.mark.parametrize("similarity", ["knn", "epsilon", "gaussian"])
@pytest.mark.parametrize("copies", [2, 20])
def test_repeated_points_make_no_loop_and_share_a_cluster(similarity, copies):
    X = np.repeat(np.vstack([cloud(4, 10), 5 + cloud(5, 10)]), copies, axis=0)
    graph = graphs.from_points(X, similarity=similarity, neighbors=5)
    assert not any("loop" in note for note in graph.notes)
    assert graphs.cluster(graph, 2).assignment.tolist() == [1] * 10 * copies + [2] * 10 * copies
    finer = graphs.cluster(graph, 7).assignment.reshape(20, copies)
    assert len(np.unique(finer)) == 7
    assert not np.ptp(finer, axis=1).any()


def test_there_are_never_more_clusters_than_distinct_points():
    graph = graphs.from_points(np.ones((9, 2)))
    assert graphs.cluster(graph).k == 1
    with pytest.raises(InputError, match="only 1 distinct point"):
        graphs.cluster(graph, 2)


def test_fewer_points_than_neighbours():
    graph = graphs.from_points([[0, 0], [9, 9], [0, 1], [9, 8], [1, 0]])
    assert graph.m == 10
    assert any("only 4 others" in note for note in graph.notes)
    assert graphs.cluster(graph, 2).assignment.tolist() == [1, 2, 1, 2, 1]


@pytest.mark.parametrize("outliers", [1, 2, 5])
def test_a_few_outliers_take_no_cluster(outliers):
    rng = np.random.default_rng(outliers)
    known = np.arange(300) % 2
    X = rng.standard_normal((300, 2)) + np.outer(known, [5, 0])
    X = np.vstack([X, 30 + rng.standard_normal((outliers, 2))])
    assert adjusted_rand_score(known, graphs.cluster(graphs.from_points(X), 2).assignment[:300]) > 0.85


@pytest.mark.parametrize("size", [2, 7, 8])
def test_only_a_group_of_up_to_seven_outliers_is_attached(size):
    rng = np.random.default_rng(size)
    X = np.vstack([rng.random((300, 2)), 1000 + 1e-3 * rng.random((size, 2))])
    leaving = adjacency_array(graphs.from_points(X, standardize=False))[300:, :300]
    assert leaving.max(axis=1) == pytest.approx(np.full(size, 1e-2 if size <= 7 else 1e-5))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_each_shape_is_recovered(shape, seed):
    points = SHAPES[shape].draw(300, 0.05, seed)
    found = graphs.cluster(graphs.from_points(points.coordinates), 2).assignment
    assert adjusted_rand_score(points.attributes["group"], found) > 0.98


def test_many_points_need_no_array_of_all_pairs():
    X = SHAPES["moons"].draw(11_000, 0.1, seed=0).coordinates
    tracemalloc.start()
    graphs.cluster(graphs.from_points(X), 2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < len(X) ** 2  # one byte for each pair


@pytest.mark.parametrize(
    ("X", "arguments", "cause"),
    [
        ([[0, 1], [np.nan, 2]], {}, "X"),
        ([[0], [1e200]], {}, "Rescale"),
        ([[0], [1]], {"neighbors": 0}, "neighbors is 0"),
        ([[0], [1]], {"similarity": "cosine"}, "one of knn"),
        ([[0], [1]], {"similarity": "epsilon", "radius": -1}, "radius"),
    ],
)
def test_bad_arguments_are_refused(X, arguments, cause):
    with pytest.raises(InputError, match=cause):
        graphs.from_points(X, **arguments)


@pytest.mark.parametrize(("similarity", "radius"), [("knn", None), ("epsilon", 9), ("gaussian", None)])
def test_too_many_edges_are_refused(similarity, radius):
    points = SHAPES["blobs"].draw(300, 0, seed=0)
    with pytest.raises(InputError, match="limit is 1,000"):
        similarity_graph(
            points,
            similarity,
            neighbors=15,
            radius=radius,
            standardize=False,
            weights=True,
            limits=Limits(edges=1000),
        )
