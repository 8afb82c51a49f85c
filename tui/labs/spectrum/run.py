"""Run the spectrum lab: find the eigenvalues, and build the summary, tables and notes."""

import math
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

import graphs
from engine.errors import Caution, InputError, Message, Parameter
from engine.phrases import counted, listed
from graphs.graph import Graph, edge_weights, require_size
from graphs.spectral.costs import affordable_count
from graphs.spectral.quadratic_form import QuadraticForm, quadratic_form
from graphs.spectral.spectrum import (
    Spectrum,
    as_random_walk,
    copies_of,
    eigenvalue_count,
    eigenvectors,
    formula,
    knows_all_copies,
    largest_eigenvalue,
    method,
    second_eigenvalue,
)
from tui.charts.model import Columns
from tui.core.context import Context
from tui.core.lab import Result
from tui.formatting import subscript
from tui.labs.graph.display import eigenvalue_symbol, graph_notes, graph_summary
from tui.labs.graph.drawing import is_drawable
from tui.labs.graph.load import LoadedGraph, graph_from_params
from tui.labs.spectrum.params import SpectrumParams

EigenIndex = int  # a position among the eigenvalues in ascending order, from 0

_MAX_TABLED_VECTORS = 10


@dataclass(frozen=True)
class SpectrumData:
    """Hold the graph and its spectrum, for the spectrum lab's views."""

    loaded: LoadedGraph
    spectrum: Spectrum
    before: Spectrum | None  # of the graph before its edits
    typed_form: QuadraticForm | None  # of the typed vector


SpectrumResult = Result[SpectrumParams, SpectrumData]


def run(params: SpectrumParams, context: Context) -> SpectrumResult:
    """Find the spectrum of the graph and, if it was edited, also of the graph before its edits."""
    limits = context.limits
    loaded = graph_from_params(params, context)
    typed_form = _typed_form(params, loaded.graph, context) if params.vector else None
    monitor = loaded.monitor(context)
    count = params.count or affordable_count(loaded.graph, params.normalized, limits, monitor)
    spectrum = graphs.spectrum(loaded.graph, count, params.normalized, limits=limits, monitor=monitor)
    if params.is_random_walk:
        spectrum = as_random_walk(spectrum)
    largest = largest_eigenvalue(spectrum, limits, monitor)
    summary: dict[str, Any] = {
        **graph_summary(spectrum),
        **loaded.points_summary,
        "lambda2": second_eigenvalue(spectrum, limits, monitor),
        "lambda_max": largest,
    }
    tables = {"spectrum": partial(_values_table, spectrum)}

    before = None
    if unedited := loaded.unedited:
        monitor = unedited.monitor(context)
        count = count or affordable_count(unedited.graph, params.normalized, limits, monitor)
        before = graphs.spectrum(unedited.graph, count, params.normalized, limits=limits, monitor=monitor)
        summary["lambda2_before"] = second_eigenvalue(before, limits, monitor)
        tables["before"] = partial(_values_table, before)
    if typed_form:
        summary["quadratic_form"] = typed_form.total
        summary["rayleigh"] = typed_form.rayleigh
    if is_drawable(loaded.graph):
        tables["vectors"] = partial(_vectors_table, spectrum)
        tables["edges"] = partial(_edges_table, loaded.graph)
    return Result(
        params,
        SpectrumData(loaded, spectrum, before, typed_form),
        summary=summary,
        tables=tables,
        notes=[*graph_notes(loaded.graph), *_notes(params, spectrum, largest)],
        credit=loaded.credit,
        labels=_labels(params.normalized),
        corrected=loaded.omits_identifiers,
    )


