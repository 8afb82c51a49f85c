"""Choose the number of clusters of a point set, and keep outliers from taking a cluster.

The locally scaled weights show rings, spirals and changes of density, as a gap in their spectrum. Between
many groups that touch they make the gaps tiny and uneven. The graph without its weights shows those
groups, but also suggests cutting curves into arcs, so its K must be confirmed by the points' density.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from engine.arrays import Bools, Floats, Ints
from graphs.clustering.eigengap import MOST_SUGGESTED, Eigengap, find_eigengap
from graphs.clustering.splitting import Split, Splitter
from graphs.components import subgraph
from graphs.points.neighbours import most_clusters, nearest
from graphs.points.point_set import unit_scaled

PointCriterion = Literal["given", "gap", "valleys", "step", "default"]

# The thresholds of this module were tuned on public point sets, and on simulated clouds, rings and spirals.
_LEAST_STEP = 2.5  # of eigenvalue K + 1 over eigenvalue K, to count where no gap stands out
_MOST_BY_STEP = 8  # the greatest K that a ratio of eigenvalues can choose on its own
_MOST_CANDIDATES = 4  # values of K that are tested for valleys, at the cost of one k-means each
# The fewest distinct points per cluster, on average, since the space between single points is always empty.
_FEWEST_TO_SHOW_DENSITY = 3
# The most points on the borders, as a share of those at the centres. Arcs of a curve can have 0.35, but
# they leave no wide gap in the spectrum.
_BORDER_SHARE = 0.32
_BORDER_SHARE_AT_GAP = 0.5  # a shallower valley is enough where the gap is wide
_WIDE_GAP = 5  # times the mean of the next ten
_VALLEY_DEVIATIONS = 3  # standard deviations by which the count on the borders must be lower
_SHALLOW_SHARE = 0.1  # of the borders, which may show no valley by chance
_NESTED_SHARE = 0.93  # of the points, for which finer clusters must subdivide the clusters at the gap
_MOST_OUTLIERS = 30  # in one cluster
_OUTLYING_SHARE = 0.1  # of all the points
_OUTLIER_ROUNDS = 5  # setting outliers aside can reveal more, and each round clusters again


@dataclass(frozen=True, eq=False)
class PointGroups:
    """Hold the clusters of a point set, and the evidence for their number.

    `split` covers the points that are not `outliers`. `unweighted` holds the eigenvalues of the graph without
    its weights, if they gave K. `groups` and `outliers` are (n,).
    """

    split: Split
    criterion: PointCriterion
    eigengap: Eigengap | None
    groups: Ints
    outliers: Bools
    unweighted: Eigengap | None = None


def group_points(splitter: Splitter, k: int | None, regularize: bool) -> PointGroups:
    """Cluster a point set into `k` clusters, or choose K if `k` is None.

    The `_tiny_clusters` are set aside as outliers if clustering the other points then finds more clusters
    that are not tiny. Each outlier joins the cluster of its nearest point.
    """
    graph = splitter.graph
    whole = inner = _cluster_all(splitter, k, regularize)
    outliers = np.zeros(graph.n, bool)
    for _ in range(_OUTLIER_ROUNDS):
        is_tiny = _tiny_clusters(inner.split)[inner.groups]
        if not is_tiny.any():
            break
        outliers[np.flatnonzero(~outliers)[is_tiny]] = True
        rest = subgraph(graph, np.flatnonzero(~outliers))
        if outliers.mean() > _OUTLYING_SHARE or most_clusters(rest) < (k or 1):
            return whole
        monitor = splitter.monitor.subtask(key=("without", np.flatnonzero(outliers).tobytes()))
        inner = _cluster_all(replace(splitter, graph=rest, monitor=monitor), k, regularize)
    real_groups = np.count_nonzero(~_tiny_clusters(whole.split))
    if np.count_nonzero(~_tiny_clusters(inner.split)) <= real_groups or not _has_evidence(inner):
        return whole

    assert graph.coordinates is not None
    points, _ = unit_scaled(graph.coordinates)
    groups = np.empty(graph.n, np.intp)
    groups[~outliers] = inner.groups
    groups[outliers] = inner.groups[nearest(points[~outliers], points[outliers], 1)[1][:, 0]]
    return replace(inner, groups=groups, outliers=outliers)


def has_valleys(split: Split, coarse: Ints) -> bool:
    """Return whether the points thin out between clusters that touch and share a `coarse` group.

    `coarse` is (n,), a partition into fewer groups. Return False unless the clusters nearly nest within it.
    The points of two clusters are projected on the line from one mean (0) to the other (1), and counted in
    windows a third wide: at each mean, and half way. An arc cut in two has as many half way.
    """
    assert split.graph.coordinates is not None
    points, _ = unit_scaled(split.graph.coordinates)
    members = [np.flatnonzero(split.groups == group) for group in range(split.k)]
    overlaps = [np.bincount(coarse[rows]) for rows in members]
    if sum(overlap.max() for overlap in overlaps) < _NESTED_SHARE * len(points):
        return False
    ends = np.sort(split.groups[split.graph.edges])
    counts = [
        _border_and_centre(points[members[a]], points[members[b]])
        for a, b in np.unique(ends[ends[:, 0] != ends[:, 1]], axis=0).tolist()
        if overlaps[a].argmax() == overlaps[b].argmax()
    ]
    if not counts:
        return True
    borders, centres = np.transpose(counts)
    border, centre = borders.sum(), centres.sum()
    is_deep = border < (_BORDER_SHARE_AT_GAP if _has_wide_gap(split) else _BORDER_SHARE) * centre
    is_beyond_chance = centre - border > _VALLEY_DEVIATIONS * np.sqrt(border + centre)
    return bool(is_deep and is_beyond_chance and np.mean(borders >= centres) <= _SHALLOW_SHARE)


def _has_wide_gap(split: Split) -> bool:
    """Return whether the gap after eigenvalue K, from 1, is over _WIDE_GAP times the next ten's mean."""
    gaps = np.diff(split.lowest.values[split.k - 1 : split.k + 11])
    return len(gaps) > 1 and bool(gaps[0] > _WIDE_GAP * gaps[1:].mean())


