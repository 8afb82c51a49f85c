import itertools

import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score

from engine.limits import Limits
from engine.monitor import UNMONITORED
from graphs.clustering import kmeans
from graphs.clustering.kmeans import k_means


@pytest.mark.parametrize("seed", range(4))
def test_k_means_finds_the_least_inertia_of_all_groupings(seed):
    points = np.random.default_rng(seed).standard_normal((8, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)

    def inertia(groups):
        return sum(
            np.sum(groups == group) * points[groups == group].var(axis=0).sum() for group in set(groups)
        )

    least = min(inertia(np.array([0, *groups])) for groups in itertools.product(range(3), repeat=7))
    groups, is_tied = k_means(points, 3, seed=0)
    assert (inertia(groups), is_tied) == (pytest.approx(least), False)


def test_a_centre_that_wins_no_point_takes_the_farthest(monkeypatch):
    angles = np.array([0, 0.1, 1.5])
    points = np.column_stack([np.cos(angles), np.sin(angles)])
    monkeypatch.setattr(
        kmeans, "_initial_centres", lambda *_: kmeans._LENGTH * np.array([[[1, 0], [-9, -9]]])
    )
    assert k_means(points, 2, seed=0)[0].tolist() == [0, 0, 1]


@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-150, 0), (1e3, 1e12)])
def test_k_means_on_coordinates_is_scikit_learns_in_any_units(unit, origin):
    X, _ = make_blobs(200, centers=4, cluster_std=1.2, random_state=3)
    expected = KMeans(4, n_init=20, tol=0, random_state=0).fit_predict(X)
    groups = kmeans.k_means_on_coordinates(origin + unit * X, 4, 0, Limits(), UNMONITORED)
    assert adjusted_rand_score(groups, expected) == 1


@pytest.mark.parametrize("seed", range(4))
def test_making_runs_together_changes_no_result(seed, monkeypatch):
    points = np.random.default_rng(seed).standard_normal((60, 4))
    together, _ = k_means(points, 7, seed, most_runs=5)
    monkeypatch.setattr(kmeans, "_BATCH_CELLS", 0)
    assert k_means(points, 7, seed, most_runs=5)[0].tolist() == together.tolist()
