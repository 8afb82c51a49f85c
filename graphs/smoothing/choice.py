"""Choose how to compute a filter on a graph, and which penalties to try."""

import math

import numpy as np

from engine.arrays import Bools, Floats
from engine.errors import InputError, Message, Parameter
from engine.limits import DEFAULT_LIMITS, Limits
from engine.monitor import UNMONITORED, Monitor
from engine.phrases import counted
from engine.selection.grid import MAX_EXPONENT, penalty_grid
from engine.threads import allow_threads_for
from graphs.components import components, hops
from graphs.generators.structured import closed_form
from graphs.graph import Graph, require_size
from graphs.laplacian import Laplacian
from graphs.smoothing.eigenbasis import LowestEigenvectors, NullSpace, TridiagonalForm, lowest_eigenvectors
from graphs.smoothing.exact import dense_limit, exact_smoother
from graphs.smoothing.filters import FilterName
from graphs.smoothing.iterative import IterativeSmoother
from graphs.smoothing.ridge_solver import has_wide_weights
from graphs.smoothing.smoother import Coverage, Smoother
from graphs.smoothing.truncation import Truncation
from graphs.spectral.costs import affordable_count

# The ends of log₂λ, on a small graph whose edges all count 1.
LEAST_EXPONENT = -16
GREATEST_EXPONENT = 4
_MOST_WIDENING = 16  # powers of two at each end, for unequal weights

_FEW_VALUES = 200  # up to this many, a solve for each value costs no more than the folds do
# Past the dense limit, vertices times eigenvectors stay near this, unless more are asked for.
_EIGENVECTOR_BUDGET = 2_000_000
_FEWEST_EIGENVECTORS = 16
_MOST_EIGENVECTORS = 200


def coverage_of(graph: Graph, has_value: Bools, name: FilterName, limits: Limits) -> Coverage:
    """Return which vertices are measured and which are predicted, given the (n,) mask `has_value`.

    Raise InputError if the graph is too large, or if a value is missing and the filter is not ridge.
    """
    require_size(graph.n, graph.m, limits, "graph")
    if name != "ridge" and not has_value.all():
        lacking = counted(int(np.sum(~has_value)), "vertex lacks", "vertices lack")
        reason = f"The {name} filter needs a value at every vertex, and {lacking} one. "
        remedy = Message("Use ", Parameter("filter", "ridge"), ", which predicts the missing values.")
        raise InputError(Message(reason, remedy), "filter", "values")
    return Coverage(components(graph), has_value)


def values_smoother(
    graph: Graph,
    coverage: Coverage,
    name: FilterName,
    normalized: bool,
    limits: Limits,
    monitor: Monitor = UNMONITORED,
    *,
    count: int | None = None,
) -> Smoother:
    """Return a smoother for measured values, whose validation is exact wherever that is affordable.

    Parameters
    ----------
    graph : Graph
        The graph.
    coverage : Coverage
        Which vertices have a value.
    name : str
        The filter: "ridge", "heat" or "truncate".
    normalized : bool
        Whether to use the normalised Laplacian.
    limits : Limits
        Decides how large a graph gets a dense eigendecomposition.
    monitor : Monitor
        Receives progress, and may cache the eigenvectors.
    count : int, optional
        The most eigenvectors that truncate may keep. By default all, or at most 200 above 0 past the
        `dense_limit`.
    """
    if name == "truncate":
        return Truncation(coverage, _explicit_eigenvectors(graph, count, normalized, limits, monitor))
    measured = len(coverage.measured)
    has_few_values = measured <= _FEW_VALUES and 2 * measured * graph.n <= limits.cells and measured < graph.n
    if graph.n <= dense_limit(limits) or has_few_values:
        return exact_smoother(graph, coverage, name, normalized, limits, monitor)
    form = closed_form(graph, normalized) if measured == graph.n else None
    spectrum = None if form is None else (form.distinct[1:], form.multiplicities[1:])
    return IterativeSmoother(coverage, name, Laplacian.of(graph, normalized), limits, spectrum)


def signal_smoother(
    graph: Graph,
    name: FilterName,
    normalized: bool,
    limits: Limits,
    monitor: Monitor = UNMONITORED,
    *,
    count: int | None = None,
) -> Smoother:
    """Return a smoother for a simulated signal, which has a value at every vertex.

    The arguments are those of `values_smoother`. The exact risk of ridge and heat needs only the eigenvalues,
    so a mid-sized graph skips the eigenvectors. Before that wait, the monitor is offered a rough smoother as
    a first estimate.
    """
    require_size(graph.n, graph.m, limits, "graph")
    coverage = monitor.cached(("coverage",), lambda: Coverage(components(graph), np.ones(graph.n, bool)))
    if name == "truncate":
        return Truncation(coverage, affordable_eigenvectors(graph, count, normalized, limits, monitor))
    laplacian = Laplacian.of(graph, normalized)
    rough = IterativeSmoother(coverage, name, laplacian, limits, is_rough=True)
    form = _tridiagonal_form(graph, normalized, limits, monitor, first_estimate=rough)
    if form is None:
        return values_smoother(graph, coverage, name, normalized, limits, monitor)
    spectrum = form.eigenvalues, np.ones(len(form.eigenvalues), np.intp)
    return IterativeSmoother(coverage, name, laplacian, limits, spectrum)


