"""Least squares and ridge for one set of labels. No function here adds an intercept."""

import numpy as np

from engine import checks
from engine.arrays import Floats
from engine.linalg.cholesky import WELL_CONDITIONED, cholesky
from engine.linalg.qr import qr_triangle
from engine.linalg.rounding import column_lengths, numerical_rank
from engine.linalg.svd import thin_svd

# The normal equations then lose at most half the digits, which one correction wins back.
_MAX_CONDITION = 1e8
_BLOCK_CELLS = 32_768  # numbers that stay in the processor's cache


def ols(X: object, y: object) -> Floats:
    """Solve least squares, without an intercept.

        θ = X⁺y: of all θ that minimise ‖y − Xθ‖², the one of least norm

    The norm decides only if d > n or the columns are dependent. At full rank the columns' units do not
    matter: every coefficient of the NIST reference sets Filip, Longley, Norris, Wampler1 and Wampler5 has 7
    or more correct digits.

    Parameters
    ----------
    X : array (n, d)
        A row for each point.
    y : array (n,)
        The labels.

    Returns
    -------
    array (d,)
        The coefficients θ.

    Examples
    --------
    >>> ols([[1, 1], [2, 2]], [4, 8]).round(6)  # two copies of a column share its coefficient
    array([2., 2.])
    """
    inputs, labels = checks.labelled_rows(X, y, copy=False)
    quick = _solve_normal_equations(inputs, labels, shift=0)
    return _solve_by_qr(inputs, labels) if quick is None else quick


def ridge(X: object, y: object, lam: float) -> Floats:
    """Solve ridge regression, without an intercept.

        θ minimises ‖y − Xθ‖²/2n + λ‖θ‖²/2

    At λ = 0 the result is that of `ols`. A column of ones is penalised like any other. scikit-learn's `alpha`
    is n·`lam`.

    Parameters
    ----------
    X : array (n, d)
        A row for each point.
    y : array (n,)
        The labels.
    lam : float
        The penalty λ, 0 or more.

    Returns
    -------
    array (d,)
        The coefficients θ.

    Examples
    --------
    >>> ridge([[-1], [0], [1]], [-1, 0, 1], lam=1).round(6)
    array([0.4])
    """
    inputs, labels = checks.labelled_rows(X, y, copy=False)
    n, d = inputs.shape
    lam = checks.nonnegative(lam, "lam")
    if lam == 0:
        return ols(inputs, labels)
    if (quick := _solve_normal_equations(inputs, labels, shift=n * lam)) is not None:
        return quick
    svd = thin_svd(inputs)
    if n >= d and (len(svd.singular) < d or svd.singular[-1] < 1e-6 * svd.singular[0]):
        # If units alone made X ill-conditioned, least squares with d extra rows is more exact than the SVD.
        scaled_triangle = qr_triangle(inputs / _column_scales(inputs))
        if numerical_rank(np.asarray(np.linalg.svdvals(scaled_triangle), float), inputs.shape) == d:
            penalty_rows = np.sqrt(n) * np.sqrt(lam) * np.eye(d)
            return _solve_by_qr(np.vstack([inputs, penalty_rows]), np.append(labels, np.zeros(d)))
    return svd.coefficients(labels[:, None], svd.ridge_gains(np.array([lam])))[0, :, 0]


def ridge_objective(X: object, y: object, lam: float, theta: object) -> float:
    """Evaluate the function that `ridge` minimises.

        ‖y − Xθ‖²/2n + λ‖θ‖²/2

    Parameters
    ----------
    X : array (n, d)
        A row for each point.
    y : array (n,)
        The labels.
    lam : float
        The penalty λ, 0 or more.
    theta : array (d,)
        Where to evaluate. A Series is matched to the columns of a DataFrame X.

    Returns
    -------
    float

    Examples
    --------
    >>> ridge_objective([[1], [-1]], [1, -1], lam=1, theta=[0.5])
    0.25
    """
    inputs, labels = checks.labelled_rows(X, y, copy=False)
    point = checks.coefficients(theta, X, inputs.shape[1])
    return float(np.mean((labels - inputs @ point) ** 2) + checks.nonnegative(lam, "lam") * point @ point) / 2


def ridge_gradient(X: object, y: object, lam: float, theta: object) -> Floats:
    """Evaluate the gradient of the ridge objective.

        −Xᵀ(y − Xθ)/n + λθ

    Parameters
    ----------
    X : array (n, d)
        A row for each point.
    y : array (n,)
        The labels.
    lam : float
        The penalty λ, 0 or more.
    theta : array (d,)
        Where to evaluate. A Series is matched to the columns of a DataFrame X.

    Returns
    -------
    array (d,)
        The gradient, which is 0 at `ridge(X, y, lam)`.

    Examples
    --------
    >>> ridge_gradient([[1], [-1]], [1, -1], lam=1, theta=[0.5])
    array([0.])
    """
    inputs, labels = checks.labelled_rows(X, y, copy=False)
    point = checks.coefficients(theta, X, inputs.shape[1])
    return (inputs @ point - labels) @ inputs / len(inputs) + checks.nonnegative(lam, "lam") * point


