"""The smooth lab's parameters and numbers."""

from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from engine.arrays import Floats, Ints
from engine.limits import require
from engine.risk.terms import Risk, smoother_risk
from engine.selection.minimum import first_minimum
from graphs import filters, spectra
from graphs.spectra import Spectrum
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import CursorAxis, Result
from tui.labs.graph.load import Subject, graph_notes, overview, spectrum_of, subject_of
from tui.labs.grid import edge_note, penalties
from tui.labs.risk import risk_table
from tui.labs.smooth.params import SmoothParams

_CHUNK = 256  # complexities at a time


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
    complexities = penalties(p) if p.has_penalty else np.cumsum(found.multiplicities)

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
    if p.has_penalty and np.ptp(risk.test) > 1e-12 * risk.test.max():
        notes += edge_note(penalties(p), best)
    if not p.has_penalty and len(complexities) < graph.n:
        notes.append(
            "A repeated eigenvalue's eigenvectors are kept or dropped together, so k skips some numbers."
        )
    tables = {"risk": partial(risk_table, complexities, risk), "signal": partial(_signals, p, study, best)}
    complexity = "λ" if p.has_penalty else "k"
    labels = {
        "complexity": complexity,
        "best_complexity": f"best {complexity}",
        "best_df": "df at the best",
        "best_test": "least test error",
    }
    return Result(p, study, summary, tables, notes, subject.credit, labels=labels)


def track(result: Smoothed) -> CursorAxis:
    study, penalised = result.data, result.params.has_penalty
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
