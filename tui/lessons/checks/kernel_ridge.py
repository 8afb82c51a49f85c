"""Define the task `kernel-ridge`: compute the weights α, and the prediction at one point."""

from functools import lru_cache
from typing import Any

import numpy as np

from engine.arrays import Floats
from engine.kernel.ridge import KernelRidge
from tui.lessons.checks.penalised_system import (
    CENTRED_LABELS,
    FIXED_PENALTY,
    Notation,
    Stage,
    random_rows,
    wrong_solutions,
)
from tui.lessons.checks.task import Case, Check, Function, KernelFormula, Mistake, Task, wrong_solution

_TEMPLATE = '''\
"""Kernel ridge regression. Check this file with: eigenlab check kernel-ridge FILE.py

The model is f(x) = sum over i of alpha[i] * kernel(X[i], x). It minimises

    sum over i of (y[i] - f(X[i]))^2 / (2 n)  +  lam * alpha' K alpha / 2

where K[i, j] = kernel(X[i], X[j]). There is no intercept: do not centre or scale X or y.
`kernel` takes two points, each of shape (d,), and returns a number. It may be any kernel.
"""

import numpy as np


def weights(X, y, kernel, lam):
    """Return alpha, of shape (n,). X is an array of shape (n, d), y has shape (n,), and lam > 0."""
    raise NotImplementedError


def predict(X, alpha, kernel, x):
    """Return f(x), a number. X holds the training points, and x is one point, of shape (d,)."""
    raise NotImplementedError


if __name__ == "__main__":
    # Your own experiments go here. The check does not run them.
    X = np.array([[1.0], [2.0]])
    alpha = weights(X, np.array([1.0, -1.0]), np.dot, 0.5)
    print(alpha, predict(X, alpha, np.dot, np.array([3.0])))
'''

_LINEAR = KernelFormula("lambda x, z: x @ z")
_QUADRATIC = KernelFormula("lambda x, z: (1 + x @ z) ** 2")
_GAUSSIAN = KernelFormula("lambda x, z: np.exp(-np.sum((x - z) ** 2) / 2)")
# None of these is among eigenlab's own kernels. All are positive definite.
_UNSEEN = [
    KernelFormula("lambda x, z: 3 / (1 + np.sum((x - z) ** 2))"),
    KernelFormula("lambda x, z: np.prod(1 + x * z / 4) + np.exp(-np.sum(np.sin(x - z) ** 2))"),
]
_THREE_POINTS = [[1, 2], [2, 1], [2, 3]]
_OTHER_POINTS = [[1, 1], [3, 2], [1, 2]]


def _fit(X: Any, y: Any, kernel: KernelFormula, lam: float) -> Case:
    return {"X": np.array(X, float), "y": np.array(y, float), "kernel": kernel, "lam": lam}


def _prediction(X: Any, alpha: Any, kernel: KernelFormula, x: Any) -> Case:
    return {
        "X": np.array(X, float),
        "alpha": np.array(alpha, float),
        "kernel": kernel,
        "x": np.array(x, float),
    }


_WEIGHTS_CHECKS = [
    Check(
        "labels with mean 0",
        [
            _fit([[1], [2]], [1, -1], _QUADRATIC, 0.5),
            _fit(_THREE_POINTS, [1, -3, 2], _GAUSSIAN, 0.5),
            _fit(_OTHER_POINTS, [1, -3, 2], _GAUSSIAN, 0.5),
            _fit(*random_rows(20, 4), _GAUSSIAN, 0.1),
        ],
    ),
    Check(
        "labels with another mean",
        [
            _fit([[1], [2]], [1, 3], _QUADRATIC, 0.5),
            _fit(*random_rows(8, 3, label_mean=20), _GAUSSIAN, 0.1),
        ],
        aimed_at="centred-labels",
    ),
    Check(
        "small and large λ",
        [_fit(_THREE_POINTS, [1, -3, 2], _GAUSSIAN, lam) for lam in (0.001, 10.0)],
    ),
    Check(
        "kernels that it has not seen",
        [
            *(_fit(_THREE_POINTS, [1, -3, 2], kernel, 0.5) for kernel in _UNSEEN),
            *(_fit(*random_rows(5, 7), kernel, 0.1) for kernel in _UNSEEN),
        ],
    ),
    Check(
        "a singular K",
        [
            _fit([[1], [2]], [1, -1], _LINEAR, 0.25),
            _fit([[1, 2], [1, 2], [2, 1]], [1, -3, 2], _GAUSSIAN, 0.25),
            _fit(*random_rows(12, 2), _LINEAR, 0.01),
        ],
    ),
]
# α is given, never taken from the student's `weights`, so that each function is judged alone.
_PREDICT_CHECKS = [
    Check(
        "new points and training points",
        [
            _prediction([[1], [2]], [2, -1], _QUADRATIC, [3]),
            _prediction(_THREE_POINTS, [2, -1, 4], _GAUSSIAN, [2, 1]),
            _prediction(_OTHER_POINTS, [2, -1, 4], _GAUSSIAN, [2, 1]),
            _prediction(*random_rows(20, 4, label_mean=2), _LINEAR, [1, -2, 0.5, 3]),
        ],
    ),
    Check(
        "kernels that it has not seen",
        [
            *(_prediction(_THREE_POINTS, [2, -1, 4], kernel, [2, 1]) for kernel in _UNSEEN),
            *(_prediction(*random_rows(4, 4, label_mean=2), kernel, [1, 0, -1, 2]) for kernel in _UNSEEN),
        ],
    ),
]


def _weights(X: Floats, y: Floats, kernel: KernelFormula, lam: float) -> Floats:
    return KernelRidge(kernel.function, lam).fit(X, y).alpha


