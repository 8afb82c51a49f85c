"""The numbers and comparisons in the lessons on graphs, against each step's screen."""

import itertools
import re

import networkx as nx
import numpy as np
import pytest

from tests.tui.labs.graph.support import screen
from tests.tui.lessons.claims import claims

HEIGHT = 14  # rows that a window of 80×24 leaves for the chart, above a text of four lines


def rows_with(symbol, step):
    """Return the row of each such symbol inside the plot, from the top."""
    plot = [re.split("[│┤]", row, maxsplit=1)[1:] for row in screen(step.picture, HEIGHT)]
    return [index for index, inside in enumerate(plot) for _ in range("".join(inside).count(symbol))]


def test_laplacian():
    example = nx.Graph([(1, 2), (1, 5), (2, 3), (2, 5), (3, 4), (4, 5), (4, 6)])
    L = nx.laplacian_matrix(example, range(1, 7)).toarray()
    values = np.linalg.eigvalsh(L)
    with claims("laplacian", 1) as step:
        step.says("Its {} dots are called vertices, and the {} lines", 6, 7)
        step.says("vertex 2 has degree {}", example.degree[2], holds=step.layer("").names[1] == "2")
    with claims("laplacian", 2) as step:
        shown = np.array(list(step.picture.panels[3].table.values())[1:]).T
        step.says("A has a 1 where", holds=set(nx.to_numpy_array(example).flat) == {0, 1})
        step.says("a −1 for each neighbour", holds=(shown == L).all())
        step.says("every row sums to 0", holds=not shown.sum(axis=1).any())
    with claims("laplacian", "roughness") as step:
        x = np.array(step["vector"])
        step.answer_is(x @ L @ x)
        listed = sorted(tuple(sorted(edge)) for edge in example.edges)
        step.says(", ".join(f"{a}-{b}" for a, b in listed[:-1]) + " and 4-6", holds=listed[-1] == (4, 6))
        step.says(
            "only the edges between the two groups", holds=x @ L @ x == 4 * nx.cut_size(example, [1, 2, 5])
        )
    with claims("laplacian", 4) as step:
        network = step.layer("v₂")
        roughness = np.sum(np.diff(network.values[network.edges]) ** 2)
        step.says("of length {}", np.linalg.norm(network.values))
        step.says("its eigenvalue as its roughness", holds=roughness == pytest.approx(values[1]))
        step.says("across few edges", holds=len(network.marked) == 2)
    with claims("laplacian", "negative") as step:
        least = [min(nx.laplacian_spectrum(nx.gnp_random_graph(8, 0.4, seed))) for seed in range(10)]
        step.choices_are(np.allclose(least, 0), min(least) < -1e-9, min(least) > 1e-9)
        step.says("every row sums to 0", holds=not L.sum(axis=1).any())
        step.says("gives the 0: the cross", holds=len(rows_with("×", step)) == 1)
        step.says("λ₂ = {}", values[1], holds=rows_with("◆", step) < rows_with("×", step))
    with claims("laplacian", "cut-off") as step:
        step.answer_is(round(nx.laplacian_spectrum(nx.restricted_view(example, [], [(4, 6)]))[1], 12))
        step.says("Vertex 6 hangs on by a single edge", holds=example.degree[6] == 1)
        step.says("drawn as a cross. The graph now has {}", len(rows_with("×", step)))
        step.says("from {} (○)", values[1], holds=max(rows_with("○", step)) < min(rows_with("×", step)))
        step.says("above 0 exactly when", holds=values[1] > 0 == step["lambda2"])
    with claims("laplacian", 7) as step:
        rejoined = [step.with_params(add=f"6-{other}").summary["lambda2"] for other in range(1, 6)]
        step.says(
            "click vertex 6 and then another, to join them, and watch λ₂ leave 0", holds=min(rejoined) > 0
        )
        network = step.layer("v₂")
        step.says("so their roughness is 0", holds=not np.diff(network.values[network.edges]).any())