def ridge_hessian(X: object, lam: float) -> Floats:
    """Evaluate the Hessian of the ridge objective.

        XᵀX/n + λI

    Parameters
    ----------
    X : array (n, d)
        A row for each point.
    lam : float
        The penalty λ, 0 or more.

    Returns
    -------
    array (d, d)
        The Hessian, none of whose eigenvalues is below λ.

    Examples
    --------
    >>> ridge_hessian([[1, 0], [-1, 0]], lam=0.5)
    array([[1.5, 0. ],
           [0. , 0.5]])
    """
    inputs = checks.matrix(X, "X", copy=False)
    return inputs.T @ inputs / len(inputs) + checks.nonnegative(lam, "lam") * np.eye(inputs.shape[1])


def _column_scales(X: Floats) -> Floats:
    """Return a power of two near each column's largest entry. Dividing by it causes no rounding error."""
    _, exponents = np.frexp(abs(X).max(axis=0))
    return np.asarray(np.ldexp(0.5, exponents))


def _solve_normal_equations(X: Floats, y: Floats, shift: float) -> Floats | None:
    """Solve (XᵀX + shift·I)θ = Xᵀy for the θ of least norm, by factorising the smaller of XᵀX and XXᵀ.

    Return None if that matrix's condition number is above _MAX_CONDITION, where digits would be lost.
    """
    is_tall = X.shape[0] >= X.shape[1]
    with np.errstate(over="ignore", invalid="ignore"):
        G = X.T @ X if is_tall else X @ X.T
        G.flat[:: len(G) + 1] += shift
    if (factors := cholesky(G, _MAX_CONDITION)) is None:
        return None
    product = np.matmul if factors.condition < WELL_CONDITIONED else _compensated_product
    unit = _column_scales(y)
    y = y / unit
    # Each branch solves once, and then corrects by the residual, which is measured on X itself.
    if is_tall:
        theta = factors.solve(y @ X)
        theta += factors.solve(product(y - X @ theta, X) - shift * theta)
    else:
        alpha = factors.solve(y)
        theta = product(alpha, X)
        theta += factors.solve(y - X @ theta - shift * alpha) @ X
    return np.asarray(theta * unit)


def _solve_by_qr(X: Floats, y: Floats) -> Floats:
    """Return the least squares θ of least norm, to nearly every digit that X (n, d) and y determine."""
    n, d = X.shape
    scales = _column_scales(X)
    X = X / scales

    # A constant column lets the others be centred, which saves digits. X @ centring is then X − means.
    means, to_ones = np.zeros(d), np.zeros(d)  # X @ to_ones is a column of ones
    candidates = np.flatnonzero((X[0] == X[-1]) & (X[0] != 0))
    constants = candidates[(X[:, candidates] == X[0, candidates]).all(axis=0)]
    if len(constants):
        means = X.mean(axis=0)
        means[constants[0]] = 0
        to_ones[constants[0]] = 1 / X[0, constants[0]]
    both = np.empty((n, d + 1), order="F")
    np.subtract(X, means, out=both[:, :d])
    both[:, d] = y
    reduced = qr_triangle(both)[:d]
    triangle, rotated = reduced[:, :d], reduced[:, d]

    left, singular, right = np.linalg.svd(triangle + np.outer(triangle @ to_ones, means), full_matrices=False)
    if (rank := numerical_rank(singular, X.shape)) < d:
        # Householder's QR copes with rows of very different sizes if the largest come first.
        order = np.argsort(-scales, kind="stable")
        row_space, factor = np.linalg.qr((right[:rank] * scales).T[order])
        theta = np.zeros(d)
        theta[order] = row_space @ np.linalg.solve(factor.T, rotated @ left[:, :rank] / singular[:rank])
        return theta

    centring = np.eye(d) - np.outer(to_ones, means)
    theta = centring @ np.linalg.solve(triangle, rotated)
    # A large residual r costs as many digits again. One correction, by Xᵀr, wins them back.
    correlations = _compensated_product(y - X @ theta, X) @ centring
    theta += centring @ np.linalg.solve(triangle, np.linalg.solve(triangle.T, correlations))
    return np.asarray(theta / scales)


def _compensated_product(r: Floats, X: Floats) -> Floats:
    """Return rᵀX (d,) for r (n,) and X (n, d), with little loss to cancellation.

    The leading bits of r and X are split off, and they multiply and add exactly.
    """
    scale = _column_scales(r)
    r = r / scale
    # Adding and subtracting an offset rounds a vector to about 25 bits of its length. By Cauchy and
    # Schwarz, every partial sum of the products of two such vectors then fits in 53 bits.
    r_offset = np.ldexp(1.5, np.frexp(np.linalg.norm(r))[1] + 27)
    X_offsets = np.ldexp(1.5, np.frexp(column_lengths(X))[1] + 27)
    r_leading = (r + r_offset) - r_offset
    r_parts = np.array([r_leading, r - r_leading])
    sums = np.zeros((2, X.shape[1]))  # the exact part, and the remainder
    step = max(_BLOCK_CELLS // X.shape[1], 1)
    for start in range(0, len(X), step):
        rows = slice(start, start + step)
        leading = X[rows] + X_offsets
        leading -= X_offsets
        sums += r_parts[:, rows] @ leading
        sums[1] += r[rows] @ (X[rows] - leading)
    return np.asarray(sums.sum(axis=0) * scale)
