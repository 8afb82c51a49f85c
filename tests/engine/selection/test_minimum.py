import numpy as np

from engine.selection.minimum import first_minimum


def test_ties_go_to_the_simplest_model_and_unknowns_to_none():
    assert first_minimum(np.array([np.nan, 2, 1, 1 - 1e-15])) == 2
