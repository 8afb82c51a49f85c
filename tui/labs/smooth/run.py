"""Run the smooth lab on a simulated signal or the user's values, with its summary, tables and notes."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Caution, InputError, Message, Parameter
from engine.monitor import Monitor
from engine.phrases import counted, listed, quoted
from engine.risk.bias_variance import Risk
from graphs.graph import Graph
from graphs.smoothing.choice import coverage_of, penalties_to_try, signal_smoother, values_smoother
from graphs.smoothing.iterative import IterativeSmoother
from graphs.smoothing.notes import laplacian_notes, truncation_notes, unreached_notes, validation_notes
from graphs.smoothing.signals import true_signal, with_noise
from graphs.smoothing.smoother import Coverage, Fits, Smoother, Validation
from graphs.smoothing.truncation import Truncation
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import AnyResult, Result
from tui.core.sources import load_file
from tui.labs.graph.display import graph_notes
from tui.labs.graph.load import LoadedGraph, graph_from_params
from tui.labs.grid import grid_end_notes
from tui.labs.risk import RISK_LABELS, risk_table
from tui.labs.smooth.params import SmoothParams

if TYPE_CHECKING:
    from graphs.readwrite.vertex_values import VertexValues

_VALUES_LABELS = {
    "measured": "with a value",
    "best_df": "df at the best",
    "best_df_se": "± df",
    "baseline_rmse": "RMSE of the mean",
    "noisy": "measured",
    "signal": "values",
}


@dataclass(frozen=True)
class SignalData:
    """Hold a simulated signal on a graph, its smoothed fits and their risk, for the views of `smooth`."""

    loaded: LoadedGraph
    truth: Floats
    fits: Fits  # of the truth plus noise
    risk: Risk
    df_se: Floats
    probes: int  # the number of random probes that estimate the variance and df; 0 if those are exact

    @property
    def complexities(self) -> Floats | Ints:
        """Return each λ or k that was tried."""
        return self.fits.complexities

    @property
    def noisy(self) -> Floats:
        """Return the simulated observations, the true signal plus seeded Gaussian noise: (n,)."""
        return self.fits.values

    @property
    def best(self) -> int:
        """Return the index of the complexity with the least test error."""
        return self.risk.best

    @property
    def is_first_estimate(self) -> bool:
        """Return whether this is a rough estimate that is shown while the exact result is computed."""
        return isinstance(self.fits.smoother, IterativeSmoother) and self.fits.smoother.is_rough


SignalResult = Result[SmoothParams, SignalData]


def run(params: SmoothParams, context: Context) -> AnyResult:
    """Smooth the user's values if there are any, and otherwise a simulated signal."""
    return _run_values(params, context) if params.values else _run_signal(params, context)


def _run_signal(params: SmoothParams, context: Context) -> SignalResult:
    """Put a noisy signal on the graph, and find the filter's risk at each complexity."""
    loaded = graph_from_params(params, context)
    result_with = partial(_signal_result, params, loaded, context)
    monitor = context.subtask(key=loaded.key, convert=result_with)
    return result_with(
        signal_smoother(
            loaded.graph, params.filter, params.normalized, context.limits, monitor, count=params.count
        )
    )


