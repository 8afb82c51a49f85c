"""Time each public call of `graphs` on a small and a large input, against the call that it would replace."""

import random
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import igraph
import networkx as nx
import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg
from sklearn.cluster import spectral_clustering
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.neighbors import kneighbors_graph, radius_neighbors_graph

import graphs
from benchmarks.race import Work, distance, heading, report, timed

NEIGHBOURS = 15
GROUPS = 6

Difference = Callable[[Any, Any], float]


def race(
    work: str,
    peer: str,
    by_eigenlab: Work,
    by_peer: Work,
    difference: Difference = distance,
    most: float = 1e-6,
) -> None:
    """Time two calls and print their row. Stop the run if their results differ by more than `most`."""
    ours, theirs = timed(by_eigenlab), timed(by_peer)
    report(work, peer, ours, theirs, difference(ours.result, theirs.result), most)


def adjacency(graph: graphs.Graph) -> sparse.csr_array:
    """Return the adjacency matrix of a graph that has no weights."""
    half = sparse.csr_array((np.ones(graph.m), graph.edges.T.astype(np.int32)), shape=(graph.n, graph.n))
    return half + half.T


def planted(n: int) -> graphs.Graph:
    """Draw n vertices in equal groups. A vertex has about 12 edges within its group, and 2 that leave it."""
    size = n // GROUPS
    return graphs.planted(size, GROUPS, 12 / size, 2 / (n - size), seed=1)


def whole_spectra(n: int) -> None:
    """Time all the eigenvalues of a graph that has no closed form, and then all its eigenpairs."""
    graph = nx.barabasi_albert_graph(n, 4, seed=0)
    race(
        f"all eigenvalues, {n:,} vertices",
        "networkx",
        lambda: graphs.spectrum(graph).values,
        partial(nx.laplacian_spectrum, graph),
    )
    L = nx.laplacian_matrix(graph)
    race(
        f"all eigenvectors, {n:,} vertices",
        "networkx and numpy's `eigh`",
        lambda: graphs.spectrum(graph).vectors,
        lambda: np.linalg.eigh(nx.laplacian_matrix(graph).toarray())[1],
        lambda *both: distance(*(np.sum(vectors * (L @ vectors), axis=0) for vectors in both)),
    )


def conversions(n: int) -> None:
    """Time the Laplacian of a matrix and of a networkx graph, and the conversion to networkx."""
    graph = planted(n)
    A, network = adjacency(graph), graph.to_networkx()
    race(
        f"`laplacian_matrix` of a matrix, {n:,} vertices",
        "scipy's `laplacian`, as CSR",
        partial(graphs.laplacian_matrix, A),
        lambda: csgraph.laplacian(A).tocsr(),
    )
    race(
        f"`laplacian_matrix` of a networkx graph, {n:,} vertices",
        "networkx",
        partial(graphs.laplacian_matrix, network),
        partial(nx.laplacian_matrix, network),
    )
    theirs = igraph.Graph(n, graph.edges, vertex_attrs={"group": graph.attributes["group"]})
    race(
        f"`to_networkx`, {n:,} vertices",
        "igraph",
        lambda: len(graph.to_networkx().edges),
        lambda: len(theirs.to_networkx().edges),
        lambda ours, theirs: abs(ours - theirs),
    )


def clusters(n: int) -> None:
    """Time the recovery of planted groups. The results differ by 1 minus their adjusted Rand index."""
    graph = planted(n)
    A, network = adjacency(graph), igraph.Graph(n, graph.edges)

    def by_scikit_learn() -> np.ndarray:
        with warnings.catch_warnings(action="ignore"):
            solver = "arpack" if n < 1000 else "lobpcg"
            return spectral_clustering(A, n_clusters=GROUPS, eigen_solver=solver, random_state=0)

    def by_leiden() -> list[int]:
        random.seed(0)
        return network.community_leiden("modularity", n_iterations=-1).membership

    for k, peer, by_peer in ((GROUPS, "scikit-learn", by_scikit_learn), (None, "igraph's Leiden", by_leiden)):
        race(
            f"`cluster`, K {'given' if k else 'chosen'}, {n:,} vertices",
            peer,
            lambda k=k: graphs.cluster(A, k).assignment,
            by_peer,
            lambda ours, theirs: 1 - adjusted_rand_score(ours, theirs),
            most=0.05,
        )


def filters(n: int) -> None:
    """Time the ridge and heat filters at one λ. Both sides start from the adjacency matrix."""
    A = adjacency(planted(n))
    values = np.random.default_rng(0).standard_normal(n)
    strength = 3.0  # nλ

    def by_conjugate_gradients() -> np.ndarray:
        system = sparse.eye_array(n, format="csr") + strength * csgraph.laplacian(A).tocsr()
        return linalg.cg(system, values, rtol=1e-9, M=sparse.diags_array(1 / system.diagonal()))[0]

    race(
        f"`smooth`, ridge, {n:,} vertices",
        "scipy's `cg`",
        partial(graphs.smooth, A, values, strength / n),
        by_conjugate_gradients,
    )
    race(
        f"`smooth`, heat, {n:,} vertices",
        "scipy's `expm_multiply`",
        partial(graphs.smooth, A, values, strength / n, "heat"),
        lambda: linalg.expm_multiply(-strength * csgraph.laplacian(A).tocsr(), values),
    )


