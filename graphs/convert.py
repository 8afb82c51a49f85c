"""Other libraries' graphs as ours."""

from typing import Any

import numpy as np

from engine.errors import InputError
from engine.limits import Limits
from graphs.graph import Graph, from_arcs, require_size


def as_graph(source: Any) -> Graph:
    """A Graph from a networkx graph or an adjacency matrix.

    A matrix's vertices are labelled 0..n−1 and so keep their order; networkx's are sorted by label.
    """
    if isinstance(source, Graph):
        return source
    if is_networkx(source):
        return from_networkx(source)
    if hasattr(source, "tocoo") or isinstance(source, np.ndarray):
        return _from_matrix(source)
    raise InputError(
        f"A {type(source).__name__} is not a graph. Pass a Graph, a networkx graph or an adjacency matrix; "
        "graphs.read opens a file."
    )


def is_networkx(source: Any) -> bool:
    return hasattr(source, "is_directed") and hasattr(source, "nodes")


def from_networkx(source: Any, keep_order: bool = False) -> Graph:
    index = {node: i for i, node in enumerate(source)}
    labels = [str(node) for node in source]
    if len(set(labels)) < len(labels):
        raise InputError("Two vertices have the same name as text, such as 1 and '1'. Rename one of them.")
    arcs = list(source.edges(data="weight"))
    ends = np.array([(index[u], index[v]) for u, v, _ in arcs], np.intp).reshape(-1, 2)
    weights = None
    if any(weight is not None for _, _, weight in arcs):
        try:
            weights = np.array([1 if weight is None else float(weight) for _, _, weight in arcs], float)
        except (TypeError, ValueError):
            raise InputError("An edge's weight is not a number. Correct it, or remove the weights.") from None
    records = [record for _, record in source.nodes(data=True)]
    names = dict.fromkeys(name for record in records for name in record)
    attributes = {str(name): [str(record.get(name, "")) for record in records] for name in names}
    tails, heads = ends.T
    return from_arcs(
        labels,
        tails,
        heads,
        weights,
        directed=source.is_directed(),
        attributes=attributes,
        ordered=keep_order,
    )


def _from_matrix(source: Any) -> Graph:
    from scipy.sparse import coo_array

    if source.ndim != 2 or source.shape[0] != source.shape[1] or source.dtype.kind not in "biuf":
        raise InputError(
            f"An adjacency matrix is square and real; this is {source.shape}, of {source.dtype}."
        )
    require_size(source.shape[0], 0, Limits())
    matrix = coo_array(source, dtype=float).tocsr()
    matrix.eliminate_zeros()
    directed = bool((matrix != matrix.T).nnz)
    entries = matrix.tocoo()
    keep = (entries.row <= entries.col) | directed
    weights = None if np.all(entries.data == 1) else entries.data[keep]
    labels = [f"{i}" for i in range(source.shape[0])]
    return from_arcs(labels, entries.row[keep], entries.col[keep], weights, directed=directed, ordered=True)
