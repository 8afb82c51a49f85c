"""Choosing how to compute a filter on a graph, and refusing a graph that is too large."""

import math

import numpy as np

from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from graphs.components import components
from graphs.generators.structured import closed_form
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.smoothing.filters import EigenvectorFilter, FilterName, SpectralFilter
from graphs.smoothing.lanczos import lanczos_filter
from graphs.smoothing.null_space import NullSpace
from graphs.smoothing.tridiagonal import TridiagonalFilter, TridiagonalForm, tridiagonal_form
from graphs.spectral.spectrum import eigenvectors, spectrum

_QUICK_VERTICES = 2000  # up to this many, finding every eigenvector takes about a second
_DOMINANT_SHARE = 0.8  # of the vertices: with less in one component, solving each by itself is as quick


def spectral_filter(
    graph: Graph, name: FilterName, normalized: bool, limits: Limits, monitor: Monitor = UNMONITORED
) -> SpectralFilter:
    """The named filter on a graph. Before a long wait, the monitor is offered a LanczosFilter."""
    require_smoothable(graph, limits)
    if not _prefers_tridiagonal(graph, normalized):
        return eigenvector_filter(graph, name, normalized, limits, monitor)

    def reduce() -> TridiagonalForm | None:
        laplacian = Laplacian.of(graph, normalized)
        null_space = NullSpace.of(components(graph), laplacian.scale)
        if name != "truncate":
            monitor.estimate(lambda: lanczos_filter(name, laplacian, null_space), slow=True)
        monitor.progress(0, f"finding all {graph.n:,} eigenvalues, just once")
        form = tridiagonal_form(laplacian, null_space)
        return form if form.is_accurate else None

    form = monitor.cached(("tridiagonal form", normalized), reduce)
    if form is None:
        return eigenvector_filter(graph, name, normalized, limits, monitor)
    return TridiagonalFilter(name, *form.null_space.with_zeros(form.positive_eigenvalues), form)


def eigenvector_filter(
    graph: Graph, name: FilterName, normalized: bool, limits: Limits, monitor: Monitor = UNMONITORED
) -> EigenvectorFilter:
    """The named filter, with every eigenvector. Finding those is nearly all of its cost."""
    complete = spectrum(graph, normalized=normalized, limits=limits, monitor=monitor)
    # A filter treats all of an eigenspace alike, so any basis of it gives the same result.
    basis = monitor.cached(
        ("eigenbasis", normalized), lambda: eigenvectors(complete, range(graph.n), canonical=False).T
    )
    return EigenvectorFilter(name, complete.values, complete.multiplicities, basis)


def require_smoothable(graph: Graph, limits: Limits) -> None:
    """Refuse a graph that is too large for an (n, n) array."""
    most_vertices = min(limits.whole_spectrum, math.isqrt(limits.cells))
    remedy = "Choose a smaller graph."
    require(graph.n, most_vertices, "vertices to smooth on, which needs every eigenvalue", remedy, "graph")
    require(graph.m, limits.edges, "edges", remedy, "graph")


def _prefers_tridiagonal(graph: Graph, normalized: bool) -> bool:
    if graph.n <= _QUICK_VERTICES or closed_form(graph, normalized):
        return False
    return bool(np.bincount(components(graph)).max() >= _DOMINANT_SHARE * graph.n)
