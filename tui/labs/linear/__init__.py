"""Declare the linear lab and its views: least squares and its remedies in d dimensions."""

from engine.linear.methods import METHODS, acts_along_svd
from tui.core.lab import Companion, Lab, View
from tui.labs.linear.bowl_view import draw_bowl
from tui.labs.linear.coefficient_views import coefficients_chart, draw_paths
from tui.labs.linear.direction_views import direction_cursor, draw_gains, draw_noise
from tui.labs.linear.display import complexity_cursor
from tui.labs.linear.params import LinearParams
from tui.labs.linear.ranking_view import draw_ranking, rank_cursor
from tui.labs.linear.risk_view import draw_risk
from tui.labs.linear.run import run
from tui.labs.linear.size_views import d_cursor, draw_against_d, draw_against_n, n_cursor
from tui.labs.linear.splits_view import draw_splits

VIEWS = [
    View(
        "risk",
        "Risk against complexity",
        draw_risk,
        cursor_axis=complexity_cursor,
        companion=Companion("coefficients", coefficients_chart),
        summary=("best_complexity", "best_test"),
    ),
    View(
        "vs-d",
        "Least squares against the number of columns",
        draw_against_d,
        cursor_axis=d_cursor,
        label="columns",
        summary=(),
    ),
    View(
        "vs-n",
        "Least squares against the number of rows",
        draw_against_n,
        cursor_axis=n_cursor,
        label="rows",
        summary=("samples_needed",),
    ),
    View("splits", "Two splits of the excess risk", draw_splits, cursor_axis=complexity_cursor, summary=()),
    View(
        "noise",
        "Signal and noise in each direction",
        draw_noise,
        cursor_axis=direction_cursor,
        summary=("expected_norm2", "effective_dimension"),
    ),
    View(
        "gains",
        "Gain in each direction",
        draw_gains,
        cursor_axis=complexity_cursor,
        when=lambda params: acts_along_svd(METHODS[params.method]),
        label="shrinkage",
        summary=("best_complexity",),
    ),
    View(
        "paths", "Coefficient paths", draw_paths, cursor_axis=complexity_cursor, summary=("best_complexity",)
    ),
    View(
        "bowl",
        "The loss's contours, and the fit",
        draw_bowl,
        cursor_axis=complexity_cursor,
        when=lambda params: METHODS[params.method].shrinks,
        label="contours",
        summary=("best_complexity",),
    ),
    View("ranking", "All methods, ranked", draw_ranking, cursor_axis=rank_cursor, summary=()),
]

LAB = Lab("linear", LinearParams, run, VIEWS)
