import numpy as np
import pytest

import graphs
from graphs.eigenspaces import canonical_basis


def test_the_canonical_basis_ignores_the_solvers_choice():
    space = graphs.spectrum(graphs.hypercube(5)).vectors[:, 6:16].T
    turn = np.linalg.qr(np.random.default_rng(0).standard_normal((10, 10)))[0]
    basis = canonical_basis(space, 10)
    assert canonical_basis(turn @ space, 10) == pytest.approx(basis, abs=1e-12)
    assert basis.T @ basis == pytest.approx(space.T @ space, abs=1e-12)
