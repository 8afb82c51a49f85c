import networkx as nx
import numpy as np
import pytest

import graphs
from engine.errors import InputError
from graphs.classics import classic
from graphs.smoothing import iterative
from tests.tui.labs.graph.support import picture, run, screen
from tests.tui.labs.graph.test_sentences import check, pictures, settings
from tui.core.context import Context
from tui.core.policy import Policy
from tui.labs.smooth import LAB
from tui.workspace.scene import run_lab


@pytest.fixture
def values_file(tmp_path):
    def write(values):
        path = tmp_path / "values.csv"
        rows = [f'"{label}",{value}' for label, value in values.items()]
        path.write_text("\n".join(["vertex,value", *rows]), encoding="utf-8")
        return str(path)

    return write


def test_the_lab_gives_the_librarys_numbers_at_the_least_error(values_file):
    values = np.sin(np.arange(40) / 5) + np.random.default_rng(0).normal(0, 0.4, 40)
    values[::3] = np.nan
    result = run("smooth", graph="path", n=40, values=values_file(dict(enumerate(values, 1))))
    validation = result.table("validation")
    assert list(validation) == ["complexity", "cv_rmse"]
    lam = validation["complexity"][validation["cv_rmse"].argmin()]
    assert (result.summary["best_complexity"], result.summary["predicted"]) == (lam, 14)
    signal = result.table("signal")
    assert list(signal) == ["vertex", "noisy", "smoothed"]
    assert signal["noisy"] == pytest.approx(values, nan_ok=True)
    assert signal["smoothed"] == pytest.approx(graphs.smooth(graphs.path(40), values, lam))


def test_what_cannot_be_matched_predicted_or_left_out_is_named(values_file):
    file = values_file({"a": 1, "c": 3, "d": 9, "zed": 4})
    result = run("smooth", edges="a-b-c d-e f-g h", values=file, lam=0)
    assert result.table("signal")["smoothed"] == pytest.approx([1, 2, 3, 9, 9, *[np.nan] * 3], nan_ok=True)
    unmatched, unreached, alone = result.notes[:3]
    assert "matching no vertex: 'zed'" in unmatched
    assert unreached == "No prediction for 3 vertices in 2 components with no value: 'f', 'g' and 'h'."
    assert alone.endswith("no other in the same component: 'd'.")
    assert (result.summary["best_cv_rmse"], result.summary["components"]) == (pytest.approx(2), 4)


