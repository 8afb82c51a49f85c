"""What `cluster` finds with no flags: on networks beside Leiden, and on points beside HDBSCAN.

The rules were shaped on the public files. The other sets were kept aside, and are reported separately.
"""

import random
import warnings
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
import numpy as np
from sklearn import datasets
from sklearn.cluster import HDBSCAN
from sklearn.metrics import adjusted_rand_score

import graphs
from graphs.convert import as_graph
from graphs.graph import edge_weights

NETWORKS = (
    "USAir97.net",
    "routes.dat",
    "out.opsahl-powergrid",
    "facebook_combined.txt",
    "facebook_ego0.edges",
    "football.gml",
    "Arpanet19728.gml",
    "virgin_america.csv",
    "lopho_network.csv",
    "jagmesh7.mtx",
)
LEIDEN_SEEDS = 5

Labelled = tuple[str, np.ndarray, np.ndarray]  # a name, (n, d) points and their (n,) known groups


def verdict(is_met: bool) -> str:
    """Return the word for a target."""
    return "met" if is_met else "MISSED"


def public_networks(folder: Path) -> Iterator[tuple[str, graphs.Graph]]:
    """Yield the ten public networks, with their weights."""
    for name in NETWORKS:
        yield name, graphs.read(folder / name, columns=[3, 5] if name == "routes.dat" else ())


def other_networks() -> Iterator[tuple[str, graphs.Graph]]:
    """Yield networkx's classic networks, and random ones with and without communities."""
    chances = np.full((5, 5), 0.01) + np.diag([0.08, 0.1, 0.15, 0.25, 0.4])
    networks = {
        "karate": nx.karate_club_graph(),
        "Les Misérables": nx.les_miserables_graph(),
        "Florentine families": nx.florentine_families_graph(),
        "Southern women": nx.davis_southern_women_graph(),
        "unequal blocks": nx.stochastic_block_model([300, 200, 100, 50, 25], chances, seed=1),
        "faint blocks": nx.planted_partition_graph(4, 250, 0.03, 0.006, seed=1),
        "120 caves": nx.relaxed_caveman_graph(120, 8, 0.15, seed=1),
        "preferential attachment": nx.barabasi_albert_graph(1000, 3, seed=1),
        "the same, with triangles": nx.powerlaw_cluster_graph(1000, 2, 0.6, seed=1),
        "small world": nx.watts_strogatz_graph(1000, 6, 0.1, seed=1),
        "geometric, in pieces": nx.random_geometric_graph(1500, 0.028, seed=1),
    }
    for n, mixing in ((1000, 0.1), (1000, 0.3), (1000, 0.45), (4000, 0.25)):
        networks[f"LFR, n = {n}, μ = {mixing}"] = nx.LFR_benchmark_graph(
            n, 2.5, 1.5, mixing, average_degree=12, max_degree=50, min_community=20, max_community=100, seed=1
        )
    for name, network in networks.items():
        yield name, as_graph(nx.Graph(network.edges(data=True)))


def leiden_modularity(graph: graphs.Graph) -> float:
    """Return the mean modularity of igraph's Leiden method, run to convergence from a few seeds."""
    import igraph  # only this table needs it

    network = igraph.Graph(graph.n, graph.edges.tolist())
    weights = edge_weights(graph).tolist()
    scores = []
    for seed in range(LEIDEN_SEEDS):
        random.seed(seed)  # igraph draws from Python's generator
        found = network.community_leiden("modularity", weights=weights, n_iterations=-1)
        scores.append(network.modularity(found.membership, weights=weights))
    return float(np.mean(scores))


def networks_table(title: str, networks: Iterator[tuple[str, graphs.Graph]]) -> None:
    """Print the modularity of our clusters and of Leiden's, for each network and on average."""
    print(f"\n**{title}: modularity, no flags**\n")
    print(f"| network | K | regularised | eigenlab | Leiden | share | target |\n{'|---' * 7}|")
    rows = []
    for name, graph in networks:
        result = graphs.cluster(graph)
        ours, theirs = result.modularity, leiden_modularity(graph)
        rows.append((ours, theirs))
        method = f"{result.k} | {'yes' if result.regularized else 'no'}"
        target = f"90% {verdict(ours >= 0.9 * theirs)}"
        print(
            f"| {name} | {method} | {ours:.3f} | {theirs:.3f} | {ours / theirs:.1%} | {target} |", flush=True
        )
    ours, theirs = np.mean(rows, axis=0)
    target = f"98% {verdict(ours >= 0.98 * theirs)}"
    print(f"| mean | | | {ours:.3f} | {theirs:.3f} | {ours / theirs:.1%} | {target} |")


def many_groups(folder: Path) -> Iterator[Labelled]:
    """Yield the two simulated tables of many groups that touch."""
    for name in ("blobs", "touching"):
        table = np.loadtxt(folder / f"{name}.csv", delimiter=",", skiprows=1)
        yield name, table[:, :2], table[:, 2]


def other_points() -> Iterator[Labelled]:
    """Yield scikit-learn's sets as they come, and its shapes again with outliers, which have no group."""
    yield "wine", *datasets.load_wine(return_X_y=True)
    yield "breast cancer", *datasets.load_breast_cancer(return_X_y=True)
    yield "digits", *datasets.load_digits(return_X_y=True)
    centres = [[0, 0], [7, 0], [0, 7]]
    yield (
        "unequal spreads",
        *datasets.make_blobs(600, centers=centres, cluster_std=[1, 2, 0.4], random_state=0),
    )
    yield "unequal sizes", *datasets.make_blobs([500, 50, 20], centers=centres, random_state=0)
    yield "12 blobs", *datasets.make_blobs(1200, centers=12, center_box=(-20, 20), random_state=0)
    yield "25 blobs in 5 dimensions", *datasets.make_blobs(1500, 5, centers=25, random_state=0)
    shapes = {
        "moons": datasets.make_moons(300, noise=0.08, random_state=0),
        "circles": datasets.make_circles(400, noise=0.07, factor=0.5, random_state=0),
        "3 blobs": datasets.make_blobs(450, centers=centres, random_state=0),
    }
    rng = np.random.default_rng(0)
    for name, (X, known) in shapes.items():
        yield name, X, known
        outliers = X.std() * np.vstack([rng.uniform(-8, 8, (6, 2)), rng.normal(12, 0.3, (10, 2))])
        yield f"{name}, with 16 outliers", np.vstack([X, outliers]), known


def points_table(title: str, sets: Iterator[Labelled]) -> None:
    """Print the adjusted Rand index with K chosen, over the points that have a known group.

    HDBSCAN gets the same coordinates, scaled or not, and its noise counts as one more cluster.
    """
    print(f"\n**{title}: adjusted Rand index, K chosen**\n")
    print(f"| set | groups | K | eigenlab | HDBSCAN | target |\n{'|---' * 6}|")
    rows = []
    for name, X, known in sets:
        graph = graphs.from_points(X)
        result = graphs.cluster(graph)
        with warnings.catch_warnings(action="ignore"):
            rival = HDBSCAN().fit_predict(graph.coordinates)
        ours, theirs = (
            adjusted_rand_score(known, found[: len(known)]) for found in (result.assignment, rival)
        )
        rows.append((ours, theirs))
        print(f"| {name} | {len(set(known))} | {result.k} | {ours:.2f} | {theirs:.2f} | |", flush=True)
    ours, theirs = np.mean(rows, axis=0)
    print(f"| mean | | | {ours:.3f} | {theirs:.3f} | 0.88 {verdict(ours >= 0.88)} |")
