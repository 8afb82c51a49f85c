"""Show the clusters: on the graph, as lists, against known groups, and by the bridges between them."""

from dataclasses import replace
from typing import Any

import numpy as np

from engine.errors import Message
from engine.phrases import counted, shortened
from graphs.clustering.agreement import contingency_table
from graphs.clustering.partition import Bridges, find_bridges
from graphs.clustering.result import ambiguity_phrase, doubt_sentence
from tui.charts.model import COLOUR_CYCLE, Axis, Bars, Chart, Network, Panel, TextPanel
from tui.core.context import Context
from tui.core.lab import MAX_SENTENCE, Explanation, Picture
from tui.formatting import number
from tui.labs.cluster.display import (
    CONDUCTANCE_FORMULA,
    clusters_readout,
    method_sentence,
    vertices_layer,
)
from tui.labs.cluster.notes import lopsided_advice, lopsided_remedy
from tui.labs.cluster.run import ClusterResult
from tui.labs.graph.display import is_named_graph, joined_labels
from tui.labs.graph.drawing import (
    has_positions,
    is_drawable,
    layout_sentence,
    network_layer,
    why_not_drawn,
)

_MAX_MARKED_EDGES = 40  # More cut edges than this would hide the clusters.
_MAX_CONDUCTANCES = 15
_MAX_MEMBERS = 200  # listed for one cluster
_MAX_ATTRIBUTE_VALUES = 30

_POINTS_SUGGESTION = (
    "Step the neighbours: with too few the graph falls to pieces, and with many the groups join."
)
_NETWORK_SUGGESTION = (
    "Choose planted and raise q towards p: the eigengap closes, and then the clusters lose the groups."
)

_MAX_BRIDGE_VERTICES = 7
_MAX_BRIDGE_EDGES = 6
_MAX_LABEL_LENGTH = 20


def clusters_chart(result: ClusterResult, _index: int, context: Context) -> Chart | None:
    """Draw the graph or the points, coloured by cluster. Return None if there are too many to lay out."""
    if not has_positions(result.data.loaded, result.params):
        return None
    return _clusters_chart(result, _clusters_layer(result, context)[0])


def _clusters_chart(result: ClusterResult, layer: Network) -> Chart:
    title = f"{counted(result.data.clustering.k, 'cluster')} in {result.data.loaded.name}"
    return Chart(title, [layer], square=True)


def draw_graph(result: ClusterResult, _index: int, context: Context) -> Picture:
    """Draw the graph coloured by cluster, or list the clusters' members if the graph is too large."""
    loaded = result.data.loaded
    clustering = result.data.clustering
    measures = clustering.measures
    if not has_positions(loaded, result.params):
        members = draw_members(result, 0, context)
        if measures.is_lopsided or clustering.doubt:
            return members
        return replace(members, sentence=f"{why_not_drawn(loaded.graph)} These are its clusters.")

    layer, omission = _clusters_layer(result, context)
    sentence = _clusters_sentence(result)
    if omission and len(sentence) + len(omission) < MAX_SENTENCE and not measures.is_lopsided:
        sentence = Message(sentence, " ", omission)
    chart = _clusters_chart(result, layer)
    conductances = ", ".join(map(number, measures.conductances[:_MAX_CONDUCTANCES]))
    explanation = Explanation(
        what=f"Each cluster has its own colour and shape. {method_sentence(result)} "
        f"{layout_sentence(loaded, result.params)} {omission}".strip(),
        formula=f"{CONDUCTANCE_FORMULA}\nof each cluster: {conductances}\n"
        f"modularity = the share of the weight within clusters − chance = {number(clustering.modularity)}",
        suggestion=_POINTS_SUGGESTION if result.params.is_point_set else _NETWORK_SUGGESTION,
    )
    remedy = lopsided_remedy(result.params, clustering)
    return Picture([chart], sentence, clusters_readout(result), explanation, try_instead=remedy)


