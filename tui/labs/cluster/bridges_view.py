"""The view of the vertices and edges that hold the clusters together."""

import numpy as np

from engine.phrases import counted
from graphs.clustering.partition import Bridges, find_bridges
from tui.charts.model import COLOUR_CYCLE, Axis, Bars, Chart, Panel, TextPanel
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number, shortened
from tui.labs.cluster.run import ClusterResult
from tui.labs.cluster.views import clusters_readout

_MOST_VERTICES = 7
_MOST_EDGES = 6
_LONGEST_LABEL = 20


def draw_bridges(result: ClusterResult, cursor: int, context: Context) -> Picture:
    """Bars for the vertices with most weight to other clusters, above a list of the heaviest cut edges."""
    clustering = result.data.clustering
    graph = clustering.graph
    if not clustering.measures.cut_edges:
        return Picture([], "No edge is cut, so nothing holds the clusters together.")
    bridges = find_bridges(graph, clustering.measures.is_cut)
    vertices = bridges.vertices[:_MOST_VERTICES]
    groups = clustering.groups[vertices]
    layers = [
        Bars(
            f"cluster {group + 1}",
            np.flatnonzero(groups == group),
            bridges.outside_weights[:_MOST_VERTICES][groups == group],
            colour=COLOUR_CYCLE[group % len(COLOUR_CYCLE)],
            width=0.6,
            horizontal=True,
        )
        for group in np.unique(groups).tolist()
    ]
    is_weighted = graph.weights is not None
    chart = Chart(
        f"Bridges of {result.data.chosen.name}",
        layers,
        x=Axis(f"{'weight' if is_weighted else 'edges'} to other clusters", low=0, integer=not is_weighted),
        y=Axis(names=[graph.labels[vertex] for vertex in vertices], reverse=True),
    )
    explanation = Explanation(
        what="A vertex's outside weight is that of its edges to other clusters. The bars are the vertices "
        "with most, and below them are the heaviest edges that are cut; among equals, those between the "
        "busiest bridges. The tables bridges and cut have all of them.",
        formula="the outside weights sum to twice the weight cut: "
        f"2 × {number(clustering.measures.cut_weight)}",
        suggestion="Under Edits, remove the first vertex, and see how far the weight cut falls.",
    )
    panels: list[Panel] = [chart, _edges_panel(bridges, graph.labels, is_weighted)]
    return Picture(panels, _sentence(result, bridges), clusters_readout(result), explanation)


def _edges_panel(bridges: Bridges, labels: tuple[str, ...], is_weighted: bool) -> TextPanel:
    entries = []
    for ends, weight in zip(bridges.edges[:_MOST_EDGES], bridges.weights, strict=False):
        edge = "–".join(shortened(labels[end], _LONGEST_LABEL) for end in ends)
        entries.append(f"{edge} ({number(weight)})" if is_weighted else edge)
    more = len(bridges.edges) - len(entries)
    listing = "; ".join(entries) + (f"; and {more:,} more" if more else "")
    return TextPanel("Edges cut, the heaviest first" if is_weighted else "Edges cut", lines=[listing])


def _sentence(result: ClusterResult, bridges: Bridges) -> str:
    clustering = result.data.clustering
    measures = clustering.measures
    most = bridges.outside_weights[0]
    first = shortened(clustering.graph.labels[bridges.vertices[0]], _LONGEST_LABEL)
    if clustering.graph.weights is None:
        share = f"{most:,.0f} of the {counted(measures.cut_edges, 'edge')} cut"
    else:
        share = f"{number(most)} of the weight cut, {number(measures.cut_weight)}"
    return (
        f"{len(bridges.vertices):,} of {clustering.graph.n:,} vertices have an edge to another cluster. "
        f"None has more than vertex {first}, with {share}."
    )
