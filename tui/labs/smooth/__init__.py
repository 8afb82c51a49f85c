"""Regression on a graph, where the two subjects meet."""

from tui.core.lab import Lab, View
from tui.labs.smooth import views
from tui.labs.smooth.params import SmoothParams
from tui.labs.smooth.study import run, track

LAB = Lab(
    "smooth",
    SmoothParams,
    run,
    [
        View(
            "graph", "The truth, the noisy signal and the smoothed one, on the graph", views.on_graph, track
        ),
        View("risk", "Bias², variance and error against complexity", views.risk, track),
        View("fit", "The three signals, vertex by vertex", views.fit, track),
        View("gains", "What the filter keeps of each eigenvector", views.gains, track),
    ],
)
