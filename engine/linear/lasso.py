"""The lasso, solved exactly by an active-set method.

Once the signs of the non-zero coefficients are known, the optimality conditions are linear equations. So
the work is the same at any λ, where coordinate descent would crawl at a small one.

A large problem starts with `_BatchSolver`, which changes many signs in a step. If that meets nearly dependent
columns or stops lowering the objective, `_Solver` takes over from the same θ, one sign in a step.
"""

import math

import numpy as np

from engine import checks
from engine.arrays import Floats, Ints
from engine.linalg.cholesky import WELL_CONDITIONED, Cholesky, cholesky
from engine.linalg.qr import orthogonal_part
from engine.linalg.rounding import column_lengths, negligible_lengths
from engine.monitor import UNMONITORED, Monitor

_MIN_BATCH_ROWS = 64  # with fewer, changing one sign in a step is about as quick, and needs no scipy
_MAX_CONDITION = 1e7  # of the active columns' Gram matrix, for `_BatchSolver`
_MAX_GRAM_COLUMNS = 500  # past this, most of XᵀX is likely to go unused
_MAX_ACTIVE_PER_ROW = 0.9  # active columns for each row, if X is wide
_MIN_BATCH = 32  # columns that may enter together; a larger model may double


def lasso(X: object, y: object, lam: float) -> Floats:
    """Solve the lasso exactly, without an intercept.

        θ minimises ‖y − Xθ‖²/2n + λ‖θ‖₁

    At λ = 0 the result is the least squares fit of least ‖θ‖₁. A column of ones is penalised like any other.
    scikit-learn's `alpha` is `lam`.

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
        The coefficients θ; one solution, if there are several.

    Examples
    --------
    >>> lasso([[1, 0], [0, 1]], [3, 0.5], lam=0.5)  # each label moves nλ towards 0, and stops there
    array([2., 0.])
    """
    inputs, labels = checks.labelled_rows(X, y, copy=False)
    lams = np.array([checks.nonnegative(lam, "lam")])
    theta: Floats = lasso_path(inputs, labels, lams)[0]
    return theta


def lasso_path(X: Floats, y: Floats, lams: Floats, monitor: Monitor = UNMONITORED) -> Floats:
    """Return the θ (m, d) that minimises ‖y − Xθ‖²/2n + λ‖θ‖₁ at each of m `lams`, in any order."""
    solver = _BatchSolver(X, y) if len(X) >= _MIN_BATCH_ROWS else _Solver(X, y, np.zeros(X.shape[1]))
    path = np.zeros((len(lams), X.shape[1]))
    largest = float(abs(y @ X).max())  # the least penalty that leaves no coefficient
    # Rounding hides a smaller penalty. Passing through this one still leads to the fit of least ‖θ‖₁.
    smallest_visible = 1e-9 * largest
    order = np.argsort(-lams)
    with np.errstate(over="ignore"):
        penalties = len(X) * lams[order]
    done = int(np.count_nonzero(penalties >= largest))  # θ is 0 at these
    while done < len(lams):
        monitor.progress(done / len(lams))
        steps = [float(penalties[done])]
        if steps[0] < smallest_visible:
            steps.insert(0, smallest_visible)
            smallest_visible = 0
        for penalty in steps:
            if isinstance(solver, _BatchSolver) and not solver.minimise(penalty):
                solver = _Solver(X, y, solver.theta)
            if isinstance(solver, _Solver):
                solver.minimise(penalty)
        path[order[done]] = solver.theta
        done += 1
        # Once every column is in, none can enter. So each further θ is right if it has the same signs.
        if done < len(lams) and solver.theta.all():
            thetas = solver.fits_of_all_columns(penalties[done:])
            count = int(np.logical_and.accumulate((thetas * np.sign(solver.theta) > 0).all(axis=1)).sum())
            path[order[done : done + count]] = thetas[:count]
            done += count
    return path


def _correlation_rounding(lengths: Floats, y: Floats) -> Floats:
    """Return the rounding error in the product of a residual with columns of these `lengths`."""
    return np.asarray(1e-14 * lengths * np.linalg.norm(y))


