"""A finite, undirected, simple graph, and the one way to make it from untidy arcs."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import InputError
from engine.limits import Limits, require

# Within these, no sum or square of weights overflows.
LIGHTEST, HEAVIEST = 1e-100, 1e100
_DIGITS = re.compile("([0-9]+)")


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Vertex i is `labels[i]`, in natural order (2 before 10), so that no result depends on a file's order.

    `edges` is (m, 2), with i < j in each row and the rows sorted. `weights` is None if every edge counts 1.
    `attributes` holds a text per vertex under each name, and `notes` say what was dropped or merged.
    """

    labels: tuple[str, ...]
    edges: Ints
    weights: Floats | None
    attributes: Mapping[str, tuple[str, ...]]
    notes: tuple[str, ...]

    @property
    def n(self) -> int:
        """The number of vertices."""
        return len(self.labels)

    @property
    def m(self) -> int:
        """The number of edges."""
        return len(self.edges)

    @cached_property
    def degrees(self) -> Floats:
        """The total weight of the edges at each vertex."""
        return np.bincount(self.edges.ravel(), np.repeat(edge_weights(self), 2), self.n).astype(float)

    def to_networkx(self) -> Any:
        """A `networkx.Graph` on the labels, with the vertex attributes and any `weight`."""
        import networkx

        graph = networkx.Graph()
        for i, label in enumerate(self.labels):
            graph.add_nodes_from([(label, {name: texts[i] for name, texts in self.attributes.items()})])
        pairs = [(self.labels[i], self.labels[j]) for i, j in self.edges.tolist()]
        if self.weights is None:
            graph.add_edges_from(pairs)
        else:
            graph.add_weighted_edges_from((*p, w) for p, w in zip(pairs, self.weights.tolist(), strict=True))
        return graph

    def __repr__(self) -> str:
        return f"<Graph with {self.n:,} vertices and {self.m:,} edges>"


def require_size(n: float, m: float, limits: Limits, *fields: str) -> None:
    """Refuse a graph of `n` vertices and `m` edges if it is past the limits, blaming `fields`."""
    require(n, limits.vertices, "vertices", "Choose a smaller graph.", *fields)
    require(m, limits.edges, "edges", "Choose a smaller graph.", *fields)


def edge_weights(graph: Graph) -> Floats:
    return np.ones(graph.m) if graph.weights is None else graph.weights


def from_arcs(
    labels: Sequence[str],
    tails: Ints,
    heads: Ints,
    weights: Floats | None = None,
    *,
    directed: bool = False,
    attributes: Mapping[str, Sequence[str]] = {},
    notes: Sequence[str] = (),
    ordered: bool = False,
) -> Graph:
    """The simple graph of the arcs `labels[tails[k]]` → `labels[heads[k]]`. The labels are distinct.

    Loops and arcs of weight 0 are dropped. Repeats of an arc add their weights, and an edge takes the
    larger weight of its two directions. `directed` says that the source meant its directions, so that
    losing them gets a note. `ordered` keeps the labels in the order given.

    >>> from_arcs(["10", "2"], np.array([0, 0, 1]), np.array([1, 1, 0]), np.array([1.0, 2.0, 2.5])).weights
    array([3.])
    """
    n = len(labels)
    if n == 0:
        raise InputError("The graph has no vertices. Give it at least one vertex or edge.")
    tails, heads = np.asarray(tails, np.intp), np.asarray(heads, np.intp)
    said = list(notes)
    keep = tails != heads
    if loops := len(keep) - int(keep.sum()):
        said.append(f"Dropped {_some(loops, 'loop')} (an edge from a vertex to itself).")
    if weights is not None:
        weights = np.asarray(weights, float)
        _check_weights(labels, tails, heads, weights)
        if zeros := int(np.sum(keep & (weights == 0))):
            said.append(f"Dropped {_some(zeros, 'edge')} of weight 0.")
        keep &= weights > 0
        weights = weights[keep]

    order = np.arange(n) if ordered else natural_order(labels)
    rank = np.empty(n, np.intp)
    rank[order] = np.arange(n)
    edges, weights, merges = _merge(rank[tails[keep]], rank[heads[keep]], weights, n, directed)
    picks = order.tolist()
    return Graph(
        tuple(labels if ordered else [labels[i] for i in picks]),
        edges,
        weights,
        {name: tuple([texts[i] for i in picks]) for name, texts in attributes.items()},
        (*said, *merges),
    )


