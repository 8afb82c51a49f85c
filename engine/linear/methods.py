"""Least squares and its regularised alternatives behind one interface. METHODS lists them all.

A "path" is a method's fits at each of its complexities. Its length depends only on d and the penalties, so
that folds and trials line up: past the rank of X, more columns or components repeat the last fit. No method
adds an intercept.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Any, TypeGuard

import numpy as np

from engine.arrays import Floats
from engine.linalg.qr import NestedQR, nested_qr, reduced_rows
from engine.linalg.svd import ThinSVD, thin_svd
from engine.linear.lasso import lasso_path
from engine.linear.stepwise import backward_paths, forward_paths
from engine.linear.subset import best_subset_paths
from engine.monitor import UNMONITORED, Monitor

Factors = ThinSVD | NestedQR
Search = Callable[[Floats, Floats, Floats, Monitor], Floats]

_STACK_CELLS = 30_000  # sets × d² in one search: few enough to stay in the processor's cache
# The numbers of gradient steps that are tried: two to each doubling, 1, 2, 3, 4, 6, 8, 12, … 65,536.
DESCENT_STEPS = np.union1d(2 ** np.arange(17), 3 * 2 ** np.arange(15)).astype(np.float64)


@dataclass(frozen=True)
class CoefficientPath:
    """Hold a method's fits at each of m complexities and, for a linear smoother, its H = U diag(g) Uᵀ."""

    complexity: Floats  # (m,): each λ as given, each number of steps, or 1..d
    coefficients: Floats  # (m, d, targets)
    df: Floats  # (m, targets): tr H for a linear smoother, or else the number of non-zero coefficients
    basis: Floats | None = None  # U, (n, r), orthonormal
    gains: Floats | None = None  # g, (m, r)


