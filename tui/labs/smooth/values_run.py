"""The smooth lab's run on the user's own values: its summary, tables and notes."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from graphs.smoothing.choice import coverage_of, values_smoother
from graphs.smoothing.notes import laplacian_notes, unreached_notes, validation_notes
from graphs.smoothing.smoother import Coverage, Fits, Validation
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import Result
from tui.labs.graph.load import ChosenGraph, choose_graph
from tui.labs.graph.wording import graph_notes
from tui.labs.smooth.complexity import complexities_tried, complexity_labels, end_notes, skipping_notes
from tui.labs.smooth.params import SmoothParams
from tui.labs.smooth.values_source import load_values

_LABELS = {
    "measured": "with a value",
    "best_df": "df at the best",
    "best_df_se": "± df",
    "baseline_rmse": "RMSE of the mean",
    "noisy": "measured",
    "signal": "values",
}


@dataclass(frozen=True)
class ValuesData:
    """What the views of the user's values draw."""

    chosen: ChosenGraph
    name: str  # of what was measured
    fits: Fits
    validation: Validation

    @property
    def complexities(self) -> Floats | Ints:
        """Each λ or k that was tried."""
        return self.fits.complexities

    @property
    def coverage(self) -> Coverage:
        """Return which vertices have a value from the user, and which others the smoother can predict."""
        return self.fits.smoother.coverage

    @property
    def best(self) -> int:
        """The index of the complexity with the least error on hidden values."""
        return self.validation.best

    @property
    def method(self) -> str:
        """The short name of the validation: LOO if it is exact, and CV if it comes from folds."""
        return "CV" if self.validation.held_out else "LOO"


ValuesResult = Result[SmoothParams, ValuesData]


def run_values(params: SmoothParams, context: Context) -> ValuesResult:
    """Smooth the values on the chosen graph, and find the error on hidden values at each complexity."""
    chosen = choose_graph(params, context)
    graph = chosen.graph
    limits = context.limits
    source = load_values(params, chosen, context)
    monitor = chosen.monitor(context)
    coverage = coverage_of(graph, ~np.isnan(source.values), params.filter, limits)
    smoother = values_smoother(
        graph, coverage, params.filter, params.normalized, limits, monitor, count=params.count
    )
    complexities = complexities_tried(params, graph, smoother, monitor)
    validation = smoother.validate(source.values, complexities, monitor)
    data = ValuesData(chosen, source.name, Fits(smoother, source.values, complexities), validation)
    errors = validation.at_best()
    df, df_se = data.fits.df(data.best, monitor)

    notes = [*source.notes, *unreached_notes(graph, coverage), *validation_notes(graph, coverage, validation)]
    notes += skipping_notes(params, graph.n, complexities)
    if not validation.is_flat:
        notes += end_notes(params, graph.n, complexities, validation.cv, data.best)
    rmse = f"{data.method} RMSE"
    rmse_labels = {"cv_rmse": rmse, "best_cv_rmse": rmse, "cv_rmse_se": "± RMSE", "best_cv_rmse_se": "± RMSE"}
    return Result(
        params,
        data,
        summary={
            "vertices": graph.n,
            "edges": graph.m,
            **chosen.points_summary,
            "components": int(coverage.component.max()) + 1,
            "measured": len(coverage.measured),
            "predicted": len(coverage.predicted),
            "best_complexity": complexities[data.best].item(),
            "best_df": df,
            **({"best_df_se": df_se} if validation.held_out else {}),
            "best_cv_rmse": errors["cv_rmse"],
            **({"best_cv_rmse_se": errors["cv_rmse_se"]} if validation.held_out else {}),
            "baseline_rmse": errors["baseline_rmse"],
        },
        tables={
            "signal": partial(_signal_table, data, context),
            "validation": {
                "complexity": complexities,
                "cv_rmse": validation.cv,
                **({"cv_rmse_se": validation.cv_se} if validation.held_out else {}),
            },
        },
        notes=[*notes, *laplacian_notes(params.normalized), *graph_notes(graph)],
        credit=chosen.credit,
        corrected=chosen.omits_identifiers,
        main_tables=("signal", "validation"),
        labels=_LABELS | rmse_labels | complexity_labels(params),
    )


def _signal_table(data: ValuesData, context: Context) -> Columns:
    smoothed = data.fits.smoothed(data.best, context)
    return {"vertex": data.chosen.graph.labels, "noisy": data.fits.values, "smoothed": smoothed}
