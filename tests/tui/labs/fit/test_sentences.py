"""What each view of fit says, against the result's own tables, over seeded random settings."""

import re

import numpy as np
import pytest

from engine.linear.methods import METHODS
from tests.tui.labs.fit.support import column, draw, fit, has_note, rows
from tests.tui.labs.graph.support import screen
from tui.charts.text import plain_text
from tui.core.lab import MAX_SENTENCE
from tui.export.text import readout_rows
from tui.formatting import number
from tui.labs.fit import LAB

SETTINGS = {
    "method": ["kernel"] * 8 + list(METHODS),
    "kernel": [["gaussian"], ["linear", "gaussian"], ["linear", "poly", "laplace"]],
    "gamma": [[], [0.001, 0.01], [0.01, 0.3, 30]],
    "test_fraction": [0, 0.5],
    "s_min": [-30, -3],
    "s_max": [-2, 10],
    "repeats": [1, 1, 4],
    "against": [[], [], ["ols", "knn"]],
}


def random_result(seed, folder):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rng.choice([8, 40]), rng.choice([1, 3, 9])))
    signal = [X[:, 0], np.sin(3 * X[:, 0]), np.ones(len(X))][seed % 3]
    y = signal + (1 if seed % 3 == 2 else rng.choice([0, 0.3])) * rng.normal(size=len(X))
    header = ",".join([*(f"x{j}" for j in range(X.shape[1])), "y"])
    np.savetxt(folder / "a.csv", np.column_stack([X, y]), delimiter=",", header=header, comments="")
    values = {name: options[rng.integers(len(options))] for name, options in SETTINGS.items()}
    if values["test_fraction"] == 0:
        values |= {"repeats": 1, "against": []}
    return fit(folder / "a.csv", target="y", **values)


def reported(row):
    return number(row["cv_rmse"] if np.isnan(row["test_rmse"]) else row["test_rmse"])


def squared_misses(result, row):
    gamma = {"gamma": row["gamma"]} if row["gamma"] > 0 else {}
    own = rows(result, "predictions", model=row["model"], set="test", **gamma)
    return np.array([(each["actual"] - each["predicted"]) ** 2 for each in own])


def check_verdict(result, sentence, preferred, other):
    """Check what the test rows are said to make of two models, on one split."""
    if result.params.repeats > 1 or not result.summary["test_rows"]:
        return
    gaps = squared_misses(result, other) - squared_misses(result, preferred)
    if abs(other["test_rmse"] - preferred["test_rmse"]) < 1e-7:
        return
    if abs(gaps.mean()) > max(2 * gaps.std(ddof=1) / len(gaps) ** 0.5, 1e-16):
        assert "they tie" not in sentence
    if "they tie" not in sentence:
        assert ("disagree" in sentence) == (gaps.mean() < 0)


def check_choice(result, picture):
    sentence, (chosen,) = picture.sentence, rows(result, "chosen")
    stated = re.search(r"RMSE is ([^ ,]*\d)", sentence)[1]
    assert float(stated) == pytest.approx(float(reported(chosen)), rel=0.006)
    if "is chosen" in sentence:
        assert sentence.startswith(chosen["model"])
        others = [row for row in rows(result, "best") if str(row) != str(chosen)]
        rival = min(others, key=lambda row: row["cv_rmse"])
        if abs(rival["cv_rmse"] - chosen["cv_rmse"]) > 1e-9:
            assert ("has a lower" in sentence) == (rival["cv_rmse"] < chosen["cv_rmse"])
            assert rival["model"] in sentence
        if "has a lower" not in sentence:
            check_verdict(result, sentence, chosen, rival)
        return
    baseline = float(re.search(r"(\S+) for guessing", sentence)[1])
    if abs(baseline - float(stated)) > 0.01 * baseline:
        assert ("no better than" in sentence) == (float(stated) > baseline)
    tried = np.unique(column(result, "path", "complexity"))
    for end, word in ((tried[0], "smallest tried"), (tried[-1], "largest tried")):
        assert (word in sentence) == ("picks" in sentence and chosen["complexity"] == end)


def check_gamma(result, picture):
    best = min((row for row in rows(result, "best") if row["gamma"] > 0), key=lambda row: row["cv_rmse"])
    sentence, tried = picture.sentence, result.params.gamma
    assert (
        f"{best['model']} has LOO RMSE {number(best['cv_rmse'])} at γ = {number(best['gamma'])}" in sentence
    )
    assert ("smallest" in sentence, "largest" in sentence) == (
        best["gamma"] == tried[0],
        best["gamma"] == tried[-1],
    )
    named = set(re.findall("linear|poly|gaussian|laplace", sentence))
    assert named <= {layer.label for layer in picture.panels[0].layers}


