"""Define `smooth` and its result, and check its arguments."""

import math
from collections.abc import Mapping
from numbers import Real
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from engine import checks
from engine.arrays import Floats
from engine.errors import InputError, Message, Parameter
from engine.limits import DEFAULT_LIMITS
from engine.monitor import UNMONITORED
from engine.phrases import listed, quoted
from graphs.convert import VertexOrder, graph_and_order
from graphs.graph import Graph
from graphs.laplacian import Laplacian
from graphs.readwrite.matching import NO_MATCH, match_labels, values_by_vertex
from graphs.smoothing.choice import coverage_of, penalties_to_try, values_smoother
from graphs.smoothing.eigenbasis import lowest_eigenvectors
from graphs.smoothing.exact import dense_limit, exact_smoother
from graphs.smoothing.filters import FilterName
from graphs.smoothing.iterative import IterativeSmoother
from graphs.smoothing.notes import (
    choice_notes,
    laplacian_notes,
    truncation_notes,
    unreached_notes,
    validation_notes,
)
from graphs.smoothing.ridge_solver import IllConditioned
from graphs.smoothing.smoother import Coverage
from graphs.smoothing.truncation import Truncation

SymmetricKind = Literal["combinatorial", "normalized"]

_FEW_VERTICES = 64  # up to this many, the eigenvectors take about a millisecond and give every digit


class Smoothed(np.ndarray):
    """Hold the smoothed values as a numpy array (n,) that also says how it was made.

    Attributes
    ----------
    lam : float
        The λ or k that was used.
    cv_rmse, cv_rmse_se, baseline_rmse : float or None
        If `lam` was chosen: the error on hidden values, its standard error (0 for exact leave-one-out),
        and the error of guessing the mean.
    notes : tuple of str
        What was left out, merged or estimated, and any doubt about the choice.
    """

    lam: float | None = None
    cv_rmse: float | None = None
    cv_rmse_se: float | None = None
    baseline_rmse: float | None = None
    notes: tuple[str, ...] = ()

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """Make arithmetic give plain arrays and numbers, which the attributes would not describe."""
        plain = np.asarray(array)
        return plain[()] if return_scalar else plain

    def __reduce__(self) -> tuple[Any, ...]:
        """Keep the attributes in a pickle."""
        return _make_smoothed, (np.asarray(self), vars(self))

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def _make_smoothed(values: Floats, attributes: Mapping[str, Any]) -> Smoothed:
    """Return a view of `values` as a Smoothed array with these attributes."""
    result = values.view(Smoothed)
    vars(result).update(attributes)
    return result


