"""Declare the linear lab's parameters."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

import pydantic

from engine.arrays import Floats
from engine.linear.methods import METHODS
from engine.risk.linear.api import MAX_CORRELATION, MAX_DECAY
from engine.selection.grid import penalty_grid
from tui.core.params import DATA, SIMULATION, ParamInfo, Params, Seed
from tui.labs.grid import LAM, S_MAX, S_MIN, S_STEP

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[tuple(METHODS)]


def _is_penalised(params: "LinearParams") -> bool:
    return METHODS[params.method].penalised


class LinearParams(Params):
    """Hold the keywords of `engine.linear_risk`, with the label, help and bounds of each."""

    method: Annotated[
        MethodName, ParamInfo("Least squares on the first p columns (ols), or a remedy.", label="method")
    ] = "ols"
    design: Annotated[
        Literal["fixed", "random"],
        ParamInfo(
            "Draw only the noise again (fixed), or the inputs too (random).", label="design", group=DATA
        ),
    ] = "fixed"
    n: Annotated[
        int,
        ParamInfo(
            "How many rows each training set has.",
            low=1,
            high=100_000,
            step="round",
            label="rows n",
            group=DATA,
        ),
    ] = 50
    d: Annotated[
        int,
        ParamInfo(
            "How many columns X has: the dimension of θ.",
            low=1,
            high=2000,
            step="round",
            label="columns d",
            group=DATA,
        ),
    ] = 20
    sigma: Annotated[
        float,
        ParamInfo(
            "The standard deviation of the noise in each label.",
            low=0,
            high=1000,
            step=0.1,
            label="noise σ",
            group=DATA,
        ),
    ] = 1.0
    signal: Annotated[
        float,
        ParamInfo(
            "The length of the true coefficients θ*.",
            low=0,
            high=1000,
            step=0.1,
            label="signal ‖θ*‖",
            group=DATA,
        ),
    ] = 1.0
    decay: Annotated[
        float,
        ParamInfo(
            "Column j has variance j^-decay; 0 makes all alike.",
            low=0,
            high=MAX_DECAY,
            step=0.25,
            label="variance decay",
            group=DATA,
        ),
    ] = 0.0
    correlation: Annotated[
        float,
        ParamInfo(
            "Columns i and j have correlation ρ^|i − j|; near 1, neighbours are almost equal.",
            low=-MAX_CORRELATION,
            high=MAX_CORRELATION,
            step=0.1,
            label="correlation ρ",
            group=DATA,
        ),
    ] = 0.0
    sparsity: Annotated[
        int,
        ParamInfo(
            "How many of the first entries of θ* are non-zero.",
            low=1,
            high=2000,
            label="sparsity",
            group=DATA,
        ),
    ] = 5
    lam: Annotated[float | None, replace(LAM, when=_is_penalised)] = None
    # The grid always applies, since the ranking searches it whatever the method.
    s_min: Annotated[float, S_MIN] = -12
    s_max: Annotated[float, S_MAX] = 4
    s_step: Annotated[float, S_STEP] = 0.5
    delta: Annotated[
        float,
        ParamInfo(
            "The excess risk to get below; the lab says how many rows that needs.",
            low=1e-6,
            high=1e6,
            step="round",
            label="target δ",
            group=SIMULATION,
        ),
    ] = 0.1
    trials: Annotated[
        int,
        ParamInfo(
            "How many training sets are drawn.",
            low=2,
            high=100_000,
            step="round",
            label="training sets",
            group=SIMULATION,
        ),
    ] = 100
    seed: Seed = 0

    @pydantic.model_validator(mode="after")
    def _check_grid(self) -> Self:
        self.grid()
        return self

    def grid(self) -> Floats:
        """Return the whole penalty grid, which the ranking searches even if `lam` fixes one penalty."""
        return penalty_grid(self.s_min, self.s_max, self.s_step)
