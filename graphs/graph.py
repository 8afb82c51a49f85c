"""Define Graph, a finite, undirected, simple graph, and build one from arcs that may loop or repeat."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.arrays import Bools, Floats, Ints
from engine.errors import Caution, InputError, Message, Parameter
from engine.limits import Limits, require
from engine.phrases import counted

# Within these bounds, no sum or square of weights overflows.
MIN_WEIGHT = 1e-100
MAX_WEIGHT = 1e100

_VERTEX_BITS = 31
_DIGIT_RUN = re.compile("([0-9]+)")


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """Hold a finite, undirected graph with no loops or repeated edges, and perhaps with positive weights.

    A Graph is frozen. Make one with `read`, `from_points` or a family such as `ring`, and not by calling the
    class. A family that is not random builds `labels` and `edges` on first use, up to 2,000,000 vertices and
    10,000,000 edges.

    Attributes
    ----------
    n, m : int
        The numbers of vertices and edges.
    labels : tuple of str
        The vertices' names, sorted with 2 before 10, so that no result depends on a file's order.
    edges : array (m, 2)
        Indices into `labels`, with the smaller first and the rows sorted.
    weights : array (m,) or None
        The edges' weights; None if every edge counts 1.
    degrees : array (n,)
        The total weight at each vertex.
    attributes : mapping
        For each attribute's name, a text for each vertex.
    notes : tuple of str
        What was guessed, dropped or merged.

    Methods
    -------
    to_networkx

    Examples
    --------
    >>> from graphs import path
    >>> g = path(3)
    >>> g.labels, g.edges.tolist(), g.degrees
    (('1', '2', '3'), [[0, 1], [1, 2]], array([1., 2., 1.]))
    """

    labels: tuple[str, ...]
    edges: Ints
    weights: Floats | None
    attributes: Mapping[str, tuple[str, ...]]
    notes: tuple[str, ...]
    coordinates: Floats | None = None  # (n, d), for the similarity graph of points

    @property
    def n(self) -> int:
        """Return the number of vertices."""
        return len(self.labels)

    @property
    def m(self) -> int:
        """Return the number of edges."""
        return len(self.edges)

    @cached_property
    def degrees(self) -> Floats:
        """Return the total weight of the edges at each vertex, shape (n,)."""
        return vertex_sums(self.n, self.edges, self.weights)

    def to_networkx(self) -> Any:
        """Return a `networkx.Graph` on the labels, with the vertex attributes and any `weight`."""
        import networkx

        graph = networkx.Graph()
        graph.add_nodes_from(self.labels)
        for name, texts in self.attributes.items():
            networkx.set_node_attributes(graph, dict(zip(self.labels, texts, strict=True)), name)
        tails, heads = np.array(self.labels, object)[self.edges.T].tolist()
        if self.weights is None:
            graph.add_edges_from(zip(tails, heads, strict=True))
        else:
            graph.add_weighted_edges_from(zip(tails, heads, self.weights.tolist(), strict=True))
        return graph

    def __repr__(self) -> str:
        return f"<Graph with {size_phrase(self)}>"


def size_phrase(graph: Graph) -> str:
    """Return the graph's size in words: "6 vertices and 7 edges"."""
    return f"{counted(graph.n, 'vertex', 'vertices')} and {counted(graph.m, 'edge')}"


def require_size(n: float, m: float, limits: Limits, *fields: str) -> None:
    """Raise an InputError if `n` vertices or `m` edges exceed the limits.

    `fields` names the parameters that the error points to.
    """
    require(n, limits.vertices, "vertices", "Choose a smaller graph.", *fields)
    require(m, limits.edges, "edges", "Choose a smaller graph.", *fields)


def bad_weight_error(fault: str) -> InputError:
    """Return the error for a weight that cannot be used: the sentence `fault`, followed by advice."""
    return InputError(
        Message(fault, " Correct it, or ignore the weights with ", Parameter("weights", False), ".")
    )


def edge_weights(graph: Graph) -> Floats:
    """Return the weight of each edge, of shape (m,): all 1 if the graph has no weights."""
    return np.ones(graph.m) if graph.weights is None else graph.weights


