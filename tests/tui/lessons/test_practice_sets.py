"""Every variant of the practice sets: its answer by a formula or by networkx, and what its text says."""

import itertools
import math

import networkx as nx
import numpy as np
import pytest

from tests.tui.lessons.claims import claims, each_variant

REGRESSION, GRAPHS = "practice-regression", "practice-graphs"
FAMILIES = {"path": nx.path_graph, "ring": nx.cycle_graph, "star": lambda n: nx.star_graph(n - 1)}


def sizes(step):
    params = step.state.params
    return params.sigma**2, params.n, params.d


def design(step):
    """Return the lab's X, as the manual defines it."""
    params = step.state.params
    scales = np.arange(1, params.d + 1) ** (-params.decay / 2)
    return np.random.default_rng(params.seed).standard_normal((params.n, params.d)) * scales


def ridge_risk(step, lams, sigma):
    """Return bias² and variance at each λ, computed from the hat matrix."""
    X = design(step)
    n, d = X.shape
    truth = X[:, :5].sum(axis=1) / np.sqrt(5)
    hats = [X @ np.linalg.solve(X.T @ X + n * lam * np.eye(d), X.T) for lam in lams]
    bias2 = np.array([np.mean((hat @ truth - truth) ** 2) for hat in hats])
    return bias2, np.array([sigma**2 * np.sum(hat**2) / n for hat in hats])


def family(step):
    return FAMILIES[step.state.params.graph](step.state.params.n)


def typed_edges(text):
    return [tuple(int(end) - 1 for end in edge.split("-")) for edge in text.split()]


def test_least_squares_in_fixed_design():
    for step in each_variant(REGRESSION, "excess"):
        noise, n, d = sizes(step)
        step.answer_is(noise * d / n)
    for step in each_variant(REGRESSION, "train"):
        noise, n, d = sizes(step)
        step.answer_is(noise * (n - d) / n)
        is_even = step["test"] - noise == pytest.approx(noise - step["train"])
        step.says("σ²(1 − d/n): as far below σ² as test is above it", holds=is_even)
    for step in each_variant(REGRESSION, "rows"):
        noise, _, d = sizes(step)
        bound = noise * d / step["delta"]
        assert abs(bound - round(bound)) > 0.01  # no variant turns on "below" against "at most"
        step.answer_is(math.ceil(bound))
        step.says("{}: the green line", step.layer("excess < δ").value)


def test_least_squares_in_random_design():
    for step in each_variant(REGRESSION, "random-design"):
        noise, n, d = sizes(step)
        step.answer_is(noise + noise * d / (n - d - 1))
        X = np.random.default_rng(0).standard_normal((400, n, d))
        trace = np.linalg.inv(X.mT @ X).mean(axis=0).trace()
        is_formula = trace == pytest.approx(d / (n - d - 1), rel=0.06)
        step.says("E(XᵀX)⁻¹ = I/(n − d − 1)", holds=is_formula)
        step.says("σ²d/(n − d − 1), which is more", holds=step["excess"] > noise * d / n)


def test_ridge_gains():
    for step in each_variant(REGRESSION, "gain"):
        s = np.linalg.svd(design(step), compute_uv=False)
        shift = step["n"] * step["lam"]
        gains = s**2 / (s**2 + shift)
        step.answer_is(gains[-1])
        step.says("singular value is {}", s[-1])
        rounded = float(f"{s[-1]:.4g}")
        assert step.question.is_right(f"{rounded**2 / (rounded**2 + shift):.3g}")
        step.says("from 0 to 1", holds=0 < gains[-1] < 1)
        step.says("{} of the strongest", gains[0])


def test_the_best_penalty():
    lams = 2.0 ** np.arange(-8, 5)
    changes = []  # for each variant and curve, with each doubling of λ
    for step in each_variant(REGRESSION, "ridge-saves"):
        bias2, variance = ridge_risk(step, lams, step["sigma"])
        best = np.argmin(bias2 + variance)
        noise, n, d = sizes(step)
        step.answer_is((bias2 + variance)[best] / (noise * d / n))
        on_screen = float(f"{noise + (bias2 + variance)[best]:.3g}")
        assert step.question.is_right(f"{(on_screen - noise) / (noise * d / n):.3g}")
        step.says("bias² grows", holds=(np.diff(bias2) > 0).all() and (np.diff(variance) < 0).all())
        risk = step.result.table("risk")  # from the largest λ down
        changes.append([-np.diff(risk[name]) for name in ("train", "bias2", "variance", "test")])
    with claims(REGRESSION, "always-falls") as step:
        step.choices_are(*np.all(np.array(changes) < 0, axis=(0, 2)))
        step.says("bias² and the training error rise", holds=(np.array(changes)[:, :2] > 0).all())
    lams = 2.0 ** np.arange(-5, 4.1, 0.25)
    for step in each_variant(REGRESSION, "more-noise"):
        before, after = (lams[np.argmin(sum(ridge_risk(step, lams, sigma)))] for sigma in (1, 2))
        ratio = after / before
        step.choices_are(ratio < 0.7, 0.7 <= ratio < 1.4, 1.4 <= ratio < 3, ratio > 3.999)
        step.says("grid is {} for σ = 1, and {} for σ = 2", before, after)
        noise, n, d = sizes(step)
        s2 = np.linalg.svd(design(step), compute_uv=False) ** 2
        gains = s2 / (s2 + n * np.outer([0.99, 1, 1.01], noise * d / n))
        averaged = ((1 - gains) ** 2 * s2 / d + noise * gains**2).sum(axis=1)
        step.says("least at σ²d/(n‖θ*‖²)", holds=averaged.argmin() == 1)