def smooth(
    g: Any,
    values: ArrayLike | Mapping[Any, Any],
    lam: float | None = None,
    filter: FilterName = "ridge",
    *,
    laplacian: SymmetricKind = "combinatorial",
) -> Smoothed:
    """Smooth values on the vertices so that neighbours are more alike, and predict those that are missing.

        ridge      the f that minimises ‖values − f‖²/2n + λ fᵀLf/2
        heat       exp(−nλL) values
        truncate   the projection onto the k lowest eigenvectors

    With "ridge", a vertex may have no value. The sum then runs over the m others and is divided by 2m, and
    the vertex is predicted; a component with no value stays NaN. With `lam` given, ridge is one sparse solve,
    at any size. docs/mathematics/smoothing.md has the details.

    Parameters
    ----------
    g : Graph, networkx graph or adjacency matrix
        The graph, with n vertices.
    values : array (n,), mapping or pandas Series
        The values in the order of the vertices, or by vertex. NaN, None or an absent label marks a vertex
        with no value. Labels are matched as in the file of docs/labs/smooth.md.

        Whole-number labels that are not all vertices may be row numbers. A Series with the default index
        0, 1, 2, … is then taken in the order of the vertices, with a note. Any other set of n such labels
        is refused.
    lam : float, optional
        λ, 0 or more. For "truncate" it is k, which may not split a repeated eigenvalue. Without it,
        cross-validation chooses, as in the `smooth` lab.
    filter : str
        "ridge", "heat" or "truncate".
    laplacian : str
        "combinatorial" or "normalized".

    Returns
    -------
    Smoothed
        A numpy array (n,), in the order of the vertices.

    Examples
    --------
    >>> from graphs import path
    >>> smooth(path(3), [0, 4, 0], lam=1 / 3).round(6)
    array([1., 2., 1.])
    >>> smooth(path(4), [1, None, None, 4], lam=0).round(6)
    array([1., 2., 3., 4.])
    >>> depths = smooth(path(6), {1: 10, 2: 13, 4: 14, 6: 21})
    >>> depths.round(1), depths.lam
    (array([10.2, 12.9, 13.5, 14.2, 17.5, 20.8]), 0.015625)
    """
    graph, order = graph_and_order(g)
    checks.choice(filter, "filter", get_args(FilterName))
    normalized = symmetric_kind(laplacian) == "normalized"
    if lam is not None and not (isinstance(lam, Real) and 0 <= float(lam) < math.inf):
        rule = f" must be a finite number that is 0 or more, not {lam!r:.40}."
        raise InputError(Message(Parameter("lam"), rule), "lam")
    known, notes = values_in_graph_order(values, graph, order)
    coverage = coverage_of(graph, ~np.isnan(known), filter, DEFAULT_LIMITS)
    notes += unreached_notes(graph, coverage)
    attributes: dict[str, Any] = {"lam": lam}
    if lam is not None and filter == "truncate":
        smoothed = _truncation(graph, coverage, lam, normalized).apply(known, lam)
    elif lam is not None:
        smoothed = _filter_at_lam(graph, coverage, known, float(lam), filter, normalized)
    else:
        smoother = values_smoother(graph, coverage, filter, normalized, DEFAULT_LIMITS)
        if isinstance(smoother, Truncation):
            complexities: Any = smoother.lowest.truncation_points
            notes += truncation_notes(graph.n, complexities[-1])
        else:
            complexities = penalties_to_try(graph, len(coverage.measured), normalized)
        validation = smoother.validate(known, complexities)
        attributes = {"lam": complexities[validation.best].item(), **validation.at_best()}
        smoothed = smoother.apply(known, attributes["lam"])
        notes += validation_notes(graph, coverage, validation) + choice_notes(validation)
    attributes["notes"] = (*notes, *laplacian_notes(normalized), *graph.notes)
    return _make_smoothed(smoothed[order], attributes)


def symmetric_kind(laplacian: Any) -> Any:
    """Return `laplacian` if it is "combinatorial" or "normalized", and otherwise raise InputError."""
    if isinstance(laplacian, str) and laplacian == "random-walk":
        reason = "The random-walk Laplacian is not symmetric, and smoothing needs orthogonal eigenvectors. "
        remedy = Message("Use ", Parameter("laplacian", "normalized"), ", which has the same eigenvalues.")
        raise InputError(Message(reason, remedy), "laplacian")
    checks.choice(laplacian, "laplacian", get_args(SymmetricKind))
    return laplacian


def _filter_at_lam(
    graph: Graph, coverage: Coverage, values: Floats, lam: float, name: FilterName, normalized: bool
) -> Floats:
    """Apply ridge or heat at one λ: by eigenvectors up to _FEW_VERTICES or if sparse solves fail."""
    if graph.n > _FEW_VERTICES:
        try:
            laplacian = Laplacian.of(graph, normalized)
            return IterativeSmoother(coverage, name, laplacian, DEFAULT_LIMITS).apply(values, lam)
        except IllConditioned:
            if graph.n > dense_limit(DEFAULT_LIMITS):
                raise
    return exact_smoother(graph, coverage, name, normalized, DEFAULT_LIMITS, UNMONITORED).apply(values, lam)


