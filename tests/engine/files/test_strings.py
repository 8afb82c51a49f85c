import numpy as np
import pytest

from engine.files.strings import as_strings, factorise


@pytest.mark.parametrize("label", ["{}", "a label of several words {}", "é{}"])
@pytest.mark.parametrize("rows", [50, 25_000])
def test_the_codes_give_back_the_cells(label, rows):
    cells = [label.format(n) for n in np.random.default_rng(0).integers(700, size=rows)]
    words, codes = factorise(as_strings(cells))
    assert len(words) == len(set(cells))
    assert [words[code] for code in codes] == cells


@pytest.mark.parametrize("most", [10, 25_000])
def test_a_search_that_stops_early_shows_that_there_are_too_many(most):
    words, _ = factorise(as_strings([str(n) for n in range(50_000)]), most=most)
    assert most < len(words) < 50_000
