"""The fit lab, from parameters to tables, notes and pictures."""

import pickle
import re
from dataclasses import replace

import numpy as np
import pytest

from engine.errors import InputError
from engine.limits import Limits
from engine.linear.methods import METHODS
from engine.selection.subsampling import why_no_refits
from tests.tui.labs.fit.support import column, fit, has_note, pictures, rows
from tests.tui.labs.support import layer
from tui.core.context import Context
from tui.core.messages import with_flags
from tui.core.policy import Policy
from tui.labs.fit import LAB

RNG = np.random.default_rng(7)
X = RNG.normal(size=(40, 3)) * [1, 20, 0.1] + [0, 500, 3]
Y = 10 + np.sin(2 * X[:, 0]) + X[:, 1] / 20 + RNG.normal(0, 0.2, 40)


@pytest.fixture
def small(write):
    return write(a=X[:, 0], b=X[:, 1], c=X[:, 2], y=Y)


@pytest.fixture(scope="module")
def energy(public_data):
    return fit(public_data / "tables/energy/house_data.mat")


@pytest.mark.parametrize(
    ("kernel", "fixed", "lowest", "chosen"),
    [
        ("linear", (3.004019, 3.271649), (3.002, 3.269), (3.005, 3.272)),
        ("poly", (2.323180, 2.815928), (0.521, 1.568), (0.523, 1.573)),
        ("gaussian", (2.484399, 2.939048), (0.924, 1.742), (0.924, 1.742)),
        ("laplace", (0.778649, 1.537531), (0.425, 1.136), (0.425, 1.316)),
    ],
)
def test_energy_errors_with_no_flags(energy, kernel, fixed, lowest, chosen):
    at_one = column(energy, "path", "test_rmse", model=kernel, complexity=2.0**-10)
    assert at_one == pytest.approx(fixed, abs=1e-6)
    paths = column(energy, "path", "test_rmse", model=kernel).reshape(2, 41)
    assert paths.min(axis=1) == pytest.approx(lowest, abs=5e-4)
    assert column(energy, "best", "test_rmse", model=kernel) == pytest.approx(chosen, abs=5e-4)


def test_energy_traps_are_pointed_out(energy, public_data):
    assert (energy.summary["rows"], energy.summary["rank"]) == (768, 7)
    assert has_note(energy, "collinear")
    data, (heating, cooling) = public_data / "tables/energy/house_data.mat", energy.summary["targets"]
    assert has_note(fit(data, kernel="gaussian", s_min=-10), "smallest on the grid")
    leak = fit(data, method="ols", target=cooling, features=[*energy.summary["features"], heating])
    assert has_note(leak, "0.976")
    assert abs(column(fit(data, method="ols"), "coefficients", "coefficient")).max() < 200


def test_prostate_errors_match_the_textbook(public_data):
    data, shared = public_data / "tables/prostate/prostate.data", {"target": "lpsa", "split_column": "train"}
    least = fit(data, method="ols", **shared)
    assert (least.summary["rows"], least.summary["train_rows"]) == (97, 67)
    assert column(least, "best", "test_rmse") ** 2 == pytest.approx([0.521], abs=5e-4)
    pair = column(fit(data, method="subset", **shared), "path", "test_rmse", complexity=2)
    assert pair**2 == pytest.approx([0.492], abs=5e-4)


def test_small_cases(write):
    raw = {"test_fraction": 0, "standardize": False, "features": "x"}
    line = fit(write(x=[-1, 0, 1], y=[9, 10, 11]), kernel="linear", lam=1 / 3, **raw)
    assert column(line, "predictions", "predicted") == pytest.approx([28 / 3, 10, 32 / 3])
    assert np.isnan(column(line, "best", "test_rmse")).all()
    slope = fit(write(x=[-1, 0, 1], y=[-1, 0, 1]), method="ridge", lam=1, **raw)
    assert column(slope, "coefficients", "coefficient") == pytest.approx([0, 0.4])
    (row,) = rows(fit(write(x=[0, 1, 2, 10], y=[0, 1, 1, 5]), method="ridge", lam=0.25, **raw), "path")
    found = row["cv_rmse"] ** 2, row["gcv_rmse"] ** 2, row["sklearn_alpha"]
    assert found == pytest.approx((0.543857, 0.168269, 1), abs=1e-6)


