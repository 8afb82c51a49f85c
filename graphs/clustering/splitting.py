"""Split a graph into a given number of clusters by a given method. Other modules choose K and the method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.arrays import Floats, Ints, renumbered
from engine.errors import Message, Parameter
from engine.limits import Limits, require
from engine.monitor import Monitor
from graphs.clustering.components import (
    UNASSIGNED,
    TrimmedGraph,
    assign_by_hops,
    assign_components,
    components_by_distance,
    components_by_size,
    join_duplicate_points,
    trim_tiny_components,
)
from graphs.clustering.cuts import fiedler_sweep
from graphs.clustering.embedding import LowestPairs, embedding_rows, lowest_pairs, pair_count
from graphs.clustering.kmeans import k_means, k_means_work, quick_k_means, runs_for_points
from graphs.clustering.partition import modularity
from graphs.graph import Graph
from graphs.laplacian import LaplacianKind
from graphs.spectral.regularized import RegularizedSpectrum
from graphs.spectral.spectrum import Spectrum

LOWER_CLUSTERS = Message("Lower ", Parameter("clusters"), ".")


@dataclass(frozen=True, eq=False)
class Split:
    """Hold the `k` clusters that one set of eigenvectors gives.

    `groups` is (n,), and numbers the clusters from 0. `lowest` holds eigenpairs of the `trimmed` graph.
    `is_tied` says that the sweep or k-means met another partition that scored as well.
    """

    k: int
    graph: Graph
    groups: Ints
    trimmed: TrimmedGraph
    lowest: LowestPairs
    is_tied: bool
    random_walk: bool

    @cached_property
    def modularity(self) -> float:
        """Return the modularity of `groups`."""
        return modularity(self.graph, self.groups)

    @property
    def regularized(self) -> bool:
        """Return whether the eigenvectors are those of the regularised Laplacian."""
        return isinstance(self.lowest, RegularizedSpectrum)

    @property
    def splits_components(self) -> bool:
        """Return whether there are more clusters than components, not counting tiny components."""
        return self.k > self.trimmed.kept_components

    @property
    def is_sweep(self) -> bool:
        """Return whether the clusters are the two sides of the sweep's best cut."""
        return self.k == 2 and self.splits_components and not self.regularized

    @cached_property
    def embedding(self) -> Floats:
        """Return the trimmed graph's vertices as points, (n, k). `k` must be at least `kept_components`."""
        return embedding_rows(self.lowest, self.k, random_walk=self.random_walk)


@dataclass(frozen=True)
class Splitter:
    """Split one graph into clusters, with a fixed kind of Laplacian, seed and limits.

    If `monitor` caches, its key must identify the graph.
    """

    graph: Graph
    laplacian: LaplacianKind
    seed: int
    limits: Limits
    monitor: Monitor

    def split(self, k: int, regularize: bool, known: LowestPairs | None = None) -> Split:
        """Return the graph's `k` clusters, from the monitor's cache if they are there.

        The `known` eigenpairs are reused if there are enough, and they belong to the same graph and
        Laplacian. `regularize` is ignored if `k` is too small to split a component.
        """
        work = k_means_work(self.graph.n, k, k)
        require(work, self.limits.work, "operations for k-means", LOWER_CLUSTERS, "clusters")
        trimmed = trim_tiny_components(self.graph, max(k, 2), self.monitor)
        regularize = regularize and k > trimmed.kept_components
        if known is not None and self.can_reuse(known, trimmed, regularize) and len(known.values) > k:
            lowest = known
        else:
            lowest = self.eigenpairs(trimmed, pair_count(trimmed.graph, k), regularize)
        seed = self.seed if k > 2 or regularize else None  # the sweep uses no random numbers
        return self.monitor.cached(
            ("split", self.laplacian, regularize, k, seed), lambda: self.split_by(trimmed, lowest, k)
        )

    def can_reuse(self, known: LowestPairs, trimmed: TrimmedGraph, regularize: bool) -> bool:
        """Return whether the `known` eigenpairs belong to this trimmed graph and this kind of Laplacian."""
        if known.graph.n != trimmed.graph.n:
            return False
        if isinstance(known, Spectrum):
            return not regularize and known.normalized == (self.laplacian != "combinatorial")
        return regularize

    def eigenpairs(self, trimmed: TrimmedGraph, count: int, regularize: bool) -> LowestPairs:
        """Return the `count` lowest eigenpairs of the trimmed graph."""
        return lowest_pairs(
            trimmed.graph,
            count,
            normalized=self.laplacian != "combinatorial",
            regularize=regularize,
            limits=self.limits,
            monitor=trimmed.monitor(self.monitor),
        )

    def split_by(self, trimmed: TrimmedGraph, lowest: LowestPairs, k: int, *, quick: bool = False) -> Split:
        """Return the `k` clusters that the eigenpairs `lowest` give. `quick` makes fewer runs of k-means."""
        graph = self.graph
        monitor = self.monitor.subtask("clustering")
        is_tied = False
        if k > trimmed.kept_components:
            groups = np.full(graph.n, UNASSIGNED)
            groups[trimmed.is_kept], is_tied = self._by_eigenvectors(
                lowest, k, quick, trimmed.monitor(monitor)
            )
        elif graph.coordinates is None or k == 1:
            groups = components_by_size(trimmed.component, k)
        else:
            groups = components_by_distance(graph.coordinates, trimmed.component, trimmed.is_kept, k)
        groups = assign_components(graph, groups, trimmed.component, monitor)
        if graph.coordinates is not None:
            groups = join_duplicate_points(graph.coordinates, groups)
        return Split(k, graph, renumbered(groups), trimmed, lowest, is_tied, self.laplacian == "random-walk")

    def _by_eigenvectors(
        self, lowest: LowestPairs, k: int, quick: bool, monitor: Monitor
    ) -> tuple[Ints, bool]:
        """Return each vertex's cluster by the sweep or k-means, and whether another partition tied.

        A component on which all the eigenvectors vanish stays UNASSIGNED.
        """
        if k == 2 and isinstance(lowest, Spectrum):
            sweep = fiedler_sweep(lowest, monitor)
            return sweep.low_side.astype(np.intp), sweep.is_tied
        rows = embedding_rows(lowest, k, random_walk=self.laplacian == "random-walk")
        has_row = ~np.isnan(rows[:, 0])
        groups = np.full(len(rows), UNASSIGNED)
        if quick:
            groups[has_row], is_tied = quick_k_means(rows[has_row], k, self.seed)
        else:
            most_runs = None if lowest.graph.coordinates is None else runs_for_points(len(rows))
            groups[has_row], is_tied = k_means(rows[has_row], k, self.seed, monitor, most_runs=most_runs)
        if not has_row.all():
            groups = assign_by_hops(lowest.graph, groups)
        return groups, is_tied
