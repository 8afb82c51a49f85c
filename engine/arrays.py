"""Define the array types of the whole project, and number labels in order of appearance."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]


def renumbered(labels: NDArray[np.generic]) -> Ints:
    """Return a code from 0 for each label, in order of first appearance, so that spelling is irrelevant.

    >>> renumbered(np.array([5, 2, 5, 0])).tolist()
    [0, 1, 0, 2]
    """
    _, first_indices, codes = np.unique(labels, return_index=True, return_inverse=True)
    ranks = np.argsort(np.argsort(first_indices))
    return ranks[codes]
