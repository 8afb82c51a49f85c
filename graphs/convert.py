"""Convert arc lists, adjacency matrices, DataFrames and networkx graphs to a Graph."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from engine import checks
from engine.arrays import Floats, Ints
from engine.errors import InputError
from engine.labels import are_positions, columns_like, has_index, is_frame
from engine.limits import DEFAULT_LIMITS
from engine.phrases import quoted
from graphs.graph import Graph, from_arcs, require_size

# An index that reorders an array over a Graph's vertices into the order in which the caller gave them.
VertexOrder = Ints | slice
SAME_ORDER = slice(None)


@dataclass(frozen=True, eq=False)
class Arcs:
    """Hold a graph's arcs as they were read, loops and repeats included. The fields are as in `from_arcs`."""

    labels: Sequence[str]
    tails: Ints
    heads: Ints
    weights: Floats | None = None
    directed: bool = False
    attributes: Mapping[str, Sequence[str]] = field(default_factory=dict)
    notes: Sequence[str] = ()

    def to_graph(self, *, ordered: bool = False) -> Graph:
        """Return the simple, undirected graph. `ordered` keeps the labels in the order given."""
        return from_arcs(
            self.labels,
            self.tails,
            self.heads,
            self.weights,
            directed=self.directed,
            attributes=self.attributes,
            notes=self.notes,
            ordered=ordered,
        )


def as_graph(source: Any, keep_order: bool = False) -> Graph:
    """Return a Graph, a networkx graph or an adjacency matrix (dense, sparse or a DataFrame) as a Graph.

    A matrix's vertices are labelled 0..n−1 and so keep their order. Named vertices are sorted by label,
    unless `keep_order` is true.
    """
    if isinstance(source, Graph):
        return source
    if is_networkx(source):
        return from_networkx(source, keep_order)
    if is_frame(source):
        return _from_frame(source, keep_order)
    if hasattr(source, "tocoo") or isinstance(source, np.ndarray):
        return _adjacency_arcs(source).to_graph(ordered=True)
    kind = type(source)
    if hasattr(source, "to_networkx") and hasattr(source, "vs"):
        raise InputError(
            "This graph is igraph's. Convert it with g.to_networkx(), which keeps weights and attributes; "
            'g.to_networkx(vertex_attr_hashable="name") also labels the vertices by their names.',
            "g",
        )
    name = kind.__name__ if kind.__module__ == "builtins" else f"{kind.__module__}.{kind.__name__}"
    raise InputError(
        f"A {name} is not a graph. Pass a graphs.Graph, a networkx graph or an adjacency matrix; "
        "graphs.read opens a file.",
        "g",
    )


def graph_and_order(g: Any) -> tuple[Graph, VertexOrder]:
    """Convert `g` as `as_graph` does, and return the Graph and the index that restores `g`'s vertex order.

    The vertices of a networkx graph or a DataFrame are sorted by label, so that signs and ties do not depend
    on how it was built. `result[order]` puts a result back in the order of its nodes or rows.
    """
    graph = as_graph(g)
    if not (is_networkx(g) or is_frame(g)):
        return graph, SAME_ORDER
    index = {label: vertex for vertex, label in enumerate(graph.labels)}
    return graph, np.array([index[name] for name in vertex_names(g)], np.intp)


def vertex_names(source: Any) -> list[str]:
    """Return the labels of a networkx graph's nodes, or of an adjacency DataFrame's rows, in their order."""
    if not is_frame(source):
        return [str(node) for node in source]
    columns = [str(name) for name in source.columns]
    rows = [str(name) for name in source.index] if has_index(source) else columns
    return columns if are_positions(rows) and set(rows) != set(columns) else rows


def is_networkx(source: Any) -> bool:
    """Return whether `source` is a networkx graph, without importing networkx."""
    return hasattr(source, "is_directed") and hasattr(source, "nodes")


def from_networkx(source: Any, keep_order: bool = False) -> Graph:
    """Return a networkx graph as a Graph, with the nodes' names and attributes converted to text.

    An edge with no `weight`, where others have one, counts 1. `keep_order` keeps the order of the nodes.
    """
    labels = [str(node) for node in source]
    if len(set(labels)) < len(labels):
        raise InputError("Two vertices have the same name as text, such as 1 and '1'. Rename one of them.")
    index_of = {node: index for index, node in enumerate(source)}
    edges = list(source.edges(data="weight"))
    tails = np.array([index_of[tail] for tail, _, _ in edges], np.intp)
    heads = np.array([index_of[head] for _, head, _ in edges], np.intp)
    weights = None
    if any(weight is not None for _, _, weight in edges):
        try:
            weights = np.array([1.0 if weight is None else float(weight) for _, _, weight in edges])
        except (TypeError, ValueError):
            raise InputError("An edge's weight is not a number. Correct it, or remove the weights.") from None
    node_data = [data for _, data in source.nodes(data=True)]
    names = dict.fromkeys(name for data in node_data for name in data)
    attributes = {str(name): [str(data.get(name, "")) for data in node_data] for name in names}
    directed = source.is_directed()
    return from_arcs(
        labels, tails, heads, weights, directed=directed, attributes=attributes, ordered=keep_order
    )


