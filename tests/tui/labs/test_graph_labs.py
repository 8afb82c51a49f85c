import math
import pickle
import subprocess
import sys

import networkx as nx
import numpy as np
import pytest
import scipy.linalg

from engine.errors import InputError
from engine.limits import Limits
from graphs import spectra
from tui import labs
from tui.charts.model import Line, Network
from tui.core.context import Context
from tui.core.policy import Policy
from tui.labs.graph import load
from tui.labs.graph.catalogue import ABOUT, FAMILIES


def run(name, context=None, **values):
    lab = labs.load(name)
    return lab.run(lab.params.parse(values), context or Context())


def picture(name, view, at=None, **values):
    result = run(name, **values)
    view = labs.load(name).view(view, result.params)
    track = view.cursor_axis and view.cursor_axis(result)
    return view.draw(result, (track.default_index if track else 0) if at is None else at, Context())


SETTINGS = [
    *({"graph": name} for name in [*FAMILIES, "karate", "lesmis", "florentine"]),
    *(
        {"graph": name, "n": n, "k": n - 1}
        for name in ("path", "star", "hypercube", "barbell")
        for n in (1, 2)
    ),
    {"graph": "random", "p": 0, "n": 20},
    {"graph": "ring", "remove": "1-2 5", "add": "1-x:0.5", "layout": "spectral"},
    {"graph": "barbell", "n": 4, "remove": "4-5"},
    {"edges": "1-2 3", "layout": "natural"},
    {"edges": "1-2", "remove": "1"},
]


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("values", SETTINGS, ids=lambda values: " ".join(map(str, values.values())))
@pytest.mark.parametrize("name", ["spectrum", "cluster", "smooth"])
def test_every_view_of_every_kind_of_graph(name, values, laplacian):
    context = Context()
    result = run(name, context, laplacian=laplacian, **values)
    for table in result.tables:
        assert len({len(column) for column in result.table(table).values()}) == 1
    for view in labs.load(name).views:
        track = view.cursor_axis and view.cursor_axis(result)
        for at in {0, track.default_index, len(track.values) - 1} if track else {0}:
            shown = pickle.loads(pickle.dumps(view.draw(result, at, context)))
            assert 0 < len(shown.sentence) <= 150
            assert shown.explanation or not shown.panels


