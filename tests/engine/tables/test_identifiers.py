import pytest

from engine.limits import Limits
from engine.tables import prepare
from tests.engine.files.support import read

RESTARTING = [*range(1, 13), *range(1, 8)]


@pytest.mark.parametrize(
    ("name", "labels", "is_feature"),
    [
        ("row.names", [5, 2, 9, 2, 7], False),
        ("Unnamed: 0", [0, 1, 2, 0, 1, 2], False),
        ("id", [*range(6), *range(6)], False),
        ("plot", RESTARTING, False),
        ("week", RESTARTING, True),
        ("level", [*range(1, 11)] * 2, True),
        ("index", [3, 1, 3, 2, 8], True),
    ],
)
def test_row_names_may_restart_but_measurements_stay(name, labels, is_feature):
    rows = "".join(f"{label},{index**2 % 7},{index % 5}\n" for index, label in enumerate(labels))
    assert (name in prepare(read(f"{name},a,y\n{rows}"), limits=Limits()).features) == is_feature
