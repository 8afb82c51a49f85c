"""What fit says and shows with no flags, on tables that used to mislead it."""

import re

import numpy as np
import pytest

import engine
from tests.tui.labs.fit.support import column, draw, fit, has_note, pictures
from tui.export.json_csv import result_document, result_pieces
from tui.labs.fit import LAB
from tui.lessons.reader import parse

RNG = np.random.default_rng(2)
A, B, NOISE = RNG.normal(size=(3, 60))


@pytest.mark.parametrize("file", ["ENB2012_data.xlsx", "house_data.mat"])
def test_the_energy_data_has_the_same_two_answers_everywhere(public_data, file):
    result = fit(public_data / "tables/energy" / file)
    assert column(result, "chosen", "test_rmse") == pytest.approx([0.4255, 1.3164], abs=1e-4)
    for view in ("errors", "kernels", "best"):
        assert re.findall(r"(\S+) ±", draw(result, view).sentence) == ["0.425", "1.32"]
    assert re.findall(r"test (\S+) ±", str(draw(result, "errors").readout)) == ["0.425", "1.32"]
    assert "1.14" not in " ".join(result.notes)
    alone = fit(public_data / "tables/energy" / file, target="10")
    assert "test RMSE is 1.32 ± 0.07" in draw(alone, "errors").sentence


@pytest.mark.parametrize(
    ("file", "target", "split"),
    [("walks", "e", "time"), ("macrodata", "unemp", "time"), ("modechoice", "hinc", "group")],
)
def test_dependent_rows_show_no_skill_that_is_not_there(public_data, file, target, split):
    honest, random = (
        fit(public_data / f"defaults/{file}.csv", target=target, split=each) for each in ("auto", "random")
    )
    assert (honest.summary["split"], random.summary["split"]) == (split, "random")
    assert draw(honest, "predicted").readout["test R²"] < (0 if split == "time" else 0.15)
    assert has_note(honest, "no skill") == (split == "time")
    assert column(honest, "chosen", "test_rmse") > column(random, "chosen", "test_rmse")
    assert ("against" in draw(honest, "errors").sentence) == (split == "group")
    assert has_note(honest, "--split random")


