"""Cross-validating principal component regression, which must find its components again in each fold.

Components that were found with a row are shaped by it, so the shortcut for linear smoothers does not apply.
"""

import numpy as np

from engine.arrays import Floats
from engine.linalg.svd import thin_svd
from engine.selection.splits import TrainTestSplit

# Leave-one-out takes a factorisation for each row. Past either of these, five folds take its place.
MAX_REFITTED_ROWS = 1_000
MAX_REFIT_WORK = 1e9


def refit_work(n: int, d: int) -> float:
    """The order of the operations that factorise n rows of d features once for each row."""
    return float(n * n * d * min(n, d))


def can_refit_each_row(n: int, d: int) -> bool:
    """Whether n training rows of d features are few enough for leave-one-out."""
    return n <= MAX_REFITTED_ROWS and refit_work(n, d) <= MAX_REFIT_WORK


def component_squares(fold: TrainTestSplit) -> Floats:
    """The sum of squared misses on the fold's test rows, with 1 to d components: (d, targets)."""
    svd = thin_svd(fold.X)
    scores = fold.X_test @ svd.directions / svd.singular
    misses = -fold.Y_test
    squares = np.empty((fold.X.shape[1], misses.shape[1]))
    # The components are orthogonal, so each adds its own term to the prediction.
    for component, weights in enumerate(svd.basis.T @ fold.Y):
        misses += np.outer(scores[:, component], weights)
        squares[component] = np.sum(misses**2, axis=0)
    squares[len(svd.singular) :] = np.sum(misses**2, axis=0)
    return squares
