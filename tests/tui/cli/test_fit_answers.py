"""The questions that people bring to fit, asked through the command."""

import json
from pathlib import Path

import numpy as np
import pytest

import engine
from tui.core.context import Context
from tui.core.lab import Picture
from tui.core.policy import Policy
from tui.core.state import State
from tui.export.json_csv import result_pieces
from tui.labs.fit import LAB
from tui.workspace.scene import result_and_scene

MODELS = """
import numpy as np
from sklearn.linear_model import LinearRegression

print("loading")
line = LinearRegression()


class Broken:
    def fit(self, X, y):
        print("fitting")

    def predict(self, X):
        return np.full(len(X), np.nan)
"""


@pytest.fixture
def fit(run):
    return lambda *words: json.loads(run("run", "fit", *words, "--format", "json"))


@pytest.fixture
def gapped(run):
    rng = np.random.default_rng(0)
    lines = ["area,age,town,price"]
    for row in range(40):
        area, age = rng.uniform(30, 90, 2).round(1)
        cells = [area, "" if row % 4 == 0 else age, "" if row == 5 else "AB"[row % 3 % 2], 3 * area - age]
        lines.append(",".join(map(str, cells)))
    Path("flats.csv").write_text("\n".join([*lines, "50,50,A,"]) + "\n")
    return "flats.csv"


def test_costly_tables_appear_only_when_asked_for(fit, monkeypatch, few_draws):
    assert "learning" in fit("--table", "learning")["tables"]
    tables = fit("--view", "decomposition")["tables"]
    assert list(tables["decomposition"][0]) == [
        "target",
        "complexity",
        "train_rows",
        "variance",
        "bias2_and_noise",
        "test",
    ]
    assert "learning" not in tables
    monkeypatch.setattr("engine.selection.splits.TrainTestSplit.with_training_rows", None)
    plain = fit()
    assert list(plain["tables"]) == ["path", "best", "chosen", "predictions", "weights", "comparison"]
    assert list(plain["tables"]["comparison"][0]) == [
        "target",
        "model",
        "gamma",
        "test_rmse",
        "test_se",
        "wins",
        "tied",
    ]
    assert plain["summary"]["landmarks"] is None


def test_a_comparison_leaves_the_other_tables_alone_and_opens_on_its_own_view(fit, run):
    plain, compared = fit()["tables"], fit("--repeats", "3", "--against", "KNN", "ols")["tables"]
    assert [row["model"] for row in compared.pop("comparison")][-2:] == ["knn", "ols"]
    assert compared.items() <= plain.items()
    assert "the chosen linear has test RMSE 56.3 ± 1.4. It is a tie" in run("run", "fit", "--repeats", "10")


def test_a_users_estimator_runs_locally_but_not_in_a_class(fit, run):
    Path("mine.py").write_text(MODELS)
    ols, line = fit("--method", "ols", "--against", "mine.py:line")["tables"]["comparison"]
    assert line["model"] == "mine.py:line"
    assert line["test_rmse"] == pytest.approx(ols["test_rmse"])
    assert "mine.py:Broken predicted NaN" in run("run", "fit", "--against", "mine.py:Broken", status=2)
    assert "It defines: line, Broken" in run("run", "fit", "--against", "mine.py:lime", status=2)
    guest = Policy(guest=True, folder=Path.cwd())
    assert "class server" in run("run", "fit", "--against", "mine.py:line", status=2, policy=guest)
    Path("a.toml").write_text(
        'format = 1\ntitle = "A"\n[[steps]]\nlab = "fit"\ntext = "B"\nparams = {against = ["mine.py:line"]}'
    )
    assert "never runs code" in run("run", "a.toml", status=2)


def test_dropping_many_rows_names_the_columns_and_a_remedy(fit, gapped):
    (note,) = [note for note in fit(gapped, "--missing", "drop")["notes"] if "Dropped" in note]
    assert "12 of 41 rows for a missing value: 10 in age, 1 in price and 1 in town." in note
    assert "--missing mean keeps 11 rows more" in note


def test_by_default_gaps_are_filled_unless_they_cost_few_rows(fit, gapped):
    filled, dropped = fit(gapped), fit(gapped, "--drop", "age")
    assert filled["summary"]["rows"] == 40
    assert any("--missing drop" in note for note in filled["notes"])
    assert dropped["summary"]["rows"] == 39
    assert any("--missing mean keeps 1 row more" in note for note in dropped["notes"])


def test_gaps_are_filled_in_the_data_and_in_new_rows(fit, gapped):
    Path("new.csv").write_text("area,age,town\n60,,A\n60,40,Z\n")
    result = fit(gapped, "--missing", "mean", "--method", "ols", "--predict", "new.csv")
    notes = " ".join(result["notes"])
    assert result["summary"]["rows"] == 40
    assert result["summary"]["features"] == ["area", "age", "town=B"]
    assert "Filled 11 gaps with the mean of the training rows: 10 in age and 1 in town." in notes
    assert "Dropped 1 of 41 rows for a missing value: 1 in price." in notes
    table = engine.read_table(gapped, missing="mean")
    means = np.nanmean(table.X, axis=0)
    design = np.column_stack([np.ones(40), np.where(np.isnan(table.X), means, table.X)])
    theta = np.linalg.lstsq(design, table.y[:, 0])[0]
    expected = np.array([[1, 60, means[1], 0], [1, 60, 40, means[2]]]) @ theta
    assert [row["predicted"] for row in result["tables"]["new_predictions"]] == pytest.approx(expected)


