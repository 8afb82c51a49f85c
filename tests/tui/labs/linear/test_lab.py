import pickle
import random

import numpy as np
import pytest
from numpy.testing import assert_allclose

from engine.errors import InputError
from engine.limits import Limits
from engine.linalg.svd import thin_svd
from engine.linear.methods import METHODS, LinearSmoother, acts_along_svd
from tests.tui.labs.linear.support import draw_view, run
from tests.tui.labs.support import layer
from tui.core.context import Context
from tui.core.messages import with_flags
from tui.core.policy import Policy
from tui.labs.linear import LAB


class Watching(Context):
    def __init__(self):
        super().__init__()
        self.estimates = []

    def progress(self, fraction, stage=""):
        assert 0 <= fraction <= 1

    def estimate(self, estimate, slow=False):
        self.estimates.append(estimate())


def test_the_first_columns_lose_their_bias_and_gain_variance():
    result = run()
    risk = result.table("risk")
    assert risk["complexity"] == list(range(1, 21))
    assert_allclose(risk["variance"], np.arange(1, 21) / 50)
    assert (risk["bias2"][:4] > 0.05).all()
    assert not risk["bias2"][4:].any()
    assert_allclose(risk["theory"], risk["test"])
    assert (result.summary["best_complexity"], result.summary["samples_needed"]) == (5, 201)


def test_ridge_meets_the_reference_values():
    risk = run(method="ridge", n=50, d=10, sparsity=10, lam=0.1).table("risk")
    assert_allclose([risk["bias2"][0], risk["variance"][0]], [0.00817141, 0.16002648], atol=5e-9)
    assert (risk["approximation"][0], risk["test_se"][0]) == (0, 0)


@pytest.mark.parametrize("method", ["ols", "ridge", "pcr", "sketch", "descent"])
def test_the_simulation_beside_an_exact_risk_agrees_with_it(method):
    risk = run(method=method, sigma=0.7, decay=1, trials=1000).table("risk")
    assert (abs(risk["simulated"] - risk["test"]) < 4 * risk["simulated_se"]).all()
    assert risk["simulated_se"].max() < 0.005


def test_a_square_design_interpolates():
    result = run(n=20, sigma=2)
    risk = result.table("risk")
    assert (risk["train"][-1], risk["test"][-1]) == (0, 8)
    for name in ("vs-d", "vs-n"):
        picture = draw_view(result, name)
        assert (picture.readout["train"], picture.readout["test"]) == (0, 8)
        assert "interpolates" in picture.sentence


def test_random_design_has_a_peak_that_does_not_set_the_axis():
    result = run(design="random", n=20, d=60)
    assert np.flatnonzero(np.isnan(result.table("risk")["theory"])).tolist() == [18, 19, 20]
    assert any("Between 19 columns and 21 columns" in note and "infinite" in note for note in result.notes)
    for name in ("risk", "vs-d", "vs-n"):
        picture = draw_view(result, name, 20 if name == "vs-d" else 60)
        assert picture.panels[0].y.high < 10
        assert name == "risk" or "infinite" in picture.sentence


@pytest.mark.parametrize(("design", "needed"), [("fixed", 101), ("random", 109)])
def test_the_rows_needed_are_marked_where_the_excess_falls_below_delta(design, needed):
    result = run(d=7, delta=0.07, design=design)
    picture = draw_view(result, "vs-n", needed)
    assert result.summary["samples_needed"] == layer(picture, "excess < δ").value == needed
    assert picture.readout["excess"] == pytest.approx(7 / 101)


def test_directions_and_the_expected_norm():
    result, X = (
        run(method="ridge", lam=0.5, decay=2, sigma=2),
        np.random.default_rng(0).standard_normal((50, 20)),
    )
    X /= np.arange(1, 21)
    table, singular = result.table("directions"), np.linalg.svdvals(X)
    assert_allclose(table["singular_value"], singular)
    assert_allclose(table["noise"], 2 / singular)
    assert_allclose(table["shrinkage"], singular**2 / (singular**2 + 25))
    assert result.summary["expected_norm2"] == pytest.approx(1 + 4 * np.trace(np.linalg.inv(X.T @ X)))
    assert result.summary["effective_dimension"] == pytest.approx(np.sum(X**2) / singular[0] ** 2)
    simulated, error = map(float, draw_view(result, "noise").sentence.split("simulated: ")[1][:-1].split("±"))
    assert abs(simulated - result.summary["expected_norm2"]) < 3 * error
    bowl, curvatures = draw_view(result, "bowl").readout, np.linalg.eigvalsh(X.T @ X / 50) + 0.5
    assert_allclose([bowl["Hessian min"], bowl["max"]], curvatures[[0, -1]])
    assert float(bowl["‖gradient‖"]) < 1e-12


def test_ridge_tends_to_least_squares():
    result = run(method="ridge", s_min=-30)
    assert draw_view(result, "paths", 2**-30).readout["‖θ̂ − X⁺y‖"] < 1e-7
    assert (np.diff(layer(draw_view(result, "paths"), "length ‖θ̂‖").y) > 0).all()


