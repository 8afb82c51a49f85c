"""Build the three similarity graphs of von Luxburg (2007).

The weights use Zelnik-Manor and Perona's local scaling (2004).
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Literal, get_args

import numpy as np

from engine import checks
from engine.arrays import Floats, Ints
from engine.errors import Caution, InputError, Message, Parameter
from engine.files import positional_name
from engine.labels import column_names
from engine.limits import DEFAULT_LIMITS, Limits, require
from engine.monitor import UNMONITORED, Monitor
from engine.phrases import counted, listed
from engine.threads import allow_threads_for
from graphs.graph import Graph, from_arcs
from graphs.points.neighbours import distinct_points, nearest_others, pairs_within, search_work
from graphs.points.point_set import PointSet, unit_scaled
from graphs.points.scaling import needs_scaling, standardized

Similarity = Literal["knn", "epsilon", "gaussian"]

DEFAULT_NEIGHBORS = 15
_SCALE_NEIGHBOR = 7  # a point's local scale is its distance to this neighbour
_SHARPNESS = 4  # c in the weight exp(−c d²/(sᵢsⱼ))
# Without a floor, an outlier's weights would round to 0. A much lower floor would hide λ₂ in rounding.
_MIN_WEIGHT = 1e-5
_STRONG_WEIGHT = 1e-2  # about the weight between two points as far apart as their scales
_OUTLYING_SHARE = 0.05  # of the points; a larger group may be a cluster
_COVERED_SHARE = 0.9  # of the points, which have all their neighbours within the default radius
_MAX_COORDINATE = 1e100
_DOMINANT_SPREAD = 10  # a coordinate with this many times the deviation of every other gets a note

_IGNORE_WEIGHTS = Message("; ", Parameter("weights", False), " ignores the weights.")
_SCALED_NOTE = Message(
    "The columns seem to be in different units, so each was scaled to standard deviation 1; ",
    Parameter("standardize", False),
    " keeps them as given.",
)


@dataclass(frozen=True)
class _Edges:
    """Hold the pairs of rows to join, with their weights. The first of the `notes` states the rule."""

    tails: Ints
    heads: Ints
    weights: Floats | None
    notes: list[str]


@dataclass(frozen=True)
class _Neighbourhoods:
    """Hold each distinct point's nearest neighbours and local scale. Copies count once, so no scale is 0."""

    first_rows: Ints  # (distinct,)
    distinct_of_row: Ints  # (n,)
    distances: Floats  # (distinct, neighbours)
    neighbours: Ints  # (distinct, neighbours), among the distinct points
    scales: Floats  # (distinct,)


def from_points(
    X: Any,
    *,
    similarity: Similarity = "knn",
    neighbors: int = DEFAULT_NEIGHBORS,
    radius: float | None = None,
    standardize: bool | None = None,
    weights: bool = True,
) -> Graph:
    """Join near points by edges, and return this similarity graph.

        weight = exp(−4d²/(sᵢsⱼ)) at distance d, where sᵢ is the distance from point i to its 7th neighbour

    docs/labs/graphs.md describes the three kinds of graph.

    Parameters
    ----------
    X : array (n, d)
        A point of finite numbers in each row.
    similarity : str
        "knn" joins each point to its nearest neighbours. "epsilon" joins points within `radius`, without
        weights. "gaussian" joins every pair, with the weights above or, given a `radius` r, exp(−d²/2r²).
    neighbors : int
        How many neighbours each point is joined to.
    radius : float, optional
        The distance of "epsilon" or "gaussian".
    standardize : bool, optional
        Whether to give each column standard deviation 1 first. With None, that is done if the columns seem to
        be in different units, and the graph's `notes` say so.
    weights : bool
        With False, every edge counts 1.

    Returns
    -------
    Graph
        Its vertices are 1..n, in the order of the rows.

    Examples
    --------
    >>> from_points([[0], [1], [5], [6]], neighbors=1).edges.tolist()
    [[0, 1], [2, 3]]
    """
    coordinates = checks.matrix(X, "X")
    n, d = coordinates.shape
    checks.choice(similarity, "similarity", get_args(Similarity))
    neighbors = checks.whole(neighbors, "neighbors", 1, reason="One neighbour is the fewest")
    standardize = checks.optional_switch(standardize, "standardize")
    weights = checks.switch(weights, "weights")
    if radius is not None:
        radius = checks.between(radius, "radius", 1 / _MAX_COORDINATE, _MAX_COORDINATE)
    notes = []
    if radius is not None and similarity == "knn":
        notes.append(
            Caution(Parameter("radius"), " has no effect with ", Parameter("similarity", "knn"), ".")
        )
    names = column_names(X) or tuple(positional_name(position) for position in range(1, d + 1))
    points = PointSet(coordinates, names=names, rows=np.arange(1, n + 1), notes=tuple(notes))
    return similarity_graph(
        points, similarity, neighbors=neighbors, radius=radius, standardize=standardize, weights=weights
    )


