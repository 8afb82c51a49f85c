"""The lasso, solved exactly by an active-set method.

Once the signs of the non-zero coefficients are known, the optimality conditions are linear equations. So
the work is the same at any λ, where coordinate descent would crawl at a small one.
"""

import numpy as np

from engine.active import ActiveSet
from engine.arrays import Floats, Progress, unwatched


def lasso(X: Floats, y: Floats, lams: Floats, progress: Progress = unwatched) -> Floats:
    """For each λ, a θ that minimises ‖y − Xθ‖²/2n + λ‖θ‖₁: shape (len(lams), d).

    >>> lasso(np.eye(2), np.array([3.0, 0.5]), np.array([0.5]))
    array([[2., 0.]])
    """
    search, path = _Search(X, y), np.zeros((len(lams), X.shape[1]))
    # Rounding hides a smaller penalty. Passing through this one still leads to the fit of least ‖θ‖₁.
    faint = 1e-9 * float(abs(y @ X).max())
    for done, index in enumerate(np.argsort(-lams)):
        progress(done / len(lams))
        penalty = len(X) * float(lams[index])
        if penalty < faint:
            search.settle(faint)
            faint = 0
        search.settle(penalty)
        path[index] = search.theta
    return path


class _Search:
    """θ and its signs, carried from one penalty to the next. Every move lowers the objective."""

    def __init__(self, X: Floats, y: Floats) -> None:
        self.X, self.y = X, y
        self.active = ActiveSet(X)
        self.theta, self.signs = np.zeros(X.shape[1]), np.zeros(X.shape[1])
        self.rounding = 1e-14 * np.linalg.norm(X, axis=0) * np.linalg.norm(y)

    def settle(self, penalty: float) -> None:
        """Minimise ‖y − Xθ‖²/2 + penalty·‖θ‖₁."""
        seen = set()
        while True:
            pull = self._descend(penalty) @ self.X
            excess = np.where(self.signs == 0, abs(pull) - penalty - self.rounding, 0)
            column = int(excess.argmax())
            # Only rounding can lead back to the same signs, and then nothing is left to gain.
            if excess[column] <= 0 or (pattern := self.signs.tobytes()) in seen:
                return
            seen.add(pattern)
            self._admit(column, float(np.sign(pull[column])))

    def _descend(self, penalty: float) -> Floats:
        """Go to the minimum for the present signs, dropping what reaches 0 on the way; give the residual."""
        active = self.active
        while True:
            columns = np.array(active.columns, np.intp)
            signs = self.signs[columns]
            fitted = self.y @ active.basis - penalty * (signs @ active.inverse)
            goal = active.inverse @ fitted
            if (goal * signs >= 0).all():
                self.theta[columns] = goal
                return self.y - active.basis @ fitted
            self._slide(goal - self.theta[columns])

    def _admit(self, column: int, sign: float) -> None:
        while not self.active.add(column):
            # The active columns span this one: trade them for it, which keeps the fit and lowers ‖θ‖₁.
            trade = -sign * self.active.fit(self.X[:, column])
            if 1 + trade @ self.signs[self.active.columns] > -1e-10:
                return
            self.theta[column] += sign * self._slide(trade)
        self.signs[column] = sign

    def _slide(self, direction: Floats) -> float:
        """Move the active coefficients until one is 0, drop that one, and give the length of the move."""
        columns = self.active.columns
        shrinking = direction * self.signs[columns] < 0
        room = np.divide(-self.theta[columns], direction, out=np.full(len(columns), np.inf), where=shrinking)
        first = int(room.argmin())
        self.theta[columns] += room[first] * direction
        self.theta[columns[first]] = self.signs[columns[first]] = 0
        self.active.drop(first)
        return float(room[first])
