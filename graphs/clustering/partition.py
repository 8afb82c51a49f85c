"""Measure a partition of a graph. `groups` is an (n,) array of each vertex's group, numbered from 0."""

from dataclasses import dataclass

import numpy as np

from engine.arrays import Bools, Floats, Ints
from graphs.graph import Graph, edge_weights


@dataclass(frozen=True)
class PartitionMeasures:
    """Hold the edges that a partition cuts, and each group's size, volume, cut and conductance.

    A volume is a sum of degrees, and a cut is the weight that leaves a group. Conductance is the cut over
    the smaller of the volumes inside and outside; it is 0 if nothing is cut, even where a volume is 0.
    """

    is_cut: Bools  # (m,)
    cut_edges: int
    cut_weight: float
    sizes: Ints
    volumes: Floats
    cuts: Floats
    conductances: Floats

    @property
    def modularity(self) -> float:
        """Return Newman's modularity: the share of weight within groups, less its mean for random edges.

        It is 0 for a graph with no edge.
        """
        total = self.volumes.sum()
        if total == 0:
            return 0.0
        return float(1 - self.cuts.sum() / total - np.sum((self.volumes / total) ** 2))

    @property
    def is_lopsided(self) -> bool:
        """Return whether the K − 1 smaller groups together hold under a quarter of (K − 1)n/K vertices."""
        k = len(self.sizes)
        n = self.sizes.sum()
        return bool(4 * k * (n - self.sizes.max()) < (k - 1) * n)


@dataclass(frozen=True)
class Bridges:
    """Hold the vertices and the edges that join different groups, each sorted by descending weight."""

    vertices: Ints
    outside_weights: Floats  # of each vertex's edges to other groups
    edges: Ints  # (edges cut, 2)
    weights: Floats


def find_bridges(graph: Graph, is_cut: Bools) -> Bridges:
    """Return the cut edges in the (m,) mask `is_cut`, heaviest first, and their ends, by cut weight.

    Among edges of equal weight, those whose ends have more cut weight come first.
    """
    edges = graph.edges[is_cut]
    weights = edge_weights(graph)[is_cut]
    outside = np.bincount(edges.ravel(), np.repeat(weights, 2), graph.n).astype(float)
    vertices = np.argsort(-outside, kind="stable")[: np.count_nonzero(outside)]
    order = np.lexsort((-outside[edges].sum(axis=1), -weights))
    return Bridges(vertices, outside[vertices], edges[order], weights[order])


def measure_partition(graph: Graph, groups: Ints) -> PartitionMeasures:
    """Return the cut edges and each group's size, volume and conductance. `groups` (n,) counts from 0."""
    k = int(groups.max()) + 1
    end_groups = groups[graph.edges]
    is_cut = end_groups[:, 0] != end_groups[:, 1]
    cut_weights = edge_weights(graph)[is_cut]
    cuts = np.bincount(end_groups[is_cut].ravel(), np.repeat(cut_weights, 2), k).astype(float)
    volumes = np.bincount(groups, graph.degrees, k).astype(float)
    # A sum over the other groups, because the total less a group's own would lose a small remainder.
    volumes_outside = (1 - np.eye(k)) @ volumes
    return PartitionMeasures(
        is_cut=is_cut,
        cut_edges=len(cut_weights),
        cut_weight=float(cut_weights.sum()),
        sizes=np.bincount(groups),
        volumes=volumes,
        cuts=cuts,
        conductances=cuts / np.where(cuts > 0, np.minimum(volumes, volumes_outside), 1),
    )


def modularity(graph: Graph, groups: Ints) -> float:
    """Return the modularity of the partition of a graph into `groups`."""
    return measure_partition(graph, groups).modularity