def similarity_graph(
    points: PointSet,
    similarity: Similarity,
    *,
    neighbors: int,
    radius: float | None,
    standardize: bool | None,
    weights: bool,
    limits: Limits = DEFAULT_LIMITS,
    monitor: Monitor = UNMONITORED,
) -> Graph:
    """Build the similarity graph of `points`, with their labels, attributes and coordinates.

    The other arguments are as in `from_points`, and are assumed to have been checked.
    """
    n, d = points.coordinates.shape
    require_affordable(n, d, similarity, neighbors, limits)
    if abs(points.coordinates).max() > _MAX_COORDINATE:
        name = points.names[abs(points.coordinates).max(axis=0).argmax()]
        raise InputError(f"A value of {name} is past the limit of {_MAX_COORDINATE:g}. Rescale that column.")
    is_scaled = is_standardized(points, standardize, radius if similarity != "knn" else None)
    coordinates = standardized(points.coordinates) if is_scaled else points.coordinates
    scaled, unit = unit_scaled(coordinates)
    distinct = distinct_points(scaled)
    find_neighbours = partial(
        _neighbourhoods, scaled, *distinct, neighbors, monitor.subtask("finding neighbours")
    )
    match similarity:
        case "knn":
            edges = _knn_edges(find_neighbours(), neighbors)
        case "epsilon":
            edges = _epsilon_edges(scaled, unit, find_neighbours, radius, limits)
        case "gaussian":
            edges = _gaussian_edges(scaled, unit, find_neighbours, radius)
    labels = list(map(str, points.rows.tolist()))
    graph = from_arcs(labels, edges.tails, edges.heads, edges.weights if weights else None, ordered=True)
    rule, *further_notes = edges.notes
    ending = "." if graph.weights is None else Message(", weighted by distance", _IGNORE_WEIGHTS)
    notes = (
        *points.notes,
        *([_SCALED_NOTE] if is_scaled and standardize is None else []),
        *_coordinate_notes(scaled, points.names),
        *_repeat_notes(n, len(distinct[0])),
        Message(rule, ending),
        *further_notes,
    )
    return replace(graph, attributes=points.attributes, notes=notes, coordinates=coordinates)


def is_standardized(points: PointSet, standardize: bool | None, radius: float | None) -> bool:
    """Return whether the columns will be standardised: `standardize`, or a guess if that is None.

    The guess is False whenever a `radius` is given, since the radius is in the columns' own unit.
    """
    return radius is None and needs_scaling(points) if standardize is None else standardize


