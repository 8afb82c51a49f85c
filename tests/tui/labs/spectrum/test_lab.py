import math
import pickle

import networkx as nx
import numpy as np
import pytest

from tests.tui.labs.graph.support import picture, run, screen
from tui import labs
from tui.charts.model import Line, Network, Points
from tui.core.context import Context


def test_summary_and_table():
    result = run("spectrum", graph="Hypercube", k=4, count=7)
    assert result.summary == {"vertices": 16, "edges": 32, "components": 1, "lambda2": 2, "lambda_max": 8}
    assert [list(column) for column in result.table("spectrum").values()] == [[0, 2, 4], [1, 4, 2]]
    assert run("spectrum", count=1).summary["lambda2"] == pytest.approx(0.72158639)
    assert run("spectrum", edges="1").summary["lambda2"] is None


@pytest.mark.parametrize("values", [{"graph": "hypercube", "k": 50}, {"graph": "path", "n": 10**6}])
def test_huge_families_build_nothing_and_say_why_a_view_is_absent(values):
    result = run("spectrum", **values)
    drawn = {
        view.name: view.draw(result, result.summary["vertices"] - 1, Context())
        for view in labs.load("spectrum").views
    }
    assert "No drawing" in drawn["graph"].sentence
    assert not drawn["matrices"].panels
    assert max(len(pickle.dumps(each)) for each in drawn.values()) < 100_000
    assert not {"edges", "labels"} & set(vars(result.data.loaded.graph))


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
    drawn = picture("spectrum", "values", **values)
    assert [layer.label for layer in drawn.panels[0].layers[:3]] == ["before", "repeated", "after the edit"]
    assert "to 0: the graph has 2 components" in drawn.sentence


def test_the_cursor_picks_each_eigenvector_of_a_repeated_value():
    angles = 2 * np.pi * np.arange(1, 9) / 8
    for cursor, wave in ((1, np.cos), (2, np.sin)):
        layer = picture("spectrum", "graph", cursor, graph="ring", n=8).panels[0].layers[0]
        assert isinstance(layer, Network)
        assert layer.values == pytest.approx(wave(angles) / 2)
    assert labs.load("spectrum").views[0].cursor_axis(run("spectrum", edges="1-2 3-4 5")).default_index == 3


@pytest.mark.parametrize(
    ("values", "cursor", "words"),
    [
        ({"graph": "ring", "n": 20}, 1, "positive at 9 vertices and negative at 9, with 0 at the rest"),
        ({"graph": "path", "n": 5}, 1, "positive at 2 vertices and negative at 2, with 0 at the rest"),
        ({"graph": "path", "n": 6}, 3, "changes sign across 3 of 5 edges"),
        ({"edges": "1-2-3-4 5"}, 2, "changes sign across 1 of 3 edges"),
        ({"edges": "1-2 3-4"}, 2, "Within that one, it changes sign across 1 of 1 edge."),
        ({"edges": "1-2-3 4-5"}, 2, "it is positive at 1 vertex and negative at 1, with 0 at the rest."),
    ],
)
def test_a_change_of_sign_by_way_of_zero_is_not_counted_as_none(values, cursor, words):
    assert words in picture("spectrum", "graph", cursor, **values).sentence


def test_a_level_bar_spans_the_copies_of_each_value_and_joins_no_others():
    drawn = picture("spectrum", "values", graph="hypercube", k=5)
    x, y = (np.reshape(axis, (-1, 3)) for axis in (drawn.panels[0].layers[0].x, drawn.panels[0].layers[0].y))
    assert x[:, :2].round().tolist() == [[1, 1], [2, 6], [7, 16], [17, 26], [27, 31], [32, 32]]
    assert y[:, 0].tolist() == y[:, 1].tolist() == [0, 2, 4, 6, 8, 10]
    assert np.isnan(y[:, 2]).all()
    assert drawn.sentence.endswith("1, 5, 10, 10, 5, 1.")
    assert picture("spectrum", "values", graph="hypercube", count=3).sentence.endswith("further copies.")
    assert picture("spectrum", "values", graph="karate").sentence.endswith("One value repeats: 2, 5 times.")
    assert not any(isinstance(layer, Line) for layer in picture("spectrum", "values").panels[0].layers)


