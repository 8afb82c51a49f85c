"""The spectrum lab's parameters."""

from dataclasses import replace
from typing import Annotated

from tui.core.params import Group, ParamInfo
from tui.labs.graph.params import ADD, EDITS, LARGEST_COMPONENT, REMOVE, TYPED_EDGES, WEIGHTS, GraphParams

SPECTRUM = Group("Spectrum")
_OPEN_EDITS = replace(EDITS, folded=False)  # much of this lab is about what an edit does to the spectrum


class SpectrumParams(GraphParams):
    """A graph, and how many of its eigenvalues to find."""

    add: Annotated[str, replace(ADD, group=_OPEN_EDITS)] = ""
    remove: Annotated[str, replace(REMOVE, group=_OPEN_EDITS)] = ""
    edges: Annotated[str, replace(TYPED_EDGES, group=_OPEN_EDITS)] = ""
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

    @property
    def is_random_walk(self) -> bool:
        """Whether the Laplacian is I − D⁻¹A."""
        return self.laplacian == "random-walk"