def vertex_sums(n: int, edges: Ints, weights: Floats | None) -> Floats:
    """Return the total of the `weights` at each of n vertices. Without weights, every edge counts 1."""
    at_ends = None if weights is None or (weights == 1).all() else np.repeat(weights, 2)
    return np.bincount(edges.ravel(), at_ends, n).astype(float)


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
    """Build a simple, undirected graph from arcs.

    Loops and arcs of weight 0 are dropped. Repeats of an arc add their weights, or count once if there are no
    weights. An edge takes the larger weight of its two directions. The graph's notes report each of these.

    Parameters
    ----------
    labels : sequence of str
        The distinct names of the n vertices.
    tails, heads : array (arcs,)
        The two ends of each arc, as indices into `labels`.
    weights : array (arcs,), optional
        Each arc's weight. An InputError is raised for one that is negative, not finite or out of range.
    directed : bool
        Whether the source declared its arcs directed. This changes only the notes.
    attributes : mapping
        For each attribute's name, a text for each label.
    notes : sequence of str
        Notes from the reader, which come first among the graph's notes.
    ordered : bool
        Whether to keep the labels in the order given. Otherwise they are sorted by `natural_order`.

    Examples
    --------
    >>> from_arcs(["10", "2"], np.array([0, 0, 1]), np.array([1, 1, 0]), np.array([1.0, 2.0, 2.5])).weights
    array([3.])
    """
    n = len(labels)
    if n == 0:
        raise InputError("The graph has no vertices. Give it at least one vertex or edge.")
    tails = np.asarray(tails, np.intp)
    heads = np.asarray(heads, np.intp)
    drop_notes = []
    keep = tails != heads
    if loops := len(keep) - int(np.count_nonzero(keep)):
        drop_notes.append(Caution(f"Dropped {counted(loops, 'loop')} (an edge from a vertex to itself)."))
    if weights is not None:
        weights = np.array(weights, float)
        _check_weights(labels, tails, heads, weights)
        if zeros := int(np.sum(keep & (weights == 0))):
            drop_notes.append(Caution(f"Dropped {counted(zeros, 'edge')} of weight 0."))
        keep &= weights > 0
    if not keep.all():
        tails, heads = tails[keep], heads[keep]
        weights = None if weights is None else weights[keep]

    if not ordered:
        order = natural_order(labels)
        new_index = np.empty(n, np.intp)
        new_index[order] = np.arange(n)
        tails, heads = new_index[tails], new_index[heads]
        old_indices = order.tolist()
        labels = [labels[i] for i in old_indices]
        attributes = {name: [texts[i] for i in old_indices] for name, texts in attributes.items()}
    arc_keys = _arc_keys(tails, heads)
    edges, weights, distinct_arcs = _merge_arcs(arc_keys, weights)
    merge_notes = _notes_on_merging(
        arcs=len(arc_keys),
        distinct_arcs=distinct_arcs,
        edges=len(edges),
        directed=directed,
        weighted=weights is not None,
    )
    return Graph(
        labels=tuple(labels),
        edges=edges,
        weights=weights,
        attributes={name: tuple(texts) for name, texts in attributes.items()},
        notes=(*notes, *drop_notes, *merge_notes),
    )


def natural_order(labels: Sequence[str]) -> Ints:
    """Return the order that sorts labels as a person would: runs of digits by value, letters in either case.

    >>> natural_order(["a10", "B", "A2"]).tolist()
    [2, 0, 1]
    """
    if not labels:
        return np.arange(0)
    prefix = labels[0].rstrip("0123456789")  # as in n1, n2, n3
    numbers = (
        [label[len(prefix) :] if label.startswith(prefix) else "" for label in labels] if prefix else labels
    )
    joined = "".join(numbers)
    are_whole_numbers = joined.isascii() and joined.isdigit() and all(numbers)
    if are_whole_numbers and max(map(len, numbers)) < 19:  # so that they fit in 64 bits
        values = np.fromiter(map(int, numbers), np.int64, len(labels))
        order = np.argsort(values)
        if np.diff(values[order]).all():  # "7" and "07" tie, and then the text decides
            return order
    keys = _natural_keys(labels)
    return np.array(sorted(range(len(keys)), key=keys.__getitem__), np.intp)


def _natural_keys(labels: Sequence[str]) -> list[str]:
    """Return a sort key for each label, in which each run of digits is prefixed with its length."""
    # One pass over all the labels is far quicker than one each.
    joined = "\0".join([label.replace("\0", "") for label in labels]).casefold()
    parts = _DIGIT_RUN.split(joined)  # text and digits in turn
    numbers = [run.lstrip("0") for run in parts[1::2]]
    parts[1::2] = [f"{len(number):04}{number}" for number in numbers]
    keys = "".join(parts).split("\0")
    return [f"{key}\0{label}" for key, label in zip(keys, labels, strict=True)]  # the label breaks a tie


def _check_weights(labels: Sequence[str], tails: Ints, heads: Ints, weights: Floats) -> None:
    """Raise an InputError that names the first arc whose weight is neither 0 nor in the allowed range."""
    usable = (weights == 0) | ((weights >= MIN_WEIGHT) & (weights <= MAX_WEIGHT))
    if usable.all():
        return
    arc = int(np.argmin(usable))
    weight = weights[arc]
    rule = f"from {MIN_WEIGHT:g} to {MAX_WEIGHT:g}" if 0 < weight < np.inf else "positive and finite"
    raise bad_weight_error(
        f"The edge from {labels[tails[arc]][:40]} to {labels[heads[arc]][:40]} has weight {weight:g}, "
        f"but a weight must be {rule}."
    )


