import numpy as np
import pytest

from engine.errors import Caution, InputError, Parameter
from engine.tables import read_table


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "flats.csv"
    path.write_text("area,rooms,floor,price\n50,2,1,100\n60,3,4,90\n70,?,2,150\n80,5,3,120\n")
    return path


def test_by_default_the_last_column_is_the_target_with_a_caution(file):
    data = read_table(file, missing="drop")
    assert (data.features, data.targets) == (("area", "rooms", "floor"), ("price",))
    assert data.X.tolist() == [[50, 2, 1], [60, 3, 4], [80, 5, 3]]
    assert data.y.tolist() == [[100], [90], [120]]
    assert [type(note) for note in data.notes] == [Caution, Caution]
    assert Parameter("target") in data.notes[0].parts


@pytest.mark.parametrize(
    ("choices", "features", "targets"),
    [
        ({"target": "area", "drop": "rooms"}, ("floor", "price"), ("area",)),
        ({"target": [4, "floor"], "features": np.int64(1)}, ("area",), ("price", "floor")),
        ({"features": np.array(["floor", "area"])}, ("floor", "area"), ("price",)),
    ],
)
def test_each_argument_takes_one_column_or_several(file, choices, features, targets):
    data = read_table(str(file), **choices)
    assert (data.features, data.targets) == (features, targets)
    assert (data.X.shape, data.y.shape) == ((4, len(features)), (4, len(targets)))


@pytest.mark.parametrize(
    "choices", [{"target": 1.5}, {"drop": True}, {"features": [["area"]]}, {"target": 0}]
)
def test_a_bad_argument_is_named(file, choices):
    with pytest.raises(InputError) as caught:
        read_table(file, **choices)
    assert caught.value.fields == tuple(choices)


@pytest.mark.parametrize("file", [None, 3, "a\0b"])
def test_an_argument_that_is_not_a_path_is_refused(file):
    with pytest.raises(InputError, match="path of a file"):
        read_table(file)