def penalty_chosen(n: int) -> None:
    """Time ridge with λ chosen by exact leave-one-out, among the same 21 powers of two."""
    A = adjacency(planted(n))
    values = np.arange(n) // (n // GROUPS) + np.random.default_rng(0).standard_normal(n)

    def by_numpy() -> np.ndarray:
        eigenvalues, U = np.linalg.eigh(csgraph.laplacian(A).toarray())
        gains = 1 / (1 + n * np.outer(eigenvalues, np.exp2(np.arange(-16, 5))))
        fits = U @ (gains * (values @ U)[:, None])
        errors = (values[:, None] - fits) / (1 - U**2 @ gains)
        return fits[:, np.argmin(np.sum(errors**2, axis=0))]

    race(f"`smooth`, λ chosen, {n:,} vertices", "numpy's `eigh`", partial(graphs.smooth, A, values), by_numpy)


def edge_difference(edges: np.ndarray, matrix: Any) -> float:
    """Return the share of edges that are in only one of the (m, 2) `edges` and the adjacency `matrix`."""
    n = matrix.shape[0]
    their_edges = np.sort(np.transpose(matrix.nonzero()))
    return len(np.setxor1d(edges @ [n, 1], their_edges @ [n, 1])) / len(edges)


def points(n: int, d: int) -> np.ndarray:
    """Draw n Gaussian points in d dimensions."""
    return np.random.default_rng(0).standard_normal((n, d))


def neighbour_graph(n: int, d: int) -> None:
    """Time the graph of nearest neighbours."""
    X = points(n, d)
    race(
        f"`from_points`, {n:,} × {d:,}",
        "scikit-learn's `kneighbors_graph`",
        lambda: graphs.from_points(X, neighbors=NEIGHBOURS).edges,
        partial(kneighbors_graph, X, NEIGHBOURS, mode="distance"),
        edge_difference,
    )


def radius_graph(n: int, d: int, radius: float) -> None:
    """Time the graph of the pairs within a radius."""
    X = points(n, d)
    race(
        f"`from_points`, epsilon, {n:,} × {d:,}",
        "scikit-learn's `radius_neighbors_graph`",
        lambda: graphs.from_points(X, similarity="epsilon", radius=radius).edges,
        partial(radius_neighbors_graph, X, radius),
        edge_difference,
    )


def gaussian_graph(n: int, d: int) -> None:
    """Time the weights of all pairs."""
    X = points(n, d)
    race(
        f"`from_points`, gaussian, {n:,} × {d:,}",
        "scikit-learn's `rbf_kernel`",
        lambda: graphs.from_points(X, similarity="gaussian", radius=2).weights,
        partial(rbf_kernel, X, gamma=1 / 8),
        lambda ours, theirs: distance(ours, theirs[np.triu_indices(n, 1)]),
    )


def families() -> None:
    """Time the edges of each family. The numbers of edges must agree, those of random graphs roughly."""
    Graph = igraph.Graph
    chances = np.where(np.eye(10), 1e-3, 1e-5).tolist()
    cases = [
        (graphs.path, (10**6,), lambda: Graph.Ring(10**6, circular=False)),
        (graphs.ring, (10**6,), lambda: Graph.Ring(10**6)),
        (graphs.star, (10**6,), lambda: Graph.Star(10**6)),
        (graphs.complete, (1500,), lambda: Graph.Full(1500)),
        (graphs.barbell, (1000,), lambda: Graph.Full(1000) + Graph.Full(1000) + [(999, 1000)]),
        (graphs.hypercube, (17,), lambda: Graph.Hypercube(17)),
        (graphs.grid, (700,), lambda: Graph.Lattice([700, 700], circular=False)),
        (graphs.torus, (700,), lambda: Graph.Lattice([700, 700])),
        (graphs.tree, (19,), lambda: Graph.Tree(2**20 - 1, 2)),
        (graphs.random, (2000, 0.01), lambda: Graph.Erdos_Renyi(2000, 0.01)),
        (graphs.random, (100_000, 2e-4), lambda: Graph.Erdos_Renyi(100_000, 2e-4)),
        (graphs.planted, (10_000, 10, 1e-3, 1e-5), lambda: Graph.SBM(chances, [10_000] * 10)),
    ]
    for family, arguments, by_igraph in cases:
        race(
            f"`{family.__name__}({', '.join(map(str, arguments))})`",
            "igraph",
            lambda family=family, arguments=arguments: len(family(*arguments).edges),
            lambda by_igraph=by_igraph: by_igraph().ecount(),
            lambda ours, theirs: abs(ours / theirs - 1),
            most=0.05 if family in (graphs.random, graphs.planted) else 0,
        )


def main() -> None:
    """Print the table of the calls."""
    heading()
    for n in (100, 2000):
        whole_spectra(n)
    for part in (conversions, clusters, filters):
        part(300)
        part(30_000)
    penalty_chosen(300)
    penalty_chosen(1800)
    neighbour_graph(500, 2)
    neighbour_graph(50_000, 2)
    neighbour_graph(10_000, 50)
    radius_graph(50_000, 2, 0.03)
    radius_graph(5000, 30, 5.2)
    gaussian_graph(2000, 5)
    families()
