"""Least squares and its remedies in d dimensions, with theory beside simulation."""

from engine.methods import METHODS, along_directions
from tui.core.lab import Lab, View
from tui.labs.linear.direction_views import direction_track, gains, noise
from tui.labs.linear.fit_views import bowl, paths
from tui.labs.linear.params import LinearParams
from tui.labs.linear.ranking import place_track, ranking
from tui.labs.linear.risk_views import risk, splits
from tui.labs.linear.size_views import against_d, against_n, d_track, n_track
from tui.labs.linear.study import complexity_track, run

LAB = Lab(
    "linear",
    LinearParams,
    run,
    [
        View("risk", "Risk against complexity", risk, complexity_track),
        View("vs-d", "Least squares against the number of columns", against_d, d_track),
        View("vs-n", "Least squares against the number of rows", against_n, n_track),
        View("splits", "Two splits of the excess risk", splits, complexity_track),
        View("noise", "Signal and noise in each direction", noise, direction_track),
        View(
            "gains",
            "Gain in each direction",
            gains,
            complexity_track,
            lambda p: along_directions(METHODS[p.method]),
        ),
        View("paths", "Coefficient paths", paths, complexity_track),
        View("bowl", "The ridge objective", bowl, complexity_track, lambda p: p.method == "ridge"),
        View("ranking", "All methods, ranked", ranking, place_track),
    ],
)
