"""The smooth lab: regression on a graph, where the two subjects meet."""

from tui.core.lab import Lab, View
from tui.labs.graph.export import graph_files
from tui.labs.smooth.params import SmoothParams
from tui.labs.smooth.run import cursor_axis, run_smooth
from tui.labs.smooth.views import draw_fit, draw_gains, draw_graph, draw_risk

LAB = Lab(
    "smooth",
    params=SmoothParams,
    run=run_smooth,
    views=[
        View(
            "graph", "The truth, the noisy signal and the smoothed one, on the graph", draw_graph, cursor_axis
        ),
        View("risk", "Bias², variance and error against complexity", draw_risk, cursor_axis),
        View("fit", "The three signals, vertex by vertex", draw_fit, cursor_axis),
        View("gains", "What the filter keeps of each eigenvector", draw_gains, cursor_axis),
    ],
    files=graph_files(),
)
