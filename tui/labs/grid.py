"""The penalty grid λ = 2^s, which several labs share.

A lab declares the four fields itself, to choose their defaults, their place and when they apply:

    lam: Annotated[float | None, replace(LAM, when=...)] = None
    s_min: Annotated[float, replace(S_MIN, when=...)] = -20
"""

import math
from typing import Protocol

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from tui.charts.model import Axis
from tui.core.params import Group, ParamInfo

MOST_PENALTIES = 1001

PENALTY_GRID = Group("Penalty grid", folded=True)

LAM = ParamInfo(
    "Fix one penalty λ instead of trying a grid of them.",
    low=0,
    high=1e18,
    step="round",
    label="penalty λ",
    unset="grid",
    start=0.01,
)
S_MIN = ParamInfo(
    "The grid's smallest penalty is λ = 2^s for this s.",
    low=-60,
    high=60,
    label="smallest log₂λ",
    group=PENALTY_GRID,
)
S_MAX = ParamInfo(
    "The grid's largest penalty is λ = 2^s for this s.",
    low=-60,
    high=60,
    label="largest log₂λ",
    group=PENALTY_GRID,
)
S_STEP = ParamInfo(
    "The step in s between penalties λ = 2^s.",
    low=0.01,
    high=120,
    step="round",
    label="log₂λ step",
    group=PENALTY_GRID,
)


class Grid(Protocol):
    @property
    def lam(self) -> float | None: ...
    @property
    def s_min(self) -> float: ...
    @property
    def s_max(self) -> float: ...
    @property
    def s_step(self) -> float: ...


def penalties(grid: Grid) -> Floats:
    """Each λ, from large to small so that complexity grows. A validator calls this to refuse a bad grid."""
    if grid.lam is not None:
        return np.array([grid.lam], float)
    if grid.s_min > grid.s_max:
        raise InputError(
            f"s-min ({grid.s_min:g}) is above s-max ({grid.s_max:g}). Lower s-min or raise s-max.",
            "s_min",
            "s_max",
        )
    count = math.floor((grid.s_max - grid.s_min) / grid.s_step + 1e-9) + 1
    if count > MOST_PENALTIES:
        raise InputError(
            f"s-min to s-max in steps of s-step makes {count:,} penalties: the limit is "
            f"{MOST_PENALTIES:,}. Raise s-step or narrow the range.",
            "s_step",
            "s_min",
            "s_max",
        )
    return np.exp2(np.round(grid.s_min + grid.s_step * np.arange(count)[::-1], 9))


def penalty_axis(lams: Floats) -> Axis:
    return Axis("penalty λ (complexity grows →)", log=bool(lams.min() > 0), base=2, reverse=True)


def edge_note(lams: Floats, best: int, subject: str = "The best λ") -> list[str]:
    """A warning if the best penalty is the first or last of the grid."""
    if len(lams) < 2 or 0 < best < len(lams) - 1:
        return []
    end, remedy = ("largest", "raise --s-max") if best == 0 else ("smallest", "lower --s-min")
    return [f"{subject} is the {end} on the grid, so a better one may lie past that edge: {remedy}."]
