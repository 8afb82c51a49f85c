"""What a search finds: components, subgraphs and distances."""

import numpy as np

from engine.arrays import Ints
from graphs.graph import Graph


def components(graph: Graph) -> Ints:
    """Each vertex's component, numbered from 0 in the order of their first vertices."""
    root = np.arange(graph.n)
    low, high = graph.edges.T
    while len(low):  # hang each tree on its least neighbour: every two rounds at least halve the trees
        np.minimum.at(root, high, low)
        while not np.array_equal(above := root[root], root):
            root = above
        low, high = root[low], root[high]
        apart = low != high
        low, high = np.minimum(low[apart], high[apart]), np.maximum(low[apart], high[apart])
    return np.asarray(np.cumsum(root == np.arange(graph.n))[root] - 1)


def subgraph(graph: Graph, vertices: Ints, *notes: str) -> Graph:
    """The graph on the ascending `vertices`, with the edges between them."""
    index = np.full(graph.n, -1)
    index[vertices] = np.arange(len(vertices))
    edges = index[graph.edges]
    inside = (edges[:, 0] >= 0) & (edges[:, 1] >= 0)
    picks = vertices.tolist()
    return Graph(
        tuple([graph.labels[i] for i in picks]),
        edges[inside],
        None if graph.weights is None else graph.weights[inside],
        {name: tuple([texts[i] for i in picks]) for name, texts in graph.attributes.items()},
        (*graph.notes, *notes),
    )


def largest_component(graph: Graph) -> Graph:
    """The component with most vertices; among equals, the one with the first label."""
    part = components(graph)
    sizes = np.bincount(part)
    if len(sizes) == 1:
        return graph
    note = f"Kept the largest of {len(sizes):,} components: {sizes.max():,} of {graph.n:,} vertices."
    return subgraph(graph, np.flatnonzero(part == sizes.argmax()), note)


def hops(graph: Graph) -> Ints:
    """The fewest edges from each vertex to the first vertex of its component."""
    ends = graph.edges.ravel()
    order = np.argsort(ends, kind="stable")
    neighbours = np.split(ends[order ^ 1], np.cumsum(np.bincount(ends, minlength=graph.n))[:-1])
    distance = np.full(graph.n, -1)
    queue = np.unique(components(graph), return_index=True)[1].tolist()
    distance[queue] = 0
    for vertex in queue:
        fresh = neighbours[vertex][distance[neighbours[vertex]] < 0]
        distance[fresh] = distance[vertex] + 1
        queue.extend(fresh.tolist())
    return distance