def check_predicted(result, picture):
    (chosen,) = rows(result, "chosen")
    judged = "test" if result.summary["test_rows"] else "train"
    stated = float(re.search(r"RMSE is (\S+)\. ", picture.sentence)[1])
    assert stated == pytest.approx(chosen[f"{judged}_rmse"], rel=0.006, abs=1e-9)
    own = of_chosen(result, "predictions", set=judged)
    worst = max(own, key=lambda row: abs(row["actual"] - row["predicted"]))
    assert f"row {worst['row']}:" in picture.sentence


def check_weights(result, picture):
    largest = max(of_chosen(result, "weights"), key=lambda row: abs(row["alpha"]))
    assert f"Row {largest['row']} " in picture.sentence
    assert number(largest["alpha"]) in picture.sentence


def check_effects(result, picture):
    effects = column(result, "coefficients", "standardized")[1:]
    if result.params.method == "ols":
        check_tests(picture.sentence, effects, column(result, "coefficients", "p")[1:])
        return
    if not effects.any():
        assert "Every coefficient is 0" in picture.sentence
        return
    strongest = abs(effects).argmax()
    verb = "raises" if effects[strongest] > 0 else "lowers"
    assert f"uses {np.count_nonzero(effects)} of {len(effects)}" in picture.sentence
    assert f"x{strongest}: one standard deviation more {verb} " in picture.sentence
    assert picture.sentence.endswith(f"by {number(abs(effects[strongest]))}.")


def check_tests(sentence, effects, p):
    is_significant = p < 0.05
    assert sentence.startswith("No coefficient can be tested") == np.isnan(p).all()
    if not is_significant.any():
        assert not re.search(r"x\d", sentence)
        return
    assert sentence.startswith(f"{is_significant.sum()} of {len(p)} ")
    assert f"is x{np.where(is_significant, abs(effects), 0).argmax()}:" in sentence


def check_data(result, picture):
    assert "{train_rows} to train on and {test_rows} to test on".format(**result.summary) in picture.sentence


def check_comparison(result, picture):
    sentence, table = picture.sentence, rows(result, "comparison")
    if not result.summary["test_rows"]:
        assert not picture.panels
        assert picture.try_instead
        return
    least = min(row["test_rmse"] for row in table)
    best = next(row for row in table if row["test_rmse"] <= least * (1 + 1e-12) + 1e-12)
    assert best["tied"]
    assert sum(row["wins"] for row in table) == result.params.repeats
    (chosen,) = of_chosen(result, "comparison")
    stated = re.search(rf"{chosen['model']}[^,]* has test RMSE ([^ ,]*\d)", sentence)[1]
    assert float(stated) == pytest.approx(chosen["test_rmse"], rel=0.006, abs=1e-9)
    tied = sum(row["tied"] for row in table)
    assert ("a tie" in sentence) == (chosen["tied"] and tied > 1)
    assert ("clearly best" in sentence) == (chosen["tied"] and tied == 1 < len(table))
    assert ("clearly better" in sentence) == (not chosen["tied"])


