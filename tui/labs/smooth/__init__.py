"""The smooth lab: regression on a graph, where the two subjects meet.

It smooths either a simulated signal, whose truth is known, or the user's own values.
"""

from tui.core.context import Context
from tui.core.lab import AnyResult, Companion, CursorAxis, Lab, Picture, View
from tui.labs.graph.export import graph_files
from tui.labs.smooth import signal_views, values_views
from tui.labs.smooth.params import SmoothParams
from tui.labs.smooth.signal_run import run_signal
from tui.labs.smooth.values_run import run_values


def _run(params: SmoothParams, context: Context) -> AnyResult:
    return run_values(params, context) if params.values else run_signal(params, context)


def _cursor_axis(result: AnyResult) -> CursorAxis:
    has_penalty = result.params.has_penalty
    name = "λ" if has_penalty else "eigenvectors"
    return CursorAxis(name, result.data.complexities, default_index=result.data.best, log=has_penalty)


def _draw_graph(result: AnyResult, cursor: int, context: Context) -> Picture:
    draw = values_views.draw_graph if result.params.values else signal_views.draw_graph
    return draw(result, cursor, context)


def _draw_fit(result: AnyResult, cursor: int, context: Context) -> Picture:
    draw = values_views.draw_fit if result.params.values else signal_views.draw_fit
    return draw(result, cursor, context)


def _is_simulated(params: SmoothParams) -> bool:
    return not params.values


LAB = Lab(
    "smooth",
    params=SmoothParams,
    run=_run,
    views=[
        View(
            "risk",
            "Bias², variance and error against complexity",
            signal_views.draw_risk,
            _cursor_axis,
            when=_is_simulated,
            companion=Companion("signal", signal_views.smoothed_chart),
        ),
        View(
            "validation",
            "The error on hidden values against complexity",
            values_views.draw_validation,
            _cursor_axis,
            when=lambda params: bool(params.values),
            companion=Companion("values", values_views.smoothed_chart),
        ),
        View(
            "graph",
            "The values on the graph, before and after smoothing",
            _draw_graph,
            _cursor_axis,
            label="on the graph",
            summary=(),
        ),
        View(
            "fit",
            "The values before and after smoothing, vertex by vertex",
            _draw_fit,
            _cursor_axis,
            label="vertex by vertex",
            summary=(),
        ),
        View(
            "gains",
            "What the filter keeps of each eigenvector",
            signal_views.draw_gains,
            _cursor_axis,
            label="shrinkage",
            summary=(),
            when=_is_simulated,
        ),
    ],
    files=graph_files(),
)
