"""Estimate how much of a spectrum is affordable, and refuse requests that exceed the limits."""

import numpy as np

from engine.arrays import Ints
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.monitor import UNMONITORED, Monitor
from engine.threads import allow_threads_for
from graphs.components import components
from graphs.generators.structured import closed_form
from graphs.graph import Graph, require_size
from graphs.spectral.solvers.choice import ALWAYS_DENSE, prefers_dense

_QUICK_VERTICES = 2000  # a graph that costs no more than one component of this size is solved whole
_FEW_VALUES = 9  # the number of non-zero eigenvalues to find in a costlier graph


def affordable_count(
    graph: Graph, normalized: bool, limits: Limits, monitor: Monitor = UNMONITORED
) -> int | None:
    """Return how many of the lowest eigenvalues can be found without a long wait, or None if all can."""
    return monitor.cached(
        ("affordable count", normalized), lambda: _affordable_count(graph, normalized, limits)
    )


def _affordable_count(graph: Graph, normalized: bool, limits: Limits) -> int | None:
    quick = min(_QUICK_VERTICES, limits.whole_spectrum)
    if graph.n <= quick or closed_form(graph, normalized):
        return None
    require_size(graph.n, graph.m, limits)
    sizes = np.bincount(components(graph)).astype(float)
    if np.sum(sizes[sizes <= ALWAYS_DENSE] ** 2) > limits.cells:
        return len(sizes)  # too many components to solve: their zeros alone
    return None if np.sum(sizes**3) <= quick**3 else len(sizes) + _FEW_VALUES


def require_affordable(component_sizes: Ints, count: int, limits: Limits) -> None:
    """Raise an InputError if `count` non-zero eigenpairs of each component would exceed the limits."""
    sizes, repeats = np.unique(component_sizes, return_counts=True)
    is_dense = np.array([prefers_dense(size, count, limits) for size in sizes.tolist()])
    remedy = Message("Ask for fewer of the lowest, such as ", Parameter("count", 10), ".")
    what = "vertices in one component, for so much of its spectrum"
    require(sizes[is_dense].max(initial=0), limits.whole_spectrum, what, remedy, "count")

    if len(component_sizes) > 1:
        remedy = Message(
            "Lower ",
            Parameter("count"),
            ", or keep only one component with ",
            Parameter("largest_component"),
            ".",
        )
    allow_threads_for(sizes.max(initial=0), np.where(is_dense, sizes, count).max(initial=0))
    cells = repeats * sizes * np.where(is_dense, sizes, float(count))
    require(cells.sum(), limits.cells, "numbers in the eigenvectors", remedy, "count")
    operations = 10 * cells[is_dense] @ sizes[is_dense]
    require(operations, limits.work, "operations for this spectrum", remedy, "count")