def draw_members(result: ClusterResult, _index: int, context: Context) -> Picture:
    """List the vertices of each cluster."""
    clustering = result.data.clustering
    labels = result.data.loaded.graph.labels
    panels = []
    for group, conductance in enumerate(clustering.measures.conductances):
        members = np.flatnonzero(clustering.groups == group)
        size = counted(len(members), "vertex", "vertices")
        listing = joined_labels([labels[vertex] for vertex in members[:_MAX_MEMBERS]])
        if len(members) > _MAX_MEMBERS:
            listing += f" and {len(members) - _MAX_MEMBERS:,} more"
        panels.append(
            TextPanel(f"Cluster {group + 1}: {size}, conductance {number(conductance)}", lines=[listing])
        )
    explanation = Explanation(
        what="The vertices of each cluster. Clusters are numbered in the order of their first labels. A low "
        "conductance means that few of a cluster's edges leave it.",
        formula=CONDUCTANCE_FORMULA,
        suggestion="Raise clusters by one, and see which cluster splits.",
    )
    remedy = lopsided_remedy(result.params, clustering)
    return Picture(panels, _clusters_sentence(result), clusters_readout(result), explanation, remedy)


def draw_agreement(result: ClusterResult, _index: int, context: Context) -> Picture:
    """Show a table that counts the vertices by known group and by cluster."""
    if "attribute" not in result.summary:
        reason = "No vertex attribute puts this graph's vertices in known groups, as in karate or planted."
        return Picture([], reason, try_instead={"graph": "karate"} if is_named_graph(result.params) else {})
    attribute = result.summary["attribute"]
    score = number(result.summary["adjusted_rand"])
    groups = result.data.clustering.groups
    table = contingency_table(result.data.loaded.graph, groups, attribute, _MAX_ATTRIBUTE_VALUES)
    # The space keeps an attribute named "1" apart from cluster 1.
    columns: dict[str, list[Any]] = {f"{attribute} ": table.values}
    for cluster, counts in enumerate(table.counts.T.tolist(), start=1):
        columns[str(cluster)] = [count or "" for count in counts]
    lines = []
    if table.distinct_values > len(table.values):
        lines.append(f"The {len(table.values)} commonest of {table.distinct_values:,} values.")
    panel = TextPanel(f"Vertices by {attribute} (down) and cluster (across)", table=columns, lines=lines)
    explanation = Explanation(
        what="How many vertices have each value of the attribute and lie in each cluster. The clustering saw "
        "only the edges, so agreement shows that the groups shape who is joined to whom.",
        formula="adjusted Rand index = (pairs together in both − chance) / (the most possible − chance) = "
        f"{score}",
        suggestion="Choose karate with 2 clusters: the friendships predict how the club split.",
    )
    sentence = (
        f"Agreement with {attribute[:40]} is {score} by the adjusted Rand index, where 1 is a perfect match "
        "and 0 is chance."
    )
    return Picture([panel], sentence, clusters_readout(result), explanation)


def _clusters_layer(result: ClusterResult, context: Context) -> tuple[Network, str]:
    """Return the drawing of the clusters, and a sentence on what it leaves out, which may be empty."""
    loaded = result.data.loaded
    clustering = result.data.clustering
    is_cut = clustering.measures.is_cut
    if not is_drawable(loaded.graph):
        layer = vertices_layer(result, clustering.groups, context)
        if len(layer.positions) < loaded.graph.n:
            return layer, f"Only {len(layer.positions):,} vertices are drawn, and no edge."
        return layer, "No edge is drawn."
    layer = replace(network_layer(loaded, result.params, context), label="cluster", groups=clustering.groups)
    if clustering.measures.cut_edges <= _MAX_MARKED_EDGES:
        return replace(layer, marked=layer.edges[is_cut], marked_label="cut"), ""
    # A click could not tell a missing edge from one that is not drawn.
    uncut = replace(layer, edges=layer.edges[~is_cut], edges_name="uncut edges", toggle_edge=None)
    return uncut, "Cut edges are not drawn."