def test_a_small_penalty_gains():
    step = next(each_variant(REGRESSION, "ridge-saves"))
    bias2, variance = ridge_risk(step, [0, 1e-4, 2e-4], sigma=1)
    saved = variance[0] - variance
    with claims(REGRESSION, "why-bias") as step:
        step.says("the variance in proportion to λ", holds=saved[2] / saved[1] == pytest.approx(2, rel=0.01))
        step.says("in proportion to λ²", holds=bias2[2] / bias2[1] == pytest.approx(4, rel=0.01))
        step.says("some λ above 0 gains", holds=saved[1] > bias2[1])


def test_the_form_and_the_zeros():
    for step in each_variant(GRAPHS, "form"):
        x = np.array(step.state.params.vector)
        step.answer_is(x @ nx.laplacian_matrix(family(step)) @ x)
    for step in each_variant(GRAPHS, "zeros"):
        graph, cuts = family(step), typed_edges(step.state.params.remove)
        graph.remove_edges_from(cuts)
        step.answer_is(np.count_nonzero(nx.laplacian_spectrum(graph) < 1e-9))
        step.says("is 0 an eigenvalue", holds=step["lambda2"] == 0)
        step.says("only opens it. The count here is {}", len(cuts) + (step.state.params.graph == "path"))


def test_the_families():
    for step in each_variant(GRAPHS, "ring"):
        n, L = step["n"], nx.laplacian_matrix(family(step))
        step.answer_is(np.linalg.eigvalsh(L.toarray())[1])
        waves = np.cos(2 * np.pi * np.outer(np.arange(n), np.arange(n)) / n)
        values = 2 - 2 * np.cos(2 * np.pi * np.arange(n) / n)
        step.says("x(u) = cos(2πju/n) is an eigenvector", holds=np.allclose(L @ waves, waves * values))
        formula = (
            "2x(u) − x(u − 1) − x(u + 1) = (2 − 2cos(2πj/n))·x(u). The constant has j = 0, and λ₂ has j = 1"
        )
        step.says(formula, holds=step["lambda2"] == pytest.approx(values[1]))
    for step in each_variant(GRAPHS, "complete"):
        values = nx.laplacian_spectrum(nx.complete_graph(step["n"]))
        step.answer_is(round(values[1], 9))
        step.says("every x that sums to 0 to 0", holds=np.allclose(values[1:], step["n"]))
    for step in each_variant(GRAPHS, "cube"):
        step.answer_is(math.comb(step["k"], 2))
        step.says("is 4 an eigenvalue", holds=step["λ₁₆"] == 4)
        step.says("So 4 belongs", holds=step["λ₁₆"] == 4)
        step.says("k(k − 1)/2", holds=step["multiplicity"] == step["k"] * (step["k"] - 1) / 2)
        strings = list(itertools.product((0, 1), repeat=3))
        L = nx.laplacian_matrix(nx.hypercube_graph(3), strings)
        signs = (-1) ** (np.array(strings) @ np.array(strings).T)  # a column for each set S
        is_eigenvector = (L @ signs == signs * 2 * np.sum(strings, axis=1)).all()
        step.says("+1 where the string has an even number of ones in S, and −1", holds=is_eigenvector)
        step.says("adds 2 to the eigenvalue", holds=is_eigenvector)


def test_edges_grids_and_cuts():
    for step in each_variant(GRAPHS, "new-edge"):
        graph = family(step)
        before = nx.laplacian_spectrum(graph)
        graph.add_edges_from(typed_edges(step.state.params.add))
        rise = nx.laplacian_spectrum(graph) - before
        none_falls = (rise > -1e-9).all()
        total = round(rise.sum(), 9)
        step.choices_are(
            none_falls and total == 2, none_falls and total == 1, (rise > 1e-9).all(), total == 0
        )
        step.says("λ₁ stays 0", holds=abs(rise[0]) < 1e-9)
        step.says("from {} to {}", before[1], before[1] + rise[1])
    for step in each_variant(GRAPHS, "grid"):
        rows, columns = step["n"], step["width"]
        paths = (nx.laplacian_spectrum(nx.path_graph(n))[1] for n in (rows, columns, rows * columns))
        step.choices_are(*(step["lambda2"] == pytest.approx(value) for value in paths))
        fiedler = step.layer("v₂").values.reshape(rows, columns)
        step.says(
            "eigenvector of λ₂ is constant across the short side", holds=np.ptp(fiedler, axis=0).max() < 1e-9
        )
    for step in each_variant(GRAPHS, "barbell"):
        n = step["n"]
        conductance = nx.conductance(nx.barbell_graph(n, 0), range(n))
        step.answer_is(conductance)
        assert not step.question.is_right(f"1/{n * (n - 1)}")
        step.says("degree n − 1", holds=step["edges"] == n * (n - 1) + 1)
        step.says("1/(n(n − 1) + 1)", holds=conductance == 1 / (n * (n - 1) + 1))
        step.says("finds this cut", holds=step.result.summary["cut_edges"] == 1)
        step.says("between Cheeger's", holds=step["cheeger_lower"] < conductance < step["cheeger_upper"])
    with claims(GRAPHS, "why-fiedler") as step:
        graph, x = nx.barbell_graph(20, 0), np.repeat([1, -1], 20)
        quotient = x @ nx.laplacian_matrix(graph) @ x / (x @ x)
        step.says("the x that sum to 0", holds=nx.laplacian_spectrum(graph)[1] <= quotient == 4 / 40)
