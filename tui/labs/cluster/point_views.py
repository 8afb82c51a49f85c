"""Draw the vertices as points: in the spectral embedding, and at their coordinates beside k-means."""

from typing import Literal

import numpy as np

from engine.arrays import Floats, Ints
from engine.phrases import shortened
from graphs.clustering.agreement import adjusted_rand, numbered_like
from graphs.clustering.embedding import polygon_projection, share_between_groups
from tui.charts.geometry import thinned
from tui.charts.model import COLOUR_CYCLE, Axis, Chart, Points
from tui.core.context import Context
from tui.core.lab import Explanation, Picture
from tui.formatting import number
from tui.labs.cluster.display import clusters_readout, embedding_phrase, vertices_layer
from tui.labs.cluster.run import ClusterResult, k_means_groups
from tui.labs.graph.drawing import MAX_POINTS, has_positions, layout_sentence, why_not_drawn

_GLYPHS: tuple[Literal["ring", "cross", "dot"], ...] = ("ring", "cross", "dot")
_MAX_IN_LEGEND = 8
_MIN_POINTS_PER_CLUSTER = 20  # This many are drawn however many clusters share the chart.
_MAX_ATTRIBUTE_LENGTH = 24


def draw_embedding(result: ClusterResult, _index: int, context: Context) -> Picture:
    """Draw each vertex at its entries in the K lowest eigenvectors, coloured by cluster."""
    clustering = result.data.clustering
    k = clustering.k
    components = clustering.split.trimmed.kept_components
    if k == 1:
        return Picture([], "One cluster needs no embedding.")
    if k < components:
        reason = f"No embedding is needed: {k} clusters are made of {components:,} whole components."
        return Picture([], reason)

    has_row = ~np.isnan(clustering.split.embedding[:, 0])
    rows = clustering.split.embedding[has_row]
    groups = clustering.embedded_groups[has_row]
    what = f"Each vertex is a point: {embedding_phrase(result)}. Well-joined vertices land close together."
    if k == 2:
        positions = rows
        axes = ("first eigenvector", "second eigenvector")
    else:
        positions = polygon_projection(rows, groups, k)
        axes = (f"a projection of {k} dimensions", "")
        what += f" The {k} dimensions are projected so that the clusters' means are the corners of a polygon."
    chart = Chart(
        f"Embedding of {result.data.loaded.name}",
        [_cluster_points(positions[groups == group], group, k) for group in np.unique(groups).tolist()],
        x=Axis(axes[0]),
        y=Axis(axes[1]),
        square=True,
    )
    share = share_between_groups(rows, groups)
    if clustering.split.splits_components:
        sentence = (
            f"With each vertex placed by its {k} lowest eigenvectors, the share of their variance that lies "
            f"between the clusters is {number(share)}."
        )
    else:
        sentence = f"The {k} lowest eigenvectors put all of a component on one spot: {k} spots, {k} clusters."
    explanation = Explanation(
        what,
        formula=f"variance between the clusters' means / all variance = {number(share)}",
        suggestion="Choose moons and raise the noise or the neighbours: the spots spread, and then meet.",
    )
    return Picture([chart], sentence, clusters_readout(result), explanation)


def draw_kmeans(result: ClusterResult, _index: int, context: Context) -> Picture:
    """Draw the points twice: coloured by spectral cluster, and by the clusters that k-means finds."""
    data = result.data
    if not has_positions(data.loaded, result.params):
        return Picture([], why_not_drawn(data.loaded.graph), try_instead={"layout": "given"})
    groups = numbered_like(k_means_groups(data, result.params, context), data.clustering.groups)
    charts = [
        Chart(title, [vertices_layer(result, shown, context)], square=True)
        for title, shown in (("Spectral clustering", data.clustering.groups), ("k-means", groups))
    ]
    explanation = Explanation(
        what="k-means gives each point to the nearest of K centres, so its borders are straight. Spectral "
        "clustering follows chains of near neighbours, whatever their shape. "
        f"{layout_sentence(data.loaded, result.params)}",
        formula="k-means minimises Σ ‖x − the mean of x's cluster‖²",
        suggestion="Choose circles, where no straight border works. Then blobs, where k-means does as well.",
    )
    return Picture(charts, _kmeans_sentence(result, groups), clusters_readout(result), explanation)


def _cluster_points(positions: Floats, group: int, k: int) -> Points:
    """Return a scatter of the (m, 2) `positions` in the colour and glyph of cluster `group` (from 0).

    The points are thinned so that all `k` clusters fit in one chart.
    """
    # Coincident points count once, because a terminal draws a layer of many points with its smallest dots.
    _, distinct = np.unique(positions.round(9), axis=0, return_index=True)
    shown = np.sort(distinct)[thinned(len(distinct), max(MAX_POINTS // k, _MIN_POINTS_PER_CLUSTER))]
    x, y = positions[shown].round(12).T
    label = f"cluster {group + 1}" if k <= _MAX_IN_LEGEND else ""
    colour = COLOUR_CYCLE[group % len(COLOUR_CYCLE)]
    return Points(label, x, y, colour=colour, glyph=_GLYPHS[group % len(_GLYPHS)])


def _kmeans_sentence(result: ClusterResult, groups: Ints) -> str:
    summary = result.summary
    scale = "where 1 is a perfect match and 0 is chance"
    if "attribute" not in summary:
        agreement = adjusted_rand(result.data.clustering.groups, groups)
        return f"The two methods agree with each other at {number(agreement)}, {scale}."
    return (
        f"Agreement with {shortened(summary['attribute'], _MAX_ATTRIBUTE_LENGTH)} is "
        f"{number(summary['adjusted_rand'])} for spectral clustering and "
        f"{number(summary['kmeans_adjusted_rand'])} for k-means, {scale}."
    )
