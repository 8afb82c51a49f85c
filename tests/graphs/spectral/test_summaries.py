import numpy as np
import pytest

import graphs
from graphs.generators.edits import typed_graph
from graphs.spectral.summaries import dense_check, histogram, mean_eigenvalue, sign_changes


def test_a_histogram_counts_repeats_and_puts_a_boundary_value_in_the_upper_bin():
    bins = histogram([graphs.spectrum(graphs.hypercube(2)), graphs.spectrum(graphs.hypercube(4))], 4)
    assert (bins.centres.tolist(), bins.bin_width) == ([1, 3, 5, 7], 2)
    assert bins.counts.tolist() == [[1, 2, 1, 0], [1, 4, 6, 5]]
    # The ring's 1 and 3 come out of the formula a little low.
    assert histogram([graphs.spectrum(graphs.ring(6))], 4).counts.tolist() == [[1, 2, 0, 3]]


def test_the_mean_eigenvalue_is_the_mean_degree():
    assert mean_eigenvalue(graphs.spectrum(graphs.star(5))) == pytest.approx(8 / 5)


def test_the_dense_check_finds_a_wrong_formula():
    spectrum = graphs.spectrum(graphs.ring(4), count=3, normalized=True)
    assert dense_check(spectrum).difference < 1e-14
    spectrum.values[2] += 0.5
    check = dense_check(spectrum)
    assert (*check.values, check.difference) == pytest.approx((0, 1, 1, 0.5))


def test_sign_changes_are_counted_unless_one_passes_through_zero():
    assert sign_changes(typed_graph("1-2-3-4 5-6"), np.array([1, -1, -2, 3, 0, 0])) == 2
    assert sign_changes(graphs.path(3), np.array([1, 0, -1])) is None