def _truncation(graph: Graph, coverage: Coverage, kept: float, normalized: bool) -> Truncation:
    """Return the filter that keeps the `kept` lowest eigenvectors.

    Raise InputError if that number is past the limits, or would split a repeated eigenvalue.
    """
    lam = Parameter("lam")
    try:
        lowest = lowest_eigenvectors(graph, math.ceil(kept), normalized, DEFAULT_LIMITS)
    except InputError as error:
        if "count" not in error.fields:
            raise
        cause = f"{kept:,} eigenvectors of {graph.n:,} vertices are past the limits. Lower "
        raise InputError(Message(cause, lam, ", or use ", Parameter("filter", "heat"), "."), "lam") from None
    points = lowest.truncation_points.tolist()
    if kept not in points:
        points += [lowest.next_stop] if lowest.next_stop else []
        following = int(np.searchsorted(points, kept))
        nearest = " or ".join(map(str, points[max(following - 1, 0) : following + 1]))
        rule = " counts the eigenvectors that truncate keeps, and may not split a repeated eigenvalue. "
        raise InputError(Message(lam, rule, f"Use {nearest}, not {kept}."), "lam")
    return Truncation(coverage, lowest)


def values_in_graph_order(values: Any, graph: Graph, order: VertexOrder) -> tuple[Floats, list[str]]:
    """Return a number or NaN for each vertex of `graph`, and notes on how labels were matched.

    `values` is as in `smooth`. `order` gives the index in `graph` of each of the caller's vertices.
    """
    is_series = hasattr(values, "to_numpy") and hasattr(values, "index") and values.ndim == 1
    if not (is_series or isinstance(values, Mapping)):
        return _by_position(values, graph, order), []
    names = [str(key) for key in values.keys()]  # noqa: SIM118 (iterating over a Series gives its values)
    entries = list(values.astype(object).where(values.notna(), None) if is_series else values.values())

    # Whole numbers that are not all vertices may be row numbers. Matching those would shift the values.
    if all(map(str.isdigit, names)) and (match_labels(names, graph.labels) == NO_MATCH).any():
        if is_series and names == [str(row) for row in range(len(names))]:
            note = (
                "The index of values only numbers its rows, so they were taken in the order of the vertices."
            )
            return _by_position(entries, graph, order), [note]
        if len(names) == graph.n:
            cause = f" has an entry for each vertex, but other labels than {listed(graph.labels, most=3)}."
            remedy = " Use the graph's labels, or pass an array in the order of the vertices."
            raise InputError(Message(Parameter("values"), cause, remedy), "values")

    rule = Message(Parameter("values"), " must hold a finite number or NaN for each of its labels")
    known, notes = values_by_vertex(
        names, _checked_numbers(entries, len(names), rule), graph.labels, "values"
    )
    if np.isnan(known).all():
        cause = (
            f" gives no vertex a number. Its labels are {listed([quoted(name) for name in names], most=3)}"
        )
        remedy = f", and the vertices are {listed(graph.labels, most=3)}. Use the graph's labels."
        raise InputError(Message(Parameter("values"), cause, remedy), "values")
    return known, notes


def _by_position(values: ArrayLike, graph: Graph, order: VertexOrder) -> Floats:
    """Return `values`, which follow the order of the caller's vertices, in the order of `graph`."""
    rule = Message(
        Parameter("values"), f" must hold a finite number or NaN for each vertex, {graph.n:,} in all"
    )
    known = np.empty(graph.n)
    known[order] = _checked_numbers(values, graph.n, rule)
    return known


def _checked_numbers(values: ArrayLike, count: int, rule: Message) -> Floats:
    """Return `values` as `count` finite numbers or NaN, not all NaN.

    Otherwise raise InputError with a message that starts with `rule`.
    """
    try:
        if np.iscomplexobj(values):
            raise TypeError
        array = np.asarray(values, float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(Message(rule, ", but it is not an array of real numbers."), "values") from None
    if array.shape != (count,):
        raise InputError(Message(rule, f", but its shape is {array.shape}."), "values")
    if np.isinf(array).any():
        raise InputError(Message(rule, f", but it holds {array[np.isinf(array)][0]}."), "values")
    if np.isnan(array).all():
        raise InputError(
            Message(rule, ", but it holds only NaN." if count else ", but it is empty."), "values"
        )
    return array
