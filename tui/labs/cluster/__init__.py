"""The cluster lab: cuts and communities."""

from tui.core.lab import Lab, View
from tui.labs.cluster.gap_view import draw_gap
from tui.labs.cluster.params import ClusterParams
from tui.labs.cluster.run import run_cluster
from tui.labs.cluster.sweep_views import cursor_axis, draw_fiedler, draw_sweep
from tui.labs.cluster.views import draw_agreement, draw_graph, draw_members

LAB = Lab(
    "cluster",
    params=ClusterParams,
    run=run_cluster,
    views=[
        View("graph", "The graph, coloured by cluster", draw_graph),
        View("gap", "The eigengap, which suggests how many clusters", draw_gap),
        View("fiedler", "The sorted Fiedler vector", draw_fiedler, cursor_axis),
        View("sweep", "The sweep's conductance, and Cheeger's bounds", draw_sweep, cursor_axis),
        View("members", "The members of each cluster", draw_members),
        View("agreement", "The clusters against a vertex attribute", draw_agreement),
    ],
)
