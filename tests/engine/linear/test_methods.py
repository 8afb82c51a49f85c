from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.errors import InputError
from engine.linear import subset
from engine.linear.methods import METHODS, LinearSmoother, sketch_matrix
from engine.monitor import UNMONITORED

LAMS = np.append(2.0 ** np.array([3, 0, -1, -2, -4, -7, -12, -20, -40]), 0)
KINDS = ["tall", "wide", "square", "dependent", "repeated", "correlated", "factorial", "single", "zero"]
SMOOTHERS = [name for name, method in METHODS.items() if isinstance(method, LinearSmoother)]


def problem(kind, seed):
    rng = np.random.default_rng(seed)
    X = rng.standard_normal({"wide": (5, 8), "square": (8, 8), "single": (1, 8)}.get(kind, (20, 8)))
    if kind == "dependent":
        X[:, 0], X[:, 3], X[:, 5], X[:, 6] = 0, X[:, 1] + 2 * X[:, 2], X[:, 4], 1
    if kind == "repeated":
        X = X[np.arange(20) % 4]
    if kind == "correlated":
        X = 0.1 * X + rng.standard_normal((20, 2)) @ rng.standard_normal((2, 8))
    if kind == "factorial":  # full of exact ties
        return rng.integers(-1, 2, (6, 8)).astype(float), rng.integers(-2, 3, 6).astype(float)
    if kind == "zero":
        X *= 0
    return X, X @ rng.standard_normal(8) + rng.standard_normal(len(X))


def fits(name, X, y, lams=LAMS):
    return METHODS[name].path(X, y[:, None], lams, 3).coefficients[:, :, 0]


def pinv(X):
    return np.linalg.pinv(X, rcond=1e-11)


def rss(X, y, columns):
    chosen = X[:, list(columns)]
    return np.sum((y - chosen @ pinv(chosen) @ y) ** 2)


