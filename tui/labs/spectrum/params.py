"""Declare the spectrum lab's parameters."""

import re
from dataclasses import replace
from typing import Annotated, Any, Self

import pydantic

from engine.errors import InputError, Message, Parameter
from tui.core.params import Group, ParamInfo
from tui.labs.graph.params import (
    ADD,
    EDITS,
    GRAPH_NAME,
    LARGEST_COMPONENT,
    REMOVE,
    TYPED_EDGES,
    WEIGHTS,
    GraphParams,
)

SPECTRUM = Group("Spectrum")
_OPEN_EDITS = replace(EDITS, folded=False)  # Much of this lab is about what an edit does to the spectrum.


def _split_vector_text(words: list[Any]) -> list[Any]:
    """Split a typed vector such as (1, 2, 3), [1,2,3] or 1; 2; 3 into entries. Return numbers unchanged."""
    if not all(isinstance(word, str) for word in words):
        return words
    text = " ".join(words).strip("()[] ")
    # In 1,5 2,5 the commas may be decimal marks. They are left in, so that the entries are refused.
    commas_separate = ", " in text or not re.search("[ ;]", text)
    separators = r"[\s;,]+" if commas_separate else r"[\s;]+"
    return [entry for entry in re.split(separators, text) if entry] or words


class SpectrumParams(GraphParams):
    """Hold a graph's parameters, how many eigenvalues to find, and an optional vector on the vertices."""

    graph: Annotated[str, replace(GRAPH_NAME, dependents=(*GRAPH_NAME.dependents, "vector"))] = "example"
    add: Annotated[str, replace(ADD, group=_OPEN_EDITS)] = ""
    remove: Annotated[str, replace(REMOVE, group=_OPEN_EDITS)] = ""
    edges: Annotated[
        str, replace(TYPED_EDGES, group=_OPEN_EDITS, dependents=(*TYPED_EDGES.dependents, "vector"))
    ] = ""
    weights: Annotated[bool, replace(WEIGHTS, group=_OPEN_EDITS)] = True
    largest_component: Annotated[bool, replace(LARGEST_COMPONENT, group=_OPEN_EDITS)] = False
    count: Annotated[
        int | None,
        ParamInfo(
            "How many of the smallest eigenvalues to find; auto is all, or few if the graph is large.",
            low=1,
            high=2_000_000,
            step="round",
            label="eigenvalues",
            group=SPECTRUM,
            start=10,
        ),
    ] = None
    vector: Annotated[
        tuple[float, ...],
        pydantic.BeforeValidator(_split_vector_text),
        ParamInfo(
            "A number for each vertex, in the order of the labels; the view form shows its xᵀLx.",
            low=-1e50,
            high=1e50,
            step=None,
            label="vector x",
            group=SPECTRUM,
            unset="none",
        ),
    ] = ()

    @property
    def is_random_walk(self) -> bool:
        """Return whether the Laplacian is I − D⁻¹A."""
        return self.laplacian == "random-walk"

    @pydantic.model_validator(mode="after")
    def _check_vector_laplacian(self) -> Self:
        if self.vector and self.is_random_walk:
            reason = "The random-walk Laplacian is not symmetric, so its xᵀLx is no sum of squares. "
            remedy = Message(
                "Leave out ", Parameter("vector"), ", or use ", Parameter("laplacian", "normalized")
            )
            raise InputError(Message(reason, remedy, "."), "vector", "laplacian")
        return self
