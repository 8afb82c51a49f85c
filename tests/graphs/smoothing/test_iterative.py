"""The methods for large graphs, tried on small ones against dense formulas."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import scipy.linalg

import graphs
from engine.errors import InputError
from engine.limits import Limits
from graphs.generators.edits import typed_graph, with_added
from graphs.laplacian import Laplacian
from graphs.smoothing import iterative
from graphs.smoothing.choice import coverage_of, penalties_to_try, signal_smoother, values_smoother
from graphs.smoothing.iterative import IterativeSmoother
from graphs.smoothing.signals import true_signal

FEW_EIGENVALUES = Limits(whole_spectrum=10)  # under which every graph here is large


def weighted(graph, spread, seed=0):
    """The graph with log-normal weights."""
    weights = np.exp(spread * np.random.default_rng(seed).standard_normal(graph.m))
    return graphs.Graph(graph.labels, graph.edges, weights, {}, ())


GRAPHS = {
    "path": graphs.path(150),
    "weighted": weighted(graphs.grid(11), spread=1),
    "very unequal weights": weighted(graphs.grid(11), spread=3),
    "many components": graphs.random(130, 0.012, seed=1),
    "hub": with_added(graphs.star(90), "2-3 a-b:7", weights=True),
}
each_graph = pytest.mark.parametrize("graph", GRAPHS.values(), ids=GRAPHS)
each_laplacian = pytest.mark.parametrize("normalized", [False, True])


def sparse_smoother(graph, values, name="ridge", normalized=False):
    coverage = coverage_of(graph, ~np.isnan(values), name, Limits())
    return IterativeSmoother(coverage, name, Laplacian.of(graph, normalized), Limits())


def noisy_wave(graph, missing=0.0, seed=0):
    rng = np.random.default_rng(seed)
    values = true_signal(graph, "wave") + rng.normal(0, 0.5, graph.n)
    return np.where(rng.random(graph.n) < missing, np.nan, values)


def hat_matrix(graph, name, strength, normalized=False, has_value=None):
    matrix = strength * graphs.laplacian_matrix(graph, normalized).toarray()
    if name == "heat":
        return scipy.linalg.expm(-matrix)
    mask = np.eye(graph.n) if has_value is None else np.diag(has_value.astype(float))
    return np.linalg.pinv(mask + matrix, hermitian=True, rtol=1e-13) @ mask


@each_graph
@each_laplacian
@pytest.mark.parametrize(("name", "missing"), [("ridge", 0), ("ridge", 0.6), ("heat", 0)])
def test_sparse_solves_equal_the_filters_matrix(graph, name, missing, normalized):
    values = noisy_wave(graph, missing)
    has_value = ~np.isnan(values)
    smoother = sparse_smoother(graph, values, name, normalized)
    for strength in (0.01, 3, 1e3, 1e5):
        expected = hat_matrix(graph, name, strength, normalized, has_value) @ np.nan_to_num(values)
        expected[smoother.coverage.unreached] = np.nan
        found = smoother.apply(values, strength / has_value.sum())
        assert found == pytest.approx(expected, abs=1e-6, nan_ok=True)


@pytest.mark.parametrize("name", ["ridge", "heat"])
@pytest.mark.parametrize("weight", [1e-100, 1, 1e100])
def test_the_ends_of_the_penalties_keep_the_values_and_their_mean(name, weight):
    graph = replace(weighted(graphs.grid(9), 0), weights=np.full(144, weight))
    values = noisy_wave(graph)
    assert graphs.smooth(graph, values, 0, name) == pytest.approx(values, abs=1e-8)
    assert graphs.smooth(graph, values, 1e308, name) == pytest.approx(np.full(81, values.mean()), abs=1e-8)


@pytest.mark.parametrize(
    ("name", "gain"),
    [("ridge", lambda x: 1 / (1 + x)), ("heat", lambda x: np.exp(-x))],
    ids=["ridge", "heat"],
)
@pytest.mark.parametrize("strength", [10, 1e9])
def test_a_long_path_damps_its_cosines_by_the_gain(name, gain, strength):
    n = 50_000
    frequencies = np.array([1, 2, 9000])
    waves = np.cos(np.pi * np.outer(frequencies, np.arange(n) + 0.5) / n)
    expected = gain(strength * 4 * np.sin(np.pi * frequencies / (2 * n)) ** 2) @ waves
    smoothed = graphs.smooth(graphs.path(n), waves.sum(axis=0), strength / n, name)
    assert abs(smoothed - expected).max() < 1e-6


def test_truncate_keeps_the_lowest_cosines_of_a_long_path():
    n = 50_000
    waves = np.cos(np.pi * np.outer([2, 3], np.arange(n) + 0.5) / n)
    assert abs(graphs.smooth(graphs.path(n), waves.sum(axis=0), 3, "truncate") - waves[0]).max() < 1e-9


def test_a_choice_among_few_eigenvectors_says_so():
    chosen = graphs.smooth(graphs.path(20_000), np.arange(20_000), filter="truncate")
    assert "k stops at 101" in chosen.notes[0]


def solved_in_fractions(graph, values, strength):
    """The solution of (M + strength L) f = My, by elimination with no rounding."""
    rows = np.full((graph.n, graph.n + 1), Fraction(0))
    for (i, j), weight in zip(graph.edges, graph.weights, strict=True):
        rows[np.ix_([i, j], [i, j])] += Fraction(strength) * Fraction(weight) * np.array([[1, -1], [-1, 1]])
    for i in np.flatnonzero(~np.isnan(values)):
        rows[i, [i, -1]] += [1, Fraction(values[i])]
    for i in range(graph.n):
        rows[i] /= rows[i, i]
        others = np.arange(graph.n) != i
        rows[others] -= np.outer(rows[others, i], rows[i])
    return rows[:, -1].astype(float)


@pytest.mark.parametrize("strength", [1e-30, 1, 1e11])
@pytest.mark.parametrize("bridge", [1e-5, 1e-11])
@pytest.mark.parametrize("far_value", [np.nan, 9])
def test_a_group_behind_a_light_bridge_is_solved_as_in_exact_arithmetic(bridge, far_value, strength):
    graph = typed_graph(f"1-2-3-4-1 2-4:0.3 4-5:{bridge} 1-6:{3 * bridge} 5-6-7-8-5 6-8:0.7")
    values = np.array([1, 5, np.nan, 2, np.nan, np.nan, far_value, np.nan])
    smoother = sparse_smoother(graph, values)
    found = smoother.apply(values, strength / len(smoother.coverage.measured))
    assert found == pytest.approx(solved_in_fractions(graph, values, strength), abs=1e-6)


def test_a_bridge_that_rounding_hides_goes_to_the_dense_method_or_is_refused():
    def hanging(n):
        graph = with_added(graphs.ring(n), "1-a:1e-40 a-b-c-a", weights=True)
        return graphs.smooth(graph, dict(enumerate(range(7, n + 7), 1)), lam=0)

    assert hanging(100)[-3:] == pytest.approx([7, 7, 7])
    with pytest.raises(InputError, match="rounding hides the lightest edges"):
        hanging(5001)


def test_eigenvalues_that_rounding_hides_are_refused_where_they_would_matter():
    graph = typed_graph("1-2-3 3-4:1e-20 4-5-6")
    values = [0, np.nan, 0, 4, np.nan, 4]
    assert graphs.smooth(graph, values, lam=1) == pytest.approx([0, 0, 0, 4, 4, 4], abs=1e-9)
    with pytest.raises(InputError, match="rounding hides the lightest edges"):
        graphs.smooth(graph, values, lam=1e18)


@each_graph
@pytest.mark.parametrize(("name", "normalized"), [("ridge", False), ("heat", False), ("ridge", True)])
def test_the_bias_is_exact_and_the_traces_are_within_their_errors(graph, name, normalized, monkeypatch):
    monkeypatch.setattr(iterative, "_MOST_PROBES", 3)
    truth = true_signal(graph, "step")
    strengths = np.array([1e4, 300, 30, 3, 0.1, 0])
    found = sparse_smoother(graph, truth, name, normalized).risk(truth, 2, strengths / graph.n)
    hats = np.array([hat_matrix(graph, name, strength, normalized) for strength in strengths])
    assert found.risk.bias2 == pytest.approx(
        np.mean((truth - hats @ truth) ** 2, axis=1), rel=1e-5, abs=1e-10
    )
    assert np.all(abs(found.risk.df - np.trace(hats, axis1=1, axis2=2)) <= 4 * found.df_se + 1e-3)
    variance = 4 * np.sum(hats**2, axis=(1, 2)) / graph.n
    assert np.all(abs(found.risk.variance - variance) <= 4 * found.risk.test_se + 1e-5)


def test_the_standard_error_of_df_is_the_spread_of_its_estimates(monkeypatch):
    monkeypatch.setattr(iterative, "_MOST_PROBES", 2)
    scores = []
    for seed in range(80):  # each graph meets the same probes in another way
        graph = weighted(graphs.random(60 + seed, 0.06, seed=seed), spread=1, seed=seed)
        values = noisy_wave(graph, missing=0.3, seed=seed)
        has_value = ~np.isnan(values)
        df, error = sparse_smoother(graph, values).df(0.3 / has_value.sum())
        scores.append((df - np.trace(hat_matrix(graph, "ridge", 0.3, has_value=has_value))) / error)
    assert abs(np.mean(scores)) < 0.4
    assert 0.75 < np.std(scores) < 1.3


@pytest.mark.parametrize("name", ["ridge", "heat"])
def test_a_closed_form_keeps_the_risk_exact(name):
    graph = graphs.torus(7)
    truth = true_signal(graph, "ripple")
    lams = penalties_to_try(graph, graph.n, normalized=False)
    found, expected = (
        signal_smoother(graph, name, False, limits).risk(truth, 0.6, lams).risk
        for limits in (FEW_EIGENVALUES, Limits())
    )
    assert found.test == pytest.approx(expected.test, rel=1e-7)
    assert not found.test_se.any()


@pytest.mark.parametrize("graph", [GRAPHS["weighted"], GRAPHS["many components"]], ids=["weighted", "pieces"])
@pytest.mark.parametrize(("name", "missing"), [("ridge", 0.3), ("heat", 0)])
def test_the_folds_errors_are_those_of_refitting_without_each_fold(graph, name, missing):
    values = noisy_wave(graph, missing)
    has_value = ~np.isnan(values)
    smoother = sparse_smoother(graph, values, name)
    strengths = np.array([1e5, 5, 0.1])
    found = smoother.validate(values, strengths / has_value.sum())
    squares = []
    for fold in iterative._folds(smoother.coverage, smoother.laplacian):
        rest = has_value & ~np.isin(np.arange(graph.n), fold)
        hats = [hat_matrix(graph, "ridge", strength, has_value=rest) for strength in strengths]
        if name == "heat":
            interpolation = hat_matrix(graph, "ridge", 1e-7, has_value=rest)
            hats = [hat_matrix(graph, "heat", strength) @ interpolation for strength in strengths]
        squares.append((values - hats @ np.nan_to_num(values))[:, fold] ** 2)
    squares = np.hstack(squares)
    assert found.held_out == len(smoother.coverage.validated)
    assert found.cv == pytest.approx(np.sqrt(squares.mean(axis=1)), rel=1e-4)
    error_of_mean_square = squares.std(axis=1, ddof=1) / np.sqrt(found.held_out)
    assert found.cv_se == pytest.approx(error_of_mean_square / (2 * found.cv), rel=1e-3)


@pytest.mark.parametrize(("name", "missing"), [("ridge", 0), ("ridge", 0.5), ("heat", 0)])
def test_the_folds_choose_nearly_as_well_as_leave_one_out(name, missing):
    graph = graphs.grid(22)
    values = noisy_wave(graph, missing)
    estimated = sparse_smoother(graph, values, name)
    lams = penalties_to_try(graph, len(estimated.coverage.measured), normalized=False)
    exact = values_smoother(graph, estimated.coverage, name, False, Limits()).validate(values, lams)
    assert exact.cv[estimated.validate(values, lams).best] < 1.005 * exact.cv.min()


@pytest.mark.parametrize("name", ["ridge", "heat"])
@pytest.mark.parametrize("offset", [0, 1e6])
def test_the_folds_follow_leave_one_out_with_very_unequal_weights(name, offset):
    graph = weighted(graphs.grid(18), spread=5)
    values = noisy_wave(graph) + offset
    estimated = sparse_smoother(graph, values, name, normalized=True)
    lams = penalties_to_try(graph, graph.n, normalized=True, s_step=4)
    exact = values_smoother(graph, estimated.coverage, name, True, Limits()).validate(values, lams)
    found = estimated.validate(values, lams)
    assert exact.cv[found.best] < 1.01 * exact.cv.min()
    assert found.cv.min() == pytest.approx(exact.cv.min(), rel=0.05)


@each_graph
def test_no_fold_hides_a_vertex_with_its_heaviest_neighbour(graph):
    graph = weighted(graph, spread=1)
    smoother = sparse_smoother(graph, np.zeros(graph.n))
    folds = iterative._folds(smoother.coverage, smoother.laplacian)
    heaviest = smoother.laplacian.dense().argmin(axis=1)
    assert np.array_equal(np.sort(np.concatenate(folds)), smoother.coverage.validated)
    assert not any(np.isin(heaviest[fold], fold).any() for fold in folds)


def test_equal_values_have_no_error_in_any_fold():
    values = np.full(150, 0.1)
    found = sparse_smoother(GRAPHS["path"], values).validate(values, np.array([10, 1e-3]))
    assert [*found.cv, *found.train, found.best] == [0] * 5


@each_graph
@each_laplacian
def test_few_values_on_a_large_graph_keep_exact_leave_one_out(graph, normalized):
    values = noisy_wave(graph, missing=0.85)
    coverage = coverage_of(graph, ~np.isnan(values), "ridge", Limits())
    lams = np.array([1, 0.01, 0])
    found, expected = (
        values_smoother(graph, coverage, "ridge", normalized, limits)
        for limits in (FEW_EIGENVALUES, Limits())
    )
    assert found.validate(values, lams).cv == pytest.approx(expected.validate(values, lams).cv, rel=1e-5)
    assert found.apply(values, 0.01) == pytest.approx(expected.apply(values, 0.01), abs=1e-6, nan_ok=True)


@each_laplacian
def test_truncate_needs_only_the_eigenvectors_that_it_keeps(normalized):
    graph = with_added(weighted(graphs.grid(21), spread=1), "a-b c", weights=True)
    values = noisy_wave(graph)
    coverage = coverage_of(graph, np.ones(graph.n, bool), "truncate", Limits())
    few = values_smoother(graph, coverage, "truncate", normalized, FEW_EIGENVALUES, count=9)
    counts = few.lowest.truncation_points
    assert counts.tolist() == [3, 4, 5, 6, 7, 8, 9]
    vectors = np.linalg.eigh(graphs.laplacian_matrix(graph, normalized).toarray())[1]
    hats = np.array([vectors[:, :k] @ vectors[:, :k].T for k in counts])
    residuals = values - hats @ values
    left_out = residuals[:, :-1] / (1 - np.diagonal(hats, axis1=1, axis2=2)[:, :-1])  # c has no neighbour
    assert few.validate(values, counts).cv == pytest.approx(np.sqrt(np.mean(left_out**2, axis=1)))
    assert few.risk(values, 1, counts).risk.bias2 == pytest.approx(np.mean(residuals**2, axis=1))


@pytest.mark.parametrize(
    ("kept", "cause"), [(2, "Use 1 or 3, not 2"), (30_001, "past the limits. Lower lam")]
)
def test_truncate_refuses_a_bad_count_on_a_large_graph(kept, cause):
    with pytest.raises(InputError, match=cause):
        graphs.smooth(graphs.ring(40_000), np.zeros(40_000), kept, "truncate")