def check_learning(result, picture):
    if not picture.panels:
        assert not result.summary["test_rows"]
        return
    curve, sentence = result.data.selection.learning, picture.sentence
    n = result.summary["train_rows"]
    half, whole = (curve["test_rmse"][curve["train_rows"] == size].item() for size in (n // 2, n))
    if "exactly" in sentence:
        assert half < 1e-8
        return
    stated = re.search(
        rf"from {n // 2} to {n} training rows (\w+) the test RMSE by (\S+) ± ([^,]+)", sentence
    )
    gain, error = half - whole, float(stated[3])
    assert stated[1] == ("lowered" if gain >= 0 else "raised")
    assert float(stated[2]) == pytest.approx(abs(gain), rel=0.006, abs=0.06 * error)
    assert "should help" not in sentence or gain > 1.9 * error
    assert "little:" not in sentence or "a little" in sentence or abs(gain) + 1.9 * error <= 0.02 * half
    assert "unclear" not in sentence or gain < 2.1 * error


def check_decomposition(result, picture):
    if not picture.panels:
        assert not result.summary["test_rows"]
        return
    terms, sentence = result.data.selection.decomposition, picture.sentence
    at = terms["complexity"] == column(result, "chosen", "complexity")
    share = (terms["variance"][at] / terms["test"][at]).item()
    assert ("bias² and noise cannot be parted without the truth" in sentence) == ("is all" not in sentence)
    if stated := re.search(r"variance is ([\d.]+)%", sentence):
        assert float(stated[1]) == pytest.approx(100 * share, rel=0.05)
    else:
        assert ("is all" in sentence) == (share >= 1) or terms["test"][at] < 1e-15


def of_chosen(result, table, **wanted):
    (chosen,) = rows(result, "chosen")
    gamma = {"gamma": chosen["gamma"]} if chosen["gamma"] > 0 else {}
    return rows(result, table, model=chosen["model"], **gamma, **wanted)


CHECKS = {
    "errors": check_choice,
    "kernels": check_choice,
    "best": check_choice,
    "gamma": check_gamma,
    "predicted": check_predicted,
    "weights": check_weights,
    "coefficients": check_effects,
    "paths": check_effects,
    "data": check_data,
    "comparison": check_comparison,
    "learning": check_learning,
    "decomposition": check_decomposition,
}


@pytest.mark.parametrize("seed", range(60))
def test_every_sentence_is_true(seed, tmp_path, few_draws):
    result = random_result(seed, tmp_path)
    for view in LAB.views_for(result.params):
        picture = draw(result, view.name)
        assert len(picture.sentence) <= MAX_SENTENCE
        CHECKS[view.name](result, picture)


def test_the_first_screen_draws_the_chosen_model_with_those_that_overfit_behind_it():
    result = fit("diabetes")
    (chart,) = draw(result, "errors").panels
    curves = {layer.label: layer.y for layer in chart.layers}
    train, test = (column(result, "predictions", "actual", model="linear", set=s) for s in ("train", "test"))
    guess = np.sqrt(np.mean((test - train.mean()) ** 2))
    assert chart.title == "progression: linear"
    assert curves["guess the mean"] == pytest.approx(guess)
    assert curves["test"] == pytest.approx(column(result, "path", "test_rmse", model="linear"))
    assert curves["test"].min() < guess < chart.y.high < curves["others"][:, -1].max()
    overfitting = draw(fit("diabetes", kernel=["poly", "gaussian"]), "errors").panels[0]
    assert "others" not in {layer.label for layer in overfitting.layers}


def test_the_sentence_leads_with_the_chosen_model_while_another_is_drawn():
    sentence = draw(fit("diabetes", show_model=3), "errors").sentence
    assert sentence.startswith("linear is chosen, with test RMSE 55.2 ± 2.6. This is gaussian")


@pytest.mark.parametrize(
    ("test_signal", "verdict"),
    [(np.sin, "the test rows agree"), (np.zeros_like, "the test rows disagree")],
)
def test_the_test_rows_agree_only_if_the_chosen_kernel_does_better_on_them(tmp_path, test_signal, verdict):
    rng = np.random.default_rng(0)
    x, is_train = rng.uniform(-6, 6, 200), np.arange(200) < 100
    y = np.where(is_train, np.sin(x), test_signal(x)) + rng.normal(0, 0.1, 200)
    np.savetxt(tmp_path / "a.csv", np.c_[x, is_train, y], delimiter=",", header="x,train,y", comments="")
    result = fit(tmp_path / "a.csv", split_column="train", kernel=["linear", "laplace"])
    assert column(result, "chosen", "model") == ["laplace"]
    assert draw(result, "best").sentence.endswith(f"; {verdict}.")


def test_the_kernels_minima_take_a_good_part_of_the_axis():
    result = fit("diabetes")
    axis = draw(result, "kernels").panels[0].y
    minima = column(result, "best", "cv_rmse")
    assert axis.low < minima.min()
    assert minima.max() < axis.high < axis.low + 4 * np.ptp(minima)


def test_a_gamma_at_its_edge_is_advised_on_and_not_the_penalty_of_a_worse_one():
    result = fit("diabetes", kernel=["linear", "gaussian"], gamma=[0.1, 1])
    assert has_note(result, "add a smaller one to --gamma")
    assert not has_note(result, "best λ")


@pytest.mark.parametrize("gammas", [[0.01, 0.1, 1], [0.01, 0.1, 0.7], [0.03, 0.2, 0.9]])
def test_the_gamma_view_has_round_ticks_and_a_read_out_that_fits(gammas):
    result = fit("diabetes", gamma=gammas)
    picture = draw(result, "gamma")
    assert ["0.01", "0.1", "1"] in [row.split() for row in screen(picture)]
    visible = {name: value for name, value in picture.readout.items() if name not in picture.on_request}
    text = " ".join(map(plain_text, readout_rows(visible, 80)[:2]))
    for kernel in result.params.kernel:
        least = column(result, "best", "cv_rmse", model=kernel).min()
        assert re.search(rf"{kernel}( γ=\S+)? {number(least)}", text)


def test_the_read_out_of_kernels_at_several_gammas_wraps():
    picture = draw(fit("diabetes", gamma=[0.01, 0.1, 0.7]), "kernels")
    visible = {name: value for name, value in picture.readout.items() if name not in picture.on_request}
    rows = [plain_text(row) for row in readout_rows(visible, 80)]
    assert max(map(len, rows)) <= 80
    assert all(curve.label in " ".join(rows[:2]) for curve in picture.panels[0].layers)
