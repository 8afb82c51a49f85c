"""Cuts and communities."""

from tui.core.lab import Lab, View
from tui.labs.cluster import halves, views
from tui.labs.cluster.params import ClusterParams
from tui.labs.cluster.study import run

LAB = Lab(
    "cluster",
    ClusterParams,
    run,
    [
        View("graph", "The graph, coloured by cluster", views.on_graph),
        View("gap", "The eigengap, which suggests how many clusters", views.gap),
        View("fiedler", "The sorted Fiedler vector", halves.fiedler, halves.track),
        View("sweep", "The sweep's conductance, and Cheeger's bounds", halves.sweep, halves.track),
        View("members", "The members of each cluster", views.members),
        View("agreement", "The clusters against a vertex attribute", views.agreement),
    ],
)
