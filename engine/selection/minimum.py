"""Finding the best of a sequence of errors."""

import numpy as np
from numpy.typing import ArrayLike


def first_minimum(errors: ArrayLike) -> int:
    """The index of the least error. Ties within rounding go to the first, which is the simplest model.

    >>> first_minimum([float("nan"), 2.0, 1.0, 1 - 1e-15])
    2
    """
    values = np.asarray(errors, float)
    known = np.where(np.isnan(values), np.inf, values)
    # Rounding is relative to the least error, unless that is itself the rounding of an exact 0.
    typical = np.median(known[np.isfinite(known)]) if np.isfinite(known).any() else 0.0
    return int(np.argmax(known <= known.min() * (1 + 1e-12) + 1e-24 * min(typical, 1.0)))