def test_without_a_penalty_a_wide_problem_has_many_minimisers():
    assert "many θ" in draw_view(run(method="ridge", n=10, lam=0), "bowl").sentence
    assert draw_view(run(method="ridge", n=10, lam=0.25), "bowl").readout["Hessian min"] == 0.25


@pytest.mark.parametrize("design", ["fixed", "random"])
def test_the_ranking_holds_each_method_at_its_best(design):
    values = {"design": design, "n": 20, "d": 8, "sparsity": 2, "trials": 10}
    picture = draw_view(run(**values), "ranking")
    names = picture.panels[0].y.names
    excess = layer(picture, "bias²").length + layer(picture, "variance").length
    assert (np.diff(excess) > -1e-9).all()
    assert excess[names.index("least squares")] == pytest.approx(run(**values).table("risk")["test"][-1] - 1)
    excess = np.append(excess, [np.nan, *layer(picture, "oracle").length])
    for method in METHODS:
        position = [name.partition(" ")[0] for name in names].index(method)
        assert excess[position] == pytest.approx(run(method=method, **values).summary["best_test"] - 1)


def test_the_ranking_leaves_out_a_method_past_its_limit():
    assert "Too large to run: subset." in draw_view(run(d=31, trials=2), "ranking").sentence


@pytest.mark.parametrize("method", ["forward", "subset", "lasso"])
def test_estimates_are_refined_to_the_numbers_of_an_unwatched_run(method):
    values, context = {"method": method, "design": "random", "d": 6}, Watching()
    result = run(context, trials=9, **values)
    assert "2 of 9" in context.estimates[0].notes[0]
    for found, trials in ((context.estimates[0], 2), (result, 9)):
        assert np.array_equal(found.table("risk")["test"], run(trials=trials, **values).table("risk")["test"])


@pytest.mark.parametrize(("design", "decay"), [("fixed", 0), ("random", 0), ("random", 1)])
def test_a_change_of_noise_or_penalty_reuses_the_factorisation(design, decay, monkeypatch):
    changed = {"method": "ridge", "design": design, "decay": decay, "sigma": 2, "s_min": -5}
    context, fresh = Context(), run(**changed)
    run(context, method="ridge", design=design, decay=decay)
    for name in ("eigh", "eigvalsh", "svd", "svdvals"):
        monkeypatch.setattr(np.linalg, name, None)
    assert np.array_equal(run(context, **changed).table("risk")["test"], fresh.table("risk")["test"])


def test_notes_name_what_is_bent_or_bounded():
    assert "sparsity (9) is above d (3)" in run(d=3, sparsity=9).notes[0]
    assert not run(d=3).notes
    assert "bound from above" in run(method="forward", d=25, trials=2).notes[0]
    assert "raise --s-max" in with_flags(run(method="ridge", s_max=-8).notes[0])


@pytest.mark.parametrize(
    ("values", "field"),
    [
        ({"method": "subset", "d": 31}, "method"),
        ({"method": "subset", "d": 28, "n": 14}, "n"),
        ({"n": 100_000, "d": 2000}, "n"),
        ({"method": "lasso", "d": 500, "n": 500, "trials": 10_000}, "trials"),
        ({"method": "ridge", "s_step": 0.02, "trials": 100_000}, "trials"),
        ({"method": "ridge", "s_min": 5}, "s_max"),
    ],
)
def test_refusals_name_a_field(values, field):
    with pytest.raises(InputError) as caught:
        run(**values)
    assert field in caught.value.fields


def test_a_view_past_the_limits_says_so():
    picture = draw_view(run(), "vs-d", context=Context(Policy(limits=Limits(cells=10_000))))
    assert not picture.panels
    assert "Lower" in picture.sentence


CHOICES = {
    "design": ["fixed", "random"],
    "n": [1, 2, 5, 6, 7, 30],
    "d": [1, 2, 6, 9],
    "sigma": [0, 1e-200, 0.123, 1, 1000],
    "signal": [0, 1e-200, 1, 1000],
    "decay": [0, 0, 1, 6],
    "correlation": [0, 0, 0.5, -0.999, 0.999],
    "sparsity": [1, 3, 2000],
    "lam": [None, None, 0, 1e-300, 1e18],
    "s_min": [-60, -3],
    "s_max": [0, 60],
    "s_step": [9.7, 120],
    "delta": [1e-6, 0.1, 1e6],
    "trials": [2, 4],
    "seed": [0, 2**32 - 1],
}


