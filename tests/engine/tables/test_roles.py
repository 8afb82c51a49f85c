"""Targets by their names, identifiers, class codes and codes for a missing value."""

import numpy as np
import pytest

from engine.tables import encode
from tests.engine.tables.support import load, table, written

RNG = np.random.default_rng(0)
A, B = RNG.normal(size=(2, 40)).round(3)
DISTINCT = RNG.permutation(9000)[:40]


def named(header):
    return written(**{name: RNG.normal(size=12).round(2) for name in header.split()})


@pytest.mark.parametrize(
    ("header", "choices", "features", "targets"),
    [
        ("X1 X2 Y1 Y2", {}, "X1 X2", "Y1 Y2"),
        ("y x_1 x_2", {}, "x_1 x_2", "y"),
        ("X1 X2 X3 Y1 Y2 weight", {}, "X1 X2 X3 weight", "Y1 Y2"),
        ("X1 X2 Y1 Y2", {"targets": ["y2"]}, "X1 X2", "Y2"),
        ("X1 X2 Y1 Y2", {"drop": ["Y2"]}, "X1 X2", "Y1"),
        ("X1 X2 Y1 Y2", {"features": ["X1", "Y1"]}, "X1 Y1", "Y2"),
        ("x1 y1 x2 y2 distance", {}, "x1 y1 x2 y2", "distance"),
        ("x y z", {}, "x y", "z"),
    ],
)
def test_columns_named_x_are_features_of_those_named_y(header, choices, features, targets):
    data = load(named(header), **choices)
    assert (data.features, data.targets) == (tuple(features.split()), tuple(targets.split()))


@pytest.mark.parametrize(
    ("name", "values", "is_feature"),
    [
        ("custid", DISTINCT, False),
        ("PID", DISTINCT, False),
        ("id_client", DISTINCT, False),
        ("PID", np.arange(40) * 3 % 7, True),
        ("amount_paid", DISTINCT, True),
        ("uric acid", DISTINCT, True),
        ("custid", A, True),
        ("entry", [*range(1, 18), 81, *range(19, 41)], False),
        ("entry", [*range(1, 18), 17, *range(18, 40)], False),
        ("entry", np.delete(np.arange(1001, 1044), [4, 9, 30]), False),
        ("height", np.arange(58, 98), True),
    ],
)
@pytest.mark.parametrize("is_first", [True, False])
def test_identifiers_are_left_out_and_measurements_stay(name, values, is_feature, is_first):
    columns = {name: values, "a": A} if is_first else {"a": A, name: values}
    assert (name in load(written(**columns, y=B)).features) == is_feature


def test_an_identifier_is_never_the_default_target():
    assert load(written(a=A, price=B, custid=DISTINCT)).targets == ("price",)


@pytest.mark.parametrize(
    ("name", "values", "is_class"),
    [
        ("target", np.arange(40) % 3, True),
        ("Species", np.arange(40) % 3 * 10, True),
        ("sick", ["yes", "no"] * 20, True),
        ("rating", np.arange(40) % 5 + 1, False),
        ("y", np.arange(40) % 6 + 3, False),
        ("class", B, False),
    ],
)
def test_the_class_code_warning_comes_first(name, values, is_class):
    data = load(written(a=A, **{name: values}), targets=[name])
    assert data.class_targets == ((name,) if is_class else ())
    assert any("class code" in note for note in data.notes[:1]) == is_class


def test_a_negative_code_is_a_gap_in_the_data_and_in_new_rows():
    data = load(written(a=np.where(np.arange(40) % 4, A, -999), b=A**2, y=np.append(B[1:], -9999)))
    assert data.rows.tolist() == list(range(1, 40))
    assert np.isnan(data.X).sum(axis=0).tolist() == [10, 0]
    assert np.isnan(encode(data, table("a,b\n-999,-999\n"))[0]).tolist() == [[True, False]]
