import numpy as np
import pytest

from engine.errors import InputError
from engine.selection.grid import first_minimum, penalty_grid


def test_a_step_that_binary_cannot_hold_still_reaches_the_end():
    assert np.log2(penalty_grid(0, 0.3, 0.1)) == pytest.approx([0.3, 0.2, 0.1, 0])


def test_the_limit_on_penalties_is_exact():
    assert len(penalty_grid(-50, 50, 0.1)) == 1001
    with pytest.raises(InputError, match="1,002 penalties"):
        penalty_grid(-50, 50.1, 0.1)


def test_ties_go_to_the_simplest_model_and_unknowns_to_none():
    assert first_minimum(np.array([np.nan, 2, 1, 1 - 1e-15])) == 2