def assert_matches_an_independent_figure(result, values):
    """The parts of the risk add up by construction, so they are also compared with fits made one by one."""
    params, risk, problem = result.params, result.data, result.data.problem
    method, design = METHODS[params.method], problem.design
    if isinstance(method, LinearSmoother) and not design.random:
        X = design.example()
        hats = X @ method.path(X, np.eye(params.n), risk.complexity, params.seed).coefficients
        variance = params.sigma**2 * np.sum(hats**2, axis=(1, 2)) / params.n
        assert_allclose(risk.variance, variance, rtol=1e-5, err_msg=str(values))
        return
    if acts_along_svd(method) and design.is_isotropic:
        # Directions are integrated out, which leaves the variance of noise and of a uniformly turned θ*.
        excess = []
        for trial in range(params.trials):
            svd = thin_svd(design.condensed(trial))
            gains = method.gains(svd, risk.complexity)
            lost = np.sum((1 - gains) ** 2, axis=1) + params.d - len(svd.singular)
            noise = design.condensed_share * np.sum((gains / svd.singular) ** 2, axis=1)
            excess.append(params.signal**2 * lost / params.d + params.sigma**2 * noise)
    else:
        excess = [excess_of_one_trial(params, method, risk, trial) for trial in range(params.trials)]
    rounding = 1e-12 * params.signal**2
    assert_allclose(risk.excess, np.mean(excess, axis=0), rtol=1e-5, atol=rounding, err_msg=str(values))


def excess_of_one_trial(params, method, risk, trial):
    design, theta = risk.problem.design, risk.problem.theta
    X = design.condensed(trial)
    covariance = design.root.T @ design.root if design.random else X.T @ X / len(X)
    scale = params.sigma * design.condensed_share**0.5
    if isinstance(method, LinearSmoother):  # the noise in each row is integrated exactly
        labels = np.column_stack([X @ theta, scale * np.eye(len(X))])
    else:
        labels = (X @ theta + scale * design.noise(trial, len(X)))[:, None]
    misses = method.path(X, labels, risk.complexity, params.seed).coefficients.copy()
    misses[:, :, 0] -= theta
    return np.einsum("mit,ij,mjt->m", misses, covariance, misses)


@pytest.mark.parametrize("method", METHODS)
def test_extreme_settings_keep_the_identities_and_draw_every_view(method):
    rng = random.Random(method)
    for _ in range(12):
        values, context = {name: rng.choice(options) for name, options in CHOICES.items()}, Watching()
        result = run(context, method=method, **values)
        risk = result.table("risk")
        assert_allclose(risk["test"], risk["noise"] + risk["bias2"] + risk["variance"], err_msg=str(values))
        assert_allclose(risk["test"], risk["noise"] + risk["approximation"] + risk["estimation"])
        for name in ("train", "bias2", "variance", "approximation", "estimation", "test_se", "df"):
            assert np.isfinite(risk[name]).all(), (name, values)
            assert risk[name].min() >= 0, (name, values)
        assert_matches_an_independent_figure(result, values)
        assert len(result.table("coefficients")["estimate"]) == values["d"]
        for view in LAB.views_for(result.params):
            for at in (0, len(view.cursor_axis(result).values) - 1):
                picture = pickle.loads(pickle.dumps(view.draw(result, at, context)))
                assert len(picture.sentence) <= 150, (picture.sentence, values)
                assert picture.explanation
                assert all(len(chart.title) <= 45 for chart in picture.panels)


def test_error_bars_cover_the_formula_where_they_are_shown():
    gaps = []
    for seed in range(30):
        picture = draw_view(run(design="random", n=20, d=10, seed=seed, trials=50), "vs-d")
        if "unsteady" in picture.sentence:
            continue
        mean, error = map(float, picture.readout["simulated"].split(",")[0].split("±"))
        gaps.append((mean - 10 / 9) / error)
        assert ("by chance" in picture.sentence) == (abs(gaps[-1]) > 3)
    assert len(gaps) > 20
    assert abs(np.mean(gaps)) < 0.7
    assert 0.7 < np.std(gaps) < 1.4


def test_no_error_bar_is_trusted_near_the_peak():
    result = run(design="random", d=47)
    sentence = draw_view(result, "vs-d").sentence
    assert "= 23.5" in sentence
    assert "unsteady" in sentence
    assert "±" not in sentence
    assert any("Between 45 columns and 47 columns" in note and "fall short" in note for note in result.notes)
    for values in ({"d": 47}, {"design": "random", "d": 40}, {"design": "random", "d": 47, "sigma": 0}):
        assert not any("fall short" in note for note in run(**values).notes)


@pytest.mark.parametrize(
    "change",
    [
        {"sigma": 2},
        {"signal": 3},
        {"sparsity": 1},
        {"decay": 1},
        {"correlation": 0.5},
        {"seed": 1},
        {"trials": 4},
        {"s_step": 5},
    ],
)
@pytest.mark.parametrize("design", ["fixed", "random"])
def test_nothing_stale_is_reused(design, change):
    def sentences(context, **values):
        result = run(
            context, **{"method": "lasso", "design": design, "d": 3, "trials": 3, "s_step": 4, **values}
        )
        pictures = [draw_view(result, view.name, context=context) for view in LAB.views_for(result.params)]
        return [(picture.sentence, picture.explanation.formula) for picture in pictures]

    context = Context()
    assert sentences(context) != sentences(context, **change) == sentences(Context(), **change)


def test_the_ranking_fills_as_the_methods_run():
    context = Watching()
    draw_view(run(d=3, trials=2), "ranking", context=context)
    assert [picture.sentence for picture in context.estimates] == [
        f"{fits} of 10 fits are ranked so far." for fits in (6, 7, 8, 10)
    ]