def test_a_student_can_reproduce_the_tables_with_scikit_learn(small, write):
    from sklearn.kernel_ridge import KernelRidge

    new = write("new.csv", c=X[:3, 2], b=X[:3, 1], a=X[:3, 0] + 1)
    result = fit(small, kernel="gaussian", gamma=[0.05, 0.5], seed=3, test_fraction=0.25, predict=new)
    train = np.sort(np.random.default_rng(3).permutation(40)[:30])
    centre, scale, mean = X[train].mean(axis=0), X[train].std(axis=0), Y[train].mean()
    Z = (X - centre) / scale
    for best in rows(result, "best"):
        peer = KernelRidge(alpha=best["sklearn_alpha"], kernel="rbf", gamma=best["gamma"])
        peer.fit(Z[train], Y[train] - mean)
        same = {"gamma": best["gamma"]}
        assert best["cv_rmse"] == column(result, "path", "cv_rmse", **same).min()
        assert column(result, "weights", "row", **same).tolist() == (train + 1).tolist()
        assert column(result, "weights", "alpha", **same) == pytest.approx(peer.dual_coef_)
        assert column(result, "predictions", "predicted", **same) == pytest.approx(peer.predict(Z) + mean)
        if [best] == rows(result, "chosen"):
            assert best["cv_rmse"] == column(result, "path", "cv_rmse").min()
            peer.set_params(alpha=40 * best["complexity"]).fit(
                (X - X.mean(axis=0)) / X.std(axis=0), Y - Y.mean()
            )
            expected = peer.predict((X[:3] + np.array([1, 0, 0]) - X.mean(axis=0)) / X.std(axis=0)) + Y.mean()
    assert column(result, "new_predictions", "predicted") == pytest.approx(expected)


@pytest.mark.parametrize("method", METHODS)
def test_coefficients_give_the_predictions_from_the_files_own_numbers(small, method):
    result = fit(small, method=method)
    intercept, *slopes = column(result, "coefficients", "coefficient")
    assert column(result, "predictions", "predicted") == pytest.approx(intercept + X @ slopes)
    test = column(result, "predictions", "set") == "test"
    misses = (intercept + X @ slopes - Y)[test]
    assert column(result, "best", "test_rmse") == pytest.approx([np.sqrt(np.mean(misses**2))])
    assert column(result, "coefficients", "standardized")[1:] == pytest.approx(slopes * X[~test].std(axis=0))


@pytest.mark.parametrize("method", METHODS)
def test_new_rows_are_predicted_from_every_row_at_the_chosen_complexity(small, method):
    result = fit(small, method=method, predict=small)
    whole = fit(small, method=method, test_fraction=0).data.selection
    index = whole.complexity.tolist().index(column(result, "chosen", "complexity").item())
    expected = whole.models[0].path.fitted_values(whole.split, index, 0)
    assert column(result, "new_predictions", "predicted") == pytest.approx(expected)


def test_a_split_column_keeps_the_test_rows_out_of_the_predictions(write):
    data = write(a=X[:, 0], b=X[:, 1], part=["true"] * 25 + ["false"] * 15, y=Y)
    result = fit(data, method="ols", split_column="part", predict=data)
    expected = column(result, "predictions", "predicted")
    assert column(result, "new_predictions", "predicted") == pytest.approx(expected)


@pytest.mark.parametrize("method", ["kernel", *METHODS])
def test_the_test_rows_choose_nothing(write, method):
    marks = ["true"] * 25 + ["false"] * 15
    spoilt = np.where(np.arange(40) < 25, 1, -3)
    one, other = (
        fit(write(name, a=X[:, 0] * f, b=X[:, 1], part=marks, y=Y * f), method=method, split_column="part")
        for name, f in (("one.csv", 1), ("other.csv", spoilt))
    )
    assert column(one, "path", "cv_rmse").tolist() == column(other, "path", "cv_rmse").tolist()
    assert column(one, "best", "complexity").tolist() == column(other, "best", "complexity").tolist()
    assert (column(one, "best", "test_rmse") < column(other, "best", "test_rmse")).all()


def test_a_new_grid_or_picture_factorises_nothing(small, monkeypatch):
    context = Context()
    fit(small, context)
    expected = column(fit(small, s_min=-5), "path", "cv_rmse")
    for name in ("eigh", "svd"):
        monkeypatch.setattr(np.linalg, name, None)
    assert column(fit(small, context, s_min=-5, show_model=2), "path", "cv_rmse") == pytest.approx(expected)


@pytest.mark.parametrize(
    "change",
    [
        {"seed": 1},
        {"test_fraction": 0.3},
        {"standardize": False},
        {"drop": "c"},
        {"degree": 2},
        {"sample": 30},
    ],
)
def test_nothing_stale_is_reused(small, change):
    context = Context()
    before = column(fit(small, context), "path", "cv_rmse").tolist()
    after = column(fit(small, context, **change), "path", "cv_rmse").tolist()
    assert before != after == column(fit(small, **change), "path", "cv_rmse").tolist()


