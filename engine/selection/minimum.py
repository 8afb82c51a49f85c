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


def is_still_falling(errors: ArrayLike, end: int, step: float = 1) -> bool:
    """Whether errors that are least at index `end`, the first or last, would fall further past it.

    They would if they fall by 0.1% per unit there, or ever faster. `step` is the units between two errors.

    >>> is_still_falling([4, 3, 2], 2), is_still_falling([2.01, 2.0001, 2], 2)
    (True, False)
    """
    values = np.asarray(errors, float)
    inward = values[:3] if end == 0 else values[::-1][:3]
    if len(inward) < 2 or not np.isfinite(inward[0]):
        return False
    if not np.isfinite(inward).all():
        return True
    drops = np.diff(inward)
    is_rounding = inward[0] <= 1e-20 * min(np.nanmax(values), 1) or drops[0] <= 1e-10 * inward[0]
    speeds_up = len(drops) == 2 and drops[0] > drops[1] > 0
    return bool(not is_rounding and (drops[0] > 1e-3 * step * inward[0] or speeds_up))