def test_families():
    with claims("families", "sign-changes") as step:
        heights = step.picture.panels[0].layers[-1].y
        cosine = np.cos(3 * np.pi * (np.arange(20) + 0.5) / 20)
        step.says("cosine waves", holds=np.allclose(heights, cosine / np.linalg.norm(cosine)))
        values, vectors = np.linalg.eigh(nx.laplacian_matrix(nx.path_graph(20)).toarray())
        changes = [np.count_nonzero(np.diff(np.sign(v[abs(v) > 1e-9]))) for v in vectors.T]
        step.answer_is(changes[-1])
        step.says("changes sign once more", holds=changes == list(range(20)))
        step.says("from {}, through λ₂ = {}, up to {}", values[0], values[1], values[-1])
    with claims("families", "twice") as step:
        shifted = np.cos(2 * np.pi * np.subtract.outer(np.arange(20), np.arange(20)) / 20)
        rank = np.linalg.matrix_rank(shifted)
        step.choices_are(rank == 1, rank == 2 == step["multiplicity"], rank == 20)
        step.says("as a circle", holds=np.ptp(np.linalg.norm(step.layer("v₂").positions, axis=1)) < 1e-9)
    with claims("families", "cut-the-ring") as step:
        step.choices_are(*(abs(step["λ₂"] / step["before"] - ratio) < 0.01 for ratio in (0, 0.95, 0.25)))
        step.says("(○)", holds=rows_with("○", step) < rows_with("◆", step) < rows_with("×", step))
        ring, path = (nx.laplacian_spectrum(graph(20)) for graph in (nx.cycle_graph, nx.path_graph))
        step.says("never raises an eigenvalue", holds=(path <= ring + 1e-12).all())
    with claims("families", "cube") as step:
        square = nx.laplacian_spectrum(nx.hypercube_graph(2))[1]
        step.choices_are(step["λ₂"] == pytest.approx(square) == 2, step["λ₂"] < 0.1, step["λ₂"] == 30)
        step.says("a billion vertices", holds=round(step["vertices"] / 1e9) == 1)
        cube = nx.hypercube_graph(3)
        least = min(nx.cut_size(cube, half) for half in itertools.combinations(cube, 4))
        step.says("at least as many edges as a half has vertices", holds=least == 4)
        by_bit = nx.cut_size(cube, [vertex for vertex in cube if vertex[0]])
        step.says("Splitting by one bit cuts exactly that many", holds=by_bit == least)


def test_smoothing():
    with claims("smoothing", 1) as step:
        signal = step.result.table("signal")
        errors = (np.mean((signal[name] - signal["truth"]) ** 2) for name in ("noisy", "smoothed"))
        step.says("from {} to {}", *errors)
        assert not any("hidden" in row for row in screen(step.picture, HEIGHT))
    with claims("smoothing", "where-is-noise") as step:
        _, vectors = np.linalg.eigh(nx.laplacian_matrix(nx.grid_2d_graph(6, 8)).toarray())
        sizes = (np.random.default_rng(0).standard_normal((4000, 48)) @ vectors).std(axis=0)
        step.choices_are(sizes[0] < 0.5, np.allclose(sizes, 1, atol=0.1), sizes[-1] < 0.5)
        above = np.flatnonzero(step.layer("truth").y > step.layer("noise σ").value)
        step.says("the smoothest few", holds=above.max() < 3)
        gains = step.layer("filter").y
        step.says("keeps those few and damps the rest", holds=gains[above].min() > 0.7 > 0.1 > gains[-1])
    with claims("smoothing", "too-much") as step:
        signal = step.with_params(lam=1e6).table("signal")
        limits = (0, signal["truth"], signal["noisy"].mean())
        step.choices_are(*(np.allclose(signal["smoothed"], limit, atol=1e-5) for limit in limits))
        bias2, variance, test = (step.layer(name).y for name in ("bias²", "variance", "test"))
        step.says("the best λ is in between", holds=min(test[0], test[-1]) > 1.5 * test.min())
        step.says("flattens the truth, which is bias", holds=bias2[0] > 10 * variance[0])
        step.says("too little keeps the noise, which is variance", holds=variance[-1] > 10 * bias2[-1])
        step.says("least test error is {}, against a noise of {}", test.min(), 0.6**2)
    with claims("smoothing", "truncate") as step:
        step.answer_is(0.6**2 * 16 / 48)
        variance = step.layer("variance")
        step.says("the straight line σ²k/n", holds=np.allclose(variance.y, 0.36 * variance.x / 48))
        rough = step.with_params(signal="rough")
        step.says("the best k keeps them all", holds=rough.summary["best_complexity"] == 48)
    with claims("smoothing", "heavier-edges") as step:
        plain = step.with_params(weights=False)
        ratio = step.result.summary["best_complexity"] / plain.summary["best_complexity"]
        step.choices_are(ratio == 1 / 8, ratio == 1, ratio == 8)
        step.says("weighs 8", holds=(step.result.data.loaded.graph.weights == 8).all())
        fits = (result.table("signal")["smoothed"] for result in (step.result, plain))
        step.says("the smoothed values are the same", holds=np.allclose(*fits))