def affordable_eigenvectors(
    graph: Graph, count: int | None, normalized: bool, limits: Limits, monitor: Monitor = UNMONITORED
) -> LowestEigenvectors:
    """Return the `count` lowest eigenvectors, possibly as an operator and not an array.

    If `count` is None, return all of them or, past the `dense_limit`, at most _MOST_EIGENVECTORS above 0.
    """
    form = None if count is not None else _tridiagonal_form(graph, normalized, limits, monitor)
    if form is not None and form.is_resolved:
        return form.eigenvectors
    return _explicit_eigenvectors(graph, count, normalized, limits, monitor)


def _tridiagonal_form(
    graph: Graph, normalized: bool, limits: Limits, monitor: Monitor, first_estimate: Smoother | None = None
) -> TridiagonalForm | None:
    """Return the Laplacian's tridiagonal form, cached, after offering `first_estimate` to the monitor.

    Return None if the graph is past the `dense_limit`, its eigenvectors are cheap, or it `has_wide_weights`.
    """
    if graph.n > dense_limit(limits) or affordable_count(graph, normalized, limits, monitor) is None:
        return None

    def reduce() -> TridiagonalForm | None:
        allow_threads_for(graph.n, graph.n)
        laplacian = Laplacian.of(graph, normalized)
        if has_wide_weights(laplacian):  # the smallest eigenvalues then need their vectors to be accurate
            return None
        if first_estimate is not None:
            monitor.estimate(lambda: first_estimate, slow=True)
        monitor.progress(0, f"finding all {graph.n:,} eigenvalues, just once")
        return TridiagonalForm.of(laplacian, NullSpace.of(components(graph), laplacian.scale))

    return monitor.cached(("tridiagonal form", normalized), reduce)


def _explicit_eigenvectors(
    graph: Graph, count: int | None, normalized: bool, limits: Limits, monitor: Monitor
) -> LowestEigenvectors:
    """Return the `count` lowest eigenvectors as an array. None means as in `affordable_eigenvectors`."""
    if count is None and graph.n <= dense_limit(limits):
        count = graph.n
    elif count is None:
        zeros = monitor.cached(("component count",), lambda: int(components(graph).max()) + 1)
        count = zeros + min(max(_EIGENVECTOR_BUDGET // graph.n, _FEWEST_EIGENVECTORS), _MOST_EIGENVECTORS)
        count = min(count, zeros + limits.cells // (3 * graph.n))  # the solver holds a few spare vectors
    return lowest_eigenvectors(graph, count, normalized, limits, monitor)


def penalties_to_try(
    graph: Graph,
    measured: int,
    normalized: bool,
    s_min: float | None = None,
    s_max: float | None = None,
    s_step: float = 1,
) -> Floats:
    """Return a grid of λ, from large to small.

    Parameters
    ----------
    graph : Graph
        The graph.
    measured : int
        The number of vertices that have a value.
    normalized : bool
        Whether the Laplacian is normalised.
    s_min, s_max : float, optional
        The ends of log₂λ. A default end scales as 1/(the typical weight), so that the unit of the weights
        changes no fit.
    s_step : float
        The step in log₂λ.

    Examples
    --------
    >>> from graphs import path
    >>> np.log2(penalties_to_try(path(9), 9, normalized=False, s_step=5))
    array([  4.,  -1.,  -6., -11., -16.])
    """
    if s_min is not None and s_max is not None:
        return penalty_grid(s_min, s_max, s_step)
    low, high = LEAST_EXPONENT, GREATEST_EXPONENT
    if graph.n > DEFAULT_LIMITS.whole_spectrum:
        # Reach from a strength that hardly smooths, to one that flattens the graph's longest path.
        degree = 1 if normalized else max(2 * graph.m / graph.n, 1)
        low = min(low, -math.ceil(math.log2(16 * measured * degree)))
        high = max(high, math.ceil(math.log2(1 + hops(graph).max() ** 2 / graph.n)))
    typical = 1.0
    if graph.weights is not None and graph.m and not normalized:
        heaviest = np.zeros(graph.n)
        np.maximum.at(heaviest, graph.edges.ravel(), np.repeat(graph.weights, 2))
        light, typical, heavy = np.quantile(heaviest[heaviest > 0], [0.1, 0.5, 0.9], method="lower")
        low -= min(round(math.log2(heavy / typical)), _MOST_WIDENING)
        high += min(round(math.log2(typical / light)), _MOST_WIDENING)
    if s_min is None and s_max is None:
        return penalty_grid(low, high, s_step) / typical
    shift = round(math.log2(typical))
    low, high = np.clip([low - shift, high - shift], -MAX_EXPONENT, MAX_EXPONENT).tolist()
    if s_min is not None:
        return penalty_grid(s_min, max(high, s_min), s_step)
    assert s_max is not None
    return penalty_grid(min(low, s_max), s_max, s_step)
