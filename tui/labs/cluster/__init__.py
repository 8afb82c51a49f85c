"""The cluster lab: cuts and communities."""

from tui.core.lab import Lab, View
from tui.labs.cluster.bridges_view import draw_bridges
from tui.labs.cluster.gap_view import draw_gap
from tui.labs.cluster.method import method_paragraphs
from tui.labs.cluster.modularity_view import draw_modularity, modularity_axis
from tui.labs.cluster.params import ClusterParams
from tui.labs.cluster.point_views import draw_embedding, draw_kmeans
from tui.labs.cluster.run import run_cluster
from tui.labs.cluster.sweep_views import cursor_axis, draw_fiedler, draw_sweep
from tui.labs.cluster.views import draw_agreement, draw_graph, draw_members
from tui.labs.graph.export import graph_files

LAB = Lab(
    "cluster",
    params=ClusterParams,
    run=run_cluster,
    views=[
        View("graph", "The graph, coloured by cluster", draw_graph),
        View("gap", "The eigengap, which suggests how many clusters", draw_gap),
        View(
            "modularity",
            "Modularity against the number of clusters",
            draw_modularity,
            modularity_axis,
            when=lambda p: not p.is_point_set,
        ),
        View("embedding", "The vertices as points, by their eigenvectors", draw_embedding),
        View("kmeans", "The clusters beside those of k-means", draw_kmeans, when=lambda p: p.is_point_set),
        View("fiedler", "The sorted Fiedler vector", draw_fiedler, cursor_axis),
        View("sweep", "The sweep's conductance, and Cheeger's bounds", draw_sweep, cursor_axis),
        View("bridges", "The vertices and edges that join the clusters", draw_bridges),
        View("members", "The members of each cluster", draw_members),
        View("agreement", "The clusters against a vertex attribute", draw_agreement),
    ],
    method=method_paragraphs,
    files=graph_files(clusters=lambda result: result.data.clustering.assignment),
)
