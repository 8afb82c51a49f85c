"""Least squares and its remedies behind one interface. A new estimator is a function and a line in METHODS.

No method adds an intercept. The length of a path depends on d and the penalties alone, so that folds and
trials line up: past the rank of X, more columns or components repeat the last fit.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, TypeGuard

import numpy as np

from engine.arrays import Floats, Progress, unwatched
from engine.factors import Nested, Spectral, nested, sketched, spectral
from engine.lasso import lasso
from engine.stepwise import backward, forward
from engine.subset import best_subset

Factors = Spectral | Nested


@dataclass(frozen=True)
class Path:
    """A method's fits at each of m complexities. A linear smoother has H = U diag(g) Uᵀ."""

    complexity: Floats  # (m,): each λ as given, or 1..d
    coefficients: Floats  # (m, d, targets)
    df: Floats  # (m, targets): tr H for a linear smoother, or else the number of non-zero coefficients
    basis: Floats | None = None  # U, (n, r), orthonormal
    gains: Floats | None = None  # g, (m, r)


@dataclass(frozen=True)
class Method(ABC):
    title: str
    unit: str  # what the complexity counts, or "λ"
    smoother: ClassVar[bool]  # whether the fit is linear in y

    @property
    def penalised(self) -> bool:
        return self.unit == "λ"

    def complexity(self, d: int, lams: Floats) -> Floats:
        return lams if self.penalised else np.arange(1.0, d + 1)

    @abstractmethod
    def path(self, X: Floats, Y: Floats, lams: Floats, seed: int = 0, progress: Progress = unwatched) -> Path:
        """Fit each column of Y, (n, targets), at every complexity. Only a penalised method reads `lams`."""


@dataclass(frozen=True)
class Smoother(Method):
    """A method that is linear in y. Keep `factorise(X, seed)` to solve for other labels or penalties."""

    factorise: Callable[[Floats, int], Factors]
    gains: Callable[[Any, Floats], Floats]  # of what `factorise` gave, and the penalties
    smoother = True

    def solve(self, factors: Factors, Y: Floats, lams: Floats) -> Path:
        gains = self.gains(factors, lams)
        df = np.repeat(gains.sum(axis=1, keepdims=True), Y.shape[1], axis=1)
        complexity = self.complexity(len(factors.directions), lams)
        return Path(complexity, factors.coefficients(Y, gains), df, factors.basis, gains)

    def path(self, X: Floats, Y: Floats, lams: Floats, seed: int = 0, progress: Progress = unwatched) -> Path:
        return self.solve(self.factorise(X, seed), Y, lams)


@dataclass(frozen=True)
class Selector(Method):
    """A method that looks at y to choose its columns."""

    search: Callable[[Floats, Floats, Floats, Progress], Floats]  # (X, y, lams, progress) to (m, d)
    smoother = False

    def path(self, X: Floats, Y: Floats, lams: Floats, seed: int = 0, progress: Progress = unwatched) -> Path:
        (n, d), targets = X.shape, Y.shape[1]
        if n > d:
            # d rotated rows pose the same problem; the scale keeps the meaning of λ.
            rotated = np.linalg.qr(np.hstack([X, Y]), mode="r")[:d] * np.sqrt(d / n)
            X, Y = rotated[:, :d].copy(), rotated[:, d:]

        def fit(target: int) -> Floats:
            return self.search(X, Y[:, target].copy(), lams, lambda done: progress((target + done) / targets))

        coefficients = np.stack([fit(target) for target in range(targets)], axis=2)
        df = np.count_nonzero(coefficients, axis=1).astype(float)
        return Path(self.complexity(d, lams), coefficients, df)


def _components(X: Floats, seed: int) -> Spectral:
    return spectral(X)


def along_directions(method: Method) -> TypeGuard[Smoother]:
    """Whether the method only rescales least squares along each singular direction of X."""
    return isinstance(method, Smoother) and method.factorise is _components


def ridge_gains(factors: Spectral, lams: Floats) -> Floats:
    """s²/(s² + nλ), without the squares, which could overflow."""
    with np.errstate(over="ignore"):
        return factors.singular / (factors.singular + lams[:, None] * (len(factors.basis) / factors.singular))


def _component_gains(factors: Spectral, lams: Floats) -> Floats:
    return np.tri(*factors.directions.shape)


def _column_gains(factors: Nested, lams: Floats) -> Floats:
    return (np.arange(factors.basis.shape[1]) < factors.ranks[:, None]).astype(float)


RIDGE = Smoother("ridge", "λ", _components, ridge_gains)
METHODS: dict[str, Method] = {
    "ols": Smoother("least squares", "column", lambda X, _: nested(X), _column_gains),
    "ridge": RIDGE,
    "pcr": Smoother("principal components", "component", _components, _component_gains),
    "sketch": Smoother("Gaussian sketch", "projection", sketched, _column_gains),
    "forward": Selector("forward stepwise", "column", lambda X, y, _, progress: forward(X, y, progress)),
    "backward": Selector("backward stepwise", "column", lambda X, y, _, progress: backward(X, y, progress)),
    "subset": Selector("best subset", "column", lambda X, y, _, progress: best_subset(X, y, progress)),
    "lasso": Selector("lasso", "λ", lasso),
}
