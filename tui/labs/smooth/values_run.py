"""The smooth lab's run on the user's own values: its summary, tables and notes."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Caution, Message, Parameter
from engine.phrases import counted, listed, quoted
from graphs.smoothing.measured import MeasuredSmoother, measured_smoother
from graphs.smoothing.validation import Validation, validate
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
    "best_cv_rmse": "LOO RMSE",
    "baseline_rmse": "RMSE of the mean",
    "cv_rmse": "LOO RMSE",
    "noisy": "measured",
    "signal": "values",
}


@dataclass(frozen=True)
class ValuesData:
    """What the views of the user's values draw."""

    chosen: ChosenGraph
    name: str  # of what was measured
    values: Floats  # (n,), with NaN where there is none
    smoother: MeasuredSmoother
    complexities: Floats | Ints
    validation: Validation

    @property
    def best(self) -> int:
        """The index of the complexity with the least leave-one-out error."""
        return self.validation.best

    def smoothed(self, index: int) -> Floats:
        """The smoothed and predicted values at the complexity with this index."""
        return self.smoother.apply(self.values, self.complexities[index])


ValuesResult = Result[SmoothParams, ValuesData]


def run_values(params: SmoothParams, context: Context) -> ValuesResult:
    """Smooth the values on the chosen graph, and find the leave-one-out error at each complexity."""
    chosen = choose_graph(params, context)
    graph = chosen.graph
    source = load_values(params, chosen, context)
    monitor = chosen.monitor(context)
    has_value = ~np.isnan(source.values)
    smoother = measured_smoother(graph, has_value, params.filter, params.normalized, context.limits, monitor)
    complexities = complexities_tried(params, smoother.filter)
    validation = validate(smoother, source.values, complexities, monitor)
    data = ValuesData(chosen, source.name, source.values, smoother, complexities, validation)
    return Result(
        params,
        data,
        summary={
            "vertices": graph.n,
            "edges": graph.m,
            "components": int(smoother.component.max()) + 1,
            "measured": len(smoother.measured),
            "predicted": len(smoother.predicted),
            "best_complexity": complexities[data.best].item(),
            "best_df": float(validation.df[data.best]),
            "best_cv_rmse": _number_or_none(validation.leave_one_out[data.best]),
            "baseline_rmse": _number_or_none(validation.baseline),
        },
        tables={
            "signal": partial(_signal_table, data),
            "validation": {"complexity": complexities, "cv_rmse": validation.leave_one_out},
        },
        notes=[*source.notes, *_coverage_notes(data), *_choice_notes(params, data), *graph_notes(graph)],
        credit=chosen.credit,
        main_tables=("signal", "validation"),
        labels=_LABELS | complexity_labels(params),
    )


def _number_or_none(value: float) -> float | None:
    return None if np.isnan(value) else float(value)


def _signal_table(data: ValuesData) -> Columns:
    return {"vertex": data.chosen.graph.labels, "noisy": data.values, "smoothed": data.smoothed(data.best)}


def _coverage_notes(data: ValuesData) -> list[str]:
    """Notes on the vertices that cannot be predicted, and on the values that cannot be left out."""
    smoother = data.smoother

    def named(vertices: Ints) -> str:
        return listed([quoted(data.chosen.graph.labels[vertex]) for vertex in vertices])

    notes: list[str] = []
    if len(unreached := smoother.unreached):
        vertices = counted(len(unreached), "vertex", "vertices")
        components = counted(len(np.unique(smoother.component[unreached])), "component")
        notes.append(
            Caution(f"No prediction for {vertices} in {components} with no value: {named(unreached)}.")
        )
    if len(alone := smoother.measured[~smoother.is_validated]):
        amount = counted(len(alone), "value")
        notes.append(f"Leave-one-out skips {amount} with no other in the same component: {named(alone)}.")
    return notes


def _choice_notes(params: SmoothParams, data: ValuesData) -> list[str]:
    """Notes on the chosen complexity, and on a Laplacian that does not leave equal values alone."""
    errors = data.validation.leave_one_out
    known = errors[~np.isnan(errors)]
    notes = skipping_notes(params, data.complexities)
    if len(known) and np.ptp(known) > 1e-9 * known.max():
        notes += end_notes(params, errors, data.best)
    if params.normalized:
        fact = "The normalised Laplacian pulls values towards a multiple of √degree. "
        notes.append(
            Message(fact, Parameter("laplacian", "combinatorial"), " pulls them towards each other.")
        )
    return notes