def test_an_own_kernel_is_swept_like_a_built_in_one_and_prints_aside(small, tmp_path, capsys):
    file, context = tmp_path / "mine.py", Context()
    for gamma in (1, 2):
        file.write_text(
            f"import numpy as np\nprint('hi')\ndef k(x, z): return np.exp(-{gamma} * sum(abs(x - z)))"
        )
        result = fit(small, context, kernel=["mine.py:k", "Laplace"], gamma=gamma)
        own, built_in = (column(result, "path", "cv_rmse", model=name) for name in ("mine.py:k", "laplace"))
        assert own == pytest.approx(built_in)
    assert capsys.readouterr().out == ""
    assert not has_note(result, "indefinite")


def test_an_indefinite_kernel_is_noted(write, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from math import tanh\ndef k(x, z): return tanh((x[0]+1.5) * (z[0]+1.5) + 1)"
    )
    result = fit(write(x=[1, 2], y=[0, 1]), kernel="mine.py:k", test_fraction=0, standardize=False)
    assert has_note(result, "indefinite: K has the eigenvalue -0.0132")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def k(x, z) return 1", "SyntaxError.*line 1"),
        ("import sys; sys.exit(3)", "SystemExit"),
        ("def other(x, z): return 1", "no function 'k'. It defines: other"),
        ("def k(x, z): return x[9]", "IndexError"),
        ("def k(x, z): return x - z", r"shape \(3,\)"),
        ("def k(x, z): return x[0]", "not symmetric"),
    ],
)
def test_a_faulty_kernel_is_explained(small, tmp_path, source, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(InputError, match=message) as caught:
        fit(small, kernel="mine.py:k")
    assert caught.value.fields == ("kernel",)
    assert str(tmp_path) not in str(caught.value)


def test_a_guest_runs_no_code(small, tmp_path):
    (tmp_path / "mine.py").write_text("open('ran', 'w').close()")
    with pytest.raises(InputError, match="class server"):
        fit(small, Context(Policy(guest=True, folder=tmp_path)), kernel="mine.py:k")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("values", "limits", "message"),
    [
        ({"kernel": "rbf"}, {}, "no kernel 'rbf'"),
        ({"kernel": "absent.py:k"}, {}, "no file absent.py"),
        ({"gamma": list(range(1, 30))}, {}, "--kernel and --gamma make 88"),
        ({"s_min": 11}, {}, "--s-min .* --s-max"),
        ({"test_fraction": 0.98}, {}, "leaves 1 training row of 40"),
        ({"predict": "absent.csv"}, {}, "--predict: .*absent.csv"),
        (
            {},
            {"kernel_rows": 10},
            "20 training rows for an exact kernel: .* 10. Try --landmarks 10 or --sample 20",
        ),
        ({"s_step": 0.05}, {"cells": 20_000}, "--s-step"),
        ({"method": "subset"}, {"subset_columns": 2}, "3 columns for best subset"),
        ({"method": "lasso"}, {"work": 1e6}, "arithmetic operations"),
    ],
)
def test_refusals_name_the_cause(small, values, limits, message):
    with pytest.raises(InputError) as caught:
        fit(small, Context(Policy(limits=Limits(**limits))), **values)
    assert re.search(message, with_flags(caught.value.message))


def test_the_ways_past_the_kernel_limit_work(small):
    context = Context(Policy(limits=replace(Limits(), kernel_rows=10)))
    assert fit(small, context, sample=20).summary["train_rows"] == 10
    assert fit(small, context, landmarks=10).summary["train_rows"] == 20
    assert fit(small, context, kernel="linear").summary["train_rows"] == 20


def test_notes_appear_only_when_they_are_true(small, write):
    assert has_note(fit(small, kernel="gaussian", s_min=0), "gaussian on y is the smallest on the grid")
    assert has_note(fit(small, kernel="gaussian", s_max=-25), "raise --s-max")
    assert has_note(fit(small, standardize=False), "not standardised")
    plain = fit(small, kernel="gaussian")
    assert not any(has_note(plain, text) for text in ("grid", "standardised", "singular", "least norm"))
    twice = write("twice.csv", x=[0, 0, 1, 1, 3], z=[0, 0, 2, 2, 6], y=[1, 2, 3, 4, 5])
    assert has_note(fit(twice, lam=0, test_fraction=0), "singular to working precision")
    assert has_note(fit(twice, method="ols", test_fraction=0), "least norm")