def _signal_result(
    params: SmoothParams, loaded: LoadedGraph, context: Context, smoother: Smoother
) -> SignalResult:
    graph = loaded.graph
    monitor = loaded.monitor(context)
    truth = monitor.cached(("signal", params.signal), lambda: true_signal(graph, params.signal))
    complexities = _complexities_to_try(params, graph, smoother, monitor)
    found = smoother.risk(truth, params.sigma, complexities, monitor)
    risk = found.risk
    fits = Fits(smoother, with_noise(truth, params.sigma, params.seed), complexities)
    data = SignalData(loaded, truth, fits, risk, found.df_se, found.probes)

    notes = graph_notes(graph)
    if data.is_first_estimate:
        notes.append(Caution("These numbers are a first estimate. The exact ones will replace them."))
    else:
        notes += [] if risk.is_flat else _end_notes(params, graph.n, complexities, risk.test, risk.best)
        if data.probes:
            notes.append(
                "The graph is too large for every eigenvalue, so the variance and df are estimated from "
                f"{counted(data.probes, 'random probe')}. The bias is exact."
            )
    notes += _skipped_k_notes(params, graph.n, complexities)
    return Result(
        params,
        data,
        summary={
            "vertices": graph.n,
            "edges": graph.m,
            **loaded.points_summary,
            "components": int(smoother.coverage.component.max()) + 1,
            "best_complexity": complexities[risk.best].item(),
            "best_df": float(risk.df[risk.best]),
            **({"best_df_se": float(data.df_se[risk.best])} if data.probes else {}),
            "best_test": float(risk.test[risk.best]),
            **({"best_test_se": float(risk.test_se[risk.best])} if data.probes else {}),
        },
        tables={
            "risk": partial(risk_table, complexities, risk),
            "signal": partial(_signal_table, data, context),
        },
        notes=notes,
        credit=loaded.credit,
        corrected=loaded.omits_identifiers,
        labels=RISK_LABELS | {"best_df_se": "± df", "best_test_se": "± test"} | _complexity_labels(params),
    )


def _signal_table(data: SignalData, context: Context) -> Columns:
    return {
        "vertex": data.loaded.graph.labels,
        "truth": data.truth,
        "noisy": data.noisy,
        "smoothed": data.fits.smoothed(data.best, context),
    }


@dataclass(frozen=True)
class ValuesData:
    """Hold the user's values on a graph, their smoothed fits and the validation errors, for the views."""

    loaded: LoadedGraph
    name: str  # the name of the measured quantity
    fits: Fits
    validation: Validation

    @property
    def complexities(self) -> Floats | Ints:
        """Return each λ or k that was tried."""
        return self.fits.complexities

    @property
    def coverage(self) -> Coverage:
        """Return which vertices have a value from the user, and which others the smoother can predict."""
        return self.fits.smoother.coverage

    @property
    def best(self) -> int:
        """Return the index of the complexity with the least validation error."""
        return self.validation.best

    @property
    def method(self) -> str:
        """Return the short name of the validation: "LOO" if it is exact, or "CV" if it comes from folds."""
        return "CV" if self.validation.held_out else "LOO"


ValuesResult = Result[SmoothParams, ValuesData]


def _run_values(params: SmoothParams, context: Context) -> ValuesResult:
    """Smooth the user's values on the graph, and find the validation error at each complexity."""
    loaded = graph_from_params(params, context)
    graph = loaded.graph
    limits = context.limits
    source = _load_values(params, loaded, context)
    monitor = loaded.monitor(context)
    coverage = coverage_of(graph, ~np.isnan(source.values), params.filter, limits)
    smoother = values_smoother(
        graph, coverage, params.filter, params.normalized, limits, monitor, count=params.count
    )
    complexities = _complexities_to_try(params, graph, smoother, monitor)
    validation = smoother.validate(source.values, complexities, monitor)
    data = ValuesData(loaded, source.name, Fits(smoother, source.values, complexities), validation)
    errors = validation.at_best()
    df, df_se = data.fits.df(data.best, monitor)

    notes = [*source.notes, *unreached_notes(graph, coverage), *validation_notes(graph, coverage, validation)]
    notes += _skipped_k_notes(params, graph.n, complexities)
    if not validation.is_flat:
        notes += _end_notes(params, graph.n, complexities, validation.cv, data.best)
    rmse = f"{data.method} RMSE"
    rmse_labels = {"cv_rmse": rmse, "best_cv_rmse": rmse, "cv_rmse_se": "± RMSE", "best_cv_rmse_se": "± RMSE"}
    return Result(
        params,
        data,
        summary={
            "vertices": graph.n,
            "edges": graph.m,
            **loaded.points_summary,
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
            "signal": partial(_values_table, data, context),
            "validation": {
                "complexity": complexities,
                "cv_rmse": validation.cv,
                **({"cv_rmse_se": validation.cv_se} if validation.held_out else {}),
            },
        },
        notes=[*notes, *laplacian_notes(params.normalized), *graph_notes(graph)],
        credit=loaded.credit,
        corrected=loaded.omits_identifiers,
        main_tables=("signal", "validation"),
        labels=_VALUES_LABELS | rmse_labels | _complexity_labels(params),
    )


