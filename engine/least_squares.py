"""Least squares and ridge for one set of labels. No function here adds an intercept."""

import numpy as np

from engine import checks
from engine.arrays import Floats
from engine.errors import InputError
from engine.factors import numerical_rank, spectral
from engine.methods import ridge_gains
from engine.risk.terms import Risk, smoother_risk


def ols(X: object, y: object) -> Floats:
    """θ = X⁺y: of all θ that minimise ‖y − Xθ‖², the one of least norm.

    X is (n, d), y is (n,) and θ is (d,). The rank is judged with the columns at one scale, so it does not
    depend on their units. Two copies of a column share its coefficient:

    >>> ols([[1, 1], [2, 2]], [4, 8]).round(6)
    array([2., 2.])
    """
    inputs, labels = _data(X, y)
    scales = _scales(inputs)
    left, singular, right = np.linalg.svd(inputs / scales, full_matrices=False)
    rank = numerical_rank(singular, inputs.shape)
    if rank == inputs.shape[1]:
        return _unique(inputs, labels)
    # Householder's QR copes with rows of very different sizes if the largest come first.
    order = np.argsort(-scales, kind="stable")
    rows, triangle = np.linalg.qr((right[:rank] * scales).T[order])
    theta = np.zeros(len(scales))
    theta[order] = rows @ np.linalg.solve(triangle.T, labels @ left[:, :rank] / singular[:rank])
    return theta


def ridge(X: object, y: object, lam: float) -> Floats:
    """The θ that minimises ‖y − Xθ‖²/2n + λ‖θ‖²/2, or X⁺y if λ = 0.

    X is (n, d), y is (n,) and θ is (d,). scikit-learn's `alpha` is nλ.

    >>> ridge([[-1], [0], [1]], [-1, 0, 1], lam=1).round(6)
    array([0.4])
    """
    inputs, labels = _data(X, y)
    (n, d), lam = inputs.shape, checks.nonnegative(lam, "lam")
    if lam == 0:
        return ols(inputs, labels)
    factors = spectral(inputs)
    blurred = len(factors.singular) < d or factors.singular[-1] < 1e-6 * factors.singular[0]
    if blurred and n >= d:
        # If units alone made the small singular values, least squares with d extra rows is more exact.
        singular = np.asarray(np.linalg.svdvals(inputs / _scales(inputs)), float)
        if numerical_rank(singular, inputs.shape) == d:
            extra = np.sqrt(n) * np.sqrt(lam) * np.eye(d)
            return _unique(np.vstack([inputs, extra]), np.append(labels, np.zeros(d)))
    return factors.coefficients(labels[:, None], ridge_gains(factors, np.array([lam])))[0, :, 0]


def ridge_risk(X: object, f: object, sigma: float, lams: object) -> Risk:
    """The exact risk of ridge at each λ in fixed design, where y = f + noise of variance σ².

    X is (n, d) and f holds the n noiseless labels. The result's `bias2`, `variance`, `noise`, `train`,
    `test` and `df` have an entry per λ. With λ = 0, the variance is σ²d/n:

    >>> risk = ridge_risk([[1], [1], [-1], [-1]], [2, 2, -2, -2], sigma=1, lams=[0, 1])
    >>> risk.bias2.round(6), risk.variance.round(6)
    (array([0., 1.]), array([0.25  , 0.0625]))
    """
    inputs = checks.matrix(X, "X")
    truth, sigma = checks.vector(f, "f", len(inputs)), checks.nonnegative(sigma, "sigma")
    penalties = checks.vector(np.atleast_1d(checks.numbers(lams, "lams")), "lams")
    if penalties.min() < 0:
        raise InputError(f"lams must all be 0 or more, but one is {penalties.min():g}.", "lams")
    factors = spectral(inputs)
    return smoother_risk(factors.basis, ridge_gains(factors, penalties), truth, sigma)


def ridge_objective(X: object, y: object, lam: float, theta: object) -> float:
    """‖y − Xθ‖²/2n + λ‖θ‖²/2, for X of shape (n, d), y (n,) and θ (d,).

    >>> ridge_objective([[1], [-1]], [1, -1], lam=1, theta=[0.5])
    0.25
    """
    inputs, labels = _data(X, y)
    point = checks.vector(theta, "theta", inputs.shape[1])
    return float(np.mean((labels - inputs @ point) ** 2) + checks.nonnegative(lam, "lam") * point @ point) / 2


def ridge_gradient(X: object, y: object, lam: float, theta: object) -> Floats:
    """The objective's gradient −Xᵀ(y − Xθ)/n + λθ, of shape (d,). It is 0 at `ridge(X, y, lam)`.

    >>> ridge_gradient([[1], [-1]], [1, -1], lam=1, theta=[0.5])
    array([0.])
    """
    inputs, labels = _data(X, y)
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


def _data(X: object, y: object) -> tuple[Floats, Floats]:
    inputs = checks.matrix(X, "X")
    return inputs, checks.vector(y, "y", len(inputs))


def _scales(X: Floats) -> Floats:
    """Each column's size as a power of two, by which it divides without rounding."""
    return np.asarray(np.ldexp(0.5, np.frexp(abs(X).max(axis=0))[1]))


def _unique(X: Floats, y: Floats) -> Floats:
    """Least squares at full column rank. A constant column lets the others be centred, which saves digits."""
    scales = _scales(X)
    X = X / scales
    constant = np.flatnonzero((X[0] == X).all(axis=0))[:1]
    shifts = X.mean(axis=0) * len(constant)
    shifts[constant] = 0
    basis, triangle = np.linalg.qr(X - shifts)
    # X @ centring is the matrix just factorised.
    centring = np.eye(len(scales))
    centring[constant] -= shifts / X[0, constant, None]
    theta = centring @ np.linalg.solve(triangle, y @ basis)
    # A large residual r costs as many digits again. One correction, by Xᵀr, wins them back.
    pull = _careful_product(y - X @ theta, X) @ centring
    theta += centring @ np.linalg.solve(triangle, np.linalg.solve(triangle.T, pull))
    return np.asarray(theta / scales)


def _careful_product(r: Floats, X: Floats) -> Floats:
    """rᵀX for entries of X below 2, with little cancellation: the leading bits multiply and add exactly."""
    unit, scale = 2.0 ** ((len(r).bit_length() - 50) // 2), _scales(r)
    r = r / scale
    r_head, X_head = np.round(r / unit) * unit, np.round(X / unit) * unit
    return (r_head @ X_head + ((r - r_head) @ X_head + r @ (X - X_head))) * scale