def matrix_arcs(labels: Sequence[str], rows: Ints, columns: Ints, values: Floats) -> Arcs:
    """Return the arcs of the adjacency matrix that has `values[k]` at (`rows[k]`, `columns[k]`).

    A symmetric matrix is undirected and gives each edge once. A matrix of 0 and 1 has no weights.
    """
    nonzero = values != 0
    if not nonzero.all():
        rows, columns, values = rows[nonzero], columns[nonzero], values[nonzero]
    tails = np.asarray(rows, np.intp)
    heads = np.asarray(columns, np.intp)
    weights = None if (values == 1).all() else values
    if not _is_symmetric(tails, heads, weights, len(labels)):
        return Arcs(labels, tails, heads, weights=weights, directed=True)
    upper = np.flatnonzero(tails <= heads)
    return Arcs(labels, tails[upper], heads[upper], weights=None if weights is None else weights[upper])


def _is_symmetric(rows: Ints, columns: Ints, values: Floats | None, n: int) -> bool:
    """Return whether the (n, n) matrix with these entries is symmetric. `values` is None if all are 1."""
    above = np.flatnonzero(rows < columns)
    below = np.flatnonzero(rows > columns)
    if len(above) != len(below):
        return False
    keys = rows[above] * n + columns[above]
    mirrored_keys = columns[below] * n + rows[below]
    if values is None:
        return np.array_equal(np.sort(keys), np.sort(mirrored_keys))
    order = np.argsort(keys, kind="stable")  # the quickest sort if the entries are already in order
    mirrored_order = np.argsort(mirrored_keys)
    same_keys = np.array_equal(keys[order], mirrored_keys[mirrored_order])
    return same_keys and np.array_equal(values[above][order], values[below][mirrored_order])


def _from_frame(source: Any, keep_order: bool) -> Graph:
    """Return the graph of an adjacency DataFrame, whose columns are matched to its rows by label."""
    rows, columns = source.shape
    if rows != columns:
        raise InputError(
            f"A DataFrame must be a square adjacency matrix, and this is {source.shape}. For a list of edges "
            "use networkx.from_pandas_edgelist, and for points use graphs.from_points.",
            "g",
        )
    labels = vertex_names(source)
    column_labels = set(map(str, source.columns))
    if len(set(labels)) < rows:
        raise InputError("Two vertices of the adjacency matrix have the same name. Rename one of them.", "g")
    unmatched = [label for label in labels if label not in column_labels]
    if unmatched and not are_positions([str(name) for name in source.columns]):
        cause = f"The adjacency matrix has a row {quoted(unmatched[0])}, but no such column."
        raise InputError(f"{cause} Give its rows and columns the same labels.", "g")
    matrix = checks.matrix(columns_like(source, "g", labels), "g")
    return replace(_adjacency_arcs(matrix), labels=labels).to_graph(ordered=keep_order)


def _adjacency_arcs(source: Any) -> Arcs:
    """Return the arcs of a dense or sparse adjacency matrix, with the vertices labelled 0..n−1.

    The result is that of `matrix_arcs`, but a CSR array shows its symmetry without any sorting.
    """
    from scipy.sparse import csr_array

    if source.ndim != 2 or source.shape[0] != source.shape[1] or source.dtype.kind not in "biuf":
        raise InputError(
            f"An adjacency matrix is square and real; this is {source.shape}, of {source.dtype}."
        )
    n = source.shape[0]
    require_size(n, 0, DEFAULT_LIMITS)
    matrix = csr_array(source.astype(float))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    mirror = matrix.T.tocsr()
    parts = ("indptr", "indices", "data")
    is_symmetric = all(np.array_equal(getattr(matrix, part), getattr(mirror, part)) for part in parts)
    rows = np.repeat(np.arange(n), np.diff(matrix.indptr))
    selected = np.flatnonzero(rows <= matrix.indices) if is_symmetric else slice(None)
    weights = None if (matrix.data == 1).all() else matrix.data[selected]
    return Arcs(
        list(map(str, range(n))), rows[selected], matrix.indices[selected], weights, directed=not is_symmetric
    )
