"""Least squares and ridge for one set of labels. No function here adds an intercept."""

import numpy as np

from engine import checks
from engine.arrays import Floats
from engine.linalg.rounding import numerical_rank
from engine.linalg.svd import thin_svd


def ols(X: object, y: object) -> Floats:
    """θ = X⁺y: of all θ that minimise ‖y − Xθ‖², the one of least norm.

    X is (n, d), y is (n,) and θ is (d,). The rank is judged with the columns at one scale, so it does not
    depend on their units. Two copies of a column share its coefficient:

    >>> ols([[1, 1], [2, 2]], [4, 8]).round(6)
    array([2., 2.])
    """
    inputs, labels = checks.labelled_rows(X, y)
    scales = _column_scales(inputs)
    left, singular, right = np.linalg.svd(inputs / scales, full_matrices=False)
    rank = numerical_rank(singular, inputs.shape)
    if rank == inputs.shape[1]:
        return _solve_full_rank(inputs, labels)
    # Householder's QR copes with rows of very different sizes if the largest come first.
    order = np.argsort(-scales, kind="stable")
    row_space, triangle = np.linalg.qr((right[:rank] * scales).T[order])
    theta = np.zeros(len(scales))
    theta[order] = row_space @ np.linalg.solve(triangle.T, labels @ left[:, :rank] / singular[:rank])
    return theta


def ridge(X: object, y: object, lam: float) -> Floats:
    """The θ that minimises ‖y − Xθ‖²/2n + λ‖θ‖²/2, or X⁺y if λ = 0.

    X is (n, d), y is (n,) and θ is (d,). scikit-learn's `alpha` is nλ.

    >>> ridge([[-1], [0], [1]], [-1, 0, 1], lam=1).round(6)
    array([0.4])
    """
    inputs, labels = checks.labelled_rows(X, y)
    n, d = inputs.shape
    lam = checks.nonnegative(lam, "lam")
    if lam == 0:
        return ols(inputs, labels)
    svd = thin_svd(inputs)
    ill_conditioned = len(svd.singular) < d or svd.singular[-1] < 1e-6 * svd.singular[0]
    if ill_conditioned and n >= d:
        # If units alone made the small singular values, least squares with d extra rows is more exact.
        singular = np.asarray(np.linalg.svdvals(inputs / _column_scales(inputs)), float)
        if numerical_rank(singular, inputs.shape) == d:
            penalty_rows = np.sqrt(n) * np.sqrt(lam) * np.eye(d)
            return _solve_full_rank(np.vstack([inputs, penalty_rows]), np.append(labels, np.zeros(d)))
    return svd.coefficients(labels[:, None], svd.ridge_gains(np.array([lam])))[0, :, 0]


def ridge_objective(X: object, y: object, lam: float, theta: object) -> float:
    """‖y − Xθ‖²/2n + λ‖θ‖²/2, for X of shape (n, d), y (n,) and θ (d,).

    >>> ridge_objective([[1], [-1]], [1, -1], lam=1, theta=[0.5])
    0.25
    """
    inputs, labels = checks.labelled_rows(X, y)
    point = checks.vector(theta, "theta", inputs.shape[1])
    return float(np.mean((labels - inputs @ point) ** 2) + checks.nonnegative(lam, "lam") * point @ point) / 2


def ridge_gradient(X: object, y: object, lam: float, theta: object) -> Floats:
    """The objective's gradient −Xᵀ(y − Xθ)/n + λθ, of shape (d,). It is 0 at `ridge(X, y, lam)`.

    >>> ridge_gradient([[1], [-1]], [1, -1], lam=1, theta=[0.5])
    array([0.])
    """
    inputs, labels = checks.labelled_rows(X, y)
    point = checks.vector(theta, "theta", inputs.shape[1])
    return (inputs @ point - labels) @ inputs / len(inputs) + checks.nonnegative(lam, "lam") * point


def ridge_hessian(X: object, lam: float) -> Floats:
    """The objective's Hessian XᵀX/n + λI, of shape (d, d). No eigenvalue is below λ.

    >>> ridge_hessian([[1, 0], [-1, 0]], lam=0.5)
    array([[1.5, 0. ],
           [0. , 0.5]])
    """
    inputs = checks.matrix(X, "X")
    return inputs.T @ inputs / len(inputs) + checks.nonnegative(lam, "lam") * np.eye(inputs.shape[1])


def _column_scales(X: Floats) -> Floats:
    """Each column's size as a power of two, by which it divides without rounding."""
    _, exponents = np.frexp(abs(X).max(axis=0))
    return np.asarray(np.ldexp(0.5, exponents))


def _solve_full_rank(X: Floats, y: Floats) -> Floats:
    """Least squares for X of full column rank, to nearly every digit that the data determines."""
    scales = _column_scales(X)
    X = X / scales

    # A constant column lets the others be centred, which saves digits. X @ centring is then X − means.
    means = np.zeros(len(scales))
    centring = np.eye(len(scales))
    constant_columns = np.flatnonzero((X[0] == X).all(axis=0))
    if len(constant_columns):
        constant = constant_columns[0]
        means = X.mean(axis=0)
        means[constant] = 0
        centring[constant] -= means / X[0, constant]
    basis, triangle = np.linalg.qr(X - means)
    theta = centring @ np.linalg.solve(triangle, y @ basis)

    # A large residual r costs as many digits again. One correction, by Xᵀr, wins them back.
    correlations = _compensated_product(y - X @ theta, X) @ centring
    theta += centring @ np.linalg.solve(triangle, np.linalg.solve(triangle.T, correlations))
    return np.asarray(theta / scales)


def _compensated_product(r: Floats, X: Floats) -> Floats:
    """rᵀX for entries of X below 2, with little cancellation: the leading bits multiply and add exactly."""
    scale = _column_scales(r)
    r = r / scale
    unit = 2.0 ** ((len(r).bit_length() - 50) // 2)
    r_leading = np.round(r / unit) * unit
    X_leading = np.round(X / unit) * unit
    remainder = (r - r_leading) @ X_leading + r @ (X - X_leading)
    return np.asarray((r_leading @ X_leading + remainder) * scale)
