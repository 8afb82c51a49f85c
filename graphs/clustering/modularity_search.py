"""Choose a network's number of clusters, and whether to regularise, by modularity.

One solve for the lowest eigenvectors of each Laplacian serves every K, so another K costs only k-means.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from engine.arrays import Floats
from engine.errors import InputError
from engine.monitor import Monitor
from graphs.clustering.components import (
    TrimmedGraph,
    spread_tiny_components,
    trim_tiny_components,
    with_largest_components,
)
from graphs.clustering.eigengap import Eigengap
from graphs.clustering.embedding import LowestPairs, pair_count
from graphs.clustering.splitting import Split, Splitter

GAP_SHARE = 0.95  # of the best modularity, which the K of a gap that stands out must reach
_MOST_TINY_SHARE = 0.05  # of the volume; more in tiny components would swell any one cluster

# The steps widen with K, and `refine` fills them in near the best K.
_K_GRID = (2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 120, 150, 200)
_USUAL_MAX_K = 40  # a larger K is tried only while modularity still rises
_LEAST_RISE = 1.002  # the factor by which modularity must rise, to go on past the usual K
_MANY_VERTICES = 20_000  # past this, further eigenvectors are slow
_SLOW_EDGES = 20_000  # past this, the search is sure to keep the user waiting
_MOST_COMPONENTS = 100  # each kept component takes a cluster, so any further components count as tiny
_PATIENCE = 3  # the search ends after this many values of K that are well below the best
_REFINEMENTS = 3  # bisections of the grid's steps on both sides of the best K
_LEAST_GAIN = 0.005  # in modularity, for regularising to be chosen; less may be the luck of k-means


class Trial(NamedTuple):
    """Hold the K, the method and the modularity of one clustering that was tried."""

    k: int
    regularized: bool
    modularity: float


@dataclass(frozen=True, eq=False)
class ModularitySearch:
    """Hold the trials of a search in the order of K, the `best` by modularity, and the `chosen` split."""

    trials: tuple[Trial, ...]
    best: Trial
    chosen: Split
    is_at_gap: bool  # whether `chosen` has the K of an eigengap that stands out

    def curve(self, regularized: bool) -> dict[int, float]:
        """Return the modularity by K, for the regularised trials or for the plain trials."""
        return {trial.k: trial.modularity for trial in self.trials if trial.regularized == regularized}


def search_modularity(
    splitter: Splitter, eigengap: Eigengap, methods: tuple[bool, ...], monitor: Monitor, extra_k: int = 0
) -> ModularitySearch:
    """Cluster a network at each K of a grid, and choose among the results by modularity.

    The choice has the highest modularity, unless the K of a gap that stands out comes within 5% of that.

    Parameters
    ----------
    splitter : Splitter
        The graph, which has an edge, and the settings.
    eigengap : Eigengap
        The gaps that stand out, whose K are tried too.
    methods : tuple of bool
        The values of `regularize` to try, in order.
    monitor : Monitor
        Is offered the search so far, as an estimate.
    extra_k : int
        One more K to try, or 0 for none.
    """
    search = _Search(splitter, eigengap, monitor)
    for index, regularize in enumerate(methods):
        if index and np.ptp(splitter.graph.degrees) == 0:
            break  # with equal degrees, regularising changes no eigenvector
        if index and splitter.graph.n > _MANY_VERTICES and search.best_split.modularity > 0.9:
            break  # another slow solve could gain little
        try:
            search.scan(regularize, monitor.part(index, len(methods)))
        except InputError:  # more eigenvectors are past the limits, or did not converge
            if not search.trials:
                raise
    search.try_each_method(extra_k)
    search.refine()
    return search.result()


def split_at_decisive_gap(splitter: Splitter, eigengap: Eigengap) -> Split | None:
    """Return the unregularised clusters at the clearest gap, if they reach GAP_SHARE of `modularity_bound`.

    Otherwise, or if there are tiny components, return None, and a search is needed.
    """
    if not eigengap.clear or eigengap.trimmed.tiny_components:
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
    """Return whether `plain` has under 85% of `regularized_modularity`, and is over 0.05 below it.

    For a sweep cut the share is 60%, because the sweep minimises conductance and not modularity.
    """
    share = 0.6 if plain.is_sweep else 0.85
    return plain.modularity < min(share * regularized_modularity, regularized_modularity - 0.05)


def _rank(split: Split) -> tuple[float, int]:
    """Return a sort key that is greatest for the split of highest modularity.

    A regularised split is docked _LEAST_GAIN, and a tie goes to the lower K.
    """
    return round(max(split.modularity, 0) - _LEAST_GAIN * split.regularized, 9), -split.k


class _Search:
    """Track a search by modularity: the eigenpairs found, the trials made, and the best splits."""

    best_split: Split

    def __init__(self, splitter: Splitter, eigengap: Eigengap, monitor: Monitor) -> None:
        self._splitter = splitter
        self._monitor = monitor
        self._methods: list[bool] = []
        self._trimmed = _trimmed_for_search(splitter, eigengap)
        self._spreads_tiny = _tiny_share(splitter, self._trimmed) > _MOST_TINY_SHARE
        self._gaps = [k for k in eigengap.clear if k >= self._trimmed.kept_components]
        self._pairs: dict[bool, LowestPairs] = {
            regularize: eigengap.lowest
            for regularize in (False, True)
            if splitter.can_reuse(eigengap.lowest, self._trimmed, regularize)
        }
        self.trials: dict[tuple[int, bool], Trial] = {}
        self._best_at_gap: dict[int, Split] = {}

    def scan(self, regularize: bool, monitor: Monitor) -> None:
        """Try ever larger K until modularity `_has_fallen` or, past _USUAL_MAX_K, stops rising."""
        self._methods.append(regularize)
        n = self._trimmed.graph.n
        components = self._trimmed.kept_components
        # Each component takes a cluster before any component is split.
        grid = [components - 1 + offset for offset in (1, *_K_GRID)]
        grid = [k for k in grid if 2 <= k <= max(n // 2, components, 2)]
        usual_max_k = max([components - 1 + _USUAL_MAX_K, *self._gaps])
        scores: list[float] = []
        for k in sorted({*grid, *self._gaps}):
            if k > max(self._gaps, default=0) and _has_fallen(scores):
                return
            if k > usual_max_k and (n > _MANY_VERTICES or not _still_rises(scores)):
                return
            if scores and not self._has_pairs(k, regularize) and not self._can_afford(k):
                return
            monitor.progress(min(k / usual_max_k, 1))
            scores.append(self._try(k, regularize))

    def refine(self) -> None:
        """Try the K half way from the best K to the nearest tried on each side, _REFINEMENTS times."""
        for _ in range(_REFINEMENTS):
            best = self.best_split.k
            tried = {k for k, _ in self.trials}
            below = max((k for k in tried if k < best), default=best)
            above = min((k for k in tried if k > best), default=best)
            for k in ((below + best) // 2, (best + above) // 2):
                self.try_each_method(k)

    def try_each_method(self, k: int) -> None:
        """Try `k` clusters with each method for which enough eigenvectors are already known."""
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
        return ModularitySearch(trials, best, at_gap or self.best_split, is_at_gap=at_gap is not None)

    def _try(self, k: int, regularize: bool) -> float:
        """Record a trial of `k` clusters, unless it was made before, and return its modularity."""
        regularize = regularize and k > self._trimmed.kept_components
        if (k, regularize) in self.trials:
            return self.trials[k, regularize].modularity
        if not self._has_pairs(k, regularize):
            self._pairs[regularize] = self._splitter.eigenpairs(
                self._trimmed, self._pairs_to_find(k), regularize
            )
        split = self._splitter.split_by(self._trimmed, self._pairs[regularize], k, quick=True)
        if self._spreads_tiny:
            groups = spread_tiny_components(split.graph, split.groups, self._trimmed)
            split = replace(split, groups=groups)
        if not self.trials or _rank(split) > _rank(self.best_split):
            self.best_split = split
        if k in self._gaps and (k not in self._best_at_gap or _rank(split) > _rank(self._best_at_gap[k])):
            self._best_at_gap[k] = split
        self.trials[k, regularize] = Trial(k, regularize, split.modularity)
        self._monitor.estimate(self.result, slow=split.graph.m > _SLOW_EDGES)
        return split.modularity

    def _has_pairs(self, k: int, regularize: bool) -> bool:
        """Return whether eigenpair k + 1 is known, which is needed to tell if eigenvalue k is repeated."""
        return regularize in self._pairs and len(self._pairs[regularize].values) > min(
            k, self._trimmed.graph.n - 1
        )

    def _pairs_to_find(self, k: int) -> int:
        """Return how many eigenpairs to find for `k` clusters: enough for the next values of K too."""
        graph = self._trimmed.graph
        if k <= max(self._gaps, default=0):  # modularity will most likely fall after the gap
            return pair_count(graph, max(self._gaps))
        usual = self._trimmed.kept_components + _USUAL_MAX_K
        ample = usual if k < usual else 2 * k + 1
        return ample if self._can_afford(ample) else pair_count(graph, k)

    def _can_afford(self, count: int) -> bool:
        """Return whether `count` eigenvectors take at most a quarter of `limits.cells`."""
        return self._trimmed.graph.n * count <= self._splitter.limits.cells / 4


def _has_fallen(scores: list[float]) -> bool:
    """Return whether the last _PATIENCE modularities are all over 5% and over 0.02 below the highest."""
    if len(scores) <= _PATIENCE:
        return False
    return max(scores[-_PATIENCE:]) < min(0.95 * max(scores), max(scores) - 0.02)


def _still_rises(scores: list[float]) -> bool:
    """Return whether the last modularity is over _LEAST_RISE times each earlier one."""
    return len(scores) < 2 or scores[-1] > _LEAST_RISE * max(scores[:-1])


def _tiny_share(splitter: Splitter, trimmed: TrimmedGraph) -> float:
    """Return the share of the graph's volume that lies in the components left out of `trimmed`."""
    degrees = splitter.graph.degrees
    return float(np.sum(degrees[~trimmed.is_kept]) / degrees.sum())


def _trimmed_for_search(splitter: Splitter, eigengap: Eigengap) -> TrimmedGraph:
    """Trim the graph's tiny components, but keep the larger so as to lose at most _MOST_TINY_SHARE.

    That share is of the volume. No more than _MOST_COMPONENTS are kept.
    """
    graph = splitter.graph
    k = eigengap.suggested
    trimmed = trim_tiny_components(graph, k, splitter.monitor)
    while _tiny_share(splitter, trimmed) > _MOST_TINY_SHARE and trimmed.kept_components < _MOST_COMPONENTS:
        k *= 2
        trimmed = trim_tiny_components(graph, k, splitter.monitor)
    if trimmed.kept_components > _MOST_COMPONENTS:
        return with_largest_components(graph, trimmed.component, _MOST_COMPONENTS)
    return trimmed
