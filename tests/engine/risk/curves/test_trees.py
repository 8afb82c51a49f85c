"""Trees and bagging against scikit-learn, a plain simulation and closed forms."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.tree import DecisionTreeRegressor

from engine import InputError, curve_risk
from engine.risk.curves import simulation, trees
from engine.risk.curves.student_samples import draw_student_sample, group_variance
from engine.risk.curves.trees import bootstrap_counts, fit_trees


def reference_tree(x, y, depth, points):
    """Return the predictions of scikit-learn's tree, which has no depth 0, and its number of leaves."""
    if depth == 0:
        return np.full(len(points), y.mean()), 1
    tree = DecisionTreeRegressor(max_depth=depth).fit(x[:, None], y)
    return tree.predict(points[:, None]), tree.get_n_leaves()


@pytest.mark.parametrize("bagged", [False, True])
@pytest.mark.parametrize("n", [1, 2, 7, 40])
def test_every_depth_matches_scikit_learn(n, bagged):
    rng = np.random.default_rng(n)
    x, y, points = np.sort(rng.uniform(-1, 1, (2, n))), rng.normal(size=(2, n)), rng.uniform(-1, 1, (2, 30))
    counts = bootstrap_counts(rng, 2, 3, n) if bagged else np.ones((2, 1, n), int)
    predicted, leaves = fit_trees(x, y, counts, points, max_depth=9)
    for index in range(2):
        for depth in (0, 1, 2, 4, 9):
            samples = [(np.repeat(x[index], row), np.repeat(y[index], row)) for row in counts[index]]
            fits, sizes = zip(
                *(reference_tree(*sample, depth, points[index]) for sample in samples), strict=True
            )
            assert_allclose(predicted[index, depth], np.mean(fits, axis=0), atol=1e-12)
            assert leaves[index, depth] == pytest.approx(np.mean(sizes))


def test_of_two_equal_splits_the_left_one_is_taken():
    x = np.array([[-1.0, 0, 1]])
    predicted, _ = fit_trees(x, np.array([[0.1, 0.7, 0.1]]), np.ones((1, 1, 3), int), x, max_depth=1)
    assert_allclose(predicted[0, 1], [0.1, 0.4, 0.4])


def test_a_point_on_a_threshold_goes_left():
    x = np.array([[0.1, 0.2, 0.3]])
    predicted, _ = fit_trees(x, np.array([[1.0, 2, 3]]), np.array([[[1, 0, 2]]]), x, max_depth=1)
    assert_allclose(predicted[0, 1], [1, 1, 3])


def test_a_leaf_of_equal_labels_is_not_split():
    risk = curve_risk(model="tree", truth="step", sigma=0, trials=2)
    assert risk.df.tolist() == [1] + [2] * 17
    assert not risk.test[1:].any()


def test_a_bootstrap_sample_has_n_points_and_misses_about_a_third():
    counts = bootstrap_counts(np.random.default_rng(0), 40, 50, 20)
    assert (counts.sum(axis=2) == 20).all()
    assert_allclose((counts == 0).mean(axis=(0, 1)), (1 - 1 / 20) ** 20, atol=0.04)


def test_a_tree_runs_from_the_mean_to_copying_its_labels():
    risk = curve_risk(model="tree", truth="step", n=8, sigma=0.5, trials=4000)
    assert_allclose(risk.bias2[[0, -1]], [1, 0], atol=0.002)
    assert_allclose(risk.variance[[0, -1]], [0.25 / 8, 0.25], rtol=0.06)
    assert risk.train[-1] == 0


@pytest.mark.parametrize("count", [1, 4, 50])
def test_deep_bagged_trees_have_the_variance_of_their_closed_form(count):
    """Without signal, a full tree predicts the label of the nearest point that its sample has."""
    n = 12
    is_drawn = bootstrap_counts(np.random.default_rng(1), 1, 20_000, n)[0] > 0
    distances = np.where(is_drawn[:, None], abs(np.arange(n) - np.arange(n)[:, None]), n)
    shares = (distances.argmin(axis=2)[..., None] == np.arange(n)).mean(axis=0)
    floor = np.sum(shares**2) / n
    risk = curve_risk(model="bagging", trees=count, truth="0", n=n, sigma=1, trials=1500)
    assert abs(risk.excess[-1] - (floor + (1 - floor) / count)) < 4 * risk.test_se[-1]


def test_a_random_design_agrees_with_a_plain_simulation():
    rng, points = np.random.default_rng(2), (np.arange(200) + 0.5) / 100 - 1
    misses = []
    for _ in range(400):
        x = rng.uniform(-1, 1, 20)
        y = np.sin(np.pi * x) + 0.3 * rng.standard_normal(20)
        misses.append(reference_tree(x, y, 1, points)[0] - np.sin(np.pi * points))
    risk = curve_risk(model="tree", design="random", n=20, sigma=0.3, trials=2000)
    assert risk.bias2[1] == pytest.approx(np.mean(np.mean(misses, axis=0) ** 2), rel=0.15)
    assert risk.variance[1] == pytest.approx(np.mean(np.var(misses, axis=0)), rel=0.15)


def test_averaging_cuts_the_variance_and_leaves_the_bias():
    one, many = (curve_risk(model="bagging", trees=count, trials=400) for count in (1, 20))
    assert_allclose(many.bias2, one.bias2, atol=0.004)
    assert (many.variance < 0.6 * one.variance).all()


@pytest.mark.parametrize("design", ["fixed", "random"])
def test_the_numbers_do_not_depend_on_batches(design, monkeypatch):
    values = {"model": "bagging", "trees": 3, "n": 15, "trials": 9, "design": design}
    whole = curve_risk(**values)
    monkeypatch.setattr(simulation, "BATCH_CELLS", 6000)
    monkeypatch.setattr(trees, "BATCH_CELLS", 100)
    assert_allclose(curve_risk(**values).test, whole.test)


def test_the_drawn_fits_are_those_behind_the_risk():
    risk = curve_risk(model="bagging", trees=5, trials=6)
    example = risk.example_fits(3, 6)
    at_inputs = np.array([np.interp(example.x[0], example.grid, fit) for fit in example.fits])
    assert np.mean((at_inputs - example.y) ** 2) == pytest.approx(risk.train[3])


def test_a_class_estimates_the_variance_of_bagging():
    risk = curve_risk(model="bagging", trees=3, n=12, trials=3000)
    samples = [
        draw_student_sample(risk.problem, risk.model, risk.sigma, (0, number)) for number in range(300)
    ]
    assert_allclose(group_variance(risk.problem, risk.model, samples), risk.variance, rtol=0.2)


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"model": "tree", "trials": 1}, "trials"),
        ({"model": "bagging", "trees": 0}, "trees"),
        ({"model": "bagging", "trees": 1000, "n": 2000, "trials": 10_000}, "trials"),
        ({"model": "spline", "n": 2}, "n"),
    ],
)
def test_a_refusal_names_its_parameter(values, field):
    with pytest.raises(InputError) as refusal:
        curve_risk(**values)
    assert field in refusal.value.fields
