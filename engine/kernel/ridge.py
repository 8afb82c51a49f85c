"""Kernel ridge regression at one penalty, as an estimator with fit and predict."""

import warnings
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from engine import checks
from engine.arrays import Floats
from engine.errors import InputError
from engine.kernel.kernels import KERNELS, Kernel, PairFunction
from engine.linalg.eigensystem import gram_eigensystem


@dataclass(frozen=True)
class _Solution:
    kernel: Kernel
    points: Floats
    alpha: Floats


class KernelRidge:
    """f(x) = Σ α_i k(x_i, x) with α = (K + nλI)⁻¹y, which minimises ‖y − f(X)‖²/2n + λ‖f‖²/2.

    `kernel` is "linear", "poly", "gaussian", "laplace" or "matern", with `gamma` (1/d by default) and
    `degree`; or any symmetric function k(x, z) of two points of shape (d,). scikit-learn's `alpha` is
    n·`lam`. Nothing is centred or scaled. Where K + nλI is singular to working precision, as it may be at
    λ = 0, α is K⁺y. An indefinite kernel is solved as it is, with a warning. Bad input raises InputError.

    It follows scikit-learn's conventions, so it works in a Pipeline, cross_val_score and GridSearchCV.

    >>> model = KernelRidge(lambda x, z: x @ z, lam=1 / 3).fit([[-1], [0], [1]], [-1, 0, 1])
    >>> model.alpha.round(3) + 0
    array([-0.333,  0.   ,  0.333])
    >>> model.predict([[3]]).round(3)
    array([2.])
    """

    def __init__(
        self, kernel: str | PairFunction, lam: float, *, gamma: float | None = None, degree: int = 3
    ) -> None:
        # Kept exactly as given, which scikit-learn's `clone` requires.
        self.kernel = kernel
        self.lam = lam
        self.gamma = gamma
        self.degree = degree
        self._solution: _Solution | None = None
        self._check_params()

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Solve for α, given X (n, d) and y (n,)."""
        self._check_params()
        points, labels = checks.labelled_rows(X, y)
        n, d = points.shape
        if callable(self.kernel):
            kernel = Kernel("own", function=self.kernel)
        else:
            gamma = 1 / d if self.gamma is None else float(self.gamma)
            kernel = Kernel(self.kernel, gamma=gamma, degree=int(self.degree))
        self._solution = _Solution(kernel, points, _solve(kernel, points, labels, shift=n * float(self.lam)))
        return self

    @property
    def alpha(self) -> Floats:
        """The weight of each training point, (n,)."""
        return self._fitted().alpha

    def predict(self, X: ArrayLike) -> Floats:
        """f at each row of X (m, d): (m,)."""
        solution = self._fitted()
        rows = checks.new_rows(X, solution.points.shape[1])
        return solution.kernel(rows, solution.points) @ solution.alpha

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R² of the predictions at X (m, d) against y (m,), as scikit-learn's regressors give it."""
        from sklearn.metrics import r2_score

        rows, labels = checks.labelled_rows(X, y)
        return float(r2_score(labels, self.predict(rows), sample_weight=sample_weight))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The constructor's arguments, by name. None is an estimator, so `deep` changes nothing."""
        return {"kernel": self.kernel, "lam": self.lam, "gamma": self.gamma, "degree": self.degree}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments, for the next `fit`. A bad one changes nothing."""
        known = self.get_params()
        for name in params:
            if name not in known:
                raise InputError(f"KernelRidge has no parameter {name!r}. It has: {', '.join(known)}.", name)
        KernelRidge(**(known | params))  # checks the values
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        arguments = ", ".join(f"{name}={value!r}" for name, value in self.get_params().items())
        return f"{type(self).__name__}({arguments})"

    # Inheriting these two from scikit-learn's base classes would import it, which takes seconds.
    def __sklearn_is_fitted__(self) -> bool:
        return self._solution is not None

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import RegressorTags, Tags, TargetTags

        return Tags(
            estimator_type="regressor", target_tags=TargetTags(required=True), regressor_tags=RegressorTags()
        )

    def _check_params(self) -> None:
        if not (callable(self.kernel) or (isinstance(self.kernel, str) and self.kernel in KERNELS)):
            raise InputError(
                f"kernel must be a function of two points or one of {', '.join(KERNELS)}, "
                f"not {self.kernel!r}.",
                "kernel",
            )
        checks.nonnegative(self.lam, "lam")
        if self.gamma is not None:
            checks.nonnegative(self.gamma, "gamma")
        checks.whole(self.degree, "degree", 1)

    def _fitted(self) -> _Solution:
        if self._solution is None:
            raise InputError("This KernelRidge is not fitted yet. Call fit(X, y) first.")
        return self._solution


def _solve(kernel: Kernel, X: Floats, y: Floats, shift: float) -> Floats:
    """α = (K + nλI)⁻¹y, where `shift` is nλ."""
    K = kernel.symmetric_gram(X)
    if kernel.function is None and shift > 1e-9 * np.trace(K):
        # Positive definite and well conditioned: elimination is ten times quicker than eigenvectors.
        K[np.diag_indices_from(K)] += shift
        return np.asarray(np.linalg.solve(K, y), float)
    system = gram_eigensystem(K)
    if (negative := system.negative_eigenvalue) is not None:
        warnings.warn(
            f"The kernel is indefinite on these points: K has the eigenvalue {negative:.3g}. "
            "α solves (K + nλI)α = y, but need not minimise anything.",
            stacklevel=3,
        )
    inverses = system.pseudo_inverses(np.array([shift]))
    if np.isnan(inverses).any():
        raise InputError(
            f"K has the eigenvalue −nλ = {-shift:.6g}, so K + nλI is singular. Change lam.", "lam"
        )
    return system.apply(inverses, y[:, None]).ravel()