AWKWARD = {
    "plain": {"a": X[:, 0], "b": X[:, 1], "y": Y, "z": -Y},
    "four rows": {"a": X[:4, 0], "y": Y[:4], "z": X[:4, 1]},
    "wide": {**{f"x{j}": np.sin(j * X[:8, 1]) for j in range(1, 15)}, "y": Y[:8], "z": Y[8:16]},
    "constant": {"a": [2.5] * 8, "y": [7] * 8, "z": Y[:8]},
    "huge": {"a": X[:9, 0] * 1e99, "b": X[:9, 2] * 1e-90, "y": Y[:9] * 1e98, "z": Y[:9] * 1e-90},
    "long names": {"a" * 90: X[:, 0], "y" * 90: Y, "y" * 91: Y**2},
}
SETTINGS = [
    *({"method": method} for method in METHODS),
    {},
    {"lam": 0, "test_fraction": 0},
    {"lam": 1e18, "show_target": 4, "show_model": 7},
    {"gamma": [1e-12, 1, 1e12], "s_min": -60, "s_max": 60, "s_step": 7, "predict": "data.csv"},
    {"method": "lasso", "lam": 0, "standardize": False},
    {"landmarks": 3, "repeats": 2, "against": ["knn", "ols"], "predict": "data.csv"},
    {"method": "ridge", "standardize": False, "test_fraction": 0},
    {"method": "ols", "level": 0.9999, "predict": "data.csv"},
]


@pytest.mark.parametrize("values", SETTINGS, ids=str)
@pytest.mark.parametrize("shape", AWKWARD)
def test_every_view_and_table_holds_up(write, shape, values, few_draws):
    result = fit(write(**AWKWARD[shape]), target=list(AWKWARD[shape])[-2:], **values)
    assert np.isfinite(column(result, "chosen", "cv_rmse")).all()
    assert all(rows(result, table) for table in result.tables)
    for picture in pictures(result):
        assert len(picture.sentence) <= 150
        assert "nan" not in picture.sentence
        assert (picture.panels and picture.explanation) or why_no_refits(result.data.selection.split)
        assert pickle.loads(pickle.dumps(picture)).sentence == picture.sentence


@pytest.mark.parametrize(
    ("gammas", "remedy"),
    [([1e-4, 1e-3], "a larger one"), ([1e4, 1e3], "a smaller one"), ([1e-4, 1e4, 10], None), ([10], None)],
)
def test_a_best_gamma_at_an_end_of_those_tried_is_noted(write, gammas, remedy):
    x = np.linspace(0, 1, 80)
    result = fit(write(x=x, y=np.sin(20 * x)), kernel="gaussian", gamma=gammas, lam=1e-6)
    assert has_note(result, f"add {remedy} to --gamma") if remedy else not has_note(result, "--gamma")


@pytest.mark.parametrize(("number", "target"), [(1, "y"), (2, "z")])
def test_the_charts_draw_the_numbers_of_the_tables(write, number, target):
    result = fit(write(**AWKWARD["plain"]), target=["y", "z"], show_model=3, show_target=number)
    picture = LAB.view("errors", result.params).draw(result, 5, Context())
    (chart,) = picture.panels
    assert (chart.title, chart.cursor) == (f"{target} ({number} of 2): gaussian", 2.0**5)
    assert picture.try_instead == {"show_target": 3 - number}
    curves = {layer.label: list(layer.y) for layer in chart.layers}
    for label, name in {"train": "train_rmse", "test": "test_rmse", "LOO": "cv_rmse"}.items():
        assert curves[label] == list(column(result, "path", name, target=target, model="gaussian"))


def test_the_report_draws_every_kernel_and_each_targets_predictions(write):
    result, titles = fit(write(**AWKWARD["plain"]), target=["y", "z"]), {}
    for name, changes in LAB.report(result):
        seen = LAB.run(result.params.changed(**changes), Context())
        titles.setdefault(name, []).extend(
            c.title for c in LAB.view(name, seen.params).draw(seen, 0, Context()).panels
        )
    targets = ["y (1 of 2)", "z (2 of 2)"]
    assert set(titles["errors"]) == {f"{t}: {kernel}" for t in targets for kernel in result.params.kernel}
    assert [title.partition(":")[0] for title in titles["predicted"]] == targets
    assert titles["kernels"] == targets


def test_with_no_file_it_fits_the_diabetes_data():
    result = LAB.run(LAB.params(), Context())
    assert (result.summary["rows"], result.summary["rank"]) == (442, 10)
    assert result.credit
    assert 50 < column(result, "chosen", "test_rmse")[0] < 60


class Watching(Context):
    def __init__(self):
        super().__init__()
        self.estimates = []

    def estimate(self, estimate, slow=False):
        self.estimates.append(estimate())


