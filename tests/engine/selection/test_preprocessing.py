"""`select_model` treats a DataFrame as the `fit` lab treats the same table in a file."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import tui
from engine import InputError, select_model


def flats(rows=80):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame(
        {
            "flat_id": np.arange(rows) + 1000,
            "listed": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.permutation(rows), "D"),
            "area": rng.uniform(30, 90, rows).round(1),
            "city": rng.choice(["Lima", "Oslo", "Rome"], rows),
            "heating": pd.Categorical(rng.choice(["gas", "wood"], rows)),
        }
    )
    frame["price"] = (2 * frame["area"] + 50 * (frame["city"] == "Oslo") + rng.normal(0, 1, rows)).round(2)
    return frame


def with_gaps(count):
    return flats().assign(area=lambda frame: frame["area"].mask(frame.index < count))


def series():
    frame = flats().sort_values("listed", ignore_index=True)
    return frame.assign(price=np.random.default_rng(2).standard_normal(80).cumsum().round(2))


CASES = {
    "plain": (flats(), "random"),
    "few gaps": (with_gaps(3), "random"),
    "many gaps": (with_gaps(20), "random"),
    "gaps in the target": (
        flats().assign(price=lambda frame: frame["price"].mask(frame.index < 3)),
        "random",
    ),
    "repeats": (pd.concat([flats(), flats().iloc[:20]], ignore_index=True), "group"),
    "groups": (flats().assign(flat_id=np.arange(80) // 4 * 7), "group"),
    "a time series": (series(), "time"),
}


@pytest.mark.parametrize("library", [lambda frame: frame, pl.from_pandas], ids=["pandas", "polars"])
@pytest.mark.parametrize("case", CASES)
def test_a_frame_gives_the_numbers_of_its_file(case, library, tmp_path):
    frame, split = CASES[case]
    frame.to_csv(tmp_path / "flats.csv", index=False)
    lab = tui.run("fit", tmp_path / "flats.csv", target="price", method="ridge")
    selection = select_model(library(frame.drop(columns="price")), library(frame["price"]), method="ridge")
    assert selection.split_name == split
    assert list(selection.features) == lab.summary["features"]
    assert_allclose(selection.path["test_rmse"], lab.tables["path"]["test_rmse"])


@pytest.mark.parametrize("y", ["price", flats()["price"]], ids=["name", "series"])
def test_a_target_inside_x_is_no_feature(y):
    assert select_model(flats(), y, method="ols").features == (
        "area",
        "city=Oslo",
        "city=Rome",
        "heating=wood",
    )


def test_several_targets_keep_their_names():
    selection = select_model(flats(), ["price", "area"], method="ols")
    assert selection.targets == ("price", "area")
    assert selection.predict(flats()).shape == (80, 2)


@pytest.mark.parametrize("role", ["time", "group", "train"])
def test_a_name_a_shuffled_series_and_an_array_give_one_split(role):
    values = {"time": flats()["listed"], "group": flats()["flat_id"] // 5, "train": flats()["area"] > 50}[
        role
    ]
    frame = flats().drop(columns="listed")
    by_name = select_model(frame.assign(key=values), "price", method="ols", **{role: "key"})
    for given in (values.sample(frac=1, random_state=0), values.to_numpy()):
        other = select_model(frame, "price", method="ols", **{role: given})
        assert other.split.is_train.tolist() == by_name.split.is_train.tolist()
        assert other.features == by_name.features


def test_an_index_of_dates_orders_the_rows():
    assert select_model(series().set_index("listed").rename_axis(None), "price").split_name == "time"


def test_an_index_of_numbers_is_no_feature():
    frame = flats()[["area", "price"]].set_axis(pd.Index(np.arange(80) ** 2, name="size"))
    assert select_model(frame, "price", method="ols").features == ("area",)


def test_features_overrides_the_rule_on_identifiers():
    assert select_model(flats(), "price", method="ols", features=["flat_id"]).features == ("flat_id",)


def test_a_pickled_selection_codes_new_rows():
    selection = pickle.loads(pickle.dumps(select_model(flats(), "price", method="ols")))
    new = pl.DataFrame({"heating": ["gas"], "city": ["Oslo"], "area": [60]})
    assert_allclose(selection.predict(new), [170], atol=1)


def test_an_unseen_category_keeps_its_row_and_warns():
    new = flats().iloc[:2].assign(city=["Oslo", "Kyiv"])
    with pytest.warns(UserWarning, match="Kyiv"):
        assert select_model(flats(), "price", method="ols").predict(new).shape == (2,)


def test_a_gap_in_new_rows_is_refused_if_gaps_are_dropped():
    with pytest.raises(InputError, match="Row 1 of X has no usable value for area"):
        select_model(flats(), "price", method="ols", missing="drop").predict(with_gaps(1))


@pytest.mark.parametrize(
    ("y", "options", "fault"),
    [
        ("cost", {}, "cost"),
        ([1.0, 2.0], {}, r"y must have shape \(80,\)"),
        ("price", {"time": [1]}, "time must"),
    ],
)
def test_bad_arguments_are_named(y, options, fault):
    with pytest.raises(InputError, match=fault):
        select_model(flats(), y, **options)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_each_table_goes_into_a_data_frame(frame):
    selection = select_model(flats(), "price", method="ridge")
    for name in ("path", "best", "chosen", "coefficients", "comparison", "learning", "decomposition"):
        assert frame(getattr(selection, name))["target"][0] == "price"


def test_the_result_prints_its_choice_and_its_notes():
    selection = select_model(flats(), "price", kernel=["linear", "gaussian"])
    (line,) = (line for line in repr(selection).splitlines() if line.endswith("chosen"))
    assert line.split()[:2] == ["price", selection.chosen["model"][0]]
    assert f"{selection.chosen['test_rmse'][0]:.4g}" in line
    assert "flat_id" in repr(selection)


@pytest.mark.parametrize("method", ["ols", "ridge", "lasso", "pcr", "descent"])
def test_a_copy_predicts_as_the_original_does(method):
    selection = select_model(flats(), "price", method=method)
    assert_allclose(pickle.loads(pickle.dumps(selection)).predict(flats()), selection.predict(flats()))
