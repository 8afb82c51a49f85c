import numpy as np
import pytest
from numpy.testing import assert_array_equal

from engine.errors import InputError
from engine.limits import Limits
from engine.tables import prepare
from tests.engine.tables.support import FLATS, load, table, written


def test_roles_coding_and_notes():
    data = load(FLATS, split_column="TRAIN", missing="drop")
    assert data.features == ("Floor Area", "city=Oslo", "city=Rome")
    assert data.X.tolist() == [[50, 1, 0], [60, 0, 0], [80, 0, 0], [75, 0, 1], [40, 1, 0]]
    assert (data.targets, data.Y[:, 0].tolist()) == (("price",), [100, 90, 120, 110, 95])
    assert data.rows.tolist() == [1, 2, 4, 5, 6]
    assert data.train.tolist() == [True, False, True, False, True]
    assert list(data.roles) == list(data.preview) == FLATS.split("\n")[0].split(",")
    assert data.roles["id"] == "left out: row numbers"
    assert data.preview["Floor Area"][:3] == [50, 60, None]
    for told in (
        "Target: price",
        "Dropped 1 of 6 rows",
        "Owner",
        "sold",
        "merged 1 spelling",
        "2 indicators",
    ):
        assert told in " ".join(data.notes)


@pytest.mark.parametrize("column", ["Floor Area", "floor_area", " FLOORAREA ", "floor.area", "3", 3])
def test_a_column_is_its_name_or_position(column):
    assert load(FLATS, targets=[column]).targets == ("Floor Area",)


def test_only_used_columns_cost_rows():
    assert len(load(FLATS, drop=["floor area"]).rows) == 6
    assert load(FLATS, features=["id"]).X[:, 0].tolist() == [1, 2, 3, 4, 5, 6]


def test_a_declared_target_is_a_feature_only_by_name():
    raw = table("a,y1,y2\n1,2,3\n2,1,5\n4,4,4\n")
    raw = type(raw)(raw.columns, ("y1", "y2"))
    assert prepare(raw, limits=Limits()).targets == ("y1", "y2")
    assert prepare(raw, targets=["y2"], limits=Limits()).features == ("a",)
    named = prepare(raw, features=["a", "y1"], limits=Limits())
    assert (named.features, named.targets) == (("a", "y1"), ("y2",))


@pytest.mark.parametrize(("name", "kept"), [("x", True), ("day", True), ("building", False), ("", False)])
def test_a_count_is_row_numbers_unless_it_measures_something(name, kept):
    rng = np.random.default_rng(0)
    data = load(written(**{name: range(1, 13)}, z=rng.random(12), y=rng.random(12)))
    assert len(data.features) == 1 + kept


def test_the_only_feature_is_never_taken_for_row_numbers():
    assert load(written(batch=range(1, 13), y=np.arange(12) ** 2)).features == ("batch",)


def test_numbers_with_a_few_words_are_categories_only_if_the_words_repeat():
    y = np.arange(12) % 5
    assert load(written(kids=["1", "2", "3+"] * 4, y=y)).features == ("kids=2", "kids=3+")
    mixed = written(code=[*range(20, 29), "a b", "c d", "e f"], z=y**2, y=y)
    assert load(mixed).features == ("z",)
    with pytest.raises(InputError, match="'a b' in row 10"):
        load(mixed, features=["code"])


def test_a_sample_is_seeded_and_keeps_row_numbers():
    text = written(x=np.arange(50) * 2, y=np.arange(50) % 7)
    first, again, other = (load(text, sample=10, seed=seed) for seed in (1, 1, 2))
    assert first.rows.tolist() == again.rows.tolist() != other.rows.tolist()
    assert_array_equal(first.X[:, 0], (first.rows - 1) * 2)
    assert (len(first.rows), len(load(text, sample=99).rows)) == (10, 50)


def test_the_note_says_why_the_last_column_is_not_the_target():
    dataset = load("a,b,y\n1,5,2\n4,3,\n2,8,\n7,1,\n")
    assert dataset.targets == ("b",)
    assert "but for y, which is mostly missing" in dataset.notes[0]


def test_a_line_of_counts_is_not_a_header():
    dataset = load("3,2,setosa\n5.1,3.5,0\n4.9,3.0,1\n4.7,3.2,0\n")
    assert (dataset.features, len(dataset.rows)) == (("column 1", "column 2"), 3)
    dataset = load("3,3,setosa,other\n5.1,3.5,1,0\n4.9,3.0,2,1\n4.7,3.2,2,0\n")
    assert dataset.targets == ("column 4",)
    assert "counts the rows" in dataset.notes[0]


def test_compact_time_stamps_are_dates():
    dataset = load("date,a,y\n" + "".join(f"2014101{i % 3}T000000,{i * i},{i}\n" for i in range(9)))
    assert dataset.roles["date"] == "left out: dates or times"


@pytest.mark.parametrize(
    ("choices", "message", "fields"),
    [
        ({"targets": ["prise"]}, "Did you mean 'price'", ("target",)),
        ({"drop": [8]}, "from 1 to 7", ("drop",)),
        ({"targets": ["city"]}, "holds text", ("target",)),
        ({"features": ["sold"]}, "dates", ("features",)),
        ({"targets": ["price"], "features": ["6"]}, "both target and features", ("target", "features")),
        ({"split_column": "city"}, "'Oslo' in row 1", ("split_column",)),
        ({"drop": [3, 4, 7]}, "No column is left", ("features",)),
        ({"sample": 1}, "at least 2", ("sample",)),
        ({"limits": Limits(cells=10)}, "sample=2", ("sample",)),
    ],
)
def test_errors_name_their_field(choices, message, fields):
    with pytest.raises(InputError, match=message) as caught:
        load(FLATS, **choices)
    assert caught.value.fields == fields


def test_numbers_too_large_to_square_are_refused():
    with pytest.raises(InputError, match="1e\\+308 in row 2"):
        load("x,y\n1,2\n1e308,3\n-1e308,4\n")


def test_a_sample_holds_no_row_twice():
    data = load(written(x=np.arange(50) * 2, y=np.arange(50) % 7), sample=45)
    assert len(set(data.rows.tolist())) == 45


@pytest.mark.parametrize(("categories", "features"), [(20, 20), (21, 1)])
def test_text_with_up_to_twenty_values_is_a_feature_by_default(categories, features):
    x, y = np.random.default_rng(0).normal(size=(2, 100))
    towns = [f"town {row % categories}" for row in range(100)]
    assert len(load(written(x=x, town=towns, y=y)).features) == features