def _border_and_centre(first: Floats, second: Floats) -> tuple[int, int]:
    """Return how many points of two clusters lie near their border, and near the sparser cluster's mean."""
    start = first.mean(axis=0)
    line = second.mean(axis=0) - start
    along = (np.vstack([first, second]) - start) @ line / (line @ line or 1)
    counts = [int(np.sum(abs(along - middle) < 1 / 6)) for middle in (0, 1, 0.4, 0.5, 0.6)]
    return min(counts[2:]), min(counts[:2])


def _cluster_all(splitter: Splitter, k: int | None, regularize: bool) -> PointGroups:
    """Cluster all the points, with no search for outliers. Choose K if `k` is None."""
    graph = splitter.graph
    no_outliers = np.zeros(graph.n, bool)
    if k is not None:
        split = splitter.split(k, regularize)
        return PointGroups(split, "given", None, split.groups, no_outliers)

    eigengap = _eigengap(splitter, regularize)
    criterion: PointCriterion
    k, criterion = (eigengap.suggested, "gap") if eigengap.clear else _k_at_greatest_ratio(eigengap)
    split = splitter.split(min(k, most_clusters(graph)), regularize, eigengap.lowest)
    found = PointGroups(split, criterion, eigengap, split.groups, no_outliers)
    if regularize:
        return found

    coarse = split.groups if eigengap.clear else np.zeros(graph.n, np.intp)
    unweighted_splitter, unweighted = splitter, eigengap
    if graph.weights is not None:
        monitor = splitter.monitor.subtask(key="without weights")
        unweighted_splitter = replace(splitter, graph=replace(graph, weights=None), monitor=monitor)
        unweighted = _eigengap(unweighted_splitter, regularize=False)
    most = most_clusters(graph) // _FEWEST_TO_SHOW_DENSITY
    for finer_k in _candidate_ks(unweighted, max(coarse.max() + 2, 3), most):
        finer = unweighted_splitter.split(finer_k, False, unweighted.lowest)
        if has_valleys(finer, coarse):
            evidence = None if graph.weights is None else unweighted
            return PointGroups(finer, "valleys", eigengap, finer.groups, no_outliers, evidence)
    return found


