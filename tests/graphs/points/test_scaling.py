import numpy as np
import pytest
from sklearn import datasets

import graphs
from engine.errors import InputError
from graphs.points.point_set import PointSet
from graphs.points.scaling import needs_scaling, occupied_spreads

NORMAL = np.random.default_rng(0).standard_normal((400, 3))


def is_scaled(X, names=None):
    return needs_scaling(PointSet(X, tuple(names or map(str, range(X.shape[1]))), np.arange(len(X))))


@pytest.mark.parametrize(
    ("name", "expected"), [("wine", True), ("breast_cancer", True), ("iris", False), ("digits", False)]
)
def test_scikit_learns_tables(name, expected):
    assert is_scaled(getattr(datasets, f"load_{name}")().data) == expected


@pytest.mark.parametrize(
    ("X", "expected"),
    [
        (NORMAL * [12, 20_000, 30_000], True),
        (np.column_stack([NORMAL[:, 0] > 0, 50 * NORMAL[:, 1]]), True),
        (NORMAL * [1e-200, 1e-200, 1e-190], True),
        (NORMAL * [1, 2, 5], False),
        (NORMAL * [1, 1, 0], False),
        (NORMAL + np.outer(np.arange(400) % 4, [300, 0, 0]), False),
        (np.vstack([NORMAL, [1e6, 0, 0]]), False),
    ],
    ids=["age and money", "yes or no", "tiny", "alike", "constant", "groups in a row", "an outlier"],
)
def test_only_columns_that_would_be_drowned_are_scaled(X, expected):
    assert is_scaled(X) == expected


@pytest.mark.parametrize(("names", "expected"), [(["X", "Y"], False), (["age", "pay"], True)])
def test_positions_may_lie_along_a_strip(names, expected):
    assert is_scaled(NORMAL[:, :2] * [25, 1], names) == expected


def test_the_spread_of_a_normal_column_is_its_deviation():
    assert occupied_spreads(NORMAL * [1, 7, 50]) == pytest.approx([1, 7, 50], rel=0.1)


def test_scaling_by_default_gets_a_note():
    assert any("different units" in note for note in graphs.from_points(NORMAL * [1, 1, 500]).notes)


def test_a_radius_keeps_the_unit_that_it_is_given_in():
    X = NORMAL * [1, 1, 500]
    assert np.array_equal(graphs.from_points(X, similarity="epsilon", radius=40).coordinates, X)


def test_the_switch_takes_no_other_value():
    with pytest.raises(InputError, match="True, False or None"):
        graphs.from_points(NORMAL, standardize="no")


@pytest.mark.parametrize(
    ("names", "expected"), [(["V1", "V2"], False), (["a", "b"], False), (["waiting", "eruptions"], True)]
)
def test_two_columns_named_as_different_quantities_are_no_strip(names, expected):
    assert is_scaled(NORMAL[:, :2] * [14, 1], names) == expected
