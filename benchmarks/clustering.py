"""Clustering with no flags: its quality beside Leiden, HDBSCAN and scikit-learn, and its speed on points.

The rules that choose K were tuned on the public files. The other sets were held out, and get their own rows.
"""

import random
import statistics
import time
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import igraph
import networkx as nx
import numpy as np
from scipy.io import arff
from sklearn import datasets
from sklearn.cluster import HDBSCAN, KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

import graphs
from benchmarks.race import Timing, Work, heading, public_file, report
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
MANY_POINTS = 50_000
NEIGHBOURS = 15  # eigenlab's default
REPEATS = 3

Labelled = tuple[str, np.ndarray, np.ndarray]  # a name, (n, d) points and their (n,) known groups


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
    network = igraph.Graph(graph.n, graph.edges.tolist())
    weights = edge_weights(graph).tolist()
    scores = []
    for seed in range(LEIDEN_SEEDS):
        random.seed(seed)  # igraph draws from Python's generator
        found = network.community_leiden("modularity", weights=weights, n_iterations=-1)
        scores.append(network.modularity(found.membership, weights=weights))
    return float(np.mean(scores))


def networks_row(title: str, networks: Iterator[tuple[str, graphs.Graph]]) -> None:
    """Print the mean modularity of our clusters and of Leiden's, and the network on which ours does worst."""
    scores = {name: (graphs.cluster(graph).modularity, leiden_modularity(graph)) for name, graph in networks}
    ours, theirs = np.mean(list(scores.values()), axis=0)
    share, worst = min((pair[0] / pair[1], name) for name, pair in scores.items())
    print(f"| {len(scores)} {title} | {ours:.3f} | {theirs:.3f} | {share:.1%}, {worst} |", flush=True)


def public_points(folder: Path) -> Iterator[Labelled]:
    """Yield the points and classes of each ARFF file. The class is the file's last column."""
    for file in sorted(folder.glob("*.arff")):
        rows, description = arff.loadarff(file)
        *coordinates, label = description.names()
        yield file.stem, np.column_stack([rows[name] for name in coordinates]), rows[label].astype(str)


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


def by_eigenlab(X: np.ndarray, k: int) -> np.ndarray:
    """Return eigenlab's k clusters of the points, with every other setting at its default."""
    return graphs.cluster(graphs.from_points(X), k).assignment


def by_scikit_learn(X: np.ndarray, k: int, neighbors: int = 10) -> np.ndarray:
    """Return scikit-learn's k spectral clusters of the points' nearest-neighbour graph."""
    model = SpectralClustering(k, affinity="nearest_neighbors", n_neighbors=neighbors, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        return model.fit_predict(X)


def points_row(title: str, sets: Iterator[Labelled]) -> None:
    """Print each method's mean adjusted Rand index, and the set on which eigenlab does worst.

    Every method gets the same coordinates, scaled or not. Only points with a known group are scored, and
    HDBSCAN's noise counts as one more cluster.
    """
    scores = {}
    for name, X, known in sets:
        graph, k = graphs.from_points(X), len(set(known))
        with warnings.catch_warnings(action="ignore"):
            assignments = [
                graphs.cluster(graph).assignment,
                HDBSCAN().fit_predict(graph.coordinates),
                graphs.cluster(graph, k).assignment,
                by_scikit_learn(graph.coordinates, k),
                KMeans(k, n_init=10, random_state=0).fit_predict(graph.coordinates),
            ]
        scores[name] = [adjusted_rand_score(known, found[: len(known)]) for found in assignments]
    means = " | ".join(f"{mean:.2f}" for mean in np.mean(list(scores.values()), axis=0))
    lowest, worst = min((row[0], name) for name, row in scores.items())
    print(f"| {len(scores)} {title} | {means} | {lowest:.2f}, {worst} |", flush=True)


def on_one_core(work: Work) -> Timing:
    """Return the median processor time of `work` with one thread.

    The work runs in this process, because a forked child hangs in OpenMP once its parent has used OpenMP.
    """
    times = []
    with threadpool_limits(1):
        for _ in range(REPEATS):
            start = time.process_time()
            result = work()
            times.append(time.process_time() - start)
    return Timing(statistics.median(times), result)


def many_points() -> None:
    """Time the whole way from points to clusters."""
    heading(f"Clustering {MANY_POINTS:,} points in the plane, {NEIGHBOURS} neighbours, one core")
    centres = [[0, 0], [5, 0], [0, 5], [5, 5], [10, 2]]
    cases = {
        "two moons, apart": (datasets.make_moons(MANY_POINTS, noise=0.05, random_state=0)[0], 2),
        "two moons, touching": (datasets.make_moons(MANY_POINTS, noise=0.12, random_state=0)[0], 2),
        "five blobs, touching": (datasets.make_blobs(MANY_POINTS, centers=centres, random_state=0)[0], 5),
    }
    for name, (X, k) in cases.items():
        ours = on_one_core(partial(by_eigenlab, X, k))
        theirs = on_one_core(partial(by_scikit_learn, X, k, NEIGHBOURS))
        report(name, "SpectralClustering", ours, theirs, None)


def main() -> None:
    """Print the tables of clustering benchmarks."""
    print("**Networks: mean modularity**\n")
    print(f"| networks | eigenlab | Leiden | eigenlab's lowest share of Leiden's |\n{'|---' * 4}|")
    if folder := public_file("graphs"):
        networks_row("public", public_networks(folder))
    networks_row("held out", other_networks())
    print("\n**Points: mean adjusted Rand index**\n")
    print(
        "| point sets | eigenlab | HDBSCAN | eigenlab, K given | scikit-learn's spectral, K given "
        f"| k-means, K given | eigenlab's lowest |\n{'|---' * 7}|"
    )
    if folder := public_file("points"):
        points_row("public", public_points(folder))
    if folder := public_file("defaults"):
        points_row("with many groups that touch", many_groups(folder))
    points_row("held out", other_points())
    many_points()
