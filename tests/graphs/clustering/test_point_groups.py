"""Choosing the number of clusters of points, and setting outliers aside."""

import numpy as np
import pytest
from sklearn import datasets
from sklearn.metrics import adjusted_rand_score

import graphs
from graphs.points.shapes import SHAPES


def clouds(k, size, spacing, seed=0):
    """Round clouds of standard deviation 1 on a square lattice, and each point's cloud."""
    known = np.repeat(range(k), size)
    centres = spacing * np.column_stack(np.divmod(known, int(np.ceil(k**0.5))))
    return centres + np.random.default_rng(seed).standard_normal((k * size, 2)), known


def clustered(X, k=None):
    return graphs.cluster(graphs.from_points(X), k)


@pytest.mark.parametrize(("k", "spacing"), [(4, 4.5), (9, 4.5), (16, 5), (30, 6)])
def test_clouds_that_touch_are_counted(k, spacing):
    assert clustered(clouds(k, 40, spacing)[0]).k == k


@pytest.mark.parametrize(("name", "k"), [("touching", 16), ("blobs", 20)])
def test_the_tables_of_many_groups(public_data, name, k):
    table = np.loadtxt(public_data / f"defaults/{name}.csv", delimiter=",", skiprows=1)
    assert clustered(table[:, :2]).k == k


@pytest.mark.parametrize("shape", ["moons", "circles", "spirals"])
@pytest.mark.parametrize("seed", range(10, 13))
def test_curves_are_not_cut_into_arcs(shape, seed):
    assert clustered(SHAPES[shape].draw(300, 0.05, seed).coordinates).k == 2


@pytest.mark.parametrize("draw", ["random", "standard_normal"])
def test_one_cloud_gives_no_evidence_for_any_k(draw):
    assert clustered(getattr(np.random.default_rng(0), draw)((500, 2))).criterion == "default"


def test_wine_with_no_arguments():
    X, known = datasets.load_wine(return_X_y=True)
    assert adjusted_rand_score(known, clustered(X).assignment) > 0.8


@pytest.mark.parametrize("k", [3, None])
@pytest.mark.parametrize("outliers", [10, 20])
def test_a_clump_of_outliers_costs_no_group_its_cluster(outliers, k):
    X, known = clouds(3, 100, 5.5)
    X = np.vstack([X, np.random.default_rng(1).normal(40, 1, (outliers, 2))])
    assert adjusted_rand_score(known, clustered(X, k).assignment[:300]) > 0.9


def test_the_notes_count_the_outliers():
    X = np.vstack([clouds(3, 100, 5.5)[0], np.random.default_rng(1).normal(40, 1, (12, 2))])
    assert any("Set aside 12 outlying points" in note for note in clustered(X, 3).notes)


def test_a_small_group_keeps_its_cluster_if_no_other_group_needs_it():
    X, known = datasets.make_blobs([400, 100, 12], centers=[[0, 0], [9, 0], [0, 12]], random_state=0)
    assert adjusted_rand_score(known, clustered(X, 3).assignment) == 1


def test_the_space_between_single_points_is_no_valley():
    rng = np.random.default_rng(2)
    sparse_answers = rng.random((40, 300)) < 0.02 * rng.exponential(size=(40, 1))
    assert clustered(sparse_answers.astype(float)).k == 2