def _values_table(data: ValuesData, context: Context) -> Columns:
    smoothed = data.fits.smoothed(data.best, context)
    return {"vertex": data.loaded.graph.labels, "noisy": data.fits.values, "smoothed": smoothed}


def _load_values(params: SmoothParams, loaded: LoadedGraph, context: Context) -> "VertexValues":
    """Load the user's value for each vertex. Any InputError is blamed on the parameter `values`."""
    try:
        return _attribute_or_file(params, loaded, context)
    except InputError as error:
        raise InputError(error.message, "values", *error.fields) from None


def _attribute_or_file(params: SmoothParams, loaded: LoadedGraph, context: Context) -> "VertexValues":
    """Read the vertex attribute that `params.values` names, or else the file with that name."""
    # The readers load pyarrow, which a simulated signal does not need.
    from graphs.readwrite.matching import NO_MATCH, match_labels
    from graphs.readwrite.vertex_values import attribute_values, read_values

    graph = loaded.graph
    attributes = list(graph.attributes)
    (index,) = match_labels([params.values], attributes)
    if index != NO_MATCH:
        name = attributes[index]
        return loaded.monitor(context).cached(("attribute", name), lambda: attribute_values(graph, name))
    if not params.has_values_file:
        offer = f"It has {listed([quoted(name) for name in attributes])}. " if attributes else ""
        fault = f"The graph has no attribute {quoted(params.values)}. {offer}"
        remedy = Message("For a file of that name, use ", Parameter("values", f"./{params.values}"), ".")
        raise InputError(Message(fault, remedy))

    encoding = params.encoding or None

    def read(raw: bytes, name: str) -> "VertexValues":
        return read_values(raw, name, graph, context.limits, encoding=encoding)

    return load_file(params.values, context, read, key=("vertex values", loaded.key, encoding))


def _complexities_to_try(
    params: SmoothParams, graph: Graph, smoother: Smoother, monitor: Monitor
) -> Floats | Ints:
    """Return each λ or k, from the simplest model to the most complex."""
    if isinstance(smoother, Truncation):
        return smoother.lowest.truncation_points
    if params.lam is not None:
        return np.array([params.lam])
    grid = len(smoother.coverage.measured), params.normalized, params.s_min, params.s_max, params.s_step
    return monitor.cached(("penalties", grid), lambda: penalties_to_try(graph, *grid))


def _complexity_labels(params: SmoothParams) -> dict[str, str]:
    """Return the labels for the complexity in the summary and the tables."""
    return {"complexity": params.complexity_symbol, "best_complexity": f"best {params.complexity_symbol}"}


def _end_notes(
    params: SmoothParams, n: int, complexities: Floats | Ints, errors: Floats, best: int
) -> list[str]:
    """Return a list of one note if the best complexity is the first or last, or else an empty list.

    `n` is the number of vertices, `errors` holds the error at each complexity, and `best` is an index.
    """
    if params.has_penalty:
        return grid_end_notes(complexities.astype(float), best, errors=errors)
    if best == len(errors) - 1 and complexities[best] < n:
        fact = "The best k is the largest that was tried, so a better one may lie past it: raise "
        return [Caution(fact, Parameter("count"), ".")]
    if best == 0:
        return ["The best k is the least there is: it keeps only the eigenvectors of eigenvalue 0."]
    if best == len(errors) - 1:
        return ["The best k is the most there is: it keeps every eigenvector, and so smooths nothing."]
    return []


def _skipped_k_notes(params: SmoothParams, n: int, complexities: Floats | Ints) -> list[str]:
    """Return notes if the number k of eigenvectors skips any value up to the `n` vertices."""
    if params.has_penalty:
        return []
    notes = truncation_notes(n, complexities[-1]) if params.count is None else []
    if len(complexities) < complexities[-1]:
        notes.append(
            "A repeated eigenvalue's eigenvectors are kept or dropped together, so k skips some numbers."
        )
    return notes
