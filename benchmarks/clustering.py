"""Spectral clustering: its quality on points and on networks, and its speed."""

import os
import resource
import statistics
import subprocess
import sys
import time
import tracemalloc
import warnings
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np
from sklearn import datasets
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

import graphs
from benchmarks.cluster_choice import (
    Labelled,
    many_groups,
    networks_table,
    other_networks,
    other_points,
    points_table,
    public_networks,
    verdict,
)
from benchmarks.race import Timing, Work, heading, public_file, report
from graphs.points.similarity import DEFAULT_NEIGHBORS
from tui import labs
from tui.core.context import Context

MANY_POINTS = 50_000
REPEATS = 3

THIS_PROGRAM = (sys.executable, "-P", "-m", "tui")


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


def agreement(title: str, sets: Iterator[Labelled], target: float | None = None) -> None:
    """Print the adjusted Rand index of each method on each set, and their means."""
    print(f"\n**{title}: adjusted Rand index, K given**\n")
    print(f"| set | eigenlab | scikit-learn's spectral | k-means | target |\n{'|---' * 5}|")
    rows = []
    for name, X, known in sets:
        methods = (by_eigenlab, by_scikit_learn, by_k_means)
        scaled = graphs.from_points(X).coordinates  # so that every method gets the same points
        found = [method(scaled, len(set(known)))[: len(known)] for method in methods]
        rows.append([adjusted_rand_score(known, groups) for groups in found])
        print(f"| {name} |", *(f"{score:.2f} |" for score in rows[-1]), "|", flush=True)
    means = np.mean(rows, axis=0)
    outcome = "" if target is None else f"{target} {verdict(means[0] >= target)}"
    print("| mean |", *(f"{mean:.3f} |" for mean in means), f"{outcome} |")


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
        report(name, "SpectralClustering", ours, theirs, None)
    tracemalloc.start()
    by_eigenlab(*cases["five blobs, touching"])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    square = 8 * MANY_POINTS**2
    print(f"\nThe blobs' arrays peak at {peak / 1e6:,.0f} MB. One of n×n takes {square / 1e6:,.0f} MB.")


def processor_seconds(*arguments: str, program: Sequence[str] = THIS_PROGRAM) -> float:
    """The user and system time of one whole `eigenlab` command."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([*program, *arguments], stdout=subprocess.DEVNULL, check=True)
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
        f"| {small:.2f} s | {large:.2f} s | {large / small:.1f}× | within 4× {verdict(large <= 4 * small)} |"
    )


def facebook(file: Path) -> None:
    """Print the processor time of `cluster` on facebook, beside that of an older release if one is named."""
    arguments = ("run", "cluster", str(file), "--format", "json")
    ours = statistics.median(processor_seconds(*arguments) for _ in range(REPEATS))
    print("\n**`eigenlab run cluster facebook_combined.txt`, processor time**\n")
    print(f"| K chosen by modularity | the release before | ratio | target |\n{'|---' * 4}|")
    if not (release := os.environ.get("EIGENLAB_RELEASE")):
        print(f"| {ours:.2f} s | set EIGENLAB_RELEASE to its `eigenlab` | | |")
        return
    before = statistics.median(processor_seconds(*arguments, program=[release]) for _ in range(REPEATS))
    print(
        f"| {ours:.2f} s | {before:.2f} s | {ours / before:.1f}× | within 3× {verdict(ours <= 3 * before)} |"
    )


def main() -> None:
    """Print the tables of clustering benchmarks."""
    if folder := public_file("graphs"):
        networks_table("The public networks", public_networks(folder))
    networks_table("Networks kept aside", other_networks())
    if folder := public_file("points"):
        points_table("The public point sets", public_sets(folder))
        agreement("The public point sets", public_sets(folder), target=0.92)
    if folder := public_file("defaults"):
        points_table("Many groups that touch", many_groups(folder))
    points_table("Point sets kept aside", other_points())
    agreement("Point sets kept aside", other_points())
    if file := public_file("graphs/facebook_combined.txt"):
        facebook(file)
    many_points()
    planted_growth()
