import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from graphs.points import neighbours


def cloud(n, kind):
    rng = np.random.default_rng(n)
    points = rng.standard_normal((n, 12))
    return {"plain": points, "far": points + 1e9, "tied": points.round(), "few ties": (5 * points).round()}[
        kind
    ]


@pytest.mark.parametrize("kind", ["plain", "far", "tied", "few ties"])
@pytest.mark.parametrize("n", [335, 336, 700])  # for five neighbours, scores are grouped from 336 points
def test_the_nearest_points_are_those_of_brute_force(n, kind):
    points = cloud(n, kind)
    distances, _ = neighbours.nearest(points, points, 5)
    assert_allclose(distances, np.sort(cdist(points, points))[:, :5], rtol=1e-14)


@pytest.mark.parametrize("kind", ["tied", "few ties"])
def test_grouping_the_scores_decides_no_tie(kind, monkeypatch):
    points = cloud(700, kind)
    _, grouped = neighbours.nearest(points, points, 5)
    monkeypatch.setattr(neighbours, "_GROUP_SIZE", 700)
    assert_array_equal(grouped, neighbours.nearest(points, points, 5)[1])


@pytest.mark.parametrize("kind", ["plain", "tied"])
def test_distinct_points_are_numpys_unique_rows(kind):
    points = cloud(200, kind)[:, :2]
    _, first_rows, distinct_of_row = np.unique(points, axis=0, return_index=True, return_inverse=True)
    found = neighbours.distinct_points(points)
    assert_array_equal(found[0], first_rows)
    assert_array_equal(found[1], distinct_of_row)


def test_neighbours_that_single_precision_cannot_rank_are_still_found():
    points = cloud(900, "plain")
    points[:300] = 3 + 1e-4 * points[:300]  # a tight cluster, away from the median
    distances, _ = neighbours.nearest(points, points, 5)
    assert_allclose(distances, np.sort(cdist(points, points))[:, :5], rtol=1e-14)


@pytest.mark.parametrize("dimensions", [3, 12])
@pytest.mark.parametrize(("kind", "radius"), [("plain", 3.1), ("far", 3.1), ("tied", 3), ("plain", 1e200)])
def test_the_pairs_within_a_radius_are_those_of_brute_force(kind, radius, dimensions, monkeypatch):
    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", 5000)
    points = cloud(200, kind)[:, :dimensions]
    expected = np.argwhere(np.triu(cdist(points, points) <= radius, 1)).tolist()
    count, pairs = neighbours.pairs_within(points, radius, max_pairs=10**6)
    assert (count, sorted(pairs.tolist())) == (len(expected), expected)
    assert neighbours.pairs_within(points, radius, max_pairs=3)[0] == len(expected)
