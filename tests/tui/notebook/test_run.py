"""`tui.run` gives what the command gives, for data in memory too, and shows itself in a notebook."""

import io
import json
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose

import graphs
import tui
from engine import InputError
from scripts.examples import run_command
from tui.export.json_csv import to_builtin
from tui.labs import LABS

CLUB = nx.relabel_nodes(nx.karate_club_graph(), lambda node: f"member {33 - node}")
RNG = np.random.default_rng(0)
BLOBS = RNG.standard_normal((60, 2)) + np.repeat([[0, 0], [20, 20]], 30, axis=0)
LINE = pd.DataFrame(
    {"$x^$": np.linspace(0, 1, 40), "<b>y</b>": np.linspace(0, 2, 40) + RNG.normal(0, 0.1, 40)}
)


@pytest.mark.parametrize("lab", LABS)
def test_each_lab_gives_the_commands_json(lab):
    document = json.loads(run_command(f"run {lab} --format json"))
    result = tui.run(lab)
    assert (result.summary, result.params) == (document["summary"], document["params"])
    assert len(result.notes) == len(document["notes"])
    assert list(result.tables) == list(document["tables"])
    for name, rows in document["tables"].items():
        table = result.tables[name]
        assert to_builtin(table) == {column: [row[column] for row in rows] for column in table}
        assert pd.DataFrame(table).shape == pl.DataFrame(table).shape == (len(rows), len(table))
        assert pl.Object not in pl.DataFrame(table).dtypes


def test_the_sentence_is_the_commands():
    printed = " ".join(run_command("run tradeoff --model poly --cursor 3").split())
    assert tui.run("tradeoff", model="poly", cursor=3).sentence in printed


