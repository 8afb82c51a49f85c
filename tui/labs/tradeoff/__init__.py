"""Declare the tradeoff lab and its views: bias and variance on a curve that you can see."""

from tui.core.lab import Animation, Companion, Lab, View
from tui.labs.tradeoff.fit_views import draw_fits, draw_sample, draw_sample_frame, sample_chart, set_count
from tui.labs.tradeoff.params import TradeoffParams
from tui.labs.tradeoff.risk_views import (
    complexity_cursor,
    draw_pointwise,
    draw_risk,
    draw_sets,
    draw_sets_frame,
)
from tui.labs.tradeoff.run import run

_SAMPLE_FIT = Companion("the fit", sample_chart)
_SAMPLE_ANIMATION = Animation(set_count, draw_sample_frame)
_BEST_SUMMARY = ("best_complexity", "best_test")

VIEWS = [
    View(
        "risk",
        "Risk against complexity",
        draw_risk,
        cursor_axis=complexity_cursor,
        companion=_SAMPLE_FIT,
        summary=_BEST_SUMMARY,
    ),
    View(
        "sets",
        "Each training set's errors",
        draw_sets,
        cursor_axis=complexity_cursor,
        label="training sets",
        animation=Animation(set_count, draw_sets_frame),
        summary=(),
    ),
    View(
        "fits",
        "Fitted curves and their mean",
        draw_fits,
        cursor_axis=complexity_cursor,
        animation=_SAMPLE_ANIMATION,
        summary=_BEST_SUMMARY,
    ),
    View(
        "pointwise",
        "Bias² and variance along x",
        draw_pointwise,
        cursor_axis=complexity_cursor,
        label="along x",
        companion=_SAMPLE_FIT,
        summary=(),
    ),
    View(
        "sample",
        "One training set and its fit",
        draw_sample,
        cursor_axis=complexity_cursor,
        label="one set",
        animation=_SAMPLE_ANIMATION,
        summary=(),
    ),
]

LAB = Lab("tradeoff", TradeoffParams, run, VIEWS)
