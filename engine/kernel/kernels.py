"""The built-in kernels, and the Gram matrix of any function of two points.

A built-in kernel takes X (..., n, d), Z (..., m, d), γ and a degree, and returns (..., n, m). Its docstring
is the formula that students are shown.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError, Message, Parameter
from engine.monitor import UNMONITORED, Monitor

PairFunction = Callable[[Floats, Floats], float]

MAX_DEGREE = 100
CACHE_BLOCK = 32_768  # numbers that stay in the processor's cache
SAFE_TO_EXPAND = 1e3  # up to this γ‖x‖², expanding ‖x − z‖² costs an exponent less than 1e-12
GRAM_CELLS = 250_000  # in one block of a Gram matrix, which then stays in the processor's cache
# From this many features and differences, scipy's `cdist` gains enough to pay for its import.
_CDIST_COLUMNS = 20
_CDIST_WORK = 3_000_000


def _linear(X: Floats, Z: Floats, gamma: float, degree: int) -> Floats:
    """x·z"""
    return X @ Z.mT


def _poly(X: Floats, Z: Floats, gamma: float, degree: int) -> Floats:
    """(1 + γ x·z)^degree"""
    base = (gamma * X) @ Z.mT
    base += 1
    # Several times faster than `**`, which calls pow on each entry.
    K = base.copy()
    for _ in range(degree - 1):
        K *= base
    return K


def _gaussian(X: Floats, Z: Floats, gamma: float, degree: int) -> Floats:
    """exp(−γ‖x − z‖₂²)"""
    return _bounded_exp(_squared_distances(X, Z, -gamma))


def _laplace(X: Floats, Z: Floats, gamma: float, degree: int) -> Floats:
    """exp(−γ‖x − z‖₁)"""
    if X.ndim == Z.ndim == 2 and X.shape[1] >= _CDIST_COLUMNS and X.size * len(Z) >= _CDIST_WORK:
        from scipy.spatial.distance import cdist

        return _bounded_exp(cdist(X, Z, "cityblock") * -gamma)
    return _bounded_exp(_summed_differences(X, Z, np.abs, -gamma))


def _matern(X: Floats, Z: Floats, gamma: float, degree: int) -> Floats:
    """(1 + r) exp(−r), r = √(3γ)‖x − z‖₂"""
    r = _squared_distances(X, Z, 3 * gamma)
    np.sqrt(np.maximum(r, 0, out=r), out=r)
    K = _bounded_exp(-r)
    r += 1
    K *= r
    return K


KERNELS: dict[str, Callable[[Floats, Floats, float, int], Floats]] = {
    "linear": _linear,
    "poly": _poly,
    "gaussian": _gaussian,
    "laplace": _laplace,
    "matern": _matern,
}


def has_gamma(name: str) -> bool:
    """Return whether `name` is a built-in kernel that depends on γ."""
    return name in KERNELS and name != "linear"


@dataclass(frozen=True)
class Kernel:
    """Hold a built-in kernel's name and settings, or a user's `function` of two points under any name."""

    name: str
    gamma: float = 1.0
    degree: int = 3
    function: PairFunction | None = None

    @property
    def is_linear(self) -> bool:
        """Return whether this is the built-in kernel x·z, for which no Gram matrix is needed."""
        return self.function is None and self.name == "linear"

    def __call__(self, X: Floats, Z: Floats, monitor: Monitor = UNMONITORED) -> Floats:
        """Return k(x, z) for each row x of X (n, d) and z of Z (m, d): (n, m)."""
        if self.function is None:
            return gram(self.name, X, Z, self.gamma, self.degree)
        return _pairwise(self.function, X, Z, monitor)

    def symmetric_gram(self, X: Floats, monitor: Monitor = UNMONITORED) -> Floats:
        """Return the Gram matrix K (n, n) of the rows of X, or raise InputError if it is not symmetric.

        An eigensolver reads only one triangle, so it would silently solve for a different kernel.
        """
        K = self(X, X, monitor)
        if self.function is None:
            return K
        gaps = abs(K - K.T)
        if gaps.max() > 1e-6 * abs(K).max():
            i, j = np.unravel_index(gaps.argmax(), K.shape)
            raise InputError(
                f"The kernel is not symmetric: k(x, z) = {K[i, j]:.7g} but k(z, x) = {K[j, i]:.7g} for two "
                "training rows. Use (k(x, z) + k(z, x))/2.",
                "kernel",
            )
        return K


def gram(name: str, X: Floats, Z: Floats, gamma: float, degree: int = 3) -> Floats:
    """Evaluate the built-in kernel `name` between each row of X (..., n, d) and each row of Z (..., m, d).

    The result is (..., n, m), and leading axes broadcast. Raise InputError if an entry overflows.

    >>> gram("poly", np.array([[1.0], [2.0]]), np.array([[3.0]]), gamma=1, degree=2)
    array([[16.],
           [49.]])
    """
    if name not in KERNELS:
        raise InputError(f"There is no kernel {name!r}. Choose from: {', '.join(KERNELS)}.", "kernel")
    with np.errstate(over="ignore", invalid="ignore"):
        K = KERNELS[name](np.asarray(X, float), np.asarray(Z, float), gamma, degree)
        finite = np.isfinite(K.sum())
    if not finite:
        remedy = Message("Lower ", Parameter("gamma"), " or ", Parameter("degree"), ", or scale the data.")
        raise InputError(Message(f"The {name} kernel overflows on these points. ", remedy), "gamma", "degree")
    return K


def expansion(kernel: Kernel, X: Floats, points: Floats, alpha: Floats) -> Floats:
    """Evaluate f(x) = Σ αᵢ k(x, pointsᵢ) at each row x of X, without storing the whole Gram matrix.

    `alpha` has a row for each point. The result has a row for each x, and any further axes of `alpha`.
    """
    rows_at_once = math.ceil(GRAM_CELLS / len(points))
    blocks = np.array_split(X, len(X) // rows_at_once + 1)
    return np.concatenate([np.tensordot(kernel(block, points), alpha, axes=1) for block in blocks])


def _pairwise(function: PairFunction, X: Floats, Z: Floats, monitor: Monitor) -> Floats:
    """Return function(x, z) for each row x of X (n, d) and z of Z (m, d): (n, m).

    Raise InputError if the user's function raises an exception, or returns anything but one finite number.
    """
    name = getattr(function, "__name__", "function")
    # Read-only rows: a kernel that wrote to its arguments would change every later entry.
    X = np.broadcast_to(X, X.shape)
    others = list(np.broadcast_to(Z, Z.shape))
    K = np.empty((len(X), len(Z)))
    for i, x in enumerate(X):
        monitor.progress(i / len(X))
        try:
            with np.errstate(all="ignore"):
                values = [function(x, z) for z in others]
        except (Exception, SystemExit) as error:
            raise InputError(
                f"The kernel {name} raised {type(error).__name__}: {error}. It is called as "
                f"{name}(x, z), with two read-only arrays of shape ({X.shape[1]},).",
                "kernel",
            ) from error
        K[i] = _checked_row(values, name)
    return K


def _checked_row(values: list[float], name: str) -> Floats:
    """Convert the `values` that the user's kernel `name` returned to floats, or raise InputError."""
    if all(isinstance(value, float) for value in values):  # the usual case, checked at once
        row = np.array(values)
        if np.isfinite(row).all():
            return row
    for value in values:
        if fault := _describe_bad_value(value):
            raise InputError(
                f"The kernel {name} returned {fault}. It must return one finite number for two points.",
                "kernel",
            )
    return np.array([np.asarray(value).item() for value in values], float)


