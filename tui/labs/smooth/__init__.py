"""Declare the smooth lab and its views: regression on a graph.

The lab smooths either a simulated signal, whose truth is known, or the user's own values.
"""

from tui.core.context import Context
from tui.core.lab import AnyResult, Companion, CursorAxis, Lab, Picture, View
from tui.labs.graph.drawing import graph_files
from tui.labs.risk import ComplexityIndex
from tui.labs.smooth import signal_views, values_views
from tui.labs.smooth.params import SmoothParams
from tui.labs.smooth.run import run


def _complexity_cursor(result: AnyResult) -> CursorAxis:
    has_penalty = result.params.has_penalty
    name = "λ" if has_penalty else "eigenvectors"
    return CursorAxis(name, result.data.complexities, default_index=result.data.best, log=has_penalty)


def _draw_graph(result: AnyResult, index: ComplexityIndex, context: Context) -> Picture:
    draw = values_views.draw_graph if result.params.values else signal_views.draw_graph
    return draw(result, index, context)


def _draw_fit(result: AnyResult, index: ComplexityIndex, context: Context) -> Picture:
    draw = values_views.draw_fit if result.params.values else signal_views.draw_fit
    return draw(result, index, context)


def _is_simulated(params: SmoothParams) -> bool:
    return not params.values


LAB = Lab(
    "smooth",
    params=SmoothParams,
    run=run,
    views=[
        View(
            "risk",
            "Bias², variance and error against complexity",
            signal_views.draw_risk,
            _complexity_cursor,
            when=_is_simulated,
            companion=Companion("signal", signal_views.smoothed_chart),
        ),
        View(
            "validation",
            "The error on hidden values against complexity",
            values_views.draw_validation,
            _complexity_cursor,
            when=lambda params: bool(params.values),
            companion=Companion("values", values_views.smoothed_chart),
        ),
        View(
            "graph",
            "The values on the graph, before and after smoothing",
            _draw_graph,
            _complexity_cursor,
            label="on the graph",
            summary=(),
        ),
        View(
            "fit",
            "The values before and after smoothing, vertex by vertex",
            _draw_fit,
            _complexity_cursor,
            label="vertex by vertex",
            summary=(),
        ),
        View(
            "gains",
            "What the filter keeps of each eigenvector",
            signal_views.draw_gains,
            _complexity_cursor,
            label="shrinkage",
            summary=(),
            when=_is_simulated,
        ),
    ],
    files=graph_files(),
)
