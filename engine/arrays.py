"""The array types of the whole project."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

# Long work reports the fraction done between chunks. The callee may raise, which stops the work.
Progress = Callable[[float], None]


def unwatched(fraction: float) -> None:
    """The Progress of work that nobody follows."""
