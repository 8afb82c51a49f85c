"""Raise a partition's modularity by moving single vertices, as the first phase of Louvain's method does."""

from typing import Any

import numpy as np

from engine.arrays import Floats, Ints
from engine.monitor import UNMONITORED, Monitor
from graphs.graph import Graph, edge_weights
from graphs.laplacian import sparse_adjacency

_MOST_ROUNDS = 30  # passes over the vertices, which stop sooner once no vertex moves
_MOST_VISITS = 300_000  # each is a step in Python
_LEAST_GAIN = 1e-9  # of the vertex's degree; less is rounding


def move_vertices(graph: Graph, groups: Ints, monitor: Monitor = UNMONITORED) -> Ints:
    """Return a copy of the (n,) `groups` in which vertices have moved to clusters that raise the modularity.

    Moving u from cluster a to b raises modularity in proportion to s(b) − s(a), where s(c) is the weight
    from u to c, less d(u) vol(c)/V, and vol(c) leaves u out. V is the total volume. No cluster is emptied.

    >>> from graphs import barbell
    >>> move_vertices(barbell(3), np.array([0, 0, 1, 1, 1, 1])).tolist()
    [0, 0, 0, 1, 1, 1]
    """
    groups = groups.copy()
    adjacency = sparse_adjacency(graph.n, graph.edges, edge_weights(graph))
    visits_left = _MOST_VISITS
    for round_number in range(_MOST_ROUNDS):
        monitor.progress(round_number / _MOST_ROUNDS)
        candidates = _vertices_that_gain(adjacency, graph.degrees, groups)[:visits_left]
        if not _move_in_turn(adjacency, graph.degrees, groups, candidates):
            break
        visits_left -= len(candidates)
    return groups


def _vertices_that_gain(adjacency: Any, degrees: Floats, groups: Ints) -> Ints:
    """Return the vertices that would raise modularity if each moved alone, the greatest gain first."""
    from scipy.sparse import csr_array

    n = len(groups)
    shares = np.bincount(groups, degrees) / degrees.sum()
    links = (adjacency @ csr_array((np.ones(n), groups, np.arange(n + 1)))).tocoo()  # vertex to cluster
    is_own = links.col == groups[links.row]
    staying = np.bincount(links.row[is_own], links.data[is_own], n)
    staying = staying - degrees * (shares[groups] - degrees / degrees.sum())
    gains = links.data - degrees[links.row] * shares[links.col] - staying[links.row]
    best_gains = np.zeros(n)
    np.maximum.at(best_gains, links.row[~is_own], gains[~is_own])
    vertices = np.flatnonzero(best_gains > _LEAST_GAIN * degrees)
    # Rounded, so that equal gains go by label on every machine.
    return vertices[np.argsort(-(best_gains[vertices] / degrees.max()).round(9), kind="stable")]


def _move_in_turn(adjacency: Any, degrees: Floats, groups: Ints, vertices: Ints) -> bool:
    """Move each of `vertices` in turn to the adjacent cluster that raises modularity most, if any does.

    A vertex that is alone in its cluster stays. Change `groups` in place, and return whether any moved.
    """
    total = degrees.sum()
    volumes = np.bincount(groups, degrees)
    sizes = np.bincount(groups)
    has_moved = False
    for vertex in vertices.tolist():
        own = groups[vertex]
        if sizes[own] == 1:
            continue
        degree = degrees[vertex]
        row = slice(adjacency.indptr[vertex], adjacency.indptr[vertex + 1])
        links = np.bincount(groups[adjacency.indices[row]], adjacency.data[row], len(sizes))
        volumes[own] -= degree
        scores = links / degree - volumes / total
        best = np.argmax(np.where(links > 0, scores, -np.inf).round(9))
        if scores[best] > scores[own] + _LEAST_GAIN:
            groups[vertex] = best
            sizes[own] -= 1
            sizes[best] += 1
            has_moved = True
        volumes[groups[vertex]] += degree
    return has_moved