class _BatchSolver:
    """Solve the lasso at a falling sequence of penalties, adding many columns in a step.

    Each solve starts from the last `theta`, and uses Cholesky's factorisation of the active columns' Gram
    matrix.
    """

    def __init__(self, X: Floats, y: Floats) -> None:
        n, d = X.shape
        self.X = X
        self.y = y
        self.theta = np.zeros(d)
        self.products = y @ X
        # The Gram matrix of all columns if they are few, or else of those that were last needed.
        self.in_gram = np.full(d, d <= min(n, _MAX_GRAM_COLUMNS))
        self.gram = X.T @ X if self.in_gram.all() else np.zeros((0, 0))
        lengths = np.sqrt(self.gram.diagonal()) if self.in_gram.all() else column_lengths(X)
        self.rounding = _correlation_rounding(lengths, y)
        self.factored: tuple[bytes, Cholesky | None] = (b"", None)  # the last columns, and their factors

    def minimise(self, penalty: float) -> bool:
        """Move θ towards a minimum of ‖y − Xθ‖²/2 + penalty·‖θ‖₁. Return whether it got there."""
        if (theta := self._fit_signs(np.sign(self.theta), penalty)) is None:
            return False
        while True:
            self.theta = theta
            if len(self.gram) == len(theta):
                correlations = self.products - self.gram @ theta
            else:
                correlations = (self.y - self.X @ theta) @ self.X
            violations = np.where(theta == 0, abs(correlations) - penalty - self.rounding, 0)
            if violations.max() <= 0:
                return True
            size = np.count_nonzero(theta)
            # As the model nears n columns, most that enter push another out, which `_Solver` does best.
            room = (
                max(int(_MAX_ACTIVE_PER_ROW * len(self.X)) - size, 0)
                if len(theta) > len(self.X)
                else len(theta)
            )
            batch = min(np.count_nonzero(violations > 0), max(size, _MIN_BATCH), room)
            entering = np.argsort(-violations, kind="stable")[:batch]
            while len(entering):
                signs = np.sign(self.theta)
                signs[entering] = np.sign(correlations[entering])
                theta = self._fit_signs(signs, penalty)
                if theta is not None and self._objective_fall(theta, penalty) > self._objective_fall(
                    self.theta, penalty
                ):
                    break
                entering = entering[: len(entering) // 4]
            if theta is None or not len(entering):
                return False

    def fits_of_all_columns(self, penalties: Floats) -> Floats:
        """Return the minimiser (m, d) at each of m `penalties` nλ, assuming θ's present signs, none 0.

        The caller must check the signs. Return no rows if XᵀX's condition number is above WELL_CONDITIONED.
        """
        factors = self._factors(np.arange(len(self.theta)))
        if factors is None or factors.condition > WELL_CONDITIONED:
            return np.empty((0, len(self.theta)))
        return factors.solve(self.products) - penalties[:, None] * factors.solve(np.sign(self.theta))

    def _objective_fall(self, theta: Floats, penalty: float) -> float:
        """Return twice the fall in the objective from 0 to `theta`, the minimiser for its own signs."""
        return float(theta @ self.products - penalty * abs(theta).sum())

    def _fit_signs(self, signs: Floats, penalty: float) -> Floats | None:
        """Return the minimiser θ (d,) with these `signs`, dropping any column that gets the other sign.

        Return None if the condition number of those columns' Gram matrix is above _MAX_CONDITION.
        """
        theta = np.zeros(len(signs))
        columns = np.flatnonzero(signs)
        while len(columns):
            if (factors := self._factors(columns)) is None:
                return None
            pull = penalty * signs[columns]
            minimum = factors.solve(self.products[columns] - pull)
            if factors.condition > WELL_CONDITIONED and (minimum * signs[columns] > 0).all():
                theta[columns] = minimum
                minimum += factors.solve(((self.y - self.X @ theta) @ self.X)[columns] - pull)
            agrees = minimum * signs[columns] > 0
            theta[columns] = np.where(agrees, minimum, 0)
            if agrees.all():
                break
            columns = columns[agrees]
        return theta

    def _factors(self, columns: Ints) -> Cholesky | None:
        """Return the Cholesky factors of these columns' Gram matrix, or None past _MAX_CONDITION.

        The last result is cached.
        """
        if columns.tobytes() != self.factored[0]:
            if not self.in_gram[columns].all():
                chosen = self.X.take(columns, axis=1)
                self.gram = chosen.T @ chosen
                self.in_gram[:] = False
                self.in_gram[columns] = True
            positions = self.in_gram.cumsum()[columns] - 1
            G = self.gram.take(positions, axis=0).take(positions, axis=1)
            self.factored = columns.tobytes(), cholesky(G, _MAX_CONDITION)
        return self.factored[1]


class _Solver:
    """Solve the lasso at a falling sequence of penalties, adding or dropping one column in a step.

    Each solve starts from the last `theta`, and the first from `start`. Every step lowers the objective.
    """

    def __init__(self, X: Floats, y: Floats, start: Floats) -> None:
        self.X = X
        self.y = y
        self.active = _ActiveSet(X)
        self.theta = np.zeros(X.shape[1])
        for column in np.flatnonzero(start).tolist():
            if self.active.add(column):
                self.theta[column] = start[column]
        self.signs = np.sign(self.theta)
        self.rounding = _correlation_rounding(column_lengths(X), y)

    def minimise(self, penalty: float) -> None:
        """Move θ to a minimum of ‖y − Xθ‖²/2 + penalty·‖θ‖₁."""
        signs_seen = set()
        while True:
            correlations = self._minimise_with_signs(penalty) @ self.X
            violations = np.where(self.signs == 0, abs(correlations) - penalty - self.rounding, 0)
            column = int(violations.argmax())
            # Only rounding can lead back to the same signs, and then nothing is left to gain.
            if violations[column] <= 0 or self.signs.tobytes() in signs_seen:
                return
            signs_seen.add(self.signs.tobytes())
            self._activate(column, float(np.sign(correlations[column])))

    def fits_of_all_columns(self, penalties: Floats) -> Floats:
        """Return the minimiser (m, d) at each of m `penalties` nλ, assuming θ's present signs, none 0."""
        active = self.active
        inverse = active.inverse[np.argsort(active.columns)]
        return np.asarray((self.y @ active.basis - penalties[:, None] * (self.signs @ inverse)) @ inverse.T)

    def _minimise_with_signs(self, penalty: float) -> Floats:
        """Move θ to the minimiser for its signs, dropping each column that reaches 0. Return the residual."""
        active = self.active
        while True:
            columns = np.array(active.columns, np.intp)
            signs = self.signs[columns]
            fitted = self.y @ active.basis - penalty * (signs @ active.inverse)
            minimum = active.inverse @ fitted
            if (minimum * signs >= 0).all():
                self.theta[columns] = minimum
                return self.y - active.basis @ fitted
            self._move_until_zero(minimum - self.theta[columns])

    def _activate(self, column: int, sign: float) -> None:
        """Add a column to the active set, so that its coefficient can leave 0 with this sign."""
        while not self.active.add(column):
            # The active columns span this one: trade them for it, which keeps the fit and lowers ‖θ‖₁.
            trade = -sign * self.active.coefficients(self.X[:, column])
            if 1 + trade @ self.signs[self.active.columns] > -1e-10:
                return
            self.theta[column] += sign * self._move_until_zero(trade)
        self.signs[column] = sign

    def _move_until_zero(self, direction: Floats) -> float:
        """Move the active coefficients along `direction` until one is 0, drop it, and return the step."""
        columns = self.active.columns
        shrinking = direction * self.signs[columns] < 0
        steps = np.divide(-self.theta[columns], direction, out=np.full(len(columns), np.inf), where=shrinking)
        first = int(steps.argmin())
        self.theta[columns] += steps[first] * direction
        self.theta[columns[first]] = 0
        self.signs[columns[first]] = 0
        self.active.drop(first)
        return float(steps[first])


class _ActiveSet:
    """Track a QR factorisation of independent columns of X (n, d), as columns are added and dropped.

    X[:, columns] @ inverse = basis, which is orthonormal. Adding or dropping one of k columns takes about nk
    operations, where factorising again would take nk².
    """

    def __init__(self, X: Floats) -> None:
        self.X = X
        self.negligible = negligible_lengths(X)
        self.columns: list[int] = []
        self.basis: Floats = np.zeros((len(X), 0))
        self.inverse: Floats = np.zeros((0, 0))

    def coefficients(self, y: Floats) -> Floats:
        """Return the least squares coefficients (k,) of y (n,) on the active columns, in their order."""
        return self.inverse @ (y @ self.basis)

    def add(self, column: int) -> bool:
        """Add the column with this index, unless the active columns span it. Return whether it was added."""
        coordinates, rest = orthogonal_part(self.basis, self.X[:, column])
        length = math.sqrt(rest @ rest)
        size = len(self.columns)
        if length <= self.negligible[column] or size == len(self.X):
            return False
        inverse = np.zeros((size + 1, size + 1))
        inverse[:size, :size] = self.inverse
        inverse[:size, size] = self.inverse @ coordinates / -length
        inverse[size, size] = 1 / length
        self.inverse = inverse
        self.basis = np.concatenate([self.basis, rest[:, None] / length], axis=1)
        self.columns.append(column)
        return True

    def drop(self, position: int) -> None:
        """Remove `columns[position]` from the active set."""
        # After this Householder reflection, only the last basis vector needs that column.
        reflector = self.inverse[position] / np.linalg.norm(self.inverse[position])
        reflector[-1] += math.copysign(1, reflector[-1])
        scaled = reflector[:-1] / abs(reflector[-1])
        inverse = np.delete(self.inverse, position, axis=0)
        self.inverse = inverse[:, :-1] - np.outer(inverse @ reflector, scaled)
        self.basis = self.basis[:, :-1] - np.outer(self.basis @ reflector, scaled)
        del self.columns[position]