def test_landmarks_get_a_note_and_the_only_weights(fit, monkeypatch):
    result = fit("--landmarks", "30", "--kernel", "gaussian")
    assert result["summary"]["landmarks"] == 30 == len(result["tables"]["weights"])
    monkeypatch.setattr("engine.selection.candidates.MAX_EXACT_ROWS", 200)
    monkeypatch.setattr("engine.selection.candidates.DEFAULT_LANDMARKS", 30)
    automatic = fit("--kernel", "gaussian")
    assert automatic["tables"] == result["tables"]
    assert any("30 landmark rows. --landmarks" in note for note in automatic["notes"])


class Watching(Context):
    def __init__(self):
        super().__init__()
        self.fractions, self.estimates = [], []

    def progress(self, fraction, stage=""):
        self.fractions.append(fraction)

    def estimate(self, compute, slow=False):
        self.estimates.append(compute())


@pytest.mark.parametrize("view", ["learning", "decomposition"])
def test_a_costly_view_shows_progress_and_estimates_and_is_computed_once(view, few_draws):
    context = Watching()
    params = LAB.params.parse({"method": "ridge"})
    _, scene = result_and_scene(State("fit", params, view), context)
    assert all(isinstance(each, Picture) and "first estimate" in each.sentence for each in context.estimates)
    assert context.estimates[0].panels
    assert max(context.fractions) > 0.7
    assert context.estimates[-1].readout == scene.picture.readout
    context.estimates.clear()
    result_and_scene(State("fit", params.changed(show_target=1), view, cursor=1), context)
    assert not context.estimates
    for change in (
        {"seed": 1},
        {"test_fraction": 0.3},
        {"standardize": False},
        {"s_min": 0},
        {"drop": "bmi"},
    ):
        state = State("fit", params.changed(**change), view)
        assert (
            result_and_scene(state, context)[1].picture.readout
            == result_and_scene(state, Context())[1].picture.readout
        )


def test_a_comparison_offers_the_splits_so_far():
    context = Watching()
    result = LAB.run(LAB.params.parse({"method": "ridge", "repeats": 3, "against": "ols"}), context)
    sentences = [
        LAB.view(None, result.params).draw(each, 0, Context()).sentence for each in context.estimates
    ]
    assert [sentence.split(":")[0] for sentence in sentences] == [
        "A first estimate, without ols",
        "A first estimate, from 1 of 3 splits",
        "A first estimate, from 2 of 3 splits",
    ]
    assert context.fractions == sorted(context.fractions)
    assert context.fractions[-1] <= 1


@pytest.mark.parametrize("form", ["json", "csv"])
def test_no_piece_of_the_output_holds_a_whole_table(form, monkeypatch):
    result = LAB.run(LAB.params.parse({"method": "ridge"}), Context())
    monkeypatch.setattr("tui.export.json_csv.ROWS_AT_ONCE", 17)
    assert max(piece.count("ridge") for piece in result_pieces(form, "fit", result, "predictions")) == 17


def test_writing_a_table_in_blocks_does_not_change_the_output(monkeypatch):
    result = LAB.run(LAB.params.parse({"method": "ridge"}), Context())
    whole = (
        "".join(result_pieces("json", "fit", result)),
        "".join(result_pieces("csv", "fit", result, "predictions")),
    )
    monkeypatch.setattr("tui.export.json_csv.ROWS_AT_ONCE", 17)
    assert (
        "".join(result_pieces("json", "fit", result)),
        "".join(result_pieces("csv", "fit", result, "predictions")),
    ) == whole
    assert json.dumps(json.loads(whole[0])) + "\n" == whole[0]


def test_a_model_with_one_huge_error_gets_no_tie_and_no_standard_error(tmp_path):
    rng = np.random.default_rng(0)
    x = np.append(rng.normal(size=199), 30)
    is_train = np.arange(200) < 100
    table = np.column_stack([x, is_train, np.tanh(x) + rng.normal(0, 0.1, 200)])
    np.savetxt(tmp_path / "far.csv", table, "%g", ",", header="x,train,y", comments="")
    values = {"data": str(tmp_path / "far.csv"), "split_column": "train", "kernel": ["poly", "laplace"]}
    result, scene = result_and_scene(State("fit", LAB.params.parse(values), "comparison"), Context())
    poly, laplace = result.table("comparison")["test_rmse"]
    assert poly > 100 * laplace
    assert result.table("comparison")["tied"].tolist() == [False, True]
    assert scene.picture.panels[1].table["test RMSE"][1].endswith("(rough)")
    assert scene.picture.panels[1].table["behind by"][1].endswith("(erratic)")


def test_a_close_tie_does_not_take_in_a_model_that_is_far_behind(tmp_path):
    rng = np.random.default_rng(0)
    x = np.append(rng.normal(size=199), 30)
    table = np.column_stack([x, np.arange(200) < 100, x + rng.normal(0, 0.1, 200)])
    np.savetxt(tmp_path / "far.csv", table, "%g", ",", header="x,train,y", comments="")
    values = {"data": str(tmp_path / "far.csv"), "split_column": "train", "kernel": ["linear", "poly"]}
    values["against"] = ["ridge"]
    _, scene = result_and_scene(State("fit", LAB.params.parse(values), "comparison"), Context())
    assert scene.picture.sentence.endswith("It is a tie with ridge.")