@pytest.mark.parametrize(
    ("method", "drafts"),
    [
        ("kernel", ["from 200 of the 420 training rows"]),
        ("lasso", [f"from {done} of 5 folds" for done in range(1, 5)]),
        ("subset", ["by forward stepwise", *(f"from {done} of 5 folds" for done in range(1, 5))]),
        ("ridge", []),
    ],
)
def test_first_estimates_say_what_they_are_and_change_no_result(method, drafts, monkeypatch):
    # A search this small would fit all its folds at once.
    monkeypatch.setattr("engine.selection.linear_fits.MAX_STACKED_CELLS", 0)
    values, context = {"method": method, "test_fraction": 0.05, "kernel": ["gaussian"]}, Watching()
    watched, plain = fit("diabetes", context, **values), fit("diabetes", **values)
    assert len(context.estimates) == len(drafts)
    assert watched.notes == plain.notes
    np.testing.assert_array_equal(column(watched, "path", "cv_rmse"), column(plain, "path", "cv_rmse"))
    for estimate, draft in zip(context.estimates, drafts, strict=True):
        assert estimate.notes[0].startswith(f"A first estimate, {draft}")
        assert column(estimate, "best", "cv_rmse") == pytest.approx(column(plain, "best", "cv_rmse"), rel=0.2)
        drawn = list(pictures(estimate))
        assert draft in drawn[0].sentence
        assert all(picture.panels or "still being fitted" in picture.sentence for picture in drawn)


def test_the_first_sentence_compares_the_choice_with_guessing(small):
    result = fit(small, method="ridge")
    (best,), test = rows(result, "best"), column(result, "predictions", "set") == "test"
    guessing = np.sqrt(np.mean((Y[test] - Y[~test].mean()) ** 2))
    sentence = LAB.view("errors", result.params).draw(result, 0, Context()).sentence
    squares = (column(result, "predictions", "predicted") - Y)[test] ** 2
    error = squares.std(ddof=1) / np.sqrt(len(squares)) / (2 * best["test_rmse"])
    assert f"RMSE is {best['test_rmse']:.3g} ± {error:.2g}, against {guessing:.3g} for" in sentence


def test_pcr_finds_its_components_again_without_each_row():
    result = fit("diabetes", method="pcr", sample=24)
    assert result.summary["validation"] == "leave-one-out"
    assert column(result, "path", "cv_rmse", complexity=4) == pytest.approx([45.7], abs=0.05)


def test_an_edge_is_called_flat_only_where_the_error_has_stopped_falling(small):
    assert not has_note(fit(small, kernel="gaussian", s_min=0), "levelled off")
    assert has_note(fit(small, kernel="gaussian", s_min=0), "lower --s-min")
    assert has_note(
        fit(small, method="ridge", s_min=-40, s_max=-30), "raise --s-max"
    )  # slowly, but ever faster
    flat = fit(small, kernel="laplace")
    assert has_note(flat, "levelled off")
    assert not has_note(flat, "--s-m")


def test_standardised_coefficients_do_not_depend_on_how_least_squares_was_scaled(small):
    scaled, raw = (fit(small, method="ols", standardize=flag) for flag in (True, False))
    assert column(raw, "coefficients", "standardized")[1:] == pytest.approx(
        column(scaled, "coefficients", "standardized")[1:]
    )


def test_rows_keep_their_numbers_in_the_file(small):
    result = fit(small, sample=12)
    assert column(result, "predictions", "actual") == pytest.approx(
        Y[column(result, "predictions", "row") - 1]
    )
    assert set(column(result, "weights", "row")) == set(column(result, "predictions", "row", set="train"))


@pytest.mark.parametrize("cached_predictions", [10**6, 7 * 40])
def test_cached_landmark_predictions_are_those_of_a_fit_at_that_penalty(
    small, monkeypatch, cached_predictions
):
    monkeypatch.setattr("tui.labs.fit.prediction_views.MAX_CACHED_PREDICTIONS", cached_predictions)
    context = Context()
    for number, kernel in enumerate(["gaussian", "laplace"], start=1):
        result = fit(small, context, kernel=["gaussian", "laplace"], landmarks=8, show_model=number)
        view = LAB.view("predicted", result.params)
        for index in (0, 6, 7, 16):
            alone = fit(small, kernel=[kernel], landmarks=8, lam=view.cursor_axis(result).values[index])
            drawn = layer(view.draw(result, index, context), "train").y
            assert drawn == pytest.approx(column(alone, "predictions", "predicted", set="train"), rel=1e-7)
