"""The exact risk of ridge on the user's own inputs."""

import numpy as np

from engine import checks
from engine.errors import InputError
from engine.linalg.qr import reduced_rows
from engine.linalg.svd import thin_svd
from engine.risk.bias_variance import Risk, smoother_risk


def ridge_risk(X: object, f: object, sigma: float, lams: object) -> Risk:
    """Compute the exact risk of ridge in fixed design, at each λ.

        y = f + σε, θ̂ minimises ‖y − Xθ‖²/2n + λ‖θ‖²/2, and test = σ² + bias² + variance

    There is no intercept. The test error is the mean squared error on new labels at the same n rows.

    Parameters
    ----------
    X : array (n, d)
        A row for each point.
    f : array (n,)
        The labels without noise.
    sigma : float
        The noise's standard deviation σ.
    lams : array (m,)
        The penalties λ, each 0 or more. scikit-learn's `alpha` is nλ.

    Returns
    -------
    Risk
        Its arrays are (m,), in the order of `lams`, and `test_se` is 0.

    Examples
    --------
    >>> risk = ridge_risk([[1], [1], [-1], [-1]], [2, 2, -2, -2], sigma=1, lams=[0, 1])
    >>> risk.bias2.round(6), risk.variance.round(6)  # at λ = 0, the variance is σ²d/n
    (array([0., 1.]), array([0.25  , 0.0625]))
    """
    inputs, truth = checks.labelled_rows(X, f, "f", copy=False)
    sigma = checks.nonnegative(sigma, "sigma")
    penalties = checks.vector(np.atleast_1d(checks.numbers(lams, "lams")), "lams")
    if penalties.min() < 0:
        raise InputError(f"lams must all be 0 or more, but one is {penalties.min():g}.", "lams")
    n, d = inputs.shape
    if n > d:
        # After a rotation, X is 0 outside d rows, and f is 0 outside those and one more.
        R, rotated, rest = reduced_rows(inputs, truth[:, None])
        inputs, truth = np.vstack([R, np.zeros(d)]), np.append(rotated, np.sqrt(rest))
    svd = thin_svd(inputs, rows=n)
    gains = svd.ridge_gains(penalties * (n / len(inputs)))
    return smoother_risk(svd.basis, gains, truth, sigma, rows=n)
