"""Connected components, subgraphs and distances in hops."""

from typing import Any

import numpy as np

from engine.arrays import Ints
from graphs.graph import Graph


def components(graph: Graph) -> Ints:
    """Each vertex's component, numbered from 0 in the order of their first vertices."""
    from scipy.sparse.csgraph import connected_components

    _, component = connected_components(_upper_triangle(graph), directed=False)
    return np.asarray(component, np.intp)


def hops(graph: Graph) -> Ints:
    """The fewest edges from each vertex to the first vertex of its component."""
    from scipy.sparse.csgraph import dijkstra

    _, first_vertices = np.unique(components(graph), return_index=True)
    distances = dijkstra(_upper_triangle(graph), directed=False, indices=first_vertices, min_only=True)
    return np.asarray(distances, np.intp)


def nearest_sources(graph: Graph, sources: Ints) -> Ints:
    """For each vertex, the one among `sources` that is fewest edges away; negative if none is reached."""
    from scipy.sparse.csgraph import dijkstra

    _, _, nearest = dijkstra(
        _upper_triangle(graph), directed=False, indices=sources, min_only=True, return_predecessors=True
    )
    return np.asarray(np.maximum(nearest, -1), np.intp)


def subgraph(graph: Graph, vertices: Ints, *notes: str) -> Graph:
    """The graph on the ascending `vertices`, with the edges between them and these further `notes`."""
    new_index = np.full(graph.n, -1)
    new_index[vertices] = np.arange(len(vertices))
    edges = new_index[graph.edges]
    inside = (edges[:, 0] >= 0) & (edges[:, 1] >= 0)
    kept = vertices.tolist()
    return Graph(
        labels=tuple([graph.labels[i] for i in kept]),
        edges=edges[inside],
        weights=None if graph.weights is None else graph.weights[inside],
        attributes={name: tuple([texts[i] for i in kept]) for name, texts in graph.attributes.items()},
        notes=(*graph.notes, *notes),
        coordinates=None if graph.coordinates is None else graph.coordinates[vertices],
    )


def largest_component(graph: Graph) -> Graph:
    """The component with most vertices; among equals, the one with the first label."""
    component = components(graph)
    sizes = np.bincount(component)
    if len(sizes) == 1:
        return graph
    note = f"Kept the largest of {len(sizes):,} components: {sizes.max():,} of {graph.n:,} vertices."
    return subgraph(graph, np.flatnonzero(component == sizes.argmax()), note)


def _upper_triangle(graph: Graph) -> Any:
    """The adjacency matrix above its diagonal, with 1 for every edge. Sorted edges are in CSR order."""
    from scipy.sparse import csr_array

    low, high = graph.edges.T
    row_starts = np.append(0, np.cumsum(np.bincount(low, minlength=graph.n))).astype(np.int32)
    return csr_array((np.ones(graph.m), high.astype(np.int32), row_starts), shape=(graph.n, graph.n))