def test_the_matrices():
    sets, adjacency, degrees, laplacian = picture("spectrum", "matrices", edges="a-b:2 b-c").panels
    assert sets.lines == ["V = {a, b, c}", "E = {a-b, b-c}"]
    assert [sheet.table["b"] for sheet in (adjacency, degrees, laplacian)] == [
        [2, 0, 1],
        [0, 3, 0],
        [-2, 3, -1],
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


@pytest.mark.parametrize(("file", "n", "m", "parts", "second", "top"), PUBLIC)
def test_public_graphs(public_data, file, n, m, parts, second, top):
    context = Context()
    values = {"graph": str(public_data / "graphs" / file), "weights": False}
    values["columns"] = [3, 5] if file == "routes.dat" else []
    whole = run("spectrum", context, **values).summary
    assert (whole["vertices"], whole["edges"], whole["components"]) == (n, m, parts)
    assert whole["lambda2"] == (0 if parts > 1 else pytest.approx(second, rel=2e-9))
    largest = run("spectrum", context, **values, largest_component=True, count=10).summary
    assert (largest["lambda2"], whole["lambda_max"]) == pytest.approx((second, top), rel=2e-9)


def test_weighted_air_routes(public_data):
    summary = run("spectrum", graph=str(public_data / "graphs/USAir97.net")).summary
    assert summary["lambda2"] == pytest.approx(0.0008916645997, rel=1e-9)


def test_the_wave_of_a_large_graph_keeps_a_lone_spike():
    values = {"graph": "star", "n": 5000}
    for cursor in (2001, 2002):
        assert max(picture("spectrum", "wave", cursor, **values).panels[0].layers[1].y) > 0.99


def test_the_density_compares_an_edit_with_the_graph_before_it():
    after, before, _ = picture("spectrum", "density", graph="ring", n=4, remove="1-2").panels[0].layers
    assert np.flatnonzero(after.length).tolist() == [0, 3, 12, 20]  # 6 bins to 1: 0, 2 − √2, 2 and 2 + √2
    assert before.y.tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("given", "are_whole"),
    [
        ({"graph": "hypercube"}, True),
        ({"edges": "1-2 2-3 1-3 4-5"}, True),  # 0, 2 and 3, from a solver
        ({"graph": "ring", "n": 5}, False),
        ({"graph": "path", "n": 100_000, "count": 3}, False),  # all below 1e-8
    ],
)
def test_the_density_has_whole_ticks_only_for_whole_eigenvalues(given, are_whole):
    assert picture("spectrum", "density", **given).panels[0].x.integer == are_whole


def test_the_read_out_gives_an_eigenvalue_before_and_after_an_edit():
    readout = picture("spectrum", "values", 1, graph="ring", n=4, remove="1-2").readout
    assert (readout["λ₂"], readout["before"], readout["multiplicity"]) == ("0.585786", "2", "1")


@pytest.mark.parametrize("laplacian", ["combinatorial", "normalized"])
def test_past_34_vertices_the_heat_map_holds_the_laplacian(laplacian):
    g = nx.les_miserables_graph()
    labels = list(run("spectrum", graph="lesmis").table("vectors")["vertex"])
    matrix = (nx.normalized_laplacian_matrix if laplacian == "normalized" else nx.laplacian_matrix)(g, labels)
    (chart,) = picture("spectrum", "matrices", graph="lesmis", laplacian=laplacian).panels
    assert chart.layers[0].values == pytest.approx(matrix.toarray())
    assert [len(picture("spectrum", "matrices", graph="path", n=n).panels) for n in (34, 35)] == [4, 1]


def test_the_first_screen_marks_the_sign_changes_and_writes_each_value():
    drawn = picture("spectrum", "graph")
    assert (drawn.panels[0].layers[0].marked + 1).tolist() == [[3, 4], [4, 5]]
    assert all(label in "".join(screen(drawn)) for label in ("3: -0.069", "6: 0.79", "sign change"))


def test_each_entry_of_a_wave_has_a_stem_from_zero():
    layers = picture("spectrum", "wave").panels[0].layers
    stems = [np.c_[layer.x[::3], layer.y[::3], layer.y[1::3]] for layer in layers if isinstance(layer, Line)]
    vector = run("spectrum").table("vectors")["v2"]
    assert np.array(sorted(np.vstack(stems).tolist())) == pytest.approx(np.c_[1:7, np.zeros(6), vector])


def test_what_a_view_offers_instead_has_a_shape():
    wave = picture("spectrum", "wave", **picture("spectrum", "wave").try_instead)
    assert (np.diff(wave.panels[0].layers[-1].y) < 0).all()
    assert not wave.try_instead
    density = picture("spectrum", "density", **picture("spectrum", "density").try_instead)
    assert density.panels[0].layers[0].length.tolist() == [math.comb(8, j) for j in range(9)]
    assert not picture("spectrum", "density", edges="1-2-3").try_instead  # which would lose the typing


@pytest.mark.parametrize(
    ("values", "zeros"),
    [({"graph": "path", "n": 50}, 1), ({"edges": "1-2:1e-9 2-3 4"}, 2), ({"graph": "hypercube", "k": 30}, 1)],
)
def test_a_small_eigenvalue_is_told_from_zero(values, zeros):
    drawn = picture("spectrum", "values", **values)
    (crosses,) = [
        layer for layer in drawn.panels[0].layers if isinstance(layer, Points) and layer.glyph == "cross"
    ]
    assert len(crosses.x) == zeros
    assert "is drawn low, but is not 0" in drawn.sentence
    rows = screen(picture("spectrum", "values", **values, **drawn.try_instead))
    small, zero = (max(index for index, row in enumerate(rows) if symbol in row) for symbol in "◆×")
    assert small < zero
