"""Choosing a network's number of clusters, and whether to regularise, by modularity.

One solve for the lowest eigenvectors of each Laplacian serves every K, so another K costs only k-means.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from engine.monitor import Monitor
from graphs.clustering import placement
from graphs.clustering.crumbs import TrimmedGraph, with_largest_components, without_crumbs
from graphs.clustering.eigengap import Eigengap
from graphs.clustering.embedding import LowestPairs, pair_count
from graphs.clustering.splitting import Split, Splitter

GAP_SHARE = 0.95  # of the best modularity, which the K of a gap that stands out must reach
CRUMB_SHARE = 0.05  # of the volume; more than this in crumbs would swell any one cluster

_LADDER = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 120, 150, 200)
_USUAL_REACH = 40  # the ladder is climbed past this only while modularity still rises
_LEAST_RISE = 1.002
_MANY_VERTICES = 20_000  # past this, further eigenvectors are slow
_SLOW_EDGES = 20_000  # past this, the search is sure to keep the user waiting
_MOST_COMPONENTS = 100
_FALLING_RUNGS = 3  # the search ends after this many values of K that are well below the best
_REFINEMENTS = 3
_LEAST_GAIN = 0.005  # in modularity, for regularising to be chosen; less may be the luck of k-means


class Trial(NamedTuple):
    """One clustering that was tried, with its modularity."""

    k: int
    regularized: bool
    modularity: float


@dataclass(frozen=True, eq=False)
class ModularitySearch:
    """The clusterings that were tried, in the order of K. `best` has the highest modularity of them."""

    trials: tuple[Trial, ...]
    best: Trial
    chosen: Split
    is_at_gap: bool  # whether `chosen` has the K of an eigengap that stands out

    def curve(self, regularized: bool) -> dict[int, float]:
        """Return the modularity at each K that was tried with one method."""
        return {trial.k: trial.modularity for trial in self.trials if trial.regularized == regularized}


def search_modularity(
    splitter: Splitter, eigengap: Eigengap, methods: tuple[bool, ...], monitor: Monitor, also: int = 0
) -> ModularitySearch:
    """Try a ladder of K with each of the `methods` (False is plain, and True regularised), and choose one.

    The choice has the highest modularity, unless the K of a gap that stands out comes within 5% of that.
    The `monitor` is offered the search so far, as an estimate. `also` is one more K to try.
    """
    search = _Search(splitter, eigengap, monitor)
    for index, regularize in enumerate(methods):
        if index and np.ptp(splitter.graph.degrees) == 0:
            break  # with equal degrees, regularising changes no eigenvector
        if index and splitter.graph.n > _MANY_VERTICES and search.leader.modularity > 0.9:
            break  # another slow solve could gain little
        try:
            search.climb(regularize, monitor.part(index, len(methods)))
        except InputError:  # more eigenvectors are past the limits, or did not converge
            if not search.trials:
                raise
    search.try_each_method(also)
    search.refine()
    return search.result()


def split_at_decisive_gap(splitter: Splitter, eigengap: Eigengap) -> Split | None:
    """Return the plain clusters at the clearest gap, if the eigenvalues prove that no K is much better."""
    if not eigengap.clear or eigengap.trimmed.crumbs:
        return None
    split = splitter.split(eigengap.suggested, False, eigengap.lowest)
    return split if split.modularity >= GAP_SHARE * modularity_bound(eigengap.lowest.values) else None


def modularity_bound(values: Floats, k: int | None = None) -> float:
    """Return a modularity that no partition exceeds, given the normalised Laplacian's lowest eigenvalues.

    Modularity is Σ (1 − νᵢ) aᵢ over i ≥ 2, where aᵢ ≥ 0 measures how well eigenvector i follows the clusters.
    Any j of the aᵢ sum to j/(j + 1) at most, as they do for j + 1 clusters of equal volume.
    Given `k`, the bound is for at most that many clusters, whose aᵢ sum to 1 − 1/k at most.

    >>> modularity_bound(np.array([0.0, 0.0, 1.0]))
    0.5
    """
    heights = np.maximum(1 - values[1:], 0)
    j = np.arange(1, len(values))
    terms = heights / (j * (j + 1))
    if k is not None and k <= len(values):
        return float(terms[: k - 1].sum())
    return float(terms.sum() + heights[-1] / len(values))  # later heights are no greater


def is_clearly_worse(plain: Split, regularized_modularity: float) -> bool:
    """Return whether regularising beats the `plain` clusters by enough to replace the textbook method.

    The sweep minimises conductance and not modularity, so it gets more room.
    """
    share = 0.6 if plain.is_sweep else 0.85
    return plain.modularity < min(share * regularized_modularity, regularized_modularity - 0.05)


def _merit(split: Split) -> tuple[float, int]:
    """Return the key by which splits are ranked. Regularising must gain, and a tie goes to the lower K."""
    return round(max(split.modularity, 0) - _LEAST_GAIN * split.regularized, 9), -split.k


class _Search:
    """The state of a search: the eigenpairs found, the trials made, and the splits worth keeping."""

    leader: Split

    def __init__(self, splitter: Splitter, eigengap: Eigengap, monitor: Monitor) -> None:
        self._splitter = splitter
        self._monitor = monitor
        self._methods: list[bool] = []
        self._trimmed = _trimmed_for_search(splitter, eigengap)
        self._spreads_crumbs = _crumb_share(splitter, self._trimmed) > CRUMB_SHARE
        self._gaps = [k for k in eigengap.clear if k >= self._trimmed.kept_components]
        self._pairs: dict[bool, LowestPairs] = {
            regularize: eigengap.lowest
            for regularize in (False, True)
            if splitter.can_reuse(eigengap.lowest, self._trimmed, regularize)
        }
        self.trials: dict[tuple[int, bool], Trial] = {}
        self._best_at_gap: dict[int, Split] = {}

    def climb(self, regularize: bool, monitor: Monitor) -> None:
        """Try ever larger K with one method, until modularity has clearly fallen or has stopped rising."""
        self._methods.append(regularize)
        n = self._trimmed.graph.n
        components = self._trimmed.kept_components
        # Each component takes a cluster before any is split.
        rungs = [components - 1 + rung for rung in (1, *_LADDER)]
        rungs = [k for k in rungs if 2 <= k <= max(n // 2, components, 2)]
        usual_reach = max([components - 1 + _USUAL_REACH, *self._gaps])
        scores: list[float] = []
        for k in sorted({*rungs, *self._gaps}):
            if k > max(self._gaps, default=0) and _has_fallen(scores):
                return
            if k > usual_reach and (n > _MANY_VERTICES or not _still_rises(scores)):
                return
            if scores and not self._has_pairs(k, regularize) and not self._can_afford(k):
                return
            monitor.progress(min(k / usual_reach, 1))
            scores.append(self._try(k, regularize))

    def refine(self) -> None:
        """Halve the steps of the ladder on both sides of the best K, a few times."""
        for _ in range(_REFINEMENTS):
            best = self.leader.k
            tried = {k for k, _ in self.trials}
            below = max((k for k in tried if k < best), default=best)
            above = min((k for k in tried if k > best), default=best)
            for k in ((below + best) // 2, (best + above) // 2):
                self.try_each_method(k)

    def try_each_method(self, k: int) -> None:
        """Try `k` with each method whose eigenvectors reach that far."""
        if max(self._trimmed.kept_components, 2) <= k <= self._trimmed.graph.n:
            for regularize in self._methods:
                if self._has_pairs(k, regularize):
                    self._try(k, regularize)

    def result(self) -> ModularitySearch:
        """Return the trials so far, and the choice among them."""
        trials = tuple(sorted(self.trials.values()))
        best = max(trials, key=lambda trial: (round(trial.modularity, 9), not trial.regularized))
        at_gaps = [self._best_at_gap[k] for k in self._gaps if k in self._best_at_gap]
        at_gap = next((split for split in at_gaps if split.modularity >= GAP_SHARE * best.modularity), None)
        return ModularitySearch(trials, best, at_gap or self.leader, is_at_gap=at_gap is not None)

    def _try(self, k: int, regularize: bool) -> float:
        regularize = regularize and k > self._trimmed.kept_components
        if (k, regularize) in self.trials:
            return self.trials[k, regularize].modularity
        if not self._has_pairs(k, regularize):
            self._pairs[regularize] = self._splitter.eigenpairs(self._trimmed, self._count(k), regularize)
        split = self._splitter.split_by(self._trimmed, self._pairs[regularize], k, quick=True)
        if self._spreads_crumbs:
            groups = placement.with_crumbs_spread(split.graph, split.groups, self._trimmed)
            split = replace(split, groups=groups)
        if not self.trials or _merit(split) > _merit(self.leader):
            self.leader = split
        if k in self._gaps and (k not in self._best_at_gap or _merit(split) > _merit(self._best_at_gap[k])):
            self._best_at_gap[k] = split
        self.trials[k, regularize] = Trial(k, regularize, split.modularity)
        self._monitor.estimate(self.result, slow=split.graph.m > _SLOW_EDGES)
        return split.modularity

    def _has_pairs(self, k: int, regularize: bool) -> bool:
        """Return whether eigenpair K + 1 is known, which says if eigenvalue K is repeated."""
        return regularize in self._pairs and len(self._pairs[regularize].values) > min(
            k, self._trimmed.graph.n - 1
        )

    def _count(self, k: int) -> int:
        """Return how many eigenpairs to find for `k` clusters: enough for the next rungs too."""
        graph = self._trimmed.graph
        if k <= max(self._gaps, default=0):  # modularity will most likely fall after the gap
            return pair_count(graph, max(self._gaps))
        usual = self._trimmed.kept_components + _USUAL_REACH
        ample = usual if k < usual else 2 * k + 1
        return ample if self._can_afford(ample) else pair_count(graph, k)

    def _can_afford(self, count: int) -> bool:
        return self._trimmed.graph.n * count <= self._splitter.limits.cells / 4


def _has_fallen(scores: list[float]) -> bool:
    """Return whether the last few modularities are all well below the highest."""
    if len(scores) <= _FALLING_RUNGS:
        return False
    return max(scores[-_FALLING_RUNGS:]) < min(0.95 * max(scores), max(scores) - 0.02)


def _still_rises(scores: list[float]) -> bool:
    return len(scores) < 2 or scores[-1] > _LEAST_RISE * max(scores[:-1])


def _crumb_share(splitter: Splitter, trimmed: TrimmedGraph) -> float:
    degrees = splitter.graph.degrees
    return float(np.sum(degrees[~trimmed.is_kept]) / degrees.sum())


def _trimmed_for_search(splitter: Splitter, eigengap: Eigengap) -> TrimmedGraph:
    """Return the graph without crumbs. If they hold much of the volume, the larger ones are kept."""
    graph = splitter.graph
    k = eigengap.suggested
    trimmed = without_crumbs(graph, k, splitter.monitor)
    while _crumb_share(splitter, trimmed) > CRUMB_SHARE and trimmed.kept_components < _MOST_COMPONENTS:
        k *= 2
        trimmed = without_crumbs(graph, k, splitter.monitor)
    if trimmed.kept_components > _MOST_COMPONENTS:
        return with_largest_components(graph, trimmed.component, _MOST_COMPONENTS)
    return trimmed
