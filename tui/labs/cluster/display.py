"""Build the read-out, the scatter of vertices and the phrases that the cluster lab's views share."""

from typing import Any

import numpy as np

from engine.arrays import Ints
from tui.charts.geometry import thinned
from tui.charts.model import Network
from tui.core.context import Context
from tui.labs.cluster.run import ClusterResult
from tui.labs.graph.drawing import (
    vertex_positions,
)

CONDUCTANCE_FORMULA = "conductance = weight cut / the smaller volume, where a volume is a sum of degrees"
_MAX_SCATTERED_VERTICES = 10_000  # drawn without their edges


def clusters_readout(result: ClusterResult) -> dict[str, Any]:
    """Return the read-out of the number of clusters, the edges cut and the measures of quality."""
    summary = result.summary
    values = {"clusters": summary["clusters"]}
    if "kmeans_adjusted_rand" in summary:  # for points, this comparison matters most
        values |= {result.label(name): summary[name] for name in ("adjusted_rand", "kmeans_adjusted_rand")}
    values["edges cut"] = f"{summary['cut_edges']:,} of {summary['edges']:,}"
    for name in ("adjusted_rand", "modularity", "conductance"):
        if name in summary:
            values[result.label(name)] = summary[name]
    return values


def vertices_layer(result: ClusterResult, groups: Ints, context: Context) -> Network:
    """Return a drawing of up to _MAX_SCATTERED_VERTICES vertices without edges, coloured by `groups`."""
    loaded = result.data.loaded
    shown = thinned(loaded.graph.n, _MAX_SCATTERED_VERTICES)
    return Network(
        "cluster",
        vertex_positions(loaded, result.params, context)[shown],
        edges=np.empty((0, 2), np.intp),
        groups=groups[shown],
        names=[loaded.graph.labels[vertex] for vertex in shown],
        labelled=False,
    )


def embedding_phrase(result: ClusterResult) -> str:
    """Return a phrase on what a vertex's coordinates in the embedding are: "its entries in the 3 lowest…"."""
    clustering = result.data.clustering
    if clustering.regularized:
        return f"its entries in the {clustering.k} lowest regularised eigenvectors, scaled to length 1"
    graph = "" if clustering.unweighted_gap is None else " without weights"
    if result.params.laplacian == "random-walk":
        return f"its entries in the {clustering.k} lowest eigenvectors of I − D⁻¹A{graph}"
    return f"its entries in the {clustering.k} lowest eigenvectors{graph}, scaled to length 1"


def method_sentence(result: ClusterResult) -> str:
    """Return a sentence or two on how the clusters were made from the eigenvectors."""
    clustering = result.data.clustering
    if not clustering.split.splits_components:
        return "No component is split, since whole components can be parted at no cost."
    if clustering.split.is_sweep:
        return "The vertices are sorted by the second eigenvector, and cut where conductance is least."
    moves = (
        " Single vertices then move to the cluster that raises modularity most." if clustering.moved else ""
    )
    return f"Each vertex is a point: {embedding_phrase(result)}. k-means groups those.{moves}"
