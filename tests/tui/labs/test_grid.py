"""The note on a best penalty at an end of its grid."""

import numpy as np
import pytest

from engine.errors import Caution
from tui.labs.grid import grid_end_notes


@pytest.mark.parametrize(
    ("errors", "words", "warns"),
    [
        ([1, 2, 3], "raise s_max", True),
        ([3, 2, 1], "lower s_min", True),
        ([1, 1, 3], "largest on the grid, but the error has levelled off", False),
        ([1.0003, 1.0001, 1], "smallest on the grid, but the error has levelled off", False),
        ([1.0003, 1.0002, 1], "lower s_min", True),
    ],
)
def test_a_wider_grid_is_advised_only_while_the_error_falls(errors, words, warns):
    (note,) = grid_end_notes(np.array([4.0, 2, 1]), int(np.argmin(errors)), errors=np.array(errors, float))
    assert words in note
    assert isinstance(note, Caution) == warns