@pytest.mark.parametrize("kind", KINDS)
def test_smoothers_match_their_definitions(kind):
    X, y = problem(kind, 0)
    components, sketch = np.linalg.svd(X)[2].T, sketch_matrix(8, 3)
    for name, directions in {"ols": np.eye(8), "pcr": components, "sketch": sketch}.items():
        expected = [directions[:, :k] @ pinv(X @ directions[:, :k]) @ y for k in range(1, 9)]
        assert_allclose(fits(name, X, y), expected, atol=1e-9)
    expected = [np.linalg.solve(X.T @ X + len(X) * lam * np.eye(8), X.T @ y) for lam in LAMS[:7]]
    assert_allclose(fits("ridge", X, y)[:7], expected, atol=1e-9)
    assert_allclose(fits("ridge", X, y)[-1], pinv(X) @ y, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", SMOOTHERS)
def test_gains_and_noise_variance_describe_the_same_fit_as_the_coefficients(name, kind):
    X, _ = problem(kind, 1)
    factors = METHODS[name].factorise(X, 0)
    path = METHODS[name].solve(factors, np.eye(len(X)), LAMS)
    hats = X @ path.coefficients
    assert_allclose(path.basis.T @ path.basis, np.eye(path.basis.shape[1]), atol=1e-11)
    assert_allclose(hats, (path.basis * path.gains[:, None]) @ path.basis.T, atol=1e-9)
    assert_allclose(path.df[:, 0], np.trace(hats, axis1=1, axis2=2), atol=1e-9)
    expected = np.sum(path.coefficients**2, axis=(1, 2))
    assert_allclose(factors.noise_variance(path.gains), expected, rtol=1e-8, atol=1e-12)


@pytest.mark.parametrize("kind", KINDS)
def test_best_subset_equals_brute_force(kind, monkeypatch):
    monkeypatch.setattr(subset, "BATCH", 4)
    monkeypatch.setattr(subset, "MAX_JOINED", 4)
    for seed in range(4):
        X, y = problem(kind, seed)
        path = fits("subset", X, y)
        expected = [min(rss(X, y, columns) for columns in combinations(range(8), k)) for k in range(1, 9)]
        assert_allclose(np.sum((path @ X.T - y) ** 2, axis=1), expected, atol=1e-9)
        assert (np.count_nonzero(path, axis=1) <= np.arange(1, 9)).all()


@pytest.mark.parametrize("rows", [1, 2, 4, 6, 9])
@pytest.mark.parametrize("sigma", [0, 1])
def test_best_subset_equals_brute_force_with_fewer_rows_than_columns(rows, sigma):
    rng = np.random.default_rng(rows)
    X = rng.standard_normal((rows, 10))
    X[:, 7] = X[:, 2] + 0.05 * rng.standard_normal(rows)
    y = 20 * (X[:, 7] - X[:, 2]) + sigma * rng.standard_normal(rows)  # a pair that greedy searches miss
    expected = [min(rss(X, y, columns) for columns in combinations(range(10), k)) for k in range(1, 11)]
    errors = np.sum((fits("subset", X, y) @ X.T - y) ** 2, axis=1)
    assert_allclose(errors, expected, rtol=1e-6, atol=1e-13)


def test_best_subset_finds_a_pair_that_only_helps_together_among_twenty_columns():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((60, 20))
    X[:, 17] = X[:, 4] + 0.05 * rng.standard_normal(60)
    y = X[:, 17] - X[:, 4] + 0.001 * rng.standard_normal(60)
    assert np.flatnonzero(fits("subset", X, y)[1]).tolist() == [4, 17]
    assert np.flatnonzero(fits("forward", X, y)[1]).tolist() != [4, 17]


@pytest.mark.parametrize(("shape", "cause"), [((50, 31), "the limit is 30"), ((14, 28), "rank 14")])
def test_best_subset_refuses_what_it_cannot_finish(shape, cause):
    X = np.random.default_rng(0).standard_normal(shape)
    with pytest.raises(InputError, match=cause):
        fits("subset", X, X[:, 0])


@pytest.mark.parametrize("kind", KINDS)
def test_each_greedy_step_is_the_best_one(kind):
    X, y = problem(kind, 2)
    rank = np.linalg.matrix_rank(X)
    added, dropped = fits("forward", X, y), fits("backward", X, y)
    for k in range(1, rank):
        smaller, larger = np.flatnonzero(added[k - 1]), np.flatnonzero(dropped[k])
        best = min(rss(X, y, [*smaller, j]) for j in range(8))
        assert np.sum((y - X @ added[k]) ** 2) == pytest.approx(best, abs=1e-9)
        best = min(rss(X, y, columns) for columns in combinations(larger, min(k, len(larger))))
        assert np.sum((y - X @ dropped[k - 1]) ** 2) == pytest.approx(best, abs=1e-9)
    assert np.sum((y - X @ added[0]) ** 2) == pytest.approx(min(rss(X, y, [j]) for j in range(8)), abs=1e-9)
    for path in (added, dropped):
        assert_allclose(X @ path[-1], X @ pinv(X) @ y, atol=1e-9)


def assert_lasso_optimal(X, y, lams):
    for lam, theta in zip(lams, fits("lasso", X, y, lams), strict=True):
        pull = X.T @ (y - X @ theta) / len(X)
        assert abs(pull).max() <= lam + 1e-10
        assert_allclose(pull[theta != 0], lam * np.sign(theta[theta != 0]), atol=1e-10)


@pytest.mark.parametrize("kind", KINDS)
def test_lasso_meets_its_optimality_conditions(kind):
    for seed in range(12):
        assert_lasso_optimal(*problem(kind, seed), LAMS)
        assert_lasso_optimal(*problem(kind, seed), LAMS[[7, 2]])


@pytest.mark.parametrize("decay", [0, 4])
@pytest.mark.parametrize("shape", [(50, 35), (50, 50), (40, 150)])
def test_lasso_is_optimal_along_a_long_path(shape, decay):
    rng = np.random.default_rng(1)
    X = rng.standard_normal(shape) * np.arange(1, shape[1] + 1) ** (-decay / 2)
    assert_lasso_optimal(X, X[:, :5].sum(axis=1) + rng.standard_normal(len(X)), 2.0 ** np.arange(2, -61, -1))


def test_lasso_without_a_penalty_interpolates_with_the_least_absolute_sum():
    X, y = problem("wide", 5)
    least = min(abs(np.linalg.solve(X[:, list(c)], y)).sum() for c in combinations(range(8), 5))
    assert abs(fits("lasso", X, y, np.zeros(1))).sum() == pytest.approx(least)


@pytest.mark.parametrize("name", METHODS)
def test_targets_are_fitted_apart_and_inputs_are_left_alone(name):
    X, y = problem("dependent", 0)
    Y = np.column_stack([y, np.zeros(20), y[::-1]])
    X.flags.writeable = Y.flags.writeable = False
    path = METHODS[name].path(X, Y, LAMS, 3)
    assert len(path.complexity) == {"ridge": len(LAMS), "lasso": len(LAMS), "descent": 32}.get(name, 8)
    assert path.df.shape == (len(path.complexity), 3)
    for target in range(3):
        assert_allclose(path.coefficients[:, :, target] @ X.T, fits(name, X, Y[:, target]) @ X.T, atol=1e-9)


@pytest.mark.parametrize("kind", KINDS)
def test_descent_equals_a_loop_of_gradient_steps(kind):
    X, y = problem(kind, 0)
    n, largest = len(X), np.linalg.norm(X, 2)
    step_size = n / largest**2 if largest else 0
    iterates = [np.zeros(8)]
    for _ in range(1024):
        iterates.append(iterates[-1] - step_size * X.T @ (X @ iterates[-1] - y) / n)
    path = METHODS["descent"].path(X, y[:, None], LAMS)
    steps = path.complexity[path.complexity <= 1024].astype(int)
    assert_allclose(path.coefficients[: len(steps), :, 0], np.array(iterates)[steps], atol=1e-9)


# Descent would need 10¹⁴ steps here.
@pytest.mark.parametrize("name", [name for name in METHODS if name != "descent"])
def test_columns_of_very_different_scales_are_both_recovered(name):
    X = np.random.default_rng(0).standard_normal((30, 2)) * [1e7, 1]
    assert_allclose(fits(name, X, X @ [2e-7, 3])[-1], [2e-7, 3], rtol=1e-6)


@pytest.mark.parametrize("name", ["forward", "backward", "subset"])
def test_a_stack_of_mixed_ranks_gives_each_set_its_own_path(name):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 9, 7)), rng.normal(size=(12, 9))
    X[::2] += 2 * rng.normal(size=(6, 9, 1))  # correlated columns mislead the greedy searches
    X[1, :, 2] = 0
    X[2, :, 5] = X[2, :, 0] - X[2, :, 1]
    X[3] = 0
    y[4] = 0
    paths = METHODS[name].search(X, y, np.zeros(0), UNMONITORED)
    for inputs, labels, path in zip(X, y, paths, strict=True):
        alone = METHODS[name].search(inputs[None], labels[None], np.zeros(0), UNMONITORED)[0]
        assert_allclose(path @ inputs.T, alone @ inputs.T, atol=1e-10)
        assert_allclose(inputs @ path[-1], inputs @ np.linalg.pinv(inputs) @ labels, atol=1e-10)
