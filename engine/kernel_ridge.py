"""Kernel ridge regression at one penalty, as an estimator with fit and predict."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from engine import checks
from engine.arrays import Floats
from engine.eigensystem import of_gram, require_symmetric
from engine.errors import InputError
from engine.kernels import KERNELS, Kernel, PairFunction


class KernelRidge:
    """f(x) = Σ α_i k(x_i, x) with α = (K + nλI)⁻¹y, which minimises ‖y − f(X)‖²/2n + λ‖f‖²/2.

    `kernel` is "linear", "poly", "gaussian", "laplace" or "matern", with `gamma` (1/d by default) and
    `degree`; or any symmetric function k(x, z) of two points of shape (d,). scikit-learn's `alpha` is
    n·`lam`. Nothing is centred or scaled. Where K + nλI is singular to working precision, as it may be at
    λ = 0, α is K⁺y. An indefinite kernel is solved as it is, with a warning. Bad input raises InputError.

    >>> model = KernelRidge(lambda x, z: x @ z, lam=1 / 3).fit([[-1], [0], [1]], [-1, 0, 1])
    >>> model.alpha.round(3) + 0
    array([-0.333,  0.   ,  0.333])
    >>> model.predict([[3]]).round(3)
    array([2.])
    """

    def __init__(
        self, kernel: str | PairFunction, lam: float, *, gamma: float | None = None, degree: int = 3
    ) -> None:
        if not (callable(kernel) or (isinstance(kernel, str) and kernel in KERNELS)):
            raise InputError(
                f"kernel must be a function of two points or one of {', '.join(KERNELS)}, not {kernel!r}.",
                "kernel",
            )
        self._kernel = kernel
        self._lam = checks.nonnegative(lam, "lam")
        self._gamma = None if gamma is None else checks.nonnegative(gamma, "gamma")
        self._degree = checks.whole(degree, "degree", 1)
        self._fitted: tuple[Kernel, Floats, Floats] | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Solve for α, given X (n, d) and y (n,)."""
        points = checks.matrix(X, "X")
        n, d = points.shape
        labels = checks.vector(y, "y", n)
        if isinstance(self._kernel, str):
            kernel = Kernel(self._kernel, 1 / d if self._gamma is None else self._gamma, self._degree)
        else:
            kernel = Kernel("", function=self._kernel)
        self._fitted = kernel, points, _solve(kernel, points, labels, n * self._lam)
        return self

    @property
    def alpha(self) -> Floats:
        """The weight of each training point, (n,)."""
        return self._state()[2]

    def predict(self, X: ArrayLike) -> Floats:
        """f at each row of X (m, d): (m,)."""
        kernel, points, alpha = self._state()
        new = checks.matrix(X, "X")
        if new.shape[1] != points.shape[1]:
            raise InputError(
                f"X has {new.shape[1]} columns, but the model was fitted on {points.shape[1]}.", "X"
            )
        return kernel(new, points) @ alpha

    def _state(self) -> tuple[Kernel, Floats, Floats]:
        if self._fitted is None:
            raise InputError("This KernelRidge is not fitted yet. Call fit(X, y) first.")
        return self._fitted


def _solve(kernel: Kernel, X: Floats, y: Floats, shift: float) -> Floats:
    K = kernel(X, X)
    if kernel.function is not None:
        require_symmetric(K)
    elif shift > 1e-9 * np.trace(K):
        # Positive definite and well conditioned: elimination is ten times quicker than eigenvectors.
        K[np.diag_indices_from(K)] += shift
        return np.asarray(np.linalg.solve(K, y), float)
    system, shifts = of_gram(K), np.array([shift])
    if system.negative is not None:
        warnings.warn(
            f"The kernel is indefinite on these points: K has the eigenvalue {system.negative:.3g}. "
            "α solves (K + nλI)α = y, but need not minimise anything.",
            stacklevel=3,
        )
    ((_, part),) = system.by_shift(shifts)
    inverses = part.inverses(shifts)
    if np.isnan(inverses).any():
        raise InputError(
            f"K has the eigenvalue −nλ = {-shift:.6g}, so K + nλI is singular. Change lam.", "lam"
        )
    return part.combine(inverses, y[:, None]).ravel()
