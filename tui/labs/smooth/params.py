"""Declare the smooth lab's parameters."""

from dataclasses import replace
from typing import Annotated, Self

import pydantic

from engine.errors import InputError
from engine.selection.grid import penalty_grid
from graphs.smoothing.api import SymmetricKind, symmetric_kind
from graphs.smoothing.choice import GREATEST_EXPONENT, LEAST_EXPONENT
from graphs.smoothing.filters import FilterName
from graphs.smoothing.signals import SignalName
from tui.core.params import Group, ParamInfo, fields
from tui.labs.graph.params import GRAPH_NAME, LAPLACIAN, SIZE, TYPED_EDGES, GraphParams
from tui.labs.grid import LAM, S_MAX, S_MIN, S_STEP

SMOOTHING = Group("Signal and filter")
_ENCODING = fields(GraphParams)["encoding"]


def _is_simulated(params: "SmoothParams") -> bool:
    return not params.values


def _reads_a_file(params: "SmoothParams") -> bool:
    return _ENCODING.applies(params) or params.has_values_file


def _has_penalty(params: "SmoothParams") -> bool:
    return params.has_penalty


def _uses_grid(params: "SmoothParams") -> bool:
    return params.has_penalty and params.lam is None


def _grid_end(info: ParamInfo, exponent: int) -> ParamInfo:
    """Declare `s_min` or `s_max`, whose default log₂λ is `exponent` on a small graph without weights."""
    text = f"{info.help.removesuffix('.')}; auto follows the graph's weights and size."
    return replace(info, help=text, when=_uses_grid, start=exponent, format_2_default=exponent)


class SmoothParams(GraphParams):
    """Hold a graph's parameters, the simulated signal or the user's values on it, and the filter."""

    graph: Annotated[str, replace(GRAPH_NAME, dependents=(*GRAPH_NAME.dependents, "values"))] = "grid"
    n: Annotated[int, SIZE] = 8
    laplacian: Annotated[
        SymmetricKind,
        pydantic.BeforeValidator(symmetric_kind),
        replace(LAPLACIAN, help="combinatorial is L = D − A; normalized is D^−½ L D^−½."),
    ] = "combinatorial"
    edges: Annotated[str, replace(TYPED_EDGES, dependents=(*TYPED_EDGES.dependents, "values"))] = ""
    encoding: Annotated[str, replace(_ENCODING.info, when=_reads_a_file)] = ""
    signal: Annotated[
        SignalName,
        ParamInfo(
            "The truth, by hops from the first vertex: half a cosine, a jump, two cosines, or ±1.",
            label="true signal",
            when=_is_simulated,
            group=SMOOTHING,
        ),
    ] = "wave"
    sigma: Annotated[
        float,
        ParamInfo(
            "The noise's standard deviation σ.",
            low=0,
            high=100,
            step=0.1,
            label="noise σ",
            when=_is_simulated,
            group=SMOOTHING,
        ),
    ] = 0.6
    values: Annotated[
        str,
        ParamInfo(
            "Your own values: a vertex attribute, or a file of vertex and value. The rest are predicted.",
            label="own values",
            group=SMOOTHING,
            unset="none",
            refers_to="file",
            may_be_name=True,
        ),
    ] = ""
    filter: Annotated[
        FilterName,
        ParamInfo(
            "The gain at eigenvalue μ: 1/(1 + nλμ), exp(−nλμ), or 1 for the k lowest and else 0.",
            label="filter",
            group=SMOOTHING,
        ),
    ] = "ridge"
    lam: Annotated[float | None, replace(LAM, when=_has_penalty, group=SMOOTHING)] = None
    count: Annotated[
        int | None,
        ParamInfo(
            "The most eigenvectors that truncate may keep; auto is all, or few if the graph is large.",
            low=1,
            high=2_000_000,
            step="round",
            label="largest k",
            when=lambda params: not params.has_penalty,
            group=SMOOTHING,
            start=50,
        ),
    ] = None
    s_min: Annotated[float | None, _grid_end(S_MIN, LEAST_EXPONENT)] = None
    s_max: Annotated[float | None, _grid_end(S_MAX, GREATEST_EXPONENT)] = None
    s_step: Annotated[float, replace(S_STEP, when=_uses_grid)] = 1

    @property
    def has_penalty(self) -> bool:
        """Return whether the filter's complexity is a penalty λ, and not a number of eigenvectors."""
        return self.filter != "truncate"

    @property
    def complexity_symbol(self) -> str:
        """Return the symbol for the filter's complexity: "λ" or "k"."""
        return "λ" if self.has_penalty else "k"

    @property
    def has_values_file(self) -> bool:
        """Return whether `values` has a folder or suffix, and so names a file and not an attribute."""
        return fields(type(self))["values"].names_file(self.values)

    @property
    def attribute_columns(self) -> tuple[str, ...]:
        """Return the columns of a table of points that are not coordinates, such as the values."""
        own = (self.values,) if self.values and not self.has_values_file else ()
        return (*super().attribute_columns, *own)

    @pydantic.model_validator(mode="after")
    def _check_standard_input(self) -> Self:
        if self.graph == self.values == "-":
            message = "Standard input can hold the graph or the values, but not both. Put one in a file."
            raise InputError(message, "values", "graph")
        return self

    @pydantic.model_validator(mode="after")
    def _check_grid(self) -> Self:
        if _uses_grid(self) and self.s_min is not None and self.s_max is not None:
            penalty_grid(self.s_min, self.s_max, self.s_step)
        return self