def test_the_default_of_each_lab_needs_numpy_alone():
    script = """
import sys
from tui import labs
from tui.core.context import Context
for lab in map(labs.load, ("spectrum", "cluster", "smooth")):
    lab.views[0].draw(lab.run(lab.params(), Context()), 0, Context())
print({"scipy", "networkx", "sklearn"} & set(sys.modules))
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("spectrum", {"graph": "ring", "n": 2}, "A ring needs 3 vertices"),
        ("spectrum", {"graph": "rnig"}, "Did you mean ring"),
        ("spectrum", {"graph": "ring", "edges": "1-2"}, "graph ring and edges"),
        ("spectrum", {"graph": "hypercube", "k": 30, "add": "0-1"}, "the limit is"),
        ("spectrum", {"graph": "tree", "k": 15, "count": 60_000}, "the limit is"),
        ("cluster", {"graph": "example", "clusters": 7}, "only 6 vertices"),
        ("cluster", {"graph": "karate", "attribute": "age"}, "Choose from: club"),
        ("cluster", {"graph": "complete", "n": 100_000}, "the limit is"),
        ("smooth", {"graph": "path", "n": 5001}, "the limit is 5,000"),
        ("smooth", {"s_min": 3, "s_max": 1}, "s-min"),
    ],
)
def test_refusals(name, values, cause):
    with pytest.raises(InputError, match=cause):
        run(name, **values)


@pytest.mark.parametrize("name", ["spectrum", "cluster", "smooth"])
def test_weights_get_one_note(name, tmp_path):
    (tmp_path / "w.txt").write_text("a b 2\nb c 3\n")
    for graph, times in (("lesmis", 1), (str(tmp_path / "w.txt"), 1), ("karate", 0)):
        assert sum("--no-weights" in note for note in run(name, graph=graph).notes) == times


def test_a_classrooms_lower_limits_hold():
    context = Context(Policy(limits=Limits(vertices=100, edges=200, whole_spectrum=50)))
    for name, values in [
        ("spectrum", {"graph": "path", "n": 101}),
        ("spectrum", {"graph": "random", "n": 90}),
        ("spectrum", {"graph": "barbell", "n": 20}),
        ("smooth", {"graph": "path", "n": 51}),
    ]:
        with pytest.raises(InputError, match="the limit is"):
            run(name, context, **values)


# The spectrum lab


def test_summary_and_table():
    result = run("spectrum", graph="Hypercube", k=4, count=7)
    assert result.summary == {"vertices": 16, "edges": 32, "components": 1, "lambda2": 2, "lambda_max": 8}
    assert [list(column) for column in result.table("spectrum").values()] == [[0, 2, 4], [1, 4, 2]]
    assert run("spectrum", count=1).summary["lambda2"] == pytest.approx(0.72158639)
    assert run("spectrum", edges="1").summary["lambda2"] is None


@pytest.mark.parametrize("values", [{"graph": "hypercube", "k": 50}, {"graph": "path", "n": 10**6}])
def test_huge_families_build_nothing_and_say_why_a_view_is_absent(values):
    result = run("spectrum", **values)
    shown = {
        view.name: view.draw(result, result.summary["vertices"] - 1, Context())
        for view in labs.load("spectrum").views
    }
    assert "No drawing" in shown["graph"].sentence
    assert not shown["matrices"].panels
    assert max(len(pickle.dumps(each)) for each in shown.values()) < 100_000
    assert not {"edges", "labels"} & set(vars(result.data.subject.graph))


def test_a_large_graph_gets_its_lowest_eigenvalues_and_a_note(tmp_path):
    file = tmp_path / "ring.txt"
    file.write_text("".join(f"{i} {(i + 1) % 3000}\n" for i in range(3000)) + "a b\n")
    result = run("spectrum", graph=str(file))
    assert result.table("spectrum")["multiplicity"].tolist() == [2, 2, 2, 2, 2, 1]
    assert (result.summary["lambda2"], result.summary["lambda_max"]) == (0, pytest.approx(4))
    assert any("lowest 11 of 3,002" in note and "sparse" in note for note in result.notes)
    largest = run("spectrum", graph=str(file), largest_component=True)
    assert largest.summary["lambda2"] == pytest.approx(4 * math.sin(math.pi / 3000) ** 2)


def test_removing_a_bridge_takes_the_second_eigenvalue_to_zero():
    values = {"graph": "barbell", "n": 3, "remove": "3-4"}
    summary = run("spectrum", **values).summary
    assert (summary["components"], summary["lambda2"]) == (2, 0)
    assert summary["lambda2_before"] == pytest.approx((5 - math.sqrt(17)) / 2)
    shown = picture("spectrum", "values", **values)
    assert [layer.label for layer in shown.panels[0].layers[:3]] == ["before", "repeated", "after the edit"]
    assert "to 0: the graph has 2 components" in shown.sentence


def test_an_edit_leaves_the_vertices_in_place():
    old, new = (
        picture("spectrum", "graph", graph="karate", remove=text).panels[0].layers[0] for text in ("", "0-1")
    )
    assert np.array_equal(old.positions, new.positions)
    assert len(new.edges) == len(old.edges) - 1


def test_the_cursor_picks_each_eigenvector_of_a_repeated_value():
    angles = 2 * np.pi * np.arange(1, 9) / 8
    for at, wave in ((1, np.cos), (2, np.sin)):
        layer = picture("spectrum", "graph", at, graph="ring", n=8).panels[0].layers[0]
        assert isinstance(layer, Network)
        assert layer.values == pytest.approx(wave(angles) / 2)
    assert labs.load("spectrum").views[0].cursor_axis(run("spectrum", edges="1-2 3-4 5")).default_index == 3


@pytest.mark.parametrize(
    ("values", "at", "words"),
    [
        ({"graph": "ring", "n": 20}, 1, "positive at 9 vertices and negative at 9, with 0 at the rest"),
        ({"graph": "path", "n": 5}, 1, "positive at 2 vertices and negative at 2, with 0 at the rest"),
        ({"graph": "path", "n": 6}, 3, "changes sign across 3 of 5 edges"),
        ({"edges": "1-2-3-4 5"}, 2, "changes sign across 1 of 3 edges"),
    ],
)
def test_a_change_of_sign_by_way_of_zero_is_not_counted_as_none(values, at, words):
    assert words in picture("spectrum", "graph", at, **values).sentence


def test_a_level_bar_spans_the_copies_of_each_value_and_joins_no_others():
    shown = picture("spectrum", "values", graph="hypercube", k=4)
    x, y = (np.reshape(axis, (-1, 3)) for axis in (shown.panels[0].layers[0].x, shown.panels[0].layers[0].y))
    assert x[:, :2].round().tolist() == [[1, 1], [2, 5], [6, 11], [12, 15], [16, 16]]
    assert y[:, 0].tolist() == y[:, 1].tolist() == [0, 2, 4, 6, 8] and np.isnan(y[:, 2]).all()
    assert shown.sentence.endswith("1, 4, 6, 4, 1.")
    assert picture("spectrum", "values", graph="hypercube", count=3).sentence.endswith("further copies.")
    assert picture("spectrum", "values", graph="karate").sentence.endswith("One value repeats: 2, 5 times.")
    assert not any(isinstance(layer, Line) for layer in picture("spectrum", "values").panels[0].layers)


@pytest.mark.parametrize(
    ("name", "n", "labelled"), [("spectrum", 3, True), ("cluster", 10, False), ("smooth", 3, False)]
)
def test_a_drawing_has_its_names_even_where_they_are_not_drawn(name, n, labelled):
    layer = picture(name, "graph", graph="grid", n=n).panels[0].layers[0]
    assert (layer.names[-1], layer.labelled) == (f"{n},{n}", labelled)


def test_labels_with_commas_are_listed_apart():
    assert picture("spectrum", "matrices", graph="grid", n=1, width=2).panels[0].lines[0] == "V = {1,1; 1,2}"
    assert picture("cluster", "members", edges='"a,b"-c', clusters=1).panels[0].lines == ["a,b; c"]


@pytest.mark.parametrize("name", ["karate", "lesmis", "florentine"])
def test_a_description_states_the_true_size(name):
    assert str(run("spectrum", graph=name).summary["vertices"]) in ABOUT[name].split()


def test_the_matrices():
    sets, adjacency, degrees, laplacian = picture("spectrum", "matrices", edges="a-b:2 b-c").panels
    assert sets.lines == ["V = {a, b, c}", "E = {a-b, b-c}"]
    assert [sheet.lines[2] for sheet in (adjacency, degrees, laplacian)] == [
        "b 2 0 1",
        "b 0 3 0",
        "b -2  3 -1",
    ]
    wide = picture("spectrum", "matrices", graph="star", n=20).panels[3]
    assert list(wide.table["1"]) == [19, *[-1] * 19]


PUBLIC = [
    ("facebook_combined.txt", 4039, 88234, 1, 0.01814764755, 1046.005188),
    ("facebook_ego0.edges", 333, 2519, 5, 0.04835028067, 78.19279421),
    ("routes.dat", 3425, 19256, 8, 0.02365402106, 249.2197740),
    ("virgin_america.csv", 21, 33, 1, 0.8511857026, 20.00332073),
    ("Arpanet19728.gml", 29, 32, 1, 0.1323421117, 4.888018265),
    ("Arpanet19728.graphml", 29, 32, 1, 0.1323421117, 4.888018265),
    ("football.gml", 115, 613, 1, 1.459001355, 15.66241563),
    ("jagmesh7.mtx", 1138, 3156, 1, 0.003801596789, 8.908572395),
    ("USAir97.net", 332, 2126, 1, 0.1204842021, 140.0294290),
    ("lopho_network.csv", 21, 52, 1, 0.1362231511, 8.951441993),
    ("out.opsahl-powergrid", 4941, 6594, 1, 0.0007592122114, 20.10961638),
    ("out.loc-brightkite_edges", 58228, 214078, 547, 0.0288577223, 1135.038494),
]


@pytest.mark.parametrize(("file", "n", "m", "pieces", "second", "top"), PUBLIC)
def test_public_graphs(public_data, file, n, m, pieces, second, top):
    context = Context()
    values = {"graph": str(public_data / "graphs" / file), "weights": False}
    values["columns"] = [3, 5] if file == "routes.dat" else []
    whole = run("spectrum", context, **values).summary
    assert (whole["vertices"], whole["edges"], whole["components"]) == (n, m, pieces)
    assert whole["lambda2"] == (0 if pieces > 1 else pytest.approx(second, rel=2e-9))
    largest = run("spectrum", context, **values, largest_component=True, count=10).summary
    assert (largest["lambda2"], whole["lambda_max"]) == pytest.approx((second, top), rel=2e-9)


def test_weighted_air_routes(public_data):
    summary = run("spectrum", graph=str(public_data / "graphs/USAir97.net")).summary
    assert summary["lambda2"] == pytest.approx(0.0008916645997, rel=1e-9)


# The cluster lab


def test_the_example_in_two():
    result = run("cluster", graph="example", clusters=2)
    second = np.linalg.eigvalsh(
        nx.normalized_laplacian_matrix(result.data.subject.graph.to_networkx()).toarray()
    )[1]
    assert list(result.table("vertices")["vertex"]) == list("123456")
    assert list(result.table("vertices")["cluster"]) == [1, 1, 2, 2, 1, 2]
    for laplacian in ("normalized", "combinatorial"):
        summary = run("cluster", graph="example", clusters=2, laplacian=laplacian).summary
        names = ("cut_edges", "conductance", "cheeger_lower", "cheeger_upper")
        assert [summary[name] for name in names] == pytest.approx(
            [2, 1 / 3, second / 2, math.sqrt(2 * second)]
        )


def test_a_square_grid_has_no_one_answer():
    result = run("cluster", graph="grid", n=4, clusters=2)
    assert result.summary["cut_edges"] == 4
    assert any("not unique" in note and "₂ is double" in note for note in result.notes)


@pytest.mark.parametrize(
    ("values", "unique"),
    [
        ({"graph": "path", "n": 6, "clusters": 2}, True),
        ({"graph": "path", "n": 7, "clusters": 2}, False),
        ({"graph": "ring", "n": 9, "clusters": 3}, False),
        ({"graph": "planted"}, True),
    ],
)
def test_symmetry_that_leaves_a_choice_is_noted(values, unique):
    assert any("not unique" in note for note in run("cluster", **values).notes) != unique


def test_more_components_than_clusters():
    result = run("cluster", edges="1-2-3 4-5 6", clusters=2)
    assert [result.summary[name] for name in ("cut_edges", "conductance", "cheeger_upper")] == [0, 0, 0]
    assert any("not unique" in note for note in result.notes)


def test_the_order_of_lines_changes_no_cluster(tmp_path):
    edges, tables = list(nx.convert_node_labels_to_integers(nx.grid_2d_graph(6, 6)).edges), []
    for name, lines in (("a.txt", edges), ("b.txt", [edge[::-1] for edge in reversed(edges)])):
        (tmp_path / name).write_text("".join(f"{u} {v}\n" for u, v in lines))
        results = [run("cluster", graph=str(tmp_path / name), clusters=k) for k in (2, 5)]
        tables.append([list(result.table("vertices")["cluster"]) for result in results])
    assert tables[0] == tables[1]


def test_many_cut_edges_are_left_out_of_the_drawing_and_the_sentence_says_so():
    values = {"graph": "planted", "q": 0.2, "p": 0.9}
    shown, summary = picture("cluster", "graph", **values), run("cluster", **values).summary
    assert len(shown.panels[0].layers[0].edges) == summary["edges"] - summary["cut_edges"]
    assert shown.sentence.endswith("Cut edges are not drawn.")


def test_the_widest_gap_is_said_to_be_among_those_compared():
    # The example's gaps are 0.45, 0.43, 0.41, 0.24 and 0.32: the first of all is wider than any compared.
    assert "K from 2 to 5, the widest follows ν₂" in picture("cluster", "gap", graph="example").sentence


def test_agreement_with_an_attribute():
    summary = run("cluster").summary
    assert (summary["clusters"], summary["attribute"], summary["adjusted_rand"]) == (3, "group", 1)
    assert picture("cluster", "agreement").panels[0].table["2"] == ["", 12, ""]


@pytest.mark.parametrize("seed", range(3))
def test_football_conferences(public_data, seed):
    summary = run("cluster", graph=str(public_data / "graphs/football.gml"), clusters=12, seed=seed).summary
    assert (summary["attribute"], summary["adjusted_rand"]) == ("value", pytest.approx(0.897, abs=5e-4))


# The smooth lab


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
@pytest.mark.parametrize("graph", ["florentine", "torus"])
@pytest.mark.parametrize("kind", ["ridge", "heat"])
def test_risk_equals_that_of_the_filters_matrix(kind, graph, laplacian):
    result = run("smooth", graph=graph, n=4, filter=kind, lam=0.03, sigma=0.5, laplacian=laplacian)
    other, signals = result.data.subject.graph.to_networkx(), result.table("signal")
    matrix = (nx.normalized_laplacian_matrix if laplacian == "normalized" else nx.laplacian_matrix)(
        other
    ).toarray()
    n, f = len(other), signals["truth"]
    hat = (
        scipy.linalg.expm(-n * 0.03 * matrix)
        if kind == "heat"
        else np.linalg.inv(np.eye(n) + n * 0.03 * matrix)
    )
    bias2, variance = np.mean((f - hat @ f) ** 2), 0.25 * np.sum(hat**2) / n
    test = 0.25 + bias2 + variance
    expected = [0.03, np.trace(hat), test - 0.5 * np.trace(hat) / n, test, 0, bias2, variance, 0.25]
    assert [column[0] for column in result.table("risk").values()] == pytest.approx(expected)
    assert signals["smoothed"] == pytest.approx(hat @ signals["noisy"])


def test_truncation_is_least_squares_and_never_splits_an_eigenspace():
    table = run("smooth", graph="ring", n=600, filter="truncate", sigma=2).table("risk")
    assert table["complexity"].tolist() == [*range(1, 600, 2), 600]
    assert table["variance"] == pytest.approx(4 * table["complexity"] / 600)
    assert table["train"][-1] == 0


@pytest.mark.parametrize(
    ("signal", "expected"),
    [
        ("wave", [1, 0.5, -0.5, -1]),
        ("step", [1, 1, -1, -1]),
        ("ripple", [1, -0.5, -0.5, 1]),
        ("rough", [1, -1, 1, -1]),
    ],
)
def test_the_signals(signal, expected):
    truth = run("smooth", edges="1-2-3-4 5", signal=signal).table("signal")["truth"]
    assert truth == pytest.approx([*expected, 1])


def test_the_default_risk_has_a_valley():
    test = run("smooth").table("risk")["test"]
    assert min(test[0], test[-1]) > 1.5 * test.min()


def test_noise_and_penalty_reuse_the_spectrum(monkeypatch):
    calls, context = [], Context()
    monkeypatch.setattr(load, "solve", lambda *arguments: calls.append(1) or spectra.solve(*arguments))
    for values in ({}, {"sigma": 2}, {"lam": 0}, {"filter": "truncate", "seed": 3}):
        run("smooth", context, graph="karate", **values)
    assert len(calls) == 1