def test_an_attribute_is_found_in_any_case(tmp_path):
    g = nx.path_graph(3)
    nx.set_node_attributes(g, {0: 2.0, 2: 4.0}, "Depth")
    nx.write_graphml(g, tmp_path / "wells.graphml")
    result = run("smooth", graph=str(tmp_path / "wells.graphml"), values="depth", lam=0)
    assert result.table("signal")["smoothed"] == pytest.approx([2, 3, 4])


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"graph": "karate", "values": "age"}, "no attribute 'age'. It has 'club'"),
        ({"graph": "karate", "values": "club"}, "holds text"),
        ({"values": "absent.csv"}, "There is no file absent.csv"),
        ({"graph": "-", "values": "-"}, "not both"),
    ],
)
def test_refusals_blame_the_values(values, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        run("smooth", **values)
    assert "values" in refusal.value.fields


def test_a_changed_file_is_read_again(values_file):
    context = Context()
    for last in (3, 500):
        params = run("smooth", graph="path", n=2, values=values_file({1: 0, 2: last})).params
        assert run_lab("smooth", params, context).table("signal")["noisy"][1] == last


def test_a_student_in_a_class_reads_only_its_files_or_standard_input(values_file, tmp_path):
    outside = values_file({1: 5})
    folder = tmp_path / "class"
    folder.mkdir()
    (folder / "offered.csv").write_text("1,7\n")
    context = Context(Policy(guest=True, folder=folder, stdin=b"1,8\n"))
    for name, expected in (("offered.csv", 7), ("-", 8)):
        assert run("smooth", context, graph="path", values=name).table("signal")["noisy"][0] == expected
    for name in (outside, "../values.csv"):
        with pytest.raises(InputError, match="not among the class's files"):
            run("smooth", context, graph="path", values=name)


def test_the_drawings_share_a_scale_and_mark_the_gaps(values_file):
    drawn = picture("smooth", "graph", graph="path", n=3, values=values_file({1: 10, 3: 30}), lam=0)
    measured, smoothed = (panel.layers[0] for panel in drawn.panels)
    assert (measured.centre, measured.scale) == (smoothed.centre, smoothed.scale) == (20, 10)
    assert smoothed.values == pytest.approx([10, 20, 30])
    assert "× none" in "".join(screen(drawn))


def clauses(result, values, cursor):
    complexity = result.table("validation")["complexity"]
    errors = result.table("validation")["cv_rmse"]
    g = result.data.loaded.graph.to_networkx()
    parts = [[values[v] for v in part if v in values] for part in nx.connected_components(g)]
    reached = sum(len(part) for part in nx.connected_components(g) if part & values.keys())
    validated = np.array([value for part in parts if len(part) > 1 for value in part])
    if not len(validated):
        return {
            r"Predicted # vert\w+ with no value": [reached - len(values)],
            "No component has two values, so none can be left out and predicted": True,
        }
    other_means = (sum(values.values()) - validated) / (len(values) - 1)
    baseline = np.sqrt(np.mean((validated - other_means) ** 2))
    least = np.nanmin(errors)
    return {
        r"Predicted # vert\w+ with no value": [reached - len(values)],
        "At . = #, a left-out value is predicted with RMSE #": [complexity[cursor], errors[cursor]],
        "guessing the mean gives #": [baseline],
        "At . = #, some value cannot be predicted from the others, so there is no leave-one-out error": (
            np.isnan(errors[cursor]) and [complexity[cursor]]
        ),
        "At . = #, leave-one-out RMSE is #": len(errors) == 1 and [complexity[0], least],
        "Leave-one-out RMSE is # wherever it is known": np.isclose(np.nanmax(errors), least) and [least],
        r"Leave-one-out RMSE is lowest at . = # \(#\)": [result.summary["best_complexity"], least],
        r"That is no better than guessing the mean of the other values \(#\)": (
            least > baseline - 1e-6 and [baseline]
        ),
        "That is less than 1% below": 0.99 * baseline < least < baseline,
        "That is # below": lambda _: [1 - least / baseline],
        r"the error of guessing the mean \(#\)": [baseline],
    }


@pytest.mark.parametrize("seed", range(3))
def test_every_sentence(seed, values_file):
    for setting, rng in settings(seed):
        labels = run("spectrum", **setting, count=1).data.loaded.graph.labels
        share = rng.choice([0, 0.5, 1, 1])
        spread = rng.choice([0, 1, 1, 1000])
        drift = np.cumsum(rng.normal(0, spread, len(labels))) + 5
        values = {v: y for v, y in zip(labels, drift, strict=True) if v == labels[0] or rng.random() < share}
        result = run(
            "smooth",
            **setting,
            **rng.choice([{}, {}, {"lam": 0}, {"s_min": -60, "s_max": 60, "s_step": 20}]),
            values=values_file(values),
            filter=str(rng.choice(["ridge", "heat", "truncate"])) if share == 1 else "ridge",
        )
        for _, cursor, drawn in pictures("smooth", result, rng):
            check(drawn.sentence, clauses(result, values, cursor))


def test_a_column_of_a_table_of_points_gives_values_and_is_no_coordinate(tmp_path):
    rng = np.random.default_rng(0)
    X = rng.random((40, 2))
    heights = 1000 * rng.random(40)
    heights[::4] = np.nan
    np.savetxt(tmp_path / "sites.csv", np.c_[X, heights], delimiter=",", header="x,y,Height", comments="")
    result = run("smooth", graph=str(tmp_path / "sites.csv"), points=True, values="height", lam=0.01)
    expected = graphs.smooth(graphs.from_points(X), heights, lam=0.01)
    assert result.table("signal")["smoothed"] == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("kind", ["ridge", "heat", "truncate"])
def test_the_library_chooses_what_the_lab_chooses(kind, values_file):
    graph = classic("lesmis")
    values = dict(zip(graph.labels, np.log(graph.degrees).tolist(), strict=True))
    result = run("smooth", graph="lesmis", filter=kind, values=values_file(values))
    smoothed = graphs.smooth(graph, values, filter=kind)
    assert smoothed.lam == result.summary["best_complexity"]
    assert smoothed.cv_rmse == pytest.approx(result.summary["best_cv_rmse"])
    assert smoothed == pytest.approx(result.table("signal")["smoothed"])


def test_a_large_graph_is_smoothed_and_its_errors_are_marked_as_estimates(values_file, monkeypatch):
    monkeypatch.setattr(iterative, "_FOLD_BUDGET", 1)  # one fold, as on a far larger graph
    n = 6000
    truth = np.sin(np.arange(n) / 200)
    values = truth + np.random.default_rng(0).normal(0, 0.5, n)
    values[::3] = np.nan
    result = run("smooth", graph="path", n=n, values=values_file(dict(enumerate(values, 1))))
    summary = result.summary
    assert np.sqrt(np.mean((result.table("signal")["smoothed"] - truth) ** 2)) < 0.1
    assert abs(summary["best_cv_rmse"] - 0.5) < 3 * summary["best_cv_rmse_se"]
    assert "hiding 400 of the 4,000 values" in result.notes[0]
    assert list(result.table("validation")) == ["complexity", "cv_rmse", "cv_rmse_se"]
    drawn = LAB.view("validation", result.params).draw(result, result.data.best, Context())
    assert [name for name, text in drawn.readout.items() if "±" in text] == ["CV RMSE", "train RMSE", "df"]


def test_a_long_path_is_thinned_for_its_chart_and_keeps_its_outlier(tmp_path, monkeypatch):
    monkeypatch.setattr("tui.labs.smooth.values_views.MAX_VERTICES_PLOTTED", 10)
    file = tmp_path / "values.csv"
    file.write_text("vertex,value\n" + "".join(f"{v},{50 if v == 77 else v / 100}\n" for v in range(1, 201)))
    measured = picture("smooth", "fit", graph="path", n=200, values=str(file)).panels[0].layers[0]
    assert len(measured.x) <= 30
    assert measured.y == pytest.approx(np.where(measured.x == 77, 50, measured.x / 100))
    assert 77 in measured.x
