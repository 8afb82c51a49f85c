"""Build the grid of penalties λ = 2^s, and find the least error along a grid."""

import math

import numpy as np
from numpy.typing import ArrayLike

from engine import checks
from engine.arrays import Floats
from engine.errors import InputError, Message, Parameter

MAX_PENALTIES = 1001
MAX_EXPONENT = 60
MAX_PENALTY = 1e18
# These are the default ends of log₂λ on real data.
DEFAULT_S_MIN = -30
DEFAULT_S_MAX = 10
# This many halvings below the λ that zeroes every coefficient, the lasso is least squares.
LASSO_OCTAVES = 16


def penalty_grid(s_min: float, s_max: float, s_step: float, lam: float | None = None) -> Floats:
    """Return λ = 2^s for s = s_min, s_min + s_step, … up to s_max; or only `lam`, if it is given.

    The largest comes first, so that complexity grows along the grid.

    >>> penalty_grid(-2, 2.5, 2)
    array([4.  , 1.  , 0.25])
    """
    if lam is not None:
        return np.array([checks.between(lam, "lam", 0, MAX_PENALTY)])
    s_min = checks.between(s_min, "s_min", -MAX_EXPONENT, MAX_EXPONENT)
    s_max = checks.between(s_max, "s_max", -MAX_EXPONENT, MAX_EXPONENT)
    s_step = checks.between(s_step, "s_step", 1e-6, 2 * MAX_EXPONENT)
    low, high, step = Parameter("s_min"), Parameter("s_max"), Parameter("s_step")
    if s_min > s_max:
        cause = Message(low, f" ({s_min:g}) is above ", high, f" ({s_max:g}).")
        raise InputError(Message(cause, " Lower ", low, " or raise ", high, "."), "s_min", "s_max")
    count = math.floor((s_max - s_min) / s_step + 1e-9) + 1
    if count > MAX_PENALTIES:
        cause = Message(low, " to ", high, " in steps of ", step, f" makes {count:,} penalties")
        remedy = Message("Raise ", step, " or narrow the range.")
        message = Message(cause, f": the limit is {MAX_PENALTIES:,}. ", remedy)
        raise InputError(message, "s_step", "s_min", "s_max")
    exponents = s_min + s_step * np.arange(count)
    return np.exp2(np.round(exponents[::-1], 9))


def data_penalty_grid(
    s_min: float | None, s_max: float | None, s_step: float, lam: float | None = None
) -> Floats:
    """Return the `penalty_grid`, with DEFAULT_S_MIN or DEFAULT_S_MAX for an `s_min` or `s_max` of None."""
    low = DEFAULT_S_MIN if s_min is None else s_min
    return penalty_grid(low, DEFAULT_S_MAX if s_max is None else s_max, s_step, lam)


def missing_lasso_penalties(lams: Floats, X: Floats, Y: Floats, *, below: bool, above: bool) -> Floats:
    """Return the powers of two outside the grid `lams` at which the lasso on centred X and Y still changes.

    They run from the λ that zeroes every coefficient down by LASSO_OCTAVES halvings. `below` and `above` say
    which sides of `lams` to include. The lasso's λ has the target's units, so no fixed grid suits every
    table.
    """
    with np.errstate(divide="ignore"):
        tops = np.ceil(np.log2(abs(X.T @ Y).max(axis=0) / len(X)))
    useful = np.exp2(np.unique(tops[np.isfinite(tops), None] - np.arange(LASSO_OCTAVES + 1)))[::-1]
    return np.asarray(useful[(above & (useful > lams.max())) | (below & (useful < lams.min()))])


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

    They would if the last step lowers them by over 0.1% times `step`, or by more than the step before it did.
    `step` is the grid's spacing, in doublings of λ or γ.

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
