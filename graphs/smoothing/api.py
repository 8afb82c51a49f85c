"""`smooth`, and the checks of its arguments."""

import math
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from engine.arrays import Floats, Ints
from engine.errors import InputError, Message, Parameter
from graphs.arguments import DEFAULT_LIMITS, graph_and_order, require_choice
from graphs.smoothing.choice import spectral_filter
from graphs.smoothing.filters import FilterName
from graphs.smoothing.measured import measured_smoother

SymmetricKind = Literal["combinatorial", "normalized"]


def smooth(
    g: Any,
    values: ArrayLike,
    lam: float,
    filter: FilterName = "ridge",
    *,
    laplacian: SymmetricKind = "combinatorial",
) -> Floats:
    """Return the (n,) `values` on the vertices of `g`, smoothed so that neighbours are more alike.

    `g` is a Graph, a networkx graph or an adjacency matrix, and both arrays follow the order of its vertices.
    "ridge" returns the f that minimises ‖values − f‖²/2n + λ fᵀLf/2, and "heat" returns exp(−nλL) values.
    For "truncate", `lam` is the number of the lowest eigenvectors onto which the values are projected.

    With "ridge", NaN marks a vertex that has no value. The sum and its divisor then count only the others,
    and the vertex is predicted, unless its whole component has no value.

    >>> from graphs import path
    >>> smooth(path(2), [0, 3], lam=0.5).round(9)
    array([1., 2.])
    >>> smooth(path(4), [0, np.nan, np.nan, 3], lam=0).round(9)
    array([0., 1., 2., 3.])
    """
    graph, order = graph_and_order(g)
    require_choice(filter, "filter", get_args(FilterName))
    normalized = symmetric_kind(laplacian) == "normalized"
    if not (isinstance(lam, Real) and 0 <= float(lam) < math.inf):
        rule = f" must be a finite number that is 0 or more, not {lam!r:.40}."
        raise InputError(Message(Parameter("lam"), rule), "lam")
    checked_values = _checked_values(values, graph.n)
    in_graph_order = np.empty(graph.n)
    in_graph_order[order] = checked_values
    has_value = ~np.isnan(in_graph_order)
    if not has_value.all():
        smoother = measured_smoother(graph, has_value, filter, normalized, DEFAULT_LIMITS)
        return smoother.apply(in_graph_order, float(lam))[order]
    graph_filter = spectral_filter(graph, filter, normalized, DEFAULT_LIMITS)
    if filter == "truncate":
        _require_truncation_point(lam, graph_filter.truncation_points)
    return graph_filter.apply(in_graph_order, float(lam))[order]


def symmetric_kind(laplacian: Any) -> Any:
    """Return the argument `laplacian` if it is a SymmetricKind. The random-walk one gets its own refusal."""
    if isinstance(laplacian, str) and laplacian == "random-walk":
        reason = "The random-walk Laplacian is not symmetric, and smoothing needs orthogonal eigenvectors. "
        remedy = Message("Use ", Parameter("laplacian", "normalized"), ", which has the same eigenvalues.")
        raise InputError(Message(reason, remedy), "laplacian")
    require_choice(laplacian, "laplacian", get_args(SymmetricKind))
    return laplacian


def _checked_values(values: ArrayLike, n: int) -> Floats:
    rule = Message(Parameter("values"), f" must hold a finite number or NaN for each vertex, {n:,} in all")
    try:
        if np.iscomplexobj(values):
            raise TypeError
        array = np.asarray(values, float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(Message(rule, ", but it is not an array of real numbers."), "values") from None
    if array.shape != (n,):
        raise InputError(Message(rule, f", but its shape is {array.shape}."), "values")
    if np.isinf(array).any():
        raise InputError(Message(rule, f", but it holds {array[np.isinf(array)][0]}."), "values")
    if np.isnan(array).all():
        raise InputError(Message(rule, ", but it holds only NaN."), "values")
    return array


def _require_truncation_point(kept: float, points: Ints) -> None:
    if kept not in points:
        following = int(np.searchsorted(points, kept))
        nearest = " or ".join(map(str, points[max(following - 1, 0) : following + 1]))
        rule = " counts the eigenvectors that truncate keeps, and may not split a repeated eigenvalue. "
        raise InputError(Message(Parameter("lam"), rule, f"Use {nearest}, not {kept}."), "lam")
