"""Declare the penalty grid λ = 2^s, which several labs share.

A lab declares the four fields itself, so that it can choose their defaults, their order and when they apply:

    lam: Annotated[float | None, replace(LAM, when=...)] = None
    s_min: Annotated[float, replace(S_MIN, when=...)] = -20
"""

import math
from typing import Protocol

from engine.arrays import Floats
from engine.errors import Caution, Parameter
from engine.selection.grid import MAX_EXPONENT, MAX_PENALTY, is_still_falling, penalty_grid
from tui.charts.model import Axis
from tui.core.params import Group, ParamInfo

PENALTY_GRID = Group("Penalty grid", folded=True)

LAM = ParamInfo(
    "Fix one penalty λ instead of trying a grid of them.",
    low=0,
    high=MAX_PENALTY,
    step="round",
    label="penalty λ",
    unset="grid",
    start=0.01,
)
S_MIN = ParamInfo(
    "The grid's smallest penalty is λ = 2^s for this s.",
    low=-MAX_EXPONENT,
    high=MAX_EXPONENT,
    label="smallest log₂λ",
    group=PENALTY_GRID,
)
S_MAX = ParamInfo(
    "The grid's largest penalty is λ = 2^s for this s.",
    low=-MAX_EXPONENT,
    high=MAX_EXPONENT,
    label="largest log₂λ",
    group=PENALTY_GRID,
)
S_STEP = ParamInfo(
    "The step in s between penalties λ = 2^s.",
    low=0.01,
    high=2 * MAX_EXPONENT,
    step="round",
    label="log₂λ step",
    group=PENALTY_GRID,
)


class GridParams(Protocol):
    """Describe the parameters of any lab that has the penalty grid."""

    @property
    def lam(self) -> float | None:
        """Return the single penalty to use, or None to try the whole grid."""

    @property
    def s_min(self) -> float:
        """Return log₂ of the smallest penalty."""

    @property
    def s_max(self) -> float:
        """Return log₂ of the largest penalty."""

    @property
    def s_step(self) -> float:
        """Return the step between penalties, in log₂λ."""


def penalties(params: GridParams) -> Floats:
    """Return the penalties from large to small, so that complexity grows. Raise InputError for a bad grid."""
    return penalty_grid(params.s_min, params.s_max, params.s_step, params.lam)


def penalty_axis(lams: Floats) -> Axis:
    """Return the x axis of a chart against the penalties `lams`, with the simplest model on the left."""
    return Axis("penalty λ (complexity grows →)", log=bool(lams.min() > 0), base=2, reverse=True)


def grid_end_notes(lams: Floats, best: int, subject: str = "The best λ", *, errors: Floats) -> list[str]:
    """Return a list of one note if the best penalty is the largest or the smallest, or else [].

    `best` is its index in the descending `lams`, `errors` holds the error at each penalty, and `subject`
    opens the note. If the error `is_still_falling` there, the note is a Caution to raise `s_max` or lower
    `s_min`. Otherwise it says that the error has levelled off.
    """
    if len(lams) < 2 or 0 < best < len(lams) - 1:
        return []
    end, verb, bound = ("largest", "raise", "s_max") if best == 0 else ("smallest", "lower", "s_min")
    fact = f"{subject} is the {end} on the grid"
    if not is_still_falling(errors, best, step=math.log2(lams[0] / lams[1])):
        return [f"{fact}, but the error has levelled off there."]
    return [Caution(f"{fact}, so a better one may lie past that edge: {verb} ", Parameter(bound), ".")]