@pytest.mark.parametrize(
    "data",
    [
        CLUB,
        nx.to_numpy_array(CLUB),
        nx.to_scipy_sparse_array(CLUB),
        nx.to_pandas_adjacency(CLUB).iloc[:, ::-1],
        nx.to_pandas_edgelist(CLUB),
        pl.from_pandas(nx.to_pandas_edgelist(CLUB)),
    ],
    ids=["networkx", "dense", "sparse", "adjacency frame", "pandas edges", "polars edges"],
)
@pytest.mark.parametrize(("weights", "expected"), [(True, 1.1871), (False, 0.4685)])
def test_a_graph_in_any_form(data, weights, expected):
    assert tui.run("spectrum", data, weights=weights).summary["lambda2"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("data", [BLOBS, BLOBS.tolist(), pd.DataFrame(BLOBS), pl.DataFrame(BLOBS)], ids=type)
def test_points_in_any_form(data):
    assert tui.run("cluster", data).tables["clusters"]["size"].tolist() == [30, 30]


VALUES = pd.Series(np.arange(34.0), list(CLUB))


@pytest.mark.parametrize("values", [VALUES.sort_index(), VALUES.to_dict(), VALUES.to_numpy()], ids=type)
def test_values_are_matched_to_the_vertices(values):
    table = pd.DataFrame(tui.run("smooth", CLUB, values=values, lam=0.01).tables["signal"]).set_index(
        "vertex"
    )
    assert_allclose(table.loc[list(CLUB), "smoothed"], graphs.smooth(CLUB, VALUES, lam=0.01))


def test_values_follow_the_index_of_a_frame_of_points():
    points = pd.DataFrame(BLOBS)
    table = tui.run("smooth", points, values=points[0].iloc[::-1], lam=1e-9).tables["signal"]
    assert_allclose(table["smoothed"], BLOBS[:, 0], atol=1e-3)


def test_some_values_are_matched_to_the_index_of_a_frame_of_points():
    table = tui.run("smooth", pd.DataFrame(BLOBS), values={0: 5, 1: 6, 59: 9}, lam=1e-9).tables["signal"]
    assert_allclose(table["smoothed"][[0, 1, 59]], [5, 6, 9], atol=1e-3)


def test_many_columns_of_whole_numbers_are_points_unless_they_are_named_as_ends():
    frame = pd.DataFrame(np.random.default_rng(0).integers(1, 9, (50, 4)), columns=list("pqrs"))
    assert tui.run("cluster", frame).summary["vertices"] == 50
    assert tui.run("cluster", frame.rename(columns={"r": "source", "s": "target"})).summary["vertices"] == 8


def test_a_chart_of_names_and_numbers_goes_into_polars():
    assert pl.DataFrame(tui.run("fit", view="data").tables["chart"]).columns == ["panel", "series", "x", "y"]


def test_new_rows_may_be_a_frame():
    result = tui.run("fit", LINE, method="ols", predict=pl.DataFrame({"$x^$": [0.5]}))
    assert_allclose(result.tables["new_predictions"]["predicted"], [1], atol=0.05)


def test_an_index_is_a_feature_only_if_it_is_asked_for():
    frame = LINE.set_axis(pd.Index(np.arange(40) ** 2, name="size"))
    assert tui.run("fit", frame).summary["features"] == ["$x^$"]
    assert tui.run("fit", frame, features="size").summary["features"] == ["size"]


def test_numpy_values_serve_as_parameters():
    result = tui.run("fit", LINE, kernel="gaussian", gamma=np.logspace(0, 1, 2), seed=np.int64(3))
    assert result.tables["best"]["gamma"].tolist() == [1, 10]


def test_a_later_change_to_the_frame_or_a_table_changes_nothing():
    frame = LINE.copy()
    result = tui.run("fit", frame)
    before = result.tables["predictions"]["actual"].tolist()
    frame.iloc[:, 1] = 0.0
    result.tables["predictions"]["actual"][:] = 0
    assert result.tables["predictions"]["actual"].tolist() == before


@pytest.mark.parametrize(
    ("use", "fault"),
    [
        (lambda: tui.run("fitt"), "no lab 'fitt'"),
        (lambda: tui.run("tradeoff", LINE), "makes its own data"),
        (lambda: tui.run("tradeoff", sigma=-1), "sigma must be"),
        (lambda: tui.run("tradeoff", predict=LINE), "no parameter 'predict'"),
        (lambda: tui.run("tradeoff", truth=np.sin), "engine.curve_risk"),
        (lambda: tui.run("tradeoff", view="none"), "no view 'none'"),
        (lambda: tui.run("fit", CLUB), "data is a graph"),
        (lambda: tui.run("spectrum", "ring", graph="path"), "Keep one"),
    ],
)
def test_bad_arguments_are_named(use, fault):
    with pytest.raises(InputError, match=fault):
        use()


def test_a_figure_is_in_the_datas_own_units():
    result = tui.run("tradeoff", model="poly")
    table = next(iter(result.tables.values()))
    curves = [line.get_ydata() for axes in result.figure().axes for line in axes.lines]
    assert any(len(curve) == len(table["test"]) and np.allclose(curve, table["test"]) for curve in curves)


def test_every_view_can_be_saved_whatever_the_columns_are_called():
    result = tui.run("fit", LINE, method="ols")
    for view in result.views:
        out = io.StringIO()
        result.figure(view).savefig(out, format="svg")
        assert "<svg" in out.getvalue()


def test_the_display_has_the_chart_and_escapes_names():
    html = tui.run("fit", LINE)._repr_html_()
    assert 'src="data:image/png;base64,' in html
    assert "&lt;b&gt;y" in html
    assert "<b>y" not in html


def test_the_text_form_has_the_sentence():
    result = tui.run("spectrum", "ring")
    assert repr(result).startswith(f"spectrum: {result.sentence}\n")


def test_matplotlib_is_left_alone_and_no_screen_is_loaded():
    script = """
import sys, tui, matplotlib
matplotlib.use("svg")
before = dict(matplotlib.rcParams)
result = tui.run("spectrum", "ring")
result.figure(), result._repr_html_()
loaded = {"textual", "matplotlib.pyplot", "pandas", "polars"} & set(sys.modules)
print(dict(matplotlib.rcParams) == before, *loaded)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["True"]
