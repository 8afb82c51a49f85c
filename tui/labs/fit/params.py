"""The parameters of the fit lab."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

import numpy as np
import pydantic

from engine.arrays import Floats
from engine.errors import InputError
from engine.kernels import KERNELS
from engine.methods import METHODS
from tui.core.params import ParamInfo, Params, Seed
from tui.labs.grid import LAM, S_MAX, S_MIN, S_STEP, penalties

MOST_KERNELS = 60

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
            options=("diabetes", "energy"),
            refers_to="file",
            positional=True,
            dependents=("target", "features", "drop", "split_column", "predict", "show_target"),
        ),
    ] = "diabetes"
    method: Annotated[MethodName, ParamInfo("Kernel ridge, or least squares or one of its remedies.")] = (
        "kernel"
    )
    kernel: Annotated[
        tuple[str, ...],
        ParamInfo(
            "The kernels to try. Give your own as FILE.py:FUNCTION.",
            when=lambda p: p.kernelised,
            options=tuple(KERNELS),
            refers_to="code",
        ),
    ] = ("linear", "poly", "gaussian", "laplace")
    gamma: Annotated[
        tuple[float, ...],
        ParamInfo(
            "One or more scales γ; larger is wigglier.",
            1e-12,
            1e12,
            "round",
            "γ",
            _uses_gamma,
            unset="1/d",
            start=0.1,
        ),
    ] = ()
    degree: Annotated[
        int,
        ParamInfo(
            "The degree of the poly kernel.", 1, 20, when=lambda p: p.kernelised and "poly" in p.kernel
        ),
    ] = 3
    show_model: Annotated[
        int | None,
        ParamInfo(
            "Which kernel to draw, counting from 1. It changes no result.",
            1,
            MOST_KERNELS,
            when=lambda p: len(p.models()) > 1,
            unset="best",
            start=1,
        ),
    ] = None
    show_target: Annotated[
        int | None,
        ParamInfo("Which target to draw, counting from 1. It changes no result.", 1, 5000, start=1),
    ] = None
    lam: Annotated[float | None, replace(LAM, when=lambda p: p.penalised)] = None
    s_min: Annotated[float, replace(S_MIN, when=_on_grid)] = -30
    s_max: Annotated[float, replace(S_MAX, when=_on_grid)] = 10
    s_step: Annotated[float, replace(S_STEP, when=_on_grid)] = 1
    target: Annotated[tuple[str, ...], ParamInfo("The columns to predict, by name or position from 1.")] = ()
    features: Annotated[tuple[str, ...], ParamInfo("The columns to predict from.", unset="the rest")] = ()
    drop: Annotated[tuple[str, ...], ParamInfo("Columns to leave out.", unset="none")] = ()
    test_fraction: Annotated[
        float,
        ParamInfo(
            "The share of rows kept for testing; 0 trains on every row.",
            0,
            1,
            0.05,
            "test share",
            lambda p: not p.split_column,
        ),
    ] = 0.5
    split_column: Annotated[
        str | None, ParamInfo("A column in which true marks a training row.", unset="none")
    ] = None
    standardize: Annotated[bool, ParamInfo("Z-score the features. They are centred either way.")] = True
    sample: Annotated[
        int | None,
        ParamInfo("Use a seeded sample of this many rows.", 2, 10**9, "round", unset="all rows", start=200),
    ] = None
    predict: Annotated[
        str | None,
        ParamInfo(
            "A file of new rows at which to evaluate the chosen model.", unset="none", refers_to="file"
        ),
    ] = None
    seed: Seed = 0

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
