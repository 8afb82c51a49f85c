"""Intervals, rows outside the data, and the fit to every row."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import engine
from engine.limits import Limits

NOISES = {"gaussian": lambda rng, n: rng.normal(size=n), "skewed": lambda rng, n: rng.lognormal(size=n)}


def draw_sample(rng, rows, noise="gaussian"):
    X = rng.normal(size=(rows, 2))
    return X, X[:, 0] + np.sin(2 * X[:, 1]) + 0.3 * NOISES[noise](rng, rows)


@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("params", [{"s_step": 3}, {"method": "forward"}], ids=str)
def test_intervals_miss_one_fresh_row_in_twenty_on_each_side(noise, params):
    below, above = [], []
    for seed in range(25):
        rng = np.random.default_rng(seed)
        selection = engine.select_model(*draw_sample(rng, 100, noise), **params)
        X, y = draw_sample(rng, 300, noise)
        low, high = selection.interval(X)
        below.append(np.mean(y < low))
        above.append(np.mean(y > high))
    assert np.mean(below) == pytest.approx(0.05, abs=0.017)
    assert np.mean(above) == pytest.approx(0.05, abs=0.017)


def test_an_interval_is_two_order_statistics_of_the_leave_one_out_residuals():
    X, y = draw_sample(np.random.default_rng(0), 39)
    design = np.column_stack([np.ones(39), X])
    residuals = sorted(
        y[i] - design[i] @ np.linalg.lstsq(np.delete(design, i, 0), np.delete(y, i))[0] for i in range(39)
    )
    selection = engine.select_model(X, y, method="ols")
    low, high = selection.interval(X[:3], level=0.9)
    assert_allclose(low, selection.predict(X[:3]) + residuals[1])
    assert_allclose(high, selection.predict(X[:3]) + residuals[-2])


def test_a_level_beyond_the_residuals_still_widens_the_interval():
    X, y = draw_sample(np.random.default_rng(0), 12)
    selection = engine.select_model(X, y, method="ols")
    widths = [np.ptp(selection.interval(X[:1], level)) for level in (0.5, 0.9, 0.99, 0.9999)]
    assert (np.diff(widths) > 0).all()
    with pytest.raises(engine.InputError, match="level must be from"):
        selection.interval(X, level=90)


def test_a_row_is_outside_by_its_range_its_combination_or_a_gap():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 300))
    X = np.column_stack([a, a + 0.1 * b, 1000 + 2 * a - b])
    selection = engine.select_model(X, a + rng.normal(size=300), method="ridge", missing="mean")
    new = [[1, 1, 1002], [9, 9, 1018], [1, 0, 1012], [1, 1, 998], [0, np.nan, 1000]]
    assert selection.outside(new).tolist() == [False, True, True, True, True]
    assert not selection.outside(X).any()


def test_few_fresh_rows_are_outside():
    rng = np.random.default_rng(0)
    selection = engine.select_model(rng.normal(size=(200, 8)), rng.normal(size=200), method="ols")
    assert selection.outside(rng.normal(size=(2000, 8))).mean() < 0.04


def test_each_target_is_refitted_with_its_own_model():
    X, y = draw_sample(np.random.default_rng(0), 80)
    Y = np.column_stack([X @ [1, 2] + y / 100, y])
    alone = [engine.select_model(X, column).interval(X[:4])[0] for column in Y.T]
    assert_allclose(engine.select_model(X, Y).interval(X[:4])[0], np.transpose(alone))


def test_too_many_rows_for_an_exact_refit_go_through_landmarks(monkeypatch):
    monkeypatch.setattr("engine.selection.candidates.MAX_EXACT_ROWS", 100)
    monkeypatch.setattr("engine.selection.candidates.REFIT_LANDMARKS", 60)
    X, y = draw_sample(np.random.default_rng(0), 160)
    params = {"kernel": "gaussian", "lam": 1e-3}
    selection = engine.select_model(X, y, **params)
    assert selection.landmarks is None
    whole = engine.select_model(X, y, **params, test_fraction=0, landmarks=60)
    assert_allclose(selection.predict(X), whole.predict(X), atol=1e-6)


def test_a_refit_past_the_limits_is_refused_with_a_way_out():
    X, y = draw_sample(np.random.default_rng(0), 60)
    selection = engine.select_model(X, y, kernel="gaussian", limits=Limits(kernel_rows=40))
    with pytest.raises(engine.InputError, match=r"to every row.*Try landmarks=40"):
        selection.predict(X)


@pytest.mark.parametrize(("gaps", "rows_used"), [(10, 90), (11, 100)])
def test_rows_with_a_gap_are_dropped_only_if_they_are_at_most_a_tenth(gaps, rows_used):
    X, y = draw_sample(np.random.default_rng(0), 100)
    X[:gaps, 0] = np.nan
    selection = engine.select_model(X, y, method="ols")
    assert_array_equal(selection.rows, np.arange(100 - rows_used, 100))
    assert f"{gaps} of 100 rows" in selection.notes[0]
