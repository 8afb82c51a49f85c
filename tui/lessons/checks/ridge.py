"""Define the task `ridge`: compute θ from X, y and λ."""

from typing import Any

import numpy as np

import engine
from engine.arrays import Floats
from tui.lessons.checks.penalised_system import (
    CENTRED_LABELS,
    FIXED_PENALTY,
    Notation,
    Stage,
    random_rows,
    solve,
    wrong_solutions,
)
from tui.lessons.checks.task import Case, Check, Function, Mistake, Task, wrong_solution

_TEMPLATE = '''\
"""Ridge regression. Check this file with: eigenlab check ridge FILE.py"""

import numpy as np


def ridge(X, y, lam):
    """Return the theta that minimises |y - X theta|^2 / (2 n) + lam |theta|^2 / 2.

    X is an array of shape (n, d), y has shape (n,), and lam > 0. theta has shape (d,).
    d may be larger than n. There is no intercept: do not centre or scale X or y.
    """
    raise NotImplementedError


if __name__ == "__main__":
    # Your own experiments go here. The check does not run them.
    print(ridge(np.array([[1.0], [2.0]]), np.array([1.0, -1.0]), 0.5))
'''


def _case(X: Any, y: Any, lam: float) -> Case:
    return {"X": np.array(X, float), "y": np.array(y, float), "lam": lam}


_THREE_ROWS = [[1, 2], [2, 1], [3, 5]]
_CHECKS = [
    Check(
        "labels with mean 0",
        [
            _case([[1], [2]], [1, -1], 0.5),
            _case(_THREE_ROWS, [1, -3, 2], 0.5),
            _case([[1, 3], [4, 1], [2, 2]], [1, -3, 2], 0.5),
            _case(*random_rows(30, 4), 0.1),
        ],
    ),
    Check(
        "labels with another mean",
        [_case([[1], [2]], [1, 3], 0.5), _case(*random_rows(12, 3, label_mean=20), 0.1)],
        aimed_at="centred-labels",
    ),
    Check(
        "small and large λ",
        [
            _case(_THREE_ROWS, [1, -3, 2], 0.01),
            _case(_THREE_ROWS, [1, -3, 2], 10.0),
            _case(*random_rows(30, 4), 0.001),
        ],
    ),
    Check(
        "as many columns as rows, more, or a repeated one",
        [
            _case([[1, 2], [4, 3]], [1, -1], 0.25),
            _case([[1, 2, 4], [3, 1, 2]], [1, -1], 0.25),
            _case([[1, 1], [2, 2], [4, 4]], [1, -3, 2], 0.25),
            _case(*random_rows(8, 20), 0.1),
        ],
    ),
]


def _normal_equations(X: Floats, y: Floats) -> tuple[Floats, Floats]:
    return X.T @ X, X.T @ y


def _centred(X: Floats) -> Floats:
    return np.asarray(X - X.mean(axis=0))


def _dual_weights(X: Floats, y: Floats, lam: float) -> Floats | None:
    return solve(X @ X.T + len(X) * lam * np.eye(len(X)), y)


_INTERCEPT = Mistake(
    "centred-labels",
    "You fit an intercept, which is to centre y and the columns of X. This model has none: use both as "
    "they are given. In scikit-learn, pass fit_intercept=False.",
)
_COLUMN_OF_ONES = Mistake(
    "centred-labels", "You add a column of ones to X. This model has no intercept: use X as it is given."
)
_STANDARDISED = Mistake(
    "scaled-features", "You standardise the columns of X, which changes the penalty. Use X as it is given."
)
_SYSTEMS = [
    Stage(None, _normal_equations),
    Stage(CENTRED_LABELS, lambda X, y: _normal_equations(X, _centred(y))),
    Stage(_INTERCEPT, lambda X, y: _normal_equations(_centred(X), y)),
    Stage(_COLUMN_OF_ONES, lambda X, y: _normal_equations(np.c_[np.ones(len(X)), X], y)),
    Stage(_COLUMN_OF_ONES, lambda X, y: _normal_equations(np.c_[X, np.ones(len(X))], y)),
    Stage(_STANDARDISED, lambda X, y: _normal_equations(_centred(X) / X.std(axis=0), y)),
]
_WRONG_SOLUTIONS = [
    *wrong_solutions(Notation(gram="XᵀX", unknown="θ", right_side="Xᵀy"), _SYSTEMS),
    wrong_solution(
        "fitted-values",
        "You return the fitted values Xθ. Return θ itself.",
        lambda X, y, lam: X @ engine.ridge(X, y, lam),
    ),
    wrong_solution(
        "dual-weights", "You return α = (XXᵀ + nλI)⁻¹y, a weight for each row. θ is Xᵀα.", _dual_weights
    ),
]

TASK = Task(
    "ridge",
    _TEMPLATE,
    [
        Function(
            "ridge",
            returns="θ, with one number for each column of X and no intercept",
            reference=engine.ridge,
            checks=_CHECKS,
            wrong_solutions=_WRONG_SOLUTIONS,
            if_ignored={"lam": FIXED_PENALTY},
        )
    ],
)
