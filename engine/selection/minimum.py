"""Find the least of a sequence of errors, and tell whether the sequence ends too soon."""

import numpy as np
from numpy.typing import ArrayLike


def first_minimum(errors: ArrayLike) -> int:
    """Return the index of the least error, ignoring NaN. Ties within rounding go to the first (simplest).

    >>> first_minimum([float("nan"), 2.0, 1.0, 1 - 1e-15])
    2
    """
    values = np.asarray(errors, float)
    known = np.where(np.isnan(values), np.inf, values)
    # Rounding is relative to the least error, unless that is itself the rounding of an exact 0.
    finite = np.sort(known[np.isfinite(known)])  # on short arrays `np.median` is many times slower
    typical = finite[(len(finite) - 1) // 2] / 2 + finite[len(finite) // 2] / 2 if len(finite) else 0.0
    return int(np.argmax(known <= known.min() * (1 + 1e-12) + 1e-24 * min(typical, 1.0)))


def is_still_falling(errors: ArrayLike, end: int, step: float = 1) -> bool:
    """Return whether the errors, which are least at the first or last index `end`, would fall past that end.

    They would if they fall there by over 0.1% per unit of the grid, or if the fall is accelerating. `step`
    is the grid's spacing, in those units.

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
