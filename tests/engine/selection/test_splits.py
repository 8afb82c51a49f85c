import numpy as np

from engine.selection.resampling import RowStructure
from engine.selection.splits import split_and_scale


def test_the_split_is_the_documented_permutation():
    assert set(np.flatnonzero(RowStructure(11).training_mask(0.3, 5))) == set(
        np.random.default_rng(5).permutation(11)[:8]
    )
    assert RowStructure(4).training_mask(0, 0).all()


def test_a_column_that_differs_by_rounding_alone_is_not_blown_up():
    X = np.array([[0.3], [0.1 + 0.2], [0.3]])
    assert abs(split_and_scale(X, X, np.ones(3, bool)).X).max() < 1e-15
