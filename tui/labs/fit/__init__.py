"""Declare the fit lab and its views: regression on your own data, tuned by cross-validation."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from tui.core.lab import Companion, Lab, View
from tui.labs.fit.comparison_view import draw_comparison
from tui.labs.fit.data_view import draw_data
from tui.labs.fit.display import complexity_cursor
from tui.labs.fit.error_views import draw_best, draw_errors, draw_gamma, draw_kernels, errors_chart
from tui.labs.fit.model_views import draw_coefficients, draw_paths, draw_weights
from tui.labs.fit.params import FitParams
from tui.labs.fit.prediction_views import draw_new_rows, draw_predicted, predicted_chart
from tui.labs.fit.refit_views import (
    decomposition_cursor,
    decomposition_table,
    draw_decomposition,
    draw_learning,
    learning_table,
)
from tui.labs.fit.report import method_paragraphs
from tui.labs.fit.result import FitResult
from tui.labs.fit.run import run

MAX_REPORTED = 6  # targets, and models of each, that get figures of their own


def _is_kernel(params: FitParams) -> bool:
    return params.kernelised


def _is_linear(params: FitParams) -> bool:
    return not params.kernelised


def _has_coefficient_path(params: FitParams) -> bool:
    is_one_penalty = params.penalised and params.lam is not None
    return params.method not in ("kernel", "ols") and not is_one_penalty


_PREDICTIONS = Companion("predictions", predicted_chart)
_ERRORS = Companion("errors", errors_chart, is_cause=False)
_ROWS = ("train_rows", "test_rows", "split", "validation")

VIEWS = [
    View(
        "errors",
        "Training, cross-validated and test error",
        draw_errors,
        cursor_axis=complexity_cursor,
        companion=_PREDICTIONS,
        summary=_ROWS,
    ),
    View(
        "kernels",
        "The kernels compared",
        draw_kernels,
        cursor_axis=complexity_cursor,
        when=_is_kernel,
        summary=(),
    ),
    View(
        "gamma",
        "The best error at each γ",
        draw_gamma,
        when=lambda params: params.kernelised and params.has_several_gammas,
        label="scale γ",
        summary=(),
    ),
    View("best", "Each model at its best", draw_best, label="ranking", summary=_ROWS),
    View(
        "comparison",
        "Which model is best, and how surely",
        draw_comparison,
        opens_when=lambda params: params.compares,
        summary=_ROWS,
        report_section="findings",
    ),
    View(
        "learning",
        "Would more data help?",
        draw_learning,
        costly_table=learning_table,
        label="more data",
        summary=(),
        report_section="findings",
    ),
    View(
        "decomposition",
        "Is the error bias or variance?",
        draw_decomposition,
        cursor_axis=decomposition_cursor,
        costly_table=decomposition_table,
        label="bias or variance",
        summary=(),
        report_section="findings",
    ),
    View(
        "predicted",
        "Predicted against actual",
        draw_predicted,
        cursor_axis=complexity_cursor,
        companion=_ERRORS,
        summary=(),
    ),
    View(
        "weights",
        "The weight of each training row",
        draw_weights,
        cursor_axis=complexity_cursor,
        when=_is_kernel,
        label="row weights",
        summary=(),
    ),
    View(
        "coefficients",
        "The coefficients",
        draw_coefficients,
        cursor_axis=complexity_cursor,
        when=_is_linear,
        companion=_ERRORS,
        summary=(),
    ),
    View(
        "paths",
        "The coefficients along the path",
        draw_paths,
        cursor_axis=complexity_cursor,
        when=_has_coefficient_path,
        summary=(),
    ),
    View(
        "new",
        "Predictions at new rows",
        draw_new_rows,
        when=lambda params: bool(params.predict),
        label="new rows",
        summary=(),
    ),
    View("data", "The data as it was read", draw_data, report_section="data", summary=("rows", "rank")),
]


def report(result: FitResult) -> list[tuple[str, Mapping[str, Any]]]:
    """Return a report's figures, each as a view's name and the parameters to draw it with."""
    selection = result.data.selection
    targets = range(min(len(selection.targets), MAX_REPORTED))
    leaders = {model for target in targets for model in selection.ranked_models(target)[:MAX_REPORTED]}
    # The parameters count from 1.
    each_model = [number for number, model in enumerate(selection.models, start=1) if model in leaders]
    each_target = [target + 1 for target in targets]
    wanted: dict[str, tuple[Sequence[int | None], Sequence[int | None]]] = {
        "comparison": (each_target, [None]),
        "learning": (each_target, [None]),
        "decomposition": (each_target, [None]),
        "kernels": (each_target, [None]),
        "gamma": (each_target, [None]),
        "errors": (each_target, each_model),
        "predicted": (each_target, [None]),
        "coefficients": (each_target, [None]),
        "paths": (each_target, [None]),
    }
    available = {view.name for view in LAB.views_for(result.params)}
    return [
        (view, {"show_target": target, "show_model": model})
        for view, (shown_targets, shown_models) in wanted.items()
        if view in available
        for target, model in product(shown_targets, shown_models)
    ]


LAB = Lab("fit", FitParams, run, VIEWS, report=report, method=method_paragraphs)
