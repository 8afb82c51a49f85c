"""Declare the tradeoff lab's parameters."""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Self

import pydantic

from engine.kernel.kernels import KERNELS, has_gamma
from engine.risk.curves.api import (
    HIGHEST_MAX_DEGREE,
    MAX_TREES,
    MODELS,
    PENALISED_MODELS,
    checked_max_degree,
    require_enough_data,
)
from engine.risk.curves.problem import TRUTHS, true_curve
from tui.core.params import DATA, SIMULATION, ParamInfo, Params, Seed
from tui.labs.grid import LAM, S_MAX, S_MIN, S_STEP, penalties

if TYPE_CHECKING:
    KernelName = str
    ModelName = str
else:
    KernelName = Literal[tuple(KERNELS)]
    ModelName = Literal[MODELS]


def _is_kernel(params: "TradeoffParams") -> bool:
    return params.model == "kernel"


def _is_penalised(params: "TradeoffParams") -> bool:
    return params.model in PENALISED_MODELS


def _uses_grid(params: "TradeoffParams") -> bool:
    return _is_penalised(params) and params.lam is None


class TradeoffParams(Params):
    """Hold the keywords of `engine.curve_risk`, with the label, help and bounds of each."""

    sigma: Annotated[
        float,
        ParamInfo(
            "The standard deviation of the noise in each label.",
            low=0,
            high=100,
            step=0.1,
            label="noise σ",
            group=DATA,
        ),
    ] = 0.7
    n: Annotated[
        int,
        ParamInfo(
            "How many points each training set has.",
            low=1,
            high=2000,
            step="round",
            label="points n",
            group=DATA,
        ),
    ] = 50
    model: Annotated[
        ModelName,
        ParamInfo(
            "Nearest neighbours, a polynomial, kernel ridge, a spline, a tree, or bagged trees.",
            label="model",
        ),
    ] = "knn"
    max_degree: Annotated[
        int | None,
        ParamInfo(
            "The highest degree tried; auto is the lower of 15 and n − 1.",
            low=0,
            high=HIGHEST_MAX_DEGREE,
            label="largest degree",
            when=lambda params: params.model == "poly",
            start=15,
        ),
    ] = None
    kernel: Annotated[
        KernelName,
        ParamInfo("How the likeness of two inputs is measured.", label="kernel", when=_is_kernel),
    ] = "gaussian"
    gamma: Annotated[
        float,
        ParamInfo(
            "A larger γ makes a narrower kernel.",
            low=1e-6,
            high=1e6,
            step="round",
            label="scale γ",
            when=lambda params: _is_kernel(params) and has_gamma(params.kernel),
        ),
    ] = 1.0
    degree: Annotated[
        int,
        ParamInfo(
            "The polynomial kernel's degree.",
            low=1,
            high=10,
            label="kernel degree",
            when=lambda params: _is_kernel(params) and params.kernel == "poly",
        ),
    ] = 3
    trees: Annotated[
        int,
        ParamInfo(
            "How many trees are averaged, each grown on a bootstrap sample.",
            low=1,
            high=MAX_TREES,
            step="round",
            label="trees B",
            when=lambda params: params.model == "bagging",
        ),
    ] = 50
    lam: Annotated[float | None, replace(LAM, when=_is_penalised)] = None
    s_min: Annotated[float, replace(S_MIN, when=_uses_grid)] = -30
    s_max: Annotated[float, replace(S_MAX, when=_uses_grid)] = 2
    s_step: Annotated[float, replace(S_STEP, when=_uses_grid)] = 1
    truth: Annotated[
        str,
        ParamInfo(
            "The curve behind the labels: sine, step, runge, linear, or a formula such as x**2 - abs(x).",
            options=tuple(TRUTHS),
            label="true curve",
            group=DATA,
        ),
    ] = "sine"
    design: Annotated[
        Literal["fixed", "random"],
        ParamInfo(
            "Evenly spaced inputs with exact results (fixed), or new inputs for each set (random).",
            label="design",
            group=DATA,
        ),
    ] = "fixed"
    trials: Annotated[
        int,
        ParamInfo(
            "How many training sets are drawn.",
            low=1,
            high=10_000,
            step="round",
            label="training sets",
            group=SIMULATION,
        ),
    ] = 100
    seed: Seed = 0

    @pydantic.field_validator("truth")
    @classmethod
    def _check_truth(cls, given: str) -> str:
        """Return the name of a true curve in lower case, or a formula with its spaces tidied."""
        true_curve(given)  # This raises if the text is neither a name nor a formula.
        name = given.strip().lower()
        return name if name in TRUTHS else " ".join(given.split())

    @pydantic.model_validator(mode="after")
    def _check_combination(self) -> Self:
        require_enough_data(self.model, self.design, n=self.n, trials=self.trials)
        if self.model == "poly":
            checked_max_degree(self.max_degree, self.n)
        if _is_penalised(self):
            penalties(self)
        return self
