"""The parameters of the linear lab, and the sizes that it refuses."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

import pydantic

from engine.arrays import Floats
from engine.limits import Limits, require
from engine.linear_problem import Design, Problem
from engine.methods import METHODS
from engine.subset import require_searchable, unbounded
from tui.core.params import DATA, SIMULATION, ParamInfo, Params, Seed
from tui.labs.grid import LAM, S_MAX, S_MIN, S_STEP, penalties

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[tuple(METHODS)]


def _penalised(params: "LinearParams") -> bool:
    return METHODS[params.method].penalised


def _on_grid(params: "LinearParams") -> bool:
    return _penalised(params) and params.lam is None


class LinearParams(Params):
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
            high=6,
            step=0.25,
            label="variance decay",
            group=DATA,
        ),
    ] = 0.0
    sparsity: Annotated[
        int,
        ParamInfo(
            "How many entries of θ* are not 0: the first so many, or all d.",
            low=1,
            high=2000,
            label="sparsity",
            group=DATA,
        ),
    ] = 5
    lam: Annotated[float | None, replace(LAM, when=_penalised)] = None
    s_min: Annotated[float, replace(S_MIN, when=_on_grid)] = -12
    s_max: Annotated[float, replace(S_MAX, when=_on_grid)] = 4
    s_step: Annotated[float, replace(S_STEP, when=_on_grid)] = 0.5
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
    def _grid_runs_forward(self) -> Self:
        self.grid()
        return self

    def grid(self) -> Floats:
        """The whole penalty grid, which the ranking searches even if one λ is fixed."""
        return penalties(self.model_copy(update={"lam": None}))

    def problem(self) -> Problem:
        design = Design(self.n, self.d, self.decay, self.design == "random", self.seed)
        return Problem(design, self.signal, self.sparsity)


def require_affordable(params: LinearParams, name: str, lams: Floats, limits: Limits) -> None:
    """Refuse, before anything is allocated, a sweep by the named method that is past the limits."""
    method, n, d, trials = METHODS[name], params.n, params.d, params.trials
    rank, steps = min(n, d), len(method.complexity(d, lams))
    require(4 * max(n, d) * d, limits.cells, "numbers to factorise n rows by d", "Lower n or d.", "n", "d")
    remedy = "Lower trials or d, or use fewer penalties."
    require(
        6 * trials * max(steps, rank), limits.cells, "numbers to keep of the trials", remedy, "trials", "d"
    )
    # In arithmetic operations, with the interpreter's own time counted as the work it could have done.
    solve = 2e6 + 20 * rank**2 * d + 4 * steps * rank * d + (0 if method.penalised else 6 * d**3)
    if not method.smoother:
        trial = 8e5 * (rank + steps) + 80 * rank**2 * d + 4 * steps * rank * d
    elif params.design == "fixed":
        trial = 3e5 + n * (200 + 2 * rank) + 4 * steps * rank
    else:
        trial = solve
    if name == "subset":
        require_searchable(d, rank, limits, "method", "d", "n")
        trial += 10 * 2**d + 1e4 * unbounded(d, rank)
    work = 20 * n * d * rank + solve + trials * trial
    require(work, limits.work, "operations for this simulation", "Lower trials, d or n.", "trials", "d", "n")
