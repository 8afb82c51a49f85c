import itertools

import numpy as np
import pytest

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
    monkeypatch.setattr(kmeans, "_initial_centres", lambda *_: np.array([[1.0, 0], [-9, -9]]))
    assert k_means(points, 2, seed=0)[0].tolist() == [0, 0, 1]
