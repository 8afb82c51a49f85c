"""The smooth lab's run on a simulated signal: its summary, tables and notes."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.errors import Caution
from engine.phrases import counted
from engine.risk.terms import Risk
from graphs.smoothing.choice import signal_smoother
from graphs.smoothing.iterative import IterativeSmoother
from graphs.smoothing.signals import true_signal, with_noise
from graphs.smoothing.smoother import Fits, Smoother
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
    """Hold a simulated signal on a graph, its smoothed fits and their risk, for the views of `smooth`."""

    chosen: ChosenGraph
    truth: Floats
    fits: Fits  # of the truth plus noise
    risk: Risk
    df_se: Floats
    probes: int  # from which the variance and df are estimated; 0 if they are exact

    @property
    def complexities(self) -> Floats | Ints:
        """Each λ or k that was tried."""
        return self.fits.complexities

    @property
    def noisy(self) -> Floats:
        """The truth plus one draw of the noise."""
        return self.fits.values

    @property
    def best(self) -> int:
        """The index of the complexity with the least test error."""
        return self.risk.best

    @property
    def is_first_estimate(self) -> bool:
        """Whether this stands in for the exact result, which is still being computed."""
        return isinstance(self.fits.smoother, IterativeSmoother) and self.fits.smoother.is_rough


SignalResult = Result[SmoothParams, SignalData]


def run_signal(params: SmoothParams, context: Context) -> SignalResult:
    """Put a noisy signal on the chosen graph, and find the filter's risk at each complexity."""
    chosen = choose_graph(params, context)
    result_with = partial(_result, params, chosen, context)
    monitor = context.subtask(key=chosen.key, convert=result_with)
    return result_with(
        signal_smoother(
            chosen.graph, params.filter, params.normalized, context.limits, monitor, count=params.count
        )
    )


def _result(params: SmoothParams, chosen: ChosenGraph, context: Context, smoother: Smoother) -> SignalResult:
    graph = chosen.graph
    monitor = chosen.monitor(context)
    truth = monitor.cached(("signal", params.signal), lambda: true_signal(graph, params.signal))
    complexities = complexities_tried(params, graph, smoother, monitor)
    found = smoother.risk(truth, params.sigma, complexities, monitor)
    risk = found.risk
    fits = Fits(smoother, with_noise(truth, params.sigma, params.seed), complexities)
    data = SignalData(chosen, truth, fits, risk, found.df_se, found.probes)

    notes = graph_notes(graph)
    is_flat = np.ptp(risk.test) <= 1e-9 * risk.test.max() + 1e-20
    if data.is_first_estimate:
        notes.append(Caution("These numbers are a first estimate. The exact ones will replace them."))
    else:
        notes += [] if is_flat else end_notes(params, graph.n, complexities, risk.test, risk.best)
        if data.probes:
            notes.append(
                "The graph is too large for every eigenvalue, so the variance and df are estimated from "
                f"{counted(data.probes, 'random probe')}. The bias is exact."
            )
    notes += skipping_notes(params, graph.n, complexities)
    return Result(
        params,
        data,
        summary={
            "vertices": graph.n,
            "edges": graph.m,
            **chosen.points_summary,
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
        credit=chosen.credit,
        corrected=chosen.omits_identifiers,
        labels=RISK_LABELS | {"best_df_se": "± df", "best_test_se": "± test"} | complexity_labels(params),
    )


def _signal_table(data: SignalData, context: Context) -> Columns:
    return {
        "vertex": data.chosen.graph.labels,
        "truth": data.truth,
        "noisy": data.noisy,
        "smoothed": data.fits.smoothed(data.best, context),
    }