def _terms(X: Floats, alpha: Floats, kernel: KernelFormula, x: Floats) -> Floats:
    """Return the term α_i k(x_i, x) for each row i of X."""
    return np.asarray(alpha * [kernel.function(row, x) for row in X])


def _gram(X: Floats, kernel: KernelFormula) -> Floats:
    return _cached_gram(tuple(map(tuple, X.tolist())), kernel)


@lru_cache(maxsize=64)  # a few hundred wrong solutions ask for the same K
def _cached_gram(rows: tuple[tuple[float, ...], ...], kernel: KernelFormula) -> Floats:
    points = np.array(rows)
    return np.array([[kernel.function(x, z) for z in points] for x in points])


def _with_diagonal(K: Floats, diagonal: Any) -> Floats:
    changed = K.copy()
    np.fill_diagonal(changed, diagonal)
    return changed


def _with_doubled_diagonal(K: Floats) -> Floats:
    return _with_diagonal(K, 2 * K.diagonal())


_FIXED_KERNEL = Mistake(
    "fixed-kernel",
    "Your result is the same whichever kernel is passed. Call the argument `kernel`, not one of your own.",
)
_TRIANGLE = Mistake("wrong-gram", "You fill only one triangle of K. K[j, i] is K[i, j], not 0.")
_DIAGONAL = Mistake("wrong-gram", "The diagonal of your K is wrong. K[i, i] is kernel(X[i], X[i]).")
_WHOLE_NUMBERS = Mistake(
    "wrong-gram", "Your K is cut to whole numbers. Make it an array of floats, such as np.zeros((n, n))."
)
_ONE_ROW = Mistake(
    "wrong-gram",
    "Every row of your K is its last. [[0] * n] * n holds one list n times: use np.zeros((n, n)).",
)
_SYSTEMS = [
    Stage(None, lambda X, y, kernel: (_gram(X, kernel), y)),
    Stage(CENTRED_LABELS, lambda X, y, kernel: (_gram(X, kernel), y - y.mean())),
    Stage(_TRIANGLE, lambda X, y, kernel: (np.triu(_gram(X, kernel)), y)),
    Stage(_TRIANGLE, lambda X, y, kernel: (np.tril(_gram(X, kernel)), y)),
    Stage(_DIAGONAL, lambda X, y, kernel: (_with_diagonal(_gram(X, kernel), 0), y)),
    Stage(_DIAGONAL, lambda X, y, kernel: (_with_diagonal(_gram(X, kernel), 1), y)),
    Stage(_DIAGONAL, lambda X, y, kernel: (_with_doubled_diagonal(_gram(X, kernel)), y)),
    Stage(_WHOLE_NUMBERS, lambda X, y, kernel: (np.trunc(_gram(X, kernel)), y)),
    Stage(_ONE_ROW, lambda X, y, kernel: (np.tile(_gram(X, kernel)[-1], (len(X), 1)), y)),
]
_WRONG_WEIGHTS = [
    *wrong_solutions(Notation(gram="K", unknown="α", right_side="y"), _SYSTEMS),
    wrong_solution(
        "fitted-values",
        "You return the fitted values Kα. Return α itself.",
        lambda X, y, kernel, lam: _gram(X, kernel) @ _weights(X, y, kernel, lam),
    ),
]
_WRONG_PREDICTIONS = [
    wrong_solution("no-sum", "You return the n terms α_i k(x_i, x). f(x) is their sum.", _terms),
    wrong_solution(
        "factor-n",
        "You return the mean of the terms α_i k(x_i, x). f(x) is their sum: α holds the factor 1/n already.",
        lambda **case: _terms(**case).mean(),
    ),
    wrong_solution(
        "missing-terms",
        "You return only the first term of Σ α_i k(x_i, x). Is `return` inside the loop?",
        lambda **case: _terms(**case)[0],
    ),
    wrong_solution(
        "missing-terms",
        "You return only the last term of Σ α_i k(x_i, x). Does the loop have = in place of +=?",
        lambda **case: _terms(**case)[-1],
    ),
    wrong_solution(
        "missing-terms",
        "Your sum leaves out the first training point. The rows of X are numbered from 0.",
        lambda **case: _terms(**case)[1:].sum(),
    ),
    wrong_solution(
        "missing-terms",
        "Your sum leaves out the last training point. range(n) already stops at n − 1.",
        lambda **case: _terms(**case)[:-1].sum(),
    ),
    wrong_solution(
        "no-weights",
        "You sum k(x_i, x) without the weights. f(x) is Σ α_i k(x_i, x).",
        lambda alpha, **case: _terms(alpha=np.ones_like(alpha), **case).sum(),
    ),
    wrong_solution(
        "wrong-point",
        "You sum α_i k(x_i, x_i), so x is never used. Does a loop variable hide the argument x?",
        lambda X, alpha, kernel, x: alpha @ _gram(X, kernel).diagonal(),
    ),
]

TASK = Task(
    "kernel-ridge",
    _TEMPLATE,
    [
        Function(
            "weights",
            returns="α, with one number for each row of X",
            reference=_weights,
            checks=_WEIGHTS_CHECKS,
            wrong_solutions=_WRONG_WEIGHTS,
            if_ignored={"kernel": _FIXED_KERNEL, "lam": FIXED_PENALTY},
        ),
        Function(
            "predict",
            returns="f(x), a single number",
            reference=lambda **case: _terms(**case).sum(),
            checks=_PREDICT_CHECKS,
            wrong_solutions=_WRONG_PREDICTIONS,
            if_ignored={"kernel": _FIXED_KERNEL},
        ),
    ],
)