def _typed_form(params: SpectrumParams, graph: Graph, context: Context) -> QuadraticForm:
    """Return the quadratic form of `params.vector`, which must have an entry for each vertex."""
    require_size(graph.n, graph.m, context.limits, "vector")
    if len(params.vector) != graph.n:
        fault = f" has {counted(len(params.vector), 'number')}, but needs {graph.n:,}: one for each vertex, "
        order = f"in the order {listed(graph.labels)}."
        raise InputError(Message(Parameter("vector"), fault, order), "vector")
    return quadratic_form(graph, np.array(params.vector), params.laplacian)


def _labels(normalized: bool) -> dict[str, str]:
    """Return the label for each name in the summary and tables, with ν for λ if `normalized`."""
    second = eigenvalue_symbol(2, normalized)
    return {
        "lambda2": second,
        "lambda2_before": f"{second} before edit",
        "lambda_max": "largest ν" if normalized else "largest λ",
        "quadratic_form": "xᵀLx",
        "rayleigh": "xᵀLx/xᵀx",
        "before": "spectrum before the edit",
        "vectors": "eigenvectors",
        **{f"v{number}": f"v{subscript(number)}" for number in range(1, _MAX_TABLED_VECTORS + 1)},
    }


def _values_table(spectrum: Spectrum) -> Columns:
    return {"eigenvalue": spectrum.distinct, "multiplicity": spectrum.multiplicities}


def _vectors_table(spectrum: Spectrum) -> Columns:
    vectors = eigenvectors(spectrum, range(min(eigenvalue_count(spectrum), _MAX_TABLED_VECTORS)))
    vectors = vectors.round(15) + 0.0  # adding 0 turns −0 into 0
    columns = {f"v{number}": vector for number, vector in enumerate(vectors, start=1)}
    return {"vertex": spectrum.graph.labels, "degree": spectrum.graph.degrees, **columns}


def _edges_table(graph: Graph) -> Columns:
    sources, targets = np.array(graph.labels, object)[graph.edges.T].tolist()
    return {"source": sources, "target": targets, "weight": edge_weights(graph)}


def _notes(params: SpectrumParams, spectrum: Spectrum, largest: float) -> list[str]:
    n = spectrum.graph.n
    notes: list[str] = []
    if params.vector:
        notes.append(Message("The view form shows ", Parameter("vector"), "; the others show eigenvectors."))
    if params.is_random_walk:
        notes.append("I − D⁻¹A has the normalized Laplacian's eigenvalues, and its eigenvectors times D^−½.")
    if method(spectrum) == "closed form":
        notes.append(f"The eigenvalues come from a closed form: {formula(spectrum)}.")
    if params.count and params.count > n:
        excess = f" is {params.count:,}, but the graph has only as many eigenvalues as vertices: {n:,}."
        notes.append(Message(Parameter("count"), excess))
    if eigenvalue_count(spectrum) < n:
        notes += _partial_list_notes(spectrum, was_asked_for=params.count is not None)
    if math.isnan(largest):
        notes.append(Caution("The largest eigenvalue did not converge, so it is not given."))
    return notes


def _partial_list_notes(spectrum: Spectrum, *, was_asked_for: bool) -> list[str]:
    """Return notes that only the lowest eigenvalues are listed, and whether the last has further copies.

    `was_asked_for` means that the user set `count`.
    """
    count = eigenvalue_count(spectrum)
    solver = ", found by a sparse solver" if method(spectrum) == "sparse" else ""
    extent = f"The list has only the lowest {count:,} of {spectrum.graph.n:,} eigenvalues{solver}."
    if not was_asked_for:
        extent = Message(extent, " The graph is large; ", Parameter("count"), " asks for more.")
    if not knows_all_copies(spectrum):
        caution = Caution(
            "The last eigenvalue has too many further copies to collect, so its eigenvectors are valid but "
            "not canonical."
        )
        return [extent, caution]
    copies = copies_of(spectrum, count - 1)
    if copies.stop > count:
        return [
            extent,
            f"The last has {len(copies):,} copies in all; the count takes {count - copies.start:,}.",
        ]
    return [extent]
