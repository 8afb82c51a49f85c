"""The smooth lab's parameters."""

from dataclasses import replace
from typing import Annotated, Self

import pydantic

from graphs.smoothing import FilterName, SignalName, SymmetricKind, symmetric_kind
from tui.core.params import Group, ParamInfo
from tui.labs.graph.params import GRAPH_NAME, LAPLACIAN, SIZE, GraphParams
from tui.labs.grid import LAM, S_MAX, S_MIN, S_STEP, penalties

SMOOTHING = Group("Signal and filter")


def _has_penalty(params: "SmoothParams") -> bool:
    return params.has_penalty


def _has_grid(params: "SmoothParams") -> bool:
    return params.has_penalty and params.lam is None


class SmoothParams(GraphParams):
    """A graph, a noisy signal on it, and the filter that smooths it."""

    graph: Annotated[str, GRAPH_NAME] = "grid"
    n: Annotated[int, SIZE] = 8
    laplacian: Annotated[
        SymmetricKind,
        pydantic.BeforeValidator(symmetric_kind),
        replace(LAPLACIAN, help="combinatorial is L = D − A; normalized is D^−½ L D^−½."),
    ] = "combinatorial"
    signal: Annotated[
        SignalName,
        ParamInfo(
            "The truth, by hops from the first vertex: half a cosine, a jump, two cosines, or ±1.",
            label="true signal",
            group=SMOOTHING,
        ),
    ] = "wave"
    sigma: Annotated[
        float,
        ParamInfo(
            "The noise's standard deviation σ.", low=0, high=100, step=0.1, label="noise σ", group=SMOOTHING
        ),
    ] = 0.6
    filter: Annotated[
        FilterName,
        ParamInfo(
            "The gain at eigenvalue μ: 1/(1 + nλμ), exp(−nλμ), or 1 for the k lowest and else 0.",
            label="filter",
            group=SMOOTHING,
        ),
    ] = "ridge"
    lam: Annotated[float | None, replace(LAM, when=_has_penalty, group=SMOOTHING)] = None
    s_min: Annotated[float, replace(S_MIN, when=_has_grid)] = -16
    s_max: Annotated[float, replace(S_MAX, when=_has_grid)] = 4
    s_step: Annotated[float, replace(S_STEP, when=_has_grid)] = 1

    @property
    def has_penalty(self) -> bool:
        """Whether the filter's complexity is a penalty λ, and not a number of eigenvectors."""
        return self.filter != "truncate"

    @property
    def complexity_symbol(self) -> str:
        """The letter for the filter's complexity."""
        return "λ" if self.has_penalty else "k"

    @pydantic.model_validator(mode="after")
    def _usable_grid(self) -> Self:
        if self.has_penalty:
            penalties(self)
        return self