def natural_order(labels: Sequence[str]) -> Ints:
    """The order that sorts labels as a person would: runs of digits by value, and letters in either case."""
    if not labels:
        return np.arange(0)
    joined = "".join(labels)
    if joined.isascii() and joined.isdigit() and all(labels) and max(map(len, labels)) < 19:
        values = np.fromiter(map(int, labels), np.int64, len(labels))
        order = np.argsort(values)
        if np.diff(values[order]).all():  # "7" and "07" tie, and then the text decides
            return order

    # Each run of digits gets its length in front. One pass over all the labels is far quicker than one each.
    parts = _DIGITS.split("\0".join([label.replace("\0", "") for label in labels]).casefold())
    parts[1::2] = [f"{len(digits := run.lstrip('0')):04}{digits}" for run in parts[1::2]]
    keys = list(map("\0".join, zip("".join(parts).split("\0"), labels, strict=True)))
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)


def _check_weights(labels: Sequence[str], tails: Ints, heads: Ints, weights: Floats) -> None:
    bad = ~((weights == 0) | ((weights >= LIGHTEST) & (weights <= HEAVIEST)))
    if bad.any():
        k = int(np.argmax(bad))
        wanted = f"from {LIGHTEST:g} to {HEAVIEST:g}" if 0 < weights[k] < np.inf else "positive and finite"
        raise InputError(
            f"The edge from {labels[tails[k]][:40]} to {labels[heads[k]][:40]} has weight {weights[k]:g}, "
            f"but a weight must be {wanted}. Correct it, or ignore the weights with --no-weights."
        )


def _merge(
    tails: Ints, heads: Ints, weights: Floats | None, n: int, directed: bool
) -> tuple[Ints, Floats | None, list[str]]:
    # A key's last bit is the direction, so sorting brings an edge's two arcs together.
    keys = (np.minimum(tails, heads) * n + np.maximum(tails, heads)) * 2 + (tails > heads)
    if weights is None:
        keys.sort()
    else:
        order = np.argsort(keys)
        if not np.diff(keys[order]).all():  # add repeats in one order, whatever the order of the lines
            order = np.lexsort((weights, keys))
        keys, weights = keys[order], weights[order]
    new_arc = _starts(keys)
    pairs = keys[new_arc] // 2
    new_edge = _starts(pairs)
    edges = np.column_stack(np.divmod(pairs[new_edge], n))
    if weights is not None and len(keys):
        sums = np.add.reduceat(weights, np.flatnonzero(new_arc))
        weights = np.maximum.reduceat(sums, np.flatnonzero(new_edge))

    repeats, both = len(keys) - len(pairs), len(pairs) - len(edges)
    adding, larger = ("", "") if weights is None else (", adding the weights", ", keeping the larger weight")
    notes = []
    if repeats:
        notes.append(f"Merged {_some(repeats, 'repeated arc' if directed else 'repeated edge')}{adding}.")
    if directed and len(pairs):
        merged = f", and merged {_some(both, 'opposite pair')}{larger}" if both else ""
        notes.append(f"Made {_some(len(pairs), 'arc')} undirected{merged}.")
    elif both:
        notes.append(f"Merged {_some(both, 'edge')} repeated in the opposite direction{larger}.")
    return edges, weights, notes


def _starts(keys: Ints) -> Bools:
    return np.asarray(np.diff(keys, prepend=-1) != 0)


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
