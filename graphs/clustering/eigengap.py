"""Suggest the number of clusters, K, from a gap after the Kth eigenvalue that stands out."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Floats
from engine.limits import Limits
from engine.monitor import Monitor
from graphs.clustering.components import TrimmedGraph, trim_tiny_components
from graphs.clustering.embedding import LowestPairs, lowest_pairs, pair_count
from graphs.graph import Graph
from graphs.spectral.solvers.choice import ALWAYS_DENSE

MOST_SUGGESTED = 60  # the greatest K whose gap is examined, since each further K costs an eigenpair

_NEARBY_GAPS = 10  # a gap is compared with this many after it
_FEWEST_NEARBY_GAPS = 3  # fewer later gaps say too little about the usual width
_MOST_PAIRS = MOST_SUGGESTED + _NEARBY_GAPS + 1
_FIRST_MAX_K = 12  # the greatest K of the first, cheaper search
# The vertices up to which _MOST_PAIRS eigenpairs are quick, and up to which they are worth a wait.
_QUICK_VERTICES = 2000
_SLOW_VERTICES = 10_000
_TIE = 1e-7  # gaps or eigenvalues this close, relative to their size, are equal

# Along a path or ring an eigenvalue is up to 4 times the one before, and there are no clusters.
_DECISIVE_RATIO = 5
_PEAK_RATIO = 3  # enough if the gap is also the widest nearby, as among many blobs that touch
_HIGHEST_CLUSTER_VALUE = 0.95  # a vector drawn at random has about 1
# Set by simulation: few random graphs reach this contrast, and most recoverable planted partitions do.
_LEAST_CONTRAST = 7
# Among the many gaps past this K some are wide by chance, so each counts at half its width.
_FEW_CLUSTERS = 15
# Among several clusters, one or two are often weak. Their eigenvalues lie within the gap, and split it.
# This case was tuned on the college football graph.
_SEVERAL_CLUSTERS = 6
_WEAK_CLUSTERS = 2
# Random spaces between points along a curve make wide gaps past _FEW_CLUSTERS, with ratios up to this.
_CHANCE_RATIO = 1.6


@dataclass(frozen=True, eq=False)
class Eigengap:
    """Hold the lowest eigenpairs of a graph without its tiny components, and each K with a clear gap."""

    trimmed: TrimmedGraph
    lowest: LowestPairs  # normalised or regularised
    clear: tuple[int, ...]  # the clearest gap first

    @property
    def suggested(self) -> int:
        """Return the K of the clearest gap. If no gap stands out, return 2, or 1 for a single vertex."""
        return self.clear[0] if self.clear else min(2, self.trimmed.graph.n)

    @property
    def most_compared(self) -> int:
        """Return the greatest K whose gap was examined."""
        return min(MOST_SUGGESTED, len(self.lowest.values) - 1)


def find_eigengap(
    graph: Graph, *, regularize: bool, given: int | None, limits: Limits, monitor: Monitor
) -> Eigengap:
    """Find the gaps that stand out among the lowest eigenvalues of the normalised Laplacian.

    With `regularize`, use the regularised Laplacian. The gaps of L = D − A would mislead, since each vertex
    of low degree gives it a low eigenvalue. `given` is the K that the user set, if any; a large graph is then
    searched only a little past that K.
    """
    k = 2
    trimmed = trim_tiny_components(graph, k, monitor)
    while trimmed.tiny_vertices > graph.n / 2:  # so many small components may be the clusters themselves
        k *= 2
        trimmed = trim_tiny_components(graph, k, monitor)
    # What counts as tiny depends on K, so search again while a larger K brings components back.
    while True:
        gap = _search(trimmed, regularize, given, limits, trimmed.monitor(monitor))
        k = max(k, gap.suggested)
        trimmed = trim_tiny_components(graph, k, monitor)
        if trimmed.tiny_components == gap.trimmed.tiny_components:
            return gap


def clear_gaps(
    values: Floats, n: int, isolated_vertices: int = 0, *, of_points: bool = False
) -> tuple[int, ...]:
    """Return each K ≥ 2 whose gap, from eigenvalue K to K + 1, passes `_stands_out`; the widest first.

    Eigenvalues count from 1. Past K = _FEW_CLUSTERS, a gap is ranked at half its width.

    Parameters
    ----------
    values : array (count,)
        The lowest eigenvalues, ascending.
    n : int
        The number of vertices.
    isolated_vertices : int
        The number of vertices with no edge, whose eigenvalues 0 do not count as clusters.
    of_points : bool
        Whether the graph joins near points. Past _FEW_CLUSTERS, a gap's ratio must then exceed _CHANCE_RATIO.

    Examples
    --------
    >>> clear_gaps(np.array([0, 0.05, 0.1, 0.7, 0.8, 0.9]), 6)
    (3,)
    >>> clear_gaps(np.arange(20.0) ** 2, 100)
    ()
    """
    gaps = np.diff(values)
    gaps[gaps <= _TIE * values[1:]] = 0
    heights = values - values[0]  # a regularised spectrum starts above 0
    # An isolated vertex has an eigenvalue of 0 but is no community, so there must be two others.
    candidates = range(2 + isolated_vertices, min(MOST_SUGGESTED, len(gaps)) + 1)
    clear = [k for k in candidates if _stands_out(k, gaps, heights, n)]
    if of_points:
        clear = [k for k in clear if k <= _FEW_CLUSTERS or heights[k] > _CHANCE_RATIO * heights[k - 1]]

    def rank(k: int) -> float:
        width = round(float(gaps[k - 1] / values[-1]), 9)  # so that rounding errors break no tie
        return width if k <= _FEW_CLUSTERS else width / 2

    return tuple(sorted(clear, key=rank, reverse=True))


def _stands_out(k: int, gaps: Floats, heights: Floats, n: int) -> bool:
    """Return whether the gap from eigenvalue `k` to k + 1, counted from 1, is evidence of k clusters.

    It is if the ratio of the two heights exceeds _DECISIVE_RATIO, or exceeds _PEAK_RATIO at the widest gap
    nearby, or if the gap `_is_far_wider`. `heights` are the eigenvalues less the first, `gaps` their
    differences, and `n` counts the vertices.
    """
    gap = gaps[k - 1]
    below, above = heights[k - 1 : k + 1]
    if gap == 0 or below > _HIGHEST_CLUSTER_VALUE:
        return False
    if above > _DECISIVE_RATIO * below:
        return True

    later = gaps[k:]
    nearby = later[later > 0][:_NEARBY_GAPS]
    if len(nearby) < _FEWEST_NEARBY_GAPS or k > n / 2:
        return False
    ratio = above / below
    is_peak = gap * (1 - _TIE) > max(gaps[1 : k - 1].max(initial=0), nearby.max())
    if (is_peak and ratio > _PEAK_RATIO) or _is_far_wider(k, gaps, n, ratio, skipped_gaps=0):
        return True
    may_be_split = is_peak and _SEVERAL_CLUSTERS <= k <= _FEW_CLUSTERS
    return bool(may_be_split) and _is_far_wider(k, gaps, n, ratio, _WEAK_CLUSTERS)


def _is_far_wider(k: int, gaps: Floats, n: int, ratio: float, skipped_gaps: int) -> bool:
    """Return whether the gap after eigenvalue `k`, from 1, is `_margin(k)` times as wide as any other.

    Gap 1, the next `skipped_gaps` and the spectrum's upper half are ignored. The gap's width over the mean of
    the next _NEARBY_GAPS, times `ratio` (eigenvalue k + 1 over k), must also exceed _LEAST_CONTRAST.
    """
    gap = gaps[k - 1]
    start = k + skipped_gaps
    later = gaps[start:]
    nearby = later[later > 0][:_NEARBY_GAPS]
    if len(nearby) < _FEWEST_NEARBY_GAPS:
        return False
    # The gaps among the highest eigenvalues say nothing of clusters.
    later_in_lower_half = later[: max(n // 2 - start, _FEWEST_NEARBY_GAPS + 1)]
    widest_other = max(gaps[1 : k - 1].max(initial=0), later_in_lower_half.max())
    contrast = ratio * gap / nearby.mean()
    return bool(gap * (1 - _TIE) > _margin(k) * widest_other and contrast > _LEAST_CONTRAST)


def _margin(k: int) -> float:
    """Return the factor by which gap `k` must exceed every other gap.

    It grows with k, because among many gaps some are wide by chance.
    """
    if k <= 3:
        return 1
    return 1.5 if k <= _FEW_CLUSTERS else 2


def _search(
    trimmed: TrimmedGraph, regularize: bool, given: int | None, limits: Limits, monitor: Monitor
) -> Eigengap:
    """Search the `pair_count` lowest eigenvalues for gaps, then _MOST_PAIRS if useful and affordable."""
    graph = trimmed.graph
    isolated_vertices = 0 if regularize else int(np.sum(graph.degrees == 0))

    def search_among(count: int) -> Eigengap:
        lowest = lowest_pairs(
            graph, count, normalized=True, regularize=regularize, limits=limits, monitor=monitor
        )
        clear = clear_gaps(lowest.values, graph.n, isolated_vertices, of_points=graph.coordinates is not None)
        return Eigengap(trimmed, lowest, clear)

    if graph.n <= ALWAYS_DENSE:
        return search_among(_MOST_PAIRS)
    max_k = max(given or _FIRST_MAX_K, min(trimmed.kept_components, MOST_SUGGESTED))
    gap = search_among(pair_count(graph, max_k))
    if len(gap.lowest.values) >= _MOST_PAIRS or not _wider_gap_may_follow(gap):
        return gap
    is_worth_waiting = given is None and (graph.n <= _SLOW_VERTICES or not gap.clear)
    is_affordable = graph.n * _MOST_PAIRS <= limits.cells / 4
    return (
        search_among(_MOST_PAIRS)
        if is_affordable and (graph.n <= _QUICK_VERTICES or is_worth_waiting)
        else gap
    )


def _wider_gap_may_follow(gap: Eigengap) -> bool:
    """Return whether a gap past the known eigenvalues could be wider than the clearest gap among them."""
    if not gap.clear:
        return True
    values = gap.lowest.values
    n = gap.trimmed.graph.n
    # All n eigenvalues sum to n at most, which bounds the last that would be compared.
    ceiling = n / (n - MOST_SUGGESTED)
    return bool(ceiling - values[-1] > values[gap.suggested] - values[gap.suggested - 1])