def _eigengap(splitter: Splitter, regularize: bool) -> Eigengap:
    """Return the eigengaps of the splitter's graph, for choosing K."""
    return find_eigengap(
        splitter.graph, regularize=regularize, given=None, limits=splitter.limits, monitor=splitter.monitor
    )


def _eigenvalue_ratios(values: Floats) -> Floats:
    """Return at index K the ratio of eigenvalue K + 1 to eigenvalue K, or 1 where eigenvalue K is 0."""
    heights = values - values[0]  # a regularised spectrum starts above 0
    steps = np.ones(len(values))
    np.divide(heights[1:], heights[:-1], out=steps[1:], where=heights[:-1] > 0)
    return steps


def _k_at_greatest_ratio(eigengap: Eigengap) -> tuple[int, PointCriterion]:
    """Return the K ≤ _MOST_BY_STEP with the greatest ratio of eigenvalue K + 1 to eigenvalue K, and "step".

    K is 2 unless that ratio is over 1.5 times K = 2's. If no ratio exceeds _LEAST_STEP, return
    `eigengap.suggested` and "default".
    """
    steps = _eigenvalue_ratios(eigengap.lowest.values)[
        : min(_MOST_BY_STEP, eigengap.trimmed.graph.n // 2) + 1
    ]
    if steps.max() <= _LEAST_STEP:
        return eigengap.suggested, "default"
    # Each of two curves adds a step of up to 4 at K = 4, so K = 2 gets the benefit of the doubt.
    return (int(steps.argmax()) if steps.max() > 1.5 * steps[2] else 2), "step"


def _candidate_ks(eigengap: Eigengap, fewest: int, most: int) -> list[int]:
    """Return up to _MOST_CANDIDATES values of K from `fewest` to `most` to test for valleys, largest first.

    They have the greatest K(r − 1), where r is eigenvalue K + 1 over eigenvalue K, and r > 1.25 + 1.5/K.
    """
    steps = _eigenvalue_ratios(eigengap.lowest.values)
    ks = np.arange(fewest, min(most + 1, len(steps), MOST_SUGGESTED + 1))
    # In a uniform plane eigenvalue K is about proportional to K, so steps shrink as 1 + 1/K.
    excess = (steps[ks] - 1) * ks
    ranked = ks[np.argsort(-excess, kind="stable")][:_MOST_CANDIDATES].tolist()
    return sorted((k for k in ranked if steps[k] > 1.25 + 1.5 / k), reverse=True)


def _tiny_clusters(split: Split) -> Bools:
    """Return for each cluster whether it has at most _MOST_OUTLIERS points, and fewer than n/(3K)."""
    sizes = np.bincount(split.groups)
    return np.asarray((sizes <= _MOST_OUTLIERS) & (3 * split.k * sizes < split.graph.n))


def _has_evidence(found: PointGroups) -> bool:
    """Return whether the eigenvalues or the points' density show that the clusters are real groups."""
    split = found.split
    if found.criterion != "given":
        return found.criterion != "default"
    if not split.splits_components:
        return split.k == split.trimmed.kept_components
    steps = _eigenvalue_ratios(split.lowest.values)
    has_step = split.k < len(steps) and steps[split.k] > _LEAST_STEP
    return bool(has_step) or has_valleys(split, np.zeros(split.graph.n, np.intp))
