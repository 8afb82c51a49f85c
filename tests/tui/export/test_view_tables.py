"""`--table chart`: the numbers that a view draws."""

import csv
import io
import json

import pytest

from tui import labs


def chart_rows(run, *words):
    return list(csv.DictReader(io.StringIO(run("run", *words, "--format", "csv", "--table", "chart"))))


def series(rows, name):
    return {float(row["x"]): float(row["y"]) for row in rows if row["series"] == name}


def test_the_chart_table_holds_the_curves_of_the_risk_table(run):
    risk = json.loads(run("run", "tradeoff", "--format", "json"))["tables"]["risk"]
    rows = chart_rows(run, "tradeoff")
    for label, column in (("bias²", "bias2"), ("variance", "variance"), ("test", "test")):
        assert series(rows, label) == {row["complexity"]: row[column] for row in risk}


def test_a_view_without_a_table_of_its_own_gives_its_formula(run):
    test = series(chart_rows(run, "linear", "--view", "vs-d", "--n", "30", "--sigma", "2"), "test")
    assert len(test) > 20
    assert test == pytest.approx({d: 4 + 4 * min(d, 30) / 30 for d in test})


def test_a_drawn_graph_gives_its_vertices_values(run):
    rows = [
        row
        for row in chart_rows(run, "spectrum", "path", "--n", "3", "--view", "graph")
        if row["series"] == "v₂"
    ]
    assert [row["x"] for row in rows] == ["1", "2", "3"]
    assert [float(row["y"]) ** 2 for row in rows] == pytest.approx([0.5, 0, 0.5])


@pytest.mark.parametrize("name", labs.LABS)
def test_every_view_has_a_chart_table_which_json_omits_by_default(run, name):
    lab = labs.load(name)
    assert "chart" not in json.loads(run("run", name, "--format", "json"))["tables"]
    for view in lab.views_for(lab.params.parse({})):
        document = json.loads(run("run", name, "--view", view.name, "--format", "json", "--table", "chart"))
        rows = document["tables"]["chart"]
        assert all(list(row) == ["panel", "series", "x", "y"] for row in rows)
        assert rows or view.name in ("matrices", "members")  # which are lines of text