@pytest.mark.parametrize("method", ["kernel", "ols", "pcr", "sketch", "lasso", "descent"])
@pytest.mark.parametrize(
    "values",
    [
        {"time": "when"},
        {"time": "when", "test_fraction": 0},
        {"time": "when", "repeats": 2, "against": "knn"},
        {"group": "when", "predict": "data.csv"},
        {"group": "half", "test_fraction": 0},
        {"group": "when", "split_column": "half"},
    ],
    ids=str,
)
def test_every_view_holds_up_under_each_split(write, method, values, few_draws):
    data = write(when=np.arange(60) // 3, half=np.arange(60) % 2, a=A, b=B, y=A + NOISE)
    result = fit(data, method=method, s_step=8, **values)
    assert np.isfinite(column(result, "chosen", "cv_rmse")).all()
    assert has_note(result, "on both sides") == ("split_column" in values)
    assert "".join(result_pieces("json", "fit", result))
    for picture in pictures(result):
        assert len(picture.sentence) <= 150
        assert "nan" not in picture.sentence


def test_a_forecast_is_set_against_repeating_the_last_value(write):
    y = np.minimum(np.arange(60), 30) + NOISE / 10
    sentence = draw(fit(write(year=1960 + np.arange(60), a=A, y=y)), "errors").sentence
    assert sentence.endswith(
        f"no better than {np.sqrt(np.mean((y[30:] - y[29]) ** 2)):.3g} for repeating the last value."
    )


def test_one_wild_test_row_is_named_and_leaves_no_standard_error(write):
    y = np.append(A[:59] + NOISE[:59] / 10, 40)
    result = fit(write(a=A, part=np.arange(60) < 30, y=y), split_column="part", method="ols")
    picture = draw(result, "errors")
    assert "(rough)" in picture.sentence
    assert "±" not in picture.sentence + str(picture.readout)
    assert has_note(result, "Row 60 makes 100% of the squared test error")
    assert column(result, "comparison", "test_se") > 0


def test_a_coefficient_is_named_only_if_it_stands_clear_of_its_error(write):
    data = write(twin=A, other=A + RNG.normal(0, 0.005, 60), real=B, y=B + NOISE)
    result = fit(data, method="ols")
    assert abs(column(result, "coefficients", "standardized")[1:]).argmax() < 2
    picture = draw(result, "coefficients")
    assert picture.sentence.startswith("1 of 3 coefficients stands clear of zero. It is real:")
    clear = next(layer for layer in picture.panels[0].layers if layer.label == "clear of 0")
    assert clear.x / clear.error == pytest.approx(column(result, "coefficients", "t")[3] / 2.0555, rel=1e-4)


def test_a_class_code_is_said_first(write):
    result = fit(write(a=A, b=B, kind=np.digitize(A, [-0.5, 0.5])))
    assert "class code" in result.notes[0]
    for view in ("errors", "best", "comparison"):
        assert draw(result, view).sentence.startswith("kind looks like a class code. ")


def test_new_rows_get_an_interval_and_a_mark(write):
    data, new = write(a=A, y=A + NOISE), write("new.csv", a=[0, 40])
    result, wider = (fit(data, predict=new, level=level) for level in (0.8, 0.95))
    low, high = result.data.selection.interval([[0], [40]], level=0.8)
    assert column(result, "new_predictions", "low") == pytest.approx(low.ravel())
    assert column(result, "new_predictions", "high") == pytest.approx(high.ravel())
    assert (column(wider, "new_predictions", "high") > high.ravel()).all()
    assert column(result, "new_predictions", "outside").tolist() == [False, True]
    assert "from all 60 rows, with 80% intervals. 1 is outside" in draw(result, "new").sentence


def test_the_stated_share_of_test_rows_lies_between_the_lines_of_the_interval():
    picture = draw(fit("diabetes"), "predicted")
    _, upper, lower, _, *test_points = picture.panels[0].layers
    gaps = np.concatenate([points.y - points.x for points in test_points])
    share = np.mean((gaps <= upper.y[0] - upper.x[0]) & (gaps >= lower.y[0] - lower.x[0]))
    assert f"The 90% interval holds {share:.0%} of them" in picture.sentence


@pytest.mark.parametrize(("version", "expected"), [(2, ("random", "drop")), (3, ("auto", "auto"))])
def test_a_stored_lesson_keeps_the_defaults_of_its_format(version, expected):
    lesson = parse(f'format = {version}\n[[steps]]\nlab = "fit"\ntext = "A"'.encode(), "a.toml")
    params = lesson.steps[0].state.params
    assert (params.split, params.missing) == expected


@pytest.mark.parametrize(("drift", "is_warned"), [(0, False), (6, True)])
def test_an_interval_that_failed_on_the_test_rows_is_not_offered_without_a_warning(write, drift, is_warned):
    data = write(day=np.arange(60), a=A, y=A + NOISE + drift * (np.arange(60) >= 30))
    result = fit(data, time="day", features="a", predict=write("new.csv", a=[0]))
    assert has_note(result, "interval for y held only") == is_warned


def test_a_model_that_has_shrunk_to_the_mean_is_no_better_than_the_mean(write):
    result = fit(write(a=A, y=A + NOISE), method="ridge", lam=1e4)
    assert "no better than" in draw(result, "errors").sentence


def test_errors_that_look_the_same_are_not_set_against_each_other(write):
    result = fit(write(a=A, y=NOISE), kernel=["gaussian", "laplace"], lam=1e6)
    assert "By LOO it is level with" in draw(result, "best").sentence


def test_an_error_that_comes_from_filled_gaps_is_not_blamed_on_the_series(write):
    level = np.arange(60) + A
    data = write(day=np.arange(60), level=np.where(np.arange(60) % 3 == 1, np.nan, level), y=level + NOISE)
    result = fit(data, time="day", features="level", method="ols", missing="mean")
    is_complete = (np.arange(60) >= 30) & (np.arange(60) % 3 != 1)
    misses = column(result, "predictions", "predicted") - column(result, "predictions", "actual")
    assert has_note(result, f"it is {np.sqrt(np.mean(misses[is_complete] ** 2)):.3g} on the rows without one")
    assert not has_note(result, "no skill")


@pytest.mark.parametrize(
    ("version", "given", "is_widened"), [(3, "", True), (3, ", s_max = 10", False), (2, "", False)]
)
def test_a_grid_that_was_typed_or_stored_is_not_widened(write, version, given, is_widened):
    data = write(a=A, b=B, c=np.roll(NOISE, 1), y=1e9 * (A + NOISE))
    text = f'format = {version}\n[[steps]]\nlab = "fit"\ntext = "A"\nparams = {{ method = "lasso"{given} }}'
    params = parse(text.encode(), "a.toml").steps[0].state.params
    assert has_note(fit(data, **params.given()), "grid was widened") == is_widened


@pytest.mark.parametrize(("method", "expected"), [("ridge", (-30, 10)), ("lasso", (None, None))])
def test_json_gives_the_grids_ends_unless_they_may_move(method, expected):
    params = result_document("fit", fit("diabetes", method=method))["params"]
    assert (params["s_min"], params["s_max"]) == expected


def test_kernels_that_are_only_compared_with_have_no_gamma_view():
    params = LAB.params.parse({"method": "ridge", "against": "kernel", "gamma": [0.1, 1]})
    assert "gamma" not in [view.name for view in LAB.views_for(params)]


@pytest.mark.parametrize(("y", "has_skill"), [(5 * A + NOISE, True), (np.arange(60) + NOISE, False)])
def test_no_advice_on_more_data_comes_from_a_forecast_without_skill(write, y, has_skill):
    result = fit(write(day=np.arange(60), a=A, y=y), time="day", features="a", method="ols")
    assert ("no skill" not in draw(result, "learning").sentence) == has_skill


def test_a_drifting_feature_takes_its_last_value_and_a_steady_one_its_mean(write):
    drift = np.arange(60) + A
    X = np.column_stack(
        [np.where(np.arange(60) % 4 == 3, np.nan, drift), np.where(np.arange(60) % 5, B, np.nan)]
    )
    y = drift + NOISE / 10
    result = fit(write(date=19600 + np.arange(60), drift=X[:, 0], b=X[:, 1], y=y), drop="date", method="ols")
    assert result.data.dataset.X[3::4, 0] == pytest.approx(drift[2::4])
    assert has_note(result, "Filled 15 gaps with the last value")
    assert has_note(result, "Filled 12 gaps with the mean of the training rows: 12 in b.")
    from_arrays = engine.select_model(X, y, time=np.arange(60), method="ols").chosen["test_rmse"]
    with_means = engine.select_model(X, y, time=np.arange(60), method="ols", missing="mean").chosen[
        "test_rmse"
    ]
    assert column(result, "chosen", "test_rmse") == pytest.approx(from_arrays)
    assert from_arrays < with_means / 5
