"""Declare the cluster lab's parameters."""

from typing import Annotated

from graphs.generators import FAMILIES
from graphs.laplacian import LaplacianKind
from tui.core.params import Group, ParamInfo
from tui.labs.graph.params import GRAPH_NAME, LAPLACIAN, GraphParams

MAX_CLUSTERS = 200

CLUSTERS = Group("Clusters")
COMPARISON = Group("Compare with", folded=True)


def _may_have_attributes(params: "ClusterParams") -> bool:
    return not params.edges and (params.graph == "planted" or params.graph not in FAMILIES)


def _is_normalized(params: "ClusterParams") -> bool:
    return params.normalized


class ClusterParams(GraphParams):
    """Hold a graph's parameters, how many clusters to find, and the known groups to compare them with."""

    graph: Annotated[str, GRAPH_NAME] = "planted"
    laplacian: Annotated[LaplacianKind, LAPLACIAN] = "normalized"
    clusters: Annotated[
        int | None,
        ParamInfo(
            "How many clusters, K; auto chooses by the eigengap, and by modularity or density.",
            low=1,
            high=MAX_CLUSTERS,
            label="clusters K",
            group=CLUSTERS,
            start=2,
        ),
    ] = None
    regularize: Annotated[
        bool | None,
        ParamInfo(
            "Add the mean degree to each degree, so dangling trees get no cluster; auto does if it helps.",
            label="regularize",
            when=_is_normalized,
            group=CLUSTERS,
            format_2_default=False,
        ),
    ] = None
    attribute: Annotated[
        str,
        ParamInfo(
            "The vertex attribute to compare the clusters with; auto takes the one that agrees best.",
            label="known groups",
            when=_may_have_attributes,
            group=COMPARISON,
        ),
    ] = ""

    @property
    def regularize_switch(self) -> bool | None:
        """Return `regularize`, or False for the combinatorial Laplacian, which cannot be regularised."""
        return self.regularize if self.normalized else False
