"""The smooth lab's parameters and numbers."""

from dataclasses import dataclass, fields, replace
from functools import partial
from typing import Annotated, Literal, Self

import numpy as np
import pydantic

from engine.arrays import Floats, Ints
from engine.limits import require
from engine.risk.terms import Risk, smoother_risk
from engine.selection.minimum import first_minimum
from graphs import filters, spectra
from graphs.spectra import Spectrum
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import CursorAxis, Result
from tui.core.params import ParamInfo
from tui.labs.graph.load import Subject, graph_notes, overview, spectrum_of, subject_of
from tui.labs.graph.params import GraphName, GraphParams, Shape, Size
from tui.labs.grid import LAM, S_MAX, S_MIN, S_STEP, edge_note, penalties
from tui.labs.risk import risk_table

_CHUNK = 256  # complexities at a time


def _penalised(p: "SmoothParams") -> bool:
    return p.filter != "truncate"


def _grid(p: "SmoothParams") -> bool:
    return _penalised(p) and p.lam is None


class _Own(Shape):
    sigma: Annotated[float, ParamInfo("The noise's standard deviation σ.", 0, 100, 0.1, "noise σ")] = 0.6
    filter: Annotated[
        Literal["ridge", "heat", "truncate"],
        ParamInfo(
            "The gain at eigenvalue μ: 1/(1 + nλμ), exp(−nλμ), or 1 for the k lowest and 0 for the rest."
        ),
    ] = "ridge"
    signal: Annotated[
        Literal["wave", "step", "ripple", "rough"],
        ParamInfo(
            "The truth, by hops from the first vertex: half a cosine, a jump, two cosines, or ±1 by turns."
        ),
    ] = "wave"
    lam: Annotated[float | None, replace(LAM, when=_penalised)] = None
    s_min: Annotated[float, replace(S_MIN, when=_grid)] = -16
    s_max: Annotated[float, replace(S_MAX, when=_grid)] = 4
    s_step: Annotated[float, replace(S_STEP, when=_grid)] = 1


class SmoothParams(GraphParams, _Own):
    graph: GraphName = "grid"
    n: Size = 8

    @pydantic.model_validator(mode="after")
    def _usable_grid(self) -> Self:
        if _penalised(self):
            penalties(self)
        return self


@dataclass(frozen=True)
class Study:
    subject: Subject
    found: Spectrum
    basis: Floats  # an eigenvector in each column
    truth: Floats
    noisy: Floats
    complexities: Floats | Ints
    risk: Risk


Smoothed = Result[SmoothParams, Study]


def run(p: SmoothParams, context: Context) -> Smoothed:
    subject = subject_of(p, context)
    graph, limits = subject.graph, context.limits
    what = "vertices to smooth on, which needs every eigenvector"
    require(
        graph.n, min(limits.whole_spectrum, int(limits.cells**0.5)), what, "Choose a smaller graph.", "graph"
    )
    require(graph.m, limits.edges, "edges", "Choose a smaller graph.", "graph")
    found = spectrum_of(subject, None, p.normalized, context)
    # A filter treats all of an eigenspace alike, so any basis of it gives the same result.
    basis = context.cached(
        ("eigenbasis", subject.key, p.normalized),
        lambda: spectra.eigenvectors(found, range(graph.n), fixed=False).T,
    )
    truth = context.cached(("signal", subject.key, p.signal), lambda: filters.signal(graph, p.signal))
    noisy = truth + p.sigma * np.random.default_rng(p.seed).standard_normal(graph.n)
    complexities = penalties(p) if _penalised(p) else np.cumsum(found.multiplicities)

    parts = []
    for start in range(0, len(complexities), _CHUNK):
        context.progress(start / len(complexities), "summing the risk")
        gains = filters.gains(p.filter, complexities[start : start + _CHUNK], found.values)
        parts.append(smoother_risk(basis, gains, truth, p.sigma))
    risk = Risk(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(Risk)))

    best = first_minimum(risk.test)
    study = Study(subject, found, basis, truth, noisy, complexities, risk)
    summary = {
        **overview(found),
        "best_complexity": complexities[best].item(),
        "best_df": float(risk.df[best]),
        "best_test": float(risk.test[best]),
    }
    notes = graph_notes(graph)
    if _penalised(p) and np.ptp(risk.test) > 1e-12 * risk.test.max():
        notes += edge_note(penalties(p), best)
    if not _penalised(p) and len(complexities) < graph.n:
        notes.append(
            "A repeated eigenvalue's eigenvectors are kept or dropped together, so k skips some numbers."
        )
    tables = {"risk": partial(risk_table, complexities, risk), "signal": partial(_signals, p, study, best)}
    return Result(p, study, summary, tables, notes, subject.credit)


def track(result: Smoothed) -> CursorAxis:
    study, penalised = result.data, _penalised(result.params)
    return CursorAxis(
        "λ" if penalised else "eigenvectors", study.complexities, first_minimum(study.risk.test), penalised
    )


def gains_at(p: SmoothParams, study: Study, at: int) -> Floats:
    return np.asarray(filters.gains(p.filter, study.complexities[at : at + 1], study.found.values)[0])


def smoothed(p: SmoothParams, study: Study, at: int) -> Floats:
    return study.basis @ (gains_at(p, study, at) * (study.noisy @ study.basis))


def _signals(p: SmoothParams, study: Study, at: int) -> Columns:
    labels = study.subject.graph.labels
    return {"vertex": labels, "truth": study.truth, "noisy": study.noisy, "smoothed": smoothed(p, study, at)}