def _describe_bad_value(value: object) -> str | None:
    """Return a description of `value` for an error message, or None if it is one finite number."""
    if value is None:
        return "None"
    if not isinstance(value, int | float | np.generic | np.ndarray):
        return f"a {type(value).__name__}"
    array = np.asarray(value)
    if array.size != 1:
        return f"an array of shape {array.shape}"
    if array.dtype.kind not in "biuf" or not np.isfinite(array).all():
        return repr(array.item())
    return None


def _bounded_exp(exponent: Floats) -> Floats:
    """Return exp(exponent) in place, clipped to [1e-100, 1], since subnormals slow LAPACK a hundredfold."""
    return np.exp(exponent.clip(-230.0, 0.0, out=exponent), out=exponent)


def _squared_distances(X: Floats, Z: Floats, factor: float) -> Floats:
    """Return factor·‖x − z‖₂² for each row x of X and z of Z, by a matrix product where that loses no digits.

    Rounding error can give a distance of 0 either sign.
    """
    if X.shape[-1] > 2:
        centre = Z.mean(axis=-2, keepdims=True)
        X_moved, Z_moved = X - centre, Z - centre
        x_squares = factor * np.vecdot(X_moved, X_moved)[..., None]
        z_squares = factor * np.vecdot(Z_moved, Z_moved)[..., None]
        if min(abs(x_squares).max(initial=0), abs(z_squares).max(initial=0)) <= SAFE_TO_EXPAND:
            # Two more columns make the product add ‖x‖² and ‖z‖², which saves two passes over the result.
            left = np.concatenate([-2 * factor * X_moved, x_squares, np.ones_like(x_squares)], axis=-1)
            right = np.concatenate([Z_moved, np.ones_like(z_squares), z_squares], axis=-1)
            return np.asarray(left @ right.mT)
    return _summed_differences(X, Z, np.square, factor)


def _summed_differences(X: Floats, Z: Floats, size: np.ufunc, factor: float) -> Floats:
    """Return factor·Σ_j size(x_j − z_j) for each row x of X and z of Z. `size` is np.abs or np.square."""
    leading = np.broadcast_shapes(X.shape[:-2], Z.shape[:-2])
    total = np.zeros((*leading, X.shape[-2], Z.shape[-2]))
    columns = np.ascontiguousarray(Z.mT)
    step = max(1, CACHE_BLOCK * X.shape[-2] // max(total.size, 1))
    for start in range(0, X.shape[-2], step):
        rows = X[..., start : start + step, :]
        block = total[..., start : start + step, :]
        gap = np.empty(block.shape)
        for j in range(X.shape[-1]):
            np.subtract(rows[..., :, j, None], columns[..., None, j, :], out=gap)
            block += size(gap, out=gap)
    total *= factor
    return total