def require_affordable(n: int, d: int, similarity: Similarity, neighbors: int, limits: Limits) -> None:
    """Raise an InputError if the similarity graph of n points in d dimensions would exceed the limits."""
    require(n, limits.vertices, "points", "Use fewer points.", "n")
    remedy = Message("Use fewer points, or lower ", Parameter("neighbors"), ".")
    require(n * min(neighbors, n - 1), limits.edges, "neighbours in all", remedy, "neighbors", "n")
    if similarity == "gaussian":
        remedy = Message("Use fewer points, or ", Parameter("similarity", "knn"), ".")
        require(n * (n - 1) // 2, limits.edges, "edges to join every pair", remedy, "similarity", "n")
    remedy = Message("Use fewer points, or fewer columns with ", Parameter("features"), ".")
    allow_threads_for(n, n)
    require(search_work(n, d), limits.work, "operations to find neighbours", remedy, "features")


def _neighbourhoods(
    points: Floats, first_rows: Ints, distinct_of_row: Ints, neighbors: int, monitor: Monitor
) -> _Neighbourhoods:
    """Find the neighbours and the scale of each distinct point, given the result of `distinct_points`."""
    others = len(first_rows) - 1
    # The scale grows with many neighbours, or the further ones would all have the least weight.
    # Among very few points, the 7th neighbour would lie in another cluster.
    scale_neighbor = min(max(_SCALE_NEIGHBOR, neighbors // 2), max(len(first_rows) // 4, 1), others)
    neighbors = min(neighbors, others)
    distances, neighbours = nearest_others(points[first_rows], max(neighbors, scale_neighbor), monitor)
    scales = distances[:, scale_neighbor - 1] if others else np.ones(1)
    return _Neighbourhoods(
        first_rows,
        distinct_of_row,
        distances=distances[:, :neighbors],
        neighbours=neighbours[:, :neighbors],
        scales=np.maximum(scales, 1 / _MAX_COORDINATE),  # distinct points' distance can still round to 0
    )


def _local_weights(distances: Floats, tail_scales: Floats, head_scales: Floats) -> Floats:
    """Return exp(−4d²/(sᵢsⱼ)) for edges of length d whose ends have the local scales sᵢ and sⱼ."""
    exponents = distances**2
    exponents *= -_SHARPNESS
    exponents /= tail_scales * head_scales
    return np.exp(exponents, out=exponents)


def _knn_edges(nearby: _Neighbourhoods, requested: int) -> _Edges:
    """Join each row to the first copy of each of its neighbours, and to the first copy of its own point.

    A note says so if there are fewer other points than the `requested` number of neighbours.
    """
    from scipy.sparse import csr_array

    n = len(nearby.distinct_of_row)
    neighbors = nearby.neighbours.shape[1]
    weights = _local_weights(nearby.distances, nearby.scales[:, None], nearby.scales[nearby.neighbours])
    weights = _with_outliers_attached(np.maximum(weights, _MIN_WEIGHT), nearby.neighbours)
    originals = nearby.first_rows[nearby.distinct_of_row]
    heads = nearby.first_rows.astype(np.int32)[nearby.neighbours].take(nearby.distinct_of_row, axis=0)
    weights = weights.take(nearby.distinct_of_row, axis=0)
    if len(nearby.first_rows) < n:
        heads = np.column_stack([heads, originals.astype(np.int32)])
        weights = np.column_stack([weights, np.ones(n)])
    row_starts = np.arange(n + 1, dtype=np.int32) * heads.shape[1]
    # Transposing sorts each row in linear time, which is quicker than sorting all the arcs.
    incoming = csr_array((weights.ravel(), heads.ravel(), row_starts), shape=(n, n)).T.tocsr()
    edges = incoming.maximum(incoming.T.tocsr()).tocoo(copy=False)
    upper = np.flatnonzero(edges.row < edges.col)

    nearest = {0: "copies alone", 1: "nearest neighbour"}.get(neighbors, f"{neighbors:,} nearest neighbours")
    notes: list[str] = [f"Each point is joined to its {nearest}"]
    if 0 < neighbors < requested:
        others = counted(neighbors, "other")
        shortage = f" is {requested:,}, but each point has only {others} to be joined to."
        notes.append(Caution(Parameter("neighbors"), shortage))
    return _Edges(edges.row[upper], edges.col[upper], edges.data[upper], notes)


def _with_outliers_attached(weights: Floats, neighbours: Ints) -> Floats:
    """Strengthen one outgoing edge from each point of an outlying group, in place, and return `weights`.

    Both arrays are (points, neighbours). An outlying group has 2 to 7 points and no strong edge to any other
    point. It is too small to have a local scale of its own, so it would be the cheapest thing to cut off, and
    would take up a cluster.
    """
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    n = len(weights)
    is_strong = weights >= _STRONG_WEIGHT
    # A point with 7 strong edges is in a large group, and so is any point strongly joined to it. Merging
    # these core points into one vertex, numbered n, leaves few edges to search.
    is_core = np.count_nonzero(is_strong, axis=1) >= _SCALE_NEIGHBOR
    rest = np.flatnonzero(~is_core)
    is_core[rest] = (is_strong[rest] & is_core[neighbours[rest]]).any(axis=1)
    vertex = np.where(is_core, n, np.arange(n))
    arcs = np.flatnonzero(is_strong & ~(is_core[:, None] & is_core[neighbours]))
    tails, columns = np.divmod(arcs, max(weights.shape[1], 1))
    ends = vertex[tails], vertex[neighbours[tails, columns]]
    strong_edges = csr_array((np.ones(len(arcs)), ends), shape=(n + 1, n + 1))
    group = connected_components(strong_edges, directed=False)[1][vertex]
    sizes = np.bincount(group)[group]
    outlying = np.flatnonzero((sizes > 1) & (sizes <= min(_SCALE_NEIGHBOR, _OUTLYING_SHARE * n)))
    leaves_group = group[neighbours[outlying]] != group[outlying, None]
    is_first_to_leave = leaves_group & (np.cumsum(leaves_group, axis=1) == 1)
    weights[outlying] = np.where(is_first_to_leave, _STRONG_WEIGHT, weights[outlying])
    return weights


def _epsilon_edges(
    points: Floats,
    unit: float,
    find_neighbours: Callable[[], _Neighbourhoods],
    radius: float | None,
    limits: Limits,
) -> _Edges:
    """Join the points within `radius` of each other, without weights.

    `points` have been divided by `unit`, and `radius` has not. If `radius` is None, it is chosen so that most
    points reach all the neighbours that `find_neighbours` returns.
    """
    notes: list[str] = []
    if radius is None:
        distances = find_neighbours().distances
        farthest = distances.max(axis=1, initial=0)
        radius = unit * float(np.quantile(farthest, _COVERED_SHARE, method="higher"))
        neighbours = counted(distances.shape[1], "neighbour")
        reason = f"At that distance {_COVERED_SHARE:.0%} of the points have {neighbours} or more. Set "
        notes.append(Message(reason, Parameter("radius"), " for another."))
    reach = radius / unit * (1 + 1e-12)  # a pair at exactly the radius is joined, whatever the rounding
    count, pairs = pairs_within(points, reach, limits.edges)
    remedy = Message("Lower ", Parameter("radius"), ", or use ", Parameter("similarity", "knn"), ".")
    require(count, limits.edges, "edges within the radius", remedy, "radius", "similarity")
    tails, heads = pairs.T
    return _Edges(tails, heads, None, [f"Points within {radius:.4g} of each other are joined", *notes])


def _gaussian_edges(
    points: Floats, unit: float, find_neighbours: Callable[[], _Neighbourhoods], radius: float | None
) -> _Edges:
    """Join every pair of points, with weight exp(−d²/2r²) for a `radius` r, or else with local scaling.

    `points` have been divided by `unit`, and `radius` has not.
    """
    from scipy.spatial.distance import pdist

    tails, heads = np.triu_indices(len(points), 1)
    distances = pdist(points)
    if radius is None:
        found = find_neighbours()
        scales = found.scales[found.distinct_of_row]
        weights = _local_weights(distances, scales[tails], scales[heads])
    else:
        with np.errstate(over="ignore"):  # the weight is then 0, as it should be
            weights = np.exp(-((distances * unit / radius) ** 2) / 2)
    # A point has n edges here, and all those of least weight together must stay negligible.
    weights = np.maximum(weights, _MIN_WEIGHT / len(points))
    return _Edges(tails, heads, weights, ["Every two points are joined"])


def _coordinate_notes(coordinates: Floats, names: tuple[str, ...]) -> list[str]:
    """Return notes on any coordinates that are constant, or that dominate the distances."""
    deviations = coordinates.std(axis=0)
    notes: list[str] = []
    constant = [name for name, column in zip(names, coordinates.T, strict=True) if not column.any()]
    if constant and len(coordinates) > 1:
        notes.append(Caution(f"Constant, and so of no effect on any distance: {listed(constant)}."))
    if len(names) - len(constant) > 1:
        second, widest = np.argsort(deviations)[-2:]
        if deviations[widest] > _DOMINANT_SPREAD * deviations[second]:
            cause = (
                f"The spread of {listed([names[widest]])} is over {_DOMINANT_SPREAD} times that of any other "
                "coordinate, so it rules the distances. "
            )
            notes.append(Caution(cause, Parameter("standardize"), " gives all the same spread."))
    return notes


def _repeat_notes(n: int, distinct: int) -> list[str]:
    """Return a note if only `distinct` of the n points differ from each other, or [] if all do."""
    if distinct == n:
        return []
    if distinct == 1:
        return [Caution(f"All {n:,} points are the same.")]
    return [f"{distinct:,} of the {n:,} points are distinct. Copies of a point count as one neighbour."]
