"""The regression labs and the engine's functions share their keywords, defaults and numbers."""

import inspect
import json

import numpy as np
import pytest

import engine
from tui import labs
from tui.cli import main
from tui.core.params import fields

FOR_FILES_AND_SCREEN = {
    "data",
    "target",
    "features",
    "drop",
    "split_column",
    "predict",
    "encoding",
    "level",
    "show_model",
    "show_target",
}


def printed(capsys, *words):
    assert main(["run", *words, "--format", "json"]) == 0
    return json.loads(capsys.readouterr().out)


def assert_same(rows, columns):
    for name in rows[0]:
        cells = [np.nan if row[name] is None else row[name] for row in rows]
        assert cells == pytest.approx(list(columns(name)), nan_ok=True), name


@pytest.mark.parametrize(
    ("lab", "function"), [("tradeoff", "curve_risk"), ("linear", "linear_risk"), ("fit", "select_model")]
)
def test_each_parameter_is_a_keyword_with_the_same_default(lab, function):
    keywords = inspect.signature(getattr(engine, function)).parameters
    for name, field in fields(labs.load(lab).params).items():
        assert name in FOR_FILES_AND_SCREEN or keywords[name].default == field.default, name


@pytest.mark.parametrize(
    "command",
    [
        "tradeoff",
        "tradeoff --model kernel --kernel poly --degree 5 --gamma 2 --design random --trials 5 --seed 3",
        "linear",
        "linear --method lasso --design random --d 4 --decay 1 --s-step 4 --trials 5 --seed 3",
    ],
)
def test_a_runs_params_give_its_risk(command, capsys):
    output = printed(capsys, *command.split())
    function = engine.curve_risk if output["lab"] == "tradeoff" else engine.linear_risk
    risk = function(**output["params"])
    assert_same(output["tables"]["risk"], lambda name: getattr(risk, name))


@pytest.mark.parametrize(
    "flags",
    [
        "",
        "--gamma 0.1 2 --degree 2 --sample 25 --seed 4",
        "--method lasso --no-standardize --test-fraction 0.2",
    ],
)
def test_a_fits_params_give_its_tables_and_predictions(flags, tmp_path, capsys):
    file = tmp_path / "data.csv"
    np.savetxt(
        file, np.random.default_rng(0).normal(size=(40, 3)), delimiter=",", header="a,b,y", comments=""
    )
    output = printed(capsys, "fit", str(file), *flags.split())
    table = engine.read_table(file)
    selection = engine.select_model(table.X, table.y, **output["params"])
    for name in ("path", "best", "chosen"):
        assert_same(output["tables"][name], getattr(selection, name).get)
    new = printed(capsys, "fit", str(file), "--predict", str(file), *flags.split())["tables"][
        "new_predictions"
    ]
    assert [row["predicted"] for row in new] == pytest.approx(selection.predict(table.X).ravel())


def test_the_encoding_serves_the_data_and_the_new_rows(capsys, tmp_path):
    data, new = tmp_path / "data.csv", tmp_path / "new.csv"
    data.write_bytes("вес,цена\n1,2\n2,4\n4,8\n5,10\n".encode("cp1251"))
    new.write_bytes("вес\n3\n".encode("cp1251"))
    options = ["--encoding", "cp1251", "--target", "цена", "--method", "ols", "--test-fraction", "0"]
    output = printed(capsys, "fit", str(data), "--predict", str(new), *options)
    assert any(pytest.approx(6) in row.values() for row in output["tables"]["new_predictions"])
