"""Spectral clustering: its quality on points and on a real network, and its speed."""

import resource
import statistics
import subprocess
import sys
import time
import tracemalloc
import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from sklearn import datasets
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

import graphs
from benchmarks.race import Timing, Work, heading, public_file, report
from graphs.components import largest_component
from graphs.points.similarity import DEFAULT_NEIGHBORS
from tui import labs
from tui.core.context import Context

MANY_POINTS = 50_000
REPEATS = 3

Labelled = tuple[str, np.ndarray, np.ndarray]  # a name, (n, d) points and their (n,) known groups


def by_eigenlab(X: np.ndarray, k: int) -> np.ndarray:
    """The clusters of the points, with every default."""
    return graphs.cluster(graphs.from_points(X), k).assignment


def by_scikit_learn(X: np.ndarray, k: int, neighbors: int = 10) -> np.ndarray:
    """The same, by scikit-learn's spectral clustering of a nearest-neighbour graph."""
    model = SpectralClustering(k, affinity="nearest_neighbors", n_neighbors=neighbors, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        return model.fit_predict(X)


def by_k_means(X: np.ndarray, k: int) -> np.ndarray:
    """The same, by k-means on the coordinates."""
    return KMeans(k, n_init=10, random_state=0).fit_predict(X)


def public_sets(folder: Path) -> Iterator[Labelled]:
    """Each file's points and classes, as `cluster FILE --points` reads them."""
    lab = labs.load("cluster")
    for file in sorted(folder.glob("*.arff")):
        result = lab.run(lab.params.parse({"graph": str(file), "points": True}), Context())
        graph = result.data.chosen.graph
        yield file.stem, graph.coordinates, np.array(graph.attributes[result.summary["attribute"]])


def other_sets() -> Iterator[Labelled]:
    """Sets from scikit-learn, which show whether the defaults suit more than the public ones."""
    yield "moons", *datasets.make_moons(300, noise=0.08, random_state=0)
    yield "circles", *datasets.make_circles(400, noise=0.07, factor=0.5, random_state=0)
    centres = [[0, 0], [7, 0], [0, 7]]
    yield (
        "unequal spreads",
        *datasets.make_blobs(600, centers=centres, cluster_std=[1, 2, 0.4], random_state=0),
    )
    yield "unequal sizes", *datasets.make_blobs([500, 50, 20], centers=centres, random_state=0)
    yield "digits", *datasets.load_digits(return_X_y=True)
    for name, load in (("wine", datasets.load_wine), ("breast cancer", datasets.load_breast_cancer)):
        X, known = load(return_X_y=True)
        yield f"{name}, standardised", (X - X.mean(axis=0)) / X.std(axis=0), known


def agreement(title: str, sets: Iterator[Labelled], target: float | None = None) -> None:
    """Print the adjusted Rand index of each method on each set, and their means."""
    print(f"\n**{title}: adjusted Rand index, K given**\n")
    print(f"| set | eigenlab | scikit-learn's spectral | k-means | target |\n{'|---' * 5}|")
    rows = []
    for name, X, known in sets:
        methods = (by_eigenlab, by_scikit_learn, by_k_means)
        rows.append([adjusted_rand_score(known, method(X, len(set(known)))) for method in methods])
        print(f"| {name} |", *(f"{score:.2f} |" for score in rows[-1]), "|", flush=True)
    means = np.mean(rows, axis=0)
    verdict = "" if target is None else f"{target} {_verdict(means[0] >= target)}"
    print("| mean |", *(f"{mean:.3f} |" for mean in means), f"{verdict} |")


def airline_routes(file: Path) -> None:
    """Print the modularity of six clusters of airports, with that of Louvain's communities."""
    graph = largest_component(graphs.read(file, columns=[3, 5], weights=False))
    print("\n**The largest component of routes.dat**\n")
    print(f"| method | clusters | the largest | modularity | target |\n{'|---' * 5}|")
    for name, regularize in (("plain", False), ("regularised", True)):
        result = graphs.cluster(graph, 6, regularize)
        verdict = f"0.6 {_verdict(result.modularity >= 0.6)}" if regularize else ""
        largest = np.bincount(result.assignment).max()
        print(f"| {name} | 6 | {largest:,} of {graph.n:,} | {result.modularity:.3f} | {verdict} |")
    network = graph.to_networkx()
    communities = nx.community.louvain_communities(network, seed=0)
    largest = max(map(len, communities))
    modularity = nx.community.modularity(network, communities)
    print(f"| networkx's Louvain | {len(communities)} | {largest:,} of {graph.n:,} | {modularity:.3f} | |")


def on_one_core(work: Work) -> Timing:
    """The median processor time, in this process: a forked child hangs in OpenMP once its parent used it."""
    times = []
    with threadpool_limits(1):
        for _ in range(REPEATS):
            start = time.process_time()
            result = work()
            times.append(time.process_time() - start)
    return Timing(statistics.median(times), result)


def many_points() -> None:
    """Time the way from points to clusters, and print the most memory that its arrays take."""
    heading(f"Clustering {MANY_POINTS:,} points in the plane, {DEFAULT_NEIGHBORS} neighbours, one core")
    centres = [[0, 0], [5, 0], [0, 5], [5, 5], [10, 2]]
    cases = {
        "two moons, apart": (datasets.make_moons(MANY_POINTS, noise=0.05, random_state=0)[0], 2),
        "two moons, touching": (datasets.make_moons(MANY_POINTS, noise=0.12, random_state=0)[0], 2),
        "five blobs, touching": (datasets.make_blobs(MANY_POINTS, centers=centres, random_state=0)[0], 5),
    }
    for name, (X, k) in cases.items():
        ours = on_one_core(partial(by_eigenlab, X, k))
        theirs = on_one_core(partial(by_scikit_learn, X, k, DEFAULT_NEIGHBORS))
        report(name, "SpectralClustering", ours, theirs, 1, None)
    tracemalloc.start()
    by_eigenlab(*cases["five blobs, touching"])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    square = 8 * MANY_POINTS**2
    print(f"\nThe blobs' arrays peak at {peak / 1e6:,.0f} MB. One of n×n takes {square / 1e6:,.0f} MB.")


def processor_seconds(*arguments: str) -> float:
    """The user and system time of one whole `eigenlab` command."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-P", "-m", "tui", *arguments], stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def planted_growth() -> None:
    """Print the processor time of `cluster planted` at two sizes, the larger with 100 times the edges."""
    small, large = (
        statistics.median(processor_seconds("run", "cluster", "planted", "--n", n) for _ in range(REPEATS))
        for n in ("100", "1000")
    )
    print("\n**`eigenlab run cluster planted`, processor time**\n")
    print(f"| --n 100 | --n 1000 | ratio | target |\n{'|---' * 4}|")
    print(
        f"| {small:.2f} s | {large:.2f} s | {large / small:.1f}× | within 4× {_verdict(large <= 4 * small)} |"
    )


def _verdict(is_met: bool) -> str:
    return "met" if is_met else "MISSED"


def main() -> None:
    """Print the tables of clustering benchmarks."""
    if folder := public_file("points"):
        agreement("The public point sets", public_sets(folder), target=0.92)
    agreement("Other point sets", other_sets())
    if file := public_file("graphs/routes.dat"):
        airline_routes(file)
    many_points()
    planted_growth()
