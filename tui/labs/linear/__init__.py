"""Least squares and its remedies in d dimensions, with theory beside simulation."""

from engine.linear.methods import METHODS, acts_along_svd
from tui.core.lab import Companion, Lab, View
from tui.labs.linear.bowl_view import bowl_view
from tui.labs.linear.direction_views import direction_cursor, gains_view, noise_view
from tui.labs.linear.fit_views import coefficients_chart, paths_view
from tui.labs.linear.params import LinearParams
from tui.labs.linear.ranking_view import place_cursor, ranking_view
from tui.labs.linear.risk_view import risk_view
from tui.labs.linear.run import run
from tui.labs.linear.size_views import against_d_view, against_n_view, d_cursor, n_cursor
from tui.labs.linear.splits_view import splits_view
from tui.labs.linear.wording import complexity_cursor

VIEWS = [
    View(
        "risk",
        "Risk against complexity",
        risk_view,
        cursor_axis=complexity_cursor,
        companion=Companion("coefficients", coefficients_chart),
        summary=("best_complexity", "best_test"),
    ),
    View(
        "vs-d",
        "Least squares against the number of columns",
        against_d_view,
        cursor_axis=d_cursor,
        label="columns",
        summary=(),
    ),
    View(
        "vs-n",
        "Least squares against the number of rows",
        against_n_view,
        cursor_axis=n_cursor,
        label="rows",
        summary=("samples_needed",),
    ),
    View("splits", "Two splits of the excess risk", splits_view, cursor_axis=complexity_cursor, summary=()),
    View(
        "noise",
        "Signal and noise in each direction",
        noise_view,
        cursor_axis=direction_cursor,
        summary=("expected_norm2", "effective_dimension"),
    ),
    View(
        "gains",
        "Gain in each direction",
        gains_view,
        cursor_axis=complexity_cursor,
        when=lambda params: acts_along_svd(METHODS[params.method]),
        label="shrinkage",
        summary=("best_complexity",),
    ),
    View(
        "paths", "Coefficient paths", paths_view, cursor_axis=complexity_cursor, summary=("best_complexity",)
    ),
    View(
        "bowl",
        "The loss's contours, and the fit",
        bowl_view,
        cursor_axis=complexity_cursor,
        when=lambda params: METHODS[params.method].shrinks,
        label="contours",
        summary=("best_complexity",),
    ),
    View("ranking", "All methods, ranked", ranking_view, cursor_axis=place_cursor, summary=()),
]

LAB = Lab("linear", LinearParams, run, VIEWS)
