"""The smooth lab's run: its summary, tables and notes."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.risk.terms import Risk
from engine.selection.minimum import first_minimum
from graphs.smoothing import SpectralFilter, spectral_filter, true_signal, with_noise
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import CursorAxis, Result
from tui.labs.graph.load import ChosenGraph, choose_graph
from tui.labs.graph.wording import graph_notes, graph_summary
from tui.labs.grid import edge_note, penalties
from tui.labs.risk import RISK_LABELS, risk_table
from tui.labs.smooth.params import SmoothParams


@dataclass(frozen=True)
class SmoothData:
    """What the smooth lab's views draw. It holds the filter, so that the cursor never waits for a solver."""

    chosen: ChosenGraph
    filter: SpectralFilter
    truth: Floats
    noisy: Floats
    complexities: Floats | Ints
    risk: Risk

    def smoothed(self, index: int) -> Floats:
        """The estimate at the complexity with this index."""
        return self.filter.apply(self.noisy, self.complexities[index])


SmoothResult = Result[SmoothParams, SmoothData]


def run_smooth(params: SmoothParams, context: Context) -> SmoothResult:
    """Put a noisy signal on the chosen graph, and find the filter's risk at each complexity."""
    chosen = choose_graph(params, context)
    graph = chosen.graph
    monitor = chosen.monitor(context)
    graph_filter = spectral_filter(graph, params.filter, params.normalized, context.limits, monitor)
    truth = monitor.cached(("signal", params.signal), lambda: true_signal(graph, params.signal))
    complexities = penalties(params) if params.has_penalty else graph_filter.truncation_points
    risk = graph_filter.risk(complexities, truth, params.sigma, monitor)
    best = first_minimum(risk.test)
    data = SmoothData(
        chosen=chosen,
        filter=graph_filter,
        truth=truth,
        noisy=with_noise(truth, params.sigma, params.seed),
        complexities=complexities,
        risk=risk,
    )

    notes = graph_notes(graph)
    is_flat = np.ptp(risk.test) <= 1e-9 * risk.test.max() + 1e-20
    if not is_flat:
        notes += _end_notes(params, risk, best)
    if not params.has_penalty and len(complexities) < graph.n:
        notes.append(
            "A repeated eigenvalue's eigenvectors are kept or dropped together, so k skips some numbers."
        )
    symbol = params.complexity_symbol
    return Result(
        params,
        data,
        summary={
            **graph_summary(graph_filter.spectrum),
            "best_complexity": complexities[best].item(),
            "best_df": float(risk.df[best]),
            "best_test": float(risk.test[best]),
        },
        tables={
            "risk": partial(risk_table, complexities, risk),
            "signal": partial(_signal_table, data, best),
        },
        notes=notes,
        credit=chosen.credit,
        labels={**RISK_LABELS, "complexity": symbol, "best_complexity": f"best {symbol}"},
    )


def cursor_axis(result: SmoothResult) -> CursorAxis:
    """The complexities, with the cursor resting where test error is lowest."""
    has_penalty = result.params.has_penalty
    return CursorAxis(
        "λ" if has_penalty else "eigenvectors",
        result.data.complexities,
        default_index=first_minimum(result.data.risk.test),
        log=has_penalty,
    )


def _end_notes(params: SmoothParams, risk: Risk, best: int) -> list[str]:
    """A note if the best complexity is the first or last of those tried."""
    if params.has_penalty:
        return edge_note(penalties(params), best, errors=risk.test)
    if best == 0:
        return ["The best k is the least there is: it keeps only the eigenvectors of eigenvalue 0."]
    if best == len(risk.test) - 1:
        return ["The best k is the most there is: it keeps every eigenvector, and so smooths nothing."]
    return []


def _signal_table(data: SmoothData, index: int) -> Columns:
    labels = data.chosen.graph.labels
    return {"vertex": labels, "truth": data.truth, "noisy": data.noisy, "smoothed": data.smoothed(index)}
