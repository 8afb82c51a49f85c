"""Regression on your own data: every kernel or method along its path, chosen by cross-validation."""

from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

from tui.core.context import Context
from tui.core.lab import Lab, Result, View
from tui.labs.fit import error_views, model_views, shown, tables
from tui.labs.fit.notes import notes
from tui.labs.fit.params import FitParams, has_gamma
from tui.labs.fit.shown import Fit
from tui.labs.fit.study import Study, conduct

REPORTED = 6  # targets, and models of each, that get figures of their own


def run(params: FitParams, context: Context) -> Fit:
    def offer(estimate: Callable[[], Study], slow: bool) -> None:
        context.estimate(lambda: _result(params, estimate(), context), slow)

    return _result(params, conduct(params, context, offer), context)


def _result(params: FitParams, study: Study, context: Context) -> Fit:
    printed = ["best", "chosen"] if len(study.models) > 1 else ["best"]
    printed += ["coefficients"] * (not params.kernelised) + ["new_predictions"] * (study.new is not None)
    found = tables.tables(params, study, context.limits)
    return Result(
        params,
        study,
        tables.summary(params, study),
        found,
        notes(params, study),
        study.credit,
        printed,
        labels=tables.LABELS,
    )


def report(fit: Fit) -> list[tuple[str, Mapping[str, Any]]]:
    """The kernels compared, each one's errors, and each target's chosen model close up."""
    study = fit.data
    each = [*range(1, min(len(study.dataset.targets), REPORTED) + 1)]
    together: Sequence[int | None] = each if len(each) > 2 else [None]
    leaders = {id(model) for target in each for model in study.ranked(target - 1)[:REPORTED]}
    places = [place for place, model in enumerate(study.models, 1) if id(model) in leaders]
    shows: dict[str, tuple[Sequence[int | None], Sequence[int | None]]] = {
        **dict.fromkeys(("kernels", "gamma"), (together, [None])),
        "errors": (together, places),
        **dict.fromkeys(("predicted", "coefficients", "paths"), (each, [None])),
    }
    views = {view.name for view in LAB.views_for(fit.params)}
    return [
        (view, {"show_target": target, "show_model": model})
        for view, choices in shows.items()
        if view in views
        for target, model in product(*choices)
    ]


def _has_path(params: FitParams) -> bool:
    return params.method not in ("kernel", "ols") and not (params.penalised and params.lam is not None)


def _several_gammas(params: FitParams) -> bool:
    return params.kernelised and len(set(params.gamma)) > 1 and any(map(has_gamma, params.kernel))


LAB = Lab(
    "fit",
    FitParams,
    run,
    [
        View("errors", "Training, cross-validated and test error", error_views.errors, shown.track),
        View("kernels", "The kernels compared", error_views.kernels, shown.track, lambda p: p.kernelised),
        View("gamma", "The best error at each γ", error_views.gamma, when=_several_gammas),
        View("best", "Each model at its best", error_views.best),
        View("predicted", "Predicted against actual", model_views.predicted, shown.track),
        View(
            "weights",
            "The weight of each training row",
            model_views.weights,
            shown.track,
            lambda p: p.kernelised,
        ),
        View(
            "coefficients",
            "The coefficients",
            model_views.coefficients,
            shown.track,
            lambda p: not p.kernelised,
        ),
        View("paths", "The coefficients along the path", model_views.paths, shown.track, _has_path),
        View("new", "Predictions at new rows", model_views.new, when=lambda p: bool(p.predict)),
        View("data", "The data as it was read", model_views.data),
    ],
    report,
)
