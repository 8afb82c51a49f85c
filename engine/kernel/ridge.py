"""Kernel ridge regression at one penalty, as an estimator with fit and predict."""

import contextlib
import functools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from engine import checks
from engine.arrays import Floats
from engine.errors import InputError
from engine.kernel.kernels import KERNELS, Kernel, PairFunction, expansion
from engine.labels import column_names, columns_like, rows_like
from engine.linalg.eigensystem import gram_eigensystem

_BLOCK_ROWS = 64  # of K, made at a time, so that they stay in the processor's cache


@dataclass(frozen=True)
class _Solution:
    """Hold a fitted model, f(x) = Σ αᵢ k(pointsᵢ, x)."""

    kernel: Kernel
    points: Floats
    alpha: Floats
    names: tuple[str, ...] | None  # of the columns


class _DataError(InputError, TypeError):
    """Raised for a bad X or y, for which scikit-learn expects either a TypeError or a ValueError."""


class KernelRidge:
    """Fit kernel ridge regression at one penalty, as a scikit-learn estimator.

        f(x) = Σ α_i k(x_i, x), where α = (K + nλI)⁻¹y minimises ‖y − f(X)‖²/2n + λ‖f‖²/2

    Nothing is centred or scaled. Where K + nλI is singular to working precision, as it may be at λ = 0,
    α is K⁺y. An indefinite kernel is solved as it is, with a warning.

    The class passes scikit-learn's `check_estimator`, and works in `Pipeline`, `cross_val_score` and
    `GridSearchCV`. As is usual there, the parameters are checked by `fit`.

    Parameters
    ----------
    kernel : str or callable
        "linear", "poly", "gaussian", "laplace" or "matern", or a symmetric function k(x, z) of two points
        of shape (d,).
    lam : float
        The penalty λ, 0 or more. scikit-learn's `alpha` is n·`lam`.
    gamma : float, optional
        The kernel's scale γ; 1/d by default.
    degree : int
        The degree of "poly".

    Attributes
    ----------
    alpha : array (n,)
        The weight α of each training point, after `fit`.
    n_features_in_, feature_names_in_ : int, array (d,)
        The number of columns given to `fit`, and their names if X was a DataFrame.

    Methods
    -------
    fit, predict, score, get_params, set_params

    Examples
    --------
    >>> X = np.linspace(-1, 1, 30).reshape(-1, 1)
    >>> y = np.sin(np.pi * X[:, 0])
    >>> own = KernelRidge(lambda x, z: np.exp(-2 * np.sum((x - z) ** 2)), lam=1e-6).fit(X, y)
    >>> own.predict([[0.5]]).round(2)
    array([1.])
    >>> from sklearn.model_selection import GridSearchCV
    >>> GridSearchCV(KernelRidge("gaussian", lam=1), {"lam": [1, 1e-3, 1e-6]}).fit(X, y).best_params_
    {'lam': 1e-06}
    """

    def __init__(
        self, kernel: str | PairFunction, lam: float, *, gamma: float | None = None, degree: int = 3
    ) -> None:
        # scikit-learn requires that these are kept exactly as given, and checked only by `fit`.
        self.kernel = kernel
        self.lam = lam
        self.gamma = gamma
        self.degree = degree
        self._solution: _Solution | None = None

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Solve for the weights α.

        Parameters
        ----------
        X : array (n, d)
            A row for each training point.
        y : array (n,)
            The labels.

        Returns
        -------
        KernelRidge
            This estimator, fitted.
        """
        self._check_params()
        y = _flattened(rows_like(y, "y", X))
        with _explained_by_scikit_learn(X, y, is_training=True):
            points, labels = checks.labelled_rows(X, y)
        n, d = points.shape
        if callable(self.kernel):
            kernel = Kernel("own", function=self.kernel)
        else:
            gamma = 1 / d if self.gamma is None else float(self.gamma)
            kernel = Kernel(self.kernel, gamma=gamma, degree=int(self.degree))
        alpha = _solve(kernel, points, labels, shift=n * float(self.lam))
        self._solution = _Solution(kernel, points, alpha, column_names(X))
        return self

    @property
    def alpha(self) -> Floats:
        """Return the weight α of each training point: (n,)."""
        return self._fitted().alpha

    @property
    def n_features_in_(self) -> int:
        """Return the number of columns that `fit` was given."""
        return int(self._fitted().points.shape[1])

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """Return the column names of the DataFrame that `fit` was given, or else raise AttributeError."""
        if (names := self._fitted().names) is None:
            raise AttributeError("This KernelRidge was fitted on columns without names.")
        return np.array(names, object)

    def predict(self, X: ArrayLike) -> Floats:
        """Evaluate the fitted function f at new points.

        Parameters
        ----------
        X : array (m, d)
            A row for each point. A DataFrame's columns are matched by name.

        Returns
        -------
        array (m,)
            The predicted labels.
        """
        solution = self._fitted()
        X = columns_like(X, "X", solution.names)
        with _explained_by_scikit_learn(X):
            rows = checks.matrix(X, "X")
        if (given := rows.shape[1]) != (d := self.n_features_in_):
            # scikit-learn's checks look for these words.
            raise InputError(
                f"X has {given} features, but KernelRidge is expecting {d} features as input.", "X"
            )
        return expansion(solution.kernel, rows, solution.points, solution.alpha)

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """Compute the R² of the predictions, as scikit-learn's regressors do.

        Parameters
        ----------
        X : array (m, d)
            A row for each point.
        y : array (m,)
            The true labels.
        sample_weight : array (m,), optional
            The weight of each point; equal by default.

        Returns
        -------
        float
        """
        from sklearn.metrics import r2_score

        predicted = self.predict(X)
        labels = checks.vector(_flattened(rows_like(y, "y", X)), "y", len(predicted))
        return float(r2_score(labels, predicted, sample_weight=rows_like(sample_weight, "sample_weight", X)))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the constructor's arguments by name. `deep` has no effect, as none is an estimator."""
        return {"kernel": self.kernel, "lam": self.lam, "gamma": self.gamma, "degree": self.degree}

    def set_params(self, **params: Any) -> Self:
        """Change some of the constructor's arguments, for the next `fit`, and return the estimator."""
        known = self.get_params()
        for name in params:
            if name not in known:
                raise InputError(f"KernelRidge has no parameter {name!r}. It has: {', '.join(known)}.", name)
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

        # The checks lower `alpha` before they ask for a good score, but our penalty is called `lam`.
        scores = RegressorTags(poor_score=True)
        return Tags(estimator_type="regressor", target_tags=TargetTags(required=True), regressor_tags=scores)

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
        """Return the fitted model, or raise NotFittedError before `fit`."""
        if self._solution is None:
            raise _not_fitted_error()("This KernelRidge is not fitted yet. Call fit(X, y) first.")
        return self._solution


