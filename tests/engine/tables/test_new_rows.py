import pytest

from engine.errors import InputError
from engine.tables import encode
from tests.engine.tables.support import FLATS, load, table


@pytest.mark.parametrize(
    "new",
    [
        "CITY,floor_area\nrome,55\nParis,1\nLima,65\n",
        "55,Rome\n1,Paris\n65,Lima\n",
        "7,G,55,Rome,2024-02-01,1,T\n8,H,1,Paris,2024-02-01,1,T\n9,I,65,Lima,2024-02-01,1,T\n",
    ],
)
def test_new_rows_are_coded_as_the_training_file_was(new):
    X, rows, notes = encode(load(FLATS, drop=["train"]), table(new), missing="drop")
    assert (X.tolist(), rows.tolist()) == ([[55, 0, 1], [65, 0, 0]], [1, 3])
    assert any("'Paris' in row 2" in note for note in notes)


@pytest.mark.parametrize("new", ["x\n2.5\n", "2.5\n", "2.5", "x,y\n2.5,\n", "y,x\n?,2.5\n"])
def test_one_new_row(new):
    assert encode(load("x,y\n1,2\n2,5\n"), table(new))[0].tolist() == [[2.5]]


def test_new_rows_that_lack_a_column():
    with pytest.raises(InputError, match=r"lack 1 column.*city"):
        encode(load(FLATS, drop=["train"]), table("floor area,town\n55,Rome\n"))


def test_new_rows_without_a_header_may_hold_all_but_the_target():
    dataset = load("y,unused,x\n1,7,2\n2,9,5\n4,8,3\n", targets=["y"], drop=["unused"])
    assert encode(dataset, table("8,2.5\n9,4.5\n"))[0].tolist() == [[2.5], [4.5]]
