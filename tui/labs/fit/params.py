"""The parameters of the fit lab."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
import pydantic

from engine.arrays import Floats
from engine.errors import InputError
from engine.kernels import KERNELS
from engine.methods import METHODS
from tui.core.params import DATA, SEED, Group, ParamInfo, Params
from tui.labs.grid import LAM, PENALTY_GRID, S_MAX, S_MIN, S_STEP, penalties

MOST_KERNELS = 60

COLUMNS = Group("Columns", folded=True)
SPLIT = Group("Split", folded=True)
SHOWN = Group("Shown", folded=True)

if TYPE_CHECKING:
    MethodName = str
else:
    MethodName = Literal[("kernel", *METHODS)]


def has_gamma(kernel: str) -> bool:
    return kernel in KERNELS and kernel != "linear"


def _uses_gamma(params: "FitParams") -> bool:
    return params.kernelised and any(map(has_gamma, params.kernel))


def _on_grid(params: "FitParams") -> bool:
    return params.penalised and params.lam is None


class FitParams(Params):
    data: Annotated[
        str,
        ParamInfo(
            "A table file, or the name of a data set.",
            label="data",
            group=DATA,
            options=("diabetes", "energy"),
            refers_to="file",
            positional=True,
            dependents=("target", "features", "drop", "split_column", "predict", "show_target"),
        ),
    ] = "diabetes"
    method: Annotated[
        MethodName, ParamInfo("Kernel ridge, or least squares or one of its remedies.", label="method")
    ] = "kernel"
    kernel: Annotated[
        tuple[str, ...],
        ParamInfo(
            "The kernels to try; give your own as FILE.py:FUNCTION.",
            label="kernels",
            when=lambda params: params.kernelised,
            options=tuple(KERNELS),
            refers_to="code",
        ),
    ] = ("linear", "poly", "gaussian", "laplace")
    gamma: Annotated[
        tuple[float, ...],
        ParamInfo(
            "One or more scales γ; larger is wigglier.",
            low=1e-12,
            high=1e12,
            step="round",
            label="scale γ",
            when=_uses_gamma,
            unset="1/d",
            start=0.1,
        ),
    ] = ()
    degree: Annotated[
        int,
        ParamInfo(
            "The polynomial kernel's degree.",
            low=1,
            high=20,
            label="kernel degree",
            when=lambda params: params.kernelised and "poly" in params.kernel,
        ),
    ] = 3
    target: Annotated[
        tuple[str, ...],
        ParamInfo("The columns to predict, by name or position from 1.", label="target", group=COLUMNS),
    ] = ()
    features: Annotated[
        tuple[str, ...],
        ParamInfo("The columns to predict from.", label="features", group=COLUMNS, unset="the rest"),
    ] = ()
    drop: Annotated[
        tuple[str, ...],
        ParamInfo("The columns to leave out.", label="leave out", group=COLUMNS, unset="none"),
    ] = ()
    standardize: Annotated[
        bool,
        ParamInfo("Z-score the features; they are centred either way.", label="standardise", group=COLUMNS),
    ] = True
    test_fraction: Annotated[
        float,
        ParamInfo(
            "The share of rows kept for testing; 0 trains on every row.",
            low=0,
            high=1,
            step=0.05,
            label="test share",
            when=lambda params: not params.split_column,
            group=SPLIT,
        ),
    ] = 0.5
    split_column: Annotated[
        str | None,
        ParamInfo(
            "A column in which true marks a training row.", label="split column", group=SPLIT, unset="none"
        ),
    ] = None
    sample: Annotated[
        int | None,
        ParamInfo(
            "Use a seeded sample of this many rows.",
            low=2,
            high=10**9,
            step="round",
            label="rows used",
            group=SPLIT,
            unset="all rows",
            start=200,
        ),
    ] = None
    predict: Annotated[
        str | None,
        ParamInfo(
            "A file of new rows at which to evaluate the chosen model.",
            label="new rows",
            group=SPLIT,
            unset="none",
            refers_to="file",
        ),
    ] = None
    seed: Annotated[int, replace(SEED, group=SPLIT)] = 0
    lam: Annotated[float | None, replace(LAM, when=lambda params: params.penalised, group=PENALTY_GRID)] = (
        None
    )
    s_min: Annotated[float, replace(S_MIN, when=_on_grid)] = -30
    s_max: Annotated[float, replace(S_MAX, when=_on_grid)] = 10
    s_step: Annotated[float, replace(S_STEP, when=_on_grid)] = 1
    show_model: Annotated[
        int | None,
        ParamInfo(
            "Which kernel to draw, counting from 1; it changes no result.",
            low=1,
            high=MOST_KERNELS,
            label="kernel shown",
            when=lambda params: len(params.models()) > 1,
            group=SHOWN,
            unset="best",
            start=1,
        ),
    ] = None
    show_target: Annotated[
        int | None,
        ParamInfo(
            "Which target to draw, counting from 1; it changes no result.",
            low=1,
            high=5000,
            label="target shown",
            group=SHOWN,
            start=1,
        ),
    ] = None

    @property
    def kernelised(self) -> bool:
        return self.method == "kernel"

    @property
    def penalised(self) -> bool:
        return self.kernelised or METHODS[self.method].penalised

    @property
    def exact(self) -> bool:
        """Whether cross-validation is exact leave-one-out, and not folds."""
        return self.kernelised or METHODS[self.method].smoother

    def lams(self) -> Floats:
        return penalties(self) if self.penalised else np.zeros(1)

    def models(self) -> list[tuple[str, float | None]]:
        """The name and given γ of each model to try."""
        if not self.kernelised:
            return [(self.method, None)]
        gammas: list[float | None] = [*dict.fromkeys(self.gamma)] or [None]
        return [(name, gamma) for name in self.kernel for gamma in (gammas if has_gamma(name) else [None])]

    @pydantic.field_validator("kernel")
    @classmethod
    def _known_kernels(cls, given: tuple[str, ...]) -> tuple[str, ...]:
        names = [name.strip().lower() if name.strip().lower() in KERNELS else name for name in given]
        unknown = [name for name in names if name not in KERNELS and not name.rpartition(":")[0]]
        if unknown or not names:
            cause = f"There is no kernel {unknown[0][:60]!r}." if unknown else "No kernel is given."
            raise InputError(f"{cause} Choose from {', '.join(KERNELS)}, or give FILE.py:FUNCTION.", "kernel")
        return tuple(dict.fromkeys(names))

    @pydantic.model_validator(mode="after")
    def _consistent(self) -> Self:
        self.lams()
        if (count := len(self.models())) > MOST_KERNELS:
            raise InputError(
                f"kernel and gamma make {count:,} kernels to try: the limit is {MOST_KERNELS}. Give fewer.",
                "gamma",
                "kernel",
            )
        if self.data == "-" == self.predict:
            raise InputError(
                "data and predict cannot both be standard input. Name a file.", "predict", "data"
            )
        return self
