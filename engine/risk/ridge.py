"""The exact risk of ridge on the user's own inputs."""

import numpy as np

from engine import checks
from engine.errors import InputError
from engine.linalg.svd import thin_svd
from engine.risk.terms import Risk, smoother_risk


def ridge_risk(X: object, f: object, sigma: float, lams: object) -> Risk:
    """The exact risk of ridge at each λ in fixed design, where y = f + noise of variance σ².

    X is (n, d) and f holds the n noiseless labels. The result's `bias2`, `variance`, `noise`, `train`,
    `test` and `df` have an entry per λ. With λ = 0, the variance is σ²d/n:

    >>> risk = ridge_risk([[1], [1], [-1], [-1]], [2, 2, -2, -2], sigma=1, lams=[0, 1])
    >>> risk.bias2.round(6), risk.variance.round(6)
    (array([0., 1.]), array([0.25  , 0.0625]))
    """
    inputs = checks.matrix(X, "X")
    truth = checks.vector(f, "f", len(inputs))
    sigma = checks.nonnegative(sigma, "sigma")
    penalties = checks.vector(np.atleast_1d(checks.numbers(lams, "lams")), "lams")
    if penalties.min() < 0:
        raise InputError(f"lams must all be 0 or more, but one is {penalties.min():g}.", "lams")
    svd = thin_svd(inputs)
    return smoother_risk(svd.basis, svd.ridge_gains(penalties), truth, sigma)