def _clusters_sentence(result: ClusterResult) -> str:
    """Return a sentence on the clusters' sizes and the edges cut, with any reason to doubt the clusters."""
    clustering = result.data.clustering
    measures = clustering.measures
    if clustering.k == 1:
        return "One cluster holds every vertex, and cuts no edge."
    if lopsided := lopsided_advice(result.params, clustering):
        return lopsided
    smallest = int(measures.sizes.min())
    largest = int(measures.sizes.max())
    if smallest == largest:
        sizes = f"{counted(largest, 'vertex', 'vertices')} each"
    elif clustering.k == 2:
        sizes = f"{largest:,} and {smallest:,} vertices"
    else:
        sizes = f"{smallest:,} to {largest:,} vertices"
    edges = counted(result.summary["edges"], "edge")
    outcome = f"{clustering.k} clusters of {sizes}, with {measures.cut_edges:,} of {edges} cut"
    if doubt := doubt_sentence(clustering):
        return f"{outcome}. {doubt}" if len(outcome) + len(doubt) + 2 <= MAX_SENTENCE else doubt
    if ambiguity := ambiguity_phrase(clustering):
        return f"{outcome}. Not unique: {ambiguity}."
    if clustering.k == result.summary["components"] and not measures.cut_edges:
        return f"{outcome}: they are the graph's components."
    return f"{outcome}."


def draw_bridges(result: ClusterResult, _index: int, context: Context) -> Picture:
    """Draw the vertices with most weight to other clusters, and list the heaviest cut edges."""
    clustering = result.data.clustering
    graph = clustering.graph
    if not clustering.measures.cut_edges:
        return Picture([], "No edge is cut, so nothing holds the clusters together.")
    bridges = find_bridges(graph, clustering.measures.is_cut)
    vertices = bridges.vertices[:_MAX_BRIDGE_VERTICES]
    groups = clustering.groups[vertices]
    layers = [
        Bars(
            f"cluster {group + 1}",
            np.flatnonzero(groups == group),
            bridges.outside_weights[:_MAX_BRIDGE_VERTICES][groups == group],
            colour=COLOUR_CYCLE[group % len(COLOUR_CYCLE)],
            width=0.6,
            horizontal=True,
        )
        for group in np.unique(groups).tolist()
    ]
    is_weighted = graph.weights is not None
    chart = Chart(
        f"Bridges of {result.data.loaded.name}",
        layers,
        x=Axis(f"{'weight' if is_weighted else 'edges'} to other clusters", low=0, integer=not is_weighted),
        y=Axis(names=[graph.labels[vertex] for vertex in vertices], reverse=True),
    )
    explanation = Explanation(
        what="A vertex's outside weight is that of its edges to other clusters. The bars show the vertices "
        "with the most outside weight. Below them are the heaviest cut edges, with ties ranked by the "
        "outside weights of their ends. The tables bridges and cut have all of them.",
        formula="the outside weights sum to twice the weight cut: "
        f"2 × {number(clustering.measures.cut_weight)}",
        suggestion="Under Edits, remove the first vertex, and see how far the weight cut falls.",
    )
    panels: list[Panel] = [chart, _edges_panel(bridges, graph.labels, is_weighted)]
    return Picture(panels, _bridges_sentence(result, bridges), clusters_readout(result), explanation)


def _edges_panel(bridges: Bridges, labels: tuple[str, ...], is_weighted: bool) -> TextPanel:
    entries = []
    for ends, weight in zip(bridges.edges[:_MAX_BRIDGE_EDGES], bridges.weights, strict=False):
        edge = "–".join(shortened(labels[end], _MAX_LABEL_LENGTH) for end in ends)
        entries.append(f"{edge} ({number(weight)})" if is_weighted else edge)
    more = len(bridges.edges) - len(entries)
    listing = "; ".join(entries) + (f"; and {more:,} more" if more else "")
    return TextPanel("Edges cut, the heaviest first" if is_weighted else "Edges cut", lines=[listing])


def _bridges_sentence(result: ClusterResult, bridges: Bridges) -> str:
    clustering = result.data.clustering
    measures = clustering.measures
    most = bridges.outside_weights[0]
    first = shortened(clustering.graph.labels[bridges.vertices[0]], _MAX_LABEL_LENGTH)
    if clustering.graph.weights is None:
        share = f"{most:,.0f} of the {counted(measures.cut_edges, 'edge')} cut"
    else:
        share = f"{number(most)} of the weight cut, {number(measures.cut_weight)}"
    return (
        f"{len(bridges.vertices):,} of {clustering.graph.n:,} vertices have an edge to another cluster. "
        f"None has more than vertex {first}, with {share}."
    )
