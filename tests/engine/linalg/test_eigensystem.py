import numpy as np
from numpy.testing import assert_allclose

from engine.linalg.eigensystem import gram_eigensystem


def test_each_matrix_of_a_stack_is_solved_by_its_own_rounding():
    rng = np.random.default_rng(0)
    roots = rng.normal(size=(3, 6, 6))
    roots[1:, :, 2:] = 0  # rank 2
    roots[2] *= 1e6  # so that a shift of 1e-3 is lost in its rounding
    stack, shifts = roots @ roots.mT, np.array([0, 1e-3])
    system = gram_eigensystem(stack)
    assert system.is_singular(shifts).tolist() == [[False, False], [True, False], [True, True]]
    for K, vectors, inverses in zip(stack, system.vectors, system.pseudo_inverses(shifts), strict=True):
        for shift, inverse in zip(shifts, inverses, strict=True):
            expected = np.linalg.pinv(K + shift * np.eye(6), rcond=1e-12)
            assert_allclose(vectors * inverse @ vectors.T, expected, atol=1e-8 * abs(expected).max())


def test_true_zeros_are_dropped_sooner_than_a_spectrum_that_fades_into_rounding():
    with_gap = gram_eigensystem(np.diag([1, 1e-3, 0]))
    fading = gram_eigensystem(np.diag([1, 1e-12, 0]))
    shifts = with_gap.rounding * [5, 100, 1e4]
    assert with_gap.is_singular(shifts).tolist() == [True, True, False]
    assert fading.is_singular(shifts).tolist() == [True, False, False]
