"""The lasso, solved exactly by an active-set method.

Once the signs of the non-zero coefficients are known, the optimality conditions are linear equations. So
the work is the same at any λ, where coordinate descent would crawl at a small one.
"""

import numpy as np

from engine import checks
from engine.arrays import Floats
from engine.linalg.active_set import ActiveSet
from engine.monitor import UNMONITORED, Monitor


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
    inputs, labels = checks.labelled_rows(X, y)
    lams = np.array([checks.nonnegative(lam, "lam")])
    theta: Floats = lasso_path(inputs, labels, lams)[0]
    return theta


def lasso_path(X: Floats, y: Floats, lams: Floats, monitor: Monitor = UNMONITORED) -> Floats:
    """The lasso's θ at each of m penalties, for X (n, d) and y (n,): (m, d)."""
    solver = _Solver(X, y)
    path = np.zeros((len(lams), X.shape[1]))
    # Rounding hides a smaller penalty. Passing through this one still leads to the fit of least ‖θ‖₁.
    smallest_visible = 1e-9 * float(abs(y @ X).max())
    for done, index in enumerate(np.argsort(-lams)):
        monitor.progress(done / len(lams))
        penalty = len(X) * float(lams[index])
        if penalty < smallest_visible:
            solver.minimise(smallest_visible)
            smallest_visible = 0
        solver.minimise(penalty)
        path[index] = solver.theta
    return path


class _Solver:
    """θ and its signs, carried from one penalty to the next. Every move lowers the objective."""

    def __init__(self, X: Floats, y: Floats) -> None:
        self.X = X
        self.y = y
        self.active = ActiveSet(X)
        self.theta = np.zeros(X.shape[1])
        self.signs = np.zeros(X.shape[1])
        self.rounding = 1e-14 * np.linalg.norm(X, axis=0) * np.linalg.norm(y)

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

    def _minimise_with_signs(self, penalty: float) -> Floats:
        """Go to the minimum for the present signs, dropping what reaches 0. Return the residual."""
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
        """Let a column's coefficient leave 0, with this sign."""
        while not self.active.add(column):
            # The active columns span this one: trade them for it, which keeps the fit and lowers ‖θ‖₁.
            trade = -sign * self.active.coefficients(self.X[:, column])
            if 1 + trade @ self.signs[self.active.columns] > -1e-10:
                return
            self.theta[column] += sign * self._move_until_zero(trade)
        self.signs[column] = sign

    def _move_until_zero(self, direction: Floats) -> float:
        """Move the active coefficients until one is 0, and drop that one. Return the length of the step."""
        columns = self.active.columns
        shrinking = direction * self.signs[columns] < 0
        steps = np.divide(-self.theta[columns], direction, out=np.full(len(columns), np.inf), where=shrinking)
        first = int(steps.argmin())
        self.theta[columns] += steps[first] * direction
        self.theta[columns[first]] = 0
        self.signs[columns[first]] = 0
        self.active.drop(first)
        return float(steps[first])
