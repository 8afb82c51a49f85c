import numpy as np
import pytest

from tests.engine.tables.support import load, written


def test_notes_name_the_cell_and_the_columns():
    a, b, c, y = np.random.default_rng(0).normal(size=(4, 40))
    assert len(load(written(a=a, b=b, c=c, y=y)).notes) == 1
    c[6] = 6366
    notes = " ".join(load(written(a=a, b=b, c=c, d=a + 2 * b + 1, twin=y + a / 50, k=[1] * 40, y=y)).notes)
    assert "c is 6366 in row 7" in notes
    assert "a, b and d are collinear" in notes
    assert "twin follows the target y very closely" in notes
    assert "That is fine if" in notes
    assert "no use to a fit: k" in notes


@pytest.mark.parametrize("code", [-999, 9999, -99.9])
def test_a_code_for_missing_values_is_pointed_out_however_often_it_occurs(code):
    a, y = np.random.default_rng(0).normal(size=(2, 40))
    a[::5] = code
    dataset = load(written(a=a, price=[*range(961, 1000), 970], y=y), missing="drop")
    assert len(dataset.rows) == 40
    assert len(dataset.notes) == 2
    assert f"a is {code} in 8 rows" in dataset.notes[1]


def test_a_feature_that_mirrors_the_target_is_pointed_out():
    a, y = np.random.default_rng(0).normal(size=(2, 40))
    mirror = a / 4 - y
    notes = " ".join(load(written(a=a, mirror=mirror, y=y)).notes)
    assert (
        f"mirror follows the target y very closely (correlation {np.corrcoef(mirror, y)[0, 1]:.3f})" in notes
    )
