"""Each person's own training set, against direct fits and the known variance."""

import numpy as np
import pytest

from engine import curve_risk
from engine.monitor import UNMONITORED
from engine.risk.curves.student_samples import (
    draw_student_sample,
    group_fits,
    group_variance,
    group_variance_sd,
)


def samples_of(count, **params):
    risk = curve_risk(**params)
    return risk, [
        draw_student_sample(risk.problem, risk.model, risk.sigma, (0, number)) for number in range(count)
    ]


def direct_fit(model, sample, complexity, at):
    x, y = sample.x, sample.y
    if model == "poly":
        return np.polyval(np.polyfit(x, y, complexity), at)
    if model == "knn":
        return y[np.argsort(abs(at[:, None] - x), axis=1)[:, :complexity]].mean(axis=1)
    weights = np.linalg.solve(np.exp(-((x[:, None] - x) ** 2)) + len(x) * complexity * np.eye(len(x)), y)
    return np.exp(-((at[:, None] - x) ** 2)) @ weights


@pytest.mark.parametrize("model", ["knn", "poly", "kernel"])
def test_the_fits_and_their_spread_are_those_of_direct_fits(model):
    risk, samples = samples_of(4, model=model, n=17, design="random", trials=2, seed=3)
    chosen = np.array([1, 5, 5, 3])
    fits = group_fits(risk.problem, risk.model, samples, chosen)
    everywhere = np.linspace(-1, 1, 4001)
    fine = []
    for sample, index, curve in zip(samples, chosen, fits.curves, strict=True):
        complexity = risk.complexity[index]
        assert curve == pytest.approx(direct_fit(model, sample, complexity, fits.grid), abs=1e-8)
        residuals = direct_fit(model, sample, complexity, sample.x) - sample.y
        assert sample.train[index] == pytest.approx(np.mean(residuals**2))
        fine.append(direct_fit(model, sample, complexity, everywhere))
    assert fits.variance == pytest.approx(np.var(fine, axis=0, ddof=1).mean(), rel=0.02)
    assert fits.miss2 == pytest.approx(
        np.mean((np.mean(fine, axis=0) - np.sin(np.pi * everywhere)) ** 2), rel=0.02
    )


def test_even_three_people_expect_the_exact_variance():
    risk, samples = samples_of(1800, model="poly", n=12, max_degree=5, sigma=0.5)
    groups = [group_variance(risk.problem, risk.model, samples[at : at + 3]) for at in range(0, 1800, 3)]
    assert np.mean(groups, axis=0) == pytest.approx(0.25 * np.arange(1, 7) / 12, rel=0.12)
    line = group_fits(risk.problem, risk.model, samples, np.full(1800, 1))
    truth = np.sin(np.pi * samples[0].x)
    bias2 = np.mean((np.polyval(np.polyfit(samples[0].x, truth, 1), samples[0].x) - truth) ** 2)
    assert line.miss2 == pytest.approx(bias2, rel=0.01)


@pytest.mark.parametrize(("model", "index"), [("knn", 20), ("poly", 3), ("kernel", 8)])
def test_the_spread_of_a_groups_variance_is_that_of_many_groups(model, index):
    risk = curve_risk(model=model, n=25, sigma=0.5)
    x = np.linspace(-1, 1, 25)
    noise = 0.5 * np.random.default_rng(0).standard_normal((3 * 4000, 25))
    smoother = risk.model.smoother(x[None], x, UNMONITORED)
    fits = smoother.predicted(noise)[:, index].reshape(4000, 3, 25)
    simulated = fits.var(axis=1, ddof=1).mean(axis=1).std()
    assert group_variance_sd(risk.model, 0.5, index, 3) == pytest.approx(simulated, rel=0.05)


def test_every_key_and_seed_gives_another_set_and_the_same_one_again():
    def labels(seed, key):
        risk = curve_risk(n=5, seed=seed)
        return tuple(draw_student_sample(risk.problem, risk.model, 1, key).y)

    cases = [(seed, (draw, number)) for seed in range(3) for draw in range(3) for number in range(10)]
    assert len({labels(*case) for case in cases}) == len(cases)
    assert labels(1, (2, 3)) == labels(1, (2, 3))