@functools.cache
def _not_fitted_error() -> type[InputError]:
    """Return a subclass of both InputError and scikit-learn's NotFittedError, which is imported lazily."""
    from sklearn.exceptions import NotFittedError

    return type("NotFittedError", (InputError, NotFittedError), {"__module__": __name__})


@contextlib.contextmanager
def _explained_by_scikit_learn(X: object, y: object = None, *, is_training: bool = False) -> Iterator[None]:
    """Append scikit-learn's own diagnosis to an InputError about X or y, since its checks expect those words.

    y is examined only if `is_training`. Valid data never reaches scikit-learn, which takes a second to
    import.
    """
    try:
        yield
    except InputError as error:
        from sklearn.utils import check_array, check_X_y

        try:
            check_X_y(X, y, y_numeric=True) if is_training else check_array(X)
        except (TypeError, ValueError) as diagnosis:
            raise _DataError(f"{error}\nscikit-learn says: {diagnosis}", *error.fields) from None
        raise


def _flattened(y: Any) -> Any:
    """Return a single column y (n, 1) as (n,), with scikit-learn's warning. Any other y is unchanged."""
    if getattr(y, "shape", ())[1:] != (1,):
        return y
    from sklearn.utils import column_or_1d

    return column_or_1d(y, warn=True)


def _solve(kernel: Kernel, X: Floats, y: Floats, shift: float) -> Floats:
    """Return α = (K + nλI)⁻¹y, where `shift` is nλ."""
    if kernel.function is None and (alpha := _solve_by_cholesky(kernel, X, y, shift)) is not None:
        return alpha
    system = gram_eigensystem(kernel.symmetric_gram(X), is_semidefinite=kernel.function is None)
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


def _solve_by_cholesky(kernel: Kernel, X: Floats, y: Floats, shift: float) -> Floats | None:
    """Return α for a built-in kernel, from one triangle of K. That is far quicker than eigenvectors.

    Return None if `shift`, which is nλ, is at most 1e-9·tr K, or if the factorisation fails.
    """
    n, d = X.shape
    if kernel.is_linear and n > 2 * d and 1e-9 * np.vdot(X, X) < shift:
        # Woodbury's identity needs only a d×d system. Its subtraction loses digits, which a second pass
        # on the residual wins back.
        G = X.T @ X + shift * np.eye(d)
        alpha = np.zeros(n)
        for _ in range(2):
            residual = y - shift * alpha - X @ (alpha @ X)
            alpha += (residual - X @ np.linalg.solve(G, residual @ X)) / shift
        return alpha
    K = np.zeros((n, n))
    for start in range(0, n, _BLOCK_ROWS):
        stop = start + _BLOCK_ROWS
        K[start:stop, :stop] = kernel(X[start:stop], X[:stop])
    if not shift > 1e-9 * np.trace(K):
        return None
    K[np.diag_indices(n)] += shift
    if n <= _BLOCK_ROWS:  # one block holds all of K, and so small a fit is not worth importing scipy
        return np.asarray(np.linalg.solve(K, y), float)
    from scipy.linalg import lapack

    # The transpose is in Fortran's order, so LAPACK needs no copy.
    _, alpha, failed = lapack.dposv(K.T, y, overwrite_a=True)
    return None if failed else np.asarray(alpha)
