"""Smoothing measured values, and its leave-one-out error, against solving each problem afresh."""

import networkx as nx
import numpy as np
import pytest
import scipy.linalg

import graphs
from engine.limits import Limits
from graphs.generators.edits import typed_graph
from graphs.smoothing.choice import coverage_of, values_smoother

LAMS = np.array([10, 0.1, 1e-4])


def random_problem(seed, missing=0.4):
    """A weighted graph, often in several pieces, and values with gaps."""
    rng = np.random.default_rng(seed)
    g = nx.gnp_random_graph(int(rng.integers(6, 25)), rng.choice([0.1, 0.3]), seed=seed)
    g.add_edge(0, 1)
    nx.set_edge_attributes(g, {edge: rng.uniform(0.1, 5) for edge in g.edges}, "weight")
    values = rng.normal(20, 3, len(g))
    values[2:][rng.random(len(g) - 2) < missing] = np.nan
    return g, values


def matrix_of(g, normalized):
    return (nx.normalized_laplacian_matrix if normalized else nx.laplacian_matrix)(g).toarray()


def solved(g, values, strength, normalized):
    """The minimiser of Σ (y − f)² + strength fᵀLf, with NaN in each component that has no value."""
    has_value = ~np.isnan(values)
    reached = [v for part in nx.connected_components(g) if has_value[list(part)].any() for v in part]
    system = np.diag(has_value) + strength * matrix_of(g, normalized)
    f = np.full(len(g), np.nan)
    f[reached] = np.linalg.solve(system[np.ix_(reached, reached)], np.nan_to_num(values)[reached])
    return f


def validation_of(graph, values, complexities, name="ridge", normalized=False):
    values = np.array(values, float)
    coverage = coverage_of(graph, ~np.isnan(values), name, Limits())
    return values_smoother(graph, coverage, name, normalized, Limits()).validate(values, complexities)


def as_graph(g):
    return graphs.spectrum(nx.to_scipy_sparse_array(g), count=1).graph


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("seed", range(12))
def test_predictions_and_leave_one_out_equal_brute_force(seed, normalized):
    g, values = random_problem(seed, missing=0.4 if seed % 4 else 0)
    measured = np.flatnonzero(~np.isnan(values))
    found = validation_of(as_graph(g), values, LAMS, normalized=normalized)
    laplacian = "normalized" if normalized else "combinatorial"
    for index, lam in enumerate(LAMS):
        strength = len(measured) * lam
        expected = solved(g, values, strength, normalized)
        assert graphs.smooth(g, values, lam, laplacian=laplacian) == pytest.approx(expected, nan_ok=True)
        assert found.train[index] == pytest.approx(np.sqrt(np.nanmean((values - expected) ** 2)))
        hidden = [np.where(np.arange(len(g)) == vertex, np.nan, values) for vertex in measured]
        left_out = [
            solved(g, rest, strength, normalized)[v] for v, rest in zip(measured, hidden, strict=True)
        ]
        errors = values[measured] - left_out
        assert found.cv[index] == pytest.approx(np.sqrt(np.nanmean(errors**2)))
    errors_of_mean = (values[measured] - np.nanmean(hidden, axis=1))[~np.isnan(errors)]
    assert found.baseline == pytest.approx(np.sqrt(np.mean(errors_of_mean**2)))


def test_truncates_leave_one_out_is_that_of_least_squares():
    g = nx.florentine_families_graph()
    y = np.random.default_rng(0).standard_normal(15)
    vectors = np.linalg.eigh(matrix_of(g, normalized=False))[1]
    found = validation_of(as_graph(g), y, np.array([1, 4, 15]), "truncate").cv
    for index, k in enumerate((1, 4)):
        fits = [np.linalg.lstsq(np.delete(vectors[:, :k], i, 0), np.delete(y, i))[0] for i in range(15)]
        errors = y - np.sum(vectors[:, :k] * fits, axis=1)
        assert found[index] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert np.isnan(found[2])


def test_heat_fills_a_left_out_value_with_one_that_it_leaves_unchanged():
    g = nx.cycle_graph(7)
    y = np.random.default_rng(0).standard_normal(7)
    hat = scipy.linalg.expm(-7 * 0.1 * matrix_of(g, normalized=False))
    filled = np.tile(y, (7, 1))
    for _ in range(100):
        np.fill_diagonal(filled, np.diag(filled @ hat))
    found = validation_of(as_graph(g), y, np.array([0.1]), "heat").cv
    assert found == pytest.approx(np.sqrt(np.mean((y - np.diag(filled)) ** 2)))


def test_no_penalty_gives_the_harmonic_extension():
    values = np.full(600, np.nan)
    values[[0, -1]] = 1, 600
    assert graphs.smooth(graphs.path(600), values, lam=0) == pytest.approx(np.arange(1, 601))
    # Each end is predicted by the middle, and the middle by the mean of the ends.
    found = validation_of(graphs.path(3), [0, 1, 4], np.array([0.0]))
    assert found.cv == pytest.approx(np.sqrt((1 + 1 + 9) / 3))


def test_vertices_that_hang_on_a_very_light_edge_are_still_predicted():
    graph = typed_graph("1-2 2-3:1e-40 3-4-5-3")
    assert graphs.smooth(graph, [1, 7, np.nan, np.nan, np.nan], lam=0) == pytest.approx([1, 7, 7, 7, 7])


@pytest.mark.parametrize("unit", [1e-200, 1e100])
def test_the_units_of_the_values_do_not_change_the_choice(unit):
    values = np.sin(np.arange(30) / 4) + np.random.default_rng(0).normal(0, 0.5, 30)
    lams = 2.0 ** np.arange(4, -17, -1)
    plain = validation_of(graphs.path(30), values, lams)
    scaled = validation_of(graphs.path(30), values * unit, lams)
    assert 0 < scaled.best == plain.best < 20
    assert scaled.cv / unit == pytest.approx(plain.cv)


def test_equal_values_have_no_error():
    found = validation_of(graphs.ring(5), [0.1, 0.1, np.nan, 0.1, 0.1], LAMS)
    assert [*found.cv, *found.train, found.baseline, found.best] == [0] * 8
