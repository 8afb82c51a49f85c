"""The cluster lab's parameters."""

from typing import Annotated

from graphs.arguments import LaplacianKind
from graphs.generators import FAMILIES
from tui.core.params import Group, ParamInfo
from tui.labs.graph.params import GRAPH_NAME, LAPLACIAN, GraphParams

CLUSTERS = Group("Clusters")


def _may_have_attributes(params: "ClusterParams") -> bool:
    return not params.edges and (params.graph == "planted" or params.graph not in FAMILIES)


class ClusterParams(GraphParams):
    """A graph, how many clusters to find in it, and the known groups to compare them with."""

    graph: Annotated[str, GRAPH_NAME] = "planted"
    laplacian: Annotated[LaplacianKind, LAPLACIAN] = "normalized"
    clusters: Annotated[
        int | None,
        ParamInfo(
            "How many clusters, K; auto takes the widest eigengap from 2 to 15.",
            low=1,
            high=200,
            label="clusters K",
            group=CLUSTERS,
            start=2,
        ),
    ] = None
    attribute: Annotated[
        str,
        ParamInfo(
            "The vertex attribute to compare the clusters with; auto takes the one that agrees best.",
            label="known groups",
            when=_may_have_attributes,
            group=CLUSTERS,
        ),
    ] = ""
