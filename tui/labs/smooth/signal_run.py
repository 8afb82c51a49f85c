"""The smooth lab's run on a simulated signal: its summary, tables and notes."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Caution
from engine.risk.terms import Risk
from graphs.smoothing.choice import spectral_filter
from graphs.smoothing.filters import SpectralFilter
from graphs.smoothing.lanczos import LanczosFilter
from graphs.smoothing.signals import true_signal, with_noise
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import Result
from tui.labs.graph.load import ChosenGraph, choose_graph
from tui.labs.graph.wording import graph_notes
from tui.labs.risk import RISK_LABELS, risk_table
from tui.labs.smooth.complexity import complexities_tried, complexity_labels, end_notes, skipping_notes
from tui.labs.smooth.params import SmoothParams


@dataclass(frozen=True)
class SignalData:
    """What the views of a signal draw. It holds the filter, so that the cursor never waits for a solver."""

    chosen: ChosenGraph
    filter: SpectralFilter
    truth: Floats
    noisy: Floats
    complexities: Floats | Ints
    risk: Risk

    @property
    def best(self) -> int:
        """The index of the complexity with the least test error."""
        return self.risk.best

    @property
    def is_estimate(self) -> bool:
        """Whether this stands in for the exact result, which is still being computed."""
        return isinstance(self.filter, LanczosFilter)

    def smoothed(self, index: int) -> Floats:
        """The estimate at the complexity with this index."""
        return self.filter.apply(self.noisy, self.complexities[index])


SignalResult = Result[SmoothParams, SignalData]


def run_signal(params: SmoothParams, context: Context) -> SignalResult:
    """Put a noisy signal on the chosen graph, and find the filter's risk at each complexity."""
    chosen = choose_graph(params, context)
    result_with = partial(_result, params, chosen, context)
    monitor = context.subtask(key=chosen.key, convert=result_with)
    return result_with(
        spectral_filter(chosen.graph, params.filter, params.normalized, context.limits, monitor)
    )


def _result(
    params: SmoothParams, chosen: ChosenGraph, context: Context, graph_filter: SpectralFilter
) -> SignalResult:
    graph = chosen.graph
    monitor = chosen.monitor(context)
    truth = monitor.cached(("signal", params.signal), lambda: true_signal(graph, params.signal))
    complexities = complexities_tried(params, graph_filter)
    risk = graph_filter.risk(complexities, truth, params.sigma, monitor)
    data = SignalData(
        chosen=chosen,
        filter=graph_filter,
        truth=truth,
        noisy=with_noise(truth, params.sigma, params.seed),
        complexities=complexities,
        risk=risk,
    )

    notes = graph_notes(graph)
    is_flat = np.ptp(risk.test) <= 1e-9 * risk.test.max() + 1e-20
    if data.is_estimate:
        notes.append(Caution("These numbers are a first estimate. The exact ones will replace them."))
    elif not is_flat:
        notes += end_notes(params, risk.test, risk.best)
    notes += skipping_notes(params, complexities)
    return Result(
        params,
        data,
        summary={
            "vertices": graph.n,
            "edges": graph.m,
            "components": int(graph_filter.multiplicities[0]),
            "best_complexity": complexities[risk.best].item(),
            "best_df": float(risk.df[risk.best]),
            "best_test": float(risk.test[risk.best]),
        },
        tables={"risk": partial(risk_table, complexities, risk), "signal": partial(_signal_table, data)},
        notes=notes,
        credit=chosen.credit,
        labels=RISK_LABELS | complexity_labels(params),
    )


def _signal_table(data: SignalData) -> Columns:
    return {
        "vertex": data.chosen.graph.labels,
        "truth": data.truth,
        "noisy": data.noisy,
        "smoothed": data.smoothed(data.best),
    }
