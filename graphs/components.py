"""Find connected components, subgraphs and distances in hops (numbers of edges)."""

from typing import Any

import numpy as np

from engine.arrays import Ints
from graphs.graph import Graph


def components(graph: Graph) -> Ints:
    """Return each vertex's component, shape (n,). Components are numbered from 0, by their first vertices."""
    from scipy.sparse.csgraph import connected_components

    _, component = connected_components(_upper_triangle(graph), directed=False)
    return np.asarray(component, np.intp)


def hops(graph: Graph) -> Ints:
    """Return the fewest edges from each vertex to the first vertex of its component, shape (n,)."""
    from scipy.sparse.csgraph import dijkstra

    _, first_vertices = np.unique(components(graph), return_index=True)
    distances = dijkstra(_upper_triangle(graph), directed=False, indices=first_vertices, min_only=True)
    return np.asarray(distances, np.intp)


def nearest_sources(graph: Graph, sources: Ints) -> Ints:
    """Return, for each vertex, the one in `sources` that is fewest edges away, or −1 if none is reached."""
    from scipy.sparse.csgraph import dijkstra

    _, _, nearest = dijkstra(
        _upper_triangle(graph), directed=False, indices=sources, min_only=True, return_predecessors=True
    )
    return np.asarray(np.maximum(nearest, -1), np.intp)


def subgraph(graph: Graph, vertices: Ints, *notes: str) -> Graph:
    """Return a new graph on the `vertices` (ascending indices), with all the edges between them.

    Labels, weights, attributes and coordinates carry over, and `notes` are appended to the graph's notes.
    """
    new_index = np.full(graph.n, -1)
    new_index[vertices] = np.arange(len(vertices))
    edges = new_index[graph.edges]
    inside = (edges[:, 0] >= 0) & (edges[:, 1] >= 0)
    old_indices = vertices.tolist()
    return Graph(
        labels=tuple([graph.labels[i] for i in old_indices]),
        edges=edges[inside],
        weights=None if graph.weights is None else graph.weights[inside],
        attributes={name: tuple([texts[i] for i in old_indices]) for name, texts in graph.attributes.items()},
        notes=(*graph.notes, *notes),
        coordinates=None if graph.coordinates is None else graph.coordinates[vertices],
    )


def largest_component(graph: Graph) -> Graph:
    """Return the component with the most vertices; a tie goes to the one with the first label.

    A connected graph is returned unchanged. Otherwise a note says how much was dropped.
    """
    component = components(graph)
    sizes = np.bincount(component)
    if len(sizes) == 1:
        return graph
    note = f"Kept the largest of {len(sizes):,} components: {sizes.max():,} of {graph.n:,} vertices."
    return subgraph(graph, np.flatnonzero(component == sizes.argmax()), note)


def _upper_triangle(graph: Graph) -> Any:
    """Return the upper triangle of the unweighted adjacency matrix, as a CSR array."""
    from scipy.sparse import csr_array

    low, high = graph.edges.T  # sorted, and so already in CSR order
    row_starts = np.append(0, np.cumsum(np.bincount(low, minlength=graph.n))).astype(np.int32)
    return csr_array((np.ones(graph.m), high.astype(np.int32), row_starts), shape=(graph.n, graph.n))
