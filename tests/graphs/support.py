import networkx as nx

from graphs.graph import from_arcs


def read_back(graph, weights=None):
    """The same graph as if read from an edge list, so that no closed form applies."""
    return from_arcs(graph.labels, *graph.edges.T, weights)


def networkx_laplacian(graph, normalized):
    matrix = nx.normalized_laplacian_matrix if normalized else nx.laplacian_matrix
    return matrix(graph.to_networkx()).toarray()