@dataclass(frozen=True)
class Method(ABC):
    """Describe a way to fit the coefficients θ at a range of complexities."""

    name: str  # as in `--method NAME`
    title: str
    unit: str  # what the complexity counts, or "λ"

    @property
    def penalised(self) -> bool:
        """Return whether the complexity is a penalty λ, and not a count."""
        return self.unit == "λ"

    @property
    def iterative(self) -> bool:
        """Return whether the complexity is a number of steps."""
        return self.unit == "step"

    @property
    def shrinks(self) -> bool:
        """Return whether the method pulls θ̂ towards 0 and rules out no θ, as the penalties and descent do.

        Such a method's complexities lie on a log scale.
        """
        return self.penalised or self.iterative

    def complexity(self, d: int, lams: Floats) -> Floats:
        """Return the complexities of the method's path on d columns: `lams`, the DESCENT_STEPS, or 1..d."""
        if self.iterative:
            return DESCENT_STEPS
        return lams if self.penalised else np.arange(1.0, d + 1)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle and copy the method by its name, since code tells the methods apart by identity."""
        return _named_method, (self.name,)

    @abstractmethod
    def path(
        self, X: Floats, Y: Floats, lams: Floats, seed: int = 0, monitor: Monitor = UNMONITORED
    ) -> CoefficientPath:
        """Fit each column of Y (n, targets) to X (n, d), at every complexity.

        Only ridge (‖y − Xθ‖²/2n + λ‖θ‖²/2) and the lasso (‖y − Xθ‖²/2n + λ‖θ‖₁) read the penalties `lams`,
        and only the sketch reads `seed`.
        """

    def coefficients_of_each(
        self, problems: Sequence[tuple[Floats, Floats]], lams: Floats, seed: int, monitor: Monitor
    ) -> list[Floats]:
        """Return the `path`'s coefficients (m, d, targets) for each pair (X, Y), such as a table's folds.

        The problems must have the same numbers of columns and targets.
        """
        return [
            self.path(X, Y, lams, seed, monitor.part(index, len(problems))).coefficients
            for index, (X, Y) in enumerate(problems)
        ]


@dataclass(frozen=True)
class LinearSmoother(Method):
    """Describe a method that is linear in y, so that its risk and leave-one-out error have closed forms."""

    factorise: Callable[[Floats, int], Factors]  # from X and a seed; reused for all labels and penalties
    gains: Callable[[Any, Floats], Floats]  # (m, r), from those factors and the penalties
    # If fit k is least squares on the first k of some columns: those columns, from X and the seed.
    regressors: Callable[[Floats, int], Floats] | None = None

    def solve(self, factors: Factors, Y: Floats, lams: Floats) -> CoefficientPath:
        """Fit each column of Y (n, targets) at every complexity, given the `factors` from `factorise`."""
        gains = self.gains(factors, lams)
        return CoefficientPath(
            complexity=self.complexity(len(factors.directions), lams),
            coefficients=factors.coefficients(Y, gains),
            df=np.repeat(gains.sum(axis=1, keepdims=True), Y.shape[1], axis=1),
            basis=factors.basis,
            gains=gains,
        )

    def path(
        self, X: Floats, Y: Floats, lams: Floats, seed: int = 0, monitor: Monitor = UNMONITORED
    ) -> CoefficientPath:
        """Factorise X, and solve for all of Y at once."""
        return self.solve(self.factorise(X, seed), Y, lams)


@dataclass(frozen=True)
class Selector(Method):
    """Describe a method whose fit is not linear in y, because it uses y to choose its columns."""

    # From a stack X (sets, n, d), y (sets, n), the penalties and a monitor, to θ̂ (sets, complexities, d).
    search: Search

    def path(
        self, X: Floats, Y: Floats, lams: Floats, seed: int = 0, monitor: Monitor = UNMONITORED
    ) -> CoefficientPath:
        """Search for each column of Y separately."""
        (coefficients,) = self.coefficients_of_each([(X, Y)], lams, seed, monitor)
        df = np.count_nonzero(coefficients, axis=1).astype(float)
        return CoefficientPath(self.complexity(X.shape[1], lams), coefficients, df)

    def coefficients_of_each(
        self, problems: Sequence[tuple[Floats, Floats]], lams: Floats, seed: int, monitor: Monitor
    ) -> list[Floats]:
        """Search all the problems' targets in stacks, which saves the overhead of many small searches."""
        reduced = [_at_most_square(X, Y) for X, Y in problems]
        singles = [(X, y) for X, Y in reduced for y in Y.T]
        stack_size = max(_STACK_CELLS // problems[0][0].shape[1] ** 2, 1)
        paths: list[Floats] = []
        for _, same_shape in groupby(singles, key=lambda single: single[0].shape):
            while stack := list(islice(same_shape, stack_size)):
                Xs, ys = (np.array(arrays) for arrays in zip(*stack, strict=True))
                start, end = len(paths) / len(singles), (len(paths) + len(stack)) / len(singles)
                paths.extend(self.search(Xs, ys, lams, monitor.subtask(start=start, end=end)))
        return [each.transpose(1, 2, 0) for each in np.split(np.array(paths), len(problems))]


def _at_most_square(X: Floats, Y: Floats) -> tuple[Floats, Floats]:
    """Return X (n, d) and Y reduced to at most d rows, scaled so that every λ gives the same θ̂."""
    n, d = X.shape
    if n <= d:
        return X, Y
    R, rotated, _ = reduced_rows(X, Y)
    return R * np.sqrt(d / n), rotated * np.sqrt(d / n)


def acts_along_svd(method: Method) -> TypeGuard[LinearSmoother]:
    """Return whether the method shrinks least squares along X's singular directions: ridge, PCR, descent."""
    return isinstance(method, LinearSmoother) and method.factorise is _svd


def sketch_matrix(d: int, seed: int) -> Floats:
    """Return the d Gaussian directions of a sketch as columns (d, d), independent of simulated data."""
    return np.random.default_rng([seed, 1]).standard_normal((d, d))


def _named_method(name: str) -> Method:
    return METHODS[name]


def _svd(X: Floats, seed: int) -> ThinSVD:
    return thin_svd(X)


def _qr(X: Floats, seed: int) -> NestedQR:
    return nested_qr(X)


def _sketched_qr(X: Floats, seed: int) -> NestedQR:
    sketch = sketch_matrix(X.shape[1], seed)
    factors = nested_qr(X @ sketch)
    return replace(factors, directions=sketch @ factors.directions)


def _sketched_columns(X: Floats, seed: int) -> Floats:
    return X @ sketch_matrix(X.shape[1], seed)


def _component_gains(svd: ThinSVD, lams: Floats) -> Floats:
    """Return PCR's shrinkage factors (d, r): row k − 1 is 1 for the first k directions, and then 0."""
    return np.tri(*svd.directions.shape[-2:])


def _descent_gains(svd: ThinSVD, lams: Floats) -> Floats:
    return svd.descent_gains(DESCENT_STEPS)


def _column_gains(factors: NestedQR, lams: Floats) -> Floats:
    """Return factors (d, r) for the basis vectors: row k − 1 is 1 for those that span the first k columns."""
    return (np.arange(factors.basis.shape[1]) < factors.ranks[:, None]).astype(float)


def _lasso_paths(X: Floats, y: Floats, lams: Floats, monitor: Monitor) -> Floats:
    return np.array(
        [lasso_path(X[index], y[index], lams, monitor.part(index, len(X))) for index in range(len(X))]
    )


def _without_penalty(search: Callable[[Floats, Floats, Monitor], Floats]) -> Search:
    return lambda X, y, lams, monitor: search(X, y, monitor)


OLS = LinearSmoother("ols", "least squares", unit="column", factorise=_qr, gains=_column_gains)
RIDGE = LinearSmoother("ridge", "ridge", unit="λ", factorise=_svd, gains=ThinSVD.ridge_gains)
PCR = LinearSmoother("pcr", "principal components", unit="component", factorise=_svd, gains=_component_gains)
SKETCH = LinearSmoother(
    "sketch",
    "Gaussian sketch",
    unit="projection",
    factorise=_sketched_qr,
    gains=_column_gains,
    regressors=_sketched_columns,
)
FORWARD = Selector("forward", "forward stepwise", unit="column", search=_without_penalty(forward_paths))
BACKWARD = Selector("backward", "backward stepwise", unit="column", search=_without_penalty(backward_paths))
SUBSET = Selector("subset", "best subset", unit="column", search=_without_penalty(best_subset_paths))
LASSO = Selector("lasso", "lasso", unit="λ", search=_lasso_paths)
DESCENT = LinearSmoother("descent", "gradient descent", unit="step", factorise=_svd, gains=_descent_gains)

METHODS: dict[str, Method] = {
    method.name: method for method in (OLS, RIDGE, PCR, SKETCH, FORWARD, BACKWARD, SUBSET, LASSO, DESCENT)
}
