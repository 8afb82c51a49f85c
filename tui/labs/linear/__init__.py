"""Least squares and its remedies in d dimensions, with theory beside simulation."""

from engine.linear.methods import METHODS, acts_along_svd
from tui.core.lab import Lab, View
from tui.labs.linear.direction_views import direction_cursor, gains_view, noise_view
from tui.labs.linear.fit_views import bowl_view, paths_view
from tui.labs.linear.params import LinearParams
from tui.labs.linear.ranking_view import place_cursor, ranking_view
from tui.labs.linear.risk_view import risk_view
from tui.labs.linear.run import run
from tui.labs.linear.size_views import against_d_view, against_n_view, d_cursor, n_cursor
from tui.labs.linear.splits_view import splits_view
from tui.labs.linear.wording import complexity_cursor

VIEWS = [
    View("risk", "Risk against complexity", risk_view, cursor_axis=complexity_cursor),
    View("vs-d", "Least squares against the number of columns", against_d_view, cursor_axis=d_cursor),
    View("vs-n", "Least squares against the number of rows", against_n_view, cursor_axis=n_cursor),
    View("splits", "Two splits of the excess risk", splits_view, cursor_axis=complexity_cursor),
    View("noise", "Signal and noise in each direction", noise_view, cursor_axis=direction_cursor),
    View(
        "gains",
        "Gain in each direction",
        gains_view,
        cursor_axis=complexity_cursor,
        when=lambda params: acts_along_svd(METHODS[params.method]),
    ),
    View("paths", "Coefficient paths", paths_view, cursor_axis=complexity_cursor),
    View(
        "bowl",
        "The ridge objective",
        bowl_view,
        cursor_axis=complexity_cursor,
        when=lambda params: params.method == "ridge",
    ),
    View("ranking", "All methods, ranked", ranking_view, cursor_axis=place_cursor),
]

LAB = Lab("linear", LinearParams, run, VIEWS)
