"""The spectrum lab's parameters and numbers."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from graphs import spectra
from graphs.components import components
from graphs.families import Family, require_size
from graphs.graph import edge_weights
from graphs.solvers import ALWAYS_DENSE
from graphs.spectra import Spectrum, count_components, held
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import CursorAxis, Result
from tui.formatting import subscript
from tui.labs.graph.drawing import symbol, too_large
from tui.labs.graph.load import Subject, graph_notes, overview, spectrum_of, subject_of
from tui.labs.spectrum.params import SpectrumParams

WHOLE = 2000  # unless a count is given, a graph as costly as one of this many vertices is solved whole
LOWEST = 9  # and a costlier one for this many non-zero eigenvalues
_TABLED = 10  # eigenvectors


@dataclass(frozen=True)
class Study:
    subject: Subject
    found: Spectrum
    before: Spectrum | None  # of the graph before its edits


Found = Result[SpectrumParams, Study]


def run(p: SpectrumParams, context: Context) -> Found:
    subject = subject_of(p, context)
    graph = subject.graph
    count = p.count or _affordable(subject, p.normalized, context)
    found = spectrum_of(subject, count, p.normalized, context)
    top = context.cached(
        ("largest eigenvalue", subject.key, p.normalized),
        lambda: spectra.largest_eigenvalue(
            found, context.limits, partial(context.progress, stage="finding λmax")
        ),
    )
    summary = {**overview(found), "lambda2": _second(subject, found, context), "lambda_max": top}
    tables = {"spectrum": partial(_values, found)}
    before = None
    if subject.before:
        count = count or _affordable(subject.before, p.normalized, context)
        before = spectrum_of(subject.before, count, p.normalized, context)
        summary["lambda2_before"] = _second(subject.before, before, context)
        tables["before"] = partial(_values, before)
    if not too_large(graph):
        tables["vectors"] = partial(_vectors, found)
        tables["edges"] = partial(_edges, found)
    notes = [*graph_notes(graph), *_notes(p, found, top)]
    return Result(
        p, Study(subject, found, before), summary, tables, notes, subject.credit, labels=_labels(p.normalized)
    )


def _labels(normalized: bool) -> dict[str, str]:
    second = symbol(normalized, 2)
    return {
        "lambda2": second,
        "lambda2_before": f"{second} before edit",
        "lambda_max": "largest ν" if normalized else "largest λ",
        "before": "spectrum before the edit",
        "vectors": "eigenvectors",
        **{f"v{number}": f"v{subscript(number)}" for number in range(1, _TABLED + 1)},
    }


def track(result: Found) -> CursorAxis:
    found = result.data.found
    zeros = count_components(found)
    return CursorAxis("eigenvalue number", range(1, held(found) + 1), zeros if zeros < held(found) else 0)


def _affordable(subject: Subject, normalized: bool, context: Context) -> int | None:
    """How many eigenvalues to find when nobody says: None for all."""
    graph, whole = subject.graph, min(WHOLE, context.limits.whole_spectrum)

    def judge() -> int | None:
        if graph.n <= whole or (isinstance(graph, Family) and graph.closed_form(normalized)):
            return None
        require_size(graph.n, graph.m, context.limits)
        sizes = np.bincount(components(graph)).astype(float)
        if np.sum(sizes[sizes <= ALWAYS_DENSE] ** 2) > context.limits.cells:
            return len(sizes)  # too many components to solve: their zeros alone
        return None if np.sum(sizes**3) <= whole**3 else len(sizes) + LOWEST

    return context.cached(("affordable", subject.key, normalized), judge)


def _second(subject: Subject, found: Spectrum, context: Context) -> float | None:
    if subject.graph.n == 1:
        return None
    if count_components(found) > 1:
        return 0.0
    return float(
        (found if held(found) > 1 else spectrum_of(subject, 2, found.normalized, context)).distinct[1]
    )


def _values(found: Spectrum) -> Columns:
    return {"eigenvalue": found.distinct, "multiplicity": found.multiplicities}


def _vectors(found: Spectrum) -> Columns:
    rows = spectra.eigenvectors(found, range(min(held(found), _TABLED)))
    vectors = {f"v{number}": row for number, row in enumerate(rows.round(15) + 0.0, 1)}
    return {"vertex": found.graph.labels, "degree": found.graph.degrees, **vectors}


def _edges(found: Spectrum) -> Columns:
    ends = np.array(found.graph.labels, object)[found.graph.edges.T]
    return {"source": ends[0].tolist(), "target": ends[1].tolist(), "weight": edge_weights(found.graph)}


def _notes(p: SpectrumParams, found: Spectrum, top: float) -> list[str]:
    n, count, route = found.graph.n, held(found), spectra.route(found)
    notes = []
    if route == "closed form":
        notes.append(f"The eigenvalues come from a closed form: {spectra.formula(found)}.")
    if p.count and p.count > n:
        notes.append(f"count is {p.count:,}, but the graph has only as many eigenvalues as vertices: {n:,}.")
    if count < n:
        solver = ", found by a sparse solver" if route == "sparse" else ""
        more = "" if p.count else " The graph is large; --count asks for more."
        notes.append(f"The list has only the lowest {count:,} of {n:,} eigenvalues{solver}.{more}")
        copies = spectra.eigenvalue(found, count - 1)[1]
        if not spectra.last_is_whole(found):
            notes.append(
                "The last has too many further copies to collect, so its eigenvectors are valid but not "
                "canonical."
            )
        elif copies.stop > count:
            notes.append(
                f"The last has {len(copies):,} copies in all; the count takes {count - copies.start:,}."
            )
    if math.isnan(top):
        notes.append("The largest eigenvalue did not converge, so it is not given.")
    return notes
