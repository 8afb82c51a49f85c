"""Declare the cluster lab and its views: cuts and communities."""

from tui.core.lab import Companion, Lab, View
from tui.labs.cluster.count_views import draw_gap, draw_modularity, eigenvalues_chart, modularity_cursor
from tui.labs.cluster.params import ClusterParams
from tui.labs.cluster.partition_views import (
    clusters_chart,
    draw_agreement,
    draw_bridges,
    draw_graph,
    draw_members,
)
from tui.labs.cluster.point_views import draw_embedding, draw_kmeans
from tui.labs.cluster.report import method_paragraphs
from tui.labs.cluster.run import run
from tui.labs.cluster.sweep_views import cut_chart, draw_fiedler, draw_sweep, sweep_cursor
from tui.labs.graph.drawing import graph_files

_CLUSTERS = Companion("clusters", clusters_chart)
_EIGENVALUES = Companion("eigenvalues", eigenvalues_chart, is_cause=False)
_CUT = Companion("the cut", cut_chart)
_SIZE = ("vertices", "edges", "components")
_CHEEGER = ("cheeger_lower", "best_conductance", "cheeger_upper")

LAB = Lab(
    "cluster",
    params=ClusterParams,
    run=run,
    views=[
        View(
            "graph",
            "The graph, coloured by cluster",
            draw_graph,
            label="clusters",
            companion=_EIGENVALUES,
            summary=(*_SIZE, "regularized"),
        ),
        View(
            "gap",
            "The eigengap, which suggests how many clusters",
            draw_gap,
            label="eigengap",
            companion=_CLUSTERS,
            summary=("components", "clear_gap", "regularized"),
        ),
        View(
            "modularity",
            "Modularity against the number of clusters",
            draw_modularity,
            modularity_cursor,
            when=lambda p: not p.is_point_set,
            summary=("clusters", "regularized"),
        ),
        View(
            "embedding",
            "The vertices as points, by their eigenvectors",
            draw_embedding,
            companion=_CLUSTERS,
            summary=(),
        ),
        View(
            "kmeans",
            "The clusters beside those of k-means",
            draw_kmeans,
            when=lambda p: p.is_point_set,
            label="k-means",
            summary=(),
        ),
        View(
            "fiedler",
            "The sorted Fiedler vector",
            draw_fiedler,
            sweep_cursor,
            label="Fiedler",
            companion=_CUT,
            summary=(),
        ),
        View(
            "sweep",
            "The sweep's conductance, and Cheeger's bounds",
            draw_sweep,
            sweep_cursor,
            label="sweep cuts",
            companion=_CUT,
            summary=_CHEEGER,
        ),
        View(
            "bridges",
            "The vertices and edges that join the clusters",
            draw_bridges,
            summary=("cut_edges", "cut_weight"),
        ),
        View("members", "The members of each cluster", draw_members, summary=_SIZE),
        View(
            "agreement",
            "The clusters against a vertex attribute",
            draw_agreement,
            companion=_CLUSTERS,
            summary=("attribute", "adjusted_rand"),
        ),
    ],
    method=method_paragraphs,
    files=graph_files(clusters=lambda result: result.data.clustering.assignment),
)