def sorted_edges(tails: Ints, heads: Ints) -> Ints:
    """Return the distinct edges `tails[k]`–`heads[k]` as an (m, 2) array, sorted as in a Graph."""
    keys = _edge_keys(tails, heads)
    if (keys[1:] < keys[:-1]).any():
        keys.sort()
    return _edges_of_keys(keys)


def _edge_keys(tails: Ints, heads: Ints) -> Ints:
    """Pack each edge into one integer: the bits of its lower end, and then those of its higher end."""
    keys: Ints = np.minimum(tails, heads, dtype=np.int64)
    keys <<= _VERTEX_BITS
    keys |= np.maximum(tails, heads)
    return keys


def _edges_of_keys(keys: Ints) -> Ints:
    """Unpack the integers of `_edge_keys` into (m, 2) edges."""
    edges = np.empty((len(keys), 2), np.intp)
    np.right_shift(keys, _VERTEX_BITS, out=edges[:, 0])
    np.bitwise_and(keys, 2**_VERTEX_BITS - 1, out=edges[:, 1])
    return edges


def _arc_keys(tails: Ints, heads: Ints) -> Ints:
    """Return a number for each arc: the key of its edge, and one more bit for its direction.

    Sorting these puts the edges in order, and brings each edge's arcs together.
    """
    keys = _edge_keys(tails, heads)
    keys <<= 1
    keys |= tails > heads
    return keys


def _merge_arcs(arc_keys: Ints, weights: Floats | None) -> tuple[Ints, Floats | None, int]:
    """Merge repeated and opposite arcs into edges. `arc_keys` may be sorted in place.

    Return the sorted (m, 2) edges, their weights, and the number of distinct arcs.
    """
    if not (arc_keys[1:] > arc_keys[:-1]).all():
        if weights is None:
            arc_keys.sort()
        else:
            order = np.argsort(arc_keys)
            arc_keys = arc_keys[order]
            weights = weights[order]
            # Repeats are added in ascending order, so that the order of a file's lines changes no digit.
            repeats = np.flatnonzero(arc_keys[1:] == arc_keys[:-1])
            repeats = np.union1d(repeats, repeats + 1)
            weights[repeats] = weights[repeats][np.lexsort((weights[repeats], arc_keys[repeats]))]
    edge_keys = arc_keys >> 1
    starts_edge = _starts_run(edge_keys)
    if starts_edge.all():
        return _edges_of_keys(edge_keys), weights, len(arc_keys)
    starts_arc = _starts_run(arc_keys)
    firsts = np.flatnonzero(starts_edge)
    if weights is not None:
        if not starts_arc.all():
            weights = np.add.reduceat(weights, np.flatnonzero(starts_arc))
        # An edge has one arc or two, so the larger weight is that of its first or its last.
        bounds = np.append(
            firsts if starts_arc.all() else np.flatnonzero(starts_edge[starts_arc]), len(weights)
        )
        weights = np.maximum(weights[bounds[:-1]], weights[bounds[1:] - 1])
    return _edges_of_keys(edge_keys[firsts]), weights, int(np.count_nonzero(starts_arc))


def _starts_run(sorted_keys: Ints) -> Bools:
    """Return whether each key differs from the one before it."""
    starts = np.ones(len(sorted_keys), bool)
    starts[1:] = sorted_keys[1:] != sorted_keys[:-1]
    return starts


def _notes_on_merging(
    *, arcs: int, distinct_arcs: int, edges: int, directed: bool, weighted: bool
) -> list[Caution]:
    """Return notes on the repeats and directions that merging lost, given the counts before and after."""
    repeats = arcs - distinct_arcs
    opposite_pairs = distinct_arcs - edges
    adding = ", adding the weights" if weighted else ", counting each edge once"
    keeping = ", keeping the larger weight" if weighted else ""
    notes = []
    if repeats:
        notes.append(f"Merged {counted(repeats, 'repeated arc' if directed else 'repeated edge')}{adding}.")
    if directed and distinct_arcs:
        merged = f", and merged {counted(opposite_pairs, 'opposite pair')}{keeping}" if opposite_pairs else ""
        notes.append(f"Made {counted(distinct_arcs, 'arc')} undirected{merged}.")
    elif opposite_pairs:
        notes.append(f"Merged {counted(opposite_pairs, 'edge')} repeated in the opposite direction{keeping}.")
    return [Caution(note) for note in notes]
